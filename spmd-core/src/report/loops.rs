//! How each `foreach` and `launch` runs, and what it takes its carried variables for.

use super::marks::Marked;
use super::{Outcome, Remark, Study, Topic, spans, walk};
use crate::analysis::dependence::carried::Role;
use crate::decision::{Carried, Decision};
use crate::ir::{Binary, Block, Combine, Inst, Op, Schedule};
use crate::source::Span;

pub fn loops(outcome: &Outcome) -> Vec<Remark> {
    let (study, mut remarks) = (outcome.study, Vec::new());
    walk(&study.early, |inst| {
        let facts = match inst.op {
            op if op.is_launch() => vec![("tasks", "runs as tasks, on several threads".to_owned())],
            op if op.is_foreach() => foreach(outcome, inst.span),
            _ => return,
        };
        remarks.extend(
            facts.into_iter().map(|(kind, text)| Remark::new(Topic::Loop, kind, inst.span, text)),
        );
    });
    let text = "a plain loop in each lane, as it is inside another `foreach`";
    let nested = study.nested_loops().into_iter();
    remarks.extend(nested.map(|span| Remark::new(Topic::Loop, "nested", span, text)));
    remarks
}

fn foreach(outcome: &Outcome, span: Span) -> Vec<(&'static str, String)> {
    let (study, lanes) = (outcome.study, outcome.lowered.gang.lanes);
    let has = |test: fn(&Inst) -> bool| spans(&study.prepared, test).contains(&span);
    let has_plain_copy = has(|inst| {
        matches!(inst.op, Op::Loop(_)) && !inst.blocks[0].any(&mut |inner| inner.op.is_foreach())
    });
    let (has_gangs, decided) =
        (has(|inst| inst.op.is_foreach()), |it| study.has_decided(span, &it));
    let refills = has(|inst| matches!(inst.op, Op::For { schedule: Schedule::Whole, .. }));
    let facts = [
        (has_gangs, "gangs", &*format!("runs in gangs of {lanes} lanes")),
        (!has_gangs && has_plain_copy, "plain", "runs as a plain loop"),
        (!has_gangs && !has_plain_copy, "removed", "no loop is left of it"),
        (decided(Decision::Tiles), "tiles", "each gang takes a tile of the grid"),
        (refills, "refill", "lanes that leave the inner loop early take new iterations"),
        (decided(Decision::Searches), "search", "each gang first finds out whether a lane leaves"),
        (
            decided(Decision::TestsAhead),
            "test_ahead",
            "a test ahead of it shows iterations to be apart",
        ),
        (
            has_gangs && has_plain_copy,
            "fallback",
            "a scalar copy stands by, for very few iterations or a failed test",
        ),
    ];
    facts
        .iter()
        .filter(|(holds, ..)| *holds)
        .map(|&(_, kind, text)| (kind, text.to_owned()))
        .collect()
}

impl Study<'_> {
    /// Each `foreach` that became a plain loop inside another, and was not unrolled.
    pub(super) fn nested_loops(&self) -> Vec<Span> {
        let mut nested = Vec::new();
        let mut look_in = |block: &Block| {
            block.walk(&mut |inst| nested.extend(inst.op.is_foreach().then_some(inst.span)))
        };
        for (id, function) in self.inlined.functions.iter_enumerated() {
            match id == self.inlined.entry {
                true => function.body.walk(&mut |outer| {
                    outer.blocks.iter().filter(|_| outer.op.is_foreach()).for_each(&mut look_in)
                }),
                false => look_in(&function.body),
            }
        }
        let left = spans(&self.prepared, |inst| matches!(inst.op, Op::Loop(_)));
        nested.retain(|span| left.contains(span));
        nested
    }
}

/// Each remark is at the variable's declaration if that can be found, and else where it changes.
pub fn carried(study: &Study, marked: Option<&Marked>) -> Vec<Remark> {
    let mut variables = marked.map_or_default(|marked| marked.carried.clone());
    let launches = spans(&study.early, |inst| inst.op.is_launch());
    let entry = &study.prepared.functions[study.prepared.entry].names.decisions;
    let remarks = entry.iter().filter_map(|&(the_loop, ref decision)| {
        let &Decision::Carries(carried) = decision else { return None };
        // Variables that agree in all of this are carried in the same order in both.
        let key = (the_loop, carried.update, carried.scalar);
        let position = variables.iter().position(|(other, _)| *other == key);
        let variable = position.and_then(|position| variables.remove(position).1);
        let (kind, text) =
            describe(carried, if launches.contains(&the_loop) { "task" } else { "lane" });
        let remark = Remark::new(Topic::Carried, kind, variable.unwrap_or(carried.update), text);
        Some(Remark { notes: vec![(the_loop, "this loop carries it".to_owned())], ..remark })
    });
    remarks.collect()
}

fn describe(Carried { role, combine, .. }: Carried, worker: &str) -> (&'static str, String) {
    let name = operation(combine);
    match role {
        Role::Reduction => (
            "reduction",
            format!("reduction: each {worker} keeps its own {name} until the loop ends"),
        ),
        Role::Latest => ("latest", "only overwritten: the latest iteration wins".to_owned()),
        Role::Extremum(_) => {
            ("extremum", format!("{name}: each {worker} keeps its own, and ties fall as in order"))
        }
        Role::Follower(_) => ("follower", "set along with a minimum or maximum".to_owned()),
        Role::Scan => {
            ("scan", format!("scan: each {worker} needs the {name} that the earlier ones leave"))
        }
        Role::PerLane => {
            ("per_lane", "each lane keeps its own, as it did before the loop".to_owned())
        }
    }
}

fn operation(combine: Combine) -> &'static str {
    use Binary::*;
    match combine {
        Combine::Op(Add | FAdd | UAddSat) => "sum",
        Combine::Op(Mul | FMul) => "product",
        Combine::Op(UMin | SMin | FMin) => "minimum",
        Combine::Op(UMax | SMax | FMax) => "maximum",
        Combine::Op(And) => "`&`",
        Combine::Op(Or) => "`|`",
        Combine::Op(Xor) => "`^`",
        Combine::Keep(keep) if keep.seeks_least() => "minimum",
        Combine::Keep(_) => "maximum",
        Combine::Op(_) | Combine::Ignore => "value",
    }
}
