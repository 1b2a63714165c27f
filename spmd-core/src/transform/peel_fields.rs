//! Moves the fields that lie beside an array to a local of their own, where they can be split.
//!
//! Otherwise one index that is not constant keeps a whole struct in memory: the length of a stack,
//! or the position of an iterator that holds an array.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Defs, Interval, Ranges};
use crate::ir::{Function, Inst, Op, Scalar, Value, Variability};

/// A pointer, and the type that is loaded or stored there.
type Access = (Value, Scalar);

/// Gives whether any field was moved.
pub fn peel_fields(function: &mut Function) -> bool {
    let fields = fields_beside_arrays(&Defs::new(function));
    if fields.is_empty() {
        return false;
    }
    let locals: FxHashSet<Value> = fields.values().map(|&(local, _)| local).collect();
    let mut twins = FxHashMap::default();
    function.rewrite(|b, mut inst| {
        let field = access_of(&inst, |value| b.ty(value).scalar).and_then(|at| fields.get(&at));
        if let Some((local, steps)) = field {
            let step = |pointer, &(index, stride)| b.offset(pointer, index, stride);
            inst.args[0] = steps.iter().fold(twins[local], step);
        } else if let Some(&local) = inst.results.first().filter(|result| locals.contains(result)) {
            twins.insert(local, b.value(inst.op, &[], Scalar::Ptr));
        }
        b.push(inst);
    });
    true
}

fn access_of(inst: &Inst, scalar: impl Fn(Value) -> Scalar) -> Option<Access> {
    matches!(inst.op, Op::Load | Op::Store).then(|| (inst.args[0], scalar(inst.accessed())))
}

/// A local, and the index and the stride of each step from it.
type Path = (Value, Vec<(Value, i64)>);

/// The accesses at constant offsets to bytes that none of their local's other indices can reach.
fn fields_beside_arrays(defs: &Defs) -> FxHashMap<Access, Path> {
    let escaped = defs.escaped_roots();
    // By local, the accesses at constant offsets and then the others.
    let mut accesses: FxHashMap<Value, [FxHashSet<Access>; 2]> = FxHashMap::default();
    defs.function.body.walk(&mut |inst| {
        let Some(access) = access_of(inst, |value| defs.scalar(value)) else { return };
        let (root, steps) = defs.offsets(access.0);
        if let Some((Op::Local { declared: Variability::Inferred, .. }, _)) = defs.expression(root)
            && !escaped.contains(&root)
        {
            let is_indexed = steps.iter().any(|step| defs.constant(step.index).is_none());
            accesses.entry(root).or_default()[usize::from(is_indexed)].insert(access);
        }
    });
    accesses.retain(|_, kinds| kinds.iter().all(|kind| !kind.is_empty()));
    let mut fields = FxHashMap::default();
    if accesses.is_empty() {
        return fields;
    }

    let ranges = Ranges::new(defs);
    let bytes = |&(pointer, scalar): &Access| {
        let reach = defs.offsets(pointer).1.into_iter().map(|step| {
            let index = match defs.signed_constant(step.index) {
                Some(index) => Interval::new(index.into(), index.into()),
                None => ranges.of_argument(step.result, 1).signed,
            };
            index.times(Interval::new(step.stride.into(), step.stride.into()))
        });
        reach.fold(Interval::new(0, i128::from(scalar.bytes(Scalar::I64)) - 1), Interval::plus)
    };
    let without_wrapping = Interval::new(i32::MIN.into(), i32::MAX.into());
    for (local, [constant, indexed]) in accesses {
        let arrays: Vec<Interval> = indexed.iter().map(bytes).collect();
        let is_apart = |field: Interval| {
            let misses = |array: &Interval| field.max < array.min || array.max < field.min;
            arrays.iter().all(|array| array.within(without_wrapping) && misses(array))
        };
        for access in constant.into_iter().filter(|access| is_apart(bytes(access))) {
            let steps = defs.offsets(access.0).1.into_iter().map(|step| (step.index, step.stride));
            fields.insert(access, (local, steps.collect()));
        }
    }
    fields
}
