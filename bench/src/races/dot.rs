//! A dot product, in the first-level cache.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sum = 0.0;
    for i in foreach(0..a.len()) {
        sum += a[i] * b[i];
    }
    sum
}

type Ispc = unsafe extern "C" fn(i32, *const f32, *const f32) -> f32;

pub fn race(track: &Track) -> Result<Times> {
    let mut inputs = Inputs::new();
    // Small integers have one sum in any order, however many there are.
    let count = track.size.count(3000, 16_000_001);
    let mut number = |_| inputs.integer(0..7) as f32 - 3.0;
    let [a, b] = [(); 2].map(|()| Vec::from_iter((0..count).map(&mut number)));
    track
        .race(vec![0.0], Agreement::Exact)
        .rust(dot_in, |kernel, out| out[0] = kernel(&a, &b))
        // SAFETY: `a` and `b` have the same length.
        .ispc(&["dot"], |kernel: Ispc, out| unsafe {
            out[0] = kernel(a.len() as i32, a.as_ptr(), b.as_ptr())
        })?
        .run()
}
