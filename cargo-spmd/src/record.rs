//! What the compiler writes of each instance of a kernel. `spmd-core/src/expand/inspect` is the
//! other side.

use std::fmt::{self, Display};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

/// It rises with each change that an older or a newer tool would misread.
pub const FORMAT: u32 = 1;

#[derive(Deserialize)]
pub struct Record {
    pub package: String,
    /// Whether cargo's flags chose the package, which is otherwise a dependency.
    pub is_selected: bool,
    pub crate_name: String,
    /// Where rustc ran, and so where relative paths start.
    pub folder: PathBuf,
    /// The crate's first file.
    pub root: PathBuf,
    /// The type, for a method.
    pub parent: Option<String>,
    pub function: String,
    /// Such as `<f32>`, for an instance of a generic kernel.
    pub instance: String,
    /// That of its name.
    pub span: Span,
    /// The modules that it is in, which the compiler is not told.
    #[serde(skip)]
    pub modules: Vec<String>,
    pub export: Option<Export>,

    // The rest is only there as far as it was asked for.
    /// Why it has no vector code.
    pub obstacle: Option<String>,
    /// From the best to the least.
    #[serde(default)]
    pub gangs: Vec<Gang>,
    /// The static library that `cargo build` links.
    pub library: Option<PathBuf>,
    /// The target that the remarks, the text and the stages are of.
    pub target: Option<String>,
    #[serde(default)]
    pub remarks: Vec<Remark>,
    #[serde(default)]
    pub warnings: Vec<Warning>,
    text: Option<String>,
    #[serde(default)]
    pub stages: Vec<Stage>,
}

impl Record {
    /// The parts of its path, from the crate on.
    pub fn path(&self) -> Vec<&str> {
        let owners = [&self.crate_name].into_iter().chain(&self.modules).chain(&self.parent);
        owners.chain([&self.function]).map(String::as_str).collect()
    }

    pub fn name(&self) -> String {
        self.path().join("::") + &self.instance
    }

    pub fn text(&self) -> Result<&str> {
        self.text.as_deref().context("the compiler gave no code")
    }

    pub fn target(&self) -> &str {
        self.target.as_deref().unwrap_or_default()
    }
}

/// An exported kernel, as text in C.
#[derive(Deserialize)]
pub struct Export {
    /// The name and the definition of each struct that it uses, after those that the struct holds.
    pub structs: Vec<(String, String)>,
    pub prototype: String,
}

/// Lines and columns count from 1, columns in characters. The end is just past the last character.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub struct Span {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    pub end_column: usize,
}

impl Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

#[derive(Deserialize, Serialize)]
pub struct Gang {
    pub target: String,
    pub lanes: u16,
    /// How many registers' worth of lanes are in flight.
    pub parts: u16,
    pub element_bits: u32,
    pub reason: String,
}

#[derive(Deserialize, Serialize)]
pub struct Remark {
    pub topic: String,
    pub kind: String,
    pub span: Span,
    pub text: String,
    pub notes: Vec<Note>,
}

#[derive(Deserialize, Serialize)]
pub struct Warning {
    pub kind: String,
    pub level: Level,
    pub span: Span,
    pub text: String,
    pub help: String,
    pub notes: Vec<Note>,
    pub targets: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Allow,
    Warn,
    Deny,
}

#[derive(Deserialize, Serialize)]
pub struct Note {
    pub span: Span,
    pub text: String,
}

/// The kernel after one pass.
#[derive(Deserialize)]
pub struct Stage {
    pub phase: Phase,
    pub pass: String,
    /// `None` if the pass changed nothing.
    pub text: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Scalar,
    Vector,
    Llvm,
    Machine,
}
