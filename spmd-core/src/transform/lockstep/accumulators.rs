//! Gives each lane its own copy of the carried variables that nothing reads, and puts them together.
//!
//! Where the order of iterations matters, a variable has a *stamp*: the number, from 1, of the
//! iteration that last changed this lane's copy.

use super::mirror::mirror;
use super::plan::Plan;
use super::probe::assume_no_exit;
use crate::analysis::dependence::carried::{Chain, Role};
use crate::ir::{Across, Binary, Builder, Cast, Combine, Compare, Keep, Op, Scalar, Unary, Value};

pub struct Accumulators<'a> {
    plan: &'a Plan<'a>,
    /// The variables that have a stamp. Their stamps are carried after all the variables.
    stamped: Vec<&'a Chain>,
    stamp: Scalar,
}

impl<'a> Accumulators<'a> {
    pub fn new(plan: &'a Plan) -> Self {
        let stamped = plan
            .chains
            .iter()
            .filter(|chain| matches!(chain.role, Role::Latest | Role::Extremum(_)));
        // Only a loop that can be cut into runs gets by with narrow stamps.
        let stamp = if plan.is_lane_aware { Scalar::I64 } else { Scalar::I32 };
        Accumulators { plan, stamped: stamped.collect(), stamp }
    }

    /// The most iterations between a start and a finish, so that stamps do not wrap.
    pub fn longest_run(&self) -> u64 {
        if self.stamped.is_empty() { u64::MAX } else { self.stamp.sign_bit() }
    }

    /// What the lockstep loop starts with, given the variables' values ahead of it.
    pub fn start(&self, b: &mut Builder, carried: &[Value]) -> Vec<Value> {
        let per_lane = |b: &mut Builder, value| b.value(Op::MakeVarying, &[value], b.ty(value));
        let mut starts = Vec::new();
        for (chain, &value) in self.plan.chains.iter().zip(carried) {
            starts.push(match chain.role {
                Role::Scan | Role::PerLane => value,
                Role::Reduction => {
                    let identity =
                        b.constant(b.ty(value), chain.combine.identity(b.ty(value).scalar));
                    per_lane(b, identity)
                }
                _ => per_lane(b, value),
            });
        }
        let never = b.constant(self.stamp, 0);
        starts.extend(self.stamped.iter().map(|_| per_lane(b, never)));
        starts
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
        b.iterate(self.plan.foreach.label(), &body, args, &b.types(state))
    }

    /// The variables' values after the loop, from those ahead of it and the lanes' final `state`.
    pub fn finish(&self, b: &mut Builder, carried: &[Value], state: &[Value]) -> Vec<Value> {
        let chains = &self.plan.chains;
        let mut winners = vec![None; chains.len()];
        for (chain, &stamp) in self.stamped.iter().zip(&state[chains.len()..]) {
            winners[chain.index] = Some(match chain.role {
                Role::Extremum(keep) => {
                    best_lane(b, chain.combine, keep, state[chain.index], stamp)
                }
                _ => holds_greatest(b, stamp),
            });
        }
        let finish = |chain: &Chain| {
            let lanes = state[chain.index];
            let leader = if let Role::Follower(leader) = chain.role { leader } else { chain.index };
            match (chain.role, chain.combine, winners[leader]) {
                (_, _, Some(wins)) => {
                    b.value(Op::Across(Across::First), &[lanes, wins], b.ty(lanes))
                }
                (Role::Reduction, Combine::Op(op), _) => {
                    let total = reduce(b, op, lanes);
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

fn holds_greatest(b: &mut Builder, key: Value) -> Value {
    let greatest = reduce(b, Binary::UMax, key);
    b.compare(Compare::Eq, key, greatest)
}

/// Whether a lane holds the extremum that running in order would have ended with.
fn best_lane(b: &mut Builder, combine: Combine, keep: Keep, value: Value, stamp: Value) -> Value {
    let is_best = if let Combine::Op(op) = combine {
        let best = reduce(b, op, value);
        b.compare(Compare::Eq, value, best)
    } else {
        // If it started as NaN, it still is in every lane. No lane is then best, and any will do.
        let best = reduce(b, if keep.seeks_least() { Binary::FMin } else { Binary::FMax }, value);
        b.compare(Compare::FEq, value, best)
    };
    let rank = if keep.is_strict() { b.unary(Unary::Not, stamp) } else { stamp };
    let unranked = b.constant(b.ty(stamp), 0);
    let key = b.select(is_best, rank, unranked);
    holds_greatest(b, key)
}
