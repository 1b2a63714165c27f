//! `cargo spmd explain`.

use std::collections::BTreeMap;
use std::io::Write;

use annotate_snippets::{
    AnnotationKind, Element, Group, Level as Severity, Origin, Renderer, Snippet,
};
use anyhow::{Context, Result};
use serde::Serialize;

use crate::record::{Gang, Level, Record, Remark, Span, Warning};
use crate::sources::Sources;

/// Each topic of remarks, with its heading.
const TOPICS: [(&str, &str); 5] = [
    ("loop", "loops"),
    ("carried", "variables that cross iterations"),
    ("value", "uniform, linear and varying values"),
    ("access", "memory accesses"),
    ("check", "checks that may panic"),
];

#[derive(Serialize)]
struct Explanation<'r> {
    kernel: String,
    span: &'r Span,
    #[serde(flatten)]
    gang: &'r Gang,
    remarks: &'r [Remark],
    warnings: &'r [Warning],
}

struct Label<'r> {
    span: &'r Span,
    text: &'r str,
    kind: AnnotationKind,
}

pub fn explain(mut record: Record, json: bool, out: &mut dyn Write) -> Result<()> {
    record.remarks.sort_by(|a, b| a.span.cmp(&b.span));
    record.warnings.sort_by(|a, b| a.span.cmp(&b.span));
    let Record { span, remarks, warnings, .. } = &record;
    let gang = record.gangs.iter().find(|gang| gang.target == record.target());
    let gang = gang.context("the compiler gave no width")?;
    let explanation = Explanation { kernel: record.name(), span, gang, remarks, warnings };
    if json {
        return Ok(writeln!(out, "{}", serde_json::to_string_pretty(&explanation)?)?);
    }

    let noted = warnings.iter().flat_map(|warning| &warning.notes).map(|note| &note.span);
    let spans = remarks.iter().map(|it| &it.span).chain(warnings.iter().map(|it| &it.span));
    let files = spans.chain(noted).chain([span]).map(|span| span.file.as_str());
    let page = Page { sources: Sources::read(&record.folder, files), record: &record };
    let width = width(gang);
    let shown = warnings.iter().filter(|warning| warning.level != Level::Allow);
    let groups = [page.heading(gang, &width)]
        .into_iter()
        .chain(TOPICS.iter().filter_map(|&(topic, heading)| page.topic(topic, heading)))
        .chain(shown.clone().map(|warning| page.warning(warning)));
    for group in groups {
        writeln!(
            out,
            "{}\n",
            Renderer::styled().term_width(usize::from(u16::MAX)).render(&[group])
        )?;
    }
    Ok(match shown.count() {
        0 => writeln!(out, "No performance warnings."),
        1 => writeln!(out, "1 performance warning."),
        count => writeln!(out, "{count} performance warnings."),
    }?)
}

fn width(&Gang { lanes, parts, element_bits, .. }: &Gang) -> String {
    let each = format!("{} lanes of {element_bits} bits", lanes / parts);
    match parts {
        1 => format!("a gang is {lanes} lanes wide: one part in flight, {each}"),
        _ => format!("a gang is {lanes} lanes wide: {parts} parts in flight, each {each}"),
    }
}

struct Page<'r> {
    record: &'r Record,
    sources: Sources,
}

impl Page<'_> {
    fn heading<'p>(&'p self, gang: &Gang, width: &'p str) -> Group<'p> {
        let title = format!("`{}` on {}", self.record.name(), gang.target);
        let label = Label { span: &self.record.span, text: width, kind: AnnotationKind::Primary };
        Group::with_title(Severity::NOTE.with_name("kernel").primary_title(title))
            .elements(self.annotate(vec![label]))
            .element(Severity::NOTE.with_name("because").message(gang.reason.clone()))
    }

    fn topic<'p>(&'p self, topic: &str, heading: &'p str) -> Option<Group<'p>> {
        let remarks = self.record.remarks.iter().filter(|remark| remark.topic == topic);
        let (parameters, others): (Vec<_>, Vec<_>) = remarks.partition(|it| it.kind == "parameter");
        let labels = others.iter().map(|remark| Label {
            span: &remark.span,
            text: &remark.text,
            kind: AnnotationKind::Primary,
        });
        let footer = (!parameters.is_empty())
            .then(|| Severity::NOTE.message("a kernel's parameters are uniform"));
        let group = Group::with_title(Severity::NOTE.primary_title(heading));
        (!others.is_empty())
            .then(|| group.elements(self.annotate(labels.collect())).elements(footer))
    }

    fn warning<'p>(&'p self, warning: &'p Warning) -> Group<'p> {
        let severity =
            if warning.level == Level::Deny { Severity::ERROR } else { Severity::WARNING };
        let own = Label { span: &warning.span, text: "", kind: AnnotationKind::Primary };
        let notes = warning.notes.iter().map(|note| Label {
            span: &note.span,
            text: &note.text,
            kind: AnnotationKind::Context,
        });
        let is_everywhere = warning.targets.len() == self.record.gangs.len();
        let targets = (!is_everywhere).then(|| format!("only on {}", warning.targets.join(", ")));
        let denial = (warning.level == Level::Deny)
            .then(|| "the kernel denies this, so it does not build".to_owned());
        Group::with_title(severity.primary_title(&warning.text).id(&warning.kind))
            .elements(self.annotate([own].into_iter().chain(notes).collect()))
            .elements(targets.into_iter().chain(denial).map(|note| Severity::NOTE.message(note)))
            .element(Severity::HELP.message(&warning.help))
    }

    /// A snippet for each file, the kernel's first.
    fn annotate<'p>(&'p self, labels: Vec<Label<'p>>) -> Vec<Element<'p>> {
        let mut files: BTreeMap<_, Vec<Label>> = BTreeMap::new();
        for label in labels {
            let file = (label.span.file != self.record.span.file, label.span.file.as_str());
            files.entry(file).or_default().push(label);
        }
        let mut elements = Vec::new();
        for ((_, name), labels) in files {
            let (file, mut annotations) = (self.sources.file(name), Vec::new());
            for Label { span, text, kind } in labels {
                match file.and_then(|file| file.first_line_of(span)) {
                    Some(bytes) => annotations.push(kind.span(bytes).label(text)),
                    None => elements.extend([
                        Origin::path(name).line(span.line).char_column(span.column).into(),
                        Severity::NOTE.no_name().message(text).into(),
                    ]),
                }
            }
            if let Some(file) = file.filter(|_| !annotations.is_empty()) {
                elements
                    .push(Snippet::source(&file.text).path(name).annotations(annotations).into());
            }
        }
        elements
    }
}
