//! Hands new iterations to the lanes that have left an inner loop, while the others are still in it.
//!
//! ```text
//! repeat, from iteration `start`:
//!     in one gang, in rounds:
//!         idle lanes take the next iterations, and run what comes before the inner loop
//!         all run the inner loop, until they have left it, or those that have are waiting too long
//!         those that have left it run what comes after, and are idle
//!     if a round ended with no lane waiting too long, run some iterations in ordinary gangs
//! ```
//!
//! A round makes scattered accesses where a gang makes contiguous ones. So lanes wait until that
//! has cost as much as a round does, and a loop whose trips are even spends its time in gangs.

mod plan;
mod rounds;

use self::plan::Plan;
use crate::analysis::Facts;
use crate::ir::{Binary, Builder, Compare, Edge, Inst, Op, Schedule, Value};

/// How many iterations run in ordinary gangs before rounds are tried again.
const ORDINARY_RUN: u64 = 4096;

/// Fewer iterations than this many gangs' are not worth a round.
const FEWEST_GANGS: u64 = 4;

/// `foreach` is in lockstep form, and what each of its lanes carries has to be an accumulator.
pub fn refill(facts: &Facts, b: &mut Builder, foreach: Inst) {
    let Some(plan) = Plan::new(facts, &foreach) else { return b.push(foreach) };
    let (count, ty, label) = (foreach.args[0], b.ty(foreach.args[0]), b.names.label());
    let is_free = plan.is_free.emit(b, facts.module.usize);
    let starts = [&[b.constant(ty, 0)], &foreach.args[1..]].concat();
    let params = b.fresh(&starts);
    let (start, carried) = (params[0], &params[1..]);

    b.open();
    let (left, lanes) = (b.binary(Binary::Sub, count, start), b.value(Op::LaneCount, &[], ty));
    let fewest = b.binary_const(Binary::Mul, lanes, FEWEST_GANGS);
    let is_long = b.compare(Compare::ULe, fewest, left);
    // This gives the counter a range, from which gathers gain.
    let is_early = b.compare_const(Compare::ULe, start, ty.scalar.ones().min(1 << 48));
    let is_worth_trying =
        [is_long, is_early].into_iter().fold(is_free, |x, y| b.binary(Binary::And, x, y));
    let mut carried = b.branch(is_worth_trying, |b, is_tried| match is_tried {
        true => rounds::emit(b, &plan, start, left, carried),
        false => [carried, &starts[..1]].concat(),
    });
    let done = carried.pop().expect("the last result is the number of iterations done");
    let (start, left) = (b.binary(Binary::Add, start, done), b.binary(Binary::Sub, left, done));

    let run = b.binary_const(Binary::UMin, left, ORDINARY_RUN);
    let carried = b.count_to(Schedule::Lockstep, run, &carried, |b, step, carried| {
        let args: Vec<Value> = [&[b.binary(Binary::Add, start, step)], carried].concat();
        b.iterate(foreach.label(), &foreach.blocks[0], &args, &b.types(carried))
    });
    let has_more = b.compare(Compare::ULt, run, left);
    b.jump_unless(has_more, Edge::Leave(label), carried.clone());
    let nexts = [vec![b.binary(Binary::Add, start, run)], carried].concat();
    let body = b.close(params, Some(Edge::Repeat(label)), nexts);
    let finals = b.region(Op::Loop(label), starts, vec![body], &b.types(&foreach.results));
    b.redefine_all(&foreach.results, &finals);
}
