//! The operations on numbers, which work in each lane by itself.

use super::Scalar;
use super::named::named_enum;

named_enum! {
    pub enum Unary {
        /// Of an integer or a `bool`.
        Not = "not",
        CountOnes = "count_ones",
        LeadingZeros = "leading_zeros",
        TrailingZeros = "trailing_zeros",
        SwapBytes = "swap_bytes",
        ReverseBits = "reverse_bits",
        FNeg = "fneg", FAbs = "fabs", Sqrt = "sqrt",
        Floor = "floor", Ceil = "ceil", Trunc = "round_to_zero", RoundEven = "round_even",
        /// These need a [`super::Feature`], as does `Scale`. This is `floor(log2(|x|))`.
        Exponent = "exponent",
        /// `x` times the power of two that brings it into `0.75..1.5`. It is 1 for a zero and for
        /// infinity, and NaN below zero.
        Mantissa = "mantissa",
        RcpEstimate = "rcp_estimate", RsqrtEstimate = "rsqrt_estimate",
    }
}

named_enum! {
    pub enum Binary {
        Add = "add", Sub = "sub", Mul = "mul",
        /// For all four divisions, an earlier check has to rule out a zero divisor and overflow.
        UDiv = "udiv", SDiv = "sdiv", URem = "urem", SRem = "srem",
        /// These three also take `bool`.
        And = "and", Or = "or", Xor = "xor",
        /// Shifts and rotations take their count modulo the bits of the type.
        Shl = "shl", LShr = "lshr", AShr = "ashr", RotateLeft = "rotate_left",
        UMin = "umin", UMax = "umax", SMin = "smin", SMax = "smax",
        UAddSat = "uadd_sat", SAddSat = "sadd_sat", USubSat = "usub_sat", SSubSat = "ssub_sat",
        /// The upper half of the full product.
        UMulHigh = "umul_high", SMulHigh = "smul_high",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv",
        /// These two skip NaN, as Rust's `min` and `max` do.
        FMin = "fmin", FMax = "fmax",
        CopySign = "copysign",
        /// `x * 2^floor(y)`, rounded once.
        Scale = "scale",
    }
}

named_enum! {
    /// "Greater" is "less" with the arguments swapped.
    pub enum Compare {
        /// These four also take `bool` and pointers.
        Eq = "eq", Ne = "ne", ULt = "ult", ULe = "ule",
        SLt = "slt", SLe = "sle",
        /// With a NaN, only `FNe` holds.
        FEq = "feq", FNe = "fne", FLt = "flt", FLe = "fle",
    }
}

named_enum! {
    pub enum Cast {
        /// To a narrower integer.
        Truncate = "truncate",
        /// To a wider integer, from an integer or a `bool`.
        ZeroExtend = "zext", SignExtend = "sext",
        /// As `as` does: these saturate, and take NaN to 0.
        FloatToUnsigned = "float_to_unsigned", FloatToSigned = "float_to_signed",
        /// As those for floats that fit, and arbitrary for others.
        FittingToUnsigned = "fitting_to_unsigned", FittingToSigned = "fitting_to_signed",
        UnsignedToFloat = "unsigned_to_float", SignedToFloat = "signed_to_float",
        /// Between `f32` and `f64`.
        FloatResize = "float_resize",
        /// Between `f32` and the bits of an `f16`. These need a [`super::Feature`].
        FromHalf = "from_half", ToHalf = "to_half",
        /// Between a float and the integer of its size.
        Bits = "bits",
        /// From a pointer to `usize`.
        Address = "address",
    }
}

impl Unary {
    pub fn takes_floats(self) -> bool {
        self >= Unary::FNeg
    }
}

impl Binary {
    pub fn takes_floats(self) -> bool {
        self >= Binary::FAdd
    }

    /// Whether it is an integer division, which traps on a bad divisor.
    pub fn divides(self) -> bool {
        matches!(self, Binary::UDiv | Binary::SDiv | Binary::URem | Binary::SRem)
    }

    pub fn commutes(self) -> bool {
        use Binary::*;
        self.identity(Scalar::I8).is_some() || matches!(self, SAddSat | UMulHigh | SMulHigh)
    }

    /// For an operation that can reduce, the value that leaves the other argument as it is.
    pub fn identity(self, scalar: Scalar) -> Option<u64> {
        use Binary::*;
        Some(match self {
            Add | Or | Xor | UMax | UAddSat => 0,
            Mul => 1,
            And | UMin => scalar.ones(),
            SMin => scalar.sign_bit() - 1,
            SMax => scalar.sign_bit(),
            FAdd => scalar.float_bits(-0.0),
            FMul => scalar.float_bits(1.0),
            FMin | FMax => scalar.float_bits(f64::NAN),
            _ => return None,
        })
    }
}

impl Compare {
    pub fn takes_floats(self) -> bool {
        self >= Compare::FEq
    }

    /// The comparison that holds for `(y, x)` exactly when this one fails for `(x, y)`.
    pub fn negated_and_swapped(self) -> Option<Compare> {
        use Compare::*;
        let pairs = [(Eq, Ne), (ULt, ULe), (SLt, SLe), (FEq, FNe)];
        pairs.into_iter().find_map(|(a, b)| (self == a).then_some(b).or((self == b).then_some(a)))
    }
}
