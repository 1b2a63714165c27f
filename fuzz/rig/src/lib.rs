//! Runs a kernel and its plain form on the same inputs, and compares all that they leave.
#![cfg(unix)]

mod fenced;
pub mod plain;
mod source;
mod trial;

use std::io::{self, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

// For the programs, which find it beside the rig.
use half as _;
pub use source::{Draw, Source};
use spmd::Target;
pub use trial::Trial;

/// How many sets of inputs each case gets.
const TRIALS: u32 = 32;

/// A case takes milliseconds, so one that has used this much processor time is stuck.
const PATIENCE_SECONDS: libc::rlim_t = 20;

/// A deadlock uses no processor time. This is long enough for any load on the machine.
const DEADLOCK_SECONDS: u32 = 600;

/// Makes the arguments, calls the kernel and shows the trial its outputs.
pub type Driver = fn(&Trial);

pub struct Case {
    pub seed: u64,
    pub compiled: Driver,
    pub plain: Driver,
}

/// Runs the case whose position is the first argument, on the targets that the others name.
///
/// On standard error it tells how many trials there were and how many of them panicked, or else the
/// first difference, and then fails. A fault kills the process, which is why each case gets its own.
///
/// Standard input has to read the file that standard output writes, to show what a kernel prints.
pub fn main(cases: &[Case]) -> ExitCode {
    let mut args = std::env::args().skip(1);
    let position: usize = args.next().and_then(|arg| arg.parse().ok()).expect("a case's position");
    let targets: Vec<Target> = args.map(|name| name.parse().expect("a target's name")).collect();
    let limit = libc::rlimit { rlim_cur: PATIENCE_SECONDS, rlim_max: PATIENCE_SECONDS + 1 };
    // SAFETY: these only set timers, whose signals end the process.
    unsafe {
        libc::setrlimit(libc::RLIMIT_CPU, &limit);
        libc::alarm(DEADLOCK_SECONDS);
    }
    std::panic::set_hook(Box::new(|_| {}));
    let outcome: Result<Vec<bool>, String> = (0..TRIALS)
        .map(|number| compare(&cases[position], number, &targets, &mut io::stdin()))
        .collect();
    match outcome {
        Ok(panics) => {
            eprintln!("{TRIALS} {}", panics.into_iter().filter(|&panicked| panicked).count());
            ExitCode::SUCCESS
        }
        Err(difference) => {
            eprintln!("{difference}");
            ExitCode::FAILURE
        }
    }
}

/// The outputs by name, or the message of a panic.
type Ending = Result<Vec<(&'static str, String)>, String>;

/// Gives whether the trial panics.
fn compare(
    case: &Case,
    number: u32,
    targets: &[Target],
    printed: &mut dyn Read,
) -> Result<bool, String> {
    let expected = run(case.plain, &Trial::new(case.seed, number), printed);
    for &target in targets {
        let trial = Trial::new(case.seed, number);
        let found = spmd::with_target(target, || run(case.compiled, &trial, printed));
        let stray = trial.has_stray_write().then(|| "a write beside a slice".to_owned());
        if let Some(difference) = stray.or_else(|| difference(&expected, &found)) {
            return Err(format!("on {target}, in trial {number} ({trial}): {difference}"));
        }
    }
    Ok(expected.is_err())
}

fn run(driver: Driver, trial: &Trial, printed: &mut dyn Read) -> Ending {
    let outcome = catch_unwind(AssertUnwindSafe(|| driver(trial)));
    let text = io::read_to_string(printed).expect("what is printed can be read back");
    // The lines of different iterations may come in any order.
    let mut lines: Vec<&str> = text.lines().collect();
    lines.sort_unstable();
    trial.show("printed lines", &(lines.len(), lines));
    outcome.map(|()| trial.take_outputs()).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default().to_owned()
    })
}

/// After a panic the outputs are unspecified, and so is which iteration reports it.
fn difference(expected: &Ending, found: &Ending) -> Option<String> {
    match (expected, found) {
        (Err(_), Err(_)) => None,
        (Err(message), Ok(_)) => Some(format!("only plain Rust panics: {message}")),
        (Ok(_), Err(message)) => Some(format!("only the kernel panics: {message}")),
        (Ok(expected), Ok(found)) => {
            let ((name, expected), (_, found)) =
                expected.iter().zip(found).find(|(a, b)| a != b)?;
            let mut items = expected.split(", ").zip(found.split(", ")).enumerate();
            let (position, (expected, found)) = items.find(|(_, (a, b))| a != b)?;
            Some(format!("item {position} of `{name}` is {found} and should be {expected}"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(plain: Driver, compiled: Driver) -> Result<bool, String> {
        compare(&Case { seed: 1, compiled, plain }, 0, &[Target::Generic1], &mut io::empty())
    }

    #[test]
    fn the_sign_of_zero_counts_and_that_of_nan_does_not() {
        let zeros = outcome(|t| t.show("x", &[1.0, 0.0]), |t| t.show("x", &[1.0, -0.0]));
        assert!(zeros.unwrap_err().contains("item 1 of `x`"));
        assert_eq!(outcome(|t| t.show("x", &f32::NAN), |t| t.show("x", &-f32::NAN)), Ok(false));
    }

    #[test]
    fn printed_lines_count_but_not_their_order() {
        let ending = |text: &str| run(|_| {}, &Trial::new(1, 0), &mut text.as_bytes());
        assert_eq!(difference(&ending("a\nb\n"), &ending("b\na\n")), None);
        assert!(difference(&ending("a\nb\n"), &ending("a\nb\nb\n")).is_some());
    }

    #[test]
    fn a_panic_has_to_be_on_both_sides() {
        assert!(outcome(|_| panic!(), |_| {}).is_err());
        assert!(outcome(|_| {}, |_| panic!()).is_err());
        assert_eq!(outcome(|_| panic!("one"), |_| panic!("another")), Ok(true));
    }
}
