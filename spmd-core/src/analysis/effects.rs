//! What calling each function may do, by way of its own calls too.

use oxc_index::IndexVec;

use super::{Defs, Root, RootSet, Roots};
use crate::ir::{FuncId, Inst, Module, Note, Op, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Effect {
    /// It writes memory that it did not make itself.
    pub writes: bool,
    /// If it only writes what its first 64 parameters point straight into, a bit for each that it does.
    written_params: Option<u64>,
    /// What it writes there may be invalid if it is made of parts of two values.
    pub writes_wholes: bool,
    /// It prints or works on atomics, which each lane has to do for itself.
    pub is_observed: bool,
    /// It makes an access that only the user's word keeps in bounds.
    pub is_unchecked: bool,
    /// It holds a `foreach` or a `launch`.
    pub starts_gangs: bool,
    pub is_lane_aware: bool,
}

impl Effect {
    const NONE: Effect = Effect {
        writes: false,
        written_params: Some(0),
        writes_wholes: false,
        is_observed: false,
        is_unchecked: false,
        starts_gangs: false,
        is_lane_aware: false,
    };
}

#[derive(Debug)]
pub struct Effects(IndexVec<FuncId, Effect>);

impl Effects {
    pub fn new(module: &Module) -> Effects {
        // Only a call asks about a function, and most kernels have none left.
        let is_called =
            |id| id != module.entry || module.has(|op| op == Op::Call(id) || op == Op::TryCall(id));
        let called = module.functions.iter_enumerated().filter(|&(id, _)| is_called(id));
        let defs: Vec<_> = called.map(|(id, function)| (id, Defs::new(function))).collect();
        let roots: Vec<Roots> = defs.iter().map(|(_, defs)| Roots::new(defs)).collect();
        let mut effects = Effects(module.functions.iter().map(|_| Effect::NONE).collect());
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for ((id, defs), roots) in defs.iter().zip(&roots) {
                let effect = effects.sum(defs, roots);
                changed |= std::mem::replace(&mut effects.0[*id], effect) != effect;
            }
        }
        effects
    }

    /// What an instruction does, not counting any blocks that it holds.
    pub fn of(&self, inst: &Inst) -> Effect {
        match inst.op {
            Op::Call(callee) | Op::TryCall(callee) => self.0[callee],
            op => Effect {
                writes: op.writes() && !matches!(op, Op::Atomic(..)),
                written_params: Some(1),
                writes_wholes: op == Op::Note(Note::Whole),
                is_observed: matches!(op, Op::Print(_) | Op::Atomic(..)),
                is_unchecked: op == Op::Note(Note::Unchecked),
                is_lane_aware: op.is_lane_aware(),
                starts_gangs: op.is_foreach() || op.is_launch(),
            },
        }
    }

    /// The objects that an instruction may write.
    pub fn written_by(&self, inst: &Inst, roots: &Roots) -> RootSet {
        match self.written_pointers(inst) {
            Some(pointers) => pointers.into_iter().flat_map(|pointer| roots.of(pointer)).collect(),
            None => roots.touched_by(inst),
        }
    }

    /// The arguments that an instruction writes through. `None` if it may follow them further.
    fn written_pointers(&self, inst: &Inst) -> Option<Vec<Value>> {
        let effect = self.of(inst);
        let written = if effect.writes { effect.written_params? } else { 0 };
        Some(
            (0..64)
                .zip(&inst.args)
                .filter(|(position, _)| written >> position & 1 == 1)
                .map(|(_, &arg)| arg)
                .collect(),
        )
    }

    /// The bit of the parameter that a pointer is an offset from, or 0 if it is into a local.
    fn param_bit(defs: &Defs, pointer: Value) -> Option<u64> {
        let (base, _) = defs.offsets(pointer);
        match defs.function.body.params.iter().position(|&param| param == base) {
            Some(position) => 1u64.checked_shl(position as u32),
            None => matches!(defs.expression(base), Some((Op::Local { .. }, _))).then_some(0),
        }
    }

    /// The objects in which an instruction could leave an invalid value, if lanes collide.
    pub fn fragile_roots(&self, inst: &Inst, roots: &Roots) -> RootSet {
        match inst.op {
            _ if !self.of(inst).writes_wholes => RootSet::new(),
            Op::Call(_) => self.written_by(inst, roots),
            _ => roots.of(inst.args[0]),
        }
    }

    fn sum(&self, defs: &Defs, roots: &Roots) -> Effect {
        let mut sum = Effect::NONE;
        defs.function.body.walk(&mut |inst| {
            let effect = self.of(inst);
            sum.written_params = self.written_pointers(inst).and_then(|pointers| {
                pointers.into_iter().try_fold(sum.written_params?, |bits, pointer| {
                    Some(bits | Effects::param_bit(defs, pointer)?)
                })
            });
            sum.writes |=
                self.written_by(inst, roots).iter().any(|root| matches!(root, Root::Param(_)));
            sum.writes_wholes |=
                self.fragile_roots(inst, roots).iter().any(|root| matches!(root, Root::Param(_)));
            sum.is_observed |= effect.is_observed;
            sum.is_unchecked |= effect.is_unchecked;
            sum.is_lane_aware |= effect.is_lane_aware;
            sum.starts_gangs |= effect.starts_gangs;
        });
        sum
    }
}
