//! From a kernel's IR to a static library that its wrapper links.
//!
//! `convention` says how an [`Entry`] is called.

#[cfg_attr(not(has_llvm), path = "no_library.rs")]
mod library;

use std::any::Any;
use std::cell::Cell;
use std::fmt::Display;
use std::fs;
use std::thread::{Scope, ScopedJoinHandle};

pub use library::back_end_identity;

use crate::analysis::shows_lanes;
use crate::diagnostic::Diagnostic;
use crate::ir::Module;
use crate::isa::Isa;
use crate::options::{KernelOptions, Platform, Target, TargetChoice, Width};
use crate::pipeline;
use crate::source::Span;

/// How far to compile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Find every error, but make no machine code: for `cargo check`, rustdoc and editors.
    Check,
    Build,
}

/// What a wrapper has to call.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Linkage {
    /// Link the static library of this name. `entries` runs from the best target to the least.
    Library { name: String, entries: Vec<Entry> },
    /// Only the scalar form was asked for.
    Scalar,
    /// Only the scalar form can be had, and the user has to be told: this is the warning.
    Unavailable(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub target: Target,
    pub symbol: String,
}

/// Passes recurse over regions, whose nesting inlining multiplies. Untouched stack costs nothing.
const STACK_BYTES: usize = 512 << 20;

/// Compiles the module that the front end made.
pub fn build(
    module: Module,
    options: &KernelOptions,
    platform: &Platform,
    goal: Goal,
) -> Result<Linkage, Vec<Diagnostic>> {
    let job = Job::new(module, options, platform);
    let outcome = std::thread::scope(|scope| spawn(scope, || job.run(goal)).join());
    outcome.unwrap_or_else(|panic| Err(vec![job.internal_error(&panic_message(panic))]))
}

fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> ScopedJoinHandle<'scope, T> {
    let thread = std::thread::Builder::new().name("spmd".to_owned()).stack_size(STACK_BYTES);
    thread.spawn_scoped(scope, work).expect("the system can start a thread")
}

fn panic_message(panic: Box<dyn Any + Send>) -> String {
    let text = panic
        .downcast_ref::<String>()
        .map(String::as_str)
        .or(panic.downcast_ref::<&str>().copied());
    text.unwrap_or("a pass panicked").to_owned()
}

fn no_gang(reason: &str) -> Diagnostic {
    let message = format!(
        "this kernel is lane-aware and has a fixed width, so it cannot run as scalar code, but {reason}"
    );
    Diagnostic::new(Span::KERNEL, message)
        .help("remove `width`, and let the code follow `lane_count()`")
}

/// One kernel to compile.
struct Job<'a> {
    module: Module,
    platform: &'a Platform,
    /// From the best to the least.
    targets: Vec<(Isa, Option<Width>)>,
    /// The name of the library. It covers all that the code depends on, so it is also the cache's key.
    name: String,
}

impl<'a> Job<'a> {
    fn new(module: Module, options: &KernelOptions, platform: &'a Platform) -> Self {
        let every =
            Target::ALL.iter().map(|&target| TargetChoice { target, width: None }).collect();
        let choices =
            options.targets.as_ref().or(platform.default_targets.as_ref()).unwrap_or(&every);
        let targets = choices
            .iter()
            .rev()
            .filter_map(|choice| Some((Isa::of(choice.target)?, choice.width.or(options.width))));
        let needs_gang =
            options.width.is_some_and(|width| width.lanes() > 1) && module.has(shows_lanes);
        let fallback = needs_gang.then(|| (Isa::baseline(), options.width));
        let targets: Vec<_> = targets.chain(fallback).collect();
        let key = format!(
            "{} {} {targets:?} {:?} {module}",
            back_end_identity(),
            platform.triple,
            platform.debug
        );
        let name = crate::cache::name_for(key.as_bytes());
        Job { module, platform, targets, name }
    }

    fn run(&self, goal: Goal) -> Result<Linkage, Vec<Diagnostic>> {
        let obstacle = library::obstacle(self.platform);
        let has_code = !self.targets.is_empty() && obstacle.is_none();
        // Only a kernel with no errors has a library.
        if !(has_code && library::is_cached(self)) {
            let prepared = pipeline::prepare(
                self.module.clone(),
                self.platform.debug.optimisations,
                &self.observer("scalar"),
            )?;
            if has_code && goal == Goal::Build {
                library::write(self, &prepared).map_err(|error| vec![error])?;
            }
        }
        let entries = self
            .targets
            .iter()
            .map(|&(isa, _)| Entry { target: isa.target, symbol: self.symbol(isa) });
        Ok(match obstacle {
            _ if self.targets.is_empty() => Linkage::Scalar,
            Some(reason) if self.targets.iter().any(|(isa, _)| *isa == Isa::baseline()) => {
                return Err(vec![no_gang(&reason)]);
            }
            Some(reason) => Linkage::Unavailable(format!(
                "this kernel runs as scalar code: {reason}. Set SPMD_BUILD_TARGETS=generic-1 to accept that without this warning"
            )),
            None => Linkage::Library { name: self.name.clone(), entries: entries.collect() },
        })
    }

    fn kernel_name(&self) -> &str {
        &self.module.functions[self.module.entry].name
    }

    fn symbol(&self, isa: Isa) -> String {
        let symbol = format!("{}_{}_{}", self.name, self.kernel_name(), isa.target);
        symbol.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect()
    }

    /// What `SPMD_DEBUG` asks to be done after each pass of one stage.
    fn observer(&self, stage: &'a str) -> impl Fn(&str, &Module) {
        let count = Cell::new(0);
        move |pass, module| {
            self.dump(&format!("{stage}.{:02}.{pass}.ir", count.replace(count.get() + 1)), module);
            if self.platform.debug.validate {
                pipeline::validate(pass, module);
            }
        }
    }

    fn dump(&self, file_name: &str, text: &dyn Display) {
        if self.platform.debug.dump {
            let folder = self.platform.cache.folder().join("dump").join(format!(
                "{}-{}",
                self.kernel_name(),
                &self.name[5..13]
            ));
            let written = fs::create_dir_all(&folder)
                .and_then(|()| fs::write(folder.join(file_name), text.to_string()));
            written.unwrap_or_else(|error| panic!("cannot write to {}: {error}", folder.display()));
        }
    }

    fn internal_error(&self, problem: &str) -> Diagnostic {
        Diagnostic::new(
            Span::KERNEL,
            format!("internal error in spmd while compiling `{}`: {problem}", self.kernel_name()),
        )
        .help("this is a fault in spmd, so please report it; `SPMD_DEBUG=validate` finds the pass")
    }
}
