// Exponentials: x = n ln 2 + r for a whole n, so e^x = 2^n e^r, and a polynomial gives e^r.

// A whole number, as a float and as the low bits of an integer.
struct Whole<T: Float> { value: T, bits: T::Unsigned }

impl<T: Float> Whole<T> {
    // A sum with this has a last place of one, and so is rounded to a whole number.
    const SHIFT: T = 1.5 * T::__two_to(T::__FRACTION_BITS as i32);
    // Powers of two below this keep any number from 1/256 to 4 normal.
    const MODERATE: T = (T::MAX_EXP - 10) as T;

    // Past a third of `SHIFT`, the result only has about the right value.
    fn nearest(x: T) -> Whole<T> { Whole::<T>::shifted(x + Whole::<T>::SHIFT) }
    fn nearest_product(x: T, y: T) -> Whole<T> { Whole::<T>::shifted(mad(x, y, Whole::<T>::SHIFT)) }
    fn shifted(sum: T) -> Whole<T> { Whole { value: sum - Whole::<T>::SHIFT, bits: sum.to_bits() } }

    fn is_moderate(self) -> bool { fabs(self.value) < Whole::<T>::MODERATE }
    // `x * 2^self` and `x / 2^self`, if `x` and the result are normal.
    fn raise(self, x: T) -> T { T::from_bits(x.to_bits() + (self.bits << T::__FRACTION_BITS)) }
    fn lower(self, x: T) -> T { T::from_bits(x.to_bits() - (self.bits << T::__FRACTION_BITS)) }

    // `x * 2^self`, for `x` from 1/256 to 4. Where the power is far out of range, `x` may be any
    // number but zero, or NaN, as reducing a huge argument leaves.
    fn scale(self, x: T) -> T {
        let positive = T::from_bits(umin(x.to_bits(), (4.0 as T).to_bits()));
        if has_float_parts() { return scale(positive, self.value); }
        let raised = self.raise(x);
        if self.is_moderate() { raised } else { scale_far(positive, self.value) }
    }
}

// Only the second step can round.
#[cold]
fn scale_far<T: Float>(x: T, exponent: T) -> T {
    let limit = 2.0 * Whole::<T>::MODERATE;
    let bounded = fmin(fmax(exponent, -limit), limit);
    let half = Whole::<T>::nearest_product(bounded, 0.5);
    let scaled = x * half.raise(1.0) * Whole::<T>::nearest(bounded - half.value).raise(1.0);
    let beyond = select(exponent < 0.0, 0.0, exponent * T::INFINITY);
    select(bounded == exponent, scaled, beyond)
}

// Gives n, and r in two parts, of which the first is exact.
fn reduce_by_ln_2<T: Float>(x: T) -> (Whole<T>, T, T) {
    let n = Whole::<T>::nearest_product(x, Consts::<T>::LOG2_E);
    (n, mad(n.value, -T::__LN_2[0], x), -T::__LN_2[1])
}

fn ln_2_multiple_and_rest<T: Float>(x: T) -> (Whole<T>, T) {
    let (n, head, step) = reduce_by_ln_2(x);
    (n, mad(n.value, step, head))
}

// n and e^r for a pair.
fn exp_of_pair<T: Float>(high: T, low: T) -> (Whole<T>, T) {
    let (n, head, step) = reduce_by_ln_2(high);
    (n, exp_of_reduced(head, mad(n.value, step, low)))
}

// e^r for an r in two parts. The leading term does not lose what their sum rounds away.
fn exp_of_reduced<T: Float>(head: T, tail: T) -> T {
    let r = head + tail;
    1.0 + (head + mad(r * r, polynomial(r, T::__EXP), tail))
}

// n and e^r.
fn exp_parts<T: Float>(x: T, is_rough: bool) -> (Whole<T>, T) {
    let (n, r) = ln_2_multiple_and_rest(x);
    let curve = if is_rough { polynomial(r, T::__EXP_FAST) } else { polynomial(r, T::__EXP) };
    (n, mad(mad(curve, r, 1.0), r, 1.0))
}

// e^x / 2, which overflows later than e^x does.
#[cold]
fn half_exp<T: Float>(x: T) -> T {
    let (n, near_one) = exp_parts(x, false);
    n.scale(near_one * 0.5)
}

// e^x - 1, and n. It holds if n is moderate, except for the sign of a zero.
fn moderate_exp_m1<T: Float>(x: T) -> (T, Whole<T>) {
    let (n, r) = ln_2_multiple_and_rest(x);
    let power = n.raise(1.0);
    (mad(power, mad(r * r, polynomial(r, T::__EXP_M1), r), power - 1.0), n)
}

impl<T: Float> T {
    // Past this, e^-x is nothing beside 1.
    const __SATURATED: T = T::MANTISSA_DIGITS as T;

    fn exp(self) -> T {
        let (n, near_one) = exp_parts(self, is_fast());
        n.scale(near_one)
    }

    fn exp2(self) -> T {
        let n = Whole::<T>::nearest(self);
        let r = self - n.value;
        n.scale(mad(polynomial(r, T::__EXP2), r, 1.0))
    }

    fn exp_m1(self) -> T {
        let (moderate, n) = moderate_exp_m1(select(self < -T::__SATURATED, -T::__SATURATED, self));
        let signed = copysign(moderate, self);
        if n.value < Whole::<T>::MODERATE { signed } else { 2.0 * half_exp(self) }
    }
}
