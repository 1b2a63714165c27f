use spmd::prelude::*;

#[spmd::function]
fn descend(levels: u32, flag: bool, count: &mut u8) -> u8 {
    if levels == 0 {
        return u8::from(flag);
    }
    *count += 1;
    descend(levels - 1, flag, count) + 2
}

#[spmd::kernel(width = 1)]
pub fn kernel(flag: bool, out: &mut [u8]) {
    for i in foreach(0..out.len()) {
        let mut count = out[i];
        out[i] = descend(i as u32 % 4, flag, &mut count) ^ count;
    }
}

pub const SEED: u64 = 90;

pub fn drive(t: &spmd_rig::Trial) {
    let out = t.slice("out", t.n, |s, _| s.any());
    kernel(t.value("flag", |s, _| s.any()), out);
    t.show("out", &out);
}
