//! What kernels use, as it runs in a gang of one lane.

use sealed::Float;

use crate::domain::Domain;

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

/// `1 / x`, within 2 ULP. The result may differ from one target to another.
#[inline]
pub fn rcp<T: Float>(x: T) -> T {
    x.reciprocal()
}

/// `1 / sqrt(x)`, within 2 ULP. The result may differ from one target to another.
#[inline]
pub fn rsqrt<T: Float>(x: T) -> T {
    x.root().reciprocal()
}

mod sealed {
    /// `f32` or `f64`.
    pub trait Float: Copy {
        fn reciprocal(self) -> Self;
        fn root(self) -> Self;
    }

    macro_rules! floats {
        ($($ty:ty)*) => {$(
            impl Float for $ty {
                #[inline]
                fn reciprocal(self) -> $ty { self.recip() }
                #[inline]
                fn root(self) -> $ty { self.sqrt() }
            }
        )*};
    }
    floats!(f32 f64);
}
