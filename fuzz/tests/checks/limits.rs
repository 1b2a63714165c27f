//! Just within each limit a kernel compiles, and past it, however far, it gets a plain error.

use spmd_core::front::limits::{MAX_CHAIN, MAX_NESTING};
use spmd_fuzz::check::{Answer, check};
use spmd_fuzz::growth::Shape;

fn kernel(items: &str, body: &str) -> String {
    format!(
        "use spmd::prelude::*;
        {items}
        #[spmd::kernel]
        fn kernel(out: &mut [u32]) {{
            for i in foreach(0..out.len()) {{ let mut x = out[i]; {body} out[i] = x; }}
        }}"
    )
}

#[track_caller]
fn assert_accepted(source: &str) {
    assert_eq!(check(source), Answer::Accepted);
}

#[track_caller]
fn assert_refused(source: &str, words: &str) {
    let answer = check(source);
    assert!(
        matches!(&answer, Answer::Refused(messages) if messages[0].contains(words)),
        "{answer:?}"
    );
}

/// `shape` is what comes before, what opens a level, what is innermost, what closes one, and the end.
fn nested([start, open, core, close, end]: [&str; 5], depth: usize) -> String {
    kernel("", &format!("{start}{}{core}{}{end}", open.repeat(depth), close.repeat(depth)))
}

#[test]
fn nesting() {
    let shapes = [
        ["x = ", "(", "x + 1", ")", ";"],
        ["x = ", "!", "x", "", ";"],
        ["", "if x & 1 == 1 { x /= 3; ", "x += 1;", " }", ""],
        ["", "while x > 9 { ", "x /= 2;", " }", ""],
        ["let _ = ", "[", "x", "]", ";"],
        ["let _ = ", "|_: u8| ", "x", "", ";"],
        ["let _: ", "&", "u32", "", ";"],
        ["let _: ", "Option<", "u32", ">", ";"],
    ];
    for shape in shapes {
        assert_accepted(&nested(shape, MAX_NESTING / 4));
        assert_refused(&nested(shape, MAX_NESTING + 1), "nested too deeply");
        assert_refused(&nested(shape, 20_000), "nested too deeply");
    }
    assert_accepted(&nested(shapes[0], MAX_NESTING - 8));
    // The word `if` and its braces are a level each.
    assert_accepted(&nested(shapes[2], MAX_NESTING / 2 - 8));
}

#[test]
fn neighbours_do_not_count_as_nesting() {
    let helpers: String =
        (0..MAX_NESTING).map(|n| format!("#[inline] fn f{n}() -> u8 {{ 0 }}")).collect();
    assert_accepted(&kernel(&helpers, &"'a: for _ in 0..1 { x += 1; }".repeat(MAX_NESTING)));
}

#[test]
fn chains() {
    let shapes = [
        ["x = x", " ^ 5", "", "", ";"],
        ["x = x", ".swap_bytes()", "", "", ";"],
        ["x = x", " as u32", "", "", ";"],
        ["if x == 0 { x = 7; }", " else if x == 1 { x = 0; }", "", "", ""],
    ];
    for shape in shapes {
        assert_accepted(&nested(shape, MAX_CHAIN / 8));
        assert_refused(&nested(shape, MAX_CHAIN + 1), "nested too deeply");
        assert_refused(&nested(shape, 20_000), "nested too deeply");
    }
    assert_accepted(&nested(shapes[0], MAX_CHAIN - 32));
}

#[test]
fn size_after_inlining() {
    assert_accepted(&Shape::Doubling.source(60));
    assert_accepted(&Shape::StoringDoubling.source(6));
    assert_refused(&Shape::StoringDoubling.source(60), "too large");
}

#[test]
fn stack_of_a_lane() {
    let with_bytes = |bytes: usize| {
        kernel("", &format!("let mut a = [0u8; {bytes}]; a[x as usize] = 1; x = a[i].into();"))
    };
    assert_accepted(&with_bytes(64 << 10));
    assert_refused(&with_bytes((64 << 10) + 1), "bytes of stack");
    assert_refused(&with_bytes(1 << 60), "too large");
}

#[test]
fn generic_code_that_never_stops_growing() {
    let wider =
        "fn wider<T: Copy>(x: u32, t: T) -> u32 { if x == 0 { 0 } else { wider(x - 1, (t, t)) } }";
    assert_refused(&kernel(wider, "x = wider(x, 0u8);"), "too");
}

#[test]
fn constants_that_never_end() {
    let endless =
        "const ENDLESS: u32 = { let mut n = 0u32; while n != 1 { n = n.wrapping_add(2); } n };";
    assert_refused(&kernel(endless, "x += ENDLESS;"), "too");
    assert_refused(&kernel("const A: u32 = B; const B: u32 = A;", "x += A;"), "itself");
}
