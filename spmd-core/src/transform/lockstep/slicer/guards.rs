//! The checks and exits that a probe has to make, though its purpose does not need them.
//!
//! Some keep its own loads in bounds. Others keep valid what a scan hands to later lanes: in
//! `part = &table[..k]`, the next lane may use `k` as a length only if this lane passes its check.

use rustc_hash::FxHashSet;

use super::{Purpose, Slicer, is_among};
use crate::analysis::dependence::carried::Chain;
use crate::ir::{Compare, Edge, Inst, Label, Op, Scalar, Value};
use crate::transform::lockstep::Plan;

impl Plan<'_> {
    /// Whether an access may be in bounds only because a scan holds a valid reference or length.
    pub fn relies_on(&self, scan: &Chain) -> bool {
        let (facts, reach) = (self.facts, &scan.reach);
        let scalar = facts.defs.scalar(scan.param);
        let is_length = |inst: &Inst| match inst.op {
            Op::Check(_) => match facts.defs.expression(inst.args[0]) {
                Some((Op::Compare(Compare::ULt | Compare::ULe), &[_, bound])) => reach.has(bound),
                _ => reach.has(inst.args[0]),
            },
            Op::Call(_) => reach.has_any(&inst.args),
            Op::Store => reach.has(inst.args[1]) && !self.fragile_roots().is_empty(),
            op => op.label().is_some() && reach.has_any(inst.controls()),
        };
        scalar == Scalar::Ptr
            || self.body().any(&mut |inst| {
                facts.effects.of(inst).is_unchecked && reach.has_any(&inst.args)
                    || scalar == facts.module.usize && is_length(inst)
            })
    }
}

impl<'a> Slicer<'a, '_> {
    /// Adds the stores to private memory that the slice reads, and the checks, calls and exits that
    /// keep it from faulting or running on. Gives whether it added any.
    pub(super) fn need_support(&mut self) -> bool {
        let last_risk = self.last_risk();
        let last_endless = self.last_live(|op| matches!(op, Op::Loop(_) | Op::Call(_)));
        let (vouches, indices) = (self.vouches(), self.indices());

        let (mut needs, mut calls) = (Vec::<(&[Value], Label)>::new(), Vec::new());
        for (position, &(inst, home)) in self.insts.iter().enumerate() {
            let guards = |last: Option<usize>| last.is_some_and(|last| position <= last);
            let can_check = |values: &[Value]| {
                self.liveness.has_region(home) && !self.unavailable.has_any(values)
            };
            match inst.op {
                Op::Check(_) => {
                    let ok = &inst.args[..1];
                    // A branch with no live result may still check a length that the slice selects.
                    let may_matter = self.liveness.has_region(home)
                        || self.checked_index(inst).is_none_or(|it| !indices.contains(&(it, home)));
                    let is_needed = guards(last_risk) && can_check(ok)
                        || (guards(last_risk) || vouches) && may_matter && self.can_add(ok, home)
                        || self.is_purpose(ok, home);
                    let has_message = self.panics() && !self.out_of_reach.has_any(&inst.args);
                    let needed = if has_message { &inst.args } else { ok };
                    needs.extend(is_needed.then_some((needed, home)));
                }
                Op::Stop => {
                    let is_needed = guards(last_risk) && self.can_decide(home)
                        || vouches && self.can_add(&[], home)
                        || self.is_purpose(&[], home);
                    needs.extend(is_needed.then_some((&[][..], home)));
                }
                Op::Call(_) if !is_among(&self.calls, inst) => {
                    let is_guard =
                        guards(last_endless) && can_check(&inst.args) && self.is_harmless(inst);
                    if is_guard || self.is_live(inst) || self.stores_privately(inst) {
                        calls.push(inst);
                        needs.push((&inst.args, home));
                    }
                }
                _ if self.stores_privately(inst) => needs.push((&inst.args, home)),
                _ => {}
            }
        }
        needs.retain(|(values, home)| {
            !self.liveness.has_region(*home)
                || values.iter().any(|&value| !self.liveness.has(value))
        });
        for (values, home) in &needs {
            self.liveness.need(values);
            self.liveness.need_region(*home);
        }
        self.calls.extend(&calls);
        !needs.is_empty() || !calls.is_empty()
    }

    /// Whether a check that fails in the probe is the kernel's panic, as it cannot stop.
    fn panics(&self) -> bool {
        self.plan.is_lane_aware && self.purpose != Purpose::Extremes
    }

    /// The checks that guard the probe and would panic in it, with a message that it cannot make.
    pub(super) fn checks_with_no_message(&self) -> Vec<&'a Inst> {
        let guarded = self.last_risk().filter(|_| self.panics()).map_or(0, |last| last + 1);
        let lacks_message = |&&(inst, home): &&(&Inst, Label)| {
            matches!(inst.op, Op::Check(_))
                && self.liveness.has_region(home)
                && self.liveness.has(inst.args[0])
                && self.out_of_reach.has_any(&inst.args[1..])
                && !self.out_of_reach.has(inst.args[0])
        };
        self.insts[..guarded].iter().filter(lacks_message).map(|&(inst, _)| inst).collect()
    }

    /// The position of the last thing in the probe that may fault or run on.
    fn last_risk(&self) -> Option<usize> {
        self.last_live(|op| match op {
            Op::Binary(op) => op.divides(),
            op => op.is_loop() || matches!(op, Op::Load | Op::Call(_)),
        })
    }

    /// Whether the probe is for a scan of which not every value is valid, as for a `char`.
    fn vouches(&self) -> bool {
        let Purpose::Scan(index) = self.purpose else { return false };
        let scan = &self.plan.chains[index];
        scan.restarts && self.plan.facts.defs.scalar(scan.param).is_int()
            || self.plan.relies_on(scan)
    }

    /// Whether the probe is there to make a guard that has these conditions and is in this region.
    fn is_purpose(&self, conditions: &[Value], home: Label) -> bool {
        let Purpose::Guards(index) = self.purpose else { return false };
        let reach = &self.plan.chains[index].reach;
        (reach.has_any(conditions) || self.is_decided_by(reach, home))
            && self.can_add(conditions, home)
    }

    fn can_add(&self, conditions: &[Value], home: Label) -> bool {
        !self.out_of_reach.has_any(conditions) && !self.is_decided_by(&self.out_of_reach, home)
    }

    /// Each index into memory, with the region that uses it.
    fn indices(&self) -> FxHashSet<(Value, Label)> {
        let offsets = self.insts.iter().filter(|(inst, _)| matches!(inst.op, Op::Offset { .. }));
        offsets.map(|&(inst, home)| (inst.args[1], home)).collect()
    }

    /// The index of a check that may be a bounds check.
    pub(super) fn checked_index(&self, check: &Inst) -> Option<Value> {
        match self.plan.facts.defs.expression(check.args[0])? {
            (Op::Compare(Compare::ULt), &[index, _]) => Some(index),
            _ => None,
        }
    }

    /// The position of the last instruction in or of a live one that `test` picks.
    fn last_live(&self, test: impl Fn(Op) -> bool) -> Option<usize> {
        let picked = self.insts.iter().enumerate().filter(|(_, (inst, _))| test(inst.op));
        let end = |(position, (inst, _)): (usize, &(&Inst, Label))| {
            position + inst.blocks.iter().map(|block| block.size()).sum::<usize>()
        };
        picked.filter(|(_, (inst, _))| self.is_live(inst)).map(end).max()
    }

    /// Whether a call can run early with no further care.
    fn is_harmless(&self, call: &Inst) -> bool {
        let effect = self.plan.facts.effects.of(call);
        let is_shared = self.plan.accesses.iter().any(|access| std::ptr::eq(access.inst, call));
        !(effect.is_observed || effect.is_unchecked || effect.writes || is_shared)
    }

    /// Lane-aware code cannot stop. So a lane that fails a check under the scan's own test goes on
    /// as if it had lost. Either it does lose, or the body makes the check again.
    pub(super) fn detours(&self) -> Vec<(&'a Inst, &'a Inst)> {
        let (Purpose::Scan(index), true) = (self.purpose, self.plan.is_lane_aware) else {
            return Vec::new();
        };
        let scan = &self.plan.chains[index];
        let detour = |&(check, home): &(&'a Inst, Label)| {
            (matches!(check.op, Op::Check(_)) && scan.checks.contains(&(check.args[0], home)))
                .then_some(())?;
            let left = self.around(home).find(|&label| scan.reach.has_edge(Edge::Leave(label)))?;
            let &(region, _) = self.insts.iter().find(|(inst, _)| inst.op.label() == Some(left))?;
            (!region.op.is_loop()).then_some((check, region))
        };
        self.insts.iter().filter_map(detour).collect()
    }
}
