//! An SPMD compiler for Rust: a safe scalar function becomes SIMD code for each instruction set,
//! and each call runs the best that the CPU has. The result is that of the scalar Rust, or else a
//! compile error.
//!
//! ```
//! use spmd::prelude::*;
//!
//! #[spmd::data]
//! const ESCAPE: f32 = 4.0;
//!
//! #[spmd::function]
//! fn escape_time(cx: f32, cy: f32, limit: u32) -> u32 {
//!     let (mut x, mut y, mut n) = (cx, cy, 0);
//!     while n < limit && x * x + y * y <= ESCAPE {
//!         (x, y) = (x * x - y * y + cx, 2.0 * x * y + cy);
//!         n += 1;
//!     }
//!     n
//! }
//!
//! #[spmd::kernel]
//! fn mandelbrot(width: usize, height: usize, limit: u32, out: &mut [u32]) {
//!     for (y, x) in foreach((0..height, 0..width)) {
//!         let cx = x as f32 / width as f32 * 3.0 - 2.0;
//!         let cy = y as f32 / height as f32 * 2.0 - 1.0;
//!         out[y * width + x] = escape_time(cx, cy, limit);
//!     }
//! }
//!
//! let mut pixels = [0; 6 * 2];
//! mandelbrot(6, 2, 50, &mut pixels);
//! assert_eq!(pixels[6..], [50, 50, 50, 50, 50, 4]);
//! ```
//!
//! | to | use |
//! | --- | --- |
//! | Compile a function | [`macro@kernel`] |
//! | Let kernels see other items | [`macro@function`], [`macro@data`], [`macro@module`] |
//! | Run a loop in lanes, or on threads | [`prelude::foreach`], [`prelude::launch`] |
//! | Compute with vectors and random numbers | [`vector`], [`random`] |
//! | See or limit the instruction set | [`Target`], `with_target` |
//!
//! The manual is in the folder `docs` of spmd's source, and starts at `getting-started.md`.
//!
//! | feature | effect |
//! | --- | --- |
//! | `rayon` (default) | `launch` uses threads. Without it, tasks run in order. |
//! | `libm` | Without `std`, the crate is `no_std`, and the prelude has the methods of floats. |
//! | `std` (default) | Keeps the standard library, even if another crate asks for `libm`. |

#![cfg_attr(all(feature = "libm", not(feature = "std")), no_std)]
#![warn(missing_docs)]

// The attributes expand to paths that start with this name, here as in any other crate.
extern crate self as spmd;

pub mod random;
pub mod vector;

pub use spmd_macros::{data, function, kernel, module};
#[cfg(any(feature = "std", not(feature = "libm")))]
pub use spmd_runtime::with_target;
pub use spmd_runtime::{Target, UnknownTarget, prelude};

include!(concat!(env!("OUT_DIR"), "/platform.rs"));

/// What the attributes expand to uses.
#[doc(hidden)]
pub mod __private {
    pub use spmd_macros::compile;
    pub use spmd_runtime::private::*;
}

/// Stands in for the carrier of a name that is not marked.
#[doc(hidden)]
#[macro_export]
macro_rules! __no_carrier {
    ([$($next:tt)*] $($request:tt)*) => { $($next)*! { $($request)* () } };
}

#[cfg(doctest)]
mod manual;
