//! Splits a loop at the iteration that sets a flag for good, so that each part has it as a constant.
//!
//! The first part is a search for that iteration. In the second, an arg-min that is kept in an
//! `Option` is a plain one.

use crate::analysis::Facts;
use crate::analysis::dependence::flags::Flag;
use crate::ir::{Binary, Builder, Compare, Edge, Inst, Op, Schedule, Value};

/// Gives whether it split the loop. The parts may have further flags.
pub fn settle_flag(facts: &Facts, b: &mut Builder, the_loop: Inst) -> bool {
    // Lane-aware code shows where each gang starts.
    let flag = Flag::find(facts, &the_loop).filter(|_| !facts.is_lane_aware(&the_loop));
    let Some(flag) = flag else {
        b.push(the_loop);
        return false;
    };
    let (done, carried) = until_set(b, &the_loop, &flag);
    let mut finals = once_set(b, &the_loop, &flag, done, &carried);
    finals[flag.index] = carried[flag.index];
    b.redefine_all(&the_loop.results, &finals);
    true
}

fn schedule(the_loop: &Inst) -> Schedule {
    let Op::For { schedule, .. } = the_loop.op else { unreachable!("it is a `for`") };
    schedule
}

/// Gives how many iterations it ran, and what they leave in the carried variables.
fn until_set(b: &mut Builder, the_loop: &Inst, flag: &Flag) -> (Value, Vec<Value>) {
    let (count, starts) = (the_loop.args[0], &the_loop.args[1..]);
    let is_in_order = flag.is_retested || the_loop.op.is_launch();
    let schedule = if is_in_order { Schedule::Serial } else { schedule(the_loop) };
    let mut body = the_loop.blocks[0].clone();
    if the_loop.op.is_launch() {
        body.disown();
    }
    let (label, unset) = (b.names.label(), b.constant(b.ty(starts[flag.index]), 1 - flag.set));
    let leave_if_set = |b: &mut Builder, done: Value, carried: &[Value]| {
        let is_unset = b.compare(Compare::Eq, carried[flag.index], unset);
        b.jump_unless(is_unset, Edge::Leave(label), [&[done], carried].concat());
    };
    let with_unset = |carried: &[Value]| {
        let mut carried = carried.to_vec();
        carried[flag.index] = unset;
        carried
    };

    b.open();
    let none = b.constant(b.ty(count), 0);
    leave_if_set(b, none, starts);
    let finals = b.count_to(schedule, count, &with_unset(starts), |b, counter, carried| {
        let args = [&[counter], &with_unset(carried)[..]].concat();
        let nexts = b.iterate(the_loop.label(), &body, &args, &b.types(starts));
        let done = b.binary_const(Binary::Add, counter, 1);
        leave_if_set(b, done, &nexts);
        with_unset(&nexts)
    });
    let block = b.close(Vec::new(), Some(Edge::Leave(label)), [&[count], &finals[..]].concat());
    let mut results = b.region(Op::Scope(label), Vec::new(), vec![block], &b.types(&the_loop.args));
    (results.remove(0), results)
}

/// The iterations from `start` on, of which there are none unless the flag is set.
fn once_set(
    b: &mut Builder,
    the_loop: &Inst,
    flag: &Flag,
    start: Value,
    carried: &[Value],
) -> Vec<Value> {
    let set = b.constant(b.ty(carried[flag.index]), flag.set);
    let mut body = the_loop.blocks[0].clone();
    body.walk_blocks_mut(&mut |block| {
        let args = block.insts.iter_mut().flat_map(|inst| &mut inst.args);
        let used = args.chain(&mut block.end.args);
        used.filter(|value| flag.holders.contains(value)).for_each(|value| *value = set);
    });
    let left = b.binary(Binary::USubSat, the_loop.args[0], start);
    b.count_to(schedule(the_loop), left, carried, |b, step, carried| {
        let counter = b.binary(Binary::Add, start, step);
        b.iterate(the_loop.label(), &body, &[&[counter], carried].concat(), &b.types(carried))
    })
}
