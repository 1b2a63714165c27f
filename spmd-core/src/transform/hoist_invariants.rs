//! Moves what is the same in every iteration of a `foreach` ahead of it.

use rustc_hash::FxHashSet;

use crate::analysis::{Facts, Root, RootSet};
use crate::ir::{Binary, Block, Borrow, Builder, Compare, Edge, Inst, Op, Scalar, Value};

pub fn hoist_invariants(facts: &Facts, b: &mut Builder, mut foreach: Inst) {
    let mut written = RootSet::new();
    foreach.blocks[0]
        .walk(&mut |inst| written.extend(facts.effects.written_by(inst, &facts.roots)));
    let raw = facts
        .module
        .borrows
        .iter()
        .filter(|(_, borrow)| *borrow == Borrow::Raw)
        .map(|&(param, _)| Root::Param(param));
    if raw.clone().any(|root| written.contains(&root)) {
        written.extend(raw);
    }
    let mut hoister =
        Hoister { facts, written, inside: foreach.blocks[0].definitions(), hoisted: Vec::new() };
    hoister.block(&mut foreach.blocks[0], true);
    if hoister.hoisted.iter().all(|inst| inst.op.is_pure()) {
        hoister.hoisted.into_iter().for_each(|inst| b.push(inst));
        return b.push(foreach);
    }
    // Loads and divisions are only safe if the loop would have reached them.
    let runs = runs_at_all(b, &foreach);
    let fresh = b.fresh(&foreach.results);
    let results = std::mem::replace(&mut foreach.results, fresh.clone());
    let starts = foreach.args[foreach.op.dims()..].to_vec();
    hoister.hoisted.push(foreach);
    let finals = b.branch(runs, |b, runs| {
        hoister.hoisted.drain(..).for_each(|inst| b.push(inst));
        if runs { fresh.clone() } else { starts.clone() }
    });
    b.redefine_all(&results, &finals);
}

/// As [`hoist_invariants`], for each plain `for` in a `foreach` that loads one varying place again
/// and again. LLVM cannot move such a load out, once it is masked or made in pieces.
pub fn hoist_inner_invariants(facts: &Facts, b: &mut Builder, mut foreach: Inst) {
    foreach.blocks[0].rewrite(b, &mut |b, inst| {
        let reloads = |body: &Block| {
            let inside = body.definitions();
            let is_fixed = |pointer| {
                let (base, offsets) = facts.defs.offsets(pointer);
                let changes =
                    |value| inside.contains(&value) && facts.defs.constant(value).is_none();
                !changes(base) && !offsets.iter().any(|offset| changes(offset.index))
            };
            let varies = |pointer| !facts.shapes().is_uniform(pointer);
            body.insts
                .iter()
                .any(|load| load.op == Op::Load && varies(load.args[0]) && is_fixed(load.args[0]))
        };
        let is_innermost = |body: &Block| !body.any(&mut |inner| inner.op.is_loop());
        match (inst.op, &inst.blocks[..]) {
            (Op::For { .. }, [body]) if is_innermost(body) && reloads(body) => {
                hoist_invariants(facts, b, inst)
            }
            _ => b.push(inst),
        }
    });
    b.push(foreach);
}

/// Whether a `for` has any iteration.
pub(super) fn runs_at_all(b: &mut Builder, the_loop: &Inst) -> Value {
    the_loop.controls().iter().fold(b.constant(Scalar::Bool, 1), |so_far, &count| {
        let has_some = b.compare_const(Compare::Ne, count, 0);
        b.binary(Binary::And, so_far, has_some)
    })
}

struct Hoister<'a> {
    facts: &'a Facts<'a>,
    written: RootSet,
    inside: FxHashSet<Value>,
    hoisted: Vec<Inst>,
}

impl Hoister<'_> {
    /// `is_reached` says whether the first iteration is sure to get here.
    fn block(&mut self, block: &mut Block, mut is_reached: bool) {
        for mut inst in std::mem::take(&mut block.insts) {
            let can_move = match inst.op {
                Op::LaneIndex => false,
                Op::Load => {
                    (is_reached || self.is_field(inst.args[0]))
                        && self.facts.roots.of(inst.args[0]).is_disjoint(&self.written)
                }
                Op::Binary(op) if op.divides() => is_reached,
                op => op.is_pure(),
            };
            if can_move && !inst.args.iter().any(|arg| self.inside.contains(arg)) {
                self.inside.remove(&inst.results[0]);
                self.hoisted.push(inst);
                continue;
            }
            let is_entered = is_reached && matches!(inst.op, Op::Scope(_));
            inst.blocks.iter_mut().for_each(|inner| self.block(inner, is_entered));
            if self.is_invariant_choice(&inst) {
                inst.results.iter().for_each(|result| _ = self.inside.remove(result));
                self.hoisted.push(inst);
                continue;
            }
            is_reached = is_reached && !inst.may_stop_short();
            block.insts.push(inst);
        }
    }

    /// Whether it points to a field of a `&mut` parameter, which is always there to be loaded.
    fn is_field(&self, pointer: Value) -> bool {
        let is_sized = |(base, _)| self.facts.module.borrows.contains(&(base, Borrow::Sized));
        self.facts.defs.constant_offset(pointer).is_some_and(is_sized)
    }

    /// Whether it is an `if` that only picks invariant values, as those of the math library do.
    fn is_invariant_choice(&self, inst: &Inst) -> bool {
        let is_invariant = |arm: &Block| {
            let (own, mut varies) = (arm.definitions(), false);
            arm.walk_uses(&mut |value| {
                varies |= self.inside.contains(&value) && !own.contains(&value)
            });
            !varies
        };
        matches!(inst.op, Op::If(_))
            && !self.inside.contains(&inst.args[0])
            && inst.blocks.iter().all(|arm| {
                arm.end.to == Some(Edge::Leave(inst.label()))
                    && arm.insts.iter().all(|inner| matches!(inner.op, Op::ColdCall(_)))
                    && is_invariant(arm)
            })
    }
}
