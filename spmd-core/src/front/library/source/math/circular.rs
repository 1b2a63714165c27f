// Sines and their kin: |x| = n pi/2 + r for a whole n, and two polynomials give sin r and cos r.

// The low bits of n, and r as a pair. Near a multiple of pi/2, `low` may be as large as `r`.
struct Angle<T: Float> { quarters: T::Unsigned, r: T, low: T, has_low: bool }

impl<T: Float> Angle<T> {
    // Below this, three floats are enough of pi/2, and n is short enough for `exact_product`.
    const MODERATE: T = T::__two_to(if size_of::<T>() == 4 { 15 } else { 26 });

    // Unless `has_low`, `r` is rounded and stands alone. That needs FMA.
    fn of(x: T, has_low: bool) -> Angle<T> {
        let size = fabs(x);
        let moderate = reduce_moderate(size, has_low);
        let (quarters, r, low) = if size < Angle::<T>::MODERATE { moderate } else { reduce_large(size) };
        Angle { quarters, r, low, has_low }
    }

    // The least that keeps a sine within its bound. For `f32`, trying every input shows that it does.
    fn for_sine(x: T) -> Angle<T> { Angle::<T>::of(x, !(has_fma() && (size_of::<T>() == 4 || is_fast()))) }

    // sin r or cos r. Picking the coefficients costs less than evaluating both.
    fn wave(self, is_cosine: bool) -> T {
        let (first, square) = (select(is_cosine, 1.0, self.r), self.r * self.r);
        let curve = polynomial(square, T::__wave_terms(is_cosine));
        if !self.has_low { return mad(first * square, curve, first); }
        first + mad(first * square, curve, self.low * select(is_cosine, -self.r, 1.0))
    }

    fn is_odd(self) -> bool { self.quarters & 1 == 1 }
    // The angle plus pi/2, whose sine is the cosine.
    fn turned(self) -> Angle<T> { Angle { quarters: self.quarters + 1, ..self } }
    // Its top bit is set in the half turn where the sine is negative.
    fn sign(self) -> T::Unsigned { self.quarters << (size_of::<T>() * 8 - 2) }

    // The sine and cosine, without their signs.
    fn waves(self) -> (T, T) {
        let (sine, cosine) = (self.wave(false), self.wave(true));
        select(self.is_odd(), (cosine, sine), (sine, cosine))
    }
}

impl f32 {
    const __WAVES: [[f32; 4]; 2] = [f32::__SIN, f32::__COS];

    // The targets with FMA also look a table up in one instruction, where a blend needs two constants.
    fn __wave_terms(is_cosine: bool) -> [f32; 4] {
        select(has_fma(), f32::__WAVES[is_cosine as usize], select(is_cosine, f32::__COS, f32::__SIN))
    }
}

impl f64 {
    fn __wave_terms(is_cosine: bool) -> [f64; 7] { select(is_cosine, f64::__COS, f64::__SIN) }
}

fn reduce_moderate<T: Float>(size: T, has_low: bool) -> (T::Unsigned, T, T) {
    let n = Whole::<T>::nearest_product(size, Consts::<T>::FRAC_2_PI);
    let [first, second, third] = T::__HALF_PI;
    let head = residual(size, n.value, first);
    if !has_low { return (n.bits, mad(n.value, -third, mad(n.value, -second, head)), 0.0); }
    let (tail, tail_low) = exact_product(n.value, -second);
    let (r, low) = exact_sum(head, tail);
    (n.bits, r, low + mad(n.value, -third, tail_low))
}

#[cold]
fn reduce_large<T: Float>(size: T) -> (T::Unsigned, T, T) {
    let wide = size as f64;
    let is_moderate = size_of::<T>() == 4 && wide < Angle::<f64>::MODERATE;
    let (quarters, r, low) = if is_moderate { reduce_moderate(wide, true) } else { reduce_huge(wide) };
    let rounded = (r + low) as T;
    (quarters as T::Unsigned, select(size < T::INFINITY, rounded, T::NAN), ((r - rounded as f64) + low) as T)
}

// The method of Payne and Hanek. x is a whole number times a power of two, so the early bits of 2/pi
// only add whole turns, and the 192 that follow give n and enough of r: no `f64` is within 2^-62 of
// a multiple of pi/2.
fn reduce_huge(x: f64) -> (u64, f64, f64) {
    let digits = x.to_bits() & (f64::MIN_POSITIVE.to_bits() - 1) | f64::MIN_POSITIVE.to_bits();
    // The first bit of the table that does not make a multiple of four.
    let start = umax(x.to_bits() >> 52 & 0x7ff, 1023) - 1013;
    let (first, second, third) = (two_over_pi_from(start), two_over_pi_from(start + 64), two_over_pi_from(start + 128));
    let (lower, carry) = (digits * second).overflowing_add(umul_high(digits, third));
    // The top two bits are n, to which half is added so that it is the nearest.
    let upper = digits * first + umul_high(digits, second) + carry as u64 + (1 << 61);

    let pieces = (piece(upper >> 20, -42) - 0.5, piece(upper << 22 | lower >> 42, -84), piece(lower, -126));
    let (sum, sum_low) = exact_sum(pieces.0, pieces.1);
    let (fraction, fraction_low) = exact_sum(sum, sum_low + pieces.2);
    let (r, low) = exact_product(fraction, f64::__HALF_PI[0]);
    (upper >> 62, r, mad(fraction_low, f64::__HALF_PI[0], mad(fraction, f64::__HALF_PI[1], low)))
}

fn two_over_pi_from(bit: u64) -> u64 {
    let word = umin(bit / 64, TWO_OVER_PI.len() as u64 - 2) as usize;
    TWO_OVER_PI[word] << bit % 64 | TWO_OVER_PI[word + 1] >> 1 >> (63 - bit % 64)
}

// The low 42 bits, times a power of two.
fn piece(bits: u64, exponent: i32) -> f64 {
    let base = f64::__two_to(exponent + 52);
    f64::from_bits(base.to_bits() | bits & ((1 << 42) - 1)) - base
}

impl<T: Float> T {
    fn sin(self) -> T {
        let angle = Angle::<T>::for_sine(self);
        angle.wave(angle.is_odd()).__flip_sign(angle.sign() ^ self.to_bits())
    }

    fn cos(self) -> T {
        let angle = Angle::<T>::for_sine(self);
        angle.wave(!angle.is_odd()).__flip_sign(angle.turned().sign())
    }

    fn sin_cos(self) -> (T, T) {
        let angle = Angle::<T>::for_sine(self);
        let (sine, cosine) = angle.waves();
        (sine.__flip_sign(angle.sign() ^ self.to_bits()), cosine.__flip_sign(angle.turned().sign()))
    }

    fn tan(self) -> T {
        let angle = Angle::<T>::of(self, !has_fma());
        let (sine, cosine) = angle.waves();
        (sine / cosine).__flip_sign(angle.sign() << 1 ^ self.to_bits())
    }
}
