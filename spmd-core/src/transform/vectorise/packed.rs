//! Stores the active lanes with no gaps between them, as a compaction does.

use super::Vectoriser;
use super::control::Status;
use super::lanes::Lanes;
use crate::ir::{Binary, Cast, Compare, Op, Scalar, Unary, Value};

/// With more than one lane in this many on, a turn for every lane beats a loop over those that are.
const DENSE: u64 = 4;

impl Vectoriser<'_> {
    pub(super) fn store_packed(&mut self, start: Value, vector: Value) {
        let mask = self.mask();
        if self.isa.packs(self.b.ty(vector).scalar, self.gang.part_lanes) {
            return self.b.effect(Op::PackedStore, &[start, vector, mask]);
        }
        let bits = self.b.mask_bits(mask);
        let count = self.b.unary(Unary::CountOnes, bits);
        let is_sparse =
            self.b.compare_const(Compare::ULe, count, u64::from(self.gang.lanes) / DENSE);
        self.branch(is_sparse, |this, is_sparse| {
            if is_sparse {
                let one = this.b.constant(Scalar::I32, 1);
                this.store_in_turn(start, vector, Lanes::Uniform(one));
            } else {
                this.store_densely(start, vector, mask);
            }
            Vec::new()
        });
    }

    /// With no branch. A lane that is off stores where the next that is on will, and those past
    /// the last store in its place, which it then takes back.
    fn store_densely(&mut self, start: Value, vector: Value, mask: Value) {
        let (last, lane) = (self.last_lane(), self.lane_index(self.gang.element));
        let lasts = self.b.resize(Cast::ZeroExtend, last, self.gang.element);
        let lasts = self.b.splat(lasts, self.gang.lanes);
        let is_earlier = self.b.compare(Compare::SLt, lane, lasts);
        let moves_on = self.b.binary(Binary::And, mask, is_earlier);
        let steps = self.b.cast(Cast::ZeroExtend, moves_on, Scalar::I32);
        self.status = Status::AllOn;
        let end = self.store_in_turn(start, vector, Lanes::Varying(steps, None));
        let spilled = self.spill(Lanes::Varying(vector, None));
        let value = self.read_lane(Lanes::Varying(vector, None), spilled, last);
        self.b.effect(Op::Store, &[end, value]);
    }

    /// Each lane stores, and moves on by its step. Gives where the next would store.
    fn store_in_turn(&mut self, start: Value, vector: Value, steps: Lanes) -> Value {
        let size = self.b.ty(vector).scalar.bytes(self.usize);
        let (position, zero) = (self.b.var(Scalar::I32), self.b.constant(Scalar::I32, 0));
        self.b.set(position, zero);
        let place = |this: &mut Self| {
            let index = this.b.get(position);
            let wide = this.b.resize(Cast::ZeroExtend, index, this.usize);
            (index, this.b.offset(start, wide, size.into()))
        };
        self.for_each_lane(&[Lanes::Varying(vector, None), steps], |this, values| {
            let (index, pointer) = place(this);
            this.b.effect(Op::Store, &[pointer, values[0]]);
            let next = this.b.binary(Binary::Add, index, values[1]);
            this.b.set(position, next);
        });
        place(self).1
    }
}
