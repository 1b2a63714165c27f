//! `cargo spmd explain` runs passes on IR that no build has, so random kernels go through it too.

use std::thread;

use spmd_core::front::{compile_source, limits};
use spmd_core::isa::Isa;
use spmd_core::options::Target;
use spmd_core::report::{Study, Topic, Variables, Wording};
use spmd_fuzz::generate::{Feature, generate};

#[test]
fn random_kernels_are_explained() {
    let work = || (0..30).filter(|&seed| is_explained(seed)).count();
    let worker = thread::Builder::new().stack_size(limits::STACK_BYTES).spawn(work).unwrap();
    assert!(worker.join().unwrap() >= 20, "too many were refused");
}

/// Gives `false` for a kernel that the compiler refuses.
fn is_explained(seed: u64) -> bool {
    let source = generate(seed, &Feature::NEED_RUSTC).kernel_source();
    let Ok((module, options)) = compile_source(&source, "kernel") else { return false };
    let Ok(study) = Study::new(&module, Default::default(), &|_, _| {}) else { return false };
    let variables = Variables::of(&module, |span| Some(format!("v{}", span.index())));
    let outcome = study.lower(Isa::of(Target::Avx2).unwrap(), options.width, &|_, _| {});
    let remarks = outcome.remarks(&Wording { variables: &variables, messages: &[] });

    let has = |test: &dyn Fn(Topic, &str) -> bool| remarks.iter().any(|it| test(it.topic, it.kind));
    assert!(has(&|topic, _| topic == Topic::Value), "seed {seed} has no values");
    let has_gangs = study.prepared().has(|op| op.is_foreach());
    assert_eq!(has(&|_, kind| kind == "gangs"), has_gangs, "seed {seed}: {remarks:#?}");
    for warning in outcome.warnings() {
        assert!(warning.diagnostic.help.is_some(), "seed {seed}: {warning:?}");
    }
    true
}
