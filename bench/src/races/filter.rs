//! Keeps the elements below a limit, which are half of them.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn filter(limit: u32, xs: &[u32], out: &mut [u32]) -> usize {
    let mut n = 0;
    for &x in foreach(xs) {
        if x < limit {
            out[n] = x;
            n += 1;
        }
    }
    n
}

type Ispc = unsafe extern "C" fn(u32, i32, *const u32, *mut u32) -> i32;

pub fn race(track: &Track, count: usize) -> Result<Times> {
    let count = track.size.count(count, 20_000_001);
    let xs = Inputs::new().integers(count, 0..1000);
    // The count goes after the elements, where one of ISPC's functions leaves a stray one.
    let finish = |n: usize, out: &mut [u32]| out[n] = n as u32;
    track
        .race(vec![0; count + 1], Agreement::Exact)
        .rust(filter_in, |kernel, out| finish(kernel(500, &xs, out), out))
        // SAFETY: `out` has room for all of `xs` and one more.
        .ispc(&["packed", "packed_without_branches", "scattered"], |kernel: Ispc, out| unsafe {
            finish(kernel(500, count as i32, xs.as_ptr(), out.as_mut_ptr()) as usize, out)
        })?
        .run()
}
