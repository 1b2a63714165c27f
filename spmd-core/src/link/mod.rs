//! From a kernel's IR to a static library that its wrapper links.
//!
//! `convention` says how an [`Entry`] is called.

mod draft;
mod dwarf;
mod examine;
#[cfg_attr(not(has_llvm), path = "no_library.rs")]
mod library;
mod targets;

use std::cell::Cell;
use std::fmt::Display;
use std::fs;
use std::path::PathBuf;
use std::thread::{Scope, ScopedJoinHandle};

pub use library::back_end_identity;

use self::draft::Draft;
pub use self::examine::{Examination, Form, Trace, examine};
use crate::analysis::shows_lanes;
use crate::convention::Results;
use crate::diagnostic::Diagnostic;
use crate::fault::Fault;
use crate::ir::Module;
use crate::isa::Isa;
use crate::options::{KernelOptions, Platform, Target, Width};
use crate::pipeline;
use crate::source::{Lines, Span};
use crate::symbol::symbol;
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
    if let Some(folder) = job.dump_folder() {
        eprintln!("spmd: dumping `{}` to {}", job.kernel_name(), folder.display());
    }
    let attempt = |job: &Job| on_own_thread(|| job.run(goal));
    attempt(&job).unwrap_or_else(|fault| {
        // What went wrong may be an earlier pass's doing, which only validation shows.
        let first = attempt(&Job { validates: true, ..job.clone() }).err().unwrap_or(fault);
        Err(vec![first.report(job.kernel_name())])
    })
}

fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> ScopedJoinHandle<'scope, T> {
    let thread = std::thread::Builder::new().name("spmd".to_owned()).stack_size(STACK_BYTES);
    thread.spawn_scoped(scope, work).expect("the system can start a thread")
}

fn on_own_thread<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T, Fault> {
    std::thread::scope(|scope| spawn(scope, work).join()).map_err(Fault::of)
}

/// The part of a library's name that its symbols have.
fn symbol_hash(name: &str) -> &str {
    &name[name.len() - 16..]
}

fn no_gang(reason: &str) -> String {
    format!(
        "this kernel is lane-aware and has a fixed width, so it cannot run as scalar code, but {reason}"
    )
}

/// One kernel to compile.
#[derive(Clone)]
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
    /// `None` for no debug information.
    lines: Option<Lines>,
    /// What to compile in its place, if there is debug information that can be put right afterwards.
    draft: Option<Draft>,
    /// Whether to verify the IR after each pass.
    validates: bool,
}

impl<'a> Job<'a> {
    fn new(module: Module, options: &KernelOptions, platform: &'a Platform) -> Self {
        let needs_gang =
            options.width.is_some_and(|width| width.lanes() > 1) && module.has(shows_lanes);
        let machine = platform.system.machine.as_ref();
        let targets = machine
            .map_or_default(|machine| targets::choose(options, platform, machine, needs_gang));
        let key = format!(
            "{} {machine:?} {targets:?} {:?} {module}",
            back_end_identity(),
            platform.debug
        );
        let (name, draft) = draft::plan(&key, &module, platform);
        let lines = platform.source_folder.as_deref().map(Lines::exact);
        let validates = platform.debug.validate;
        let wants_vectors = needs_gang || targets::wants_vectors(options, platform);
        Job { module, platform, needs_gang, wants_vectors, targets, name, lines, draft, validates }
    }

    fn run(&self, goal: Goal) -> Result<Linkage, Vec<Diagnostic>> {
        let obstacle = self.platform.system.machine.as_ref().ok().and_then(library::obstacle);
        let has_code = !self.targets.is_empty() && obstacle.is_none();
        if has_code {
            self.make_library(goal)?;
        } else {
            self.prepare()?;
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

    fn prepare(&self) -> Result<Module, Vec<Diagnostic>> {
        let (module, optimisations) = (self.module.clone(), self.platform.debug.optimisations);
        pipeline::prepare(module, optimisations, &self.observer("scalar"))
    }

    /// For [`Goal::Check`], only finds the errors.
    fn make_library(&self, goal: Goal) -> Result<(), Vec<Diagnostic>> {
        // Only a kernel with no errors has a library. One that is dumped has to pass through each stage.
        if !self.platform.debug.dump && library::read(self).is_some() {
            return Ok(());
        }
        if let Some(draft) = &self.draft {
            let (name, lines) = (draft.name.clone(), Some(draft.lines.clone()));
            let drafting = Job { name, lines, draft: None, ..self.clone() };
            drafting.make_library(goal)?;
            if goal == Goal::Check {
                return Ok(());
            }
            if let Some(bytes) =
                library::read(&drafting).and_then(|it| draft.finish(&it, &self.name))
            {
                return library::store(self, &bytes);
            }
        }
        let prepared = self.prepare()?;
        if goal == Goal::Build { library::write(self, &prepared) } else { Ok(()) }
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
        symbol(isa.target, &[self.kernel_name()], symbol_hash(&self.name))
    }

    /// What `SPMD_DEBUG` asks to be done after each pass of one stage.
    fn observer(&self, stage: &'a str) -> impl Fn(&str, &Module) {
        let count = Cell::new(0);
        move |pass, module| {
            self.dump(&format!("{stage}.{:02}.{pass}.ir", count.replace(count.get() + 1)), module);
            if self.validates {
                pipeline::validate(pass, module);
            }
        }
    }

    /// Where `SPMD_DEBUG=dump` writes, if it is on.
    fn dump_folder(&self) -> Option<PathBuf> {
        let name = || format!("{}-{}", self.kernel_name(), &symbol_hash(&self.name)[..8]);
        self.platform.debug.dump.then(|| self.platform.cache.folder().join("dump").join(name()))
    }

    fn dump(&self, file_name: &str, text: &dyn Display) {
        if let Some(folder) = self.dump_folder() {
            let written = fs::create_dir_all(&folder)
                .and_then(|()| fs::write(folder.join(file_name), text.to_string()));
            written.unwrap_or_else(|error| panic!("cannot write to {}: {error}", folder.display()));
        }
    }
}
