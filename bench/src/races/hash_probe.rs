//! Look-ups in a hash table with open addressing, of which half find their key.

use super::prelude::*;

#[forms]
#[spmd::kernel(float = "contract")]
fn probe(slots: &[[u32; 2]], keys: &[u32], out: &mut [u32]) {
    let mask = slots.len() as u32 - 1;
    for (&key, found) in foreach(keys.iter().zip(out)) {
        let mut at = key.wrapping_mul(0x9e37_79b9) >> 8 & mask;
        *found = loop {
            let [own, value] = slots[at as usize];
            if own == key || own == 0 {
                break value;
            }
            at = (at + 1) & mask;
        };
    }
}

type Ispc = unsafe extern "C" fn(i32, *const [u32; 2], i32, *const u32, *mut u32);

pub fn race(track: &Track) -> Result<Times> {
    let (mut inputs, mut slots) = (Inputs::new(), vec![[0; 2]; 1 << 14]);
    for key in 1..=11_000u32 {
        let key = key.wrapping_mul(key) ^ key << 7;
        let start = (key.wrapping_mul(0x9e37_79b9) >> 8) as usize;
        let free = (start..).map(|at| at % slots.len()).find(|&at| slots[at][0] == 0);
        slots[free.expect("a third of the slots are free")] = [key, inputs.integer(1..1000)];
    }
    let keys = inputs.integers(track.size.count(50_000, 1_000_001), 1..22_000);
    let keys = Vec::from_iter(keys.into_iter().map(|key| key.wrapping_mul(key) ^ key << 7));
    track
        .race(vec![0; keys.len()], Agreement::Exact)
        .rust(probe_in, |kernel, out| kernel(&slots, &keys, out))
        // SAFETY: the table's size is a power of two, and `out` is as long as `keys`.
        .ispc(&["probe"], |kernel: Ispc, out| unsafe {
            kernel(
                slots.len() as i32,
                slots.as_ptr(),
                keys.len() as i32,
                keys.as_ptr(),
                out.as_mut_ptr(),
            )
        })?
        .run()
}
