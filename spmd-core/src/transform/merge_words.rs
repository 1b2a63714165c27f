//! Loads or stores the parts of a word as that word, where the lanes' words lie side by side.
//!
//! The channels of a pixel then come apart by shifts within each lane, not by shuffles across them.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Affinity, Facts, Root, Shape};
use crate::ir::{Binary, Block, Builder, Cast, Inst, Op, Scalar, Value};

const WORD: Scalar = Scalar::I32;
const WORD_BYTES: i64 = 4;

/// What an access does for its word. Each number is a byte's place in the word.
enum Duty {
    /// It loads the word, for itself and these later loads.
    Load(i64, Vec<(i64, Value)>),
    /// It stores its own value and these earlier ones.
    Store(i64, Vec<(i64, Value)>),
    None,
}

pub fn merge_words(facts: &Facts, b: &mut Builder, mut foreach: Inst) {
    let mut duties = FxHashMap::default();
    let affinity = facts.affinity(&foreach);
    let mut position = 0;
    // Lane-aware code may look at memory from lanes that are off.
    if !facts.is_lane_aware(&foreach) {
        find_words(facts, &affinity, &foreach.blocks[0], &mut position, &mut duties);
    }
    let (usize, mut position) = (facts.module.usize, 0);
    foreach.blocks[0].rewrite(b, &mut |b, inst| {
        position += usize::from(matches!(inst.op, Op::Load | Op::Store));
        match duties.remove(&position) {
            Some(Duty::Load(own, parts)) => {
                let start = b.offset_const(inst.args[0], -own, usize);
                let word = b.value(Op::Load, &[start], WORD);
                for (byte, result) in parts {
                    let shifted = b.binary_const(Binary::LShr, word, 8 * byte.cast_unsigned());
                    let part = b.cast(Cast::Truncate, shifted, b.ty(result).scalar);
                    b.redefine(result, part);
                }
            }
            Some(Duty::Store(own, parts)) => {
                let mut word = b.constant(WORD, 0);
                for (byte, part) in parts {
                    let wide = b.cast(Cast::ZeroExtend, part, WORD);
                    let shifted = b.binary_const(Binary::Shl, wide, 8 * byte.cast_unsigned());
                    word = b.binary(Binary::Or, word, shifted);
                }
                let start = b.offset_const(inst.args[0], -own, usize);
                b.effect(Op::Store, &[start, word]);
            }
            Some(Duty::None) => {}
            None => b.push(inst),
        }
    });
    b.push(foreach);
}

/// An access, and how many there are in the loop up to and including it.
type Numbered<'a> = (usize, &'a Inst);

fn find_words(
    facts: &Facts,
    affinity: &Affinity,
    block: &Block,
    position: &mut usize,
    duties: &mut FxHashMap<usize, Duty>,
) {
    let mut run: Vec<Numbered> = Vec::new();
    for inst in block.insts.iter().filter(|inst| !inst.op.only_computes()) {
        if matches!(inst.op, Op::Load | Op::Store) {
            *position += 1;
            run.push((*position, inst));
            continue;
        }
        assign_duties(facts, affinity, &std::mem::take(&mut run), duties);
        inst.blocks.iter().for_each(|inner| find_words(facts, affinity, inner, position, duties));
    }
    assign_duties(facts, affinity, &run, duties);
}

/// Every lane that makes one access of `run` makes them all.
fn assign_duties(
    facts: &Facts,
    affinity: &Affinity,
    run: &[Numbered],
    duties: &mut FxHashMap<usize, Duty>,
) {
    let unaliased = facts.module.unaliased();
    let mut by_slice: FxHashMap<Root, Vec<Numbered>> = FxHashMap::default();
    for &(position, access) in run {
        match Vec::from_iter(facts.roots.of(access.args[0]))[..] {
            [root @ (Root::Param(param) | Root::Field(param, _))] if unaliased.contains(&param) => {
                by_slice.entry(root).or_default().push((position, access))
            }
            [] | [Root::Local(_)] => {}
            _ => return,
        }
    }
    for accesses in by_slice.values() {
        let (first, scalar) = (accesses[0].1, facts.defs.scalar(accesses[0].1.accessed()));
        let distance = |&(_, access): &Numbered| {
            let gap = affinity.form(access.args[0]).minus(&affinity.form(first.args[0]));
            let is_like = facts.defs.scalar(access.accessed()) == scalar
                && facts.shapes().of(access.args[0]) == Shape::Linear(WORD_BYTES);
            gap.fixed
                .as_constant()
                .filter(|_| is_like && gap.terms.is_empty() && gap.extensions.is_empty())
        };
        let Some(distances) = accesses.iter().map(distance).collect::<Option<Vec<i64>>>() else {
            continue;
        };
        let (start, size) =
            (distances.iter().fold(0, |a, &b| b.min(a)), i64::from(scalar.bits() / 8));
        let bytes: Vec<i64> =
            distances.iter().map(|distance| distance.wrapping_sub(start)).collect();
        let is_part = |byte: &i64| (0..WORD_BYTES).contains(byte) && byte % size == 0;
        if !matches!(scalar, Scalar::I8 | Scalar::I16) || !bytes.iter().all(is_part) {
            continue;
        }
        // Loads move up and stores move down, so no part may be touched again once it is stored.
        let mut stored = FxHashSet::default();
        let is_movable = accesses.iter().zip(&bytes).all(|(&(_, access), &byte)| {
            if access.op == Op::Store { stored.insert(byte) } else { !stored.contains(&byte) }
        });
        for op in [Op::Load, Op::Store].into_iter().filter(|_| is_movable) {
            let members: Vec<(usize, i64, Value)> = std::iter::zip(accesses, &bytes)
                .filter(|((_, access), _)| access.op == op)
                .map(|(&(position, access), &byte)| (position, byte, access.accessed()))
                .collect();
            let covered: FxHashSet<i64> = members.iter().map(|member| member.1).collect();
            if covered.len() as i64 * size != WORD_BYTES {
                continue;
            }
            let parts = members.iter().map(|&(_, byte, value)| (byte, value)).collect();
            duties.extend(members.iter().map(|member| (member.0, Duty::None)));
            match (op, members[0], members[members.len() - 1]) {
                (Op::Load, (position, byte, _), _) => {
                    duties.insert(position, Duty::Load(byte, parts))
                }
                (_, _, (position, byte, _)) => duties.insert(position, Duty::Store(byte, parts)),
            };
        }
    }
}
