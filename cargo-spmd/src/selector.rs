//! The kernel that the user means.

use std::convert::Infallible;
use std::fmt::Write;
use std::str::FromStr;

use anyhow::{Result, bail};

use crate::record::Record;

/// How many kernels an error lists at most.
const MAX_LISTED: usize = 10;

/// Names that are less alike than this, from 0 to 1, are not taken for a slip of the hand.
const LEAST_LIKENESS: f64 = 0.8;

/// `PATH`, `PATH<ARGUMENTS>`, or either with `@FILE:LINE` or `@LINE` after it.
#[derive(Clone)]
pub struct Selector {
    written: String,
    /// The end of a kernel's path.
    path: Vec<String>,
    instance: String,
    place: String,
}

impl FromStr for Selector {
    type Err = Infallible;

    fn from_str(written: &str) -> Result<Selector, Infallible> {
        let (name, place) = written.split_once('@').unwrap_or((written, ""));
        let name = without_spaces(name);
        let (path, instance) = name.split_at(name.find('<').unwrap_or(name.len()));
        let path = path.split("::").filter(|part| !part.is_empty());
        Ok(Selector {
            written: written.to_owned(),
            path: path.map(|part| part.trim_start_matches("r#").to_owned()).collect(),
            instance: instance.to_owned(),
            place: place.to_owned(),
        })
    }
}

fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

impl Selector {
    fn function(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    /// All that the compiler can match.
    pub fn function_and_instance(&self) -> String {
        format!("{}{}", self.function(), self.instance)
    }

    fn matches(&self, record: &Record) -> bool {
        let (own, place) = (record.path(), format!("/{}", record.span));
        let mut wanted: Vec<&str> = self.path.iter().map(String::as_str).collect();
        let is_whole = wanted.first() == Some(&"crate");
        wanted.splice(..usize::from(is_whole), is_whole.then_some(own[0]));
        record.function == self.function()
            && own.ends_with(&wanted)
            && [String::new(), without_spaces(&record.instance)].contains(&self.instance)
            && (self.place.is_empty()
                || self.place == record.span.line.to_string()
                || place.ends_with(&format!("/{}", self.place.trim_start_matches('/'))))
    }

    /// A kernel of the chosen packages wins over one of a dependency.
    pub fn find(&self, records: Vec<Record>) -> Result<Record> {
        let (mut found, others): (Vec<_>, Vec<_>) =
            records.into_iter().partition(|it| self.matches(it));
        if found.iter().any(|record| record.is_selected) {
            found.retain(|record| record.is_selected);
        }
        let written = &self.written;
        match found.len() {
            1 => Ok(found.remove(0)),
            0 => bail!("there is no kernel `{written}`\n{}", self.advice(others)),
            count => bail!(
                "`{written}` fits {count} kernels\nhelp: name one of them:{}",
                listing(&found)
            ),
        }
    }

    fn advice(&self, mut records: Vec<Record>) -> String {
        const ELSEWHERE: &str = "`--all-targets` also looks in examples, tests and benchmarks, \
                                 and `--workspace` in the other packages";
        let likeness = |record: &Record| {
            let [own, wanted] = [&record.function, self.function()].map(str::to_lowercase);
            let is_part = wanted.len() >= 3 && own.contains(&wanted);
            strsim::jaro_winkler(&own, &wanted).max(if is_part { LEAST_LIKENESS } else { 0.0 })
        };
        records.sort_by(|a, b| likeness(b).total_cmp(&likeness(a)));
        match records.partition_point(|record| likeness(record) >= LEAST_LIKENESS) {
            _ if records.is_empty() => format!("help: this build has no kernels; {ELSEWHERE}"),
            0 => format!(
                "help: `cargo spmd list` shows the kernels; {ELSEWHERE}\n\
                 help: to see a helper, name a kernel that calls it"
            ),
            near => format!("help: these have a similar name:{}", listing(&records[..near])),
        }
    }
}

/// A line for each, which starts with a selector that fits it alone.
fn listing(records: &[Record]) -> String {
    let mut lines = String::new();
    for record in records.iter().take(MAX_LISTED) {
        let name = record.name();
        let has_twin = records.iter().filter(|other| other.name() == name).count() > 1;
        _ = write!(lines, "\n    {name}{}{}", if has_twin { "@" } else { "  " }, record.span);
    }
    if let more @ 1.. = records.len().saturating_sub(MAX_LISTED) {
        _ = write!(lines, "\n    and {more} more");
    }
    lines
}
