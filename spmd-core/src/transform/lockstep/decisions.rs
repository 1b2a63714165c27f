//! Records what a plan has decided.

use super::plan::Plan;
use crate::analysis::Claim;
use crate::decision::{Carried, Decision};
use crate::ir::Builder;

impl Plan<'_> {
    pub fn record(&self, b: &mut Builder, has_exits: bool) {
        let (span, defs) = (self.foreach.span, &self.facts.defs);
        if self.precondition == Claim::FALSE {
            return b.decide(span, Decision::StaysPlain);
        }
        if self.precondition != Claim::TRUE {
            b.decide(span, Decision::TestsAhead);
        }
        if has_exits {
            b.decide(span, Decision::Searches);
        }
        for chain in &self.chains {
            let carried = Carried {
                role: chain.role,
                combine: chain.combine,
                scalar: defs.scalar(chain.param),
                update: defs.span(chain.next),
            };
            b.decide(span, Decision::Carries(carried));
        }

        let collisions = self
            .collisions
            .iter()
            .map(|pair| ([pair.ahead, pair.behind], pair.unless != Claim::FALSE));
        let rereads =
            self.probes.iter().flat_map(|probe| &probe.rereads).flat_map(|reread| {
                reread.compared.iter().map(|&store| ([reread.load, store], false))
            });
        for (pair, may_skip) in collisions.chain(rereads) {
            let [first, second] = pair.map(|position| &self.accesses[position]);
            let (write, other) = if second.writes { (second, first) } else { (first, second) };
            b.decide(write.inst.span, Decision::Compares { other: other.inst.span, may_skip });
        }
    }
}
