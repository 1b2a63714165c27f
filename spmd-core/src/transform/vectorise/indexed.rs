//! Addresses that follow no line: a uniform pointer, and an index for each lane.

use super::Vectoriser;
use super::lanes::Lanes;
use crate::analysis::{Interval, Offset, Polynomial, Range};
use crate::ir::{Binary, Cast, Op, Scalar, Value};

/// A larger constant in an index is no neighbour's, and is left in it.
const NEAR: i64 = 1 << 12;

/// A pointer, and for each lane a signed index that counts `scale` bytes from it.
pub struct Indexed {
    pub base: Value,
    pub indices: Value,
    pub scale: u8,
    /// An index that is in bounds if any lane's is.
    pub spare: Option<i64>,
}

/// An offset, or a part of one.
#[derive(Clone, Copy)]
struct Step {
    index: Value,
    numbers: Interval,
    stride: i64,
    /// Whether the program itself makes the pointer that it leads to.
    is_whole: bool,
}

/// A varying part of an address.
struct Term {
    lanes: Value,
    /// What it may be in the active lanes.
    numbers: Interval,
    stride: i64,
}

impl Vectoriser<'_> {
    /// The indices have 32 bits if those are sure to do.
    pub(super) fn indexed(&mut self, pointer: Value) -> Indexed {
        let (root, offsets) = self.defs.offsets(pointer);
        let (mut base, mut per_lane) = match self.lanes(root) {
            Lanes::Uniform(base) => (base, 0),
            Lanes::Linear { base, stride } => (base, stride),
            Lanes::Varying(..) => return self.by_address(root, &offsets),
        };
        // Whether the least indices lead between a pointer that the program made and its target.
        let (mut terms, mut only_rises) = (Vec::new(), true);
        let steps: Vec<Step> = offsets.iter().flat_map(|offset| self.steps(offset)).collect();
        for offset in steps {
            let farthest = offset.numbers.max.saturating_mul(offset.stride.into());
            // The parts of an index only lead towards the target if they cannot wrap.
            let rises = offset.numbers.min >= 0
                && offset.stride > 0
                && (offset.is_whole || farthest < 1 << (self.usize.bits() - 4));
            only_rises &= rises
                || terms.is_empty() && offset.is_whole && self.shapes.is_uniform(offset.index);
            match self.lanes(offset.index) {
                Lanes::Uniform(index) => base = self.b.offset(base, index, offset.stride),
                Lanes::Linear { base: index, stride } => {
                    base = self.b.offset(base, index, offset.stride);
                    per_lane = per_lane.wrapping_add(stride.wrapping_mul(offset.stride));
                }
                Lanes::Varying(..) => {
                    let (term, constant) = self.term(offset);
                    base =
                        self.b.offset_const(base, constant.wrapping_mul(offset.stride), self.usize);
                    terms.push(term);
                }
            }
        }
        if per_lane != 0 || terms.is_empty() {
            let numbers = Interval::new(0, i128::from(self.gang.lanes) - 1);
            terms.push(Term { lanes: self.lane_index(Scalar::I32), numbers, stride: per_lane });
            only_rises = false;
        }
        self.sum_terms(base, &terms, only_rises)
    }

    /// Takes the uniform terms and constant factors out of an index that needs 64 bits, if what is
    /// left needs fewer.
    fn steps(&self, offset: &Offset) -> Vec<Step> {
        let numbers = self.ranges.of_argument(offset.result, 1).signed;
        let whole = Step { index: offset.index, numbers, stride: offset.stride, is_whole: true };
        let (mut rest, mut steps) = (whole, Vec::new());
        let is_narrow =
            |step: Step| step.numbers.within(Interval::new(i32::MIN.into(), u32::MAX.into()));
        while !is_narrow(rest) && matches!(self.lanes(rest.index), Lanes::Varying(..)) {
            let Some((op, &[x, y])) = self.defs.expression(rest.index) else { return vec![whole] };
            let [x, y] = [(0, x), (1, y)].map(|(position, index)| {
                let numbers = self.ranges.of_argument(rest.index, position).signed;
                Step { index, numbers, stride: rest.stride, is_whole: false }
            });
            rest = match (op, [x, y], self.defs.signed_constant(y.index)) {
                (Op::Binary(Binary::Add), [own, fixed] | [fixed, own], _)
                    if self.shapes.is_uniform(fixed.index) =>
                {
                    steps.push(fixed);
                    own
                }
                (Op::Binary(Binary::Mul), _, Some(factor)) => {
                    Step { stride: x.stride.wrapping_mul(factor), ..x }
                }
                _ => return vec![whole],
            };
        }
        steps.push(rest);
        steps
    }

    /// For lanes that point into different objects.
    fn by_address(&mut self, root: Value, offsets: &[Offset]) -> Indexed {
        let (mut base, mut addresses) = (self.b.constant(Scalar::Ptr, 0), self.vector(root));
        for offset in offsets {
            match self.lanes(offset.index) {
                Lanes::Uniform(index) => base = self.b.offset(base, index, offset.stride),
                lanes => {
                    let indices = self.spread(lanes);
                    addresses = self.b.offset(addresses, indices, offset.stride);
                }
            }
        }
        Indexed { base, indices: addresses, scale: 1, spare: None }
    }

    /// Splits off the constant in an index, so that neighbours such as `k` and `k + 1` share the rest.
    fn term(&mut self, offset: Step) -> (Term, i64) {
        let numbers = offset.numbers;
        let is_small = numbers.within(Interval::new(
            (NEAR + i64::from(i32::MIN)).into(),
            (i64::from(i32::MAX) - NEAR).into(),
        ));
        let index = match self.defs.expression(offset.index) {
            Some((Op::Cast(Cast::ZeroExtend | Cast::SignExtend), &[narrow]))
                if is_small && self.defs.scalar(narrow) == Scalar::I32 =>
            {
                narrow
            }
            _ => offset.index,
        };
        let form = self.affinity.form(index).fixed.clone();
        let constant = Some(form.constant_term())
            .filter(|constant| is_small && (-NEAR..NEAR).contains(constant))
            .unwrap_or(0);
        let own = self.vector(index);
        let rest = self.b.binary_const(Binary::Sub, own, constant.cast_unsigned());
        let key = (form.minus(&Polynomial::constant(constant)), self.defs.scalar(index));
        let lanes = *self.shared.indices.entry(key).or_insert(rest);
        let numbers = numbers.plus(Interval::new((-constant).into(), (-constant).into()));
        (Term { lanes, numbers, stride: offset.stride }, constant)
    }

    fn sum_terms(&mut self, base: Value, terms: &[Term], only_rises: bool) -> Indexed {
        let scale = 1 << terms.iter().map(|term| term.stride.trailing_zeros()).fold(3, u32::min);
        let factor = |term: &Term| i128::from(term.stride / scale);
        let numbers =
            terms.iter().map(|term| term.numbers.times(Interval::new(factor(term), factor(term))));
        let numbers = numbers.fold(Interval::new(0, 0), Interval::plus);
        // Indices that span 32 bits fit once they are centred, which moves the base instead.
        let fits = |&bias: &i128| {
            numbers.plus(Interval::new(-bias, -bias)).within(Range::full(Scalar::I32).signed)
        };
        let (scalar, bias) = [0, 1 << 31]
            .into_iter()
            .find(fits)
            .map_or((self.usize, 0), |bias| (Scalar::I32, bias as i64));
        let start =
            self.b.constant(scalar.vector(self.gang.lanes), bias.wrapping_neg().cast_unsigned());
        let indices = terms.iter().fold(start, |sum, term| {
            let lanes = self.b.resize(Cast::SignExtend, term.lanes, scalar);
            let scaled = self.b.binary_const(Binary::Mul, lanes, factor(term) as u64);
            self.b.binary(Binary::Add, sum, scaled)
        });
        Indexed {
            base: self.b.offset_const(base, bias * scale, self.usize),
            indices,
            scale: scale as u8,
            spare: only_rises.then(|| (numbers.min as i64).wrapping_sub(bias)),
        }
    }

    pub(super) fn gather(&mut self, pointer: Value, element: Scalar) -> Value {
        let Indexed { base, indices, scale, spare } = self.indexed(pointer);
        let mask = self.mask();
        let spare = match spare {
            Some(spare) => self.b.constant(self.b.ty(indices).scalar, spare.cast_unsigned()),
            None => {
                let lane = self.b.first_lane(mask);
                self.extract(Lanes::Varying(indices, None), lane)
            }
        };
        self.b.value(
            Op::Gather { scale },
            &[base, indices, mask, spare],
            element.vector(self.gang.lanes),
        )
    }
}
