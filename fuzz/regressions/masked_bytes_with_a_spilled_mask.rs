use spmd::prelude::*;

#[spmd::function]
fn helper8(mut v9: isize) -> u8 {
    {
        'l10: for v11 in (usize::MAX - 9
            ..usize::MAX
                - ((((v9 as usize)
                    * ((match 38u8 as char {
                        'a'..='z' | '_' => 8usize,
                        c if c.is_ascii_digit() => c as usize,
                        _ => std::cmp::min(v9 as usize, v9 as usize),
                    }) + (v9 as usize)))
                    + (v9 as usize))
                    & 3))
            .step_by(4)
        {
            if ((v9 as u8) % 4 < 2 % 4) {
                let mut v12 = v11 as u8;
            }
            v9 = v9;
            let v13 = v11 as u8;
        }
        v9 = v9;
        let mut v14 = 32u8;
        v14
    }
}

#[spmd::kernel]
pub fn kernel(
    n: usize,
    a5: &[isize],
    a15: &[isize],
    a16: &[u8],
    a17: &[bool],
    o18: &mut isize,
) -> isize {
    let v1 = 128u8;
    let mut v2: isize = (-2isize);
    {
        'l4: for v3 in foreach(0..n) {
            let mut v6: isize = a5[v3];
            let mut v7: isize = 29isize;
            if (a16[v3] == 0 && a17[v3]) {
                v2 = a15[(helper8(a5[v3]) >> 4) as usize];
                break 'l4;
            }
        }
    }
    *o18 = v2;
    (51 - v2)
}

pub const SEED: u64 = 3217;

pub fn drive(t: &spmd_rig::Trial) {
    let n = t.value("n", |s, t| t.n);
    let a5 = t.slice("a5", 1 * t.n + 0, |s, t| s.any::<isize>());
    let a15 = t.slice("a15", 16, |s, t| s.any::<isize>());
    let a16 = t.slice("a16", 1 * t.n + 0, |s, t| s.below(48) as u8);
    let a17 = t.slice("a17", 1 * t.n + 0, |s, t| s.any::<bool>());
    let o18 = &mut t.slice("o18", 1, |s, t| s.any::<isize>())[0];
    t.show("result", &kernel(n, a5, a15, a16, a17, o18));
    t.show("o18", &o18);
}
