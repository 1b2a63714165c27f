// Logarithms: x = 2^e m with m in 0.75..1.5, so ln x = e ln 2 + ln m.

// Gives m and e. For a zero or infinity, m is 1 and e is infinite. Below zero, m is NaN.
fn mantissa_and_exponent<T: Float>(x: T) -> (T, T) {
    if has_float_parts() { return split_finite(x); }
    let normal = split_normal(x, 0.75);
    if is_normal_exponent(normal.1) { normal } else { split_abnormal(x) }
}

// Whether `split_normal` held. A sign bit also puts the exponent out of range.
fn is_normal_exponent<T: Float>(e: T) -> bool { fabs(e) < (T::MAX_EXP - 2) as T }

// Gives an m from `least` to twice that.
fn split_normal<T: Float>(x: T, least: T) -> (T, T) {
    let least = least.to_bits();
    let above = x.to_bits() - least;
    let m = T::from_bits((above & (T::MIN_POSITIVE.to_bits() - 1)) + least);
    if size_of::<T>() == 4 { return (m, (above as T::Signed >> T::__FRACTION_BITS) as T); }
    // No instruction shifts or converts signed 64-bit lanes, so the exponent is made a float's fraction.
    let shifted = T::from_bits((above + (1.0 as T).to_bits()) >> T::__FRACTION_BITS | Whole::<T>::SHIFT.to_bits());
    (m, shifted - (Whole::<T>::SHIFT + (T::MAX_EXP - 1) as T))
}

// For a positive and finite x.
fn split_finite<T: Float>(x: T) -> (T, T) {
    if has_float_parts() { return (mantissa(x), exponent(x) - exponent(mantissa(x))); }
    let is_subnormal = x < T::MIN_POSITIVE;
    let (m, e) = split_normal(select(is_subnormal, x * (1.0 / T::EPSILON), x), 0.75);
    (m, e - select(is_subnormal, T::__FRACTION_BITS as T, 0.0))
}

#[cold]
fn split_abnormal<T: Float>(x: T) -> (T, T) {
    let special = (select(x >= 0.0, 1.0, T::NAN), select(x == 0.0, T::NEG_INFINITY, x));
    select((x > 0.0) & (x < T::INFINITY), split_finite(x), special)
}

// Gives e, and three numbers such that ln m = f + a b.
fn ln_terms<T: Float>(x: T, is_rough: bool) -> (T, T, T, T) {
    let (m, e) = mantissa_and_exponent(x);
    let f = m - 1.0;
    // For `f64`, ln m = 2 atanh s needs less than half the terms. 2 s = f - s f.
    let s = f / (m + 1.0);
    let z = if size_of::<T>() == 4 { f } else { s * s };
    let curve = if is_rough { polynomial(z, T::__LN_FAST) } else { polynomial(z, T::__LN) };
    if size_of::<T>() == 4 { (e, f, f * f, curve) } else { (e, f, s, mad(z, curve, -f)) }
}

// ln x as a pair, to about ten more bits than a float has, for a positive and finite x.
// With u = 2 (m - 1) / (m + 1), ln m = u + u^3 / 12 + .., and only those two terms need pairs.
fn ln_as_pair<T: Float>(x: T) -> (T, T) {
    // With no branch in it, this can leave a loop in which only the exponent of a power changes.
    let (m, e) = split_finite(x);
    let (m, e) = select(m > Consts::<T>::SQRT_2, (m * 0.5, e + 1.0), (m, e));
    let (f, half_f) = (m - 1.0, mad(m, 0.5, -0.5));
    let inverse = 1.0 / (half_f + 1.0);
    let u = f * inverse;
    let (curl, curl_low) = exact_product(u, half_f);
    let u_low = (((f - u) - curl) - curl_low) * inverse;

    let (square, square_low) = exact_product(u, u);
    let (cube, cube_low) = exact_product(square, u);
    let (second, second_low) = exact_product(cube, 1.0 / 12.0);
    let (partial, partial_low) = exact_sum(e * T::__LN_2[0], u);
    let (sum, sum_low) = exact_sum(partial, second);

    // The slope of the series carries what `u` lacks.
    let slope = polynomial(square, [1.0, 0.25, 0.0625 as T]);
    let lows = mad(mad(square_low, u, cube_low), 1.0 / 12.0, second_low) + (partial_low + sum_low);
    let lows = mad(u_low, slope, mad(e, T::__LN_2[1], lows));
    exact_sum(sum, mad(cube, polynomial(square, T::__LN_PRECISE), lows))
}

fn nearest_ln<T: Float>(x: T) -> T {
    let special = select(x == 0.0, T::NEG_INFINITY, select(x > 0.0, x, T::NAN));
    select((x > 0.0) & (x < T::INFINITY), ln_as_pair(x).0, special)
}

impl<T: Float> T {
    fn ln(self) -> T { self.__ln(is_fast()) }

    fn __ln(self, is_rough: bool) -> T {
        let (e, f, a, b) = ln_terms(self, is_rough);
        if has_fma() && (size_of::<T>() == 4 || is_rough) { return mad(e, Consts::<T>::LN_2, mad(a, b, f)); }
        mad(e, T::__LN_2[0], f + mad(a, b, e * T::__LN_2[1]))
    }

    fn log2(self) -> T {
        let (e, f, a, b) = ln_terms(self, false);
        mad(mad(a, b, f), Consts::<T>::LOG2_E, e)
    }

    fn log10(self) -> T {
        let (e, f, a, b) = ln_terms(self, false);
        mad(e, T::__LOG10_2[0], mad(mad(a, b, f), Consts::<T>::LOG10_E, e * T::__LOG10_2[1]))
    }

    // The errors of two ordinary logarithms could add up to more than the bound.
    fn log(self, base: T) -> T { nearest_ln(self) / nearest_ln(base) }

    fn ln_1p(self) -> T { copysign(self.__ln_1p(), self) }

    // All but the sign of a zero.
    fn __ln_1p(self) -> T {
        let sum = 1.0 + self;
        // What the sum lost, times the slope. That is NaN where the logarithm is infinite.
        let lost = (self - (sum - 1.0)) / sum;
        sum.__ln(false) + fmax(lost, -1.0)
    }
}
