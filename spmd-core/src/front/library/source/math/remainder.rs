// The operator `%`, which is exact.

impl<T: Float> T {
    // The quotients that one step takes: those that `exact_product` is exact for.
    const __REMAINDER_STEP: T = T::__two_to(if size_of::<T>() == 4 { 22 } else { 26 });
    const __HALF_MAX: T = T::MAX / 2.0;
}

fn float_remainder<T: Float>(x: T, y: T) -> T {
    let (size, divisor) = (fabs(x), fabs(y));
    let is_short = (size / divisor < T::__REMAINDER_STEP) & (size + divisor < T::__HALF_MAX);
    let short = short_remainder(size, divisor);
    copysign(if is_short { short } else { long_remainder(size, divisor) }, x)
}

// Rounding can only make the quotient too large, and only by one.
fn short_remainder<T: Float>(size: T, divisor: T) -> T {
    let rest = residual(size, round_to_zero(size / divisor), divisor);
    select(rest < 0.0, rest + divisor, rest)
}

// Long division, with digits in the base `__REMAINDER_STEP`.
#[cold]
fn long_remainder<T: Float>(size: T, divisor: T) -> T {
    if !((size < T::INFINITY) & (divisor > 0.0)) { return T::NAN; }
    if size < divisor { return size; }
    // A quotient that is too large could make a product overflow.
    let is_halved = size > T::__HALF_MAX;
    let (mut rest, mut multiple) = (select(is_halved, size * 0.5, size), divisor);
    while multiple * T::__REMAINDER_STEP <= rest {
        multiple *= T::__REMAINDER_STEP;
    }
    loop {
        rest = short_remainder(rest, multiple);
        if multiple == divisor { break; }
        multiple *= 1.0 / T::__REMAINDER_STEP;
    }
    rest = select(is_halved, rest + rest, rest);
    select(rest < divisor, rest, rest - divisor)
}
