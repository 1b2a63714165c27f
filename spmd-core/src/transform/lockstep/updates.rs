//! Finds memory that a `foreach` uses as a variable, or as accumulators.

use rustc_hash::FxHashMap;

use crate::analysis::dependence::access::{Access, shared_accesses};
use crate::analysis::dependence::memory::{Judge, Verdict};
use crate::analysis::dependence::writers::Writers;
use crate::analysis::{Affinity, Facts, Root};
use crate::ir::{
    Binary, Block, Borrow, Builder, Edge, Inst, Mode, Op, Scalar, Type, Unary, Value, Var,
};
use crate::transform::hoist_invariants::runs_at_all;

/// With more writes near it than this, a load is taken to collide and is not judged.
const MAX_NEIGHBOURS: usize = 256;

/// Keeps in a variable each place that every iteration accesses, such as `*total` or `sums[row]`.
pub fn keep_in_variables(facts: &Facts, b: &mut Builder, mut foreach: Inst) {
    let affinity = facts.affinity(&foreach);
    let accesses = gang_accesses(facts, &affinity, &foreach);
    let judge = Judge { affinity: &affinity, foreach: &foreach, chains: &[] };
    let mut places: Vec<(Value, Type)> = Vec::new();
    for access in &accesses {
        let Some(place @ (pointer, _)) =
            place_of(b, access).filter(|(pointer, _)| affinity.is_fixed(*pointer))
        else {
            continue;
        };
        let mut others = accesses.iter().filter(|other| other.may_alias(access));
        let is_plain = |other: &Access| {
            place_of(b, other) == Some(place)
                || other.place.is_some_and(|(other, _)| affinity.is_fixed(other))
                    && judge.are_apart_in_iteration(access, other)
        };
        let is_written =
            accesses.iter().any(|other| other.writes && place_of(b, other) == Some(place));
        if is_written
            && !places.contains(&place)
            && others.all(is_plain)
            && !is_used_unmasked(&foreach.blocks[0], pointer)
            && (is_accessed_first(&foreach.blocks[0], pointer) || is_always_there(facts, place))
        {
            places.push(place);
        }
    }
    if places.is_empty() {
        return b.push(foreach);
    }

    let vars: FxHashMap<Value, Var> =
        places.iter().map(|&(pointer, ty)| (pointer, b.var(ty))).collect();
    // A `bool` may lie over another variant's byte, which it would change if it were stored back as
    // it was loaded. So it has a second variable, for whether the loop has stored it.
    let bools = places.iter().filter(|&&(pointer, ty)| {
        ty.scalar == Scalar::Bool && !is_accessed_first(&foreach.blocks[0], pointer)
    });
    let dirty: FxHashMap<Value, Var> = bools.map(|&(pointer, ty)| (pointer, b.var(ty))).collect();
    let mark = |b: &mut Builder, pointer: Value, is_dirty: bool| {
        if let Some(&var) = dirty.get(&pointer) {
            let is_dirty = b.constant(Scalar::Bool, is_dirty.into());
            b.set(var, is_dirty);
        }
    };
    foreach.blocks[0].rewrite(b, &mut |b, inst| match (
        inst.op,
        inst.args.first().and_then(|pointer| vars.get(pointer)),
    ) {
        (Op::Load, Some(&var)) => b.push(Inst { op: Op::Get(var), args: Vec::new(), ..inst }),
        (Op::Store, Some(&var)) => {
            b.set(var, inst.args[1]);
            mark(b, inst.args[0], true);
        }
        _ => b.push(inst),
    });
    let write_back = |b: &mut Builder| {
        for &(pointer, _) in &places {
            let value = b.get(vars[&pointer]);
            let is_dirty = match dirty.get(&pointer) {
                Some(&var) => b.get(var),
                None => b.constant(Scalar::Bool, 1),
            };
            b.branch(is_dirty, |b, is_dirty| {
                if is_dirty {
                    b.effect(Op::Store, &[pointer, value]);
                }
                Vec::new()
            });
        }
    };
    let exits: Vec<Option<Edge>> = foreach.escapes().iter().map(|jump| jump.to).collect();
    foreach.blocks[0].walk_blocks_mut(&mut |block| {
        if exits.contains(&block.end.to) {
            b.open();
            write_back(b);
            block.insts.extend(b.take());
        }
    });
    let runs = runs_at_all(b, &foreach);
    let fresh = b.fresh(&foreach.results);
    let results = std::mem::replace(&mut foreach.results, fresh);
    let finals = b.branch(runs, |b, runs| {
        if !runs {
            return foreach.args[foreach.op.dims()..].to_vec();
        }
        for &(pointer, ty) in &places {
            let value = b.value(Op::Load, &[pointer], ty);
            b.set(vars[&pointer], value);
            mark(b, pointer, false);
        }
        b.push(foreach.clone());
        write_back(b);
        foreach.results.clone()
    });
    b.redefine_all(&results, &finals);
}

/// The shared accesses, less those to variables that lane-aware code gave each lane before the loop.
fn gang_accesses<'a>(facts: &Facts, affinity: &Affinity, foreach: &'a Inst) -> Vec<Access<'a>> {
    let mut accesses = shared_accesses(facts, affinity, foreach);
    if facts.is_lane_aware(foreach) {
        accesses.retain(|access| {
            !access.roots.iter().any(
                |root| matches!(*root, Root::Local(local) if !facts.shapes().is_uniform(local)),
            )
        });
    }
    accesses
}

fn place_of(b: &Builder, access: &Access) -> Option<(Value, Type)> {
    let inst = access.inst;
    match inst.op {
        Op::Load => Some((inst.args[0], b.ty(inst.results[0]))),
        Op::Store => Some((inst.args[0], b.ty(inst.args[1]))),
        _ => None,
    }
}

/// Whether lanes that are off use a pointer. They would have no part in a variable.
fn is_used_unmasked(body: &Block, pointer: Value) -> bool {
    body.any(&mut |region| {
        matches!(region.op, Op::Within(_, Mode::Unmasked))
            && region.blocks[0].any(&mut |inst| inst.args.contains(&pointer))
    })
}

/// Whether an access through `pointer` comes before all that could end the iteration, so that
/// making one ahead of the loop is safe.
fn is_accessed_first(body: &Block, pointer: Value) -> bool {
    let mut sure = body.insts.iter().take_while(|inst| !inst.may_stop_short());
    sure.any(|inst| matches!(inst.op, Op::Load | Op::Store) && inst.args[0] == pointer)
}

/// Whether the place can be loaded and stored back though the loop never accesses it.
fn is_always_there(facts: &Facts, (pointer, ty): (Value, Type)) -> bool {
    let (base, offsets) = facts.defs.offsets(pointer);
    let steps =
        offsets.iter().map(|step| facts.defs.signed_constant(step.index)?.checked_mul(step.stride));
    let Some(start) = steps.sum::<Option<i64>>() else { return false };
    match facts.defs.expression(base) {
        Some((Op::Local { size, .. }, _)) => {
            let bytes = u64::from(ty.scalar.bytes(facts.module.usize));
            u64::try_from(start).is_ok_and(|start| start + bytes <= size)
        }
        _ => facts.module.borrows.contains(&(base, Borrow::Sized)),
    }
}

/// Makes one `update` of each load, operation and store on which lanes may collide.
pub fn form_updates(facts: &Facts, b: &mut Builder, mut foreach: Inst) {
    let affinity = facts.affinity(&foreach);
    let accesses = gang_accesses(facts, &affinity, &foreach);
    let judge = Judge { affinity: &affinity, foreach: &foreach, chains: &[] };
    let (writers, uses) =
        (Writers::new(&affinity, &foreach, &accesses), foreach.blocks[0].use_counts());
    // By the value that is stored: the operation, and what it combines into memory.
    let mut updates: FxHashMap<Value, (Binary, Value)> = FxHashMap::default();
    for (position, store) in
        accesses.iter().enumerate().filter(|(_, access)| access.inst.op == Op::Store)
    {
        let stored = store.inst.args[1];
        let Some((Op::Binary(op), &[x, y])) = facts.defs.expression(stored) else { continue };
        let combines = op.identity(facts.defs.scalar(stored)).is_some();
        let since_last_write = accesses[..position]
            .iter()
            .rev()
            .take_while(|other| !(other.writes && other.may_alias(store)));
        for load in since_last_write.filter(|load| {
            load.inst.op == Op::Load && load.place == store.place && load.home == store.home
        }) {
            let old = load.inst.results[0];
            let is_update = combines && (old == x || old == y)
                || matches!(op, Binary::Sub | Binary::FSub) && old == x;
            let may_collide = || {
                writers.near(load).nth(MAX_NEIGHBOURS).is_some()
                    || writers.near(load).any(|other| {
                        !matches!(judge.verdict(load, &accesses[other]), Verdict::SafeIf(_))
                    })
            };
            if is_update && uses[&old] == 1 && uses[&stored] == 1 && may_collide() {
                updates.insert(stored, (op, if old == x { y } else { x }));
            }
        }
    }
    foreach.blocks[0].rewrite(b, &mut |b, inst| {
        let Some(&(op, operand)) =
            (inst.op == Op::Store).then(|| updates.get(&inst.args[1])).flatten()
        else {
            return b.push(inst);
        };
        let (op, operand) = match op {
            Binary::FSub => (Binary::FAdd, b.unary(Unary::FNeg, operand)),
            Binary::Sub => (Binary::Add, b.binary_const(Binary::Mul, operand, u64::MAX)),
            _ => (op, operand),
        };
        b.effect(Op::Update(op), &[inst.args[0], operand]);
    });
    b.push(foreach);
}
