//! `cargo spmd passes`: one page, with no script and nothing to fetch.
//!
//! All that comes from the kernel goes through `text`, since names and strings are the user's.

mod diff;

use std::fmt::Write as _;
use std::io::Write;
use std::path::Path;
use std::{fmt, fs};

use anyhow::{Context, Result};
use html_escape::encode_safe as text;

use crate::record::{Phase, Record, Stage};

const STYLE: &str = include_str!("page.css");

pub fn write_page(record: &Record, context: u32, path: &Path, out: &mut dyn Write) -> Result<()> {
    let mut page = Page { context: context as usize, ..Page::default() };
    for phase in record.stages.chunk_by(|a, b| a.phase == b.phase) {
        page.phase(phase)?;
    }
    let (changed, unchanged) = (page.sections, record.stages.len() - page.sections);
    let Page { index, body, .. } = page;
    let (name, target, place) = (record.name(), text(record.target()), record.span.to_string());
    let (name, place) = (text(&name), text(&place));
    let html = format!(
        r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{name} on {target}</title>
<style>{STYLE}</style>
<nav aria-label="Passes that changed the kernel">{index}</nav>
<main>
<h1><code>{name}</code> on {target}</h1>
<p>{place}. {changed} steps changed it, and {unchanged} did not.</p>
{body}</main>
</html>
"#
    );
    fs::write(path, html).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(writeln!(
        out,
        "Wrote {}: {changed} steps changed the kernel, and {unchanged} did not.",
        path.display()
    )?)
}

#[derive(Default)]
struct Page<'r> {
    context: usize,
    index: String,
    body: String,
    sections: usize,
    /// The kernel so far, if the next pass works on the same language.
    last: Option<&'r str>,
}

impl<'r> Page<'r> {
    fn phase(&mut self, stages: &'r [Stage]) -> fmt::Result {
        let title = match stages[0].phase {
            Phase::Scalar => "spmd: for all targets",
            Phase::Vector => "spmd: for this target",
            Phase::Llvm => "LLVM",
            Phase::Machine => "Machine code",
        };
        self.last = self.last.filter(|_| stages[0].phase == Phase::Vector);
        writeln!(self.index, "<h2>{title}</h2>")?;
        writeln!(self.body, "<h2>{title}</h2>")?;
        for run in stages.chunk_by(|a, b| a.text.is_none() && b.text.is_none()) {
            match &run[0].text {
                Some(code) => self.section(&run[0].pass, code)?,
                None => self.folded(run)?,
            }
        }
        Ok(())
    }

    fn section(&mut self, pass: &str, code: &'r str) -> fmt::Result {
        self.sections += 1;
        let (id, pass) = (self.sections, text(pass));
        let (size, content) = match self.last.replace(code) {
            Some(before) => {
                let diff::Table { removed, added, html } =
                    diff::side_by_side(before, code, self.context)?;
                (format!("<del>&minus;{removed}</del> <ins>+{added}</ins>"), html)
            }
            None => {
                (format!("{} lines", code.lines().count()), format!("<pre>{}</pre>", text(code)))
            }
        };
        writeln!(
            self.index,
            r##"<a href="#step-{id}"><span>{pass}</span> <small>{size}</small></a>"##
        )?;
        writeln!(
            self.body,
            r#"<details class="changed" id="step-{id}" open><summary>{pass} <small>{size}</small></summary>{content}</details>"#
        )
    }

    fn folded(&mut self, stages: &[Stage]) -> fmt::Result {
        let names: Vec<_> = stages.iter().map(|stage| text(&stage.pass)).collect();
        let count =
            if names.len() == 1 { "1 pass".to_owned() } else { format!("{} passes", names.len()) };
        writeln!(
            self.body,
            r#"<details class="unchanged"><summary>{count} changed nothing</summary>{}</details>"#,
            names.join(", ")
        )
    }
}
