// Arithmetic that loses nothing, with or without FMA, short of overflow and underflow.
// A pair is a number of twice the precision: the sum of a float and a much smaller one.

impl<T: Float> T {
    const __FRACTION_BITS: u32 = T::MANTISSA_DIGITS - 1;
    const __SIGN: T::Unsigned = (-0.0 as T).to_bits();

    // For an exponent in the normal range.
    fn __two_to(exponent: i32) -> T { T::from_bits(((exponent + T::MAX_EXP - 1) as T::Unsigned) << T::__FRACTION_BITS) }
    // Changes the sign if the top bit of `bits` is set.
    fn __flip_sign(self, bits: T::Unsigned) -> T { T::from_bits(self.to_bits() ^ bits & T::__SIGN) }

    // The leading half of the digits, and the rest.
    fn __halves(self) -> (T, T) {
        let high = T::from_bits(self.to_bits() & !0 << (T::MANTISSA_DIGITS + 1) / 2);
        (high, self - high)
    }
}

// `large` has to be zero, or else a multiple of the last place of `small`.
fn exact_sum<T: Float>(large: T, small: T) -> (T, T) {
    let sum = large + small;
    (sum, (large - sum) + small)
}

// Without FMA, the very last bits of an `f64` pair are off, unless `x` has at most 26 digits.
fn exact_product<T: Float>(x: T, y: T) -> (T, T) {
    let product = x * y;
    if has_fma() { return (product, mad(x, y, -product)); }
    let ((x_high, x_low), (y_high, y_low)) = (x.__halves(), y.__halves());
    (product, (((x_high * y_high - product) + x_high * y_low) + x_low * y_high) + x_low * y_low)
}

// `total - x * y`, rounded once. The product has to be zero, or within a factor of two of `total`.
fn residual<T: Float>(total: T, x: T, y: T) -> T {
    if has_fma() { return mad(-x, y, total); }
    let (high, low) = exact_product(x, y);
    (total - high) - low
}
