//! Races spmd's kernels against ISPC and plain Rust. `docs/benchmarks.md` gives the method.

mod agreement;
mod aligned;
mod arguments;
mod build_time;
mod chart;
mod command;
mod geometry;
mod inputs;
mod interfaces;
mod ispc;
mod math;
mod race;
mod races;
mod report;
mod size;
mod small;
mod table;
mod threads;
mod timing;

use anyhow::Result;
use spmd::Target;

use crate::arguments::{Arguments, Part};
use crate::ispc::Ispc;
use crate::race::{Role, Track};
use crate::races::Listing;
use crate::report::{AUTO_VECTORISED, ISPC_BEST, ISPC_DEFAULT, SCALAR, UNCHECKED, tabulate};
use crate::size::Size;
use crate::table::Table;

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
    let Arguments { ref targets, budget, .. } = arguments;
    let kernels = named(arguments.races.iter().filter(|listing| listing.group == "kernels"));
    let without_ispc = |name, targets, rival, role| {
        let race = |listing: &Listing, target| {
            listing.race(&Track { target, size: Size::Usual, rivals: &[role], builds: &[], budget })
        };
        tabulate(name, &kernels, targets, &[rival], race).map(|(table, _)| vec![table])
    };
    for part in &arguments.parts {
        let tables = match part {
            Part::Races => race_groups(&arguments)?,
            Part::Small => vec![small::run(&one_of_each_file(&arguments), &arguments)?],
            Part::Large => vec![race_large(&arguments)?],
            Part::Safety => without_ispc("safety", targets, UNCHECKED, Role::Unchecked)?,
            Part::Sse2 => without_ispc("sse2", &[Target::Sse2], SCALAR, Role::Scalar)?,
            Part::Threads => vec![threads::run(targets[0], budget)?],
            Part::Interfaces => vec![interfaces::run(targets[0], budget)?],
            Part::BuildTime => vec![build_time::run(&Ispc::find()?, &kernels)?],
            Part::Math => math::run(&Ispc::find()?, &arguments)?,
        };
        if arguments.writes_docs {
            let page = if *part == Part::Math { "math.md" } else { "benchmarks.md" };
            tables.iter().try_for_each(|table| table.write_into(page))?;
        }
    }
    Ok(())
}

type Named = Vec<(&'static str, &'static Listing)>;

fn named<'a>(listings: impl IntoIterator<Item = &'a &'static Listing>) -> Named {
    listings.into_iter().map(|&listing| (listing.name, listing)).collect()
}

/// For the parts that choose the sizes themselves. The names lose the size that they end in.
fn one_of_each_file(arguments: &Arguments) -> Named {
    let mut races = Named::new();
    for &listing in &arguments.races {
        if races.iter().all(|(_, earlier)| earlier.file != listing.file) {
            races.push((listing.name.trim_end_matches("-100").trim_end_matches("-10M"), listing));
        }
    }
    races
}

fn ispc_with_races(arguments: &Arguments) -> Result<Ispc> {
    let ispc = Ispc::find()?;
    println!("\n{}", ispc.version());
    let sources: Vec<_> = arguments.races.iter().map(|listing| listing.ispc_source).collect();
    ispc.compile_all(&sources, &arguments.targets)?;
    Ok(ispc)
}

fn race_groups(arguments: &Arguments) -> Result<Vec<Table>> {
    let (ispc, Arguments { targets, budget, .. }) = (ispc_with_races(arguments)?, arguments);
    let race = |listing: &Listing, target| {
        let builds = &ispc.load(listing.ispc_source, target)?;
        let rivals = &[Role::Scalar, Role::AutoVectorised];
        listing.race(&Track { target, size: Size::Usual, rivals, builds, budget: *budget })
    };
    let mut tables = Vec::new();
    for group in arguments.races.chunk_by(|a, b| a.group == b.group) {
        let rivals = [ISPC_DEFAULT, ISPC_BEST, SCALAR, AUTO_VECTORISED];
        let (table, rows) = tabulate(group[0].group, &named(group), targets, &rivals, race)?;
        if arguments.writes_docs && group[0].group == "kernels" {
            std::fs::write(table::in_docs("benchmarks.svg"), chart::draw(targets, &rows))?;
        }
        tables.push(table);
    }
    Ok(tables)
}

fn race_large(arguments: &Arguments) -> Result<Table> {
    let (ispc, Arguments { targets, budget, .. }) = (ispc_with_races(arguments)?, arguments);
    let race = |listing: &Listing, target| {
        let builds = &ispc.load(listing.ispc_source, target)?;
        let track = Track { target, size: Size::Large, rivals: &[], builds, budget: *budget };
        aligned::unaligned(|| listing.race(&track))
    };
    let races = one_of_each_file(arguments);
    Ok(tabulate("large", &races, targets, &[ISPC_DEFAULT, ISPC_BEST], race)?.0)
}
