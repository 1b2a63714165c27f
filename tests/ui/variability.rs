use spmd::prelude::*;

#[spmd::function]
fn repeat(times: Uniform<u32>) -> u32 {
    times
}

#[spmd::kernel]
fn kernel(xs: &mut [u32]) {
    for i in foreach(0..xs.len()) {
        let double = xs[i] * 2;
        xs[i] = repeat(double + 1);
    }
}

#[spmd::kernel]
fn assigned_under_a_condition(xs: &mut [u32]) {
    for i in foreach(0..xs.len()) {
        let mut step: Uniform<u32> = 1;
        if xs[i] > 9 {
            step = 2;
        }
        xs[i] += step;
    }
}

#[spmd::function]
fn halve(x: u32) -> Uniform<u32> {
    x / 2
}

#[spmd::kernel]
fn stated_of_a_result(xs: &mut [u32]) {
    for x in foreach(xs) {
        *x = halve(*x);
    }
}

fn main() {}
