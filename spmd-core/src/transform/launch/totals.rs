//! Lets tasks accumulate into a variable once for each gang: `total += reduce_add(x)`.
//!
//! Such a variable is in memory, on which tasks would race. So each task accumulates in a cell of its
//! own, and at its end combines that into a carried variable, which makes an ordinary reduction.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::analysis::dependence::access::{Access, shared_accesses};
use crate::analysis::{Defs, Facts};
use crate::ir::{Binary, Builder, Inst, Op, Type, Value, Variability};

/// A local, and a number of bytes into it.
type Place = (Value, i64);

struct Total {
    op: Binary,
    ty: Type,
    pointers: Vec<Value>,
}

pub fn privatise_totals(facts: &Facts, b: &mut Builder, mut launch: Inst) {
    let (usize, mut after) = (facts.module.usize, Vec::new());
    for ((local, offset), Total { op, ty, pointers }) in totals(facts, &launch) {
        let (home, var) = (b.offset_const(local, offset, usize), b.var(ty));
        let start = b.value(Op::Load, &[home], ty);
        b.set(var, start);
        after.push((home, var));

        let (body, bytes) = (&mut launch.blocks[0], ty.scalar.bytes(usize));
        b.open();
        let cell = Op::Local { size: bytes.into(), align: bytes, declared: Variability::Inferred };
        let cell = b.value(cell, &[], b.ty(home));
        let identity = b.constant(ty, op.identity(ty.scalar).expect("the operation can reduce"));
        b.effect(Op::Store, &[cell, identity]);
        body.insts.splice(..0, b.take());
        body.walk_mut(&mut |inst| {
            if matches!(inst.op, Op::Load | Op::StoreOnce) && pointers.contains(&inst.args[0]) {
                inst.args[0] = cell;
            }
        });
        b.open();
        let (so_far, own) = (b.get(var), b.value(Op::Load, &[cell], ty));
        let combined = b.binary(op, so_far, own);
        b.set(var, combined);
        body.insts.extend(b.take());
    }
    b.push(launch);
    for (home, var) in after {
        let total = b.get(var);
        b.effect(Op::Store, &[home, total]);
    }
}

/// The totals in those locals with which the tasks do nothing else.
fn totals(facts: &Facts, launch: &Inst) -> BTreeMap<Place, Total> {
    let accesses = shared_accesses(facts, &facts.affinity(launch), launch);
    let uses = launch.blocks[0].use_counts();
    let in_same_object = |store: &Access| {
        let related: Vec<&Access> =
            accesses.iter().filter(|other| other.may_alias(store)).collect();
        let mut totals = BTreeMap::new();
        for pair in related.chunks(2) {
            let &[load, store] = pair else { return None };
            let (op, pointer) =
                (accumulation(&facts.defs, load, store, &uses)?, store.inst.args[0]);
            let ty = facts.defs.scalar(store.inst.args[1]).into();
            let fresh = Total { op, ty, pointers: Vec::new() };
            let total = totals.entry(place(&facts.defs, pointer)?).or_insert(fresh);
            ((total.op, total.ty) == (op, ty)).then(|| total.pointers.push(pointer))?;
        }
        Some(totals)
    };
    let stores = accesses.iter().filter(|access| access.inst.op == Op::StoreOnce);
    stores.filter_map(in_same_object).flatten().collect()
}

/// If all that the two do is combine something into memory, the operation that reduces it.
fn accumulation(
    defs: &Defs,
    load: &Access,
    store: &Access,
    uses: &FxHashMap<Value, usize>,
) -> Option<Binary> {
    let is_pair = (load.inst.op, store.inst.op) == (Op::Load, Op::StoreOnce)
        && (load.place, load.home) == (store.place, store.home);
    let (old, new) = is_pair.then(|| (load.inst.results[0], store.inst.args[1]))?;
    let op = match defs.expression(new)? {
        (Op::Binary(Binary::Sub), &[x, _]) if x == old => Binary::Add,
        (Op::Binary(Binary::FSub), &[x, _]) if x == old => Binary::FAdd,
        (Op::Binary(op), args) if args.contains(&old) => op,
        _ => return None,
    };
    let is_unread = [old, new].iter().all(|value| uses.get(value) == Some(&1));
    (is_unread && op.identity(defs.scalar(new)).is_some()).then_some(op)
}

fn place(defs: &Defs, pointer: Value) -> Option<Place> {
    let is_local =
        |&(base, _): &Place| matches!(defs.expression(base), Some((Op::Local { .. }, _)));
    defs.constant_offset(pointer).filter(is_local)
}
