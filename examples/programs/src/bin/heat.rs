//! The heat equation on `ndarray` arrays: a stencil, with a reduction across threads.

use std::f64::consts::PI;

use anyhow::{Result, ensure};
use clap::Parser;
use ndarray::Array2;
use spmd::prelude::*;
use spmd_examples::beside_scalar;

/// The time step, over the square of the grid's spacing. Past 0.25 the scheme is unstable.
#[spmd::data]
const RATE: f64 = 0.2;

/// Lets a square plate with cold edges cool down.
#[derive(Parser)]
struct Arguments {
    /// Points along each edge
    #[arg(long, default_value_t = 301, value_parser = clap::value_parser!(u16).range(3..))]
    size: u16,
    #[arg(long, default_value_t = 2000, value_parser = clap::value_parser!(u32).range(1..))]
    steps: u32,
}

/// Steps the points inside the edges, and gives the hottest.
#[spmd::kernel]
fn step(width: usize, old: &[f64], new: &mut [f64]) -> f64 {
    let (height, mut hottest) = (old.len() / width, f64::MIN);
    for y in launch(1..height - 1) {
        for x in foreach(1..width - 1) {
            let at = y * width + x;
            let around = old[at - 1] + old[at + 1] + old[at - width] + old[at + width];
            new[at] = old[at] + RATE * (around - 4.0 * old[at]);
            hottest = hottest.max(new[at]);
        }
    }
    hottest
}

fn solve(start: &Array2<f64>, steps: u32) -> (Array2<f64>, f64) {
    let (mut old, mut new, mut hottest) = (start.clone(), start.clone(), f64::NAN);
    for _ in 0..steps {
        let slices = old.as_slice().zip(new.as_slice_mut());
        let (from, to) = slices.expect("the arrays are in row-major order");
        hottest = step(start.ncols(), from, to);
        (old, new) = (new, old);
    }
    (old, hottest)
}

fn main() -> Result<()> {
    let Arguments { size, steps } = Arguments::parse();
    let (size, spacing) = (usize::from(size), 1.0 / f64::from(size - 1));
    let wave = |i: usize| (PI * i as f64 * spacing).sin();
    let start = Array2::from_shape_fn((size, size), |(y, x)| wave(y) * wave(x));

    let [scalar, vector] = beside_scalar(|| solve(&start, steps));
    ensure!(vector.0 == scalar.0, "the two plates differ");

    // This start keeps its shape, and fades at a known rate.
    let time = f64::from(steps) * RATE * spacing * spacing;
    let exact = &start * (-2.0 * PI * PI * time).exp();
    let error = (&vector.0 - &exact).fold(0.0, |most, error| error.abs().max(most));
    println!("at time {time:.4} the hottest point is {:.6}", vector.1);
    println!("the largest error is {error:.1e}");
    Ok(())
}
