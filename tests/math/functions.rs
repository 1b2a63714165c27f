//! Every function, with its bound, its reference and its tests.

use spmd::prelude::*;

use crate::inputs::Inputs::*;
use crate::measure::{Bound::*, Function};
use crate::reference::*;

/// Each row makes a module. A function of one argument ignores the second.
macro_rules! functions {
    ($($mode:literal { $(
        $name:ident($x:ident $(, $y:ident)?) = $value:expr, $bound:expr, $inputs:expr, $reference:expr;
    )* })*) => {$($(
        mod $name {
            use super::*;

            kernel!(single, f32, $mode, ($x $(, $y)?) $value);
            kernel!(double, f64, $mode, ($x $(, $y)?) $value);

            const FUNCTION: Function = Function {
                name: stringify!($name),
                bound: $bound,
                inputs: $inputs,
                reference: $reference,
                single,
                double,
            };

            #[test]
            fn sample() {
                FUNCTION.check_samples(20_000);
            }

            #[test]
            #[ignore = "takes seconds in a release build"]
            fn dense() {
                FUNCTION.check_samples(10_000_000);
            }

            exhaustive!($($y)?);
        }
    )*)*};
}

/// These three targets have all the paths that the library has.
macro_rules! kernel {
    ($name:ident, $ty:ty, $mode:literal, ($x:ident) $value:expr) => {
        kernel!($name, $ty, $mode, ($x, _unused) $value);
    };
    ($name:ident, $ty:ty, $mode:literal, ($x:ident, $y:ident) $value:expr) => {
        #[spmd::kernel(targets = "sse2, avx2, avx512skx", float = $mode)]
        fn $name(xs: &[$ty], ys: &[$ty], out: &mut [$ty]) {
            for ((&$x, &$y), out) in foreach(xs.iter().zip(ys).zip(out)) {
                *out = $value;
            }
        }
    };
}

macro_rules! exhaustive {
    () => {
        #[test]
        #[ignore = "takes up to a minute in a release build"]
        fn exhaustive() {
            FUNCTION.check_every_f32();
        }
    };
    ($second:ident) => {};
}

fn exact_rsqrt(x: f64, _: f64) -> Exact {
    if x > 0.0 { powl(x, -0.5) } else { Exact::of(1.0 / x.sqrt()) }
}

functions! {
    "strict" {
        exp(x) = x.exp(), Ulps(1.5), Exponents, expl;
        exp2(x) = x.exp2(), Ulps(1.5), Exponents, exp2l;
        exp_m1(x) = x.exp_m1(), Ulps(3.5), Exponents, expm1l;
        ln(x) = x.ln(), Ulps(1.5), Within(4.0), logl;
        log2(x) = x.log2(), Ulps(3.5), Within(4.0), log2l;
        log10(x) = x.log10(), Ulps(3.5), Within(4.0), log10l;
        ln_1p(x) = x.ln_1p(), Ulps(3.5), Within(2.0), log1pl;
        log(x, y) = x.log(y), Ulps(3.5), Within(4.0), |x, y| logl(x, x).over(logl(y, y));
        powf(x, y) = x.powf(y), Ulps(1.5), Powers, powl;
        cbrt(x) = x.cbrt(), Ulps(1.5), Within(8.0), cbrtl;
        hypot(x, y) = x.hypot(y), Ulps(1.5), Within(4.0), hypotl;
        sin(x) = x.sin(), Ulps(1.5), Angles, sinl;
        cos(x) = x.cos(), Ulps(1.5), Angles, cosl;
        sin_cos_0(x) = x.sin_cos().0, Ulps(1.5), Angles, sinl;
        sin_cos_1(x) = x.sin_cos().1, Ulps(1.5), Angles, cosl;
        tan(x) = x.tan(), Ulps(3.5), Angles, tanl;
        asin(x) = x.asin(), Ulps(3.5), Within(1.0), asinl;
        acos(x) = x.acos(), Ulps(3.5), Within(1.0), acosl;
        atan(x) = x.atan(), Ulps(3.5), Within(4.0), atanl;
        atan2(x, y) = x.atan2(y), Ulps(3.5), Within(4.0), atan2l;
        sinh(x) = x.sinh(), Ulps(3.5), Exponents, sinhl;
        cosh(x) = x.cosh(), Ulps(3.5), Exponents, coshl;
        tanh(x) = x.tanh(), Ulps(3.5), Within(2.0), tanhl;
        asinh(x) = x.asinh(), Ulps(3.5), Within(2.0), asinhl;
        acosh(x) = x.acosh(), Ulps(3.5), Within(3.0), acoshl;
        atanh(x) = x.atanh(), Ulps(3.5), Within(1.0), atanhl;
        error_function(x) = erf(x), Ulps(3.5), Within(6.0), erfl;
        error_complement(x) = erfc(x), Ulps(3.5), Within(28.0), erfcl;
        reciprocal(x) = rcp(x), Ulps(2.0), Within(2.0), |x, _| powl(x, -1.0);
        reciprocal_root(x) = rsqrt(x), Ulps(2.0), Within(4.0), exact_rsqrt;
        remainder(x, y) = x % y, Ulps(0.0), Multiples, |x, y| Exact::of(x % y);
    }
    "fast" {
        fast_exp(x) = x.exp(), Ulps(5.0), Exponents, expl;
        fast_ln(x) = x.ln(), Ulps(5.0), Within(4.0), logl;
        fast_powf(x, y) = x.powf(y), RoughPower, Powers, powl;
        fast_sin(x) = x.sin(), Ulps(2.0), Angles, sinl;
        fast_cos(x) = x.cos(), Ulps(2.0), Angles, cosl;
        fast_tan(x) = x.tan(), Ulps(4.0), Angles, tanl;
    }
}
