//! Operations across the active lanes.

use super::Vectoriser;
use super::lanes::{Hint, Lanes, Line, Pace};
use crate::ir::{Across, Binary, Builder, Cast, Combine, Compare, Inst, Op, Scalar, Unary, Value};

impl Vectoriser<'_> {
    pub(super) fn across(&mut self, inst: &Inst, op: Across) -> Vec<Lanes> {
        let args: Vec<Lanes> = inst.args.iter().map(|&arg| self.lanes(arg)).collect();
        let result = match op {
            Across::Reduce(op) => self.reduce(op, args[0]),
            Across::First => {
                let chosen = self.active_where(args[1]);
                let lane = self.b.first_lane(chosen);
                self.extract(args[0], lane)
            }
            Across::Mask => {
                let mask = self.mask();
                self.b.mask_bits(mask)
            }
            Across::Pick => return vec![self.pick(args[0], args[1])],
            Across::Scan(combine) => return self.scan(inst, combine),
            Across::Overlap => self.overlap(&args),
        };
        vec![Lanes::Uniform(result)]
    }

    fn pick(&mut self, x: Lanes, from: Lanes) -> Lanes {
        let from = from.uniform().unwrap_or_else(|| self.spread(from));
        let from = self.b.resize(Cast::ZeroExtend, from, Scalar::I32);
        let from = self.b.binary_const(Binary::And, from, u64::from(self.gang.lanes) - 1);
        if !self.b.ty(from).is_vector() {
            return Lanes::Uniform(self.extract(x, from));
        }
        let vector = self.spread(x);
        Lanes::Varying(self.b.value(Op::Permute, &[vector, from], self.b.ty(vector)), None)
    }

    /// The sum of the active lanes, and for each lane that of those below it.
    pub(super) fn sum_and_prefixes(&mut self, lanes: Lanes) -> (Value, Value) {
        let (own, never) = (self.padded(lanes, |_| 0), self.b.constant(self.mask_type(), 0));
        let (running, _) = self.running(Combine::Op(Binary::Add), own, never);
        (self.reduce(Binary::Add, lanes), self.b.binary(Binary::Sub, running, own))
    }

    /// What each lane and those below it come to, and whether any of them restarts.
    fn running(
        &mut self,
        combine: Combine,
        mut running: Value,
        mut has_restarted: Value,
    ) -> (Value, Value) {
        let nothing =
            self.b.constant(self.b.ty(running), combine.identity(self.b.ty(running).scalar));
        let never = self.b.constant(self.mask_type(), 0);
        // After each step a lane has taken in twice as many of those before it: first within its
        // part, and then a whole part at a time.
        let (width, part) = (self.gang.lanes, self.gang.part_lanes);
        for by in (0..width.ilog2()).map(|step| 1 << step) {
            let source = |lane: u16| match by < part {
                true => (lane % part >= by).then(|| lane - by),
                false => (lane & by != 0).then(|| lane / by * by - 1),
            };
            let picks = (0..width).map(|lane| source(lane).map_or(lane, |source| width + source));
            let earlier = self.b.shuffle(&[nothing, running], picks.clone());
            let combined = self.b.combine(combine, earlier, running);
            running = self.b.select(has_restarted, running, combined);
            let earlier = self.b.shuffle(&[never, has_restarted], picks);
            has_restarted = self.b.binary(Binary::Or, has_restarted, earlier);
        }
        (running, has_restarted)
    }

    fn active_where(&mut self, condition: Lanes) -> Value {
        let (mask, condition) = (self.mask(), self.spread(condition));
        self.b.binary(Binary::And, mask, condition)
    }

    /// Whether these are just the active lanes.
    pub(super) fn is_mask(&mut self, lanes: Value) -> Value {
        let mask = self.mask();
        let differing = self.b.binary(Binary::Xor, mask, lanes);
        let differs = self.b.reduce(Binary::Or, differing);
        self.b.unary(Unary::Not, differs)
    }

    pub(super) fn count(&mut self, mask: Value, scalar: Scalar) -> Value {
        let bits = self.b.mask_bits(mask);
        let count = self.b.unary(Unary::CountOnes, bits);
        self.b.resize(Cast::ZeroExtend, count, scalar)
    }

    /// The active lanes of a value, and `bits` in the others.
    fn padded(&mut self, lanes: Lanes, bits: impl FnOnce(Scalar) -> u64) -> Value {
        let (mask, vector) = (self.mask(), self.spread(lanes));
        let padding = self.b.constant(self.b.ty(vector), bits(self.b.ty(vector).scalar));
        self.b.select(mask, vector, padding)
    }

    pub(super) fn reduce(&mut self, op: Binary, lanes: Lanes) -> Value {
        if let (Binary::Add, Lanes::Uniform(each)) = (op, lanes) {
            let mask = self.mask();
            let count = self.count(mask, self.b.ty(each).scalar);
            return self.b.binary(Binary::Mul, each, count);
        }
        let vector = self.padded(lanes, |scalar| Combine::Op(op).identity(scalar));
        self.b.reduce(op, vector)
    }

    fn scan(&mut self, inst: &Inst, combine: Combine) -> Vec<Lanes> {
        let &[start, own, restarts] = inst.args.as_slice() else {
            unreachable!("a scan has three arguments")
        };
        let start = self.lanes(start).uniform().expect("a scan starts from a uniform value");
        let (scalar, width) = (self.b.ty(start).scalar, self.gang.lanes);
        let own_lanes = self.padded(self.lanes(own), |scalar| combine.identity(scalar));
        let restarting = self.active_where(self.lanes(restarts));
        if scalar == Scalar::Bool {
            return self.scan_bits(combine, start, own_lanes, restarting);
        }
        let (running, has_restarted) = self.running(combine, own_lanes, restarting);
        let starts = self.b.splat(start, width);
        let combined = self.b.combine(combine, starts, running);
        let inclusive = self.b.select(has_restarted, running, combined);
        let found = match combine {
            Combine::Op(Binary::Add) if self.defs.constant(restarts) == Some(0) => {
                self.b.binary(Binary::Sub, inclusive, own_lanes)
            }
            _ => self.b.shuffle(&[starts, inclusive], width - 1..2 * width - 1),
        };

        let is_count =
            combine == Combine::Op(Binary::Add) && self.defs.constant(restarts) == Some(0);
        if let Some(counted) = self.counted_condition(own).filter(|_| is_count) {
            let counted = self.active_where(counted);
            let (line, count) = (
                Line { base: start, stride: 1, guard: None, pace: Pace::Packed(counted) },
                self.count(counted, scalar),
            );
            return vec![
                Lanes::Varying(found, Some(Hint::Line(line))),
                Lanes::Uniform(self.b.binary(Binary::Add, start, count)),
            ];
        }
        // Only one scalar operation lies between one gang's start and the next's.
        let last = self.b.constant(Scalar::I32, u64::from(width) - 1);
        let [total, restarted] =
            [running, has_restarted].map(|vector| self.extract(Lanes::Varying(vector, None), last));
        let combined = self.b.combine(combine, start, total);
        vec![Lanes::Varying(found, None), Lanes::Uniform(self.b.select(restarted, total, combined))]
    }

    /// A scan of `bool`s, on the bits of their masks.
    fn scan_bits(
        &mut self,
        combine: Combine,
        start: Value,
        own: Value,
        restarts: Value,
    ) -> Vec<Lanes> {
        let (b, width) = (&mut self.b, u64::from(self.gang.lanes));
        let select = |b: &mut Builder, chosen: Value, x: Value, y: Value| {
            let differing = b.binary(Binary::Xor, x, y);
            let flipped = b.binary(Binary::And, differing, chosen);
            b.binary(Binary::Xor, y, flipped)
        };
        let [mut running, mut has_restarted] = [own, restarts].map(|mask| b.mask_bits(mask));
        for by in (0..width.ilog2()).map(|step| 1 << step) {
            let earlier = b.binary_const(Binary::Shl, running, by);
            let earlier = b.binary_const(
                Binary::Or,
                earlier,
                combine.identity(Scalar::Bool) * ((1 << by) - 1),
            );
            let combined = b.combine(combine, earlier, running);
            running = select(b, has_restarted, running, combined);
            let earlier = b.binary_const(Binary::Shl, has_restarted, by);
            has_restarted = b.binary(Binary::Or, has_restarted, earlier);
        }
        let starts = b.cast(Cast::SignExtend, start, Scalar::I64);
        let combined = b.combine(combine, starts, running);
        let inclusive = select(b, has_restarted, running, combined);
        let (shifted, first) =
            (b.binary_const(Binary::Shl, inclusive, 1), b.binary_const(Binary::And, starts, 1));
        let (found, last) = (
            b.binary(Binary::Or, shifted, first),
            b.binary_const(Binary::And, inclusive, 1 << (width - 1)),
        );
        let found = b.value(Op::MaskOf, &[found], b.ty(own));
        vec![Lanes::Varying(found, None), Lanes::Uniform(b.compare_const(Compare::Ne, last, 0))]
    }

    /// If a value is 1 where a condition holds and 0 elsewhere, that condition.
    fn counted_condition(&mut self, value: Value) -> Option<Lanes> {
        match self.defs.expression(value)? {
            (Op::Const(1), _) => Some(Lanes::Uniform(self.b.constant(Scalar::Bool, 1))),
            (Op::Cast(Cast::ZeroExtend), &[condition])
                if self.defs.scalar(condition) == Scalar::Bool =>
            {
                Some(self.lanes(condition))
            }
            (Op::Cast(Cast::ZeroExtend), &[narrow]) => self.counted_condition(narrow),
            (Op::Select, &[condition, x, y])
                if [x, y].map(|arm| self.defs.constant(arm)) == [Some(1), Some(0)] =>
            {
                Some(self.lanes(condition))
            }
            _ => None,
        }
    }

    fn overlap(&mut self, args: &[Lanes]) -> Value {
        let [later_start, later_end] = [args[2], args[3]].map(|lanes| self.spread(lanes));
        let meets = |this: &mut Self, start: Value, end: Value, lanes: Value| {
            let starts_before = this.b.compare(Compare::ULt, start, later_end);
            let ends_after = this.b.compare(Compare::ULt, later_start, end);
            let overlaps = this.b.binary(Binary::And, starts_before, ends_after);
            let overlaps = this.b.binary(Binary::And, overlaps, lanes);
            let active = this.active_where(Lanes::Varying(overlaps, None));
            this.b.reduce(Binary::Or, active)
        };
        let lane = self.lane_index(self.gang.element);
        let after = |this: &mut Self, earlier: Value| {
            let earlier = this.b.splat(earlier, this.gang.lanes);
            this.b.compare(Compare::SLt, earlier, lane)
        };
        let zero = self.b.constant(self.gang.element, 0);
        // Spans in a line lie between the first lane's and that of the lane just before.
        if let [
            Lanes::Linear { base: start, stride },
            Lanes::Linear { base: end, stride: end_stride },
        ] = args[..2]
            && stride == end_stride
        {
            let mut previous = |base| Lanes::Linear {
                base: self.b.binary_const(Binary::Sub, base, stride.cast_unsigned()),
                stride,
            };
            let hull = if stride < 0 {
                [previous(start), Lanes::Uniform(end)]
            } else {
                [Lanes::Uniform(start), previous(end)]
            };
            let ([start, end], lanes) = (hull.map(|lanes| self.spread(lanes)), after(self, zero));
            return meets(self, start, end, lanes);
        }
        let (found, none) = (self.b.var(Scalar::Bool), self.b.constant(Scalar::Bool, 0));
        self.b.set(found, none);
        self.for_each_lane(
            &[args[0], args[1], Lanes::Linear { base: zero, stride: 1 }],
            |this, values| {
                let [start, end] =
                    [values[0], values[1]].map(|value| this.b.splat(value, this.gang.lanes));
                let lanes = after(this, values[2]);
                let (so_far, now) = (this.b.get(found), meets(this, start, end, lanes));
                let either = this.b.binary(Binary::Or, so_far, now);
                this.b.set(found, either);
            },
        );
        self.b.get(found)
    }
}
