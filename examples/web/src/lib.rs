//! Draws Julia sets for `index.html`.

use std::cell::RefCell;

use spmd::prelude::*;
use spmd::{Target, with_target};

/// `c` picks the set. A pixel is RGBA, from its low byte up.
#[spmd::kernel]
fn julia(c: (f32, f32), width: usize, height: usize, pixels: &mut [u32]) {
    const LIMIT: u32 = 200;
    let scale = 3.2 / width as f32;
    for (row, column) in foreach((0..height, 0..width)) {
        let mut x = (column as f32 - width as f32 / 2.0) * scale;
        let mut y = (row as f32 - height as f32 / 2.0) * scale;
        let mut steps = 0;
        while steps < LIMIT && x * x + y * y <= 4.0 {
            (x, y) = (x * x - y * y + c.0, 2.0 * x * y + c.1);
            steps += 1;
        }
        let glow = (steps % LIMIT) as f32 / LIMIT as f32;
        let [red, green, blue] = [glow, glow.sqrt(), glow.sqrt().sqrt()].map(|x| (x * 255.0) as u8);
        pixels[row * width + column] = u32::from_le_bytes([red, green, blue, 255]);
    }
}

thread_local! {
    static PIXELS: RefCell<Vec<u32>> = RefCell::default();
}

/// Gives the address of the pixels, which stay there until the next call.
#[unsafe(no_mangle)]
pub extern "C" fn draw(x: f32, y: f32, width: usize, height: usize, is_scalar: bool) -> *const u32 {
    let target = if is_scalar { Target::Generic1 } else { Target::active() };
    PIXELS.with_borrow_mut(|pixels| {
        pixels.resize(width * height, 0);
        with_target(target, || julia((x, y), width, height, pixels));
        pixels.as_ptr()
    })
}

/// The lanes that kernels get here, which is 1 if they run as scalar code.
#[unsafe(no_mangle)]
pub extern "C" fn lanes() -> usize {
    #[spmd::kernel]
    fn count() -> usize {
        lane_count()
    }
    count()
}
