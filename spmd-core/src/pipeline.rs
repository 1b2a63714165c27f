//! The passes in order: first those that all targets share, and then those for one.
//!
//! Neither part needs LLVM, and the first finds every error in the user's code.

use crate::analysis::{Facts, Gang, check_lane_memory, check_uniformity};
use crate::diagnostic::Diagnostic;
use crate::ir::{Borrow, Builder, Function, Inst, Module, Value, verify};
use crate::isa::Isa;
use crate::transform::*;

/// Unrolling can make an array splittable, and that a loop's length constant, but seldom for long.
const MAX_TIDY_ROUNDS: usize = 6;

/// Is shown the IR after each pass, with the name of the pass.
pub type Observer<'a> = &'a dyn Fn(&str, &Module);

/// An observer that panics if a pass breaks an invariant.
pub fn validate(pass: &str, module: &Module) {
    if let Err(problem) = verify(module) {
        panic!("the IR is invalid after `{pass}`: {problem}");
    }
}

/// Takes what the front end made to scalar IR in lockstep form.
pub fn prepare(module: Module, observer: Observer) -> Result<Module, Vec<Diagnostic>> {
    observer("front_end", &module);
    let mut p = Pipeline { module, observer };
    let (entry, read_only) = (p.module.entry, p.read_only());
    let tidy_any =
        |function: &mut Function, id| tidy(function, if id == entry { &read_only } else { &[] });
    p.run("inline", |module| inline(module, tidy_any)).map_err(|error| vec![error])?;
    p.run("serialise_nested", serialise_nested).map_err(|error| vec![error])?;

    let mut errors = check_uniformity(&p.module);
    errors.extend(check_lane_memory(&p.module).err());
    p.each_function("strip_marks", strip_marks);

    // Checks go as far out as they can: out of the whole grid, and failing that out of each row.
    p.hoist();
    p.each_function("nest_dimensions", nest_dimensions);
    p.each_function("join_repeats", join_repeats);
    p.each_function("close_inductions", close_inductions);
    p.hoist();
    p.each_foreach("keep_in_variables", keep_in_variables);
    p.each_foreach("form_updates", form_updates);
    p.each_foreach("lower_to_lockstep", |facts, b, foreach| {
        if let Err(more) = lower_to_lockstep(facts, b, &foreach) {
            errors.extend(more);
            b.push(foreach);
        }
    });
    if !errors.is_empty() {
        return Err(errors);
    }

    p.each_function("apply_ranges", apply_ranges);
    p.each_function("lower_counted_loops", lower_counted_loops);
    Ok(p.module)
}

/// Takes what [`prepare`] made to vector IR.
pub fn specialise(module: &Module, isa: Isa, gang: Gang, observer: Observer) -> Module {
    let mut p = Pipeline { module: vectorise(module, isa, gang), observer };
    p.each_function("vectorise", |_| {});
    p.each_function("split_parts", |function| split_parts(function, gang, module.usize));
    p.each_function("expand", |function| expand(function, isa));
    p.module
}

/// Splits aggregates into scalars, as far as constants and short loops allow.
fn tidy(function: &mut Function, read_only: &[Value]) {
    split_locals(function);
    for _ in 0..MAX_TIDY_ROUNDS {
        build_ssa(function);
        simplify(function, read_only);
        if !(split_locals(function) || unroll(function)) {
            return;
        }
    }
    build_ssa(function);
    simplify(function, read_only);
}

struct Pipeline<'a> {
    module: Module,
    observer: Observer<'a>,
}

impl Pipeline<'_> {
    fn run<R>(&mut self, name: &str, pass: impl FnOnce(&mut Module) -> R) -> R {
        let outcome = pass(&mut self.module);
        (self.observer)(name, &self.module);
        outcome
    }

    /// Runs a pass on every function, and simplifies what it leaves.
    fn each_function(&mut self, name: &str, pass: impl FnMut(&mut Function)) {
        let before: Vec<_> =
            self.module.functions.iter().map(|function| function.body.clone()).collect();
        self.run(name, |module| module.functions.iter_mut().for_each(pass));
        let (entry, read_only) = (self.module.entry, self.read_only());
        self.run("simplify", |module| {
            for ((id, function), before) in module.functions.iter_mut_enumerated().zip(before) {
                if function.body != before || !function.names.vars.is_empty() {
                    build_ssa(function);
                    simplify(function, if id == entry { &read_only } else { &[] });
                }
            }
        });
    }

    /// Runs a pass that appends what takes the place of each `foreach`. Only the entry has any.
    fn each_foreach(&mut self, name: &str, mut pass: impl FnMut(&Facts, &mut Builder, Inst)) {
        let snapshot = self.module.clone();
        let facts = Facts::new(&snapshot);
        self.each_function(name, |function| {
            function.rewrite(|b, inst| {
                if inst.op.is_foreach() { pass(&facts, b, inst) } else { b.push(inst) }
            });
        });
    }

    fn hoist(&mut self) {
        self.each_foreach("hoist_invariants", hoist_invariants);
        self.each_foreach("hoist_checks", hoist_checks);
        self.each_foreach("hoist_invariants", hoist_invariants);
    }

    fn read_only(&self) -> Vec<Value> {
        self.module
            .borrows
            .iter()
            .filter(|(_, borrow)| *borrow == Borrow::Shared)
            .map(|&(param, _)| param)
            .collect()
    }
}
