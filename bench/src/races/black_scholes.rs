//! The prices of European calls by the formula of Black and Scholes, with the normal distribution
//! as a polynomial, since ISPC has no `erf`.

use super::prelude::*;

#[derive(Clone, Copy)]
pub enum Precision {
    Single,
    Double,
}

/// The spot price, the strike, the years, the interest rate and the volatility of each option.
pub fn options<T: From<f32>>(count: usize) -> [Vec<T>; 5] {
    let mut inputs = Inputs::new();
    [80.0..120.0, 80.0..120.0, 0.25..2.0, 0.01..0.06, 0.1..0.6]
        .map(|range| inputs.floats(count, range).into_iter().map(T::from).collect())
}

/// Races `price` and ISPC's function `name`, which both take the five arrays and write a sixth.
/// `counts` are the usual and the large number of options.
macro_rules! pricing_race {
    ($ty:ty, $name:expr, $counts:expr, $tolerance:expr) => {
        pub fn race(track: &Track) -> Result<Times> {
            type In = *const $ty;
            type Ispc = unsafe extern "C" fn(i32, In, In, In, In, In, *mut $ty);
            let count = track.size.count($counts.0, $counts.1);
            let columns = options::<$ty>(count);
            let [a, b, c, d, e] = columns.each_ref().map(Vec::as_slice);
            track
                .race(vec![0.0; count], Agreement::Within($tolerance))
                .rust(price_in, |kernel, out| kernel(a, b, c, d, e, out))
                // SAFETY: all six arrays have the same length.
                .ispc(&[$name], |kernel: Ispc, out| unsafe {
                    let [a, b, c, d, e] = [a, b, c, d, e].map(<[_]>::as_ptr);
                    kernel(count as i32, a, b, c, d, e, out.as_mut_ptr())
                })?
                .run()
        }
    };
}
pub(super) use pricing_race;

macro_rules! in_precision {
    ($module:ident, $ty:ty, $tolerance:expr) => {
        #[allow(clippy::excessive_precision, reason = "the same digits serve both types")]
        mod $module {
            use super::*;

            #[forms]
            #[spmd::kernel(float = "contract")]
            fn price(
                spot: &[$ty],
                strike: &[$ty],
                years: &[$ty],
                rate: &[$ty],
                volatility: &[$ty],
                out: &mut [$ty],
            ) {
                // Formula 26.2.17 of Abramowitz and Stegun.
                let normal = |x: $ty| {
                    let k = 1.0 / (1.0 + 0.2316419 * x.abs());
                    let series = k
                        * (0.31938153
                            + k * (-0.356563782
                                + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))));
                    let tail = series * 0.39894228 * (-0.5 * x * x).exp();
                    if x > 0.0 { 1.0 - tail } else { tail }
                };
                for i in foreach(0..out.len()) {
                    let (s, k, t, r, v) = (spot[i], strike[i], years[i], rate[i], volatility[i]);
                    let spread = v * t.sqrt();
                    let d = ((s / k).ln() + (r + 0.5 * v * v) * t) / spread;
                    out[i] = s * normal(d) - k * (-r * t).exp() * normal(d - spread);
                }
            }

            pricing_race!(
                $ty,
                concat!("black_scholes_", stringify!($module)),
                (4096, 5_000_001),
                $tolerance
            );
        }
    };
}
in_precision!(single, f32, 1e-4);
in_precision!(double, f64, 1e-10);

pub fn race(track: &Track, precision: Precision) -> Result<Times> {
    match precision {
        Precision::Single => single::race(track),
        Precision::Double => double::race(track),
    }
}
