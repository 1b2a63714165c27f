//! RGB bytes to grey: interleaved channels, widened to 32 bits in the source.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn grey(rgb: &[u8], out: &mut [u8]) {
    for i in foreach(0..out.len()) {
        let (r, g, b) = (rgb[3 * i] as u32, rgb[3 * i + 1] as u32, rgb[3 * i + 2] as u32);
        out[i] = ((77 * r + 150 * g + 29 * b + 128) >> 8) as u8;
    }
}

type Ispc = unsafe extern "C" fn(i32, *const u8, *mut u8);

pub fn race(track: &Track) -> Result<Times> {
    let count = track.size.count(10_000, PAST_THE_CACHE);
    let rgb = Inputs::new().bytes(3 * count);
    track
        .race(vec![0; rgb.len() / 3], Agreement::Exact)
        .rust(grey_in, |kernel, out| kernel(&rgb, out))
        // SAFETY: there are three bytes of `rgb` for each of `out`.
        .ispc(&["grey"], |kernel: Ispc, out| unsafe {
            kernel(out.len() as i32, rgb.as_ptr(), out.as_mut_ptr())
        })?
        .run()
}
