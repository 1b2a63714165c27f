//! Decides what a `foreach` needs in order to run in lockstep, or why it cannot.

use crate::analysis::dependence::access::{Access, shared_accesses};
use crate::analysis::dependence::carried::{Chain, Role, classify, not_associative};
use crate::analysis::dependence::memory::{Judge, SAFE, Verdict};
use crate::analysis::{Affinity, Claim, Facts, Live, Liveness, Reach, Root, RootSet, torn_store};
use crate::diagnostic::Diagnostic;
use crate::ir::{Block, Edge, Inst, Jump, Label, Note, Op, Schedule, Value};

pub struct Plan<'a> {
    pub facts: &'a Facts<'a>,
    /// The loop, with a `stop` in place of each way out of it.
    pub foreach: &'a Inst,
    pub is_lane_aware: bool,
    pub chains: Vec<Chain>,
    pub accesses: Vec<Access<'a>>,
    /// What has to hold ahead of the loop.
    pub precondition: Claim,
    pub collisions: Vec<Collision>,
    /// In the order in which they have to run.
    pub probes: Vec<Probe>,
}

/// Two accesses, by position, whose addresses each gang has to compare unless a claim holds.
pub struct Collision {
    pub ahead: usize,
    pub behind: usize,
    pub unless: Claim,
}

pub struct Probe {
    pub purpose: Purpose,
    /// The part of the body that it runs.
    pub live: Live,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// What each lane does to the carried variable at this position.
    Scan(usize),
    /// Whether any lane leaves the loop.
    Exits,
    Collisions,
}

impl<'a> Plan<'a> {
    pub fn new(
        facts: &'a Facts,
        affinity: &Affinity,
        original: &Inst,
        foreach: &'a Inst,
        is_lane_aware: bool,
    ) -> Result<Self, Vec<Diagnostic>> {
        let chains = classify(&facts.defs, facts.influence(), foreach, |start| {
            is_lane_aware && !facts.shapes().is_uniform(start)
        })?;
        let accesses = shared_accesses(facts, affinity, foreach);
        let mut plan = Plan {
            facts,
            foreach,
            is_lane_aware,
            chains,
            accesses,
            precondition: Claim::TRUE,
            collisions: Vec::new(),
            probes: Vec::new(),
        };
        plan.judge_memory(affinity)?;
        if is_lane_aware {
            plan.check_gang_exits().map_err(|error| vec![error])?;
        }
        let purposes =
            plan.scan_order().map_err(|error| vec![error])?.into_iter().map(Purpose::Scan);
        let others = [
            (!is_lane_aware && original.may_escape()).then_some(Purpose::Exits),
            (!plan.collisions.is_empty()).then_some(Purpose::Collisions),
        ];
        let mut unknown: Vec<&Chain> =
            plan.chains.iter().filter(|chain| chain.role == Role::Scan).collect();
        let mut probes = Vec::new();
        for purpose in purposes.chain(others.into_iter().flatten()) {
            let judge = || Judge { affinity, foreach, chains: &plan.chains };
            let mut live =
                Slicer { plan: &plan, judge: judge(), unknown: &unknown, purpose }.slice();
            if live.is_err() && purpose == Purpose::Collisions {
                compare_forerunners(&mut plan.collisions, &plan.accesses);
                live = Slicer { plan: &plan, judge: judge(), unknown: &unknown, purpose }.slice();
            }
            probes.push(Probe { purpose, live: live.map_err(|error| vec![error])? });
            unknown.retain(|chain| purpose != Purpose::Scan(chain.index));
        }
        plan.probes = probes;
        Ok(plan)
    }

    pub fn body(&self) -> &'a Block {
        &self.foreach.blocks[0]
    }

    pub fn most_iterations(&self) -> u64 {
        self.facts.ranges.of(self.foreach.args[0]).unsigned.max as u64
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
    fn fragile_roots(&self) -> RootSet {
        let mut roots = RootSet::new();
        self.body().walk(&mut |inst| {
            roots.extend(self.facts.effects.fragile_roots(inst, &self.facts.roots));
        });
        roots
    }

    fn judge_memory(&mut self, affinity: &Affinity) -> Result<(), Vec<Diagnostic>> {
        let judge = Judge { affinity, foreach: self.foreach, chains: &self.chains };
        let is_trusted = self.is_lane_aware
            || matches!(self.foreach.op, Op::For { schedule: Schedule::Independent, .. });
        let fragile = self.fragile_roots();
        let (mut claims, mut errors) = (Vec::new(), Vec::<Diagnostic>::new());
        for (ahead, behind) in
            self.accesses.iter().flat_map(|a| self.accesses.iter().map(move |b| (a, b)))
        {
            // A call makes many accesses, so one lane's may come before and after another's.
            let is_own_call = ahead.position == behind.position && ahead.place.is_none();
            if !((ahead.writes || behind.writes)
                && (ahead.may_precede(behind) || is_own_call)
                && ahead.may_alias(behind))
            {
                continue;
            }
            if is_trusted
                && self
                    .facts
                    .roots
                    .touched_by(if ahead.writes { ahead.inst } else { behind.inst })
                    .is_disjoint(&fragile)
            {
                continue;
            }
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
        let mut waiting: Vec<&Chain> =
            self.chains.iter().filter(|chain| chain.role == Role::Scan).collect();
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

/// Finds the part of the body that a probe has to run.
struct Slicer<'a> {
    plan: &'a Plan<'a>,
    judge: Judge<'a>,
    /// The scans whose values are not yet known to the lanes.
    unknown: &'a [&'a Chain],
    purpose: Purpose,
}

impl Slicer<'_> {
    fn slice(&self) -> Result<Live, Diagnostic> {
        let Plan { facts, foreach, .. } = *self.plan;
        let mut insts = Vec::new();
        self.plan.body().walk_within(foreach.label(), &mut |inst, home| insts.push((inst, home)));
        let mut liveness = Liveness::new(&facts.defs, self.plan.body(), foreach.label());
        match self.purpose {
            Purpose::Scan(index) => liveness.need(&[self.plan.chains[index].next]),
            Purpose::Exits => {
                insts
                    .iter()
                    .filter(|(inst, _)| inst.op == Op::Stop)
                    .for_each(|&(_, home)| liveness.need_region(home));
            }
            Purpose::Collisions => {
                for access in
                    self.plan.compared().into_iter().map(|position| &self.plan.accesses[position])
                {
                    liveness.need(&access.inst.args[..1]);
                    liveness.need_region(access.home);
                }
            }
        }
        let stale = self.stale_loads();
        let unavailable = facts.influence().reach(
            self.unknown
                .iter()
                .map(|chain| chain.param)
                .chain(stale.iter().map(|(load, _)| load.results[0])),
        );
        while self.need_support(&insts, &mut liveness, &unavailable) {}
        if let Some((load, store)) =
            stale.into_iter().find(|(load, _)| liveness.has(load.results[0]))
        {
            return Err(stale_load(load, store, self.purpose));
        }
        if let Some((note, _)) =
            insts.iter().find(|(note, _)| self.is_unsafe_early(note, &insts, &liveness))
        {
            return Err(unchecked_in_probe(note));
        }
        let is_live_call = |inst: &Inst| {
            matches!(inst.op, Op::Call(_) | Op::Atomic(..))
                && inst.results.iter().any(|&result| liveness.has(result))
        };
        match insts.iter().find(|(inst, _)| is_live_call(inst)) {
            Some((call, _)) => Err(call_in_probe(call, self.purpose)),
            None => Ok(liveness.finish()),
        }
    }

    /// Whether `note` marks an unchecked load that a lane might make though its iteration never
    /// runs, or with an index that an earlier iteration has yet to store.
    fn is_unsafe_early(&self, note: &Inst, insts: &[(&Inst, Label)], liveness: &Liveness) -> bool {
        let Plan { facts, accesses, collisions, .. } = self.plan;
        if note.op != Op::Note(Note::Unchecked) || self.plan.is_lane_aware {
            return false;
        }
        let through = facts.influence().reach([note.args[0]]);
        let is_loaded = insts.iter().any(|(inst, _)| {
            inst.op == Op::Load && liveness.has(inst.results[0]) && through.has(inst.args[0])
        });
        let may_be_stale = |position: usize| {
            accesses[position].inst.results.iter().any(|&loaded| liveness.has(loaded))
        };
        is_loaded
            && (insts.iter().any(|(inst, _)| inst.op == Op::Stop)
                || collisions.iter().any(|pair| may_be_stale(pair.ahead)))
    }

    /// The loads that may see a store of their own iteration, which a probe does not make.
    fn stale_loads(&self) -> Vec<(&Inst, &Inst)> {
        let accesses = &self.plan.accesses;
        let loads = accesses.iter().filter(|access| access.inst.op == Op::Load);
        let feeds = |store: &Access, load: &Access| {
            store.writes
                && store.may_alias(load)
                && store.may_precede(load)
                && !self.judge.are_apart_in_iteration(store, load)
        };
        loads
            .filter_map(|load| {
                Some((load.inst, accesses.iter().find(|store| feeds(store, load))?.inst))
            })
            .collect()
    }

    /// Adds the stores to private memory that the slice reads, and the checks and exits that keep
    /// it from faulting or running on. Gives whether it added any.
    fn need_support(
        &self,
        insts: &[(&Inst, Label)],
        liveness: &mut Liveness,
        unavailable: &Reach,
    ) -> bool {
        let facts = self.plan.facts;
        let is_live = |inst: &Inst| {
            inst.op.label().is_some_and(|label| liveness.has_region(label))
                || inst.results.iter().any(|&result| liveness.has(result))
        };
        let is_risky = |inst: &Inst| {
            inst.op.is_loop()
                || matches!(inst.op, Op::Load)
                || matches!(inst.op, Op::Binary(op) if op.divides())
        };
        let reach = |(position, (inst, _)): (usize, &(&Inst, Label))| {
            position + inst.blocks.iter().map(Block::size).sum::<usize>()
        };
        let last_risk = insts
            .iter()
            .enumerate()
            .filter(|(_, (inst, _))| is_risky(inst) && is_live(inst))
            .map(reach)
            .max();
        let is_private = |root: &Root| matches!(*root, Root::Local(local) if liveness.has(local) && !self.judge.affinity.is_fixed(local));

        let mut needs: Vec<(&[Value], Label)> = Vec::new();
        for (position, &(inst, home)) in insts.iter().enumerate() {
            let guards = last_risk.is_some_and(|last| position <= last);
            match inst.op {
                Op::Check(_)
                    if guards && liveness.has_region(home) && !unavailable.has(inst.args[0]) =>
                {
                    needs.push((&inst.args[..1], home))
                }
                Op::Stop if guards && self.can_decide(insts, home, unavailable) => {
                    needs.push((&[], home))
                }
                op if op.writes() && facts.roots.touched_by(inst).iter().any(is_private) => {
                    needs.push((&inst.args, home))
                }
                _ => {}
            }
        }
        needs.retain(|(values, home)| {
            !liveness.has_region(*home) || values.iter().any(|&value| !liveness.has(value))
        });
        for (values, home) in &needs {
            liveness.need(values);
            liveness.need_region(*home);
        }
        !needs.is_empty()
    }

    /// Whether the probe has what it takes to tell if control enters a region.
    fn can_decide(&self, insts: &[(&Inst, Label)], region: Label, unavailable: &Reach) -> bool {
        let around = |label: &Label| {
            insts.iter().find(|(inst, _)| inst.op.label() == Some(*label)).map(|&(_, home)| home)
        };
        std::iter::successors(Some(region), around)
            .all(|label| !unavailable.has_edge(Edge::Leave(label)))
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

impl Purpose {
    fn describe(self) -> &'static str {
        match self {
            Purpose::Scan(_) => "how a variable that later iterations read changes",
            Purpose::Exits => "whether the `foreach` is left",
            Purpose::Collisions => {
                "which elements the iteration touches, which others may touch too"
            }
        }
    }
}

fn stale_load(load: &Inst, store: &Inst, purpose: Purpose) -> Diagnostic {
    Diagnostic::new(
        load.span,
        format!(
            "this read decides {}, so it cannot follow a write to the same slice",
            purpose.describe()
        ),
    )
    .note(store.span, "the iteration may write the element here")
    .help("read the element before the write, keep the value in a variable, or use a plain `for`")
}

fn unchecked_in_probe(note: &Inst) -> Diagnostic {
    Diagnostic::new(note.span, "this access has to be checked, as lanes make it before they know that their iteration gets here")
        .help("index the slice: a failed check in an iteration that never runs does not panic")
}

fn call_in_probe(call: &Inst, purpose: Purpose) -> Diagnostic {
    Diagnostic::new(
        call.span,
        format!("an atomic or a recursive helper cannot decide {}", purpose.describe()),
    )
    .help("store its results in one `foreach` and use them in a second, or use a plain `for`")
}
