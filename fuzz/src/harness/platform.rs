//! Where cases run: here, or on the platform that `SPMD_FUZZ_PLATFORM` names.
//!
//! The linker and the emulator for another platform are those that cargo is given for it.

use std::env;
use std::path::Path;
use std::process::Command;

use spmd_runtime::Target;

/// The vector targets that `SPMD_FUZZ_TARGETS` lists, or else those of this CPU.
pub fn vector_targets() -> Vec<Target> {
    let Ok(list) = env::var("SPMD_FUZZ_TARGETS") else { return Target::available()[1..].to_vec() };
    let parse =
        |name: &str| name.parse().unwrap_or_else(|error| panic!("SPMD_FUZZ_TARGETS: {error}"));
    list.split(',').map(parse).collect()
}

fn triple() -> Option<String> {
    env::var("SPMD_FUZZ_PLATFORM").ok()
}

fn setting(name: &str) -> Option<String> {
    env::var(format!("CARGO_TARGET_{}_{name}", triple()?.to_uppercase().replace('-', "_"))).ok()
}

pub fn cargo_flags() -> impl Iterator<Item = String> {
    triple().map(|triple| format!("--target={triple}")).into_iter()
}

pub fn rustc_flags() -> impl Iterator<Item = String> {
    cargo_flags().chain(setting("LINKER").map(|linker| format!("-Clinker={linker}")))
}

/// What runs a program that was built for the platform.
pub fn command(program: &Path) -> Command {
    let runner = setting("RUNNER").unwrap_or_default();
    let mut words = runner.split_whitespace().map(Path::new).chain([program]);
    let mut command = Command::new(words.next().unwrap_or(program));
    command.args(words);
    command
}
