//! Decides whether the lanes of a `foreach` may and should take new iterations apart.

use crate::analysis::dependence::tasks::race_freedom;
use crate::analysis::{Claim, Facts, Timing, is_gather};
use crate::ir::{Block, Edge, Inst, Op, Scalar};

/// The lanes that the costs are worked out for.
const LANES: usize = 16;

/// The cycles of a round that are not the body's: the branches that it misses, and the blends.
const ROUND_CYCLES: usize = 20;

/// Measured: a round overlaps with the steps around it, and so costs this many times less than alone.
const EAGERNESS: usize = 3;

/// A step that takes fewer cycles would be slowed by counting the lanes that wait in each.
const SHORT_STEP: usize = 16;

pub struct Plan<'a> {
    pub facts: &'a Facts<'a>,
    pub foreach: &'a Inst,
    /// The place of the inner loop in the body.
    pub position: usize,
    /// That iterations may run in any order.
    pub is_free: Claim,
    /// For how many steps the whole gang could wait, in the time that a round takes.
    pub patience: u64,
    /// The lanes that wait are counted once in this many steps, which is a power of two.
    pub period: u64,
}

impl<'a> Plan<'a> {
    pub fn new(facts: &'a Facts, foreach: &'a Inst) -> Option<Self> {
        let (Facts { defs, effects, .. }, shapes) = (facts, facts.shapes());
        let body = &foreach.blocks[0];
        let diverges =
            |inst: &Inst| matches!(inst.op, Op::Loop(label) if shapes.divides(Edge::Leave(label)));
        let position = body.insts.iter().position(diverges)?;
        let inner = &body.insts[position];
        let needs_gang = |inst: &Inst| {
            inst.op == Op::Stop || effects.of(inst).is_lane_aware || effects.of(inst).is_observed
        };
        let is_possible = defs.scalar(foreach.args[0]) >= Scalar::I32
            && !body.any(&mut |inst| needs_gang(inst))
            && !body.insts.iter().any(Inst::may_escape)
            && foreach.carried().iter().all(|&param| !shapes.is_uniform(param));
        if !is_possible || loses_order(facts, foreach, inner) {
            return None;
        }

        let step = Timing::of(defs, shapes, &inner.blocks[0], LANES);
        let step = step.busy().max(step.latency / 4).max(1);
        let mut rest = body.clone();
        rest.insts.remove(position);
        let round = ROUND_CYCLES + Timing::scattered(defs, shapes, &rest, LANES).busy();
        Some(Plan {
            facts,
            foreach,
            position,
            is_free: race_freedom(facts, foreach).ok()?,
            patience: round.div_ceil(EAGERNESS * step) as u64,
            period: if step < SHORT_STEP { 4 } else { 1 },
        })
    }

    pub fn body(&self) -> &'a Block {
        &self.foreach.blocks[0]
    }
}

/// Whether an access of the inner loop would become scattered, with lanes at different steps of
/// iterations that are not neighbours.
fn loses_order(facts: &Facts, foreach: &Inst, inner: &Inst) -> bool {
    let (defs, shapes) = (&facts.defs, facts.shapes());
    let apart = facts
        .influence()
        .reach([foreach.blocks[0].params[0]].into_iter().chain(inner.carried().to_vec()));
    inner.blocks[0].any(&mut |access| {
        if !matches!(access.op, Op::Load | Op::Store) || is_gather(defs, shapes, access) {
            return false;
        }
        let (root, offsets) = defs.offsets(access.args[0]);
        match defs.expression(root) {
            Some((Op::Table(_), _)) => false,
            Some((Op::Local { .. }, _)) => offsets.iter().any(|offset| apart.has(offset.index)),
            _ => apart.has(access.args[0]),
        }
    })
}
