//! Places in the user's source, as plain data that can leave the macro's thread.

use std::sync::Arc;

use index_vec::IndexVec;

index_vec::define_index_type! {
    /// A stretch of the user's source. The front end keeps the tokens behind each one.
    pub struct Span = u32;
}

impl Span {
    /// The kernel as a whole: always the first entry of a [`SourceMap`].
    pub const KERNEL: Span = Span::from_raw_unchecked(0);
}

/// Where a [`Span`] starts. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
}

pub type SourceMap = IndexVec<Span, Location>;
