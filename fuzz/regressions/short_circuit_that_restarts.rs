use spmd::prelude::*;

#[spmd::kernel(targets = "generic-1")]
fn callee(n: usize, a67: &[bool], p70: bool, p71: usize, o95: &mut bool) -> (u64, bool) {
    let mut v29: bool = (true);
    {
        'l44: for v43 in foreach(0..n) {
            if (v43 == p71) {
                v29 = (p70);
            } else {
                v29 = v29 || (a67[3 * v43 + 1]);
            }
        }
    }
    *o95 = v29;
    (1u64, true)
}

#[spmd::kernel(width = 4)]
pub fn kernel(n: usize, a67: &[bool], p70: bool, p71: usize, o95: &mut bool) -> (u64, bool) {
    callee(n, a67, p70, p71, o95)
}

pub const SEED: u64 = 911;

pub fn drive(t: &spmd_rig::Trial) {
    let n = t.value("n", |s, t| t.n);
    let a67 = t.slice("a67", 3 * t.n + 0, |s, t| s.any::<bool>());
    let p70 = t.value("p70", |s, t| s.any::<bool>());
    let p71 = t.value("p71", |s, t| s.below(2 * t.n + 2));
    let o95 = &mut t.slice("o95", 1, |s, t| s.any::<bool>())[0];
    t.show("result", &kernel(n, a67, p70, p71, o95));
    t.show("o95", &o95);
}
