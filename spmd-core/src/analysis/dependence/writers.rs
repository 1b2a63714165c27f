//! An index of a loop's writes, so that a long body need not have all its pairs of accesses judged.

use std::collections::BTreeMap;

use super::access::Access;
use crate::analysis::{Affinity, Polynomial, RootSet};
use crate::ir::{Inst, Value};
use crate::options::MAX_LANES;

/// The most pairs that are judged in one loop. With more it runs in order: the tests would take too
/// long to make, and often to run.
pub const MAX_PAIRS: usize = 1 << 15;
/// The most bytes that one access touches.
const WIDEST: i64 = 8;

/// Addresses that move alike with the counter, by a constant step, and are a constant apart.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Family {
    step: i64,
    base: Polynomial,
}

/// The positions of some writes, by their offset modulo the step and then their offset.
type Members = BTreeMap<(i64, i64), Vec<usize>>;

pub struct Writers<'a> {
    affinity: &'a Affinity<'a>,
    counter: Value,
    groups: BTreeMap<RootSet, BTreeMap<Option<Family>, Members>>,
}

impl<'a> Writers<'a> {
    pub fn new<'b>(
        affinity: &'a Affinity,
        foreach: &Inst,
        accesses: impl IntoIterator<Item = &'b Access<'b>>,
    ) -> Self {
        let counter = foreach.blocks[0].params[0];
        let mut writers = Writers { affinity, counter, groups: BTreeMap::new() };
        for write in accesses.into_iter().filter(|access| access.writes) {
            let (family, offset) = writers.family(write).unzip();
            let key =
                family.as_ref().zip(offset).map(|(family, at)| (at.rem_euclid(family.step), at));
            let families = writers.groups.entry(write.roots.clone()).or_default();
            families
                .entry(family)
                .or_default()
                .entry(key.unwrap_or_default())
                .or_default()
                .push(write.position);
        }
        writers
    }

    /// The positions of the writes that may overlap `access` in its own lane or another of the gang.
    pub fn near<'s>(&'s self, access: &'s Access) -> impl Iterator<Item = usize> + 's {
        let own = self.family(access);
        let aliased = self.groups.iter().filter(|(roots, _)| !roots.is_disjoint(&access.roots));
        aliased.flat_map(|(_, families)| families).flat_map(move |(family, members)| {
            let windows = match &own {
                Some((own, offset)) if Some(own) == family.as_ref() => own.windows(*offset),
                _ => vec![[(i64::MIN, 0), (i64::MAX, 0)]],
            };
            let within = |[first, last]: [(i64, i64); 2]| members.range(first..=last);
            windows.into_iter().flat_map(within).flat_map(|(_, positions)| positions).copied()
        })
    }

    fn family(&self, access: &Access) -> Option<(Family, i64)> {
        let form = self.affinity.form(access.place?.0);
        let is_plain = form.terms.len() == 1 && form.extensions.is_empty();
        let step = form.terms.get(&self.counter).filter(|_| is_plain)?.as_constant()?;
        let offset = form.fixed.constant_term();
        let base = form.fixed.minus(&Polynomial::constant(offset));
        let limit = self.affinity.reach() / (2 * i64::from(MAX_LANES));
        let is_small = [step, offset].iter().all(|number| (-limit..limit).contains(number));
        is_small.then_some((Family { step, base }, offset))
    }
}

impl Family {
    /// The first and last keys of the members that may meet an access at `offset`.
    fn windows(&self, offset: i64) -> Vec<[(i64, i64); 2]> {
        let reach = self.step.abs() * i64::from(MAX_LANES) + WIDEST;
        let starts = (offset - WIDEST + 1..offset + WIDEST).take(self.step.unsigned_abs() as usize);
        let columns = starts.map(|start| start.rem_euclid(self.step));
        columns.map(|column| [(column, offset - reach), (column, offset + reach)]).collect()
    }
}
