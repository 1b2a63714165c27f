//! Looks up tables that are held in registers.

use inkwell::IntPredicate;

use super::Emitter;
use super::raw::{Opcode, Val};
use crate::ir::{Scalar, TableId, Value};
use crate::isa::Dialect;

impl<'c> Emitter<'_, 'c> {
    pub(super) fn lookup(&self, table: TableId, indices: Value) -> Val<'c> {
        let (bytes, ty) = (&self.shared.unit.module.tables[table].bytes, self.ty(indices));
        if ty.scalar == Scalar::I32 {
            return self.look_up_words(bytes, indices);
        }
        self.in_registers(&[self.get(indices)], ty, |picks, _| self.look_up_bytes(bytes, picks[0]))
    }

    /// Each 16 entries take a shuffle, which gives zero for the indices below them.
    fn look_up_bytes(&self, table: &[u8], picks: Val<'c>) -> Val<'c> {
        let (raw, ty, dialect) = (&self.raw, picks.get_type(), self.isa().dialect());
        // x86 takes an index with its top bit set for one that is below.
        if let (Dialect::X86, Some((low, high @ [_, ..]))) = (dialect, table.split_at_checked(128))
        {
            let moved = raw.binary(Opcode::LLVMXor, picks, raw.constant(ty, 128));
            let is_high = raw.compare_ints(IntPredicate::SLT, picks, ty.const_zero());
            let (high, low) = (self.look_up_bytes(high, moved), self.look_up_bytes(low, picks));
            return raw.select(is_high, high, low);
        }
        let entry = |at: Option<usize>| at.and_then(|at| table.get(at)).copied().unwrap_or(0);
        (0..table.len()).step_by(16).fold(ty.const_zero(), |so_far, first| {
            let lane = |lane: u32| {
                let at = first + lane as usize % 16;
                // x86 gives no zero for the indices above, so each row also cancels the one before.
                let earlier = at.checked_sub(16).filter(|_| dialect == Dialect::X86);
                self.constant(Scalar::I8, (entry(Some(at)) ^ entry(earlier)).into())
            };
            let row = raw.vector((0..ty.into_vector_type().get_size()).map(lane));
            let within = raw.binary(Opcode::LLVMSub, picks, raw.constant(ty, first as u64));
            raw.binary(Opcode::LLVMXor, so_far, self.pick_bytes(&[row], within))
        })
    }

    /// Only NEON takes more than one register.
    fn pick_bytes(&self, registers: &[Val<'c>], picks: Val<'c>) -> Val<'c> {
        let name = match (self.isa().dialect(), picks.into_vector_value().get_type().get_size()) {
            (Dialect::X86, 16) => "x86.ssse3.pshuf.b.128",
            (Dialect::X86, _) => "x86.avx2.pshuf.b",
            (Dialect::Wasm, _) => "wasm.swizzle",
            _ => return self.neon_pick_bytes(registers, picks),
        };
        let picked = self.raw.intrinsic(name, &[], &[registers[0], picks], Some(picks.get_type()));
        picked.expect("it has a result")
    }

    fn look_up_words(&self, bytes: &[u8], indices: Value) -> Val<'c> {
        let (raw, width) = (&self.raw, self.shared.unit.isa.vector_bits / 32);
        let words: Vec<u64> =
            bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word).into()).collect();
        let register = |words: &[u64]| {
            raw.vector((0..width as usize).map(|lane| raw.int32(words[lane % words.len()])))
        };
        let registers: Vec<Val> = words.chunks(width as usize).map(register).collect();
        let lanes = u32::from(self.ty(indices).lanes.expect("it is a vector"));
        let pieces = (0..lanes.div_ceil(width)).map(|piece| {
            let picks = raw.shuffle(
                self.get(indices),
                self.get(indices),
                (0..width).map(|lane| (piece * width + lane) % lanes),
            );
            self.pick_words(&registers, picks, width)
        });
        let whole = self.concatenate(pieces.collect());
        raw.shuffle(whole, whole, 0..lanes)
    }

    /// The lanes that `picks` name, counting through the registers, by a shuffle of bytes. Each
    /// pick is of the size of a lane.
    pub(super) fn pick_lanes(&self, registers: &[Val<'c>], picks: Val<'c>) -> Val<'c> {
        let (raw, ty, bytes) =
            (&self.raw, picks.get_type(), self.shared.types.of(Scalar::I8.vector(16)));
        let size = u64::from(16 / ty.into_vector_type().get_size());
        let firsts = raw.binary(Opcode::LLVMMul, picks, raw.constant(ty, size * 0x0101_0101));
        let places = raw.binary(Opcode::LLVMAdd, firsts, raw.constant(ty, 0x0302_0100));
        let as_bytes = |&register: &Val<'c>| raw.cast(Opcode::LLVMBitCast, register, bytes);
        let (sources, places): (Vec<Val>, _) =
            (registers.iter().map(as_bytes).collect(), as_bytes(&places));
        raw.cast(Opcode::LLVMBitCast, self.pick_bytes(&sources, places), registers[0].get_type())
    }

    fn pick_words(&self, registers: &[Val<'c>], picks: Val<'c>, width: u32) -> Val<'c> {
        let (raw, ty) = (&self.raw, picks.get_type());
        let call = |name, args: &[Val<'c>]| {
            raw.intrinsic(name, &[], args, Some(ty)).expect("it has a result")
        };
        match (registers, width) {
            (&[_] | &[_, _] | &[_, _, _] | &[_, _, _, _], _)
                if self.isa().dialect() == Dialect::Aarch64 =>
            {
                self.pick_lanes(registers, raw.binary(Opcode::LLVMAnd, picks, raw.constant(ty, 15)))
            }
            (&[only], 8) => call("x86.avx2.permd", &[only, picks]),
            (&[only], _) => call("x86.avx512.permvar.si.512", &[only, picks]),
            (&[low, high], 16) => call("x86.avx512.vpermi2var.d.512", &[low, picks, high]),
            _ => {
                let (low, high) = registers.split_at(registers.len().next_power_of_two() / 2);
                let bit = (low.len() as u32 * width).ilog2();
                let at_sign =
                    raw.binary(Opcode::LLVMShl, picks, raw.constant(ty, (31 - bit).into()));
                let is_high = raw.compare_ints(IntPredicate::SLT, at_sign, ty.const_zero());
                raw.select(
                    is_high,
                    self.pick_words(high, picks, width),
                    self.pick_words(low, picks, width),
                )
            }
        }
    }
}
