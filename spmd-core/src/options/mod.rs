//! What a kernel is compiled for: its own options, and the settings of the build.

mod lint;
mod optimisation;

use std::fmt;
use std::str::FromStr;

pub use lint::{Level, Levels, Lint};
pub use optimisation::{Optimisation, Optimisations};
pub use spmd_runtime::{Family, Target};

use crate::cache::Cache;
use crate::system::System;

/// The widest gang.
pub const MAX_LANES: u16 = 64;

/// The lanes of a gang: a power of two, at most [`MAX_LANES`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Width(u16);

impl Width {
    pub fn new(lanes: u64) -> Result<Width, String> {
        match u16::try_from(lanes) {
            Ok(lanes) if lanes.is_power_of_two() && lanes <= MAX_LANES => Ok(Width(lanes)),
            _ => Err(format!("the width must be a power of two from 1 to {MAX_LANES}")),
        }
    }

    pub fn lanes(self) -> u16 {
        self.0
    }
}

/// One entry of a target list: `avx2`, or with a width as ISPC spells it, `avx2-i32x16`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TargetChoice {
    pub target: Target,
    pub width: Option<Width>,
}

impl FromStr for TargetChoice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (target, lanes) = Target::with_lanes(text).map_err(|error| error.to_string())?;
        Ok(TargetChoice { target, width: lanes.map(|lanes| Width::new(lanes.into())).transpose()? })
    }
}

impl From<Target> for TargetChoice {
    fn from(target: Target) -> TargetChoice {
        TargetChoice { target, width: target.description().lanes.map(Width) }
    }
}

impl fmt::Display for TargetChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.width.filter(|_| *self != self.target.into()) {
            Some(Width(lanes)) => write!(f, "{}-i32x{lanes}", self.target),
            None => write!(f, "{}", self.target),
        }
    }
}

/// Parses a comma-separated list of targets, and sorts it from the least capable to the most.
pub fn parse_targets(list: &str) -> Result<Vec<TargetChoice>, String> {
    let names = list.split(',').map(str::trim).filter(|name| !name.is_empty());
    let (hosts, named): (Vec<_>, Vec<_>) = names.partition(|name| name.starts_with("host"));
    let mut choices =
        named.into_iter().map(str::parse).collect::<Result<Vec<TargetChoice>, _>>()?;
    // Which target that is depends on the machine, so it may well be listed already.
    for host in hosts {
        let host: TargetChoice = host.parse()?;
        choices.extend(choices.iter().all(|other| other.target != host.target).then_some(host));
    }
    choices.sort_by_key(|choice| choice.target);
    if let Some(pair) = choices.windows(2).find(|pair| pair[0].target == pair[1].target) {
        return Err(format!("the target `{}` is listed twice", pair[0].target));
    }
    if choices.is_empty() {
        return Err("the list of targets is empty".to_owned());
    }
    Ok(choices)
}

/// The options of `#[spmd::kernel(..)]` that reach past the front end.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct KernelOptions {
    pub targets: Option<Vec<TargetChoice>>,
    pub width: Option<Width>,
    pub levels: Levels,
}

/// The aids that `SPMD_DEBUG` turns on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct DebugOptions {
    /// Verify the IR after each pass.
    pub validate: bool,
    /// Warn of slow code.
    pub perfwarn: bool,
    /// Write each stage to disk.
    pub dump: bool,
    pub optimisations: Optimisations,
}

impl FromStr for DebugOptions {
    type Err = String;

    fn from_str(list: &str) -> Result<Self, String> {
        let mut options = DebugOptions::default();
        for word in list.split(',').map(str::trim).filter(|word| !word.is_empty()) {
            match word {
                "validate" => options.validate = true,
                "perfwarn" => options.perfwarn = true,
                "dump" => options.dump = true,
                _ => options.optimisations = options.optimisations.without(turned_off(word)?),
            }
        }
        Ok(options)
    }
}

/// The optimisation that a word of the form `no-NAME` is about.
fn turned_off(word: &str) -> Result<Optimisation, String> {
    word.strip_prefix("no-").and_then(Optimisation::from_name).ok_or_else(|| {
        let names: Vec<_> = Optimisation::ALL.iter().map(|it| it.name()).collect();
        let others = "validate, perfwarn, dump, and no- before any of";
        format!("unknown word `{word}`; the words are {others} {}", names.join(", "))
    })
}

/// The settings that hold for every kernel of a build.
#[derive(Debug)]
pub struct Platform {
    pub system: System,
    pub cache: Cache,
    pub default_targets: Option<Vec<TargetChoice>>,
    pub debug: DebugOptions,
    /// If kernels are to have debug information, the folder that its relative paths start from.
    pub source_folder: Option<String>,
}

impl Platform {
    /// How many values the `spmd` package's build script records.
    pub const SETTINGS: usize = 5;

    /// Takes those values, in the script's order.
    pub fn new(
        triple: &str,
        cfg: &str,
        cache_folder: &str,
        targets: &str,
        debug: &str,
    ) -> Result<Platform, String> {
        let default_targets = (!targets.trim().is_empty()).then(|| parse_targets(targets));
        Ok(Platform {
            system: System::new(triple, cfg),
            cache: Cache::new(cache_folder.into()),
            default_targets: default_targets
                .transpose()
                .map_err(|problem| format!("SPMD_BUILD_TARGETS: {problem}"))?,
            debug: debug.parse().map_err(|problem| format!("SPMD_DEBUG: {problem}"))?,
            source_folder: None,
        })
    }
}
