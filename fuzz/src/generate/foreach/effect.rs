//! The ways in which an iteration leaves a trace: one for each row of the language's table.

use super::accumulation::{Accumulator, Extremum};
use super::memory::{Bins, Compaction, Owned, Scatter, Tangle};
use super::{Liberty, Plan, Schedule};
use crate::generate::Generator;
use crate::generate::scope::Level;
use crate::generate::template::{code, typed_code};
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
        self.ceiling() < Level::Late
    }

    /// The highest level of a statement that has it.
    pub fn ceiling(&self) -> Level {
        match self {
            Effect::Accumulate(Accumulator { rank: Some(rank), .. })
            | Effect::Compaction(Compaction { rank, .. }) => Level::Scan(rank - 1),
            Effect::Scatter(_) | Effect::Tangle(_) | Effect::Search { .. } => Level::BEFORE_LATE,
            // With data in an index, it may take a check to tell that the elements are its own.
            Effect::Own(owned) if owned.element.has_array() => Level::BEFORE_LATE,
            // Some spellings of these are compiled as a scan, or with a check for collisions.
            Effect::Extremum(_) | Effect::Bins(_) => Level::BEFORE_LATE,
            _ => Level::Late,
        }
    }

    /// The plain loops that may be around it. A compaction has only so much room.
    pub fn max_loops(&self) -> u32 {
        if matches!(self, Effect::Compaction(_)) { 1 } else { u32::MAX }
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
        if plan.liberty == Some(Liberty::ConstantDistance) {
            let tangle = self.plan_tangle(plan);
            plan.effects.push(Effect::Tangle(tangle));
        }
        for _ in 0..self.pick(&[0, 0, 1, 1, 1, 1, 2, 2, 3, 4]) {
            let effect = self.plan_effect(plan);
            plan.effects.push(effect);
        }
        // What a scan reads is lost unless something stores it.
        if plan.effects.is_empty() || plan.scans > 0 || self.rng.bool() {
            let owned = self.plan_owned(plan);
            plan.effects.push(Effect::Own(owned));
        }
    }

    fn plan_effect(&mut self, plan: &mut Plan) -> Effect {
        // Tasks have reductions, extrema and elements of their own. No more is safe to call independent.
        let row = if plan.schedule == Schedule::Gangs {
            self.rng.u32(..13)
        } else {
            self.pick(&[0, 1, 5, 10])
        };
        match row {
            0 | 1 => Effect::Accumulate(self.plan_accumulator(plan, false)),
            2 | 3 => Effect::Accumulate(self.plan_accumulator(plan, true)),
            4 => {
                let ty = self.any_element();
                Effect::Overwrite { variable: self.carry(plan, &ty, "#T"), ty }
            }
            5 => Effect::Extremum(self.plan_extremum(plan)),
            6 => Effect::Compaction(self.plan_compaction(plan)),
            7 => Effect::Bins(self.plan_bins()),
            8 => Effect::Scatter(self.plan_scatter(plan)),
            9 => Effect::Tangle(self.plan_tangle(plan)),
            10 => Effect::Own(self.plan_owned(plan)),
            _ => {
                let ty = self.any_element();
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
        (is_in_its_half && is_low_enough && self.scope.loops <= effect.max_loops()).then(|| {
            is_used.set(true);
            self.emit(effect)
        })
    }

    /// A value from a slice that the loop writes.
    pub(in crate::generate) fn read_effect(&mut self, ty: &Ty) -> Option<Node> {
        let gang = self.scope.gang.clone().filter(|_| self.scope.level >= self.level_of_loads())?;
        match &self.rng.choice(&gang.effects)?.0 {
            effect if self.scope.level > effect.ceiling() => None,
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
