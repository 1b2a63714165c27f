//! The types of values.

use super::named::named_enum;

named_enum! {
    /// The type of one lane. Integers have no sign: operations do.
    pub enum Scalar {
        /// One byte in memory, where any byte but zero reads as true.
        Bool = "bool",
        I8 = "i8", I16 = "i16", I32 = "i32", I64 = "i64",
        F32 = "f32", F64 = "f64",
        Ptr = "ptr",
    }
}

impl Scalar {
    /// The integer type of this many bits.
    pub fn int(bits: u32) -> Scalar {
        match bits {
            8 => Scalar::I8,
            16 => Scalar::I16,
            32 => Scalar::I32,
            64 => Scalar::I64,
            _ => panic!("no integer type has {bits} bits"),
        }
    }

    pub fn is_int(self) -> bool {
        matches!(self, Scalar::I8 | Scalar::I16 | Scalar::I32 | Scalar::I64)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Scalar::F32 | Scalar::F64)
    }

    /// The bits of a value. A pointer counts as the widest that there is.
    pub fn bits(self) -> u32 {
        match self {
            Scalar::Bool => 1,
            Scalar::I8 => 8,
            Scalar::I16 => 16,
            Scalar::I32 | Scalar::F32 => 32,
            Scalar::I64 | Scalar::F64 | Scalar::Ptr => 64,
        }
    }

    /// The bytes of a value in memory, where `usize` is as given.
    pub fn bytes(self, usize: Scalar) -> u32 {
        (if self == Scalar::Ptr { usize } else { self }).bits().div_ceil(8)
    }

    /// The value with every bit set.
    pub fn ones(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    /// The value with only the top bit set.
    pub fn sign_bit(self) -> u64 {
        1 << (self.bits() - 1)
    }

    /// Reads the bits of a constant as a signed number.
    pub fn signed(self, bits: u64) -> i64 {
        let unused = 64 - self.bits();
        (bits << unused).cast_signed() >> unused
    }

    /// The bits of the float of this type that is nearest to `number`.
    pub fn float_bits(self, number: f64) -> u64 {
        if self == Scalar::F32 { (number as f32).to_bits().into() } else { number.to_bits() }
    }

    /// The float of this type that has these bits, exactly.
    pub fn float(self, bits: u64) -> f64 {
        if self == Scalar::F32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
    }

    pub fn vector(self, lanes: u16) -> Type {
        Type { scalar: self, lanes: Some(lanes) }
    }
}

/// A scalar, or in vector IR a vector of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type {
    pub scalar: Scalar,
    pub lanes: Option<u16>,
}

impl Type {
    /// The type with the same lanes and another scalar.
    pub fn with(self, scalar: Scalar) -> Type {
        Type { scalar, ..self }
    }

    pub fn is_vector(self) -> bool {
        self.lanes.is_some()
    }
}

impl From<Scalar> for Type {
    fn from(scalar: Scalar) -> Type {
        Type { scalar, lanes: None }
    }
}

named_enum! {
    /// The kernel option `float`.
    #[derive(Default)]
    pub enum FloatMode {
        #[default]
        Strict = "strict",
        /// May fuse a multiplication and an addition.
        Contract = "contract",
        /// May also reassociate and use reciprocals.
        Fast = "fast",
    }
}
