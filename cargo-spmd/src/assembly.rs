//! `cargo spmd asm`: puts source lines, as comments, in the place of LLVM's debug information.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::sources::Sources;
use crate::style::{FAINT, NAME, SOURCE};

/// The starts of the lines that are only there for debuggers and for unwinding.
const NOISE: &[&str] = &[
    ".cfi_",
    ".cv_",
    ".seh_",
    ".file",
    ".Ltmp",
    "Ltmp",
    ".Lfunc_begin",
    "Lfunc_begin",
    ".Lsec_end",
    "Lsec_end",
    ".loh",
    "Lloh",
];

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Code,
    Data,
    Metadata,
}

impl Section {
    fn named(name: &str) -> Section {
        let starts = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        match () {
            _ if starts(&[".text", "__TEXT,__text"]) => Section::Code,
            _ if starts(&[".debug", "__DWARF", ".custom_section", "\".note"]) => Section::Metadata,
            _ => Section::Data,
        }
    }
}

/// The relative paths in the text start at `folder`.
pub fn interleave(text: &str, folder: &Path, out: &mut dyn Write) -> Result<()> {
    let files: HashMap<&str, String> = text.lines().filter_map(file_directive).collect();
    let sources = Sources::read(folder, files.values().map(String::as_str));
    let (mut section, mut data, mut place, mut shown) = (Section::Code, Vec::new(), None, None);
    for line in text.lines() {
        let words: Vec<&str> = line.split_whitespace().collect();
        match words[..] {
            [".section", name, ..] | [name @ ".text"] => section = Section::named(name),
            [".loc", file, number, ..] | [".cv_loc", _, file, number, ..] => {
                place = files.get(file).zip(number.parse().ok());
                continue;
            }
            _ => {}
        }
        let Some(first) = words.first() else { continue };
        match section {
            _ if NOISE.iter().any(|start| first.starts_with(start)) => {}
            Section::Metadata => {}
            // LLVM puts a function's constants first, where they would hide its code.
            Section::Data => data.push(line),
            Section::Code if !line.starts_with(char::is_whitespace) => {
                // Control may come to a label from anywhere, so its code says its line afresh.
                shown = None;
                writeln!(out, "{NAME}{line}{NAME:#}")?;
            }
            Section::Code => {
                let is_news = place != shown && first.starts_with(char::is_alphabetic);
                match place.filter(|_| is_news) {
                    Some((file, number @ 1..)) => {
                        let source = sources.file(file).and_then(|file| file.line(number));
                        let source = source.unwrap_or_default().trim();
                        writeln!(
                            out,
                            "{FAINT}# {file}:{number}{FAINT:#}  {SOURCE}{source}{SOURCE:#}"
                        )?;
                        shown = place;
                    }
                    // Line 0 is for code that stands for several lines, or for none. After a label,
                    // it would seem to go on from the line above, which may be far away in the flow.
                    Some(_) if shown.is_none() => {
                        writeln!(out, "{FAINT}# (of no single line){FAINT:#}")?;
                        shown = place;
                    }
                    _ => {}
                }
                writeln!(out, "{line}")?;
            }
        }
    }
    Ok(data.iter().try_for_each(|line| writeln!(out, "{line}"))?)
}

/// The number and the path in `.file 1 "folder" "name"`, where the folder is optional.
fn file_directive(line: &str) -> Option<(&str, String)> {
    let (directive, rest) = line.trim_start().split_once(char::is_whitespace)?;
    let (number, mut rest) = rest.trim_start().split_once(char::is_whitespace)?;
    let mut parts = std::iter::from_fn(|| quoted(&mut rest));
    let path = match directive {
        ".file" => parts.collect::<PathBuf>().to_string_lossy().into_owned(),
        // CodeView joins a relative path to the empty folder, and has Windows' separators.
        ".cv_file" => parts.next()?.trim_start_matches('\\').replace('\\', "/"),
        _ => return None,
    };
    Some((number, path))
}

/// Takes a string off the start of `rest`. LLVM writes a byte that is not ASCII in octal.
fn quoted(rest: &mut &str) -> Option<String> {
    let (text, mut bytes, mut at) = (rest.trim_start().strip_prefix('"')?, Vec::new(), 0);
    loop {
        let (byte, length) = match text.as_bytes()[at..] {
            [b'"', ..] => break,
            [b'\\', b'0'..=b'3', ..] => (u8::from_str_radix(text.get(at + 1..at + 4)?, 8).ok()?, 4),
            [b'\\', escaped, ..] => (escaped, 2),
            [byte, ..] => (byte, 1),
            [] => return None,
        };
        bytes.push(byte);
        at += length;
    }
    *rest = &text[at + 1..];
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

#[test]
fn code_of_no_line_after_a_label_is_not_put_under_the_line_above() {
    let text = "\t.file 1 \"a.rs\"\n\t.loc 1 7\n\tjmp\n.L1:\n\t.loc 1 0\n\tadd\n\t.loc 1 8\n\tsub\n\t.loc 1 0\n\tret\n";
    let mut out = anstream::StripStream::new(Vec::new());
    interleave(text, Path::new("nowhere"), &mut out).unwrap();
    let shown = "# a.rs:7  \n\tjmp\n.L1:\n# (of no single line)\n\tadd\n# a.rs:8  \n\tsub\n\tret\n";
    assert_eq!(String::from_utf8(out.into_inner()).unwrap(), shown);
}
