//! Puts into words what the compiler made of a kernel: remarks for `cargo spmd explain`, and warnings
//! of slow code.
//!
//! It runs the same pipeline as a build. What it says comes from the `decision`s that passes record,
//! and from comparing the IR that they start from with the IR that they leave.

mod accesses;
mod checks;
mod loops;
mod marks;
mod values;
mod warnings;

use std::cell::RefCell;

use rustc_hash::FxHashSet;

pub use self::marks::Variables;
pub use self::warnings::{Warning, merge_warnings};
use crate::analysis::{Gang, shows_lanes};
use crate::decision::Decision;
use crate::diagnostic::Diagnostic;
use crate::ir::{Inst, Module, Op, named_enum};
use crate::isa::Isa;
use crate::options::{Optimisations, Width};
use crate::pipeline::{self, Lowered, Observer};
use crate::source::Span;

named_enum! {
    pub enum Topic {
        Loop = "loop",
        Carried = "carried",
        Value = "value",
        Access = "access",
        Check = "check",
    }
}

/// One fact about a place in the source.
#[derive(Clone, Debug, PartialEq)]
pub struct Remark {
    pub topic: Topic,
    /// A word for tools, which `docs/tool.md` lists.
    pub kind: &'static str,
    pub span: Span,
    pub text: String,
    /// The steps that lead to it, in reading order.
    pub notes: Vec<(Span, String)>,
}

impl Remark {
    fn new(topic: Topic, kind: &'static str, span: Span, text: impl Into<String>) -> Remark {
        Remark { topic, kind, span, text: text.into(), notes: Vec::new() }
    }
}

/// What only the front end knows of a kernel.
pub struct Wording<'a> {
    pub variables: &'a Variables,
    /// The format string of each site.
    pub messages: &'a [&'a str],
}

/// A kernel after the passes that all targets share.
pub struct Study<'a> {
    /// As the front end made it.
    original: &'a Module,
    /// With its helpers inlined, and each `foreach` still one.
    inlined: Module,
    /// Simplified, but with each check and access still in its loop.
    early: Module,
    prepared: Module,
}

/// A kernel after the passes for one target.
pub struct Outcome<'a> {
    study: &'a Study<'a>,
    isa: Isa,
    pub lowered: Lowered,
    /// Vector IR from which dead code is gone, but in which no operation is spelt out yet.
    vectorised: Module,
}

impl<'a> Study<'a> {
    pub fn new(
        original: &'a Module,
        optimisations: Optimisations,
        observer: Observer,
    ) -> Result<Self, Vec<Diagnostic>> {
        let (inlined, early) = (Snapshot::after("inline"), Snapshot::after("join_repeats"));
        let prepared = pipeline::prepare(original.clone(), optimisations, &|pass, module| {
            [&inlined, &early].iter().for_each(|snapshot| snapshot.observe(pass, module));
            observer(pass, module);
        })?;
        Ok(Study { original, inlined: inlined.take(), early: early.take(), prepared })
    }

    pub fn prepared(&self) -> &Module {
        &self.prepared
    }

    /// The gang that [`Self::lower`] would use, for much less work.
    pub fn gang(&self, isa: Isa, width: Option<Width>) -> Gang {
        let adapted = pipeline::adapt(&self.prepared, isa, &|_, _| {});
        Gang::choose(&adapted, isa, width, self.original.has(shows_lanes))
    }

    pub fn lower(&self, isa: Isa, width: Option<Width>, observer: Observer) -> Outcome<'_> {
        let (vectorised, shows_lanes) =
            (Snapshot::after("split_locals"), self.original.has(shows_lanes));
        let lowered = pipeline::lower(&self.prepared, isa, width, shows_lanes, &|pass, module| {
            vectorised.observe(pass, module);
            observer(pass, module);
        });
        Outcome { study: self, isa, lowered, vectorised: vectorised.take() }
    }

    fn library_lookups(&self) -> FxHashSet<Span> {
        let lookups =
            decisions(self.original).filter(|(_, made)| **made == Decision::LibraryLooksUp);
        lookups.map(|(span, _)| span).collect()
    }

    fn has_decided(&self, span: Span, decision: &Decision) -> bool {
        decisions(&self.prepared).any(|(at, made)| at == span && made == decision)
    }
}

impl Outcome<'_> {
    pub fn remarks(&self, wording: &Wording) -> Vec<Remark> {
        let marked = marks::Marked::new(self.study, wording.variables);
        let each = [
            loops::loops(self),
            loops::carried(self.study, marked.as_ref()),
            marked.as_ref().map_or_default(values::values),
            accesses::accesses(self),
            checks::checks(self, wording.messages),
        ];
        let mut seen = FxHashSet::default();
        let is_new = |remark: &Remark| seen.insert((remark.span, remark.text.clone()));
        each.into_iter().flatten().filter(is_new).collect()
    }

    /// The spans of what gangs would do, if each `foreach` were left as the user wrote it.
    fn written_in_gangs(&self, is_wanted: impl Fn(Op) -> bool) -> Vec<Span> {
        let gangs = spans(&self.study.prepared, |inst| inst.op.is_foreach());
        let mut found = Vec::new();
        walk(&self.study.early, |foreach| {
            if foreach.op.is_foreach() && gangs.contains(&foreach.span) {
                foreach.blocks[0]
                    .walk(&mut |inst| found.extend(is_wanted(inst.op).then_some(inst.span)));
            }
        });
        found
    }
}

/// Keeps the IR that a pass leaves, the last time that it runs.
struct Snapshot {
    pass: &'static str,
    module: RefCell<Option<Module>>,
}

impl Snapshot {
    fn after(pass: &'static str) -> Snapshot {
        Snapshot { pass, module: RefCell::new(None) }
    }

    fn observe(&self, pass: &str, module: &Module) {
        if pass == self.pass {
            self.module.replace(Some(module.clone()));
        }
    }

    fn take(self) -> Module {
        self.module.into_inner().unwrap_or_else(|| panic!("there is no pass `{}`", self.pass))
    }
}

/// Leaves out the library's rare paths, which have no place in the user's source.
fn decisions(module: &Module) -> impl Iterator<Item = (Span, &Decision)> {
    let functions = module.functions.iter().filter(|function| !function.is_cold);
    functions.flat_map(|function| &function.names.decisions).map(|(span, made)| (*span, made))
}

fn walk<'m>(module: &'m Module, mut visit: impl FnMut(&'m Inst)) {
    let functions = module.functions.iter().filter(|function| !function.is_cold);
    functions.for_each(|function| function.body.walk(&mut visit));
}

fn spans(module: &Module, is_wanted: impl Fn(&Inst) -> bool) -> FxHashSet<Span> {
    let mut spans = FxHashSet::default();
    walk(module, |inst| spans.extend(is_wanted(inst).then_some(inst.span)));
    spans
}
