use spmd::prelude::*;

#[spmd::data]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Struct1 {
    pub f0: ((u32, u32),),
    pub f1: ((u32, u32),),
    pub f2: (u32, u32),
}

#[spmd::kernel(width = 16)]
pub fn kernel(
    n: usize,
    o6: &mut [u32],
    a9: &[Struct1],
    a76: &[(u32, u32)],
    p84: bool,
    a113: &[(u32, u32)],
    a116: &[i8],
) -> f64 {
    'l8: for v7 in foreach(0..n) {
        let v10 = a9[(n - v7) * 3 - 2];

        let mut v77: (u32, u32) = a76[v7];

        let (v86, v87) = v10.f2;

        o6[n - 1 - v7] +=
            ((if p84 { (v77,) } else { (a113[(a116[v7] / 16 + 8) as usize],) }).0.1 ^ v87);
    }

    1f64
}

pub const SEED: u64 = 88;

pub fn drive(t: &spmd_rig::Trial) {
    let n = t.value("n", |s, t| t.n);
    let o6 = t.slice("o6", 1 * t.n + 0, |s, t| s.any::<u32>());
    let a9 = t.slice("a9", 3 * t.n + 0, |s, t| Struct1 {
        f0: ((s.any::<u32>(), s.any::<u32>()),),
        f1: ((s.any::<u32>(), s.any::<u32>()),),
        f2: (s.any::<u32>(), s.any::<u32>()),
    });
    let a76 = t.slice("a76", 1 * t.n + 0, |s, t| (s.any::<u32>(), s.any::<u32>()));
    let p84 = t.value("p84", |s, t| s.any::<bool>());
    let a113 = t.slice("a113", 16, |s, t| (s.any::<u32>(), s.any::<u32>()));
    let a116 = t.slice("a116", 1 * t.n + 0, |s, t| s.any::<i8>());
    t.show("result", &kernel(n, o6, a9, a76, p84, a113, a116));
    t.show("o6", &o6);
}
