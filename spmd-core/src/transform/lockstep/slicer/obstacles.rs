//! What a probe needs but cannot do. A gang that gets there runs in order.
//!
//! Above all, that is a load from a slice whose length hangs on a scan, as in `xs[..n][k]`. The probe
//! for that scan has to drop the guard that compares `k` with `n`.

use rustc_hash::FxHashSet;

use super::{Purpose, Slicer, effect_in_probe};
use crate::analysis::dependence::{Literal, literals};
use crate::analysis::{Def, Defs, Facts};
use crate::diagnostic::Diagnostic;
use crate::ir::{Binary, Block, Compare, Inst, Label, Op, Scalar, SliceParam, Value};
use crate::transform::lockstep::Plan;

/// What the guards that a probe drops say of the numbers that it does not know.
#[derive(Default)]
struct Dropped {
    floor: Floor,
    /// Whether one is kept below something, as the length of a new slice is.
    has_ceiling: bool,
    seen: FxHashSet<Literal>,
}

/// The most that such a number has to reach, as a length has to reach an index.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Floor {
    #[default]
    None,
    One,
    Any,
}

impl<'a> Slicer<'a, '_> {
    /// Lane-aware code cannot run in order. So where a doubtful load is of a number in a slice that the
    /// kernel only reads, its probe tests the address against that slice.
    pub(super) fn fenced_loads(&self, doubtful: &[&'a Inst]) -> Vec<(&'a Inst, SliceParam)> {
        if !self.plan.is_lane_aware {
            return Vec::new();
        }
        let Facts { defs, module, .. } = self.plan.facts;
        let read_only = module.read_only();
        let fence = |load: &'a Inst| {
            let (start, _) = defs.offsets(load.args[0]);
            let slice = module.slices.iter().find(|slice| slice.address == start)?;
            let is_number = defs.scalar(load.results[0]) != Scalar::Ptr;
            (is_number && read_only.contains(&start)).then_some((load, *slice))
        };
        doubtful.iter().copied().filter_map(fence).collect()
    }

    pub(super) fn obstacles(
        &self,
        doubtful: &[&'a Inst],
        fenced: &[(&Inst, SliceParam)],
    ) -> Result<Vec<&'a Inst>, Diagnostic> {
        // These may go to private memory that the slice reads, or else to shared memory.
        let stores = self.plan.accesses.iter().filter(|access| access.writes);
        let mut obstacles: Vec<&Inst> =
            stores.map(|store| store.inst).filter(|store| self.stores_privately(store)).collect();
        obstacles.extend(self.loads_with_no_bound());
        let is_open = |load: &&Inst| !fenced.iter().any(|&(other, _)| std::ptr::eq(other, *load));
        obstacles.extend(doubtful.iter().copied().filter(is_open));
        obstacles.extend(self.checks_with_no_message());
        match obstacles.first() {
            Some(inst) if self.plan.is_lane_aware => Err(effect_in_probe(inst, self.purpose)),
            _ => Ok(obstacles),
        }
    }

    /// The loops that hold or follow a check or an exit that the probe cannot make.
    pub(super) fn unbounded_loops(&self) -> Vec<Label> {
        let is_dropped = |&(inst, home): &(&Inst, Label)| {
            matches!(inst.op, Op::Check(_) | Op::Stop)
                && (self.unavailable.has_any(&inst.args) || !self.can_decide(home))
        };
        let first = self.insts.iter().position(is_dropped).filter(|_| !self.plan.is_lane_aware);
        let Some(first) = first else { return Vec::new() };
        let loops = self.insts.iter().enumerate().filter(|&(position, &(inst, _))| {
            matches!(inst.op, Op::Loop(_))
                && self.is_live(inst)
                && first <= position + inst.blocks[0].size()
        });
        loops.map(|(_, (inst, _))| inst.label()).collect()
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
            .filter(|load| {
                chain.steered.contains(&load.span) && self.own_checks(load).next().is_none()
            })
            .collect()
    }

    /// The IR does not say which numbers are lengths, or of what. So once the probe has dropped a
    /// guard that an unknown length might pass, it trusts no load that such a guard could cover.
    pub(super) fn loads_past_dropped_guards(&self) -> Vec<&'a Inst> {
        let (mut dropped, mut loads) = (Dropped::default(), Vec::new());
        // Such a probe only makes loads that are known to be safe.
        if let Purpose::Guards(_) = self.purpose {
            return Vec::new();
        }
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
                Op::Load if self.is_live(inst) => loads.push((inst, dropped.floor)),
                _ => {}
            }
        }
        loads.retain(|&(load, floor)| match floor {
            Floor::None => false,
            _ if self.is_within_parameter(load) || self.is_within_array(load) => false,
            // With no ceiling the slice is from before the loop, and only its first element is known.
            Floor::One => dropped.has_ceiling || self.judge.affinity.is_fixed(load.args[0]),
            Floor::Any => true,
        });
        loads.into_iter().map(|(load, _)| load).collect()
    }

    /// Whether a load is from a slice that the kernel was given, and is in its bounds with no help
    /// from a guard that the probe drops.
    fn is_within_parameter(&self, load: &Inst) -> bool {
        let Plan { facts, foreach, .. } = *self.plan;
        let (start, offsets) = facts.defs.offsets(load.args[0]);
        let slice = facts.module.slices.iter().find(|slice| slice.address == start);
        let (Some(&SliceParam { length, stride, .. }), [element, fields @ ..]) =
            (slice, &offsets[..])
        else {
            return false;
        };
        let is_counted = element.index == self.plan.body().params[0]
            && is_at_most(&facts.defs, foreach.args[0], length);
        let is_checked = || {
            self.own_checks(load).any(|ok| {
                facts.defs.expression(ok)
                    == Some((Op::Compare(Compare::ULt), &[element.index, length][..]))
            })
        };
        let size = facts.defs.scalar(load.results[0]).bytes(facts.module.usize);
        let end = fields.iter().try_fold(u64::from(size), |end, field| {
            let bytes =
                facts.defs.constant(field.index)?.checked_mul(field.stride.try_into().ok()?);
            end.checked_add(bytes?)
        });
        element.stride.cast_unsigned() == stride
            && end.is_some_and(|end| end <= stride)
            && (is_counted || is_checked())
    }

    /// The same for a table or a local, whose size is a constant.
    fn is_within_array(&self, load: &Inst) -> bool {
        let Facts { defs, module, .. } = self.plan.facts;
        let (start, offsets) = defs.offsets(load.args[0]);
        let room = match defs.expression(start) {
            Some((Op::Table(id), _)) => module.tables[id].bytes.len() as u64,
            Some((Op::Local { size, .. }, _)) => size,
            _ => return false,
        };
        let mut passed = checks_on_the_way(self.plan.body(), load).unwrap_or_default();
        passed.retain(|&ok| self.liveness.has(ok));
        let greatest = |index| {
            let limit = |&ok| match defs.expression(ok)? {
                (Op::Compare(Compare::ULt), &[checked, length]) if checked == index => {
                    defs.constant(length)?.checked_sub(1)
                }
                _ => None,
            };
            defs.constant(index).or_else(|| passed.iter().filter_map(limit).min())
        };
        let size = defs.scalar(load.results[0]).bytes(module.usize);
        let end = offsets.iter().try_fold(u64::from(size), |end, offset| {
            end.checked_add(greatest(offset.index)?.checked_mul(offset.stride.try_into().ok()?)?)
        });
        end.is_some_and(|end| end <= room)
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
            let is_zero = defs.constant(known) == Some(0);
            let floor = match op.filter(|_| defs.scalar(x) == usize) {
                Some(Compare::ULt | Compare::ULe) => {
                    dropped.has_ceiling |= self.unavailable.has(x);
                    match self.unavailable.has(y) {
                        true if is_zero => Floor::One,
                        true => Floor::Any,
                        false => Floor::None,
                    }
                }
                Some(Compare::Eq) => Floor::Any,
                Some(Compare::Ne) if is_zero => Floor::One,
                _ => Floor::None,
            };
            dropped.floor = dropped.floor.max(floor);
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

    /// The conditions of the bounds checks that came with a load, and that the probe makes.
    fn own_checks(&self, load: &Inst) -> impl Iterator<Item = Value> {
        let (_, offsets) = self.plan.facts.defs.offsets(load.args[0]);
        let is_own = move |check: &&Inst| {
            matches!(check.op, Op::Check(_))
                && check.span == load.span
                && self.liveness.has(check.args[0])
                && offsets.iter().any(|offset| Some(offset.index) == self.checked_index(check))
        };
        self.insts.iter().map(|&(inst, _)| inst).filter(is_own).map(|check| check.args[0])
    }
}

/// The conditions of the checks that every path to `target` passes. `None` if it is not in the block.
fn checks_on_the_way(block: &Block, target: &Inst) -> Option<Vec<Value>> {
    let (position, mut passed) = block.insts.iter().enumerate().find_map(|(position, inst)| {
        let inside = || inst.blocks.iter().find_map(|inner| checks_on_the_way(inner, target));
        Some((position, std::ptr::eq(inst, target).then(Vec::new).or_else(inside)?))
    })?;
    let checks = block.insts[..position].iter().filter(|inst| matches!(inst.op, Op::Check(_)));
    passed.extend(checks.map(|check| check.args[0]));
    Some(passed)
}

/// A `zip` takes the least of its lengths.
fn is_at_most(defs: &Defs, count: Value, length: Value) -> bool {
    match defs.expression(count) {
        Some((Op::Binary(Binary::UMin), parts)) => {
            parts.iter().any(|&part| is_at_most(defs, part, length))
        }
        _ => count == length,
    }
}
