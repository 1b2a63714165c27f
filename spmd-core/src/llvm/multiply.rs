//! x86's instructions that multiply narrow lanes without widening them.

use super::Emitter;
use super::raw::{Opcode, Val};
use crate::ir::{Scalar, Type, Value};
use crate::options::Target;

impl<'c> Emitter<'_, 'c> {
    /// The sums fill the first lanes, and the others are zero, which LLVM then never adds.
    pub(super) fn dot_share(&self, x: Value, y: Value, result: Type) -> Val<'c> {
        let (raw, isa, mut ty) = (&self.raw, self.shared.unit.isa, self.ty(x));
        let [mut x, mut y] = [x, y].map(|factor| self.get(factor));
        if ty.scalar == Scalar::I8 && isa.target < Target::Avx512Icl {
            ty = ty.with(Scalar::I16);
            x = raw.cast(Opcode::LLVMZExt, x, self.shared.types.of(ty));
            y = raw.cast(Opcode::LLVMSExt, y, self.shared.types.of(ty));
        }
        let lanes = u32::from(ty.lanes.expect("it is a vector"));
        let bits = (lanes * ty.scalar.bits()).min(isa.vector_bits);
        let width = bits / ty.scalar.bits();
        let register = |first: u32| {
            self.dot_register(
                [x, y].map(|whole| raw.shuffle(whole, whole, first..first + width)),
                ty.scalar,
                bits,
            )
        };
        let registers = (0..lanes).step_by(width as usize).map(register);
        let sums =
            registers.reduce(|x, y| raw.binary(Opcode::LLVMAdd, x, y)).expect("it has lanes");
        let picks = (0..result.lanes.map_or(0, u32::from)).map(|lane| lane.min(bits / 32));
        raw.shuffle(sums, sums.get_type().const_zero(), picks)
    }

    /// The upper halves of unsigned 16-bit products. LLVM would widen the lanes to test them.
    pub(super) fn high_words(&self, x: Val<'c>, y: Val<'c>, ty: Type) -> Val<'c> {
        self.in_registers(&[x, y], ty, |args, ty| {
            let name = match ty.lanes {
                Some(8) => "x86.sse2.pmulhu.w",
                Some(16) => "x86.avx2.pmulhu.w",
                _ => "x86.avx512.pmulhu.w.512",
            };
            self.raw.intrinsic(name, &[], args, Some(args[0].get_type())).expect("it has a result")
        })
    }

    fn dot_register(&self, factors: [Val<'c>; 2], element: Scalar, bits: u32) -> Val<'c> {
        let sums = self.shared.types.of(Scalar::I32.vector((bits / 32) as u16));
        let (name, args) = if element == Scalar::I8 {
            let [x, y] = factors.map(|factor| self.raw.cast(Opcode::LLVMBitCast, factor, sums));
            (format!("x86.avx512.vpdpbusd.{bits}"), vec![sums.const_zero(), x, y])
        } else {
            let name = match bits {
                128 => "x86.sse2.pmadd.wd",
                256 => "x86.avx2.pmadd.wd",
                _ => "x86.avx512.pmaddw.d.512",
            };
            (name.to_owned(), factors.to_vec())
        };
        self.raw.intrinsic(&name, &[], &args, Some(sums)).expect("it has a result")
    }
}
