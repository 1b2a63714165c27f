//! Spells out the operations that LLVM would make a library call, or a loop over lanes.

mod division;
mod float;
mod lanes;
mod masked;
mod wide;

use rustc_hash::FxHashMap;

use self::division::Reciprocal;
use crate::analysis::Defs;
use crate::ir::{Binary, Builder, Cast, FloatMode, Function, Inst, Op, Scalar, Unary, Value};
use crate::isa::{Dialect, Isa};
use crate::options::Optimisation;

pub fn expand(function: &mut Function, isa: Isa) {
    let source = function.clone();
    let defs = Defs::new(&source);
    let reciprocals = match isa.uses(Optimisation::Reciprocals) {
        true => make_reciprocals(function, &defs),
        false => FxHashMap::default(),
    };
    function.rewrite(|b, inst| {
        // Reassociation would fold the tricks here away.
        b.float = FloatMode::Strict;
        let is_original =
            inst.results.first().is_some_and(|&result| result < source.names.values.next_idx());
        match is_original.then(|| expansion(b, &inst, &defs, isa, &reciprocals)).flatten() {
            Some(value) => b.redefine(inst.results[0], value),
            None => store(b, inst, &defs, isa),
        }
    });
}

/// Appends what takes the place of a masked store or a scatter, or any other instruction as it is.
fn store(b: &mut Builder, inst: Inst, defs: &Defs, isa: Isa) {
    let usize = isa.arch.usize();
    match (inst.op, inst.args.as_slice()) {
        (Op::MaskedStore, &[pointer, vector, mask])
            if !isa.masks_accesses_to(defs.scalar(vector)) =>
        {
            masked::store(b, pointer, vector, mask, usize)
        }
        // With all lanes on, LLVM makes a store for each and no branch.
        (Op::Scatter { scale }, &[base, indices, vector, mask])
            if !isa.scatters(defs.scalar(vector)) && defs.constant(mask).is_none() =>
        {
            masked::scatter(b, &[base, indices, vector, mask], scale, usize)
        }
        _ => b.push(inst),
    }
}

fn expansion(
    b: &mut Builder,
    inst: &Inst,
    defs: &Defs,
    isa: Isa,
    reciprocals: &FxHashMap<Value, Reciprocal>,
) -> Option<Value> {
    use Cast::*;
    let (ty, usize) = (b.ty(inst.results[0]), isa.arch.usize());
    let lacks_wide = |scalar| scalar == Scalar::I64 && ty.is_vector() && !isa.converts_wide;
    Some(match (inst.op, inst.args.as_slice()) {
        (Op::Unary(op @ (Unary::Floor | Unary::Ceil | Unary::Trunc | Unary::RoundEven)), &[x])
            if !isa.rounds =>
        {
            float::round(b, op, x)
        }
        (Op::Cast(op @ (SignedToFloat | UnsignedToFloat)), &[x]) if lacks_wide(defs.scalar(x)) => {
            wide::to_float(b, x, op == SignedToFloat, ty.scalar)
        }
        (Op::Cast(op @ (FloatToSigned | FloatToUnsigned)), &[x]) if lacks_wide(ty.scalar) => {
            wide::to_int(b, x, op == FloatToSigned)
        }
        (Op::Cast(op @ (FloatToSigned | FloatToUnsigned)), &[x])
            if !isa.saturates(defs.scalar(x), ty.scalar) =>
        {
            float::saturate(b, x, ty.scalar, op == FloatToSigned)
        }
        (Op::Binary(op @ (Binary::FMin | Binary::FMax)), &[x, y]) if !isa.has_float_extremes() => {
            float::extreme(b, op, x, y, false)
        }
        // LLVM fuses only within a block, and without masked loads one may end in between.
        (Op::Binary(op @ (Binary::FAdd | Binary::FSub)), &[x, y])
            if inst.float != FloatMode::Strict && isa.dialect() == Dialect::Aarch64 =>
        {
            float::contract(b, defs, op, [x, y])?
        }
        (Op::MulAdd, &[x, y, z]) if ty.scalar == Scalar::F32 && isa.lacks_fma() => {
            float::fuse(b, [x, y, z])
        }
        (Op::MaskedLoad, &[pointer, mask])
            if !isa.masks_accesses_to(ty.scalar) && !masked::is_leading_lanes(defs, mask) =>
        {
            masked::load(b, pointer, mask, ty, isa)
        }
        (Op::Binary(op), &[x, y]) if op.divides() && ty.is_vector() => {
            let (reciprocal, is_constant) =
                (reciprocals.get(&inst.results[0]).copied(), defs.constant(y).is_some());
            match ty.scalar {
                Scalar::I64 => division::divide_wide(b, op, [x, y], reciprocal, is_constant, usize),
                // LLVM knows what to do with it.
                _ if is_constant => return None,
                _ => division::divide(b, op, [x, y], reciprocal),
            }
        }
        (Op::Reduce(op), &[vector]) if op.takes_floats() || op == Binary::UAddSat => {
            float::reduce(b, op, vector)
        }
        _ => return None,
    })
}

/// For each division by a uniform value, by its result, a reciprocal. That is made where the divisor
/// is, and so outside any loop that does not change it.
fn make_reciprocals(function: &mut Function, defs: &Defs) -> FxHashMap<Value, Reciprocal> {
    let mut divisions: FxHashMap<Value, Vec<(Binary, Value)>> = FxHashMap::default();
    function.body.walk(&mut |inst| match inst.op {
        Op::Binary(op) if op.divides() => match defs.expression(inst.args[1]) {
            Some((Op::Splat, &[divisor])) => {
                divisions.entry(divisor).or_default().push((op, inst.results[0]))
            }
            Some((Op::Const(_), _)) if defs.function.names.values[inst.args[1]].is_vector() => {
                divisions.entry(inst.args[1]).or_default().push((op, inst.results[0]));
            }
            _ => {}
        },
        _ => {}
    });
    let mut reciprocals = FxHashMap::default();
    let mut follow = |b: &mut Builder, defined: &[Value]| {
        for &divisor in defined {
            for &(op, result) in divisions.get(&divisor).into_iter().flatten() {
                let scalar = defs
                    .constant(divisor)
                    .map_or(divisor, |bits| b.constant(defs.scalar(divisor), bits));
                reciprocals.insert(result, Reciprocal::new(b, op, scalar));
            }
        }
    };
    function.edit(|b, body| {
        body.walk_blocks_mut(&mut |block| {
            b.open();
            follow(b, &block.params);
            for inst in std::mem::take(&mut block.insts) {
                let results = inst.results.clone();
                b.push(inst);
                follow(b, &results);
            }
            block.insts = b.take();
        });
    });
    reciprocals
}
