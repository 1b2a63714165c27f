use spmd::prelude::*;

#[spmd::kernel]
fn uncounted(xs: &mut [u32]) {
    for i in foreach((0..xs.len()).filter(|i| i % 3 == 0)) {
        xs[i] = 0;
    }
}

#[spmd::kernel]
fn moves_a_vec(a: &mut Vec<u8>, b: &mut Vec<u8>) {
    std::mem::swap(a, b);
}

#[spmd::kernel]
fn reinterprets(x: &u32) -> f32 {
    unsafe { *(x as *const u32 as *const f32) }
}

#[spmd::kernel]
fn invents_a_pointer(x: usize) -> u8 {
    unsafe { *(x as *const u8) }
}

#[spmd::kernel]
fn formats_a_slice(xs: &[u8]) {
    println!("{xs:?}");
}

#[spmd::kernel]
fn guards_a_choice(x: Option<(u8, u8)>) -> bool {
    matches!(x, Some((n, _) | (_, n)) if n > 3)
}

#[spmd::kernel]
fn too_large(i: usize) -> u64 {
    let table = [0; 1 << 30];
    table[i]
}

#[spmd::data]
const ROWS: &[&[u8]] = &[&[1], &[2, 3]];

#[spmd::kernel]
fn nested_references(i: usize) -> u8 {
    ROWS[i][0]
}

#[spmd::data]
struct Token(u8);

#[spmd::kernel]
fn borrows_and_consumes(x: u8) -> u8 {
    let token = Token(x);
    let spend = || {
        let first = *&token.0;
        (first, token)
    };
    spend().0
}

#[spmd::kernel]
fn an_inclusive_grid(n: u8) {
    for _ in foreach((0..n, 1..=n)) {}
}

#[spmd::kernel]
fn borrows_and_takes_apart(x: u8) -> u8 {
    let mut pair = (&x, 0);
    let mut add = || {
        let (&step, _) = pair;
        pair.1 += step;
    };
    pair.0 = &1;
    add();
    pair.1
}

fn main() {}
