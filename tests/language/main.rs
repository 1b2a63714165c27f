//! Ordinary Rust inside kernels: each construct under divergent control flow, on every target.

#![allow(clippy::chunks_exact_to_as_chunks, reason = "both ways to take chunks are tested")]

#[macro_use]
mod harness;

mod atomics;
mod boundary;
mod closures;
mod constants;
mod data;
mod deref;
mod inference;
mod items;
mod iterators;
mod members;
mod messages;
mod numbers;
mod options;
mod order_of_calls;
mod programs;
mod rare_methods;
mod references;
mod traits;
