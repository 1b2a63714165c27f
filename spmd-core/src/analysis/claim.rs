//! Conditions on values from outside a loop, which an analysis states and a pass then tests.
//!
//! They fold as they are built, so a condition that needs no test is a plain `true` or `false`.

use std::ops::{Add, Mul, Sub};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use crate::ir::{Binary, Builder, Cast, Compare, Op, Scalar, Value, evaluate};

/// A list of no more claims is not worth searching for repeats.
const MANY: usize = 16;

/// A 64-bit integer. Arithmetic wraps.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    Const(i64),
    /// An integer, extended by this cast if it is narrower, or the address of a pointer.
    Value(Value, Cast),
    Binary(Binary, Rc<(Number, Number)>),
}

impl Number {
    pub fn unsigned(value: Value) -> Number {
        Number::Value(value, Cast::ZeroExtend)
    }

    pub fn constant(&self) -> Option<i64> {
        if let Number::Const(number) = *self { Some(number) } else { None }
    }

    pub fn with(self, op: Binary, other: impl Into<Number>) -> Number {
        let other = other.into();
        let (x, y) =
            (self.constant().map(i64::cast_unsigned), other.constant().map(i64::cast_unsigned));
        let folded =
            x.zip(y).and_then(|(x, y)| evaluate(Op::Binary(op), Scalar::I64, Scalar::I64, &[x, y]));
        let identity = if op == Binary::Sub { Some(0) } else { op.identity(Scalar::I64) };
        match folded {
            Some(bits) => Number::Const(bits.cast_signed()),
            None if op == Binary::Mul && (x == Some(0) || y == Some(0)) => Number::Const(0),
            None if y.is_some() && y == identity => self,
            None if x.is_some() && x == op.identity(Scalar::I64) => other,
            None => Number::Binary(op, Rc::new((self, other))),
        }
    }

    pub fn abs(self) -> Number {
        self.clone().with(Binary::SMax, Number::Const(0) - self)
    }

    pub fn is(self, op: Compare, other: impl Into<Number>) -> Claim {
        let other = other.into();
        let constants =
            self.constant().zip(other.constant()).map(|(x, y)| [x, y].map(i64::cast_unsigned));
        match constants.and_then(|args| evaluate(Op::Compare(op), Scalar::I64, Scalar::Bool, &args))
        {
            Some(outcome) => Claim::Known(outcome == 1),
            None => Claim::Compare(op, self, other),
        }
    }

    pub fn emit(&self, b: &mut Builder, usize: Scalar) -> Value {
        match self {
            Number::Const(number) => b.constant(Scalar::I64, number.cast_unsigned()),
            &Number::Value(value, extend) => {
                let is_pointer = b.ty(value).scalar == Scalar::Ptr;
                let integer = if is_pointer { b.cast(Cast::Address, value, usize) } else { value };
                b.resize(extend, integer, Scalar::I64)
            }
            Number::Binary(op, operands) => {
                let (x, y) = (operands.0.emit(b, usize), operands.1.emit(b, usize));
                b.binary(*op, x, y)
            }
        }
    }
}

impl From<i64> for Number {
    fn from(number: i64) -> Number {
        Number::Const(number)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident),*) => {$(
        impl<T: Into<Number>> $trait<T> for Number {
            type Output = Number;
            fn $method(self, other: T) -> Number {
                self.with(Binary::$trait, other)
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Claim {
    Known(bool),
    /// A `bool`.
    Value(Value),
    Compare(Compare, Number, Number),
    All(Vec<Claim>),
    Any(Vec<Claim>),
}

impl Claim {
    pub const TRUE: Claim = Claim::Known(true);
    pub const FALSE: Claim = Claim::Known(false);

    pub fn all(claims: impl IntoIterator<Item = Claim>) -> Claim {
        Claim::combine(claims, true, Claim::All)
    }

    pub fn any(claims: impl IntoIterator<Item = Claim>) -> Claim {
        Claim::combine(claims, false, Claim::Any)
    }

    fn combine(
        claims: impl IntoIterator<Item = Claim>,
        neutral: bool,
        wrap: fn(Vec<Claim>) -> Claim,
    ) -> Claim {
        let mut open: Vec<Claim> =
            claims.into_iter().filter(|claim| *claim != Claim::Known(neutral)).collect();
        // Many pairs of accesses are the same distance apart.
        if open.len() > MANY {
            let mut seen = FxHashSet::default();
            open.retain(|claim| seen.insert(claim.clone()));
        }
        match open.as_slice() {
            [] => Claim::Known(neutral),
            _ if open.contains(&Claim::Known(!neutral)) => Claim::Known(!neutral),
            _ => wrap(open),
        }
    }

    pub fn emit(&self, b: &mut Builder, usize: Scalar) -> Value {
        let (op, neutral, claims) = match self {
            Claim::Known(truth) => return b.constant(Scalar::Bool, (*truth).into()),
            Claim::Value(value) => return *value,
            Claim::Compare(op, x, y) => {
                let (x, y) = (x.emit(b, usize), y.emit(b, usize));
                return b.compare(*op, x, y);
            }
            Claim::All(claims) => (Binary::And, Claim::TRUE, claims),
            Claim::Any(claims) => (Binary::Or, Claim::FALSE, claims),
        };
        claims.iter().fold(neutral.emit(b, usize), |so_far, claim| {
            let next = claim.emit(b, usize);
            b.binary(op, so_far, next)
        })
    }
}
