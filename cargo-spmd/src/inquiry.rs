//! Asks the compiler about kernels.
//!
//! Each kernel's expansion depends on the variable `SPMD_INSPECT`, and each inquiry sets it to a new
//! folder. So cargo checks every crate that has a kernel again, and they leave their records there.
//! A check expands kernels just as a build does, and leaves what the build made as it is.

use std::io::BufReader;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::Message;
use cargo_metadata::diagnostic::DiagnosticLevel;
use serde::Deserialize;
use spmd_runtime::Target;

use crate::arguments::Subject;
use crate::cargo_flags::CargoFlags;
use crate::modules::Modules;
use crate::record::{FORMAT, Record};

#[derive(Clone, Copy)]
pub enum Want {
    /// Only what every record has, for which no kernel is compiled.
    Signatures,
    Sizes,
    Remarks,
    ScalarIr,
    VectorIr,
    UnoptimisedLlvm,
    Llvm,
    Assembly,
    Passes,
}

impl Want {
    fn name(self) -> &'static str {
        match self {
            Want::Signatures => "",
            Want::Sizes => "sizes",
            Want::Remarks => "remarks",
            Want::ScalarIr => "scalar-ir",
            Want::VectorIr => "vector-ir",
            Want::UnoptimisedLlvm => "unoptimised-llvm",
            Want::Llvm => "llvm",
            Want::Assembly => "assembly",
            Want::Passes => "passes",
        }
    }
}

/// The kernels of the packages that the flags choose, in the order of their source.
pub fn all(want: Want, flags: &CargoFlags) -> Result<Vec<Record>> {
    let mut records = ask(want, flags, &[])?;
    records.retain(|record| record.is_selected);
    Ok(records)
}

/// One kernel of those packages or their dependencies, which has code for the target.
pub fn one(want: Want, Subject { kernel, isa, cargo }: &Subject) -> Result<Record> {
    let runnable = Target::available()[1..].iter().rev().copied().collect();
    let preferred: Vec<_> =
        isa.map_or(runnable, |isa| vec![isa]).iter().map(|it| it.name()).collect();
    let settings = [("KERNEL", kernel.function_and_instance()), ("TARGETS", preferred.join(","))];
    let mut record = kernel.find(ask(want, cargo, &settings)?)?;

    let name = record.name();
    if let Some(obstacle) = &record.obstacle {
        bail!("`{name}` has no vector code: {obstacle}");
    }
    if let Some(isa) = isa {
        let compiled: Vec<_> = record.gangs.iter().map(|gang| gang.target.as_str()).collect();
        let help = match isa {
            Target::Generic1 => {
                "generic-1 is the kernel as plain Rust, which rustc compiles".to_owned()
            }
            _ => format!(
                "name {isa} in the kernel's `targets`, or if it has none, in SPMD_BUILD_TARGETS"
            ),
        };
        ensure!(
            record.target() == isa.name(),
            "`{name}` is not compiled for {isa}, but for {}\nhelp: {help}",
            compiled.join(", ")
        );
        record.warnings.retain(|warning| warning.targets.iter().any(|target| target == isa.name()));
    }
    Ok(record)
}

fn ask(want: Want, flags: &CargoFlags, settings: &[(&str, String)]) -> Result<Vec<Record>> {
    let folder = tempfile::Builder::new().prefix("cargo-spmd").tempdir();
    let folder = folder.context("cannot make a temporary folder")?;
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    let has_colour = AutoStream::choice(&std::io::stderr()) != ColorChoice::Never;
    cargo
        .args(["check", "--message-format=json-diagnostic-rendered-ansi"])
        .arg(if has_colour { "--color=always" } else { "--color=never" })
        .args(&flags.0)
        .env("SPMD_INSPECT", std::path::absolute(folder.path())?)
        .env("SPMD_INSPECT_WANT", want.name())
        .env("SPMD_INSPECT_PROGRESS", if flags.is_quiet() { "no" } else { "yes" })
        .envs(settings.iter().map(|(name, value)| (format!("SPMD_INSPECT_{name}"), value)));
    check(&mut cargo)?;
    read_records(folder.path())
}

/// Cargo shows the progress. Of rustc's messages only errors are shown, as a build has the warnings.
fn check(cargo: &mut Command) -> Result<()> {
    let mut child = cargo.stdout(Stdio::piped()).spawn().context("cannot run cargo")?;
    let messages = BufReader::new(child.stdout.take().expect("it is piped"));
    let mut errors = Vec::new();
    for message in Message::parse_stream(messages) {
        if let Message::CompilerMessage(said) = message.context("cannot read cargo's messages")?
            && matches!(said.message.level, DiagnosticLevel::Error | DiagnosticLevel::Ice)
            && !errors.contains(&said.message.rendered)
        {
            errors.push(said.message.rendered);
        }
    }
    let status = child.wait().context("cannot wait for cargo")?;
    // Any sooner, they would run into cargo's progress bar.
    errors.iter().flatten().for_each(|error| anstream::eprint!("{error}"));
    ensure!(status.success(), "`cargo check` failed, so there is nothing to show");
    Ok(())
}

fn read_records(folder: &Path) -> Result<Vec<Record>> {
    #[derive(Deserialize)]
    struct Head {
        format: u32,
    }

    let (mut records, mut modules) = (Vec::new(), Modules::default());
    for entry in folder.read_dir()? {
        let bytes = fs::read(entry?.path())?;
        let unreadable = "cannot read what the compiler wrote";
        ensure!(
            serde_json::from_slice::<Head>(&bytes).context(unreadable)?.format == FORMAT,
            "this cargo-spmd does not fit the crate's spmd\nhelp: install it from the same version"
        );
        let mut record: Record = serde_json::from_slice(&bytes).context(unreadable)?;
        record.modules = modules.around(&record);
        records.push(record);
    }
    // A library is compiled again for its tests, and for a build script that uses it.
    let identity = |record: &Record| (record.package.clone(), record.span.clone(), record.name());
    records.sort_by_cached_key(|record| (identity(record), !record.is_selected));
    records.dedup_by_key(|record| identity(record));
    Ok(records)
}
