//! The position of the first least float.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn arg_min(xs: &[f32]) -> usize {
    let (mut least, mut at) = (f32::INFINITY, 0);
    for (i, &x) in foreach(xs.iter().enumerate()) {
        if x < least {
            (least, at) = (x, i);
        }
    }
    at
}

type Ispc = unsafe extern "C" fn(i32, *const f32) -> u32;

pub fn race(track: &Track, count: usize) -> Result<Times> {
    let count = track.size.count(count, PAST_THE_CACHE);
    let xs = Inputs::new().floats(count, 0.0..1.0);
    track
        .race(vec![0], Agreement::Exact)
        .rust(arg_min_in, |kernel, out| out[0] = kernel(&xs) as u32)
        // SAFETY: `xs` has `count` elements.
        .ispc(&["arg_min"], |kernel: Ispc, out| unsafe {
            out[0] = kernel(count as i32, xs.as_ptr())
        })?
        .run()
}
