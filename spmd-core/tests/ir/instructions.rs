//! The methods that have an instruction of their own reach it.

use std::cell::RefCell;
use std::collections::BTreeSet;

use spmd_core::isa::Isa;
use spmd_core::llvm::{self, Unit};
use spmd_core::options::Optimisation;
use spmd_core::options::Target::{self, Avx2, Avx512Icl, Sse2};
use spmd_core::system::Machine;

use crate::harness::{compile_for, compile_on, compile_without, isa_of, kernel};

fn assembly(source: &str, target: Target) -> String {
    assembly_on(source, isa_of(target))
}

pub fn assembly_on(source: &str, isa: Isa) -> String {
    let (compiled, text) = (compile_on(source, isa), RefCell::new(String::new()));
    let machine = &Machine::plain(isa.arch);
    let unit = Unit {
        module: &compiled.module,
        isa,
        gang: compiled.gang,
        machine,
        symbol: "k",
        lines: None,
    };
    let keep = |stage: &str, shown: &str| {
        if stage == "s" {
            text.replace(shown.to_owned());
        }
    };
    llvm::compile(&unit, Some(&keep)).expect("LLVM takes it");
    text.into_inner()
}

/// The assembly of a kernel that stores `value`, which is made of `x` and `y`.
fn assembly_of(ty: &str, value: &str, target: Target) -> String {
    let params = format!("xs: &[{ty}], ys: &[{ty}], out: &mut [{ty}]");
    assembly(&kernel(&params, &format!("let (x, y) = (xs[i], ys[i]); out[i] = {value};")), target)
}

pub fn has(assembly: &str, instruction: &str) -> bool {
    assembly.lines().any(|line| line.split_whitespace().next() == Some(instruction))
}

#[test]
fn methods_of_numbers() {
    let cases = [
        ("u8", "x.saturating_add(y)", Sse2, "paddusb"),
        ("i16", "x.saturating_sub(y)", Avx2, "vpsubsw"),
        ("i8", "x.wrapping_abs()", Avx2, "vpabsb"),
        ("i16", "x.wrapping_mul(y)", Sse2, "pmullw"),
        ("u16", "x.checked_mul(y).unwrap_or(7)", Avx2, "vpmulhuw"),
        ("i16", "x.overflowing_mul(y).1 as i16", Avx2, "vpmulhw"),
        ("u8", "x.abs_diff(y)", Avx2, "vpmaxub"),
        ("u8", "((x as u32 + y as u32 + 1) / 2) as u8", Avx2, "vpavgb"),
        ("u32", "x.midpoint(y)", Avx2, "vpsrld"),
        ("u32", "x.pow(y)", Avx2, "vpmulld"),
        ("u16", "x.isqrt()", Avx2, "vsqrtps"),
        ("u32", "x.isqrt()", Avx2, "vsqrtpd"),
        ("u32", "x.count_ones()", Avx512Icl, "vpopcntd"),
        ("u8", "x.count_ones() as u8", Avx512Icl, "vpopcntb"),
        ("u64", "x.leading_zeros() as u64", Avx512Icl, "vplzcntq"),
        ("u32", "x.trailing_zeros()", Avx512Icl, "vpopcntd"),
        ("u32", "x.rotate_left(y)", Avx512Icl, "vprolvd"),
        ("u64", "x.rotate_right(7)", Avx512Icl, "vprolq"),
        ("u32", "x.swap_bytes()", Avx2, "vpshufb"),
        ("u8", "x.reverse_bits()", Avx512Icl, "vgf2p8affineqb"),
        ("f32", "half::f16::from_f32(x).to_f32()", Avx2, "vcvtps2ph"),
        ("half::f16", "x + y", Avx512Icl, "vcvtph2ps"),
        ("f32", "spmd::rsqrt(x)", Avx2, "vrsqrtps"),
        ("f32", "spmd::rcp(x)", Avx512Icl, "vrcp14ps"),
        ("f64", "x.exp()", Avx512Icl, "vscalefpd"),
        ("f32", "x.ln()", Avx512Icl, "vgetmantps"),
    ];
    let missed = cases.iter().filter(|(ty, value, target, instruction)| {
        !has(&assembly_of(ty, value, *target), instruction)
    });
    assert_eq!(missed.collect::<Vec<_>>(), Vec::<&(_, _, _, _)>::new());
}

#[test]
fn math_calls_nothing_outside_the_kernel() {
    const METHODS: &str = "exp exp2 exp_m1 ln log2 log10 ln_1p cbrt sin cos tan asin acos atan \
        sinh cosh tanh asinh acosh atanh floor ceil round round_ties_even trunc";
    let chain: String = METHODS.split(' ').map(|method| format!(".{method}()")).collect();
    let value = format!(
        "spmd::erf(x){chain}.rem_euclid(spmd::erfc(y)).powf(y).atan2(x).log(y).hypot(x).powi(y as i32)"
    );
    for ty in ["f32", "f64"] {
        let text = assembly_of(ty, &value, Sse2);
        let callees: Vec<_> =
            text.lines().filter_map(|line| line.trim().strip_prefix("callq")).collect();
        assert!(!callees.is_empty());
        // A call through a pointer is to the wrapper's `fail`, as no outside symbol is named.
        assert!(!text.contains("@GOT") && !text.contains("@PLT"));
        for callee in callees.into_iter().filter(|callee| !callee.trim().starts_with('*')) {
            assert!(text.contains(&format!("\n{}:", callee.trim())), "{callee} is not defined");
        }
    }
}

#[test]
fn a_rare_path_is_made_once_for_all_its_calls() {
    let copies = |value| {
        let source = kernel("xs: &mut [f32]", &format!("let x = xs[i]; xs[i] = {value};"));
        // A plain loop for short inputs would have a copy of its own.
        let compiled = compile_without(&source, Avx2, Optimisation::ShortLoops);
        compiled.module.functions.iter().filter(|function| function.is_cold).count()
    };
    assert!(copies("x.sin()") > 0);
    assert_eq!(copies("x.sin()"), copies("x.sin().cos().tan()"));
}

#[test]
fn a_kernel_holds_only_the_math_that_it_calls() {
    let compiled = compile_for(&kernel("xs: &mut [f32]", "xs[i] = xs[i].exp();"), Avx2);
    let functions = compiled.module.functions.iter().filter(|function| function.is_cold);
    let names: BTreeSet<_> = functions.map(|function| function.name.as_str()).collect();
    assert_eq!(names, BTreeSet::from(["scale_far"]));
    assert!(compiled.module.tables.is_empty());
}

#[test]
fn invariant_math_leaves_the_loop() {
    let compiled =
        compile_for(&kernel("a: f32, xs: &mut [f32]", "xs[i] *= a.sin() + a.ln();"), Avx2);
    compiled.main_loop().has(&["fmul"]).lacks(&["call", "mul_add"]);
}

#[test]
fn dot_products() {
    let cases = [
        ("i16", "i16", Sse2, ["pmaddwd"].as_slice()),
        ("i8", "i8", Avx2, &["vpmaddwd"]),
        ("u8", "i8", Avx2, &["vpmaddwd"]),
        ("i16", "i16", Avx512Icl, &["vpmaddwd", "vpdpwssd"]),
        ("i8", "u8", Avx512Icl, &["vpdpbusd"]),
        ("i8", "i8", Avx512Icl, &["vpdpbusd"]),
        ("u8", "u8", Avx512Icl, &["vpdpbusd"]),
        ("i8", "i8", Sse2, &["pmaddwd"]),
    ];
    for (first, second, target, either) in cases {
        let source = format!(
            "#[spmd::kernel] fn k(xs: &[{first}], ys: &[{second}]) -> i32 {{
                let mut total = 0;
                for i in foreach(0..xs.len()) {{ total += xs[i] as i32 * ys[i] as i32; }}
                total
            }}"
        );
        compile_for(&source, target).main_loop().has(&["dot_share"]).lacks(&["mul"]);
        let text = assembly(&source, target);
        assert!(
            either.iter().any(|instruction| has(&text, instruction)),
            "{first} by {second}: {text}"
        );
    }
}

#[test]
fn a_sum_of_bytes_is_not_widened() {
    let source = "#[spmd::kernel] fn k(xs: &[u8], ys: &[u8]) -> u32 {
        let mut sum = 0;
        for (x, y) in foreach(xs.iter().zip(ys)) { sum += x.abs_diff(*y) as u32; }
        sum
    }";
    for (target, instruction) in [(Sse2, "psadbw"), (Avx2, "vpsadbw"), (Avx512Icl, "vpdpbusd")] {
        assert!(has(&assembly(source, target), instruction), "{target}");
    }
}

#[test]
fn a_blend_does_not_turn_back_into_a_masked_store() {
    let text = assembly(&kernel("xs: &mut [f32]", "if xs[i] > 1.0 { xs[i] = 0.5; }"), Avx2);
    assert!(has(&text, "vblendvps") && !has(&text, "vmaskmovps"), "{text}");
}

#[test]
fn each_target_prefetches_at_its_own_distance() {
    let copy = kernel("xs: &[u32], out: &mut [u32]", "out[i] = xs[i];");
    for (target, bytes) in [(Avx2, "384("), (Avx512Icl, "4096(")] {
        let text = assembly(&copy, target);
        assert!(has(&text, "prefetcht0") && text.contains(bytes), "{text}");
    }
}

#[test]
fn hints_about_the_caches() {
    let body = "spmd::prefetch(&xs[i + 256]); spmd::store_streaming(&mut out[i], xs[i]);";
    for (target, store) in [(Sse2, "movntps"), (Avx512Icl, "vmovntps")] {
        let text = assembly(&kernel("xs: &[f32], out: &mut [f32]", body), target);
        assert!(
            ["prefetcht0", store, "sfence"].iter().all(|instruction| has(&text, instruction)),
            "{text}"
        );
    }
    assert!(!has(&assembly_of("f32", "x", Avx2), "sfence"));
}
