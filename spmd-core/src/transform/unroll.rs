//! Unrolls short plain loops of constant length, so that the arrays they index can be split.

use rustc_hash::FxHashMap;

use crate::ir::{Function, Op, Schedule};

const MAX_COUNT: u64 = 32;
/// The most instructions that an unrolled loop may have.
const MAX_SIZE: u64 = 640;

/// Gives whether any loop was unrolled.
pub fn unroll(function: &mut Function) -> bool {
    let mut constants = FxHashMap::default();
    let mut unrolled = false;
    function.rewrite(|b, inst| {
        if let Op::Const(bits) = inst.op {
            constants.insert(inst.results[0], bits);
        }
        let Op::For { label, dims: 1, schedule: Schedule::Serial } = inst.op else {
            return b.push(inst);
        };
        let body = &inst.blocks[0];
        let is_short = |&count: &u64| count <= MAX_COUNT && count * body.size() as u64 <= MAX_SIZE;
        // Copies of an inner loop would gain nothing over the loop's own overhead.
        let is_innermost = || !body.any(&mut |inner| inner.op.is_loop());
        let Some(count) =
            constants.get(&inst.args[0]).copied().filter(|count| is_short(count) && is_innermost())
        else {
            return b.push(inst);
        };
        let types = b.types(&inst.results);
        let finals = (0..count).fold(inst.args[1..].to_vec(), |carried, iteration| {
            let counter = b.constant(b.ty(inst.args[0]), iteration);
            b.iterate(label, body, &[&[counter], &carried[..]].concat(), &types)
        });
        b.redefine_all(&inst.results, &finals);
        unrolled = true;
    });
    unrolled
}
