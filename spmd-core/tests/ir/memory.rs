//! Which memory operation each shape of address gets.

use spmd_core::options::{Optimisation, Target};

use crate::harness::{compile, compile_for, compile_without, kernel};

const SLICES: &str = "a: &[f32], at: &[u32], out: &mut [f32]";

#[test]
fn the_main_loop_has_no_mask_and_no_check_on_any_target() {
    for &target in &Target::ALL[1..] {
        let source = kernel(SLICES, "out[i] += 2.0 * a[i];");
        let compiled = compile_for(&source, target);
        let vector = format!("f32x{}", compiled.gang.part_lanes);
        let main = compiled.main_loop().never_uses("boolx").lacks(&["check"]).is_regular();
        main.has(&[
            &format!("load {vector}"),
            &format!("fmul {vector}"),
            &format!("store ptr {vector}"),
        ]);
        let partial: &[&str] = match target {
            Target::Sse2 | Target::Sse4 | Target::Simd128 => &["overread"],
            _ if (Target::Avx1..=Target::Avx512Icl).contains(&target) => {
                &["masked_load", "masked_store"]
            }
            _ => &[&format!("load {vector}"), "load f32"],
        };
        compile_without(&source, target, Optimisation::ShortLoops)
            .tail()
            .has(partial)
            .lacks(&["check"]);
    }
}

#[test]
fn the_entry_takes_no_mask() {
    let compiled = compile(&kernel(SLICES, "if a[i] > 0.0 { out[i] = 1.0; }"));
    let entry = &compiled.module.functions[compiled.module.entry];
    assert_eq!(entry.body.params.len(), 7);
    assert!(entry.body.params.iter().all(|&param| !entry.names.values[param].is_vector()));
}

#[test]
fn a_uniform_address_is_loaded_once_ahead_of_the_loop() {
    let compiled = compile(&kernel(SLICES, "out[i] = a[0] * out[i];"));
    compiled.whole().has(&["load f32"]);
    compiled.main_loop().lacks(&["load f32", "check"]).is_regular();
}

#[test]
fn a_reversed_access_is_a_load_and_a_shuffle() {
    compile(&kernel(SLICES, "out[i] = a[n - 1 - i];"))
        .main_loop()
        .has(&["load f32x16", "shuffle"])
        .is_regular();
}

#[test]
fn indices_of_32_bits_are_contiguous() {
    let source = "#[spmd::kernel] fn k(w: i32, h: i32, a: &[f32], out: &mut [f32]) {
        for (y, x) in foreach((1..h, 1..w)) { out[(y * w + x) as usize] = a[((y - 1) * w + x - 1) as usize]; }
    }";
    compile(source)
        .main_loop()
        .has(&["load f32x16"])
        .lacks(&["check"])
        .never_uses("boolx")
        .is_regular();
}

#[test]
fn a_guarded_neighbour_is_a_masked_load() {
    let compiled = compile(&kernel(SLICES, "if i > 0 { out[i] = a[i - 1]; }"));
    compiled.main_loop().has(&["masked_load", "masked_store"]).lacks(&["gather", "scatter"]);
}

#[test]
fn a_stencil_needs_no_check_in_its_loop() {
    let source = "#[spmd::kernel] fn k(w: usize, h: usize, a: &[f32], out: &mut [f32]) {
        for (y, x) in foreach((1..h - 1, 1..w - 1)) {
            let i = y * w + x;
            out[i] += a[i - 1] + a[i + 1] + a[i - w] + a[i + w];
        }
    }";
    compile(source).main_loop().lacks(&["check"]).never_uses("boolx").is_regular();
}

#[test]
fn columns_of_a_matrix_are_proved_apart() {
    let body = "for j in 1..m { out[j * n + i] += out[(j - 1) * n + i]; }";
    compile(&kernel("m: usize, out: &mut [f32]", body))
        .main_loop()
        .lacks(&["check"])
        .never_uses("boolx")
        .is_regular();
}

#[test]
fn data_indices_gather_and_scatter_in_32_bits() {
    let compiled = compile(&kernel(SLICES, "out[at[i] as usize] = a[at[i] as usize];"));
    compiled.main_loop().has(&["gather f32x16 ptr i32x16", "scatter ptr i32x16"]);
}

#[test]
fn interleaved_channels_are_whole_vectors() {
    let body = "for c in 0..3 { out[3 * i + c] = a[3 * i + 2 - c] + 1.0; }";
    compile(&kernel(SLICES, body))
        .main_loop()
        .has(&["shuffle", "store ptr f32x16"])
        .never_uses("boolx")
        .is_regular();
}

#[test]
fn fields_at_a_data_index_are_loaded_together() {
    let body = "let [x, y, z, w] = a[at[i] as usize]; out[i] = x * y + z * w;";
    let compiled = compile(&kernel("a: &[[f32; 4]], at: &[u32], out: &mut [f32]", body));
    compiled.main_loop().has(&["load_each f32x16 f32x16 f32x16 f32x16"]).lacks(&["gather"]);
}

#[test]
fn neighbours_at_a_data_index_are_loaded_together() {
    let compiled = compile(&kernel(SLICES, "let k = at[i] as usize; out[i] = a[k] - a[k + 1];"));
    compiled.main_loop().has(&["load_each f32x16 f32x16 ptr"]).lacks(&["gather"]);
}

#[test]
fn a_small_table_stays_in_registers() {
    let table = "const T: [f32; 8] = [1.0, 2.0, 4.0, 3.0, 9.0, 7.0, 6.0, 5.0];";
    let source = format!("{table} {}", kernel(SLICES, "out[i] = T[at[i] as usize % 8];"));
    for target in [Target::Avx2, Target::Avx512Skx] {
        compile_for(&source, target).main_loop().has(&["lookup"]).lacks(&["check"]).is_regular();
    }
}

#[test]
fn only_a_fallback_makes_its_vector_of_indices() {
    let body = "out[i] = a[i / 2] + b[i / 2];";
    let compiled = compile(&kernel("a: &[f32], b: &[f32], out: &mut [f32]", body));
    let is_shift = |line: &&String| line.starts_with("lshr") && line.contains('x');
    let shifts = |lines: Vec<String>| lines.iter().filter(is_shift).count();
    let main = compiled.main_loop();
    let in_fallbacks: usize = main.else_arms().map(|arm| shifts(arm.lines())).sum();
    assert!(in_fallbacks > 0, "{:#?}", main.lines());
    assert_eq!(shifts(main.lines()), in_fallbacks);
}

#[test]
fn an_array_in_each_lane_is_contiguous_at_a_uniform_index() {
    let body =
        "let mut t = [0.0; 100]; for j in 0..m { t[j] = t[j / 2] + a[i]; } out[i] = t[m / 3];";
    let compiled = compile(&kernel("m: usize, a: &[f32], out: &mut [f32]", body));
    compiled.main_loop().never_uses("boolx").is_regular();
}

#[test]
fn slice_iterators_leave_no_check() {
    let source = "#[spmd::kernel] fn k(a: &[f32], out: &mut [f32]) {
        for (x, pair) in foreach(out.iter_mut().zip(a.windows(2))) { *x = pair[1] - pair[0]; }
    }";
    let compiled = compile(source);
    compiled.whole().lacks(&["check"]);
    compiled.main_loop().never_uses("boolx").is_regular();
}

#[test]
fn fields_beside_an_array_are_variables() {
    let body = "let mut ring = ([0.0; 64], 0);
        for j in 0..m { ring.0[ring.1] = ring.0[j % 64] + a[i]; ring.1 = (ring.1 + 5) % 64; }
        out[i] = ring.0[ring.1];";
    let compiled = compile(&kernel("m: usize, a: &[f32], out: &mut [f32]", body));
    compiled.main_loop().never_uses("boolx").is_regular();
}

#[test]
fn an_array_that_is_iterated_by_value_stays_in_registers() {
    let body = "let row = [a[i], a[i + 1], a[i + 2]];
        for (k, x) in row.into_iter().enumerate() { out[i] += (0..3).map(|c| x * row[c]).sum::<f32>() * k as f32; }";
    let compiled = compile(&kernel(SLICES, body));
    compiled.main_loop().lacks(&["local"]).never_uses("boolx").is_regular();
}

#[test]
fn the_channels_of_a_pixel_are_one_word() {
    let source = "#[spmd::kernel] fn k(pixels: &mut [[u8; 4]]) {
        for pixel in foreach(pixels) { let [r, g, b, a] = *pixel; *pixel = [b, g / 2, r, !a]; }
    }";
    compile(source).main_loop().lacks(&["shuffle"]).never_uses("boolx").is_regular();
}

#[test]
fn an_unchecked_index_is_as_narrow_as_a_checked_one() {
    let body = "let k = wide[i]; out[i] = unsafe { a.get_unchecked(k) + a.get_unchecked(k + 1) };";
    let compiled = compile(&kernel("a: &[f32], wide: &[usize], out: &mut [f32]", body));
    compiled.main_loop().has(&["load_each f32x16 f32x16 ptr i32x16"]).lacks(&["check"]);
}
