//! Checks that what has to be uniform is: `Uniform<T>`, domains, and a kernel's result.

use rustc_hash::FxHashSet;

use super::{Defs, Effects, Entrance, Shapes};
use crate::diagnostic::Diagnostic;
use crate::ir::{Block, Edge, FuncId, Module, Op, Value, Variability};
use crate::source::Span;

/// A longer chain of causes keeps its ends.
const MAX_NOTES: usize = 6;

pub fn check_uniformity(module: &Module) -> Vec<Diagnostic> {
    let effects = Effects::new(module);
    let mut errors: Vec<Diagnostic> = Vec::new();
    let mut work = vec![(module.entry, Entrance::Scalar)];
    let mut seen: FxHashSet<_> = work.iter().cloned().collect();
    while let Some((id, entrance)) = work.pop() {
        let function = &module.functions[id];
        let defs = Defs::new(function);
        let shapes = Shapes::new(&defs, &effects, &entrance);
        let mut checker = Checker {
            defs: &defs,
            shapes: &shapes,
            effects: &effects,
            errors: &mut errors,
            calls: Vec::new(),
        };
        checker.block(&function.body, entrance != Entrance::Scalar);
        if id == module.entry && entrance == Entrance::Scalar {
            for jump in defs.jumps(Edge::Leave(function.label)) {
                let help = "a kernel returns one value for the whole gang; remove `Varying`";
                checker.require(
                    &jump.args,
                    jump.span,
                    "the result of a kernel must be uniform, but this varies by lane",
                    help,
                );
            }
        }
        work.extend(checker.calls.into_iter().filter(|call| seen.insert(call.clone())));
    }
    errors
}

struct Checker<'a> {
    defs: &'a Defs<'a>,
    shapes: &'a Shapes,
    effects: &'a Effects,
    errors: &'a mut Vec<Diagnostic>,
    calls: Vec<(FuncId, Entrance)>,
}

impl Checker<'_> {
    fn block(&mut self, block: &Block, in_gang: bool) {
        const DECLARED: &str = "this is declared `Uniform`, but it varies by lane";
        const UNDECLARE: &str = "remove `Uniform`, or compute the value from uniform ones alone";
        for inst in &block.insts {
            match inst.op {
                Op::RequireUniform => self.require(&inst.args, inst.span, DECLARED, UNDECLARE),
                Op::Local { declared: Variability::Uniform, .. } => {
                    self.require(&inst.results, inst.span, DECLARED, UNDECLARE)
                }
                Op::Call(callee) => {
                    self.calls.push((callee, self.shapes.entrance(inst, self.effects, in_gang)))
                }
                op if op.is_foreach() => self.require(
                    inst.controls(),
                    inst.span,
                    "the domain of a `foreach` must be uniform, but this varies by lane",
                    "compute its bounds from uniform values, or use a plain `for`",
                ),
                _ => {}
            }
            inst.blocks.iter().for_each(|inner| self.block(inner, in_gang || inst.op.is_foreach()));
        }
    }

    fn require(&mut self, values: &[Value], span: Span, message: &str, help: &str) {
        let Some(&value) = values.iter().find(|&&value| !self.shapes.is_uniform(value)) else {
            return;
        };
        if self.errors.iter().any(|error| error.span == span) {
            return;
        }
        let mut steps = self.shapes.explain(self.defs, value);
        if steps.len() > MAX_NOTES {
            steps.drain(MAX_NOTES / 2..steps.len() - MAX_NOTES / 2);
        }
        let error = steps
            .into_iter()
            .fold(Diagnostic::new(span, message), |error, (at, text)| error.note(at, text));
        self.errors.push(error.help(help));
    }
}
