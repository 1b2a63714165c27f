//! Two tracks of 16-bit samples, each with a gain, mixed with saturation.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn mix(gains: [u8; 2], a: &[i16], b: &[i16], out: &mut [i16]) {
    for i in foreach(0..out.len()) {
        let sum = a[i] as i32 * gains[0] as i32 + b[i] as i32 * gains[1] as i32;
        out[i] = (sum >> 8).clamp(-32768, 32767) as i16;
    }
}

type Ispc = unsafe extern "C" fn(i32, i32, i32, *const i16, *const i16, *mut i16);

pub fn race(track: &Track) -> Result<Times> {
    let count = track.size.count(4800, PAST_THE_CACHE);
    let (mut inputs, gains) = (Inputs::new(), [200, 170]);
    let [a, b] =
        [(); 2].map(|()| Vec::from_iter((0..count).map(|_| inputs.integer(0..1 << 16) as i16)));
    track
        .race(vec![0; a.len()], Agreement::Exact)
        .rust(mix_in, |kernel, out| kernel(gains, &a, &b, out))
        // SAFETY: all three have the same length.
        .ispc(&["mix"], |kernel: Ispc, out| unsafe {
            kernel(
                out.len() as i32,
                gains[0].into(),
                gains[1].into(),
                a.as_ptr(),
                b.as_ptr(),
                out.as_mut_ptr(),
            )
        })?
        .run()
}
