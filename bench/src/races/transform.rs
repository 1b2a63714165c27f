//! Points, stored as x, y, z in turn, through an affine matrix.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn transform(matrix: &[[f32; 4]; 3], points: &[f32], out: &mut [f32]) {
    for i in foreach(0..points.len() / 3) {
        let (x, y, z) = (points[3 * i], points[3 * i + 1], points[3 * i + 2]);
        for (c, row) in matrix.iter().enumerate() {
            out[3 * i + c] = row[0] * x + row[1] * y + row[2] * z + row[3];
        }
    }
}

type Ispc = unsafe extern "C" fn(*const [f32; 4], i32, *const f32, *mut f32);

pub fn race(track: &Track) -> Result<Times> {
    let count = track.size.count(1500, 5_000_001);
    let mut inputs = Inputs::new();
    let matrix = [(); 3].map(|()| [(); 4].map(|()| inputs.float(-1.0..1.0)));
    let points = inputs.floats(3 * count, -1.0..1.0);
    track
        .race(vec![0.0; points.len()], Agreement::Within(1e-6))
        .rust(transform_in, |kernel, out| kernel(&matrix, &points, out))
        // SAFETY: the matrix has three rows, and both slices three floats for each point.
        .ispc(&["transform"], |kernel: Ispc, out| unsafe {
            kernel(matrix.as_ptr(), points.len() as i32 / 3, points.as_ptr(), out.as_mut_ptr())
        })?
        .run()
}
