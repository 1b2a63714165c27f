//! Stores the active lanes of a register with no gaps between them.

use inkwell::IntPredicate;

use super::Emitter;
use super::raw::{Opcode, Val, constant_global, int_type};
use crate::ir::{Scalar, Value};

/// The 32-bit words in half of an AVX2 register.
const HALF: usize = 4;

impl<'c> Emitter<'_, 'c> {
    pub(super) fn store_packed(&self, pointer: Value, vector: Value, mask: Value) {
        let raw = &self.raw;
        let bits = raw.cast(Opcode::LLVMZExt, self.mask_bits(mask), int_type(raw.context, 64));
        let count = raw.simple_intrinsic("ctpop", &[bits]);
        if self.isa().has_mask_registers {
            self.store_compressed(pointer, vector, mask, count);
        } else {
            self.store_by_ends(pointer, vector, bits, count);
        }
    }

    /// Packs in a register, and then stores a prefix: packing straight to memory is slow on some CPUs.
    fn store_compressed(&self, pointer: Value, vector: Value, mask: Value, count: Val<'c>) {
        let (raw, ty) = (&self.raw, self.ty(vector));
        let all = raw.constant(count.get_type(), u64::MAX);
        let prefix = if self.shared.unit.module.usize == Scalar::I64 {
            raw.intrinsic("x86.bmi.bzhi.64", &[], &[all, count], Some(all.get_type()))
                .expect("it has a result")
        } else {
            // The count may be 64, which one shift cannot take.
            let half = raw.binary(Opcode::LLVMLShr, count, raw.constant(count.get_type(), 1));
            let counts = [half, raw.binary(Opcode::LLVMSub, count, half)];
            let rest = counts.iter().fold(all, |rest, &by| raw.binary(Opcode::LLVMShl, rest, by));
            raw.binary(Opcode::LLVMXor, rest, all)
        };
        let lanes = ty.lanes.expect("it is a vector");
        let prefix = raw.cast(Opcode::LLVMTrunc, prefix, int_type(raw.context, lanes.into()));
        let args = [self.get(vector), self.plain(mask), self.constant(ty, 0)];
        self.store_under(
            "masked.store",
            self.get(pointer),
            raw.simple_intrinsic("experimental.vector.compress", &args),
            raw.cast(Opcode::LLVMBitCast, prefix, args[1].get_type()),
        );
    }

    /// AVX2's masked store takes about 20 cycles on Zen 3. So this makes plain stores that overlap: the
    /// first four words, the last four, the last two and the first. One that is too long goes to scrap.
    fn store_by_ends(&self, pointer: Value, vector: Value, bits: Val<'c>, count: Val<'c>) {
        let (raw, ty) = (&self.raw, self.ty(vector));
        let number = |number: usize| raw.constant(count.get_type(), number as u64);
        let (lanes, lane_words) =
            (ty.lanes.expect("it is a vector"), ty.scalar.bits() as usize / 32);
        let ends = self.ends_by_table(vector, bits, lanes.into(), lane_words);
        let (start, words) =
            (self.get(pointer), raw.binary(Opcode::LLVMMul, count, number(lane_words)));
        let scrap = self.scrap.expect("it is made with the locals");
        for (length, is_last) in [(HALF, false), (HALF, true), (2, true), (1, false)] {
            let is_redundant = length < lane_words
                || (length, is_last) == (HALF, true) && usize::from(lanes) * lane_words == HALF;
            if is_redundant {
                continue;
            }
            let (place, first) = if is_last {
                (
                    raw.offset(start, raw.binary(Opcode::LLVMSub, words, number(length)), 4),
                    2 * HALF - length,
                )
            } else {
                (start, 0)
            };
            let fits = raw.compare_ints(IntPredicate::UGE, words, number(length));
            let piece = raw.shuffle(ends, ends, first as u32..(first + length) as u32);
            raw.store(raw.select(fits, place, scrap), piece);
        }
    }

    /// Permutes 32-bit words by a row of a table: the first active ones to the start of the low half,
    /// and the last to the end of the high half.
    fn ends_by_table(
        &self,
        vector: Value,
        bits: Val<'c>,
        lanes: usize,
        lane_words: usize,
    ) -> Val<'c> {
        let (raw, types, words) = (&self.raw, self.shared.types, lanes * lane_words);
        let row = |mask: usize| {
            let active: Vec<_> =
                (0..words).filter(|word| mask >> (word / lane_words) & 1 == 1).collect();
            let last = (active.len()..active.len() + HALF).map(|at| at.wrapping_sub(HALF));
            (0..HALF).chain(last).map(move |at| active.get(at).map_or(0, |&word| word as u8))
        };
        let rows: Vec<u8> = (0..1 << lanes).flat_map(row).collect();
        let table =
            constant_global(raw.module, raw.context.const_string(&rows, false).into(), 8).into();
        let eight_words = types.of(Scalar::I32.vector(8));
        let picks = raw.cast(
            Opcode::LLVMZExt,
            raw.load(types.of(Scalar::I8.vector(8)), raw.offset(table, bits, 8)),
            eight_words,
        );
        let own = raw.cast(
            Opcode::LLVMBitCast,
            self.get(vector),
            types.of(Scalar::I32.vector(words as u16)),
        );
        let padded = raw.shuffle(own, own, (0..8).map(|word| word % words as u32));
        raw.intrinsic("x86.avx2.permd", &[], &[padded, picks], Some(eight_words))
            .expect("it has a result")
    }
}
