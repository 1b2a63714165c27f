//! An SPMD compiler for Rust.

pub use spmd_macros::{data, function, kernel, module};
pub use spmd_runtime::{Target, UnknownTarget, prelude, with_target};

include!(concat!(env!("OUT_DIR"), "/platform.rs"));
