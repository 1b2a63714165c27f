//! Accesses whose lanes are a few elements apart, as whole vectors and shuffles.

use super::Vectoriser;
use super::control::Status;
use super::groups::Neighbours;
use crate::analysis::MAX_STRIDE;
use crate::ir::{Binary, Op, Scalar, Value};
use crate::options::Optimisation;

/// How a store keeps the elements that are no active lane's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gaps {
    Masked,
    Blended,
}

impl Vectoriser<'_> {
    /// Whether whole vectors can do a strided access, given whether it is to every element.
    pub(super) fn can_stride(&self, element: Scalar, stride: i64, is_dense: bool) -> bool {
        (2..=MAX_STRIDE.min(self.gang.lanes.into())).contains(&stride)
            && (is_dense || self.isa.masks_accesses_to(element))
            && self.isa.uses(Optimisation::Strides)
    }

    /// The mask for one vector of memory: the elements at `phases` of the lanes that are on.
    fn block_mask(&mut self, block: u16, stride: u16, phases: &[u16]) -> Value {
        let (width, mask) = (self.gang.lanes, self.mask());
        let none = self.b.constant(self.mask_type(), 0);
        let pick = |element: u16| {
            if phases.contains(&(element % stride)) { element / stride } else { width }
        };
        self.b.shuffle(&[mask, none], (block * width..(block + 1) * width).map(pick))
    }

    /// `result` is that of the scalar load, whose neighbours share the vectors that it loads.
    pub(super) fn load_strided(
        &mut self,
        result: Value,
        first: Value,
        stride: u16,
        element: Scalar,
    ) -> Value {
        let (width, ty) = (self.gang.lanes, element.vector(self.gang.lanes));
        let alone = Neighbours { before: 0, after: 0, first: result };
        let Neighbours { before, after, first: group } =
            self.groups.loads.get(&result).copied().unwrap_or(alone);
        let (first, phases) =
            (self.step(first, -i64::from(before), element), Vec::from_iter(0..=before + after));
        let known = self.shared.rows.get(&group).cloned();
        // With no mask, the last load ends at the last lane's elements, as no more may be there.
        let overhang = if self.status == Status::AllOn { stride - 1 - before - after } else { 0 };
        let load = |block: u16| {
            let elements = block * width - if block == stride - 1 { overhang } else { 0 };
            let start = self.step(first, elements.into(), element);
            if self.status == Status::AllOn {
                return self.b.value(Op::Load, &[start], ty);
            }
            let mask = self.block_mask(block, stride, &phases);
            self.b.value(Op::MaskedLoad, &[start, mask], ty)
        };
        let blocks: Vec<Value> = known.unwrap_or_else(|| (0..stride).map(load).collect());
        self.shared.rows.insert(group, blocks.clone());
        let pick =
            |element: u16| element + if element >= (stride - 1) * width { overhang } else { 0 };
        self.b.shuffle(&blocks, (0..width).map(|lane| pick(lane * stride + before)))
    }

    /// Loads each element for `run` neighbouring lanes.
    pub(super) fn load_repeated(&mut self, first: Value, run: u16, element: Scalar) -> Value {
        let (width, mask, none) =
            (self.gang.lanes, self.mask(), self.b.constant(self.mask_type(), 0));
        let wanted = |phase: u16| {
            let picks = (0..width).map(|element| (element * run + phase).min(width));
            self.b.shuffle(&[mask, none], picks)
        };
        let phases = if self.status == Status::AllOn { 1 } else { run };
        let wanted: Vec<Value> = (0..phases).map(wanted).collect();
        let needed = wanted.into_iter().fold(none, |x, y| self.b.binary(Binary::Or, x, y));
        let elements = self.b.value(Op::MaskedLoad, &[first, needed], element.vector(width));
        self.b.shuffle(&[elements], (0..width).map(|lane| lane / run))
    }

    /// Stores each vector some elements after `pointer`. Those distances span less than the stride.
    pub(super) fn store_strided(
        &mut self,
        pointer: Value,
        stride: u16,
        members: &[(i64, Value)],
        gaps: Gaps,
    ) {
        let (width, element) = (self.gang.lanes, self.b.ty(members[0].1).scalar);
        let lowest = members.iter().map(|&(distance, _)| distance).min().unwrap_or(0);
        let (phases, vectors): (Vec<u16>, Vec<Value>) =
            members.iter().map(|&(distance, vector)| ((distance - lowest) as u16, vector)).unzip();
        for block in 0..stride {
            let source = |element: u16| {
                phases.iter().position(|&phase| phase == element % stride).unwrap_or(0) as u16
            };
            let picks = (block * width..(block + 1) * width)
                .map(|element| source(element) * width + element / stride);
            let (start, vector) = (
                self.step(pointer, lowest + i64::from(block * width), element),
                self.b.shuffle(&vectors, picks),
            );
            if self.status == Status::AllOn && phases.len() == usize::from(stride) {
                self.b.effect(Op::Store, &[start, vector]);
            } else {
                let mask = self.block_mask(block, stride, &phases);
                match gaps {
                    Gaps::Masked => self.b.effect(Op::MaskedStore, &[start, vector, mask]),
                    Gaps::Blended => self.store_blended(start, vector, mask),
                }
            }
        }
    }
}
