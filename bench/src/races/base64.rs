//! Bytes as Base64: three in, and four out through a table.

use super::prelude::*;

#[spmd::data]
static DIGITS: [u8; 64] = *b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

#[forms]
#[spmd::kernel(float = "contract")]
fn to_base64(bytes: &[u8], out: &mut [u8]) {
    for (three, four) in foreach(bytes.as_chunks::<3>().0.iter().zip(out.as_chunks_mut::<4>().0)) {
        let bits = (three[0] as usize) << 16 | (three[1] as usize) << 8 | three[2] as usize;
        for (k, digit) in four.iter_mut().enumerate() {
            *digit = DIGITS[bits >> (18 - 6 * k) & 63];
        }
    }
}

type Ispc = unsafe extern "C" fn(*const u8, i32, *const u8, *mut u8);

pub fn race(track: &Track) -> Result<Times> {
    let count = track.size.count(4000, 16_000_001);
    let bytes = Inputs::new().bytes(3 * count);
    track
        .race(vec![0; 4 * count], Agreement::Exact)
        .rust(to_base64_in, |kernel, out| kernel(&bytes, out))
        // SAFETY: there are three bytes and four digits for each of `count`.
        .ispc(&["by_table", "by_arithmetic"], |kernel: Ispc, out| unsafe {
            kernel(DIGITS.as_ptr(), count as i32, bytes.as_ptr(), out.as_mut_ptr())
        })?
        .run()
}
