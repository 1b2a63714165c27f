use inner::*;

#[spmd::module]
mod inner {
    use spmd::prelude::*;

    #[spmd::kernel]
    pub fn kernel(n: usize, o21: &mut [u64], u64: usize) -> f32 {
        let mut v20: u64 = 7u64;
        'l23: for v22 in foreach(0..n) {
            {
                let k38 = v22 / 4 % o21.len();
                {
                    let x = (1u64);
                    if x > o21[k38] {
                        o21[k38] = x;
                    }
                }
            }
            {
                let k39 = (v22 as u8 * 64) as usize % o21.len();
                {
                    let x = (v20);
                    if o21[k39] <= x {
                        o21[k39] = x;
                    }
                }
            }
        }

        1f32
    }
}

pub const SEED: u64 = 101;

pub fn drive(t: &spmd_rig::Trial) {
    let n = t.value("n", |s, t| t.n);
    let o21 = t.slice("o21", 16, |s, t| s.any());
    let u64 = t.value("u64", |s, t| s.below(4));
    t.show("result", &kernel(n, o21, u64));
    t.show("o21", &o21);
}
