//! Ambient occlusion: how much of the sky each point of a floor sees past some spheres.

use super::prelude::*;
use crate::geometry::Vec3;

#[spmd::function]
#[inline(always)]
fn random(state: &mut u32) -> f32 {
    *state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    (*state >> 8) as f32 / 16_777_216.0
}

#[spmd::function]
#[inline(always)]
fn distance(&[x, y, z, radius]: &[f32; 4], origin: Vec3, direction: Vec3) -> Option<f32> {
    let offset = origin - Vec3::new(x, y, z);
    let along = offset.dot(direction);
    let square = along * along - offset.dot(offset) + radius * radius;
    (square > 0.0).then(|| -along - square.sqrt()).filter(|&t| t > 0.0)
}

#[forms]
#[spmd::kernel(float = "contract")]
fn occlude(spheres: &[[f32; 4]], size: usize, samples: u32, out: &mut [f32]) {
    for (y, x) in foreach((0..size, 0..size)) {
        let origin = Vec3::new(x as f32 / size as f32, y as f32 / size as f32, 0.0);
        let (mut state, mut open) = (((y * size + x) as u32).wrapping_mul(0x9e37_79b9), 0.0);
        for _ in 0..samples {
            let (tilt, turn) = (random(&mut state), random(&mut state) * std::f32::consts::TAU);
            let direction =
                Vec3::new(turn.cos() * tilt.sqrt(), turn.sin() * tilt.sqrt(), (1.0 - tilt).sqrt());
            let mut nearest = 1.0f32;
            for sphere in spheres {
                if let Some(t) = distance(sphere, origin, direction) {
                    nearest = nearest.min(t);
                }
            }
            open += nearest;
        }
        out[y * size + x] = open / samples as f32;
    }
}

type Ispc = unsafe extern "C" fn(i32, *const [f32; 4], i32, u32, *mut f32);

pub fn race(track: &Track) -> Result<Times> {
    let (mut inputs, size, samples) = (Inputs::new(), track.size.side(64, 301), 16);
    let spheres =
        Vec::from_iter((0..5).map(|_| {
            [inputs.float(0.0..1.0), inputs.float(0.0..1.0), 0.2, inputs.float(0.05..0.18)]
        }));
    track
        .race(vec![0.0; size * size], Agreement::MostlyWithin(1e-3))
        .rust(occlude_in, |kernel, out| kernel(&spheres, size, samples, out))
        // SAFETY: the count is that of `spheres`, and `out` is a square of `size`.
        .ispc(&["occlude"], |kernel: Ispc, out| unsafe {
            kernel(spheres.len() as i32, spheres.as_ptr(), size as i32, samples, out.as_mut_ptr())
        })?
        .run()
}
