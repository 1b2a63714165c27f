//! Where a hint is only likely to hold, an access or a check has a form for each lane to fall back on.
//! The vectors of indices that this takes are made there, so that the usual path does not pay for them.

use rustc_hash::FxHashMap;

use super::Vectoriser;
use crate::ir::{Builder, Function, Inst, Label, Op, Scalar, Value};
use crate::transform::dead_code::remove_dead_code;

/// How many steps back from an access its arguments are made again.
const DEPTH: usize = 6;

impl Vectoriser<'_> {
    /// As [`Self::branch`], on a condition that seldom fails.
    pub(super) fn hedge(
        &mut self,
        usual: Value,
        arm: impl FnMut(&mut Self, bool) -> Vec<Value>,
    ) -> Vec<Value> {
        let results = self.branch(usual, arm);
        self.hedged.extend(self.b.appended().last().map(Inst::label));
        results
    }
}

/// `branches` are the `if`s whose second arm is a fallback. Simplifying merges each copy with its
/// original again if something else needs that.
pub fn recompute_in_fallbacks(function: &mut Function, branches: &[Label]) {
    if branches.is_empty() {
        return;
    }
    let mut recipes = FxHashMap::default();
    function.body.walk(&mut |inst| {
        // A second arbitrary value could differ from the first.
        if let (true, &[result]) =
            (inst.op.only_computes() && inst.op != Op::Arbitrary, &inst.results[..])
            && let ty = function.names.values[result]
            && ty.is_vector()
            && (ty.scalar.is_int() || ty.scalar == Scalar::Ptr || matches!(inst.op, Op::Compare(_)))
        {
            recipes.insert(result, inst.clone());
        }
    });
    function.rewrite(|b, mut inst| {
        if matches!(inst.op, Op::If(label) if branches.contains(&label)) {
            let arm = &mut inst.blocks[1];
            let own = arm.definitions();
            let mut copies = Copies { recipes: &recipes, made: FxHashMap::default() };
            b.open();
            arm.walk_mut(&mut |user| {
                let outer = user.args.iter_mut().filter(|arg| !own.contains(arg));
                outer.for_each(|arg| *arg = copies.of(b, *arg, DEPTH));
            });
            arm.insts.splice(..0, b.take());
        }
        b.push(inst);
    });
    remove_dead_code(function);
}

struct Copies<'a> {
    recipes: &'a FxHashMap<Value, Inst>,
    made: FxHashMap<Value, Value>,
}

impl Copies<'_> {
    fn of(&mut self, b: &mut Builder, value: Value, depth: usize) -> Value {
        if let Some(&copy) = self.made.get(&value) {
            return copy;
        }
        let Some(recipe) = self.recipes.get(&value).filter(|_| depth > 0) else { return value };
        let args = recipe.args.iter().map(|&arg| self.of(b, arg, depth - 1)).collect();
        let results = b.fresh(&recipe.results);
        let copy = results[0];
        b.push(Inst { args, results, ..recipe.clone() });
        self.made.insert(value, copy);
        copy
    }
}
