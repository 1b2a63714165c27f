//! Finds the sums that grow so slowly that lanes can keep them in a narrow type for a long while.

use super::plan::Plan;
use crate::analysis::dependence::carried::{Chain, Role};
use crate::ir::{Op, Scalar};

/// Shorter runs would spend too long on putting the lanes together.
const SHORTEST_RUN: u64 = 1 << 12;

#[derive(Clone, Copy)]
pub struct Tally {
    pub scalar: Scalar,
    /// The most iterations whose sum that type is sure to hold.
    pub longest_run: u64,
}

impl Tally {
    /// It is as wide as what the lanes load, so that it takes no more registers than that does.
    pub fn of(plan: &Plan, chain: &Chain) -> Option<Tally> {
        let (defs, mut widest) = (&plan.facts.defs, None);
        if chain.role != Role::Reduction || plan.is_lane_aware {
            return None;
        }
        let growth = u64::try_from(chain.growth(plan.affinity)?).ok()?;
        plan.body().walk(&mut |inst| {
            if inst.op == Op::Load && !plan.facts.shapes().is_uniform(inst.args[0]) {
                widest = widest.max(Some(defs.scalar(inst.results[0]).bytes(Scalar::I64)));
            }
        });
        let mut choices = [Scalar::I16, Scalar::I32].into_iter().filter(|scalar| {
            (8 * widest.unwrap_or(4)..defs.scalar(chain.param).bits()).contains(&scalar.bits())
        });
        let tally = |scalar: Scalar| {
            let run = scalar.ones().checked_div(growth).filter(|&run| run >= SHORTEST_RUN)?;
            Some(Tally { scalar, longest_run: 1 << run.ilog2() })
        };
        choices.find_map(tally)
    }
}
