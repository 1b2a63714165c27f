//! One step of the wave equation on a 3D grid, with a 13-point stencil.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn stencil(
    nx: usize,
    ny: usize,
    nz: usize,
    weights: &[f32],
    before: &[f32],
    now: &[f32],
    next: &mut [f32],
) {
    let (w0, w1, w2) = (weights[0], weights[1], weights[2]);
    let plane = nx * ny;
    for (z, y, x) in foreach((2..nz - 2, 2..ny - 2, 2..nx - 2)) {
        let i = z * plane + y * nx + x;
        let near =
            now[i - 1] + now[i + 1] + now[i - nx] + now[i + nx] + now[i - plane] + now[i + plane];
        let far = now[i - 2]
            + now[i + 2]
            + now[i - 2 * nx]
            + now[i + 2 * nx]
            + now[i - 2 * plane]
            + now[i + 2 * plane];
        next[i] = w0 * now[i] + w1 * near + w2 * far - before[i];
    }
}

type Ispc = unsafe extern "C" fn(i32, i32, i32, *const f32, *const f32, *const f32, *mut f32);

pub fn race(track: &Track) -> Result<Times> {
    let [nx, ny, nz] = track.size.grid([140, 18, 14], [249, 215, 205]).map(|inside| inside + 4);
    let weights = [1.25, 0.133, -0.008];
    let mut inputs = Inputs::new();
    let [before, now] = [(); 2].map(|()| inputs.floats(nx * ny * nz, -1.0..1.0));
    track
        .race(vec![0.0; now.len()], Agreement::Within(1e-5))
        .rust(stencil_in, |kernel, next| kernel(nx, ny, nz, &weights, &before, &now, next))
        // SAFETY: each of the three grids has `nx * ny * nz` elements.
        .ispc(&["stencil"], |kernel: Ispc, next| unsafe {
            let (nx, ny, nz) = (nx as i32, ny as i32, nz as i32);
            kernel(nx, ny, nz, weights.as_ptr(), before.as_ptr(), now.as_ptr(), next.as_mut_ptr())
        })?
        .run()
}
