//! Turns each `launch`, which means its iterations in order, into tasks that share nothing.
//!
//! The iterations are cut into runs, whose number depends on the domain alone. Each run leaves its
//! part of the carried variables in memory, and those are put together in order. So no result
//! depends on the number of threads.
//!
//! Where a task's effects depend on an extremum, a first pass finds what each run starts from.

mod outline;
mod prefixes;
mod runs;
mod totals;

pub use outline::outline_tasks;
pub use totals::privatise_totals;

use self::prefixes::Prefixes;
use self::runs::{Runs, Table};
use super::lockstep::{Plan, mirror};
use crate::analysis::Facts;
use crate::analysis::dependence::carried::{Chain, EarlyChecks, Role, classify};
use crate::analysis::dependence::tasks::race_freedom;
use crate::diagnostic::Diagnostic;
use crate::ir::{Binary, Builder, Combine, Compare, Inst, Keep, Scalar, Schedule, Value};

pub fn lower_launch(facts: &Facts, b: &mut Builder, launch: &Inst) -> Result<(), Vec<Diagnostic>> {
    if let Some(exit) = launch.escapes().first() {
        let error = Diagnostic::new(
            exit.span,
            "cannot leave a `launch` early, as its other tasks are running already",
        );
        return Err(vec![error.help("use `continue`, and keep what was found in a variable")]);
    }
    let chains =
        classify(&facts.defs, facts.task_influence(), launch, EarlyChecks::Avoid, |_| false)?;
    let scans = || chains.iter().filter(|chain| chain.role == Role::Scan);
    let is_extremum = |scan: &Chain| {
        scan.is_extreme(&facts.defs)
            && !scan.restarts
            && scans().all(|other| other.index == scan.index || !other.reach.has(scan.next))
    };
    if let Some(scan) = scans().find(|scan| !is_extremum(scan)) {
        let error = Diagnostic::new(
            facts.defs.span(scan.next),
            "a task cannot read a variable that other tasks change",
        );
        let help = "a task may add to a variable, keep a minimum or maximum in it, or overwrite it; read it after the `launch`";
        return Err(vec![
            error
                .note(launch.span, "the iterations of this `launch` run at the same time")
                .help(help),
        ]);
    }
    let is_safe = race_freedom(facts, launch)?.emit(b, facts.module.usize);
    let affinity = facts.affinity(launch);
    let plan = Plan::of_tasks(facts, &affinity, launch, chains).map_err(|error| vec![error])?;
    plan.record(b, false);
    let finals = Tasks { plan: &plan }.emit(b, is_safe);
    b.redefine_all(&launch.results, &finals);
    Ok(())
}

struct Tasks<'a> {
    plan: &'a Plan<'a>,
}

impl Tasks<'_> {
    /// Unless `is_safe`, one run takes all iterations. Gives the carried variables' final values.
    fn emit(&self, b: &mut Builder, mut is_safe: Value) -> Vec<Value> {
        let Plan { facts, foreach: launch, chains, .. } = self.plan;
        let ahead = &launch.args[launch.op.dims()..];
        let prefixes =
            (!self.plan.probes.is_empty()).then(|| Prefixes::find(b, self.plan, is_safe));
        is_safe = prefixes.as_ref().map_or(is_safe, |prefixes| prefixes.are_found);
        let runs = Runs::new(b, launch, is_safe);
        let starts = self.starts(b, ahead);
        let partials = Table::new(b, &starts, facts.module.usize);
        b.count_to(Schedule::Parallel, runs.count, &[], |b, run, _| {
            let mut starts = starts.clone();
            if let Some(prefixes) = &prefixes {
                let found = self.plan.scans().zip(prefixes.of(b, run));
                found.for_each(|(scan, prefix)| starts[scan.index] = prefix);
            }
            let finals =
                runs.emit(b, run, &starts, |b, counters, state| self.iterate(b, counters, state));
            partials.store(b, run, &finals);
            Vec::new()
        });
        b.count_to(Schedule::Serial, runs.count, ahead, |b, run, so_far| {
            let state = partials.load(b, run);
            chains.iter().map(|chain| self.merge(b, chain, so_far, &state)).collect()
        })
    }

    /// What a run starts with: each variable, and then for each whether the run has set it.
    fn starts(&self, b: &mut Builder, ahead: &[Value]) -> Vec<Value> {
        let start = |(chain, &value): (&Chain, &Value)| match (chain.role, chain.combine) {
            // A float that starts as its value ahead would win a tie between the two zeros again.
            (Role::Reduction, _) | (Role::Extremum(_), Combine::Keep(_)) => {
                chain.fresh_start(&self.plan.facts.defs, b, value)
            }
            _ => value,
        };
        let variables: Vec<Value> = self.plan.chains.iter().zip(ahead).map(start).collect();
        [variables, vec![b.constant(Scalar::Bool, 0); self.plan.chains.len()]].concat()
    }

    fn iterate(&self, b: &mut Builder, counters: &[Value], state: &[Value]) -> Vec<Value> {
        let (variables, flags) = state.split_at(self.plan.chains.len());
        let (mut body, set) = (self.plan.body().clone(), b.constant(Scalar::Bool, 1));
        for (chain, &flag) in self.plan.chains.iter().zip(flags) {
            match chain.role {
                Role::Latest | Role::Follower(_) => mirror(b, &mut body, chain, [flag, set], true),
                _ => body.end.args.push(flag),
            }
        }
        body.disown();
        b.iterate(
            self.plan.foreach.label(),
            &body,
            &[counters, variables].concat(),
            &b.types(state),
        )
    }

    /// A variable's value after one more run.
    fn merge(&self, b: &mut Builder, chain: &Chain, so_far: &[Value], state: &[Value]) -> Value {
        let (old, new) = (so_far[chain.index], state[chain.index]);
        let was_set = state[self.plan.chains.len() + chain.index];
        let is_taken = match chain.role {
            Role::Reduction | Role::Extremum(_) => return b.combine(chain.combine, old, new),
            Role::Scan => return new,
            Role::Follower(leader) => {
                let Chain { role: Role::Extremum(keep), combine, .. } = self.plan.chains[leader]
                else {
                    unreachable!("it leads")
                };
                let is_better = beats(b, combine, keep, state[leader], so_far[leader]);
                b.binary(Binary::And, was_set, is_better)
            }
            _ => was_set,
        };
        b.select(is_taken, new, old)
    }
}

fn beats(b: &mut Builder, combine: Combine, keep: Keep, new: Value, old: Value) -> Value {
    let [strict, loose] = match combine {
        Combine::Op(Binary::SMin | Binary::SMax) => [Compare::SLt, Compare::SLe],
        Combine::Op(_) => [Compare::ULt, Compare::ULe],
        _ => [Compare::FLt, Compare::FLe],
    };
    let (x, y) = if keep.seeks_least() { (new, old) } else { (old, new) };
    b.compare(if keep.is_strict() { strict } else { loose }, x, y)
}
