//! What abstraction costs: points lit by lamps, with structs, traits, closures and iterators, beside
//! the same arithmetic written flat.

use self::lighting::{Lamp, brightness};
use super::prelude::*;
use crate::geometry::Vec3;

#[spmd::module]
mod lighting {
    use crate::geometry::Vec3;

    pub trait Light {
        /// What reaches a surface that faces along `normal`, if anything does.
        fn shine(&self, point: Vec3, normal: Vec3) -> Option<f32>;
    }

    #[repr(C)]
    pub struct Lamp {
        pub position: Vec3,
        pub power: f32,
    }

    impl Light for Lamp {
        #[inline(always)]
        fn shine(&self, point: Vec3, normal: Vec3) -> Option<f32> {
            let towards = self.position - point;
            let facing = towards.dot(normal);
            (facing > 0.0).then(|| self.power * facing / (1.0 + towards.dot(towards)))
        }
    }

    #[inline(always)]
    pub fn brightness<L: Light>(lights: &[L], point: Vec3, expose: impl Fn(f32) -> f32) -> f32 {
        let normal = point.normalised();
        expose(lights.iter().map(|light| light.shine(point, normal).unwrap_or(0.0)).sum())
    }
}

#[forms]
#[spmd::kernel(float = "contract")]
fn light(lamps: &[Lamp], knee: f32, xs: &[f32], ys: &[f32], zs: &[f32], out: &mut [f32]) {
    for (((&x, &y), &z), out) in foreach(xs.iter().zip(ys).zip(zs).zip(out)) {
        *out = brightness(lamps, Vec3::new(x, y, z), |total| total / (total + knee));
    }
}

#[spmd::kernel(float = "contract")]
fn light_flat(lamps: &[f32], knee: f32, xs: &[f32], ys: &[f32], zs: &[f32], out: &mut [f32]) {
    for i in foreach(0..xs.len()) {
        let (x, y, z) = (xs[i], ys[i], zs[i]);
        let scale = 1.0 / (x * x + y * y + z * z).sqrt();
        let (nx, ny, nz) = (x * scale, y * scale, z * scale);
        let mut total = 0.0;
        for k in 0..lamps.len() / 4 {
            let (dx, dy, dz) = (lamps[4 * k] - x, lamps[4 * k + 1] - y, lamps[4 * k + 2] - z);
            let (facing, power) = (dx * nx + dy * ny + dz * nz, lamps[4 * k + 3]);
            if facing > 0.0 {
                total += power * facing / (1.0 + (dx * dx + dy * dy + dz * dz));
            }
        }
        out[i] = total / (total + knee);
    }
}

type Ispc =
    unsafe extern "C" fn(i32, *const Lamp, f32, i32, *const f32, *const f32, *const f32, *mut f32);

pub fn race(track: &Track) -> Result<Times> {
    let count = track.size.count(2000, 8_000_001);
    let (mut inputs, knee) = (Inputs::new(), 1.5);
    let lamp = |_| Lamp { position: inputs.point(3.0), power: inputs.float(0.5..2.0) };
    let lamps: Vec<_> = (0..12).map(lamp).collect();
    let fields = |lamp: &Lamp| lamp.position.to_array().into_iter().chain([lamp.power]);
    let numbers: Vec<_> = lamps.iter().flat_map(fields).collect();
    let [xs, ys, zs] = [(); 3].map(|()| inputs.floats(count, -1.0..1.0));
    track
        .race(vec![0.0; xs.len()], Agreement::Within(1e-5))
        .rust(light_in, |kernel, out| kernel(&lamps, knee, &xs, &ys, &zs, out))
        .guest("its flat form", light_flat, |kernel, out| {
            kernel(&numbers, knee, &xs, &ys, &zs, out)
        })
        // SAFETY: the counts are those of `lamps` and of the other four slices.
        .ispc(&["light"], |kernel: Ispc, out| unsafe {
            let (count, [x, y, z]) = (xs.len() as i32, [&xs, &ys, &zs].map(|axis| axis.as_ptr()));
            kernel(lamps.len() as i32, lamps.as_ptr(), knee, count, x, y, z, out.as_mut_ptr())
        })?
        .run()
}
