//! What an iteration of a `foreach` does to each variable that it carries.
//!
//! A variable's *chain* is the values that hold it, from the start of an iteration to its end.
//! If every step of the chain combines something in by one associative operation, or overwrites
//! it, then lanes can work on the variable apart and their work can be put together.

use rustc_hash::FxHashMap;

pub use super::roles::EarlyChecks;
use super::roles::assign_roles;
use super::update::{Contest, Literal, Update, two_way_choice};
use crate::analysis::{Affinity, Def, Defs, Influence, Reach};
use crate::diagnostic::Diagnostic;
use crate::ir::{Binary, Builder, Combine, Edge, Inst, Keep, Label, Op, Scalar, Unary, Value};
use crate::source::Span;

#[derive(Debug)]
pub struct Chain {
    /// Its position among the carried values.
    pub index: usize,
    pub param: Value,
    /// What the iteration leaves in it.
    pub next: Value,
    pub combine: Combine,
    /// Whether some path overwrites it, with a value that combining could not have given.
    pub restarts: bool,
    /// How each value that holds it, but for `param`, comes from others.
    pub steps: FxHashMap<Value, Step>,
    /// All that depends on it.
    pub reach: Reach,
    pub role: Role,
    /// Where it decides if code runs that does more than compute.
    pub steered: Vec<Span>,
    /// The conditions of the checks that a lane's own copy of it may let run in error, each with
    /// the region that holds the check.
    pub checks: Vec<(Value, Label)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Something is combined into this holder.
    Combines(Value),
    /// It is one of the values that a select or a region chooses from. Those that are not holders
    /// overwrite the variable.
    Chooses,
    /// An `&` or a `|` either keeps this holder or overwrites it. Simplifying makes one of
    /// `if c { flag = true }`.
    Sets(Value),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Nothing reads it, and the order of its updates does not matter.
    Reduction,
    /// Nothing reads it, and it is only overwritten.
    Latest,
    /// A minimum or maximum, for which it matters which iteration found it.
    Extremum(Keep),
    /// It is set together with the extremum at this position.
    Follower(usize),
    /// Each iteration needs the value that the earlier ones leave.
    Scan,
    /// The lanes had it apart before the loop, and keep it apart.
    PerLane,
}

impl Chain {
    pub fn holds(&self, value: Value) -> bool {
        value == self.param || self.steps.contains_key(&value)
    }

    /// Those of its checks that the body may make in error. It knows a scan's true value.
    pub fn early_checks(&self) -> &[(Value, Label)] {
        if self.role == Role::Scan { &[] } else { &self.checks }
    }

    /// Whether combining a value in twice is the same as once, as for a minimum.
    pub fn is_extreme(&self, defs: &Defs) -> bool {
        use Binary::*;
        match self.combine {
            Combine::Op(And | Or) => defs.scalar(self.param) == Scalar::Bool,
            Combine::Op(op) => matches!(op, UMin | UMax | SMin | SMax | FMin | FMax),
            Combine::Keep(_) => true,
            Combine::Ignore => false,
        }
    }

    /// What a part of the work starts from, given the variable's value ahead of it. Code under an
    /// integer's comparison may rely on that bound, as where it is the length of a slice. If the
    /// variable restarts, that value says nothing of later parts.
    pub fn fresh_start(&self, defs: &Defs, b: &mut Builder, ahead: Value) -> Value {
        let scalar = defs.scalar(self.param);
        let is_bound = self.is_extreme(defs) && !scalar.is_float() && !self.restarts;
        if is_bound && !self.steered.is_empty() {
            return ahead;
        }
        b.constant(scalar, self.combine.identity(scalar))
    }

    /// Whether a condition that holds of the variable holds of any worse value too.
    pub(super) fn is_test(&self, defs: &Defs, literal @ (condition, truth): Literal) -> bool {
        let sides = defs.expression(condition).map_or(&[][..], |(_, args)| args);
        let is_contest = |&holder: &Value| {
            self.holds(holder)
                && Contest::of(defs, literal, holder).is_some_and(|contest| {
                    contest.combine == self.combine && !self.reach.has(contest.candidate)
                })
        };
        let undecided = Combine::Op(if truth { Binary::And } else { Binary::Or });
        self.holds(condition) && self.combine == undecided || sides.iter().any(is_contest)
    }

    /// For a count, the most that one iteration adds to it.
    pub fn growth(&self, affinity: &Affinity) -> Option<i64> {
        let mut known = FxHashMap::from_iter([(self.param, Some(0))]);
        self.growth_to(self.next, affinity, &mut known)
            .filter(|_| self.combine == Combine::Op(Binary::Add))
    }

    fn growth_to(
        &self,
        value: Value,
        affinity: &Affinity,
        known: &mut FxHashMap<Value, Option<i64>>,
    ) -> Option<i64> {
        // A step that is met again on its own path is in a loop, and so has no bound.
        if let Some(&growth) = known.get(&value) {
            return growth;
        }
        known.insert(value, None);
        let growth = match (self.steps.get(&value)?, affinity.defs.expression(value)) {
            (&Step::Combines(before), Some((Op::Binary(Binary::Add), &[x, y]))) => {
                let added = affinity.ranges.of(if x == before { y } else { x }).unsigned.max;
                self.growth_to(before, affinity, known)?.checked_add(added.try_into().ok()?)
            }
            (Step::Combines(_) | Step::Sets(_), _) => None,
            (Step::Chooses, _) => {
                choices(affinity.defs, value).into_iter().try_fold(0, |most, choice| {
                    Some(self.growth_to(choice, affinity, known)?.max(most))
                })
            }
        };
        known.insert(value, growth);
        growth
    }
}

/// The values that a select or a region chooses from.
pub fn choices(defs: &Defs, value: Value) -> Vec<Value> {
    match defs.expression(value) {
        Some((_, args)) => args[1..].to_vec(),
        None => defs.sources(value),
    }
}

/// Classifies the carried variables of `foreach`. Uses on the way out of it should be cut off.
pub fn classify(
    defs: &Defs,
    influence: &Influence,
    foreach: &Inst,
    early_checks: EarlyChecks,
    is_per_lane: impl Fn(Value) -> bool,
) -> Result<Vec<Chain>, Vec<Diagnostic>> {
    let body = &foreach.blocks[0];
    let (mut chains, mut errors) = (Vec::new(), Vec::new());
    for (index, (&param, &next)) in foreach.carried().iter().zip(&body.end.args).enumerate() {
        let blank = || Chain {
            index,
            param,
            next,
            combine: Combine::Ignore,
            restarts: false,
            steps: FxHashMap::default(),
            reach: influence.reach([param]),
            role: Role::Scan,
            steered: Vec::new(),
            checks: Vec::new(),
        };
        if is_per_lane(foreach.args[foreach.op.dims() + index]) {
            chains.push(Chain { role: Role::PerLane, ..blank() });
            continue;
        }
        let trace = |only_sets| {
            Tracer { defs, chain: blank(), only_sets, work: vec![next], parts: Vec::new() }.trace()
        };
        // A flag that is both set and cleared accumulates by no one operation.
        let traced = match trace(false) {
            Ok(chain) if !chain.restarts || chain.combine == Combine::Ignore => Ok(chain),
            first if defs.scalar(param) == Scalar::Bool => trace(true).or(first),
            first => first,
        };
        match traced {
            Ok(chain) => chains.push(chain),
            Err(culprit) => errors.push(not_associative(defs, foreach, culprit)),
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    assign_roles(defs, foreach, &mut chains, early_checks);
    Ok(chains)
}

pub fn not_associative(defs: &Defs, foreach: &Inst, culprit: Value) -> Diagnostic {
    let name = if foreach.op.is_launch() { "launch" } else { "foreach" };
    Diagnostic::new(defs.span(culprit), "this needs a variable's value from the iteration before, to compute its next one")
        .note(foreach.span, format!("the iterations of this `{name}` run side by side"))
        .help(
            "a variable that crosses iterations may be overwritten, or accumulate by one of `+`, `*`, `&`, `|`, `^`, \
             `min` and `max`; compute this one from the index, declare it inside the loop, or use a plain `for`",
        )
}

/// Follows a chain back from its end. Gives up with the value that is no valid step.
struct Tracer<'a> {
    defs: &'a Defs<'a>,
    chain: Chain,
    /// Whether it is a `bool` that is taken to be only overwritten, also by logic.
    only_sets: bool,
    work: Vec<Value>,
    /// The values inside its contests, with the step that each stands for unless it is also one itself.
    parts: Vec<(Value, Step)>,
}

impl Tracer<'_> {
    fn trace(mut self) -> Result<Chain, Value> {
        let mut overwrites = Vec::new();
        while let Some(value) = self.work.pop() {
            if !self.chain.reach.has(value) {
                overwrites.push(self.defs.constant(value));
            } else if !self.chain.holds(value) {
                let step = self.step(value).ok_or(value)?;
                self.chain.steps.insert(value, step);
            }
        }
        // Simplifying makes `least = 0` of `if least >= 0 { least = 0 }`. That is still a minimum.
        let opposite = match self.chain.combine {
            Combine::Op(Binary::UMin) => Some(Binary::UMax),
            Combine::Op(Binary::UMax) => Some(Binary::UMin),
            Combine::Op(Binary::SMin) => Some(Binary::SMax),
            Combine::Op(Binary::SMax) => Some(Binary::SMin),
            _ => None,
        };
        let limit = opposite.and_then(|op| op.identity(self.defs.scalar(self.chain.param)));
        self.chain.restarts = overwrites.iter().any(|&bits| bits.is_none() || bits != limit);
        self.parts
            .into_iter()
            .for_each(|(part, step)| _ = self.chain.steps.entry(part).or_insert(step));
        Ok(self.chain)
    }

    fn step(&mut self, value: Value) -> Option<Step> {
        let reach = &self.chain.reach;
        let is_decided = match self.defs.def(value) {
            Def::Inst(Inst { op: Op::Select, args, .. }) => reach.has(args[0]),
            Def::Inst(inst) if self.only_sets => return self.setting(inst),
            Def::Inst(inst) => return self.operation(inst).or_else(|| self.latch(value)),
            Def::Result(inst, _) | Def::Carried(inst, _) => {
                reach.has_edge(Edge::Leave(inst.label()))
                    || reach.has_edge(Edge::Repeat(inst.label()))
            }
            Def::Param | Def::Counter(..) => return None,
        };
        if is_decided && self.only_sets {
            return None;
        }
        if is_decided {
            return self
                .short_circuit(value)
                .or_else(|| self.extremum(value))
                .or_else(|| self.latch(value));
        }
        self.work.extend(choices(self.defs, value));
        Some(Step::Chooses)
    }

    fn combines(&mut self, combine: Combine, before: Value) -> Option<Step> {
        let earlier = std::mem::replace(&mut self.chain.combine, combine);
        self.work.push(before);
        [Combine::Ignore, combine].contains(&earlier).then_some(Step::Combines(before))
    }

    fn setting(&mut self, inst: &Inst) -> Option<Step> {
        let (Op::Binary(Binary::And | Binary::Or), &[x, y]) = (inst.op, &inst.args[..]) else {
            return None;
        };
        let (before, other) = if self.chain.reach.has(x) { (x, y) } else { (y, x) };
        self.work.extend([before, other]);
        (!self.chain.reach.has(other)).then_some(Step::Sets(before))
    }

    fn operation(&mut self, inst: &Inst) -> Option<Step> {
        let mut holders =
            inst.args.iter().enumerate().filter(|(_, arg)| self.chain.reach.has(**arg));
        let (Some((position, &before)), None) = (holders.next(), holders.next()) else {
            return None;
        };
        let op = match (inst.op, position) {
            (Op::Binary(Binary::Sub), 0) => Binary::Add,
            (Op::Binary(Binary::FSub), 0) | (Op::MulAdd, 2) => Binary::FAdd,
            (Op::Unary(Unary::Not), _) => Binary::Xor,
            (Op::Binary(op), _) if op.identity(self.defs.scalar(before)).is_some() => op,
            _ => return None,
        };
        self.combines(Combine::Op(op), before)
    }

    /// `found = found || ..` and `all = all && ..`, where the right side was too much for a select.
    fn short_circuit(&mut self, value: Value) -> Option<Step> {
        let (condition, if_true, if_false) = two_way_choice(self.defs, value)?;
        let (op, other) = match (self.defs.constant(if_true), self.defs.constant(if_false)) {
            _ if self.defs.scalar(if_true) != Scalar::Bool => return None,
            (Some(1), _) => (Binary::Or, if_false),
            (_, Some(0)) => (Binary::And, if_true),
            _ => return None,
        };
        if self.chain.reach.has(other) {
            return None;
        }
        self.combines(Combine::Op(op), condition)
    }

    /// `if .. && !found { found = true }`, and its opposite.
    fn latch(&mut self, value: Value) -> Option<Step> {
        let (reach, is_or) = (
            &self.chain.reach,
            matches!(self.defs.expression(value), Some((Op::Binary(Binary::Or), _))),
        );
        let (truth, before) =
            Update::readings(self.defs, value).into_iter().find_map(|update| {
                let truth = match update.new {
                    Some(new) => self.defs.constant(new)? == 1,
                    None => update.parts.is_empty().then_some(is_or)?,
                };
                (update.split(reach).1 == [(update.old, !truth)]).then_some((truth, update.old))
            })?;
        self.combines(Combine::Op(if truth { Binary::Or } else { Binary::And }), before)
    }

    /// `if .. && x < least { least = x }`, and its like.
    fn extremum(&mut self, value: Value) -> Option<Step> {
        let reach = &self.chain.reach;
        let (contest, parts) =
            Update::readings(self.defs, value).into_iter().find_map(|update| {
                let &[test] = update.split(reach).1.as_slice() else { return None };
                let contest = Contest::of(self.defs, test, update.old)?;
                (update.new == Some(contest.candidate) && !reach.has(contest.candidate))
                    .then_some((contest, update.parts))
            })?;
        let step = self.combines(contest.combine, contest.holder)?;
        self.parts.extend(parts.into_iter().map(|part| (part, step)));
        Some(step)
    }
}
