//! Polynomials over values, with coefficients modulo 2^64.

use std::collections::BTreeMap;

use super::Number;
use crate::ir::Value;

/// A product of values, in ascending order.
type Monomial = Vec<Value>;

/// No coefficient is zero, so equal polynomials compare equal.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Polynomial(BTreeMap<Monomial, i64>);

impl Polynomial {
    pub fn constant(number: i64) -> Polynomial {
        [(Vec::new(), number)].into_iter().collect()
    }

    pub fn atom(value: Value) -> Polynomial {
        [(vec![value], 1)].into_iter().collect()
    }

    pub fn as_constant(&self) -> Option<i64> {
        self.0.keys().all(Vec::is_empty).then(|| self.constant_term())
    }

    pub fn constant_term(&self) -> i64 {
        self.0.get([].as_slice()).copied().unwrap_or(0)
    }

    pub fn is_zero(&self) -> bool {
        self.0.is_empty()
    }

    /// How many factors it has in all.
    pub fn size(&self) -> usize {
        self.0.keys().map(|monomial| monomial.len().max(1)).sum()
    }

    fn terms(&self) -> impl Iterator<Item = (Monomial, i64)> + '_ {
        self.0.iter().map(|(monomial, &coefficient)| (monomial.clone(), coefficient))
    }

    pub fn plus(&self, other: &Polynomial) -> Polynomial {
        self.terms().chain(other.terms()).collect()
    }

    pub fn minus(&self, other: &Polynomial) -> Polynomial {
        self.plus(&other.times(&Polynomial::constant(-1)))
    }

    pub fn times(&self, other: &Polynomial) -> Polynomial {
        let product = |(x, a): (Monomial, i64), (y, b): (Monomial, i64)| {
            let mut monomial = [x, y].concat();
            monomial.sort_unstable();
            (monomial, a.wrapping_mul(b))
        };
        self.terms().flat_map(|x| other.terms().map(move |y| product(x.clone(), y))).collect()
    }

    /// The multiple of `divisor` that leaves the least of it.
    pub fn quotient(&self, divisor: &Polynomial) -> Polynomial {
        let Some((lead, &unit)) = divisor.0.iter().max_by_key(|(monomial, _)| monomial.len())
        else {
            return Polynomial::default();
        };
        let divide = |(mut monomial, coefficient): (Monomial, i64)| {
            for factor in lead {
                monomial.remove(monomial.iter().position(|other| other == factor)?);
            }
            Some((monomial, (coefficient as f64 / unit as f64).round() as i64))
        };
        self.terms().filter_map(divide).collect()
    }

    /// Its value, given that of each atom.
    pub fn evaluate(&self, atom: impl Fn(Value) -> Number) -> Number {
        // The constant goes last, so that polynomials which differ only in it share the rest.
        self.0.iter().rev().fold(Number::Const(0), |sum, (monomial, &coefficient)| {
            sum + monomial.iter().fold(Number::Const(1), |product, &value| product * atom(value))
                * coefficient
        })
    }
}

impl FromIterator<(Monomial, i64)> for Polynomial {
    fn from_iter<I: IntoIterator<Item = (Monomial, i64)>>(terms: I) -> Polynomial {
        let mut sum: BTreeMap<Monomial, i64> = BTreeMap::new();
        for (monomial, coefficient) in terms {
            let total = sum.entry(monomial).or_default();
            *total = total.wrapping_add(coefficient);
        }
        sum.retain(|_, coefficient| *coefficient != 0);
        Polynomial(sum)
    }
}
