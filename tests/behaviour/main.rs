//! Runs kernels on every target of this CPU and at several widths, against plain Rust.

#[macro_use]
mod harness;

mod channels;
mod collisions;
mod control;
mod domains;
mod elements;
mod extrema;
mod floats;
mod guards;
mod hints;
mod integers;
mod lanes;
mod long;
mod memory;
mod options;
mod panics;
mod pitfalls;
mod probes;
mod reductions;
mod refills;
mod scans;
mod searches;
mod signatures;
mod threads;
