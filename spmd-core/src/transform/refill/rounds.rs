//! Emits the rounds, in which each lane keeps its own iteration in variables.

use rustc_hash::FxHashSet;

use super::plan::Plan;
use crate::ir::{
    Across, Binary, Block, Builder, Cast, Combine, Compare, Copier, Edge, Inst, Label, Op, Scalar,
    Schedule, Unary, Value, Var,
};

/// Iterations are counted from the first round's in this type, with room for a gang past the last.
const COUNTER: Scalar = Scalar::I32;
const LONGEST_RUN: u64 = 1 << 24;

/// Rounds have costs of their own, so they only begin if more than one lane in this many waits.
const FIRST_ROUND_WASTE: u64 = 4;

/// Measured: a gang's worth of iterations takes several rounds, so the first has to show this many
/// times the waste that one is worth.
const FIRST_ROUND_PATIENCE: u64 = 5;

/// Runs some of the `left` iterations from `start`. Gives what the lanes carry, and then how many.
pub fn emit(
    b: &mut Builder,
    plan: &Plan,
    start: Value,
    left: Value,
    carried: &[Value],
) -> Vec<Value> {
    let limit = b.binary_const(Binary::UMin, left, LONGEST_RUN);
    let limit = b.resize(Cast::ZeroExtend, limit, COUNTER);
    let (once, zero) = (b.constant(COUNTER, 1), b.constant(COUNTER, 0));
    let starts = [carried, &[zero]].concat();
    let mut finals = b.count_to(Schedule::Whole, once, &starts, |b, _, starts| {
        Rounds::new(b, plan, start, limit, &starts[..carried.len()]).emit(b)
    });
    let taken = finals.pop().expect("the last result is the number of iterations taken");
    let done = b.binary(Binary::UMin, taken, limit);
    finals.push(b.resize(Cast::ZeroExtend, done, b.ty(start).scalar));
    finals
}

#[derive(Clone, Copy)]
struct Round {
    is_first: Value,
    /// Whether there are iterations left for the next one.
    has_more: Value,
}

struct Rounds<'a> {
    plan: &'a Plan<'a>,
    limit: Value,
    /// The iteration's number, counted from the first round's. `before` starts from it.
    rank: Value,
    /// What comes before the inner loop. The values that it uses from outside are the originals.
    before: Vec<Inst>,
    /// The values of `before` that are kept for later, and the instructions that make the others again.
    kept: Vec<(Value, Var)>,
    remade: Vec<Inst>,
    accumulators: Vec<Var>,
    /// What the inner loop carries, in the lanes that are busy.
    state: Vec<Var>,
    is_busy: Var,
}

impl<'a> Rounds<'a> {
    fn new(b: &mut Builder, plan: &'a Plan, start: Value, limit: Value, carried: &[Value]) -> Self {
        let holding = |b: &mut Builder, value: Value| {
            let var = b.var(b.ty(value));
            b.set(var, value);
            var
        };
        let unset = |b: &mut Builder, like: Value| {
            let nothing = b.value(Op::Arbitrary, &[], b.ty(like));
            holding(b, nothing)
        };
        let (body, rank) = (plan.body(), b.names.value(COUNTER.into()));
        let accumulators: Vec<Var> = carried.iter().map(|&value| holding(b, value)).collect();

        b.open();
        let bounded = b.binary_const(Binary::And, rank, LONGEST_RUN - 1);
        let step = b.resize(Cast::ZeroExtend, bounded, b.ty(start).scalar);
        let counter = b.binary(Binary::Add, start, step);
        b.redefine(body.params[0], counter);
        let mut before = b.take();
        let counting = before.len();
        for (&param, &var) in body.params[1..].iter().zip(&accumulators) {
            before.push(Inst {
                op: Op::Get(var),
                args: Vec::new(),
                results: vec![param],
                ..before[0].clone()
            });
        }
        for inst in body.insts[..plan.position].iter().cloned() {
            // A lane's arrays have to outlast the round.
            if let Op::Local { .. } = inst.op { b.push(inst) } else { before.push(inst) }
        }

        let mut needed = FxHashSet::default();
        Block { insts: body.insts[plan.position..].to_vec(), ..body.clone() }
            .walk_uses(&mut |value| _ = needed.insert(value));
        let (mut kept, mut remade) = (vec![rank], Vec::new());
        for (position, inst) in before.iter().enumerate().rev() {
            let wanted = inst.results.iter().copied().filter(|result| needed.contains(result));
            let wanted: Vec<Value> = wanted.collect();
            if position < counting || !wanted.is_empty() && is_better_remade(plan, inst) {
                needed.extend(&inst.args);
                remade.insert(0, inst.clone());
            } else {
                kept.extend(wanted);
            }
        }
        let idle = b.constant(Scalar::Bool, 0);
        Rounds {
            plan,
            limit,
            rank,
            before,
            kept: kept.into_iter().map(|value| (value, unset(b, value))).collect(),
            remade,
            accumulators,
            state: body.insts[plan.position].args.iter().map(|&arg| unset(b, arg)).collect(),
            is_busy: holding(b, idle),
        }
    }

    /// Gives the accumulators, and then the number of iterations that lanes have asked for.
    fn emit(&self, b: &mut Builder) -> Vec<Value> {
        let (label, next) = (b.names.label(), b.names.value(COUNTER.into()));
        let first = b.constant(COUNTER, 0);
        b.open();
        let is_busy = b.get(self.is_busy);
        let is_idle = b.unary(Unary::Not, is_busy);
        let (asked, never) =
            (b.cast(Cast::ZeroExtend, is_idle, COUNTER), b.constant(Scalar::Bool, 0));
        let scan = Op::Across(Across::Scan(Combine::Op(Binary::Add)));
        let ranks = b.region(scan, vec![next, asked, never], Vec::new(), &[COUNTER.into(); 2]);
        let exists = b.compare(Compare::ULt, ranks[0], self.limit);
        let takes = b.binary(Binary::And, is_idle, exists);
        b.when(takes, |b| with_own_names(b, |b| self.begin(b, ranks[0])));

        let round = Round {
            is_first: b.compare(Compare::Eq, next, first),
            has_more: b.compare(Compare::ULt, ranks[1], self.limit),
        };
        let is_busy = b.get(self.is_busy);
        b.when(is_busy, |b| with_own_names(b, |b| self.resume(b, round)));
        let is_busy = b.get(self.is_busy);
        let goes_on = b.value(Op::Across(Across::Reduce(Binary::Or)), &[is_busy], Scalar::Bool);
        b.jump_unless(goes_on, Edge::Leave(label), vec![ranks[1]]);
        let body = b.close(vec![next], Some(Edge::Repeat(label)), vec![ranks[1]]);
        let taken = b.region(Op::Loop(label), vec![first], vec![body], &[COUNTER.into()]);
        self.accumulators.iter().map(|&var| b.get(var)).chain(taken).collect()
    }

    fn inner(&self) -> &Inst {
        &self.plan.body().insts[self.plan.position]
    }

    fn set_busy(&self, b: &mut Builder, is_busy: bool) {
        let is_busy = b.constant(Scalar::Bool, is_busy.into());
        b.set(self.is_busy, is_busy);
    }

    fn begin(&self, b: &mut Builder, rank: Value) {
        b.redefine(self.rank, rank);
        self.before.iter().for_each(|inst| b.push(inst.clone()));
        self.kept.iter().for_each(|&(value, var)| b.set(var, value));
        self.state.iter().zip(&self.inner().args).for_each(|(&var, &start)| b.set(var, start));
        self.set_busy(b, true);
    }

    fn resume(&self, b: &mut Builder, round: Round) {
        for &(value, var) in &self.kept {
            let kept = b.get(var);
            b.redefine(value, kept);
        }
        self.remade.iter().for_each(|inst| b.push(inst.clone()));
        let (body, paused) = (self.plan.body(), b.names.label());
        b.open();
        let inner = self.pausing_loop(b, round, paused);
        b.push(inner);
        body.insts[self.plan.position + 1..].iter().for_each(|inst| b.push(inst.clone()));
        self.accumulators.iter().zip(&body.end.args).for_each(|(&var, &next)| b.set(var, next));
        self.set_busy(b, false);
        b.close_scope(paused, Some(Edge::Leave(paused)));
    }

    /// The inner loop, from where each lane was. The lanes in it leave `paused` once the others
    /// have waited long enough, if there are iterations for those.
    fn pausing_loop(&self, b: &mut Builder, round: Round, paused: Label) -> Inst {
        let (&Plan { patience, period, .. }, mut inner) = (self.plan, self.inner().clone());
        let (lanes, zero) = (b.value(Op::LaneCount, &[], Scalar::I64), b.constant(Scalar::I64, 0));
        // It is at least a gang's worth, so each round makes a step.
        let [at_first, later] = [FIRST_ROUND_PATIENCE * patience, patience]
            .map(|steps| b.binary_const(Binary::Mul, lanes, steps.div_ceil(period)));
        let bearable = b.select(round.is_first, at_first, later);
        let endless = b.constant(Scalar::I64, 1 << 62);
        let bearable = b.select(round.has_more, bearable, endless);
        let usual_waste = b.binary_const(Binary::UDiv, lanes, FIRST_ROUND_WASTE);
        let forgiven = b.select(round.is_first, usual_waste, zero);
        inner.args = self.state.iter().map(|&var| b.get(var)).chain([zero; 2]).collect();

        let (repeat, step) = (Edge::Repeat(inner.label()), &mut inner.blocks[0]);
        let [steps, waited] = [(); 2].map(|()| b.names.value(Scalar::I64.into()));
        b.open();
        let steps_now = b.binary_const(Binary::Add, steps, 1);
        let phase = b.binary_const(Binary::And, steps_now, period - 1);
        let is_counted = b.compare_const(Compare::Eq, phase, 0);
        let count = |b: &mut Builder| {
            let mask = b.value(Op::Across(Across::Mask), &[], Scalar::I64);
            let active = b.unary(Unary::CountOnes, mask);
            let waiting = b.binary(Binary::Sub, lanes, active);
            let waiting = b.binary(Binary::Sub, waiting, forgiven);
            let waited = b.binary(Binary::Add, waited, waiting);
            let (label, is_over) = (b.names.label(), b.compare(Compare::SLt, bearable, waited));
            let arms = [paused, label].map(|to| {
                b.open();
                let saved = self.state.iter().zip(&step.params).filter(|_| to == paused);
                saved.for_each(|(&var, &param)| b.set(var, param));
                b.close(Vec::new(), Some(Edge::Leave(to)), Vec::new())
            });
            b.region(Op::If(label), vec![is_over], arms.into(), &[]);
            waited
        };
        let waited_now = b.choose(is_counted, count, |_| waited);
        step.walk_blocks_mut(&mut |block| {
            if block.end.to == Some(repeat) {
                block.end.args.extend([steps_now, waited_now]);
            }
        });
        step.insts.splice(..0, b.take());
        step.params.extend([steps, waited]);
        inner
    }
}

/// Addresses, widened indices and uniform values would lose their cheap forms in a variable.
fn is_better_remade(plan: &Plan, inst: &Inst) -> bool {
    let facts = plan.facts;
    let is_regular = || facts.shapes().of(inst.results[0]).stride().is_some();
    match inst.op {
        Op::Offset { .. } | Op::Cast(Cast::ZeroExtend | Cast::SignExtend) => true,
        Op::Load => {
            is_regular() && facts.module.read_only().contains(&facts.defs.offsets(inst.args[0]).0)
        }
        op => op.is_pure() && is_regular(),
    }
}

/// Appends a copy of what `build` appends, which may so define values that other code does too.
fn with_own_names(b: &mut Builder, build: impl FnOnce(&mut Builder)) {
    b.open();
    build(b);
    let block = b.close(Vec::new(), None, Vec::new());
    Copier::within(&mut b.names).block(&block).insts.into_iter().for_each(|inst| b.push(inst));
}
