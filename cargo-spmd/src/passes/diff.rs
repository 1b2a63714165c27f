//! Two texts side by side.

use std::fmt::{self, Write};
use std::time::Duration;

use similar::{ChangeTag, InlineChange, TextDiff};

use super::text;

/// After this long, the differences that are found may no longer be the fewest.
const PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Table {
    pub removed: usize,
    pub added: usize,
    pub html: String,
}

pub fn side_by_side(before: &str, after: &str, context: usize) -> Result<Table, fmt::Error> {
    // A pass that moves code into or out of a region changes the indentation of all of it.
    let texts = [before, after].map(|text| text.lines().collect::<Vec<_>>());
    let [old, new] = texts
        .each_ref()
        .map(|lines| lines.iter().map(|line| line.trim_start()).collect::<Vec<_>>());
    let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&old, &new);
    let mut table = Table::default();
    table.html += r#"<table><col class="number"><col><col class="number"><col>"#;
    for hunk in diff.grouped_ops(context) {
        table.html += "<tbody>";
        for op in &hunk {
            let changes: Vec<_> = diff.iter_inline_changes(op).collect();
            let left: Vec<_> =
                changes.iter().filter_map(|it| Some((it.old_index()?, it))).collect();
            let right: Vec<_> =
                changes.iter().filter_map(|it| Some((it.new_index()?, it))).collect();
            for row in 0..left.len().max(right.len()) {
                table.html += "<tr>";
                table.cells(left.get(row), &texts[0])?;
                table.cells(right.get(row), &texts[1])?;
                table.html += "\n";
            }
        }
    }
    table.html += "</table>";
    Ok(table)
}

impl Table {
    fn cells(&mut self, line: Option<&(usize, &InlineChange<str>)>, lines: &[&str]) -> fmt::Result {
        let Some(&(index, change)) = line else {
            return self.html.write_str(r#"<td colspan="2" class="gap">"#);
        };
        let class = match change.tag() {
            ChangeTag::Equal => "",
            ChangeTag::Delete => r#" class="removed""#,
            ChangeTag::Insert => r#" class="added""#,
        };
        self.removed += usize::from(change.tag() == ChangeTag::Delete);
        self.added += usize::from(change.tag() == ChangeTag::Insert);
        let indentation = lines[index].len() - lines[index].trim_start().len();
        write!(self.html, "<th>{}<td{class}>{:indentation$}", index + 1, "")?;
        change.iter_strings_lossy().try_for_each(|(differs, part)| match differs {
            true => write!(self.html, "<mark>{}</mark>", text(&part)),
            false => self.html.write_str(&text(&part)),
        })
    }
}
