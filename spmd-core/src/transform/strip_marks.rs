//! Removes what `Uniform<T>` and `Varying<T>` left in the IR, once they are checked.
//!
//! Without lane-aware code, no result can depend on whether the lanes share a value.

use crate::ir::{Function, Op, Variability};

pub fn strip_marks(function: &mut Function) {
    function.rewrite(|b, mut inst| {
        match &mut inst.op {
            Op::RequireUniform => return,
            Op::MakeVarying => inst.op = Op::Copy,
            Op::Local { declared, .. } => *declared = Variability::Inferred,
            _ => {}
        }
        b.push(inst);
    });
}
