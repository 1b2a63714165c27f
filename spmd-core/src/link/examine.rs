//! The steps of a build one by one, for those who look at what lies between them.

use std::path::PathBuf;

use super::{Goal, Job, library, on_own_thread};
use crate::diagnostic::Diagnostic;
use crate::ir::Module;
use crate::isa::Isa;
use crate::options::{KernelOptions, Platform, Width};
use crate::pipeline::{Lowered, Observer};
use crate::report::Study;

type Result<T> = std::result::Result<T, Vec<Diagnostic>>;

/// What a kernel is, at some point in the back end.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    UnoptimisedLlvm,
    Llvm,
    /// With a `.loc` directive wherever the source line changes.
    Assembly,
}

/// The text after each of LLVM's passes, with the pass's name, and then the assembly.
pub type Trace = (Vec<(String, String)>, String);

pub struct Examination<'a>(&'a Job<'a>);

/// The arguments are those of a [`build`](super::build) that gave a library.
pub fn examine<T: Send>(
    module: &Module,
    options: &KernelOptions,
    platform: &Platform,
    work: impl FnOnce(&Examination) -> Result<T> + Send,
) -> Result<T> {
    let job = Job::new(module.clone(), options, platform);
    on_own_thread(|| work(&Examination(&job)))
        .map_err(|fault| vec![fault.report(job.kernel_name())])?
}

impl Examination<'_> {
    /// From the best to the least.
    pub fn targets(&self) -> Vec<(Isa, Option<Width>)> {
        let optimisations = self.0.platform.debug.optimisations;
        self.0.targets.iter().map(|&(isa, width)| (isa.with(optimisations), width)).collect()
    }

    pub fn study(&self, observer: Observer) -> Result<Study<'_>> {
        Study::new(&self.0.module, self.0.platform.debug.optimisations, observer)
    }

    /// Makes the library that a build links, unless it is there already.
    pub fn library(&self) -> Result<PathBuf> {
        self.0.run(Goal::Build).map(|_| self.0.platform.cache.folder().join(library::file(self.0)))
    }

    pub fn text(&self, isa: Isa, lowered: &Lowered, form: Form) -> String {
        library::text(self.0, isa, lowered, form)
    }

    pub fn trace(&self, isa: Isa, lowered: &Lowered) -> Trace {
        library::trace(self.0, isa, lowered)
    }
}
