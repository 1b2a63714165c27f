//! Float operations in terms of those that every instruction set has.

use crate::analysis::{Def, Defs};
use crate::ir::{Binary, Builder, Cast, Compare, FloatMode, Op, Scalar, Unary, Value};

pub fn float(b: &mut Builder, like: Value, number: f64) -> Value {
    b.constant(b.ty(like), b.ty(like).scalar.float_bits(number))
}

/// Adding a number so large that it has no fraction bits rounds to the nearest even integer.
pub fn round(b: &mut Builder, op: Unary, x: Value) -> Value {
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

/// A sum or a difference as one multiply-add, if a term is a product that may be fused.
pub fn contract(b: &mut Builder, defs: &Defs, op: Binary, terms: [Value; 2]) -> Option<Value> {
    let (side, product) = [0, 1].into_iter().find_map(|side| match defs.def(terms[side]) {
        Def::Inst(inst) if inst.op == Op::Binary(Binary::FMul) => {
            (inst.float != FloatMode::Strict).then_some((side, inst))
        }
        _ => None,
    })?;
    let mut signed = terms;
    signed[side] = product.args[0];
    if op == Binary::FSub {
        signed[1] = b.unary(Unary::FNeg, signed[1]);
    }
    let args = [signed[side], product.args[1], signed[1 - side]];
    Some(b.value(Op::MulAdd, &args, b.ty(terms[0])))
}

/// `x * y + z` of `f32`s, rounded once. The product is exact in an `f64`. The sum is then cut short
/// and made odd if it lost anything, so that it cannot land on a tie that the true sum is not on.
pub fn fuse(b: &mut Builder, singles: [Value; 3]) -> Value {
    let [x, y, z] = singles.map(|single| b.cast(Cast::FloatResize, single, Scalar::F64));
    let product = b.binary(Binary::FMul, x, y);
    let sum = b.binary(Binary::FAdd, product, z);
    let z_part = b.binary(Binary::FSub, sum, product);
    let product_part = b.binary(Binary::FSub, sum, z_part);
    let losses = [(product, product_part), (z, z_part)];
    let [first, second] = losses.map(|(whole, part)| b.binary(Binary::FSub, whole, part));
    let lost = b.binary(Binary::FAdd, first, second);

    let [bits, lost_bits] = [sum, lost].map(|double| b.cast(Cast::Bits, double, Scalar::I64));
    let signs = b.binary(Binary::Xor, bits, lost_bits);
    let is_too_large = b.binary_const(Binary::LShr, signs, 63);
    let cut = b.binary(Binary::Sub, bits, is_too_large);
    let odd = b.binary_const(Binary::Or, cut, 1);
    let odd = b.cast(Cast::Bits, odd, Scalar::F64);
    // Beside an infinity the loss is NaN.
    let (zero, size) = (float(b, lost, 0.0), b.unary(Unary::FAbs, lost));
    let is_inexact = b.compare(Compare::FLt, zero, size);
    let rounded = b.select(is_inexact, odd, sum);
    b.cast(Cast::FloatResize, rounded, Scalar::F32)
}

/// `min` or `max`. One instruction does for a `y` that `is_number`, as it gives `y` for any NaN.
pub fn extreme(b: &mut Builder, op: Binary, x: Value, y: Value, is_number: bool) -> Value {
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

pub fn saturate(b: &mut Builder, x: Value, to: Scalar, signed: bool) -> Value {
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

/// Halves a vector until one lane is left, so that the order is ours and not LLVM's.
pub fn reduce(b: &mut Builder, op: Binary, mut vector: Value) -> Value {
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
