//! Each mistake is reported once, by rustc.

#[spmd::function]
fn mistyped(x: u32) -> f32 {
    x
}

#[spmd::kernel]
fn calls_it(x: u32) -> f32 {
    mistyped(x)
}

#[spmd::kernel]
fn no_such_method(x: f32) -> f32 {
    x.squared()
}

#[spmd::kernel]
fn borrows_twice(xs: &mut [u32]) {
    let (first, second) = (&mut xs[0], &mut xs[1]);
    let mut add = || *first += *second;
    add();
}

#[spmd::kernel]
fn misses_a_case(x: bool) -> u8 {
    match x {
        true => 1,
    }
}

#[spmd::module]
mod sealed {
    pub struct Secret {
        value: u8,
    }
}

#[spmd::kernel]
fn reads_a_private_field(secret: &sealed::Secret) -> u8 {
    secret.value
}

fn main() {}
