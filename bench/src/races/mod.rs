//! The races. Each is a Rust file with the kernel and its inputs, an ISPC file of the same name,
//! and a line in [`ALL`].

mod binary_search;
mod dot;
mod hash;
mod mandelbrot;
mod saxpy;
mod stencil;

use anyhow::Result;

use crate::race::{Times, Track};

/// What every race uses.
mod prelude {
    pub use anyhow::Result;
    pub use spmd::prelude::*;
    pub use spmd_bench_macros::forms;

    pub use crate::agreement::Agreement;
    pub use crate::inputs::Inputs;
    pub use crate::race::{Times, Track};
}

pub struct Listing {
    /// Races of one group share a table and its summary.
    pub group: &'static str,
    pub name: &'static str,
    pub ispc_source: &'static str,
    pub run: fn(&Track) -> Result<Times>,
}

macro_rules! listings {
    ($($group:ident { $($name:literal => $file:ident($($argument:expr),*),)* })*) => {
        &[$($(Listing {
            group: stringify!($group),
            name: $name,
            ispc_source: include_str!(concat!(stringify!($file), ".ispc")),
            run: |track| $file::race(track, $($argument),*),
        },)*)*]
    };
}

pub const ALL: &[Listing] = listings! {
    kernels {
        "mandelbrot" => mandelbrot(),
        "stencil" => stencil(),
        "saxpy" => saxpy(),
        "dot" => dot(),
        "hash" => hash(),
        "binary-search" => binary_search(),
    }
};
