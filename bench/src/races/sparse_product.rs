//! A sparse matrix in compressed rows times a vector, with a lane for each row.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn sparse_product(starts: &[u32], columns: &[u32], values: &[f32], xs: &[f32], out: &mut [f32]) {
    for row in foreach(0..out.len()) {
        let mut sum = 0.0;
        for k in starts[row] as usize..starts[row + 1] as usize {
            sum += values[k] * xs[columns[k] as usize];
        }
        out[row] = sum;
    }
}

type Ispc = unsafe extern "C" fn(i32, *const u32, *const u32, *const f32, *const f32, *mut f32);

pub fn race(track: &Track) -> Result<Times> {
    let (rows, mut inputs, mut starts) =
        (track.size.count(20_000, 1_000_001), Inputs::new(), vec![0]);
    (0..rows).for_each(|row| starts.push(starts[row] + inputs.integer(1..12)));
    let count = starts[rows] as usize;
    let (columns, values) = (inputs.integers(count, 0..4000), inputs.floats(count, 0.0..1.0));
    let xs = inputs.floats(4000, 0.0..1.0);
    track
        .race(vec![0.0; rows], Agreement::Within(1e-5))
        .rust(sparse_product_in, |kernel, out| kernel(&starts, &columns, &values, &xs, out))
        // SAFETY: the starts are within `columns` and `values`, and the columns within `xs`.
        .ispc(&["by_rows", "within_rows"], |kernel: Ispc, out| unsafe {
            kernel(
                rows as i32,
                starts.as_ptr(),
                columns.as_ptr(),
                values.as_ptr(),
                xs.as_ptr(),
                out.as_mut_ptr(),
            )
        })?
        .run()
}
