//! Finds the part of the body that a probe has to run.
//!
//! That is what its purpose needs, and then the [`guards`] that keep it safe and the [`stores`] that
//! its loads may see. Where that is not enough, it stops at [`obstacles`].

mod guards;
mod obstacles;
mod stores;

use rustc_hash::{FxHashMap, FxHashSet};

use super::plan::Plan;
use crate::analysis::dependence::access::Access;
use crate::analysis::dependence::carried::Chain;
use crate::analysis::dependence::memory::Judge;
use crate::analysis::{Live, Liveness, Reach, Root};
use crate::diagnostic::Diagnostic;
use crate::ir::{Edge, Inst, Label, Note, Op, SliceParam, Value};

pub struct Probe<'a> {
    pub purpose: Purpose,
    /// The part of the body that it runs, but for calls, which may have no result.
    pub live: Live,
    pub calls: Vec<&'a Inst>,
    pub rereads: Vec<Reread>,
    /// What it needs but cannot do, and so stops at.
    obstacles: Vec<&'a Inst>,
    /// The loads that it makes only if they are inside this slice.
    fenced: Vec<(&'a Inst, SliceParam)>,
    /// The loops that only a guard which it drops might end. It stops after many rounds of one.
    pub unbounded: Vec<Label>,
    /// Each load and store that it cannot compare, by position.
    pub put_off: Vec<[usize; 2]>,
    /// In lane-aware code, the checks that a lane may fail only because it does not know the scan
    /// yet, each with the region that the lane then leaves.
    detours: Vec<(&'a Inst, &'a Inst)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// What each lane does to the carried variable at this position.
    Scan(usize),
    /// Whether any lane fails or leaves at a guard that needs the scan at this position, before
    /// later lanes rely on what it leaves behind.
    Guards(usize),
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

    pub fn fence_of(&self, load: &Inst) -> Option<SliceParam> {
        self.fenced.iter().find(|&&(other, _)| std::ptr::eq(other, load)).map(|&(_, slice)| slice)
    }

    pub fn detour_at(&self, check: &Inst) -> Option<&Inst> {
        self.detours.iter().find(|&&(other, _)| std::ptr::eq(other, check)).map(|&(_, left)| left)
    }

    /// Whether it may stop a gang only because it cannot follow it.
    pub fn may_give_up(&self) -> bool {
        !self.obstacles.is_empty()
            || !self.unbounded.is_empty()
            || self.rereads.iter().any(|load| !load.compared.is_empty())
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
    /// What depends on a value that the lanes do not know yet.
    unavailable: Reach,
    /// That, and what depends on something that no probe may do.
    out_of_reach: Reach,
    liveness: Liveness<'a>,
    calls: Vec<&'a Inst>,
    /// The accesses whose earlier stores are dealt with.
    settled: FxHashSet<usize>,
    rereads: Vec<Reread>,
    put_off: Vec<[usize; 2]>,
}

impl<'a, 'p> Slicer<'a, 'p> {
    /// `unknown` are the scans that come no earlier than this probe, and all else that it must do without.
    pub fn new(plan: &'p Plan<'a>, purpose: Purpose, unknown: &[Value]) -> Self {
        let Plan { facts, foreach, affinity, .. } = *plan;
        let mut insts = Vec::new();
        plan.body().walk_within(foreach.label(), &mut |inst, home| insts.push((inst, home)));
        let parents = insts.iter().filter_map(|&(inst, home)| Some((inst.op.label()?, home)));
        let barred = insts.iter().flat_map(|&(inst, _)| match facts.effects.of(inst) {
            _ if inst.op == Op::Note(Note::Unchecked) => &inst.args[..],
            effect if effect.is_observed || effect.is_unchecked => &inst.results,
            _ => &[],
        });
        Slicer {
            out_of_reach: plan.influence.reach(unknown.iter().chain(barred).copied()),
            plan,
            judge: Judge { affinity, foreach, chains: &plan.chains },
            purpose,
            parents: parents.collect(),
            insts,
            unavailable: plan.influence.reach(unknown.iter().copied()),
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
            Purpose::Guards(_) => {}
            Purpose::Rereads => missed
                .iter()
                .for_each(|&[load, _]| self.liveness.need(&accesses[load].inst.results)),
            Purpose::Extremes => {
                self.plan.scans().for_each(|chain| self.liveness.need(&[chain.next]))
            }
            Purpose::Exits => {
                for &(ok, home) in self.plan.chains.iter().flat_map(Chain::early_checks) {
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
        let doubtful = self.loads_past_dropped_guards();
        let fenced = self.fenced_loads(&doubtful);
        let (obstacles, detours) = (self.obstacles(&doubtful, &fenced)?, self.detours());
        let unbounded = self.unbounded_loops();
        let Slicer { purpose, calls, rereads, put_off, .. } = self;
        let live = self.liveness.finish();
        Ok(Probe { purpose, live, calls, rereads, obstacles, fenced, unbounded, put_off, detours })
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

    /// Whether the probe has what it takes to tell if control enters a region.
    fn can_decide(&self, region: Label) -> bool {
        !self.is_decided_by(&self.unavailable, region)
    }

    fn is_decided_by(&self, reach: &Reach, region: Label) -> bool {
        let mut edges = self.around(region).flat_map(|it| [Edge::Leave(it), Edge::Repeat(it)]);
        edges.any(|edge| reach.has_edge(edge))
    }

    /// A region, and those around it from the inside out.
    fn around(&self, region: Label) -> impl Iterator<Item = Label> {
        std::iter::successors(Some(region), |label| self.parents.get(label).copied())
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
}

impl Purpose {
    fn describe(self) -> &'static str {
        match self {
            Purpose::Scan(_) | Purpose::Guards(_) | Purpose::Extremes => {
                "how a variable that later iterations read changes"
            }
            Purpose::Exits => "whether the `foreach` is left",
            Purpose::Rereads | Purpose::Collisions => {
                "which elements the iteration touches, which others may touch too"
            }
        }
    }
}

fn effect_in_probe(inst: &Inst, purpose: Purpose) -> Diagnostic {
    let what = match inst.op {
        Op::Atomic(..) => "an atomic",
        Op::Call(_) => "a recursive helper that prints, or writes outside the iteration,",
        Op::Check(_) => "in lane-aware code, a panic whose message shows a carried variable",
        Op::Load => "in lane-aware code, a read of a slice whose length iterations change",
        _ => "in lane-aware code, a write that may go outside the iteration",
    };
    Diagnostic::new(inst.span, format!("{what} cannot decide {}", purpose.describe()))
        .help("store its results in one `foreach` and use them in a second, or use a plain `for`")
}
