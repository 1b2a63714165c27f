//! The instructions of NEON that LLVM does not find by itself.

use inkwell::IntPredicate;

use super::Emitter;
use super::raw::{Opcode, POSITIONED, Val};
use crate::ir::{Compare, FloatMode, Inst, Op, Scalar, Signs, Type, Value};
use crate::isa::Dialect;

impl<'c> Emitter<'_, 'c> {
    /// Whether 32-bit ARM's vector unit would take the instruction's subnormals for zero, where its
    /// float mode does not allow that.
    pub(super) fn would_flush(&self, inst: &Inst) -> bool {
        // Its other operations only move bits, or give the same for a subnormal as for zero.
        let is_exposed = inst.op.obeys_float_mode() || matches!(inst.op, Op::Compare(_));
        let is_vector_of_f32 = |ty: Type| ty.is_vector() && ty.scalar == Scalar::F32;
        self.shared.unit.isa.flushes_subnormals()
            && is_exposed
            && inst.float != FloatMode::Fast
            && is_vector_of_f32(self.ty(inst.args[0]))
    }

    /// `operation` on each pair of lanes. The scalar unit shares the vector registers, so on 32-bit
    /// ARM the lanes do not have to move.
    pub(super) fn by_lanes(
        &self,
        [x, y]: [Val<'c>; 2],
        result: Type,
        operation: impl Fn(Val<'c>, Val<'c>) -> Val<'c>,
    ) -> Val<'c> {
        let (raw, whole) = (&self.raw, self.constant(result, 0).into_vector_value());
        let put = |so_far, lane: u64| {
            let value = operation(raw.extract(x, lane), raw.extract(y, lane));
            raw.builder.build_insert_element(so_far, value, raw.int32(lane).into_int_value(), "")
        };
        (0..whole.get_type().get_size().into()).try_fold(whole, put).expect(POSITIONED).into()
    }

    /// Compares `f32`s by their bits, which is quicker than asking the scalar unit for each lane.
    pub(super) fn compare_exactly(&self, op: Compare, floats: [Val<'c>; 2], ty: Type) -> Val<'c> {
        let (raw, ints) = (&self.raw, ty.with(Scalar::I32));
        let [(x, x_size), (y, y_size)] = floats.map(|float| {
            let bits = raw.cast(Opcode::LLVMBitCast, float, self.shared.types.of(ints));
            let size = raw.binary(Opcode::LLVMAnd, bits, self.constant(ints, 0x7fff_ffff));
            let sign = raw.binary(Opcode::LLVMAShr, bits, self.constant(ints, 31));
            (raw.binary(Opcode::LLVMSub, raw.binary(Opcode::LLVMXor, size, sign), sign), size)
        });
        let infinity = self.constant(ints, f32::INFINITY.to_bits().into());
        let greater = raw.simple_intrinsic("umax", &[x_size, y_size]);
        let (order, join, nan_test) = match op {
            Compare::FNe => (IntPredicate::NE, Opcode::LLVMOr, IntPredicate::UGT),
            Compare::FEq => (IntPredicate::EQ, Opcode::LLVMAnd, IntPredicate::ULE),
            Compare::FLt => (IntPredicate::SLT, Opcode::LLVMAnd, IntPredicate::ULE),
            _ => (IntPredicate::SLE, Opcode::LLVMAnd, IntPredicate::ULE),
        };
        raw.binary(
            join,
            raw.compare_ints(order, x, y),
            raw.compare_ints(nan_test, greater, infinity),
        )
    }

    /// An integer with a bit for each lane of a mask. On 32-bit ARM, LLVM would fetch each by itself.
    pub(super) fn weighed_mask(&self, mask: Value) -> Val<'c> {
        let (raw, ty) = (&self.raw, self.ty(mask));
        let element = self.shared.unit.gang.element.clamp(Scalar::I16, Scalar::I32);
        let lanes =
            raw.cast(Opcode::LLVMSExt, self.plain(mask), self.shared.types.of(ty.with(element)));
        let weights = (0..ty.lanes.unwrap_or(1)).map(|lane| self.constant(element, 1 << lane));
        let (weighed, sum) = (
            raw.binary(Opcode::LLVMAnd, lanes, raw.vector(weights)),
            self.shared.types.of(element.into()),
        );
        let bits = raw.intrinsic("vector.reduce.add", &[weighed.get_type()], &[weighed], Some(sum));
        bits.expect("it has a result")
    }

    /// The sums of neighbouring 16-bit lanes, in 32 bits.
    pub(super) fn add_neighbours(&self, words: Val<'c>, is_signed: bool) -> Val<'c> {
        let (raw, sums) = (&self.raw, self.shared.types.of(Scalar::I32.vector(4)));
        let name = match (self.isa().dialect(), is_signed) {
            (Dialect::Aarch64, true) => "aarch64.neon.saddlp",
            (Dialect::Aarch64, false) => "aarch64.neon.uaddlp",
            (Dialect::Arm, true) => "arm.neon.vpaddls",
            (Dialect::Arm, false) => "arm.neon.vpaddlu",
            _ => {
                let extend = if is_signed { Opcode::LLVMSExt } else { Opcode::LLVMZExt };
                let every_other = |first| raw.shuffle(words, words, (first..8).step_by(2));
                let [even, odd] = [0, 1].map(|first| raw.cast(extend, every_other(first), sums));
                return raw.binary(Opcode::LLVMAdd, even, odd);
            }
        };
        raw.intrinsic(name, &[sums, words.get_type()], &[words], Some(sums))
            .expect("it has a result")
    }

    /// The instruction gives 8 bits, and a step of Newton's method doubles them.
    pub(super) fn neon_rsqrt(&self, x: Val<'c>) -> Val<'c> {
        let raw = &self.raw;
        let rough = raw.simple_intrinsic("aarch64.neon.frsqrte", &[x]);
        // The step's own instruction takes infinity times zero for zero.
        let square = raw.binary(Opcode::LLVMFMul, rough, rough);
        raw.binary(
            Opcode::LLVMFMul,
            rough,
            raw.simple_intrinsic("aarch64.neon.frsqrts", &[x, square]),
        )
    }

    /// The sums of each four products of one register of bytes.
    pub(super) fn neon_dot(&self, [x, y]: [Val<'c>; 2], signs: Signs) -> Val<'c> {
        let (raw, sums) = (&self.raw, self.shared.types.of(Scalar::I32.vector(4)));
        let dot = |name, x: Val<'c>, y| {
            let (overloads, args) = ([sums, x.get_type()], [sums.const_zero(), x, y]);
            raw.intrinsic(name, &overloads, &args, Some(sums)).expect("it has a result")
        };
        let (signed, top) = ("aarch64.neon.sdot", raw.constant(x.get_type(), 128));
        match signs {
            Signs::Signed => dot(signed, x, y),
            Signs::Unsigned => dot("aarch64.neon.udot", x, y),
            // The unsigned factor is moved down by 128, and a second product makes up for that.
            Signs::Mixed => {
                let moved = raw.binary(Opcode::LLVMXor, x, top);
                raw.binary(Opcode::LLVMSub, dot(signed, moved, y), dot(signed, top, y))
            }
        }
    }

    /// The bytes of up to four registers, at indices that count through them.
    pub(super) fn neon_pick_bytes(&self, registers: &[Val<'c>], picks: Val<'c>) -> Val<'c> {
        let (name, ty) = (format!("aarch64.neon.tbl{}", registers.len()), picks.get_type());
        let args = [registers, &[picks]].concat();
        self.raw.intrinsic(&name, &[ty], &args, Some(ty)).expect("it has a result")
    }
}
