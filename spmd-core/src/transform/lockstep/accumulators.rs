//! Gives each lane its own copy of the carried variables that nothing reads, and puts them together.
//!
//! Where the order of iterations matters, a variable has a *stamp*: the number, from 1, of the
//! iteration that last changed this lane's copy.

use rustc_hash::FxHashSet;

use super::mirror::mirror;
use super::plan::Plan;
use super::probe::assume_no_exit;
use super::tallies::Tally;
use crate::analysis::Def;
use crate::analysis::dependence::carried::{Chain, Role, Step, choices};
use crate::ir::{Across, Binary, Builder, Cast, Combine, Compare, Inst, Keep, Op, Scalar, Value};

/// How many operations may lie between the counter and a position that is worked out again.
const MAX_POSITION_DEPTH: usize = 3;

pub struct Accumulators<'a> {
    plan: &'a Plan<'a>,
    /// The variables that have a stamp. Their stamps are carried after all the variables.
    stamped: Vec<&'a Chain>,
    stamp: Scalar,
    /// For each variable, the narrow form that the lanes keep it in, if any.
    tallies: Vec<Option<Tally>>,
    /// The values that the loop defines.
    inside: FxHashSet<Value>,
}

impl<'a> Accumulators<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let stamped = plan
            .chains
            .iter()
            .filter(|chain| matches!(chain.role, Role::Latest | Role::Extremum(_)));
        // Only a loop that can be cut into runs gets by with narrow stamps.
        let stamp = if plan.is_lane_aware { Scalar::I64 } else { Scalar::I32 };
        let tallies = plan.chains.iter().map(|chain| Tally::of(plan, chain)).collect();
        let inside = plan.body().definitions();
        Accumulators { plan, stamped: stamped.collect(), stamp, tallies, inside }
    }

    /// The most iterations between a start and a finish, so that no stamp or tally wraps.
    pub fn longest_run(&self) -> u64 {
        let stamps = if self.stamped.is_empty() { u64::MAX } else { self.stamp.sign_bit() };
        self.tallies.iter().flatten().map(|tally| tally.longest_run).fold(stamps, u64::min)
    }

    /// What the lockstep loop starts with, given the variables' values ahead of it.
    pub fn start(&self, b: &mut Builder, carried: &[Value]) -> Vec<Value> {
        let per_lane = |b: &mut Builder, value| b.value(Op::MakeVarying, &[value], b.ty(value));
        let mut starts = Vec::new();
        for (chain, &value) in self.plan.chains.iter().zip(carried) {
            starts.push(match chain.role {
                Role::Scan | Role::PerLane => value,
                // A minimum that starts as a number, and not as NaN, can take a quicker instruction.
                Role::Reduction if !chain.is_extreme(&self.plan.facts.defs) => {
                    let scalar =
                        self.tallies[chain.index].map_or(b.ty(value).scalar, |it| it.scalar);
                    let identity = b.constant(scalar, chain.combine.identity(scalar));
                    per_lane(b, identity)
                }
                _ => per_lane(b, value),
            });
        }
        let never = b.constant(self.stamp, 0);
        starts.extend(self.stamped.iter().map(|_| per_lane(b, never)));
        starts
    }

    /// The variables as the body gets them. For a tally, it only works out what the iteration adds.
    pub fn enter(&self, b: &mut Builder, state: &[Value]) -> Vec<Value> {
        let enter = |chain: &Chain| match self.tallies[chain.index] {
            Some(_) => b.constant(b.ty(chain.param), 0),
            None => state[chain.index],
        };
        self.plan.chains.iter().map(enter).collect()
    }

    /// Runs the body on `args` as iteration `step`. Gives the next `state`.
    pub fn iterate(
        &self,
        b: &mut Builder,
        args: &[Value],
        step: Value,
        state: &[Value],
    ) -> Vec<Value> {
        let chains = &self.plan.chains;
        let mut body = self.plan.body().clone();
        assume_no_exit(b, &mut body);
        let step = b.resize(Cast::ZeroExtend, step, self.stamp);
        let now = b.binary_const(Binary::Add, step, 1);
        for (&chain, &stamp) in self.stamped.iter().zip(&state[chains.len()..]) {
            // A follower is set by a select, where its leader may be by a `min` that hides ties.
            let follower = chains.iter().find(|other| other.role == Role::Follower(chain.index));
            mirror(b, &mut body, follower.unwrap_or(chain), [stamp, now], true);
        }
        let types = b.types(&[&args[1..], &state[chains.len()..]].concat());
        let mut nexts = b.iterate(self.plan.foreach.label(), &body, args, &types);
        for ((next, &kept), tally) in nexts.iter_mut().zip(state).zip(&self.tallies) {
            if let Some(tally) = tally {
                let added = b.cast(Cast::Truncate, *next, tally.scalar);
                *next = b.binary(Binary::Add, kept, added);
            }
        }
        nexts
    }

    /// If a variable is only ever set to one value that follows from the counter, as in `at = i`,
    /// that value. The stamp then says it all, and the lanes need not keep the variable.
    fn position_kept(&self, chain: &Chain) -> Option<Value> {
        let defs = &self.plan.facts.defs;
        let is_overwritten = matches!(chain.role, Role::Latest | Role::Follower(_))
            && chain.steps.values().all(|&step| step == Step::Chooses);
        let choices =
            chain.steps.keys().filter(|_| is_overwritten).flat_map(|&holder| choices(defs, holder));
        let mut new = choices.chain([chain.next]).filter(|&value| !chain.holds(value));
        let only = new.next().filter(|&first| is_overwritten && new.all(|other| other == first))?;
        self.follows_from_counter(only, MAX_POSITION_DEPTH).then_some(only)
    }

    fn follows_from_counter(&self, value: Value, depth: usize) -> bool {
        let is_pure = |(op, args): (Op, &[Value])| {
            op.is_pure()
                && !op.is_lane_aware()
                && depth > 0
                && args.iter().all(|&arg| self.follows_from_counter(arg, depth - 1))
        };
        let is_uniform = || !self.plan.is_lane_aware || self.plan.facts.shapes().is_uniform(value);
        value == self.plan.body().params[0]
            || !self.inside.contains(&value) && is_uniform()
            || self.inside.contains(&value)
                && self.plan.facts.defs.expression(value).is_some_and(is_pure)
    }

    /// What `position` was in the iteration of this stamp, or `unset` if there was none.
    fn position_at(
        &self,
        b: &mut Builder,
        position: Value,
        [start, stamp]: [Value; 2],
        unset: Value,
    ) -> Value {
        let step = b.binary_const(Binary::Sub, stamp, 1);
        let step = b.resize(Cast::ZeroExtend, step, b.ty(start).scalar);
        let counter = b.binary(Binary::Add, start, step);
        let (was_set, value) =
            (b.compare_const(Compare::Ne, stamp, 0), self.recompute(b, position, counter));
        b.select(was_set, value, unset)
    }

    fn recompute(&self, b: &mut Builder, value: Value, counter: Value) -> Value {
        match self.plan.facts.defs.def(value) {
            _ if !self.inside.contains(&value) => value,
            Def::Inst(inst) => {
                let args = inst.args.iter().map(|&arg| self.recompute(b, arg, counter)).collect();
                let results = b.fresh(&inst.results);
                b.append(Inst { args, results, ..inst.clone() })[0]
            }
            _ => counter,
        }
    }

    /// The variables' values after the loop, from those ahead of it and the lanes' final `state`.
    pub fn finish(
        &self,
        b: &mut Builder,
        start: Value,
        carried: &[Value],
        state: &[Value],
    ) -> Vec<Value> {
        let chains = &self.plan.chains;
        let mut winners = vec![None; chains.len()];
        for (chain, &stamp) in self.stamped.iter().zip(&state[chains.len()..]) {
            winners[chain.index] = Some(match chain.role {
                Role::Extremum(keep) => {
                    Winner::best(b, chain.combine, keep, state[chain.index], stamp)
                }
                _ => Winner::of_greatest(b, stamp),
            });
        }
        let finish = |chain: &Chain| {
            let lanes = state[chain.index];
            let leader = if let Role::Follower(leader) = chain.role { leader } else { chain.index };
            match (chain.role, chain.combine, winners[leader]) {
                (_, _, Some(winner)) => match self.position_kept(chain) {
                    Some(position) => {
                        self.position_at(b, position, [start, winner.stamp], carried[chain.index])
                    }
                    None if chain.index == leader => winner.own_value(b, lanes),
                    None => winner.value(b, lanes),
                },
                (Role::Reduction, Combine::Op(op), _) => {
                    let total = reduce(b, op, lanes);
                    let total = b.resize(Cast::ZeroExtend, total, b.ty(chain.param).scalar);
                    b.binary(op, carried[chain.index], total)
                }
                _ => lanes,
            }
        };
        chains.iter().map(finish).collect()
    }
}

fn reduce(b: &mut Builder, op: Binary, lanes: Value) -> Value {
    b.value(Op::Across(Across::Reduce(op)), &[lanes], b.ty(lanes))
}

/// The lane whose copy is the one that running in order would have left. If no lane changed its
/// copy, they all are.
#[derive(Clone, Copy)]
struct Winner {
    is_this_lane: Value,
    stamp: Value,
    /// For an extremum, the integer by which it won.
    key: Option<Value>,
}

impl Winner {
    fn of_greatest(b: &mut Builder, stamp: Value) -> Winner {
        let greatest = reduce(b, Binary::UMax, stamp);
        Winner { is_this_lane: b.compare(Compare::Eq, stamp, greatest), stamp: greatest, key: None }
    }

    fn best(b: &mut Builder, combine: Combine, keep: Keep, value: Value, stamp: Value) -> Winner {
        let (op, key) = match combine {
            Combine::Op(op) => (op, value),
            _ => (
                if keep.seeks_least() { Binary::SMin } else { Binary::SMax },
                ordered_bits(b, value),
            ),
        };
        let best = reduce(b, op, key);
        let (is_best, unranked) = (b.compare(Compare::Eq, key, best), b.constant(b.ty(stamp), 0));
        // Of equal values, a strict comparison keeps the earliest.
        let flip = if keep.is_strict() { u64::MAX } else { 0 };
        let rank = b.binary_const(Binary::Xor, stamp, flip);
        let rank = b.select(is_best, rank, unranked);
        let winner = Winner::of_greatest(b, rank);
        Winner { stamp: b.binary_const(Binary::Xor, winner.stamp, flip), key: Some(best), ..winner }
    }

    /// The variable that won. Its key says it all, but for the sign of a zero.
    fn own_value(self, b: &mut Builder, lanes: Value) -> Value {
        let scalar = b.ty(lanes).scalar;
        match self.key {
            None => self.value(b, lanes),
            Some(key) if !scalar.is_float() => key,
            Some(key) => {
                let is_zero = b.compare_const(Compare::Eq, key, 0);
                b.choose(is_zero, |b| self.value(b, lanes), |b| from_ordered_bits(b, key, scalar))
            }
        }
    }

    fn value(self, b: &mut Builder, lanes: Value) -> Value {
        let scalar = b.ty(lanes).scalar;
        if scalar == Scalar::Ptr {
            return b.value(Op::Across(Across::First), &[lanes, self.is_this_lane], scalar);
        }
        let bits = if scalar.is_float() {
            b.cast(Cast::Bits, lanes, Scalar::int(scalar.bits()))
        } else {
            lanes
        };
        let nothing = b.constant(b.ty(bits), 0);
        let own = b.select(self.is_this_lane, bits, nothing);
        let bits = reduce(b, Binary::Or, own);
        if scalar.is_float() { b.cast(Cast::Bits, bits, scalar) } else { bits }
    }
}

/// An integer that compares as the float does, with the two zeros equal. NaN needs no care: a lane
/// only holds it if the variable started so, and then they all do.
fn ordered_bits(b: &mut Builder, float: Value) -> Value {
    let scalar = Scalar::int(b.ty(float).scalar.bits());
    let bits = b.cast(Cast::Bits, float, scalar);
    let (size, sign) = (
        b.binary_const(Binary::And, bits, scalar.sign_bit() - 1),
        b.binary_const(Binary::AShr, bits, (scalar.bits() - 1).into()),
    );
    let flipped = b.binary(Binary::Xor, size, sign);
    b.binary(Binary::Sub, flipped, sign)
}

fn from_ordered_bits(b: &mut Builder, key: Value, float: Scalar) -> Value {
    let scalar = b.ty(key).scalar;
    let sign = b.binary_const(Binary::AShr, key, (scalar.bits() - 1).into());
    let flipped = b.binary(Binary::Xor, key, sign);
    let size = b.binary(Binary::Sub, flipped, sign);
    let sign = b.binary_const(Binary::And, key, scalar.sign_bit());
    let bits = b.binary(Binary::Or, size, sign);
    b.cast(Cast::Bits, bits, float)
}
