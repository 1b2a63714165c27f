//! A 32-bit integer hash of each key: a chain of multiplies and shifts.

use super::prelude::*;

#[spmd::function]
#[inline]
fn mix(key: u32, seed: u32) -> u32 {
    let mut h = key.wrapping_mul(0xcc9e_2d51).rotate_left(15) ^ seed;
    h = (h ^ (h >> 16)).wrapping_mul(0x85eb_ca6b);
    h = (h ^ (h >> 13)).wrapping_mul(0xc2b2_ae35);
    h ^ (h >> 16)
}

#[forms]
#[spmd::kernel(float = "contract")]
fn hash(seed: u32, keys: &[u32], out: &mut [u32]) {
    for i in foreach(0..keys.len()) {
        out[i] = mix(keys[i], seed);
    }
}

type Ispc = unsafe extern "C" fn(i32, u32, *const u32, *mut u32);

pub fn race(track: &Track) -> Result<Times> {
    let count = track.size.count(3000, 16_000_001);
    let (seed, keys) = (0x1234_5678, Inputs::new().integers(count, 0..u32::MAX));
    track
        .race(vec![0; keys.len()], Agreement::Exact)
        .rust(hash_in, |kernel, out| kernel(seed, &keys, out))
        // SAFETY: `keys` and `out` have the same length.
        .ispc(&["hash"], |kernel: Ispc, out| unsafe {
            kernel(keys.len() as i32, seed, keys.as_ptr(), out.as_mut_ptr())
        })?
        .run()
}
