//! What runs in the user's program: targets, dispatch and the one-lane prelude.
//!
//! Use it through the `spmd` crate, which exports all of it.

mod cache;
mod dispatch;
mod domain;
mod lanes;
#[doc(hidden)]
pub mod layout;
mod math;
pub mod prelude;
#[doc(hidden)]
pub mod private;
mod target;

pub use dispatch::with_target;
pub use target::{Target, UnknownTarget};
