//! `cargo spmd asm`: puts source lines, as comments, in the place of LLVM's debug information.

use std::collections::HashMap;
use std::io::Write;

use anyhow::Result;

use crate::record::Record;
use crate::sources::Sources;
use crate::style::{FAINT, NAME, SOURCE};

/// The starts of the lines that are only there for debuggers and for unwinding.
const NOISE: [&str; 9] = [
    ".cfi_",
    ".cv_",
    ".seh_",
    ".file",
    ".Ltmp",
    "Ltmp",
    ".Lfunc_begin",
    "Lfunc_begin",
    ".Lsec_end",
];

pub fn interleave(record: &Record, out: &mut dyn Write) -> Result<()> {
    let text = record.text()?;
    let files: HashMap<&str, String> = text.lines().filter_map(file_directive).collect();
    let sources = Sources::read(&record.folder, files.values().map(String::as_str));
    let (mut is_debug_section, mut place, mut shown) = (false, None, None);
    for line in text.lines() {
        let words: Vec<&str> = line.split_whitespace().collect();
        match words[..] {
            [".section", name, ..] => {
                is_debug_section = name.contains("debug") || name.starts_with("__DWARF")
            }
            [".text", ..] => is_debug_section = false,
            [".loc", file, number, ..] | [".cv_loc", _, file, number, ..] => {
                place = files.get(file).zip(number.parse().ok());
                continue;
            }
            _ => {}
        }
        let Some(first) = words.first() else { continue };
        if is_debug_section || NOISE.iter().any(|start| first.starts_with(start)) {
            continue;
        }
        if !line.starts_with(char::is_whitespace) {
            // Control may come to a label from anywhere, so its code says its line afresh.
            shown = None;
            writeln!(out, "{NAME}{line}{NAME:#}")?;
            continue;
        }
        // Line 0 is for code that stands for several lines, or for none.
        if let Some((file, number @ 1..)) =
            place.filter(|_| place != shown && first.starts_with(char::is_alphabetic))
        {
            let source = sources.file(file).and_then(|file| file.line(number)).unwrap_or_default();
            writeln!(
                out,
                "{FAINT}# {file}:{number}{FAINT:#}  {SOURCE}{}{SOURCE:#}",
                source.trim()
            )?;
            shown = place;
        }
        writeln!(out, "{line}")?;
    }
    Ok(())
}

/// The number and the path in `.file 1 "folder" "name"`, where the folder is optional.
fn file_directive(line: &str) -> Option<(&str, String)> {
    let (directive, rest) = line.trim_start().split_once(char::is_whitespace)?;
    let (number, mut rest) = rest.trim_start().split_once(char::is_whitespace)?;
    // After CodeView's one path comes a checksum.
    let most = match directive {
        ".file" => 2,
        ".cv_file" => 1,
        _ => return None,
    };
    let parts = std::iter::from_fn(|| quoted(&mut rest)).take(most);
    Some((number, parts.collect::<std::path::PathBuf>().to_string_lossy().into_owned()))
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
