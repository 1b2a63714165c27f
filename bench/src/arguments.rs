//! The command line.

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use spmd::Target;

use crate::math::{self, Function};
use crate::races::{self, Listing};

const DEFAULT_BUDGET: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Races,
    Small,
    Large,
    Safety,
    Sse2,
    Threads,
    Interfaces,
    BuildTime,
    Math,
}

const PARTS: [(&str, Part); 9] = [
    ("--races", Part::Races),
    ("--small", Part::Small),
    ("--large", Part::Large),
    ("--safety", Part::Safety),
    ("--sse2", Part::Sse2),
    ("--threads", Part::Threads),
    ("--interfaces", Part::Interfaces),
    ("--build-time", Part::BuildTime),
    ("--math", Part::Math),
];

pub struct Arguments {
    pub parts: Vec<Part>,
    pub races: Vec<&'static Listing>,
    pub functions: Vec<&'static Function>,
    pub writes_docs: bool,
    pub targets: Vec<Target>,
    /// How long to spend on one race on one target.
    pub budget: Duration,
}

pub fn usage() -> String {
    let names: Vec<_> = races::ALL.iter().map(|listing| listing.name).collect();
    format!(
        "usage: cargo run --release -p spmd-bench -- [PART]... [OPTION]... [NAME]...

parts (default: all but --math, or only --races if there is a NAME):
  --races         against ISPC and plain Rust
  --small         1 to 100 elements against scalar Rust, and an empty call
  --large         past the cache, unaligned and at odd widths, against ISPC
  --safety        against twins without bounds checks; needs `--features unchecked`
  --sse2          the target sse2 against scalar Rust
  --threads       `launch` against one thread and against rayon
  --interfaces    one job through each way of calling it
  --build-time    how long the kernels take to compile, against ISPC
  --math          the math functions, which NAME then names, against ISPC and SLEEF

options:
  NAME            only the races, or the group, whose names start with this
  --write         put the tables and the chart in docs/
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
        let writes_docs = parser.contains("--write");
        let given = PARTS.into_iter().filter(|&(flag, _)| parser.contains(flag));
        let given = given.map(|(_, part)| part).collect();
        let names: Vec<_> = parser.finish().iter().map(|name| name.display().to_string()).collect();
        let budget = millis.map_or(DEFAULT_BUDGET, Duration::from_millis);
        let parts = choose_parts(given, &names)?;
        let (races, functions) = match parts.contains(&Part::Math) {
            true => (choose_races(&[])?, choose_functions(&names)?),
            false => (choose_races(&names)?, Vec::new()),
        };
        ensure!(!writes_docs || names.is_empty(), "`--write` makes whole tables, so give no name");
        Ok(Some(Arguments { parts, races, functions, writes_docs, targets, budget }))
    }
}

fn choose_parts(given: Vec<Part>, names: &[String]) -> Result<Vec<Part>> {
    let is_built = |&part: &Part| part != Part::Safety || cfg!(feature = "unchecked");
    ensure!(given.iter().all(is_built), "`--safety` needs `cargo run --features unchecked`");
    let is_default = |part: &Part| match names {
        [] => is_built(part) && *part != Part::Math,
        _ => *part == Part::Races,
    };
    let defaults = PARTS.into_iter().map(|(_, part)| part).filter(is_default);
    Ok(if given.is_empty() { defaults.collect() } else { given })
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
    let usable: Vec<_> =
        Target::available().iter().rev().copied().filter(|t| t.description().is_default).collect();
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
