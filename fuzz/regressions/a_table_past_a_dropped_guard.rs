use spmd::prelude::*;

#[spmd::kernel]
pub fn kernel(n: usize, p26: i8, p40: usize, p45: usize, a53: &[(usize,)], a131: &[u8]) -> i32 {
    let mut v29: i32 = (1u8 as i32 * p26 as i32);
    let mut v30: f32 = 4 as f32;
    let mut v34: i32 = 5 as i32;
    {
        'l41: for v39 in foreach((1..n).step_by(p40 + 1)) {
            'l46: for v47 in 0..p45 {
                let mut v57 = *a53.split_at(v29 as usize % a53.len()).1.last().unwrap();

                if 40usize
                    .overflowing_sub({
                        static GRID: [[u8; 3]; 2] = [[3, 40, 4], [99, 3, 0]];
                        GRID[v47 % 2][1usize % 3] as usize
                    })
                    .1
                {
                    panic!("at {}", v39);
                }
            }

            v29 += (a131[v39] as i32 * 1u8 as i32 + 1i8 as i32 * 1i8 as i32);

            v30 = v30.max(reduce_max(1f32 + 0.0));
        }
    }

    v34 ^ v29
}

pub const SEED: u64 = 1271;

pub fn drive(t: &spmd_rig::Trial) {
    let n = t.value("n", |s, t| t.n);
    let p26 = t.value("p26", |s, t| s.any::<i8>());
    let p40 = t.value("p40", |s, t| s.below(5));
    let p45 = t.value("p45", |s, t| s.below(5 + 1));
    let a53 = t.slice("a53", 1 * t.n + 0, |s, t| (s.any::<usize>(),));
    let a131 = t.slice("a131", 1 * t.n + 0, |s, t| s.any::<u8>());
    t.show("result", &kernel(n, p26, p40, p45, a53, a131));
}
