//! Shuffles by a constant pattern, in forms that LLVM compiles well.

use super::Emitter;
use super::raw::{Opcode, Val};
use crate::ir::{Scalar, Value};
use crate::isa::Dialect;

impl<'c> Emitter<'_, 'c> {
    pub(super) fn shuffle(&self, vectors: &[Value], picks: &[u16]) -> Val<'c> {
        let (ty, isa) = (self.ty(vectors[0]), self.shared.unit.isa);
        if ty.scalar == Scalar::Bool && self.shared.types.mask.is_none() {
            return self.shuffle_masks(vectors, picks);
        }
        let (vectors, picks) = (self.get_all(vectors), picks.iter().map(|&pick| pick.into()));
        let picks: Vec<u32> = picks.collect();
        let is_narrow = matches!(ty.scalar, Scalar::I8 | Scalar::I16);
        let (lanes, segment) = (picks.len() as u32, 128 / ty.scalar.bits());
        let fills_register =
            lanes * ty.scalar.bits() == isa.vector_bits && ty.lanes == Some(lanes as u16);
        match column(&picks, vectors.len() as u32).filter(|_| is_narrow && fills_register) {
            Some(column) if !isa.shuffles_bytes => self.transposed(vectors, lanes)[column as usize],
            Some(column) if isa.dialect() == Dialect::X86 && !isa.has_mask_registers => {
                self.by_segments(&vectors, column, segment)
            }
            None if is_narrow
                && fills_register
                && isa.vector_bits == 256
                && isa.enables("avx2") =>
            {
                self.within_halves(&vectors, &picks)
                    .unwrap_or_else(|| self.merged(&vectors, &picks))
            }
            _ => self.merged(&vectors, &picks),
        }
    }

    /// LLVM 22 compiles a shuffle that shifts zeros into a narrow mask as a shift of the whole mask
    /// register, whose upper bits may be set. So zeros come from an `and`, and never from a shuffle.
    fn shuffle_masks(&self, masks: &[Value], picks: &[u16]) -> Val<'c> {
        let width = self.ty(masks[0]).lanes.expect("a shuffle takes vectors");
        let is_zero =
            |pick: u16| self.get(masks[usize::from(pick / width)]).into_vector_value().is_null();
        let stand_in = picks.iter().copied().find(|&pick| !is_zero(pick)).unwrap_or(0);
        let others: Vec<u32> =
            picks.iter().map(|&pick| if is_zero(pick) { stand_in } else { pick }.into()).collect();
        let kept = picks.iter().map(|&pick| self.constant(Scalar::Bool, (!is_zero(pick)).into()));
        let shuffled = self.merged(&self.get_all(masks), &others);
        self.raw.binary(Opcode::LLVMAnd, shuffled, self.raw.vector(kept))
    }

    /// LLVM shuffles two vectors at a time, so each further one is merged into the result so far.
    fn merged(&self, vectors: &[Val<'c>], picks: &[u32]) -> Val<'c> {
        let width = vectors[0].into_vector_value().get_type().get_size();
        let first_two = picks.iter().map(|&pick| if pick < 2 * width { pick } else { 0 });
        let start = self.raw.shuffle(vectors[0], *vectors.get(1).unwrap_or(&vectors[0]), first_two);
        (2..).zip(vectors.iter().skip(2)).fold(start, |so_far, (position, &vector)| {
            let merge = |(lane, &pick): (u32, &u32)| {
                if pick / width == position { width + pick % width } else { lane }
            };
            self.raw.shuffle(so_far, vector, (0..).zip(picks).map(merge))
        })
    }

    /// All columns, with nothing but interleaving. Each round doubles every element's position,
    /// modulo the last one, and so a round for each bit of the width transposes.
    fn transposed(&self, mut vectors: Vec<Val<'c>>, lanes: u32) -> Vec<Val<'c>> {
        let count = vectors.len() as u32;
        for _ in 0..lanes.ilog2() {
            let interleave = |index: u32| {
                let halves = [index, index + count];
                let pick = |lane: u32| {
                    lane % 2 * lanes + halves[lane as usize % 2] % 2 * (lanes / 2) + lane / 2
                };
                let [x, y] = halves.map(|half| vectors[half as usize / 2]);
                self.raw.shuffle(x, y, (0..lanes).map(pick))
            };
            vectors = (0..count).map(interleave).collect();
        }
        vectors
    }

    /// If each half of the result comes from one half of several vectors, as in interleaving. Such a
    /// shuffle is made in both halves at once, and so also serves a later part of the interleaving.
    fn within_halves(&self, vectors: &[Val<'c>], picks: &[u32]) -> Option<Val<'c>> {
        let (lanes, half) = (picks.len() as u32, picks.len() as u32 / 2);
        let piece = |picks: &[u32]| {
            let side = picks[0] % lanes / half * half;
            let is_one_side = picks.iter().all(|pick| pick % lanes / half * half == side);
            let both = [0, half].map(|to| picks.iter().map(move |pick| pick - side + to));
            let both = is_one_side.then(|| Vec::from_iter(both.into_iter().flatten()))?;
            Some((self.merged(vectors, &both), side))
        };
        let (low, high) = picks.split_at(half as usize);
        let is_mixed = low.iter().any(|pick| pick / lanes != low[0] / lanes);
        let ((low, from_low), (high, from_high)) =
            is_mixed.then(|| piece(low).zip(piece(high)))??;
        let halves = [from_low, lanes + from_high].map(|first| first..first + half);
        Some(self.raw.shuffle(low, high, halves.into_iter().flatten()))
    }

    /// Bytes only move within 128 bits. So each such segment of the result first gets the segments
    /// that it picks from beside it, which all the columns share.
    fn by_segments(&self, vectors: &[Val<'c>], column: u32, segment: u32) -> Val<'c> {
        let (count, lanes) =
            (vectors.len() as u32, vectors[0].into_vector_value().get_type().get_size());
        let regroup = |index: u32| {
            let picks =
                (0..lanes).map(|lane| (lane / segment * count + index) * segment + lane % segment);
            let (first, last) = (
                index * segment / lanes,
                ((lanes / segment - 1) * count + index) * segment / lanes,
            );
            let within = |pick: u32| pick % lanes + if pick / lanes == first { 0 } else { lanes };
            self.raw.shuffle(vectors[first as usize], vectors[last as usize], picks.map(within))
        };
        let pick = |lane: u32| {
            let element = lane % segment * count + column;
            element / segment * lanes + lane / segment * segment + element % segment
        };
        let regrouped: Vec<Val> = (0..count).map(regroup).collect();
        self.merged(&regrouped, &(0..lanes).map(pick).collect::<Vec<_>>())
    }
}

/// Which column the picks are, if they take one of a matrix that has a column for each vector.
fn column(picks: &[u32], vectors: u32) -> Option<u32> {
    let is_column = (0..).zip(picks).all(|(row, &pick)| pick == row * vectors + picks[0]);
    (is_column && vectors > 2).then_some(picks[0])
}
