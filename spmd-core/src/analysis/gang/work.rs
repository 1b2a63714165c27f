//! What a kernel's gangs spend their time on.

use super::timing::{Timing, is_gather};
use crate::analysis::{Defs, Effects, Entrance, Shape, Shapes};
use crate::ir::{Across, Binary, Block, Cast, Compare, Edge, Inst, Module, Op, Scalar, Value};

/// An instruction in a loop counts as this many outside it.
pub const LOOP_WEIGHT: usize = 8;

/// An index that takes more steps from the counter is as good as data.
const MAX_INDEX_DEPTH: usize = 4;

#[derive(Default)]
pub struct Work {
    /// How much is done on varying values of 8, 16, 32 and 64 bits.
    pub sizes: [usize; 4],
    /// The instructions of the largest `foreach`.
    pub length: usize,
    /// The time of one part, over all loops.
    pub timing: Timing,
    /// The time of one iteration as scalar code, likewise.
    pub plain: Timing,
    /// How many stores the loops have.
    pub stores: usize,
    /// The bits of the narrowest value that they store.
    pub stored_bits: Option<u32>,
    /// The most gathers in an inner loop.
    pub gathers: usize,
    /// Whether one step of a loop has to wait for the one before.
    pub has_chain: bool,
    /// Whether a `foreach` has a scan, or carries a variable that it only selects into. Each part
    /// then adds to the work of putting lanes together.
    pub joins_lanes: bool,
    /// Whether lanes leave an inner loop at different times.
    pub diverges: bool,
    /// The most values of each lane that an inner loop carries, or reads from outside itself.
    pub held: usize,
    /// Whether it multiplies pairs of 16-bit lanes, which takes whole registers of them.
    pub multiplies_pairs: bool,
    /// Whether lanes work one after another, which more of them only makes longer.
    pub is_serial: bool,
}

impl Work {
    /// `lanes` is how many 32-bit lanes a register has.
    pub fn of(module: &Module, lanes: usize) -> Work {
        let function = &module.functions[module.entry];
        let defs = Defs::new(function);
        let shapes = Shapes::new(&defs, &Effects::new(module), &Entrance::Scalar);
        let mut survey = Survey { defs: &defs, shapes: &shapes, work: Work::default() };
        function.body.walk(&mut |inst| {
            if inst.op.is_foreach() {
                survey.foreach(inst, lanes);
            }
        });
        survey.work
    }
}

struct Survey<'a> {
    defs: &'a Defs<'a>,
    shapes: &'a Shapes,
    work: Work,
}

impl Survey<'_> {
    fn foreach(&mut self, foreach: &Inst, lanes: usize) {
        let body = &foreach.blocks[0];
        let is_selected = |(&param, &next): (&Value, &Value)| matches!(self.defs.expression(next), Some((Op::Select, &[_, _, kept])) if kept == param);
        self.work.joins_lanes |=
            body.insts.iter().any(|inst| matches!(inst.op, Op::Across(Across::Scan(_))))
                || foreach.carried().iter().zip(&body.end.args).any(is_selected);
        self.work.has_chain |= body.any(&mut |inst| inst.op.is_loop())
            || foreach.carried().iter().any(|&param| !self.shapes.is_uniform(param));
        self.work.length = self.work.length.max(body.size());
        self.work.timing = self.work.timing.then(Timing::of(self.defs, self.shapes, body, lanes));
        self.work.plain = self.work.plain.then(Timing::of(self.defs, self.shapes, body, 1));
        self.visit(body, 1);
    }

    fn visit(&mut self, block: &Block, weight: usize) {
        for inst in &block.insts {
            if let Some((scalar, count)) = self.operations(inst) {
                self.work.sizes[scalar.bits().ilog2() as usize - 3] += count * weight;
            }
            self.work.diverges |=
                matches!(inst.op, Op::Loop(label) if self.shapes.divides(Edge::Leave(label)));
            if inst.op.is_loop() {
                self.work.held = self.work.held.max(self.held_by(inst));
                self.work.gathers = self.work.gathers.max(self.gathers_in(inst));
            }
            if inst.op == Op::Store {
                let bits = 8 * self.defs.scalar(inst.args[1]).bytes(Scalar::I64);
                self.work.stores += 1;
                self.work.stored_bits = self.work.stored_bits.into_iter().chain([bits]).min();
            }
            self.work.multiplies_pairs |= inst.op == Op::MulPairs;
            self.work.is_serial |= matches!(
                inst.op,
                Op::Across(Across::Overlap) | Op::Update(_) | Op::Atomic(..) | Op::Print(_)
            );
            let inner = if inst.op.is_loop() { weight * LOOP_WEIGHT } else { weight };
            inst.blocks.iter().for_each(|block| self.visit(block, inner.min(1 << 16)));
        }
    }

    /// Those of the loops within it count only for themselves.
    fn gathers_in(&self, region: &Inst) -> usize {
        let insts = region.blocks.iter().flat_map(|block| &block.insts);
        let count = |inst: &Inst| match inst.op {
            Op::Load => usize::from(is_gather(self.defs, self.shapes, inst)),
            op if op.is_loop() => 0,
            _ => self.gathers_in(inst),
        };
        insts.map(count).sum()
    }

    fn held_by(&self, the_loop: &Inst) -> usize {
        let (body, inside) = (&the_loop.blocks[0], the_loop.blocks[0].definitions());
        let outer = body.use_counts().into_keys().filter(|value| !inside.contains(value));
        let held = outer.chain(the_loop.carried().iter().copied());
        held.filter(|&value| self.shapes.of(value) == Shape::Varying).count()
    }

    /// Whether it is an index that is halved, clamped or wrapped, or a test of one. In most gangs
    /// that takes only scalar work.
    fn follows_line(&self, value: Value, depth: usize) -> bool {
        use Binary::*;
        let follows = |&arg: &Value| {
            self.shapes.of(arg) != Shape::Varying || depth > 0 && self.follows_line(arg, depth - 1)
        };
        match self.defs.expression(value) {
            Some((Op::Binary(UMin | UMax | USubSat | URem | And | LShr | Add), args)) => {
                self.defs.scalar(value) == Scalar::I64 && args.iter().all(follows)
            }
            Some((Op::Compare(Compare::ULt), &[index, length])) => {
                self.defs.scalar(index) == Scalar::I64
                    && follows(&index)
                    && self.shapes.is_uniform(length)
            }
            _ => false,
        }
    }

    /// The type of the lanes that an instruction works on, and how many operations that takes.
    fn operations(&self, inst: &Inst) -> Option<(Scalar, usize)> {
        let &result =
            inst.results.first().filter(|&&result| self.shapes.of(result) == Shape::Varying)?;
        let scalar = self.defs.scalar(result);
        let (scalar, count) = match (inst.op, scalar) {
            _ if self.follows_line(result, MAX_INDEX_DEPTH) => return None,
            (Op::Compare(_), _) => (self.defs.scalar(inst.args[0]), 1),
            // These fold into the access that uses them.
            (Op::Offset { .. }, _)
            | (Op::Cast(Cast::ZeroExtend | Cast::SignExtend), Scalar::I64) => return None,
            (Op::Load, _) if !is_gather(self.defs, self.shapes, inst) => {
                let stride = self.shapes.of(inst.args[0]).stride().unwrap_or(0).unsigned_abs();
                let registers = stride as usize / scalar.bytes(Scalar::I64) as usize;
                (scalar, (2 * registers).max(2) - 1)
            }
            _ => (scalar, 1),
        };
        (scalar != Scalar::Bool).then_some((scalar, count))
    }
}
