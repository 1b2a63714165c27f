use spmd::prelude::*;

#[spmd::kernel]
pub fn kernel(values: &[i32], kept: &mut [i32], count: &mut usize) {
    for i in foreach(0..values.len()) {
        if values[i] > 0 {
            kept[*count] = values[i];
            *count += 1;
        }
    }
}

pub const SEED: u64 = 72;

pub fn drive(t: &spmd_rig::Trial) {
    let values = t.slice("values", t.n, |s, _| s.any());
    let kept = t.slice("kept", t.n + 2, |s, _| s.any());
    let count = &mut t.slice("count", 1, |s, _| s.below(3))[0];
    kernel(values, kept, count);
    t.show("kept", &kept);
    t.show("count", &count);
}
