//! What calling each function may do, by way of its own calls too.

use index_vec::IndexVec;

use super::{Defs, Root, Roots};
use crate::ir::{FuncId, Function, Inst, Module, Op};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effect {
    /// It writes memory that it did not make itself.
    pub writes: bool,
    /// It prints or works on atomics, which each lane has to do for itself.
    pub is_observed: bool,
    /// It holds a `foreach` or a `launch`.
    pub starts_gangs: bool,
    pub is_lane_aware: bool,
}

#[derive(Debug)]
pub struct Effects(IndexVec<FuncId, Effect>);

impl Effects {
    pub fn new(module: &Module) -> Effects {
        let roots: Vec<Roots> =
            module.functions.iter().map(|function| Roots::new(&Defs::new(function))).collect();
        let mut effects = Effects(module.functions.iter().map(|_| Effect::default()).collect());
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for ((id, function), roots) in module.functions.iter_enumerated().zip(&roots) {
                let effect = effects.sum(function, roots);
                changed |= std::mem::replace(&mut effects.0[id], effect) != effect;
            }
        }
        effects
    }

    /// What an instruction does, not counting any blocks that it holds.
    pub fn of(&self, inst: &Inst) -> Effect {
        match inst.op {
            Op::Call(callee) => self.0[callee],
            op => Effect {
                writes: op.writes() && !matches!(op, Op::Atomic(..)),
                is_observed: matches!(op, Op::Print(_) | Op::Atomic(..)),
                is_lane_aware: op.is_lane_aware(),
                starts_gangs: op.is_foreach() || op.is_launch(),
            },
        }
    }

    fn sum(&self, function: &Function, roots: &Roots) -> Effect {
        let mut sum = Effect::default();
        function.body.walk(&mut |inst| {
            let effect = self.of(inst);
            sum.writes |= effect.writes
                && roots.touched_by(inst).iter().any(|root| matches!(root, Root::Param(_)));
            sum.is_observed |= effect.is_observed;
            sum.is_lane_aware |= effect.is_lane_aware;
            sum.starts_gangs |= effect.starts_gangs;
        });
        sum
    }
}
