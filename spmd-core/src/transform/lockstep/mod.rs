//! Turns each `foreach`, which means its iterations in order, into lockstep code of the same meaning.
//!
//! ```text
//! repeat, from iteration `start`:
//!     for each gang, in lockstep:
//!         probes: work out what each lane adds to each scan, and then what it finds there
//!         probe:  stop if a lane would leave the loop, or if lanes would collide
//!         the body, with accumulators of its own in each lane
//!     put the lanes' accumulators together
//!     if a gang stopped, run some iterations from there as a plain loop
//! ```
//!
//! A probe is a slice of the body with no effects. So a gang that stops has left no trace, and the
//! plain loop decides what happens, exactly as scalar Rust would. Most loops need no probe, and
//! then all but the lockstep loop folds away.

mod accumulators;
mod decisions;
mod mirror;
mod pinpoint;
mod plan;
mod probe;
mod repeats;
mod slicer;
mod tallies;
mod traces;
mod updates;
mod variables;

pub(super) use mirror::mirror;
pub use pinpoint::pinpoint_stops;
pub(super) use plan::Plan;
pub(super) use probe::probe_task;
pub use updates::form_updates;
pub use variables::keep_in_variables;

use self::accumulators::Accumulators;
use crate::analysis::{Claim, Facts};
use crate::diagnostic::Diagnostic;
use crate::ir::{Across, Binary, Builder, Compare, Edge, Inst, Op, Scalar, Schedule, Value};

/// How many iterations run in order after a collision. It doubles while gangs keep colliding.
const SERIAL_RUNS: std::ops::Range<u64> = 16..8192;

pub fn lower_to_lockstep(
    facts: &Facts,
    b: &mut Builder,
    foreach: &Inst,
) -> Result<(), Vec<Diagnostic>> {
    let affinity = facts.affinity(foreach);
    let is_lane_aware = facts.is_lane_aware(foreach);
    let stubbed = if is_lane_aware { foreach.clone() } else { probe::stub_exits(b, foreach) };
    let plan = Plan::new(facts, &affinity, foreach, &stubbed, is_lane_aware)?;
    plan.record(b, !is_lane_aware && foreach.may_escape());
    if plan.precondition == Claim::FALSE {
        let op = Op::For { label: foreach.label(), dims: 1, schedule: Schedule::Serial };
        b.push(Inst { op, ..foreach.clone() });
        return Ok(());
    }
    let lowering = Lowering { accumulators: Accumulators::new(&plan), plan: &plan, foreach };
    // There is no plain loop for lane-aware code to fall back on, and it needs none.
    let finals = if is_lane_aware { lowering.all_at_once(b) } else { lowering.runs(b) };
    b.redefine_all(&foreach.results, &finals);
    Ok(())
}

struct Lowering<'a> {
    plan: &'a Plan<'a>,
    accumulators: Accumulators<'a>,
    foreach: &'a Inst,
}

impl Lowering<'_> {
    fn all_at_once(&self, b: &mut Builder) -> Vec<Value> {
        let (count, carried) = (self.foreach.args[0], &self.foreach.args[1..]);
        let start = b.constant(b.ty(count), 0);
        self.gangs(b, start, count, carried)[..carried.len()].to_vec()
    }

    /// The outer loop. Gives the final values of the carried variables.
    fn runs(&self, b: &mut Builder) -> Vec<Value> {
        let (count, label) = (self.foreach.args[0], b.names.label());
        let constant = |b: &mut Builder, number: u64| {
            b.constant(b.ty(count), number.min(b.ty(count).scalar.ones()))
        };
        let is_safe = self.plan.precondition.emit(b, self.plan.facts.module.usize);
        let starts =
            [&[constant(b, 0), constant(b, SERIAL_RUNS.start)], &self.foreach.args[1..]].concat();
        let params = b.fresh(&starts);
        let (start, patience, carried) = (params[0], params[1], &params[2..]);

        b.open();
        let left = b.binary(Binary::Sub, count, start);
        let longest = constant(b, self.accumulators.longest_run());
        let planned = b.binary(Binary::UMin, left, longest);
        let mut carried = b.branch(is_safe, |b, is_safe| match is_safe {
            true => self.gangs(b, start, planned, carried),
            false => [carried, &[constant(b, 0)]].concat(),
        });
        let done = carried.pop().expect("the last result is the number of iterations done");
        let (start, left) = (b.binary(Binary::Add, start, done), b.binary(Binary::Sub, left, done));

        let in_order = self.serial_count(b, is_safe, [planned, done], left, patience);
        let carried = b.count_to(Schedule::Serial, in_order, &carried, |b, step, carried| {
            let counter = b.binary(Binary::Add, start, step);
            let args = [&[counter], carried].concat();
            b.iterate(self.foreach.label(), &self.foreach.blocks[0], &args, &b.types(carried))
        });

        let may_resume = self.plan.may_collide()
            || self.accumulators.longest_run() < self.plan.most_iterations();
        let body = if may_resume {
            let has_more = b.compare(Compare::ULt, in_order, left);
            b.jump_unless(has_more, Edge::Leave(label), carried.clone());
            let (least, most) = (starts[1], constant(b, SERIAL_RUNS.end));
            let doubled = b.binary(Binary::UAddSat, patience, patience);
            let doubled = b.binary(Binary::UMin, doubled, most);
            let collided_soon = b.compare(Compare::ULt, done, patience);
            let next =
                [b.binary(Binary::Add, start, in_order), b.select(collided_soon, doubled, least)];
            b.close(params.clone(), Some(Edge::Repeat(label)), [&next, &carried[..]].concat())
        } else {
            b.close(params.clone(), Some(Edge::Leave(label)), carried)
        };
        b.region(Op::Loop(label), starts, vec![body], &b.types(&self.foreach.results))
    }

    /// How many of the iterations that are left the plain loop takes.
    fn serial_count(
        &self,
        b: &mut Builder,
        is_safe: Value,
        [planned, done]: [Value; 2],
        left: Value,
        patience: Value,
    ) -> Value {
        let none = b.constant(b.ty(left), 0);
        let after_stop =
            if self.plan.may_collide() { b.binary(Binary::UMin, left, patience) } else { left };
        let stopped = b.compare(Compare::Ne, done, planned);
        let if_safe =
            if self.plan.probes.is_empty() { none } else { b.select(stopped, after_stop, none) };
        b.select(is_safe, if_safe, left)
    }

    /// The lockstep loop. Gives the carried variables, and then how many iterations it did.
    fn gangs(&self, b: &mut Builder, start: Value, count: Value, carried: &[Value]) -> Vec<Value> {
        let mut starts = self.accumulators.start(b, carried);
        starts.push(b.constant(b.ty(count), 0));
        let is_repeatable = repeats::is_repeatable(self.plan);
        let schedule = if is_repeatable { Schedule::Repeatable } else { Schedule::Lockstep };
        let mut finals = b.count_to(schedule, count, &starts, |b, step, state| {
            let (&done, state) = state.split_last().expect("the count of iterations is carried");
            let done = if is_repeatable {
                let all = b.constant(Scalar::Bool, 1);
                b.value(Op::Across(Across::First), &[step, all], b.ty(count))
            } else {
                done
            };
            let counter = b.binary(Binary::Add, start, step);
            let mut found = [vec![counter], self.accumulators.enter(b, state)].concat();
            let scanned = probe::emit_probes(b, self.plan, &mut found);
            let mut nexts = self.accumulators.iterate(b, &found, step, state);
            scanned.into_iter().for_each(|(index, left)| nexts[index] = left);
            let one = b.constant(b.ty(count), 1);
            let lanes = b.value(Op::Across(Across::Reduce(Binary::Add)), &[one], b.ty(count));
            nexts.push(b.binary(Binary::Add, done, lanes));
            nexts
        });
        let done = finals.pop().filter(|_| !self.plan.probes.is_empty()).unwrap_or(count);
        [self.accumulators.finish(b, start, carried, &finals), vec![done]].concat()
    }
}
