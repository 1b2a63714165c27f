//! Sets of integers, and what arithmetic does to them.

use crate::ir::{Binary, Cast, Compare, Scalar, Unary};

/// The numbers from `min` to `max`, both included. Empty if `min > max`, as in code that never runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub min: i128,
    pub max: i128,
}

impl Interval {
    pub fn new(min: i128, max: i128) -> Interval {
        Interval { min, max }
    }

    pub fn within(self, other: Interval) -> bool {
        other.min <= self.min && self.max <= other.max
    }

    fn meet(self, other: Interval) -> Interval {
        Interval::new(self.min.max(other.min), self.max.min(other.max))
    }

    fn join(self, other: Interval) -> Interval {
        Interval::new(self.min.min(other.min), self.max.max(other.max))
    }

    pub fn plus(self, other: Interval) -> Interval {
        Interval::new(self.min.saturating_add(other.min), self.max.saturating_add(other.max))
    }

    pub fn times(self, other: Interval) -> Interval {
        let ends =
            [self.min, self.max].map(|x| [other.min, other.max].map(|y| x.saturating_mul(y)));
        let point = |&x| Interval::new(x, x);
        ends.as_flattened().iter().map(point).fold(point(&ends[0][0]), Interval::join)
    }

    fn minus(self, other: Interval) -> Interval {
        Interval::new(self.min - other.max, self.max - other.min)
    }

    /// These numbers after they wrap into `window`.
    fn wrap(self, window: Interval) -> Interval {
        let size = window.max - window.min + 1;
        let turns = |x: i128| x.saturating_sub(window.min).div_euclid(size);
        let is_exact = self.min.abs_diff(0).max(self.max.abs_diff(0)) < 1 << 120;
        if !is_exact || turns(self.min) != turns(self.max) {
            return window;
        }
        let shift = turns(self.min) * size;
        Interval::new(self.min - shift, self.max - shift)
    }
}

/// The values that an integer may have, read both ways.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub unsigned: Interval,
    pub signed: Interval,
}

impl Range {
    pub fn full(scalar: Scalar) -> Range {
        let half = i128::from(scalar.sign_bit());
        Range { unsigned: Interval::new(0, 2 * half - 1), signed: Interval::new(-half, half - 1) }
    }

    /// What these numbers become in `scalar`.
    pub fn wrapping(scalar: Scalar, numbers: Interval) -> Range {
        let full = Range::full(scalar);
        Range { unsigned: numbers.wrap(full.unsigned), signed: numbers.wrap(full.signed) }
    }

    pub fn between(scalar: Scalar, min: i128, max: i128) -> Range {
        Range::wrapping(scalar, Interval::new(min, max))
    }

    pub fn constant(self) -> Option<u64> {
        (self.unsigned.min == self.unsigned.max).then_some(self.unsigned.min as u64)
    }

    pub fn join(self, other: Range) -> Range {
        Range {
            unsigned: self.unsigned.join(other.unsigned),
            signed: self.signed.join(other.signed),
        }
    }

    /// The values in both. Where there are none the code never runs, and any answer will do.
    pub fn meet(self, other: Range, scalar: Scalar) -> Range {
        let both = |a: Range, b: Range| Range {
            unsigned: a.unsigned.meet(b.unsigned),
            signed: a.signed.meet(b.signed),
        };
        let met = both(self, other);
        let met = both(
            both(met, Range::wrapping(scalar, met.unsigned)),
            Range::wrapping(scalar, met.signed),
        );
        if met.unsigned.min > met.unsigned.max || met.signed.min > met.signed.max {
            self
        } else {
            met
        }
    }

    /// Takes each end that `grown` passes to the end of the type. That of an `i32` is tried first,
    /// as it lets a wider type be narrowed.
    pub fn widen(self, grown: Range, scalar: Scalar) -> Range {
        let widen = |old: Interval, new: Interval, full: Interval| {
            Interval::new(
                if new.min < old.min { full.min } else { old.min },
                match new.max {
                    max if max <= old.max => old.max,
                    max if max <= i32::MAX.into() && scalar == Scalar::I64 => i32::MAX.into(),
                    _ => full.max,
                },
            )
        };
        let full = Range::full(scalar);
        Range {
            unsigned: widen(self.unsigned, grown.unsigned, full.unsigned),
            signed: widen(self.signed, grown.signed, full.signed),
        }
    }

    pub fn unary(op: Unary, scalar: Scalar, x: Range) -> Range {
        match op {
            Unary::Not => Range::binary(Binary::Sub, scalar, Range::between(scalar, -1, -1), x),
            Unary::CountOnes | Unary::LeadingZeros | Unary::TrailingZeros => {
                Range::between(scalar, 0, scalar.bits().into())
            }
            _ => Range::full(scalar),
        }
    }

    pub fn binary(op: Binary, scalar: Scalar, x: Range, y: Range) -> Range {
        let (ux, uy, sx, sy) = (x.unsigned, y.unsigned, x.signed, y.signed);
        let between = |min, max| Range::between(scalar, min, max);
        let both_ways = |f: fn(Interval, Interval) -> Interval| {
            Range::wrapping(scalar, f(ux, uy)).meet(Range::wrapping(scalar, f(sx, sy)), scalar)
        };
        let bits = i128::from(scalar.bits());
        let counts = if uy.max < bits { uy } else { Interval::new(0, bits - 1) };
        let all_bits_to = |max: i128| (1 << (128 - max.leading_zeros())) - 1;
        match op {
            Binary::Add => both_ways(Interval::plus),
            Binary::Sub => both_ways(Interval::minus),
            Binary::Mul => both_ways(Interval::times),
            Binary::UDiv => between(ux.min / uy.max.max(1), ux.max / uy.min.max(1)),
            Binary::URem => between(0, ux.max.min((uy.max - 1).max(0))),
            Binary::SDiv if sy.min > 0 => {
                between((sx.min / sy.min).min(0), (sx.max / sy.min).max(0))
            }
            Binary::SRem => {
                let limit = (sy.max.max(-sy.min) - 1).max(0);
                between(sx.min.clamp(-limit, 0), sx.max.clamp(0, limit))
            }
            Binary::And => between(0, ux.max.min(uy.max)),
            Binary::Or => between(ux.min.max(uy.min), all_bits_to(ux.max | uy.max)),
            Binary::Xor => between(0, all_bits_to(ux.max | uy.max)),
            Binary::Shl => {
                Range::wrapping(scalar, ux.times(Interval::new(1 << counts.min, 1 << counts.max)))
            }
            Binary::LShr => between(ux.min >> counts.max, ux.max >> counts.min),
            Binary::AShr => between(
                (sx.min >> counts.min).min(sx.min >> counts.max),
                (sx.max >> counts.min).max(sx.max >> counts.max),
            ),
            Binary::UMin => between(ux.min.min(uy.min), ux.max.min(uy.max)),
            Binary::UMax => between(ux.min.max(uy.min), ux.max.max(uy.max)),
            Binary::SMin => between(sx.min.min(sy.min), sx.max.min(sy.max)),
            Binary::SMax => between(sx.min.max(sy.min), sx.max.max(sy.max)),
            Binary::USubSat => between((ux.min - uy.max).max(0), (ux.max - uy.min).max(0)),
            Binary::UMulHigh => between(0, ux.max.min(uy.max)),
            _ => Range::full(scalar),
        }
    }

    pub fn cast(op: Cast, to: Scalar, x: Range) -> Range {
        match op {
            Cast::Truncate => {
                Range::wrapping(to, x.unsigned).meet(Range::wrapping(to, x.signed), to)
            }
            Cast::ZeroExtend => Range::wrapping(to, x.unsigned),
            Cast::SignExtend => Range::wrapping(to, x.signed),
            _ => Range::full(to),
        }
    }

    /// The outcome of an integer comparison, if the ranges decide it.
    pub fn compare(op: Compare, x: Range, y: Range) -> Option<bool> {
        let less = |x: Interval, y: Interval, gap: i128| {
            (x.max + gap <= y.min).then_some(true).or((x.min + gap > y.max).then_some(false))
        };
        let apart = |x: Interval, y: Interval| x.max < y.min || y.max < x.min;
        match op {
            Compare::ULt | Compare::ULe => {
                less(x.unsigned, y.unsigned, (op == Compare::ULt).into())
            }
            Compare::SLt | Compare::SLe => less(x.signed, y.signed, (op == Compare::SLt).into()),
            _ => (apart(x.unsigned, y.unsigned) || apart(x.signed, y.signed))
                .then_some(op == Compare::Ne),
        }
    }

    /// What is left of `x` and `y` where an integer comparison of them holds.
    pub fn refine(op: Compare, scalar: Scalar, x: Range, y: Range) -> (Range, Range) {
        let full = Range::full(scalar);
        let less = |x: Interval, y: Interval, full: Interval, gap: bool| {
            let below = Interval::new(full.min, y.max - i128::from(gap));
            let above = Interval::new(x.min + i128::from(gap), full.max);
            (Range::wrapping(scalar, below), Range::wrapping(scalar, above))
        };
        let (for_x, for_y) = match op {
            Compare::ULt | Compare::ULe => {
                less(x.unsigned, y.unsigned, full.unsigned, op == Compare::ULt)
            }
            Compare::SLt | Compare::SLe => {
                less(x.signed, y.signed, full.signed, op == Compare::SLt)
            }
            Compare::Eq => (y, x),
            _ if y.constant().is_some() && y.unsigned.min == x.unsigned.min => {
                (Range::between(scalar, x.unsigned.min + 1, full.unsigned.max), full)
            }
            _ => (full, full),
        };
        (x.meet(for_x, scalar), y.meet(for_y, scalar))
    }
}
