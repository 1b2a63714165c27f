use spmd::prelude::*;
use spmd::vector::Vec3;

#[spmd::module]
pub mod types {
    use std::marker::PhantomData;

    use spmd::vector::Vec3;

    #[derive(Clone, Copy)]
    #[repr(transparent)]
    pub struct Mass(pub f32);

    /// Has padding, and a field whose name is a keyword of C++.
    #[derive(Clone, Copy)]
    #[repr(C)]
    pub struct Particle {
        pub class: u8,
        pub place: Vec3,
        pub mass: Mass,
        pub history: [[i16; 3]; 2],
        pub marker: PhantomData<u64>,
        pub id: u64,
    }

    #[derive(Clone, Copy)]
    #[repr(C)]
    pub struct Pair<T>(pub T, pub T);

    #[derive(Clone, Copy)]
    #[repr(C, align(32))]
    pub struct Block {
        pub first: u8,
        pub last: isize,
    }
}

use types::{Block, Mass, Pair, Particle};

/// Looks each key up.
///
/// Nothing here ends the comment: */ or /* or ??/
#[spmd::kernel(export)]
fn look_up(table: &[f32], keys: &[u32], out: &mut [f32]) {
    for i in foreach(0..keys.len()) {
        out[i] = table[keys[i] as usize];
    }
}

#[spmd::kernel(export)]
fn push(particles: &mut [Particle], by: Vec3, extra: Mass, last: Particle) -> Particle {
    for particle in foreach(particles) {
        particle.place = particle.place + by;
        particle.mass.0 += extra.0;
        particle.history[1][2] = last.history[0][1] + particle.class as i16;
    }
    Particle { id: last.id + 1, ..last }
}

#[spmd::kernel(export)]
fn darkest(pixels: &[[u8; 3]], weights: [u32; 3], int: bool) -> (usize, u32, bool) {
    let (mut at, mut least) = (0, u32::MAX);
    for i in foreach(0..pixels.len()) {
        let [r, g, b] = pixels[i];
        let light = r as u32 * weights[0] + g as u32 * weights[1] + b as u32 * weights[2];
        if light < least {
            (at, least) = (i, light);
        }
    }
    (at, least, !int)
}

#[spmd::kernel(export)]
fn mix(Pair(a, b): Pair<f64>, result: Pair<i8>, block: Block, xs: &[Block], xs_len: &mut u16) -> [f64; 2] {
    *xs_len = xs[1].first as u16;
    [a * result.0 as f64, b * result.1 as f64 + block.last as f64]
}

#[spmd::kernel(export = "do_nothing")]
fn nothing() {}

#[spmd::kernel]
pub fn not_exported() {}
