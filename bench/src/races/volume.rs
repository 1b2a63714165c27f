//! Rays through a cloud, each sampling it trilinearly until little light gets through.

use super::prelude::*;
use crate::geometry::Vec3;
use crate::size::Size;

#[spmd::function]
#[inline(always)]
fn density(side: usize, voxels: &[f32], point: Vec3) -> f32 {
    let (x, y, z) = (point.x as usize, point.y as usize, point.z as usize);
    let within = point - Vec3::new(x as f32, y as f32, z as f32);
    let mix = |a: f32, b: f32, t: f32| a + (b - a) * t;
    let along = |at: usize| mix(voxels[at], voxels[at + 1], within.x);
    let across = |at: usize| mix(along(at), along(at + side), within.y);
    let at = (z * side + y) * side + x;
    mix(across(at), across(at + side * side), within.z)
}

#[forms]
#[spmd::kernel(float = "contract")]
fn march(side: usize, voxels: &[f32], size: usize, out: &mut [f32]) {
    let reach = (side - 1) as f32;
    for (y, x) in foreach((0..size, 0..size)) {
        let (u, v) = (x as f32 / size as f32, y as f32 / size as f32);
        let (mut point, step) =
            (Vec3::new(u, v, 0.0) * reach, Vec3::new(0.3 - 0.2 * u, 0.2 - 0.1 * v, 0.7));
        let (mut light, mut through) = (0.0, 1.0);
        while through > 0.05 && point.x.max(point.y).max(point.z) < reach {
            let absorbed = through * density(side, voxels, point);
            (light, through, point) =
                (light + absorbed * point.z, through - absorbed, point + step);
        }
        out[y * size + x] = light;
    }
}

type Ispc = unsafe extern "C" fn(i32, *const f32, i32, *mut f32);

pub fn race(track: &Track) -> Result<Times> {
    let side = if track.size == Size::Large { 321 } else { 40 };
    let size = track.size.side(96, 301);
    let voxels = Inputs::new().floats(side * side * side, 0.0..0.12);
    track
        .race(vec![0.0; size * size], Agreement::MostlyWithin(1e-3))
        .rust(march_in, |kernel, out| kernel(side, &voxels, size, out))
        // SAFETY: the cloud is a cube of `side`, rays stay inside it, and `out` is a square of `size`.
        .ispc(&["march"], |kernel: Ispc, out| unsafe {
            kernel(side as i32, voxels.as_ptr(), size as i32, out.as_mut_ptr())
        })?
        .run()
}
