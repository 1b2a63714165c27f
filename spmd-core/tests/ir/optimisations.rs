//! Each optimisation does its work on a kernel that invites it, and its switch stops that.

use spmd_core::ir::{Function, Inst, Op};
use spmd_core::options::Optimisation::{self, *};
use spmd_core::options::Target::{Avx2, Avx512Icl, Sse4};

use crate::harness::{Compiled, compile, compile_for, compile_without, kernel};

const WORDS: &str = "d: u32, xs: &[u32], at: &[u32], out: &mut [u32]";
const BYTES: &str = "xs: &[u8], ys: &[u8], out: &mut [u8]";
const COLLATZ: &str = "let (mut x, mut steps) = (xs[i], 0);
    while x > 1 { x = if x % 2 == 0 { x / 2 } else { 3 * x + 1 }; steps += 1; }
    out[i] = steps;";
const BLEND: &str = "let alpha = xs[4 * i + 3] as u32;
    for c in 0..4 {
        let sum = xs[4 * i + c] as u32 * alpha + ys[4 * i + c] as u32 * (255 - alpha);
        out[4 * i + c] = (sum / 255) as u8;
    }";

/// What shows an optimisation: there is more of an instruction with it, or less.
#[derive(Clone, Copy, Debug)]
enum Sign {
    More(&'static str),
    Fewer(&'static str),
    FewerInInnerLoop(&'static str),
}

fn example(optimisation: Optimisation) -> (String, Sign) {
    use Sign::*;
    let words = |body| kernel(WORDS, body);
    let whole = |text: &str| format!("#[spmd::kernel] fn k{text}");
    match optimisation {
        HoistChecks => (words("out[i] = xs[i];"), Fewer("mask_bits")),
        ShortLoops => (
            whole(
                "(xs: &mut [f32]) { for x in foreach(xs) { *x = x.sqrt().sqrt().sqrt().sqrt() / *x; } }",
            ),
            More("fdiv f32 "),
        ),
        Tiles => (
            whole(
                "(w: usize, out: &mut [u32]) { for (y, x) in foreach_tiled((0..w, 0..w)) { out[y * w + x] = 1; } }",
            ),
            More("scatter"),
        ),
        Refill => (words(COLLATZ), More("count_ones")),
        GroupLoads => (
            kernel(
                "at: &[u32], ps: &[[u32; 2]], out: &mut [u32]",
                "let p = &ps[at[i] as usize]; if p[0] > 7 { out[i] = p[1]; }",
            ),
            Fewer("gather"),
        ),
        CarryLoads => (
            words(
                "let mut sum = 0; for j in 0..d as usize { sum += xs[i + j] * xs[i + j + 1]; } out[i] = sum;",
            ),
            FewerInInnerLoop("load"),
        ),
        Prefetch => (words("out[i] = xs[i];"), More("note")),
        InnerInvariants => (
            whole(
                "(d: u32, xs: &[u32], out: &mut [u32]) { for (x, sum) in foreach(xs.iter().zip(out)) { *sum = (0..d).map(|j| x ^ j).sum(); } }",
            ),
            FewerInInnerLoop("load"),
        ),
        HoldFields => (
            whole(
                "(ps: &mut [[f32; 2]]) { for p in foreach(ps) { p[0] += p[1]; if p[0] > 1.0 { p[1] = 0.0; } } }",
            ),
            Fewer("masked_store"),
        ),
        Blends => (words("if out[i] > 9 { out[i] = d; }"), Fewer("masked_store")),
        Pinpoint => (
            whole(
                "(xs: &[u8]) -> usize { for (i, &x) in foreach(xs.iter().enumerate()) { if x == 0 { return i; } } 0 }",
            ),
            More("trailing_zeros"),
        ),
        Ranges => (
            kernel("t: &[u32; 256], xs: &[u8], out: &mut [u32]", "out[i] = t[xs[i] as usize];"),
            Fewer("check"),
        ),
        Extremes => {
            (kernel("a: f32, xs: &mut [f32]", "xs[i] = xs[i].max(a).max(1.0);"), Fewer("fne"))
        }
        Narrow => (
            kernel(BYTES, "out[i] = ((xs[i] as u32 * 3 + ys[i] as u32) / 4) as u8;"),
            More("mul i16x"),
        ),
        MergeWords => (kernel(BYTES, BLEND), Fewer("shuffle i8x")),
        PairChannels => (kernel(BYTES, BLEND), More("in_halves")),
        DotProducts => (
            kernel(
                "xs: &[i16], out: &mut [i32]",
                "out[i] = xs[i] as i32 * 300 + xs[i + 1] as i32 * -7;",
            ),
            More("mul_pairs"),
        ),
        InFlight => (words("out[i] = xs[i] + 1;"), More("store ptr i32x16")),
        Overlap => (words("out[i] = xs[i] + 1;"), More("loop")),
        Strides => (words("out[i] = xs[3 * i];"), Fewer("gather")),
        Edges => (words("out[i] = xs[(i + 1).min(n - 1)];"), More("load i32x16")),
        Packing => (
            whole(
                "(xs: &[u32], out: &mut [u32]) { let mut n = 0; for &x in foreach(xs) { if x > 7 { out[n] = x; n += 1; } } }",
            ),
            More("packed_store"),
        ),
        Tables => (
            words("const T: [u32; 4] = [9, 2, 7, 4]; out[i] = T[xs[i] as usize % 4];"),
            More("lookup"),
        ),
        MergeGathers => {
            (words("let k = at[i] as usize; out[i] = xs[k] + xs[k + 1];"), Fewer("gather"))
        }
        Reciprocals => (words("out[i] = xs[i] / d;"), More("umul_high")),
        Skips => (
            words("let mut x = xs[i]; if x > 7 { x = x / (x >> 3) / (x >> 2); } out[i] = x;"),
            More("reduce bool"),
        ),
    }
}

fn count(compiled: &Compiled, sign: Sign) -> usize {
    let (code, start) = match sign {
        Sign::More(start) | Sign::Fewer(start) => (compiled.whole(), start),
        Sign::FewerInInnerLoop(start) => (compiled.main_loop().loops()[0], start),
    };
    code.lines().iter().filter(|line| line.starts_with(start)).count()
}

#[test]
fn each_has_an_effect_and_a_switch() {
    let unseen = Optimisation::ALL.iter().filter_map(|&optimisation| {
        let (source, sign) = example(optimisation);
        let target = if optimisation == Blends { Avx2 } else { Avx512Icl };
        let (on, off) =
            (compile_for(&source, target), compile_without(&source, target, optimisation));

        let (with, without) = (count(&on, sign), count(&off, sign));
        let shows = if let Sign::More(_) = sign { with > without } else { with < without };
        (!shows).then(|| {
            format!("{optimisation:?}: {sign:?} is {with} with it, and {without} without it")
        })
    });
    assert_eq!(unseen.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_loop_that_reads_memory_in_step_is_not_refilled() {
    let body =
        "let mut j = 0; while j < d as usize && xs[j] < at[i] { j += 1; } out[i] = j as u32;";
    compile(&kernel(WORDS, body)).whole().lacks(&["count_ones", "gather", "scatter"]);
}

#[test]
fn iterations_that_may_write_one_place_are_not_refilled() {
    let body = COLLATZ.replace("out[i]", "out[at[i] as usize]");
    compile(&kernel(WORDS, &body)).whole().lacks(&["count_ones"]);
}

#[test]
fn only_iterations_that_can_run_twice_are_overlapped() {
    let overlaps = |body: &str| {
        let source = format!(
            "#[spmd::kernel] fn k(xs: &[u32], out: &mut [u32]) -> u32 {{
                let mut m = 0; for i in foreach(0..xs.len()) {{ {body} }} m
            }}"
        );
        let [on, off] = [compile(&source), compile_without(&source, Avx512Icl, Overlap)];
        on.whole().loops().len() > off.whole().loops().len()
    };
    for body in ["m = m.max(xs[i]);", "if xs[i] > 7 { m = i as u32; }", "out[xs[i] as usize] = 1;"]
    {
        assert!(overlaps(body), "{body}");
    }
    for body in ["m ^= xs[i];", "out[i] += 1;", "m = m.max(xs[i]); out[i] = m;", "println!();"] {
        assert!(!overlaps(body), "{body}");
    }
}

#[test]
fn a_count_is_kept_in_lanes_as_narrow_as_the_elements() {
    for (element, lanes) in [("u8", "add i16x"), ("u32", "add i32x"), ("u64", "add i64x")] {
        let compiled = compile(&format!(
            "#[spmd::kernel] fn k(xs: &[{element}]) -> usize {{
                let mut n = 0; for &x in foreach(xs) {{ if x > 7 {{ n += 1; }} }} n
            }}"
        ));
        assert!(count(&compiled, Sign::More(lanes)) > 0, "{element}");
    }
}

#[test]
fn a_number_that_is_stored_and_then_corrected_is_stored_once() {
    let compiled = compile(&kernel(WORDS, "out[i] *= d; if out[i] > 9 { out[i] = d; }"));
    compiled.main_loop().lacks(&["masked_store"]);
}

#[test]
fn the_fields_of_interleaved_elements_share_their_loads() {
    let compiled = compile(&kernel(WORDS, "out[i] = xs[3 * i] + xs[3 * i + 1] * xs[3 * i + 2];"));
    let parts = usize::from(compiled.gang.lanes / compiled.gang.part_lanes);
    assert_eq!(compiled.main_loop().count("load"), 3 * parts);
}

#[test]
fn busy_code_gets_one_part_and_code_that_waits_gets_four() {
    let lanes = |body: &str| {
        compile_for(&kernel("t: &[f32], at: &[u32], out: &mut [f32]", body), Avx2).gang.lanes
    };
    assert_eq!(lanes("out[i] = t[i].exp().ln();"), 32);
    assert_eq!(
        lanes(
            "let mut sum = 0; for k in 0..16 { sum ^= at[at[i] as usize * 13 + 7 * k]; } out[i] = sum as f32;"
        ),
        8
    );
}

#[test]
fn only_what_every_lane_has_loaded_is_stored_back_with_no_test() {
    let masks = |body| compile_for(&kernel(WORDS, body), Avx2).main_loop().count("masked_store");
    assert_eq!(masks("if out[i] > xs[i] { out[i] = d; }"), 0);
    for body in [
        "if xs[i] > 9 { out[i] = d; }",
        "if xs[i] > 9 { out[i] += d; }",
        "let x = if d > 1 { out[i] / d } else { xs[i] }; if x > 9 { out[i] = d; }",
    ] {
        assert!(masks(body) > 0, "{body}");
    }
}

#[test]
fn gaps_are_stored_back_only_where_no_other_thread_can_reach() {
    let plain_stores = |domain: &str, body: &str| {
        let source = format!(
            "#[spmd::kernel] fn k(n: usize, xs: &[u32], out: &mut [u32]) {{
                for row in {domain} {{ for i in foreach(row * 512..row * 512 + 512) {{ {body} }} }}
            }}"
        );
        let module = compile_for(&source, Avx2).module;
        let is_whole = |function: &Function, inst: &Inst| {
            inst.op == Op::Store && function.names.values[inst.args[1]].lanes == Some(8)
        };
        module
            .functions
            .iter()
            .any(|function| function.body.any(&mut |inst| is_whole(function, inst)))
    };
    for body in ["if xs[i] > 9 { out[i] = 1; }", "out[3 * i + 1] = xs[i];"] {
        assert!(plain_stores("0..n", body), "{body}");
        assert!(!plain_stores("launch(0..n)", body), "{body}");
    }
}

#[test]
fn a_fill_has_lanes_as_narrow_as_it_stores() {
    compile_for(&kernel(BYTES, "out[i] = 7;"), Avx2).main_loop().has(&["store ptr i8x32"]);
}

#[test]
fn a_minimum_that_starts_as_a_number_never_tests_for_nan() {
    let tests = |start: &str| {
        let source = format!(
            "#[spmd::kernel] fn k(xs: &[f32]) -> f32 {{
                let mut least = {start}; for &x in foreach(xs) {{ least = least.min(x); }} least
            }}"
        );
        compile(&source).main_loop().count("fne")
    };
    assert_eq!(tests("f32::MAX"), 0);
    assert!(tests("xs[0]") > 0);
}

#[test]
fn bytes_are_looked_up_by_shuffles_of_bytes() {
    let hex = kernel(
        BYTES,
        r#"const T: [u8; 16] = *b"0123456789abcdef"; out[i] = T[xs[i] as usize % 16];"#,
    );
    for (target, lookup) in [(Sse4, "lookup i8x16 i8x16"), (Avx2, "lookup i8x32 i8x32")] {
        compile_for(&hex, target).main_loop().has(&[lookup]).is_regular();
    }
}

#[test]
fn a_halved_index_needs_no_test_of_its_page() {
    compile_for(&kernel(BYTES, "out[i] = xs[i / 2];"), Avx2).main_loop().lacks(&["overread"]);
}

#[test]
fn a_light_loop_ends_one_by_one_where_masks_are_slow() {
    let [light, heavy] = ["xs[i] += 1.0;", "xs[i] = xs[i].exp().ln();"];
    let source = |body| kernel("xs: &mut [f32]", body);
    compile_for(&source(light), Avx2)
        .whole()
        .has(&["fadd f32x8", "fadd f32x1"])
        .lacks(&["masked_store"]);
    compile_for(&source(heavy), Avx2).whole().has(&["masked_store"]);
    compile(&source(light)).whole().has(&["masked_store"]);
}

#[test]
fn a_sum_of_squares_and_a_constant_is_not_tested_for_being_subnormal() {
    let roots = |value: &str| {
        let body = format!("let (x, y) = (xs[i], xs[i + 1]); out[i] = spmd::rsqrt({value});");
        let compiled = compile_for(&kernel("xs: &[f32], out: &mut [f32]", &body), Avx2);
        compiled.main_loop().count("sqrt")
    };
    for value in ["x * x + y * y + 1e-9", "x.mul_add(x, 0.5)", "x.max(1e-20)"] {
        assert_eq!(roots(value), 0, "{value}");
    }
    for value in ["x * x + y * y", "x * y + 1.0", "x * x + 1e-40", "x.max(y * y + 1.0)"] {
        assert!(roots(value) > 0, "{value}");
    }
}

#[test]
fn an_uneven_loop_of_many_loads_by_lane_gets_two_parts() {
    let source = |step: &str| {
        kernel(
            WORDS,
            &format!("let mut k = at[i] as usize; while k > 0 {{ k = {step}; }} out[i] = d;"),
        )
    };
    let one = source("xs[k] as usize");
    let three = source("xs[at[xs[k] as usize] as usize] as usize");
    let lanes = |source, target| compile_for(source, target).gang.lanes;
    assert_eq!([lanes(&one, Avx2), lanes(&three, Avx2), lanes(&three, Avx512Icl)], [32, 16, 64]);
}

#[test]
fn an_index_that_is_clamped_or_wrapped_is_contiguous_away_from_its_edge() {
    let loads = |index: &str| {
        let compiled = compile(&kernel(WORDS, &format!("out[i] = xs[{index}];")));
        compiled.main_loop().count("load i32x16")
    };
    let clamped = "(i as i32 - 2).clamp(0, n as i32) as usize";
    for index in ["i.saturating_sub(1)", "i.max(n / 2)", "(i + 1) % n", "(i + 9) & 1023", clamped] {
        assert!(loads(index) > 0, "{index}");
    }
    assert_eq!(loads("i % 24"), 0);
}

#[test]
fn wide_conversions_and_divisions_by_constants_have_no_loop_over_lanes() {
    let params = "xs: &[i64], fs: &[f64], out: &mut [f64]";
    let values =
        ["xs[i]", "xs[i] as u64 as f32", "fs[i] as i64", "fs[i] as f32 as u64", "xs[i] / 60"];
    for value in values {
        let compiled = compile_for(&kernel(params, &format!("out[i] = ({value}) as f64;")), Avx2);
        assert!(compiled.main_loop().loops().is_empty(), "{value}");
    }
}
