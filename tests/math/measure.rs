//! Finds the largest error of a function on each target, and holds it to its bound.

use spmd::Target;
use spmd::prelude::*;

use crate::format::{Float, Format, error, last_place};
use crate::inputs::Inputs;
use crate::reference::Exact;

type Kernel<T> = fn(&[T], &[T], &mut [T]);

pub struct Function {
    pub name: &'static str,
    pub bound: Bound,
    pub inputs: Inputs,
    pub reference: fn(f64, f64) -> Exact,
    pub single: Kernel<f32>,
    pub double: Kernel<f64>,
}

#[derive(Clone, Copy)]
pub enum Bound {
    Ulps(f64),
    /// `2 + 4 |y ln x|` ULP. Errors are given as a share of that.
    RoughPower,
}

impl Bound {
    fn error<T: Float>(self, result: T, mut exact: Exact, (x, y): (f64, f64)) -> f64 {
        let Bound::RoughPower = self else { return error(result, exact) };
        // An answer that only just overflows is within this bound of floats that do not.
        if result.into().is_finite() {
            exact.nearest = exact.nearest.clamp(-T::FORMAT.max, T::FORMAT.max);
        }
        let exponent = (y * x.abs().ln()).abs();
        error(result, exact) / (2.0 + if exponent < 1e3 { 4.0 * exponent } else { 0.0 })
    }
}

/// The largest error so far on one target.
#[derive(Clone, Copy)]
struct Worst {
    target: Target,
    error: f64,
    at: (f64, f64),
}

impl Worst {
    fn for_each_target() -> Vec<Worst> {
        let compiled = [Target::Sse2, Target::Avx2, Target::Avx512Skx].into_iter();
        let runnable = compiled.filter(|target| Target::available().contains(target));
        runnable.map(|target| Worst { target, error: 0.0, at: (0.0, 0.0) }).collect()
    }

    fn note(&mut self, error: f64, at: (f64, f64)) {
        assert!(!error.is_nan(), "the error at {at:?} is not a number");
        if error > self.error {
            (self.error, self.at) = (error, at);
        }
    }
}

impl Function {
    pub fn check_samples(&self, count: usize) {
        let (single, double) = (self.sample(self.single, count), self.sample(self.double, count));
        self.judge(&[("f32", single), ("f64", double)]);
    }

    fn sample<T: Float>(&self, kernel: Kernel<T>, count: usize) -> Vec<Worst> {
        let (xs, ys) = self.inputs.pairs::<T>(count);
        let points = || xs.iter().zip(&ys).map(|(&x, &y)| (x.into(), y.into()));
        let exact: Vec<Exact> = points().map(|(x, y)| (self.reference)(x, y)).collect();
        let (mut results, mut worsts) = (vec![T::default(); xs.len()], Worst::for_each_target());
        for worst in &mut worsts {
            spmd::with_target(worst.target, || kernel(&xs, &ys, &mut results));
            for ((&result, &exact), (x, y)) in results.iter().zip(&exact).zip(points()) {
                worst.note(self.bound.error(result, exact, (x, y)), (x, y));
            }
        }
        worsts
    }

    /// The reference is the `f64` kernel, whose errors are a hundred million times smaller.
    pub fn check_every_f32(&self) {
        const BLOCK: usize = 2048;
        let (mut xs, mut results) = (vec![0.0; BLOCK], vec![0.0; BLOCK]);
        let (mut wide, mut exact) = (vec![0.0; BLOCK], vec![0.0; BLOCK]);
        let mut worsts = Worst::for_each_target();
        for first in (0..=u32::MAX).step_by(BLOCK) {
            count_from(first, &mut xs, &mut wide);
            (self.double)(&wide, &wide, &mut exact);
            for worst in &mut worsts {
                spmd::with_target(worst.target, || (self.single)(&xs, &xs, &mut results));
                if !are_surely_within(worst.error, &results, &exact, f32::FORMAT) {
                    for ((&result, &exact), &x) in results.iter().zip(&exact).zip(&wide) {
                        worst.note(error(result, Exact::of(exact)), (x, 0.0));
                    }
                }
            }
        }
        self.judge(&[("every f32", worsts)]);
    }

    fn judge(&self, rows: &[(&str, Vec<Worst>)]) {
        let bound = if let Bound::Ulps(bound) = self.bound { bound } else { 1.0 };
        let mut failures = Vec::new();
        for (format, worsts) in rows {
            let cells = worsts.iter().map(|worst| format!("{} {:.3}", worst.target, worst.error));
            println!("{:18}{format:11}{}", self.name, cells.collect::<Vec<_>>().join("   "));
            for Worst { target, error, at } in worsts.iter().filter(|worst| worst.error > bound) {
                failures.push(format!("{format} on {target}: {error} at {at:?}"));
            }
        }
        assert!(failures.is_empty(), "`{}` is past {bound}: {failures:#?}", self.name);
    }
}

#[spmd::kernel]
fn count_from(first: u32, xs: &mut [f32], wide: &mut [f64]) {
    for (index, (x, wide)) in foreach(xs.iter_mut().zip(wide).enumerate()) {
        *x = f32::from_bits(first + index as u32);
        *wide = *x as f64;
    }
}

/// A quick test that spares most blocks the full one. A correctly rounded result always passes.
#[spmd::kernel]
fn are_surely_within(ulps: f64, results: &[f32], exact: &[f64], format: Format) -> bool {
    let mut are_within = true;
    for (&result, &exact) in foreach(results.iter().zip(exact)) {
        let (result, nearest) = (result as f64, exact as f32 as f64);
        let is_nearest =
            (result.to_bits() == nearest.to_bits()) | (result.is_nan() & exact.is_nan());
        let is_ordinary = (result * exact > 0.0) & (exact.abs() < format.max);
        are_within &= is_nearest
            | (is_ordinary & ((result - exact).abs() <= ulps * last_place(exact, format)));
    }
    are_within
}
