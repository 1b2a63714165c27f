//! The variables in which a probe keeps what it learns of shared memory, in place of storing there.

use std::collections::BTreeMap;

use super::plan::Plan;
use super::slicer::{Probe, Reread};
use crate::analysis::dependence::access::Access;
use crate::ir::{Binary, Builder, Cast, Compare, Op, Scalar, Value, Var};

/// The addresses from the first that an access has touched in this iteration, to just past the last.
#[derive(Clone, Copy)]
pub struct Span {
    pub start: Var,
    pub end: Var,
}

/// The last of the stores that are forwarded to a load.
struct Latest<'a> {
    reread: &'a Reread,
    is_made: Var,
    address: Var,
    value: Var,
}

pub struct Traces<'a> {
    usize: Scalar,
    rereads: &'a [Reread],
    /// By the position of the access.
    pub spans: BTreeMap<usize, Span>,
    latest: Vec<Latest<'a>>,
}

impl<'a> Traces<'a> {
    /// Starts the traces that `probe` needs, and the spans of the accesses in `compared`.
    pub fn new(b: &mut Builder, plan: &Plan, probe: &'a Probe, compared: &[usize]) -> Self {
        let (usize, rereads) = (plan.facts.module.usize, &probe.rereads[..]);
        let mut spans = BTreeMap::new();
        for &position in rereads.iter().flat_map(|reread| &reread.compared).chain(compared) {
            spans.entry(position).or_insert_with(|| Span {
                start: var_from(b, usize, u64::MAX),
                end: var_from(b, usize, 0),
            });
        }
        let latest = rereads.iter().filter(|reread| !reread.forwarded.is_empty()).map(|reread| {
            let loaded = b.ty(plan.accesses[reread.load].inst.accessed()).scalar;
            let [is_made, address] = [Scalar::Bool, usize].map(|scalar| var_from(b, scalar, 0));
            let (value, unset) = (b.var(loaded), b.value(Op::Arbitrary, &[], loaded));
            b.set(value, unset);
            Latest { reread, is_made, address, value }
        });
        Traces { usize, rereads, spans, latest: latest.collect() }
    }

    pub fn note_access(&self, b: &mut Builder, access: &Access) {
        if let Some(span) = self.spans.get(&access.position) {
            let [start, end] = self.bounds(b, access);
            for (var, op, bound) in
                [(span.start, Binary::UMin, start), (span.end, Binary::UMax, end)]
            {
                let so_far = b.get(var);
                let extended = b.binary(op, so_far, bound);
                b.set(var, extended);
            }
        }
        for latest in &self.latest {
            if latest.reread.forwarded.contains(&access.position) {
                let (made, [address, _]) = (b.constant(Scalar::Bool, 1), self.bounds(b, access));
                b.set(latest.is_made, made);
                b.set(latest.address, address);
                b.set(latest.value, access.inst.accessed());
            }
        }
    }

    /// Appends a load that gives what the body's would, or else stops the gang.
    pub fn load(&self, b: &mut Builder, access: &Access) {
        let (load, position) = (access.inst, access.position);
        let Some(reread) = self.rereads.iter().find(|reread| reread.load == position) else {
            return b.push(load.clone());
        };
        let [start, end] = self.bounds(b, access);
        let mut value = b.value(Op::Load, &load.args, b.ty(load.results[0]));
        let mut is_known = b.constant(Scalar::Bool, 0);
        if let Some(latest) = self.latest.iter().find(|latest| latest.reread.load == position) {
            is_known = if reread.has_rounds {
                // No place has the address 0, with which the variable starts.
                let address = b.get(latest.address);
                b.compare(Compare::Eq, address, start)
            } else {
                b.get(latest.is_made)
            };
            let stored = b.get(latest.value);
            value = b.select(is_known, stored, value);
        }
        for store in &reread.compared {
            let (first, past_last) = (b.get(self.spans[store].start), b.get(self.spans[store].end));
            let is_before = b.compare(Compare::ULe, end, first);
            let is_after = b.compare(Compare::ULe, past_last, start);
            let mut is_clear = b.binary(Binary::Or, is_before, is_after);
            if reread.forwarded.contains(store) {
                is_clear = b.binary(Binary::Or, is_clear, is_known);
            }
            b.effect(Op::Stop, &[is_clear]);
        }
        b.redefine(load.results[0], value);
    }

    fn bounds(&self, b: &mut Builder, access: &Access) -> [Value; 2] {
        let (pointer, size) = access.place.expect("calls are not compared");
        let start = b.cast(Cast::Address, pointer, self.usize);
        [start, b.binary_const(Binary::Add, start, size.cast_unsigned())]
    }
}

fn var_from(b: &mut Builder, scalar: Scalar, bits: u64) -> Var {
    let (var, start) = (b.var(scalar), b.constant(scalar, bits));
    b.set(var, start);
    var
}
