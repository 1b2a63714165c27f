//! Times the C entry point of a kernel beside a call from Rust. Build it with `--release`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use spmd::prelude::*;

#[spmd::kernel(export)]
fn saxpy(a: f32, xs: &[f32], ys: &mut [f32]) {
    for i in foreach(0..xs.len()) {
        ys[i] += a * xs[i];
    }
}

#[spmd::kernel(export)]
fn dot(xs: &[f32], ys: &[f32]) -> f32 {
    let mut sum = 0.0;
    for i in foreach(0..xs.len()) {
        sum += xs[i] * ys[i];
    }
    sum
}

unsafe extern "C" {
    fn c_entry_saxpy(a: f32, xs: *const f32, xs_len: usize, ys: *mut f32, ys_len: usize) -> i32;
    fn c_entry_dot(
        xs: *const f32,
        xs_len: usize,
        ys: *const f32,
        ys_len: usize,
        result: *mut f32,
    ) -> i32;
}

/// The least time of a call, in nanoseconds.
fn time(elements: usize, mut call: impl FnMut()) -> f64 {
    let (calls, end) =
        (1 + 1_000_000 / (elements + 100), Instant::now() + Duration::from_millis(200));
    let batch = || {
        let start = Instant::now();
        (0..calls).for_each(|_| call());
        (start < end).then(|| start.elapsed().as_secs_f64() * 1e9 / calls as f64)
    };
    std::iter::from_fn(batch).fold(f64::INFINITY, f64::min)
}

fn main() {
    // Through pointers that rustc cannot see, neither side is inlined into the loop that times it.
    let saxpy: fn(f32, &[f32], &mut [f32]) = black_box(saxpy);
    let dot: fn(&[f32], &[f32]) -> f32 = black_box(dot);
    let c_saxpy: unsafe extern "C" fn(_, _, _, _, _) -> _ = black_box(c_entry_saxpy);
    let c_dot: unsafe extern "C" fn(_, _, _, _, _) -> _ = black_box(c_entry_dot);

    println!("Nanoseconds a call, on {}:\n", spmd::Target::active());
    println!("| elements | `saxpy` from Rust | from C | `dot` from Rust | from C |");
    println!("| --: | --: | --: | --: | --: |");
    for n in [1, 16, 100, 1000, 1_000_000] {
        let (xs, mut ys, mut sum) = (vec![1.0; n], vec![2.0; n], 0.0);
        let times = [
            time(n, || saxpy(0.5, &xs, &mut ys)),
            // SAFETY: both vectors have `n` elements.
            time(n, || assert_eq!(unsafe { c_saxpy(0.5, xs.as_ptr(), n, ys.as_mut_ptr(), n) }, 0)),
            time(n, || sum = dot(&xs, &ys)),
            // SAFETY: as above.
            time(n, || assert_eq!(unsafe { c_dot(xs.as_ptr(), n, ys.as_ptr(), n, &mut sum) }, 0)),
        ];
        println!("| {n} | {} |", times.map(|time| format!("{time:.1}")).join(" | "));
    }
}
