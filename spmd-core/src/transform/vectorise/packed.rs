//! Stores the active lanes with no gaps between them, as a compaction does.

use super::Vectoriser;
use super::control::Status;
use super::lanes::Lanes;
use crate::ir::{Binary, Cast, Compare, Op, Scalar, Unary, Value};

/// With one lane in this many on, a turn for every lane beats a loop over those that are.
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
            self.b.compare_const(Compare::ULt, count, u64::from(self.gang.lanes).div_ceil(DENSE));
        self.branch(is_sparse, |this, is_sparse| {
            if is_sparse {
                let every_lane = this.b.constant(Scalar::I64, u64::MAX);
                this.store_in_turn(start, vector, every_lane);
            } else {
                this.store_densely(start, vector, bits);
            }
            Vec::new()
        });
    }

    /// With no branch. A lane that is off stores where the next that is on will, and those past
    /// the last store in its place, which it then takes back.
    fn store_densely(&mut self, start: Value, vector: Value, bits: Value) {
        let (last, one) = (self.last_lane(), self.b.constant(Scalar::I64, 1));
        let place = self.b.cast(Cast::ZeroExtend, last, Scalar::I64);
        let last_bit = self.b.binary(Binary::Shl, one, place);
        let moving_on = self.b.binary(Binary::Xor, bits, last_bit);
        self.status = Status::AllOn;
        let end = self.store_in_turn(start, vector, moving_on);
        let spilled = self.spill(Lanes::Varying(vector, None));
        let value = self.read_lane(Lanes::Varying(vector, None), spilled, last);
        self.b.effect(Op::Store, &[end, value]);
    }

    /// Each lane stores, and moves on if the next bit of `steps` is set. Gives where one more would
    /// store. Steps in a register do not wait for the stores, as ones from the stack could.
    fn store_in_turn(&mut self, start: Value, vector: Value, steps: Value) -> Value {
        let size = self.b.ty(vector).scalar.bytes(self.usize);
        let [place, steps] = [start, steps].map(|first| {
            let var = self.b.var(self.b.ty(first));
            self.b.set(var, first);
            var
        });
        self.for_each_lane(&[Lanes::Varying(vector, None)], |this, values| {
            let (pointer, bits) = (this.b.get(place), this.b.get(steps));
            this.b.effect(Op::Store, &[pointer, values[0]]);
            let step = this.b.binary_const(Binary::And, bits, 1);
            let step = this.b.resize(Cast::ZeroExtend, step, this.usize);
            let next = this.b.offset(pointer, step, size.into());
            let rest = this.b.binary_const(Binary::LShr, bits, 1);
            this.b.set(place, next);
            this.b.set(steps, rest);
        });
        self.b.get(place)
    }
}
