//! The text form and the verifier, and passes on small texts.

use spmd_core::ir::{Function, parse, verify};
use spmd_core::transform::{apply_ranges, build_ssa, simplify};

use crate::harness::{compile, kernel};

fn module(signature: &str, body: &str) -> String {
    format!("module i64 @0 [] fn @0 \"f\" ^0 -> {signature} {{ {body} }}")
}

/// The operations that are left after `pass` and simplification.
fn after(pass: fn(&mut Function), signature: &str, body: &str) -> Vec<String> {
    let mut module = parse(&module(signature, body)).expect("it parses");
    verify(&module).expect("it is valid before");
    pass(&mut module.functions[module.entry]);
    simplify(&mut module.functions[module.entry], &[]);
    verify(&module).expect("it is valid after");
    let mut ops = Vec::new();
    module.functions[module.entry].body.walk(&mut |inst| ops.push(inst.op.to_string()));
    ops
}

#[test]
fn the_text_form_reads_back() {
    let table = "const T: [u8; 5] = [3, 1, 4, 1, 5];";
    let body = "let mut x = a[n - 1 - i]; while x > 1.0 { x /= T[at[i] as usize] as f32; } out[at[i] as usize] = x;";
    let source = format!("{table} {}", kernel("a: &[f32], at: &[u32], out: &mut [f32]", body));
    let text = compile(&source.replace("kernel]", "kernel(float = \"fast\")]")).module.to_string();
    let again = parse(&text).expect("it parses");
    verify(&again).expect("it is valid");
    assert_eq!(again.to_string(), text);
}

#[test]
fn the_verifier_names_what_is_broken() {
    let cases = [
        ("(%0: i32) %1: i64 = add %0 %0 leave ^0 %0", "is ill-formed"),
        (
            "(%0: i32) scope ^1 { %1: i32 = not %0 leave ^1 } leave ^0 %1",
            "%1 is used where it is not defined",
        ),
        ("(%0: i32) %0: i32 = const 1 leave ^0 %0", "%0 is defined twice"),
        ("(%0: i32) scope ^1 { repeat ^1 } leave ^0 %0", "cannot be taken here"),
        ("(%0: f32) leave ^0 %0", "cannot be taken here"),
    ];
    for (body, expected) in cases {
        let problem = verify(&parse(&module("[i32]", body)).expect("it parses")).expect_err(body);
        assert!(problem.contains(expected), "{problem}");
    }
}

#[test]
fn a_variable_set_in_one_arm_becomes_a_select() {
    let body = "(%0: bool, %1: i32, %2: i32) set $0 %1
        if ^1 %0 { set $0 %2 leave ^1 } { leave ^1 }
        %3: i32 = get $0 leave ^0 %3";
    assert_eq!(after(build_ssa, "[i32] $0: i32", body), ["select"]);
}

#[test]
fn a_repeated_check_is_made_once() {
    let body = "(%0: i64, %1: i64) %2: bool = ult %0 %1 check !0 %2 %3: bool = ule %1 %0 %4: bool = not %3 check !1 %4 leave ^0";
    assert_eq!(after(|_| {}, "[]", body), ["ult", "check !0"]);
}

#[test]
fn ranges_remove_only_the_checks_that_cannot_fail() {
    let body = |limit: u32| {
        format!(
            "(%0: i8) %1: i64 = zext %0 %2: i64 = const {limit} %3: bool = ult %1 %2 check !0 %3 leave ^0"
        )
    };
    assert!(after(apply_ranges, "[]", &body(256)).is_empty());
    assert!(after(apply_ranges, "[]", &body(255)).contains(&"check !0".to_owned()));
}
