//! The pull of every body on every other.

use super::prelude::*;
use crate::geometry::Vec3;

#[forms]
#[spmd::kernel(float = "contract")]
fn pull(xs: &[f32], ys: &[f32], zs: &[f32], masses: &[f32], out: &mut [f32]) {
    let n = xs.len();
    for i in foreach(0..n) {
        let (own, mut sum) = (Vec3::new(xs[i], ys[i], zs[i]), Vec3::default());
        for j in 0..n {
            let towards = Vec3::new(xs[j], ys[j], zs[j]) - own;
            let inverse = rsqrt(towards.dot(towards) + 0.01);
            sum = sum + towards * (masses[j] * inverse * inverse * inverse);
        }
        (out[i], out[n + i], out[2 * n + i]) = (sum.x, sum.y, sum.z);
    }
}

type Ispc = unsafe extern "C" fn(i32, *const f32, *const f32, *const f32, *const f32, *mut f32);

pub fn race(track: &Track) -> Result<Times> {
    let count = track.size.count(512, 4001);
    let mut inputs = Inputs::new();
    let [xs, ys, zs, masses] = [(); 4].map(|()| inputs.floats(count, 0.0..1.0));
    track
        .race(vec![0.0; 3 * xs.len()], Agreement::Within(1e-3))
        .rust(pull_in, |kernel, out| kernel(&xs, &ys, &zs, &masses, out))
        // SAFETY: the inputs have one length, and `out` three times that.
        .ispc(&["pull"], |kernel: Ispc, out| unsafe {
            kernel(
                xs.len() as i32,
                xs.as_ptr(),
                ys.as_ptr(),
                zs.as_ptr(),
                masses.as_ptr(),
                out.as_mut_ptr(),
            )
        })?
        .run()
}
