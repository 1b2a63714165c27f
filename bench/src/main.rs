//! Races spmd's kernels against ISPC and plain Rust. `docs/benchmarks.md` gives the method.

mod agreement;
mod aligned;
mod arguments;
mod geometry;
mod inputs;
mod ispc;
mod math;
mod race;
mod races;
mod report;
mod threads;
mod timing;

use anyhow::{Context, Result};
use spmd::Target;

use crate::arguments::Arguments;
use crate::ispc::Ispc;
use crate::race::Track;
use crate::races::Listing;

fn main() -> std::process::ExitCode {
    match run() {
        Ok(()) => std::process::ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            std::process::ExitCode::FAILURE
        }
    }
}

fn run() -> Result<()> {
    let Some(arguments) = Arguments::parse()? else {
        print!("{}", arguments::usage());
        return Ok(());
    };
    if cfg!(debug_assertions) {
        eprintln!("warning: without --release, the plain Rust contestants are not optimised");
    }
    if arguments.is_threads {
        return arguments
            .targets
            .iter()
            .try_for_each(|&target| threads::run(target, arguments.budget));
    }
    let ispc = Ispc::find()?;
    println!("{}", ispc.version());
    let sources: Vec<_> = arguments.races.iter().map(|listing| listing.ispc_source).collect();
    ispc.compile_all(&sources, &arguments.targets)?;
    for &target in &arguments.targets {
        for group in arguments.races.chunk_by(|a, b| a.group == b.group) {
            run_group(group, target, &ispc, &arguments)?;
        }
    }
    if !arguments.functions.is_empty() {
        math::run(&ispc, &arguments)?;
    }
    Ok(())
}

fn run_group(group: &[&Listing], target: Target, ispc: &Ispc, arguments: &Arguments) -> Result<()> {
    report::print_heading(group[0].group, target);
    let mut rows = Vec::new();
    for listing in group {
        let builds = ispc.load(listing.ispc_source, target)?;
        let track = Track { target, builds: &builds, budget: arguments.budget };
        let outcome = (listing.run)(&track);
        let times = outcome.with_context(|| format!("{} on {target}", listing.name))?;
        report::print_row(listing.name, &times);
        rows.push(times);
    }
    report::print_summary(&rows);
    Ok(())
}
