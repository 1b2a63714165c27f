//! Runs the programs of a range of seeds, and keeps the score.

use std::fmt::{self, Display};
use std::ops::Range;
use std::sync::Mutex;
use std::thread;

use anyhow::Result;

use crate::generate::{Feature, generate};
use crate::harness::{Depth, Fault, Outcome, Toolchain};
use crate::program::Program;

/// The programs that share one run of rustc.
const BATCH: usize = 20;

pub struct Campaign {
    pub seeds: Range<u64>,
    pub without: Vec<Feature>,
    pub jobs: usize,
    /// Whether to start no more batches once one has failed.
    pub stops_early: bool,
    pub depth: Depth,
}

#[derive(Default)]
pub struct Score {
    pub programs: u32,
    /// Those that took a liberty, and were refused for it.
    pub refused: u32,
    /// Those that panicked in more than half of their trials.
    pub mostly_panicking: u32,
    pub trials: u32,
    pub panics: u32,
    pub failures: Vec<(Program, Outcome)>,
}

impl Campaign {
    /// After each batch, `progress` sees the score and the batch's own failures.
    pub fn run(
        &self,
        toolchain: &Toolchain,
        progress: impl Fn(&Score, &[(Program, Outcome)]) + Sync,
    ) -> Result<Score> {
        let (seeds, score) = (Mutex::new(self.seeds.clone()), Mutex::new(Score::default()));
        let next_batch = || {
            let batch: Vec<u64> =
                seeds.lock().expect("no job panics").by_ref().take(BATCH).collect();
            let has_failed = !score.lock().expect("no job panics").failures.is_empty();
            (!(batch.is_empty() || self.stops_early && has_failed)).then_some(batch)
        };
        let work = || -> Result<()> {
            while let Some(batch) = next_batch() {
                let programs: Vec<_> =
                    batch.iter().map(|&seed| generate(seed, &self.without)).collect();
                let outcomes = toolchain
                    .judge(&programs.iter().map(Program::case).collect::<Vec<_>>(), self.depth)?;
                let mut score = score.lock().expect("no job panics");
                let earlier = score.failures.len();
                programs
                    .into_iter()
                    .zip(outcomes)
                    .for_each(|(program, outcome)| score.add(program, outcome));
                progress(&score, &score.failures[earlier..]);
            }
            Ok(())
        };
        thread::scope(|scope| {
            let jobs: Vec<_> = (0..self.jobs).map(|_| scope.spawn(work)).collect();
            jobs.into_iter().try_for_each(|job| job.join().expect("no job panics"))
        })?;
        Ok(score.into_inner().expect("no job panics"))
    }
}

impl Score {
    fn add(&mut self, program: Program, outcome: Outcome) {
        self.programs += 1;
        match &outcome {
            &Outcome::Agreed { trials, panics } => {
                self.trials += trials;
                self.panics += panics;
                self.mostly_panicking += u32::from(2 * panics > trials);
            }
            Outcome::Failed(Fault::Refused, errors) if are_excused(errors, &program.excuses) => {
                self.refused += 1;
            }
            Outcome::Failed(..) => self.failures.push((program, outcome)),
        }
    }
}

fn are_excused(errors: &str, excuses: &[&str]) -> bool {
    let is_headline = |line: &&str| line.starts_with("error") && !line.starts_with("error: note:");
    !excuses.is_empty()
        && errors
            .lines()
            .filter(is_headline)
            .all(|headline| excuses.iter().any(|words| headline.contains(words)))
}

impl Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let share = |part: u32, whole: u32| 100.0 * f64::from(part) / f64::from(whole.max(1));
        write!(
            f,
            "{} programs: {} failed, {:.1}% rightly refused, {:.1}% mostly panicking; {} trials: {:.1}% panicked",
            self.programs,
            self.failures.len(),
            share(self.refused, self.programs),
            share(self.mostly_panicking, self.programs),
            self.trials,
            share(self.panics, self.trials),
        )
    }
}
