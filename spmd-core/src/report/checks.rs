//! What is left of each check that may panic.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Outcome, Remark, Topic, decisions, spans, walk};
use crate::decision::{Decision, Testing};
use crate::ir::Op;
use crate::source::Span;

const BOUNDS: &str = "bounds check";

pub fn checks(outcome: &Outcome, messages: &[&str]) -> Vec<Remark> {
    let is_check = |op| matches!(op, Op::Check(_));
    let mut testings: FxHashMap<Span, Vec<Testing>> = FxHashMap::default();
    for (span, decision) in decisions(&outcome.vectorised) {
        if let Decision::Check(testing) = decision {
            testings.entry(span).or_default().push(*testing);
        }
    }
    let in_gangs: FxHashSet<Span> = outcome.written_in_gangs(is_check).into_iter().collect();
    let left = spans(&outcome.lowered.module, |inst| is_check(inst.op));

    let (of_library, mut remarks) = (outcome.study.library_lookups(), Vec::new());
    walk(outcome.study.original, |inst| {
        let (Op::Check(site), span) = (inst.op, inst.span) else { return };
        let is_made = |testing| testings.get(&span).is_some_and(|made| made.contains(&testing));
        let name = name(messages.get(site.index()).unwrap_or(&""));
        let (kind, text) = match () {
            // The library makes many checks that its own arguments decide.
            _ if !left.contains(&span) && (name != BOUNDS || of_library.contains(&span)) => return,
            _ if !left.contains(&span) => ("removed", "removed"),
            _ if is_made(Testing::Lanes) => ("each_lane", "in each lane"),
            _ if is_made(Testing::Gang) => ("each_gang", "as one scalar test for each gang"),
            _ if in_gangs.contains(&span) => ("hoisted", "made once, ahead of the loop"),
            _ => ("scalar", "in scalar code"),
        };
        remarks.push(Remark::new(Topic::Check, kind, span, format!("{name} {text}")));
    });
    remarks
}

fn name(message: &str) -> &'static str {
    const OF_BOUNDS: [&str; 3] = ["index out of bounds", "out of range for slice", "slice index"];
    match message {
        _ if OF_BOUNDS.iter().any(|words| message.contains(words)) => BOUNDS,
        _ if message.starts_with("attempt to") => "check of the divisor",
        _ => "check",
    }
}
