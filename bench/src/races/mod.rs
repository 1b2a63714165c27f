//! The races. Each is a Rust file with the kernel and its inputs, an ISPC file of the same name,
//! and a line in [`ALL`].

mod abstraction;
mod alpha_blend;
mod arg_min;
mod audio_mix;
mod base64;
mod binary_search;
mod binomial;
mod black_scholes;
mod block_encoder;
mod blur;
mod bvh;
mod collatz;
mod deferred;
mod delimiters;
mod divide;
mod dot;
mod dot_bytes;
mod filter;
mod frustum;
mod grey;
mod hash;
mod hash_probe;
mod histogram;
pub mod mandelbrot;
mod matrix_multiply;
mod n_body;
mod nearest_centre;
mod occlusion;
mod particles;
mod perlin;
mod prefix_sum;
mod saxpy;
mod search;
mod skinning;
mod sparse_product;
mod stencil;
mod transform;
mod volume;
mod yuv;

use anyhow::{Context, Result};

use self::black_scholes::Precision;
use crate::race::{Times, Track};

/// What every race uses.
mod prelude {
    pub use anyhow::Result;
    pub use spmd::prelude::*;
    pub use spmd_bench_macros::forms;

    pub use crate::agreement::Agreement;
    pub use crate::inputs::Inputs;
    pub use crate::race::{Times, Track};
    pub use crate::size::PAST_THE_CACHE;
}

pub struct Listing {
    /// Races of one group share a table and its summary.
    pub group: &'static str,
    pub name: &'static str,
    /// Races of one file differ only in their inputs or their precision.
    pub file: &'static str,
    pub ispc_source: &'static str,
    run: fn(&Track) -> Result<Times>,
}

impl Listing {
    pub fn race(&self, track: &Track) -> Result<Times> {
        (self.run)(track).with_context(|| format!("{} on {}", self.name, track.target))
    }
}

macro_rules! listings {
    ($($group:ident { $($name:literal => $file:ident($($argument:expr),*),)* })*) => {
        &[$($(Listing {
            group: stringify!($group),
            name: $name,
            file: stringify!($file),
            ispc_source: concat!(
                include_str!("../geometry.isph"),
                include_str!(concat!(stringify!($file), ".ispc")),
            ),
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
        "bvh" => bvh(),
        "perlin" => perlin(),
        "skinning" => skinning(),
        "abstraction" => abstraction(),
        "grey" => grey(),
        "alpha-blend" => alpha_blend(),
        "blur" => blur(),
        "audio-mix" => audio_mix(),
        "dot-bytes" => dot_bytes(),
        "divide" => divide(),
        "collatz" => collatz(),
        "delimiters" => delimiters(),
        "matrix-multiply" => matrix_multiply(),
        "n-body" => n_body(),
        "transform" => transform(),
        "frustum" => frustum(),
        "block-encoder" => block_encoder(),
        "volume" => volume(),
        "deferred" => deferred(),
        "occlusion" => occlusion(),
        "filter" => filter(5000),
        "histogram" => histogram(20_000, 256),
        "black-scholes" => black_scholes(Precision::Single),
        "binomial" => binomial(Precision::Single),
    }
    applications {
        "hash-probe" => hash_probe(),
        "yuv" => yuv(),
        "nearest-centre" => nearest_centre(),
        "base64" => base64(),
        "sparse-product" => sparse_product(),
        "particles" => particles(),
    }
    idioms {
        "filter-100" => filter(100),
        "filter-10M" => filter(10_000_000),
        "prefix-sum-100" => prefix_sum(100),
        "prefix-sum-10M" => prefix_sum(10_000_000),
        "arg-min-100" => arg_min(100),
        "arg-min-10M" => arg_min(10_000_000),
        "search-100" => search(100),
        "search-10M" => search(10_000_000),
        "histogram-100" => histogram(100, 256),
        "histogram-10M" => histogram(10_000_000, 256),
        "histogram-one-bin-100" => histogram(100, 1),
        "histogram-one-bin-10M" => histogram(10_000_000, 1),
    }
    options {
        "black-scholes-f64" => black_scholes(Precision::Double),
        "binomial-f64" => binomial(Precision::Double),
    }
};
