//! Rust's primitive types.

use crate::ir::Scalar;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[rustfmt::skip]
pub enum Primitive {
    Bool, Char,
    I8, I16, I32, I64, Isize,
    U8, U16, U32, U64, Usize,
    F32, F64,
}

use Primitive::*;

impl Primitive {
    #[rustfmt::skip]
    const NAMES: [(Primitive, &str); 14] = [
        (Bool, "bool"), (Char, "char"),
        (I8, "i8"), (I16, "i16"), (I32, "i32"), (I64, "i64"), (Isize, "isize"),
        (U8, "u8"), (U16, "u16"), (U32, "u32"), (U64, "u64"), (Usize, "usize"),
        (F32, "f32"), (F64, "f64"),
    ];

    pub fn all() -> impl Iterator<Item = Primitive> {
        Self::NAMES.into_iter().map(|(primitive, _)| primitive)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    pub fn from_name(name: &str) -> Option<Primitive> {
        Self::NAMES.iter().find(|(_, known)| *known == name).map(|(primitive, _)| *primitive)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64 | Isize)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, U8 | U16 | U32 | U64 | Usize)
    }

    pub fn is_int(self) -> bool {
        self.is_signed() || self.is_unsigned()
    }

    pub fn is_float(self) -> bool {
        matches!(self, F32 | F64)
    }

    pub fn scalar(self, usize: Scalar) -> Scalar {
        match self {
            Bool => Scalar::Bool,
            I8 | U8 => Scalar::I8,
            I16 | U16 => Scalar::I16,
            I32 | U32 | Char => Scalar::I32,
            I64 | U64 => Scalar::I64,
            Isize | Usize => usize,
            F32 => Scalar::F32,
            F64 => Scalar::F64,
        }
    }

    /// The unsigned and the signed integer type of the same size.
    pub fn same_size(self) -> (Primitive, Primitive) {
        match self {
            Bool | I8 | U8 => (U8, I8),
            I16 | U16 => (U16, I16),
            I32 | U32 | Char | F32 => (U32, I32),
            I64 | U64 | F64 => (U64, I64),
            Isize | Usize => (Usize, Isize),
        }
    }

    /// Whether the standard library has `impl From<self> for target`, between two distinct types.
    pub fn widens_to(self, target: Primitive) -> bool {
        let targets: &[Primitive] = match self {
            Bool => &[I8, I16, I32, I64, Isize, U8, U16, U32, U64, Usize, F32, F64],
            Char => &[U32, U64],
            I8 => &[I16, I32, I64, Isize, F32, F64],
            I16 => &[I32, I64, Isize, F32, F64],
            I32 => &[I64, F64],
            U8 => &[I16, I32, I64, Isize, U16, U32, U64, Usize, F32, F64, Char],
            U16 => &[I32, I64, U32, U64, Usize, F32, F64],
            U32 => &[I64, U64, F64],
            F32 => &[F64],
            I64 | Isize | U64 | Usize | F64 => &[],
        };
        targets.contains(&target)
    }
}
