//! One job through each way of calling it: square the length of each point, and give the largest.

use std::hint::black_box;
use std::ops::{Add, Mul};
use std::time::Duration;

use anyhow::{Result, ensure};
use spmd::prelude::*;
use spmd::vector::vec2;
use spmd::{Target, with_target};

use self::points::Points;
use crate::inputs::Inputs;
use crate::table::{Table, duration};
use crate::timing;

const COUNTS: [usize; 4] = [3, 100, 10_000, 10_000_000];

fn scalar(xs: &[f32], ys: &[f32], out: &mut [f32]) -> f32 {
    let mut most = 0.0;
    for i in 0..out.len() {
        out[i] = xs[i] * xs[i] + ys[i] * ys[i];
        if out[i] > most {
            most = out[i];
        }
    }
    most
}

#[spmd::kernel(export)]
fn squares(xs: &[f32], ys: &[f32], out: &mut [f32]) -> f32 {
    let mut most = 0.0;
    for i in foreach(0..out.len()) {
        out[i] = xs[i] * xs[i] + ys[i] * ys[i];
        if out[i] > most {
            most = out[i];
        }
    }
    most
}

unsafe extern "C" {
    fn spmd_bench_squares(
        xs: *const f32,
        xs_len: usize,
        ys: *const f32,
        ys_len: usize,
        out: *mut f32,
        out_len: usize,
        result: *mut f32,
    ) -> i32;
}

#[spmd::kernel]
fn with_helper(xs: &[f32], ys: &[f32], out: &mut [f32]) -> f32 {
    let mut most = 0.0;
    for i in foreach(0..out.len()) {
        out[i] = vec2(xs[i], ys[i]).length_squared();
        if out[i] > most {
            most = out[i];
        }
    }
    most
}

#[spmd::module]
mod points {
    use spmd::prelude::*;

    pub struct Points<'a> {
        pub xs: &'a [f32],
        pub ys: &'a [f32],
    }

    impl Points<'_> {
        #[spmd::kernel]
        pub fn squares(&self, out: &mut [f32]) -> f32 {
            let mut most = 0.0;
            for i in foreach(0..out.len()) {
                out[i] = self.xs[i] * self.xs[i] + self.ys[i] * self.ys[i];
                if out[i] > most {
                    most = out[i];
                }
            }
            most
        }
    }
}

#[spmd::kernel(instantiate(T = [f64, f32]))]
fn generic<T>(xs: &[T], ys: &[T], out: &mut [T]) -> T
where
    T: Copy + Default + PartialOrd + Add<Output = T> + Mul<Output = T>,
{
    let mut most = T::default();
    for i in foreach(0..out.len()) {
        out[i] = xs[i] * xs[i] + ys[i] * ys[i];
        if out[i] > most {
            most = out[i];
        }
    }
    most
}

#[spmd::kernel]
fn in_tasks(xs: &[f32], ys: &[f32], out: &mut [f32]) -> f32 {
    const PART: usize = 16_384;
    let mut most = 0.0;
    for ((xs, ys), out) in launch(xs.chunks(PART).zip(ys.chunks(PART)).zip(out.chunks_mut(PART))) {
        for i in foreach(0..out.len()) {
            out[i] = xs[i] * xs[i] + ys[i] * ys[i];
            if out[i] > most {
                most = out[i];
            }
        }
    }
    most
}

/// Makes so many calls, and gives the result of the last.
type Runner<'a> = Box<dyn Fn(&mut [f32], u32) -> f32 + 'a>;

/// Through a pointer that rustc cannot see, no way is inlined into the loop that times it.
fn runner<'a, F: Copy + 'a>(function: F, call: impl Fn(F, &mut [f32]) -> f32 + 'a) -> Runner<'a> {
    let function = black_box(function);
    Box::new(move |out, calls| (0..calls).fold(0.0, |_, _| call(function, out)))
}

fn ways<'a>(xs: &'a [f32], ys: &'a [f32]) -> [(&'static str, Runner<'a>); 7] {
    type Function = fn(&[f32], &[f32], &mut [f32]) -> f32;
    type Entry = unsafe extern "C" fn(
        *const f32,
        usize,
        *const f32,
        usize,
        *mut f32,
        usize,
        *mut f32,
    ) -> i32;

    let direct = |function: Function| runner(function, move |function, out| function(xs, ys, out));
    let points = Points { xs, ys };
    let on_points =
        move |method: fn(&Points<'a>, &mut [f32]) -> f32, out: &mut [f32]| method(&points, out);
    let from_c = move |entry: Entry, out: &mut [f32]| {
        let (mut most, length) = (0.0, out.len());
        // SAFETY: each pointer comes with the length of its slice.
        let status = unsafe {
            entry(xs.as_ptr(), xs.len(), ys.as_ptr(), ys.len(), out.as_mut_ptr(), length, &mut most)
        };
        assert_eq!(status, 0);
        most
    };
    [
        ("Scalar Rust", direct(scalar)),
        ("A kernel", direct(squares)),
        ("With a helper from another crate", direct(with_helper)),
        ("As a method", runner(Points::squares as _, on_points)),
        ("As a generic instance", direct(generic::<f32>)),
        ("With `launch`", direct(in_tasks)),
        ("From C", runner(spmd_bench_squares as _, from_c)),
    ]
}

pub fn run(target: Target, budget: Duration) -> Result<Table> {
    let columns = COUNTS.map(|count| with_target(target, || time_each_way(count, budget)));
    let columns = columns.into_iter().collect::<Result<Vec<_>>>()?;
    let (first, titles) = (format!("elements, on {target}"), COUNTS.map(|count| count.to_string()));
    let mut table = Table::new("interfaces", "the time of a call", &first, titles.into());
    for (row, (name, _)) in ways(&[], &[]).into_iter().enumerate() {
        table.row(name, columns.iter().map(|seconds| duration(seconds[row])).collect());
    }
    Ok(table)
}

fn time_each_way(count: usize, budget: Duration) -> Result<Vec<f64>> {
    let mut inputs = Inputs::new();
    let [xs, ys, mut expected, mut out] = [(); 4].map(|()| inputs.floats(count, -1.0..1.0));
    let (ways, most) = (ways(&xs, &ys), scalar(&xs, &ys, &mut expected));
    for (name, run) in &ways {
        out.fill(0.0);
        ensure!(run(&mut out, 1) == most && out == expected, "the output is wrong: {name}");
    }
    Ok(timing::fastest(ways.len(), budget, |n, calls| _ = ways[n].1(&mut out, calls)))
}
