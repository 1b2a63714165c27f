//! Makes one comparison and a select of each `min` and `max` that has an argument which is no NaN.
//!
//! x86 has that as one instruction, and needs three where either may be NaN.

use rustc_hash::FxHashMap;

use crate::analysis::{Defs, Numbers};
use crate::ir::{Binary, Builder, Combine, Function, Keep, Op, Value};

pub fn simplify_extremes(function: &mut Function) {
    let is_extreme = |op| matches!(op, Op::Binary(Binary::FMin | Binary::FMax));
    if !function.body.any(&mut |inst| is_extreme(inst.op)) {
        return;
    }
    let source = function.clone();
    let (defs, uses) = (Defs::new(&source), source.body.use_counts());
    let extremes = Extremes { numbers: Numbers::new(&defs), defs, uses };
    function.rewrite(|b, inst| {
        let value = match inst.args[..] {
            [x, y] | [y, x] if is_extreme(inst.op) && extremes.numbers.has(y) => {
                extremes.fold(b, inst.op, x, y)
            }
            _ => return b.push(inst),
        };
        b.redefine(inst.results[0], value);
    });
}

struct Extremes<'a> {
    defs: Defs<'a>,
    numbers: Numbers,
    uses: FxHashMap<Value, usize>,
}

impl Extremes<'_> {
    /// In `x.max(y).max(0.0)` the number goes in first, so that each step has one.
    fn fold(&self, b: &mut Builder, op: Op, value: Value, number: Value) -> Value {
        match self.defs.expression(value) {
            Some((inner, args))
                if inner == op && self.uses[&value] == 1 && !self.numbers.has(value) =>
            {
                args.iter().fold(number, |number, &arg| self.fold(b, op, arg, number))
            }
            _ => {
                let keep = if op == Op::Binary(Binary::FMin) { Keep::Less } else { Keep::Greater };
                b.combine(Combine::Keep(keep), number, value)
            }
        }
    }
}
