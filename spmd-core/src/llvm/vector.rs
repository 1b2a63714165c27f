//! Operations between the lanes of vectors.

use inkwell::IntPredicate;

use super::raw::{Opcode, POSITIONED, Val, int_type};
use super::{Caution, Emitter};
use crate::ir::{Binary, Inst, Op, Scalar, Type, Value};
use crate::isa::Dialect;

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
            (Op::Shuffle(pattern), vectors) => {
                self.shuffle(vectors, &self.source.names.patterns[pattern])
            }
            (Op::Permute, &[vector, picks])
                if matches!(self.isa().dialect(), Dialect::Aarch64 | Dialect::Wasm)
                    && matches!(
                        (ty.scalar, lanes),
                        (Scalar::I8, 16) | (Scalar::I16, 8) | (Scalar::I32 | Scalar::F32, 4)
                    ) =>
            {
                let narrow = self.shared.types.of(ty.with(Scalar::int(ty.scalar.bits())));
                self.pick_lanes(
                    &[self.get(vector)],
                    raw.cast(Opcode::LLVMTrunc, self.get(picks), narrow),
                )
            }
            // Elsewhere LLVM finds the instruction for this pattern, if there is one.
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
            (Op::MaskOf, &[bits]) if self.shared.types.mask.is_some() => {
                let lane = self.shared.types.mask.expect("masks are integers");
                let words = self.shared.types.of(lane.vector((64 / lane.bits()) as u16));
                let words = raw.cast(Opcode::LLVMBitCast, self.get(bits), words);
                let words = raw.shuffle(words, words, (0..lanes).map(|index| index / lane.bits()));
                let own = raw.vector(
                    (0..lanes).map(|index| self.constant(lane, 1 << (index % lane.bits()))),
                );
                let found = raw.binary(Opcode::LLVMAnd, words, own);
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
    pub(super) fn splat(&self, x: Val<'c>, like: Val<'c>) -> Val<'c> {
        let (raw, like) = (&self.raw, like.into_vector_value());
        let lane = raw.cast(Opcode::LLVMSExt, x, like.get_type().get_element_type());
        let first = raw.builder.build_insert_element(like, lane, raw.int32(0).into_int_value(), "");
        let first = first.expect(POSITIONED).into();
        raw.shuffle(first, first, (0..like.get_type().get_size()).map(|_| 0))
    }

    /// An integer with one bit for each lane.
    pub(super) fn mask_bits(&self, mask: Value) -> Val<'c> {
        let lanes = self.ty(mask).lanes.expect("a mask is a vector");
        if self.isa().dialect() == Dialect::Arm {
            let bits = int_type(self.raw.context, lanes.into());
            return self.raw.cast(Opcode::LLVMTrunc, self.weighed_mask(mask), bits);
        }
        self.as_bits(self.plain(mask))
    }

    /// The same of a vector of `i1`s.
    pub(super) fn as_bits(&self, mask: Val<'c>) -> Val<'c> {
        let lanes = mask.into_vector_value().get_type().get_size();
        let is_hidden = self.shared.caution != Caution::None && (8..=32).contains(&lanes);
        let mask = if is_hidden { self.raw.opaque(mask) } else { mask };
        self.raw.cast(Opcode::LLVMBitCast, mask, int_type(self.raw.context, lanes))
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
