//! Stands in for `library` where there is no LLVM to link.

use super::Job;
use crate::diagnostic::Diagnostic;
use crate::ir::Module;

pub fn obstacle() -> Option<String> {
    Some("spmd was built without LLVM. Build with a rustup toolchain of Rust 1.91 or later on Linux, and with SPMD_LLVM unset".to_owned())
}

pub fn back_end_identity() -> String {
    String::new()
}

pub fn is_cached(_: &Job) -> bool {
    false
}

pub fn write(_: &Job, _: &Module) -> Result<(), Diagnostic> {
    unreachable!("there is always an obstacle")
}
