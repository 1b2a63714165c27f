//! The slow code that is left after optimisation, each with a way out.

use super::{Outcome, decisions, spans};
use crate::decision::{Access, Decision, Form, Scattering, Turn};
use crate::diagnostic::Diagnostic;
use crate::ir::{Op, Scalar};
use crate::isa::Isa;
use crate::options::{Lint, Target};
use crate::source::Span;

/// A helper may have hundreds of calls.
const MAX_NOTES: usize = 4;

#[derive(Clone, Debug, PartialEq)]
pub struct Warning {
    pub lint: Lint,
    pub diagnostic: Diagnostic,
    /// The targets on which it holds.
    pub targets: Vec<Target>,
}

/// Makes one warning of those that say the same of one place, for one target or for several.
pub fn merge_warnings(warnings: impl IntoIterator<Item = Warning>) -> Vec<Warning> {
    let mut merged: Vec<Warning> = Vec::new();
    let key = |warning: &Warning| {
        (warning.diagnostic.span, warning.lint, warning.diagnostic.message.clone())
    };
    let mut sorted = Vec::from_iter(warnings);
    sorted.sort_by_cached_key(key);
    for warning in sorted {
        let Some(known) = merged.last_mut().filter(|known| key(known) == key(&warning)) else {
            merged.push(warning);
            continue;
        };
        for note in warning.diagnostic.notes {
            let notes = &mut known.diagnostic.notes;
            notes.extend((notes.len() < MAX_NOTES && !notes.contains(&note)).then_some(note));
        }
        known.targets.extend(warning.targets);
        known.targets.sort_unstable();
        known.targets.dedup();
    }
    merged
}

impl Outcome<'_> {
    pub fn warnings(&self) -> Vec<Warning> {
        let (tiled, of_library) = (self.scattered_by_tiles(), self.study.library_lookups());
        let accesses = self.accesses().into_iter().filter_map(|(span, access)| match access.form {
            // The compiler pays this price on purpose, or the user has asked for it.
            Form::Scattered(_) if tiled.contains(&span) => None,
            Form::Scattered(Scattering::Table) if of_library.contains(&span) => None,
            Form::Scattered(why) => Some(scattered(span, access, why, self.isa)),
            _ => self.narrow_store(span, access),
        });
        let divisions =
            spans(&self.vectorised, |inst| matches!(inst.op, Op::Binary(op) if op.divides()));
        let decided = decisions(&self.study.prepared).chain(decisions(&self.vectorised));
        let decided = decided.filter_map(|(span, decision)| match *decision {
            Decision::StaysPlain => Some(plain_loop(span)),
            Decision::Compares { other, may_skip } => Some(dependence_check(span, other, may_skip)),
            Decision::DividesByLanes(scalar) if divisions.contains(&span) => {
                Some(varying_divisor(span, scalar))
            }
            Decision::TakesTurns(turn) => Some(turns(span, turn)),
            _ => None,
        });
        let nested = self.study.nested_loops().into_iter().map(nested_foreach);
        let warning = |(lint, diagnostic)| Warning {
            lint,
            diagnostic: self.with_call(diagnostic),
            targets: vec![self.isa.target],
        };
        merge_warnings(accesses.chain(decided).chain(nested).map(warning))
    }

    /// A helper may be slow in only some of its calls, or be in a crate that the user cannot change.
    fn with_call(&self, diagnostic: Diagnostic) -> Diagnostic {
        let call = |span: Span| span.call().map(|id| self.vectorised.sources.call(id));
        match std::iter::successors(call(diagnostic.span), |inner| call(inner.site)).last() {
            Some(outermost) => {
                diagnostic.note(outermost.site, format!("in this call of `{}`", outermost.callee))
            }
            None => diagnostic,
        }
    }

    /// A store that goes lane by lane because of its elements' size. Where the target could do no
    /// better with any size, the source is not at fault.
    fn narrow_store(&self, span: Span, access: Access) -> Option<(Lint, Diagnostic)> {
        let (isa, gang) = (self.isa, self.lowered.gang);
        let (message, help) = match access.form {
            Form::Packed { in_register: false }
                if access.element.bits() < 32
                    && isa.packs(Scalar::I32, (isa.vector_bits / 32) as u16) =>
            {
                (
                    "lanes take turns to pack these narrow elements",
                    "pack elements of 32 bits or more",
                )
            }
            // Such a loop masks every gang, though nearly all have every lane on.
            _ if gang.masks_last => return None,
            _ if self.stores_in_turn(access) && isa.masks_accesses_to(Scalar::I32) => (
                "lanes take turns to store these narrow elements, unless all of them do",
                "store in every lane, as in `out[i] = if keep { x } else { out[i] }`",
            ),
            _ => return None,
        };
        Some((Lint::LaneByLane, Diagnostic::new(span, message).help(help)))
    }
}

fn scattered(span: Span, access: Access, why: Scattering, isa: Isa) -> (Lint, Diagnostic) {
    let (lint, verb) =
        if access.stores { (Lint::Scatter, "store") } else { (Lint::Gather, "load") };
    let (reason, help) = match why {
        Scattering::Stride(bytes) => (
            format!("its lanes are {} bytes apart", bytes.unsigned_abs()),
            "give this field or column a slice of its own, so that neighbouring iterations take neighbouring elements",
        ),
        Scattering::Formula => (
            "its index does not rise by a constant from one iteration to the next".to_owned(),
            "if a part of the index rises by 1, as `x` does in `a[y * w + x]`, let the `foreach` count that; split a range that wraps in two",
        ),
        Scattering::Data if access.stores => (
            "its index depends on data".to_owned(),
            "loop over the outputs and look the inputs up, as gathers cost less; or store at a count, as in `out[n] = x; n += 1`",
        ),
        Scattering::Data => (
            "its index depends on data".to_owned(),
            "put the data in this order beforehand, make a small table a `const`, or keep what is read together in one element",
        ),
        Scattering::Local => (
            "lanes index this array differently".to_owned(),
            "make it a `const` if it is one; else go through it with a uniform index, and pick with an `if`",
        ),
        Scattering::Table if isa.table_registers == 0 => (
            "the target cannot look up a table in registers".to_owned(),
            "compute the value, or choose it with a `match`",
        ),
        Scattering::Table => (
            "the table does not fit in registers, or has several varying indices".to_owned(),
            "make the table smaller or its entries narrower, flatten it, or compute the value",
        ),
    };
    let message = format!("this {verb} is a {}: {reason}", lint.name());
    (lint, Diagnostic::new(span, message).help(help))
}

fn turns(span: Span, turn: Turn) -> (Lint, Diagnostic) {
    let (message, help) = match turn {
        Turn::Update => (
            "lanes take turns to update this element, as they may collide",
            "with few elements, keep a sum for each in a variable; or loop over the elements, and gather what each one gets",
        ),
        Turn::Atomic => (
            "lanes take turns at this atomic operation",
            "accumulate in a variable, and make one atomic operation after the loop",
        ),
        Turn::Print => {
            ("lanes take turns to print", "print under a rare condition, or after the loop")
        }
        Turn::Fma => (
            "each lane calls `fma`, as the target cannot fuse `f64`s",
            "write `a * b + c`, with `float = \"contract\"` to fuse where that is one instruction",
        ),
        Turn::Prefetch => {
            ("lanes take turns to prefetch", "keep it only if a timing shows that it pays")
        }
    };
    (Lint::LaneByLane, Diagnostic::new(span, message).help(help))
}

fn plain_loop(span: Span) -> (Lint, Diagnostic) {
    let message =
        "this `foreach` runs as a plain loop, as its iterations cannot be shown to be apart";
    let help = "write to a slice that the loop does not read, or use `foreach_independent` if iterations never meet";
    (Lint::LaneByLane, Diagnostic::new(span, message).help(help))
}

fn dependence_check(span: Span, other: Span, may_skip: bool) -> (Lint, Diagnostic) {
    let message = "each gang checks at run time whether this store meets another access";
    let unless = if may_skip { ", unless a test ahead of the loop rules that out" } else { "" };
    let warning = Diagnostic::new(span, format!("{message}{unless}")).help(
        "write to a slice that the loop does not read, or use `foreach_independent` if iterations never meet",
    );
    let note = "this is the other access";
    (Lint::DependenceCheck, if other == span { warning } else { warning.note(other, note) })
}

fn varying_divisor(span: Span, scalar: Scalar) -> (Lint, Diagnostic) {
    let cost = match scalar {
        Scalar::I64 => "a division of floats, or one for each lane past 32 bits",
        _ => "a division of floats",
    };
    let warning = Diagnostic::new(span, format!("this divisor varies by lane, which takes {cost}"));
    let help = "a uniform divisor becomes a multiplication; for powers of two, shift or mask";
    (Lint::VaryingDivisor, warning.help(help))
}

fn nested_foreach(span: Span) -> (Lint, Diagnostic) {
    let message = "this `foreach` is inside another, so it is a plain loop in each lane";
    let help = "make one of the two a plain `for`, and keep `foreach` for the one whose iterations take neighbouring elements";
    (Lint::NestedForeach, Diagnostic::new(span, message).help(help))
}
