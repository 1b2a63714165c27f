use spmd::prelude::*;

#[spmd::function]
fn trace(table: &[u32], state: &mut u32, depth: u32) -> u32 {
    *state = state.wrapping_mul(5) + 1;
    if depth == 0 { 0 } else { table[*state as usize % table.len()] ^ trace(table, state, depth - 1) }
}

#[spmd::kernel]
pub fn kernel(table: &[u32], out: &mut [u32]) {
    for i in foreach(0..out.len()) {
        let mut state = i as u32;
        out[i] = trace(table, &mut state, out[i] % 5) + state;
    }
}

pub const SEED: u64 = 1;

pub fn drive(t: &spmd_rig::Trial) {
    let table = t.slice("table", 16, |s, _| s.any());
    let out = t.slice("out", t.n, |s, _| s.any());
    kernel(table, out);
    t.show("out", &out);
}
