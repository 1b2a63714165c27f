//! The position of a byte, which is the last one.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn search(wanted: u8, text: &[u8]) -> Option<usize> {
    for (i, &byte) in foreach(text.iter().enumerate()) {
        if byte == wanted {
            return Some(i);
        }
    }
    None
}

type Ispc = unsafe extern "C" fn(u32, i32, *const u8) -> i32;

pub fn race(track: &Track, count: usize) -> Result<Times> {
    let count = track.size.count(count, 128_000_001);
    let letters = Inputs::new().integers(count - 1, 32..127);
    let text: Vec<u8> = letters.into_iter().map(|letter| letter as u8).chain(*b"\n").collect();
    let call = |search: fn(u8, &[u8]) -> Option<usize>, out: &mut [i32]| {
        out[0] = search(b'\n', &text).map_or(-1, |at| at as i32);
    };
    track
        .race(vec![0], Agreement::Exact)
        .rust(search_in, call)
        .guest("`memchr`", memchr::memchr as _, call)
        // SAFETY: `text` has `count` bytes.
        .ispc(&["by_gangs", "by_four_gangs"], |kernel: Ispc, out| unsafe {
            out[0] = kernel(b'\n'.into(), count as i32, text.as_ptr())
        })?
        .run()
}
