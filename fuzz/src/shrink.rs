//! Makes a failing program small, while it still fails in the same way.

use std::cmp::Reverse;
use std::collections::HashSet;

use anyhow::Result;

use crate::harness::{Depth, Fault, Outcome, Toolchain};
use crate::program::{Node, Program, Role, Scalar, Source, words};

/// The candidates that share one run of rustc.
const BATCH: usize = 8;

/// Gives the smallest program that it finds, and the outcome of that.
pub fn shrink(
    toolchain: &Toolchain,
    program: Program,
    outcome: Outcome,
) -> Result<(Program, Outcome)> {
    let checked = toolchain.judge(&[program.case()], Depth::Check)?;
    let depth = if symptom(&checked[0]) == symptom(&outcome) { Depth::Check } else { Depth::Run };
    shrink_by(program, outcome, |programs| {
        toolchain.judge(&programs.iter().map(Program::case).collect::<Vec<_>>(), depth)
    })
}

fn shrink_by(
    mut program: Program,
    mut outcome: Outcome,
    judge: impl Fn(&[Program]) -> Result<Vec<Outcome>>,
) -> Result<(Program, Outcome)> {
    let wanted = symptom(&outcome);
    // An edit that lost the fault once will almost surely lose it again.
    let mut useless = HashSet::new();
    loop {
        let (edits, candidates): (Vec<Edit>, Vec<Program>) = edits(&mut program)
            .into_iter()
            .filter(|edit| !useless.contains(&edit.summary))
            .filter_map(|edit| edit.apply(&program).map(|candidate| (edit, candidate)))
            .take(BATCH)
            .unzip();
        if edits.is_empty() {
            return Ok((program, outcome));
        }
        let mut best = None;
        for ((edit, candidate), found) in
            edits.into_iter().zip(&candidates).zip(judge(&candidates)?)
        {
            if symptom(&found) == wanted {
                best.get_or_insert((candidate.clone(), found));
            } else {
                useless.insert(edit.summary);
            }
        }
        if let Some(best) = best {
            (program, outcome) = best;
        }
    }
}

/// What has to stay the same: the kind of fault, and the first words of a compile error.
fn symptom(outcome: &Outcome) -> Option<(Fault, String)> {
    let Outcome::Failed(fault, details) = outcome else { return None };
    let headline = details.lines().next().unwrap_or_default().chars().filter(|c| c.is_alphabetic());
    let is_at_run_time = matches!(fault, Fault::Differed | Fault::Killed);
    Some((*fault, if is_at_run_time { String::new() } else { headline.take(60).collect() }))
}

struct Edit {
    /// Which root, and then which child at each step down.
    path: Vec<usize>,
    replacement: Node,
    /// The names whose declarations it drops.
    dropped: Vec<String>,
    /// The source before and after.
    summary: (String, String),
}

impl Edit {
    /// Gives nothing if the edit changes nothing, or leaves a name with no declaration.
    fn apply(&self, program: &Program) -> Option<Program> {
        let mut edited = program.clone();
        let root = edited.roots_mut().nth(self.path[0])?;
        let node =
            self.path[1..].iter().try_fold(root, |node, &step| node.children_mut().nth(step))?;
        *node = self.replacement.clone();
        let source = edited.source();
        let used = words(&source);
        let is_whole = self.dropped.iter().all(|name| !used.contains(name));
        (is_whole && source != program.source()).then_some(edited)
    }
}

/// Every edit that makes the source shorter, those that save the most first.
fn edits(program: &mut Program) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (position, root) in program.roots_mut().enumerate() {
        collect_edits(root, &mut vec![position], &mut edits);
    }
    edits.retain(|edit| edit.summary.1.len() < edit.summary.0.len());
    edits.sort_by_key(|edit| Reverse(edit.summary.0.len() - edit.summary.1.len()));
    edits
}

fn collect_edits(node: &Node, path: &mut Vec<usize>, edits: &mut Vec<Edit>) {
    for replacement in replacements(node) {
        let kept: HashSet<&str> = replacement.declarations().collect();
        let dropped = node.declarations().filter(|name| !kept.contains(name)).map(str::to_owned);
        let summary = (Source(node).to_string(), Source(&replacement).to_string());
        edits.push(Edit { path: path.clone(), dropped: dropped.collect(), summary, replacement });
    }
    for (position, child) in node.children().enumerate() {
        path.push(position);
        collect_edits(child, path, edits);
        path.pop();
    }
}

fn replacements(node: &Node) -> Vec<Node> {
    let nothing = Node::text(Role::Fixed, "");
    match &node.role {
        Role::Fixed => Vec::new(),
        Role::Block => vec![nothing],
        Role::Statement => [vec![nothing], nearest(node, &Role::Block)].concat(),
        Role::Expression(ty) => {
            let constant = |truth: bool| {
                let leaf = |scalar| match scalar {
                    Scalar::Bool => truth.to_string(),
                    _ => format!("{}{scalar}", u8::from(truth)),
                };
                Node::text(node.role.clone(), ty.spell(&leaf, None))
            };
            [vec![constant(true), constant(false)], nearest(node, &node.role)].concat()
        }
    }
}

/// The outermost nodes below this one that have the role.
fn nearest(node: &Node, role: &Role) -> Vec<Node> {
    let search =
        |child: &Node| if child.role == *role { vec![child.clone()] } else { nearest(child, role) };
    node.children().flat_map(search).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::generate::generate;

    #[test]
    fn it_keeps_the_fault_and_little_else() {
        let verdict = |program: &Program| match program.source().contains("rotate_left") {
            true => Outcome::Failed(Fault::Differed, String::new()),
            false => Outcome::Agreed { trials: 1, panics: 0 },
        };
        let is_large_and_fails =
            |p: &Program| p.source().len() > 4000 && symptom(&verdict(p)).is_some();
        let program = (0..).map(|seed| generate(seed, &[])).find(is_large_and_fails).unwrap();
        let judge = |programs: &[Program]| Ok(programs.iter().map(verdict).collect());
        let (small, _) = shrink_by(program.clone(), verdict(&program), judge).unwrap();
        assert!(small.source().contains("rotate_left"));
        assert!(small.source().len() < program.source().len() / 3, "{}", small.source());
    }
}
