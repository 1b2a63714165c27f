//! Finds a carried flag that *settles*: once it is set, it stays so.
//!
//! The tag in `if best.is_none_or(|b| d < b) { best = Some(d) }` is one. It and the minimum each
//! decide the other, so neither is a reduction or a scan. But with the flag known, the minimum is.

use rustc_hash::FxHashSet;

use super::carried::{EarlyChecks, choices, classify};
use crate::analysis::{Def, Defs, Facts, Influence};
use crate::ir::{Binary, Cast, Inst, Op, Scalar, Value};

pub struct Flag {
    /// Its position among the carried values.
    pub index: usize,
    /// The bits that it settles on. They are 0 or 1, and it is the other one until then.
    pub set: u64,
    /// The values that are `set` in an iteration that starts with the flag so.
    pub holders: FxHashSet<Value>,
    /// Whether an iteration compares a variable again after the flag may have let it change. Then
    /// even the one that sets the flag carries a recurrence.
    pub is_retested: bool,
}

impl Flag {
    /// The flag to split a loop on, if the loop cannot run side by side as it is.
    pub fn find(facts: &Facts, the_loop: &Inst) -> Option<Flag> {
        let (defs, nexts) = (&facts.defs, &the_loop.blocks[0].end.args);
        if nexts.len() < 2 || the_loop.op.dims() > 1 {
            return None;
        }
        let influence =
            if the_loop.op.is_launch() { facts.task_influence() } else { facts.influence() };
        if !has_recurrence(defs, influence, the_loop) {
            return None;
        }
        the_loop.carried().iter().enumerate().find_map(|(index, &param)| {
            let reach = is_zero_or_one(defs, param).then(|| influence.reach([param]))?;
            let mut decided = nexts.clone();
            decided.remove(index);
            decided.retain(|&next| reach.has(next));
            [1, 0].into_iter().filter(|_| !decided.is_empty()).find_map(|set| {
                let holders = holders(defs, the_loop, param, set);
                let next = nexts[index];
                (holders.contains(&next) || defs.constant(next) == Some(set)).then(|| {
                    let is_retested = decided.iter().any(|&it| is_retested(defs, the_loop, it));
                    Flag { index, set, holders, is_retested }
                })
            })
        })
    }
}

fn has_recurrence(defs: &Defs, influence: &Influence, the_loop: &Inst) -> bool {
    let Ok(chains) = classify(defs, influence, the_loop, EarlyChecks::Avoid, |_| false) else {
        return true;
    };
    let mut pairs = chains.iter().flat_map(|x| chains[..x.index].iter().map(move |y| (x, y)));
    pairs.any(|(x, y)| x.reach.has(y.next) && y.reach.has(x.next))
}

fn is_zero_or_one(defs: &Defs, value: Value) -> bool {
    chosen_from(defs, value, &[]).into_iter().all(|value| match defs.expression(value) {
        _ if defs.scalar(value) == Scalar::Bool || is_choice(defs, value) => true,
        Some((Op::Const(bits), _)) => bits <= 1 && defs.scalar(value).is_int(),
        Some((Op::Cast(Cast::ZeroExtend), &[narrow])) => defs.scalar(narrow) == Scalar::Bool,
        _ => false,
    })
}

fn is_choice(defs: &Defs, value: Value) -> bool {
    matches!(
        defs.def(value),
        Def::Inst(Inst { op: Op::Select, .. }) | Def::Result(..) | Def::Carried(..)
    )
}

/// `value`, and all that it may be a copy of, as far back as `ends`.
fn chosen_from(defs: &Defs, value: Value, ends: &[Value]) -> FxHashSet<Value> {
    let (mut found, mut work) = (FxHashSet::default(), vec![value]);
    while let Some(value) = work.pop() {
        if found.insert(value) && is_choice(defs, value) && !ends.contains(&value) {
            work.extend(choices(defs, value));
        }
    }
    found
}

/// Every value is taken to be `set`, until something that it is made of is not.
fn holders(defs: &Defs, the_loop: &Inst, param: Value, set: u64) -> FxHashSet<Value> {
    let mut holders = the_loop.blocks[0].definitions();
    holders.retain(|&value| {
        defs.scalar(value) == defs.scalar(param)
            && (value == param || !the_loop.blocks[0].params.contains(&value))
    });
    let absorbing = Op::Binary(if set == 1 { Binary::Or } else { Binary::And });
    loop {
        let is_set = |value: &Value| holders.contains(value) || defs.constant(*value) == Some(set);
        let follows = |&value: &Value| match defs.def(value) {
            Def::Inst(inst) if inst.op == absorbing && defs.scalar(value) == Scalar::Bool => {
                inst.args.iter().any(is_set)
            }
            _ => {
                value == param || is_choice(defs, value) && choices(defs, value).iter().all(is_set)
            }
        };
        let kept: FxHashSet<Value> = holders.iter().copied().filter(follows).collect();
        if kept.len() == holders.len() {
            return kept;
        }
        holders = kept;
    }
}

/// Whether the body compares a value that holds a carried variable after some change to it.
fn is_retested(defs: &Defs, the_loop: &Inst, next: Value) -> bool {
    let olds = the_loop.carried();
    let mut changed = chosen_from(defs, next, olds);
    changed.retain(|&value| {
        let holds = || chosen_from(defs, value, olds).iter().any(|it| olds.contains(it));
        !olds.contains(&value) && holds()
    });
    the_loop.blocks[0].any(&mut |inst| {
        matches!(inst.op, Op::Compare(_)) && inst.args.iter().any(|arg| changed.contains(arg))
    })
}
