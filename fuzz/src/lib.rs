//! Checks spmd's promise: a kernel gives the result of scalar Rust, or is a compile error.
//!
//! [`generate`] makes a [`program`] from a seed, the [`harness`] runs it against plain Rust, and
//! [`shrink`] makes it small if it fails. A [`campaign`] does that for many seeds.

pub mod campaign;
pub mod generate;
pub mod harness;
pub mod program;
pub mod shrink;
