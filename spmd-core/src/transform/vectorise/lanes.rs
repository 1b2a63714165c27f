//! The forms that a value takes in vector IR.

use super::Vectoriser;
use crate::analysis::Shape;
use crate::ir::{Binary, Cast, Op, Scalar, Type, Value};

#[derive(Clone, Copy, Debug)]
pub enum Lanes {
    Uniform(Value),
    /// Only the base exists, until something needs the lanes.
    Linear {
        base: Value,
        stride: i64,
    },
    Varying(Value, Option<Hint>),
}

/// What is usually true of a varying value, which a cheap uniform test can confirm.
#[derive(Clone, Copy, Debug)]
pub enum Hint {
    Line(Line),
    /// If this holds, a `bool` is true in every active lane.
    AllTrue(Value),
}

/// Values that rise in even steps.
#[derive(Clone, Copy, Debug)]
pub struct Line {
    pub base: Value,
    pub stride: i64,
    /// They only do if this holds.
    pub guard: Option<Value>,
    pub pace: Pace,
}

/// After which lanes a line takes a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    Each,
    /// Those of this mask.
    Packed(Value),
    /// Each run of this many, as in `i / 2`.
    Runs(u16),
}

impl Lanes {
    /// The value that [`Vectoriser::store_as`] gave for this shape.
    pub fn stored(value: Value, shape: Shape) -> Lanes {
        match shape {
            Shape::Uniform => Lanes::Uniform(value),
            Shape::Linear(stride) => Lanes::Linear { base: value, stride },
            Shape::Varying => Lanes::Varying(value, None),
        }
    }

    pub fn uniform(self) -> Option<Value> {
        if let Lanes::Uniform(value) = self { Some(value) } else { None }
    }

    pub fn line(self) -> Option<Line> {
        match self {
            Lanes::Uniform(base) => Lanes::Linear { base, stride: 0 }.line(),
            Lanes::Linear { base, stride } => {
                Some(Line { base, stride, guard: None, pace: Pace::Each })
            }
            Lanes::Varying(_, Some(Hint::Line(line))) => Some(line),
            Lanes::Varying(..) => None,
        }
    }
}

impl Vectoriser<'_> {
    pub(super) fn lanes(&self, value: Value) -> Lanes {
        self.values[value].expect("a value is defined before it is used")
    }

    /// All lanes of a value of the scalar function.
    pub(super) fn vector(&mut self, value: Value) -> Value {
        self.spread(self.lanes(value))
    }

    pub(super) fn spread(&mut self, lanes: Lanes) -> Value {
        match lanes {
            Lanes::Uniform(value) => self.b.splat(value, self.gang.lanes),
            Lanes::Linear { base, stride } if self.b.ty(base).scalar == Scalar::Ptr => {
                let lane = self.lane_index(self.usize);
                self.b.offset(base, lane, stride)
            }
            Lanes::Linear { base, stride } => {
                let lane = self.lane_index(self.b.ty(base).scalar);
                let steps = self.b.binary_const(Binary::Mul, lane, stride.cast_unsigned());
                let bases = self.b.splat(base, self.gang.lanes);
                self.b.binary(Binary::Add, bases, steps)
            }
            Lanes::Varying(vector, _) => vector,
        }
    }

    pub(super) fn lane_index(&mut self, scalar: Scalar) -> Value {
        self.b.value(Op::LaneIndex, &[], scalar.vector(self.gang.lanes))
    }

    /// One lane of a value. `lane` is an integer below the width.
    pub(super) fn extract(&mut self, lanes: Lanes, lane: Value) -> Value {
        match lanes {
            Lanes::Uniform(value) => value,
            Lanes::Linear { base, stride } if self.b.ty(base).scalar == Scalar::Ptr => {
                let lane = self.b.resize(Cast::ZeroExtend, lane, self.usize);
                self.b.offset(base, lane, stride)
            }
            Lanes::Linear { base, stride } => {
                let lane = self.b.resize(Cast::ZeroExtend, lane, self.b.ty(base).scalar);
                let steps = self.b.binary_const(Binary::Mul, lane, stride.cast_unsigned());
                self.b.binary(Binary::Add, base, steps)
            }
            Lanes::Varying(vector, _) => {
                let lane = self.b.resize(Cast::ZeroExtend, lane, Scalar::I32);
                self.b.value(Op::Extract, &[vector, lane], self.b.ty(vector).scalar)
            }
        }
    }

    pub(super) fn stored_type(&self, scalar: Scalar, shape: Shape) -> Type {
        if shape == Shape::Varying { scalar.vector(self.gang.lanes) } else { scalar.into() }
    }

    /// The one value that stands for `lanes` in a place of this shape.
    pub(super) fn store_as(&mut self, lanes: Lanes, shape: Shape) -> Value {
        match (lanes, shape) {
            (_, Shape::Varying) => self.spread(lanes),
            (Lanes::Uniform(base) | Lanes::Linear { base, .. }, _) => base,
            (Lanes::Varying(..), _) => unreachable!("a varying value only goes to a varying place"),
        }
    }

    /// Joins two guards, of which `None` always holds.
    pub(super) fn both(&mut self, first: Option<Value>, second: Option<Value>) -> Option<Value> {
        first.into_iter().chain(second).reduce(|x, y| self.b.binary(Binary::And, x, y))
    }
}
