//! What a probe needs but cannot do. A gang that gets there runs in order.
//!
//! Above all, that is a load from a slice whose length hangs on a scan, as in `xs[..n][k]`. The probe
//! for that scan has to drop the guard that compares `k` with `n`.

use rustc_hash::FxHashSet;

use super::{Purpose, Slicer, effect_in_probe};
use crate::analysis::Def;
use crate::analysis::dependence::carried::Chain;
use crate::analysis::dependence::{Literal, literals};
use crate::diagnostic::Diagnostic;
use crate::ir::{Binary, Combine, Compare, Inst, Op, Value};

/// What the guards that a probe drops say of the numbers that it does not know.
#[derive(Default)]
struct Dropped {
    /// What such a number has to reach, as a length has to reach an index.
    floors: Vec<Value>,
    /// Whether one is kept below something, as the length of a new slice is.
    has_ceiling: bool,
    seen: FxHashSet<Literal>,
}

impl<'a> Slicer<'a, '_> {
    pub(super) fn obstacles(&self) -> Result<Vec<&'a Inst>, Diagnostic> {
        // These may go to private memory that the slice reads, or else to shared memory.
        let stores = self.plan.accesses.iter().filter(|access| access.writes);
        let mut obstacles: Vec<&Inst> =
            stores.map(|store| store.inst).filter(|store| self.stores_privately(store)).collect();
        obstacles.extend(self.loads_with_no_bound());
        obstacles.extend(self.loads_past_dropped_guards());
        match obstacles.first() {
            Some(inst) if self.plan.is_lane_aware => Err(effect_in_probe(inst, self.purpose)),
            _ => Ok(obstacles),
        }
    }

    /// The loads that only the comparison of a minimum may keep in bounds, where the probe is for
    /// that minimum and it restarts, so that lanes have no true bound to start from.
    fn loads_with_no_bound(&self) -> Vec<&'a Inst> {
        let (defs, insts) = (&self.plan.facts.defs, self.insts.iter().map(|&(inst, _)| inst));
        let Purpose::Scan(index) = self.purpose else { return Vec::new() };
        let chain = &self.plan.chains[index];
        if !(chain.restarts && chain.is_extreme(defs) && defs.scalar(chain.param).is_int()) {
            return Vec::new();
        }
        let loads = insts.filter(|inst| inst.op == Op::Load && self.is_live(inst));
        loads
            .filter(|load| chain.steered.contains(&load.span) && !self.has_own_check(load))
            .collect()
    }

    fn loads_past_dropped_guards(&self) -> Vec<&'a Inst> {
        let (mut dropped, mut loads) = (Dropped::default(), Vec::new());
        // Such a probe only makes loads that are known to be safe.
        if let Purpose::Guards(_) = self.purpose {
            return loads;
        }
        let may_shrink = self.plan.scans().any(|scan| self.may_be_shrinking_length(scan));
        for &(inst, _) in &self.insts {
            match inst.op {
                Op::Check(_) => self.drop_guard((inst.args[0], true), &mut dropped),
                Op::If(_) => {
                    if let Some(ends) = inst.blocks.iter().position(|arm| arm.end.to.is_none()) {
                        self.drop_guard((inst.args[0], ends == 1), &mut dropped);
                    }
                }
                Op::Binary(Binary::UMin) => {
                    dropped.has_ceiling |= self.unavailable.has_any(&inst.args)
                }
                Op::Load if (may_shrink || dropped.has_ceiling) && self.is_live(inst) => {
                    let is_bounded = dropped.floors.iter().any(|&it| self.is_indexed_by(inst, it));
                    loads.extend((is_bounded && !self.has_own_check(inst)).then_some(inst));
                }
                _ => {}
            }
        }
        loads
    }

    /// A length can only grow by way of a guard, but it can shrink without one.
    fn may_be_shrinking_length(&self, scan: &Chain) -> bool {
        let only_grows = || {
            scan.combine == Combine::Op(Binary::UMax) || scan.growth(self.judge.affinity).is_some()
        };
        self.unavailable.has(scan.param)
            && self.plan.facts.defs.scalar(scan.param) == self.plan.facts.module.usize
            && (scan.restarts || !only_grows())
    }

    /// Records what follows from a condition, as far as the probe cannot test it.
    fn drop_guard(&self, (condition, truth): Literal, dropped: &mut Dropped) {
        let (defs, usize) = (&self.plan.facts.defs, self.plan.facts.module.usize);
        if !self.unavailable.has(condition) {
            return;
        }
        for literal @ (value, truth) in literals(defs, condition, truth) {
            if !self.unavailable.has(value) || !dropped.seen.insert(literal) {
                continue;
            }
            let Some((Op::Compare(op), &[x, y])) = defs.expression(value) else {
                self.drop_choice(value, dropped);
                continue;
            };
            let (op, x, y) =
                if truth { (Some(op), x, y) } else { (op.negated_and_swapped(), y, x) };
            let (known, unknown) = if self.unavailable.has(y) { (x, y) } else { (y, x) };
            if matches!(op, Some(Compare::Eq | Compare::Ne)) {
                self.drop_choice(unknown, dropped);
            }
            match op.filter(|_| defs.scalar(x) == usize) {
                Some(Compare::ULt | Compare::ULe) => {
                    dropped.has_ceiling |= self.unavailable.has(x);
                    dropped.floors.extend((unknown == y).then_some(x));
                }
                Some(Compare::Eq) => dropped.floors.push(known),
                Some(Compare::Ne) if defs.constant(known) == Some(0) => dropped.floors.push(known),
                _ => {}
            }
        }
    }

    /// A test of a value that branches choose, such as an `Option`'s tag, may stand for any of them.
    fn drop_choice(&self, value: Value, dropped: &mut Dropped) {
        let mut visit = |inst: &Inst| {
            if matches!(inst.op, Op::If(_) | Op::Select) {
                self.drop_guard((inst.args[0], true), dropped);
                self.drop_guard((inst.args[0], false), dropped);
            }
        };
        if let Def::Inst(inst) | Def::Result(inst, _) = self.plan.facts.defs.def(value) {
            visit(inst);
            inst.blocks.iter().for_each(|block| block.walk(&mut visit));
        }
    }

    /// Whether a load's place is worked out from the same things as `number`.
    fn is_indexed_by(&self, load: &Inst, number: Value) -> bool {
        let affinity = self.judge.affinity;
        if affinity.defs.constant(number).is_some() {
            return affinity.is_fixed(load.args[0]);
        }
        let (number, (_, offsets)) = (affinity.form(number), affinity.defs.offsets(load.args[0]));
        offsets.iter().map(|offset| affinity.form(offset.index)).any(|index| {
            index.terms.keys().any(|atom| number.terms.contains_key(atom))
                || number.terms.is_empty() && !index.fixed.quotient(&number.fixed).is_zero()
        })
    }

    /// Whether the probe makes the bounds check that came with a load.
    fn has_own_check(&self, load: &Inst) -> bool {
        let (_, offsets) = self.plan.facts.defs.offsets(load.args[0]);
        self.insts.iter().any(|&(check, _)| {
            matches!(check.op, Op::Check(_))
                && check.span == load.span
                && self.liveness.has(check.args[0])
                && offsets.iter().any(|offset| Some(offset.index) == self.checked_index(check))
        })
    }
}
