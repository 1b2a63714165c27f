// The methods of numbers, `bool` and `char` that few kernels call.

impl<T: Int> T {
    fn min_value() -> T { T::MIN }
    fn max_value() -> T { T::MAX }

    fn isolate_lowest_one(self) -> T { self & self.wrapping_neg() }
    fn isolate_highest_one(self) -> T {
        self & ((1 as T::Unsigned) << (T::BITS - 1)).wrapping_shr(self.leading_zeros()) as T
    }
    fn lowest_one(self) -> Option<u32> { select(self != 0, Some(self.trailing_zeros()), None) }
    fn highest_one(self) -> Option<u32> {
        select(self != 0, Some(T::BITS - 1 - self.leading_zeros()), None)
    }

    fn strict_add(self, y: T) -> T { strictly(self.overflowing_add(y), "add") }
    fn strict_sub(self, y: T) -> T { strictly(self.overflowing_sub(y), "subtract") }
    fn strict_mul(self, y: T) -> T { strictly(self.overflowing_mul(y), "multiply") }
    fn strict_pow(self, exponent: u32) -> T {
        strictly(self.overflowing_pow(exponent), "exponentiate")
    }
    fn strict_neg(self) -> T { strictly(self.overflowing_neg(), "negate") }
    fn strict_shl(self, count: u32) -> T { strictly(self.overflowing_shl(count), "shift left") }
    fn strict_shr(self, count: u32) -> T { strictly(self.overflowing_shr(count), "shift right") }
    // Division checks for overflow in every profile.
    fn strict_div(self, y: T) -> T { self / y }
    fn strict_rem(self, y: T) -> T { self % y }
    fn strict_div_euclid(self, y: T) -> T { self.div_euclid(y) }
    fn strict_rem_euclid(self, y: T) -> T { self.rem_euclid(y) }

    fn unchecked_add(self, y: T) -> T { self + y }
    fn unchecked_sub(self, y: T) -> T { self - y }
    fn unchecked_mul(self, y: T) -> T { self * y }
    fn unchecked_shl(self, count: u32) -> T { self << count }
    fn unchecked_shr(self, count: u32) -> T { self >> count }
}

fn strictly<T>((value, overflowed): (T, bool), verb: &str) -> T {
    assert!(!overflowed, "attempt to {verb} with overflow");
    value
}

impl<T: Signed> T {
    fn strict_abs(self) -> T { strictly(self.overflowing_abs(), "negate") }
    fn strict_add_unsigned(self, y: T::Unsigned) -> T {
        strictly(self.overflowing_add_unsigned(y), "add")
    }
    fn strict_sub_unsigned(self, y: T::Unsigned) -> T {
        strictly(self.overflowing_sub_unsigned(y), "subtract")
    }
    fn unchecked_neg(self) -> T { -self }
}

impl<T: Unsigned> T {
    fn bit_width(self) -> u32 { T::BITS - self.leading_zeros() }
    fn strict_add_signed(self, y: T::Signed) -> T {
        strictly(self.overflowing_add_signed(y), "add")
    }
    fn strict_sub_signed(self, y: T::Signed) -> T {
        strictly(self.overflowing_sub_signed(y), "subtract")
    }
    fn checked_signed_diff(self, y: T) -> Option<T::Signed> {
        let difference = (self - y) as T::Signed;
        unless_overflowed((difference, (difference < 0) != (self < y)))
    }

    fn carrying_add(self, y: T, carry: bool) -> (T, bool) {
        let (partial, sum) = (self + y, self + y + carry as T);
        (sum, (partial < self) | (sum < partial))
    }
    fn borrowing_sub(self, y: T, borrow: bool) -> (T, bool) {
        (self - y - borrow as T, (self < y) | (self - y < (borrow as T)))
    }
    fn carrying_mul(self, y: T, carry: T) -> (T, T) {
        let (low, carried) = (self * y).overflowing_add(carry);
        (low, umul_high(self, y) + carried as T)
    }
    fn carrying_mul_add(self, y: T, carry: T, addend: T) -> (T, T) {
        let (partial, high) = self.carrying_mul(y, carry);
        let (low, carried) = partial.overflowing_add(addend);
        (low, high + carried as T)
    }
}

impl<T: Float> T {
    fn classify(self) -> FpCategory {
        category(self.is_nan(), self.is_infinite(), self.is_normal(), self == 0.0)
    }
    fn abs_sub(self, y: T) -> T { select(self <= y, 0.0, self - y) }
    fn to_int_unchecked<I: Int>(self) -> I { self as I }

    // These allow any rearrangement, and so also none.
    fn algebraic_add(self, y: T) -> T { self + y }
    fn algebraic_sub(self, y: T) -> T { self - y }
    fn algebraic_mul(self, y: T) -> T { self * y }
    fn algebraic_div(self, y: T) -> T { self / y }
    fn algebraic_rem(self, y: T) -> T { self % y }
}

impl bool {
    fn toggle(&mut self) { *self = !*self }
}

impl char {
    fn from_u32_unchecked(code: u32) -> char { code as char }
    fn is_control(self) -> bool { (self < ' ') | self.__within('\x7f', '\u{9f}') }
    fn is_whitespace(self) -> bool {
        self.__within('\t', '\r')
            | self.__within('\u{2000}', '\u{200a}')
            | matches!(self, ' ' | '\u{85}' | '\u{a0}' | '\u{1680}' | '\u{2028}' | '\u{2029}')
            | matches!(self, '\u{202f}' | '\u{205f}' | '\u{3000}')
    }
}
