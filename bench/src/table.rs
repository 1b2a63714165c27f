//! Tables in Markdown, which are printed as they grow and can replace those in the docs.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

pub struct Table {
    /// In the docs, the table lies between `<!-- NAME -->` and `<!-- end -->`.
    name: String,
    text: String,
    columns: usize,
}

impl Table {
    /// The first column has names, and the others have figures.
    pub fn new(name: &str, what: &str, first: &str, others: Vec<String>) -> Table {
        println!("\n### {name}: {what}\n");
        let mut table = Table { name: name.to_owned(), text: String::new(), columns: others.len() };
        table.row(first, others);
        table.row("---", vec!["--:".to_owned(); table.columns]);
        table
    }

    pub fn row(&mut self, name: &str, cells: Vec<String>) {
        assert_eq!(cells.len(), self.columns);
        self.line(&format!("| {name} | {} |", cells.join(" | ")));
    }

    /// A row for each statistic of each column. An empty column gets empty cells.
    pub fn summarise(&mut self, statistics: &[Statistic], columns: &[Vec<f64>]) {
        for (name, statistic) in statistics {
            let cell = |column: &Vec<f64>| match column.is_empty() {
                true => String::new(),
                false => ratio(statistic(column)),
            };
            self.row(&format!("**{name}**"), columns.iter().map(cell).collect());
        }
    }

    pub fn line(&mut self, line: &str) {
        println!("{line}");
        self.text += line;
        self.text += "\n";
    }

    pub fn write_into(&self, page: &str) -> Result<()> {
        let path = in_docs(page);
        let filled = self.put_in(&fs::read_to_string(&path)?);
        let filled = filled.with_context(|| format!("{page} has no table `{}`", self.name))?;
        Ok(fs::write(path, filled)?)
    }

    fn put_in(&self, page: &str) -> Option<String> {
        let opening = format!("<!-- {} -->\n", self.name);
        let (before, rest) = page.split_once(&opening)?;
        let after = &rest[rest.find("<!-- end -->")?..];
        Some(format!("{before}{opening}\n{}\n{after}", self.text))
    }
}

pub fn in_docs(file: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs").join(file)
}

pub fn ratio(ratio: f64) -> String {
    format!("{ratio:.2}x")
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..1e-6 => format!("{:.1} ns", seconds * 1e9),
        1e-6..1e-3 => format!("{:.2} µs", seconds * 1e6),
        _ => format!("{:.2} ms", seconds * 1e3),
    }
}

pub type Statistic = (&'static str, fn(&[f64]) -> f64);

pub const GEOMEAN: Statistic = ("geomean", |values| {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
});

pub const MEDIAN: Statistic = ("median", |values| {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[(sorted.len() - 1) / 2].midpoint(sorted[sorted.len() / 2])
});

pub const WORST: Statistic =
    ("worst", |values| values.iter().copied().fold(f64::INFINITY, f64::min));

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn statistics() {
        assert!((GEOMEAN.1(&[1.0, 4.0, 16.0]) - 4.0).abs() < 1e-12);
        assert_eq!(MEDIAN.1(&[9.0, 1.0, 2.0]), 2.0);
        assert_eq!(MEDIAN.1(&[1.0, 9.0, 2.0, 4.0]), 3.0);
        assert_eq!(WORST.1(&[2.0, 1.0, 4.0]), 1.0);
    }

    #[test]
    fn a_table_replaces_only_its_own_part_of_a_page() {
        let table = Table::new("b", "", "x", vec!["y".to_owned()]);
        let page = |b| format!("<!-- a -->\n1\n<!-- end -->\n<!-- b -->\n{b}<!-- end -->\n3");
        assert_eq!(table.put_in(&page("2\n")), Some(page("\n| x | y |\n| --- | --: |\n\n")));
        assert_eq!(table.put_in("<!-- a -->\n<!-- end -->"), None);
    }
}
