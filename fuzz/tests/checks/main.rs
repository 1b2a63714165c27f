//! The short forms of the campaigns, the faults that they have found, and the compiler's limits.
#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

mod limits;
mod passes;
mod reports;
mod stack;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use spmd_fuzz::campaign::Campaign;
use spmd_fuzz::harness::{Case, Depth, Outcome, Profile, Toolchain};
use spmd_fuzz::mutate;

const QUICK_SEEDS: Range<u64> = 0..100;

static TOOLCHAIN: LazyLock<Toolchain> = LazyLock::new(|| {
    let toolchain = Toolchain::build(Profile::Dev, "validate").unwrap();
    toolchain.forget_kernels().unwrap();
    toolchain
});

#[test]
fn random_kernels_agree_with_plain_rust() {
    let campaign = Campaign {
        seeds: QUICK_SEEDS,
        without: Vec::new(),
        jobs: 2,
        stops_early: true,
        depth: Depth::Run,
    };
    let score = campaign.run(&TOOLCHAIN, |_, _| {}).unwrap();
    println!("{score}");
    let failures = score
        .failures
        .iter()
        .map(|(program, outcome)| format!("seed {}: {outcome}\n", program.seed));
    assert!(score.failures.is_empty(), "{}", failures.collect::<String>());
    // A generator whose programs are refused, or panic at once, would pass while testing nothing.
    assert!(score.refused * 10 < score.programs && score.panics * 5 < score.trials, "{score}");
}

#[test]
fn past_faults_stay_fixed() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("regressions");
    let files: Vec<PathBuf> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    let cases: Vec<Case> =
        files.iter().map(|file| Case::everywhere(fs::read_to_string(file).unwrap())).collect();
    let mut outcomes =
        files.iter().zip(TOOLCHAIN.judge(&cases, Depth::Run).unwrap()).collect::<Vec<_>>();
    outcomes.retain(
        |(_, outcome)| !matches!(outcome, Outcome::Agreed { trials, panics } if panics < trials),
    );
    let failures: String =
        outcomes.iter().map(|(file, outcome)| format!("{}: {outcome}\n", file.display())).collect();
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn damaged_source_gets_diagnostics() {
    let score = mutate::campaign(&TOOLCHAIN, 0..60).unwrap();
    assert_eq!(score.failures, []);
    assert!(score.refused_after_parsing > score.unparsable, "{score}");
}
