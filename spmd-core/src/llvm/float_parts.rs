//! The instructions for the parts of a float, and the estimates. LLVM has them only as intrinsics
//! on whole registers.

use super::Emitter;
use super::raw::{POSITIONED, Val};
use crate::ir::{Feature, Scalar, Type};
use crate::isa::Dialect;

impl<'c> Emitter<'_, 'c> {
    pub(super) fn exponent(&self, x: Val<'c>, ty: Type) -> Val<'c> {
        self.in_registers(&[x], ty, |args, ty| self.avx512("mask.getexp", args, ty))
    }

    pub(super) fn mantissa(&self, x: Val<'c>, ty: Type) -> Val<'c> {
        const FROM_THREE_QUARTERS: u64 = 0b0011;
        const NAN_IF_NEGATIVE: u64 = 0b1100;
        let control = self.raw.int32(FROM_THREE_QUARTERS | NAN_IF_NEGATIVE);
        self.in_registers(&[x], ty, |args, ty| self.avx512("mask.getmant", &[args[0], control], ty))
    }

    pub(super) fn scale(&self, x: Val<'c>, exponent: Val<'c>, ty: Type) -> Val<'c> {
        self.in_registers(&[x, exponent], ty, |args, ty| self.avx512("mask.scalef", args, ty))
    }

    /// `name` is `rcp` or `rsqrt`.
    pub(super) fn estimate(&self, name: &str, x: Val<'c>, ty: Type) -> Val<'c> {
        self.in_registers(&[x], ty, |args, ty| {
            if self.shared.unit.isa.has(Feature::FloatParts) {
                return self.avx512(&format!("{name}14"), args, ty);
            }
            if self.isa().dialect() == Dialect::Aarch64 {
                return self.neon_rsqrt(args[0]);
            }
            let name = match bits(ty) {
                128 => format!("x86.sse.{name}.ps"),
                _ => format!("x86.avx.{name}.ps.256"),
            };
            self.raw.intrinsic(&name, &[], args, Some(args[0].get_type())).expect("it has a result")
        })
    }

    /// Calls one of AVX-512's intrinsics on a register, with every lane on.
    fn avx512(&self, name: &str, args: &[Val<'c>], ty: Type) -> Val<'c> {
        const CURRENT_ROUNDING: u64 = 4;
        let element = if ty.scalar == Scalar::F32 { "ps" } else { "pd" };
        let mask = if ty.lanes == Some(16) { Scalar::I16 } else { Scalar::I8 };
        let mut args = [args, &[self.constant(ty, 0), self.constant(mask, u64::MAX)]].concat();
        if bits(ty) == 512 && name.starts_with("mask.") {
            args.push(self.raw.int32(CURRENT_ROUNDING));
        }
        let name = format!("x86.avx512.{name}.{element}.{}", bits(ty));
        self.raw.intrinsic(&name, &[], &args, Some(args[0].get_type())).expect("it has a result")
    }

    /// Applies `operation`, which takes whole registers, to values of any number of lanes.
    pub(super) fn in_registers(
        &self,
        args: &[Val<'c>],
        ty: Type,
        operation: impl Fn(&[Val<'c>], Type) -> Val<'c>,
    ) -> Val<'c> {
        let raw = &self.raw;
        let lanes = u32::from(ty.lanes.unwrap_or(1));
        let (isa, most) = (self.isa(), self.isa().register_bits(ty.scalar));
        // Without VL, AVX-512's own instructions take only the widest registers.
        let is_fixed = most == 512 && !isa.enables("avx512vl");
        let width = bits(ty).clamp(if is_fixed { most } else { 128 }, most) / ty.scalar.bits();
        let register = |first: u32| {
            let part = |&arg: &Val<'c>| {
                let whole = if ty.is_vector() { arg } else { self.one_lane(arg, ty.scalar) };
                raw.shuffle(whole, whole, (first..first + width).map(|lane| lane % lanes))
            };
            operation(&args.iter().map(part).collect::<Vec<_>>(), ty.scalar.vector(width as u16))
        };
        let mut parts: Vec<Val> = (0..lanes).step_by(width as usize).map(register).collect();
        while parts.len() > 1 {
            let joined = 2 * lanes / parts.len() as u32;
            parts = parts.chunks(2).map(|pair| raw.shuffle(pair[0], pair[1], 0..joined)).collect();
        }
        if ty.is_vector() {
            return raw.shuffle(parts[0], parts[0], 0..lanes);
        }
        let (vector, first) = (parts[0].into_vector_value(), raw.int32(0).into_int_value());
        raw.builder.build_extract_element(vector, first, "").expect(POSITIONED)
    }

    fn one_lane(&self, x: Val<'c>, scalar: Scalar) -> Val<'c> {
        self.raw.cast(super::raw::Opcode::LLVMBitCast, x, self.shared.types.of(scalar.vector(1)))
    }
}

fn bits(ty: Type) -> u32 {
    ty.scalar.bits() * u32::from(ty.lanes.unwrap_or(1))
}
