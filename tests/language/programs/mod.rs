//! Whole programs, written as plain Rust and then only given attributes.

mod path_tracer;
mod query;
mod texture;
