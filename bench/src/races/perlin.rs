//! Four octaves of gradient noise in three dimensions: many look-ups in one small table.

use self::noise::{PERMUTATION, noise};
use super::prelude::*;
use crate::geometry::Vec3;

#[spmd::module]
mod noise {
    use crate::geometry::Vec3;

    pub static PERMUTATION: [u32; 256] = shuffled();

    const fn shuffled() -> [u32; 256] {
        let (mut table, mut state, mut i) = ([0; 256], 1u32, 0);
        while i < 256 {
            state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let other = (state >> 16) as usize % (i + 1);
            table[i] = table[other];
            table[other] = i as u32;
            i += 1;
        }
        table
    }

    #[inline(always)]
    fn permute(n: u32) -> u32 {
        PERMUTATION[(n & 255) as usize]
    }

    /// The slope, at an offset, of one of the gradients that point to the edges of a cube.
    #[inline(always)]
    fn gradient(hash: u32, offset: Vec3) -> f32 {
        let (a, b) = match hash & 12 {
            0 => (offset.x, offset.y),
            4 => (offset.x, offset.z),
            _ => (offset.y, offset.z),
        };
        (if hash & 1 == 0 { a } else { -a }) + (if hash & 2 == 0 { b } else { -b })
    }

    /// Blends `side(0)` and `side(1)`, with no kink at either end.
    #[inline(always)]
    fn blend(t: f32, side: impl Fn(u32) -> f32) -> f32 {
        let (from, to) = (side(0), side(1));
        from + (to - from) * (t * t * t * (t * (t * 6.0 - 15.0) + 10.0))
    }

    #[inline(always)]
    pub fn noise(point: Vec3) -> f32 {
        let floor = Vec3::new(point.x.floor(), point.y.floor(), point.z.floor());
        let (cell, within) = (floor.to_array().map(|c| c as i32 as u32), point - floor);
        blend(within.x, |dx| {
            let hash = permute(cell[0].wrapping_add(dx));
            blend(within.y, |dy| {
                let hash = permute(cell[1].wrapping_add(hash + dy));
                blend(within.z, |dz| {
                    let hash = permute(cell[2].wrapping_add(hash + dz));
                    gradient(hash, within - Vec3::new(dx as f32, dy as f32, dz as f32))
                })
            })
        })
    }
}

#[forms]
#[spmd::kernel(float = "contract")]
fn clouds(width: usize, height: usize, octaves: u32, time: f32, out: &mut [f32]) {
    for (y, x) in foreach((0..height, 0..width)) {
        let mut point = Vec3::new(x as f32 * 0.037 - 3.0, y as f32 * 0.037 - 1.0, time);
        let (mut sum, mut amplitude) = (0.0, 1.0);
        for _ in 0..octaves {
            sum += amplitude * noise(point);
            (point, amplitude) = (point * 2.0, amplitude * 0.5);
        }
        out[y * width + x] = sum;
    }
}

type Ispc = unsafe extern "C" fn(*const u32, i32, i32, i32, f32, *mut f32);

pub fn race(track: &Track) -> Result<Times> {
    let ([width, height], octaves, time) = (track.size.grid([192, 64], [701, 301]), 4, 0.6);
    track
        .race(vec![0.0; width * height], Agreement::Within(1e-4))
        .rust(clouds_in, |kernel, out| kernel(width, height, octaves, time, out))
        // SAFETY: the table has 256 entries, and `out` has an element for each pixel.
        .ispc(&["clouds"], |kernel: Ispc, out| unsafe {
            let (width, height) = (width as i32, height as i32);
            kernel(PERMUTATION.as_ptr(), width, height, octaves as i32, time, out.as_mut_ptr())
        })?
        .run()
}
