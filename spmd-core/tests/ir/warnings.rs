//! Which code draws a performance warning, and which does not.

use spmd_core::front::compile_source;
use spmd_core::isa::Isa;
use spmd_core::options::{Optimisations, Target};
use spmd_core::report::Study;

use crate::harness::kernel;

/// Each warning as its name and its message.
fn warnings_on(source: &str, target: Target) -> Vec<String> {
    let (module, options) = compile_source(source, "k").expect("the front end takes it");
    let study = Study::new(&module, Optimisations::default(), &|_, _| {}).expect("it is allowed");
    let outcome = study.lower(Isa::of(target).expect("it is compiled"), options.width, &|_, _| {});
    let warnings = outcome.warnings().into_iter();
    warnings
        .map(|warning| format!("{}: {}", warning.lint.name(), warning.diagnostic.message))
        .collect()
}

/// The same holds with and without instructions for gathers.
#[track_caller]
fn warns(source: &str, expected: &[&str]) {
    for target in [Target::Avx2, Target::Avx512Icl] {
        warns_on(source, target, expected);
    }
}

#[track_caller]
fn warns_on(source: &str, target: Target, expected: &[&str]) {
    let found = warnings_on(source, target);
    let is_found = |words: &&str| found.iter().any(|warning| warning.contains(words));
    assert!(found.len() == expected.len() && expected.iter().all(is_found), "{target}: {found:#?}");
}

const SLICES: &str = "a: &[f32], at: &[u32], w: usize, out: &mut [f32]";

#[test]
fn a_gather_says_why() {
    warns(&kernel(SLICES, "out[i] = a[at[i] as usize];"), &["gather: its index depends on data"]);
    warns(&kernel(SLICES, "out[i] = a[i * w];"), &["gather: its index does not rise"]);
    warns(&kernel(SLICES, "out[i] = a[i * 20];"), &["gather: its lanes are 80 bytes apart"]);
    let body = "let row = [a[i], a[i] * 2.0, a[i] * 3.0, 0.0]; out[i] = row[at[i] as usize];";
    warns(&kernel(SLICES, body), &["gather: lanes index this array differently"]);
    let table = "const T: [f32; 4096] = [1.5; 4096];".to_owned();
    warns(&(table + &kernel(SLICES, "out[i] = T[at[i] as usize];")), &["gather: the table"]);
}

#[test]
fn an_access_that_became_whole_vectors_says_nothing() {
    for body in [
        "out[i] = a[i] + a[w] + a[n - i];",
        "out[i] = a[3 * i] + a[3 * i + 2];",
        "out[2 * i] = a[i]; out[2 * i + 1] = a[i];",
        "out[i] = a[i / 2];",
        "if a[i] > 0.0 { out[i] = a[(i as u32).wrapping_add(at[0]) as usize]; }",
        "const T: [f32; 4] = [1.0, 2.0, 4.0, 3.0]; out[i] = T[at[i] as usize & 3];",
        "out[i] = a[i].sin() + a[i].powf(1.5) + a[i].ln() + a[i] % 3.0;",
        "let _ = a[at[i] as usize];",
    ] {
        warns(&kernel(SLICES, body), &[]);
    }
}

#[test]
fn what_the_compiler_scatters_on_purpose_says_nothing() {
    let steps = "let mut x = a[AT]; while x < 100.0 { x = x * x + 1.5; } out[AT] = x;";
    warns(&kernel(SLICES, &steps.replace("AT", "i")), &[]);
    let grid = |body: &str| {
        format!(
            "#[spmd::kernel] fn k(n: usize, {SLICES}) {{ for (y, c) in foreach_tiled((0..n, 0..w)) {{ {body} }} }}"
        )
    };
    warns(&grid(&steps.replace("AT", "y * w + c")), &[]);
    warns(&grid("out[y * w + c] = a[at[c] as usize];"), &["gather: its index depends on data"]);
}

#[test]
fn a_scatter_warns_and_a_compaction_does_not() {
    warns(&kernel(SLICES, "out[at[i] as usize] = a[i];"), &["scatter: its index depends on data"]);
    let filter = "#[spmd::kernel] fn k(a: &[T], out: &mut [T]) -> usize {
        let mut n = 0;
        for &x in foreach(a) { if x > 7 { out[n] = x; n += 1; } }
        n
    }";
    for target in [Target::Sse2, Target::Avx2, Target::Avx512Icl] {
        warns_on(&filter.replace('T', "u32"), target, &[]);
    }
    warns_on(&filter.replace('T', "u8"), Target::Avx512Icl, &[]);
    warns_on(&filter.replace('T', "u8"), Target::Avx2, &["lane_by_lane: lanes take turns to pack"]);
}

#[test]
fn lanes_that_take_turns_warn() {
    warns(
        &kernel(SLICES, "out[at[i] as usize] += a[i];"),
        &["lane_by_lane: lanes take turns to update"],
    );
    warns(
        &kernel(SLICES, r#"println!("{}", a[i]);"#),
        &["lane_by_lane: lanes take turns to print"],
    );
    let atomics = "use std::sync::atomic::{AtomicU32, Ordering};".to_owned();
    let with = |body| atomics.clone() + &kernel("at: &[u32], total: &AtomicU32", body);
    warns(&with("total.fetch_max(at[i], Ordering::Relaxed);"), &["at this atomic operation"]);
    warns(&with("total.fetch_add(at[i], Ordering::Relaxed);"), &[]);

    let fused = kernel("a: &mut [f64]", "a[i] = a[i].mul_add(3.0, 1.0).exp();");
    warns_on(&fused, Target::Sse4, &["lane_by_lane: each lane calls `fma`"]);
    warns(&fused, &[]);

    let bytes = |body| kernel("a: &[u8], out: &mut [u8]", body);
    let masked = bytes("if a[i] > 9 { out[i] = a[i]; }");
    warns_on(&masked, Target::Avx2, &[]);
    let in_tasks = "#[spmd::kernel] fn k(n: usize, a: &[u8], out: &mut [u8]) {
        for row in launch(0..n) {
            for i in foreach(row * 512..row * 512 + 512) { if a[i] > 9 { out[i] = a[i]; } }
        }
    }";
    warns_on(in_tasks, Target::Avx2, &["lane_by_lane: lanes take turns to store"]);
    warns_on(in_tasks, Target::Avx512Skx, &[]);
    warns(&bytes("out[i] = if a[i] > 9 { a[i] } else { out[i] };"), &[]);
}

#[test]
fn a_check_of_addresses_warns_unless_the_user_vouches() {
    let source = kernel(SLICES, "out[i] += out[at[i] as usize];");
    warns(&source, &["dependence_check: each gang checks", "gather"]);
    warns(&source.replace("foreach", "foreach_independent"), &["gather"]);
    warns(&kernel(SLICES, "out[i] += out[i + w];"), &[]);
}

#[test]
fn only_a_divisor_that_varies_warns() {
    let divide = |body| kernel("a: &[u32], by: u32, out: &mut [u32]", body);
    warns(&divide("out[i] = by / a[i];"), &["varying_divisor"]);
    warns(&divide("out[i] = a[i] / by + a[i] % 7;"), &[]);
}

#[test]
fn a_nested_foreach_warns_unless_it_is_unrolled() {
    let nested = |count| {
        let body = format!(
            "let mut s = 0.0; for j in foreach(0..{count}) {{ s += a[j * w + i]; }} out[i] = s;"
        );
        kernel(SLICES, &body)
    };
    warns(&nested("w"), &["nested_foreach"]);
    warns(&nested("3"), &[]);
}
