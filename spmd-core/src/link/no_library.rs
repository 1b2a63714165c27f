//! Stands in for `library` where there is no LLVM to link.

use super::{Form, Job, Trace};
use crate::diagnostic::Diagnostic;
use crate::ir::Module;
use crate::isa::Isa;
use crate::pipeline::Lowered;
use crate::system::Machine;

pub fn obstacle(_: &Machine) -> Option<String> {
    Some(env!("SPMD_NO_LLVM").to_owned())
}

pub fn back_end_identity() -> String {
    String::new()
}

pub fn read(_: &Job) -> Option<Vec<u8>> {
    None
}

pub fn store(_: &Job, _: &[u8]) -> Result<(), Vec<Diagnostic>> {
    unreachable!("there is always an obstacle")
}

pub fn write(_: &Job, _: &Module) -> Result<(), Vec<Diagnostic>> {
    unreachable!("there is always an obstacle")
}

pub fn file(_: &Job) -> String {
    unreachable!("there is always an obstacle")
}

pub fn text(_: &Job, _: Isa, _: &Lowered, _: Form) -> String {
    unreachable!("there is always an obstacle")
}

pub fn trace(_: &Job, _: Isa, _: &Lowered) -> Trace {
    unreachable!("there is always an obstacle")
}
