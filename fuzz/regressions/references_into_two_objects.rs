use spmd::prelude::*;

#[spmd::kernel]
pub fn kernel(flags: &[bool], first: &[[u8; 4]], second: &[u8], out: &mut [u8]) {
    for i in foreach(0..flags.len()) {
        let chosen = if flags[i] { &first[2][3] } else { &second[1] };
        out[i] = *chosen;
    }
}

pub const SEED: u64 = 175;

pub fn drive(t: &spmd_rig::Trial) {
    let flags = t.slice("flags", t.n, |s, _| s.any());
    let first = t.slice("first", 16, |s, _| [s.any(), s.any(), s.any(), s.any()]);
    let second = t.slice("second", 16, |s, _| s.any());
    let out = t.slice("out", t.n, |s, _| s.any());
    kernel(flags, first, second, out);
    t.show("out", &out);
}
