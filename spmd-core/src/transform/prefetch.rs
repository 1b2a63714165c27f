//! Makes a long `foreach` ask for the memory that it is about to reach.
//!
//! The processor's own prefetching falls behind wide accesses that straddle cache lines.

use rustc_hash::FxHashSet;

use crate::analysis::{Facts, Root, Shape};
use crate::ir::{Builder, Compare, Inst, Note, Op, Unary};

/// A loop that reaches fewer bytes may well find them in the second-level cache.
const LEAST_BYTES: u64 = 1 << 20;

/// A longer step leaves cache lines out.
const MAX_STEP: i64 = 64;

pub fn prefetch_streams(facts: &Facts, b: &mut Builder, mut foreach: Inst) {
    let (mut streams, mut seen) = (Vec::new(), FxHashSet::default());
    let is_callers = |root: &Root| !matches!(root, Root::Local(_));
    let body = &foreach.blocks[0];
    for access in body.insts.iter().filter(|inst| matches!(inst.op, Op::Load | Op::Store)) {
        let (pointer, roots) = (access.args[0], facts.roots.of(access.args[0]));
        if let Shape::Linear(step) = facts.shapes().of(pointer)
            && (1..=MAX_STEP).contains(&step.saturating_abs())
            && roots.first().is_some_and(is_callers)
            && seen.insert(roots)
        {
            streams.push((pointer, step));
        }
    }
    // A body with a loop of its own takes longer than memory does, and a streaming store is not to be cached.
    let is_quick = !body.any(&mut |inst| {
        inst.op.is_loop() || matches!(inst.op, Op::Note(Note::Prefetch | Note::Streaming))
    });
    let bytes: u64 = streams.iter().map(|(_, step)| step.unsigned_abs()).sum();
    let fewest = LEAST_BYTES.checked_div(bytes).filter(|_| is_quick && foreach.op.is_lockstep());
    if let Some(fewest) =
        fewest.filter(|&fewest| facts.ranges().of(foreach.args[0]).unsigned.max > fewest.into())
    {
        let is_short = b.compare_const(Compare::ULe, foreach.args[0], fewest);
        let is_long = b.unary(Unary::Not, is_short);
        b.open();
        b.when(is_long, |b| {
            streams.iter().for_each(|&(pointer, _)| b.effect(Op::Note(Note::Onward), &[pointer]));
        });
        foreach.blocks[0].insts.extend(b.take());
    }
    b.push(foreach);
}
