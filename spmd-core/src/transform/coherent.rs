//! Finds the branches that `coherent(..)` is about.

use crate::ir::{Function, Note, Op};

/// Replaces each note with an entry in [`Function::coherent`], where it is in the way of no pass.
/// It is about the branch that comes next, and any other on the same value.
pub fn mark_coherent_branches(function: &mut Function) {
    const NOTE: Op = Op::Note(Note::Coherent);
    let (mut conditions, spans) = (Vec::new(), &mut function.coherent);
    function.body.walk(&mut |inst| conditions.extend((inst.op == NOTE).then(|| inst.args[0])));
    function.body.walk_blocks_mut(&mut |block| {
        let mut follows_note = false;
        for inst in block.insts.iter().filter(|inst| !inst.op.is_pure()) {
            if matches!(inst.op, Op::If(_)) && (follows_note || conditions.contains(&inst.args[0]))
            {
                spans.push(inst.span);
            }
            follows_note = inst.op == NOTE;
        }
        block.insts.retain(|inst| inst.op != NOTE);
    });
}
