use spmd::prelude::*;

#[spmd::kernel]
pub fn kernel(values: &[u32], sums: &mut [u32]) -> u32 {
    let mut own: Varying<[u32; 4]> = [0; 4];
    for (i, &value) in foreach(values.iter().enumerate()) {
        own[value as usize % 4] += 1;
        sums[i] += reduce_equal(value).unwrap_or(value);
    }
    reduce_add(own[1])
}

pub const SEED: u64 = 87;

pub fn drive(t: &spmd_rig::Trial) {
    let sums = t.slice("sums", t.n, |s, _| s.any());
    t.show("result", &kernel(t.slice("values", t.n, |s, _| s.any()), sums));
    t.show("sums", &sums);
}
