use spmd::prelude::*;

/// Where the scan cuts `xs` short, the element that is asked for may lie far outside it.
#[spmd::kernel]
pub fn kernel(picks: &[u8], xs: &[u8], far: usize) -> (usize, u8) {
    let (mut length, mut most) = (1, 0);
    for &pick in foreach(picks) {
        let start = &xs[..length];
        length += start[if pick == 77 { far } else { 0 }] as usize & 1;
        most = most.max(reduce_max(pick));
    }
    (length, most)
}

pub const SEED: u64 = 1;

pub fn drive(t: &spmd_rig::Trial) {
    let picks = t.slice("picks", t.n, |s, _| s.any::<u8>());
    let xs = t.slice("xs", t.n + 1, |s, _| s.any::<u8>());
    t.show("result", &kernel(picks, xs, t.n + 1));
}
