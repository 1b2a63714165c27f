//! What crosses the iterations of a `foreach`: variables in [`carried`], memory in [`memory`].
//! [`tasks`] does the same for the memory of a `launch`.
//!
//! Gangs run in order, so only iterations that can share a gang matter. A `foreach` here has one
//! dimension, and the body of any loop repeats only at its end.

pub mod access;
pub mod carried;
pub mod flags;
mod gap;
pub mod memory;
mod roles;
pub mod tasks;
mod update;
pub mod writers;

pub use update::{Literal, literals};
