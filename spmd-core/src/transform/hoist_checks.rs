//! Replaces the checks that a `foreach` is sure to make, on affine indices, with one test ahead of it.
//!
//! If that test fails, some iteration is going to panic, or an index wraps. A plain loop with all
//! its checks then runs instead, and does just what scalar Rust does. The same test bounds the
//! lengths of slices that are indexed by data, which lets `narrow` make those indices 32 bits.

use rustc_hash::{FxHashMap, FxHashSet};

use super::loops::with_fallback;
use crate::analysis::{Affine, Affinity, BreakEven, Claim, Def, Facts, LIMIT, Number};
use crate::ir::{Binary, Block, Builder, Compare, Feature, Inst, Op, Scalar, Value};

/// Short enough for 32-bit indices, with room to add a small constant to them.
const LONGEST_TABLE: i64 = (1 << 31) - (1 << 16);

/// With `spares_short`, the plain loop also runs where there are too few iterations for a gang to pay.
pub fn hoist_checks(facts: &Facts, b: &mut Builder, foreach: Inst, spares_short: bool) {
    let affinity = facts.affinity(&foreach);
    let mut hoister = Hoister {
        affinity: &affinity,
        claims: Vec::new(),
        passed: FxHashSet::default(),
        widened: FxHashMap::default(),
    };
    // Lane-aware code has no plain loop.
    if facts.is_lane_aware(&foreach) {
        return b.push(foreach);
    }
    // A search may well end before the iteration that would fail.
    if !foreach.may_escape() {
        hoister.block(&foreach.blocks[0]);
    }
    let Hoister { mut claims, passed, widened, .. } = hoister;
    claims.extend(short_tables(facts, &affinity, &foreach));
    claims.extend(short_counts(facts, &affinity, &foreach));
    if spares_short {
        let has_plain_loop = claims.iter().any(|claim| *claim != Claim::TRUE);
        claims.extend(is_long_enough(facts, b, &foreach, has_plain_loop));
    }
    if claims.is_empty() {
        return b.push(foreach);
    }
    let usize = facts.module.usize;
    let mut drop_checks = |b: &mut Builder, inst: Inst| match inst
        .results
        .first()
        .and_then(|result| widened.get(result))
    {
        Some(number) => {
            let wide = number.emit(b, usize);
            b.redefine(inst.results[0], wide);
        }
        None if matches!(inst.op, Op::Check(_)) && passed.contains(&inst.args[0]) => {}
        None => b.push(inst),
    };
    let holds = Claim::all(claims).emit(b, usize);
    with_fallback(b, holds, foreach, |b, mut fast| {
        fast.blocks[0].rewrite(b, &mut drop_checks);
        b.append(fast)
    });
}

/// That a row has enough iterations.
fn is_long_enough(
    facts: &Facts,
    b: &mut Builder,
    foreach: &Inst,
    has_plain_loop: bool,
) -> Option<Claim> {
    let BreakEven { with_cheap_masks, otherwise } =
        BreakEven::of(&facts.defs, facts.shapes(), foreach, has_plain_loop);
    let points = Number::unsigned(*foreach.controls().last()?);
    (otherwise > 1).then(|| {
        let masks_are_cheap = b.value(Op::Has(Feature::CheapMasks), &[], Scalar::Bool);
        let reaches = |count: u64| match count {
            0 | 1 => Claim::TRUE,
            _ => Number::Const(count.cast_signed()).is(Compare::ULe, points.clone()),
        };
        let even_so = Claim::any([Claim::Value(masks_are_cheap), reaches(otherwise)]);
        Claim::all([reaches(with_cheap_masks), even_so])
    })
}

/// That 32 bits do for the counter of each inner loop that lanes keep, as in `nearest = k`.
fn short_counts(facts: &Facts, affinity: &Affinity, foreach: &Inst) -> Vec<Claim> {
    let mut claims = Vec::new();
    foreach.blocks[0].walk(&mut |inst| {
        let kept = inst
            .args
            .iter()
            .filter(|_| inst.op == Op::Select && !facts.shapes().is_uniform(inst.args[0]));
        for &value in kept {
            if let Def::Counter(inner, 0) = facts.defs.def(value)
                && inner.label() != foreach.label()
                && affinity.is_fixed(inner.args[0])
                && facts.defs.scalar(value) == Scalar::I64
                && facts.ranges().of(value).unsigned.max > LONGEST_TABLE.into()
            {
                claims.push(Number::unsigned(inner.args[0]).is(Compare::ULe, LONGEST_TABLE));
            }
        }
    });
    claims
}

/// That 32-bit indices do for the slices that the loop looks things up in. With a slice too long
/// for that, lookups wait for memory, and a plain loop is no slower.
fn short_tables(facts: &Facts, affinity: &Affinity, foreach: &Inst) -> Vec<Claim> {
    let (mut lengths, mut claims) = (FxHashMap::default(), Vec::new());
    foreach.blocks[0].walk(&mut |inst| match (inst.op, inst.args.as_slice()) {
        (Op::Compare(Compare::ULt), &[index, length]) if affinity.is_fixed(length) => {
            _ = lengths.insert(index, length)
        }
        (Op::Offset { stride }, &[_, index]) if stride > 0 && lengths.contains_key(&index) => {
            let most = LONGEST_TABLE / (stride >> stride.trailing_zeros().min(3));
            let is_data = |atom: &Value| {
                !foreach.blocks[0].params.contains(atom) && !facts.shapes().is_uniform(*atom)
            };
            if facts.ranges().of_argument(inst.results[0], 1).unsigned.max > most.into()
                && affinity.form(index).terms.keys().any(is_data)
            {
                claims.push(Number::unsigned(lengths[&index]).is(Compare::ULe, most));
            }
        }
        _ => {}
    });
    claims
}

struct Hoister<'a> {
    affinity: &'a Affinity<'a>,
    claims: Vec<Claim>,
    /// The conditions that the claims make true throughout the loop.
    passed: FxHashSet<Value>,
    /// The extensions that the claims keep from wrapping, computed in the wide type.
    widened: FxHashMap<Value, Number>,
}

impl Hoister<'_> {
    fn block(&mut self, block: &Block) {
        for inst in &block.insts {
            match inst.op {
                Op::Check(_) => self.check(inst.args[0]),
                Op::Scope(_) => self.block(&inst.blocks[0]),
                Op::For { .. }
                    if self.affinity.is_regular(inst.blocks[0].params[0]) && !inst.may_escape() =>
                {
                    self.block(&inst.blocks[0]);
                }
                _ => {}
            }
            if inst.may_escape() {
                return;
            }
        }
    }

    fn check(&mut self, ok: Value) {
        let mut extensions = Vec::new();
        let Some(claim) = self.claim(ok, &mut extensions, 0) else { return };
        self.claims.push(claim);
        self.passed.insert(ok);
        let affinity = self.affinity;
        self.widened.extend(
            extensions.into_iter().map(|value| (value, affinity.value_of(&affinity.form(value)))),
        );
    }

    /// What makes `condition` hold in every iteration, and fails only if it fails in some.
    fn claim(&self, condition: Value, extensions: &mut Vec<Value>, depth: usize) -> Option<Claim> {
        let affinity = self.affinity;
        if affinity.is_fixed(condition) {
            return Some(Claim::Value(condition));
        }
        match affinity.defs.expression(condition)? {
            (Op::Binary(Binary::And), &[x, y]) if depth < 2 => Some(Claim::all([
                self.claim(x, extensions, depth + 1)?,
                self.claim(y, extensions, depth + 1)?,
            ])),
            (Op::Compare(op @ (Compare::ULt | Compare::ULe)), &[x, y])
                if [Scalar::I64, affinity.usize].contains(&affinity.defs.scalar(x)) =>
            {
                let index = affinity.form(x);
                let room = affinity.form(y).minus(&index).shifted(-i64::from(op == Compare::ULt));
                if !self.is_exact(&index) || !self.is_exact(&room) {
                    let last = self.last_of_rising(x, 0).filter(|_| affinity.is_fixed(y))?;
                    return Some(last.is(op, Number::unsigned(y)));
                }
                extensions.extend(&room.extensions);
                let (exact, index, room) = (
                    affinity.holds(&room, None),
                    affinity.extent(&index, None),
                    affinity.extent(&room, None),
                );
                // Neither the index nor the room that it leaves is negative, so their sum does not wrap.
                let scalar = affinity.defs.scalar(x);
                let starts = [
                    // In a narrower type than that of the claims, it also has to fit.
                    match scalar {
                        Scalar::I64 => Claim::TRUE,
                        _ => (index.last() + room.last()).is(Compare::ULt, scalar.ones() as i64),
                    },
                    index.first.is(Compare::ULe, LIMIT),
                    Number::Const(0).is(Compare::SLe, room.first),
                ];
                Some(Claim::all([exact, index.holds, room.holds].into_iter().chain(starts)))
                    .filter(|claim| *claim != Claim::FALSE)
            }
            _ => None,
        }
    }

    /// The last and greatest value of an index such as `row + x / 2`, which never falls.
    fn last_of_rising(&self, index: Value, depth: usize) -> Option<Number> {
        let Affinity { defs, .. } = *self.affinity;
        if self.affinity.is_fixed(index) {
            let is_subtracted = defs.signed_constant(index).is_some_and(|number| number < 0);
            return (!is_subtracted).then(|| Number::unsigned(index));
        }
        let last = |part| (depth < 3).then(|| self.last_of_rising(part, depth + 1))?;
        match (defs.def(index), defs.expression(index)) {
            (Def::Counter(inst, dim), _) if self.affinity.is_regular(index) => {
                Some(Number::unsigned(inst.args[dim]).with(Binary::USubSat, 1))
            }
            (_, Some((Op::Binary(Binary::Add), &[x, y]))) => {
                Some(last(x)?.with(Binary::UAddSat, last(y)?))
            }
            (_, Some((Op::Binary(op @ (Binary::LShr | Binary::UDiv)), &[x, y]))) => {
                let by = defs.signed_constant(y).filter(|by| (1..64).contains(by))?;
                Some(last(x)?.with(op, by))
            }
            _ => None,
        }
    }

    /// Whether a form reaches both ends of its extent. Types under 32 bits are often meant to wrap.
    fn is_exact(&self, form: &Affine) -> bool {
        let Affinity { defs, .. } = *self.affinity;
        let is_regular =
            |form: &Affine| form.terms.keys().all(|&atom| self.affinity.is_regular(atom));
        let is_from_wide = |&extension: &Value| {
            defs.expression(extension).is_some_and(|(_, args)| defs.scalar(args[0]).bits() >= 32)
                && is_regular(&self.affinity.form(extension))
        };
        is_regular(form) && form.extensions.iter().all(is_from_wide)
    }
}
