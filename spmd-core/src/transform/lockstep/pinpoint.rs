//! Lets a search that only looks go straight to the lane that found something.
//!
//! A `stop` hands the whole gang to the plain loop. If the iterations have no effects and carry
//! nothing, those before the first lane that stops need not run again.

use crate::ir::{Across, Binary, Edge, Function, Inst, Op, Scalar, Unary};

/// The one value that such a loop carries is the number of iterations done.
pub fn pinpoint_stops(function: &mut Function) {
    function.rewrite(|b, mut inst| {
        let Some(position) = last_stop(&inst) else { return b.push(inst) };
        let (label, step) = (b.names.label(), inst.blocks[0].params[0]);
        let ty = b.ty(step);
        let stop = inst.blocks[0].insts.remove(position);
        b.open();
        let stops = b.unary(Unary::Not, stop.args[0]);
        let any = b.value(Op::Across(Across::Reduce(Binary::Or)), &[stops], Scalar::Bool);
        let none = b.unary(Unary::Not, any);
        let before = b.value(Op::Across(Across::First), &[step, stops], ty);
        b.jump_unless(none, Edge::Leave(label), vec![before]);
        inst.blocks[0].insts.splice(position..position, b.take());

        let fresh = b.fresh(&inst.results);
        let results = std::mem::replace(&mut inst.results, fresh);
        b.open();
        let (count, may_stop) = (inst.args[0], inst.blocks[0].any(&mut |inst| inst.op == Op::Stop));
        let done = b.append(inst);
        let finished = if may_stop { done } else { vec![count] };
        let block = b.close(Vec::new(), Some(Edge::Leave(label)), finished);
        let done = b.region(Op::Scope(label), Vec::new(), vec![block], &[ty]);
        b.redefine_all(&results, &done);
    });
}

/// The place of the `stop` that all lanes reach last, in a lockstep loop that does nothing else.
fn last_stop(foreach: &Inst) -> Option<usize> {
    if !foreach.op.is_lockstep() || foreach.results.len() != 1 {
        return None;
    }
    let body = &foreach.blocks[0];
    let position =
        body.insts.iter().rposition(|inst| inst.op.has_effect() || !inst.blocks.is_empty())?;
    let only_looks =
        !body.any(&mut |inst| inst.op.has_effect() && !matches!(inst.op, Op::Stop | Op::Loop(_)));
    (only_looks && body.insts[position].op == Op::Stop).then_some(position)
}
