use spmd::prelude::*;

#[spmd::data]
pub struct Buffers<'a> {
    pub input: &'a [i32],
    pub front: Vec<i32>,
    pub back: &'a mut [i32],
}

#[spmd::kernel]
pub fn kernel(buffers: &mut Buffers<'_>) {
    let n = buffers.back.len();
    for i in launch(0..n) {
        buffers.back[i] = buffers.front[i + 1] ^ buffers.input[n - 1 - i];
    }
    for i in foreach(0..n) {
        buffers.front[i + 1] = buffers.back[i];
    }
}

/// At an index that is not constant, a row may be any of them.
#[spmd::kernel]
pub fn rows(rows: &mut [&mut [i32]; 2], which: usize, shift: usize) {
    for i in foreach(0..rows[0].len().saturating_sub(shift)) {
        rows[0][i + shift] += rows[which][i];
    }
}

#[spmd::kernel]
pub fn swapped(rows: &mut [&mut [i32]; 2], which: usize, shift: usize) {
    rows.swap(0, which);
    for i in foreach(0..rows[0].len().saturating_sub(shift)) {
        rows[0][i + shift] += rows[1][i] ^ rows[0][i];
    }
}

pub const SEED: u64 = 41;

pub fn drive(t: &spmd_rig::Trial) {
    let input = t.slice("input", t.n, |s, _| s.any());
    let front = t.slice("front", t.n + 1, |s, _| s.any()).to_vec();
    let mut buffers = Buffers { input, front, back: t.slice("back", t.n, |s, _| s.any()) };
    kernel(&mut buffers);
    let (which, shift) = t.value("choices", |s, _| (s.below(2), s.below(3)));
    let mut both = [&mut buffers.front[1..], buffers.back];
    rows(&mut both, which, shift);
    swapped(&mut both, which, shift);
    t.show("both", &both);
}
