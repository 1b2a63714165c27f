//! How many steps of `3n + 1` take each number to 1: very uneven trip counts.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn collatz(starts: &[u32], out: &mut [u32]) {
    for i in foreach(0..starts.len()) {
        let (mut n, mut steps) = (starts[i], 0);
        while n != 1 {
            n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 };
            steps += 1;
        }
        out[i] = steps;
    }
}

type Ispc = unsafe extern "C" fn(i32, *const u32, *mut u32);

pub fn race(track: &Track) -> Result<Times> {
    let count = track.size.count(4000, 100_001);
    // From below 100,000, no sequence passes 32 bits.
    let starts = Inputs::new().integers(count, 1..100_000);
    track
        .race(vec![0; starts.len()], Agreement::Exact)
        .rust(collatz_in, |kernel, out| kernel(&starts, out))
        // SAFETY: both have the same length.
        .ispc(&["collatz"], |kernel: Ispc, out| unsafe {
            kernel(starts.len() as i32, starts.as_ptr(), out.as_mut_ptr())
        })?
        .run()
}
