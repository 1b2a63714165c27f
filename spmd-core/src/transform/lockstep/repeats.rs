//! Whether a `foreach` may run its latest iterations a second time.

use super::plan::Plan;
use crate::analysis::RootSet;
use crate::analysis::dependence::carried::{Chain, Role};
use crate::ir::Op;

/// It may if it reads nothing that it writes: the iterations then make the same stores in the same
/// order. Each lane still takes its iterations in order, which is all that a stamp needs.
pub fn is_repeatable(plan: &Plan) -> bool {
    let forgives = |chain: &Chain| match chain.role {
        Role::Reduction => chain.is_extreme(&plan.facts.defs),
        Role::Latest | Role::Extremum(_) | Role::Follower(_) => true,
        Role::Scan | Role::PerLane => false,
    };
    let (stores, others): (Vec<_>, Vec<_>) =
        plan.accesses.iter().partition(|access| access.inst.op == Op::Store);
    let stored: RootSet = stores.iter().flat_map(|store| &store.roots).copied().collect();
    !plan.is_lane_aware
        && !plan.may_collide()
        && plan.chains.iter().all(forgives)
        && others.iter().all(|other| !other.writes && other.roots.is_disjoint(&stored))
        && !plan.body().any(&mut |inst| plan.facts.effects.of(inst).is_observed)
}
