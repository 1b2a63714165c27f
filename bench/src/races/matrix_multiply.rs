//! A product of square matrices, with a lane for each column.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn multiply(n: usize, a: &[f32], b: &[f32], out: &mut [f32]) {
    for (row, column) in foreach((0..n, 0..n)) {
        let mut sum = 0.0;
        for k in 0..n {
            sum += a[row * n + k] * b[k * n + column];
        }
        out[row * n + column] = sum;
    }
}

type Ispc = unsafe extern "C" fn(i32, *const f32, *const f32, *mut f32);

pub fn race(track: &Track) -> Result<Times> {
    let (mut inputs, n) = (Inputs::new(), track.size.side(192, 601));
    let [a, b] = [(); 2].map(|()| inputs.floats(n * n, -1.0..1.0));
    track
        .race(vec![0.0; n * n], Agreement::Within(1e-5))
        .rust(multiply_in, |kernel, out| kernel(n, &a, &b, out))
        // SAFETY: all three have `n * n` elements.
        .ispc(&["multiply"], |kernel: Ispc, out| unsafe {
            kernel(n as i32, a.as_ptr(), b.as_ptr(), out.as_mut_ptr())
        })?
        .run()
}
