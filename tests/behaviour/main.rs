//! Runs kernels on every target of this CPU and at several widths, against plain Rust.

#![cfg(unix)]

#[macro_use]
mod harness;

mod domains;
mod panics;
