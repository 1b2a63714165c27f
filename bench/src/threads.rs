//! What `launch` gains from a second core, and what it costs when there is next to nothing to do.

use std::hint::black_box;
use std::time::Duration;

use anyhow::{Result, ensure};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use spmd::prelude::*;
use spmd::{Target, with_target};

use crate::races::mandelbrot::escape_time;
use crate::table::{Table, duration, ratio};
use crate::timing;

#[spmd::kernel(float = "contract")]
fn mandelbrot(width: usize, height: usize, limit: u32, out: &mut [u32]) {
    for y in launch(0..height) {
        for x in foreach(0..width) {
            let cx = x as f32 / width as f32 * 3.0 - 2.0;
            let cy = y as f32 / height as f32 * 2.0 - 1.0;
            out[y * width + x] = escape_time(cx, cy, limit);
        }
    }
}

const CHUNK: usize = 16;

#[spmd::kernel]
fn scramble(size: usize, xs: &mut [u32]) {
    for chunk in launch(xs.chunks_mut(size)) {
        for x in foreach(chunk) {
            *x = x.wrapping_mul(3) ^ 1;
        }
    }
}

fn scramble_by_rayon(size: usize, xs: &mut [u32]) {
    xs.par_chunks_mut(size).for_each(|chunk| {
        chunk.iter_mut().for_each(|x| *x = x.wrapping_mul(3) ^ 1);
    });
}

pub fn run(target: Target, budget: Duration) -> Result<Table> {
    let titles = vec![format!("{target}: `launch`"), "its rival".to_owned(), "ratio".to_owned()];
    let mut table = Table::new("threads", "how many times faster `launch` is", "race", titles);
    let cells = |s: Vec<f64>| vec![duration(s[0]), duration(s[1]), ratio(s[1] / s[0])];
    table.row("Mandelbrot on two threads, against one", cells(two_against_one(target, budget)?));
    for tasks in [1, 2, 8, 64, 1024] {
        let seconds = with_target(target, || against_rayon(tasks, budget))?;
        table.row(&format!("{tasks} x {CHUNK} elements, against `par_chunks_mut`"), cells(seconds));
    }
    Ok(table)
}

fn two_against_one(target: Target, budget: Duration) -> Result<Vec<f64>> {
    let (width, height, limit) = (1024, 768, 256);
    let [two, one] = [2, 1].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build());
    let (pools, mut images) = ([two?, one?], [(); 2].map(|()| vec![0; width * height]));
    let seconds = timing::fastest(2, budget, |n, calls| {
        let image = &mut images[n];
        let draw = || (0..calls).for_each(|_| mandelbrot(width, height, limit, image));
        pools[n].install(|| with_target(target, draw));
    });
    ensure!(images[0] == images[1], "the image depends on the number of threads");
    Ok(seconds)
}

/// Both are called from outside the global pool, as from a program's main thread.
fn against_rayon(tasks: usize, budget: Duration) -> Result<Vec<f64>> {
    let contestants = black_box([scramble, scramble_by_rayon]);
    let mut xs: Vec<u32> = (0..(tasks * CHUNK) as u32).collect();
    let [own, other] = contestants.map(|contestant| {
        let mut copy = xs.clone();
        contestant(CHUNK, &mut copy);
        copy
    });
    ensure!(own == other, "`launch` and rayon disagree");
    Ok(timing::fastest(2, budget, |n, calls| {
        (0..calls).for_each(|_| contestants[n](CHUNK, &mut xs));
    }))
}
