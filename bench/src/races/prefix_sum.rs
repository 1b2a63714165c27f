//! The running total of some integers.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn prefix_sum(xs: &[u32], out: &mut [u32]) {
    let mut total = 0;
    for i in foreach(0..xs.len()) {
        total += xs[i];
        out[i] = total;
    }
}

type Ispc = unsafe extern "C" fn(i32, *const u32, *mut u32);

pub fn race(track: &Track, count: usize) -> Result<Times> {
    let count = track.size.count(count, 16_000_001);
    let xs = Inputs::new().integers(count, 0..100);
    track
        .race(vec![0; count], Agreement::Exact)
        .rust(prefix_sum_in, |kernel, out| kernel(&xs, out))
        // SAFETY: both slices have `count` elements.
        .ispc(&["by_library_scan", "by_shifts"], |kernel: Ispc, out| unsafe {
            kernel(count as i32, xs.as_ptr(), out.as_mut_ptr())
        })?
        .run()
}
