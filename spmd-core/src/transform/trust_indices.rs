//! Learns from `get_unchecked` what a bounds check would have shown. Without that, its indices would
//! need 64 bits, and be slower than checked ones.

use rustc_hash::FxHashSet;

use crate::analysis::{Defs, Facts, Shape};
use crate::ir::{Builder, Compare, Inst, Module, Note, Op};

/// Keeps only the promises that an index is below a parameter of the kernel. Those read nothing
/// that their accesses do not, and so have no say in which loops are allowed.
pub fn select_promises(module: &mut Module) {
    let entry = module.entry;
    for (id, function) in module.functions.iter_mut_enumerated() {
        let (defs, mut kept) = (Defs::new(function), FxHashSet::default());
        function.body.walk(&mut |inst| {
            if inst.op == Op::Note(Note::Promised)
                && let Some((Op::Compare(Compare::ULt), [_, length])) =
                    defs.expression(inst.args[0])
                && id == entry
                && function.body.params.contains(length)
            {
                kept.insert(inst.args[0]);
            }
        });
        function.body.walk_blocks_mut(&mut |block| {
            block
                .insts
                .retain(|inst| inst.op != Op::Note(Note::Promised) || kept.contains(&inst.args[0]))
        });
    }
}

/// Makes facts of the promises about indices that follow no line. This waits for lockstep form, as a
/// probe could otherwise rely on one in lanes that never make it.
pub fn trust_indices(facts: &Facts, b: &mut Builder, mut foreach: Inst) {
    foreach.blocks[0].walk_mut(&mut |inst| {
        if inst.op == Op::Note(Note::Promised)
            && let Some((Op::Compare(_), &[index, _])) = facts.defs.expression(inst.args[0])
            && facts.shapes().of(index) == Shape::Varying
        {
            inst.op = Op::Note(Note::Holds);
        }
    });
    b.push(foreach);
}
