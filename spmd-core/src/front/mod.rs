//! The front end: from syn's tree to scalar IR.
//!
//! | step | where |
//! | --- | --- |
//! | Our own tree, with macros expanded and variables resolved | `syntax`, `ast` |
//! | Items, and the types that they declare | `program`, `resolve`, `signature` |
//! | Inference, traits and methods | `infer` |
//! | Layout, constants, and what crosses to the caller | `layout`, `constant`, `boundary` |
//! | IR | `lower` |
//!
//! Only the first step touches tokens. The others are asked for on demand, through a `Session`
//! that keeps their answers, so only the code that a kernel reaches is checked.

pub(crate) mod ast;
pub(crate) mod boundary;
mod constant;
mod environment;
pub(crate) mod error;
mod export;
mod field_order;
pub(crate) mod infer;
pub(crate) mod layout;
mod library;
pub mod limits;
pub(crate) mod lower;
mod niche;
pub(crate) mod primitive;
pub(crate) mod program;
mod resolve;
pub(crate) mod session;
pub(crate) mod signature;
pub(crate) mod syntax;
mod text;
pub(crate) mod types;

use error::{Errors, Result};
use library::{Extras, Library};
use lower::Kernel;
use program::{DefId, Program, Source};
use resolve::Resolver;
use session::{Session, Settings};
pub use text::{compile_source, compile_source_for};

use crate::cache::Cache;
use crate::fault::{self, Fault};
use crate::ir::Module;
use crate::source::Span;

/// Runs `work` on a thread whose stack is deep enough for anything within the [`limits`].
pub(crate) fn with_session<T: Send>(
    sources: &[Source],
    settings: Settings,
    cache: Option<&Cache>,
    work: impl FnOnce(&Session<'_>) -> T + Send,
) -> Result<T> {
    let library = Library::load(cache);
    let extras = sources
        .iter()
        .map(|source| source.unit.extras)
        .fold(Extras::default(), Extras::union)
        .load(cache);
    on_deep_stack(|| work(&Session::new(Program::new(library, &extras, sources), settings)))
}

/// A panic, which is a fault of ours, becomes an error.
pub(crate) fn on_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Result<T> {
    let outcome = std::thread::scope(|scope| {
        let thread =
            std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn_scoped(scope, work);
        thread
            .map_err(|error| error.to_string())?
            .join()
            .map_err(|payload| Fault::of(payload).problem)
    });
    outcome.map_err(|problem| {
        Errors::refusal(
            Span::KERNEL,
            format!("internal error in spmd: {problem}"),
            "please report this as a bug",
        )
    })
}

impl<'a> Session<'a> {
    /// The kernel whose name is at `span`.
    fn kernel_at(&self, span: Span) -> Result<(DefId, &'a ast::Function)> {
        let mut defs = self
            .program
            .defs
            .iter_enumerated()
            .filter(|(id, def)| def.item.span == span && !self.program.is_library(*id));
        defs.find_map(|(id, def)| Some((id, def.item.function()?)))
            .ok_or_else(|| Errors::doubt(span, "expected a kernel"))
    }

    /// Lowers each instance of the kernel whose name is at `span`.
    pub(crate) fn kernels(&self, span: Span) -> Result<Vec<Kernel>> {
        let (id, function) = self.kernel_at(span)?;
        let lower = || fault::in_pass("front_end", || self.instances(id, function, span));
        fault::catch(lower).unwrap_or_else(|fault| {
            Err(vec![fault.report(self.program.item(id).written_name())].into())
        })
    }

    fn instances(&self, id: DefId, function: &'a ast::Function, span: Span) -> Result<Vec<Kernel>> {
        signature::all(function.instances.iter().map(|instance| {
            if instance.types.len() < self.program.param_count(id) {
                let help = "name the parameter, and list its types with `instantiate(..)`";
                return Err(Errors::refusal(span, "a kernel cannot take `impl Trait`", help));
            }
            lower::lower_kernel(
                self,
                id,
                &Resolver::new(self, id).arguments(id, Vec::new(), instance, false, span)?,
            )
        }))
    }
}

/// Gives a module the places of its spans.
pub(crate) fn locate(module: &mut Module, spans: &syntax::Spans) {
    let used = rustc_hash::FxHashSet::from_iter(module.spans());
    module.sources = spans.source_map(used);
}
