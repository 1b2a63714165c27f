//! Which floats are never NaN.

use rustc_hash::FxHashSet;

use super::{Def, Defs};
use crate::ir::{Binary, Cast, Compare, Op, Unary, Value};

/// How many `and`s are looked through, for a comparison that rules NaN out.
const MAX_CONJUNCTS: usize = 4;

pub struct Numbers {
    may_be_nan: FxHashSet<Value>,
}

impl Numbers {
    /// Every float is taken for a number until something that it is made of is not.
    pub fn new(defs: &Defs) -> Numbers {
        let mut floats = Vec::new();
        let is_float = |value| defs.scalar(value).is_float();
        defs.function
            .body
            .walk_definitions(&mut |value| floats.extend(is_float(value).then_some(value)));
        floats.sort_unstable();
        let mut numbers = Numbers { may_be_nan: FxHashSet::default() };
        loop {
            let before = floats.len();
            floats
                .retain(|&value| numbers.follows(defs, value) || !numbers.may_be_nan.insert(value));
            if floats.len() == before {
                return numbers;
            }
        }
    }

    pub fn has(&self, value: Value) -> bool {
        !self.may_be_nan.contains(&value)
    }

    fn follows(&self, defs: &Defs, value: Value) -> bool {
        let scalar = defs.scalar(value);
        match defs.expression(value) {
            None if matches!(defs.def(value), Def::Param) => false,
            None => defs.sources(value).into_iter().all(|source| self.has(source)),
            Some((Op::Const(bits), _)) => {
                bits & !scalar.sign_bit() <= scalar.float_bits(f64::INFINITY)
            }
            Some((Op::Arbitrary | Op::Cast(Cast::SignedToFloat | Cast::UnsignedToFloat), _)) => {
                true
            }
            Some((Op::Binary(Binary::FMin | Binary::FMax), &[x, y])) => self.has(x) || self.has(y),
            Some((Op::Select, &[condition, x, y])) => {
                (self.has(x) || orders(defs, condition, x, MAX_CONJUNCTS)) && self.has(y)
            }
            Some((Op::Unary(Unary::FAbs | Unary::FNeg) | Op::MakeVarying, &[x])) => self.has(x),
            _ => false,
        }
    }
}

/// Whether `condition` only holds where `value` is no NaN.
fn orders(defs: &Defs, condition: Value, value: Value, depth: usize) -> bool {
    match defs.expression(condition) {
        Some((Op::Compare(Compare::FEq | Compare::FLt | Compare::FLe), args)) => {
            args.contains(&value)
        }
        Some((Op::Binary(Binary::And), args)) if depth > 0 => {
            args.iter().any(|&arg| orders(defs, arg, value, depth - 1))
        }
        _ => false,
    }
}
