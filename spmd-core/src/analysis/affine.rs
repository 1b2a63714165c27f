//! The integers and addresses in a loop, as sums of what changes in it times what does not.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bound::upper_bound;
use super::{Claim, Def, Defs, Interval, Number, Polynomial, Range, Ranges};
use crate::ir::{Binary, Cast, Compare, Inst, Op, Scalar, Unary, Value};

/// Larger forms are not worth expanding, and could grow exponentially.
const MAX_SIZE: usize = 24;
/// How far back from a value its form is followed.
const MAX_DEPTH: usize = 24;

/// A number that is congruent to a value, modulo the size of the value's type.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Affine {
    /// The part that is the same throughout the loop.
    pub fixed: Polynomial,
    /// Each atom that changes in the loop, with its coefficient. An atom is a counter, or a value
    /// that has no form of its own.
    pub terms: BTreeMap<Value, Polynomial>,
    /// The extensions that were seen through. The form only holds if none of them wraps.
    pub extensions: Vec<Value>,
}

impl Affine {
    pub fn fixed(fixed: Polynomial) -> Affine {
        Affine { fixed, ..Affine::default() }
    }

    fn size(&self) -> usize {
        self.fixed.size()
            + self.terms.values().map(Polynomial::size).sum::<usize>()
            + self.extensions.len()
    }

    pub fn plus(&self, other: &Affine) -> Affine {
        let mut sum = Affine { fixed: self.fixed.plus(&other.fixed), ..self.clone() };
        for (&atom, coefficient) in &other.terms {
            let total = sum.terms.entry(atom).or_default();
            *total = total.plus(coefficient);
        }
        sum.terms.retain(|_, coefficient| !coefficient.is_zero());
        sum.extensions
            .extend(other.extensions.iter().filter(|value| !self.extensions.contains(value)));
        sum
    }

    pub fn minus(&self, other: &Affine) -> Affine {
        self.plus(&other.scaled(-1))
    }

    pub fn shifted(&self, by: i64) -> Affine {
        self.plus(&Affine::fixed(Polynomial::constant(by)))
    }

    fn scaled(&self, factor: i64) -> Affine {
        self.times(&Affine::fixed(Polynomial::constant(factor)))
    }

    /// `factor` has to be fixed.
    fn times(&self, factor: &Affine) -> Affine {
        let terms =
            self.terms.iter().map(|(&atom, coefficient)| (atom, coefficient.times(&factor.fixed)));
        let product = Affine {
            fixed: self.fixed.times(&factor.fixed),
            terms: terms.collect(),
            ..self.clone()
        };
        product.plus(&Affine { extensions: factor.extensions.clone(), ..Affine::default() })
    }
}

/// The numbers from `first` to `first + length`, if `holds`. The length is then so small that sums
/// of lengths cannot overflow.
#[derive(Clone, Debug)]
pub struct Extent {
    pub first: Number,
    pub length: Number,
    pub holds: Claim,
}

impl Extent {
    /// The multiples of `step`, from `least` times it on for `steps` more.
    pub fn stepping(step: Number, least: i64, steps: Number) -> Extent {
        let length = step.clone().abs() * steps.clone();
        let holds = match step.constant() {
            Some(step) => steps.clone().is(
                Compare::ULe,
                (LIMIT.cast_unsigned() / step.unsigned_abs().max(1)).cast_signed(),
            ),
            None => Claim::all([
                step.clone().abs().with(Binary::UMulHigh, steps.clone()).is(Compare::Eq, 0),
                length.clone().is(Compare::ULe, LIMIT),
                // The product with a step that is not zero would show this, but it has to fold.
                steps.clone().is(Compare::ULe, LIMIT),
            ]),
        };
        Extent { first: step.clone() * least + step.with(Binary::SMin, 0) * steps, length, holds }
    }

    pub fn last(&self) -> Number {
        self.first.clone() + self.length.clone()
    }

    /// The extent of a sum.
    pub fn plus(self, other: Extent) -> Extent {
        let holds = Claim::all([self.holds, other.holds]);
        Extent { first: self.first + other.first, length: self.length + other.length, holds }
    }

    pub fn negated(self) -> Extent {
        Extent { first: Number::Const(0) - self.last(), ..self }
    }

    /// That all of it lies in `min..=max`, which are at most [`LIMIT`] times 16 apart.
    pub fn within(self, min: i64, max: i64) -> Claim {
        let above = self.first - min;
        let ends_in_time = (above.clone() + self.length).is(Compare::ULe, max - min);
        Claim::all([self.holds, above.is(Compare::ULe, max - min), ends_in_time])
    }
}

/// The most that one term may move a number. It is far more than any object's size.
pub const LIMIT: i64 = 1 << 54;

/// Finds the forms of values in one loop.
pub struct Affinity<'a> {
    pub defs: &'a Defs<'a>,
    pub ranges: &'a Ranges,
    pub usize: Scalar,
    inside: FxHashSet<Value>,
    /// Values that are not to be expanded.
    atoms: FxHashSet<Value>,
    forms: RefCell<FxHashMap<Value, Rc<Affine>>>,
}

impl<'a> Affinity<'a> {
    pub fn new(defs: &'a Defs<'a>, ranges: &'a Ranges, usize: Scalar, the_loop: &Inst) -> Self {
        Affinity {
            inside: the_loop.blocks[0].definitions(),
            ..Affinity::without_loop(defs, ranges, usize)
        }
    }

    /// For comparing values, all of which then count as fixed.
    pub fn without_loop(defs: &'a Defs<'a>, ranges: &'a Ranges, usize: Scalar) -> Self {
        Affinity {
            defs,
            ranges,
            usize,
            inside: FxHashSet::default(),
            atoms: FxHashSet::default(),
            forms: RefCell::default(),
        }
    }

    #[must_use]
    pub fn with_atoms(self, atoms: FxHashSet<Value>) -> Self {
        Affinity { atoms, forms: RefCell::default(), ..self }
    }

    /// Forms of addresses are only congruent to them. Two whose difference is a sum of at most two
    /// numbers of this size have not come round to meet.
    pub fn reach(&self) -> i64 {
        if self.usize == Scalar::I64 { 8 * LIMIT } else { self.usize.sign_bit() as i64 - (1 << 12) }
    }

    /// The shortest way from one address to another, given a number that is congruent to that.
    pub fn wrapped(&self, bytes: i64) -> i64 {
        self.usize.signed(bytes.cast_unsigned())
    }

    /// Whether a value is defined outside the loop.
    pub fn is_fixed(&self, value: Value) -> bool {
        !self.inside.contains(&value)
    }

    /// Whether an atom is a counter that takes every value of its [`Self::extent`].
    pub fn is_regular(&self, atom: Value) -> bool {
        matches!(self.defs.def(atom), Def::Counter(inst, dim) if self.is_fixed(inst.args[dim]))
    }

    pub fn form(&self, value: Value) -> Rc<Affine> {
        self.form_at(value, 0)
    }

    fn form_at(&self, value: Value, depth: usize) -> Rc<Affine> {
        if let Some(form) = self.forms.borrow().get(&value) {
            return form.clone();
        }
        let expanded = (depth < MAX_DEPTH && !self.atoms.contains(&value))
            .then(|| self.expand(value, depth + 1))
            .flatten();
        let form = Rc::new(match expanded.filter(|form| form.size() <= MAX_SIZE) {
            Some(form) => form,
            None if self.is_fixed(value) => Affine::fixed(Polynomial::atom(value)),
            None => {
                Affine { terms: [(value, Polynomial::constant(1))].into(), ..Affine::default() }
            }
        });
        self.forms.borrow_mut().insert(value, form.clone());
        form
    }

    fn expand(&self, value: Value, depth: usize) -> Option<Affine> {
        let form = |value| self.form_at(value, depth);
        let scalar = self.defs.scalar(value);
        Some(match self.defs.expression(value)? {
            (Op::Const(bits), _) => Affine::fixed(Polynomial::constant(scalar.signed(bits))),
            (Op::Binary(Binary::Add), &[x, y]) => form(x).plus(&form(y)),
            (Op::Binary(Binary::Sub), &[x, y]) => form(x).minus(&form(y)),
            (Op::Unary(Unary::Not), &[x]) => form(x).scaled(-1).shifted(-1),
            (Op::Binary(Binary::Mul), &[x, y]) => match (form(x), form(y)) {
                (x, y) | (y, x) if y.terms.is_empty() => x.times(&y),
                _ => return None,
            },
            (Op::Binary(Binary::Shl), &[x, y]) => {
                form(x).scaled(1 << (self.defs.constant(y)? % u64::from(scalar.bits())))
            }
            (Op::Offset { stride }, &[pointer, index]) => {
                form(pointer).plus(&form(index).scaled(stride))
            }
            (Op::Cast(Cast::Truncate | Cast::Address), &[x]) => Affine::clone(&form(x)),
            (Op::Cast(op @ (Cast::ZeroExtend | Cast::SignExtend)), &[x])
                if !self.is_fixed(value) =>
            {
                let narrow = form(x);
                let is_atom = narrow.terms.contains_key(&x);
                if is_atom && (self.extension(x) == op || self.ranges.of(x).signed.min >= 0) {
                    Affine::clone(&narrow)
                } else if narrow.terms.keys().any(|&atom| self.is_regular(atom)) {
                    narrow.plus(&Affine { extensions: vec![value], ..Affine::default() })
                } else {
                    return None;
                }
            }
            _ => return None,
        })
    }

    /// How an atom is read. Either way is congruent, so this is the one less likely to wrap.
    fn extension(&self, atom: Value) -> Cast {
        let is_counter = matches!(self.defs.def(atom), Def::Counter(..));
        // With 32-bit pointers, an index that is not known to be small has only unsigned bounds.
        let is_index = self.usize == Scalar::I32
            && self.defs.scalar(atom) == Scalar::I32
            && !self.is_fixed(atom)
            && self.ranges.of(atom).signed.min == i32::MIN.into();
        if self.defs.scalar(atom).bits() < 32 || is_counter || is_index {
            Cast::ZeroExtend
        } else {
            Cast::SignExtend
        }
    }

    pub fn number(&self, polynomial: &Polynomial) -> Number {
        polynomial.evaluate(|atom| Number::Value(atom, self.extension(atom)))
    }

    /// The value of a form, for use inside the loop.
    pub fn value_of(&self, form: &Affine) -> Number {
        let term = |(&atom, coefficient)| self.number(&Polynomial::atom(atom).times(coefficient));
        form.terms.iter().map(term).fold(self.number(&form.fixed), |sum, term| sum + term)
    }

    /// That none of the extensions in a form wraps in the loop, or only where `pointer` is accessed.
    pub fn holds(&self, form: &Affine, pointer: Option<Value>) -> Claim {
        Claim::all(form.extensions.iter().map(|&value| {
            let Some((Op::Cast(op), &[x])) = self.defs.expression(value) else {
                unreachable!("it is an extension")
            };
            let full = Range::full(self.defs.scalar(x));
            let window = if op == Cast::ZeroExtend { full.unsigned } else { full.signed };
            self.extent(&self.form(x), pointer).within(window.min as i64, window.max as i64)
        }))
    }

    /// The numbers that a form may be in the loop, or only where `pointer` is accessed.
    pub fn extent(&self, form: &Affine, pointer: Option<Value>) -> Extent {
        let fixed =
            Extent { first: self.number(&form.fixed), length: 0.into(), holds: Claim::TRUE };
        let terms = form
            .terms
            .iter()
            .map(|(&atom, coefficient)| self.term_extent(atom, coefficient, pointer));
        terms.fold(fixed, Extent::plus)
    }

    fn term_extent(&self, atom: Value, coefficient: &Polynomial, pointer: Option<Value>) -> Extent {
        let (least, steps) = self.atom_extent(atom, pointer);
        Extent::stepping(self.number(coefficient), least, steps)
    }

    /// The least value of an atom, and how far above that it goes.
    pub fn atom_extent(&self, atom: Value, pointer: Option<Value>) -> (i64, Number) {
        let range = self.ranges.of(atom);
        let is_signed =
            self.extension(atom) == Cast::SignExtend && self.defs.scalar(atom) != Scalar::I64;
        let guards = pointer.map_or_default(|pointer| self.ranges.bounds_at(pointer, atom));
        if is_signed && range.signed.min < 0 {
            let Interval { min, max } = range.signed;
            return (min as i64, Number::Const((max - min) as i64));
        }
        let bounds = guards.iter().map(|&bound| upper_bound(self, bound).with(Binary::USubSat, 1));
        (0, bounds.fold(upper_bound(self, atom), |least, bound| least.with(Binary::UMin, bound)))
    }
}
