//! The static library of a kernel, with one object for each target.

use std::io::Cursor;
use std::sync::Mutex;
use std::thread;

use ar_archive_writer::{
    ArchiveKind, DEFAULT_OBJECT_READER, NewArchiveMember, write_archive_to_stream,
};

use super::{Form, Job, Trace, spawn};
use crate::analysis::shows_lanes;
use crate::diagnostic::Diagnostic;
use crate::fault::{for_target, in_pass, raise};
use crate::ir::{Module, verify};
use crate::isa::Isa;
use crate::llvm::{self, Unit};
use crate::options::Width;
use crate::pipeline::{self, Lowered};
use crate::source::{Lines, Span};
use crate::system::{Format, Machine};

/// Why no library can be made, if that is so.
pub fn obstacle(machine: &Machine) -> Option<String> {
    (!llvm::has_back_end(machine.arch)).then(|| {
        format!(
            "the LLVM that spmd found was built without {:?}. Set SPMD_LLVM to one that has it",
            machine.arch
        )
    })
}

pub fn back_end_identity() -> String {
    format!("{:?}", llvm::version())
}

fn machine<'a>(job: &Job<'a>) -> &'a Machine {
    job.platform.system.machine.as_ref().expect("only a machine has targets")
}

pub fn file(job: &Job) -> String {
    machine(job).library_file(&job.name)
}

/// The library, if the cache has it.
pub fn read(job: &Job) -> Option<Vec<u8>> {
    job.platform.cache.read(&file(job))
}

pub fn store(job: &Job, library: &[u8]) -> Result<(), Vec<Diagnostic>> {
    job.platform.cache.write(&file(job), library).map_err(|error| {
        let path = job.platform.cache.folder().join(file(job));
        vec![Diagnostic::new(Span::KERNEL, format!("cannot write {}: {error}", path.display()))]
    })
}

pub fn write(job: &Job, prepared: &Module) -> Result<(), Vec<Diagnostic>> {
    store(job, &archive(job, compile_all(job, prepared)))
}

/// Compiles the targets side by side. Gives each one's name and object.
fn compile_all(job: &Job, prepared: &Module) -> Vec<(String, Vec<u8>)> {
    let waiting = Mutex::new(job.targets.iter().rev());
    let next = || waiting.lock().expect("taking a target does not panic").next().copied();
    let work = || -> Vec<_> {
        std::iter::from_fn(next).map(|(isa, width)| compile(job, prepared, isa, width)).collect()
    };
    let worker_count =
        thread::available_parallelism().map_or(1, usize::from).min(job.targets.len());
    let mut objects: Vec<_> = thread::scope(|scope| {
        let workers: Vec<_> = (0..worker_count).map(|_| spawn(scope, work)).collect();
        let finished = workers
            .into_iter()
            .map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        finished.flatten().collect()
    });
    objects.sort_unstable();
    objects
}

fn compile(job: &Job, prepared: &Module, isa: Isa, width: Option<Width>) -> (String, Vec<u8>) {
    let (target, isa) = (isa.target.name(), isa.with(job.platform.debug.optimisations));
    let observer = job.observer(target);
    let lowered = pipeline::lower(prepared, isa, width, job.module.has(shows_lanes), &observer);
    let dump = |extension: &str, text: &str| job.dump(&format!("{target}.{extension}"), &text);
    let dump: Option<llvm::Observer> = job.platform.debug.dump.then_some(&dump);
    let compile = |unit: Unit| llvm::compile(&Unit { lines: job.lines.as_ref(), ..unit }, dump);
    (format!("{target}.o"), with_unit(job, isa, &lowered, compile))
}

pub fn text(job: &Job, isa: Isa, lowered: &Lowered, form: Form) -> String {
    let lines = (form == Form::Assembly).then(|| Lines::exact(""));
    with_unit(job, isa, lowered, |unit| llvm::text(&Unit { lines: lines.as_ref(), ..unit }, form))
}

pub fn trace(job: &Job, isa: Isa, lowered: &Lowered) -> Trace {
    with_unit(job, isa, lowered, |unit| llvm::trace(&unit))
}

fn with_unit<T>(
    job: &Job,
    isa: Isa,
    Lowered { module, gang }: &Lowered,
    work: impl FnOnce(Unit) -> Result<T, String>,
) -> T {
    let unit = Unit {
        module,
        isa,
        gang: *gang,
        machine: machine(job),
        symbol: &job.symbol(isa),
        lines: None,
    };
    // Invalid input can crash LLVM, and rustc with it.
    let run = || verify(module).and_then(|()| work(unit)).unwrap_or_else(raise);
    for_target(isa.target, || in_pass("llvm", run))
}

fn archive(job: &Job, objects: Vec<(String, Vec<u8>)>) -> Vec<u8> {
    let members: Vec<_> = objects
        .into_iter()
        .map(|(name, bytes)| NewArchiveMember::new(bytes, &DEFAULT_OBJECT_READER, name))
        .collect();
    let mut bytes = Cursor::new(Vec::new());
    let kind = match machine(job).format {
        Format::MachO => ArchiveKind::Darwin,
        Format::Msvc => ArchiveKind::Coff,
        Format::Elf | Format::MinGw | Format::Wasm => ArchiveKind::Gnu,
    };
    write_archive_to_stream(&mut bytes, &members, kind, false, None)
        .expect("LLVM makes objects that can be read");
    bytes.into_inner()
}
