//! What an iteration of a `foreach` does to each variable that it carries.
//!
//! A variable's *chain* is the values that hold it, from the start of an iteration to its end.
//! If every step of the chain combines something in by one associative operation, or overwrites
//! it, then lanes can work on the variable apart and their work can be put together.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Affinity, Def, Defs, Influence, Reach};
use crate::diagnostic::Diagnostic;
use crate::ir::{Binary, Combine, Compare, Edge, Inst, Keep, Op, Scalar, Unary, Value};

#[derive(Debug)]
pub struct Chain {
    /// Its position among the carried values.
    pub index: usize,
    pub param: Value,
    /// What the iteration leaves in it.
    pub next: Value,
    pub combine: Combine,
    /// Whether some path overwrites it.
    pub restarts: bool,
    /// How each value that holds it, but for `param`, comes from others.
    pub steps: FxHashMap<Value, Step>,
    /// All that depends on it.
    pub reach: Reach,
    pub role: Role,
    /// The values, other than holders, that only serve to compare it with a candidate.
    tests: FxHashSet<Value>,
    /// Whether an arm that does more than compute depends on it.
    steers: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Something is combined into this holder.
    Combines(Value),
    /// It is one of the values that a select or a region chooses from. Those that are not holders
    /// overwrite the variable.
    Chooses,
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
            (Step::Combines(_), _) => None,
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
    is_per_lane: impl Fn(Value) -> bool,
) -> Result<Vec<Chain>, Vec<Diagnostic>> {
    let body = &foreach.blocks[0];
    let (mut chains, mut errors) = (Vec::new(), Vec::new());
    for (index, (&param, &next)) in foreach.carried().iter().zip(&body.end.args).enumerate() {
        let chain = Chain {
            index,
            param,
            next,
            combine: Combine::Ignore,
            restarts: false,
            steps: FxHashMap::default(),
            reach: influence.reach([param]),
            role: Role::Scan,
            tests: FxHashSet::default(),
            steers: false,
        };
        if is_per_lane(foreach.args[foreach.op.dims() + index]) {
            chains.push(Chain { role: Role::PerLane, ..chain });
            continue;
        }
        match (Tracer { defs, chain, work: vec![next] }).trace() {
            Ok(chain) => chains.push(chain),
            Err(culprit) => errors.push(not_associative(defs, foreach, culprit)),
        }
    }
    if !errors.is_empty() {
        return Err(errors);
    }
    assign_roles(defs, &mut chains, &body.use_counts());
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
    work: Vec<Value>,
}

impl Tracer<'_> {
    fn trace(mut self) -> Result<Chain, Value> {
        while let Some(value) = self.work.pop() {
            if !self.chain.reach.has(value) {
                self.chain.restarts = true;
            } else if !self.chain.holds(value) {
                let step = self.step(value).ok_or(value)?;
                self.chain.steps.insert(value, step);
            }
        }
        Ok(self.chain)
    }

    fn step(&mut self, value: Value) -> Option<Step> {
        let reach = &self.chain.reach;
        let is_decided = match self.defs.def(value) {
            Def::Inst(Inst { op: Op::Select, args, .. }) => reach.has(args[0]),
            Def::Inst(inst) => return self.operation(inst),
            Def::Result(inst, _) | Def::Carried(inst, _) => {
                reach.has_edge(Edge::Leave(inst.label()))
                    || reach.has_edge(Edge::Repeat(inst.label()))
            }
            Def::Param | Def::Counter(..) => return None,
        };
        if is_decided {
            let (condition, taken, kept) = two_way_choice(self.defs, value)?;
            return self
                .short_circuit(condition, taken, kept)
                .or_else(|| self.extremum(condition, taken, kept));
        }
        self.work.extend(choices(self.defs, value));
        Some(Step::Chooses)
    }

    fn combines(&mut self, combine: Combine, before: Value) -> Option<Step> {
        let earlier = std::mem::replace(&mut self.chain.combine, combine);
        self.work.push(before);
        [Combine::Ignore, combine].contains(&earlier).then_some(Step::Combines(before))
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
    fn short_circuit(&mut self, condition: Value, if_true: Value, if_false: Value) -> Option<Step> {
        let (op, other) = match (self.defs.constant(if_true), self.defs.constant(if_false)) {
            _ if self.defs.scalar(if_true) != Scalar::Bool => return None,
            (Some(1), _) => (Binary::Or, if_false),
            (_, Some(0)) => (Binary::And, if_true),
            _ => return None,
        };
        if self.chain.reach.has(other) {
            return None;
        }
        self.chain.steers = true;
        self.combines(Combine::Op(op), condition)
    }

    /// `if .. && x < least { least = x }`, and its like.
    fn extremum(&mut self, condition: Value, mut candidate: Value, before: Value) -> Option<Step> {
        // `if x < least { if .. { least = x } }`
        while let Some((further, taken, kept)) = two_way_choice(self.defs, candidate)
            && kept == before
            && !self.chain.reach.has(further)
        {
            (candidate, self.chain.steers) = (taken, true);
        }
        let (keep, op) = comparison(
            self.defs,
            &self.chain.reach,
            condition,
            candidate,
            before,
            &mut self.chain.tests,
        )?;
        self.chain.steers |=
            self.chain.tests.iter().any(|&test| self.defs.expression(test).is_none());
        self.combines(op.map_or(Combine::Keep(keep), Combine::Op), before)
    }
}

/// A select, or the result of an `if` that is left at the end of each arm, as a select's arguments.
fn two_way_choice(defs: &Defs, value: Value) -> Option<(Value, Value, Value)> {
    match defs.def(value) {
        Def::Inst(Inst { op: Op::Select, args, .. }) => Some((args[0], args[1], args[2])),
        Def::Result(inst @ Inst { op: Op::If(label), .. }, index) => {
            let leave = Edge::Leave(*label);
            let is_plain = defs.jumps(leave).len() == 2
                && inst.blocks.iter().all(|arm| arm.end.to == Some(leave));
            is_plain.then(|| {
                (inst.args[0], inst.blocks[0].end.args[index], inst.blocks[1].end.args[index])
            })
        }
        _ => None,
    }
}

/// The sides of `x & y`, or of `x && y` where the right side was too much for a select.
fn conjuncts(defs: &Defs, condition: Value) -> Option<[Value; 2]> {
    if let Some((Op::Binary(Binary::And), &[x, y])) = defs.expression(condition) {
        return Some([x, y]);
    }
    let (x, y, otherwise) = two_way_choice(defs, condition)?;
    (defs.constant(otherwise) == Some(0)).then_some([x, y])
}

/// Reads `condition` as "`candidate` beats `holder`, and other things hold that do not depend on
/// it". Gives how, and for integers the operation. Adds the parts that do depend on it to `tests`.
fn comparison(
    defs: &Defs,
    reach: &Reach,
    mut condition: Value,
    candidate: Value,
    holder: Value,
    tests: &mut FxHashSet<Value>,
) -> Option<(Keep, Option<Binary>)> {
    tests.insert(condition);
    while let Some([x, y]) = conjuncts(defs, condition) {
        condition = if reach.has(x) { x } else { y };
        (reach.has(x) != reach.has(y)).then_some(())?;
        tests.insert(condition);
    }
    let (Op::Compare(op), &[x, y]) = defs.expression(condition)? else { return None };
    let seeks_least = [x, y] == [candidate, holder];
    if reach.has(candidate) || !seeks_least && [y, x] != [candidate, holder] {
        return None;
    }
    let (strict, loose, signed, unsigned) = match seeks_least {
        true => (Keep::Less, Keep::LessOrEqual, Binary::SMin, Binary::UMin),
        false => (Keep::Greater, Keep::GreaterOrEqual, Binary::SMax, Binary::UMax),
    };
    Some(match op {
        Compare::FLt => (strict, None),
        Compare::FLe => (loose, None),
        Compare::SLt => (strict, Some(signed)),
        Compare::SLe => (loose, Some(signed)),
        Compare::ULt => (strict, Some(unsigned)),
        Compare::ULe => (loose, Some(unsigned)),
        _ => return None,
    })
}

fn assign_roles(defs: &Defs, chains: &mut [Chain], uses: &FxHashMap<Value, usize>) {
    for chain in chains.iter_mut() {
        if chain.role == Role::Scan && !is_read(defs, &[chain], &chain.tests, uses) {
            chain.role = match (chain.combine, chain.restarts) {
                (Combine::Op(_), false) => Role::Reduction,
                (Combine::Keep(keep), false) => Role::Extremum(keep),
                (Combine::Ignore, _) => Role::Latest,
                _ => Role::Scan,
            };
        }
    }
    for leader in 0..chains.len() {
        let Some((keep, followers)) = followers(defs, chains, &chains[leader], uses) else {
            continue;
        };
        chains[leader].role = Role::Extremum(keep);
        followers.into_iter().for_each(|follower| chains[follower].role = Role::Follower(leader));
    }
}

/// Whether anything but the steps of these chains and `tests` uses their holders or `tests`.
fn is_read(
    defs: &Defs,
    chains: &[&Chain],
    tests: &FxHashSet<Value>,
    uses: &FxHashMap<Value, usize>,
) -> bool {
    let mut own: FxHashMap<Value, usize> = FxHashMap::default();
    let mut count =
        |values: &[Value]| values.iter().for_each(|&value| *own.entry(value).or_default() += 1);
    chains.iter().for_each(|chain| count(&[chain.next]));
    let made: Vec<Value> =
        chains.iter().flat_map(|chain| chain.steps.keys()).chain(tests).copied().collect();
    for &value in &made {
        match defs.def(value) {
            Def::Inst(inst) => count(&inst.args),
            // The result of a `for` has the same sources as the value that it carries.
            Def::Result(inst @ Inst { op: Op::For { .. }, .. }, index)
                if made.contains(&inst.carried()[index]) => {}
            _ => count(&defs.sources(value)),
        }
    }
    let mut watched = made.iter().chain(chains.iter().map(|chain| &chain.param));
    chains.iter().any(|chain| chain.steers)
        || watched.any(|value| uses.get(value) != own.get(value))
}

/// If `leader` is an extremum that only decides which values some other variables get, those.
fn followers(
    defs: &Defs,
    chains: &[Chain],
    leader: &Chain,
    uses: &FxHashMap<Value, usize>,
) -> Option<(Keep, Vec<usize>)> {
    if leader.role != Role::Scan || leader.restarts {
        return None;
    }
    let mut group: Vec<&Chain> = chains
        .iter()
        .filter(|other| other.index != leader.index && leader.reach.has(other.next))
        .collect();
    let mut mirror = Mirror {
        defs,
        leader,
        tests: leader.tests.clone(),
        keep: None,
        seen: FxHashSet::default(),
    };
    let follows = |other: &&Chain| {
        other.role == Role::Latest && mirror.matches(other, leader.next, other.next)
    };
    group.iter().all(follows).then_some(())?;
    let followers = group.iter().map(|follower| follower.index).collect();
    group.push(leader);
    (!is_read(defs, &group, &mirror.tests, uses)).then_some((mirror.keep?, followers))
}

/// Compares the chain of an extremum with that of a variable that may follow it.
struct Mirror<'a> {
    defs: &'a Defs<'a>,
    leader: &'a Chain,
    tests: FxHashSet<Value>,
    keep: Option<Keep>,
    seen: FxHashSet<(Value, Value)>,
}

impl Mirror<'_> {
    /// Whether `own` has been overwritten on just the paths on which `lead` has been improved.
    fn matches(&mut self, follower: &Chain, lead: Value, own: Value) -> bool {
        if !self.seen.insert((lead, own)) {
            return true;
        }
        match (self.leader.steps.get(&lead), follower.steps.get(&own)) {
            (None, None) => lead == self.leader.param && own == follower.param,
            (Some(&Step::Combines(before)), Some(_)) => self
                .is_set_with(follower, lead, before, own)
                .is_some_and(|kept| self.matches(follower, before, kept)),
            (Some(Step::Chooses), Some(_)) => {
                let is_same_choice = match (self.defs.def(lead), self.defs.def(own)) {
                    (Def::Inst(x), Def::Inst(y)) => x.args[0] == y.args[0],
                    (Def::Result(x, _), Def::Result(y, _))
                    | (Def::Carried(x, _), Def::Carried(y, _)) => x.op == y.op,
                    _ => false,
                };
                let mut pairs = choices(self.defs, lead).into_iter().zip(choices(self.defs, own));
                is_same_choice && pairs.all(|(lead, own)| self.matches(follower, lead, own))
            }
            _ => false,
        }
    }

    /// If `own` takes a new value just when `lead` improves on `before`, the value that it keeps if not.
    fn is_set_with(
        &mut self,
        follower: &Chain,
        lead: Value,
        before: Value,
        own: Value,
    ) -> Option<Value> {
        let (Op::Select, &[condition, new, kept]) = self.defs.expression(own)? else { return None };
        let (candidate, is_same_test) = match self.defs.expression(lead)? {
            (Op::Select, &[test, candidate, _]) => (candidate, test == condition),
            (Op::Binary(_), &[x, y]) => (
                if x == before { y } else { x },
                matches!(self.defs.expression(condition)?, (Op::Compare(_), _)),
            ),
            _ => return None,
        };
        let (keep, op) = comparison(
            self.defs,
            &self.leader.reach,
            condition,
            candidate,
            before,
            &mut self.tests,
        )?;
        let agrees = op.map_or(Combine::Keep(keep), Combine::Op) == self.leader.combine
            && *self.keep.get_or_insert(keep) == keep;
        (is_same_test && agrees && !follower.holds(new) && !self.leader.reach.has(new))
            .then_some(kept)
    }
}
