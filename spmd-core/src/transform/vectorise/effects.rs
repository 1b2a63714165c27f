//! Checks, prints and calls, and work that is done one lane at a time.

use super::Vectoriser;
use super::control::Status;
use super::lanes::{Hint, Lanes};
use crate::analysis::{Entrance, Shape};
use crate::ir::{
    Atomic, Binary, Cast, Compare, Edge, FuncId, Inst, Note, Op, Scalar, Turns, Type, Unary, Value,
    Var, Variability,
};

/// A processor only learns to forward stores to loads in a short loop.
const UNROLLED_LANES: u16 = 8;

impl Vectoriser<'_> {
    pub(super) fn effect(&mut self, inst: &Inst) {
        let args: Vec<Lanes> = inst.args.iter().map(|&arg| self.lanes(arg)).collect();
        match inst.op {
            Op::Store | Op::StoreOnce => self.store(inst),
            Op::Note(Note::Prefetch) => self.prefetch(inst.args[0]),
            Op::Note(Note::Holds) => {}
            Op::Note(Note::Onward) => self.prefetch_ahead(inst.args[0]),
            Op::Note(Note::Streaming) => self.streamed.push(inst.args[0]),
            Op::Update(op) => self.update(inst, op),
            Op::Check(_) | Op::Stop => self.check(inst.op, args[0], &args[1..]),
            Op::Print(_) => {
                self.for_each_lane(&args, |this, values| this.b.effect(inst.op, values))
            }
            op => unreachable!("`{op}` does not reach the vectoriser"),
        }
    }

    fn check(&mut self, op: Op, ok: Lanes, reported: &[Lanes]) {
        match ok {
            Lanes::Uniform(ok) => {
                self.require_live_lane();
                let mask = self.mask();
                self.fail_unless(ok, op, mask, reported);
            }
            Lanes::Varying(ok, Some(Hint::AllTrue(is_sure))) => {
                self.hedge(is_sure, |this, is_sure| {
                    if !is_sure {
                        this.check(op, Lanes::Varying(ok, None), reported);
                    }
                    Vec::new()
                });
            }
            _ => {
                let (ok, mask) = (self.spread(ok), self.mask());
                let failing = self.b.unary(Unary::Not, ok);
                let failing = self.b.binary(Binary::And, failing, mask);
                let any = self.b.reduce(Binary::Or, failing);
                let none = self.b.unary(Unary::Not, any);
                self.fail_unless(none, op, failing, reported);
            }
        }
    }

    /// Unless `ok`, stops the loop, or reports the values of the first `failing` lane.
    fn fail_unless(&mut self, ok: Value, op: Op, failing: Value, reported: &[Lanes]) {
        if op == Op::Stop {
            return self.b.jump_unless(
                ok,
                Edge::Leave(self.stop.expect("a stop is in a lockstep loop")),
                Vec::new(),
            );
        }
        self.branch(ok, |this, ok| {
            if !ok {
                let lane = this.b.first_lane(failing);
                let mut args = vec![this.b.constant(Scalar::Bool, 0)];
                args.extend(reported.iter().map(|&lanes| this.extract(lanes, lane)));
                this.b.effect(op, &args);
            }
            Vec::new()
        });
    }

    /// Lanes take turns, except that they add into one place together.
    pub(super) fn atomic(&mut self, inst: &Inst) -> Vec<Lanes> {
        let args: Vec<Lanes> = inst.args.iter().map(|&arg| self.lanes(arg)).collect();
        let types: Vec<Type> =
            inst.results.iter().map(|&result| self.defs.scalar(result).into()).collect();
        self.require_live_lane();
        let uniform: Option<Vec<Value>> = args.iter().map(|lanes| lanes.uniform()).collect();
        let is_once = !self.in_gang || matches!(inst.op, Op::Atomic(.., Turns::Once));
        if let Some(args) = uniform.filter(|_| is_once) {
            return self
                .b
                .region(inst.op, args, Vec::new(), &types)
                .into_iter()
                .map(Lanes::Uniform)
                .collect();
        }
        if let (Op::Atomic(op @ (Atomic::Add | Atomic::Sub), ..), Some(pointer)) =
            (inst.op, args[0].uniform())
        {
            let (total, before) = self.sum_and_prefixes(args[1]);
            let old = self.b.value(inst.op, &[pointer, total], types[0]);
            let olds = self.b.splat(old, self.gang.lanes);
            return vec![Lanes::Varying(
                self.b.binary(
                    if op == Atomic::Add { Binary::Add } else { Binary::Sub },
                    olds,
                    before,
                ),
                None,
            )];
        }
        let found: Vec<Var> = inst
            .results
            .iter()
            .map(|&result| self.unset_var(self.defs.scalar(result), Shape::Varying))
            .collect();
        let lane = Lanes::Linear { base: self.b.constant(self.gang.element, 0), stride: 1 };
        self.for_each_lane(&[&[lane], &args[..]].concat(), |this, values| {
            for (old, &var) in this
                .b
                .region(inst.op, values[1..].to_vec(), Vec::new(), &types)
                .into_iter()
                .zip(&found)
            {
                let [own, old] = [values[0], old].map(|value| this.b.splat(value, this.gang.lanes));
                let (lanes, others) = (this.spread(lane), this.b.get(var));
                let is_own = this.b.compare(Compare::Eq, lanes, own);
                let merged = this.b.select(is_own, old, others);
                this.b.set(var, merged);
            }
        });
        found.into_iter().map(|var| Lanes::Varying(self.b.get(var), None)).collect()
    }

    pub(super) fn call(&mut self, inst: &Inst, callee: FuncId) -> Vec<Lanes> {
        self.require_live_lane();
        let entrance = self.shapes.entrance(inst, self.effects, self.in_gang);
        let shape_of = |varies: bool| if varies { Shape::Varying } else { Shape::Uniform };
        let mut args: Vec<Value> = Vec::new();
        for &arg in &inst.args {
            args.push(self.store_as(self.lanes(arg), shape_of(!self.shapes.is_uniform(arg))));
        }
        let shape = shape_of(entrance != Entrance::Scalar);
        args.extend((shape == Shape::Varying).then(|| self.mask()));
        let is_tried = matches!(inst.op, Op::TryCall(_));
        let mut shapes = vec![shape; inst.results.len() - usize::from(is_tried)];
        shapes.extend(is_tried.then_some(Shape::Uniform));
        let types: Vec<_> = inst
            .results
            .iter()
            .zip(&shapes)
            .map(|(&result, &shape)| self.stored_type(self.defs.scalar(result), shape))
            .collect();
        let instance = (callee, entrance, self.gang.lanes);
        let id = self
            .instances
            .position(|known| *known == instance)
            .unwrap_or_else(|| self.instances.push(instance));
        let op = if is_tried { Op::TryCall(id) } else { Op::Call(id) };
        let results = self.b.region(op, args, Vec::new(), &types);
        results
            .into_iter()
            .zip(shapes)
            .map(|(result, shape)| Lanes::stored(result, shape))
            .collect()
    }

    /// Runs `body` on the values of each active lane in turn. Outside a gang, uniform values take one turn.
    pub(super) fn for_each_lane(
        &mut self,
        values: &[Lanes],
        mut body: impl FnMut(&mut Self, &[Value]),
    ) {
        let uniform: Option<Vec<Value>> = values.iter().map(|lanes| lanes.uniform()).collect();
        if let Some(values) = uniform.filter(|_| !self.in_gang) {
            self.require_live_lane();
            return body(self, &values);
        }
        let spilled: Vec<Option<Value>> = values.iter().map(|&lanes| self.spill(lanes)).collect();
        let mut run = |this: &mut Self, lane: Value| {
            let read = |(&lanes, &spilled)| this.read_lane(lanes, spilled, lane);
            let values: Vec<Value> = values.iter().zip(&spilled).map(read).collect();
            body(this, &values);
        };
        if self.status == Status::AllOn {
            let (first, zero) = (self.b.var(Scalar::I64), self.b.constant(Scalar::I64, 0));
            self.b.set(first, zero);
            self.real_loop(|this, leave| {
                let (start, turns) = (this.b.get(first), UNROLLED_LANES.min(this.gang.lanes));
                for turn in 0..turns {
                    let lane = this.b.binary_const(Binary::Add, start, turn.into());
                    run(this, lane);
                }
                let next = this.b.binary_const(Binary::Add, start, turns.into());
                this.b.set(first, next);
                let bound = if turns == this.gang.lanes { 0 } else { this.gang.lanes.into() };
                let has_more = this.b.compare_const(Compare::ULt, next, bound);
                this.b.jump_unless(has_more, leave, Vec::new());
            });
            return;
        }
        let mask = self.mask();
        let bits = self.b.mask_bits(mask);
        let open = self.b.open_bit_loop(bits);
        run(self, open.bit);
        self.b.close_bit_loop(open);
    }

    /// As [`Self::extract`], for a value that may have been spilled.
    pub(super) fn read_lane(&mut self, lanes: Lanes, spilled: Option<Value>, lane: Value) -> Value {
        let (Lanes::Varying(vector, _), Some(memory)) = (lanes, spilled) else {
            return self.extract(lanes, lane);
        };
        let (scalar, lane) =
            (self.b.ty(vector).scalar, self.b.resize(Cast::ZeroExtend, lane, self.usize));
        let pointer = self.b.offset(memory, lane, scalar.bytes(self.usize).into());
        self.b.value(Op::Load, &[pointer], scalar)
    }

    /// Puts a vector on the stack, from where single lanes are cheaper to get.
    pub(super) fn spill(&mut self, lanes: Lanes) -> Option<Value> {
        let Lanes::Varying(vector, _) = lanes else { return None };
        let scalar = Some(self.b.ty(vector).scalar).filter(|&scalar| scalar != Scalar::Bool)?;
        let size = u64::from(scalar.bytes(self.usize)) * u64::from(self.gang.lanes);
        let local =
            Op::Local { size, align: self.isa.vector_bits / 8, declared: Variability::Inferred };
        let memory = self.b.value(local, &[], Scalar::Ptr);
        self.b.effect(Op::Store, &[memory, vector]);
        Some(memory)
    }
}
