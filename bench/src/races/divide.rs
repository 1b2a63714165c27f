//! Integers divided by one number that is only known at run time.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn divide(divisor: u32, xs: &[u32], out: &mut [u32]) {
    for i in foreach(0..xs.len()) {
        out[i] = xs[i] / divisor;
    }
}

type Ispc = unsafe extern "C" fn(i32, u32, *const u32, *mut u32);

pub fn race(track: &Track) -> Result<Times> {
    let count = track.size.count(3000, 16_000_001);
    let (divisor, xs) = (12_345, Inputs::new().integers(count, 0..u32::MAX));
    track
        .race(vec![0; xs.len()], Agreement::Exact)
        .rust(divide_in, |kernel, out| kernel(divisor, &xs, out))
        // SAFETY: both have the same length.
        .ispc(&["divide"], |kernel: Ispc, out| unsafe {
            kernel(xs.len() as i32, divisor, xs.as_ptr(), out.as_mut_ptr())
        })?
        .run()
}
