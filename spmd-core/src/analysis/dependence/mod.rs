//! What crosses the iterations of a `foreach`: variables in [`carried`], memory in [`memory`].
//!
//! Gangs run in order, so only iterations that can share a gang matter. Everything here takes a
//! `foreach` of one dimension whose body repeats only at its end.

pub mod access;
pub mod carried;
pub mod memory;
