//! Uses the ranges of numbers to decide comparisons, and to pick cheaper operations.

use rustc_hash::FxHashSet;

use crate::analysis::{Defs, Range, Ranges, least_float};
use crate::ir::{Binary, Cast, Compare, Function, Op, Scalar};

pub fn apply_ranges(function: &mut Function) {
    let defs = Defs::new(function);
    let (ranges, mut never_below) = (Ranges::new(&defs), FxHashSet::default());
    function.body.walk(&mut |inst| {
        if let (Op::Compare(Compare::FLt), &[x, limit]) = (inst.op, &inst.args[..])
            && let Some(bits) = defs.constant(limit)
            && least_float(&defs, x).is_some_and(|least| least >= defs.scalar(x).float(bits))
        {
            never_below.insert(inst.results[0]);
        }
    });
    function.rewrite(|b, mut inst| {
        let (&[result], Op::Binary(_) | Op::Compare(_) | Op::Cast(_)) =
            (inst.results.as_slice(), inst.op)
        else {
            return b.push(inst);
        };
        let range = |index| ranges.of_argument(result, index);
        let is_natural = |index| range(index).signed.min >= 0;
        let only_argument = |least_first: bool| {
            let (x, y) = match inst.op {
                Op::Binary(Binary::UMin | Binary::UMax) => (range(0).unsigned, range(1).unsigned),
                _ => (range(0).signed, range(1).signed),
            };
            let order = (x.max <= y.min).then_some(0).or((y.max <= x.min).then_some(1))?;
            Some(inst.args[if least_first { order } else { 1 - order }])
        };
        let simpler = match inst.op {
            _ if ranges.of(result).constant().is_some() => {
                ranges.of(result).constant().map(|bits| b.constant(b.ty(result), bits))
            }
            _ if never_below.contains(&result) => Some(b.constant(Scalar::Bool, 0)),
            Op::Binary(Binary::UMin | Binary::SMin) => only_argument(true),
            Op::Binary(Binary::UMax | Binary::SMax) => only_argument(false),
            // Every instruction set converts signed 32-bit integers, and only some convert others.
            Op::Cast(op @ (Cast::UnsignedToFloat | Cast::SignedToFloat)) => {
                let (numbers, extend) = match op {
                    Cast::UnsignedToFloat => (range(0).unsigned, Cast::ZeroExtend),
                    _ => (range(0).signed, Cast::SignExtend),
                };
                numbers.within(Range::full(Scalar::I32).signed).then(|| {
                    let narrow = b.resize(extend, inst.args[0], Scalar::I32);
                    b.cast(Cast::SignedToFloat, narrow, b.ty(result).scalar)
                })
            }
            Op::Binary(op @ (Binary::SDiv | Binary::SRem)) if is_natural(0) && is_natural(1) => {
                inst.op = Op::Binary(if op == Binary::SDiv { Binary::UDiv } else { Binary::URem });
                None
            }
            _ => None,
        };
        match simpler {
            Some(value) => b.redefine(result, value),
            None => b.push(inst),
        }
    });
}
