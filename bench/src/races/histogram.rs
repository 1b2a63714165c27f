//! Counts bytes, which are spread over all the bins or all fall in one.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn histogram(bytes: &[u8], bins: &mut [u32; 256]) {
    for &byte in foreach(bytes) {
        bins[byte as usize] = bins[byte as usize].wrapping_add(1);
    }
}

type Ispc = unsafe extern "C" fn(i32, *const u8, *mut u32);

pub fn race(track: &Track, count: usize, distinct: u32) -> Result<Times> {
    let count = track.size.count(count, 128_000_001);
    let values = Inputs::new().integers(count, 0..distinct);
    let bytes: Vec<u8> = values.into_iter().map(|value| value as u8).collect();
    track
        .race(vec![0; 256], Agreement::Exact)
        .rust(histogram_in, |kernel, bins| kernel(&bytes, &mut bins.as_chunks_mut().0[0]))
        // SAFETY: there are `count` bytes, and a bin for each value.
        .ispc(&["one_by_one", "bins_for_each_lane"], |kernel: Ispc, bins| unsafe {
            kernel(count as i32, bytes.as_ptr(), bins.as_mut_ptr())
        })?
        .run()
}
