// The error function and its complement.

impl<T: Float> T {
    fn __erf(x: T) -> T {
        let near_zero = mad(x, polynomial(x * x, T::__ERF), x);
        if fabs(x) <= 1.0 { near_zero } else {
            // Only a sixth of the error of the tail reaches the result, so this one is rough.
            let size = select(fabs(x) > 6.0, 6.0, fabs(x));
            let (n, near_one) = exp_parts(-size * size, false);
            let (pivot, bell) = (T::__ERFC_PIVOT, near_one * n.raise(1.0));
            let curve = polynomial((size - pivot) / (size + pivot), T::__ERFC);
            copysign(1.0 - mad(bell, curve, bell) / mad(size, 2.0, 1.0), x)
        }
    }

    fn __erfc(x: T) -> T {
        let tail = upper_tail(select(fabs(x) > T::__ERFC_END, T::__ERFC_END, fabs(x)));
        select(x < 0.0, 2.0 - tail, tail)
    }
}

// erfc x = e^(-x^2) (1 + p(q)) / (1 + 2 x), where q = (x - k) / (x + k). One reciprocal serves for
// both quotients, and each is then corrected by its residual.
fn upper_tail<T: Float>(x: T) -> T {
    let (square, square_low) = exact_product(x, x);
    let (n, bell) = exp_of_pair(-square, -square_low);
    let pivot = T::__ERFC_PIVOT;
    let (shifted, divisor) = (x + pivot, mad(x, 2.0, 1.0));
    let inverse = 1.0 / (shifted * divisor);
    let (over_shifted, over_divisor) = (inverse * divisor, inverse * shifted);

    let rough = (x - pivot) * over_shifted;
    let q = mad(mad(-rough, x, mad(rough + 1.0, -pivot, x)), over_shifted, rough);
    let curve = polynomial(q, T::__ERFC);
    let rough = mad(bell, curve, bell) * over_divisor;
    let lacking = mad(bell, curve, mad(-rough, x + x, bell - rough));
    n.scale(mad(lacking, over_divisor, rough))
}
