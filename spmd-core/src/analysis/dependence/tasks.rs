//! Whether the tasks of a `launch` keep to memory of their own.

use rustc_hash::FxHashSet;

use super::access::{Access, shared_accesses};
use super::gap::{Gap, Side};
use super::writers::MAX_PAIRS;
use crate::analysis::bound::range_end;
use crate::analysis::{Affinity, Claim, Def, Facts, Number};
use crate::diagnostic::Diagnostic;
use crate::ir::{Binary, Compare, Inst, Op, Value};

/// An index that may be any of more numbers than this is data, and not a place in a task's part.
const MAX_CHOICES: i64 = 1 << 16;

/// What has to hold ahead of a `launch`, so that no two of its iterations race.
pub fn race_freedom(facts: &Facts, launch: &Inst) -> Result<Claim, Vec<Diagnostic>> {
    let affinity = facts.affinity(launch);
    let accesses = shared_accesses(facts, &affinity, launch);
    let dimensions: Vec<Dimension> =
        (0..launch.op.dims()).map(|dim| Dimension::new(facts, launch, dim)).collect();
    let (mut claims, mut errors) = (Vec::new(), Vec::new());
    let writes = || accesses.iter().filter(|access| access.writes);
    let mut pairs =
        writes().flat_map(|write| accesses.iter().filter(|other| other.may_alias(write)));
    let others = if pairs.nth(MAX_PAIRS).is_none() { &accesses[..] } else { &[] };
    claims.push(Claim::Known(others.len() == accesses.len()));
    for write in writes() {
        let mut is_apart = |other: &Access| {
            let both_ways = |dimension: &Dimension| {
                [dimension.apart(write, other), dimension.apart(other, write)]
            };
            claims.push(Claim::all(dimensions.iter().flat_map(both_ways)));
            claims.last() != Some(&Claim::FALSE)
        };
        if !is_apart(write) {
            errors.push(race(write, None));
        } else if let Some(other) =
            others.iter().find(|other| other.may_alias(write) && !is_apart(other))
        {
            errors.push(race(write, Some(other)));
        }
    }
    errors.dedup_by_key(|error| error.span);
    if errors.is_empty() { Ok(Claim::all(claims)) } else { Err(errors) }
}

/// The pairs of tasks that first differ in one dimension.
struct Dimension<'a> {
    counter: Value,
    outer: &'a [Value],
    widest: Number,
    /// A tile at the edge is cut short, which its coordinates' forms do not show but their bounds do.
    /// So addresses are seen three ways: in full, with the coordinates across this dimension as
    /// atoms, and with all coordinates as atoms.
    views: [Affinity<'a>; 3],
}

impl<'a> Dimension<'a> {
    fn new(facts: &'a Facts, launch: &'a Inst, dim: usize) -> Self {
        let (counters, full) = (&launch.blocks[0].params, facts.affinity(launch));
        let all = bounded_coordinates(&full, launch);
        let across = all
            .iter()
            .copied()
            .filter(|&value| !full.form(value).terms.contains_key(&counters[dim]))
            .collect();
        let count = facts
            .defs
            .constant(launch.args[dim])
            .map_or(Number::unsigned(launch.args[dim]), |count| count.cast_signed().into());
        Dimension {
            counter: counters[dim],
            outer: &counters[..dim],
            widest: count.with(Binary::USubSat, 1),
            views: [
                full,
                facts.affinity(launch).with_atoms(across),
                facts.affinity(launch).with_atoms(all),
            ],
        }
    }

    fn apart(&self, a: &Access, b: &Access) -> Claim {
        let (Some(a), Some(b)) = (a.place, b.place) else { return Claim::FALSE };
        let sides = self.views.each_ref().map(|view| [a, b].map(|place| Side::new(view, place)));
        let [full, across, all] = std::array::from_fn(|view| Gap {
            affinity: &self.views[view],
            a: &sides[view][0],
            b: &sides[view][1],
            counter: self.counter,
            outer: self.outer,
        });
        if full.are_other_fields() || self.widest.constant() == Some(0) {
            return Claim::TRUE;
        }
        let Some(step) = full.step().filter(|_| is_bounded(&full)) else { return Claim::FALSE };
        let steps_between = full.fixed().quotient(step);
        if steps_between.as_constant().is_some_and(|steps| steps != 0)
            && steps_between.times(step) == full.fixed()
        {
            return Claim::FALSE;
        }
        // Both views have to agree on what the rows are, for their columns to be the same number.
        let rows =
            across.rows().into_iter().filter(|row| across.row_counts(row) == all.row_counts(row));
        let side_by_side = rows.map(|row| {
            let columns = |gap: &Gap| gap.columns(Some(row), &self.widest);
            Claim::all([across.to_one_side(&columns(&across)), all.within_row(row, columns(&all))])
        });
        let by_bounds = Claim::any(side_by_side.chain([across.is_clear(&self.widest)]));
        Claim::any([
            Claim::all([full.is_exact(), full.is_clear(&self.widest)]),
            Claim::all([across.is_exact(), all.is_exact(), by_bounds]),
        ])
    }
}

/// The sums in a `launch` that have a bound of their own, other than a slice's length.
fn bounded_coordinates(affinity: &Affinity, launch: &Inst) -> FxHashSet<Value> {
    let (mut bounded, mut indices) = (FxHashSet::default(), FxHashSet::default());
    launch.blocks[0].walk(&mut |inst| match (inst.op, inst.args.as_slice()) {
        (Op::Binary(Binary::Add), _) if range_end(affinity.defs, inst.results[0]).is_some() => {
            bounded.extend(&inst.results)
        }
        (Op::Compare(Compare::ULt), &[x, y]) | (Op::Compare(Compare::ULe), &[y, x])
            if affinity.is_fixed(y) =>
        {
            bounded.extend([x])
        }
        (Op::Offset { .. }, &[_, index]) => indices.extend([index]),
        _ => {}
    });
    &bounded - &indices
}

fn is_bounded(gap: &Gap) -> bool {
    [gap.a, gap.b].iter().all(|side| {
        side.form.terms.keys().all(|&atom| {
            let (_, choices) = gap.affinity.atom_extent(atom, Some(side.pointer));
            matches!(gap.affinity.defs.def(atom), Def::Counter(..))
                || choices.constant().is_none_or(|choices| (0..MAX_CHOICES).contains(&choices))
        })
    })
}

fn race(write: &Access, other: Option<&Access>) -> Diagnostic {
    let verb = if other.is_none_or(|other| other.writes) { "write" } else { "read" };
    let error = Diagnostic::new(
        write.inst.span,
        format!("this writes memory that another task may also {verb}"),
    );
    let error = other.into_iter().fold(error, |error, other| {
        error.note(other.inst.span, format!("the other task may {verb} it here"))
    });
    error.help("give each task its own part with `launch(out.chunks_mut(n))`, index by the task's own range, or use an atomic")
}
