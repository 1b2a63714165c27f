//! Facts about the IR. Nothing here changes it.

mod affine;
mod bound;
mod claim;
mod defs;
pub mod dependence;
mod effects;
mod gang;
mod influence;
mod least_float;
mod liveness;
mod numbers;
mod polynomial;
mod range;
mod roots;
mod shape;
mod uniformity;

use std::cell::OnceCell;

pub use affine::{Affine, Affinity, Extent, LIMIT};
pub use claim::{Claim, Number};
pub use defs::{Def, Defs, Offset};
pub use effects::Effects;
pub use gang::{BreakEven, Gang, MAX_STRIDE, Timing, check_lane_memory, is_gather};
pub use influence::{Influence, Node, Question, Reach};
pub use least_float::least_float;
pub use liveness::{Live, Liveness};
pub use numbers::Numbers;
pub use polynomial::Polynomial;
pub use range::{Interval, Range, Ranges};
pub use roots::{Root, RootSet, Roots};
use rustc_hash::FxHashMap;
pub use shape::{Entrance, Shape, Shapes, linear_stride};
pub use uniformity::{check_uniformity, torn_store};

use crate::ir::{Inst, Module, Op, Value, Variability};

/// Whether an operation can make lanes differ outside a `foreach`.
pub fn shows_lanes(op: Op) -> bool {
    op.is_lane_aware()
        || matches!(op, Op::MakeVarying | Op::Local { declared: Variability::Varying, .. })
}

/// The analyses of a module's entry function that the passes over its `foreach` loops share.
pub struct Facts<'a> {
    pub module: &'a Module,
    pub defs: Defs<'a>,
    pub effects: Effects,
    pub roots: Roots,
    ranges: OnceCell<Ranges>,
    influence: OnceCell<Influence>,
    task_influence: OnceCell<Influence>,
    shapes: OnceCell<Shapes>,
    uses: OnceCell<FxHashMap<Value, usize>>,
    shows_lanes: bool,
}

impl<'a> Facts<'a> {
    pub fn new(module: &'a Module) -> Self {
        let defs = Defs::new(&module.functions[module.entry]);
        Facts {
            module,
            effects: Effects::new(module),
            roots: Roots::of_entry(&defs, &module.borrows),
            ranges: OnceCell::new(),
            influence: OnceCell::new(),
            task_influence: OnceCell::new(),
            shapes: OnceCell::new(),
            uses: OnceCell::new(),
            shows_lanes: module.has(shows_lanes),
            defs,
        }
    }

    pub fn ranges(&self) -> &Ranges {
        self.ranges.get_or_init(|| Ranges::new(&self.defs))
    }

    pub fn influence(&self) -> &Influence {
        self.influence.get_or_init(|| {
            Influence::new(&self.defs, &self.roots, &self.effects, Question::Iteration)
        })
    }

    pub fn task_influence(&self) -> &Influence {
        self.task_influence
            .get_or_init(|| Influence::new(&self.defs, &self.roots, &self.effects, Question::Task))
    }

    /// How often the function uses each value.
    pub fn uses(&self) -> &FxHashMap<Value, usize> {
        self.uses.get_or_init(|| self.defs.function.body.use_counts())
    }

    pub fn shapes(&self) -> &Shapes {
        self.shapes.get_or_init(|| Shapes::new(&self.defs, &self.effects, &Entrance::Scalar))
    }

    /// Whether a `foreach` only has a meaning in lockstep: it works across lanes, or with values
    /// that the lanes had apart before it.
    pub fn is_lane_aware(&self, foreach: &Inst) -> bool {
        let (inside, mut used) = (foreach.blocks[0].definitions(), foreach.args.clone());
        foreach.blocks[0]
            .walk_uses(&mut |value| used.extend((!inside.contains(&value)).then_some(value)));
        foreach.blocks[0].any(&mut |inst| self.effects.of(inst).is_lane_aware)
            || self.shows_lanes && used.into_iter().any(|value| !self.shapes().is_uniform(value))
    }

    pub fn affinity(&self, the_loop: &Inst) -> Affinity<'_> {
        Affinity::new(&self.defs, self.ranges(), self.module.usize, the_loop)
    }
}
