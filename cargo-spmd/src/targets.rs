//! `cargo spmd targets`.

use std::io::Write;

use anyhow::Result;
use spmd_runtime::{Family, Target};

use crate::style::{FAINT, GOOD, NAME};

pub fn targets(out: &mut dyn Write) -> Result<()> {
    writeln!(out, "{NAME}target      runs here  by default  family   also named{NAME:#}")?;
    for &target in Target::ALL {
        let row = target.description();
        let (style, runs) = if target.runs_here() { (GOOD, "yes") } else { (FAINT, "no") };
        let is_built = if row.is_default || target == Target::Generic1 { "built" } else { "" };
        let family = match row.family {
            Family::Generic => "any",
            Family::X86 => "x86",
            Family::Arm => "Arm",
            Family::Wasm => "wasm",
        };
        let line = format!(
            "{:11} {style}{runs:10}{style:#} {is_built:11} {family:8} {}",
            row.name,
            row.aliases.join(", ")
        );
        writeln!(out, "{}", line.trim_end())?;
    }
    Ok(())
}
