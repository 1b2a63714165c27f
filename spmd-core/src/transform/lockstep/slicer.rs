//! Finds the part of the body that a probe has to run.
//!
//! A probe stores nothing to shared memory, so a load in it misses the stores that its own iteration
//! makes before it. It takes the value of such a store through the same pointer from a variable, and
//! stops the gang if any other overlaps the load.
//!
//! A scan's probe may not know yet where a store goes, as in a compaction. It then reads on, and a
//! later probe compares the two. All that a lane works out before its first overlap is right, so
//! that probe finds it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::Plan;
use crate::analysis::dependence::access::Access;
use crate::analysis::dependence::memory::{Judge, SAFE};
use crate::analysis::{Live, Liveness, Reach, Root};
use crate::diagnostic::Diagnostic;
use crate::ir::{Edge, Inst, Label, Mode, Op, Value};

pub struct Probe<'a> {
    pub purpose: Purpose,
    /// The part of the body that it runs, but for calls, which may have no result.
    pub live: Live,
    pub calls: Vec<&'a Inst>,
    pub rereads: Vec<Reread>,
    /// What it needs but cannot do, and so stops at.
    obstacles: Vec<&'a Inst>,
    /// Each load and store that it cannot compare, by position.
    pub put_off: Vec<[usize; 2]>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// What each lane does to the carried variable at this position.
    Scan(usize),
    /// Whether the loads of the scans' probes missed a store.
    Rereads,
    /// What a task of a `launch` does to all its scans, which are extrema.
    Extremes,
    /// Whether any lane leaves the loop, or fails a check that it may not have been meant to make.
    Exits,
    Collisions,
}

/// A load, and the stores of its own iteration that it may see. All are given by position.
pub struct Reread {
    pub load: usize,
    /// Those whose value it takes.
    pub forwarded: Vec<usize>,
    /// Whether those may have been made at other addresses, in earlier rounds of an inner loop.
    pub has_rounds: bool,
    /// Those that it must not overlap, unless they are forwarded too and it has such a value.
    pub compared: Vec<usize>,
}

impl Probe<'_> {
    pub fn stops_at(&self, inst: &Inst) -> bool {
        is_among(&self.obstacles, inst)
    }

    /// Whether it may stop a gang only because it cannot follow it.
    pub fn may_give_up(&self) -> bool {
        !self.obstacles.is_empty() || self.rereads.iter().any(|load| !load.compared.is_empty())
    }

    /// Whether it makes this load or call.
    pub fn runs(&self, inst: &Inst) -> bool {
        match inst.op {
            Op::Load => self.live.values[inst.results[0]],
            _ => is_among(&self.calls, inst),
        }
    }
}

fn is_among(insts: &[&Inst], inst: &Inst) -> bool {
    insts.iter().any(|&other| std::ptr::eq(other, inst))
}

pub struct Slicer<'a, 'p> {
    plan: &'p Plan<'a>,
    judge: Judge<'p>,
    purpose: Purpose,
    /// All of the body, each with the region that holds it.
    insts: Vec<(&'a Inst, Label)>,
    /// The region around each.
    parents: FxHashMap<Label, Label>,
    /// What depends on a scan whose value the lanes do not know yet.
    unavailable: Reach,
    liveness: Liveness<'a>,
    calls: Vec<&'a Inst>,
    /// The accesses whose earlier stores are dealt with.
    settled: FxHashSet<usize>,
    rereads: Vec<Reread>,
    put_off: Vec<[usize; 2]>,
}

impl<'a, 'p> Slicer<'a, 'p> {
    /// `unknown` are the positions of the scans that come no earlier than this probe.
    pub fn new(plan: &'p Plan<'a>, purpose: Purpose, unknown: &[usize]) -> Self {
        let Plan { facts, foreach, affinity, .. } = *plan;
        let mut insts = Vec::new();
        plan.body().walk_within(foreach.label(), &mut |inst, home| insts.push((inst, home)));
        let parents = insts.iter().filter_map(|&(inst, home)| Some((inst.op.label()?, home)));
        Slicer {
            plan,
            judge: Judge { affinity, foreach, chains: &plan.chains },
            purpose,
            parents: parents.collect(),
            insts,
            unavailable: plan.influence.reach(unknown.iter().map(|&scan| plan.chains[scan].param)),
            liveness: Liveness::new(&facts.defs, plan.body(), foreach.label()),
            calls: Vec::new(),
            settled: FxHashSet::default(),
            rereads: Vec::new(),
            put_off: Vec::new(),
        }
    }

    /// `missed` are the loads and stores that earlier probes put off.
    pub fn slice(mut self, missed: &[[usize; 2]]) -> Result<Probe<'a>, Diagnostic> {
        let accesses = &self.plan.accesses;
        match self.purpose {
            Purpose::Scan(index) => self.liveness.need(&[self.plan.chains[index].next]),
            Purpose::Rereads => missed
                .iter()
                .for_each(|&[load, _]| self.liveness.need(&accesses[load].inst.results)),
            Purpose::Extremes => {
                self.plan.scans().for_each(|chain| self.liveness.need(&[chain.next]))
            }
            Purpose::Exits => {
                for &(ok, home) in self.plan.chains.iter().flat_map(|chain| &chain.checks) {
                    self.liveness.need(&[ok]);
                    self.liveness.need_region(home);
                }
                for &(_, home) in self.insts.iter().filter(|(inst, _)| inst.op == Op::Stop) {
                    self.liveness.need_region(home);
                }
            }
            Purpose::Collisions => {
                self.plan.compared().into_iter().for_each(|at| self.need_address(&accesses[at]))
            }
        }
        while self.need_support() | self.need_earlier_stores(missed)? {}
        self.check_effects()?;
        self.check_put_off()?;
        let obstacles = self.obstacles()?;
        let Slicer { purpose, calls, rereads, put_off, .. } = self;
        Ok(Probe { purpose, live: self.liveness.finish(), calls, rereads, obstacles, put_off })
    }

    /// The stores that may go to private memory that the slice reads or else to shared memory, and
    /// the loads whose only bounds check is against a scan, as in `xs[..n][k]`.
    fn obstacles(&self) -> Result<Vec<&'a Inst>, Diagnostic> {
        let defs = &self.plan.facts.defs;
        let stores = self.plan.accesses.iter().filter(|access| access.writes);
        let mut obstacles: Vec<&Inst> =
            stores.map(|store| store.inst).filter(|store| self.stores_privately(store)).collect();
        obstacles.extend(self.loads_with_no_bound());
        // The indices that only checks which the probe drops have bounded, and the other indices.
        let (mut unbounded, mut bounded) = (Vec::new(), FxHashSet::default());
        for &(inst, _) in &self.insts {
            if let Op::Check(_) = inst.op
                && let Some((Op::Compare(_), &[index, bound])) = defs.expression(inst.args[0])
                && !self.unavailable.has(index)
            {
                match self.unavailable.has(bound) {
                    true if !bounded.contains(&index) => unbounded.push(index),
                    _ => _ = bounded.insert(index),
                }
            } else if inst.op == Op::Load && !unbounded.is_empty() && self.is_live(inst) {
                let (_, offsets) = defs.offsets(inst.args[0]);
                let is_at = |&index: &Value| match defs.constant(index) {
                    Some(_) => self.judge.affinity.is_fixed(inst.args[0]),
                    None => offsets.iter().any(|offset| offset.index == index),
                };
                obstacles.extend(unbounded.iter().any(is_at).then_some(inst));
            }
        }
        match obstacles.first() {
            Some(inst) if self.plan.is_lane_aware => Err(effect_in_probe(inst, self.purpose)),
            _ => Ok(obstacles),
        }
    }

    /// The loads that only the comparison of a minimum may keep in bounds, where the probe is for
    /// that minimum and it restarts, so that lanes have no true bound to start from.
    fn loads_with_no_bound(&self) -> Vec<&'a Inst> {
        let (defs, insts) = (&self.plan.facts.defs, self.insts.iter().map(|&(inst, _)| inst));
        let Purpose::Scan(index) = self.purpose else { return Vec::new() };
        let chain = &self.plan.chains[index];
        if !(chain.restarts && chain.is_extreme(defs) && defs.scalar(chain.param).is_int()) {
            return Vec::new();
        }
        let has_own_check = |load: &Inst| {
            let (_, offsets) = defs.offsets(load.args[0]);
            let checks = insts.clone().filter(|inst| matches!(inst.op, Op::Check(_)));
            let kept =
                checks.filter(|check| check.span == load.span && self.liveness.has(check.args[0]));
            let mut indices = kept.filter_map(|check| defs.expression(check.args[0])?.1.first());
            indices.any(|&index| offsets.iter().any(|offset| offset.index == index))
        };
        let loads = insts.clone().filter(|inst| inst.op == Op::Load && self.is_live(inst));
        loads.filter(|load| chain.steered.contains(&load.span) && !has_own_check(load)).collect()
    }

    /// Whether an instruction may write memory of the iteration's own that the slice uses.
    fn stores_privately(&self, inst: &Inst) -> bool {
        let facts = self.plan.facts;
        let is_private = |root: &Root| matches!(*root, Root::Local(local) if self.liveness.has(local) && !self.judge.affinity.is_fixed(local));
        inst.op.writes() && facts.effects.written_by(inst, &facts.roots).iter().any(is_private)
    }

    fn need_address(&mut self, access: &Access) {
        self.liveness.need(&access.inst.args[..1]);
        self.liveness.need_region(access.home);
    }

    fn is_live(&self, inst: &Inst) -> bool {
        inst.op.label().is_some_and(|label| self.liveness.has_region(label))
            || inst.results.iter().any(|&result| self.liveness.has(result))
            || matches!(inst.op, Op::Call(_)) && is_among(&self.calls, inst)
    }

    /// The position of the last instruction in or of a live one that `test` picks.
    fn last_live(&self, test: impl Fn(Op) -> bool) -> Option<usize> {
        let picked = self.insts.iter().enumerate().filter(|(_, (inst, _))| test(inst.op));
        let end = |(position, (inst, _)): (usize, &(&Inst, Label))| {
            position + inst.blocks.iter().map(|block| block.size()).sum::<usize>()
        };
        picked.filter(|(_, (inst, _))| self.is_live(inst)).map(end).max()
    }

    /// Adds the stores to private memory that the slice reads, and the checks, calls and exits that
    /// keep it from faulting or running on. Gives whether it added any.
    fn need_support(&mut self) -> bool {
        let last_risk = self.last_live(|op| match op {
            Op::Binary(op) => op.divides(),
            op => op.is_loop() || matches!(op, Op::Load | Op::Call(_)),
        });
        let last_endless = self.last_live(|op| matches!(op, Op::Loop(_) | Op::Call(_)));

        let (mut needs, mut calls) = (Vec::<(&[Value], Label)>::new(), Vec::new());
        for (position, &(inst, home)) in self.insts.iter().enumerate() {
            let guards = |last: Option<usize>| last.is_some_and(|last| position <= last);
            let can_check = |values: &[Value]| {
                self.liveness.has_region(home) && !self.unavailable.has_any(values)
            };
            match inst.op {
                Op::Check(_) if guards(last_risk) && can_check(&inst.args[..1]) => {
                    needs.push((&inst.args[..1], home))
                }
                Op::Stop if guards(last_risk) && self.can_decide(home) => needs.push((&[], home)),
                Op::Call(_) if !is_among(&self.calls, inst) => {
                    let is_guard =
                        guards(last_endless) && can_check(&inst.args) && self.is_harmless(inst);
                    if is_guard || self.is_live(inst) || self.stores_privately(inst) {
                        calls.push(inst);
                        needs.push((&inst.args, home));
                    }
                }
                _ if self.stores_privately(inst) => needs.push((&inst.args, home)),
                _ => {}
            }
        }
        needs.retain(|(values, home)| {
            !self.liveness.has_region(*home)
                || values.iter().any(|&value| !self.liveness.has(value))
        });
        for (values, home) in &needs {
            self.liveness.need(values);
            self.liveness.need_region(*home);
        }
        self.calls.extend(&calls);
        !needs.is_empty() || !calls.is_empty()
    }

    /// Whether a call can run early with no further care.
    fn is_harmless(&self, call: &Inst) -> bool {
        let effect = self.plan.facts.effects.of(call);
        let is_shared = self.plan.accesses.iter().any(|access| std::ptr::eq(access.inst, call));
        !(effect.is_observed || effect.is_unchecked || effect.writes || is_shared)
    }

    /// Whether the probe has what it takes to tell if control enters a region.
    fn can_decide(&self, region: Label) -> bool {
        std::iter::successors(Some(region), |label| self.parents.get(label).copied())
            .flat_map(|label| [Edge::Leave(label), Edge::Repeat(label)])
            .all(|edge| !self.unavailable.has_edge(edge))
    }

    /// Deals with the stores that may come before the slice's reads. Gives whether it found any.
    fn need_earlier_stores(&mut self, missed: &[[usize; 2]]) -> Result<bool, Diagnostic> {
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

    fn check_effects(&self) -> Result<(), Diagnostic> {
        let writes_shared = |inst: &Inst| {
            self.plan.accesses.iter().any(|access| access.writes && std::ptr::eq(access.inst, inst))
        };
        let is_refused = |inst: &&Inst| {
            matches!(inst.op, Op::Call(_) | Op::Atomic(..))
                && self.is_live(inst)
                && (self.plan.facts.effects.of(inst).is_observed || writes_shared(inst))
        };
        let refused = self.insts.iter().map(|&(inst, _)| inst).find(is_refused);
        refused.map_or(Ok(()), |inst| Err(effect_in_probe(inst, self.purpose)))
    }

    /// Refuses to read on with a value that is out of date, where that could fault or never end.
    fn check_put_off(&self) -> Result<(), Diagnostic> {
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

impl Purpose {
    fn describe(self) -> &'static str {
        match self {
            Purpose::Scan(_) | Purpose::Extremes => {
                "how a variable that later iterations read changes"
            }
            Purpose::Exits => "whether the `foreach` is left",
            Purpose::Rereads | Purpose::Collisions => {
                "which elements the iteration touches, which others may touch too"
            }
        }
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

fn effect_in_probe(inst: &Inst, purpose: Purpose) -> Diagnostic {
    let what = match inst.op {
        Op::Atomic(..) => "an atomic",
        Op::Call(_) => "a recursive helper that prints, or writes outside the iteration,",
        Op::Load => "in lane-aware code, a read of a slice whose length iterations change",
        _ => "in lane-aware code, a write that may go outside the iteration",
    };
    Diagnostic::new(inst.span, format!("{what} cannot decide {}", purpose.describe()))
        .help("store its results in one `foreach` and use them in a second, or use a plain `for`")
}
