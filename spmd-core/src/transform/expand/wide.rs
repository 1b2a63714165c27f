//! Conversions between floats and 64-bit lanes, which few instruction sets have.

use super::float::{extreme, float};
use crate::ir::{Binary, Builder, Cast, Compare, Scalar, Unary, Value};

const FRACTION_BITS: u64 = f64::MANTISSA_DIGITS as u64 - 1;

/// The bits of a 64-bit integer that an `f64` may have no room for.
const SPARE_BITS: u64 = 63 - FRACTION_BITS;

fn two_to(power: u32) -> f64 {
    (1u128 << power) as f64
}

pub fn to_float(b: &mut Builder, x: Value, is_signed: bool, to: Scalar) -> Value {
    if to == Scalar::F64 {
        return to_double(b, x, is_signed);
    }
    let fits = fits_signed(b, x, is_signed, 32);
    let all_fit = b.reduce(Binary::And, fits);
    let by_words = |b: &mut Builder| {
        let narrow = b.cast(Cast::Truncate, x, Scalar::I32);
        b.cast(Cast::SignedToFloat, narrow, to)
    };
    // To round only once, a number that an `f64` cannot hold is cut short, and made odd if it lost anything.
    b.choose(all_fit, by_words, |b| {
        let spare = (1 << SPARE_BITS) - 1;
        let lost = b.binary_const(Binary::And, x, spare);
        let carry = b.binary_const(Binary::Add, lost, spare);
        let odd = b.binary(Binary::Or, x, carry);
        let cut = b.binary_const(Binary::And, odd, !spare);
        let is_exact = fits_signed(b, x, is_signed, f64::MANTISSA_DIGITS.into());
        let exact = b.select(is_exact, x, cut);
        let double = to_double(b, exact, is_signed);
        b.cast(Cast::FloatResize, double, to)
    })
}

/// Whether a signed integer of so many bits holds `x`.
fn fits_signed(b: &mut Builder, x: Value, is_signed: bool, bits: u64) -> Value {
    let biased = b.binary_const(Binary::Add, x, u64::from(is_signed) << (bits - 1));
    let high = b.binary_const(Binary::LShr, biased, bits - u64::from(!is_signed));
    b.compare_const(Compare::Eq, high, 0)
}

/// Each half becomes the fraction of a large float. Only their final sum rounds.
fn to_double(b: &mut Builder, x: Value, is_signed: bool) -> Value {
    let (low_unit, high_unit) = (two_to(52), two_to(84));
    let high = b.binary_const(Binary::LShr, x, 32);
    let high = b.binary_const(Binary::Xor, high, high_unit.to_bits() | u64::from(is_signed) << 31);
    let low = b.binary_const(Binary::And, x, u32::MAX.into());
    let low = b.binary_const(Binary::Or, low, low_unit.to_bits());
    let [high, low] = [high, low].map(|half| b.cast(Cast::Bits, half, Scalar::F64));
    let excess = float(b, high, high_unit + low_unit + if is_signed { two_to(63) } else { 0.0 });
    let high = b.binary(Binary::FSub, high, excess);
    b.binary(Binary::FAdd, high, low)
}

/// As `as` does. Most numbers fit 32 bits, and indices always do.
pub fn to_int(b: &mut Builder, x: Value, is_signed: bool) -> Value {
    let (zero, limit) = (float(b, x, 0.0), float(b, x, two_to(31)));
    let raised = if is_signed { x } else { extreme(b, Binary::FMax, x, zero, true) };
    let size = b.unary(Unary::FAbs, raised);
    let fits = b.compare(Compare::FLt, size, limit);
    let all_fit = b.reduce(Binary::And, fits);
    let by_words = |b: &mut Builder| {
        let narrow = b.cast(Cast::FittingToSigned, raised, Scalar::I32);
        b.cast(Cast::SignExtend, narrow, Scalar::I64)
    };
    b.choose(all_fit, by_words, |b| {
        let is_double = b.ty(x).scalar == Scalar::F64;
        let double =
            if is_double { raised } else { b.cast(Cast::FloatResize, raised, Scalar::F64) };
        by_shifts(b, double, is_signed)
    })
}

/// Shifts the digits of an `f64` by its exponent. Unless `is_signed`, it is not below zero.
fn by_shifts(b: &mut Builder, x: Value, is_signed: bool) -> Value {
    let (bits, size) = (b.cast(Cast::Bits, x, Scalar::I64), b.unary(Unary::FAbs, x));
    let fraction = b.binary_const(Binary::Shl, bits, SPARE_BITS);
    let digits = b.binary_const(Binary::Or, fraction, 1 << 63);
    // The count is taken modulo 64, which drops the sign.
    let (ty, exponent) = (b.ty(bits), b.binary_const(Binary::LShr, bits, FRACTION_BITS));
    let unshifted = b.constant(ty, two_to(63).to_bits() >> FRACTION_BITS);
    let count = b.binary(Binary::Sub, unshifted, exponent);
    let mut whole = b.binary(Binary::LShr, digits, count);
    let mut extreme = b.constant(ty, u64::MAX >> u32::from(is_signed));
    if is_signed {
        let sign = b.binary_const(Binary::AShr, bits, 63);
        let flipped = b.binary(Binary::Xor, whole, sign);
        (whole, extreme) =
            (b.binary(Binary::Sub, flipped, sign), b.binary(Binary::Xor, extreme, sign));
    }
    // NaN reaches neither.
    let [is_one_or_more, overflows] = [0, 64 - u32::from(is_signed)].map(|power| {
        let least = float(b, x, two_to(power));
        b.compare(Compare::FLe, least, size)
    });
    let (saturated, zero) = (b.select(overflows, extreme, whole), b.constant(ty, 0));
    b.select(is_one_or_more, saturated, zero)
}
