//! BC1: each 4x4 block of pixels as two colours, and two bits a pixel between them.

use super::prelude::*;

#[spmd::function]
#[inline(always)]
fn channel(pixel: u32, c: usize) -> i32 {
    (pixel >> (8 * c) & 255) as i32
}

#[spmd::function]
#[inline(always)]
fn pack(colour: [i32; 3]) -> u32 {
    (colour[0] >> 3 << 11 | colour[1] >> 2 << 5 | colour[2] >> 3) as u32
}

#[forms]
#[spmd::kernel(float = "contract")]
fn encode(columns: usize, rows: usize, image: &[u32], out: &mut [u32]) {
    for (y, x) in foreach((0..rows, 0..columns)) {
        let (mut block, mut low, mut high) = ([0; 16], [255; 3], [0; 3]);
        for p in 0..16 {
            block[p] = image[(4 * y + p / 4) * 4 * columns + 4 * x + p % 4];
            for c in 0..3 {
                low[c] = low[c].min(channel(block[p], c));
                high[c] = high[c].max(channel(block[p], c));
            }
        }
        let axis = [high[0] - low[0], high[1] - low[1], high[2] - low[2]];
        let length = axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2];
        let mut bits = 0;
        for (p, pixel) in block.into_iter().enumerate() {
            let along = 6 * (0..3).map(|c| (channel(pixel, c) - low[c]) * axis[c]).sum::<i32>();
            let code = if along < length {
                1
            } else if along < 3 * length {
                3
            } else if along < 5 * length {
                2
            } else {
                0
            };
            bits |= code << (2 * p);
        }
        out[2 * (y * columns + x)] = pack(high) | pack(low) << 16;
        out[2 * (y * columns + x) + 1] = bits;
    }
}

type Ispc = unsafe extern "C" fn(i32, i32, *const u32, *mut u32);

pub fn race(track: &Track) -> Result<Times> {
    let [columns, rows] = track.size.grid([128, 8], [1921, 1001]);
    let image = Inputs::new().integers(16 * columns * rows, 0..1 << 24);
    track
        .race(vec![0; 2 * columns * rows], Agreement::Exact)
        .rust(encode_in, |kernel, out| kernel(columns, rows, &image, out))
        // SAFETY: each block has 16 pixels in the picture, and two words in `out`.
        .ispc(&["encode"], |kernel: Ispc, out| unsafe {
            kernel(columns as i32, rows as i32, image.as_ptr(), out.as_mut_ptr())
        })?
        .run()
}
