use spmd::prelude::*;

#[spmd::kernel]
fn histogram(keys: &[usize], bins: &mut [u32]) {
    for &key in launch(keys) {
        bins[key] += 1;
    }
}

#[spmd::kernel]
fn neighbours(a: &mut [u32]) {
    for i in launch(1..a.len()) {
        a[i] = a[i - 1] + 1;
    }
}

#[spmd::kernel]
fn raw_pointers(places: &[*mut u32]) {
    for &place in launch(places) {
        unsafe { *place += 1 };
    }
}

#[spmd::kernel]
fn leaves_early(xs: &[u32]) -> bool {
    for &x in launch(xs) {
        if x == 0 {
            return true;
        }
    }
    false
}

#[spmd::kernel]
fn running_total(xs: &mut [u32]) {
    let mut total = 0;
    for x in launch(xs) {
        total += *x;
        *x = total;
    }
}

#[spmd::kernel]
fn recurrence(xs: &[u32]) -> u32 {
    let mut hash = 0;
    for &x in launch(xs) {
        hash = hash * 31 + x;
    }
    hash
}

#[spmd::kernel]
fn varying_total(n: u32) -> usize {
    let mut total = 0;
    for _ in launch(0..n) {
        total += lane_index();
    }
    total
}

#[spmd::kernel]
fn lanes_end_apart(out: &mut [u32]) -> u32 {
    let mut count = 0;
    for x in launch(out) {
        if lane_index() == 0 {
            continue;
        }
        *x = *x / 3 + 1;
        count += 1;
    }
    count
}

#[spmd::kernel]
fn under_a_mask(out: &mut [u32]) {
    if lane_index() == 0 {
        for x in launch(out) {
            *x = 1;
        }
    }
}

#[spmd::kernel]
fn uncounted(out: &mut [u32]) {
    for x in launch(out.iter_mut().filter(|x| **x > 0)) {
        *x = 1;
    }
}

fn main() {}
