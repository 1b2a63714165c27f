//! The text of a kernel after each pass.

use std::cell::RefCell;

use crate::ir::{Module, named_enum};

named_enum! {
    pub enum Phase {
        Scalar = "scalar",
        Vector = "vector",
        Llvm = "llvm",
        Machine = "machine",
    }
}

pub struct Stage {
    pub phase: Phase,
    pub pass: String,
    /// `None` if the pass changed nothing.
    pub text: Option<String>,
}

/// The name and the text of each function.
type Functions = Vec<(String, String)>;

pub struct Recorder {
    is_on: bool,
    seen: RefCell<Vec<(Phase, String, Functions)>>,
}

impl Recorder {
    pub fn new(is_on: bool) -> Recorder {
        Recorder { is_on, seen: RefCell::default() }
    }

    pub fn observer(&self, phase: Phase) -> impl Fn(&str, &Module) {
        move |pass, module| {
            if self.is_on {
                // Passes renumber functions, but the kernel itself is always to come first.
                let mut functions: Vec<_> = module.functions.iter_enumerated().collect();
                functions.sort_by_key(|&(id, _)| id != module.entry);
                let texts = functions
                    .into_iter()
                    .map(|(id, it)| (it.name.clone(), format!("fn {id} {it}")));
                self.seen.borrow_mut().push((phase, pass.to_owned(), texts.collect()));
            }
        }
    }

    /// Of the kernel's helpers, shows those that are still called in `last`. The others appear
    /// where they are inlined.
    pub fn finish(
        &self,
        last: &Module,
        llvm: Vec<(String, String)>,
        assembly: String,
    ) -> Vec<Stage> {
        let is_shown =
            |name: &String| last.functions.iter().any(|it| it.name == *name && !it.is_cold);
        let ours = self.seen.take().into_iter().map(|(phase, pass, functions)| {
            let shown = functions.into_iter().filter(|(name, _)| is_shown(name));
            (phase, pass, shown.map(|(_, text)| text).collect())
        });
        let llvm = llvm.into_iter().map(|(pass, text)| (Phase::Llvm, pass, text));
        let all = ours.chain(llvm).chain([(Phase::Machine, "assembly".to_owned(), assembly)]);
        let mut before = String::new();
        let stages = all.map(|(phase, pass, text): (_, _, String)| {
            let has_changed = text != before;
            before = text;
            Stage { phase, pass, text: has_changed.then(|| before.clone()) }
        });
        stages.collect()
    }
}
