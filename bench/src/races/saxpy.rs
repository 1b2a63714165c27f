//! `y += a * x`, in the first-level cache.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn saxpy(a: f32, x: &[f32], y: &mut [f32]) {
    for i in foreach(0..x.len()) {
        y[i] += a * x[i];
    }
}

type Ispc = unsafe extern "C" fn(i32, f32, *const f32, *mut f32);

pub fn race(track: &Track) -> Result<Times> {
    let count = track.size.count(3000, 16_000_001);
    let mut inputs = Inputs::new();
    let [x, y] = [(); 2].map(|()| inputs.floats(count, -1.0..1.0));
    track
        .race(y, Agreement::Within(1e-6))
        .rust(saxpy_in, |kernel, y| kernel(0.3, &x, y))
        // SAFETY: `x` and `y` have the same length.
        .ispc(&["saxpy"], |kernel: Ispc, y| unsafe {
            kernel(x.len() as i32, 0.3, x.as_ptr(), y.as_mut_ptr())
        })?
        .run()
}
