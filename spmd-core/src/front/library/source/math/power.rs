// Powers and roots.

impl<T: Float> T {
    fn powf(self, y: T) -> T {
        if is_fast() || !has_fma() { return any_power(self, y, is_fast()); }
        let (power, holds) = quick_power(self, y);
        if holds { power } else { rare_power(self, y) }
    }

    // Newton's method finds y = x^(-1/3) with no division, and then x y^2 takes one step more.
    fn cbrt(self) -> T {
        // The steps would underflow or overflow at the ends of the range.
        let [down, up] = [T::__two_to(-T::MAX_EXP / 8), T::__two_to(T::MAX_EXP / 8)];
        let (inward, outward) = select(fabs(self) < 1.0, (up * up * up, down), (down * down * down, up));
        let x = fabs(self) * inward;
        let half = size_of::<T>() * 4;
        let mut y = T::from_bits(T::__INVERSE_CBRT - (x.to_bits() >> half) * ((1 << half) / 3));
        y = refined_inverse_cbrt(x, y, [1.0 / 3.0, 2.0 / 9.0, 14.0 / 81.0 as T]);
        if size_of::<T>() == 8 { y = refined_inverse_cbrt(x, y, [1.0 / 3.0, 2.0 / 9.0 as T]); }
        let rough = x * (y * y);
        let root = mad(mad(-rough, rough * rough, x), y * y * (1.0 / 3.0), rough);
        copysign(select(x == T::INFINITY, x, root * outward), self)
    }

    fn hypot(self, y: T) -> T {
        let square = mad(self, self, y * y);
        let root = sqrt(square);
        if (square > T::MIN_POSITIVE / T::EPSILON) & (square < T::INFINITY) { root } else { scaled_hypot(self, y) }
    }
}

// `series` is that of (1 - h)^(-1/3), after its 1.
fn refined_inverse_cbrt<T: Float, C>(x: T, y: T, series: C) -> T {
    let h = mad(-x * y, y * y, 1.0);
    mad(y * h, polynomial(h, series), y)
}

// e^(y ln x) magnifies the error of its exponent, so that is a pair unless `is_rough`.
fn any_power<T: Float>(x: T, y: T, is_rough: bool) -> T {
    let (n, near_one) = if is_rough { exp_parts(y * fabs(x).__ln(false), false) } else {
        let (ln, ln_low) = ln_as_pair(fabs(x));
        let (high, low) = exact_product(y, ln);
        exp_of_pair(high, mad(y, ln_low, low))
    };
    let raised = n.raise(near_one);
    let is_usual = (x > 0.0) & (x < T::INFINITY) & n.is_moderate();
    if is_usual { raised } else { unusual_power(x, y, n, near_one) }
}

// A power that needs FMA, and whether it holds. Of the series ln m = u + u^3 / 12 + .. only u is a
// pair. That is enough while y times the rest is below 1/8: for a y of up to 35 with any x, and much
// further near a power of two.
fn quick_power<T: Float>(x: T, y: T) -> (T, bool) {
    let (m, e) = split_normal(x, Consts::<T>::FRAC_1_SQRT_2);
    // The multipliers are the busy units, so this halves m and finds the slope without them.
    let half = T::from_bits(m.to_bits() - T::MIN_POSITIVE.to_bits());
    let (f, mean) = (m - 1.0, half + 0.5);
    let (u, slope) = (f / mean, mean / m);
    let (ln, ln_low) = exact_sum(e * T::__LN_2[0], u);
    let ln_low = mad(mad(-u, half - 0.5, f - u), slope, mad(e, T::__LN_2[1], ln_low));
    let (high, low) = exact_product(y, ln);
    let (low, cubic) = (mad(y, ln_low, low), y * u * (u * u));

    // Two terms are enough to find n, which then need not wait for the polynomial.
    let about = mad(cubic, T::__LN_TAIL[0], high);
    let is_moderate = fabs(about) < Whole::<T>::MODERATE * Consts::<T>::LN_2;
    let holds = is_normal_exponent(e) & (fabs(cubic) < 1.5) & is_moderate;
    let n = Whole::<T>::nearest_product(about, Consts::<T>::LOG2_E);
    let tail = mad(cubic, polynomial(u * u, T::__LN_TAIL), mad(n.value, -T::__LN_2[1], low));
    (n.raise(exp_of_reduced(mad(n.value, -T::__LN_2[0], high), tail)), holds)
}

// A base that was clamped at zero is the least rare.
#[cold]
fn rare_power<T: Float>(x: T, y: T) -> T {
    if (x.to_bits() == 0) & (y > 0.0) { 0.0 } else { any_power(x, y, false) }
}

// `n` and `near_one` are for |x|, and hold if that is finite and not zero.
#[cold]
fn unusual_power<T: Float>(x: T, y: T, n: Whole<T>, near_one: T) -> T {
    let size = fabs(x);
    let limit = select((size > 1.0) == (y > 0.0), T::INFINITY, 0.0);
    let is_at_limit = (size == 0.0) | (size == T::INFINITY);
    let magnitude = select(is_at_limit & !y.is_nan(), limit, n.scale(near_one));

    let is_whole = floor(y) == y;
    let is_odd = is_whole & (floor(y * 0.5) != y * 0.5);
    let signed = select(is_odd, copysign(magnitude, x), magnitude);
    let power = select(x.is_nan() | (x < 0.0) & !is_at_limit & !is_whole, T::NAN, signed);
    select((x == 1.0) | (y == 0.0) | (x == -1.0) & y.is_infinite(), 1.0, power)
}

#[cold]
fn scaled_hypot<T: Float>(x: T, y: T) -> T {
    let [down, up] = [T::__two_to(-T::MAX_EXP / 4 * 3), T::__two_to(T::MAX_EXP / 4 * 3)];
    let (inward, outward) = select(fabs(x) + fabs(y) < 1.0, (up, down), (down, up));
    let root = sqrt(mad(x * inward, x * inward, (y * inward) * (y * inward)));
    select(x.is_infinite() | y.is_infinite(), T::INFINITY, root * outward)
}
