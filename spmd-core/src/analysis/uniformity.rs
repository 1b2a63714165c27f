//! Checks that what has to be uniform is, and that lane-aware code keeps to its rules.

use rustc_hash::FxHashSet;

use super::{Defs, Effects, Entrance, Influence, Question, Reach, Root, Roots, Shapes};
use crate::diagnostic::Diagnostic;
use crate::ir::{Across, Binary, Block, Edge, FuncId, Inst, Module, Note, Op, Value, Variability};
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
        let mut checker = Checker {
            defs: &defs,
            shapes: &Shapes::new(&defs, &effects, &entrance),
            effects: &effects,
            lane_aware: (id == module.entry && module.has(Op::is_lane_aware))
                .then(|| LaneAware::new(&defs, &effects)),
            errors: &mut errors,
            calls: Vec::new(),
        };
        checker.block(
            &function.body,
            Context { in_gang: entrance != Entrance::Scalar, is_divided: false },
        );
        if id == module.entry {
            for jump in defs.jumps(Edge::Leave(function.label)) {
                let message = "the result of a kernel must be uniform, but this varies by lane";
                checker.require(
                    &jump.args,
                    jump.span,
                    message,
                    "combine the lanes' values, with `reduce_add` for instance",
                );
            }
            if checker.shapes.divides(Edge::Leave(function.label)) && !function.results.is_empty() {
                let error = Diagnostic::new(
                    function.span,
                    "the lanes of this kernel return at different places",
                );
                checker.report(error.help("return on a uniform condition, such as `any(..)`"));
            }
        }
        work.extend(checker.calls.into_iter().filter(|call| seen.insert(call.clone())));
    }
    errors
}

/// What only the checks of lane-aware code need.
struct LaneAware {
    roots: Roots,
    /// What depends on a variable that a `foreach` has reduced.
    reduced: Reach,
}

impl LaneAware {
    fn new(defs: &Defs, effects: &Effects) -> LaneAware {
        let mut results = Vec::new();
        defs.function
            .body
            .walk(&mut |inst| results.extend(inst.results.iter().filter(|_| inst.op.is_foreach())));
        let roots = Roots::new(defs);
        LaneAware {
            reduced: Influence::new(defs, &roots, effects, Question::Variability).reach(results),
            roots,
        }
    }
}

#[derive(Clone, Copy)]
struct Context {
    in_gang: bool,
    /// Whether some lanes may be off.
    is_divided: bool,
}

struct Checker<'a> {
    defs: &'a Defs<'a>,
    shapes: &'a Shapes,
    effects: &'a Effects,
    lane_aware: Option<LaneAware>,
    errors: &'a mut Vec<Diagnostic>,
    calls: Vec<(FuncId, Entrance)>,
}

impl Checker<'_> {
    fn block(&mut self, block: &Block, mut context: Context) {
        for inst in &block.insts {
            self.inst(inst, context);
            let Some(label) = inst.op.label() else { continue };
            let in_gang = context.in_gang || inst.op.is_foreach();
            // Only lane-aware code can divide the gang outside a `foreach`.
            let is_watched = !in_gang && self.lane_aware.is_some();
            let divides = |edge| is_watched && self.shapes.divides(edge);
            let leaks =
                is_watched && inst.escapes().iter().any(|jump| jump.to.is_some_and(divides));
            let splits = divides(Edge::Leave(label)) && !matches!(inst.op, Op::Scope(_))
                || inst.op.is_loop() && leaks;
            let inner = Context { in_gang, is_divided: context.is_divided || splits };
            inst.blocks.iter().for_each(|block| self.block(block, inner));
            context.is_divided |= leaks;
        }
    }

    fn inst(&mut self, inst: &Inst, context: Context) {
        const DECLARED: &str = "this has to be `Uniform`, but it varies by lane";
        const UNDECLARE: &str =
            "compute the value from uniform ones alone, or do not ask for `Uniform`";
        match inst.op {
            Op::RequireUniform => self.require(&inst.args, inst.span, DECLARED, UNDECLARE),
            Op::Local { declared: Variability::Uniform, .. } => {
                self.require(&inst.results, inst.span, DECLARED, UNDECLARE)
            }
            Op::Call(callee) => {
                self.calls.push((callee, self.shapes.entrance(inst, self.effects, context.in_gang)))
            }
            op if op.is_foreach() || op.is_launch() => self.domain(inst, context),
            Op::Across(Across::Reduce(Binary::Add | Binary::Mul)) => self.reduction(inst),
            Op::Note(Note::Whole) if !context.in_gang => self.whole_store(inst),
            _ => {}
        }
    }

    fn domain(&mut self, inst: &Inst, context: Context) {
        let name = if inst.op.is_launch() { "launch" } else { "foreach" };
        let message = format!("the domain of a `{name}` must be uniform, but this varies by lane");
        self.require(
            inst.controls(),
            inst.span,
            &message,
            "compute its bounds from uniform values, or use a plain `for`",
        );
        if context.is_divided {
            let error = Diagnostic::new(
                inst.span,
                format!("a `{name}` starts with all lanes on, but some may be off here"),
            );
            self.report(error.help("move it out of the varying condition, or use a plain `for`"));
        }
    }

    fn reduction(&mut self, inst: &Inst) {
        let value = inst.args[0];
        if self.shapes.is_uniform(value)
            && self.lane_aware.as_ref().is_some_and(|facts| facts.reduced.has(value))
        {
            let error =
                Diagnostic::new(inst.span, "this value is already the total over all lanes");
            self.report(error.help("use it as it is, or declare the accumulator `Varying<T>` to give each lane its own"));
        }
    }

    fn whole_store(&mut self, note: &Inst) {
        let is_shared = |root: &Root| !matches!(*root, Root::Local(local) if !matches!(self.defs.expression(local), Some((Op::Local { declared: Variability::Shared, .. }, _))));
        if self
            .lane_aware
            .as_ref()
            .is_some_and(|facts| facts.roots.of(note.args[0]).iter().any(is_shared))
        {
            self.report(torn_store(note.span));
        }
    }

    fn require(&mut self, values: &[Value], span: Span, message: &str, help: &str) {
        let Some(&value) = values.iter().find(|&&value| !self.shapes.is_uniform(value)) else {
            return;
        };
        let mut steps = self.shapes.explain(self.defs, value);
        if steps.len() > MAX_NOTES {
            steps.drain(MAX_NOTES / 2..steps.len() - MAX_NOTES / 2);
        }
        let error = steps
            .into_iter()
            .fold(Diagnostic::new(span, message), |error, (at, text)| error.note(at, text));
        self.report(error.help(help));
    }

    fn report(&mut self, error: Diagnostic) {
        if self.errors.iter().all(|earlier| earlier.span != error.span) {
            self.errors.push(error);
        }
    }
}

pub fn torn_store(span: Span) -> Diagnostic {
    Diagnostic::new(span, "lanes may collide on this element, and it holds an enum, a reference or a pointer")
        .help("in lane-aware code, write such an element only in a `foreach`, at an index that is the iteration's own")
}
