//! The front end alone: the form of its loops, and its limits.

use spmd_core::front::compile_source;
use spmd_core::front::limits::MAX_NESTING;
use spmd_core::ir::{self, Module, Op, Schedule};

fn compile(items: &str, body: &str) -> Result<Module, String> {
    let source = format!(
        "{items} #[spmd::kernel] fn k(mut x: u32, xs: &[u32], out: &mut [u32]) {{ {body} }}"
    );
    let (module, _) = compile_source(&source, "k").map_err(|errors| errors[0].message.clone())?;
    ir::verify(&module).unwrap();
    Ok(module)
}

#[track_caller]
fn assert_refused(items: &str, body: &str, expected: &str) {
    let message = compile(items, body).map(drop).expect_err("it is refused");
    assert!(message.contains(expected), "{message}");
}

/// One piece of text for each number up to `count`.
fn each(count: usize, piece: impl Fn(usize) -> String) -> String {
    (0..count).map(piece).collect()
}

#[test]
fn a_domain_is_one_counted_loop_with_no_checks_inside() {
    let domains = [
        "xs.iter().copied().zip(out.iter_mut()).enumerate()",
        "xs.windows(3).zip(out.chunks_exact_mut(2))",
        "xs.rchunks(x as usize).rev()",
        "(1..=x).rev().step_by(3)",
        "(0..x, 2..xs.len(), -1..1)",
    ];
    for domain in domains {
        let module = compile("", &format!("for item in foreach({domain}) {{}}")).unwrap();
        let mut loops = Vec::new();
        module.functions[module.entry]
            .body
            .walk(&mut |inst| loops.extend(inst.op.is_loop().then_some(inst)));
        assert!(
            matches!(loops[..], [ir::Inst { op: Op::For { schedule: Schedule::Gang, .. }, .. }]),
            "{domain}"
        );
        assert!(
            !loops[0].blocks[0].any(&mut |inst| matches!(inst.op, Op::Check(_) | Op::Call(_))),
            "{domain}"
        );
    }
}

#[test]
fn a_fold_counts_its_loops_through_adaptors_that_cannot() {
    let items = "xs.iter().filter(|&&y| y > x).chain(xs).flat_map(|&y| 0..y).enumerate()";
    let module = compile("", &format!("x = {items}.count() as u32;")).unwrap();
    let entry = &module.functions[module.entry].body;
    assert!(entry.any(&mut |inst| matches!(inst.op, Op::For { .. })));
    assert!(!entry.any(&mut |inst| matches!(inst.op, Op::Loop(_))));
}

#[test]
fn a_range_from_zero_is_its_own_count() {
    let module = compile("", "for i in 0..x {}").unwrap();
    let body = &module.functions[module.entry].body;
    assert!(body.any(&mut |inst| inst.op.is_loop() && inst.blocks[0].insts.is_empty()), "{module}");
}

#[test]
fn deep_nesting_is_refused_before_it_is_parsed() {
    let depth = 100 * MAX_NESTING;
    let prefixes = [
        "!", "-", "&", "&mut ", "*", "|| ", "|a, b| ", "return ", "x = ", "x += ", "x=-", "..",
        "if ", "match ",
    ];
    for prefix in prefixes {
        assert_refused("", &format!("{}x;", prefix.repeat(depth)), "nested too deeply");
    }
    for suffix in [" ^ x", ".abs()", "[0]", " as u32", "?", "()"] {
        assert_refused("", &format!("x{};", suffix.repeat(depth)), "nested too deeply");
    }
    for (open, close) in [
        ("(", ")"),
        ("Option<", ">"),
        ("Result<u8, ", ">"),
        ("&", ""),
        ("fn() -> ", ""),
        ("A<{1}, ", ">"),
    ] {
        assert_refused(
            "",
            &format!("let y: {}u8{};", open.repeat(depth / 10), close.repeat(depth / 10)),
            "nested too deeply",
        );
    }
}

#[test]
fn long_flat_code_is_not_taken_for_deep() {
    let bodies = [
        each(1000, |n| format!("if x < {n} {{ x += 1; }}")),
        each(200, |n| format!("if x < {n} {{ x = {n}; }} else ")) + "{}",
        each(200, |n| format!("if x == {n} {{ x = {n}; }} else ")) + "{}",
        format!("let table = [{}];", each(2000, |n| format!("1 << {}, x << 1, -x,", n % 9))),
        format!("x = x {};", each(300, |n| format!("^ x << {}", n % 9))),
        format!("x = match x {{ {} _ => 0 }};", each(2000, |n| format!("{n} => x | {n},"))),
    ];
    for body in bodies {
        assert_eq!(compile("", &body).err(), None, "{}", &body[..40]);
    }
}

#[test]
fn helpers_that_call_each_other_twice_stay_small() {
    let helpers = each(40, |n| format!("fn h{}(x: u32) -> u32 {{ h{n}(x) ^ h{n}(x / 3) }}", n + 1));
    let module =
        compile(&format!("fn h0(x: u32) -> u32 {{ x }} {helpers}"), "out[0] = h40(x);").unwrap();
    assert_eq!(module.functions.len(), 42);
}

#[test]
fn what_grows_without_end_is_refused() {
    assert_refused("", &format!("let y = x; {}", "let y = (y, y);".repeat(60)), "too complex");
    let unknown = each(60, |n| format!("let mut y{n} = None;"))
        + &each(59, |n| format!("y{n} = Some((y{0}, y{0}));", n + 1));
    assert_refused("", &format!("{unknown} y59 = Some(x);"), "too complex");
    assert_refused("fn grow<T>(y: T) { grow(Some(y)) }", "grow(x);", "too");
    assert_refused(
        "trait Deep { fn f(&self) {} } impl<T> Deep for T where (T, u8): Deep {}",
        "x.f();",
        "too complex",
    );
    let aliases = each(60, |n| format!("type T{} = (T{n}, T{n});", n + 1));
    assert_refused(&format!("type T0 = u8; {aliases}"), "let y: T60;", "too complex");
    let structs = each(60, |n| format!("struct S{}(S{n}, S{n});", n + 1));
    assert_refused(&format!("struct S0(u8); {structs}"), "let y: S60;", "too large");
    assert_refused("const N: u32 = loop {};", "x = N;", "too long");
    assert_refused("const fn f() -> u32 { f() } const N: u32 = f();", "x = N;", "too long");
}

#[test]
fn what_is_defined_by_itself_is_refused() {
    assert_refused("const A: u32 = B; const B: u32 = A;", "x = A;", "depends on itself");
    assert_refused("type A = [A; 1];", "let y: A;", "depends on itself");
    assert_refused("struct A(Option<A>);", "let y: A;", "depends on itself");
}

#[test]
fn a_type_that_shares_its_parts_is_not_walked_through_each() {
    let structs = each(50, |n| format!("struct S{}(S{n}, S{n});", n + 1));
    let source =
        format!("struct S0; {structs} #[spmd::kernel] fn k(a: &mut S50, b: S50) {{ *a = b; }}");
    assert!(compile_source(&source, "k").is_ok());
}
