use spmd::prelude::*;

#[spmd::data]
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Struct1 {
    pub f0: u16,
    pub f1: u8,
}

#[spmd::function]
fn helper24(
    levels: u32,
    mut v25: Struct1,
    a26: &[f32],
    a27: &[u8],
    a29: &[bool],
    a33: &[Struct1],
) -> bool {
    if levels == 0 {
        return true;
    }
    let mut v28: Struct1 = v25;

    let v35 = helper24(levels - 1, v28, a26, a27, a29, a33);
    v35
}

#[spmd::function]
fn helper49(
    levels: u32,
    mut v50: Struct1,
    mut v51: bool,
    mut v52: Struct1,
    a53: &[u8],
    a54: &[Struct1],
    changed: &mut u8,
) -> (bool, u8) {
    if levels == 0 {
        return (true, 1u8);
    }

    let v55 = helper49(levels - 1, Struct1 { f0: 1u16, f1: 1u8 }, v51, v52, a53, a54, &mut v50.f1);
    v55
}

#[spmd::kernel(width = 4)]
pub fn kernel(
    n: usize,
    u11: bool,
    a12: &[Struct1],
    a38: &[f32],
    a39: &[u8],
    a40: &[bool],
    u56: Struct1,
    u57: Struct1,
) -> (bool, u8) {
    let mut v15: (u8, u8) = (1u8, (1u8));
    'l19: for v18 in foreach(0..n) {
        let mut v41 =
            helper24(1i32 as u32 % 4, (Struct1 { f0: 1u16, f1: 1u8 }), a38, a39, a40, a12);

        v15.1 = (1u8) + v15.1;
    }

    helper49(5u16 as u32 % 4, u56, u11, u57, a39, a12, &mut v15.0)
}

pub const SEED: u64 = 100;

pub fn drive(t: &spmd_rig::Trial) {
    let n = t.value("n", |s, t| t.n);
    let u11 = t.value("u11", |s, t| s.any::<bool>());
    let a12 = t.slice("a12", 16, |s, t| Struct1 { f0: s.any::<u16>(), f1: s.any::<u8>() });
    let a38 = t.slice("a38", 16, |s, t| s.any::<f32>());
    let a39 = t.slice("a39", 16, |s, t| s.any::<u8>());
    let a40 = t.slice("a40", 16, |s, t| s.any::<bool>());
    let u56 = t.value("u56", |s, t| Struct1 { f0: s.any::<u16>(), f1: s.any::<u8>() });
    let u57 = t.value("u57", |s, t| Struct1 { f0: s.any::<u16>(), f1: s.any::<u8>() });
    t.show("result", &kernel(n, u11, a12, a38, a39, a40, u56, u57));
}
