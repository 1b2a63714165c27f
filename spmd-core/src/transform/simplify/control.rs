//! Brings regions to a few forms that later passes can rely on.
//!
//! A short `if` with no effects becomes selects. An `if` with an arm that jumps away becomes a
//! *guard*: its other arm is empty, and what that held follows the `if`.

use std::mem;

use super::{Flow, Simplifier};
use crate::ir::{
    Binary, Block, Compare, Edge, Inst, Jump, Label, Mode, Op, Schedule, Unary, Value,
};

/// The most instructions that are run on the chance that their results are wanted.
const SPECULATION_LIMIT: usize = 8;

impl Simplifier<'_> {
    pub(super) fn region(&mut self, mut inst: Inst) -> Flow {
        let label = inst.label();
        self.entered += 1;
        if let (Op::If(_), Some(truth)) =
            (inst.op, inst.args.first().and_then(|&c| self.constant_of(c)))
        {
            inst.blocks.remove(usize::from(truth == 1));
            (inst.op, inst.args) = (Op::Scope(label), Vec::new());
        }
        match inst.op {
            Op::If(_) => self.branch(inst, label),
            Op::Scope(_) => self.scope(inst, label),
            Op::Within(_, mode) => self.within(inst, label, mode),
            _ => self.repeat(inst, label),
        }
    }

    fn scope(&mut self, mut inst: Inst, label: Label) -> Flow {
        let number = self.entered;
        self.block(&mut inst.blocks[0], |_| {});
        let leaves = self.take_jumps(Edge::Leave(label));
        let leaves_at_end = inst.blocks[0].end.to == Some(Edge::Leave(label));
        if leaves.len() > usize::from(leaves_at_end) {
            return self.finish(inst, number, &leaves);
        }
        let body = inst.blocks.remove(0);
        self.splice(body.insts);
        if !leaves_at_end {
            return Flow::Ends(body.end);
        }
        self.replace_all(&inst.results, &body.end.args);
        Flow::Continues
    }

    fn within(&mut self, mut inst: Inst, label: Label, mode: Mode) -> Flow {
        let number = self.entered;
        // What was checked or loaded under a mask says nothing of the lanes that were off.
        let hidden = (mode == Mode::Unmasked).then(|| {
            let known = (self.expressions.clone(), mem::take(&mut self.truths));
            self.expressions.retain(|key, _| key.args.is_empty());
            known
        });
        self.block(&mut inst.blocks[0], |_| {});
        if let Some((expressions, truths)) = hidden {
            self.expressions.extend(expressions);
            self.truths = truths;
        }
        let leaves = self.take_jumps(Edge::Leave(label));
        self.finish(inst, number, &leaves)
    }

    fn repeat(&mut self, mut inst: Inst, label: Label) -> Flow {
        let number = self.entered;
        let dims = inst.op.dims();
        let (counts, starts) = inst.args.split_at(dims);
        if counts.iter().any(|&count| self.constant_of(count) == Some(0)) {
            self.replace_all(&inst.results, starts);
            return Flow::Continues;
        }
        self.memory += u32::from(inst.blocks[0].any(&mut |inst| inst.op.writes()));
        let params = inst.blocks[0].params.clone();
        self.block(&mut inst.blocks[0], |this| {
            for (&counter, &count) in params.iter().zip(counts) {
                this.assume_comparison(Compare::ULt, counter, count, true);
            }
        });
        let repeats = self.take_jumps(Edge::Repeat(label));
        for (index, (&param, &start)) in params[dims..].iter().zip(starts).enumerate() {
            if repeats.iter().all(|args| args[index] == param || args[index] == start) {
                self.fix_carried(&mut inst.blocks[0], param, start);
                if dims > 0 {
                    self.replace(inst.results[index], start);
                }
            }
        }
        if let Op::For { schedule, .. } = &mut inst.op {
            // A body that never repeats runs once at most.
            if repeats.is_empty()
                && !matches!(
                    schedule,
                    Schedule::Lockstep
                        | Schedule::Repeatable
                        | Schedule::Whole
                        | Schedule::Tasks
                        | Schedule::Parallel
                        | Schedule::Tentative
                )
                && !inst.blocks[0].any(&mut |inst| inst.op.is_lane_aware())
            {
                *schedule = Schedule::Serial;
            }
            self.b.push(inst);
            return Flow::Continues;
        }
        let leaves = self.take_jumps(Edge::Leave(label));
        if repeats.is_empty() {
            (inst.op, inst.args, inst.blocks[0].params) =
                (Op::Scope(label), Vec::new(), Vec::new());
            self.changed = true;
        }
        self.finish(inst, number, &leaves)
    }

    /// Makes a carried value that never changes a copy of its start, for the next round to see.
    fn fix_carried(&mut self, body: &mut Block, param: Value, start: Value) {
        let unused = self.b.names.value(self.b.ty(param));
        body.params.iter_mut().filter(|other| **other == param).for_each(|other| *other = unused);
        self.b.open();
        self.b.redefine(param, start);
        body.insts.splice(0..0, self.b.take());
        self.changed = true;
    }

    fn branch(&mut self, mut inst: Inst, label: Label) -> Flow {
        let number = self.entered;
        if let Some((Op::Unary(Unary::Not), &[opposite])) = self.definition(inst.args[0]) {
            inst.args[0] = opposite;
            inst.blocks.reverse();
        }
        let (condition, leave) = (inst.args[0], Edge::Leave(label));
        let mut arm_leaves = Vec::new();
        for (arm, truth) in inst.blocks.iter_mut().zip([true, false]) {
            self.block(arm, |this| this.assume(condition, truth));
            arm_leaves.push(self.take_jumps(leave));
        }
        (self.b.span, self.b.float) = (inst.span, inst.float);
        let [then, otherwise] = &mut inst.blocks[..] else { unreachable!("an `if` has two arms") };
        if then.end.to == Some(leave)
            && otherwise.end.to == Some(leave)
            && can_speculate([then, otherwise])
        {
            self.splice(mem::take(&mut then.insts));
            self.splice(mem::take(&mut otherwise.insts));
            let values = self.select_all(condition, &then.end.args, &otherwise.end.args);
            self.replace_all(&inst.results, &values);
            return Flow::Continues;
        }
        for (stays, away) in [(0, 1), (1, 0)] {
            let leaves_at_end = inst.blocks[stays].end.to == Some(leave);
            if arm_leaves[away].is_empty() && arm_leaves[stays].len() == usize::from(leaves_at_end)
            {
                return self.guard(inst, leave, stays);
            }
        }
        let leaves = arm_leaves.concat();
        if let ([_], [_]) = (&arm_leaves[0][..], &arm_leaves[1][..]) {
            self.select_outer_values(&inst, number, &leaves[0], &leaves[1]);
        }
        self.finish(inst, number, &leaves)
    }

    /// Replaces each result of an `if` that only chooses between two values from outside it.
    fn select_outer_values(&mut self, inst: &Inst, number: u32, xs: &[Value], ys: &[Value]) {
        for ((&result, &x), &y) in inst.results.iter().zip(xs).zip(ys) {
            if self.is_older(x, number) && self.is_older(y, number) {
                let selected = self.compute(Op::Select, &[inst.args[0], x, y], self.b.ty(x));
                self.replace(result, selected);
            }
        }
    }

    /// Moves the arm numbered `stays` out of an `if` whose other arm never leaves it.
    fn guard(&mut self, mut inst: Inst, leave: Edge, stays: usize) -> Flow {
        let end = Jump { to: Some(leave), args: Vec::new(), span: inst.span };
        let arm = mem::replace(
            &mut inst.blocks[stays],
            Block { params: Vec::new(), insts: Vec::new(), end },
        );
        let (condition, results) = (inst.args[0], mem::take(&mut inst.results));
        let away = &mut inst.blocks[1 - stays];
        let is_never_taken = away.insts.is_empty() && away.end.to.is_none();
        match split_failure(away, |ok| self.constant_of(ok) == Some(0)) {
            Some((values, mut check)) => {
                self.splice(values);
                check.args[0] = if stays == 0 { condition } else { self.not(condition) };
                self.b.push(check);
                self.changed = true;
            }
            None if is_never_taken => {}
            None => self.b.push(inst),
        }
        self.assume(condition, stays == 0);
        self.splice(arm.insts);
        if arm.end.to != Some(leave) {
            return Flow::Ends(arm.end);
        }
        self.replace_all(&results, &arm.end.args);
        Flow::Continues
    }

    /// Joins a guard near the end of a block with the block's own jump, if they go the same way.
    pub(super) fn merge_exits(&mut self, block: &mut Block) {
        let Some(edge) = block.end.to else { return };
        while let Some((position, away)) = mergeable_guard(block) {
            let rest = block.insts.split_off(position + 1);
            let mut guard = block.insts.pop().expect("the guard is there");
            let arm = guard.blocks.swap_remove(away);
            self.b.open();
            self.b.span = guard.span;
            self.splice(arm.insts);
            self.splice(rest);
            let (x, y) = if away == 0 {
                (&arm.end.args, &block.end.args)
            } else {
                (&block.end.args, &arm.end.args)
            };
            // These are left for the next round to fold: what is assumed here does not hold for them.
            let merged: Vec<Value> =
                x.iter().zip(y).map(|(&x, &y)| self.b.select(guard.args[0], x, y)).collect();
            block.insts.extend(self.b.take());
            let jumps = self.jumps.entry(edge).or_default();
            for args in [x, y] {
                jumps.remove(
                    jumps
                        .iter()
                        .rposition(|recorded| recorded == args)
                        .expect("each jump is recorded"),
                );
            }
            jumps.push(merged.clone());
            block.end.args = merged;
            self.changed = true;
        }
    }

    /// Appends a region, less the results that are one value from outside it.
    fn finish(&mut self, inst: Inst, number: u32, leaves: &[Vec<Value>]) -> Flow {
        for (index, &result) in inst.results.iter().enumerate() {
            let mut values =
                leaves.iter().map(|args| args[index]).filter(|&value| !self.is_arbitrary(value));
            let Some(only) = values.next().filter(|&first| values.all(|value| value == first))
            else {
                continue;
            };
            if self.is_older(only, number) {
                self.replace(result, only);
            }
        }
        let span = inst.span;
        self.b.push(inst);
        if leaves.is_empty() {
            Flow::Ends(Jump { to: None, args: Vec::new(), span })
        } else {
            Flow::Continues
        }
    }

    fn take_jumps(&mut self, edge: Edge) -> Vec<Vec<Value>> {
        self.jumps.remove(&edge).unwrap_or_default()
    }

    /// Appends instructions that are already simplified. Their values are numbered next round.
    fn splice(&mut self, insts: Vec<Inst>) {
        self.changed |= !insts.is_empty();
        insts.into_iter().for_each(|inst| self.b.push(inst));
    }

    fn select_all(&mut self, condition: Value, xs: &[Value], ys: &[Value]) -> Vec<Value> {
        xs.iter()
            .zip(ys)
            .map(|(&x, &y)| self.compute(Op::Select, &[condition, x, y], self.b.ty(x)))
            .collect()
    }

    fn replace_all(&mut self, old: &[Value], new: &[Value]) {
        old.iter().zip(new).for_each(|(&old, &new)| self.replace(old, new));
    }
}

fn is_cheap(inst: &Inst) -> bool {
    inst.op.is_pure() && !matches!(inst.op, Op::Binary(Binary::FDiv) | Op::Unary(Unary::Sqrt))
}

fn can_speculate(arms: [&Block; 2]) -> bool {
    arms[0].insts.len() + arms[1].insts.len() <= SPECULATION_LIMIT
        && arms.iter().all(|arm| arm.insts.iter().all(is_cheap))
}

/// If the block only computes values and fails with them, takes those and the check out of it.
fn split_failure(block: &mut Block, is_false: impl Fn(Value) -> bool) -> Option<(Vec<Inst>, Inst)> {
    let (last, values) = block.insts.split_last()?;
    let fails = matches!(last.op, Op::Check(_) | Op::Stop) && is_false(last.args[0]);
    // Picking out a failing lane is for the path that fails.
    let picks_lane = values.iter().any(|inst| inst.op == Op::MaskBits);
    if !fails || picks_lane || values.len() > SPECULATION_LIMIT || !values.iter().all(is_cheap) {
        return None;
    }
    let check = block.insts.pop()?;
    Some((mem::take(&mut block.insts), check))
}

/// Finds a last guard that jumps where the block does. Gives its position, and the arm that jumps.
fn mergeable_guard(block: &Block) -> Option<(usize, usize)> {
    let rest = block
        .insts
        .iter()
        .rev()
        .take(SPECULATION_LIMIT + 1)
        .take_while(|inst| is_cheap(inst))
        .count();
    let position = block.insts.len().checked_sub(rest + 1)?;
    let guard = &block.insts[position];
    let Op::If(label) = guard.op else { return None };
    let away = guard.blocks.iter().position(|arm| arm.end.to == block.end.to)?;
    let (arm, other) = (&guard.blocks[away], &guard.blocks[1 - away]);
    let is_guard = guard.results.is_empty()
        && other.insts.is_empty()
        && other.end.to == Some(Edge::Leave(label));
    let is_short = arm.insts.len() + rest <= SPECULATION_LIMIT && arm.insts.iter().all(is_cheap);
    (is_guard && is_short).then_some((position, away))
}
