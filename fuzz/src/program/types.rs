//! The types of generated code.

use std::fmt::{self, Display};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    Isize,
    U8,
    U16,
    U32,
    U64,
    Usize,
    F32,
    F64,
}

use Scalar::*;

impl Scalar {
    pub const ALL: [Scalar; 13] =
        [Bool, I8, I16, I32, I64, Isize, U8, U16, U32, U64, Usize, F32, F64];

    pub fn is_float(self) -> bool {
        matches!(self, F32 | F64)
    }

    pub fn is_integer(self) -> bool {
        self != Bool && !self.is_float()
    }

    pub fn is_signed(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64 | Isize)
    }

    pub fn bits(self) -> u32 {
        match self {
            Bool => 1,
            I8 | U8 => 8,
            I16 | U16 => 16,
            I32 | U32 | F32 => 32,
            I64 | U64 | Isize | Usize | F64 => 64,
        }
    }
}

impl Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// All of these are `Copy`, so generated code never has to think of moves.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ty {
    Scalar(Scalar),
    Tuple(Vec<Ty>),
    Array(Box<Ty>, usize),
    Option(Box<Ty>),
    Struct(Arc<Record>),
    Enum(Arc<Choice>),
}

/// A struct, whose fields are `f0`, `f1` and so on.
#[derive(Debug, PartialEq, Eq)]
pub struct Record {
    pub name: String,
    pub fields: Vec<Ty>,
}

/// An enum, whose tuple variants are `V0`, `V1` and so on.
#[derive(Debug, PartialEq, Eq)]
pub struct Choice {
    pub name: String,
    pub variants: Vec<Vec<Ty>>,
}

impl Ty {
    pub fn scalar(&self) -> Option<Scalar> {
        if let Ty::Scalar(scalar) = self { Some(*scalar) } else { None }
    }

    /// The types of the fields or elements, which can be reached with no `match`.
    pub fn parts(&self) -> &[Ty] {
        match self {
            Ty::Tuple(fields) => fields,
            Ty::Array(element, _) => std::slice::from_ref(element),
            Ty::Struct(record) => &record.fields,
            Ty::Scalar(_) | Ty::Option(_) | Ty::Enum(_) => &[],
        }
    }

    /// Whether it is that type, or has a part that contains it.
    pub fn contains(&self, ty: &Ty) -> bool {
        self == ty || self.parts().iter().any(|part| part.contains(ty))
    }

    /// Whether it, or anything in it or in its variants, passes the test.
    fn has(&self, test: fn(&Ty) -> bool) -> bool {
        test(self)
            || match self {
                Ty::Option(inner) => inner.has(test),
                Ty::Enum(choice) => choice.variants.iter().flatten().any(|field| field.has(test)),
                _ => self.parts().iter().any(|part| part.has(test)),
            }
    }

    pub fn has_array(&self) -> bool {
        self.has(|ty| matches!(ty, Ty::Array(..)))
    }

    pub fn has_variants(&self) -> bool {
        self.has(|ty| matches!(ty, Ty::Option(_) | Ty::Enum(_)))
    }

    /// Source for a value of the type, made of what `leaf` gives for each scalar.
    /// `condition` is source for a `bool`, which decides between variants.
    pub fn spell(&self, leaf: &dyn Fn(Scalar) -> String, condition: Option<&str>) -> String {
        let spell = |ty: &Ty| ty.spell(leaf, condition);
        let either = |one: String, other: String| match condition {
            Some(condition) => format!("if {condition} {{ {one} }} else {{ {other} }}"),
            None => one,
        };
        match self {
            Ty::Scalar(scalar) => leaf(*scalar),
            Ty::Tuple(fields) => tuple(fields.iter().map(spell)),
            Ty::Array(element, len) => format!("[{}]", list((0..*len).map(|_| spell(element)))),
            Ty::Option(inner) => either(format!("Some({})", spell(inner)), "None".to_owned()),
            Ty::Struct(record) => {
                let fields = record.fields.iter().enumerate();
                let fields = fields.map(|(index, ty)| format!("f{index}: {}", spell(ty)));
                format!("{} {{ {} }}", record.name, list(fields))
            }
            Ty::Enum(choice) => {
                let variants = choice.variants.iter().enumerate().map(|(index, fields)| {
                    format!("{}::V{index}({})", choice.name, list(fields.iter().map(spell)))
                });
                variants.rev().reduce(|rest, one| either(one, rest)).expect("an enum has a variant")
            }
        }
    }
}

impl From<Scalar> for Ty {
    fn from(scalar: Scalar) -> Ty {
        Ty::Scalar(scalar)
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Ty::Scalar(scalar) => write!(f, "{scalar}"),
            Ty::Tuple(fields) => f.write_str(&tuple(fields)),
            Ty::Array(element, len) => write!(f, "[{element}; {len}]"),
            Ty::Option(inner) => write!(f, "Option<{inner}>"),
            Ty::Struct(record) => f.write_str(&record.name),
            Ty::Enum(choice) => f.write_str(&choice.name),
        }
    }
}

pub fn list(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

fn tuple(items: impl IntoIterator<Item: Display>) -> String {
    let items: Vec<_> = items.into_iter().collect();
    format!("({}{})", list(&items), if items.len() == 1 { "," } else { "" })
}
