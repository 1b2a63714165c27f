//! The attributes of spmd. Use them through the `spmd` crate.

#![warn(missing_docs)]

use proc_macro::TokenStream;
use spmd_core::expand::{self, Attribute};

/// Compiles a function to SIMD code for each instruction set, behind a dispatch at run time.
///
/// The function keeps its signature, and its body stays as the target `generic-1`. It gets its
/// speed from the `foreach` loops in it. It cannot allocate, and sees only marked items and part of
/// the standard library. Called from another kernel, it acts as a helper with its own float mode.
///
/// ```
/// use spmd::prelude::*;
/// use std::ops::{AddAssign, Mul};
///
/// #[spmd::kernel(float = "contract", instantiate(T = [f32, f64]))]
/// fn add_scaled<T: Copy + AddAssign + Mul<Output = T>>(scale: T, xs: &[T], ys: &mut [T]) {
///     for (&x, y) in foreach(xs.iter().zip(ys)) {
///         *y += scale * x;
///     }
/// }
///
/// let mut ys = [1.0, 2.0];
/// add_scaled(0.5, &[4.0, 8.0], &mut ys);
/// assert_eq!(ys, [3.0, 6.0]);
/// ```
///
/// | option | meaning |
/// | --- | --- |
/// | `targets = "sse4, avx2-i32x16"` | The instruction sets to compile. The default covers every CPU. |
/// | `width = 32` | A fixed gang width. |
/// | `float = "strict"`, `"contract"` or `"fast"` | What float arithmetic may do. The default is Rust's. |
/// | `instantiate(T = [f32, f64])` | The instances of a generic kernel. |
/// | `deny(gather)`, `allow(all)` | Makes performance warnings errors, or silences them. `cargo spmd explain` shows them. |
/// | `export` or `export = "name"` | Also an entry point for C, which by default is named `CRATE_KERNEL`. |
#[proc_macro_attribute]
pub fn kernel(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::attribute(Attribute::Kernel, options.into(), item.into()).into()
}

/// Makes a function callable from kernels and other helpers. It stays callable from plain Rust.
///
/// It is specialised for the uniform and varying arguments of each call, and runs in its caller's
/// active lanes. It may be generic, call itself, and be in another crate. For methods, and for
/// functions that call each other, use [`macro@module`].
///
/// ```
/// use spmd::prelude::*;
///
/// #[spmd::function]
/// fn gcd(a: u32, b: u32) -> u32 {
///     if b == 0 { a } else { gcd(b, a % b) }
/// }
///
/// #[spmd::kernel]
/// fn count_coprime(n: u32) -> u32 {
///     let mut count = 0;
///     for k in foreach(1..n) {
///         count += u32::from(gcd(n, k) == 1);
///     }
///     count
/// }
///
/// assert_eq!((count_coprime(12), gcd(12, 18)), (4, 6));
/// ```
#[proc_macro_attribute]
pub fn function(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::attribute(Attribute::Function, options.into(), item.into()).into()
}

/// Makes a `struct`, `enum`, `const`, `static` or `type` visible to kernels.
///
/// It goes above any `#[derive]`. An enum with fields and no `repr` is given one, so that its layout is
/// known. A type with methods or operators goes in a [`macro@module`].
///
/// ```
/// use spmd::prelude::*;
///
/// #[spmd::data]
/// #[derive(Clone, Copy, Debug, PartialEq)]
/// enum Reading {
///     Missing,
///     Celsius(f32),
/// }
///
/// #[spmd::kernel]
/// fn drop_above(limit: f32, readings: &mut [Reading]) {
///     for reading in foreach(readings) {
///         if matches!(*reading, Reading::Celsius(degrees) if degrees > limit) {
///             *reading = Reading::Missing;
///         }
///     }
/// }
///
/// let mut readings = [Reading::Celsius(20.0), Reading::Celsius(900.0)];
/// drop_above(60.0, &mut readings);
/// assert_eq!(readings, [Reading::Celsius(20.0), Reading::Missing]);
/// ```
#[proc_macro_attribute]
pub fn data(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::attribute(Attribute::Data, options.into(), item.into()).into()
}

/// Makes everything in a module visible to kernels, its traits and `impl`s too.
///
/// The module has its items in braces, and they need no marks. It may hold kernels, as methods too.
/// Code that kernels cannot use is an error only if one reaches it.
///
/// ```
/// #[spmd::module]
/// mod curve {
///     use spmd::prelude::*;
///
///     pub struct Cubic(pub [f32; 4]);
///
///     impl Cubic {
///         pub fn at(&self, x: f32) -> f32 {
///             self.0.iter().fold(0.0, |sum, coefficient| sum * x + coefficient)
///         }
///
///         #[spmd::kernel]
///         pub fn apply(&self, xs: &mut [f32]) {
///             for x in foreach(xs) {
///                 *x = self.at(*x);
///             }
///         }
///     }
/// }
///
/// let mut xs = [0.0, 2.0];
/// curve::Cubic([1.0, 0.0, 0.0, 5.0]).apply(&mut xs);
/// assert_eq!(xs, [5.0, 13.0]);
/// ```
#[proc_macro_attribute]
pub fn module(options: TokenStream, item: TokenStream) -> TokenStream {
    expand::attribute(Attribute::Module, options.into(), item.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn compile(request: TokenStream) -> TokenStream {
    expand::compile(request.into()).into()
}
