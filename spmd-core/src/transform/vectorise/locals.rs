//! Makes room for all lanes in each local that they do not share.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Defs, Effects, Entrance, Offset, Shapes};
use crate::ir::{Builder, Function, Op, Scalar, Value, Variability};
use crate::transform::remove_dead_code;

/// Afterwards every local is uniform, and each lane's pointer says which part is its own.
///
/// If a local is only ever indexed, the lanes' copies of each element are put side by side, so an
/// access at a uniform index is contiguous. If not, each lane gets a whole copy. Gives the locals
/// of the first kind.
pub fn spread_locals(
    function: &mut Function,
    effects: &Effects,
    entrance: &Entrance,
    lanes: u16,
    usize: Scalar,
) -> FxHashSet<Value> {
    if !function.body.any(&mut |inst| matches!(inst.op, Op::Local { .. })) {
        return FxHashSet::default();
    }
    let source = function.clone();
    let defs = Defs::new(&source);
    let shapes = Shapes::new(&defs, effects, entrance);
    let escaped = defs.escaped_roots();
    let is_interleaved = |root: Value| {
        matches!(defs.expression(root), Some((Op::Local { .. }, _)))
            && !shapes.is_uniform(root)
            && !escaped.contains(&root)
    };
    let mut sizes: FxHashMap<Value, Vec<u32>> = FxHashMap::default();
    source.body.walk(&mut |inst| {
        if let (Op::Load | Op::Store, Some(&value)) =
            (inst.op, inst.results.first().or(inst.args.get(1)))
        {
            sizes
                .entry(defs.offsets(inst.args[0]).0)
                .or_default()
                .push(defs.scalar(value).bytes(usize));
        }
    });

    let widen = |b: &mut Builder, size: u64, align: u32, lane_stride: u64| {
        let op = Op::Local {
            size: size * u64::from(lanes),
            align: align.max(64),
            declared: Variability::Shared,
        };
        let (memory, lane) = (b.value(op, &[], Scalar::Ptr), b.value(Op::LaneIndex, &[], usize));
        b.offset(memory, lane, lane_stride.cast_signed())
    };
    // Elements of different sizes may overlap, as an enum's do, so each size has its own area.
    let mut areas: FxHashMap<(Value, u32), Value> = FxHashMap::default();
    function.rewrite(|b, mut inst| {
        match inst.op {
            Op::Local { size, align, .. } if is_interleaved(inst.results[0]) => {
                for &element in sizes.get(&inst.results[0]).into_iter().flatten() {
                    areas
                        .entry((inst.results[0], element))
                        .or_insert_with(|| widen(b, size, align, element.into()));
                }
            }
            Op::Local { size, align, .. } if !shapes.is_uniform(inst.results[0]) => {
                let size = size.next_multiple_of(align.into());
                let own = widen(b, size, align, size);
                return b.redefine(inst.results[0], own);
            }
            Op::Load | Op::Store => {
                let (root, offsets) = defs.offsets(inst.args[0]);
                let value = inst.accessed();
                if let Some(&area) = areas.get(&(root, defs.scalar(value).bytes(usize))) {
                    let step = |pointer, offset: &Offset| {
                        b.offset(pointer, offset.index, offset.stride * i64::from(lanes))
                    };
                    inst.args[0] = offsets.iter().fold(area, step);
                }
            }
            _ => {}
        }
        b.push(inst);
    });
    remove_dead_code(function);
    let defs = Defs::new(function);
    areas.into_values().map(|area| defs.offsets(area).0).collect()
}
