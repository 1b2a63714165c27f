//! Works out what the tool wants to know of one kernel.

use std::path::PathBuf;

use super::stages::{Phase, Recorder, Stage};
use crate::analysis::Gang;
use crate::diagnostic::Diagnostic;
use crate::front::lower::Kernel;
use crate::ir::named_enum;
use crate::link::{Examination, Form, examine};
use crate::options::{KernelOptions, Platform, Target};
use crate::report::{Remark, Variables, Warning, Wording, merge_warnings};

named_enum! {
    pub enum Want {
        Sizes = "sizes",
        Remarks = "remarks",
        ScalarIr = "scalar-ir",
        VectorIr = "vector-ir",
        UnoptimisedLlvm = "unoptimised-llvm",
        Llvm = "llvm",
        Assembly = "assembly",
        Passes = "passes",
    }
}

#[derive(Default)]
pub struct Findings {
    pub gangs: Vec<(Target, Gang)>,
    pub library: Option<PathBuf>,
    /// The one that the remarks, the text and the stages are of.
    pub target: Option<Target>,
    pub remarks: Vec<Remark>,
    /// Those of every target.
    pub warnings: Vec<Warning>,
    pub text: Option<String>,
    pub stages: Vec<Stage>,
}

impl Findings {
    pub fn of(
        kernel: &Kernel,
        options: &KernelOptions,
        platform: &Platform,
        want: Want,
        preferred: &[String],
        variables: &Variables,
    ) -> Result<Findings, Vec<Diagnostic>> {
        let messages: Vec<&str> = kernel.messages.iter().map(|message| &*message.text).collect();
        let wording = Wording { variables, messages: &messages };
        examine(&kernel.module, options, platform, |exam| {
            Findings::make(exam, want, preferred, &wording)
        })
    }

    fn make(
        exam: &Examination,
        want: Want,
        preferred: &[String],
        wording: &Wording,
    ) -> Result<Findings, Vec<Diagnostic>> {
        let recorder = Recorder::new(want == Want::Passes);
        let (study, targets) = (exam.study(&recorder.observer(Phase::Scalar))?, exam.targets());
        let gangs = targets.iter().map(|&(isa, width)| (isa.target, study.gang(isa, width)));
        let mut findings = Findings { gangs: gangs.collect(), ..Findings::default() };
        if want == Want::Sizes {
            return Ok(Findings { library: Some(exam.library()?), ..findings });
        }

        let named = |name: &String| targets.iter().find(|(isa, _)| isa.target.name() == name);
        let &(isa, width) = preferred.iter().find_map(named).unwrap_or(&targets[0]);
        let outcome = study.lower(isa, width, &recorder.observer(Phase::Vector));
        let text = |form| Some(exam.text(isa, &outcome.lowered, form));
        findings.target = Some(isa.target);
        match want {
            Want::Sizes => {}
            Want::Remarks => {
                findings.remarks = outcome.remarks(wording);
                let others = targets.iter().filter(|(other, _)| *other != isa);
                let others =
                    others.flat_map(|&(isa, width)| study.lower(isa, width, &|_, _| {}).warnings());
                findings.warnings = merge_warnings(others.chain(outcome.warnings()));
            }
            Want::ScalarIr => findings.text = Some(study.prepared().to_string()),
            Want::VectorIr => findings.text = Some(outcome.lowered.module.to_string()),
            Want::UnoptimisedLlvm => findings.text = text(Form::UnoptimisedLlvm),
            Want::Llvm => findings.text = text(Form::Llvm),
            Want::Assembly => findings.text = text(Form::Assembly),
            Want::Passes => {
                let (llvm, assembly) = exam.trace(isa, &outcome.lowered);
                findings.stages = recorder.finish(&outcome.lowered.module, llvm, assembly);
            }
        }
        Ok(findings)
    }
}
