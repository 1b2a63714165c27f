use spmd::prelude::*;

macro_rules! define { ($name:ident($($parameter:ident: $ty:ty),*) -> $result:ty $body:block) => {
#[spmd::kernel(width = 8)]
pub fn $name($($parameter: $ty),*) -> $result { $body }
}; }

define! { kernel(n: usize, p8: u8, a9: &[usize], p10: i32, a11: &[usize], o17: &mut [u8], o26: &mut usize) -> bool {

let r12 = if true { &a9[(p8 >> 4) as usize] } else { &a11[(p10 as i32).clamp(0, 15) as usize] };
let mut v16: usize = (*r12);
 { 'l22: for v21 in foreach_independent(0..n) {
let mut v23 = 1u8;

v16 = 1usize;
if v23 < o17[v21 * 4 + 1] { let x = o17[v21 * 4 + 1]; o17[v21 * 4 + 1] = v23; v23 = x; } } }
*o26 = v16;
true
}
}

pub const SEED: u64 = 4962;

pub fn drive(t: &spmd_rig::Trial) {
    let n = t.value("n", |s, t| t.n);
    let p8 = t.value("p8", |s, t| s.any::<u8>());
    let a9 = t.slice("a9", 16, |s, t| s.any::<usize>());
    let p10 = t.value("p10", |s, t| s.any::<i32>());
    let a11 = t.slice("a11", 16, |s, t| s.any::<usize>());
    let o17 = t.slice("o17", 4 * t.n + 0, |s, t| s.any::<u8>());
    let o26 = &mut t.slice("o26", 1, |s, t| s.any::<usize>())[0];
    t.show("result", &kernel(n, p8, a9, p10, a11, o17, o26));
    t.show("o17", &o17);
    t.show("o26", &o26);
}
