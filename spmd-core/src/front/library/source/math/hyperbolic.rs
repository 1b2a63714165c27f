// The hyperbolic functions and their inverses.

// sinh or cosh of n ln 2 + r, by the rules for a sum.
fn hyperbolic_wave<T: Float>(size: T, is_cosine: bool) -> T {
    let (n, r) = ln_2_multiple_and_rest(size);
    let (sinh_n, cosh_n) = (n.raise(0.5) - n.lower(0.5), n.raise(0.5) + n.lower(0.5));
    let (own, other) = select(is_cosine, (cosh_n, sinh_n), (sinh_n, cosh_n));
    let square = r * r;
    let sinh_r = mad(r * square, polynomial(square, T::__SINH), r);
    let moderate = own + mad(other, sinh_r, own * square * polynomial(square, T::__COSH));
    if n.value < Whole::<T>::MODERATE { moderate } else { half_exp(size) }
}

// asinh and acosh, where the square of x swamps 1. It is NaN below 1.
#[cold]
fn ln_of_twice<T: Float>(x: T) -> T { select(x >= 1.0, x.ln() + Consts::<T>::LN_2, T::NAN) }

impl<T: Float> T {
    // Squares stay finite below this.
    const __SQUARABLE: T = T::__two_to(T::MAX_EXP / 2 - 1);

    fn sinh(self) -> T { copysign(hyperbolic_wave(fabs(self), false), self) }
    fn cosh(self) -> T { hyperbolic_wave(fabs(self), true) }

    fn tanh(self) -> T {
        let twice = fabs(self) + fabs(self);
        let (above_one, _) = moderate_exp_m1(select(twice > T::__SATURATED, T::__SATURATED, twice));
        copysign(above_one / (above_one + 2.0), self)
    }

    fn asinh(self) -> T {
        let size = fabs(self);
        // sqrt(x^2 + 1) - 1 is taken as a quotient, in which nothing cancels.
        let moderate = mad(size, size / (1.0 + sqrt(mad(size, size, 1.0))), size).__ln_1p();
        copysign(if size < T::__SQUARABLE { moderate } else { ln_of_twice(size) }, self)
    }

    fn acosh(self) -> T {
        let above = self - 1.0;
        let moderate = (above + sqrt(mad(above, above, above + above))).__ln_1p();
        if (above >= 0.0) & (self < T::__SQUARABLE) { moderate } else { ln_of_twice(self) }
    }

    fn atanh(self) -> T {
        let size = fabs(self);
        ((size + size) / (1.0 - size)).__ln_1p() * copysign(0.5, self)
    }
}
