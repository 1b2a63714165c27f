//! The Mandelbrot set: a divergent loop that is bound by latency.

use super::prelude::*;

#[spmd::function]
#[inline]
pub fn escape_time(cx: f32, cy: f32, limit: u32) -> u32 {
    let (mut x, mut y, mut n) = (cx, cy, 0);
    while n < limit && x * x + y * y <= 4.0 {
        (x, y) = (x * x - y * y + cx, 2.0 * x * y + cy);
        n += 1;
    }
    n
}

#[forms]
#[spmd::kernel(float = "contract")]
fn mandelbrot(width: usize, height: usize, limit: u32, out: &mut [u32]) {
    for (y, x) in foreach((0..height, 0..width)) {
        let cx = x as f32 / width as f32 * 3.0 - 2.0;
        let cy = y as f32 / height as f32 * 2.0 - 1.0;
        out[y * width + x] = escape_time(cx, cy, limit);
    }
}

type Ispc = unsafe extern "C" fn(i32, i32, i32, *mut u32);

pub fn race(track: &Track) -> Result<Times> {
    let (width, height, limit) = (track.size.side(384, 1001), track.size.side(192, 501), 128);
    track
        .race(vec![0; width * height], Agreement::MostlyWithin(0.0))
        .rust(mandelbrot_in, |kernel, out| kernel(width, height, limit, out))
        // SAFETY: `out` has an element for each pixel.
        .ispc(&["mandelbrot"], |kernel: Ispc, out| unsafe {
            kernel(width as i32, height as i32, limit as i32, out.as_mut_ptr())
        })?
        .run()
}
