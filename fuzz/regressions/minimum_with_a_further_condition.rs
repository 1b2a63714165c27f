use spmd::prelude::*;

#[spmd::kernel]
pub fn kernel(keys: &[f32], ranks: &[i8], allowed: &[bool]) -> (f32, usize, i8, usize) {
    let (mut least, mut least_at, mut most, mut most_at) = (f32::MAX, 0, i8::MIN, 0);
    for i in foreach(0..keys.len()) {
        let (key, rank) = (keys[i], ranks[i]);
        if key < least && allowed[i] {
            (least, least_at) = (key, i);
        }
        if rank >= most {
            if allowed[i] {
                (most, most_at) = (rank, i);
            }
        }
    }
    (least, least_at, most, most_at)
}

pub const SEED: u64 = 17;

pub fn drive(t: &spmd_rig::Trial) {
    let keys = t.slice("keys", t.n, |s, _| s.any());
    let ranks = t.slice("ranks", t.n, |s, _| s.any());
    let allowed = t.slice("allowed", t.n, |s, _| s.any());
    t.show("result", &kernel(keys, ranks, allowed));
}
