use spmd::prelude::*;

#[spmd::kernel(targets = "avx1, avx2", width = 2)]
pub fn kernel(n: usize, k: f32, xs: &[f32], out: &mut [f32]) {
    for i in foreach(0..n) {
        for j in 0..2usize {
            let (x, y) = (xs[i * 2 + j], xs[i * 2 + (j + 1) % 2]);
            out[i * 2 + j] = y * k - x;
        }
    }
}

pub const SEED: u64 = 1671;

pub fn drive(t: &spmd_rig::Trial) {
    let n = t.value("n", |s, t| t.n);
    let k = t.value("k", |s, t| s.any::<f32>());
    let xs = t.slice("xs", 2 * t.n, |s, t| s.any::<f32>());
    let out = t.slice("out", 2 * t.n, |s, t| s.any::<f32>());
    kernel(n, k, xs, out);
    t.show("out", &out);
}
