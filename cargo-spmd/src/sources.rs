//! The user's source files.

use std::collections::HashMap;
use std::fs;
use std::ops::Range;
use std::path::Path;

use crate::record::Span;

/// Those that could be read. A path that rustc was told to remap may lead nowhere.
pub struct Sources(HashMap<String, File>);

pub struct File {
    pub text: String,
    /// The bytes of each line, without its ending.
    lines: Vec<Range<usize>>,
}

impl Sources {
    pub fn read<'n>(folder: &Path, names: impl IntoIterator<Item = &'n str>) -> Sources {
        let mut names = Vec::from_iter(names);
        names.sort_unstable();
        names.dedup();
        let read = |name: &str| {
            Some((name.to_owned(), File::new(fs::read_to_string(folder.join(name)).ok()?)))
        };
        Sources(names.into_iter().filter_map(read).collect())
    }

    pub fn file(&self, name: &str) -> Option<&File> {
        self.0.get(name)
    }
}

impl File {
    fn new(text: String) -> File {
        // rustc counts columns after both of these changes.
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let lines = text.split('\n').scan(0, |start, line| {
            let range = *start..*start + line.len();
            *start = range.end + 1;
            Some(range)
        });
        File { lines: lines.collect(), text }
    }

    pub fn line(&self, number: usize) -> Option<&str> {
        Some(&self.text[self.lines.get(number.checked_sub(1)?)?.clone()])
    }

    /// The bytes of the part of a span that is on its first line.
    pub fn first_line_of(&self, span: &Span) -> Option<Range<usize>> {
        let (line, start) = (self.line(span.line)?, self.lines[span.line - 1].start);
        let byte = |column: usize| {
            line.char_indices().nth(column.saturating_sub(1)).map_or(line.len(), |(at, _)| at)
        };
        let is_on_one_line = span.end_line == span.line && span.end_column > span.column;
        let end = if is_on_one_line { byte(span.end_column) } else { line.trim_end().len() };
        Some(start + byte(span.column).min(end)..start + end)
    }
}
