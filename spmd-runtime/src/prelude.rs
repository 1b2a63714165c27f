//! What kernels use, as it runs in a gang of one lane.

pub use crate::cache::{prefetch, store_streaming};
use crate::domain::Domain;
#[cfg(not(has_std))]
pub use crate::float_methods::FloatMethods;
pub use crate::lanes::*;
pub use crate::math::{erf, erfc, rcp, rsqrt};

/// A value that is the same in every lane. The compiler checks that it is.
pub type Uniform<T> = T;

/// A value of which each lane has its own copy.
pub type Varying<T> = T;

/// In `for PATTERN in foreach(domain)`, runs one iteration in each lane.
///
/// The domain is a range, a tuple of two or three ranges of which the last runs fastest, or slice
/// iterators. The loop has the result of running its iterations in order.
#[inline]
pub fn foreach<Kind, D: Domain<Kind>>(domain: D) -> D::Points {
    domain.points()
}

/// As [`foreach`] over a tuple of ranges, with a wish that each gang take a compact tile.
#[inline]
pub fn foreach_tiled<Kind, D: Domain<Kind>>(domain: D) -> D::Points {
    domain.points()
}

/// As [`foreach`], on the caller's word that no iteration touches memory that another writes.
///
/// If the word is false the values are unspecified, but memory stays safe.
#[inline]
pub fn foreach_independent<Kind, D: Domain<Kind>>(domain: D) -> D::Points {
    domain.points()
}

/// In `for PATTERN in launch(domain)`, runs the iterations as tasks on rayon's pool, and waits.
///
/// The domain is as for [`foreach`], and so is the result. A task may write its own chunk or
/// element, indices that are provably its alone, and atomics.
#[inline]
pub fn launch<Kind, D: Domain<Kind>>(domain: D) -> D::Points {
    domain.points()
}
