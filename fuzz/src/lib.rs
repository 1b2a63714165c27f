//! Checks spmd's promise: a kernel gives the result of scalar Rust, or is a compile error.
//!
//! [`generate`] makes a [`program`] from a seed, the [`harness`] runs it against plain Rust, and
//! [`shrink`] makes it small if it fails. A [`campaign`] does that for many seeds.
//!
//! [`mutate`] feeds the compiler damaged programs, and [`growth`] feeds it large ones.

pub mod campaign;
pub mod check;
pub mod generate;
pub mod growth;
pub mod harness;
pub mod mutate;
pub mod program;
pub mod shrink;
