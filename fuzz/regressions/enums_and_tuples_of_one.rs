use spmd::prelude::*;

#[spmd::data]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Only {
    Pair(u64, (u8,)),
}

#[spmd::data]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Empty {
    Nothing(),
}

#[spmd::kernel]
pub fn kernel(items: &[Only], wanted: Only, empty: Empty, out: &mut [bool]) {
    for i in foreach(0..items.len()) {
        out[i] = items[i] == wanted && empty == Empty::Nothing();
    }
}

pub const SEED: u64 = 13;

pub fn drive(t: &spmd_rig::Trial) {
    let items = t.slice("items", t.n, |s, _| Only::Pair(s.below(2) as u64, (s.below(2) as u8,)));
    let out = t.slice("out", t.n, |s, _| s.any());
    kernel(items, Only::Pair(1, (0,)), Empty::Nothing(), out);
    t.show("out", &out);
}
