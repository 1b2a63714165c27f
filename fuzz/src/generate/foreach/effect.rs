//! The ways in which an iteration leaves a trace: one for each row of the language's table.

use super::accumulation::{Accumulator, Extremum};
use super::memory::{Bins, Compaction, Owned, Scatter, Tangle};
use super::plan::{Liberty, Plan, Schedule};
use super::script::Script;
use crate::generate::scope::Level;
use crate::generate::template::{code, typed_code};
use crate::generate::{Feature, Generator};
use crate::program::{Node, Role, Ty};

#[derive(Clone)]
pub enum Effect {
    /// A reduction or a scan.
    Accumulate(Accumulator),
    /// The latest value wins.
    Overwrite {
        variable: String,
        ty: Ty,
    },
    Extremum(Extremum),
    Compaction(Compaction),
    /// Elements that no other iteration touches.
    Own(Owned),
    Bins(Bins),
    Scatter(Scatter),
    /// Reads and writes that collide as run-time values decide.
    Tangle(Tangle),
    /// Atomics, printing, or an update in lane-aware code.
    Script(Script),
    /// Leaves the loop, and says where.
    Search {
        witness: String,
        ty: Ty,
    },
}

impl Effect {
    pub fn leaves(&self) -> bool {
        matches!(self, Effect::Search { .. })
    }

    /// Whether the compiler may have to look ahead at what the iterations will do.
    pub fn needs_check(&self) -> bool {
        match self {
            Effect::Accumulate(accumulator) => {
                accumulator.rank.is_some() || accumulator.is_in_memory || accumulator.steers
            }
            // With data in an index, it may take a check to tell that the elements are its own.
            Effect::Own(owned) => owned.element.has_array(),
            Effect::Overwrite { ty, .. } => ty.has_array(),
            Effect::Script(_) => false,
            _ => true,
        }
    }

    /// The highest level of a statement that has it.
    pub fn ceiling(&self) -> Level {
        match self {
            Effect::Accumulate(Accumulator { rank: Some(rank), .. })
            | Effect::Compaction(Compaction { rank, .. }) => Level::Scan(rank - 1),
            Effect::Own(Owned { ceiling, .. }) | Effect::Tangle(Tangle { ceiling, .. }) => *ceiling,
            _ => Level::HIGHEST,
        }
    }

    /// The plain loops that may be around it. A compaction has only so much room.
    pub fn max_loops(&self) -> u32 {
        match self {
            _ if self.happens_once() => 0,
            Effect::Compaction(_) => 1,
            _ => u32::MAX,
        }
    }

    /// Whether an iteration may have it only once, as lockstep would change the order of more.
    fn happens_once(&self) -> bool {
        matches!(self, Effect::Script(script) if script.happens_once)
    }

    fn stores(&self) -> bool {
        match self {
            Effect::Accumulate(accumulator) => accumulator.is_in_memory,
            Effect::Overwrite { .. } | Effect::Extremum(_) | Effect::Search { .. } => false,
            _ => true,
        }
    }
}

impl Generator {
    pub(super) fn plan_effects(&mut self, plan: &mut Plan) {
        if plan.liberty == Some(Liberty::ConstantDistance)
            || plan.liberty == Some(Liberty::LateExit) && self.rng.bool()
        {
            let tangle = self.plan_tangle(plan);
            plan.effects.push(Effect::Tangle(tangle));
        }
        let mut count = self.pick(&[0, 0, 1, 1, 1, 1, 2, 2, 3, 4]);
        // Tasks may read a running extremum, if it feeds no other.
        if matches!(plan.schedule, Schedule::Tasks | Schedule::TasksOfGangs) && self.one_in(6) {
            let extremum = self.plan_running_extremum(plan);
            plan.effects.push(Effect::Accumulate(extremum));
            count = 0;
        }
        for _ in 0..count {
            let effect = self.plan_effect(plan);
            plan.effects.push(effect);
        }
        let mut scripts = Vec::new();
        if plan.is_lane_aware {
            scripts = self.repeat(1..=2, |g| g.plan_lane_script(plan));
        }
        // Outside a `foreach`, the language does not say how often a uniform one runs.
        if plan.schedule != Schedule::ByHand {
            scripts.extend(
                (self.has(Feature::Atomics) && self.one_in(4)).then(|| self.plan_atomics()),
            );
            scripts.extend(
                (self.has(Feature::Printing) && self.one_in(6)).then(|| self.plan_printing()),
            );
        }
        plan.effects.extend(scripts.into_iter().map(Effect::Script));
        // What a scan reads is lost unless something stores it.
        if plan.effects.is_empty() || plan.scans > 0 || self.rng.bool() {
            let owned = Owned { ceiling: Level::HIGHEST, ..self.plan_owned(plan) };
            plan.effects.push(Effect::Own(owned));
        }
    }

    fn plan_effect(&mut self, plan: &mut Plan) -> Effect {
        let row = match plan.schedule {
            _ if plan.shares_memory() => self.rng.u32(..13),
            Schedule::Gangs | Schedule::Independent => self.pick(&[0, 1, 2, 4, 5, 10]),
            Schedule::Tasks | Schedule::TasksOfGangs => self.pick(&[0, 1, 4, 5, 10]),
            Schedule::ByHand => 10,
        };
        match row {
            0 | 1 => Effect::Accumulate(self.plan_accumulator(plan, false)),
            2 | 3 => Effect::Accumulate(self.plan_accumulator(plan, true)),
            4 => {
                let ty = self.carried_type(plan);
                Effect::Overwrite { variable: self.carry(plan, &ty, "#T"), ty }
            }
            5 => Effect::Extremum(self.plan_extremum(plan)),
            6 => Effect::Compaction(self.plan_compaction(plan)),
            7 => Effect::Bins(self.plan_bins()),
            8 => Effect::Scatter(self.plan_scatter(plan)),
            9 => Effect::Tangle(self.plan_tangle(plan)),
            10 => Effect::Own(self.plan_owned(plan)),
            _ => {
                let ty = self.any_type();
                Effect::Search { witness: self.carry(plan, &ty, "#T"), ty }
            }
        }
    }

    /// One of the loop's effects, if one is allowed here.
    pub(in crate::generate) fn any_effect(&mut self) -> Option<Node> {
        let gang = self.scope.gang.clone().filter(|_| self.scope.has_effects)?;
        let (effect, is_used) = self.rng.choice(&gang.effects)?;
        let is_in_its_half = if self.scope.stores { !effect.leaves() } else { !effect.stores() };
        let is_low_enough =
            self.scope.level <= effect.ceiling() || gang.liberty == Some(Liberty::AnyFlow);
        let has_room = self.scope.loops <= effect.max_loops() && !effect.happens_once();
        (is_in_its_half && is_low_enough && has_room).then(|| {
            is_used.set(true);
            self.emit(effect)
        })
    }

    /// A value from a slice that the loop writes.
    pub(in crate::generate) fn read_effect(&mut self, ty: &Ty) -> Option<Node> {
        let gang = self.scope.gang.clone()?;
        match &self.rng.choice(&gang.effects)?.0 {
            effect if !self.may_reread(effect.ceiling()) => None,
            Effect::Own(owned) => self.read_owned(owned, ty),
            Effect::Tangle(tangle) => self.read_tangle(tangle, ty),
            Effect::Compaction(compaction) if !self.scope.stores => {
                self.read_compacted(compaction, ty)
            }
            _ => None,
        }
    }

    pub(super) fn emit(&mut self, effect: &Effect) -> Node {
        if let Effect::Own(owned) = effect
            && let Some(exchange) = self.exchange(owned)
        {
            return exchange;
        }
        self.sealed(|g| match effect {
            Effect::Accumulate(accumulator) => g.accumulate(accumulator),
            Effect::Overwrite { variable, ty } => {
                let part = g.any_part(ty);
                let place = g.project(Role::Fixed, variable.into(), ty, &part);
                typed_code!(g, Role::Statement, [part], "$0 = #T;", place)
            }
            Effect::Extremum(extremum) => g.improve(extremum),
            Effect::Compaction(compaction) => g.compact(compaction),
            Effect::Own(owned) if g.one_in(4) => g.displace(owned),
            Effect::Own(owned) => g.store_owned(owned),
            Effect::Bins(bins) => g.update_bin(bins),
            Effect::Scatter(scatter) => g.scatter(scatter),
            Effect::Tangle(tangle) => g.store_tangled(tangle),
            Effect::Script(script) => g.play(script),
            Effect::Search { witness, ty } => {
                let own = g.scope.gang.as_ref().map_or(0, |gang| gang.label_count - 1);
                let (label, found) = (g.scope.labels[own].name.clone(), g.expression(ty));
                code!(
                    g,
                    Role::Statement,
                    "if $0 { $1 = $2; break '$3; }",
                    g.rare(),
                    witness,
                    found,
                    label
                )
            }
        })
    }
}
