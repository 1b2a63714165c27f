//! What becomes of branches, loops and arithmetic.

use spmd_core::options::Target;

use crate::harness::{compile, compile_for, kernel};

const SLICES: &str = "m: u32, a: &[u32], out: &mut [u32]";

#[test]
fn a_uniform_branch_stays_a_branch() {
    let body = "let x = a[i]; let y = out[i]; out[i] = if m > 3 { x / 7 * y } else { x ^ y };";
    let compiled = compile(&kernel(SLICES, body));
    let main = compiled
        .main_loop()
        .has(&["udiv i32x16", "xor i32x16"])
        .lacks(&["select"])
        .never_uses("boolx");
    assert_eq!(
        main.count("if bool"),
        3,
        "one ends the loop, one prefetches, and one is the kernel's"
    );
}

#[test]
fn a_uniform_inner_loop_has_no_mask() {
    let body = "let mut x = a[i]; for j in 0..m { x = x * 3 + j; } out[i] = x;";
    let compiled = compile(&kernel(SLICES, body));
    compiled.main_loop().never_uses("boolx").loops()[0].has(&["mul i32x16", "ult bool i32"]);
}

#[test]
fn a_short_varying_branch_is_not_skipped() {
    let compiled =
        compile(&kernel(SLICES, "let x = a[i]; out[i] = if x > m { x - m } else { x + 1 };"));
    compiled.main_loop().has(&["select i32x16 boolx16"]).lacks(&["reduce"]);
}

#[test]
fn a_divergent_loop_blends_only_what_leaves_it() {
    let body = "let (mut x, mut steps) = (a[i], 0); while x > m { x = x / 2 + x / 4; steps += 1; } out[i] = steps;";
    let compiled = compile(&kernel(SLICES, body));
    let inner = compiled.main_loop().loops()[0].has(&["add i32"]);
    assert_eq!(inner.count("select"), usize::from(compiled.gang.lanes / compiled.gang.part_lanes));
}

#[test]
fn a_chain_of_dependent_steps_gets_several_gangs_in_flight() {
    let source = kernel(SLICES, "let mut x = a[i]; while x > m { x = x / 2 + x / 4; } out[i] = x;");
    assert_eq!(compile(&source).gang.lanes, 64);
    assert_eq!(compile(&source.replace("kernel]", "kernel(width = 8)]")).gang.lanes, 8);
}

#[test]
fn usize_indices_are_narrowed() {
    let body = "let (mut low, mut high) = (0, a.len()); let key = out[i];
        while low < high { let mid = (low + high) / 2; if a[mid] < key { low = mid + 1 } else { high = mid } }
        out[i] = low as u32;";
    let compiled = compile(&kernel(SLICES, body));
    compiled.main_loop().loops()[0].has(&["gather i32x16 ptr i32x16"]).lacks(&[
        "add i64x16",
        "select i64x16",
        "ult boolx16 i64x16",
    ]);
}

#[test]
fn widened_pixels_are_narrowed() {
    let body = "out[i] = ((a[i] as u32 * 77 + b[i] as u32 * 179) >> 8) as u8;";
    compile(&kernel("a: &[u8], b: &[u8], out: &mut [u8]", body))
        .main_loop()
        .never_uses("i32x")
        .never_uses("boolx");
}

#[test]
fn division_by_a_uniform_value_is_a_multiplication() {
    compile(&kernel(SLICES, "out[i] = a[i] / m;"))
        .main_loop()
        .has(&["umul_high"])
        .lacks(&["udiv", "fdiv", "check"]);
}

#[test]
fn rounding_is_spelled_out_where_there_is_no_instruction() {
    let source = kernel("out: &mut [f32]", "out[i] = out[i].floor();");
    compile_for(&source, Target::Sse2).whole().lacks(&["floor"]);
    compile_for(&source, Target::Sse4).main_loop().has(&["floor f32x4"]);
}

#[test]
fn a_tiled_gang_takes_several_rows() {
    let source = "#[spmd::kernel] fn k(w: usize, h: usize, out: &mut [u32]) {
        for (y, x) in foreach_tiled((0..h, 0..w)) { out[y * w + x] = (x ^ y) as u32; }
    }";
    compile(source).main_loop().has(&["scatter"]);
    compile(&source.replace("foreach_tiled", "foreach")).main_loop().is_regular();
}

#[test]
fn a_recursive_helper_takes_a_mask() {
    let helper = "fn gcd(a: u32, b: u32) -> u32 { if b == 0 { a } else { gcd(b, a % b) } }";
    let compiled = compile(&format!("{helper} {}", kernel(SLICES, "out[i] = gcd(a[i], out[i]);")));
    assert!(
        compiled
            .main_loop()
            .lines()
            .iter()
            .any(|line| line.starts_with("call") && line.ends_with("boolx16"))
    );
}
