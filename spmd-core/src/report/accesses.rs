//! What each load and store became.

use rustc_hash::FxHashSet;

use super::{Outcome, Remark, Topic, decisions, spans};
use crate::analysis::{Facts, is_gather};
use crate::decision::{Access, Decision, Form, Scattering, Turn};
use crate::ir::Op;
use crate::source::Span;
use crate::transform::{nest_dimensions, simplify};

pub fn accesses(outcome: &Outcome) -> Vec<Remark> {
    let remark = |span, (kind, text): (_, String)| Remark::new(Topic::Access, kind, span, text);
    let (made, tiled) = (outcome.accesses(), outcome.scattered_by_tiles());
    let gathers = spans(&outcome.lowered.module, |inst| matches!(inst.op, Op::Gather { .. }));
    let (of_library, mut remarks) = (outcome.study.library_lookups(), Vec::new());
    for &(span, access) in made.iter().filter(|(_, access)| access.form != Form::Scalar) {
        let (kind, mut text) = describe(outcome, access, gathers.contains(&span));
        if matches!(access.form, Form::Scattered(_)) && tiled.contains(&span) {
            text += ", as the gang is a tile";
        }
        if matches!(access.form, Form::Lookup | Form::Scattered(Scattering::Table))
            && of_library.contains(&span)
        {
            text += ", from a table of the library's";
        }
        remarks.push(remark(span, (kind, text)));
    }
    for (span, decision) in decisions(&outcome.vectorised) {
        let text = match decision {
            Decision::TakesTurns(Turn::Update) => "updated one lane at a time",
            Decision::TakesTurns(Turn::Atomic) => "an atomic operation for each lane",
            _ => continue,
        };
        remarks.push(remark(span, ("lane_by_lane", text.to_owned())));
    }

    // The plain copy of a loop has scalar accesses too, which say nothing of the gangs.
    let mut told: FxHashSet<Span> = remarks.iter().map(|remark| remark.span).collect();
    for span in outcome.written_in_gangs(|op| matches!(op, Op::Load | Op::Store)) {
        let text = "no access of its own: joined with another, or moved out of the loop";
        remarks.extend(told.insert(span).then(|| remark(span, ("merged", text.to_owned()))));
    }
    let written = spans(&outcome.study.early, |inst| matches!(inst.op, Op::Load | Op::Store));
    // The kernel's own span is that of the code which passes its arguments and its result.
    told.insert(Span::KERNEL);
    let scalar = made.iter().filter(|(span, _)| !told.contains(span) && written.contains(span));
    remarks.extend(scalar.map(|&(span, access)| remark(span, describe(outcome, access, false))));
    remarks
}

impl Outcome<'_> {
    /// The accesses that were made, less the gathers that nothing needed after all.
    pub(super) fn accesses(&self) -> Vec<(Span, Access)> {
        let gathers = spans(&self.vectorised, |inst| matches!(inst.op, Op::Gather { .. }));
        let accesses = decisions(&self.vectorised).filter_map(|(span, decision)| {
            let &Decision::Access(access) = decision else { return None };
            let is_gather = matches!(access.form, Form::Scattered(_)) && !access.stores;
            (!is_gather || gathers.contains(&span)).then_some((span, access))
        });
        accesses.collect()
    }

    /// The accesses of tiled loops that would be whole vectors, if the loop ran in rows.
    pub(super) fn scattered_by_tiles(&self) -> FxHashSet<Span> {
        let (mut regular, study) = (FxHashSet::default(), self.study);
        if !decisions(&study.prepared).any(|(_, decision)| *decision == Decision::Tiles) {
            return regular;
        }
        let mut in_rows = study.early.clone();
        let entry = &mut in_rows.functions[study.early.entry];
        nest_dimensions(entry);
        simplify(entry, &[]);
        let facts = Facts::new(&in_rows);
        facts.defs.function.body.walk(&mut |foreach| {
            if foreach.op.is_foreach() && study.has_decided(foreach.span, &Decision::Tiles) {
                foreach.blocks[0].walk(&mut |inst| {
                    let is_regular = matches!(inst.op, Op::Load | Op::Store)
                        && !is_gather(&facts.defs, facts.shapes(), inst);
                    regular.extend(is_regular.then_some(inst.span));
                });
            }
        });
        regular
    }

    /// Whether a masked store goes lane by lane, unless all lanes are on.
    pub(super) fn stores_in_turn(&self, access: Access) -> bool {
        access.stores && access.is_masked && !self.isa.masks_accesses_to(access.element)
    }
}

fn describe(outcome: &Outcome, access: Access, is_instruction: bool) -> (&'static str, String) {
    let verb = if access.stores { "store" } else { "load" };
    let (kind, mut text) = match access.form {
        Form::Scalar => ("scalar", format!("scalar {verb}, outside any gang")),
        Form::Uniform => ("uniform", format!("one scalar {verb} for the gang")),
        Form::Contiguous => ("contiguous", format!("contiguous {verb}")),
        Form::Reversed => ("reversed", format!("contiguous {verb}, reversed")),
        Form::Strided(step) => ("strided", format!("stride {step}: whole vectors and shuffles")),
        Form::Repeated(run) => {
            ("repeated", format!("contiguous load, with each element for {run} lanes"))
        }
        Form::Deferred => ("merged", "stored together with its neighbours".to_owned()),
        Form::Packed { in_register: true } => {
            ("packed", "packed in a register, and stored".to_owned())
        }
        Form::Packed { .. } => ("packed", "packed store, one lane at a time".to_owned()),
        Form::Lookup => ("lookup", "looked up in registers".to_owned()),
        Form::Scattered(why) => {
            let is_instruction =
                if access.stores { outcome.isa.scatters(access.element) } else { is_instruction };
            let kind = if access.stores { "scatter" } else { "gather" };
            let how =
                if is_instruction { String::new() } else { format!(", as a {verb} for each lane") };
            let how = if why == Scattering::Local { how + ", on the stack" } else { how };
            (kind, format!("{kind}{how}"))
        }
    };
    if outcome.stores_in_turn(access) {
        text += ", one lane at a time unless all are on";
    } else if access.is_masked && !matches!(access.form, Form::Repeated(_)) {
        text += ", under a mask";
    }
    if access.is_guarded && !matches!(access.form, Form::Packed { .. }) {
        text += ", after a scalar test of the index";
    }
    (kind, text)
}
