use spmd::prelude::*;

#[spmd::kernel]
pub fn kernel(rows: usize, width: usize, p21: bool, o27: &mut [f64], a37: &[u8]) -> (f64, bool) {
    let mut v23 = p21;

    let mut v26: bool = (v23);

    for v31 in launch(0..rows) {
        'l34: for v32 in foreach(0..width) {
            let v30 = v31 * width + v32;

            v26 = v26 && (a37[(5 - v30 as u8) as usize] & 3 != 0);

            if (1f64 <= o27[v30]) {
                if true {
                    continue 'l34;
                }
            } else {
            }

            {
                let x = 1f64;
                prefetch(&o27[v30]);
                store_streaming(&mut o27[v30], x);
            }
        }
    }

    (1f64, true)
}

pub const SEED: u64 = 3990;

pub fn drive(t: &spmd_rig::Trial) {
    let rows = t.value("rows", |s, t| t.depth * t.height);
    let width = t.value("width", |s, t| t.width);
    let p21 = t.value("p21", |s, t| s.any::<bool>());
    let o27 = t.slice("o27", 1 * t.n + 0, |s, t| s.any::<f64>());
    let a37 = t.slice("a37", 256, |s, t| s.any::<u8>());
    t.show("result", &kernel(rows, width, p21, o27, a37));
    t.show("o27", &o27);
}
