//! Many cases in one program.

use std::fs::{self, File};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;
use wait_timeout::ChildExt;

use super::{Case, Depth, Fault, Outcome, Toolchain, platform};

/// A batch takes seconds, so a compiler that is still at it by then is stuck.
const PATIENCE: Duration = Duration::from_secs(300);

const DIED: &str = "rustc died";

impl Toolchain {
    /// Gives the outcome of each case.
    pub fn judge(&self, cases: &[Case], depth: Depth) -> Result<Vec<Outcome>> {
        let folder = tempfile::tempdir()?;
        for (number, case) in cases.iter().enumerate() {
            fs::write(folder.path().join(compiled_file(number)), &case.source)?;
            fs::write(folder.path().join(plain_file(number)), case.plain_source())?;
        }
        let mut batch =
            Batch { toolchain: self, folder: folder.path(), cases, depth, outcomes: Vec::new() };
        batch.settle(&(0..cases.len()).collect::<Vec<_>>())?;
        batch.outcomes.sort_by_key(|(number, _)| *number);
        Ok(batch.outcomes.into_iter().map(|(_, outcome)| outcome).collect())
    }

    /// How the compiler breaks on these modules, if it does. Plain errors are fine.
    pub fn breakage<'a>(&self, sources: impl Iterator<Item = &'a str>) -> Result<Option<String>> {
        let (folder, mut main) = (tempfile::tempdir()?, "fn main() {}\n".to_owned());
        for (number, source) in sources.enumerate() {
            fs::write(folder.path().join(compiled_file(number)), source)?;
            main += &format!("mod compiled_{number};\n");
        }
        fs::write(folder.path().join("batch.rs"), main)?;
        let errors = self.compile(folder.path(), Depth::Check)?.unwrap_or_default();
        Ok(errors.into_iter().find(|error| is_internal(error)))
    }

    /// Compiles `batch.rs` in the folder. Gives the errors, if that fails.
    fn compile(&self, folder: &Path, depth: Depth) -> Result<Option<Vec<String>>> {
        let (log, mut rustc) = (folder.join("log"), self.rustc());
        rustc.current_dir(folder).args(["batch.rs", "--error-format=json"]);
        rustc.args((depth == Depth::Check).then_some("--emit=dep-info,metadata"));
        let mut child = rustc.stderr(File::create(&log)?).spawn().context("cannot start rustc")?;
        let Some(status) = child.wait_timeout(PATIENCE)? else {
            child.kill()?;
            child.wait()?;
            return Ok(Some(vec![format!("{DIED}: it did not finish")]));
        };
        let rendered = |line: &str| match serde_json::from_str::<Value>(line) {
            Ok(message) => message["rendered"].as_str().unwrap_or(line).to_owned(),
            Err(_) => line.to_owned(),
        };
        let log = fs::read_to_string(log)?;
        let death = (status.code() != Some(1)).then(|| format!("{DIED}: {status}"));
        Ok((!status.success()).then(|| log.lines().map(rendered).chain(death).collect()))
    }
}

fn is_internal(error: &str) -> bool {
    ["internal error in spmd", "macro panicked", "attribute panicked", DIED]
        .iter()
        .any(|words| error.contains(words))
}

fn compiled_file(number: usize) -> String {
    format!("compiled_{number}.rs")
}

fn plain_file(number: usize) -> String {
    format!("plain_{number}.rs")
}

struct Batch<'a> {
    toolchain: &'a Toolchain,
    folder: &'a Path,
    cases: &'a [Case],
    depth: Depth,
    outcomes: Vec<(usize, Outcome)>,
}

impl Batch<'_> {
    /// Finds the outcomes of these cases. Compiling again is cheap, as kernels are cached.
    fn settle(&mut self, numbers: &[usize]) -> Result<()> {
        if numbers.is_empty() {
            return Ok(());
        }
        fs::write(self.folder.join("batch.rs"), main_source(numbers))?;
        let Some(errors) = self.toolchain.compile(self.folder, self.depth)? else {
            for (position, &number) in numbers.iter().enumerate() {
                self.outcomes.push((number, self.run(position, &self.cases[number])?));
            }
            return Ok(());
        };
        let mut innocent = Vec::new();
        for &number in numbers {
            match blame(&errors, number) {
                Some(outcome) => self.outcomes.push((number, outcome)),
                None => innocent.push(number),
            }
        }
        match *innocent {
            _ if innocent.len() < numbers.len() => self.settle(&innocent),
            [number] => {
                self.outcomes
                    .push((number, Outcome::Failed(Fault::CompilerBroke, errors.join("\n"))));
                Ok(())
            }
            _ => innocent.chunks(innocent.len().div_ceil(2)).try_for_each(|half| self.settle(half)),
        }
    }

    fn run(&self, position: usize, case: &Case) -> Result<Outcome> {
        if self.depth == Depth::Check {
            return Ok(Outcome::Agreed { trials: 0, panics: 0 });
        }
        let printed = self.folder.join("printed");
        let output = platform::command(&self.folder.join("batch"))
            .arg(position.to_string())
            .args(case.targets.iter().map(|target| target.name()))
            .stdout(File::create(&printed)?)
            .stdin(File::open(&printed)?)
            .output()?;
        let report = String::from_utf8_lossy(&output.stderr);
        Ok(match output.status.code() {
            Some(0) => {
                let (trials, panics) =
                    report.trim().split_once(' ').context("the rig gives counts")?;
                Outcome::Agreed { trials: trials.parse()?, panics: panics.parse()? }
            }
            Some(_) => Outcome::Failed(Fault::Differed, report.into_owned()),
            None => Outcome::Failed(Fault::Killed, output.status.to_string()),
        })
    }
}

/// The outcome of a case, if errors point into it.
fn blame(errors: &[String], number: usize) -> Option<Outcome> {
    let errors_in = |file: String| {
        let own = errors.iter().filter(|error| error.contains(&file));
        Some(own.cloned().collect::<String>()).filter(|text| !text.is_empty())
    };
    if let Some(text) = errors_in(plain_file(number)) {
        return Some(Outcome::Failed(Fault::NotRust, text));
    }
    let text = errors_in(compiled_file(number))?;
    Some(Outcome::Failed(
        if is_internal(&text) { Fault::CompilerBroke } else { Fault::Refused },
        text,
    ))
}

fn main_source(numbers: &[usize]) -> String {
    let (mut modules, mut cases) = (String::new(), String::new());
    for n in numbers {
        modules += &format!("mod compiled_{n};\nmod plain_{n};\n");
        cases += &format!(
            "spmd_rig::Case {{ seed: plain_{n}::SEED, compiled: compiled_{n}::drive, plain: plain_{n}::drive }},\n"
        );
    }
    format!("{modules}fn main() -> std::process::ExitCode {{ spmd_rig::main(&[\n{cases}]) }}\n")
}
