//! The programs of the quick run reach every pass. This needs neither rustc nor LLVM.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::thread;

use spmd_core::analysis::{Gang, shows_lanes};
use spmd_core::front::{compile_source, limits};
use spmd_core::ir::{Block, Module};
use spmd_core::isa::Isa;
use spmd_core::options::{Optimisation, Optimisations, Width};
use spmd_core::pipeline::{Observer, adapt, prepare, specialise};
use spmd_core::transform::{
    Inlining, build_ssa, inline, peel_fields, simplify, split_locals, unroll,
};
use spmd_fuzz::generate::generate;
use spmd_fuzz::program::{Form, Program};

use crate::QUICK_SEEDS;

/// What the front end made of a program.
struct Kernel {
    module: Module,
    isa: Isa,
    width: Option<Width>,
}

impl Kernel {
    /// Gives nothing if the program uses another crate. Only rustc could gather those items.
    fn of(mut program: Program) -> Option<Kernel> {
        if matches!(program.form, Form::Method | Form::Macro) {
            program.form = Form::Function;
        }
        let (module, options) = compile_source(&program.kernel_source(), "kernel").ok()?;
        Some(Kernel { module, isa: Isa::of(program.target)?, width: options.width })
    }

    fn compile(&self, on: Optimisations, observer: Observer) -> Option<(Gang, Vec<Block>)> {
        let isa = self.isa.with(on);
        let adapted = adapt(&prepare(self.module.clone(), on, observer).ok()?, isa, observer);
        let gang = Gang::choose(&adapted, isa, self.width, self.module.has(shows_lanes));
        Some((gang, bodies(&specialise(&adapted, isa, gang, observer))))
    }
}

fn bodies(module: &Module) -> Vec<Block> {
    module.functions.iter().map(|function| function.body.clone()).collect()
}

/// Each pass that has run, with whether it has changed anything.
#[derive(Default)]
struct Passes(RefCell<BTreeMap<String, bool>>);

impl Passes {
    fn note(&self, pass: &str, has_changed: bool) {
        *self.0.borrow_mut().entry(pass.to_owned()).or_default() |= has_changed;
    }

    /// These run between the steps of inlining, where the pipeline shows nothing.
    fn note_tidying(&self, mut module: Module) {
        _ = inline(&mut module, Inlining::WhereItPays, |function, _| {
            split_locals(function);
            build_ssa(function);
            simplify(function, &[]);
            self.note("unroll", unroll(function));
            self.note("peel_fields", peel_fields(function));
        });
    }

    fn lacks(&self, pass: &str) -> bool {
        self.0.borrow().get(pass) != Some(&true)
    }

    /// Some passes only run on a `launch`. They have by then, as `outline_tasks` always runs.
    fn are_all_reached(&self) -> bool {
        !self.lacks("outline_tasks") && self.0.borrow().values().all(|&is_reached| is_reached)
    }

    fn note_all(&self, kernel: &Kernel) {
        let previous = RefCell::new(Vec::new());
        let observer = |pass: &str, module: &Module| {
            let before = previous.replace(bodies(module));
            self.note(pass, before != *previous.borrow());
        };
        let Some(whole) = kernel.compile(Optimisations::default(), &observer) else { return };
        if self.lacks("unroll") || self.lacks("peel_fields") {
            self.note_tidying(kernel.module.clone());
        }
        // Many of these are a choice within a pass, which only shows once it is turned off.
        for &optimisation in Optimisation::ALL {
            let switch = format!("no-{}", optimisation.name());
            if self.lacks(&switch) {
                let without =
                    kernel.compile(Optimisations::default().without(optimisation), &|_, _| {});
                self.note(&switch, without.as_ref() != Some(&whole));
            }
        }
    }
}

/// The passes name themselves, so a new one fails this until the generator has a shape for it.
#[test]
fn the_generator_reaches_each_pass() {
    let work = || {
        let mut programs: Vec<Program> = QUICK_SEEDS.map(|seed| generate(seed, &[])).collect();
        // The small ones settle most switches, at little cost.
        programs.sort_by_cached_key(|program| program.source().len());
        let passes = Passes::default();
        for kernel in programs.into_iter().filter_map(Kernel::of) {
            passes.note_all(&kernel);
            if passes.are_all_reached() {
                break;
            }
        }
        passes.0.into_inner()
    };
    let worker = thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(work);
    let passes = worker.unwrap().join().unwrap();
    assert!(passes.len() > Optimisation::ALL.len(), "no program was compiled");
    let unreached = Vec::from_iter(passes.iter().filter(|(_, is_reached)| !**is_reached));
    assert!(unreached.is_empty(), "these change no program: {unreached:?}");
}
