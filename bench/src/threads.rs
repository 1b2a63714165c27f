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
    let [inside, outside, alone] = draw_in_each_way(target, budget)?;
    table.row("Mandelbrot in a pool of two, against one thread", cells(vec![inside, alone]));
    let threads = rayon::current_num_threads();
    table.row(&format!("The same from outside a pool of {threads}"), cells(vec![outside, alone]));
    for tasks in [1, 2, 8, 64, 1024] {
        let seconds = with_target(target, || against_rayon(tasks, budget))?;
        table.row(&format!("{tasks} x {CHUNK} elements, against `par_chunks_mut`"), cells(seconds));
    }
    Ok(table)
}

/// In a pool of two threads, from outside the global pool, and in a pool of one.
fn draw_in_each_way(target: Target, budget: Duration) -> Result<[f64; 3]> {
    let (width, height, limit) = (1024, 768, 256);
    let [two, one] = [2, 1].map(|threads| ThreadPoolBuilder::new().num_threads(threads).build());
    let pools = [Some(two?), None, Some(one?)];
    let mut images = [(); 3].map(|()| vec![0; width * height]);
    let seconds = timing::fastest(pools.len(), budget, |n, calls| {
        let image = &mut images[n];
        let mut draw = || {
            with_target(target, || (0..calls).for_each(|_| mandelbrot(width, height, limit, image)))
        };
        match &pools[n] {
            Some(pool) => pool.install(draw),
            None => draw(),
        }
    });
    ensure!(images.iter().all(|image| *image == images[0]), "the image depends on the threads");
    Ok(std::array::from_fn(|n| seconds[n]))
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
