// The members of the `half` crate's types. Their arithmetic is that of `f32`, rounded back.

impl f16 {
    const ONE: f16 = f16(0x3c00);
    const MAX: f16 = f16(0x7bff);
    const INFINITY: f16 = f16(0x7c00);
    const NAN: f16 = f16(0x7e00);
    const EPSILON: f16 = f16(0x1400);
    const MIN_POSITIVE: f16 = f16(0x0400);
    const MANTISSA_DIGITS: u32 = 11;
    const DIGITS: u32 = 3;
    const MAX_EXP: i32 = 16;
    const MAX_10_EXP: i32 = 4;
    const MIN_10_EXP: i32 = -4;

    fn from_f32(x: f32) -> f16 {
        if has_halves() {
            return f16(to_half(x));
        }
        let size = x.to_bits() & 0x7fff_ffff;
        // Adding just under half of the last place, and the last bit, rounds ties to even.
        let normal = (size - (112 << 23) + 0xfff + (size >> 13 & 1)) >> 13;
        // The last place of 0.5 is that of a subnormal, so the addition does the rounding.
        let subnormal = (fabs(x) + 0.5).to_bits() - 0.5f32.to_bits();
        let finite = select(size < 113 << 23, subnormal, normal.min(0x7c00));
        let magnitude = select(x.is_nan(), 0x7e00 | size >> 13 & 0x3ff, finite);
        f16((x.to_bits() >> 16 & 0x8000 | magnitude) as u16)
    }

    fn to_f32(self) -> f32 {
        if has_halves() {
            return from_half(self.0);
        }
        let size = (self.0 & 0x7fff) as u32;
        let subnormal = (size as i32 as f32 * 5.960_464_5e-8).to_bits();
        let finite = select(size < 0x400, subnormal, (size << 13) + (112 << 23));
        let special = size << 13 | select(size > 0x7c00, 0x7fc0_0000, 0x7f80_0000);
        f32::from_bits((self.0 as u32 & 0x8000) << 16 | select(size < 0x7c00, finite, special))
    }
}

impl bf16 {
    const ONE: bf16 = bf16(0x3f80);
    const MAX: bf16 = bf16(0x7f7f);
    const INFINITY: bf16 = bf16(0x7f80);
    const NAN: bf16 = bf16(0x7fc0);
    const EPSILON: bf16 = bf16(0x3c00);
    const MIN_POSITIVE: bf16 = bf16(0x0080);
    const MANTISSA_DIGITS: u32 = 8;
    const DIGITS: u32 = 2;
    const MAX_EXP: i32 = f32::MAX_EXP;
    const MAX_10_EXP: i32 = f32::MAX_10_EXP;
    const MIN_10_EXP: i32 = f32::MIN_10_EXP;

    // `f16` lacks this, since the crate's rounds in a way that depends on the CPU.
    fn from_f64(x: f64) -> bf16 { bf16::from_f64_const(x) }

    fn from_f32(x: f32) -> bf16 {
        let bits = x.to_bits();
        bf16((select(x.is_nan(), bits | 0x40_0000, bits + 0x7fff + (bits >> 16 & 1)) >> 16) as u16)
    }

    fn to_f32(self) -> f32 { f32::from_bits((self.0 as u32) << 16) }
}

trait Half {}
impl Half for f16 {}
impl Half for bf16 {}

impl<H: Half> H {
    const ZERO: H = H::from_bits(0);
    const NEG_ZERO: H = -H::ZERO;
    const NEG_ONE: H = -H::ONE;
    const MIN: H = -H::MAX;
    const NEG_INFINITY: H = -H::INFINITY;
    const MIN_POSITIVE_SUBNORMAL: H = H::from_bits(1);
    const MAX_SUBNORMAL: H = H::from_bits(H::MIN_POSITIVE.0 - 1);
    const RADIX: u32 = 2;
    const MIN_EXP: i32 = 3 - H::MAX_EXP;

    const PI: H = H::from_f32(Consts::<f32>::PI);
    const E: H = H::from_f32(Consts::<f32>::E);
    const SQRT_2: H = H::from_f32(Consts::<f32>::SQRT_2);
    const LN_2: H = H::from_f32(Consts::<f32>::LN_2);
    const LN_10: H = H::from_f32(Consts::<f32>::LN_10);
    const LOG2_E: H = H::from_f32(Consts::<f32>::LOG2_E);
    const LOG2_10: H = H::from_f32(Consts::<f32>::LOG2_10);
    const LOG10_E: H = H::from_f32(Consts::<f32>::LOG10_E);
    const LOG10_2: H = H::from_f32(Consts::<f32>::LOG10_2);
    const FRAC_1_PI: H = H::from_f32(Consts::<f32>::FRAC_1_PI);
    const FRAC_2_PI: H = H::from_f32(Consts::<f32>::FRAC_2_PI);
    const FRAC_2_SQRT_PI: H = H::from_f32(Consts::<f32>::FRAC_2_SQRT_PI);
    const FRAC_1_SQRT_2: H = H::from_f32(Consts::<f32>::FRAC_1_SQRT_2);
    const FRAC_PI_2: H = H::from_f32(Consts::<f32>::FRAC_PI_2);
    const FRAC_PI_3: H = H::from_f32(Consts::<f32>::FRAC_PI_3);
    const FRAC_PI_4: H = H::from_f32(Consts::<f32>::FRAC_PI_4);
    const FRAC_PI_6: H = H::from_f32(Consts::<f32>::FRAC_PI_6);
    const FRAC_PI_8: H = H::from_f32(Consts::<f32>::FRAC_PI_8);

    fn from_bits(bits: u16) -> H { reinterpret(bits) }
    fn to_bits(self) -> u16 { self.0 }
    fn from_f32_const(x: f32) -> H { H::from_f32(x) }
    fn to_f32_const(self) -> f32 { self.to_f32() }
    // The crate ignores the low half of an `f64`.
    fn from_f64_const(x: f64) -> H {
        let high = select(x.is_nan(), x, f64::from_bits(x.to_bits() >> 32 << 32));
        // If this step has to round, it rounds to an odd number, which the next cannot take for a tie.
        let near = high as f32;
        let towards_zero = near.to_bits() - (fabs(near as f64) > fabs(high)) as u32;
        H::from_f32(f32::from_bits(towards_zero | (near as f64 != high) as u32))
    }
    fn to_f64(self) -> f64 { self.to_f32() as f64 }
    fn to_f64_const(self) -> f64 { self.to_f64() }
    fn to_le_bytes(self) -> [u8; 2] { self.0.to_le_bytes() }
    fn from_le_bytes(bytes: [u8; 2]) -> H { H::from_bits(u16::from_le_bytes(bytes)) }
    fn to_be_bytes(self) -> [u8; 2] { self.0.to_be_bytes() }
    fn from_be_bytes(bytes: [u8; 2]) -> H { H::from_bits(u16::from_be_bytes(bytes)) }
    fn to_ne_bytes(self) -> [u8; 2] { self.0.to_ne_bytes() }
    fn from_ne_bytes(bytes: [u8; 2]) -> H { H::from_bits(u16::from_ne_bytes(bytes)) }

    fn is_nan(self) -> bool { self.0 & 0x7fff > H::INFINITY.0 }
    fn is_infinite(self) -> bool { self.0 & 0x7fff == H::INFINITY.0 }
    fn is_finite(self) -> bool { self.0 & 0x7fff < H::INFINITY.0 }
    fn is_normal(self) -> bool { self.is_finite() & (self.0 & 0x7fff >= H::MIN_POSITIVE.0) }
    fn classify(self) -> FpCategory {
        category(self.is_nan(), self.is_infinite(), self.is_normal(), self.0 << 1 == 0)
    }
    fn is_sign_negative(self) -> bool { self.0 >= 0x8000 }
    fn is_sign_positive(self) -> bool { self.0 < 0x8000 }
    fn copysign(self, sign: H) -> H { H::from_bits(self.0 & 0x7fff | sign.0 & 0x8000) }
    fn min(self, other: H) -> H { select(self.is_nan() | (other < self), other, self) }
    fn max(self, other: H) -> H { select(self.is_nan() | (other > self), other, self) }
    fn signum(self) -> H { select(self.is_nan(), self, H::ONE.copysign(self)) }
    fn clamp(self, min: H, max: H) -> H {
        assert!(min <= max);
        select(self < min, min, select(self > max, max, self))
    }
    fn __rank(self) -> i16 { (self.0 ^ select(self.is_sign_negative(), 0x7fff, 0)) as i16 }
    fn total_cmp(&self, other: &H) -> Ordering { ordering_of(self.__rank(), other.__rank()) }
}

impl<H: Half> From<H> for f32 {
    fn from(x: H) -> f32 { x.to_f32() }
}
impl<H: Half> From<H> for f64 {
    fn from(x: H) -> f64 { x.to_f64() }
}
impl<H: Half> From<u8> for H {
    fn from(x: u8) -> H { H::from_f32(x as f32) }
}
impl<H: Half> From<i8> for H {
    fn from(x: i8) -> H { H::from_f32(x as f32) }
}
impl<H: Half> PartialEq for H {
    fn eq(&self, other: &H) -> bool { self.to_f32() == other.to_f32() }
}
impl<H: Half> PartialOrd for H {
    fn partial_cmp(&self, other: &H) -> Option<Ordering> {
        self.to_f32().partial_cmp(&other.to_f32())
    }
    fn lt(&self, other: &H) -> bool { self.to_f32() < other.to_f32() }
    fn le(&self, other: &H) -> bool { self.to_f32() <= other.to_f32() }
    fn gt(&self, other: &H) -> bool { self.to_f32() > other.to_f32() }
    fn ge(&self, other: &H) -> bool { self.to_f32() >= other.to_f32() }
}
impl<H: Half> Neg for H {
    type Output = H;
    fn neg(self) -> H { H::from_bits(self.0 ^ 0x8000) }
}
impl<H: Half> Add for H {
    type Output = H;
    fn add(self, right: H) -> H { H::from_f32(self.to_f32() + right.to_f32()) }
}
impl<H: Half> AddAssign for H {
    fn add_assign(&mut self, right: H) { *self = *self + right; }
}
impl<H: Half> Sub for H {
    type Output = H;
    fn sub(self, right: H) -> H { H::from_f32(self.to_f32() - right.to_f32()) }
}
impl<H: Half> SubAssign for H {
    fn sub_assign(&mut self, right: H) { *self = *self - right; }
}
impl<H: Half> Mul for H {
    type Output = H;
    fn mul(self, right: H) -> H { H::from_f32(self.to_f32() * right.to_f32()) }
}
impl<H: Half> MulAssign for H {
    fn mul_assign(&mut self, right: H) { *self = *self * right; }
}
impl<H: Half> Div for H {
    type Output = H;
    fn div(self, right: H) -> H { H::from_f32(self.to_f32() / right.to_f32()) }
}
impl<H: Half> DivAssign for H {
    fn div_assign(&mut self, right: H) { *self = *self / right; }
}
impl<H: Half> Rem for H {
    type Output = H;
    fn rem(self, right: H) -> H { H::from_f32(self.to_f32() % right.to_f32()) }
}
impl<H: Half> RemAssign for H {
    fn rem_assign(&mut self, right: H) { *self = *self % right; }
}
