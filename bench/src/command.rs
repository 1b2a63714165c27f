//! Runs other programs.

use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Gives what the command printed.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let errors = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?} failed:\n{errors}");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
