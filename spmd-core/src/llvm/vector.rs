//! Operations between the lanes of vectors.

use inkwell::IntPredicate;

use super::Emitter;
use super::raw::{Opcode, POSITIONED, Val, int_type};
use crate::ir::{Binary, Inst, Op, Scalar, Type, Value};

impl<'c> Emitter<'_, 'c> {
    pub(super) fn across_lanes(&self, inst: &Inst, ty: Type) -> Val<'c> {
        let (raw, lanes) = (&self.raw, u32::from(ty.lanes.unwrap_or(1)));
        match (inst.op, inst.args.as_slice()) {
            (Op::LaneIndex, _) => {
                raw.vector((0..lanes).map(|lane| self.constant(ty.scalar, lane.into())))
            }
            (Op::Splat, &[x]) => self.splat(self.get(x), self.constant(ty, 0)),
            (Op::Extract, &[vector, lane]) => {
                let (vector, lane) =
                    (self.plain(vector).into_vector_value(), self.get(lane).into_int_value());
                raw.builder.build_extract_element(vector, lane, "").expect(POSITIONED)
            }
            (Op::Shuffle(pattern), vectors)
                if ty.scalar == Scalar::Bool && self.shared.types.mask.is_none() =>
            {
                self.shuffle_masks(vectors, &self.source.names.patterns[pattern])
            }
            (Op::Shuffle(pattern), vectors) => {
                self.shuffle(vectors, &self.source.names.patterns[pattern])
            }
            // LLVM finds the instruction for this pattern, if there is one.
            (Op::Permute, &[vector, picks]) => {
                let [vector, picks] =
                    [vector, picks].map(|value| self.get(value).into_vector_value());
                let pick = |so_far, lane: u32| {
                    let lane = raw.int32(lane.into()).into_int_value();
                    let from = raw.builder.build_extract_element(picks, lane, "")?.into_int_value();
                    raw.builder.build_insert_element(
                        so_far,
                        raw.builder.build_extract_element(vector, from, "")?,
                        lane,
                        "",
                    )
                };
                (0..lanes).try_fold(vector, pick).expect(POSITIONED).into()
            }
            // LLVM would put such a mask together lane by lane.
            (Op::MaskOf, &[bits])
                if self.shared.types.mask.is_some_and(|lane| lane.bits() >= lanes) =>
            {
                let lane = self.shared.types.mask.expect("masks are integers");
                let bits =
                    raw.cast(Opcode::LLVMTrunc, self.get(bits), int_type(raw.context, lane.bits()));
                let own = raw.vector((0..lanes).map(|index| self.constant(lane, 1 << index)));
                let found = raw.binary(Opcode::LLVMAnd, self.splat(bits, own), own);
                let is_on = raw.builder.build_int_compare(
                    IntPredicate::EQ,
                    found.into_vector_value(),
                    own.into_vector_value(),
                    "",
                );
                self.kept(is_on.expect(POSITIONED).into(), ty)
            }
            (Op::MaskOf, &[bits]) => {
                let bits =
                    raw.cast(Opcode::LLVMTrunc, self.get(bits), int_type(raw.context, lanes));
                self.kept(raw.cast(Opcode::LLVMBitCast, bits, self.shared.types.plain(ty)), ty)
            }
            (Op::MaskBits, &[mask]) => {
                raw.cast(Opcode::LLVMZExt, self.mask_bits(mask), self.shared.types.of(ty))
            }
            (Op::Reduce(op), &[vector]) => self.reduce(op, vector),
            (op, _) => unreachable!("`{op}` is not vector IR"),
        }
    }

    /// A vector of the type of `like`, with `x` in every lane.
    fn splat(&self, x: Val<'c>, like: Val<'c>) -> Val<'c> {
        let (raw, like) = (&self.raw, like.into_vector_value());
        let lane = raw.cast(Opcode::LLVMSExt, x, like.get_type().get_element_type());
        let first = raw.builder.build_insert_element(like, lane, raw.int32(0).into_int_value(), "");
        let first = first.expect(POSITIONED).into();
        raw.shuffle(first, first, (0..like.get_type().get_size()).map(|_| 0))
    }

    /// An integer with one bit for each lane.
    pub(super) fn mask_bits(&self, mask: Value) -> Val<'c> {
        let lanes = self.ty(mask).lanes.expect("a mask is a vector");
        self.raw.cast(
            Opcode::LLVMBitCast,
            self.plain(mask),
            int_type(self.raw.context, lanes.into()),
        )
    }

    /// LLVM 22 compiles a shuffle that shifts zeros into a narrow mask as a shift of the whole mask
    /// register, whose upper bits may be set. So zeros come from an `and`, and never from a shuffle.
    fn shuffle_masks(&self, masks: &[Value], picks: &[u16]) -> Val<'c> {
        let width = self.ty(masks[0]).lanes.expect("a shuffle takes vectors");
        let is_zero =
            |pick: u16| self.get(masks[usize::from(pick / width)]).into_vector_value().is_null();
        let stand_in = picks.iter().copied().find(|&pick| !is_zero(pick)).unwrap_or(0);
        let others: Vec<u16> =
            picks.iter().map(|&pick| if is_zero(pick) { stand_in } else { pick }).collect();
        let kept = picks.iter().map(|&pick| self.constant(Scalar::Bool, (!is_zero(pick)).into()));
        self.raw.binary(Opcode::LLVMAnd, self.shuffle(masks, &others), self.raw.vector(kept))
    }

    /// LLVM shuffles two vectors at a time, so each further one is merged into the result so far.
    fn shuffle(&self, vectors: &[Value], picks: &[u16]) -> Val<'c> {
        let width = u32::from(self.ty(vectors[0]).lanes.expect("a shuffle takes vectors"));
        let (picks, vectors) = (picks.iter().map(|&pick| u32::from(pick)), self.get_all(vectors));
        let first_two = picks.clone().map(|pick| if pick < 2 * width { pick } else { 0 });
        let start = self.raw.shuffle(vectors[0], *vectors.get(1).unwrap_or(&vectors[0]), first_two);
        (2..).zip(vectors.iter().skip(2)).fold(start, |so_far, (position, &vector)| {
            let merge = |(lane, pick): (u32, u32)| {
                if pick / width == position { width + pick % width } else { lane }
            };
            self.raw.shuffle(so_far, vector, (0..).zip(picks.clone()).map(merge))
        })
    }

    fn reduce(&self, op: Binary, vector: Value) -> Val<'c> {
        let scalar = self.ty(vector).scalar;
        if let (Scalar::Bool, Binary::Or | Binary::And) = (scalar, op) {
            let (predicate, bits) =
                if op == Binary::Or { (IntPredicate::NE, 0) } else { (IntPredicate::EQ, u64::MAX) };
            let mask = self.mask_bits(vector);
            return self.raw.compare_ints(
                predicate,
                mask,
                self.raw.constant(mask.get_type(), bits),
            );
        }
        let (name, vector) = (format!("vector.reduce.{}", op.name()), self.plain(vector));
        let result = self.shared.types.of(scalar.into());
        self.raw
            .intrinsic(&name, &[vector.get_type()], &[vector], Some(result))
            .expect("it has a result")
    }
}
