//! Whether each variable is uniform, linear or varying, and why.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::marks::{MARK, Marked, owners};
use super::{Remark, Topic, spans};
use crate::analysis::{Def, Defs, Effects, Entrance, Node, Shape, Shapes};
use crate::ir::{Block, FuncId, Op, Scalar, Value};
use crate::source::Span;

const CARRIED: &str = "the `foreach` changes it from one iteration to the next";

pub fn values(marked: &Marked) -> Vec<Remark> {
    let module = &marked.module;
    let (effects, gangs) = (Effects::new(module), spans(module, |inst| inst.op.is_foreach()));
    let mut found = BTreeMap::new();
    let mut work = vec![(module.entry, Entrance::Scalar)];
    let mut seen: FxHashSet<_> = work.iter().cloned().collect();
    while let Some((id, entrance)) = work.pop() {
        let defs = Defs::new(&module.functions[id]);
        let mut survey = Survey {
            marked,
            shapes: &Shapes::new(&defs, &effects, &entrance),
            owners: owners(defs.function),
            defs: &defs,
            effects: &effects,
            gangs: &gangs,
            is_entry: id == module.entry,
            found: &mut found,
            calls: Vec::new(),
        };
        survey.block(&defs.function.body, entrance != Entrance::Scalar);
        work.extend(survey.calls.into_iter().filter(|call| seen.insert(call.clone())));
    }
    for &((the_loop, ..), variable) in &marked.carried {
        if let Some((_, remark)) = variable.and_then(|variable| found.get_mut(&variable))
            && gangs.contains(&the_loop)
        {
            (remark.kind, remark.text) = ("varying", format!("varying: {CARRIED}"));
        }
    }
    found.into_values().map(|(_, remark)| remark).collect()
}

struct Survey<'a> {
    marked: &'a Marked<'a>,
    defs: &'a Defs<'a>,
    shapes: &'a Shapes,
    effects: &'a Effects,
    owners: FxHashMap<Value, Span>,
    /// The spans of the `foreach` loops.
    gangs: &'a FxHashSet<Span>,
    is_entry: bool,
    /// For each variable, the least regular of its values so far.
    found: &'a mut BTreeMap<Span, (Shape, Remark)>,
    calls: Vec<(FuncId, Entrance)>,
}

/// How a value takes after one that varies.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    Same,
    Computed,
    Loaded,
    Chosen,
}

impl Survey<'_> {
    fn block(&mut self, block: &Block, in_gang: bool) {
        for inst in &block.insts {
            match inst.op {
                MARK => self.variable(inst.span, inst.args[0]),
                Op::Call(callee) => {
                    self.calls.push((callee, self.shapes.entrance(inst, self.effects, in_gang)))
                }
                op => inst
                    .blocks
                    .iter()
                    .for_each(|inner| self.block(inner, in_gang || op.is_foreach())),
            }
        }
    }

    fn variable(&mut self, variable: Span, value: Value) {
        let own = self.shapes.of(value);
        let shape = match (self.found.get(&variable).map(|(shape, _)| *shape), own) {
            (None | Some(Shape::Uniform), Shape::Linear(_) | Shape::Varying) | (None, _) => own,
            (Some(known @ Shape::Linear(_)), _) if own != known && own != Shape::Uniform => {
                Shape::Varying
            }
            _ => return,
        };
        let is_parameter = self.is_entry
            && matches!(self.defs.def(value), Def::Param)
            && self.owners[&value] == variable;
        let (kind, text) = match shape {
            Shape::Uniform if is_parameter => {
                ("parameter", "uniform, as all of a kernel's parameters are".to_owned())
            }
            Shape::Uniform => ("uniform", format!("uniform{}", self.why_uniform(value))),
            Shape::Linear(step) => {
                ("linear", format!("linear, {step:+} a lane: {}", self.why_not(variable, value)))
            }
            Shape::Varying => ("varying", format!("varying: {}", self.why_not(variable, value))),
        };
        let steps = if shape == Shape::Uniform {
            Vec::new()
        } else {
            self.shapes.explain(self.defs, value)
        };
        let notes = steps.into_iter().map(|(span, text)| (span, text.to_owned())).collect();
        let remark = Remark { notes, ..Remark::new(Topic::Value, kind, variable, text) };
        self.found.insert(variable, (shape, remark));
    }

    fn why_uniform(&self, value: Value) -> &'static str {
        match self.defs.def(value) {
            Def::Counter(outer, _) if self.gangs.contains(&outer.span) => {
                ": a gang stays within one row"
            }
            _ => "",
        }
    }

    /// Goes back along the path by which a value came to vary, as far as a variable of another name.
    fn why_not(&self, variable: Span, value: Value) -> String {
        let (mut link, mut seed) = (Link::Same, value);
        let path = self.shapes.path(value);
        for (position, &node) in path.iter().enumerate() {
            let Node::Value(value) = node else {
                link = if link == Link::Loaded { link } else { Link::Chosen };
                continue;
            };
            if let Some(&other) = self.owners.get(&value)
                && let name = self.marked.name(other)
                && name != self.marked.name(variable)
            {
                return match link {
                    Link::Same => format!("takes the value of `{name}`"),
                    Link::Loaded if self.defs.scalar(value) == Scalar::Ptr => {
                        format!("loaded from `{name}`")
                    }
                    Link::Computed => format!("computed from `{name}`"),
                    Link::Loaded => format!("loaded at an index that depends on `{name}`"),
                    Link::Chosen => format!("set under a condition that depends on `{name}`"),
                };
            }
            let is_cause = |arg: Value| path.get(position + 1) == Some(&Node::Value(arg));
            link = match (link, self.defs.expression(value)) {
                (Link::Loaded | Link::Chosen, _) => link,
                (_, Some((Op::Load, _))) => Link::Loaded,
                (_, Some((Op::Select, args))) if is_cause(args[0]) => Link::Chosen,
                _ => Link::Computed,
            };
            seed = value;
        }
        self.first_cause(seed, link).to_owned()
    }

    fn first_cause(&self, seed: Value, link: Link) -> &'static str {
        match (self.defs.def(seed), link) {
            (Def::Carried(..), _) => CARRIED,
            (Def::Param, _) if !self.is_entry => "the helper is called with a varying argument",
            (_, Link::Loaded) => "each lane loads its own element",
            (_, Link::Chosen) => "set under a condition on which lanes may disagree",
            (Def::Counter(..), _) => "each lane has its own iteration",
            (Def::Inst(inst), _) => match inst.op {
                Op::MakeVarying if self.gangs.contains(&inst.span) => {
                    "each lane has its own point of a tile"
                }
                Op::MakeVarying | Op::Local { .. } => "it is declared so",
                _ => "this gives each lane its own value",
            },
            _ => "this gives each lane its own value",
        }
    }
}
