//! The functions, and the arguments that they are timed on.

use spmd::prelude::*;

use super::Function;

macro_rules! functions {
    ($($name:literal: |$x:ident, $y:ident| $value:expr, $domains:expr, $sleef:expr;)*) => {
        &[$(Function {
            name: $name,
            domains: $domains,
            sleef: $sleef,
            single: kernel!(f32, $x, $y, $value),
            double: kernel!(f64, $x, $y, $value),
        }),*]
    };
}

macro_rules! kernel {
    ($ty:ty, $x:ident, $y:ident, $value:expr) => {{
        #[spmd::kernel(float = "contract")]
        fn each(xs: &[$ty], ys: &[$ty], out: &mut [$ty]) {
            for i in foreach(0..out.len()) {
                let ($x, $y) = (xs[i], ys[i]);
                out[i] = $value;
            }
        }
        each
    }};
}

type Domains = [std::ops::Range<f64>; 2];

const UNIT: Domains = [-1.0..1.0, -1.0..1.0];
const SMALL: Domains = [-5.0..5.0, -5.0..5.0];
const EXPONENTS: Domains = [-80.0..80.0, 0.0..1.0];
const WIDE: Domains = [-100.0..100.0, -100.0..100.0];
const POSITIVE: Domains = [0.01..100.0, -10.0..10.0];
const ABOVE_ONE: Domains = [1.0..100.0, 1.0..10.0];

pub const ALL: &[Function] = functions! {
    "exp": |x, _y| x.exp(), EXPONENTS, Some(["exp", "u10", "u10"]);
    "exp2": |x, _y| x.exp2(), EXPONENTS, Some(["exp2", "u10", "u35"]);
    "exp_m1": |x, _y| x.exp_m1(), SMALL, Some(["expm1", "u10", "u10"]);
    "ln": |x, _y| x.ln(), POSITIVE, Some(["log", "u10", "u35"]);
    "log2": |x, _y| x.log2(), POSITIVE, Some(["log2", "u35", "u35"]);
    "log10": |x, _y| x.log10(), POSITIVE, Some(["log10", "u10", "u10"]);
    "ln_1p": |x, _y| x.ln_1p(), POSITIVE, Some(["log1p", "u10", "u10"]);
    "powf": |x, y| x.powf(y), POSITIVE, Some(["pow", "u10", "u10"]);
    "cbrt": |x, _y| x.cbrt(), WIDE, Some(["cbrt", "u10", "u35"]);
    "hypot": |x, y| x.hypot(y), WIDE, Some(["hypot", "u05", "u35"]);
    "sin": |x, _y| x.sin(), WIDE, Some(["sin", "u10", "u35"]);
    "cos": |x, _y| x.cos(), WIDE, Some(["cos", "u10", "u35"]);
    "sin_cos": |x, _y| { let (sine, cosine) = x.sin_cos(); sine + cosine }, WIDE, Some(["sincos", "u10", "u35"]);
    "tan": |x, _y| x.tan(), SMALL, Some(["tan", "u35", "u35"]);
    "asin": |x, _y| x.asin(), UNIT, Some(["asin", "u35", "u35"]);
    "acos": |x, _y| x.acos(), UNIT, Some(["acos", "u35", "u35"]);
    "atan": |x, _y| x.atan(), SMALL, Some(["atan", "u35", "u35"]);
    "atan2": |x, y| x.atan2(y), WIDE, Some(["atan2", "u35", "u35"]);
    "sinh": |x, _y| x.sinh(), SMALL, Some(["sinh", "u35", "u35"]);
    "cosh": |x, _y| x.cosh(), SMALL, Some(["cosh", "u35", "u35"]);
    "tanh": |x, _y| x.tanh(), SMALL, Some(["tanh", "u35", "u35"]);
    "asinh": |x, _y| x.asinh(), WIDE, Some(["asinh", "u10", "u10"]);
    "acosh": |x, _y| x.acosh(), ABOVE_ONE, Some(["acosh", "u10", "u10"]);
    "atanh": |x, _y| x.atanh(), UNIT, Some(["atanh", "u10", "u10"]);
    "erf": |x, _y| erf(x), SMALL, Some(["erf", "u10", "u10"]);
    "erfc": |x, _y| erfc(x), SMALL, Some(["erfc", "u15", "u15"]);
    "remainder": |x, y| x % y, ABOVE_ONE, Some(["fmod", "", ""]);
    "rcp": |x, _y| rcp(x), POSITIVE, None;
    "rsqrt": |x, _y| rsqrt(x), POSITIVE, None;
};
