//! The operations, and what each one means.

use super::{FuncId, Label, Site, TableId, Var};

/// Defines an enum whose variants have names in the text form.
macro_rules! named_enum {
    ($(#[$meta:meta])* pub enum $enum:ident { $($(#[$doc:meta])* $variant:ident = $name:literal,)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $(#[$meta])*
        pub enum $enum { $($(#[$doc])* $variant,)* }

        impl $enum {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }
        }
    };
}
pub(super) use named_enum;

/// What an instruction does. Its arguments are given in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// These bits, zero-extended, in every lane.
    Const(u64),
    /// A value that nothing depends on, such as a field of the variant that an enum does not hold.
    Arbitrary,
    /// `(x)`
    Unary(Unary),
    /// `(x, y)`, both of the result's type.
    Binary(Binary),
    /// `(x, y)`
    Compare(Compare),
    /// `(x)`, to the result's type.
    Cast(Cast),
    /// `(x, y, z)`: `x * y + z`, rounded once.
    MulAdd,
    /// `(condition, if_true, if_false)`
    Select,

    /// The address of fresh memory, which lives to the end of this block and holds arbitrary bytes.
    ///
    /// What is stored as one type is only loaded as that type, or else the loaded value is
    /// arbitrary. So the variants of an enum may overlap, but bytes cannot be reinterpreted.
    Local {
        size: u64,
        align: u32,
        declared: Variability,
    },
    /// The address of constant data.
    Table(TableId),
    /// `(pointer, index)`: `index * stride` bytes further, wrapping. The index is a `usize`.
    Offset {
        stride: i64,
    },
    /// `(pointer)`, which need not be aligned.
    Load,
    /// `(pointer, value)`
    Store,
    Get(Var),
    /// `(value)`
    Set(Var),

    /// `(condition)`, with two blocks.
    If(Label),
    /// One block, which jumps can leave early.
    Scope(Label),
    /// `(carried..)`, with one block whose parameters are the carried values.
    Loop(Label),
    /// `(counts.., carried..)`: a loop over a grid of `dims` dimensions, the last running fastest.
    ///
    /// The parameters of its block are a counter for each dimension, in `0..count` and of the
    /// count's type, and then the carried values. Those are also its results. It can be repeated
    /// but not left: `break` leaves a scope around it.
    For {
        label: Label,
        dims: u8,
        schedule: Schedule,
    },
    /// `(arguments..)`
    Call(FuncId),

    /// `(ok, values..)`: unless `ok`, the kernel ends, and reports the site and the values.
    Check(Site),
    /// `(values..)`: hands the site and the values to the wrapper.
    Print(Site),
    /// `(value)`: a compile error unless the value is uniform.
    RequireUniform,
    /// `(value)`: the same value, of which each lane has its own copy.
    MakeVarying,
}

named_enum! {
    /// What the user declared a variable to be.
    pub enum Variability {
        Inferred = "inferred",
        Uniform = "uniform",
        Varying = "varying",
    }
}

named_enum! {
    /// How the iterations of a `for` run.
    pub enum Schedule {
        /// One after another.
        Serial = "serial",
        /// `foreach`: a gang at a time, to the effect of running in order.
        Gang = "gang",
        /// `foreach_tiled`: as `Gang`, with a wish that each gang take a compact tile.
        Tiled = "tiled",
    }
}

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
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv", FRem = "frem",
        /// These two skip NaN, as Rust's `min` and `max` do.
        FMin = "fmin", FMax = "fmax",
        CopySign = "copysign",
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
        UnsignedToFloat = "unsigned_to_float", SignedToFloat = "signed_to_float",
        /// Between `f32` and `f64`.
        FloatResize = "float_resize",
        /// Between a float and the integer of its size.
        Bits = "bits",
        /// From a pointer to `usize`.
        Address = "address",
    }
}

impl Op {
    /// The label of a region.
    pub fn label(self) -> Option<Label> {
        match self {
            Op::If(label) | Op::Scope(label) | Op::Loop(label) | Op::For { label, .. } => {
                Some(label)
            }
            _ => None,
        }
    }

    /// Whether the instruction's float mode bears on its result.
    pub fn obeys_float_mode(self) -> bool {
        matches!(self, Op::Binary(Binary::FAdd | Binary::FSub | Binary::FMul | Binary::FDiv))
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
}

impl Compare {
    pub fn takes_floats(self) -> bool {
        self >= Compare::FEq
    }
}
