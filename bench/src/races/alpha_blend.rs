//! One RGBA picture over another, with exact rounding.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn blend(top: &[u8], bottom: &[u8], out: &mut [u8]) {
    for i in foreach(0..out.len() / 4) {
        let alpha = top[4 * i + 3] as u32;
        for c in 0..4 {
            let sum =
                top[4 * i + c] as u32 * alpha + bottom[4 * i + c] as u32 * (255 - alpha) + 128;
            out[4 * i + c] = ((sum + (sum >> 8)) >> 8) as u8;
        }
    }
}

type Ispc = unsafe extern "C" fn(i32, *const u8, *const u8, *mut u8);

pub fn race(track: &Track) -> Result<Times> {
    let count = track.size.count(3000, 12_000_001);
    let mut inputs = Inputs::new();
    let [top, bottom] = [(); 2].map(|()| inputs.bytes(4 * count));
    track
        .race(vec![0; top.len()], Agreement::Exact)
        .rust(blend_in, |kernel, out| kernel(&top, &bottom, out))
        // SAFETY: all three have four bytes for each pixel.
        .ispc(&["blend"], |kernel: Ispc, out| unsafe {
            kernel(out.len() as i32 / 4, top.as_ptr(), bottom.as_ptr(), out.as_mut_ptr())
        })?
        .run()
}
