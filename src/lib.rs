#![doc = include_str!("../README.md")]
#![cfg_attr(all(feature = "libm", not(feature = "std")), no_std)]

// The attributes expand to paths that start with this name, here as in any other crate.
extern crate self as spmd;

pub mod random;
pub mod vector;

pub use spmd_macros::{data, function, kernel, module};
#[cfg(any(feature = "std", not(feature = "libm")))]
pub use spmd_runtime::with_target;
pub use spmd_runtime::{Target, UnknownTarget, prelude};

include!(concat!(env!("OUT_DIR"), "/platform.rs"));

/// What the attributes expand to uses.
#[doc(hidden)]
pub mod __private {
    pub use spmd_macros::compile;
    pub use spmd_runtime::private::*;
}

/// Stands in for the carrier of a name that is not marked.
#[doc(hidden)]
#[macro_export]
macro_rules! __no_carrier {
    ([$($next:tt)*] $($request:tt)*) => { $($next)*! { $($request)* () } };
}

#[cfg(doctest)]
mod manual;
