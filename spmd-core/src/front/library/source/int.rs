// Integers, `bool` and `char`. Overflow wraps, as in a release build.

impl<T: Int> T {
    const BITS: u32 = size_of::<T>() as u32 * 8;
    const MIN: T = if is_signed::<T>() { 1 << (T::BITS - 1) } else { 0 };
    const MAX: T = !T::MIN;

    fn count_ones(self) -> u32 { count_ones(self) as u32 }
    fn count_zeros(self) -> u32 { count_ones(!self) as u32 }
    fn leading_zeros(self) -> u32 { leading_zeros(self) as u32 }
    fn leading_ones(self) -> u32 { leading_zeros(!self) as u32 }
    fn trailing_zeros(self) -> u32 { trailing_zeros(self) as u32 }
    fn trailing_ones(self) -> u32 { trailing_zeros(!self) as u32 }
    fn rotate_left(self, count: u32) -> T { rotate_left(self, count as T) }
    fn rotate_right(self, count: u32) -> T { rotate_left(self, -count as T) }
    fn reverse_bits(self) -> T { reverse_bits(self) }
    fn swap_bytes(self) -> T { if T::BITS == 8 { self } else { swap_bytes(self) } }
    // Every target with a back end is little-endian.
    fn to_le(self) -> T { self }
    fn to_be(self) -> T { self.swap_bytes() }
    fn from_le(x: T) -> T { x }
    fn from_be(x: T) -> T { x.swap_bytes() }

    fn wrapping_add(self, y: T) -> T { self + y }
    fn wrapping_sub(self, y: T) -> T { self - y }
    fn wrapping_mul(self, y: T) -> T { self * y }
    fn wrapping_neg(self) -> T { -self }
    fn wrapping_shl(self, count: u32) -> T { self << count }
    fn wrapping_shr(self, count: u32) -> T { self >> count }
    fn wrapping_pow(self, exponent: u32) -> T { self.pow(exponent) }
    fn wrapping_div(self, y: T) -> T { self / self.__safe_divisor(y) }
    fn wrapping_rem(self, y: T) -> T { self % self.__safe_divisor(y) }
    fn wrapping_div_euclid(self, y: T) -> T { self.div_euclid(self.__safe_divisor(y)) }
    fn wrapping_rem_euclid(self, y: T) -> T { self.rem_euclid(self.__safe_divisor(y)) }

    fn __quotient_overflows(self, y: T) -> bool { is_signed::<T>() && (self == T::MIN) & (y == !0) }
    // Dividing `MIN` by 1 gives what dividing it by -1 wraps to.
    fn __safe_divisor(self, y: T) -> T {
        if is_signed::<T>() { select(self.__quotient_overflows(y), 1, y) } else { y }
    }
    fn __cannot_divide(self, y: T) -> bool { (y == 0) | self.__quotient_overflows(y) }

    fn overflowing_add(self, y: T) -> (T, bool) {
        let sum = self + y;
        (sum, if is_signed::<T>() { (sum ^ self) & (sum ^ y) < 0 } else { sum < self })
    }
    fn overflowing_sub(self, y: T) -> (T, bool) {
        let difference = self - y;
        (difference, if is_signed::<T>() { (self ^ y) & (self ^ difference) < 0 } else { self < y })
    }
    fn overflowing_mul(self, y: T) -> (T, bool) {
        let low = self * y;
        (
            low,
            if is_signed::<T>() {
                smul_high(self, y) != low >> (T::BITS - 1)
            } else {
                umul_high(self, y) != 0
            },
        )
    }
    fn overflowing_neg(self) -> (T, bool) { (0 as T).overflowing_sub(self) }
    fn overflowing_shl(self, count: u32) -> (T, bool) { (self << count, count >= T::BITS) }
    fn overflowing_shr(self, count: u32) -> (T, bool) { (self >> count, count >= T::BITS) }
    fn overflowing_div(self, y: T) -> (T, bool) {
        (self.wrapping_div(y), self.__quotient_overflows(y))
    }
    fn overflowing_rem(self, y: T) -> (T, bool) {
        (self.wrapping_rem(y), self.__quotient_overflows(y))
    }
    fn overflowing_div_euclid(self, y: T) -> (T, bool) {
        (self.wrapping_div_euclid(y), self.__quotient_overflows(y))
    }
    fn overflowing_rem_euclid(self, y: T) -> (T, bool) {
        (self.wrapping_rem_euclid(y), self.__quotient_overflows(y))
    }
    fn overflowing_pow(mut self, mut exponent: u32) -> (T, bool) {
        let (mut power, mut overflowed) = (1 as T, false);
        while exponent != 0 {
            let ((product, in_product), (square, in_square)) =
                (power.overflowing_mul(self), self.overflowing_mul(self));
            overflowed |= in_product & (exponent & 1 == 1) | in_square & (exponent > 1);
            (power, self, exponent) =
                (select(exponent & 1 == 1, product, power), square, exponent >> 1);
        }
        (power, overflowed)
    }

    fn checked_add(self, y: T) -> Option<T> { unless_overflowed(self.overflowing_add(y)) }
    fn checked_sub(self, y: T) -> Option<T> { unless_overflowed(self.overflowing_sub(y)) }
    fn checked_mul(self, y: T) -> Option<T> { unless_overflowed(self.overflowing_mul(y)) }
    fn checked_neg(self) -> Option<T> { unless_overflowed(self.overflowing_neg()) }
    fn checked_shl(self, count: u32) -> Option<T> { unless_overflowed(self.overflowing_shl(count)) }
    fn checked_shr(self, count: u32) -> Option<T> { unless_overflowed(self.overflowing_shr(count)) }
    fn checked_pow(self, exponent: u32) -> Option<T> {
        unless_overflowed(self.overflowing_pow(exponent))
    }
    fn checked_div(self, y: T) -> Option<T> {
        if self.__cannot_divide(y) { None } else { Some(self / y) }
    }
    fn checked_rem(self, y: T) -> Option<T> {
        if self.__cannot_divide(y) { None } else { Some(self % y) }
    }
    fn checked_div_euclid(self, y: T) -> Option<T> {
        if self.__cannot_divide(y) { None } else { Some(self.div_euclid(y)) }
    }
    fn checked_rem_euclid(self, y: T) -> Option<T> {
        if self.__cannot_divide(y) { None } else { Some(self.rem_euclid(y)) }
    }
    fn checked_ilog2(self) -> Option<u32> {
        select(self > 0, Some(T::BITS - 1 - self.leading_zeros()), None)
    }
    fn checked_ilog10(self) -> Option<u32> { self.checked_ilog(10) }
    fn checked_ilog(self, base: T) -> Option<u32> {
        if (self > 0) & (base > 1) { Some(self.ilog(base)) } else { None }
    }

    fn unbounded_shl(self, count: u32) -> T { select(count < T::BITS, self << count, 0) }
    fn unbounded_shr(self, count: u32) -> T {
        select(count < T::BITS, self >> count, self >> (T::BITS - 1) >> 1)
    }

    fn saturating_add(self, y: T) -> T {
        if is_signed::<T>() { sadd_sat(self, y) } else { uadd_sat(self, y) }
    }
    fn saturating_sub(self, y: T) -> T {
        if is_signed::<T>() { ssub_sat(self, y) } else { usub_sat(self, y) }
    }
    fn saturating_mul(self, y: T) -> T { saturated(self.overflowing_mul(y), self ^ y < 0) }
    fn saturating_div(self, y: T) -> T { saturated(self.overflowing_div(y), false) }
    fn saturating_pow(self, exponent: u32) -> T {
        saturated(self.overflowing_pow(exponent), (self < 0) & (exponent & 1 == 1))
    }

    fn pow(self, exponent: u32) -> T {
        // These fold away when the exponent is a literal.
        if exponent == 2 {
            self * self
        } else if exponent == 3 {
            self * self * self
        } else {
            power_by_squaring(self, 1, exponent)
        }
    }
    fn abs_diff(self, y: T) -> T::Unsigned { (self.max(y) - self.min(y)) as T::Unsigned }
    fn div_euclid(self, y: T) -> T {
        let quotient = self / y;
        if is_signed::<T>() {
            select(self - quotient * y < 0, select(y > 0, quotient - 1, quotient + 1), quotient)
        } else {
            quotient
        }
    }
    fn rem_euclid(self, y: T) -> T {
        let rest = self % y;
        if is_signed::<T>() { select(rest < 0, rest + select(y < 0, -y, y), rest) } else { rest }
    }
    fn midpoint(self, y: T) -> T {
        let rounded_down = ((self ^ y) >> 1) + (self & y);
        if is_signed::<T>() {
            rounded_down + ((rounded_down < 0) as T & (self ^ y))
        } else {
            rounded_down
        }
    }
    fn ilog2(self) -> u32 {
        assert!(self > 0, "argument of integer logarithm must be positive");
        T::BITS - 1 - self.leading_zeros()
    }
    fn ilog10(self) -> u32 { self.ilog(10) }
    fn ilog(mut self, base: T) -> u32 {
        assert!(base > 1, "base of integer logarithm must be at least 2");
        assert!(self > 0, "argument of integer logarithm must be positive");
        let mut logarithm = 0;
        while self >= base {
            (self, logarithm) = (self / base, logarithm + 1);
        }
        logarithm
    }
    fn isqrt(self) -> T {
        assert!(
            !is_signed::<T>() || self >= 0,
            "argument of integer square root cannot be negative"
        );
        // A root that is not whole stays clear of the next one that is, if the float has digits to spare.
        if size_of::<T>() <= 2 { return sqrt(self as f32) as T; }
        if size_of::<T>() == 4 { return sqrt(self as f64) as T; }
        // Only a 64-bit number can be rounded on the way, which puts the root off by one at most.
        let (square, root) = (self as u64, (sqrt(self as f64) as u64).min(0xffff_ffff));
        let root = root - (root * root > square) as u64;
        (root + (square - root * root > 2 * root) as u64) as T
    }
}

fn unless_overflowed<T>((value, overflowed): (T, bool)) -> Option<T> {
    select(overflowed, None, Some(value))
}

fn saturated<T: Int>((value, overflowed): (T, bool), is_negative: bool) -> T {
    select(overflowed, select(is_negative, T::MIN, T::MAX), value)
}

fn power_by_squaring<T: Number>(mut base: T, mut power: T, mut exponent: u32) -> T {
    while exponent != 0 {
        (power, base, exponent) =
            (select(exponent & 1 == 1, power * base, power), base * base, exponent >> 1);
    }
    power
}

impl<T: Signed> T {
    fn abs(self) -> T { smax(self, -self) }
    fn wrapping_abs(self) -> T { self.abs() }
    fn unsigned_abs(self) -> T::Unsigned { self.abs() as T::Unsigned }
    fn overflowing_abs(self) -> (T, bool) { (self.abs(), self == T::MIN) }
    fn checked_abs(self) -> Option<T> { unless_overflowed(self.overflowing_abs()) }
    fn saturating_abs(self) -> T { smax(self, self.saturating_neg()) }
    fn saturating_neg(self) -> T { ssub_sat(0, self) }
    fn signum(self) -> T { smin(smax(self, -1), 1) }
    fn is_positive(self) -> bool { self > 0 }
    fn is_negative(self) -> bool { self < 0 }
    fn cast_unsigned(self) -> T::Unsigned { self as T::Unsigned }
    fn checked_isqrt(self) -> Option<T> { if self < 0 { None } else { Some(self.isqrt()) } }

    fn wrapping_add_unsigned(self, y: T::Unsigned) -> T { self + y as T }
    fn wrapping_sub_unsigned(self, y: T::Unsigned) -> T { self - y as T }
    fn overflowing_add_unsigned(self, y: T::Unsigned) -> (T, bool) {
        (self + y as T, (self + y as T) < self)
    }
    fn overflowing_sub_unsigned(self, y: T::Unsigned) -> (T, bool) {
        (self - y as T, (self - y as T) > self)
    }
    fn checked_add_unsigned(self, y: T::Unsigned) -> Option<T> {
        unless_overflowed(self.overflowing_add_unsigned(y))
    }
    fn checked_sub_unsigned(self, y: T::Unsigned) -> Option<T> {
        unless_overflowed(self.overflowing_sub_unsigned(y))
    }
    fn saturating_add_unsigned(self, y: T::Unsigned) -> T {
        saturated(self.overflowing_add_unsigned(y), false)
    }
    fn saturating_sub_unsigned(self, y: T::Unsigned) -> T {
        saturated(self.overflowing_sub_unsigned(y), true)
    }
}

impl<T: Unsigned> T {
    fn cast_signed(self) -> T::Signed { self as T::Signed }
    fn is_power_of_two(self) -> bool { self ^ (self - 1) > self - 1 }
    fn next_power_of_two(self) -> T {
        select(self <= 1, 1, (T::MAX >> (self - 1).leading_zeros()) + 1)
    }
    fn checked_next_power_of_two(self) -> Option<T> {
        unless_overflowed((self.next_power_of_two(), self.next_power_of_two() == 0))
    }
    fn div_ceil(self, y: T) -> T {
        let quotient = self / y;
        quotient + (quotient * y != self) as T
    }
    fn next_multiple_of(self, y: T) -> T {
        let rest = self % y;
        select(rest == 0, self, self + (y - rest))
    }
    fn checked_next_multiple_of(self, y: T) -> Option<T> {
        let rest = self.checked_rem(y)?;
        self.checked_add(select(rest == 0, 0, y - rest))
    }
    fn is_multiple_of(self, y: T) -> bool { if y == 0 { self == 0 } else { self % y == 0 } }

    fn wrapping_add_signed(self, y: T::Signed) -> T { self + y as T }
    fn wrapping_sub_signed(self, y: T::Signed) -> T { self - y as T }
    fn overflowing_add_signed(self, y: T::Signed) -> (T, bool) {
        (self + y as T, ((self + y as T) < self) != (y < 0))
    }
    fn overflowing_sub_signed(self, y: T::Signed) -> (T, bool) {
        (self - y as T, (self < (y as T)) != (y < 0))
    }
    fn checked_add_signed(self, y: T::Signed) -> Option<T> {
        unless_overflowed(self.overflowing_add_signed(y))
    }
    fn checked_sub_signed(self, y: T::Signed) -> Option<T> {
        unless_overflowed(self.overflowing_sub_signed(y))
    }
    fn saturating_add_signed(self, y: T::Signed) -> T {
        saturated(self.overflowing_add_signed(y), y < 0)
    }
    fn saturating_sub_signed(self, y: T::Signed) -> T {
        saturated(self.overflowing_sub_signed(y), y >= 0)
    }
}

impl<T: Number> T {
    fn to_le_bytes(self) -> T::Bytes {
        let (mut bytes, bits): (T::Bytes, T::Unsigned) = (arbitrary(), same_bits(self));
        for at in 0..size_of::<T>() {
            bytes[at] = (bits >> (8 * at)) as u8;
        }
        bytes
    }
    fn from_le_bytes(bytes: T::Bytes) -> T {
        let mut bits: T::Unsigned = 0;
        for at in 0..size_of::<T>() {
            bits |= (bytes[at] as T::Unsigned) << (8 * at);
        }
        same_bits(bits)
    }
    fn to_ne_bytes(self) -> T::Bytes { self.to_le_bytes() }
    fn from_ne_bytes(bytes: T::Bytes) -> T { T::from_le_bytes(bytes) }
    fn to_be_bytes(self) -> T::Bytes {
        same_bits::<T, T::Unsigned>(self).swap_bytes().to_le_bytes()
    }
    fn from_be_bytes(bytes: T::Bytes) -> T {
        same_bits(<T::Unsigned>::from_le_bytes(bytes).swap_bytes())
    }
}

pub mod num {
    #[derive(Clone, Copy, Default, PartialEq, PartialOrd, Ord)]
    pub struct Wrapping<T>(T);

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct TryFromIntError(());

    impl<T: Int, U: Int> TryFrom<T> for U {
        type Error = TryFromIntError;
        fn try_from(x: T) -> Result<U, TryFromIntError> {
            select(
                (x as U as T == x) & (((x as U) < 0) == (x < 0)),
                Ok(x as U),
                Err(TryFromIntError(())),
            )
        }
    }
}

impl bool {
    fn then_some<T>(self, value: T) -> Option<T> { if self { Some(value) } else { None } }
    fn then<T>(self, make: impl FnOnce() -> T) -> Option<T> {
        if self { Some(make()) } else { None }
    }
    fn ok_or<E>(self, error: E) -> Result<(), E> { self.then_some(()).ok_or(error) }
    fn ok_or_else<E>(self, error: impl FnOnce() -> E) -> Result<(), E> {
        self.then_some(()).ok_or_else(error)
    }
}

trait Ascii {}
impl Ascii for u8 {}
impl Ascii for char {}

impl<T: Ascii> T {
    fn __within(self, first: char, last: char) -> bool {
        self as u32 - first as u32 <= last as u32 - first as u32
    }
    fn is_ascii(&self) -> bool { self.__within('\0', '\x7f') }
    fn is_ascii_digit(&self) -> bool { self.__within('0', '9') }
    fn is_ascii_lowercase(&self) -> bool { self.__within('a', 'z') }
    fn is_ascii_uppercase(&self) -> bool { self.__within('A', 'Z') }
    fn is_ascii_alphabetic(&self) -> bool { self.is_ascii_lowercase() | self.is_ascii_uppercase() }
    fn is_ascii_alphanumeric(&self) -> bool { self.is_ascii_alphabetic() | self.is_ascii_digit() }
    fn is_ascii_hexdigit(&self) -> bool {
        self.is_ascii_digit() | self.__within('a', 'f') | self.__within('A', 'F')
    }
    fn is_ascii_graphic(&self) -> bool { self.__within('!', '~') }
    fn is_ascii_punctuation(&self) -> bool {
        self.is_ascii_graphic() & !self.is_ascii_alphanumeric()
    }
    fn is_ascii_control(&self) -> bool { self.is_ascii() & !self.__within(' ', '~') }
    fn is_ascii_whitespace(&self) -> bool {
        matches!(*self as char, ' ' | '\t' | '\n' | '\x0c' | '\r')
    }
    fn to_ascii_lowercase(&self) -> T {
        select(self.is_ascii_uppercase(), (*self as u8 + 32) as T, *self)
    }
    fn to_ascii_uppercase(&self) -> T {
        select(self.is_ascii_lowercase(), (*self as u8 - 32) as T, *self)
    }
    fn make_ascii_lowercase(&mut self) { *self = self.to_ascii_lowercase(); }
    fn make_ascii_uppercase(&mut self) { *self = self.to_ascii_uppercase(); }
    fn eq_ignore_ascii_case(&self, other: &T) -> bool {
        self.to_ascii_lowercase() == other.to_ascii_lowercase()
    }
}

impl char {
    const MIN: char = '\0';
    const MAX: char = '\u{10ffff}';
    const REPLACEMENT_CHARACTER: char = '\u{fffd}';
    const MAX_LEN_UTF8: usize = 4;
    const MAX_LEN_UTF16: usize = 2;

    fn from_u32(code: u32) -> Option<char> {
        select((code < 0xd800) | (code - 0xe000 < 0x10_2000), Some(code as char), None)
    }
    fn from_digit(digit: u32, radix: u32) -> Option<char> {
        assert!(radix <= 36, "from_digit: radix is too high (maximum 36)");
        select(
            digit < radix,
            Some((digit + select(digit < 10, '0' as u32, 'a' as u32 - 10)) as char),
            None,
        )
    }
    fn to_digit(self, radix: u32) -> Option<u32> {
        assert!(
            radix - 2 <= 34,
            "to_digit: invalid radix -- radix must be in the range 2 to 36 inclusive"
        );
        let digit = select(
            self.is_ascii_digit(),
            self as u32 - '0' as u32,
            (self as u32 | 32) - 'a' as u32 + 10,
        );
        select(self.is_ascii_alphanumeric() & (digit < radix), Some(digit), None)
    }
    fn is_digit(self, radix: u32) -> bool { self.to_digit(radix).is_some() }
    fn len_utf8(self) -> usize {
        1 + (self > '\x7f') as usize + (self > '\u{7ff}') as usize + (self > '\u{ffff}') as usize
    }
    fn len_utf16(self) -> usize { 1 + (self > '\u{ffff}') as usize }
}
