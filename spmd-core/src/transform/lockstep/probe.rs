//! Emits the probes of a plan: slices of the body that find out what lanes are going to do.

use super::mirror::mirror;
use super::plan::Plan;
use super::slicer::{Probe, Purpose};
use super::traces::Traces;
use crate::analysis::dependence::carried::Step;
use crate::analysis::{Claim, Live, Root};
use crate::ir::{
    Across, Binary, Block, Builder, Compare, Edge, FuncId, Inst, Label, Op, Scalar, Schedule, Site,
    SliceParam, Unary, Value,
};
use crate::transform::dead_code::sweep;

/// A copy of the loop in which each block that is sure to leave it only stops. Those stops have no
/// condition, so the copy has no value that the analyses of the original do not know.
pub fn stub_exits(b: &mut Builder, foreach: &Inst) -> Inst {
    let mut stubbed = foreach.clone();
    let exits: Vec<Edge> = foreach.escapes().iter().filter_map(|jump| jump.to).collect();
    let mut inner = vec![foreach.label()];
    stub(b, &mut stubbed.blocks[0], &exits, &mut inner);
    stubbed
}

/// `around` are the labels of the loop, and of the regions between it and the block.
fn stub(b: &mut Builder, block: &mut Block, exits: &[Edge], around: &mut Vec<Label>) {
    let (mut leaves, mut stays) = (false, false);
    block.walk_blocks(&mut |inner| {
        leaves |= inner.end.to.is_some_and(|edge| exits.contains(&edge));
        stays |= inner.end.to.is_some_and(|edge| around.contains(&edge.label()));
    });
    let ends_in_exit = block.end.to.is_some_and(|edge| exits.contains(&edge));
    if leaves && !stays {
        block.insts.clear();
    }
    for inst in block.insts.iter_mut().filter(|inst| leaves && !inst.blocks.is_empty()) {
        around.push(inst.label());
        inst.blocks.iter_mut().for_each(|inner| stub(b, inner, exits, around));
        around.pop();
    }
    if ends_in_exit || leaves && !stays {
        b.open();
        b.effect(Op::Stop, &[]);
        block.insts.extend(b.take());
        (block.end.to, block.end.args) = (None, Vec::new());
    }
}

/// Marks the ways out of a stubbed body as never taken, which the probe before it has shown.
pub fn assume_no_exit(b: &mut Builder, body: &mut Block) {
    body.rewrite(b, &mut |b, inst| {
        if inst.op != Op::Stop {
            b.push(inst);
        }
    });
}

/// `args` are those of the body. Each scan's is replaced with the value that the lane finds.
/// Gives the position of each scan, and the value that the gang leaves in it.
pub fn emit_probes(b: &mut Builder, plan: &Plan, args: &mut [Value]) -> Vec<(usize, Value)> {
    let mut scanned = Vec::new();
    for probe in &plan.probes {
        match probe.purpose {
            Purpose::Scan(index) => scanned.push((index, scan(b, plan, probe, index, args))),
            Purpose::Guards(_) | Purpose::Rereads | Purpose::Exits => {
                let traces = Traces::new(b, plan, probe, &[]);
                let body = slice(b, plan, probe, &traces);
                b.iterate(plan.foreach.label(), &body, args, &[]);
            }
            Purpose::Collisions => collisions(b, plan, probe, args),
            Purpose::Extremes => unreachable!("only a `launch` has that probe"),
        }
    }
    scanned
}

fn scan(b: &mut Builder, plan: &Plan, probe: &Probe, index: usize, args: &mut [Value]) -> Value {
    let (chain, start) = (&plan.chains[index], args[1 + index]);
    let ty = b.ty(start);
    let traces = Traces::new(b, plan, probe, &[]);
    let mut body = slice(b, plan, probe, &traces);
    body.end.args = vec![chain.next];
    let flags = [0, 1].map(|truth| b.constant(Scalar::Bool, truth));
    mirror(b, &mut body, chain, flags, false);
    args[1 + index] = chain.fresh_start(&plan.facts.defs, b, start);
    let own = b.iterate(plan.foreach.label(), &body, args, &[ty, Scalar::Bool.into()]);
    let results = b.region(
        Op::Across(Across::Scan(chain.combine)),
        vec![start, own[0], own[1]],
        Vec::new(),
        &[ty; 2],
    );
    args[1 + index] = results[0];
    results[1]
}

/// Runs the probe of a `launch` on `args`. Gives what the iteration leaves in each scan.
pub fn probe_task(b: &mut Builder, plan: &Plan, args: &[Value]) -> Vec<Value> {
    let probe = &plan.probes[0];
    let traces = Traces::new(b, plan, probe, &[]);
    let mut body = slice(b, plan, probe, &traces);
    body.end.args = plan.scans().map(|chain| chain.next).collect();
    body.disown();
    // What a load takes from the stores of earlier rounds is no variable that lanes can share.
    if probe.rereads.iter().any(|load| load.has_rounds) {
        body.walk_mut(&mut |inst| {
            if let Op::For { schedule, .. } = &mut inst.op {
                *schedule = Schedule::Serial;
            }
        });
    }
    // A task gives up by failing. No one is told the site.
    body.walk_mut(&mut |inst| {
        inst.op = if inst.op == Op::Stop { Op::Check(Site::new(0)) } else { inst.op }
    });
    b.iterate(plan.foreach.label(), &body, args, &b.types(&body.end.args))
}

fn collisions(b: &mut Builder, plan: &Plan, probe: &Probe, args: &[Value]) {
    let usize = plan.facts.module.usize;
    let is_needless =
        Claim::all(plan.collisions.iter().map(|pair| pair.unless.clone())).emit(b, usize);
    b.branch(is_needless, |b, is_needless| {
        if is_needless {
            return Vec::new();
        }
        let traces = Traces::new(b, plan, probe, &plan.compared());
        let body = slice(b, plan, probe, &traces);
        b.iterate(plan.foreach.label(), &body, args, &[]);
        for pair in &plan.collisions {
            let (early, late) = (traces.spans[&pair.behind], traces.spans[&pair.ahead]);
            let bounds = [early.start, early.end, late.start, late.end].map(|var| b.get(var));
            let collides = b.value(Op::Across(Across::Overlap), &bounds, Scalar::Bool);
            let is_clear = b.unary(Unary::Not, collides);
            b.effect(Op::Stop, &[is_clear]);
        }
        Vec::new()
    });
}

/// The live part of the body, with no effect but on private memory and on `traces`. It passes
/// nothing on at its end.
fn slice(b: &mut Builder, plan: &Plan, probe: &Probe, traces: &Traces) -> Block {
    let (live, keeps_checks) = (&probe.live, plan.is_lane_aware || plan.foreach.op.is_launch());
    let mut body = plan.body().clone();
    body.end.args.clear();
    let (defined, label_count) = (body.definitions(), b.names.label_count);
    let is_private = |root: &Root| matches!(root, Root::Local(local) if live.values[*local] && defined.contains(local));
    let mut originals = Vec::new();
    plan.body().walk(&mut |inst| originals.extend(inst.blocks.is_empty().then_some(inst)));
    let (mut originals, mut accesses) = (originals.into_iter(), plan.accesses.iter().peekable());

    body.rewrite(b, &mut |b, mut inst| {
        if !inst.blocks.is_empty() {
            if probe.unbounded.contains(&inst.label()) {
                limit_rounds(b, &mut inst.blocks[0]);
            }
            return b.push(inst);
        }
        let original = originals.next().expect("the body is a copy");
        let access = accesses.next_if(|access| std::ptr::eq(access.inst, original));
        if let Some(access) = access {
            traces.note_access(b, access);
        }
        if inst.op == Op::Stop || probe.stops_at(original) {
            let never = b.constant(Scalar::Bool, 0);
            b.effect(Op::Stop, &[never]);
        }
        match inst.op {
            Op::Load if let Some(slice) = probe.fence_of(original) => {
                load_within(b, plan, &inst, slice)
            }
            Op::Load if probe.runs(original) => match access {
                Some(access) => traces.load(b, access),
                None => b.push(inst),
            },
            Op::Call(_) if probe.runs(original) && keeps_checks => b.push(inst),
            Op::Call(callee) if probe.runs(original) => call_or_stop(b, inst, callee),
            Op::Check(_) if live.values[inst.args[0]] && keeps_checks => {
                match probe.detour_at(original) {
                    Some(region) => leave_unless(b, plan, inst.args[0], region),
                    // No one is told why a task's probe fails.
                    None if plan.foreach.op.is_launch() => b.effect(inst.op, &inst.args[..1]),
                    None if inst.args.iter().all(|&arg| live.values[arg]) => b.push(inst),
                    None => {}
                }
            }
            Op::Check(_) if live.values[inst.args[0]] => b.effect(Op::Stop, &inst.args[..1]),
            Op::Store | Op::StoreOnce
                if access.is_none() && plan.facts.roots.of(inst.args[0]).iter().any(is_private) =>
            {
                b.push(inst)
            }
            op if !op.has_effect() => b.push(inst),
            _ => {}
        }
    });
    // The rewriting made values and regions of its own, which are all needed.
    let mut live = Live { values: live.values.clone(), regions: live.regions.clone() };
    live.values.resize(b.names.values.len(), true);
    live.regions.extend((label_count..b.names.label_count).map(Label::new));
    sweep(&mut body, &live);
    body
}

/// Gives zero for a load outside the slice. Such a lane fails a check in the body before it gets there.
fn load_within(b: &mut Builder, plan: &Plan, load: &Inst, slice: SliceParam) {
    let (usize, ty) = (plan.facts.module.usize, b.ty(load.results[0]));
    let mut place = b.constant(usize, 0);
    for offset in plan.facts.defs.offsets(load.args[0]).1 {
        let bytes = b.binary_const(Binary::Mul, offset.index, offset.stride.cast_unsigned());
        place = b.binary(Binary::Add, place, bytes);
    }
    let room = b.binary_const(Binary::Mul, slice.length, slice.stride);
    let limit = b.binary_const(Binary::USubSat, room, u64::from(ty.scalar.bytes(usize)) - 1);
    let is_within = b.compare(Compare::ULt, place, limit);
    let value = b.choose(is_within, |b| b.value(Op::Load, &load.args, ty), |b| b.constant(ty, 0));
    b.redefine_all(&load.results, &[value]);
}

/// Makes the loop that is about to be appended stop the gang, if it goes on for very long.
fn limit_rounds(b: &mut Builder, body: &mut Block) {
    const MAX_ROUNDS: u64 = 1 << 16;
    let (rounds, none) = (b.var(Scalar::I32), b.constant(Scalar::I32, 0));
    b.set(rounds, none);
    b.open();
    let so_far = b.get(rounds);
    let (is_early, next) =
        (b.compare_const(Compare::ULt, so_far, MAX_ROUNDS), b.binary_const(Binary::Add, so_far, 1));
    b.effect(Op::Stop, &[is_early]);
    b.set(rounds, next);
    body.insts.splice(0..0, b.take());
}

/// Leaves a region that a scan's test decides, with the scan as it was before.
fn leave_unless(b: &mut Builder, plan: &Plan, ok: Value, region: &Inst) {
    let unchanged = |&result: &Value| match plan.scans().find_map(|scan| scan.steps.get(&result)) {
        Some(&Step::Combines(before)) => before,
        _ => b.value(Op::Arbitrary, &[], b.ty(result)),
    };
    let args = region.results.iter().map(unchanged).collect();
    b.jump_unless(ok, Edge::Leave(region.label()), args);
}

fn call_or_stop(b: &mut Builder, mut call: Inst, callee: FuncId) {
    let ok = b.names.value(Scalar::Bool.into());
    call.results.push(ok);
    b.push(Inst { op: Op::TryCall(callee), ..call });
    b.effect(Op::Stop, &[ok]);
}
