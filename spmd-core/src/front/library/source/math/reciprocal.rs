// `rcp` and `rsqrt`: the processor's estimate and Newton's method, where that beats dividing.
// For a zero or an infinity the estimate is right already and the correction is NaN, which `fmin`
// and `fmax` turn into a harmless number.

pub mod spmd {
    pub fn rcp<T: Float>(x: T) -> T {
        if size_of::<T>() == 8 || !has_float_parts() { return 1.0 / x; }
        let estimate = rcp_estimate(x);
        estimate * fmax(mad(-x, estimate, 2.0), 0.5)
    }

    pub fn rsqrt<T: Float>(x: T) -> T {
        if has_float_parts() {
            let mut estimate = rsqrt_estimate(x);
            if size_of::<T>() == 8 { estimate = refined_rsqrt(estimate, fmin(rsqrt_shortfall(x, estimate), 1.0)); }
            return mad(estimate * 0.5, fmin(rsqrt_shortfall(x, estimate), 1.0), estimate);
        }
        if size_of::<T>() == 8 || !has_fma() { return 1.0 / sqrt(x); }
        // This estimate takes a subnormal for zero. That of infinity needs a finite x to stay as it is.
        let estimate = rsqrt_estimate(x);
        let finite = T::from_bits(x.to_bits().min(T::MAX.to_bits()));
        let refined = refined_rsqrt(estimate, rsqrt_shortfall(finite, estimate));
        if coherent(x < T::MIN_POSITIVE) { 1.0 / sqrt(x) } else { refined }
    }
}

fn rsqrt_shortfall<T: Float>(x: T, estimate: T) -> T { mad(-(x * estimate), estimate, 1.0) }

// Newton's step doubles the digits that are right. One more term of the series triples them.
fn refined_rsqrt<T: Float>(estimate: T, shortfall: T) -> T { mad(estimate * shortfall, mad(shortfall, 0.375, 0.5), estimate) }
