//! Changes to the form of `for` loops.

use rustc_hash::FxHashMap;

use crate::analysis::{Effects, Facts};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Binary, Block, Builder, Cast, Compare, Copier, Edge, Function, Inst, Module, Op, Schedule,
    Value,
};

/// Makes a plain `for` of each `foreach` inside another, and of each `launch` inside either kind.
pub fn serialise_nested(module: &mut Module) -> Result<(), Diagnostic> {
    let effects = Effects::new(module);
    let mut open = vec![&module.functions[module.entry].body];
    while let Some(block) = open.pop() {
        for inst in block.insts.iter().filter(|inst| !inst.op.is_foreach()) {
            if matches!(inst.op, Op::Call(_)) && effects.of(inst).starts_gangs {
                let error = Diagnostic::new(
                    inst.span,
                    "a function that calls itself cannot start a `foreach` or a `launch`",
                );
                return Err(
                    error.help("make the recursion a plain Rust function that calls a kernel")
                );
            }
            open.extend(&inst.blocks);
        }
    }
    for (id, function) in module.functions.iter_mut_enumerated() {
        serialise(
            &mut function.body,
            if id == module.entry { Taken::Nothing } else { Taken::Lanes },
        );
    }
    Ok(())
}

/// Appends `foreach` as a plain loop, and what `fast` appends in its place for when `holds`. That
/// gets a copy of the loop with results of its own, and gives the final values of what it carries.
pub(super) fn with_fallback(
    b: &mut Builder,
    holds: Value,
    mut foreach: Inst,
    fast: impl FnOnce(&mut Builder, Inst) -> Vec<Value>,
) {
    let mut plain = Copier::within(&mut b.names).inst(&foreach);
    serialise_inst(&mut plain, Taken::Lanes);
    let fresh = b.fresh(&foreach.results);
    let results = std::mem::replace(&mut foreach.results, fresh);
    let mut fast = Some((fast, foreach));
    let finals = b.branch(holds, |b, _| match fast.take() {
        Some((fast, foreach)) => fast(b, foreach),
        None => b.append(plain.clone()),
    });
    b.redefine_all(&results, &finals);
}

/// Makes a plain `for` of each loop that would divide the work in a way that is `taken` already.
fn serialise(block: &mut Block, taken: Taken) {
    block.insts.iter_mut().for_each(|inst| serialise_inst(inst, taken));
}

fn serialise_inst(inst: &mut Inst, taken: Taken) {
    let needs = match inst.op {
        op if op.is_foreach() => Taken::Lanes,
        op if op.is_launch() => Taken::Threads,
        _ => Taken::Nothing,
    };
    if let (Op::For { schedule, .. }, true) =
        (&mut inst.op, needs != Taken::Nothing && needs <= taken)
    {
        *schedule = Schedule::Serial;
        inst.blocks[0].disown();
    }
    inst.blocks.iter_mut().for_each(|inner| serialise(inner, taken.max(needs)));
}

/// The ways to divide work, from the outermost in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Taken {
    Nothing,
    Threads,
    Lanes,
}

/// Makes each `for` over a grid a nest of plain loops around one that keeps the schedule.
pub fn nest_dimensions(function: &mut Function) {
    function.rewrite(|b, inst| {
        if inst.op.dims() < 2 {
            return b.push(inst);
        }
        let results = nest(b, &inst, &mut Vec::new(), &inst.args[inst.op.dims()..]);
        b.redefine_all(&inst.results, &results);
    });
}

fn nest(b: &mut Builder, grid: &Inst, counters: &mut Vec<Value>, carried: &[Value]) -> Vec<Value> {
    let Op::For { label, schedule, .. } = grid.op else {
        unreachable!("only a `for` has dimensions")
    };
    let Some(&count) = grid.controls().get(counters.len()) else {
        let args = [counters, carried].concat();
        return b.enter(grid.blocks[0].clone(), &args, Edge::Repeat(label), &b.types(carried));
    };
    let schedule = if counters.len() + 1 == grid.op.dims() { schedule } else { Schedule::Serial };
    b.count_to(schedule, count, carried, |b, counter, carried| {
        counters.push(counter);
        nest(b, grid, counters, carried)
    })
}

/// Makes the body of each `foreach` and `launch` repeat only at its end. If it carries variables,
/// so do the plain `for` loops in it, in which `continue` may skip an update.
pub fn join_repeats(function: &mut Function) {
    function.rewrite(|b, mut inst| {
        if !inst.op.is_foreach() && !inst.op.is_launch() {
            return b.push(inst);
        }
        if !inst.results.is_empty() {
            inst.blocks[0].rewrite(b, &mut join_for);
        }
        join_for(b, inst);
    });
}

fn join_for(b: &mut Builder, mut inst: Inst) {
    if let Op::For { label, dims, schedule } = inst.op {
        let (body, outer) = (inst.blocks.remove(0), b.names.label());
        let params = b.fresh(&body.params);
        b.open();
        let nexts = b.enter(body, &params, Edge::Repeat(label), &b.types(&inst.results));
        inst.blocks.push(b.close(params, Some(Edge::Repeat(outer)), nexts));
        inst.op = Op::For { label: outer, dims, schedule };
    }
    b.push(inst);
}

/// Computes from the counter each variable of a `for` that rises by a fixed step. Only loops that
/// are or are in a `foreach` gain by it: their addresses become affine.
pub fn close_inductions(facts: &Facts, b: &mut Builder, mut foreach: Inst) {
    let inside = foreach.blocks[0].definitions();
    let is_lane_aware = facts.is_lane_aware(&foreach);
    foreach.blocks[0]
        .rewrite(b, &mut |b, inner| close_loop(b, inner, |_, step| !inside.contains(&step)));
    // What lanes had apart before the loop is not the same in every iteration.
    let is_uniform = |value| !is_lane_aware || facts.shapes().is_uniform(value);
    close_loop(b, foreach, |start, step| {
        !inside.contains(&step) && is_uniform(start) && is_uniform(step)
    });
}

/// `is_fixed` gets a variable's start and its step.
fn close_loop(b: &mut Builder, mut inst: Inst, is_fixed: impl Fn(Value, Value) -> bool) {
    let Op::For { label, dims: 1, .. } = inst.op else { return b.push(inst) };
    let body = &mut inst.blocks[0];
    let (mut sums, mut repeats) = (FxHashMap::default(), Vec::new());
    body.walk(&mut |inner| {
        sums.extend(
            (inner.op == Op::Binary(Binary::Add)).then(|| (inner.results[0], inner.args.clone())),
        )
    });
    body.walk_blocks(&mut |block| {
        repeats.extend((block.end.to == Some(Edge::Repeat(label))).then(|| block.end.args.clone()))
    });
    for index in 0..inst.results.len() {
        let (param, start) = (body.params[1 + index], inst.args[1 + index]);
        let step_of = |args: &Vec<Value>| match sums.get(&args[index])?[..] {
            [x, step] | [step, x] if x == param && is_fixed(start, step) => Some(step),
            _ => None,
        };
        let mut steps = repeats.iter().map(step_of);
        let Some(step) =
            steps.next().flatten().filter(|&first| steps.all(|step| step == Some(first)))
        else {
            continue;
        };
        let define_after = |b: &mut Builder, iterations: Value, slot: &mut Value| {
            let iterations = b.resize(Cast::ZeroExtend, iterations, b.ty(step).scalar);
            let risen = b.binary(Binary::Mul, iterations, step);
            let value = b.binary(Binary::Add, start, risen);
            let unused = b.names.value(b.ty(value));
            b.redefine(std::mem::replace(slot, unused), value);
        };
        define_after(b, inst.args[0], &mut inst.results[index]);
        b.open();
        define_after(b, body.params[0], &mut body.params[1 + index]);
        body.insts.splice(0..0, b.take());
    }
    b.push(inst);
}

/// Makes each plain `for`, which has to have one dimension, a `loop` that counts.
pub fn lower_counted_loops(function: &mut Function) {
    function.rewrite(|b, mut inst| {
        let Op::For { label, schedule: Schedule::Serial, .. } = inst.op else {
            return b.push(inst);
        };
        let (count, outer) = (inst.args[0], b.names.label());
        let params = b.fresh(&inst.args);
        inst.args[0] = b.constant(b.ty(count), 0);
        b.open();
        let goes_on = b.compare(Compare::ULt, params[0], count);
        b.jump_unless(goes_on, Edge::Leave(outer), params[1..].to_vec());
        let mut nexts =
            b.enter(inst.blocks.remove(0), &params, Edge::Repeat(label), &b.types(&inst.results));
        nexts.insert(0, b.binary_const(Binary::Add, params[0], 1));
        let blocks = vec![b.close(params, Some(Edge::Repeat(outer)), nexts)];
        b.push(Inst { op: Op::Loop(outer), blocks, ..inst });
    });
}
