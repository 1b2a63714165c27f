//! `cargo spmd list`.

use std::collections::HashMap;
use std::fs;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, SectionKind};
use serde::Serialize;

use crate::record::{Gang, Record, Span};
use crate::style::{FAINT, NAME};

#[derive(Serialize)]
struct Kernel<'r> {
    kernel: String,
    package: &'r str,
    span: &'r Span,
    obstacle: Option<&'r str>,
    library: Option<&'r Path>,
    targets: Vec<Compiled<'r>>,
}

#[derive(Serialize)]
struct Compiled<'r> {
    #[serde(flatten)]
    gang: &'r Gang,
    code_bytes: u64,
}

pub fn list(records: &[Record], json: bool, out: &mut dyn Write) -> Result<()> {
    let kernels = records.iter().map(kernel).collect::<Result<Vec<_>>>()?;
    if json {
        return Ok(writeln!(out, "{}", serde_json::to_string_pretty(&kernels)?)?);
    }
    if kernels.is_empty() {
        anstream::eprintln!(
            "There are no kernels. `--all-targets` and `--workspace` look further."
        );
    }
    for Kernel { kernel, span, obstacle, targets, .. } in kernels {
        writeln!(out, "{NAME}{kernel}{NAME:#}  {FAINT}{span}{FAINT:#}")?;
        if let Some(obstacle) = obstacle {
            writeln!(out, "    no vector code: {obstacle}")?;
        }
        for Compiled { gang: Gang { target, lanes, parts, .. }, code_bytes } in targets {
            let shape = format!("({parts} x {})", lanes / parts);
            writeln!(out, "    {target:10} {lanes:2} lanes {shape:9} {code_bytes:7} bytes")?;
        }
    }
    Ok(())
}

fn kernel(record: &Record) -> Result<Kernel<'_>> {
    let sizes = record.library.as_deref().map(|library| {
        code_sizes(library).with_context(|| format!("cannot read {}", library.display()))
    });
    let sizes = sizes.transpose()?.unwrap_or_default();
    let targets = record.gangs.iter().map(|gang| {
        let size = sizes
            .get(&gang.target)
            .with_context(|| format!("there is no code for {}", gang.target));
        Ok(Compiled { gang, code_bytes: *size? })
    });
    Ok(Kernel {
        kernel: record.name(),
        package: &record.package,
        span: &record.span,
        obstacle: record.obstacle.as_deref(),
        library: record.library.as_deref(),
        targets: targets.collect::<Result<_>>()?,
    })
}

/// The bytes of machine code in each object of a library. An object is named after its target.
fn code_sizes(library: &Path) -> Result<HashMap<String, u64>> {
    let bytes = fs::read(library)?;
    let sizes = ArchiveFile::parse(&*bytes)?.members().map(|member| {
        let member = member?;
        let object = object::File::parse(member.data(&*bytes)?)?;
        let code = object.sections().filter(|section| section.kind() == SectionKind::Text);
        let target = String::from_utf8_lossy(member.name()).trim_end_matches(".o").to_owned();
        Ok((target, code.map(|section| section.size()).sum()))
    });
    sizes.collect()
}
