//! How far apart the addresses of two accesses are, in different iterations of one loop.
//!
//! Two addresses stay clear if they lie to either side of each other: outright, or as columns of a
//! matrix whose rows some other loop steps through.

use crate::analysis::{Affine, Affinity, Claim, Extent, LIMIT, Number, Polynomial};
use crate::ir::{Binary, Compare, Value};

/// An access in the terms that the tests need.
pub struct Side {
    pub pointer: Value,
    pub size: i64,
    pub form: Affine,
}

impl Side {
    pub fn new(affinity: &Affinity, (pointer, size): (Value, i64)) -> Side {
        Side { pointer, size, form: Affine::clone(&affinity.form(pointer)) }
    }
}

/// The address of `a`, less that of `b` in an earlier iteration.
pub struct Gap<'a> {
    pub affinity: &'a Affinity<'a>,
    pub a: &'a Side,
    pub b: &'a Side,
    /// The counter in which the iterations differ.
    pub counter: Value,
    /// The counters in which they agree.
    pub outer: &'a [Value],
}

impl Gap<'_> {
    /// The bytes from one iteration to the next, if both move alike.
    pub fn step(&self) -> Option<&Polynomial> {
        self.shared_coefficient(self.counter)
    }

    fn shared_coefficient(&self, atom: Value) -> Option<&Polynomial> {
        self.a.form.terms.get(&atom).filter(|&step| Some(step) == self.b.form.terms.get(&atom))
    }

    pub fn fixed(&self) -> Polynomial {
        self.a.form.fixed.minus(&self.b.form.fixed)
    }

    /// That neither form is spoilt by an extension that wraps.
    pub fn is_exact(&self) -> Claim {
        Claim::all([self.a, self.b].map(|side| self.affinity.holds(&side.form, Some(side.pointer))))
    }

    /// That they never overlap, if the iterations are at most `widest` apart.
    pub fn is_clear(&self, widest: &Number) -> Claim {
        let by_columns = |row| {
            let columns = self.columns(Some(row), widest);
            Claim::all([self.to_one_side(&columns), self.within_row(row, columns)])
        };
        let outright = self.to_one_side(&self.columns(None, widest));
        Claim::any([outright].into_iter().chain(self.rows().into_iter().map(by_columns)))
    }

    /// The lengths that a row might have.
    pub fn rows(&self) -> Vec<&Polynomial> {
        let mut rows: Vec<&Polynomial> =
            self.a.form.terms.values().chain(self.b.form.terms.values()).collect();
        rows.retain(|&row| {
            Some(row) != self.step() && row.as_constant().is_none_or(|row| row.abs() > self.a.size)
        });
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    /// The parts of the two forms that `part` picks, less the counters that they have in common.
    fn parts(&self, part: impl Fn(&Polynomial) -> Polynomial) -> [Affine; 2] {
        let cancels = |atom: &Value| {
            (*atom == self.counter || self.outer.contains(atom))
                && self.shared_coefficient(*atom).is_some()
        };
        [(self.a, self.fixed()), (self.b, Polynomial::default())].map(|(side, fixed)| {
            let terms = side
                .form
                .terms
                .iter()
                .filter(|(atom, _)| !cancels(atom))
                .map(|(&atom, step)| (atom, part(step)));
            Affine {
                terms: terms.filter(|(_, step)| !step.is_zero()).collect(),
                ..Affine::fixed(part(&fixed))
            }
        })
    }

    fn extent(&self, [a, b]: &[Affine; 2]) -> Extent {
        self.affinity
            .extent(a, Some(self.a.pointer))
            .plus(self.affinity.extent(b, Some(self.b.pointer)).negated())
    }

    /// The number of whole rows in the gap.
    pub fn row_counts(&self, row: &Polynomial) -> [Affine; 2] {
        self.parts(|polynomial| polynomial.quotient(row))
    }

    /// What is left of the gap without whole rows.
    pub fn columns(&self, row: Option<&Polynomial>, widest: &Number) -> Extent {
        let rest = |whole: &Polynomial| {
            row.map_or(whole.clone(), |row| whole.minus(&whole.quotient(row).times(row)))
        };
        let steps = widest.clone().with(Binary::USubSat, 1);
        let moved = self.step().map(|step| Extent::stepping(self.affinity.number(step), 1, steps));
        moved.into_iter().fold(self.extent(&self.parts(rest)), Extent::plus)
    }

    pub fn to_one_side(&self, columns: &Extent) -> Claim {
        let reach = self.affinity.reach();
        Claim::any([
            columns.clone().within(self.b.size, reach),
            columns.clone().within(-reach, -self.a.size),
        ])
    }

    /// That the columns do not reach into the next row, and that the rows do not wrap.
    pub fn within_row(&self, row: &Polynomial, columns: Extent) -> Claim {
        let rows = self.extent(&self.row_counts(row));
        let most_rows = rows.last().abs().with(Binary::UMax, rows.first.abs());
        let row = self.affinity.number(row).abs();
        let all_rows = Extent::stepping(row.clone(), 0, most_rows.with(Binary::UMax, 1));
        let reach = self.affinity.reach();
        Claim::all([
            rows.holds,
            all_rows.holds,
            if reach < LIMIT { all_rows.length.is(Compare::ULe, reach) } else { Claim::TRUE },
            (columns.last() + self.a.size).is(Compare::SLe, row.clone()),
            (Number::Const(self.b.size) - columns.first.clone()).is(Compare::SLe, row),
            columns.within(-reach, reach),
        ])
    }

    /// Whether they are different fields of the elements of one array, whatever the indices.
    pub fn are_other_fields(&self) -> bool {
        let defs = self.affinity.defs;
        let ((a_base, a_offsets), (b_base, b_offsets)) =
            (defs.offsets(self.a.pointer), defs.offsets(self.b.pointer));
        let (mut period, mut gap) = (0, 0i64);
        for (offset, sign) in
            a_offsets.iter().map(|o| (o, 1)).chain(b_offsets.iter().map(|o| (o, -1)))
        {
            match defs.signed_constant(offset.index) {
                Some(index) => gap = gap.wrapping_add(index.wrapping_mul(offset.stride * sign)),
                None => period = greatest_common_divisor(period, offset.stride.abs()),
            }
        }
        let is_one_array = a_base == b_base && self.affinity.is_fixed(a_base);
        is_one_array
            && period > 0
            && (self.b.size..=period - self.a.size).contains(&gap.rem_euclid(period))
    }
}

fn greatest_common_divisor(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { greatest_common_divisor(b, a % b) }
}
