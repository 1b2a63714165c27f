//! Decides what a `foreach` needs in order to run in lockstep, or why it cannot.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::slicer::{Probe, Purpose, Slicer};
use crate::analysis::dependence::access::{Access, outer_accesses};
use crate::analysis::dependence::carried::{Chain, EarlyChecks, Role, classify, not_associative};
use crate::analysis::dependence::memory::{Judge, SAFE, Verdict};
use crate::analysis::dependence::writers::{MAX_PAIRS, Writers};
use crate::analysis::{Affinity, Claim, Facts, Influence, RootSet, torn_store};
use crate::diagnostic::Diagnostic;
use crate::ir::{Block, Edge, Inst, Jump, Note, Op, Schedule, Value};

/// With more comparisons for each gang than this, the plain loop is quicker.
const MAX_COLLISIONS: usize = 1024;

pub struct Plan<'a> {
    pub facts: &'a Facts<'a>,
    pub influence: &'a Influence,
    pub affinity: &'a Affinity<'a>,
    /// The loop, with a `stop` in place of each way out of it.
    pub foreach: &'a Inst,
    pub is_lane_aware: bool,
    pub chains: Vec<Chain>,
    pub accesses: Vec<Access<'a>>,
    pub writers: Writers<'a>,
    /// What has to hold ahead of the loop. If that cannot be, the plan has no more to say.
    pub precondition: Claim,
    pub collisions: Vec<Collision>,
    /// In the order in which they have to run.
    pub probes: Vec<Probe<'a>>,
}

/// Two accesses, by position, whose addresses each gang has to compare unless a claim holds.
pub struct Collision {
    pub ahead: usize,
    pub behind: usize,
    pub unless: Claim,
}

impl<'a> Plan<'a> {
    pub fn new(
        facts: &'a Facts,
        affinity: &'a Affinity,
        original: &Inst,
        foreach: &'a Inst,
        is_lane_aware: bool,
    ) -> Result<Self, Vec<Diagnostic>> {
        let with = |early_checks| {
            let chains =
                classify(&facts.defs, facts.influence(), foreach, early_checks, |start| {
                    is_lane_aware && !facts.shapes().is_uniform(start)
                })?;
            let plan =
                Plan::bare(facts, facts.influence(), affinity, foreach, chains, is_lane_aware);
            plan.complete(!is_lane_aware && original.may_escape())
        };
        if is_lane_aware {
            return with(EarlyChecks::Avoid);
        }
        // A scan's probe needs less than one that makes the checks under a comparison.
        with(EarlyChecks::Stop).or_else(|_| with(EarlyChecks::Avoid))
    }

    /// The plan of a `launch`, whose one probe works out its scans. It is not for judging memory.
    pub fn of_tasks(
        facts: &'a Facts,
        affinity: &'a Affinity,
        launch: &'a Inst,
        chains: Vec<Chain>,
    ) -> Result<Self, Diagnostic> {
        let is_lane_aware = facts.is_lane_aware(launch);
        let mut plan =
            Plan::bare(facts, facts.task_influence(), affinity, launch, chains, is_lane_aware);
        let scans: Vec<Value> = plan.scans().map(|chain| chain.param).collect();
        if !scans.is_empty() {
            plan.probes = vec![Slicer::new(&plan, Purpose::Extremes, &scans).slice(&[])?];
            plan.check_unchecked(false)?;
        }
        Ok(plan)
    }

    fn bare(
        facts: &'a Facts,
        influence: &'a Influence,
        affinity: &'a Affinity,
        foreach: &'a Inst,
        chains: Vec<Chain>,
        is_lane_aware: bool,
    ) -> Self {
        let accesses = outer_accesses(facts, affinity, foreach);
        Plan {
            facts,
            influence,
            affinity,
            foreach,
            is_lane_aware,
            chains,
            writers: Writers::new(affinity, foreach, &accesses),
            accesses,
            precondition: Claim::TRUE,
            collisions: Vec::new(),
            probes: Vec::new(),
        }
    }

    fn complete(mut self, has_exits: bool) -> Result<Self, Vec<Diagnostic>> {
        let Some(pairs) = self.hazards() else {
            return Ok(Plan { precondition: Claim::FALSE, ..self });
        };
        self.judge_memory(&pairs)?;
        if self.collisions.len() > MAX_COLLISIONS {
            return Ok(Plan { precondition: Claim::FALSE, ..self });
        }
        if self.is_lane_aware {
            self.check_gang_exits().map_err(|error| vec![error])?;
        }
        // A probe makes its reads ahead of all stores, and so may need more addresses compared.
        let mut early = FxHashSet::default();
        loop {
            self.probes = self.slice_probes(has_exits).map_err(|error| vec![error])?;
            let (pairs, known) = (self.early_hazards(&mut early), self.collisions.len());
            self.judge_memory(&pairs)?;
            if self.collisions.len() == known {
                self.check_unchecked(has_exits).map_err(|error| vec![error])?;
                return Ok(self);
            }
        }
    }

    fn slice_probes(&mut self, has_exits: bool) -> Result<Vec<Probe<'a>>, Diagnostic> {
        let mut probes = self.slice_scans()?;
        let put_off: Vec<_> = probes.iter().flat_map(|probe| &probe.put_off).copied().collect();
        let slice = |plan: &Self, purpose, pairs| Slicer::new(plan, purpose, &[]).slice(pairs);
        if !put_off.is_empty() {
            probes.push(slice(self, Purpose::Rereads, &put_off)?);
        }
        if has_exits || self.has_early_checks() {
            probes.push(slice(self, Purpose::Exits, &[])?);
        }
        if !self.collisions.is_empty() {
            probes.push(slice(self, Purpose::Collisions, &[]).or_else(|_| {
                compare_forerunners(&mut self.collisions, &self.accesses);
                slice(self, Purpose::Collisions, &[])
            })?);
        }
        Ok(probes)
    }

    fn slice_scans(&self) -> Result<Vec<Probe<'a>>, Diagnostic> {
        let (mut probes, mut relied_on) = (Vec::new(), Vec::new());
        let order = self.scan_order()?;
        let scans: Vec<Value> = order.iter().map(|&index| self.chains[index].param).collect();
        for (position, &index) in order.iter().enumerate() {
            probes.push(Slicer::new(self, Purpose::Scan(index), &scans[position..]).slice(&[])?);
            relied_on.extend(self.relies_on(&self.chains[index]).then_some(scans[position]));
            if !relied_on.is_empty() {
                let unknown = [&scans[position + 1..], &self.risky_reads(&relied_on, &probes)];
                probes
                    .push(Slicer::new(self, Purpose::Guards(index), &unknown.concat()).slice(&[])?);
            }
        }
        Ok(probes)
    }

    /// What the loads and calls give that may rely on these scans, and that no probe has made yet.
    fn risky_reads(&self, scans: &[Value], probes: &[Probe]) -> Vec<Value> {
        let reach = self.influence.reach(scans.iter().copied());
        let (mut is_late, mut results) = (false, Vec::new());
        self.body().walk(&mut |inst| {
            is_late |= reach.has_any(&inst.args);
            let reads = matches!(inst.op, Op::Load | Op::Call(_));
            if is_late && reads && !probes.iter().any(|probe| probe.runs(inst)) {
                results.extend(&inst.results);
            }
        });
        results
    }

    /// Whether a gang may stop though none of its lanes leaves the loop or fails.
    pub fn may_collide(&self) -> bool {
        !self.collisions.is_empty()
            || self.probes.iter().any(Probe::may_give_up)
            || self.has_early_checks()
    }

    fn has_early_checks(&self) -> bool {
        self.chains.iter().any(|chain| !chain.early_checks().is_empty())
    }

    pub fn scans(&self) -> impl Iterator<Item = &Chain> {
        self.chains.iter().filter(|chain| chain.role == Role::Scan)
    }

    pub fn body(&self) -> &'a Block {
        &self.foreach.blocks[0]
    }

    pub fn most_iterations(&self) -> u64 {
        self.facts.ranges().of(self.foreach.args[0]).unsigned.max as u64
    }

    /// The positions of the accesses whose addresses are compared.
    pub fn compared(&self) -> Vec<usize> {
        let mut positions: Vec<usize> =
            self.collisions.iter().flat_map(|pair| [pair.ahead, pair.behind]).collect();
        positions.sort_unstable();
        positions.dedup();
        positions
    }

    /// Lane-aware code leaves its loop as a gang, with no accumulators to put together on the way.
    fn check_gang_exits(&self) -> Result<(), Diagnostic> {
        let (label, shapes) = (self.foreach.label(), self.facts.shapes());
        let Some(&exit) = self.foreach.escapes().first() else { return Ok(()) };
        let mut divided = None;
        self.body().walk(&mut |inst| {
            let leaves_loop =
                |jump: &&Jump| self.foreach.escapes().iter().any(|exit| std::ptr::eq(*exit, *jump));
            if inst.op.label().is_some_and(|label| shapes.divides(Edge::Leave(label))) {
                divided = divided.or(inst.escapes().into_iter().find(leaves_loop));
            }
        });
        if let Some(exit) = divided.or(shapes.divides(Edge::Repeat(label)).then_some(exit)) {
            let error = Diagnostic::new(
                exit.span,
                "in lane-aware code the whole gang has to leave a `foreach` together",
            );
            return Err(error.help(
                "leave on a uniform condition, such as `any(..)`, that no varying one surrounds",
            ));
        }
        let varies = |exit: &&Jump| exit.args.iter().any(|&arg| !shapes.is_uniform(arg));
        if let Some(exit) =
            self.foreach.escapes().into_iter().find(varies).filter(|_| self.chains.is_empty())
        {
            let error = Diagnostic::new(
                exit.span,
                "the gang leaves this `foreach` together, but with a value that varies by lane",
            );
            return Err(error.help("combine the lanes' values, with `reduce_min` for instance, or keep them in a `Varying<T>`"));
        }
        self.chains.first().map_or(Ok(()), |chain| {
            let error = Diagnostic::new(exit.span, "lane-aware code cannot leave a `foreach` that carries an ordinary variable");
            let error = error.note(self.facts.defs.span(chain.next), "the variable changes here");
            Err(error.help("declare it `Varying<T>`, or update it once for the gang, as in `total += reduce_add(x)`"))
        })
    }

    /// The objects in which a collision could leave an invalid value.
    pub fn fragile_roots(&self) -> RootSet {
        let mut roots = RootSet::new();
        self.body().walk(&mut |inst| {
            roots.extend(self.facts.effects.fragile_roots(inst, &self.facts.roots));
        });
        roots
    }

    /// Whether it is the user's business if lanes collide on what an access writes.
    fn trust(&self) -> impl Fn(&Access) -> bool {
        let is_trusted = self.is_lane_aware
            || matches!(self.foreach.op, Op::For { schedule: Schedule::Independent, .. });
        let fragile = self.fragile_roots();
        move |write| is_trusted && self.facts.roots.touched_by(write.inst).is_disjoint(&fragile)
    }

    /// The pairs of accesses that lanes may meet in, of which the first may come before the second
    /// and one writes. `None` if there are too many.
    fn hazards(&self) -> Option<Vec<[usize; 2]>> {
        let is_trusted = self.trust();
        let watched = self.accesses.iter().filter(|access| access.writes && !is_trusted(access));
        let writers = Writers::new(self.affinity, self.foreach, watched);
        let mut pairs = BTreeSet::new();
        for access in &self.accesses {
            for write in writers.near(access).map(|position| &self.accesses[position]) {
                // A call makes many accesses, so one lane's may come before and after another's.
                let is_own_call = access.position == write.position && access.place.is_none();
                let orders = [[access, write], [write, access]].into_iter();
                let possible =
                    orders.filter(|[ahead, behind]| ahead.may_precede(behind) || is_own_call);
                pairs.extend(possible.map(|pair| pair.map(|access| access.position)));
            }
            // Lane-aware code has no plain loop to fall back on.
            if pairs.len() > MAX_PAIRS && !self.is_lane_aware {
                return None;
            }
        }
        Some(pairs.into_iter().collect())
    }

    /// The hazards that probes add by the reads that are not yet in `early`.
    fn early_hazards(&self, early: &mut FxHashSet<usize>) -> Vec<[usize; 2]> {
        let (mut pairs, is_trusted) = (Vec::new(), self.trust());
        for read in &self.accesses {
            if self.is_probed(read) && early.insert(read.position) {
                let stores = self.writers.near(read).map(|position| &self.accesses[position]);
                let passed = stores.filter(|store| !read.may_precede(store) && !is_trusted(store));
                pairs.extend(passed.map(|store| [read.position, store.position]));
            }
        }
        pairs
    }

    fn is_probed(&self, access: &Access) -> bool {
        self.probes.iter().any(|probe| probe.runs(access.inst))
    }

    /// Refuses an unchecked read that a lane might make though its iteration never runs, or with an
    /// index that is yet to be stored.
    fn check_unchecked(&self, has_exits: bool) -> Result<(), Diagnostic> {
        let may_go_astray = has_exits
            || self.probes.iter().any(|probe| probe.purpose == Purpose::Rereads)
            || self.collisions.iter().any(|pair| self.is_probed(&self.accesses[pair.ahead]));
        // A scan's probe does not have the value that it is compared with.
        let is_steered = |inst: &Inst| self.scans().any(|scan| scan.steered.contains(&inst.span));
        let (mut unchecked, mut probed) = (Vec::new(), Vec::new());
        self.body().walk(&mut |inst| {
            let is_unchecked = self.facts.effects.of(inst).is_unchecked;
            unchecked.extend((is_unchecked && (may_go_astray || is_steered(inst))).then_some(inst));
            let reads = matches!(inst.op, Op::Load | Op::Call(_));
            probed.extend(
                (reads && self.probes.iter().any(|probe| probe.runs(inst))).then_some(inst),
            );
        });
        let is_probed = |inst: &&Inst| match inst.op {
            Op::Note(Note::Unchecked) => {
                let through = self.influence.reach([inst.args[0]]);
                probed.iter().any(|read| through.has_any(&read.args))
            }
            _ => self.probes.iter().any(|probe| probe.runs(inst)),
        };
        unchecked.into_iter().find(is_probed).map_or(Ok(()), |inst| Err(unchecked_in_probe(inst)))
    }

    fn judge_memory(&mut self, hazards: &[[usize; 2]]) -> Result<(), Vec<Diagnostic>> {
        let judge = Judge { affinity: self.affinity, foreach: self.foreach, chains: &self.chains };
        let (mut claims, mut errors) = (vec![self.precondition.clone()], Vec::<Diagnostic>::new());
        for pair in hazards {
            let [ahead, behind] = pair.map(|position| &self.accesses[position]);
            match judge.verdict(ahead, behind) {
                verdict if self.is_lane_aware && verdict != SAFE => {
                    errors.push(torn_store(behind.inst.span))
                }
                Verdict::SafeIf(claim) => claims.push(claim),
                Verdict::Certain { distance } => {
                    errors.push(certain_collision(ahead, behind, distance))
                }
                Verdict::CheckUnless(unless) => {
                    match [ahead, behind].into_iter().find(|access| access.place.is_none()) {
                        Some(call) => errors.push(opaque_call(call.inst, self.foreach)),
                        None => self.collisions.push(Collision {
                            ahead: ahead.position,
                            behind: behind.position,
                            unless,
                        }),
                    }
                }
            }
        }
        errors.dedup_by_key(|error| error.span);
        self.precondition = Claim::all(claims);
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    /// The scans, each after those that it reads.
    fn scan_order(&self) -> Result<Vec<usize>, Diagnostic> {
        let mut waiting: Vec<&Chain> = self.scans().collect();
        let mut order = Vec::new();
        while let Some(first) = waiting.first() {
            let is_ready = |chain: &&Chain| {
                waiting
                    .iter()
                    .all(|other| other.index == chain.index || !other.reach.has(chain.next))
            };
            let ready = waiting
                .iter()
                .position(is_ready)
                .ok_or_else(|| not_associative(&self.facts.defs, self.foreach, first.next))?;
            order.push(waiting.remove(ready).index);
        }
        Ok(order)
    }
}

/// In `if x > a[k] { a[k] = x }` a probe need not know whether the store is made: the load has its
/// address. That finds more collisions than there are, so it is only for when nothing else works.
fn compare_forerunners(collisions: &mut [Collision], accesses: &[Access]) {
    for pair in collisions {
        pair.ahead = accesses[pair.ahead].forerunner;
        pair.behind = accesses[pair.behind].forerunner;
    }
}

fn verb(access: &Access) -> &'static str {
    if access.writes { "writes" } else { "reads" }
}

fn certain_collision(ahead: &Access, behind: &Access, distance: i64) -> Diagnostic {
    let (write, other) = if behind.writes { (behind, ahead) } else { (ahead, behind) };
    let apart = if distance == 1 {
        "a neighbouring iteration".to_owned()
    } else {
        format!("the iteration {distance} away")
    };
    Diagnostic::new(write.inst.span, format!("this writes an element that {apart} also {}", verb(other)))
        .note(other.inst.span, format!("the other iteration {} it here", verb(other)))
        .help("the iterations of a `foreach` run side by side; write to a second slice, or use a plain `for`")
}

fn opaque_call(call: &Inst, foreach: &Inst) -> Diagnostic {
    Diagnostic::new(call.span, "cannot tell whether this recursive call touches memory that another iteration writes")
        .note(foreach.span, "the iterations of this `foreach` run side by side")
        .help("let the helper take and return values, and do the writing in the loop; or use a plain `for`")
}

fn unchecked_in_probe(note: &Inst) -> Diagnostic {
    Diagnostic::new(note.span, "this access has to be checked, as lanes make it before they know that their iteration gets here")
        .help("index the slice: a failed check in an iteration that never runs does not panic")
}
