//! The stores that a probe's loads may miss.
//!
//! A probe stores nothing to shared memory, so a load in it misses the stores that its own iteration
//! makes before it. It takes the value of such a store through the same pointer from a variable, and
//! stops the gang if any other overlaps the load.
//!
//! A scan's probe may not know yet where a store goes, as in a compaction. It then reads on, and a
//! later probe compares the two. All that a lane works out before its first overlap is right, so
//! that probe finds it.

use super::{Purpose, Reread, Slicer};
use crate::analysis::dependence::access::Access;
use crate::analysis::dependence::memory::SAFE;
use crate::diagnostic::Diagnostic;
use crate::ir::{Edge, Inst, Mode, Op};
use crate::transform::lockstep::Plan;

impl Slicer<'_, '_> {
    /// Deals with the stores that may come before the slice's reads. Gives whether it found any.
    pub(super) fn need_earlier_stores(
        &mut self,
        missed: &[[usize; 2]],
    ) -> Result<bool, Diagnostic> {
        let (plan, known) = (self.plan, self.rereads.len());
        for read in plan.accesses.iter().filter(|access| !access.writes) {
            if !self.is_live(read.inst) || !self.settled.insert(read.position) {
                continue;
            }
            let (mut forwarded, mut compared) = (Vec::new(), Vec::new());
            for store in plan.writers.near(read).map(|position| &plan.accesses[position]) {
                let pair = [read.position, store.position];
                if !self.may_feed(store, read) {
                    continue;
                } else if !self.can_follow(store, read) {
                    return Err(stale_read(read, store, self.purpose));
                } else if self.unavailable.has(store.inst.args[0]) || !self.can_decide(store.home) {
                    self.put_off.push(pair);
                    continue;
                }
                self.need_address(store);
                if !missed.contains(&pair) && self.can_forward(store, read) {
                    self.liveness.need(&store.inst.args);
                    forwarded.push(store.position);
                } else {
                    compared.push(store.position);
                }
            }
            let has_rounds = forwarded.iter().any(|&store| plan.accesses[store].shares_loop(read));
            compared.extend(forwarded.iter().filter(|_| has_rounds));
            if !forwarded.is_empty() || !compared.is_empty() {
                self.rereads.push(Reread { load: read.position, forwarded, has_rounds, compared });
            }
        }
        Ok(self.rereads.len() > known)
    }

    fn may_feed(&self, store: &Access, read: &Access) -> bool {
        // Lane-aware code is not checked for collisions, and a read there sees all lanes' stores.
        let may_cross = || self.plan.is_lane_aware && self.judge.verdict(read, store) != SAFE;
        store.may_precede(read) && (!self.judge.are_apart_in_iteration(store, read) || may_cross())
    }

    /// Whether the probe has some way to give a load its right value after a store.
    fn can_follow(&self, store: &Access, load: &Access) -> bool {
        let has_places = load.place.is_some() && store.place.is_some();
        // Lane-aware code cannot stop. It needs the value, which no other lane may overwrite.
        let has_value = || {
            self.can_forward(store, load)
                && self.can_decide(store.home)
                && !store.shares_loop(load)
                && self.judge.verdict(load, store) == SAFE
                && !self
                    .insts
                    .iter()
                    .any(|(inst, _)| matches!(inst.op, Op::Within(_, Mode::Unmasked)))
        };
        has_places && (!self.plan.is_lane_aware || self.purpose != Purpose::Extremes && has_value())
    }

    fn can_forward(&self, store: &Access, load: &Access) -> bool {
        let (defs, stored) = (&self.plan.facts.defs, store.inst.accessed());
        store.inst.op == Op::Store
            && defs.are_alike(store.inst.args[0], load.inst.args[0])
            && defs.scalar(stored) == defs.scalar(load.inst.accessed())
            && !self.unavailable.has(stored)
    }

    /// Refuses to read on with a value that is out of date, where that could fault or never end.
    pub(super) fn check_put_off(&self) -> Result<(), Diagnostic> {
        let Plan { facts, accesses, .. } = self.plan;
        let fragile = self.plan.fragile_roots();
        for pairs in self.put_off.chunk_by(|[first, _], [second, _]| first == second) {
            let [load, store] = pairs[0].map(|position| &accesses[position]);
            let steered = self.plan.influence.reach([load.inst.results[0]]);
            let may_run_on = |inst: &Inst| match inst.op {
                Op::Call(_) => steered.has_any(&inst.args),
                op => op.is_loop() && steered.has_edge(Edge::Leave(inst.label())),
            };
            // A `launch` has no later probe.
            if self.purpose == Purpose::Extremes
                || !facts.roots.touched_by(load.inst).is_disjoint(&fragile)
                || self.insts.iter().any(|(inst, _)| may_run_on(inst) && self.is_live(inst))
            {
                return Err(stale_read(load, store, self.purpose));
            }
        }
        Ok(())
    }
}

fn stale_read(read: &Access, store: &Access, purpose: Purpose) -> Diagnostic {
    let message = format!(
        "this read decides {}, and no check can tell in time whether it follows a write",
        purpose.describe()
    );
    Diagnostic::new(read.inst.span, message)
        .note(store.inst.span, "the iteration may write the element here")
        .help(
            "read the element before the write, keep the value in a variable, or use a plain `for`",
        )
}
