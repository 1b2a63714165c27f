//! How each value differs between the lanes of a gang, and which jumps divide the gang.

use rustc_hash::FxHashMap;

use super::{Def, Defs, Effects, Influence, Node, Question, Reach, Roots};
use crate::ir::{
    Across, Binary, Block, Cast, Edge, Inst, Op, Schedule, Turns, Unary, Value, Variability,
};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The same in all active lanes.
    Uniform,
    /// A uniform base plus this stride times the lane, wrapping. A pointer's stride is in bytes.
    Linear(i64),
    Varying,
}

impl Shape {
    pub fn stride(self) -> Option<i64> {
        match self {
            Shape::Uniform => Some(0),
            Shape::Linear(stride) => Some(stride),
            Shape::Varying => None,
        }
    }
}

/// How a function is entered.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Entrance {
    /// Once, with uniform arguments.
    Scalar,
    /// For each active lane of a gang. Says of each argument whether it varies.
    Gang(Vec<bool>),
}

#[derive(Debug)]
pub struct Shapes {
    reach: Reach,
    strides: FxHashMap<Value, i64>,
}

impl Shapes {
    pub fn new(defs: &Defs, effects: &Effects, entrance: &Entrance) -> Shapes {
        let body = &defs.function.body;
        let mut seeds = Vec::new();
        if let Entrance::Gang(varies) = entrance {
            seeds.extend(
                body.params
                    .iter()
                    .zip(varies)
                    .filter(|(_, varies)| **varies)
                    .map(|(&param, _)| param),
            );
        }
        collect_seeds(body, effects, *entrance != Entrance::Scalar, &mut seeds);
        let reach =
            Influence::new(defs, &Roots::new(defs), effects, Question::Variability).reach(seeds);
        let mut shapes = Shapes { reach, strides: FxHashMap::default() };
        // A carried value is taken to keep its first stride, until some iteration shows otherwise.
        let mut refuted = Vec::new();
        loop {
            shapes.strides.clear();
            let known = refuted.len();
            shapes.find_strides(defs, body, &mut refuted);
            if refuted.len() == known {
                return shapes;
            }
        }
    }

    pub fn of(&self, value: Value) -> Shape {
        match self.strides.get(&value) {
            Some(&stride) => Shape::Linear(stride),
            None if self.reach.has(value) => Shape::Varying,
            None => Shape::Uniform,
        }
    }

    pub fn is_uniform(&self, value: Value) -> bool {
        !self.reach.has(value)
    }

    /// Whether some lanes may take this edge while others go on.
    pub fn divides(&self, edge: Edge) -> bool {
        self.reach.has_edge(edge)
    }

    /// How a call enters its callee, given whether the caller runs for each lane there.
    pub fn entrance(&self, call: &Inst, effects: &Effects, in_gang: bool) -> Entrance {
        let varies: Vec<bool> = call.args.iter().map(|&arg| !self.is_uniform(arg)).collect();
        let for_each_lane = varies.contains(&true)
            || effects.of(call).is_lane_aware
            || in_gang && effects.of(call).is_observed;
        if for_each_lane { Entrance::Gang(varies) } else { Entrance::Scalar }
    }

    /// The way from a value that is not uniform back to its first cause.
    pub fn path(&self, value: Value) -> Vec<Node> {
        self.reach.path(value)
    }

    /// The steps by which a value came to vary, from the first cause on.
    pub fn explain(&self, defs: &Defs, value: Value) -> Vec<(Span, &'static str)> {
        let mut path = self.reach.path(value);
        path.reverse();
        let mut steps = Vec::new();
        for (index, &node) in path.iter().enumerate() {
            let Node::Value(value) = node else { continue };
            let before = index.checked_sub(1).map(|index| path[index]);
            let text = match (defs.def(value), before, path.get(index + 1)) {
                (Def::Counter(..), ..) => "each lane runs its own iteration of this `foreach`",
                (Def::Carried(..), None, _) => {
                    "this `foreach` changes a variable from one iteration to the next"
                }
                (Def::Param, ..) => "this function is called with a varying argument",
                (_, None, _) => "this gives each lane its own value",
                (_, _, Some(Node::Edge(_))) => "so lanes may disagree on this condition",
                (Def::Inst(Inst { op: Op::Local { .. }, .. }), ..) => {
                    "so lanes store different things in this variable"
                }
                (_, Some(Node::Edge(_)), _) => "so lanes leave this with different values",
                (Def::Inst(inst), ..) if inst.op != Op::Copy => VARIES,
                _ => continue,
            };
            steps.push((defs.span(value), text));
        }
        steps.dedup_by_key(|(span, _)| *span);
        shorten_runs(steps)
    }

    fn find_strides(&mut self, defs: &Defs, block: &Block, refuted: &mut Vec<Value>) {
        for inst in &block.insts {
            if inst.op.is_loop() {
                self.loop_strides(defs, inst, refuted);
            } else {
                inst.blocks.iter().for_each(|block| self.find_strides(defs, block, refuted));
            }
            for &result in &inst.results {
                let stride = match defs.def(result) {
                    Def::Inst(_) => linear_stride(defs, inst, |arg| self.of(arg).stride()),
                    _ if self.divides(Edge::Leave(inst.label())) || inst.op.is_foreach() => None,
                    _ => self.common_stride(defs, result),
                };
                self.record(result, stride);
            }
        }
    }

    fn loop_strides(&mut self, defs: &Defs, inst: &Inst, refuted: &mut Vec<Value>) {
        let (body, dims) = (&inst.blocks[0], inst.op.dims());
        if inst.op.is_foreach() {
            self.record(body.params[dims - 1], Some(1));
        } else if !self.divides(Edge::Repeat(inst.label())) {
            for (param, &start) in body.params.iter().zip(&inst.args).skip(dims) {
                self.record(*param, self.of(start).stride().filter(|_| !refuted.contains(param)));
            }
        }
        self.find_strides(defs, body, refuted);
        let is_wrong = |param: &&Value| {
            self.strides
                .get(param)
                .is_some_and(|&stride| self.common_stride(defs, **param) != Some(stride))
        };
        refuted.extend(body.params[dims..].iter().filter(is_wrong));
    }

    fn common_stride(&self, defs: &Defs, value: Value) -> Option<i64> {
        let sources = defs.sources(value).into_iter().filter(|&source| !defs.is_arbitrary(source));
        let mut strides = sources.map(|source| self.of(source).stride());
        strides.next()?.filter(|&first| strides.all(|stride| stride == Some(first)))
    }

    fn record(&mut self, value: Value, stride: Option<i64>) {
        if let Some(stride) = stride.filter(|_| self.reach.has(value)) {
            self.strides.insert(value, stride);
        }
    }
}

const VARIES: &str = "so this varies";

/// Keeps only the ends of each run of steps that just pass the variation on.
fn shorten_runs(steps: Vec<(Span, &'static str)>) -> Vec<(Span, &'static str)> {
    let runs = steps.chunk_by(|(_, first), (_, second)| *first == VARIES && *second == VARIES);
    let ends = runs.flat_map(|run| {
        let last = run[1..].last().map(|&(span, _)| (span, "and this depends on it"));
        [run[0]].into_iter().chain(last)
    });
    ends.collect()
}

/// The stride of an instruction's result, if it is linear in arguments that have these strides.
pub fn linear_stride(
    defs: &Defs,
    inst: &Inst,
    stride_of: impl Fn(Value) -> Option<i64>,
) -> Option<i64> {
    let scalar = defs.scalar(*inst.results.first()?);
    let stride = match (inst.op, inst.args.as_slice()) {
        (Op::LaneIndex, _) => 1,
        (Op::Copy | Op::Reveal | Op::Cast(Cast::Truncate | Cast::Address), &[x]) => stride_of(x)?,
        // The first lane of a gang is always on, and the counter does not wrap in any that is.
        (Op::Cast(Cast::ZeroExtend), &[x]) if matches!(defs.def(x), Def::Counter(..)) => {
            stride_of(x)?
        }
        (Op::Unary(Unary::Not), &[x]) if scalar.is_int() => stride_of(x)?.wrapping_neg(),
        (Op::Binary(Binary::Add), &[x, y]) => stride_of(x)?.wrapping_add(stride_of(y)?),
        (Op::Binary(Binary::Sub), &[x, y]) => stride_of(x)?.wrapping_sub(stride_of(y)?),
        (Op::Binary(Binary::Mul), &[x, y]) => stride_of(x)?.wrapping_mul(defs.signed_constant(y)?),
        (Op::Binary(Binary::Shl), &[x, y]) => {
            stride_of(x)? << (defs.constant(y)? % u64::from(scalar.bits()))
        }
        (Op::Offset { stride }, &[pointer, index]) => {
            stride_of(pointer)?.wrapping_add(stride_of(index)?.wrapping_mul(stride))
        }
        _ => return None,
    };
    Some(scalar.signed(stride.cast_unsigned()))
}

/// Finds the values that vary of themselves.
fn collect_seeds(block: &Block, effects: &Effects, in_gang: bool, seeds: &mut Vec<Value>) {
    for inst in &block.insts {
        match inst.op {
            Op::For {
                schedule: Schedule::Gang | Schedule::Tiled | Schedule::Independent, ..
            } => seeds.extend(&inst.blocks[0].params),
            Op::For {
                schedule: Schedule::Lockstep | Schedule::Repeatable | Schedule::Whole,
                ..
            } => seeds.push(inst.blocks[0].params[0]),
            Op::LaneIndex | Op::MakeVarying | Op::Local { declared: Variability::Varying, .. } => {
                seeds.extend(&inst.results);
            }
            Op::Across(Across::Scan(_)) => seeds.push(inst.results[0]),
            Op::Call(_) if effects.of(inst).is_lane_aware => seeds.extend(&inst.results),
            Op::Call(_) | Op::Atomic(.., Turns::Each)
                if in_gang && effects.of(inst).is_observed =>
            {
                seeds.extend(&inst.results)
            }
            _ => {}
        }
        inst.blocks.iter().for_each(|block| {
            collect_seeds(block, effects, in_gang || inst.op.is_foreach(), seeds)
        });
    }
}
