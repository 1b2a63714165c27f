//! What a kernel's gangs spend their time on.

use rustc_hash::FxHashMap;

use crate::analysis::{Defs, Effects, Entrance, Shape, Shapes};
use crate::ir::{Across, Block, Cast, Edge, Inst, Module, Op, Scalar, Value};

/// An instruction in a loop counts as this many outside it.
const LOOP_WEIGHT: usize = 8;

#[derive(Default)]
pub struct Work {
    /// How much is done on varying values of 8, 16, 32 and 64 bits.
    pub sizes: [usize; 4],
    /// The instructions of the largest `foreach`.
    pub length: usize,
    /// The longest chain of varying floats that are each made from the one before.
    pub float_depth: usize,
    /// The most varying values of each size, and then masks, that the hottest loops keep at once.
    pub live: [usize; 5],
    /// Whether one step of a loop has to wait for the one before.
    pub has_chain: bool,
    /// Whether a `foreach` carries a variable that it only selects into.
    pub keeps_extremes: bool,
    /// Whether lanes leave a loop, or skip much of one, apart. Those that wait are wasted.
    pub diverges: bool,
    /// Whether lanes work one after another, which more of them only makes longer.
    pub is_serial: bool,
}

impl Work {
    pub fn of(module: &Module) -> Work {
        let function = &module.functions[module.entry];
        let defs = Defs::new(function);
        let shapes = Shapes::new(&defs, &Effects::new(module), &Entrance::Scalar);
        let mut survey = Survey { defs: &defs, shapes: &shapes, work: Work::default() };
        function.body.walk(&mut |inst| {
            if inst.op.is_foreach() {
                survey.work.length = survey.work.length.max(inst.blocks[0].size());
                survey.work.float_depth = survey.work.float_depth.max(survey.float_depth(inst));
                survey.visit_loop(inst, 1);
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
    /// The place of a value among [`Work::live`], if it takes vector registers.
    fn class(&self, value: Value) -> Option<usize> {
        let scalar =
            Some(self.defs.scalar(value)).filter(|_| self.shapes.of(value) == Shape::Varying)?;
        match (scalar, self.defs.expression(value)) {
            // These fold into the access that uses them.
            (_, Some((Op::Offset { .. }, _))) => None,
            (Scalar::I64, Some((Op::Cast(Cast::ZeroExtend | Cast::SignExtend), _))) => None,
            (Scalar::Bool, _) => Some(4),
            _ => Some(scalar.bits().ilog2() as usize - 3),
        }
    }

    fn visit_loop(&mut self, the_loop: &Inst, weight: usize) {
        let body = &the_loop.blocks[0];
        for (&param, &next) in
            the_loop.carried().iter().zip(&body.end.args).filter(|_| the_loop.op.is_foreach())
        {
            let is_selected = matches!(self.defs.expression(next), Some((Op::Select, &[_, _, kept])) if kept == param);
            self.work.keeps_extremes |= is_selected;
            self.work.has_chain |= !is_selected && self.class(param).is_some();
        }
        self.work.has_chain |= !the_loop.op.is_foreach()
            && the_loop.carried().iter().any(|&value| self.class(value).is_some());
        if !body.any(&mut |inst| inst.op.is_loop()) {
            let live = self.most_live(the_loop);
            self.work.live = std::array::from_fn(|class| live[class].max(self.work.live[class]));
        }
        self.visit(body, weight);
    }

    fn visit(&mut self, block: &Block, weight: usize) {
        for inst in &block.insts {
            for class in inst
                .results
                .iter()
                .filter_map(|&result| self.class(result))
                .filter(|&class| class < 4)
                .collect::<Vec<_>>()
            {
                self.work.sizes[class] += weight;
            }
            self.work.is_serial |= matches!(
                inst.op,
                Op::Across(Across::Overlap) | Op::Update(_) | Op::Atomic(..) | Op::Print(_)
            );
            if inst.op.is_loop() {
                self.work.diverges |= self.shapes.divides(Edge::Leave(inst.label()));
                self.visit_loop(inst, weight.saturating_mul(LOOP_WEIGHT).min(1 << 16));
            } else {
                inst.blocks.iter().for_each(|inner| self.visit(inner, weight));
            }
        }
    }

    fn float_depth(&self, foreach: &Inst) -> usize {
        let mut depths: FxHashMap<Value, usize> = FxHashMap::default();
        foreach.blocks[0].walk(&mut |inst| {
            let ends = inst.blocks.iter().flat_map(|block| &block.end.args);
            let before = inst.args.iter().chain(ends).filter_map(|arg| depths.get(arg)).max();
            let before = before.copied().unwrap_or(0);
            for &result in inst.results.iter().filter(|&&result| self.class(result).is_some()) {
                let is_slow = inst.op.obeys_float_mode() || inst.op == Op::MulAdd;
                depths.insert(result, before + usize::from(is_slow));
            }
        });
        depths.into_values().max().unwrap_or(0)
    }

    /// Takes the loop as straight code. What it uses from outside is live all through it.
    fn most_live(&self, the_loop: &Inst) -> [usize; 5] {
        let mut lives: FxHashMap<Value, (usize, usize)> =
            the_loop.carried().iter().map(|&value| (value, (0, 0))).collect();
        let end = number(&the_loop.blocks[0], 0, &mut lives);
        let mut changes = vec![[0isize; 5]; end + 2];
        for (class, (from, to)) in
            lives.into_iter().filter_map(|(value, life)| Some((self.class(value)?, life)))
        {
            changes[from][class] += 1;
            changes[to.min(end + 1)][class] -= 1;
        }
        let counts = changes.iter().scan([0; 5], |live, change| {
            *live = std::array::from_fn(|class| live[class] + change[class]);
            Some(live.map(isize::unsigned_abs))
        });
        counts
            .max_by_key(|live| (0..4).map(|class| live[class] << class).sum::<usize>() + live[4])
            .unwrap_or_default()
    }
}

/// Numbers a block's instructions from `position` on, and notes where each value is made and last used.
fn number(
    block: &Block,
    mut position: usize,
    lives: &mut FxHashMap<Value, (usize, usize)>,
) -> usize {
    let use_at =
        |lives: &mut FxHashMap<Value, (usize, usize)>, values: &[Value], position: usize| {
            for &value in values {
                let (_, last) = lives.entry(value).or_insert((0, usize::MAX));
                *last = position.max(*last);
            }
        };
    for inst in &block.insts {
        position += 1;
        use_at(lives, &inst.args, position);
        position =
            inst.blocks.iter().fold(position, |position, inner| number(inner, position, lives));
        lives.extend(inst.results.iter().map(|&result| (result, (position, position))));
    }
    use_at(lives, &block.end.args, position + 1);
    position + 1
}
