//! A `foreach`: a loop over the full gangs with no mask, and then a masked tail for the rest.
//!
//! Where iterations may run twice, one more full gang that ends with the last takes the tail's place.

use super::Vectoriser;
use super::control::Status;
use super::lanes::Lanes;
use crate::ir::{Binary, Cast, Compare, Edge, Inst, Op, Schedule, Unary, Value, Var};

impl Vectoriser<'_> {
    pub(super) fn lockstep(&mut self, inst: &Inst) -> Vec<Lanes> {
        let count = self.lanes(inst.args[0]).uniform().expect("the domain is uniform");
        let state = self.start_carrying(inst);
        let (position, zero) = (self.b.var(self.b.ty(count)), self.b.constant(self.b.ty(count), 0));
        self.b.set(position, zero);
        let label = self.b.names.label();
        (self.stop, self.in_gang) = (Some(label), true);
        self.b.open();

        if self.gang.masks_last {
            let end = self.b.binary_const(Binary::USubSat, count, self.gang.tail_lanes.into());
            self.short_gangs(inst, &state, position, [end, count], self.gang.lanes, false);
        } else {
            let end = self.b.binary_const(Binary::And, count, !(u64::from(self.gang.lanes) - 1));
            let is_repeatable = matches!(inst.op, Op::For { schedule: Schedule::Repeatable, .. });
            match self.gang.overlaps_past.filter(|_| is_repeatable) {
                Some(few) => self.overlapping_gangs(inst, &state, position, [end, count], few),
                None => self.full_gangs(inst, &state, position, end),
            }
        }
        let (part, lanes) = (self.gang.part_lanes, self.gang.tail_lanes);
        if lanes < part && part < self.gang.lanes {
            let end = self.b.binary_const(Binary::And, count, !(u64::from(part) - 1));
            self.aside(|this| this.short_gangs(inst, &state, position, [end; 2], part, true));
        }
        self.aside(|this| this.short_gangs(inst, &state, position, [count; 2], lanes, lanes == 1));
        self.b.close_scope(label, Some(Edge::Leave(label)));
        (self.stop, self.in_gang) = (None, false);
        self.turn_all_on();
        self.carried_now(inst, &state)
    }

    fn full_gangs(&mut self, inst: &Inst, state: &[Var], position: Var, end: Value) {
        self.real_loop(|this, leave| {
            let base = this.next_gang(inst, position, end, leave);
            let nexts = this.iteration(inst, state, false);
            state.iter().zip(nexts).for_each(|(&var, next)| this.b.set(var, next));
            let next = this.b.binary_const(Binary::Add, base, this.gang.lanes.into());
            this.b.set(position, next);
        });
        self.b.set(position, end);
    }

    /// Runs the full gangs, and then their code once more if over `few` iterations are left.
    fn overlapping_gangs(
        &mut self,
        inst: &Inst,
        state: &[Var],
        position: Var,
        [first_end, count]: [Value; 2],
        few: u16,
    ) {
        let end = self.b.var(self.b.ty(count));
        self.b.set(end, first_end);
        self.real_loop(|this, leave| {
            let reached = this.b.get(end);
            this.full_gangs(inst, state, position, reached);
            let left = this.b.binary(Binary::Sub, count, reached);
            let is_few = this.b.compare_const(Compare::ULe, left, few.into());
            let has_many = this.b.unary(Unary::Not, is_few);
            this.b.jump_unless(has_many, leave, Vec::new());
            let has_begun = this.b.compare_const(Compare::Ne, reached, 0);
            this.b.jump_unless(has_begun, leave, Vec::new());
            let last = this.b.binary_const(Binary::Sub, count, this.gang.lanes.into());
            this.b.set(position, last);
            this.b.set(end, count);
        });
    }

    pub(super) fn whole_gang(&mut self, inst: &Inst) -> Vec<Lanes> {
        let (state, base) =
            (self.start_carrying(inst), self.b.constant(self.defs.scalar(inst.args[0]), 0));
        self.values[inst.blocks[0].params[0]] = Some(Lanes::Linear { base, stride: 1 });
        self.in_gang = true;
        let nexts = self.iteration(inst, &state, false);
        self.in_gang = false;
        state.iter().zip(nexts).for_each(|(&var, next)| self.b.set(var, next));
        self.carried_now(inst, &state)
    }

    /// Starts the gang at `position`, or leaves if that is not below `end`. Gives its first iteration.
    fn next_gang(&mut self, inst: &Inst, position: Var, end: Value, leave: Edge) -> Value {
        let base = self.b.get(position);
        let has_more = self.b.compare(Compare::ULt, base, end);
        self.b.jump_unless(has_more, leave, Vec::new());
        self.values[inst.blocks[0].params[0]] = Some(Lanes::Linear { base, stride: 1 });
        base
    }

    /// Starts gangs of the first `lanes` lanes while `position` is below `end`, under a mask unless
    /// they `are_full`. A tail of one part takes less code than a whole gang, and less time.
    fn short_gangs(
        &mut self,
        inst: &Inst,
        state: &[Var],
        position: Var,
        [end, count]: [Value; 2],
        lanes: u16,
        are_full: bool,
    ) {
        let (whole, whole_mask) = (self.gang, self.mask);
        (self.gang.lanes, self.gang.part_lanes) = (lanes, whole.part_lanes.min(lanes));
        self.mask = self.b.var(self.mask_type());
        self.real_loop(|this, leave| {
            let base = this.next_gang(inst, position, end, leave);
            let mut active = this.b.constant(this.b.ty(count), lanes.into());
            this.turn_all_on();
            if !are_full {
                let left = this.b.binary(Binary::Sub, count, base);
                active = this.b.binary(Binary::UMin, left, active);
                let mask = this.first_lanes(active);
                this.set_mask(mask, Status::Mixed);
            }
            let mask = this.mask();
            let part: Vec<Var> = state.iter().map(|&var| this.first_part(var)).collect();
            let nexts = this.iteration(inst, &part, false);
            for ((&var, part), next) in state.iter().zip(part).zip(nexts) {
                let next = if this.b.ty(next).is_vector() {
                    this.with_first_part(var, part, mask, next)
                } else {
                    next
                };
                this.b.set(var, next);
            }
            let next = if whole.lanes == whole.tail_lanes
                || whole.masks_last && lanes == whole.tail_lanes
            {
                count
            } else {
                this.b.binary(Binary::Add, base, active)
            };
            this.b.set(position, next);
            let has_more = this.b.compare(Compare::ULt, next, end);
            this.b.jump_unless(has_more, leave, Vec::new());
        });
        (self.gang, self.mask) = (whole, whole_mask);
    }

    /// A copy of a variable that has only the tail's lanes.
    fn first_part(&mut self, var: Var) -> Var {
        let whole = self.b.get(var);
        let part = if self.b.ty(whole).is_vector() {
            self.b.shuffle(&[whole], 0..self.gang.lanes)
        } else {
            whole
        };
        let copy = self.b.var(self.b.ty(part));
        self.b.set(copy, part);
        copy
    }

    /// The value of `var`, with `next` in those of its first lanes that are on.
    fn with_first_part(&mut self, var: Var, part: Var, mask: Value, next: Value) -> Value {
        let (whole, idle, width) = (self.b.get(var), self.b.get(part), self.gang.lanes);
        let lanes = self.b.ty(whole).lanes.unwrap_or(width);
        let blended = self.b.select(mask, next, idle);
        let widened = self.b.shuffle(&[blended], (0..lanes).map(|lane| lane % width));
        self.b.shuffle(
            &[widened, whole],
            (0..lanes).map(|lane| if lane < width { lane } else { lanes + lane }),
        )
    }

    /// The mask of the lanes below `count`, which is at most the width.
    fn first_lanes(&mut self, count: Value) -> Value {
        let count = self.b.resize(Cast::ZeroExtend, count, self.gang.element);
        let (lane, count) =
            (self.lane_index(self.gang.element), self.b.splat(count, self.gang.lanes));
        self.b.compare(Compare::SLt, lane, count)
    }
}
