//! The instructions that multiply narrow lanes without widening them.

use super::Emitter;
use super::raw::{Opcode, Val};
use crate::ir::{Cast, Scalar, Signs, Type, Value};
use crate::isa::Dialect;

impl<'c> Emitter<'_, 'c> {
    /// The sums fill the first lanes, and the others are zero, which LLVM then never adds.
    pub(super) fn dot_share(&self, factors: [Value; 2], signs: Signs, result: Type) -> Val<'c> {
        let (raw, ty) = (&self.raw, self.ty(factors[0]));
        let lanes = u32::from(ty.lanes.expect("it is a vector"));
        let bits = (lanes * ty.scalar.bits()).min(self.isa().register_bits(ty.scalar));
        let width = bits / ty.scalar.bits();
        let ones = self.constant(ty, 1);
        let is_sum = signs == Signs::Unsigned && self.get(factors[1]) == ones;
        let register = |first: u32| {
            let factors = factors
                .map(|whole| raw.shuffle(self.get(whole), self.get(whole), first..first + width));
            match ty.scalar {
                Scalar::I8 if self.isa().enables("avx512vnni") => {
                    self.dot_bytes(factors, signs, bits)
                }
                Scalar::I8 if self.isa().enables("dotprod") => self.neon_dot(factors, signs),
                _ if !self.has_pair_products() => self.dot_by_widening(factors, signs),
                Scalar::I8 if is_sum && self.isa().dialect() == Dialect::X86 && bits <= 256 => {
                    self.sum_bytes(factors[0], bits)
                }
                Scalar::I8 => self.dot_bytes_as_words(factors, signs, bits),
                _ => self.dot_register(factors, ty.scalar, bits),
            }
        };
        let registers = (0..lanes).step_by(width as usize).map(register);
        let sums =
            registers.reduce(|x, y| raw.binary(Opcode::LLVMAdd, x, y)).expect("it has lanes");
        let picks = (0..result.lanes.map_or(0, u32::from)).map(|lane| lane.min(bits / 32));
        raw.shuffle(sums, sums.get_type().const_zero(), picks)
    }

    /// The sums of each eight unsigned bytes, in every other 32-bit lane.
    fn sum_bytes(&self, bytes: Val<'c>, bits: u32) -> Val<'c> {
        let lanes =
            |scalar: Scalar| self.shared.types.of(scalar.vector((bits / scalar.bits()) as u16));
        let name = if bits == 128 { "x86.sse2.psad.bw" } else { "x86.avx2.psad.bw" };
        let args = [bytes, bytes.get_type().const_zero()];
        let sums = self.raw.intrinsic(name, &[], &args, Some(lanes(Scalar::I64)));
        self.raw.cast(Opcode::LLVMBitCast, sums.expect("it has a result"), lanes(Scalar::I32))
    }

    /// The instruction works within each 128 bits, so its results come out of order. LLVM takes the
    /// shuffle that sorts them on to where the lanes are packed again, and it cancels there.
    pub(super) fn mul_pairs(&self, factors: &[Val<'c>], result: Type) -> Val<'c> {
        let (raw, lanes) = (&self.raw, u32::from(result.lanes.unwrap_or(1)));
        if lanes < 8 || !self.has_pair_products() {
            let wide = |index: usize| {
                raw.cast(Opcode::LLVMSExt, factors[index], self.shared.types.of(result))
            };
            let [x, y] =
                [0, 2].map(|first| raw.binary(Opcode::LLVMMul, wide(first), wide(first + 1)));
            return raw.binary(Opcode::LLVMAdd, x, y);
        }
        let width = lanes.min(self.isa().register_bits(Scalar::I16) / 16);
        let sums = |first: u32| {
            let picks =
                (0..width).map(|slot| first + slot / 8 * 8 + slot % 8 / 2 + slot % 2 * lanes);
            let interleaved =
                [0, 1].map(|side| raw.shuffle(factors[side], factors[side + 2], picks.clone()));
            self.dot_register(interleaved, Scalar::I16, width * 16)
        };
        let registers = (0..lanes).step_by(width as usize).flat_map(|first| [first, first + 4]);
        let unsorted = self.concatenate(registers.map(sums).collect());
        let place = |lane: u32| {
            lane / width * width + lane % 8 / 4 * (width / 2) + lane % width / 8 * 4 + lane % 4
        };
        raw.shuffle(unsorted, unsorted, (0..lanes).map(place))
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

    /// The instruction takes an unsigned and a signed byte. A factor of the other kind is moved by
    /// 128, and a second product makes up for that.
    fn dot_bytes(&self, [x, y]: [Val<'c>; 2], signs: Signs, bits: u32) -> Val<'c> {
        let (raw, top) = (&self.raw, self.raw.constant(x.get_type(), 128));
        let (moved, dot) = (
            |byte| raw.binary(Opcode::LLVMXor, byte, top),
            |x, y| self.dot_register([x, y], Scalar::I8, bits),
        );
        match signs {
            Signs::Mixed => dot(x, y),
            Signs::Signed => raw.binary(Opcode::LLVMSub, dot(moved(x), y), dot(top, y)),
            Signs::Unsigned => raw.binary(Opcode::LLVMSub, dot(x, moved(y)), dot(x, top)),
        }
    }

    /// Whether one instruction multiplies 16-bit lanes and adds neighbours. NEON has one that
    /// multiplies, widens and accumulates in its place, which LLVM finds.
    fn has_pair_products(&self) -> bool {
        matches!(self.isa().dialect(), Dialect::X86 | Dialect::Wasm)
    }

    /// Multiplies each half of a register in lanes of twice the size, which hold any product.
    fn dot_by_widening(&self, factors: [Val<'c>; 2], signs: Signs) -> Val<'c> {
        let (raw, types) = (&self.raw, self.shared.types);
        let lanes = factors[0].into_vector_value().get_type().get_size();
        let (wide, sums) =
            (Scalar::int(256 / lanes).vector(lanes as u16 / 2), Scalar::I32.vector(4));
        let opcode = |is_signed| if is_signed { Opcode::LLVMSExt } else { Opcode::LLVMZExt };
        let half = |first: u32| {
            let [x, y] = [0, 1].map(|index| {
                let narrow = raw.shuffle(factors[index], factors[index], first..first + lanes / 2);
                let is_signed = signs.extensions()[index] == Cast::SignExtend;
                raw.cast(opcode(is_signed), narrow, types.of(wide))
            });
            let products = raw.binary(Opcode::LLVMMul, x, y);
            if wide == sums {
                products
            } else {
                self.add_neighbours(products, signs != Signs::Unsigned)
            }
        };
        raw.binary(Opcode::LLVMAdd, half(0), half(lanes / 2))
    }

    fn dot_bytes_as_words(&self, factors: [Val<'c>; 2], signs: Signs, bits: u32) -> Val<'c> {
        let (raw, lanes) = (&self.raw, bits / 16);
        let words = self.shared.types.of(Scalar::I16.vector(lanes as u16));
        let widen = |bytes: Val<'c>, extension: Cast, half: u32| {
            let (extend, down) = match extension {
                Cast::SignExtend => (Opcode::LLVMSExt, Opcode::LLVMAShr),
                _ => (Opcode::LLVMZExt, Opcode::LLVMLShr),
            };
            if self.shared.unit.isa.shuffles_bytes {
                return raw.cast(
                    extend,
                    raw.shuffle(bytes, bytes, half * lanes..(half + 1) * lanes),
                    words,
                );
            }
            // SSE2 has no instruction that widens, but shifts do it for the even and the odd bytes.
            let pairs = raw.cast(Opcode::LLVMBitCast, bytes, words);
            let lifted = raw.binary(Opcode::LLVMShl, pairs, raw.constant(words, (8 * half).into()));
            raw.binary(down, lifted, raw.constant(words, 8))
        };
        let [first, second] = [0, 1].map(|half| {
            let widened =
                [0, 1].map(|index| widen(factors[index], signs.extensions()[index], half));
            self.dot_register(widened, Scalar::I16, bits)
        });
        raw.binary(Opcode::LLVMAdd, first, second)
    }

    fn dot_register(&self, factors: [Val<'c>; 2], element: Scalar, bits: u32) -> Val<'c> {
        let sums = self.shared.types.of(Scalar::I32.vector((bits / 32) as u16));
        let (name, args) = if element == Scalar::I8 {
            let [x, y] = factors.map(|factor| self.raw.cast(Opcode::LLVMBitCast, factor, sums));
            (format!("x86.avx512.vpdpbusd.{bits}"), vec![sums.const_zero(), x, y])
        } else {
            let name = match bits {
                _ if self.isa().dialect() == Dialect::Wasm => "wasm.dot",
                128 => "x86.sse2.pmadd.wd",
                256 => "x86.avx2.pmadd.wd",
                _ => "x86.avx512.pmaddw.d.512",
            };
            (name.to_owned(), factors.to_vec())
        };
        self.raw.intrinsic(&name, &[], &args, Some(sums)).expect("it has a result")
    }
}
