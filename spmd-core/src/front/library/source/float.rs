// Floats: the methods whose results are exactly rounded.

// What `f32::consts` and `f64::consts` hold.
struct Consts<T>(T);

impl<T: Float> Consts<T> {
    const PI: T = 3.14159265358979323846264338327950;
    const TAU: T = 6.28318530717958647692528676655901;
    const E: T = 2.71828182845904523536028747135266;
    const SQRT_2: T = 1.41421356237309504880168872420970;
    const LN_2: T = 0.69314718055994530941723212145818;
    const LN_10: T = 2.30258509299404568401799145468436;
    const LOG2_E: T = 1.44269504088896340735992468100189;
    const LOG2_10: T = 3.32192809488736234787031942948939;
    const LOG10_E: T = 0.43429448190325182765112891891661;
    const LOG10_2: T = 0.30102999566398119521373889472449;
    const FRAC_1_PI: T = 0.31830988618379067153776752674503;
    const FRAC_2_PI: T = 0.63661977236758134307553505349006;
    const FRAC_2_SQRT_PI: T = 1.12837916709551257389615890312155;
    const FRAC_1_SQRT_2: T = 0.70710678118654752440084436210485;
    const FRAC_PI_2: T = 1.57079632679489661923132169163975;
    const FRAC_PI_3: T = 1.04719755119659774615421446109317;
    const FRAC_PI_4: T = 0.78539816339744830961566084581988;
    const FRAC_PI_6: T = 0.52359877559829887307710723054658;
    const FRAC_PI_8: T = 0.39269908169872415480783042290994;
    const GOLDEN_RATIO: T = 1.61803398874989484820458683436564;
    const EULER_GAMMA: T = 0.57721566490153286060651209008240;
}

pub mod num {
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub enum FpCategory {
        Nan,
        Infinite,
        Zero,
        Subnormal,
        Normal,
    }
}

impl<T: Float> T {
    const RADIX: u32 = 2;
    const MANTISSA_DIGITS: u32 = if size_of::<T>() == 4 { 24 } else { 53 };
    const DIGITS: u32 = if size_of::<T>() == 4 { 6 } else { 15 };
    const MAX_EXP: i32 = if size_of::<T>() == 4 { 128 } else { 1024 };
    const MIN_EXP: i32 = 3 - T::MAX_EXP;
    const MAX_10_EXP: i32 = if size_of::<T>() == 4 { 38 } else { 308 };
    const MIN_10_EXP: i32 = 1 - T::MAX_10_EXP;
    const INFINITY: T = 1.0 / 0.0;
    const NEG_INFINITY: T = -T::INFINITY;
    const NAN: T = T::from_bits(T::INFINITY.to_bits() | T::MIN_POSITIVE.to_bits() >> 1);
    const MAX: T = T::from_bits(T::INFINITY.to_bits() - 1);
    const MIN: T = -T::MAX;
    const MIN_POSITIVE: T = T::from_bits(1 << (T::MANTISSA_DIGITS - 1));
    const EPSILON: T = T::from_bits((1.0 as T).to_bits() + 1) - 1.0;

    fn to_bits(self) -> T::Unsigned { same_bits(self) }
    fn from_bits(bits: T::Unsigned) -> T { same_bits(bits) }
    fn is_nan(self) -> bool { self != self }
    fn is_infinite(self) -> bool { fabs(self) == T::INFINITY }
    fn is_finite(self) -> bool { fabs(self) < T::INFINITY }
    fn is_normal(self) -> bool { self.is_finite() & (fabs(self) >= T::MIN_POSITIVE) }
    fn is_subnormal(self) -> bool { (self != 0.0) & (fabs(self) < T::MIN_POSITIVE) }
    fn is_sign_negative(self) -> bool { (self.to_bits() as T::Signed) < 0 }
    fn is_sign_positive(self) -> bool { !self.is_sign_negative() }

    fn abs(self) -> T { fabs(self) }
    fn copysign(self, sign: T) -> T { copysign(self, sign) }
    fn signum(self) -> T { select(self.is_nan(), T::NAN, copysign(1.0, self)) }
    fn min(self, y: T) -> T { fmin(self, y) }
    fn max(self, y: T) -> T { fmax(self, y) }
    fn clamp(self, min: T, max: T) -> T {
        assert!(min <= max, "min > max, or either was NaN. min = {min:?}, max = {max:?}");
        let raised = select(self < min, min, self);
        select(raised > max, max, raised)
    }

    fn floor(self) -> T { floor(self) }
    fn ceil(self) -> T { ceil(self) }
    fn trunc(self) -> T { round_to_zero(self) }
    fn fract(self) -> T { self - round_to_zero(self) }
    fn round_ties_even(self) -> T { round_even(self) }
    // Adding a whole half would also round the number just below a half up.
    const __ALMOST_HALF: T = 0.5 - T::EPSILON / 4.0;
    fn round(self) -> T { round_to_zero(self + copysign(T::__ALMOST_HALF, self)) }

    fn sqrt(self) -> T { sqrt(self) }
    fn recip(self) -> T { 1.0 / self }
    fn mul_add(self, y: T, z: T) -> T { fused(self, y, z) }
    fn to_degrees(self) -> T { self * 57.29577951308232087679815481410517 }
    const __RADIANS_PER_DEGREE: T = Consts::<T>::PI / 180.0;
    fn to_radians(self) -> T { self * T::__RADIANS_PER_DEGREE }
    fn powi(self, exponent: i32) -> T {
        // These fold away when the exponent is a literal.
        if exponent == 2 {
            return self * self;
        }
        if exponent == 3 {
            return self * (self * self);
        }
        if exponent == 4 {
            return (self * self) * (self * self);
        }
        if exponent == 5 {
            return self * ((self * self) * (self * self));
        }
        let power = power_by_squaring(self, 1.0, exponent.unsigned_abs());
        if exponent < 0 { 1.0 / power } else { power }
    }
    fn rem_euclid(self, y: T) -> T {
        let rest = self % y;
        select(rest < 0.0, rest + fabs(y), rest)
    }
    fn div_euclid(self, y: T) -> T {
        let quotient = round_to_zero(self / y);
        select(self % y < 0.0, select(y > 0.0, quotient - 1.0, quotient + 1.0), quotient)
    }
    fn midpoint(self, y: T) -> T {
        let sum = self + y;
        select(sum.is_infinite(), self * 0.5 + y * 0.5, sum * 0.5)
    }
    fn next_up(self) -> T {
        let step = T::from_bits(select(
            self > 0.0,
            self.to_bits() + 1,
            select(self == 0.0, 1, self.to_bits() - 1),
        ));
        select(self < T::INFINITY, step, self)
    }
    fn next_down(self) -> T { -(-self).next_up() }

    // A signed integer that rises with the float.
    fn __rank(self) -> T::Signed {
        (self.to_bits() ^ select(self.is_sign_negative(), !0 >> 1, 0)) as T::Signed
    }
    fn total_cmp(&self, other: &T) -> Ordering { ordering_of(self.__rank(), other.__rank()) }
}

pub mod half {
    #[derive(Clone, Copy, Default)]
    pub struct f16(u16);
    #[derive(Clone, Copy, Default)]
    pub struct bf16(u16);
}

fn category(is_nan: bool, is_infinite: bool, is_normal: bool, is_zero: bool) -> FpCategory {
    let tiny = select(is_zero, FpCategory::Zero, FpCategory::Subnormal);
    let finite = select(is_normal, FpCategory::Normal, tiny);
    select(is_nan, FpCategory::Nan, select(is_infinite, FpCategory::Infinite, finite))
}
