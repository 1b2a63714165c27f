//! Deferred shading: each pixel of a G-buffer lit by the lamps whose reach it is within.

use super::prelude::*;
use crate::geometry::Vec3;

#[forms]
#[spmd::kernel(float = "contract")]
fn shade(lamps: &[[f32; 4]], size: usize, depths: &[f32], nx: &[f32], ny: &[f32], out: &mut [u8]) {
    for (y, x) in foreach((0..size, 0..size)) {
        let at = y * size + x;
        let point =
            Vec3::new(x as f32 / size as f32 - 0.5, y as f32 / size as f32 - 0.5, 1.0) * depths[at];
        let (normal, eye) = (Vec3::new(nx[at], ny[at], -1.0).normalised(), point.normalised());
        let mut total = 0.0;
        for &[x, y, z, reach] in lamps {
            let towards = Vec3::new(x, y, z) - point;
            let square = towards.dot(towards);
            if square < reach * reach {
                let towards = towards * rsqrt(square);
                let facing = towards.dot(normal);
                if facing > 0.0 {
                    let shine = (towards - eye).normalised().dot(normal).max(0.0).powf(20.5);
                    total += (1.0 - square / (reach * reach)) * facing * (0.2 + shine);
                }
            }
        }
        out[at] = (total.powf(1.0 / 2.2).min(1.0) * 255.0) as u8;
    }
}

type Ispc =
    unsafe extern "C" fn(i32, *const [f32; 4], i32, *const f32, *const f32, *const f32, *mut u8);

pub fn race(track: &Track) -> Result<Times> {
    let (mut inputs, size) = (Inputs::new(), track.size.side(128, 701));
    let lamp = |_| {
        [
            inputs.float(-1.0..1.0),
            inputs.float(-1.0..1.0),
            inputs.float(1.6..1.9),
            inputs.float(0.3..0.7),
        ]
    };
    let lamps = Vec::from_iter((0..32).map(lamp));
    let depths = inputs.floats(size * size, 2.0..2.05);
    let [nx, ny] = [(); 2].map(|()| inputs.floats(size * size, -0.4..0.4));
    track
        .race(vec![0; size * size], Agreement::MostlyWithin(1e-6))
        .rust(shade_in, |kernel, out| kernel(&lamps, size, &depths, &nx, &ny, out))
        // SAFETY: the count is that of `lamps`, and the other slices are squares of `size`.
        .ispc(&["shade"], |kernel: Ispc, out| unsafe {
            kernel(
                lamps.len() as i32,
                lamps.as_ptr(),
                size as i32,
                depths.as_ptr(),
                nx.as_ptr(),
                ny.as_ptr(),
                out.as_mut_ptr(),
            )
        })?
        .run()
}
