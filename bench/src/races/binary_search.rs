//! Where each key belongs in a sorted table: a divergent loop of dependent gathers.

use super::prelude::*;
use crate::size::Size;

#[forms]
#[spmd::kernel(float = "contract")]
fn lower_bounds(table: &[f32], keys: &[f32], out: &mut [u32]) {
    for i in foreach(0..keys.len()) {
        let key = keys[i];
        let (mut low, mut high) = (0, table.len());
        while low < high {
            let middle = (low + high) / 2;
            if table[middle] < key {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        out[i] = low as u32;
    }
}

type Ispc = unsafe extern "C" fn(i32, *const f32, i32, *const f32, *mut u32);

pub fn race(track: &Track) -> Result<Times> {
    let count = track.size.count(10_000, 100_001);
    let mut inputs = Inputs::new();
    let length = if track.size == Size::Large { PAST_THE_CACHE } else { 50_000 };
    let table = Vec::from_iter((0..length).map(|i| i as f32 / length as f32));
    let keys = inputs.floats(count, 0.0..1.0);
    track
        .race(vec![0; keys.len()], Agreement::Exact)
        .rust(lower_bounds_in, |kernel, out| kernel(&table, &keys, out))
        // SAFETY: each length is that of its slice, and `out` is as long as `keys`.
        .ispc(&["lower_bounds"], |kernel: Ispc, out| unsafe {
            let (size, count) = (table.len() as i32, keys.len() as i32);
            kernel(size, table.as_ptr(), count, keys.as_ptr(), out.as_mut_ptr())
        })?
        .run()
}
