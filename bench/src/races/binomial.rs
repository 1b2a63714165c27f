//! The prices of European puts on a binomial tree, with an array in each lane.

use super::black_scholes::{Precision, options, pricing_race};
use super::prelude::*;

macro_rules! in_precision {
    ($module:ident, $ty:ty, $tolerance:expr) => {
        #[allow(clippy::needless_range_loop, reason = "the index is also the node's height")]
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
                const STEPS: usize = 64;
                for i in foreach(0..out.len()) {
                    let dt = years[i] / STEPS as $ty;
                    let up = (volatility[i] * dt.sqrt()).exp();
                    let (down, growth) = (1.0 / up, (rate[i] * dt).exp());
                    let chance = (growth - down) / (up - down);
                    let mut values = [0.0; STEPS + 1];
                    for j in 0..STEPS + 1 {
                        let end = spot[i] * up.powf((2 * j) as $ty - STEPS as $ty);
                        values[j] = (strike[i] - end).max(0.0);
                    }
                    let (if_up, if_down) = (chance / growth, (1.0 - chance) / growth);
                    for nodes in (1..STEPS + 1).rev() {
                        for j in 0..nodes {
                            values[j] = if_down * values[j] + if_up * values[j + 1];
                        }
                    }
                    out[i] = values[0];
                }
            }

            pricing_race!(
                $ty,
                concat!("binomial_", stringify!($module)),
                (256, 10_001),
                $tolerance
            );
        }
    };
}
in_precision!(single, f32, 2e-3);
in_precision!(double, f64, 1e-10);

pub fn race(track: &Track, precision: Precision) -> Result<Times> {
    match precision {
        Precision::Single => single::race(track),
        Precision::Double => double::race(track),
    }
}
