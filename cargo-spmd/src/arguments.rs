//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use spmd_runtime::Target;

use crate::cargo_flags::CargoFlags;
use crate::selector::Selector;

#[derive(Parser)]
#[command(name = "cargo", bin_name = "cargo")]
pub enum Cargo {
    Spmd(Arguments),
}

/// Shows what spmd made of a crate's kernels.
#[derive(Args)]
#[command(
    version,
    display_name = "cargo-spmd",
    after_help = "\
Examples:
  cargo spmd list                           The kernels of this package
  cargo spmd explain blur                   What each line of `blur` became
  cargo spmd asm blur --isa avx2 --release  Its assembly, between its source lines
  cargo spmd passes blur --html blur.html   What each pass did to it"
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// When to use colour
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        env = "CARGO_TERM_COLOR",
        default_value = "auto"
    )]
    pub color: Colour,
}

#[derive(Subcommand)]
pub enum Command {
    /// Lists the kernels, with the width and the code size for each target
    #[command(after_help = "\
Examples:
  cargo spmd list
  cargo spmd list --workspace --all-targets --release
  cargo spmd list --target aarch64-unknown-linux-gnu --json")]
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        cargo: CargoFlags,
    },
    /// Lists the names of all targets, and says which this CPU runs
    #[command(after_help = "Example:\n  cargo spmd targets")]
    Targets,
    /// Annotates a kernel's source with what the compiler made of it, and warns of slow code
    #[command(after_help = "\
Examples:
  cargo spmd explain blur
  cargo spmd explain filters::blur --isa avx2 -p imaging
  cargo spmd explain 'sum<f32>' --json")]
    Explain {
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        subject: Subject,
    },
    /// Prints a kernel in spmd's IR, as it goes to LLVM
    #[command(
        after_help = "Examples:\n  cargo spmd ir blur --isa avx2\n  cargo spmd ir blur --scalar"
    )]
    Ir {
        /// Print what one lane does, before a target is chosen
        #[arg(long)]
        scalar: bool,
        #[command(flatten)]
        subject: Subject,
    },
    /// Prints a kernel in LLVM's IR, after LLVM's passes
    #[command(
        after_help = "Examples:\n  cargo spmd llvm blur --isa avx2\n  cargo spmd llvm blur --unoptimised"
    )]
    Llvm {
        /// Print it as it is before those passes
        #[arg(long, alias = "unoptimized")]
        unoptimised: bool,
        #[command(flatten)]
        subject: Subject,
    },
    /// Prints a kernel's assembly, with the source line of each run of instructions
    #[command(
        after_help = "Examples:\n  cargo spmd asm blur --isa avx2\n  cargo spmd asm blur --color always | less -R"
    )]
    Asm {
        #[command(flatten)]
        subject: Subject,
    },
    /// Writes a web page that shows what each pass changed in a kernel
    #[command(after_help = "Example:\n  cargo spmd passes blur --isa avx2 --html blur.html")]
    Passes {
        /// The file to write
        #[arg(long, value_name = "FILE")]
        html: PathBuf,
        /// How many unchanged lines to show around each change
        #[arg(long, value_name = "LINES", default_value_t = 3)]
        context: u32,
        #[command(flatten)]
        subject: Subject,
    },
    /// Prints the C header of the kernels that are marked `export`
    #[command(
        after_help = "Examples:\n  cargo spmd header --output kernels.h\n  cargo spmd header -p imaging --features blur"
    )]
    Header {
        /// Write to this file, unless it holds the same already
        #[arg(long, short, value_name = "FILE")]
        output: Option<PathBuf>,
        #[command(flatten)]
        cargo: CargoFlags,
    },
}

/// One kernel, for one target.
#[derive(Args)]
pub struct Subject {
    /// The kernel's name, with as much of its path as tells it apart: `blur`, `Image::blur`, `sum<f32>`
    pub kernel: Selector,
    /// The target [default: the best of the kernel's that this CPU runs]
    #[arg(long, value_name = "NAME")]
    pub isa: Option<Target>,
    #[command(flatten)]
    pub cargo: CargoFlags,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Colour {
    Auto,
    Always,
    Never,
}

impl Colour {
    pub fn apply(self) {
        let choice = match self {
            Colour::Auto => anstream::ColorChoice::Auto,
            Colour::Always => anstream::ColorChoice::Always,
            Colour::Never => anstream::ColorChoice::Never,
        };
        choice.write_global();
    }
}

/// Cargo passes the subcommand's name first. This adds it for those who run `cargo-spmd` itself.
pub fn as_from_cargo(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut arguments: Vec<_> = arguments.collect();
    if arguments.get(1).is_none_or(|first| first != "spmd") {
        arguments.insert(1.min(arguments.len()), "spmd".into());
    }
    arguments
}
