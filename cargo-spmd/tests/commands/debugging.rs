//! What a plain `cargo build` gives for debugging: line tables, and the words of `SPMD_DEBUG`.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::user::{Output, User, assert_has, assert_lacks, manifest, run, target_folder};

const PROGRAM: &str = r#"use spmd::prelude::*;

#[spmd::kernel(targets = "sse2")]
fn halve(xs: &[u8], out: &mut [u8]) {
    for i in foreach(0..xs.len()) {
        out[i] = (xs[i] as u32 / 2) as u8;
    }
}

fn main() {
    halve(&[4; 100], &mut [0; 50]);
}
"#;

fn user() -> User {
    User::new(&[("Cargo.toml", &manifest("halves", "")), ("src/main.rs", PROGRAM)])
}

/// What the program says as it panics, after this command has built it.
fn backtrace(user: &User, arguments: &str) -> String {
    let built = user.cargo(arguments);
    assert!(built.succeeded, "{}", built.stderr);
    let mut program = Command::new(target_folder().join("debug/halves"));
    let trace = run(program.env("RUST_BACKTRACE", "1").env_remove("SPMD_TARGET")).stderr;
    let (_, after) = trace.split_once("spmd::sse2::halve\n").expect(&trace);
    after.lines().next().unwrap().to_owned()
}

#[test]
fn lines_follow_an_edit_the_profile_and_a_remapped_path() {
    let user = user();
    assert_has(&backtrace(&user, "build"), &["/src/main.rs:6:"]);
    user.write("src/main.rs", &format!("\n\n\n{PROGRAM}"));
    assert_has(&backtrace(&user, "build"), &["/src/main.rs:9:"]);

    let folder = user.folder.path().canonicalize().unwrap();
    let remapped = format!("rustc -- --remap-path-prefix {}=/elsewhere", folder.display());
    assert_has(&backtrace(&user, &remapped), &["at /elsewhere/src/main.rs:9:"]);
    let bytes = fs::read(target_folder().join("debug/halves")).unwrap();
    assert!(!String::from_utf8_lossy(&bytes).contains(folder.to_str().unwrap()));

    assert_lacks(&backtrace(&user, "rustc -- -C debuginfo=0"), &["main.rs"]);
}

fn build(user: &User, words: &str) -> Output {
    run(user.command("build").env("SPMD_DEBUG", words))
}

/// The folder that a build says it dumps to, and the files there, less their numbers.
fn dump(user: &User, words: &str) -> (PathBuf, BTreeSet<String>) {
    let Output { succeeded, stderr, .. } = build(user, words);
    assert!(succeeded, "{stderr}");
    let folder = stderr.lines().find_map(|line| line.strip_prefix("spmd: dumping `halve` to "));
    let folder = PathBuf::from(folder.expect(&stderr));
    let names = folder.read_dir().unwrap().map(|entry| {
        let name = entry.unwrap().file_name().into_string().unwrap();
        name.split('.').filter(|part| part.parse::<u32>().is_err()).collect::<Vec<_>>().join(".")
    });
    let names = names.collect();
    (folder, names)
}

#[test]
fn each_change_of_spmd_debug_compiles_the_kernel_again() {
    let user = user();
    let (folder, all) = dump(&user, "validate,dump");
    for file in
        ["scalar.front_end.ir", "scalar.narrow.ir", "sse2.vectorise.ir", "sse2.ll", "sse2.s"]
    {
        assert!(all.contains(file), "there is no {file} in {all:?}");
    }
    let assembly = fs::read_to_string(folder.join("sse2.s")).unwrap();
    assert_has(&assembly, &["src/main.rs", ".loc\t1 6 "]);

    // The cache does not stand in for a dump that is gone.
    fs::remove_dir_all(&folder).unwrap();
    user.write("src/main.rs", PROGRAM);
    assert_eq!(dump(&user, "validate,dump"), (folder.clone(), all));

    let (other, fewer) = dump(&user, "dump, no-narrow,no-hoist-checks");
    assert!(other != folder && fewer.contains("sse2.s"));
    assert!(!fewer.contains("scalar.narrow.ir") && !fewer.contains("scalar.hoist_checks.ir"));

    let mistyped = build(&user, "no-narow");
    assert!(!mistyped.succeeded);
    assert_has(&mistyped.stderr, &["SPMD_DEBUG: unknown word `no-narow`", "narrow"]);

    let plain = build(&user, "");
    assert!(plain.succeeded && plain.stderr.contains("Compiling halves"), "{}", plain.stderr);
    assert_lacks(&plain.stderr, &["dumping"]);
}
