//! The passes in order: first those that all targets share, and then those for one.
//!
//! Neither part needs LLVM, and the first finds every error in the user's code.

use crate::analysis::{Facts, Gang, check_lane_memory, check_uniformity, shows_lanes};
use crate::diagnostic::Diagnostic;
use crate::fault::{for_target, in_pass};
use crate::ir::{Builder, Function, Inst, Module, Note, Op, Value, verify};
use crate::isa::Isa;
use crate::options::{Optimisation, Optimisations, Width};
use crate::transform::*;

/// Unrolling can make an array splittable, and that a loop's length constant, but seldom for long.
const MAX_TIDY_ROUNDS: usize = 10;

/// Each flag that a loop is split on doubles its code.
const MAX_FLAGS: usize = 3;

/// Is shown the IR after each pass, with the name of the pass.
pub type Observer<'a> = &'a dyn Fn(&str, &Module);

/// An observer that panics if a pass breaks an invariant.
pub fn validate(pass: &str, module: &Module) {
    if let Err(problem) = verify(module) {
        panic!("the IR is invalid after `{pass}`: {problem}");
    }
}

/// Takes what the front end made to scalar IR in lockstep form.
pub fn prepare(
    module: Module,
    optimisations: Optimisations,
    observer: Observer,
) -> Result<Module, Vec<Diagnostic>> {
    observer("front_end", &module);
    // What a helper decides may have to be worked out ahead of its call, however large it is.
    let attempt =
        |module, inlining| prepare_with(Pipeline { module, optimisations, observer }, inlining);
    let first = attempt(module.clone(), Inlining::WhereItPays);
    let is_blamed = |errors: &[Diagnostic]| {
        let mut is_blamed = |inst: &Inst| {
            matches!(inst.op, Op::Call(_)) && errors.iter().any(|error| error.span == inst.span)
        };
        module.functions.iter().any(|function| function.body.any(&mut is_blamed))
    };
    match first {
        Ok(prepared) if repeats_large_helper(&prepared) => {
            attempt(module, Inlining::Everywhere).or(Ok(prepared))
        }
        Err(errors) if is_blamed(&errors) => attempt(module, Inlining::Everywhere),
        settled => settled,
    }
}

/// Only the first passes of [`prepare`], after which each loop still means what the user wrote.
pub fn flatten(module: Module, inlining: Inlining) -> Result<Module, Vec<Diagnostic>> {
    let mut p = Pipeline { module, optimisations: Optimisations::default(), observer: &|_, _| {} };
    flatten_with(&mut p, inlining).map(|_| p.module)
}

/// Gives the errors after which it is still worth looking for more.
fn flatten_with(p: &mut Pipeline, inlining: Inlining) -> Result<Vec<Diagnostic>, Vec<Diagnostic>> {
    let (entry, read_only) = (p.module.entry, p.module.read_only());
    let tidy_any = |function: &mut Function, id| {
        let read_only = if id == entry { &read_only[..] } else { &[] };
        tidy(function, read_only);
        if mark_gang_stores(function) {
            tidy(function, read_only);
        }
    };
    p.run("choose_statements", choose_statements);
    p.run("inline", |module| inline(module, inlining, tidy_any)).map_err(|error| vec![error])?;
    p.run("serialise_nested", serialise_nested).map_err(|error| vec![error])?;
    p.run("share_uniform_arrays", share_uniform_arrays);
    while p.run("demote_stores", demote_stores) {
        p.tidy();
    }

    let mut errors = in_pass("check_uniformity", || check_uniformity(&p.module));
    errors.extend(in_pass("check_gang_variables", || check_gang_variables(&p.module)));
    errors.extend(in_pass("check_lane_memory", || check_lane_memory(&p.module)).err());
    p.run("strip_variability", strip_variability);
    p.each_function("mark_coherent_branches", mark_coherent_branches);
    p.tidy();
    Ok(errors)
}

fn prepare_with(mut p: Pipeline, inlining: Inlining) -> Result<Module, Vec<Diagnostic>> {
    let mut errors = flatten_with(&mut p, inlining)?;
    let has_visible_lanes = p.module.has(shows_lanes);
    let has_promises = p.module.has(|op| op == Op::Note(Note::Promised));
    if has_promises {
        p.run("select_promises", select_promises);
    }
    p.each_function("join_repeats", join_repeats);
    p.each_loop("hoist_invariants", Op::is_launch, hoist_invariants);
    p.each_loop("privatise_totals", Op::is_launch, privatise_totals);
    p.each_loop("keep_in_variables", Op::is_launch, keep_in_variables);
    p.settle_flags(Op::is_launch);
    p.try_each_loop("lower_launch", Op::is_launch, lower_launch, &mut errors);

    // Checks go as far out as they can: out of the whole grid, and failing that out of each row.
    p.hoist(p.optimisations.has(Optimisation::ShortLoops));
    p.optional(Optimisation::Tiles, |p| p.each_loop("tile", Op::is_foreach, tile));
    p.each_function("nest_dimensions", nest_dimensions);
    p.settle_flags(Op::is_foreach);
    p.each_loop("close_inductions", Op::is_foreach, close_inductions);
    p.hoist(false);
    p.each_loop("keep_in_variables", Op::is_foreach, keep_in_variables);
    p.each_loop("form_updates", Op::is_foreach, form_updates);
    p.try_each_loop("lower_to_lockstep", Op::is_foreach, lower_to_lockstep, &mut errors);
    if !errors.is_empty() {
        return Err(errors);
    }

    if has_promises {
        p.each_loop("trust_indices", Op::is_foreach, trust_indices);
    }
    p.each_function("strip_notes", strip_notes);
    optimise(&mut p, has_visible_lanes);
    Ok(p.module)
}

/// The passes on lockstep form that are only there for speed.
fn optimise(p: &mut Pipeline, has_visible_lanes: bool) {
    use Optimisation::*;
    p.optional(GroupLoads, |p| p.run("group_loads", group_loads));
    p.optional(Pinpoint, |p| p.each_function("pinpoint_stops", pinpoint_stops));
    p.optional(Ranges, |p| p.each_function("apply_ranges", apply_ranges));
    p.optional(Extremes, |p| p.each_function("simplify_extremes", simplify_extremes));
    if !has_visible_lanes {
        p.optional(InnerInvariants, |p| {
            p.each_loop("hoist_inner_invariants", Op::is_foreach, hoist_inner_invariants)
        });
        p.optional(HoldFields, |p| p.each_loop("hold_fields", Op::is_foreach, hold_fields));
        p.optional(CarryLoads, |p| p.each_loop("carry_loads", Op::is_foreach, carry_loads));
    }
    p.optional(MergeWords, |p| p.each_loop("merge_words", Op::is_foreach, merge_words));
    p.optional(PairChannels, |p| p.each_loop("pair_channels", Op::is_foreach, pair_channels));
    p.each_function("lower_counted_loops", lower_counted_loops);
    p.optional(DotProducts, |p| p.each_function("form_dot_products", form_dot_products));
    p.optional(Narrow, |p| p.run("narrow", narrow));
    p.tidy();
    p.optional(DotProducts, |p| p.each_loop("pair_products", Op::is_foreach, pair_products));
    if !has_visible_lanes {
        p.optional(Refill, |p| p.each_loop("refill", Op::is_foreach, refill));
    }
    p.optional(Prefetch, |p| p.each_loop("prefetch_streams", Op::is_foreach, prefetch_streams));
}

/// Vector IR for one target.
pub struct Lowered {
    pub module: Module,
    pub gang: Gang,
}

/// Takes what [`prepare`] made to one target. `shows_lanes` is said of what the front end made.
pub fn lower(
    prepared: &Module,
    isa: Isa,
    width: Option<Width>,
    shows_lanes: bool,
    observer: Observer,
) -> Lowered {
    for_target(isa.target, || {
        let adapted = adapt(prepared, isa, observer);
        let gang = in_pass("choose_gang", || Gang::choose(&adapted, isa, width, shows_lanes));
        Lowered { module: specialise(&adapted, isa, gang, observer), gang }
    })
}

/// Keeps, of the paths that the library has in what [`prepare`] made, those for one target.
pub fn adapt(module: &Module, isa: Isa, observer: Observer) -> Module {
    let mut p = Pipeline { module: module.clone(), optimisations: isa.optimisations, observer };
    p.each_function("resolve_features", |function| resolve_features(function, isa));
    p.module
}

/// Takes what [`adapt`] made to vector IR.
pub fn specialise(module: &Module, isa: Isa, gang: Gang, observer: Observer) -> Module {
    let mut p = Pipeline {
        module: in_pass("vectorise", || vectorise(module, isa, gang)),
        optimisations: isa.optimisations,
        observer,
    };
    p.each_function("vectorise", |_| {});
    p.each_function("split_locals", |function| _ = split_locals(function));
    p.each_function("lower_gathers", |function| {
        lower_gathers(function, isa, gang.part_lanes, module.usize)
    });
    p.each_function("split_parts", |function| split_parts(function, gang, module.usize));
    p.each_function("expand", |function| expand(function, isa));
    p.run("outline_tasks", outline_tasks);
    p.run("split_functions", split_functions);
    p.module
}

/// Splits aggregates into scalars, as far as constants and short loops allow.
fn tidy(function: &mut Function, read_only: &[Value]) {
    split_locals(function);
    for _ in 0..MAX_TIDY_ROUNDS {
        build_ssa(function);
        simplify(function, read_only);
        let peel_and_split =
            |function: &mut Function| peel_fields(function) && split_locals(function);
        if !(split_locals(function) || unroll(function) || peel_and_split(function)) {
            return;
        }
    }
    build_ssa(function);
    simplify(function, read_only);
}

struct Pipeline<'a> {
    module: Module,
    optimisations: Optimisations,
    observer: Observer<'a>,
}

impl Pipeline<'_> {
    fn run<R>(&mut self, name: &str, pass: impl FnOnce(&mut Module) -> R) -> R {
        let outcome = in_pass(name, || pass(&mut self.module));
        (self.observer)(name, &self.module);
        outcome
    }

    /// Runs a pass on every function, and simplifies what it leaves.
    fn each_function(&mut self, name: &str, pass: impl FnMut(&mut Function)) {
        let before: Vec<_> =
            self.module.functions.iter().map(|function| function.body.clone()).collect();
        self.run(name, |module| module.functions.iter_mut().for_each(pass));
        let (entry, read_only) = (self.module.entry, self.module.read_only());
        self.run("simplify", |module| {
            for ((id, function), before) in module.functions.iter_mut_enumerated().zip(before) {
                if function.body != before || !function.names.vars.is_empty() {
                    build_ssa(function);
                    simplify(function, if id == entry { &read_only } else { &[] });
                }
            }
        });
    }

    /// Runs a pass that appends what takes the place of each chosen loop. Only the entry has any.
    fn each_loop(
        &mut self,
        name: &str,
        is_chosen: fn(Op) -> bool,
        mut pass: impl FnMut(&Facts, &mut Builder, Inst),
    ) {
        if !self.module.has(is_chosen) {
            return;
        }
        let snapshot = self.module.clone();
        let facts = in_pass(name, || Facts::new(&snapshot));
        self.each_function(name, |function| {
            function.rewrite(
                |b, inst| if is_chosen(inst.op) { pass(&facts, b, inst) } else { b.push(inst) },
            );
        });
    }

    /// As [`Self::each_loop`], for a pass that may refuse a loop, which then stays as it is.
    fn try_each_loop(
        &mut self,
        name: &str,
        is_chosen: fn(Op) -> bool,
        pass: fn(&Facts, &mut Builder, &Inst) -> Result<(), Vec<Diagnostic>>,
        errors: &mut Vec<Diagnostic>,
    ) {
        self.each_loop(name, is_chosen, |facts, b, the_loop| {
            if let Err(more) = pass(facts, b, &the_loop) {
                // Both parts of a loop that was split have its faults.
                errors
                    .extend(more.into_iter().filter(|it| !errors.contains(it)).collect::<Vec<_>>());
                b.push(the_loop);
            }
        });
    }

    fn settle_flags(&mut self, is_chosen: fn(Op) -> bool) {
        for _ in 0..MAX_FLAGS {
            let mut has_split = false;
            self.each_loop("settle_flags", is_chosen, |facts, b, the_loop| {
                has_split |= settle_flag(facts, b, the_loop)
            });
            if !has_split {
                return;
            }
        }
    }

    fn tidy(&mut self) {
        let (entry, read_only) = (self.module.entry, self.module.read_only());
        self.run("tidy", |module| tidy(&mut module.functions[entry], &read_only));
    }

    fn optional(&mut self, optimisation: Optimisation, run: impl FnOnce(&mut Self)) {
        if self.optimisations.has(optimisation) {
            run(self);
        }
    }

    fn hoist(&mut self, spares_short: bool) {
        self.each_loop("hoist_invariants", Op::is_foreach, hoist_invariants);
        self.optional(Optimisation::HoistChecks, |p| {
            p.each_loop("hoist_checks", Op::is_foreach, |facts, b, foreach| {
                hoist_checks(facts, b, foreach, spares_short)
            })
        });
        self.each_loop("hoist_invariants", Op::is_foreach, hoist_invariants);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::Target;

    #[test]
    fn a_panic_in_a_pass_is_reported_with_its_name() {
        let module =
            crate::ir::parse("module i64 @0 [] fn @0 \"k\" ^0 -> [] { leave ^0 }").unwrap();
        let mut p =
            Pipeline { module, optimisations: Optimisations::default(), observer: &validate };
        let run = || for_target(Target::Avx2, || p.each_function("tile", |_| panic!("no {}", 1)));
        assert_eq!(
            crate::fault::catch(run).unwrap_err().report("k").message,
            "internal error in spmd while compiling `k` for avx2, in the pass `tile`: no 1"
        );
    }
}
