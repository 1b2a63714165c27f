//! Spells out the operations that LLVM would make a library call, or a loop over lanes.

use rustc_hash::FxHashMap;

use crate::ir::{Binary, Builder, Cast, Compare, FloatMode, Function, Op, Scalar, Unary, Value};
use crate::isa::Isa;

pub fn expand(function: &mut Function, isa: Isa) {
    let mut constants = FxHashMap::default();
    function.rewrite(|b, inst| {
        // Reassociation would fold the tricks here away.
        b.float = FloatMode::Strict;
        let Some(&result) = inst.results.first() else { return b.push(inst) };
        let ty = b.ty(result);
        let value = match (inst.op, inst.args.as_slice()) {
            (
                Op::Unary(op @ (Unary::Floor | Unary::Ceil | Unary::Trunc | Unary::RoundEven)),
                &[x],
            ) if !isa.rounds => round(b, op, x),
            (Op::Cast(op @ (Cast::FloatToSigned | Cast::FloatToUnsigned)), &[x]) => {
                saturate(b, x, ty.scalar, op == Cast::FloatToSigned)
            }
            (Op::Binary(op @ (Binary::FMin | Binary::FMax)), &[x, y]) => {
                let infinity = ty.scalar.float_bits(f64::INFINITY);
                let is_number =
                    constants.get(&y).is_some_and(|bits| bits & !ty.scalar.sign_bit() <= infinity);
                extreme(b, op, x, y, is_number)
            }
            (Op::Binary(op), &[x, y])
                if op.divides()
                    && ty.is_vector()
                    && ty.scalar.bits() <= 32
                    && !constants.contains_key(&y) =>
            {
                divide(b, op, x, y)
            }
            (Op::Reduce(op), &[vector]) if op.takes_floats() || op == Binary::UAddSat => {
                reduce(b, op, vector)
            }
            (op, _) => {
                if let Op::Const(bits) = op {
                    constants.insert(result, bits);
                }
                return b.push(inst);
            }
        };
        b.redefine(result, value);
    });
}

fn float(b: &mut Builder, like: Value, number: f64) -> Value {
    b.constant(b.ty(like), b.ty(like).scalar.float_bits(number))
}

/// Adding a number so large that it has no fraction bits rounds to the nearest even integer.
fn round(b: &mut Builder, op: Unary, x: Value) -> Value {
    let digits =
        if b.ty(x).scalar == Scalar::F32 { f32::MANTISSA_DIGITS } else { f64::MANTISSA_DIGITS };
    let (large, one) = (float(b, x, (1u64 << (digits - 1)) as f64), float(b, x, 1.0));
    let size = b.unary(Unary::FAbs, x);
    let shifted = b.binary(Binary::FAdd, size, large);
    let nearest_size = b.binary(Binary::FSub, shifted, large);
    let nearest = b.binary(Binary::CopySign, nearest_size, x);
    let mut correct = |value, (less, greater), step| {
        let (overshot, corrected) =
            (b.compare(Compare::FLt, less, greater), b.binary(step, value, one));
        b.select(overshot, corrected, value)
    };
    let whole = match op {
        Unary::Floor => correct(nearest, (x, nearest), Binary::FSub),
        Unary::Ceil => correct(nearest, (nearest, x), Binary::FAdd),
        Unary::Trunc => correct(nearest_size, (size, nearest_size), Binary::FSub),
        _ => nearest,
    };
    let (whole, has_fraction) =
        (b.binary(Binary::CopySign, whole, x), b.compare(Compare::FLt, size, large));
    b.select(has_fraction, whole, x)
}

/// `min` or `max`. One instruction does for a `y` that `is_number`, as it gives `y` for any NaN.
fn extreme(b: &mut Builder, op: Binary, x: Value, y: Value, is_number: bool) -> Value {
    let beats = if op == Binary::FMin {
        b.compare(Compare::FLt, x, y)
    } else {
        b.compare(Compare::FLt, y, x)
    };
    let chosen = b.select(beats, x, y);
    if is_number {
        return chosen;
    }
    let is_nan = b.compare(Compare::FNe, y, y);
    b.select(is_nan, x, chosen)
}

fn saturate(b: &mut Builder, x: Value, to: Scalar, signed: bool) -> Value {
    let max = if signed { to.sign_bit() - 1 } else { to.ones() };
    let least = float(b, x, if signed { -(to.sign_bit() as f64) } else { 0.0 });
    let raised = extreme(b, Binary::FMax, x, least, true);
    let converted = if to.bits() < 32 {
        let most = float(b, x, max as f64);
        let clamped = extreme(b, Binary::FMin, raised, most, true);
        let wide = b.cast(Cast::FittingToSigned, clamped, Scalar::I32);
        b.cast(Cast::Truncate, wide, to)
    } else {
        let fitting = b.cast(
            if signed { Cast::FittingToSigned } else { Cast::FittingToUnsigned },
            raised,
            to,
        );
        let (past_max, max) =
            (float(b, x, (u128::from(max) + 1) as f64), b.constant(b.ty(fitting), max));
        let overflows = b.compare(Compare::FLe, past_max, x);
        b.select(overflows, max, fitting)
    };
    if !signed {
        return converted;
    }
    let (is_number, zero) = (b.compare(Compare::FEq, x, x), b.constant(b.ty(converted), 0));
    b.select(is_number, converted, zero)
}

/// A quotient in a float with more digits than the integers never rounds up to a whole number.
fn divide(b: &mut Builder, op: Binary, x: Value, y: Value) -> Value {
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
    let quotient = b.resize(extend, wide, scalar);
    if matches!(op, Binary::UDiv | Binary::SDiv) {
        return quotient;
    }
    let multiple = b.binary(Binary::Mul, quotient, y);
    b.binary(Binary::Sub, x, multiple)
}

/// Halves a vector until one lane is left, so that the order is ours and not LLVM's.
fn reduce(b: &mut Builder, op: Binary, mut vector: Value) -> Value {
    while let Some(lanes @ 2..) = b.ty(vector).lanes {
        let (low, high) =
            (b.shuffle(&[vector], 0..lanes / 2), b.shuffle(&[vector], lanes / 2..lanes));
        vector = if let Binary::FMin | Binary::FMax = op {
            extreme(b, op, low, high, false)
        } else {
            b.binary(op, low, high)
        };
    }
    let first = b.constant(Scalar::I32, 0);
    b.value(Op::Extract, &[vector, first], b.ty(vector).scalar)
}
