//! Operations on each lane by itself. None gets a flag that could make poison.

use inkwell::values::{BasicValue, FastMathFlags};
use inkwell::{FloatPredicate, IntPredicate};

use super::Emitter;
use super::raw::{Opcode, Val, int_type, vector_type};
use crate::ir::{Binary, Cast, Compare, FloatMode, Inst, Op, Scalar, Type, Unary, Value};
use crate::isa::Dialect;

impl<'c> Emitter<'_, 'c> {
    pub(super) fn compute(&self, inst: &Inst) -> Val<'c> {
        let ty = self.ty(inst.results[0]);
        match (inst.op, inst.args.as_slice()) {
            (Op::Const(bits), _) => self.constant(ty, bits),
            (Op::Arbitrary, _) => self.constant(ty, 0),
            (Op::Table(table), _) => self.shared.tables[table].into(),
            (Op::Copy, &[x]) => self.get(x),
            (Op::Unary(op), &[x]) => self.unary(op, self.get(x), ty),
            (Op::Binary(op), &[x, y]) if self.would_flush(inst) => {
                let each = |x, y| self.binary(op, x, y, ty.scalar.into());
                self.by_lanes([self.get(x), self.get(y)], ty, each)
            }
            (Op::Compare(op), &[x, y]) if self.would_flush(inst) => {
                self.kept(self.compare_exactly(op, [self.get(x), self.get(y)], ty), ty)
            }
            // WebAssembly shifts all lanes by one count, which LLVM has to find right at the shift.
            (Op::Binary(op @ (Binary::Shl | Binary::LShr | Binary::AShr)), &[x, y])
                if self.isa().dialect() == Dialect::Wasm && self.splats.contains_key(&y) =>
            {
                let (count, last) = (self.get(self.splats[&y]), ty.scalar.bits() - 1);
                let count =
                    self.raw.binary(Opcode::LLVMAnd, count, self.constant(ty.scalar, last.into()));
                let opcode = match op {
                    Binary::Shl => Opcode::LLVMShl,
                    Binary::LShr => Opcode::LLVMLShr,
                    _ => Opcode::LLVMAShr,
                };
                self.raw.binary(
                    opcode,
                    self.get(x),
                    self.splat(self.raw.freeze(count), self.constant(ty, 0)),
                )
            }
            (Op::Binary(op), &[x, y]) => {
                let value = self.binary(op, self.get(x), self.get(y), ty);
                if let Some(built) =
                    value.as_instruction_value().filter(|_| inst.op.obeys_float_mode())
                {
                    built
                        .set_fast_math_flags(fast_math_flags(inst.float))
                        .expect("it is float arithmetic");
                }
                value
            }
            (Op::Compare(Compare::FLe), &[x, y])
                if ty.is_vector() && self.isa().dialect() == Dialect::Wasm =>
            {
                let holds = self.compare(Compare::FLe, self.get(x), self.get(y));
                self.kept(self.hidden(holds, ty.with(Scalar::int(self.ty(x).scalar.bits()))), ty)
            }
            (Op::Compare(op), &[x, y]) => {
                self.kept(self.compare(op, self.plain(x), self.plain(y)), ty)
            }
            (Op::Cast(op), &[x]) => self.cast(op, self.plain(x), ty),
            (Op::MulAdd, args) => self.raw.simple_intrinsic("fma", &self.get_all(args)),
            (Op::DotShare(signs), &[x, y]) => self.dot_share([x, y], signs, ty),
            (Op::MulPairs, args) => self.mul_pairs(&self.get_all(args), ty),
            (Op::InHalves(op), &[x, y]) => {
                let halves = Scalar::I16.vector(2 * ty.lanes.unwrap_or(1));
                let recast =
                    |value, ty| self.raw.cast(Opcode::LLVMBitCast, value, self.shared.types.of(ty));
                let [x, y] = [x, y].map(|word| recast(self.get(word), halves));
                recast(self.binary(op, x, y, halves), ty)
            }
            (Op::Select, &[condition, x, y]) => {
                self.raw.select(self.plain(condition), self.get(x), self.get(y))
            }
            (Op::Offset { stride }, &[pointer, index]) => self.offset(pointer, index, stride),
            _ => self.across_lanes(inst, ty),
        }
    }

    fn unary(&self, op: Unary, x: Val<'c>, ty: Type) -> Val<'c> {
        let name = match op {
            Unary::Not => {
                return self.raw.binary(Opcode::LLVMXor, x, self.constant(ty, ty.scalar.ones()));
            }
            Unary::FNeg => return self.raw.negate_float(x),
            Unary::SwapBytes if ty.scalar == Scalar::I8 => return x,
            Unary::LeadingZeros | Unary::TrailingZeros => {
                let (name, zero_is_poison) = (
                    if op == Unary::LeadingZeros { "ctlz" } else { "cttz" },
                    self.constant(Scalar::Bool, 0),
                );
                return self.raw.simple_intrinsic(name, &[x, zero_is_poison]);
            }
            Unary::Exponent => return self.exponent(x, ty),
            Unary::Mantissa => return self.mantissa(x, ty),
            Unary::RcpEstimate => return self.estimate("rcp", x, ty),
            Unary::RsqrtEstimate => return self.estimate("rsqrt", x, ty),
            Unary::CountOnes => "ctpop",
            Unary::SwapBytes => "bswap",
            Unary::ReverseBits => "bitreverse",
            Unary::FAbs => "fabs",
            Unary::Sqrt => "sqrt",
            Unary::Floor => "floor",
            Unary::Ceil => "ceil",
            Unary::Trunc => "trunc",
            Unary::RoundEven => "roundeven",
        };
        self.raw.simple_intrinsic(name, &[x])
    }

    fn binary(&self, op: Binary, x: Val<'c>, y: Val<'c>, ty: Type) -> Val<'c> {
        use Opcode::*;
        let raw = &self.raw;
        let plain = |opcode| raw.binary(opcode, x, y);
        let shift = |opcode| {
            raw.binary(
                opcode,
                x,
                raw.binary(LLVMAnd, y, self.constant(ty, u64::from(ty.scalar.bits()) - 1)),
            )
        };
        let intrinsic = |name| raw.simple_intrinsic(name, &[x, y]);
        let high_half = |extend| {
            let wide = vector_type(int_type(raw.context, 2 * ty.scalar.bits()), ty.lanes);
            let product = raw.binary(LLVMMul, raw.cast(extend, x, wide), raw.cast(extend, y, wide));
            raw.cast(
                LLVMTrunc,
                raw.binary(LLVMLShr, product, raw.constant(wide, ty.scalar.bits().into())),
                x.get_type(),
            )
        };
        match op {
            Binary::Add => plain(LLVMAdd),
            Binary::Sub => plain(LLVMSub),
            Binary::Mul => plain(LLVMMul),
            Binary::UDiv => plain(LLVMUDiv),
            Binary::SDiv => plain(LLVMSDiv),
            Binary::URem => plain(LLVMURem),
            Binary::SRem => plain(LLVMSRem),
            Binary::And => plain(LLVMAnd),
            Binary::Or => plain(LLVMOr),
            Binary::Xor => plain(LLVMXor),
            Binary::Shl => shift(LLVMShl),
            Binary::LShr => shift(LLVMLShr),
            Binary::AShr => shift(LLVMAShr),
            Binary::RotateLeft => raw.simple_intrinsic("fshl", &[x, x, y]),
            Binary::UMin => intrinsic("umin"),
            Binary::UMax => intrinsic("umax"),
            Binary::SMin => intrinsic("smin"),
            Binary::SMax => intrinsic("smax"),
            Binary::UAddSat => intrinsic("uadd.sat"),
            Binary::SAddSat => intrinsic("sadd.sat"),
            Binary::USubSat => intrinsic("usub.sat"),
            Binary::SSubSat => intrinsic("ssub.sat"),
            Binary::UMulHigh
                if ty.is_vector()
                    && ty.scalar == Scalar::I16
                    && self.isa().dialect() == Dialect::X86 =>
            {
                self.high_words(x, y, ty)
            }
            Binary::UMulHigh => high_half(LLVMZExt),
            Binary::SMulHigh => high_half(LLVMSExt),
            Binary::FAdd => plain(LLVMFAdd),
            Binary::FSub => plain(LLVMFSub),
            Binary::FMul => plain(LLVMFMul),
            Binary::FDiv => plain(LLVMFDiv),
            Binary::CopySign => intrinsic("copysign"),
            Binary::Scale => self.scale(x, y, ty),
            // `expand` has spelled these out, unless there is an instruction.
            Binary::FMin => intrinsic("minimumnum"),
            Binary::FMax => intrinsic("maximumnum"),
        }
    }

    fn compare(&self, op: Compare, x: Val<'c>, y: Val<'c>) -> Val<'c> {
        let ints = |predicate| self.raw.compare_ints(predicate, x, y);
        let floats = |predicate| self.raw.compare_floats(predicate, x, y);
        match op {
            Compare::Eq => ints(IntPredicate::EQ),
            Compare::Ne => ints(IntPredicate::NE),
            Compare::ULt => ints(IntPredicate::ULT),
            Compare::ULe => ints(IntPredicate::ULE),
            Compare::SLt => ints(IntPredicate::SLT),
            Compare::SLe => ints(IntPredicate::SLE),
            Compare::FEq => floats(FloatPredicate::OEQ),
            Compare::FNe => floats(FloatPredicate::UNE),
            Compare::FLt => floats(FloatPredicate::OLT),
            Compare::FLe => floats(FloatPredicate::OLE),
        }
    }

    /// The same mask, by way of `ints`. On WebAssembly LLVM 21 makes `pmin` of a select by `<=`, which
    /// gives the other of two zeros, unless it cannot tell where the mask is from.
    fn hidden(&self, mask: Val<'c>, ints: Type) -> Val<'c> {
        let wide = self.raw.cast(Opcode::LLVMSExt, mask, self.shared.types.of(ints));
        let same = self.in_registers(&[wide], ints, |args, ty| {
            let [ones, zeros] = [u64::MAX, 0].map(|bits| self.constant(ty, bits));
            self.raw.simple_intrinsic("wasm.bitselect", &[ones, zeros, args[0]])
        });
        self.raw.compare_ints(IntPredicate::SLT, same, same.get_type().const_zero())
    }

    fn cast(&self, op: Cast, x: Val<'c>, to: Type) -> Val<'c> {
        let cast = |opcode| self.raw.cast(opcode, x, self.shared.types.of(to));
        let halves = vector_type(self.raw.context.f16_type().into(), to.lanes);
        let recast = |first, second| {
            self.raw.cast(second, self.raw.cast(first, x, halves), self.shared.types.of(to))
        };
        let saturate = |name| {
            let to = self.shared.types.of(to);
            self.raw.intrinsic(name, &[to, x.get_type()], &[x], Some(to)).expect("it has a result")
        };
        match op {
            Cast::FromHalf => recast(Opcode::LLVMBitCast, Opcode::LLVMFPExt),
            Cast::ToHalf => recast(Opcode::LLVMFPTrunc, Opcode::LLVMBitCast),
            Cast::Truncate => cast(Opcode::LLVMTrunc),
            Cast::ZeroExtend => cast(Opcode::LLVMZExt),
            Cast::SignExtend => cast(Opcode::LLVMSExt),
            // The freeze also keeps a loose float mode from giving an index's check and its use
            // two different values.
            Cast::FittingToUnsigned => self.raw.freeze(cast(Opcode::LLVMFPToUI)),
            Cast::FittingToSigned => self.raw.freeze(cast(Opcode::LLVMFPToSI)),
            Cast::UnsignedToFloat => cast(Opcode::LLVMUIToFP),
            Cast::SignedToFloat => cast(Opcode::LLVMSIToFP),
            Cast::FloatResize if to.scalar == Scalar::F32 => cast(Opcode::LLVMFPTrunc),
            Cast::FloatResize => cast(Opcode::LLVMFPExt),
            Cast::Bits => cast(Opcode::LLVMBitCast),
            Cast::Address => cast(Opcode::LLVMPtrToInt),
            // `expand` has spelled these out, unless there is an instruction.
            Cast::FloatToUnsigned => saturate("fptoui.sat"),
            Cast::FloatToSigned => saturate("fptosi.sat"),
        }
    }

    fn offset(&self, pointer: Value, index: Value, stride: i64) -> Val<'c> {
        if let Ok(stride) = u32::try_from(stride) {
            return self.raw.offset(self.get(pointer), self.get(index), stride);
        }
        let bytes = self.raw.binary(
            Opcode::LLVMMul,
            self.get(index),
            self.constant(self.ty(index), stride.cast_unsigned()),
        );
        self.raw.offset(self.get(pointer), bytes, 1)
    }
}

/// Never `nnan` or `ninf`, under which a NaN or an infinity is poison.
fn fast_math_flags(mode: FloatMode) -> FastMathFlags {
    match mode {
        FloatMode::Strict => FastMathFlags::empty(),
        FloatMode::Contract => FastMathFlags::AllowContract,
        FloatMode::Fast => {
            FastMathFlags::AllowContract
                | FastMathFlags::AllowReassoc
                | FastMathFlags::AllowReciprocal
                | FastMathFlags::NoSignedZeros
        }
    }
}
