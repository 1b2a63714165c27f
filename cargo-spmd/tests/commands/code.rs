//! `ir`, `llvm`, `asm` and `passes`.

use std::fs;

use crate::user::{User, assert_has, assert_lacks, manifest};

const KERNELS: &str = r#"use spmd::prelude::*;

#[spmd::function]
fn root(x: f32) -> f32 {
    x.sqrt() // of a square
}

#[spmd::kernel(targets = "sse2, avx2", width = 8)]
pub fn norms(xs: &[f32], out: &mut [f32]) {
    for (x, out) in foreach(xs.iter().zip(out)) {
        let square = x * x;
        *out = root(square);
    }
}

#[spmd::kernel(targets = "avx2")]
pub fn another(xs: &mut [u32]) {
    for x in foreach(xs) {
        *x ^= 1;
    }
}
"#;

/// A file name may hold what means something to an assembler, to JSON or to a browser.
const FILE: &str = r#"<img src=é>&".rs"#;

fn user() -> User {
    let library = format!("#[path = {FILE:?}] pub mod kernels;");
    User::new(&[
        ("Cargo.toml", &manifest("demo", "")),
        ("src/lib.rs", &library),
        (&format!("src/{FILE}"), KERNELS),
    ])
}

#[test]
fn ir_and_llvm_show_one_kernel_for_one_target() {
    let user = user();
    let (wide, narrow) = (user.spmd("ir norms --isa avx2"), user.spmd("ir norms --isa sse2"));
    assert_has(&wide, &["\"norms\"", "f32x8 = sqrt"]);
    assert_has(&narrow, &["f32x4 = sqrt"]);
    assert_lacks(&wide, &["another", "f32x4"]);
    assert_has(&user.spmd("ir norms --scalar"), &["repeatable", "f32 = sqrt"]);

    let optimised = user.spmd("llvm norms --isa avx2");
    assert_has(&optimised, &["define ", "@llvm.sqrt.v8f32"]);
    let unoptimised = user.spmd("llvm norms --isa avx2 --unoptimised");
    assert_has(&unoptimised, &["@llvm.sqrt.v8f32"]);
    assert_ne!(optimised, unoptimised);
}

#[test]
fn asm_puts_each_instruction_under_its_source_line() {
    let assembly = user().spmd("asm norms --isa avx2");
    let source_of = |instruction: &str| {
        let before = &assembly[..assembly.find(instruction).expect(&assembly)];
        before.lines().rfind(|line| line.starts_with("# src/")).expect(&assembly).to_owned()
    };
    assert_eq!(source_of("vmulps"), format!("# src/{FILE}:11  let square = x * x;"));
    assert_eq!(source_of("vsqrtps"), format!("# src/{FILE}:5  x.sqrt() // of a square"));
    assert_has(&assembly, &["%ymm"]);
    assert_lacks(&assembly, &[".loc", ".cfi_", ".debug_", "another"]);
}

#[test]
fn passes_writes_a_page_that_needs_nothing_else() {
    let user = user();
    assert_has(&user.spmd("passes norms --isa avx2 --html page.html"), &["Wrote page.html"]);
    let page = fs::read_to_string(user.folder.path().join("page.html")).unwrap();
    let changed: Vec<&str> =
        page.split(" open><summary>").skip(1).map(|rest| rest.split(' ').next().unwrap()).collect();
    let position = |pass| changed.iter().position(|name| name.starts_with(pass)).expect(pass);
    let in_order = [
        "front_end",
        "inline",
        "lower_to_lockstep",
        "vectorise",
        "input",
        "instcombine",
        "assembly",
    ];
    assert!(in_order.map(position).is_sorted(), "{changed:?}");
    assert!(!changed.contains(&"serialise_nested"), "{changed:?}");
    assert_has(&page, &["changed nothing</summary>serialise_nested"]);

    assert_has(&page, &[r#"<td class="removed">"#, r#"<td class="added">"#, "<mark>"]);
    assert_has(&page, &["&lt;img src=é&gt;&amp;&quot;.rs", "&lt;8 x float&gt;"]);
    assert_lacks(&page, &["<img", "<8 x", "<script", "<link", "url(", "another"]);
}
