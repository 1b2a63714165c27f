//! Answers what the code asks about the target. Simplifying then drops the paths for others.

use crate::ir::{Binary, Feature, FloatMode, Function, Op, Scalar};
use crate::isa::Isa;

pub fn resolve_features(function: &mut Function, isa: Isa) {
    function.rewrite(|b, inst| {
        let value = match (inst.op, inst.args.as_slice()) {
            (Op::Has(feature), _) => b.constant(Scalar::Bool, isa.has(feature).into()),
            (Op::QuickMulAdd, &[x, ..]) if isa.has(Feature::Fma) => {
                b.value(Op::MulAdd, &inst.args, b.ty(x))
            }
            (Op::QuickMulAdd, &[x, y, z]) => {
                b.float = FloatMode::Strict;
                let product = b.binary(Binary::FMul, x, y);
                b.binary(Binary::FAdd, product, z)
            }
            _ => return b.push(inst),
        };
        b.redefine(inst.results[0], value);
    });
}
