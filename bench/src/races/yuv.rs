//! A video frame with its colour at half the resolution, to RGBA.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn to_rgba(width: usize, height: usize, luma: &[u8], us: &[u8], vs: &[u8], out: &mut [u32]) {
    for (y, x) in foreach((0..height, 0..width)) {
        let at = y / 2 * width.div_ceil(2) + x / 2;
        let (u, v) = (us[at] as i32 - 128, vs[at] as i32 - 128);
        let light = 298 * (luma[y * width + x] as i32 - 16) + 128;
        let channel = |colour: i32| ((light + colour) >> 8).clamp(0, 255) as u32;
        out[y * width + x] = channel(409 * v)
            | channel(-100 * u - 208 * v) << 8
            | channel(516 * u) << 16
            | 255 << 24;
    }
}

type Ispc = unsafe extern "C" fn(i32, i32, *const u8, *const u8, *const u8, *mut u32);

pub fn race(track: &Track) -> Result<Times> {
    let ([width, height], mut inputs) = (track.size.grid([640, 32], [3841, 2161]), Inputs::new());
    let luma = inputs.bytes(width * height);
    let [us, vs] = [(); 2].map(|()| inputs.bytes(width.div_ceil(2) * height.div_ceil(2)));
    track
        .race(vec![0; luma.len()], Agreement::Exact)
        .rust(to_rgba_in, |kernel, out| kernel(width, height, &luma, &us, &vs, out))
        // SAFETY: the planes have the sizes that the kernel takes them to have.
        .ispc(&["by_pixels", "by_pairs"], |kernel: Ispc, out| unsafe {
            kernel(
                width as i32,
                height as i32,
                luma.as_ptr(),
                us.as_ptr(),
                vs.as_ptr(),
                out.as_mut_ptr(),
            )
        })?
        .run()
}
