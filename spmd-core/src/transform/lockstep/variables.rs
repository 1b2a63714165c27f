//! Finds memory that a `foreach` or a `launch` uses as a variable.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::updates::gang_accesses;
use crate::analysis::dependence::access::Access;
use crate::analysis::{Affinity, Facts, Polynomial, Root};
use crate::ir::{Block, Borrow, Builder, Edge, Inst, Mode, Note, Op, Scalar, Type, Value, Var};
use crate::source::Span;
use crate::transform::hoist_invariants::runs_at_all;

/// Keeps in a variable each place that every iteration accesses, such as `*total` or `sums[row]`.
pub fn keep_in_variables(facts: &Facts, b: &mut Builder, mut foreach: Inst) {
    let affinity = facts.affinity(&foreach);
    let accesses = gang_accesses(facts, &affinity, &foreach);
    let accessed_first = accessed_first(&foreach.blocks[0]);
    let mut places = lone_places(b, &affinity, &accesses);
    let unmasked = used_unmasked(&foreach.blocks[0]);
    places.retain(|&place @ (pointer, _)| {
        !unmasked.contains(&pointer)
            && (accessed_first.contains(&pointer) || is_always_there(facts, place))
    });
    keep_wholes_together(facts, &foreach.blocks[0], &mut places);
    if places.is_empty() {
        return b.push(foreach);
    }

    let vars: FxHashMap<Value, Var> =
        places.iter().map(|&(pointer, ty)| (pointer, b.var(ty))).collect();
    // A `bool` may lie over another variant's byte, which it would change if it were stored back as
    // it was loaded. So it has a second variable, for whether the loop has stored it.
    let bools = places
        .iter()
        .filter(|&&(pointer, ty)| ty.scalar == Scalar::Bool && !accessed_first.contains(&pointer));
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
            b.when(is_dirty, |b| b.effect(Op::Store, &[pointer, value]));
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

fn place_of(b: &Builder, access: &Access) -> Option<(Value, Type)> {
    let inst = access.inst;
    match inst.op {
        Op::Load => Some((inst.args[0], b.ty(inst.results[0]))),
        Op::Store => Some((inst.args[0], b.ty(inst.args[1]))),
        _ => None,
    }
}

/// The places that are written, are the same in every iteration, and that no other access overlaps.
fn lone_places(b: &Builder, affinity: &Affinity, accesses: &[Access]) -> Vec<(Value, Type)> {
    let mut written = FxHashSet::default();
    // Each place that does not move, with its address as a base and some bytes from there.
    let mut fixed = Vec::new();
    // For each object, the one base of all accesses to it, if there is one.
    let mut bases: BTreeMap<Root, Option<Polynomial>> = BTreeMap::new();
    for access in accesses {
        let place = access.place.filter(|&(pointer, _)| affinity.is_fixed(pointer));
        let base = place.map(|(pointer, size)| {
            let address = &affinity.form(pointer).fixed;
            let start = address.constant_term();
            let base = address.minus(&Polynomial::constant(start));
            fixed.push((base.clone(), start..start.saturating_add(size), access));
            base
        });
        for &root in &access.roots {
            let known = bases.entry(root).or_insert_with(|| base.clone());
            known.take_if(|known| Some(&*known) != base.as_ref());
        }
        written.extend(place_of(b, access).filter(|_| access.writes));
    }
    fixed.sort_by(|(x, first, _), (y, second, _)| (x, first.start).cmp(&(y, second.start)));
    let mut places = Vec::new();
    while let Some((base, bytes, first)) = fixed.first() {
        let mut end = bytes.end;
        let overlaps = |(other, bytes, _): &&(Polynomial, Range<i64>, &Access)| {
            let overlaps = other == base && bytes.start < end;
            end = end.max(bytes.end);
            overlaps
        };
        let count = fixed.iter().take_while(overlaps).count();
        let place = place_of(b, first).filter(|place| written.contains(place));
        let is_alone = fixed[..count].iter().all(|(.., other)| place_of(b, other) == place)
            && first.roots.iter().all(|root| bases[root].is_some());
        places.extend(place.filter(|_| is_alone));
        fixed.drain(..count);
    }
    places
}

/// A panic leaves the caller's memory without what is in variables. So an enum there has to have all
/// its parts in variables, or none.
fn keep_wholes_together(facts: &Facts, body: &Block, places: &mut Vec<(Value, Type)>) {
    let is_callers = |root: &Root| !matches!(root, Root::Local(_));
    let mut wholes: FxHashMap<Span, Vec<Value>> = FxHashMap::default();
    // The stores that a note is about follow it, and have its span.
    body.walk(&mut |inst| match inst.op {
        Op::Note(Note::Whole) if facts.roots.of(inst.args[0]).iter().any(is_callers) => {
            wholes.entry(inst.span).or_default();
        }
        Op::Store => _ = wholes.entry(inst.span).and_modify(|parts| parts.push(inst.args[0])),
        _ => {}
    });
    let is_split = |parts: &[Value], places: &[(Value, Type)]| {
        let is_kept = |part: &Value| places.iter().any(|(pointer, _)| pointer == part);
        parts.iter().any(is_kept) && !parts.iter().all(is_kept)
    };
    while let Some(parts) = wholes.values().find(|parts| is_split(parts, places)) {
        places.retain(|(pointer, _)| !parts.contains(pointer));
    }
}

/// The values that lanes which are off use. Those lanes would have no part in a variable.
fn used_unmasked(body: &Block) -> FxHashSet<Value> {
    let mut used = FxHashSet::default();
    body.walk(&mut |region| {
        if let Op::Within(_, Mode::Unmasked) = region.op {
            region.blocks[0].walk_uses(&mut |value| _ = used.insert(value));
        }
    });
    used
}

/// The pointers of the accesses that come before all that could end the iteration, so that making
/// one ahead of the loop is safe.
fn accessed_first(body: &Block) -> FxHashSet<Value> {
    let sure = body.insts.iter().take_while(|inst| !inst.may_stop_short());
    sure.filter(|inst| matches!(inst.op, Op::Load | Op::Store)).map(|inst| inst.args[0]).collect()
}

/// Whether the place can be loaded and stored back though the loop never accesses it.
fn is_always_there(facts: &Facts, (pointer, ty): (Value, Type)) -> bool {
    let Some((base, start)) = facts.defs.constant_offset(pointer) else { return false };
    match facts.defs.expression(base) {
        Some((Op::Local { size, .. }, _)) => {
            let bytes = u64::from(ty.scalar.bytes(facts.module.usize));
            u64::try_from(start).is_ok_and(|start| start + bytes <= size)
        }
        _ => facts.module.borrows.contains(&(base, Borrow::Sized)),
    }
}
