//! A panic's backtrace has the kernel, its helpers and their lines, by way of the debug information.

#![cfg(target_os = "linux")]

mod helpers;

use std::backtrace::Backtrace;
use std::cell::RefCell;
use std::panic::{UnwindSafe, catch_unwind, set_hook};

use helpers::outer;
use spmd::prelude::*;
use spmd::{Target, with_target};

#[spmd::kernel(targets = "sse2, avx2, neon")]
fn look_up(table: &[u32], keys: &[u32], out: &mut [u32]) {
    for i in foreach(0..keys.len()) {
        out[i] = outer(table, keys[i]); // look_up
    }
}

#[spmd::kernel(targets = "sse2, avx2, neon")]
fn buckets(xs: &mut [u32], count: u32) {
    for x in foreach(xs) {
        *x = geometry::bucket(*x, count); // buckets
    }
}

/// Has the same code as the kernel of its name above, and other lines.
mod twin {
    use spmd::prelude::*;

    #[spmd::kernel(targets = "sse2, avx2, neon")]
    pub fn buckets(xs: &mut [u32], count: u32) {
        for x in foreach(xs) {
            *x = geometry::bucket(*x, count); // twin
        }
    }
}

const FILES: [(&str, &str); 3] = [
    ("tests/backtraces/main.rs", include_str!("main.rs")),
    ("tests/backtraces/helpers.rs", include_str!("helpers.rs")),
    ("tests/geometry/src/lib.rs", include_str!("../geometry/src/lib.rs")),
];

/// The frames from the failed check out to the kernel, each as its name and the text of its line.
fn frames(call: impl FnOnce() + UnwindSafe) -> Vec<(String, &'static str)> {
    thread_local!(static TRACE: RefCell<String> = const { RefCell::new(String::new()) });
    set_hook(Box::new(|_| TRACE.set(Backtrace::force_capture().to_string())));
    let outcome = catch_unwind(call);
    drop(std::panic::take_hook());
    outcome.unwrap_err();

    let trace = TRACE.take();
    let lines: Vec<_> = trace.lines().skip_while(|line| !line.ends_with("__spmd_fail")).collect();
    let mut frames = Vec::new();
    for [name, place] in &lines.as_chunks().0[1..] {
        let (_, name) = name.split_once(": ").expect(&trace);
        let (place, text) = FILES
            .iter()
            .find_map(|(file, text)| Some((place.split_once(&format!("/{file}:"))?.1, text)))
            .expect(&trace);
        let line: usize = place.split(':').next().unwrap().parse().unwrap();
        frames.push((name.to_owned(), text.lines().nth(line - 1).unwrap()));
        if name.starts_with("spmd::") {
            break;
        }
    }
    frames
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "a release build has no debug information")]
fn frames_lead_through_helpers_in_other_files_and_crates() {
    let is_built = |target: &&Target| ["sse2", "avx2", "neon"].contains(&target.name());
    for &target in Target::available().iter().filter(is_built) {
        let check = |call: fn(), expected: &[(&str, &str)]| {
            let frames = frames(|| with_target(target, call));
            assert_eq!(frames.len(), expected.len(), "{frames:#?}");
            for ((name, line), (expected, end)) in frames.iter().zip(expected) {
                let expected = expected.replace("TARGET", target.name());
                assert!(*name == expected && line.ends_with(end), "{frames:#?}");
            }
        };
        check(
            || look_up(&[1; 9], &[5; 40], &mut [0; 40]),
            &[
                ("inner", "// inner"),
                ("outer", "// outer"),
                ("spmd::TARGET::look_up", "// look_up"),
            ],
        );
        let bucket = ("bucket", "x / STRETCH % count");
        check(|| buckets(&mut [1; 40], 0), &[bucket, ("spmd::TARGET::buckets", "// buckets")]);
        check(|| twin::buckets(&mut [1; 40], 0), &[bucket, ("spmd::TARGET::buckets", "// twin")]);
    }
}
