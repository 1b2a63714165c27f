//! What runs in the user's program: targets, dispatch and the one-lane prelude.
//!
//! Use it through the `spmd` crate, which exports all of it.

#![cfg_attr(not(has_std), no_std)]
#![warn(missing_docs)]

#[cfg(has_std)]
mod cap;
mod dispatch;
mod domain;
#[cfg(not(has_std))]
mod float_methods;
mod hints;
mod lanes;
#[doc(hidden)]
pub mod layout;
mod math;
pub mod prelude;
#[doc(hidden)]
pub mod private;
mod target;

#[cfg(has_std)]
pub use cap::with_target;
#[doc(hidden)]
pub use target::{Description, Family};
pub use target::{Target, UnknownTarget};
