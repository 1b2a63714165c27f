//! The places of the commas in a CSV text that are outside quotes.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn delimiters(text: &[u8], out: &mut [u32]) -> usize {
    let (mut quoted, mut n) = (false, 0);
    for i in foreach(0..text.len()) {
        if text[i] == b'"' {
            quoted = !quoted;
        }
        if text[i] == b',' && !quoted {
            out[n] = i as u32;
            n += 1;
        }
    }
    n
}

type Ispc = unsafe extern "C" fn(i32, *const u8, *mut u32) -> i32;

pub fn race(track: &Track) -> Result<Times> {
    let count = track.size.count(20_000, PAST_THE_CACHE);
    let character = |byte: u8| match byte {
        0..4 => b'"',
        4..40 => b',',
        _ => b'a' + byte % 26,
    };
    let text = Vec::from_iter(Inputs::new().bytes(count).into_iter().map(character));
    track
        .race(vec![0; text.len()], Agreement::Exact)
        .rust(delimiters_in, |kernel, out| _ = kernel(&text, out))
        // SAFETY: `out` has room for every byte of the text.
        .ispc(&["delimiters"], |kernel: Ispc, out| unsafe {
            kernel(text.len() as i32, text.as_ptr(), out.as_mut_ptr());
        })?
        .run()
}
