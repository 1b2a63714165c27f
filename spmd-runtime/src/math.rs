//! The float functions that the prelude adds to those of the standard library.

use sealed::Float;

/// `1 / x`, within 2 ULP. The result may differ from one target to another.
#[inline]
pub fn rcp<T: Float>(x: T) -> T {
    x.reciprocal()
}

/// `1 / sqrt(x)`, within 2 ULP. The result may differ from one target to another.
///
/// This and the other float functions of the prelude take `f32` and `f64`.
///
/// ```
/// use spmd::prelude::*;
///
/// #[spmd::kernel]
/// fn normalise(points: &mut [[f32; 2]]) {
///     for [x, y] in foreach(points) {
///         let scale = rsqrt(*x * *x + *y * *y);
///         (*x, *y) = (*x * scale, *y * scale);
///     }
/// }
///
/// let mut points = [[3.0, 4.0]];
/// normalise(&mut points);
/// assert!((points[0][0] - 0.6).abs() < 1e-6);
/// ```
#[inline]
pub fn rsqrt<T: Float>(x: T) -> T {
    x.root().reciprocal()
}

/// The error function. Compiled kernels are within 3.5 ULP, and plain Rust calls the platform's.
#[inline]
pub fn erf<T: Float>(x: T) -> T {
    x.error_function()
}

/// `1 - erf(x)`, as accurate as [`erf`] even where it is tiny.
#[inline]
pub fn erfc<T: Float>(x: T) -> T {
    x.error_complement()
}

mod sealed {
    #[cfg(not(has_std))]
    use libm::{erf, erfc, erfcf, erff};

    #[cfg(not(has_std))]
    #[allow(
        unused_imports,
        reason = "with the standard library in the build, its methods win"
    )]
    use crate::float_methods::FloatMethods;

    /// `f32` or `f64`.
    pub trait Float: Copy {
        fn reciprocal(self) -> Self;
        fn root(self) -> Self;
        fn error_function(self) -> Self;
        fn error_complement(self) -> Self;
    }

    macro_rules! floats {
        ($($ty:ty: $erf:ident $erfc:ident;)*) => {$(
            // The standard library links these, but its methods for them are not stable.
            // SAFETY: C declares them so, and they take any number.
            #[cfg(has_std)]
            unsafe extern "C" {
                safe fn $erf(x: $ty) -> $ty;
                safe fn $erfc(x: $ty) -> $ty;
            }

            impl Float for $ty {
                #[inline]
                fn reciprocal(self) -> $ty { self.recip() }
                #[inline]
                fn root(self) -> $ty { self.sqrt() }
                #[inline]
                fn error_function(self) -> $ty { $erf(self) }
                #[inline]
                fn error_complement(self) -> $ty { $erfc(self) }
            }
        )*};
    }
    floats! {
        f32: erff erfcf;
        f64: erf erfc;
    }
}
