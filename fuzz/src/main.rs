//! The command line. `docs/testing.md` is the guide.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result};
use argh::FromArgs;
use spmd_fuzz::campaign::Campaign;
use spmd_fuzz::generate::{Feature, generate};
use spmd_fuzz::growth::{Cost, Shape, measure};
use spmd_fuzz::harness::{Case, Depth, Outcome, Profile, Toolchain};
use spmd_fuzz::mutate;
use spmd_fuzz::shrink::shrink;

/// Checks spmd against rustc.
#[derive(FromArgs)]
struct Arguments {
    #[argh(subcommand)]
    task: Task,
}

#[derive(FromArgs)]
#[argh(subcommand)]
enum Task {
    Run(Run),
    Show(Show),
    Shrink(Shrink),
    Replay(Replay),
    Mutate(Mutate),
    Growth(Growth),
}

/// Run random kernels against plain Rust.
#[derive(FromArgs)]
#[argh(subcommand, name = "run")]
struct Run {
    /// the first seed
    #[argh(option, default = "0")]
    seed: u64,
    /// how many kernels
    #[argh(option, default = "5000")]
    count: u64,
    /// how many batches run at once
    #[argh(option, default = "1")]
    jobs: usize,
    /// only look for refusals, and run nothing
    #[argh(switch)]
    check: bool,
    /// use the compiler of a debug build, which is built sooner and runs slower
    #[argh(switch)]
    unoptimised: bool,
    /// a feature to leave out
    #[argh(option)]
    without: Vec<Feature>,
}

/// Print the program of a seed.
#[derive(FromArgs)]
#[argh(subcommand, name = "show")]
struct Show {
    #[argh(positional)]
    seed: u64,
    /// a feature to leave out
    #[argh(option)]
    without: Vec<Feature>,
}

/// Print a small program that fails as that of a seed does.
#[derive(FromArgs)]
#[argh(subcommand, name = "shrink")]
struct Shrink {
    #[argh(positional)]
    seed: u64,
    /// a feature to leave out
    #[argh(option)]
    without: Vec<Feature>,
}

/// Run programs from files, on every target.
#[derive(FromArgs)]
#[argh(subcommand, name = "replay")]
struct Replay {
    #[argh(positional)]
    files: Vec<PathBuf>,
    /// write each stage of the compiler to disk
    #[argh(switch)]
    dump: bool,
}

/// Feed the compiler damaged programs, and print those that break it.
#[derive(FromArgs)]
#[argh(subcommand, name = "mutate")]
struct Mutate {
    /// the first seed
    #[argh(option, default = "0")]
    seed: u64,
    /// how many programs
    #[argh(option, default = "1000")]
    count: u64,
}

/// Measure how the time and memory to compile a kernel grow with its size.
#[derive(FromArgs)]
#[argh(subcommand, name = "growth")]
struct Growth {
    /// use an optimised compiler, and not the one that a user's debug build makes
    #[argh(switch)]
    optimised: bool,
}

fn main() -> Result<ExitCode> {
    let is_clean = match argh::from_env::<Arguments>().task {
        Task::Run(task) => task.run()?,
        Task::Show(task) => task.run()?,
        Task::Shrink(task) => task.run()?,
        Task::Replay(task) => task.run()?,
        Task::Mutate(task) => task.run()?,
        Task::Growth(task) => task.run()?,
    };
    Ok(if is_clean { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

impl Run {
    fn run(self) -> Result<bool> {
        let profile = if self.unoptimised { Profile::Dev } else { Profile::Campaign };
        let toolchain = Toolchain::build(profile, "validate")?;
        let seeds = self.seed..self.seed + self.count;
        let depth = if self.check { Depth::Check } else { Depth::Run };
        let campaign =
            Campaign { seeds, without: self.without, jobs: self.jobs, stops_early: false, depth };
        let score = campaign.run(&toolchain, |score, failures| {
            for (program, outcome) in failures {
                println!("seed {}: {outcome}\n", program.seed);
            }
            eprintln!("{score}");
        })?;
        toolchain.forget_kernels()?;
        println!("{score}");
        Ok(score.failures.is_empty())
    }
}

impl Show {
    fn run(self) -> Result<bool> {
        print_formatted(&generate(self.seed, &self.without).source())?;
        Ok(true)
    }
}

impl Shrink {
    fn run(self) -> Result<bool> {
        let toolchain = Toolchain::build(Profile::Campaign, "validate")?;
        let program = generate(self.seed, &self.without);
        let outcome = toolchain.judge(&[program.case()], Depth::Run)?.remove(0);
        if let Outcome::Agreed { .. } = outcome {
            eprintln!("{outcome}");
            return Ok(true);
        }
        let (program, outcome) = shrink(&toolchain, program, outcome)?;
        print_formatted(&program.source())?;
        eprintln!("{outcome}");
        Ok(false)
    }
}

impl Replay {
    fn run(self) -> Result<bool> {
        let debug = if self.dump { "validate,dump" } else { "validate" };
        let toolchain = Toolchain::build(Profile::Campaign, debug)?;
        if self.dump {
            toolchain.forget_kernels()?;
            println!("the stages go to {}", toolchain.dump_folder().display());
        }
        let sources = self.files.iter().map(fs::read_to_string).collect::<Result<Vec<_>, _>>()?;
        let outcomes = toolchain
            .judge(&sources.into_iter().map(Case::everywhere).collect::<Vec<_>>(), Depth::Run)?;
        for (file, outcome) in self.files.iter().zip(&outcomes) {
            println!("{}: {outcome}", file.display());
        }
        Ok(outcomes.iter().all(|outcome| matches!(outcome, Outcome::Agreed { .. })))
    }
}

impl Mutate {
    fn run(self) -> Result<bool> {
        let toolchain = Toolchain::build(Profile::Campaign, "validate")?;
        let score = mutate::campaign(&toolchain, self.seed..self.seed + self.count)?;
        for (seed, problem) in &score.failures {
            println!("seed {seed}: {problem}\n{}\n", mutate::mutant(*seed));
        }
        println!("{score}");
        Ok(score.failures.is_empty())
    }
}

impl Growth {
    fn run(self) -> Result<bool> {
        let toolchain =
            Toolchain::build(if self.optimised { Profile::Campaign } else { Profile::Dev }, "")?;
        println!(
            "| shape | size | processor time | peak memory | outcome |\n| --- | --- | --- | --- | --- |"
        );
        for shape in Shape::ALL {
            for &size in shape.sizes() {
                let Cost { compiles, processor_time, peak_bytes } =
                    measure(&toolchain, &shape.source(size))?;
                let outcome = if compiles { "compiles" } else { "refused" };
                println!(
                    "| {shape:?} | {size} | {processor_time:.1?} | {} MiB | {outcome} |",
                    peak_bytes >> 20
                );
            }
        }
        Ok(true)
    }
}

fn print_formatted(source: &str) -> Result<()> {
    let mut rustfmt = Command::new("rustfmt");
    let mut child =
        rustfmt.arg("--edition=2024").stdin(Stdio::piped()).spawn().context("no rustfmt")?;
    child.stdin.take().context("the input is piped")?.write_all(source.as_bytes())?;
    if !child.wait()?.success() {
        print!("{source}");
    }
    Ok(())
}
