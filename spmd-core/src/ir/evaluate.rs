//! What arithmetic gives for constants: the definition that folding and LLVM both have to meet.

use super::{Binary, Cast, Compare, Op, Scalar, Unary};

/// The bits of the result, for arguments of type `from`. `None` if `op` is not arithmetic, or traps.
pub fn evaluate(op: Op, from: Scalar, to: Scalar, args: &[u64]) -> Option<u64> {
    let bits = match (op, args) {
        (Op::Cast(op), &[x]) => cast(op, from, to, x)?,
        (Op::Compare(op), &[x, y]) => compare(op, from, x, y).into(),
        _ if from == Scalar::F32 => evaluate_f32(op, args)?,
        _ if from == Scalar::F64 => evaluate_f64(op, args)?,
        (Op::Unary(op), &[x]) => int_unary(op, from, x)?,
        (Op::Binary(op), &[x, y]) => int_binary(op, from, x, y)?,
        _ => return None,
    };
    Some(bits & to.ones())
}

fn signed_limits(scalar: Scalar) -> (i64, i64) {
    (scalar.signed(scalar.sign_bit()), scalar.signed(scalar.sign_bit() - 1))
}

fn cast(op: Cast, from: Scalar, to: Scalar, x: u64) -> Option<u64> {
    let (min, max) = signed_limits(to);
    Some(match (op, to) {
        (Cast::Truncate | Cast::ZeroExtend | Cast::Bits, _) => x,
        (Cast::SignExtend, _) => from.signed(x).cast_unsigned(),
        (Cast::FloatToUnsigned | Cast::FittingToUnsigned, _) => {
            (from.float(x) as u64).min(to.ones())
        }
        (Cast::FloatToSigned | Cast::FittingToSigned, _) => {
            (from.float(x) as i64).clamp(min, max).cast_unsigned()
        }
        // By way of `f64` these would round twice.
        (Cast::UnsignedToFloat, Scalar::F32) => (x as f32).to_bits().into(),
        (Cast::SignedToFloat, Scalar::F32) => (from.signed(x) as f32).to_bits().into(),
        (Cast::UnsignedToFloat, _) => (x as f64).to_bits(),
        (Cast::SignedToFloat, _) => (from.signed(x) as f64).to_bits(),
        (Cast::FloatResize, _) => to.float_bits(from.float(x)),
        (Cast::Address | Cast::FromHalf | Cast::ToHalf, _) => return None,
    })
}

fn compare(op: Compare, scalar: Scalar, x: u64, y: u64) -> bool {
    match op {
        Compare::Eq => x == y,
        Compare::Ne => x != y,
        Compare::ULt => x < y,
        Compare::ULe => x <= y,
        Compare::SLt => scalar.signed(x) < scalar.signed(y),
        Compare::SLe => scalar.signed(x) <= scalar.signed(y),
        Compare::FEq => scalar.float(x) == scalar.float(y),
        Compare::FNe => scalar.float(x) != scalar.float(y),
        Compare::FLt => scalar.float(x) < scalar.float(y),
        Compare::FLe => scalar.float(x) <= scalar.float(y),
    }
}

fn int_unary(op: Unary, scalar: Scalar, x: u64) -> Option<u64> {
    let unused = 64 - scalar.bits();
    Some(match op {
        Unary::Not => !x,
        Unary::CountOnes => x.count_ones().into(),
        Unary::LeadingZeros => (x.leading_zeros() - unused).into(),
        Unary::TrailingZeros => x.trailing_zeros().min(scalar.bits()).into(),
        Unary::SwapBytes => x.swap_bytes() >> unused,
        Unary::ReverseBits => x.reverse_bits() >> unused,
        _ => return None,
    })
}

fn int_binary(op: Binary, scalar: Scalar, x: u64, y: u64) -> Option<u64> {
    let bits = scalar.bits();
    let count = (y % u64::from(bits)) as u32;
    let (sx, sy) = (scalar.signed(x), scalar.signed(y));
    let (min, max) = signed_limits(scalar);
    Some(match op {
        Binary::Add => x.wrapping_add(y),
        Binary::Sub => x.wrapping_sub(y),
        Binary::Mul => x.wrapping_mul(y),
        Binary::UDiv => x.checked_div(y)?,
        Binary::URem => x.checked_rem(y)?,
        Binary::SDiv => sx.checked_div(sy)?.cast_unsigned(),
        Binary::SRem => sx.checked_rem(sy)?.cast_unsigned(),
        Binary::And => x & y,
        Binary::Or => x | y,
        Binary::Xor => x ^ y,
        Binary::Shl => x << count,
        Binary::LShr => x >> count,
        Binary::AShr => (sx >> count).cast_unsigned(),
        Binary::RotateLeft => x << count | x >> ((bits - count) % bits),
        Binary::UMin => x.min(y),
        Binary::UMax => x.max(y),
        Binary::SMin => sx.min(sy).cast_unsigned(),
        Binary::SMax => sx.max(sy).cast_unsigned(),
        Binary::UAddSat => x.saturating_add(y).min(scalar.ones()),
        Binary::USubSat => x.saturating_sub(y),
        Binary::SAddSat => sx.saturating_add(sy).clamp(min, max).cast_unsigned(),
        Binary::SSubSat => sx.saturating_sub(sy).clamp(min, max).cast_unsigned(),
        Binary::UMulHigh => ((u128::from(x) * u128::from(y)) >> bits) as u64,
        Binary::SMulHigh => ((i128::from(sx) * i128::from(sy)) >> bits) as u64,
        _ => return None,
    })
}

macro_rules! float_evaluator {
    ($name:ident, $float:ident) => {
        fn $name(op: Op, args: &[u64]) -> Option<u64> {
            let args: Vec<$float> = args.iter().map(|&bits| $float::from_bits(bits as _)).collect();
            let result = match (op, args.as_slice()) {
                (Op::Unary(Unary::FNeg), &[x]) => -x,
                (Op::Unary(Unary::FAbs), &[x]) => x.abs(),
                (Op::Unary(Unary::Sqrt), &[x]) => x.sqrt(),
                (Op::Unary(Unary::Floor), &[x]) => x.floor(),
                (Op::Unary(Unary::Ceil), &[x]) => x.ceil(),
                (Op::Unary(Unary::Trunc), &[x]) => x.trunc(),
                (Op::Unary(Unary::RoundEven), &[x]) => x.round_ties_even(),
                (Op::Binary(Binary::FAdd), &[x, y]) => x + y,
                (Op::Binary(Binary::FSub), &[x, y]) => x - y,
                (Op::Binary(Binary::FMul), &[x, y]) => x * y,
                (Op::Binary(Binary::FDiv), &[x, y]) => x / y,
                (Op::Binary(Binary::FMin), &[x, y]) => x.min(y),
                (Op::Binary(Binary::FMax), &[x, y]) => x.max(y),
                (Op::Binary(Binary::CopySign), &[x, y]) => x.copysign(y),
                (Op::MulAdd, &[x, y, z]) => x.mul_add(y, z),
                _ => return None,
            };
            Some(result.to_bits().into())
        }
    };
}
float_evaluator!(evaluate_f32, f32);
float_evaluator!(evaluate_f64, f64);
