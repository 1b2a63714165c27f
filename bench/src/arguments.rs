//! The command line.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use spmd::Target;

use crate::math::{self, Function};
use crate::races::{self, Listing};

const DEFAULT_BUDGET: Duration = Duration::from_millis(400);

pub struct Arguments {
    pub races: Vec<&'static Listing>,
    pub functions: Vec<&'static Function>,
    /// Whether to run the races of `launch` in place of all others.
    pub is_threads: bool,
    pub targets: Vec<Target>,
    /// How long to spend on one race on one target.
    pub budget: Duration,
}

pub fn usage() -> String {
    let names: Vec<_> = races::ALL.iter().map(|listing| listing.name).collect();
    format!(
        "usage: cargo run --release -p spmd-bench -- [OPTIONS] [NAME]...

  NAME            run the races, or the group, whose names start with this (default: all)
  --math          race the math functions of these names instead (default: all); needs SLEEF
  --threads       race `launch` against one thread and against rayon instead; needs no ISPC
  --target LIST   targets, separated by commas, or `all` (default: the best, and avx2)
  --millis N      time to spend on each race on each target (default: {})

races: {}
",
        DEFAULT_BUDGET.as_millis(),
        names.join(", ")
    )
}

impl Arguments {
    /// `None` if the user asks for help.
    pub fn parse() -> Result<Option<Arguments>> {
        let mut parser = pico_args::Arguments::from_env();
        if parser.contains(["-h", "--help"]) {
            return Ok(None);
        }
        let targets =
            choose_targets(parser.opt_value_from_str::<_, String>("--target")?.as_deref())?;
        let millis = parser.opt_value_from_str("--millis")?;
        let is_math = parser.contains("--math");
        let is_threads = parser.contains("--threads");
        let names: Vec<_> = parser.finish().iter().map(|name| name.display().to_string()).collect();
        let budget = millis.map_or(DEFAULT_BUDGET, Duration::from_millis);
        let (races, functions) = match is_math {
            true => (Vec::new(), choose_functions(&names)?),
            false => (choose_races(&names)?, Vec::new()),
        };
        Ok(Some(Arguments { races, functions, is_threads, targets, budget }))
    }
}

fn choose_functions(names: &[String]) -> Result<Vec<&'static Function>> {
    if names.is_empty() {
        return Ok(math::ALL.iter().collect());
    }
    let find = |name: &String| {
        let found = math::ALL.iter().find(|function| function.name == name);
        found.with_context(|| format!("`{name}` is no math function"))
    };
    names.iter().map(find).collect()
}

fn choose_races(names: &[String]) -> Result<Vec<&'static Listing>> {
    let picks = |name: &str, race: &Listing| race.name.starts_with(name) || race.group == name;
    if let Some(name) = names.iter().find(|name| !races::ALL.iter().any(|race| picks(name, race))) {
        bail!("`{name}` is no race or option\n\n{}", usage());
    }
    let is_chosen =
        |race: &&Listing| names.is_empty() || names.iter().any(|name| picks(name, race));
    Ok(races::ALL.iter().filter(is_chosen).collect())
}

fn choose_targets(list: Option<&str>) -> Result<Vec<Target>> {
    let usable: Vec<_> = Target::available()[1..].iter().rev().copied().collect();
    ensure!(!usable.is_empty(), "spmd has no vector target for this CPU");
    let parse = |name: &str| {
        let target = name.trim().parse()?;
        ensure!(usable.contains(&target), "`{target}` is not a vector target that this CPU runs");
        Ok(target)
    };
    match list {
        None => {
            Ok(usable.iter().copied().filter(|&t| t == usable[0] || t == Target::Avx2).collect())
        }
        Some("all") => Ok(usable),
        Some(list) => list.split(',').map(parse).collect(),
    }
}
