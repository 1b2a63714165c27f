//! A first pass over a `launch`, which finds the value that each run has to start each extremum from.
//!
//! It runs only the part of each task that leads to a candidate, and has no effects. A check in it
//! may fail though the plain loop would never make it. That ends only the pass, and the tasks then
//! run in order.

use super::runs::{Runs, Table};
use crate::ir::{Binary, Builder, Scalar, Schedule, Value};
use crate::transform::lockstep::{Plan, probe_task};

pub struct Prefixes {
    table: Table,
    /// Unless this holds, only the first run has its row.
    pub are_found: Value,
}

impl Prefixes {
    /// `is_safe` says whether tasks can run side by side.
    pub fn find(b: &mut Builder, plan: &Plan, is_safe: Value) -> Prefixes {
        let Plan { facts, foreach: launch, .. } = *plan;
        let carried = &launch.args[launch.op.dims()..];
        let ahead: Vec<Value> = plan.scans().map(|scan| carried[scan.index]).collect();
        let starts: Vec<Value> = plan
            .scans()
            .zip(&ahead)
            .map(|(scan, &value)| scan.fresh_start(&facts.defs, b, value))
            .collect();
        let [no, yes] = [0, 1].map(|truth| b.constant(Scalar::Bool, truth));
        let usize = facts.module.usize;
        let (table, finished) = (Table::new(b, &ahead, usize), Table::new(b, &[yes], usize));
        let runs = Runs::new(b, launch, is_safe);
        // No run starts from what the last one finds.
        let probed = b.binary_const(Binary::USubSat, runs.count, 1);
        b.count_to(Schedule::Tentative, probed, &[], |b, run, _| {
            finished.store(b, run, &[no]);
            let best = runs.emit(b, run, &starts, |b, counters, best| {
                let mut state = carried.to_vec();
                plan.scans().zip(best).for_each(|(scan, &value)| state[scan.index] = value);
                probe_task(b, plan, &[counters, &state].concat())
            });
            table.store(b, run, &best);
            finished.store(b, run, &[yes]);
            Vec::new()
        });
        let starts = [&ahead[..], &[is_safe]].concat();
        let mut finals = b.count_to(Schedule::Serial, probed, &starts, |b, run, so_far| {
            let (&are_found, prefix) = so_far.split_last().expect("the flag is carried");
            let (own, is_finished) = (table.load(b, run), finished.load(b, run)[0]);
            table.store(b, run, prefix);
            let mut nexts: Vec<Value> = plan
                .scans()
                .zip(prefix.iter().zip(own))
                .map(|(scan, (&prefix, own))| b.combine(scan.combine, prefix, own))
                .collect();
            nexts.push(b.binary(Binary::And, are_found, is_finished));
            nexts
        });
        let are_found = finals.pop().expect("the flag is carried");
        table.store(b, probed, &finals);
        Prefixes { table, are_found }
    }

    /// What a run starts each scan from.
    pub fn of(&self, b: &mut Builder, run: Value) -> Vec<Value> {
        self.table.load(b, run)
    }
}
