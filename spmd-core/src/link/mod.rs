//! From a kernel's IR to a static library that its wrapper links.
//!
//! `convention` says how an [`Entry`] is called.

mod examine;
#[cfg_attr(not(has_llvm), path = "no_library.rs")]
mod library;
mod targets;

use std::any::Any;
use std::cell::Cell;
use std::fmt::Display;
use std::fs;
use std::thread::{Scope, ScopedJoinHandle};

pub use library::back_end_identity;

pub use self::examine::{Examination, Form, Trace, examine};
use crate::analysis::shows_lanes;
use crate::convention::Results;
use crate::diagnostic::Diagnostic;
use crate::ir::Module;
use crate::isa::Isa;
use crate::options::{KernelOptions, Platform, Target, Width};
use crate::pipeline;
use crate::source::Span;
use crate::system::{Lack, Machine};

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
    Library { name: String, entries: Vec<Entry>, results: Results },
    /// Only the scalar form was asked for, or it is the best that the platform has.
    Scalar,
    /// Only the scalar form can be had, and the user has to be told: this is the warning.
    Unavailable(String),
    /// The scalar form would be wrong, and no other can run. A call panics with this message.
    Panic(String),
}

impl Linkage {
    /// Why there is no library, if there is none.
    pub fn obstacle(&self) -> Option<&str> {
        match self {
            Linkage::Library { .. } => None,
            Linkage::Scalar => Some("its only target here is generic-1"),
            Linkage::Unavailable(text) | Linkage::Panic(text) => Some(text),
        }
    }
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
    job.on_own_thread(|| job.run(goal))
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

fn no_gang(reason: &str) -> String {
    format!(
        "this kernel is lane-aware and has a fixed width, so it cannot run as scalar code, but {reason}"
    )
}

/// One kernel to compile.
struct Job<'a> {
    module: Module,
    platform: &'a Platform,
    /// Whether one lane would give other results than the width that it asks for.
    needs_gang: bool,
    /// Whether it asks for more than `generic-1`.
    wants_vectors: bool,
    /// From the best to the least.
    targets: Vec<(Isa, Option<Width>)>,
    /// The name of the library. It covers all that the code depends on, so it is also the cache's key.
    name: String,
}

impl<'a> Job<'a> {
    fn new(module: Module, options: &KernelOptions, platform: &'a Platform) -> Self {
        let needs_gang =
            options.width.is_some_and(|width| width.lanes() > 1) && module.has(shows_lanes);
        let machine = platform.system.machine.as_ref();
        let targets = machine
            .map_or(Vec::new(), |machine| targets::choose(options, platform, machine, needs_gang));
        let key = format!(
            "{} {machine:?} {targets:?} {:?} {module}",
            back_end_identity(),
            platform.debug
        );
        let name = crate::cache::name_for(key.as_bytes());
        let wants_vectors = needs_gang || targets::wants_vectors(options, platform);
        Job { module, platform, needs_gang, wants_vectors, targets, name }
    }

    /// A panic becomes an error.
    fn on_own_thread<T: Send>(
        &self,
        work: impl FnOnce() -> Result<T, Vec<Diagnostic>> + Send,
    ) -> Result<T, Vec<Diagnostic>> {
        let outcome = std::thread::scope(|scope| spawn(scope, work).join());
        outcome.unwrap_or_else(|panic| Err(vec![self.internal_error(&panic_message(panic))]))
    }

    fn run(&self, goal: Goal) -> Result<Linkage, Vec<Diagnostic>> {
        let obstacle = self.platform.system.machine.as_ref().ok().and_then(library::obstacle);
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
        let reason = match (&self.platform.system.machine, obstacle) {
            (Ok(machine), _) if has_code => return Ok(self.library(machine)),
            (Ok(_), Some(obstacle)) if !self.targets.is_empty() => obstacle,
            (Err(Lack::Tool(tool)), _) if self.needs_gang => {
                return Ok(Linkage::Panic(no_gang(&format!("{tool} runs no machine code"))));
            }
            (Err(Lack::SoftFloat), _) if self.needs_gang => {
                "this platform has no vector registers".to_owned()
            }
            (Err(Lack::BackEnd(name)), _) if self.wants_vectors => {
                format!("spmd makes no vector code for {name}")
            }
            _ => return Ok(Linkage::Scalar),
        };
        if self.needs_gang {
            let error = Diagnostic::new(Span::KERNEL, no_gang(&reason));
            return Err(vec![error.help("remove `width`, and let the code follow `lane_count()`")]);
        }
        Ok(Linkage::Unavailable(format!(
            "this kernel runs as scalar code: {reason}. Set SPMD_BUILD_TARGETS=generic-1 to accept that without this warning"
        )))
    }

    fn library(&self, machine: &Machine) -> Linkage {
        let entry = |&(isa, _): &(Isa, _)| Entry { target: isa.target, symbol: self.symbol(isa) };
        Linkage::Library {
            name: self.name.clone(),
            entries: self.targets.iter().map(entry).collect(),
            results: Results::of(&self.module, machine),
        }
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
