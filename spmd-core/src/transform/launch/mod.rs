//! Turns each `launch`, which means its iterations in order, into tasks that share nothing.
//!
//! The iterations are cut into runs, whose number depends on the domain alone. Each run leaves its
//! part of the carried variables in memory, and those are put together in order. So no result
//! depends on the number of threads.

mod outline;
mod totals;

pub use outline::outline_tasks;
pub use totals::privatise_totals;

use super::lockstep::mirror;
use crate::analysis::dependence::carried::{Chain, Role, classify};
use crate::analysis::dependence::tasks::race_freedom;
use crate::analysis::{Facts, Influence, Question};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Binary, Builder, Cast, Combine, Compare, Inst, Keep, Op, Scalar, Schedule, Value, Variability,
};

/// Enough for many cores to balance uneven work.
const MAX_RUNS: u64 = 1024;
/// The bytes that each partial result takes.
const CELL: u64 = 8;

pub fn lower_launch(facts: &Facts, b: &mut Builder, launch: &Inst) -> Result<(), Vec<Diagnostic>> {
    if let Some(exit) = launch.escapes().first() {
        let error = Diagnostic::new(
            exit.span,
            "cannot leave a `launch` early, as its other tasks are running already",
        );
        return Err(vec![error.help("use `continue`, and keep what was found in a variable")]);
    }
    let influence = Influence::new(&facts.defs, &facts.roots, &facts.effects, Question::Task);
    let chains = classify(&facts.defs, &influence, launch, |_| false)?;
    if let Some(scan) = chains.iter().find(|chain| chain.role == Role::Scan) {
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
    let finals = Tasks { launch, chains: &chains, usize: facts.module.usize }.emit(b, is_safe);
    b.redefine_all(&launch.results, &finals);
    Ok(())
}

struct Tasks<'a> {
    launch: &'a Inst,
    chains: &'a [Chain],
    usize: Scalar,
}

impl Tasks<'_> {
    /// Unless `is_safe`, one run takes all iterations. Gives the carried variables' final values.
    fn emit(&self, b: &mut Builder, is_safe: Value) -> Vec<Value> {
        let counts: Vec<Value> = self
            .launch
            .controls()
            .iter()
            .map(|&count| b.resize(Cast::ZeroExtend, count, Scalar::I64))
            .collect();
        let total = counts[1..]
            .iter()
            .fold(counts[0], |product, &count| saturating_product(b, product, count));
        let [many, one] = [MAX_RUNS, 1].map(|runs| b.constant(Scalar::I64, runs));
        let most = b.select(is_safe, many, one);
        let runs = b.binary(Binary::UMin, total, most);
        let divisor = b.binary(Binary::UMax, runs, one);
        let (length, longer) =
            (b.binary(Binary::UDiv, total, divisor), b.binary(Binary::URem, total, divisor));

        let ahead = &self.launch.args[counts.len()..];
        let starts = self.starts(b, ahead);
        let size = MAX_RUNS * CELL * starts.len() as u64;
        let partials = b.value(
            Op::Local { size, align: CELL as u32, declared: Variability::Shared },
            &[],
            Scalar::Ptr,
        );
        let cells = |b: &mut Builder, run: Value| -> Vec<Value> {
            let run = b.resize(Cast::ZeroExtend, run, self.usize);
            let row = b.offset(partials, run, (CELL * starts.len() as u64).cast_signed());
            (0..starts.len() as i64)
                .map(|cell| b.offset_const(row, cell * CELL.cast_signed(), self.usize))
                .collect()
        };

        b.count_to(Schedule::Parallel, runs, &[], |b, run, _| {
            // The first runs are one iteration longer, so that none is left over.
            let (earlier, extra) =
                (b.binary(Binary::Mul, run, length), b.binary(Binary::UMin, run, longer));
            let first = b.binary(Binary::Add, earlier, extra);
            let is_longer = b.compare(Compare::ULt, run, longer);
            let extra = b.cast(Cast::ZeroExtend, is_longer, Scalar::I64);
            let length = b.binary(Binary::Add, length, extra);
            let finals = b.count_to(Schedule::Serial, length, &starts, |b, step, state| {
                let position = b.binary(Binary::Add, first, step);
                self.iterate(b, position, &counts, state)
            });
            cells(b, run)
                .into_iter()
                .zip(finals)
                .for_each(|(cell, value)| b.effect(Op::Store, &[cell, value]));
            Vec::new()
        });
        b.count_to(Schedule::Serial, runs, ahead, |b, run, so_far| {
            let state: Vec<Value> = cells(b, run)
                .into_iter()
                .zip(&starts)
                .map(|(cell, &like)| b.value(Op::Load, &[cell], b.ty(like)))
                .collect();
            self.chains.iter().map(|chain| self.merge(b, chain, so_far, &state)).collect()
        })
    }

    /// What a run starts with: each variable, and then for each whether the run has set it.
    fn starts(&self, b: &mut Builder, ahead: &[Value]) -> Vec<Value> {
        let start = |(chain, &value): (&Chain, &Value)| match chain.role {
            Role::Reduction => b.constant(b.ty(value), chain.combine.identity(b.ty(value).scalar)),
            _ => value,
        };
        let variables: Vec<Value> = self.chains.iter().zip(ahead).map(start).collect();
        [variables, vec![b.constant(Scalar::Bool, 0); self.chains.len()]].concat()
    }

    fn iterate(
        &self,
        b: &mut Builder,
        mut position: Value,
        counts: &[Value],
        state: &[Value],
    ) -> Vec<Value> {
        let mut args = Vec::new();
        for (dim, &count) in counts.iter().enumerate().rev() {
            let counter = if dim == 0 { position } else { b.binary(Binary::URem, position, count) };
            args.insert(0, b.resize(Cast::ZeroExtend, counter, b.ty(self.launch.args[dim]).scalar));
            position = b.binary(Binary::UDiv, position, count);
        }
        let (variables, flags) = state.split_at(self.chains.len());
        let (mut body, set) = (self.launch.blocks[0].clone(), b.constant(Scalar::Bool, 1));
        self.chains
            .iter()
            .zip(flags)
            .for_each(|(chain, &flag)| mirror(b, &mut body, chain, [flag, set], false));
        body.disown();
        b.iterate(self.launch.label(), &body, &[&args, variables].concat(), &b.types(state))
    }

    /// A variable's value after one more run.
    fn merge(&self, b: &mut Builder, chain: &Chain, so_far: &[Value], state: &[Value]) -> Value {
        let (old, new) = (so_far[chain.index], state[chain.index]);
        let was_set = state[self.chains.len() + chain.index];
        let is_taken = match chain.role {
            Role::Reduction | Role::Extremum(_) => return b.combine(chain.combine, old, new),
            Role::Follower(leader) => {
                let Chain { role: Role::Extremum(keep), combine, .. } = self.chains[leader] else {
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

fn saturating_product(b: &mut Builder, x: Value, y: Value) -> Value {
    let (low, high) = (b.binary(Binary::Mul, x, y), b.binary(Binary::UMulHigh, x, y));
    let (fits, most) = (b.compare_const(Compare::Eq, high, 0), b.constant(Scalar::I64, u64::MAX));
    b.select(fits, low, most)
}
