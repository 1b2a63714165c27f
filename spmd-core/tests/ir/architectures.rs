//! The targets other than the usual ones of x86-64 get their own instructions, and none that they lack.

use spmd_core::isa::Isa;
use spmd_core::options::Target::{self, *};
use spmd_core::system::Arch;

use crate::harness::{compile_on, kernel};
use crate::instructions::{assembly_on, has};

const MAP: &str = "xs: &[f32], ys: &[f32], out: &mut [f32]";

fn map(value: &str) -> String {
    kernel(MAP, &format!("let (x, y) = (xs[i], ys[i]); out[i] = {value};"))
}

fn dot(first: &str, second: &str) -> String {
    format!(
        "#[spmd::kernel] fn k(xs: &[{first}], ys: &[{second}]) -> i32 {{
            let mut total = 0;
            for i in foreach(0..xs.len()) {{ total += xs[i] as i32 * ys[i] as i32; }}
            total
        }}"
    )
}

fn grey() -> String {
    kernel("rgb: &[u8], out: &mut [u8]", "out[i] = rgb[3 * i] ^ rgb[3 * i + 1] ^ rgb[3 * i + 2];")
}

fn table() -> String {
    let body = "const T: [u32; 8] = [3, 1, 4, 1, 5, 9, 2, 6]; xs[i] = T[(xs[i] & 7) as usize];";
    kernel("xs: &mut [u32]", body)
}

fn exchange() -> String {
    kernel("xs: &mut [u32]", "xs[i] = spmd::shuffle(xs[i], xs[i] as usize);")
}

fn filter() -> String {
    "#[spmd::kernel] fn k(xs: &[f32], out: &mut [f32]) -> usize {
        let mut n = 0;
        for &x in foreach(xs) { if x < 1.0 { out[n] = x; n += 1; } }
        n
    }"
    .to_owned()
}

#[track_caller]
fn reaches(target: Target, arch: Arch, cases: &[(String, &str)]) {
    for (source, instructions) in cases {
        let text = assembly_on(source, Isa::on(target, arch));
        for instruction in instructions.split(' ') {
            let (name, is_wanted) =
                instruction.strip_prefix('!').map_or((instruction, true), |name| (name, false));
            assert!(has(&text, name) == is_wanted, "not `{instruction}`: {source}\n{text}");
        }
    }
}

#[test]
fn aarch64() {
    let cases = [
        (map("x.mul_add(y, 1.0).floor()"), "fmla frintm !bl"),
        (map("x * y + 1.0"), "fmul fadd !fmla !fmadd"),
        (map("(x.min(y) as i32) as f32"), "fminnm fcvtzs !fcmgt"),
        (map("x * x - ys[i + 1]").replace("kernel", "kernel(float = \"contract\")"), "fmla !fmul"),
        (map("spmd::rsqrt(x)"), "frsqrte frsqrts"),
        (map("half::f16::from_f32(x).to_f32()"), "fcvtn fcvtl"),
        (grey(), "ld3"),
        (table(), "tbl"),
        (exchange(), "tbl"),
        (dot("u8", "u8"), "umull2 uadalp !udot"),
        (dot("i16", "i16"), "smlal2"),
    ];
    reaches(Neon, Arch::Aarch64, &cases);
    let halves = kernel("xs: &mut [half::f16]", "xs[i] = xs[i] * xs[i];");
    let cases = [
        (dot("u8", "u8"), "udot"),
        (dot("i8", "i8"), "sdot"),
        (dot("u8", "i8"), "sdot"),
        (halves, "fmul !fcvtl"),
    ];
    reaches(NeonDot, Arch::Aarch64, &cases);
}

#[test]
fn aarch64_never_reads_past_a_slice() {
    compile_on(&map("x + y"), Isa::on(Neon, Arch::Aarch64)).whole().lacks(&["overread"]);
}

#[test]
fn thirty_two_bit_arm() {
    reaches(Neon, Arch::Arm, &[(dot("u8", "u8"), "vmull.u8 vpaddl.u16"), (grey(), "vzip.8")]);
}

#[test]
fn thirty_two_bit_arm_flushes_only_fast_floats() {
    let flushes = |source: &str| {
        let text = assembly_on(source, Isa::on(Neon, Arch::Arm));
        let names =
            ["vadd", "vsub", "vmul", "vmla", "vcgt", "vcge", "vceq", "vclt", "vmin", "vmax"];
        text.lines().any(|line| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [name, first, ..] => {
                name.strip_suffix(".f32").is_some_and(|name| names.contains(&name))
                    && !first.starts_with('s')
            }
            _ => false,
        })
    };
    let source = map("if x == 0.0 || x < y { x * y - 1.0 } else { x.min(y).floor() + x.exp() }");
    assert!(!flushes(&source));
    assert!(flushes(&source.replace("spmd::kernel", "spmd::kernel(float = \"fast\")")));
}

#[test]
fn webassembly() {
    let divide = kernel("xs: &mut [u32], d: u32", "xs[i] /= d;");
    let cases = [
        (map("(x * y).floor() as i32 as f32"), "f32x4.mul f32x4.floor i32x4.trunc_sat_f32x4_s"),
        (map("x.mul_add(y, 1.0)"), "f64x2.mul !call"),
        (dot("i16", "i16"), "i32x4.dot_i16x8_s"),
        (dot("u8", "i8"), "i32x4.dot_i16x8_s"),
        (exchange(), "i8x16.swizzle"),
        (map("if x <= y { x } else { y }"), "!f32x4.pmin !f32x4.pmax"),
        (divide, "i32x4.shr_u"),
    ];
    reaches(Simd128, Arch::Wasm32, &cases);
}

#[test]
fn avx1() {
    let cases = [
        (map("(x * y).floor()"), "vmulps vroundps"),
        (map("(x / y).sqrt() / x / y"), "vmaskmovps"),
        (map("x.mul_add(y, 1.0)"), "vmulpd !vfmadd213ps"),
        (table(), "!vpermd"),
        (dot("i16", "i16"), "vpmaddwd"),
    ];
    reaches(Avx1, Arch::X86_64, &cases);
}

#[test]
fn avx512knl_keeps_to_f_and_cd() {
    let bytes = kernel("xs: &mut [u8]", "if xs[i] > 3 { xs[i] = xs[i].saturating_add(9); }");
    let cases = [
        (map("x.exp()"), "vscalefps"),
        (map("x as i64 as f32"), "!vcvttps2qq !vcvtqq2ps"),
        (filter(), "vcompressps"),
        (bytes, "vpaddusb !vmovdqu8 !kmovq !kmovd"),
    ];
    reaches(Avx512Knl, Arch::X86_64, &cases);
}

#[test]
fn thirty_two_bit_x86() {
    reaches(Avx2, Arch::X86, &[(table(), "vpermd"), (filter(), "vpermps")]);
    reaches(Avx512Icl, Arch::X86, &[(dot("u8", "i8"), "vpdpbusd"), (filter(), "vcompressps")]);
}

#[test]
fn generic_code_uses_the_vectors_that_a_platform_has() {
    reaches(Generic4, Arch::PowerPc64, &[(map("x * y"), "xvmulsp")]);
    reaches(Generic8, Arch::X86_64, &[(map("x * y"), "mulps !vmulps")]);
    reaches(Generic4, Arch::RiscV64, &[(map("x * y"), "fmul.s")]);
}

#[test]
fn checks_leave_the_main_loop_with_32_bit_pointers_too() {
    for (target, arch) in [(Avx2, Arch::X86), (Neon, Arch::Arm), (Simd128, Arch::Wasm32)] {
        let compiled = compile_on(&map("x + ys[i + 1]"), Isa::on(target, arch));
        compiled.main_loop().never_uses("boolx").lacks(&["check"]).is_regular();
    }
}
