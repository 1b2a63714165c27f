//! Draws the Mandelbrot set to `mandelbrot.png`, and times the kernel on each target of this CPU.
//!
//! Run it with `cargo run --release --example mandelbrot`.

use std::error::Error;
use std::fs::File;
use std::io::BufWriter;
use std::time::{Duration, Instant};

use spmd::prelude::*;
use spmd::{Target, with_target};

const WIDTH: usize = 1152;
const HEIGHT: usize = 768;
const LIMIT: u32 = 256;
const FILE: &str = "mandelbrot.png";

#[spmd::function]
fn escape_time(cx: f32, cy: f32, limit: u32) -> u32 {
    let (mut x, mut y, mut n) = (cx, cy, 0);
    while n < limit && x * x + y * y <= 4.0 {
        (x, y) = (x * x - y * y + cx, 2.0 * x * y + cy);
        n += 1;
    }
    n
}

#[spmd::kernel(targets = "sse2, sse4, avx1, avx2, avx512knl, avx512skx, avx512icl, neon, neon-dot")]
fn mandelbrot(width: usize, height: usize, limit: u32, out: &mut [u32]) {
    for (y, x) in foreach((0..height, 0..width)) {
        let cx = x as f32 / width as f32 * 3.0 - 2.0;
        let cy = y as f32 / height as f32 * 2.0 - 1.0;
        out[y * width + x] = escape_time(cx, cy, limit);
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    // On `generic-1` a kernel is plain Rust, compiled by rustc.
    let (scalar_counts, scalar_time) = render(Target::Generic1);
    println!("{:<12} {scalar_time:>8.1?}", "scalar Rust");
    for &target in &Target::available()[1..] {
        let (counts, time) = render(target);
        assert!(counts == scalar_counts, "{target} draws another picture than scalar Rust");
        println!("{target:<12} {time:>8.1?} {:>6.1}x", scalar_time.div_duration_f64(time));
    }
    write_png(&scalar_counts)?;
    println!("wrote {FILE}, which is the same on every target");
    Ok(())
}

/// Each pixel's escape time, and the shortest of a few runs.
fn render(target: Target) -> (Vec<u32>, Duration) {
    let (mut counts, mut shortest) = (vec![0; WIDTH * HEIGHT], Duration::MAX);
    for _ in 0..3 {
        let start = Instant::now();
        with_target(target, || mandelbrot(WIDTH, HEIGHT, LIMIT, &mut counts));
        shortest = shortest.min(start.elapsed());
    }
    (counts, shortest)
}

fn write_png(counts: &[u32]) -> Result<(), png::EncodingError> {
    let file = BufWriter::new(File::create(FILE)?);
    let mut encoder = png::Encoder::new(file, WIDTH as u32, HEIGHT as u32);
    encoder.set_color(png::ColorType::Rgb);
    let pixels: Vec<u8> = counts.iter().flat_map(|&count| colour(count)).collect();
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&pixels)?;
    writer.finish()
}

/// Black inside the set, and from deep blue to white on the way to its edge.
fn colour(count: u32) -> [u8; 3] {
    if count == LIMIT {
        return [0; 3];
    }
    let nearness = (count as f32 + 1.5).log(LIMIT as f32);
    [2.5, 1.5, 0.6].map(|gamma| (nearness.powf(gamma) * 255.0) as u8)
}
