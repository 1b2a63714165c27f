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
            let estimate = rsqrt_estimate(x);
            return refined_rsqrt(x, if size_of::<T>() == 4 { estimate } else { well_refined_rsqrt(x, estimate) });
        }
        if size_of::<T>() == 8 || !has_fma() { return 1.0 / sqrt(x); }
        let refined = well_refined_rsqrt(x, rsqrt_estimate(x));
        if x >= T::MIN_POSITIVE { refined } else { divided_rsqrt(x) }
    }
}

fn rsqrt_shortfall<T: Float>(x: T, estimate: T) -> T { fmin(mad(-x * estimate, estimate, 1.0), 1.0) }

// Doubles the digits that are right.
fn refined_rsqrt<T: Float>(x: T, estimate: T) -> T { mad(estimate * 0.5, rsqrt_shortfall(x, estimate), estimate) }

// Triples them, by one more term of the series.
fn well_refined_rsqrt<T: Float>(x: T, estimate: T) -> T {
    let shortfall = rsqrt_shortfall(x, estimate);
    mad(estimate * shortfall, mad(shortfall, 0.375, 0.5), estimate)
}

#[cold]
fn divided_rsqrt<T: Float>(x: T) -> T { 1.0 / sqrt(x) }
