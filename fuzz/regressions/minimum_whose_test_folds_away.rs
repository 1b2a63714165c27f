use spmd::prelude::*;

#[spmd::kernel]
pub fn kernel(depth: usize, height: usize, width: usize, p22: usize, o37: &mut usize) -> u16 {
    let mut v1: usize = 1usize;

    for (plane, v9) in launch((0..depth, 0..height)) {
        'l12: for v10 in foreach(0..width) {
            let v8 = (plane * height + v9) * width + v10;

            {
                let x = 0usize;
                if (v8 == p22) && v1 >= x {
                    v1 = x;
                }
            }

            {
                let x = 1usize;
                if v1 >= x {
                    v1 = x;
                }
            }
        }
    }
    *o37 = v1;

    1u16
}

pub const SEED: u64 = 5048;

pub fn drive(t: &spmd_rig::Trial) {
    let depth = t.value("depth", |s, t| t.depth);
    let height = t.value("height", |s, t| t.height);
    let width = t.value("width", |s, t| t.width);
    let p22 = t.value("p22", |s, t| s.below(2 * t.n + 2));
    let o37 = &mut t.slice("o37", 1, |s, t| s.any::<usize>())[0];
    t.show("result", &kernel(depth, height, width, p22, o37));
    t.show("o37", &o37);
}
