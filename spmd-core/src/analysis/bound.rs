//! How large an integer can get in a loop, in terms of values from outside the loop.

use super::{Affinity, Def, Defs, Number};
use crate::ir::{Binary, Cast, Op, Value};

/// The search does not share work between paths, so it has to stay shallow.
const MAX_DEPTH: usize = 8;
const MAX_SOURCES: usize = 3;

/// A number that `value`, read as unsigned, never passes.
pub(super) fn upper_bound(affinity: &Affinity, value: Value) -> Number {
    Search { affinity, path: Vec::new() }.bound(value).number
}

/// If `value` is the variable of a `for` over `start..end`, that end.
pub(super) fn range_end(defs: &Defs, value: Value) -> Option<Value> {
    let (Op::Binary(Binary::Add), &[x, y]) = defs.expression(value)? else { return None };
    [(x, y), (y, x)].into_iter().find_map(|(start, counter)| {
        let Def::Counter(inst, dim) = defs.def(counter) else { return None };
        let (Op::Binary(Binary::USubSat), &[end, from]) = defs.expression(inst.args[dim])? else {
            return None;
        };
        (from == start).then_some(end)
    })
}

/// Says that a value passes neither a number nor, if there is a cycle, a value on the path.
struct Bound {
    number: Number,
    /// The earliest place on the path that the value was traced back to.
    cycle: Option<usize>,
}

impl From<Number> for Bound {
    fn from(number: Number) -> Bound {
        Bound { number, cycle: None }
    }
}

struct Search<'a> {
    affinity: &'a Affinity<'a>,
    path: Vec<Value>,
}

impl Search<'_> {
    fn bound(&mut self, value: Value) -> Bound {
        let Affinity { defs, ranges, .. } = *self.affinity;
        let by_range = Number::Const(ranges.of(value).unsigned.max as i64);
        if let Some(place) = self.path.iter().position(|&earlier| earlier == value) {
            return Bound { number: 0.into(), cycle: Some(place) };
        } else if defs.constant(value).is_some() || self.path.len() > MAX_DEPTH {
            return by_range.into();
        } else if self.affinity.is_fixed(value) {
            return Number::unsigned(value).into();
        }
        self.path.push(value);
        let bound = self.by_definition(value);
        self.path.pop();
        let Some(Bound { number, cycle }) = bound else { return by_range.into() };
        // A value that only comes round to itself by steps that do not raise it adds nothing.
        Bound {
            number: number.with(Binary::UMin, by_range),
            cycle: cycle.filter(|&place| place < self.path.len()),
        }
    }

    fn by_definition(&mut self, value: Value) -> Option<Bound> {
        use Binary::*;
        let Affinity { defs, ranges, .. } = *self.affinity;
        let only_falls = |by| {
            let least = ranges.of_argument(value, 0).unsigned.min;
            defs.signed_constant(by).is_some_and(|by| by < 0 && least + i128::from(by) >= 0)
        };
        if let Some(end) = range_end(defs, value) {
            return Some(self.below(end));
        }
        match (defs.def(value), defs.expression(value)) {
            (_, Some((Op::Binary(USubSat), &[x, y]))) => {
                self.fixed_length(x, y).or_else(|| Some(self.bound(x)))
            }
            (Def::Counter(inst, dim), _) => Some(self.below(inst.args[dim])),
            (Def::Result(..) | Def::Carried(..), _) => self.greatest(&defs.sources(value)),
            (_, Some((Op::Select, [_, arms @ ..]))) => self.greatest(arms),
            (_, Some((Op::Binary(Add), &[x, y]))) if only_falls(y) => Some(self.bound(x)),
            (_, Some((Op::Binary(Add), &[x, y]))) => {
                let (x, y) = (self.bound(x), self.bound(y));
                x.cycle.or(y.cycle).is_none().then(|| x.number.with(UAddSat, y.number).into())
            }
            (_, Some((Op::Binary(URem), &[_, y]))) => Some(self.below(y)),
            (_, Some((Op::Binary(UMin | And), &[x, y]))) => {
                Some(self.bound(if self.affinity.is_fixed(y) { y } else { x }))
            }
            (_, Some((Op::Binary(UDiv | LShr) | Op::Cast(Cast::ZeroExtend), args))) => {
                Some(self.bound(args[0]))
            }
            _ => None,
        }
    }

    /// The most that `end` lies above `start`, if it is at most something a fixed way above.
    fn fixed_length(&self, end: Value, start: Value) -> Option<Bound> {
        let affinity = self.affinity;
        let limits = match affinity.defs.expression(end) {
            Some((Op::Binary(Binary::UMin), limits)) => limits,
            _ => &[end],
        };
        let mut lengths =
            limits.iter().map(|&limit| affinity.form(limit).minus(&affinity.form(start)));
        let length =
            lengths.find(|length| length.terms.is_empty() && length.extensions.is_empty())?;
        let all_bits = affinity.defs.scalar(end).ones().cast_signed();
        Some(affinity.number(&length.fixed).with(Binary::And, all_bits).into())
    }

    fn below(&mut self, value: Value) -> Bound {
        let Bound { number, cycle } = self.bound(value);
        Bound { number: number.with(Binary::USubSat, 1), cycle }
    }

    fn greatest(&mut self, values: &[Value]) -> Option<Bound> {
        let bounds =
            values.iter().filter(|_| values.len() <= MAX_SOURCES).map(|&value| self.bound(value));
        bounds.reduce(|x, y| Bound {
            number: x.number.with(Binary::UMax, y.number),
            cycle: x.cycle.into_iter().chain(y.cycle).min(),
        })
    }
}
