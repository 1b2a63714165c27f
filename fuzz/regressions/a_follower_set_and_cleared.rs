use spmd::prelude::*;

#[spmd::data]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Struct1 {
    pub f0: u8,
    pub f1: f64,
}

#[spmd::kernel]
pub fn kernel(n: usize, p9: u8, p10: f64, o107: &mut bool) -> u8 {
    let mut v11 = Struct1 { f0: p9, f1: p10 };

    let mut v20: u8 = u8::MAX;
    let mut v21: bool = true;

    {
        'l25: for v24 in foreach(0..n) {
            let mut v27: bool = false;
            if ((({
                {
                    let x = 1u8;
                    if v20 > x {
                        v21 = v27;
                        v20 = x;
                    }
                }
                true
            }) < v27)
                == v27)
            {
                {
                    let x = v11.f0;
                    if x < v20 {
                        if true {
                            v20 = x;
                            v21 = true;
                        }
                    }
                }
            }
        }
    }

    *o107 = v21;

    1u8
}

pub const SEED: u64 = 1485;

pub fn drive(t: &spmd_rig::Trial) {
    let n = t.value("n", |s, t| t.n);
    let p9 = t.value("p9", |s, t| s.any::<u8>());
    let p10 = t.value("p10", |s, t| s.any::<f64>());
    let o107 = &mut t.slice("o107", 1, |s, t| s.any::<bool>())[0];
    t.show("result", &kernel(n, p9, p10, o107));
    t.show("o107", &o107);
}
