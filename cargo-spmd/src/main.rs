//! `cargo spmd` shows what the compiler made of a crate's kernels.
//!
//! It holds no compiler. It has cargo check the crate, and the crate's own version of spmd answers
//! from inside rustc (`inquiry`), with a `record` for each kernel. Each command presents those.

mod arguments;
mod assembly;
mod cargo_flags;
mod explain;
mod header;
mod inquiry;
mod list;
mod modules;
mod passes;
mod record;
mod selector;
mod sources;
mod style;
mod targets;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::Parser;

use crate::arguments::{Cargo, Command};
use crate::inquiry::Want;
use crate::style::ERROR;

fn main() -> ExitCode {
    let Cargo::Spmd(arguments) = Cargo::parse_from(arguments::as_from_cargo(std::env::args_os()));
    arguments.color.apply();
    let Err(error) = run(arguments.command, &mut anstream::stdout().lock()) else {
        return ExitCode::SUCCESS;
    };
    // As with `| head`: the reader has all that it wants.
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return ExitCode::SUCCESS;
    }
    anstream::eprintln!("{ERROR}error{ERROR:#}: {error:#}");
    ExitCode::FAILURE
}

fn run(command: Command, out: &mut dyn Write) -> Result<()> {
    match command {
        Command::List { json, cargo } => list::list(&inquiry::all(Want::Sizes, &cargo)?, json, out),
        Command::Header { output, cargo } => {
            header::write(&inquiry::all(Want::Signatures, &cargo)?, output.as_deref(), out)
        }
        Command::Targets => targets::targets(out),
        Command::Explain { subject, json } => {
            explain::explain(inquiry::one(Want::Remarks, &subject)?, json, out)
        }
        Command::Ir { subject, scalar } => {
            let want = if scalar { Want::ScalarIr } else { Want::VectorIr };
            Ok(out.write_all(inquiry::one(want, &subject)?.text()?.as_bytes())?)
        }
        Command::Llvm { subject, unoptimised } => {
            let want = if unoptimised { Want::UnoptimisedLlvm } else { Want::Llvm };
            Ok(out.write_all(inquiry::one(want, &subject)?.text()?.as_bytes())?)
        }
        Command::Asm { subject } => {
            let record = inquiry::one(Want::Assembly, &subject)?;
            assembly::interleave(record.text()?, &record.folder, out)
        }
        Command::Passes { subject, html, context } => {
            passes::write_page(&inquiry::one(Want::Passes, &subject)?, context, &html, out)
        }
    }
}
