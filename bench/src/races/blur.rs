//! A 3x3 binomial filter on bytes.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn blur(width: usize, height: usize, image: &[u8], out: &mut [u8]) {
    for (y, x) in foreach((1..height - 1, 1..width - 1)) {
        let row = |y: usize| {
            let at = y * width + x;
            image[at - 1] as u32 + 2 * image[at] as u32 + image[at + 1] as u32
        };
        out[y * width + x] = ((row(y - 1) + 2 * row(y) + row(y + 1) + 8) / 16) as u8;
    }
}

type Ispc = unsafe extern "C" fn(i32, i32, *const u8, *mut u8);

pub fn race(track: &Track) -> Result<Times> {
    let [width, height] = track.size.grid([498, 38], [7999, 7999]).map(|inside| inside + 2);
    let image = Inputs::new().bytes(width * height);
    track
        .race(vec![0; image.len()], Agreement::Exact)
        .rust(blur_in, |kernel, out| kernel(width, height, &image, out))
        // SAFETY: both pictures have `width * height` bytes.
        .ispc(&["blur"], |kernel: Ispc, out| unsafe {
            kernel(width as i32, height as i32, image.as_ptr(), out.as_mut_ptr())
        })?
        .run()
}
