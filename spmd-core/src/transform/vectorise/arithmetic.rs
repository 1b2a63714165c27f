//! Operations that work on each lane by itself.

use super::Vectoriser;
use super::lanes::{Hint, Lanes, Line, Pace};
use crate::analysis::{Shape, linear_stride};
use crate::ir::{Binary, Cast, Compare, Inst, Op, Scalar, Unary, Value};

impl Vectoriser<'_> {
    pub(super) fn arithmetic(&mut self, inst: &Inst) -> Lanes {
        let result = inst.results[0];
        let scalar = self.defs.scalar(result);
        match (inst.op, self.shapes.of(result)) {
            (Op::LaneIndex, _) => Lanes::Linear { base: self.b.constant(scalar, 0), stride: 1 },
            (Op::LaneCount, _) => Lanes::Uniform(self.b.constant(scalar, self.gang.lanes.into())),
            // A hint may hold only for the lanes that were active.
            (Op::Reveal, _) => match self.lanes(inst.args[0]) {
                Lanes::Varying(vector, _) => Lanes::Varying(vector, None),
                exact => exact,
            },
            (op, shape @ (Shape::Uniform | Shape::Linear(_))) => {
                if matches!(op, Op::Binary(op) if op.divides()) {
                    self.require_live_lane();
                }
                Lanes::stored(self.on_bases(inst), shape)
            }
            (Op::MakeVarying | Op::Copy, _) => Lanes::Varying(self.vector(inst.args[0]), None),
            _ => Lanes::Varying(self.on_vectors(inst), self.hint(inst)),
        }
    }

    fn on_bases(&mut self, inst: &Inst) -> Value {
        let base = |&arg: &Value| {
            self.lanes(arg).line().expect("a linear value has linear arguments").base
        };
        let bases: Vec<Value> = inst.args.iter().map(base).collect();
        self.b.value(inst.op, &bases, self.defs.scalar(inst.results[0]))
    }

    fn on_vectors(&mut self, inst: &Inst) -> Value {
        let ty = self.defs.scalar(inst.results[0]).vector(self.gang.lanes);
        if let Some(narrow) = self.narrow_comparison(inst) {
            return narrow;
        }
        if let Some(converted) = self.narrow_conversion(inst) {
            return converted;
        }
        let mut args: Vec<Value> = inst.args.iter().map(|&arg| self.vector(arg)).collect();
        match inst.op {
            Op::Select | Op::Offset { .. } => {
                args[0] = self.lanes(inst.args[0]).uniform().unwrap_or(args[0])
            }
            Op::Binary(op) if op.divides() => self.defuse_division(inst, &mut args),
            _ => {}
        }
        self.b.value(inst.op, &args, ty)
    }

    /// Keeps the lanes that are off from trapping, where `expand` leaves a real division.
    fn defuse_division(&mut self, inst: &Inst, args: &mut [Value]) {
        let (ty, constant) = (self.b.ty(args[0]), self.defs.signed_constant(inst.args[1]));
        let (position, harmless) = match constant {
            Some(0 | -1) => (1, 1),
            None if ty.scalar == Scalar::I64 && self.shapes.is_uniform(inst.args[1]) => (0, 0),
            None if ty.scalar == Scalar::I64 => (1, 1),
            _ => return,
        };
        // Only an active lane vouches for a uniform divisor.
        self.require_live_lane();
        let (mask, harmless) = (self.mask(), self.b.constant(ty, harmless));
        args[position] = self.b.select(mask, args[position], harmless);
    }

    /// Compares an index that was widened to `usize` with a uniform length in its own type.
    fn narrow_comparison(&mut self, inst: &Inst) -> Option<Value> {
        let (Op::Compare(Compare::ULt), &[index, length]) = (inst.op, inst.args.as_slice()) else {
            return None;
        };
        let (Op::Cast(extend @ (Cast::ZeroExtend | Cast::SignExtend)), &[narrow]) =
            self.defs.expression(index)?
        else {
            return None;
        };
        let (length, scalar) = (self.lanes(length).uniform()?, self.defs.scalar(narrow));
        if !scalar.is_int() {
            return None;
        }
        let narrow = self.vector(narrow);
        let limit = if extend == Cast::ZeroExtend { scalar.ones() } else { scalar.sign_bit() };
        let is_short = self.b.compare_const(Compare::ULe, length, limit);
        let compare = |this: &mut Self, is_short| {
            let index = if is_short { narrow } else { this.vector(index) };
            let length = this.b.resize(extend, length, this.b.ty(index).scalar);
            let lengths = this.b.splat(length, this.gang.lanes);
            vec![this.b.compare(Compare::ULt, index, lengths)]
        };
        if extend == Cast::SignExtend {
            return Some(self.branch(is_short, compare)[0]);
        }
        let (within, is_long) = (compare(self, true)[0], self.b.unary(Unary::Not, is_short));
        let is_long = self.b.splat(is_long, self.gang.lanes);
        Some(self.b.binary(Binary::Or, within, is_long))
    }

    /// Converts a 64-bit line, such as `i as f32`, from 32 bits in the gangs where it fits them.
    fn narrow_conversion(&mut self, inst: &Inst) -> Option<Value> {
        let (Op::Cast(op @ (Cast::UnsignedToFloat | Cast::SignedToFloat)), &[x]) =
            (inst.op, inst.args.as_slice())
        else {
            return None;
        };
        let line = self.lanes(x).line().filter(|line| {
            self.defs.scalar(x) == Scalar::I64 && line.guard.is_none() && line.pace == Pace::Each
        })?;
        let (limit, to) =
            (self.b.constant(Scalar::I64, 1 << 31), self.defs.scalar(inst.results[0]));
        let fits = self.all_below(line, limit)?;
        let convert = |this: &mut Self, fits| {
            let (op, base) = if fits {
                (Cast::SignedToFloat, this.b.cast(Cast::Truncate, line.base, Scalar::I32))
            } else {
                (op, line.base)
            };
            let lanes = this.spread(Lanes::Linear { base, stride: line.stride });
            vec![this.b.cast(op, lanes, to)]
        };
        Some(self.branch(fits, convert)[0])
    }

    fn hint(&mut self, inst: &Inst) -> Option<Hint> {
        use Binary::{And, SMax, SMin, UMax, UMin, URem, USubSat};
        let all_true = |lanes| match lanes {
            Lanes::Uniform(truth) | Lanes::Varying(_, Some(Hint::AllTrue(truth))) => Some(truth),
            _ => None,
        };
        match (inst.op, inst.args.as_slice()) {
            (Op::Cast(op @ (Cast::ZeroExtend | Cast::SignExtend)), &[x]) => self
                .extended_line(op, self.lanes(x).line()?, self.defs.scalar(inst.results[0]))
                .map(Hint::Line),
            (Op::Compare(Compare::ULt | Compare::ULe), &[x, y]) => {
                self.all_below(self.lanes(x).line()?, self.lanes(y).uniform()?).map(Hint::AllTrue)
            }
            (Op::Binary(And), &[x, y]) if self.defs.scalar(x) == Scalar::Bool => {
                let (x, y) = (all_true(self.lanes(x))?, all_true(self.lanes(y))?);
                Some(Hint::AllTrue(self.b.binary(And, x, y)))
            }
            (Op::Binary(Binary::LShr), &[x, by]) => {
                self.slowed_line(self.lanes(x).line()?, self.defs.constant(by)?).map(Hint::Line)
            }
            (Op::Binary(op @ (UMin | UMax | SMin | SMax | USubSat | URem | And)), &[x, y]) => {
                self.line_within_edge(op, [x, y]).map(Hint::Line)
            }
            _ => self.derived_line(inst).map(Hint::Line),
        }
    }

    fn derived_line(&mut self, inst: &Inst) -> Option<Line> {
        let stride = linear_stride(self.defs, inst, |arg| Some(self.lanes(arg).line()?.stride))?;
        let lines: Vec<Line> = inst.args.iter().filter_map(|&arg| self.lanes(arg).line()).collect();
        let mut kinds = lines.iter().filter(|line| line.stride != 0).map(|line| line.pace);
        let pace = kinds.next().filter(|&first| kinds.all(|kind| kind == first))?;
        let guard = lines.iter().fold(None, |guard, line| self.both(guard, line.guard));
        Some(Line { base: self.on_bases(inst), stride, guard, pace })
    }

    /// A counter that is shifted down makes runs of equal values, in a gang that starts with a run.
    fn slowed_line(&mut self, line: Line, shift: u64) -> Option<Line> {
        const LONGEST_RUN: u16 = 8;
        let run = 1u16
            .checked_shl(shift.try_into().ok()?)
            .filter(|&run| run <= LONGEST_RUN.min(self.gang.lanes))?;
        let reach = self.reach(line).filter(|_| (line.stride, line.pace) == (1, Pace::Each))?;
        let phase = self.b.binary_const(Binary::And, line.base, u64::from(run) - 1);
        let starts_run = self.b.compare_const(Compare::Eq, phase, 0);
        let stays_whole = self.b.compare_const(
            Compare::ULe,
            line.base,
            self.b.ty(line.base).scalar.ones() - reach,
        );
        let guard = self.b.binary(Binary::And, starts_run, stays_whole);
        let base = self.b.binary_const(Binary::LShr, line.base, shift);
        Some(Line {
            base,
            stride: 1,
            guard: self.both(line.guard, Some(guard)),
            pace: Pace::Runs(run),
        })
    }

    /// How far a line reaches from its base, if that is well within its type.
    pub(super) fn reach(&self, line: Line) -> Option<u64> {
        let run = if let Pace::Runs(run) = line.pace { run } else { 1 };
        let reach = line.stride.unsigned_abs().checked_mul(u64::from(self.gang.lanes / run) - 1)?;
        (reach < self.b.ty(line.base).scalar.sign_bit()).then_some(reach)
    }

    /// An extended line is still a line, in a gang in which it does not wrap.
    fn extended_line(&mut self, op: Cast, line: Line, to: Scalar) -> Option<Line> {
        let (reach, from) = (self.reach(line)?, self.b.ty(line.base).scalar);
        let bias = if op == Cast::SignExtend { from.sign_bit() } else { 0 };
        let lowest = self.b.binary_const(
            Binary::Add,
            line.base,
            bias.wrapping_sub(if line.stride < 0 { reach } else { 0 }),
        );
        let stays_whole = self.b.compare_const(Compare::ULe, lowest, from.ones() - reach);
        Some(Line {
            base: self.b.cast(op, line.base, to),
            guard: self.both(line.guard, Some(stays_whole)),
            ..line
        })
    }

    /// How far the active lanes of a packed line reach. None is past the last that is counted, if
    /// they all are.
    fn packed_reach(&mut self, line: Line, counted: Value) -> Value {
        let scalar = self.b.ty(line.base).scalar;
        let (count, is_same) = (self.count(counted, scalar), self.is_mask(counted));
        let spared = self.b.cast(Cast::ZeroExtend, is_same, scalar);
        let steps = self.b.binary(Binary::USubSat, count, spared);
        self.b.binary_const(Binary::Mul, steps, line.stride.cast_unsigned())
    }

    /// A test that shows all of a line to be below `limit`.
    fn all_below(&mut self, line: Line, limit: Value) -> Option<Value> {
        let reach = self.reach(line).filter(|_| self.b.ty(limit).scalar.is_int())?;
        let lowest =
            self.b.binary_const(Binary::Sub, line.base, if line.stride < 0 { reach } else { 0 });
        let reach = match line.pace {
            Pace::Packed(counted) if line.stride > 0 => self.packed_reach(line, counted),
            _ => self.b.constant(self.b.ty(limit), reach),
        };
        let room = self.b.binary(Binary::USubSat, limit, reach);
        let fits = self.b.compare(Compare::ULt, lowest, room);
        self.both(line.guard, Some(fits))
    }
}
