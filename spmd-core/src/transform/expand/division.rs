//! Division of vectors of integers, which no instruction set has.

use super::lanes::lane_by_lane;
use crate::ir::{Binary, Builder, Cast, Compare, Scalar, Unary, Value};

/// What it takes to divide 32-bit numbers by one uniform number with a multiplication, by the
/// method of Granlund and Montgomery.
#[derive(Clone, Copy)]
pub struct Reciprocal {
    multiplier: Value,
    shifts: [Value; 2],
}

fn is_signed(op: Binary) -> bool {
    matches!(op, Binary::SDiv | Binary::SRem)
}

fn magnitude(b: &mut Builder, x: Value) -> Value {
    let negated = b.binary_const(Binary::Mul, x, u64::MAX);
    b.binary(Binary::SMax, x, negated)
}

impl Reciprocal {
    /// It does not trap, whatever the divisor, so it may be made as soon as that is known.
    pub fn new(b: &mut Builder, op: Binary, divisor: Value) -> Reciprocal {
        let is_signed = is_signed(op) && b.ty(divisor).scalar != Scalar::I64;
        let size = if is_signed { magnitude(b, divisor) } else { divisor };
        let size = b.resize(Cast::ZeroExtend, size, Scalar::I32);
        let size = b.binary_const(Binary::UMax, size, 1);
        let below = b.binary_const(Binary::Sub, size, 1);
        let (width, zeros) = (b.constant(Scalar::I32, 32), b.unary(Unary::LeadingZeros, below));
        let log = b.binary(Binary::Sub, width, zeros);

        let [wide_size, wide_log] =
            [size, log].map(|value| b.cast(Cast::ZeroExtend, value, Scalar::I64));
        let one = b.constant(Scalar::I64, 1);
        let power = b.binary(Binary::Shl, one, wide_log);
        let excess = b.binary(Binary::Sub, power, wide_size);
        let scaled = b.binary_const(Binary::Shl, excess, 32);
        let fraction = b.binary(Binary::UDiv, scaled, wide_size);
        let multiplier = b.binary(Binary::Add, fraction, one);
        Reciprocal {
            multiplier: b.cast(Cast::Truncate, multiplier, Scalar::I32),
            shifts: [Binary::UMin, Binary::USubSat].map(|op| b.binary_const(op, log, 1)),
        }
    }

    fn divide(self, b: &mut Builder, x: Value) -> Value {
        let lanes = b.ty(x).lanes.expect("it is a vector");
        let [multiplier, first, second] =
            [self.multiplier, self.shifts[0], self.shifts[1]].map(|value| b.splat(value, lanes));
        let high = b.binary(Binary::UMulHigh, x, multiplier);
        let rest = b.binary(Binary::Sub, x, high);
        let half = b.binary(Binary::LShr, rest, first);
        let sum = b.binary(Binary::Add, high, half);
        b.binary(Binary::LShr, sum, second)
    }
}

/// For lanes of up to 32 bits. `reciprocal` is that of `y`, if `y` is uniform.
pub fn divide(
    b: &mut Builder,
    op: Binary,
    [x, y]: [Value; 2],
    reciprocal: Option<Reciprocal>,
) -> Value {
    let quotient = match reciprocal.filter(|_| b.ty(x).scalar == Scalar::I32) {
        Some(reciprocal) if is_signed(op) => {
            let size = magnitude(b, x);
            let size = reciprocal.divide(b, size);
            let signs = b.binary(Binary::Xor, x, y);
            let sign = b.binary_const(Binary::AShr, signs, 31);
            let flipped = b.binary(Binary::Xor, size, sign);
            b.binary(Binary::Sub, flipped, sign)
        }
        Some(reciprocal) => reciprocal.divide(b, x),
        None => by_floats(b, op, x, y),
    };
    if matches!(op, Binary::UDiv | Binary::SDiv) {
        return quotient;
    }
    let multiple = b.binary(Binary::Mul, quotient, y);
    b.binary(Binary::Sub, x, multiple)
}

/// 64-bit lanes are divided as narrow ones if all of them fit 32 bits, as indices do.
pub fn divide_wide(
    b: &mut Builder,
    op: Binary,
    [x, y]: [Value; 2],
    reciprocal: Option<Reciprocal>,
    is_constant: bool,
    usize: Scalar,
) -> Value {
    let either = b.binary(Binary::Or, x, y);
    let high = b.binary_const(Binary::LShr, either, 32);
    let fits = b.compare_const(Compare::Eq, high, 0);
    let all_fit = b.reduce(Binary::And, fits);
    let by_words = |b: &mut Builder| {
        let [x, y] = [x, y].map(|value| b.cast(Cast::Truncate, value, Scalar::I32));
        let op =
            if matches!(op, Binary::UDiv | Binary::SDiv) { Binary::UDiv } else { Binary::URem };
        let narrow = divide(b, op, [x, y], reciprocal);
        b.cast(Cast::ZeroExtend, narrow, Scalar::I64)
    };
    // LLVM multiplies in place of dividing by a constant.
    b.choose(all_fit, by_words, |b| match is_constant {
        true => b.binary(op, x, y),
        false => {
            lane_by_lane(b, &[x, y], Scalar::I64, usize, |b, lane| b.binary(op, lane[0], lane[1]))
        }
    })
}

/// A quotient in a float with more digits than the integers never rounds up to a whole number.
fn by_floats(b: &mut Builder, op: Binary, x: Value, y: Value) -> Value {
    let scalar = b.ty(x).scalar;
    let (extend, to_float, to_int, float) = match (op, scalar) {
        (Binary::UDiv | Binary::URem, Scalar::I32) => {
            (Cast::ZeroExtend, Cast::UnsignedToFloat, Cast::FittingToUnsigned, Scalar::F64)
        }
        (_, Scalar::I32) => {
            (Cast::SignExtend, Cast::SignedToFloat, Cast::FittingToSigned, Scalar::F64)
        }
        (Binary::UDiv | Binary::URem, _) => {
            (Cast::ZeroExtend, Cast::SignedToFloat, Cast::FittingToSigned, Scalar::F32)
        }
        _ => (Cast::SignExtend, Cast::SignedToFloat, Cast::FittingToSigned, Scalar::F32),
    };
    let [dividend, divisor] = [x, y].map(|value| {
        let wide = b.resize(extend, value, Scalar::I32);
        b.cast(to_float, wide, float)
    });
    let exact = b.binary(Binary::FDiv, dividend, divisor);
    let wide = b.cast(to_int, exact, Scalar::I32);
    b.resize(extend, wide, scalar)
}
