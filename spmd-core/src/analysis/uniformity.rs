//! Checks that what has to be uniform is, and that lane-aware code keeps to its rules.

use rustc_hash::FxHashSet;

use super::{
    Defs, Effects, Entrance, Influence, Question, Reach, Root, Roots, Shapes, shows_lanes,
};
use crate::diagnostic::Diagnostic;
use crate::ir::{
    Across, Binary, Block, Demand, Edge, FuncId, Inst, Mode, Module, Note, Op, Value, Variability,
};
use crate::source::Span;

/// A longer chain of causes keeps its ends.
const MAX_NOTES: usize = 6;
const COMBINE: &str = "combine the lanes' values, with `reduce_add` for instance";

pub fn check_uniformity(module: &Module) -> Vec<Diagnostic> {
    let effects = Effects::new(module);
    let mut errors: Vec<Diagnostic> = Vec::new();
    let mut work = vec![(module.entry, Entrance::Scalar)];
    let mut seen: FxHashSet<_> = work.iter().cloned().collect();
    while let Some((id, entrance)) = work.pop() {
        let function = &module.functions[id];
        let defs = Defs::new(function);
        let mut checker = Checker {
            explained: FxHashSet::default(),
            defs: &defs,
            shapes: &Shapes::new(&defs, &effects, &entrance),
            effects: &effects,
            lane_aware: (id == module.entry && module.has(shows_lanes))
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
                checker.require(&jump.args, jump.span, message, COMBINE);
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
    explained: FxHashSet<Value>,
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
            let is_unmasked = matches!(inst.op, Op::Within(_, Mode::Unmasked));
            let inner =
                Context { in_gang, is_divided: context.is_divided && !is_unmasked || splits };
            inst.blocks.iter().for_each(|block| self.block(block, inner));
            context.is_divided |= leaks;
        }
    }

    fn inst(&mut self, inst: &Inst, context: Context) {
        match inst.op {
            Op::RequireUniform(demand) => self.demand(demand, &inst.args, inst.span),
            Op::Local { declared: Variability::Uniform, .. } => {
                self.demand(Demand::Declared, &inst.results, inst.span)
            }
            Op::Call(callee) => {
                self.call(inst, context);
                self.calls.push((callee, self.shapes.entrance(inst, self.effects, context.in_gang)))
            }
            op if op.is_foreach() => self.domain(inst, context),
            op if op.is_launch() => {
                self.domain(inst, context);
                self.task_results(inst);
            }
            Op::Across(Across::Reduce(Binary::Add | Binary::Mul)) => self.reduction(inst),
            Op::Note(Note::Whole) => self.whole_store(inst, context),
            _ => {}
        }
    }

    fn demand(&mut self, demand: Demand, values: &[Value], span: Span) {
        let (message, help) = match demand {
            Demand::Declared => (
                "this has to be `Uniform`, but it varies by lane",
                "compute the value from uniform ones alone, or do not ask for `Uniform`",
            ),
            Demand::Lane => (
                "the lane to read from must be uniform, but it varies",
                "use `shuffle`, with which each lane picks its own",
            ),
            Demand::Packed => (
                "lanes can only be packed in a uniform slice, but this one varies by lane",
                "slice it at a uniform position, and declare a local array `Uniform<[T; N]>`",
            ),
            Demand::Capture => (
                "`unmasked` can only capture numbers, `bool`s and uniform values",
                "the lanes that are off hold no valid value of other types: copy the numbers that it needs into variables of their own",
            ),
        };
        self.require(values, span, message, help);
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

    fn task_results(&mut self, launch: &Inst) {
        let message = "what a task leaves in a variable must be uniform, but this varies by lane";
        let starts = &launch.args[launch.op.dims()..];
        let nexts = self.defs.jumps(Edge::Repeat(launch.label())).iter().map(|jump| &jump.args[..]);
        for values in nexts.chain([starts]) {
            self.require(values, launch.span, message, COMBINE);
        }
        if self.shapes.divides(Edge::Repeat(launch.label())) && !starts.is_empty() {
            let error =
                Diagnostic::new(launch.span, "the lanes of this task end at different places");
            self.report(error.help("`continue` on a uniform condition, such as `any(..)`"));
        }
    }

    /// Only a recursive helper is still called, if it is lane-aware or writes memory.
    fn call(&mut self, call: &Inst, context: Context) {
        let effect = self.effects.of(call);
        if effect.is_lane_aware && effect.writes {
            let message = "a lane-aware helper that calls itself cannot write through a reference, or return a large value";
            let help = "let it take and return numbers, or replace the recursion with a loop";
            self.report(Diagnostic::new(call.span, message).help(help));
        }
        self.whole_store(call, context);
    }

    /// Refuses a store that lanes could tear, where the checks of a `foreach` would not see it.
    fn whole_store(&mut self, inst: &Inst, context: Context) {
        let Some(LaneAware { roots, .. }) = &self.lane_aware else { return };
        let is_shared = |root: &Root| match *root {
            Root::Local(local) => matches!(
                self.defs.expression(local),
                Some((Op::Local { declared: Variability::Shared, .. }, _))
            ),
            _ => !context.in_gang,
        };
        // The stores that a note is about have its span.
        let varies = |other: &Inst| {
            let is_part = other.span == inst.span && (other.op.writes() || other.op == inst.op);
            is_part && other.args.iter().any(|&arg| !self.shapes.is_uniform(arg))
        };
        if self.effects.fragile_roots(inst, roots).iter().any(is_shared)
            && (context.in_gang
                || context.is_divided
                || self.defs.function.body.any(&mut |other| varies(other)))
        {
            self.report(torn_store(inst.span));
        }
    }

    fn require(&mut self, values: &[Value], span: Span, message: &str, help: &str) {
        let Some(&value) = values.iter().find(|&&value| !self.shapes.is_uniform(value)) else {
            return;
        };
        // An argument is checked at the call, and then again as the parameter.
        if !self.explained.insert(value) {
            return;
        }
        let mut steps = self.shapes.explain(self.defs, value);
        // The error itself shows where the chain ends.
        if matches!(steps[..], [_, .., (last, _)] if last == span) {
            steps.pop();
        }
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
