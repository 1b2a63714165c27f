//! Stores whole vectors in place of masked ones, with what was there in the lanes that are off.
//!
//! A mask that is not in a mask register makes a store many times slower. The memory of the lanes
//! that are off has to exist, and no other thread may be using it.

use super::Vectoriser;
use super::control::Status;
use super::lanes::Lanes;
use super::strided::Gaps;
use crate::analysis::MAX_STRIDE;
use crate::ir::{Binary, Borrow, Cast, Compare, Module, Op, Scalar, SliceParam, Value};
use crate::options::Optimisation;

/// The slices that only the calling thread can reach.
pub fn exclusive_slices(module: &Module) -> Vec<SliceParam> {
    let is_unique = |slice: &&SliceParam| module.borrows.contains(&(slice.address, Borrow::Unique));
    let slices = module.slices.iter().filter(is_unique).copied();
    if module.has(Op::is_launch) { Vec::new() } else { slices.collect() }
}

impl Vectoriser<'_> {
    fn prefers_blends(&self, element: Scalar) -> bool {
        !self.isa.masks_in_registers(element) && self.isa.uses(Optimisation::Blends)
    }

    pub(super) fn note_load(&mut self, pointer: Value, element: Scalar) {
        if self.status == Status::AllOn && self.is_contiguous(pointer, element) {
            let root = self.defs.offsets(pointer).0;
            let is_own = matches!(self.defs.expression(root), Some((Op::Own, _)));
            self.loaded_whole.extend((is_own || self.unaliased.contains(&root)).then_some(pointer));
        }
    }

    /// Whether a contiguous store blends, with no test. A local's is then forwarded to its next load.
    /// No other thread can be writing what this gang has just read.
    pub(super) fn always_blends(&self, pointer: Value, element: Scalar) -> bool {
        self.is_interleaved(pointer, element)
            || self.prefers_blends(element)
                && self.is_contiguous(pointer, element)
                && self.loaded_whole.contains(&pointer)
    }

    /// Stores `members`, each some elements after `pointer`, by blends if the gang's whole span lies
    /// in an exclusive slice, and if not, `otherwise`.
    pub(super) fn blend_where_possible(
        &mut self,
        pointer: Value,
        members: &[(i64, Value)],
        mut otherwise: impl FnMut(&mut Self),
    ) {
        let Some((first, stride, fits)) = self.span_to_blend(pointer, members) else {
            return otherwise(self);
        };
        self.hedge(fits, |this, fits| {
            match fits {
                true => this.store_strided(first, stride, members, Gaps::Blended),
                false => otherwise(this),
            }
            Vec::new()
        });
    }

    /// The first lane's pointer, the elements between lanes, and the test.
    fn span_to_blend(
        &mut self,
        pointer: Value,
        members: &[(i64, Value)],
    ) -> Option<(Value, u16, Value)> {
        let Lanes::Linear { base, stride: bytes } = self.lanes(pointer) else { return None };
        let (element, root) = (self.b.ty(members[0].1).scalar, self.defs.offsets(pointer).0);
        let size = i64::from(element.bytes(self.usize));
        let slice = *self.exclusive.iter().find(|slice| slice.address == root)?;
        let stride = bytes / size;
        let has_gaps = self.status != Status::AllOn || stride > members.len() as i64;
        let shuffles = stride == 1
            || self.isa.uses(Optimisation::Strides) && (size >= 4 || self.isa.shuffles_bytes);
        // A tail mostly ends where its slice does.
        let pays = has_gaps
            && self.gang.lanes == self.main_lanes
            && self.prefers_blends(element)
            && !self.always_blends(pointer, element)
            && bytes % size == 0
            && (1..=MAX_STRIDE.min(self.gang.lanes.into())).contains(&stride)
            && shuffles;
        pays.then_some(())?;

        self.require_live_lane();
        let lowest = members.iter().map(|&(distance, _)| distance).min()?;
        let start = self.step(base, lowest, element);
        let [address, length] =
            [slice.address, slice.length].map(|param| self.lanes(param).uniform());
        let [start, address] =
            [start, address?].map(|it| self.b.cast(Cast::Address, it, self.usize));
        let offset = self.b.binary(Binary::Sub, start, address);
        let whole = self.b.binary_const(Binary::Mul, length?, slice.stride);
        let span = bytes.cast_unsigned() * u64::from(self.gang.lanes);
        let starts = self.b.binary_const(Binary::USubSat, whole, span - 1);
        Some((base, stride as u16, self.b.compare(Compare::ULt, offset, starts)))
    }

    /// The whole vector at `start` has to be there to read and to write.
    pub(super) fn store_blended(&mut self, start: Value, vector: Value, mask: Value) {
        let others = self.b.value(Op::Load, &[start], self.b.ty(vector));
        let blended = self.b.select(mask, vector, others);
        self.b.effect(Op::Store, &[start, blended]);
    }
}
