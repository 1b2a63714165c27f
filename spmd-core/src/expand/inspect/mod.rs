//! Answers `cargo spmd`, which checks a crate with `SPMD_INSPECT` set to a folder.
//!
//! Each instance of each kernel leaves a record there: its name, and if it is asked about, what
//! became of it. `cargo-spmd/src/record.rs` is the other side.

mod answer;
mod findings;
mod json;
mod stages;

use std::cell::RefCell;
use std::env;
use std::path::PathBuf;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{GenericArgument, Ident};

use self::findings::{Findings, Want};
use self::json::{Field, Json, fields};
use super::host;
use super::report::Reporter;
use crate::c;
use crate::diagnostic::Diagnostic;
use crate::front::lower::Kernel;
use crate::front::syntax::Spans;
use crate::link::{Goal, Linkage};
use crate::options::{KernelOptions, Level, Platform};
use crate::report::{Remark, Variables};
use crate::source::Span;

/// It rises with each change that an older or a newer tool would misread.
const FORMAT: u32 = 1;

/// Makes cargo compile a crate again when the tool asks something, and again when it no longer does.
pub fn dependence() -> TokenStream {
    quote!(_ = ::core::option_env!("SPMD_INSPECT");)
}

pub struct Request {
    folder: PathBuf,
    /// `None` for only the names.
    want: Option<Want>,
    /// A function's name, perhaps with an instance and with no spaces. `None` for every kernel of
    /// the packages that the user chose.
    kernel: Option<String>,
    /// The first of these that a kernel has is the one to show. Failing that, its best is.
    targets: Vec<String>,
    shows_progress: bool,
    /// Those that are made, but not yet handed over.
    records: RefCell<Vec<String>>,
}

/// A kernel, as the user wrote it.
pub struct Subject<'s> {
    pub function: &'s str,
    /// For a method, the name of its type.
    pub parent: Option<String>,
    pub export: Option<c::Declaration>,
    pub instances: &'s [Vec<GenericArgument>],
    /// That of its name.
    pub span: Span,
    pub options: &'s KernelOptions,
    pub platform: &'s Platform,
    pub spans: &'s Spans,
    /// Whether a span is in the crate that is being compiled.
    pub is_local: &'s dyn Fn(Span) -> bool,
}

impl Request {
    pub fn from_env() -> Option<Request> {
        let folder = env::var_os("SPMD_INSPECT").filter(|folder| !folder.is_empty())?.into();
        let setting = |name| env::var(format!("SPMD_INSPECT_{name}")).ok();
        Some(Request {
            folder,
            want: setting("WANT").and_then(|name| Want::from_name(&name)),
            kernel: setting("KERNEL"),
            targets: setting("TARGETS").unwrap_or_default().split(',').map(str::to_owned).collect(),
            shows_progress: setting("PROGRESS").is_some_and(|answer| answer == "yes"),
            records: RefCell::default(),
        })
    }

    fn wants(&self, function: &str, instance: &str) -> bool {
        self.want.is_some()
            && self.kernel.as_ref().map_or(is_selected(), |wanted| {
                wanted == function || *wanted == format!("{function}{instance}").replace(' ', "")
            })
    }

    /// Whether neither the tool nor rustc needs the kernel compiled.
    pub fn can_skip(&self, subject: &Subject) -> bool {
        let is_wanted =
            |arguments: &Vec<_>| self.wants(subject.function, &instance_name(arguments));
        host::goal() == Goal::Check && !subject.instances.iter().any(is_wanted)
    }

    /// Makes a record for each instance, and gives any errors. `compiled` is empty for a kernel
    /// that was skipped.
    pub fn serve(
        &self,
        subject: &Subject,
        compiled: &[(Kernel, Linkage)],
        reporter: &Reporter,
    ) -> TokenStream {
        let mut instances = subject.instances.iter().enumerate();
        let served = instances.try_for_each(|(position, arguments)| {
            let record = self.record(subject, &instance_name(arguments), compiled.get(position));
            record.map(|record| self.records.borrow_mut().push(record.to_string()))
        });
        reporter.errors(&served.err().unwrap_or_default())
    }

    fn record(
        &self,
        subject: &Subject,
        instance: &str,
        compiled: Option<&(Kernel, Linkage)>,
    ) -> Result<Json, Vec<Diagnostic>> {
        let &Subject { function, options, platform, .. } = subject;
        let obstacle = compiled.and_then(|(_, linkage)| linkage.obstacle());
        let mut record = fields! {
            format: FORMAT,
            package: env::var("CARGO_PKG_NAME").unwrap_or_default(),
            is_selected: is_selected(),
            crate_name: env::var("CARGO_CRATE_NAME").unwrap_or_default(),
            folder: env::current_dir().unwrap_or_default().display().to_string(),
            root: host::crate_root(),
            parent: subject.parent.clone(),
            function: function,
            instance: instance,
            span: subject.place(subject.span),
            obstacle: obstacle,
            export: subject.export.as_ref().map(declaration),
        };
        if let (Some(want), Some((kernel, _)), None) = (self.want, compiled, obstacle)
            && self.wants(function, instance)
        {
            // Cargo passes this on at once, in step with its own progress.
            if self.shows_progress {
                eprintln!("{:>12} {function}{instance}", "Inspecting");
            }
            let variables = Variables::of(&kernel.module, |span| subject.variable_name(span));
            let findings = Findings::of(kernel, options, platform, want, &self.targets, &variables);
            record.extend(subject.describe(findings?));
        }
        Ok(Json::Object(record))
    }
}

/// Whether the user chose the package, which is otherwise a dependency.
fn is_selected() -> bool {
    env::var_os("CARGO_PRIMARY_PACKAGE").is_some()
}

fn instance_name(arguments: &[GenericArgument]) -> String {
    let each: Vec<_> = arguments.iter().map(|it| it.to_token_stream().to_string()).collect();
    if each.is_empty() { String::new() } else { format!("<{}>", each.join(", ")) }
}

impl Subject<'_> {
    /// `None` for a variable of another crate, or one that a macro or the front end made up.
    fn variable_name(&self, span: Span) -> Option<String> {
        let is_own = (self.is_local)(span) && !self.spans.is_temporary(span);
        let text = self.spans.first(span).source_text().filter(|_| is_own)?;
        let is_name = text == "self" || syn::parse_str::<Ident>(&text).is_ok();
        is_name.then_some(text)
    }

    fn place(&self, span: Span) -> Json {
        let (first, last) = (self.spans.first(span), self.spans.last(span));
        // A macro may put together tokens from several places.
        let is_in_order = first.file() == last.file() && first.start() <= last.start();
        let (start, end) = (first.start(), if is_in_order { last } else { first }.end());
        Json::Object(fields! {
            file: first.local_file().map_or_else(|| first.file(), |path| path.display().to_string()),
            line: start.line as u64,
            column: start.column as u64 + 1,
            end_line: end.line as u64,
            end_column: end.column as u64 + 1,
        })
    }

    fn notes(&self, notes: Vec<(Span, String)>) -> Json {
        let note = |(span, text)| Json::Object(fields!(span: self.place(span), text: text));
        Json::list(notes.into_iter().map(note))
    }

    fn describe(&self, findings: Findings) -> Vec<Field> {
        let gangs = findings.gangs.into_iter().map(|(target, gang)| {
            Json::Object(fields! {
                target: target.name(),
                lanes: gang.lanes,
                parts: gang.lanes / gang.part_lanes,
                element_bits: gang.element.bits(),
                reason: gang.reason.text(),
            })
        });
        // That another crate's code has nothing to check is of no help to its user.
        let is_noise = |remark: &Remark| remark.kind == "removed" && !(self.is_local)(remark.span);
        let remarks = findings.remarks.into_iter().filter(|it| !is_noise(it)).map(|remark| {
            Json::Object(fields! {
                topic: remark.topic.name(),
                kind: remark.kind,
                span: self.place(remark.span),
                text: remark.text,
                notes: self.notes(remark.notes),
            })
        });
        let warnings = findings.warnings.into_iter().map(|warning| {
            let Diagnostic { span, message, notes, help } = warning.diagnostic;
            Json::Object(fields! {
                kind: warning.lint.name(),
                level: match self.options.levels.of(warning.lint) {
                    Level::Allow => "allow",
                    Level::Warn => "warn",
                    Level::Deny => "deny",
                },
                span: self.place(span),
                text: message,
                help: help.unwrap_or_default(),
                notes: self.notes(notes),
                targets: Json::list(warning.targets.iter().map(|target| target.name())),
            })
        });
        let stages = findings.stages.into_iter().map(|stage| {
            Json::Object(fields!(phase: stage.phase.name(), pass: stage.pass, text: stage.text))
        });
        fields! {
            gangs: Json::list(gangs),
            library: findings.library.map(|path| path.display().to_string()),
            target: findings.target.map(|target| target.name()),
            remarks: Json::list(remarks),
            warnings: Json::list(warnings),
            text: findings.text,
            stages: Json::list(stages),
        }
    }
}

fn declaration(c::Declaration { structs, prototype }: &c::Declaration) -> Json {
    let structs = structs.iter().map(|(name, text)| Json::list([name.as_str(), text]));
    Json::Object(fields!(structs: Json::list(structs), prototype: prototype.as_str()))
}
