//! What kernels use. Outside a kernel, and on `generic-1`, each function acts as in a gang of one lane.
//!
//! | for | items |
//! | --- | --- |
//! | Loops | [`foreach`], [`foreach_tiled`], [`foreach_independent`], and [`launch`] for threads |
//! | Stating what varies | [`Uniform`], [`Varying`] |
//! | Math | [`rcp`], [`rsqrt`], [`erf`], [`erfc`] |
//! | Hints | [`prefetch`], [`store_streaming`], [`coherent`] |
//! | Lane-aware code | All the others |
//!
//! Only lane-aware code can tell how wide a gang is. It runs in lockstep, with lane `l` of a
//! `foreach` on the gang's `l`th iteration, and need not have the result of scalar Rust.

use crate::domain::Domain;
#[cfg(not(has_std))]
pub use crate::float_methods::FloatMethods;
pub use crate::hints::{coherent, prefetch, store_streaming};
pub use crate::lanes::*;
pub use crate::math::{erf, erfc, rcp, rsqrt};

/// A value that is the same in every lane. The compiler checks that it is.
///
/// It goes on a `let`, a parameter or a result. The error shows how the value came to vary.
///
/// ```compile_fail
/// use spmd::prelude::*;
///
/// #[spmd::kernel]
/// fn shift_right(xs: &mut [u32]) {
///     for x in foreach(xs) {
///         let count: Uniform<u32> = *x % 8;
///         *x >>= count;
///     }
/// }
/// ```
pub type Uniform<T> = T;

/// A value of which each lane has its own copy.
///
/// Across the iterations of a [`foreach`], that makes the kernel lane-aware.
///
/// ```
/// use spmd::prelude::*;
///
/// #[spmd::kernel]
/// fn sum(xs: &[u32]) -> u32 {
///     let mut own: Varying<u32> = 0;
///     for x in foreach(xs) {
///         own += x;
///     }
///     reduce_add(own)
/// }
///
/// assert_eq!(sum(&[1, 2, 3]), 6);
/// ```
pub type Varying<T> = T;

/// In `for PATTERN in foreach(domain)`, runs one iteration in each lane.
///
/// The domain is a range, a tuple of two or three `a..b` ranges of which the last runs fastest, or
/// slice iterators. Adaptors such as `zip` and `enumerate` go inside the brackets.
///
/// The loop has the result of running its iterations in order, but for the order of float sums and
/// products. So it may hold sums, minimums, running totals, filters, histograms and early exits.
/// What cannot run side by side, such as `state = state * 5 + 1`, is a compile error.
///
/// ```
/// use spmd::prelude::*;
///
/// #[spmd::kernel]
/// fn first_over_budget(costs: &[u32], budget: u32) -> Option<usize> {
///     let mut spent = 0;
///     for (i, cost) in foreach(costs.iter().enumerate()) {
///         spent += cost;
///         if spent > budget {
///             return Some(i);
///         }
///     }
///     None
/// }
///
/// assert_eq!(first_over_budget(&[3, 4, 5, 6], 10), Some(2));
/// ```
#[inline]
pub fn foreach<Kind, D: Domain<Kind>>(domain: D) -> D::Points {
    domain.points()
}

/// As [`foreach`] over a tuple of ranges, with a wish that each gang take a compact tile.
///
/// That helps where neighbouring points take the same branches. The result is the same.
#[inline]
pub fn foreach_tiled<Kind, D: Domain<Kind>>(domain: D) -> D::Points {
    domain.points()
}

/// As [`foreach`], on the caller's word that no iteration touches memory that another writes.
///
/// That saves the checks for collisions. If the word is false the values are unspecified, but memory
/// stays safe.
///
/// ```
/// use spmd::prelude::*;
///
/// /// No index is in two pairs.
/// #[spmd::kernel]
/// fn swap_pairs(pairs: &[[usize; 2]], xs: &mut [u32]) {
///     for &[i, j] in foreach_independent(pairs) {
///         xs.swap(i, j);
///     }
/// }
///
/// let mut xs = [1, 2, 3, 4];
/// swap_pairs(&[[0, 3], [1, 2]], &mut xs);
/// assert_eq!(xs, [4, 3, 2, 1]);
/// ```
#[inline]
pub fn foreach_independent<Kind, D: Domain<Kind>>(domain: D) -> D::Points {
    domain.points()
}

/// In `for PATTERN in launch(domain)`, runs the iterations as tasks on rayon's pool, and waits.
///
/// The domain is as for [`foreach`], and so is the result. A task may write its own chunk or
/// element, indices that are provably its alone, and atomics. It may also accumulate into a variable.
/// It gets its vector speed from a `foreach` inside it.
///
/// ```
/// use spmd::prelude::*;
///
/// #[spmd::kernel]
/// fn sum(xs: &[u32]) -> u64 {
///     let mut sum = 0;
///     for part in launch(xs.chunks(4096)) {
///         for &x in foreach(part) {
///             sum += x as u64;
///         }
///     }
///     sum
/// }
///
/// assert_eq!(sum(&vec![3; 100_000]), 300_000);
/// ```
#[inline]
pub fn launch<Kind, D: Domain<Kind>>(domain: D) -> D::Points {
    domain.points()
}
