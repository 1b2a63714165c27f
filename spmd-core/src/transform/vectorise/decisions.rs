//! Records what each instruction has become, by looking at the code that was made for it.

use super::Vectoriser;
use super::lanes::{Hint, Lanes, Pace};
use crate::analysis::Shape;
use crate::decision::{Access, Decision, Form, Scattering, Testing, Turn};
use crate::ir::{Inst, Note, Op, Scalar, Value};

/// An index that takes more steps from the counter is as good as data.
const MAX_FORMULA_DEPTH: usize = 6;

impl Vectoriser<'_> {
    /// `first` is the position in the open block of the code that was made for `inst`.
    pub(super) fn record(&mut self, inst: &Inst, first: usize) {
        // Only a tail calls a helper with fewer lanes.
        if self.gang.lanes != self.main_lanes {
            return;
        }
        let made = &self.b.appended()[first..];
        let turn = |turn| {
            let takes_turns = holds(made, Op::is_loop) && self.in_gang;
            takes_turns.then_some(Decision::TakesTurns(turn))
        };
        let decision = match inst.op {
            Op::Load | Op::Store | Op::StoreOnce => Some(Decision::Access(self.access(inst, made))),
            Op::Check(_) => Some(Decision::Check(match self.lanes(inst.args[0]) {
                Lanes::Uniform(_) if !self.in_gang => Testing::Scalar,
                Lanes::Uniform(_) | Lanes::Varying(_, Some(Hint::AllTrue(_))) => Testing::Gang,
                _ => Testing::Lanes,
            })),
            Op::Binary(op) if op.divides() && !self.shapes.is_uniform(inst.args[1]) => {
                Some(Decision::DividesByLanes(self.defs.scalar(inst.args[1])))
            }
            Op::MulAdd if self.isa.lacks_fma() && self.defs.scalar(inst.args[0]) == Scalar::F64 => {
                (!self.shapes.is_uniform(inst.results[0]))
                    .then_some(Decision::TakesTurns(Turn::Fma))
            }
            Op::Update(_) => turn(Turn::Update),
            Op::Atomic(..) => turn(Turn::Atomic),
            Op::Print(_) => turn(Turn::Print),
            Op::Note(Note::Prefetch) => turn(Turn::Prefetch),
            _ => None,
        };
        if let Some(decision) = decision {
            self.b.decide(inst.span, decision);
        }
    }

    /// Makes code that is not the main loop's, and so has nothing to record.
    pub(super) fn aside<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let count = self.b.names.decisions.len();
        let made = make(self);
        self.b.names.decisions.truncate(count);
        made
    }

    fn access(&self, inst: &Inst, made: &[Inst]) -> Access {
        let (pointer, element) = (inst.args[0], self.defs.scalar(inst.accessed()));
        let is_blended = inst.op != Op::Load && holds(made, |op| op == Op::Load);
        let is_scattered = |op| matches!(op, Op::Gather { .. } | Op::Scatter { .. });
        let always_scatters = made.iter().any(|inst| is_scattered(inst.op));
        let form = match self.lanes(pointer).line() {
            _ if self.lanes(pointer).uniform().is_some() && self.in_gang => Form::Uniform,
            _ if self.lanes(pointer).uniform().is_some() => Form::Scalar,
            _ if holds(made, |op| matches!(op, Op::Lookup(_))) => Form::Lookup,
            _ if made.is_empty() => Form::Deferred,
            Some(line) if !always_scatters => {
                match (line.pace, line.stride / i64::from(element.bytes(self.usize))) {
                    (Pace::Each, 1) => Form::Contiguous,
                    (Pace::Each, -1) => Form::Reversed,
                    (Pace::Each, step) => Form::Strided(step),
                    (Pace::Runs(run), _) => Form::Repeated(run),
                    (Pace::Packed(_), _) => {
                        Form::Packed { in_register: holds(made, |op| op == Op::PackedStore) }
                    }
                }
            }
            _ => Form::Scattered(self.scattering(pointer)),
        };
        Access {
            stores: inst.op != Op::Load,
            element,
            form,
            is_masked: !is_blended
                && holds(made, |op| matches!(op, Op::MaskedLoad | Op::MaskedStore)),
            is_guarded: !always_scatters && holds(made, is_scattered),
        }
    }

    fn scattering(&self, pointer: Value) -> Scattering {
        let root = self.defs.expression(self.defs.offsets(pointer).0);
        match (root, self.lanes(pointer).line()) {
            (Some((Op::Local { .. }, _)), _) => Scattering::Local,
            (Some((Op::Table(_), _)), _) => Scattering::Table,
            (_, Some(line)) if line.pace == Pace::Each => Scattering::Stride(line.stride),
            _ if self.is_formula(pointer, MAX_FORMULA_DEPTH) => Scattering::Formula,
            _ => Scattering::Data,
        }
    }

    fn is_formula(&self, value: Value, depth: usize) -> bool {
        let is_step = |(op, args): (Op, &[Value])| {
            op.only_computes() && args.iter().all(|&arg| self.is_formula(arg, depth - 1))
        };
        self.shapes.of(value) != Shape::Varying
            || depth > 0 && self.defs.expression(value).is_some_and(is_step)
    }
}

fn holds(insts: &[Inst], test: impl Fn(Op) -> bool) -> bool {
    let is_inside = |inst: &Inst| inst.blocks.iter().any(|block| block.any(&mut |i| test(i.op)));
    insts.iter().any(|inst| test(inst.op) || is_inside(inst))
}
