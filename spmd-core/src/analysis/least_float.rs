//! Lower bounds of floats, such as a sum of squares and a small constant.

use super::Defs;
use crate::ir::{Binary, Cast, Op, Unary, Value};

/// Enough for the length of a vector of four, with something added.
const MAX_DEPTH: usize = 8;

/// A number from zero up that `value` is never below, though it may be NaN.
pub fn least_float(defs: &Defs, value: Value) -> Option<f64> {
    least_within(defs, value, MAX_DEPTH)
}

fn least_within(defs: &Defs, value: Value, depth: usize) -> Option<f64> {
    let least = |value| least_within(defs, value, depth.checked_sub(1)?);
    let constant = |value| {
        let number = defs.scalar(value).float(defs.constant(value)?);
        (number >= 0.0).then_some(number)
    };
    let product = |x, y| (x == y || least(x).and_then(|_| least(y)).is_some()).then_some(0.0f64);
    match defs.expression(value)? {
        (Op::Const(_), _) => constant(value),
        (Op::Unary(Unary::FAbs | Unary::Sqrt) | Op::Cast(Cast::UnsignedToFloat), _) => Some(0.0),
        (Op::Binary(Binary::FMul), &[x, y]) => product(x, y),
        // Rounding never takes a sum below a term that the other only adds to.
        (Op::Binary(Binary::FAdd), &[x, y]) => Some(least(x)?.max(least(y)?)),
        (Op::MulAdd, &[x, y, z]) => Some(product(x, y)?.max(least(z)?)),
        // Any other argument could be NaN, and be skipped.
        (Op::Binary(Binary::FMax), &[x, y]) => constant(y).or_else(|| constant(x)),
        _ => None,
    }
}
