//! What the attributes expand to uses. None of it is for users.

mod call;
mod check;
mod host;
#[cfg(feature = "rayon")]
mod pool;
mod show;

pub use call::*;
pub use check::*;
pub use host::Host;
pub use show::*;

pub use crate::layout::{Layout, Niches, digest};

/// The items that the compiler takes these names for, so that rustc can confirm it.
pub mod prelude {
    pub use std::boxed::Box;
    pub use std::clone::Clone;
    pub use std::cmp::{Eq, Ord, PartialEq, PartialOrd};
    pub use std::convert::{From, Into, TryFrom, TryInto};
    pub use std::default::Default;
    pub use std::iter::{ExactSizeIterator, IntoIterator, Iterator};
    pub use std::marker::{Copy, Send, Sized, Sync};
    pub use std::mem::{align_of, drop, size_of};
    pub use std::ops::{Drop, Fn, FnMut, FnOnce};
    pub use std::option::Option::{self, None, Some};
    pub use std::result::Result::{self, Err, Ok};
    pub use std::vec::Vec;
    pub use std::{assert, assert_eq, assert_ne, debug_assert, debug_assert_eq, debug_assert_ne};
    pub use std::{
        eprint, eprintln, matches, panic, print, println, todo, unimplemented, unreachable,
    };

    pub use crate::prelude::{Uniform, Varying, foreach, foreach_tiled};
}
