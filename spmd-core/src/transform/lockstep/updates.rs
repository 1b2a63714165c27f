//! Finds memory that a `foreach` uses as accumulators.

use rustc_hash::FxHashMap;

use crate::analysis::dependence::access::{Access, shared_accesses};
use crate::analysis::dependence::memory::{Judge, Verdict};
use crate::analysis::dependence::writers::Writers;
use crate::analysis::{Affinity, Facts, Root};
use crate::ir::{Binary, Builder, Inst, Op, Unary, Value};

/// With more writes near it than this, a load is taken to collide and is not judged.
const MAX_NEIGHBOURS: usize = 256;

/// The shared accesses, less those to variables that lane-aware code gave each lane before the loop.
pub fn gang_accesses<'a>(facts: &Facts, affinity: &Affinity, foreach: &'a Inst) -> Vec<Access<'a>> {
    let mut accesses = shared_accesses(facts, affinity, foreach);
    if facts.is_lane_aware(foreach) {
        accesses.retain(|access| {
            !access.roots.iter().any(
                |root| matches!(*root, Root::Local(local) if !facts.shapes().is_uniform(local)),
            )
        });
        // A forerunner has the same place, so it is among those that are left.
        let kept: Vec<usize> = accesses.iter().map(|access| access.position).collect();
        for (position, access) in accesses.iter_mut().enumerate() {
            access.position = position;
            access.forerunner = kept.partition_point(|&old| old < access.forerunner);
        }
    }
    accesses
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
