//! Performance warnings in a plain build.

use crate::user::{User, assert_has, assert_lacks, manifest, run};

/// Line 6 has a gather, line 7 a varying divisor, and line 8 a scatter on one of the targets.
fn source(options: &str) -> String {
    format!(
        "use spmd::prelude::*;

#[spmd::kernel(targets = \"sse4, avx2\", {options})]
pub fn pick(table: &[u32], at: &[u32], out: &mut [u32; 512]) {{
    for i in foreach(0..at.len()) {{
        let entry = table[at[i] as usize];
        let share = table[2 * i] / entry;
        out[2 * i] = share;
    }}
}}"
    )
}

#[test]
fn a_build_warns_only_when_asked() {
    let user = User::with_library(&source("allow(varying_divisor)"));
    assert_eq!(user.cargo("build --quiet").stderr, "");
    // The second time, the kernel's code comes from the cache.
    for _ in 0..2 {
        user.write("src/lib.rs", &source("allow(varying_divisor)"));
        let asked = run(user.command("build --quiet").env("SPMD_DEBUG", "perfwarn"));
        assert!(asked.succeeded, "{}", asked.stderr);
        assert_has(
            &asked.stderr,
            &["this load is a gather", "help: put the data", "--> src/lib.rs:6:21"],
        );
        assert_has(
            &asked.stderr,
            &["this store is a scatter", "note: only on sse4", "--> src/lib.rs:8:9"],
        );
        assert_lacks(&asked.stderr, &["divisor", "src/lib.rs:7"]);
    }
}

#[test]
fn what_is_denied_is_an_error_that_the_tool_can_still_explain() {
    let user = User::with_library(&source(""));
    assert!(user.cargo("build").succeeded);
    user.write("src/lib.rs", &source("deny(gather, nested_foreach)"));
    for command in ["build", "check"] {
        let denied = user.cargo(command);
        assert!(!denied.succeeded);
        assert_has(
            &denied.stderr,
            &["error: this load is a gather", "the kernel denies `gather`", "src/lib.rs:6:21"],
        );
        assert_lacks(&denied.stderr, &["scatter", "divisor", "src/lib.rs:7"]);
    }
    let explained = user.spmd("explain pick");
    assert_has(
        &explained,
        &["error[gather]", "warning[varying_divisor]", "warning[scatter]", "only on sse4"],
    );
    assert_lacks(&user.spmd("explain pick --isa avx2"), &["warning[scatter]"]);
    assert!(!user.cargo("check").succeeded, "the tool's own check must not pass for the user's");

    user.write("src/lib.rs", &source("deny(all), allow(gather, scatter)"));
    let denied = user.cargo("check").stderr;
    assert_has(&denied, &["error: this divisor varies by lane", "1 previous error"]);
    user.write("src/lib.rs", &source("deny(gahter)"));
    assert_has(&user.cargo("check").stderr, &["unknown warning; they are gather, scatter"]);
}

#[test]
fn a_warning_in_another_crates_helper_names_the_call_that_is_slow() {
    let helper = "#[spmd::function]\npub fn get(a: &[u32], at: usize) -> u32 {\n    a[at]\n}";
    let kernel = "use parts::get;
#[spmd::kernel(targets = \"avx2\", deny(gather))]
pub fn twice(a: &[u32], out: &mut [u32]) {
    for i in spmd::prelude::foreach(0..out.len()) {
        let first = get(a, i);
        out[i] = get(a, first as usize);
    }
}";
    let user = User::new(&[
        ("Cargo.toml", &manifest("demo", "parts.path = 'parts'")),
        ("src/lib.rs", kernel),
        ("parts/Cargo.toml", &manifest("parts", "")),
        ("parts/src/lib.rs", helper),
    ]);
    let denied = user.cargo("check").stderr;
    assert_has(
        &denied,
        &["this load is a gather", "note: in this call of `get`", "src/lib.rs:6:18"],
    );
    assert_lacks(&denied, &["src/lib.rs:5"]);
    let explained = user.spmd("explain twice");
    assert_has(&explained, &["parts/src/lib.rs:3:5", "contiguous load", "- in this call of `get`"]);
}
