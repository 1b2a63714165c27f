//! A dot product of signed bytes, summed in 32 bits.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn dot_bytes(a: &[i8], b: &[i8]) -> i32 {
    let mut sum = 0;
    for i in foreach(0..a.len()) {
        sum += a[i] as i32 * b[i] as i32;
    }
    sum
}

type Ispc = unsafe extern "C" fn(i32, *const i8, *const i8) -> i32;

pub fn race(track: &Track) -> Result<Times> {
    let count = track.size.count(10_000, 64_000_001);
    let mut inputs = Inputs::new();
    let [a, b] =
        [(); 2].map(|()| Vec::from_iter(inputs.bytes(count).into_iter().map(u8::cast_signed)));
    track
        .race(vec![0], Agreement::Exact)
        .rust(dot_bytes_in, |kernel, out| out[0] = kernel(&a, &b))
        // SAFETY: both have the same length.
        .ispc(&["dot_bytes"], |kernel: Ispc, out| unsafe {
            out[0] = kernel(a.len() as i32, a.as_ptr(), b.as_ptr());
        })?
        .run()
}
