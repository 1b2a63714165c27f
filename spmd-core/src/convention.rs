//! How a wrapper calls a compiled kernel.
//!
//! An entry is an `extern "C-unwind" fn(parameters.., fail, host, results)`. It leaves its wrapper
//! nothing to do in the usual case, so that the wrapper can end in a jump.
//!
//! - The parameters are those of the module's entry function. A `bool` is Rust's `bool`.
//! - Lists of values cross in *cells* of eight bytes. Each value lies at the start of its cell as
//!   its own type, and a `bool` fills its cell with 0 or 1.
//! - If the check at site `n` fails, the entry calls `fail(n, cells)` with that check's values,
//!   which panics.
//! - `host` is the runtime's `Host`. It is a parameter only if [`Module::needs_host`].
//! - `results` is a parameter only for [`Results::InMemory`].

use crate::ir::{Module, Op, Scalar};
use crate::system::{Arch, Format, Machine};

/// How an entry gives its results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Results {
    /// It returns the one float.
    Float(Scalar),
    /// It returns a struct of so many cells, which the platform's convention keeps in registers.
    InRegisters(usize),
    /// It writes so many cells to `results`.
    InMemory(usize),
}

impl Results {
    pub fn of(module: &Module, machine: &Machine) -> Results {
        let returns_pairs = match machine.arch {
            Arch::X86_64 => matches!(machine.format, Format::Elf | Format::MachO),
            arch => arch == Arch::Aarch64,
        };
        match module.functions[module.entry].results[..] {
            [only] if only.scalar.is_float() => Results::Float(only.scalar),
            ref few @ ([] | [_]) => Results::InRegisters(few.len()),
            [_, _] if returns_pairs => Results::InRegisters(2),
            ref many => Results::InMemory(many.len()),
        }
    }
}

/// Enough cells for the values of any panic or print.
pub fn message_cells(module: &Module) -> usize {
    let mut count = 0;
    for function in &module.functions {
        function.body.walk(&mut |inst| {
            if matches!(inst.op, Op::Check(_) | Op::Print(_)) {
                count = count.max(inst.args.len());
            }
        });
    }
    count
}
