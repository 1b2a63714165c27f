//! A function gives one result for one target, wherever in a kernel it is called and however wide
//! the gang is.

use std::hint::black_box;

use spmd::prelude::*;
use spmd::{Target, with_target};

use crate::inputs::Inputs;

/// Between them, these reach every primitive, and rare paths with one and with several results.
#[spmd::function]
fn several(x: f32) -> [f64; 5] {
    let wide = x as f64;
    [x.ln() as f64, x.sin() as f64, (rcp(x) + rsqrt(x)) as f64, wide.exp(), rsqrt(wide) % 1e-9]
}

macro_rules! at_width {
    ($name:ident, $targets:literal) => {
        #[spmd::kernel(targets = $targets)]
        fn $name(xs: &[f32], out: &mut [[f64; 5]]) {
            for (&x, out) in foreach(xs.iter().zip(out)) {
                *out = several(x);
            }
        }
    };
}
at_width!(chosen, "sse2, avx2, avx512skx");
at_width!(narrow, "sse2-i32x1, avx2-i32x2, avx512skx-i32x4");
at_width!(wide, "sse2-i32x8, avx2-i32x32, avx512skx-i32x64");

#[spmd::kernel(targets = "sse2, avx2, avx512skx")]
fn alone(x: f32) -> [f64; 5] {
    several(x)
}

#[spmd::kernel(targets = "sse2, avx2, avx512skx")]
fn of_constant() -> [f64; 5] {
    several(1234.567)
}

#[spmd::kernel(targets = "sse2, avx2, avx512skx")]
fn invariant_where(x: f32, is_wanted: &[bool], out: &mut [f32]) {
    for (&is_wanted, out) in foreach(is_wanted.iter().zip(out)) {
        if is_wanted {
            *out = x.sin();
        }
    }
}

#[spmd::kernel(targets = "sse2, avx2, avx512skx")]
fn first_sine_above(xs: &[f32], limit: f32) -> Option<usize> {
    for (index, x) in foreach(xs.iter().enumerate()) {
        if x.sin() > limit {
            return Some(index);
        }
    }
    None
}

#[spmd::kernel(targets = "sse2, avx2, avx512skx")]
fn count_by_logarithm(xs: &[f32], bins: &mut [u32; 16]) {
    for x in foreach(xs) {
        bins[(x.ln() as usize).min(15)] += 1;
    }
}

#[spmd::kernel(targets = "sse2, avx2, avx512skx")]
fn whole_answers(x: f64) -> [f64; 3] {
    [x.log10(), x.cbrt(), x.powf(2.0)]
}

fn on_each_target(test: impl Fn()) {
    let vector = Target::available().iter().filter(|&&target| target != Target::Generic1);
    vector.for_each(|&target| with_target(target, &test));
}

/// Ordinary arguments among rare ones, and a last gang that is not full.
fn arguments() -> Vec<f32> {
    Inputs::Angles.pairs::<f32>(1001).0.into_iter().rev().step_by(7).take(1001).collect()
}

/// This text tells the zeros apart, and not the NaNs.
fn text(results: [f64; 5]) -> String {
    format!("{results:?}")
}

#[test]
fn the_width_does_not_matter() {
    let xs = arguments();
    on_each_target(|| {
        for kernel in [chosen, narrow, wide] {
            let mut out = vec![[0.0; 5]; xs.len()];
            kernel(&xs, &mut out);
            for (&x, results) in xs.iter().zip(out) {
                assert_eq!(text(results), text(alone(x)), "at {x} on {}", Target::active());
            }
        }
    });
}

#[test]
fn a_constant_argument_does_not_matter() {
    on_each_target(|| assert_eq!(of_constant(), alone(black_box(1234.567))));
}

#[test]
fn an_invariant_call_only_reaches_its_lanes() {
    let is_wanted: Vec<bool> = (0..77).map(|index| index % 3 == 0).collect();
    on_each_target(|| {
        for x in [0.5, 1e30] {
            let mut out = vec![7.0; is_wanted.len()];
            invariant_where(x, &is_wanted, &mut out);
            let expected = is_wanted.iter().map(|&is| if is { alone(x)[1] as f32 } else { 7.0 });
            assert_eq!(out, expected.collect::<Vec<_>>());
        }
    });
}

#[test]
fn rare_paths_work_in_searches_and_bins() {
    let xs = arguments();
    on_each_target(|| {
        for limit in [0.5, 0.999, 1.0] {
            let expected = xs.iter().position(|&x| alone(x)[1] as f32 > limit);
            assert_eq!(first_sine_above(&xs, limit), expected);
        }
        let (mut bins, mut expected) = ([0; 16], [0; 16]);
        count_by_logarithm(&xs, &mut bins);
        xs.iter().for_each(|&x| expected[(alone(x)[0] as usize).min(15)] += 1);
        assert_eq!(bins, expected);
    });
}

#[test]
fn the_usual_whole_answers_are_exact() {
    on_each_target(|| {
        for power in 0..=22 {
            assert_eq!(whole_answers(10f64.powi(power))[0], f64::from(power));
        }
        for root in (-200..=200).map(f64::from) {
            assert_eq!(whole_answers(root * root * root)[1], root);
            assert_eq!(whole_answers(root)[2], root * root);
        }
    });
}

#[spmd::kernel(targets = "sse2, avx2, avx512skx")]
fn powers(x: f64, y: f64) -> (f32, f64) {
    ((x as f32).powf(y as f32), x.powf(y))
}

#[test]
fn whole_powers_that_fit_are_exact() {
    on_each_target(|| {
        for base in (-1000..=1000i64).filter(|base| base.abs() > 1) {
            let all = std::iter::successors(Some(1), |power: &i64| power.checked_mul(base));
            for (exponent, power) in all.take_while(|power| power.abs() < 1 << 53).enumerate() {
                let (single, double) = powers(base as f64, exponent as f64);
                assert_eq!(double, power as f64, "{base}^{exponent}");
                assert!(single == power as f32 || power.abs() > 1 << 24, "{base}^{exponent}");
            }
        }
    });
}
