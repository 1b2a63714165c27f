//! Whether two accesses can touch one place from two lanes of a gang, in the wrong order.
//!
//! In lockstep, all lanes make an access before any lane makes the next. That differs from running
//! in order only where a lane's access meets one that an *earlier* lane makes *later* in the code.

use super::access::Access;
use super::carried::Chain;
use super::gap::{Gap, Side};
use crate::analysis::{Affinity, Claim, Extent, LIMIT, Number, Polynomial};
use crate::ir::{Binary, Cast, Compare, Inst, Op, Value};
use crate::options::MAX_LANES;

/// A hazard is a pair of accesses of which `ahead` may come first in an iteration, one a write.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// Lockstep keeps their order if this holds ahead of the loop, which it does in sensible use.
    SafeIf(Claim),
    /// Each gang has to compare the addresses, unless this holds ahead of the loop.
    CheckUnless(Claim),
    /// Iterations this far apart always meet.
    Certain { distance: i64 },
}

pub const SAFE: Verdict = Verdict::SafeIf(Claim::TRUE);

pub struct Judge<'a> {
    pub affinity: &'a Affinity<'a>,
    pub foreach: &'a Inst,
    pub chains: &'a [Chain],
}

impl Judge<'_> {
    pub fn verdict(&self, ahead: &Access, behind: &Access) -> Verdict {
        if matches!((ahead.inst.op, behind.inst.op), (Op::Update(x), Op::Update(y)) if x == y) {
            return SAFE;
        }
        let side = |place| Side::new(self.affinity, place);
        let (Some(a), Some(b)) = (ahead.place.map(side), behind.place.map(side)) else {
            return Verdict::CheckUnless(Claim::FALSE);
        };
        let is_once = ahead.inner_loop.is_none() && behind.inner_loop.is_none();
        let gap = self.gap(&a, &b);
        if gap.are_other_fields() || is_once && a.pointer == b.pointer && self.is_one_to_one(&a) {
            return SAFE;
        }
        let exact = gap.is_exact();
        if let Some(distances) = self.constant_distances(&a, &b) {
            let only_overwrites = ahead.inst.op == Op::Store && behind.inst.op == Op::Store;
            return match distances.iter().min_by_key(|distance| distance.abs()) {
                Some(distance) if ahead.is_certain && behind.is_certain && !only_overwrites => {
                    Verdict::Certain { distance: distance.abs() }
                }
                _ if distances.iter().any(|&distance| distance > 0) || exact == Claim::FALSE => {
                    Verdict::CheckUnless(Claim::FALSE)
                }
                _ => Verdict::SafeIf(exact),
            };
        }
        let trails = if is_once { self.trails(&a, &b) } else { None };
        let moves_alike = gap.step().is_some();
        let is_expected =
            trails.is_some() || moves_alike && [&a, &b].iter().all(|side| self.is_orderly(side));
        match Claim::all([exact, trails.unwrap_or_else(|| self.apart(&gap))]) {
            claim @ Claim::Known(true) => Verdict::SafeIf(claim),
            claim if is_expected && claim != Claim::FALSE => Verdict::SafeIf(claim),
            claim => Verdict::CheckUnless(claim),
        }
    }

    /// Whether the two never overlap within one iteration.
    pub fn are_apart_in_iteration(&self, a: &Access, b: &Access) -> bool {
        let (Some((p, p_size)), Some((q, q_size))) = (a.place, b.place) else { return false };
        let sides = [(p, p_size), (q, q_size)].map(|place| Side::new(self.affinity, place));
        if self.gap(&sides[0], &sides[1]).are_other_fields() {
            return true;
        }
        let gap = self.affinity.form(p).minus(&self.affinity.form(q));
        let may_move = a.shares_loop(b) && !sides[0].form.terms.is_empty();
        let is_constant = gap.terms.is_empty() && gap.extensions.is_empty() && !may_move;
        let gap = gap.fixed.as_constant().map(|gap| self.affinity.wrapped(gap));
        is_constant && gap.is_some_and(|gap| gap >= q_size || gap <= -p_size)
    }

    fn gap<'s>(&'s self, a: &'s Side, b: &'s Side) -> Gap<'s> {
        Gap { affinity: self.affinity, a, b, counter: self.counter(), outer: &[] }
    }

    fn counter(&self) -> Value {
        self.foreach.blocks[0].params[0]
    }

    fn lane_step<'s>(&self, side: &'s Side) -> Option<&'s Polynomial> {
        side.form.terms.get(&self.counter())
    }

    /// The most iterations that lie between two lanes of a gang.
    fn widest_distance(&self) -> i64 {
        self.affinity.ranges.of(self.counter()).unsigned.max.min(i128::from(MAX_LANES) - 1) as i64
    }

    /// Whether its address is made only of counters and variables of loops, and not of data.
    fn is_orderly(&self, side: &Side) -> bool {
        side.form.terms.keys().all(|&atom| self.affinity.defs.expression(atom).is_none())
    }

    /// Whether its index is a narrow integer that differs in every lane, even if it wraps.
    fn is_one_to_one(&self, side: &Side) -> bool {
        let (base, mut offsets) = self.affinity.defs.offsets(side.pointer);
        offsets.retain(|offset| !self.affinity.is_fixed(offset.index));
        let &[offset] = offsets.as_slice() else { return false };
        let Some((Op::Cast(Cast::ZeroExtend | Cast::SignExtend), &[narrow])) =
            self.affinity.defs.expression(offset.index)
        else {
            return false;
        };
        let form = self.affinity.form(narrow);
        let step = form.terms.get(&self.counter()).and_then(Polynomial::as_constant);
        let modulus = 1 << self.affinity.defs.scalar(narrow).bits();
        let differs = |step: i64| {
            (1..=self.widest_distance()).all(|distance| step.wrapping_mul(distance) % modulus != 0)
        };
        let is_plain =
            form.terms.len() == 1 && form.extensions.is_empty() && self.affinity.is_fixed(base);
        is_plain && offset.stride.abs() >= side.size && step.is_some_and(differs)
    }

    /// If they are a constant apart, each number of iterations by which `a` meets an earlier `b`.
    fn constant_distances(&self, a: &Side, b: &Side) -> Option<Vec<i64>> {
        let gap = a.form.fixed.minus(&b.form.fixed).as_constant()?;
        let step = self
            .lane_step(a)
            .filter(|_| a.form.terms.len() == 1 && a.form.terms == b.form.terms)?
            .as_constant()?;
        let meets = |distance: i64| {
            let gap = gap.wrapping_add(step.wrapping_mul(distance));
            (1 - a.size..b.size).contains(&self.affinity.wrapped(gap))
        };
        let widest = self.widest_distance();
        Some((-widest..=widest).filter(|&distance| distance != 0 && meets(distance)).collect())
    }

    /// For a compaction in place: that `b`, whose index is a count, never overtakes `a`.
    fn trails(&self, a: &Side, b: &Side) -> Option<Claim> {
        let step = self.lane_step(a).filter(|_| a.form.terms.len() == 1)?.as_constant()?;
        let (&count, stride) =
            b.form.terms.first_key_value().filter(|_| b.form.terms.len() == 1)?;
        let (stride, chain) =
            (stride.as_constant()?, self.chains.iter().find(|chain| chain.param == count)?);
        let keeps_up = stride > 0
            && chain.growth(self.affinity)?.checked_mul(stride)? <= step
            && step >= b.size;
        let start = Number::unsigned(self.foreach.args[1 + chain.index]);
        let lead =
            self.affinity.number(&a.form.fixed.minus(&b.form.fixed)) - start.clone() * stride;
        let reach = Extent::stepping(step.into(), 0, Number::unsigned(self.foreach.args[0]));
        let limit = LIMIT.min(self.affinity.reach() / 2);
        let fits = [
            start.is(Compare::ULe, limit / stride.max(1)),
            lead.is(Compare::ULe, limit),
            reach.holds,
            if limit < LIMIT { reach.length.is(Compare::ULe, limit) } else { Claim::TRUE },
        ];
        // A narrower count is read as signed, and could seem to fall.
        let is_wide = self.affinity.defs.scalar(count).bits() >= self.affinity.usize.bits();
        (keeps_up && is_wide).then(|| Claim::all(fits))
    }

    /// That the two stay clear of each other within a gang.
    fn apart(&self, gap: &Gap) -> Claim {
        let widest = Number::Const(self.widest_distance());
        let iterations = Number::unsigned(self.foreach.args[0]);
        let exact = || {
            gap.is_clear(&iterations.with(Binary::USubSat, 1).with(Binary::UMin, widest.clone()))
        };
        Some(gap.is_clear(&widest)).filter(|claim| *claim == Claim::TRUE).unwrap_or_else(exact)
    }
}
