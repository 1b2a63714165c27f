//! From a kernel's IR to a static library that its wrapper links.
//!
//! # The calling convention
//!
//! Each [`Entry`] is an `extern "C-unwind" fn(parameters.., cells: *mut u64, print: Print) -> u32`.
//!
//! - The parameters are those of the module's entry function. A `bool` is Rust's `bool`.
//! - It returns 0 with the results in `cells`, or `n + 1` if the check at site `n` failed, with
//!   that check's values in `cells`.
//! - Value `k` lies at the start of cell `k` as its own type, so `cells` has to be as long as the
//!   longest of those lists.
//! - `print` is an `extern "C-unwind" fn(site: u32, cells: *const u64)`. It is a parameter only
//!   if [`Module::prints`].

use crate::diagnostic::Diagnostic;
use crate::ir::Module;
use crate::options::{KernelOptions, Platform, Target};

/// How far to compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Find every error, but make no machine code: for `cargo check`, rustdoc and editors.
    Check,
    Build,
}

/// What a wrapper has to call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// Link the static library of this name. `entries` runs from the best target to the least.
    Library { name: String, entries: Vec<Entry> },
    /// Only the scalar form was asked for.
    Scalar,
    /// Only the scalar form can be had, and the user has to be told: this is the warning.
    Unavailable(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub target: Target,
    pub symbol: String,
}

/// Compiles the module that the front end made.
pub fn build(
    _module: Module,
    _options: &KernelOptions,
    _platform: &Platform,
    _goal: Goal,
) -> Result<Linkage, Vec<Diagnostic>> {
    Ok(Linkage::Scalar)
}
