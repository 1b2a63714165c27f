use inner::*;

#[spmd::module]
mod inner {
    use spmd::prelude::*;

    #[spmd::kernel]
    pub fn kernel(n: usize, a16: &[i64]) -> u32 {
        let mut v1: u32 = 1u32;

        let mut v9: i64 = i64::MAX;

        let mut v11: u32 = v1;
        {
            'l15: for v14 in foreach(0..n) {
                let mut v18 = a16[1i32 as usize % a16.len()];

                {
                    let x = v18 ^ v14 as i64;
                    if v9 > x && [1i32, v14 as i32 % 3].map(|v48: i32| -> bool { v48 > 0 })[(v18 as usize) % 2] {
                        v9 = x;
                    }
                }
            }
        }

        v11 ^ v9 as u32
    }
}

pub const SEED: u64 = 2929;

pub fn drive(t: &spmd_rig::Trial) {
    let n = t.value("n", |s, t| t.n);
    let a16 = t.slice("a16", 16, |s, t| s.any::<i64>());
    t.show("result", &kernel(n, a16));
}
