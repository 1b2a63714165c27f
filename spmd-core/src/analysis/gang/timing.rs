//! A rough count of the cycles that the body of a `foreach` takes.
//!
//! The figures are round numbers from the instruction tables of recent x86 CPUs. Only their
//! proportions matter.

use rustc_hash::FxHashMap;

use super::work::LOOP_WEIGHT;
use crate::analysis::{Defs, Shape, Shapes};
use crate::ir::{Binary, Block, Inst, Op, Scalar, Unary, Value};

/// How many simple operations start in one cycle.
const PORTS: usize = 4;

/// The widest stride, in elements, for which whole vectors beat a gather or a scatter.
pub const MAX_STRIDE: i64 = 8;

#[derive(Clone, Copy, Debug, Default)]
pub struct Timing {
    /// The turns that it takes on the processor's ports.
    slots: usize,
    /// The cycles along its longest chain of operations.
    pub latency: usize,
}

impl Timing {
    /// For one register of `lanes` lanes of 32 bits. With one lane it is that of scalar code.
    pub fn of(defs: &Defs, shapes: &Shapes, body: &Block, lanes: usize) -> Timing {
        Clock { defs, shapes, lanes, is_scattered: false, ready: FxHashMap::default() }
            .block(body, 0)
    }

    /// As [`Self::of`], for lanes whose iterations are not neighbours.
    pub fn scattered(defs: &Defs, shapes: &Shapes, body: &Block, lanes: usize) -> Timing {
        Clock { defs, shapes, lanes, is_scattered: true, ready: FxHashMap::default() }
            .block(body, 0)
    }

    pub fn then(self, other: Timing) -> Timing {
        Timing { slots: self.slots + other.slots, latency: self.latency + other.latency }
    }

    /// Both, where neither waits for the other.
    fn beside(self, other: Timing) -> Timing {
        Timing { slots: self.slots + other.slots, latency: self.latency.max(other.latency) }
    }

    /// The cycles that it takes if nothing has to wait.
    pub fn busy(self) -> usize {
        self.slots.div_ceil(PORTS)
    }

    /// The cycles that it takes with nothing else in flight.
    pub fn alone(self) -> usize {
        self.busy().max(self.latency)
    }
}

/// Whether each lane of a load or a store goes to memory by itself.
pub fn is_gather(defs: &Defs, shapes: &Shapes, access: &Inst) -> bool {
    let (root, offsets) = defs.offsets(access.args[0]);
    let size = i64::from(defs.scalar(access.accessed()).bytes(Scalar::I64));
    match (shapes.of(access.args[0]), defs.expression(root)) {
        (Shape::Uniform, _) | (_, Some((Op::Table(_), _))) => false,
        // The lanes' copies of a local lie side by side.
        (_, Some((Op::Local { .. }, _))) => {
            offsets.iter().any(|offset| !shapes.is_uniform(offset.index))
        }
        (Shape::Linear(stride), _) => !(-size..=MAX_STRIDE * size).contains(&stride),
        (Shape::Varying, _) => true,
    }
}

struct Clock<'a> {
    defs: &'a Defs<'a>,
    shapes: &'a Shapes,
    lanes: usize,
    is_scattered: bool,
    /// The cycle in which each value is there.
    ready: FxHashMap<Value, usize>,
}

impl Clock<'_> {
    /// Nothing in the block starts before the cycle `start`. Its latency counts from cycle 0.
    fn block(&mut self, block: &Block, start: usize) -> Timing {
        let mut total = Timing { slots: 0, latency: start };
        for inst in &block.insts {
            let inputs = inst.args.iter().filter_map(|arg| self.ready.get(arg).copied());
            let begin = inputs.fold(start, usize::max);
            let own = match &inst.blocks[..] {
                [] => self.operation(inst).then(Timing { slots: 0, latency: begin }),
                [body] if inst.op.is_loop() => {
                    let once = self.block(body, total.latency);
                    let repeated = |each: usize| (each * LOOP_WEIGHT).min(1 << 24);
                    let latency = total.latency + repeated(once.latency - total.latency);
                    Timing { slots: repeated(once.slots), latency }
                }
                arms => arms
                    .iter()
                    .fold(Timing::default(), |all, arm| all.beside(self.block(arm, begin))),
            };
            self.ready.extend(inst.results.iter().map(|&result| (result, own.latency)));
            total = total.beside(own);
        }
        total
    }

    fn operation(&self, inst: &Inst) -> Timing {
        let is_scalar = self.lanes == 1;
        let varies = |value: &Value| self.shapes.of(*value) == Shape::Varying;
        let is_apart = || {
            is_gather(self.defs, self.shapes, inst)
                || self.is_scattered && matches!(self.shapes.of(inst.args[0]), Shape::Linear(_))
        };
        let (slots, latency) = match inst.op {
            Op::Const(_) | Op::Arbitrary | Op::Offset { .. } => (0, 0),
            Op::Load | Op::Store if is_scalar => (1, 4),
            Op::Load if is_apart() => (3 * self.lanes, 30),
            Op::Store if is_apart() => (6 * self.lanes, 30),
            Op::Load | Op::Store => (2, 7),
            _ if !is_scalar && !inst.results.iter().any(varies) => (0, 0),
            Op::Binary(op) if op.divides() || op == Binary::FDiv => (14, 12),
            Op::Unary(Unary::Sqrt) => (18, 15),
            Op::MulAdd | Op::QuickMulAdd | Op::Binary(Binary::Mul) => (1, 4),
            op if op.obeys_float_mode() => (1, 3),
            _ => (1, if is_scalar { 1 } else { 2 }),
        };
        Timing { slots, latency }
    }
}
