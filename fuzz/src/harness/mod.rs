//! Compiles cases with rustc and the real macros, runs them, and says how each one fared.

mod batch;
mod platform;
mod toolchain;

use std::fmt::{self, Display};

pub use platform::vector_targets;
use spmd_runtime::Target;
pub use toolchain::{Profile, Toolchain};

/// A module that defines a kernel, `const SEED: u64` and `fn drive(&spmd_rig::Trial)`.
#[derive(Clone, Debug)]
pub struct Case {
    /// Each of spmd's attributes has a line to itself.
    pub source: String,
    pub targets: Vec<Target>,
}

impl Case {
    /// A case that runs on every target.
    pub fn everywhere(source: String) -> Case {
        Case { source, targets: [vec![Target::Generic1], vector_targets()].concat() }
    }

    /// The oracle: the same source with nothing of spmd in it.
    fn plain_source(&self) -> String {
        let lines = self.source.lines().filter(|line| !line.trim_start().starts_with("#[spmd::"));
        lines.map(|line| line.replace("spmd::prelude", "spmd_rig::plain") + "\n").collect()
    }
}

/// How far cases are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// As far as `cargo check` goes. That finds refusals, several times faster.
    Check,
    Run,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// In each trial both forms gave the same outputs, or both panicked.
    Agreed {
        trials: u32,
        panics: u32,
    },
    Failed(Fault, String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// rustc rejects the plain form, so the fault is the generator's.
    NotRust,
    /// Only the kernel is a compile error.
    Refused,
    /// The compiler reported an internal error, died or hung.
    CompilerBroke,
    Differed,
    /// A signal ended the run: a fault, a trap, or the limit on its time.
    Killed,
}

impl Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Outcome::Agreed { trials, panics } => {
                write!(f, "agreed in {trials} trials, of which {panics} panicked")
            }
            Outcome::Failed(fault, details) => write!(f, "{fault:?}: {}", details.trim_end()),
        }
    }
}
