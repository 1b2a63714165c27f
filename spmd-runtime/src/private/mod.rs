//! What the attributes expand to uses. None of it is for users.

mod call;
mod check;
mod export;
mod host;
#[cfg(feature = "rayon")]
mod pool;
mod show;

// Where the items of the standard library are.
#[cfg(not(has_std))]
pub use ::core as std;
#[cfg(has_std)]
pub use ::std;
pub use call::*;
pub use check::*;
pub use export::{Buffer, Status, guard};
pub use host::Host;
pub use show::*;

pub use crate::layout::{Layout, Niches, digest};

/// The items that the compiler takes these names for, so that rustc can confirm it.
pub mod prelude {
    pub use core::clone::Clone;
    pub use core::cmp::{Eq, Ord, PartialEq, PartialOrd};
    pub use core::convert::{From, Into, TryFrom, TryInto};
    pub use core::default::Default;
    pub use core::iter::{ExactSizeIterator, IntoIterator, Iterator};
    pub use core::marker::{Copy, Send, Sized, Sync};
    pub use core::mem::{align_of, drop, size_of};
    pub use core::ops::{Drop, Fn, FnMut, FnOnce};
    pub use core::option::Option::{self, None, Some};
    #[cfg(not(has_std))]
    pub use core::panic;
    pub use core::result::Result::{self, Err, Ok};
    pub use core::{assert, assert_eq, assert_ne, debug_assert, debug_assert_eq, debug_assert_ne};
    pub use core::{
        assert_matches, debug_assert_matches, matches, todo, unimplemented, unreachable,
    };
    #[cfg(has_std)]
    pub use std::{boxed::Box, eprint, eprintln, panic, print, println, vec::Vec};

    pub use crate::prelude::{Uniform, Varying, foreach, foreach_tiled};
}
