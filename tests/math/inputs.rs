//! Arguments: special values, known hard cases, and random ones where each function is weakest.

use std::f64::consts::{FRAC_PI_2, LN_2, SQRT_2};

use fastrand::Rng;

use crate::format::Float;

/// Where half of the random arguments lie. The rest are of any size.
#[derive(Clone, Copy)]
pub enum Inputs {
    /// Up to this size.
    Within(f64),
    /// Out to where exponentials overflow and underflow.
    Exponents,
    /// Often next to a multiple of pi/2.
    Angles,
    /// Pairs whose power may be anywhere in the range.
    Powers,
    /// Pairs of which the first is often next to a multiple of the second.
    Multiples,
}

impl Inputs {
    pub fn pairs<T: Float>(self, count: usize) -> (Vec<T>, Vec<T>) {
        let mut rng = Rng::with_seed(1);
        let special = special_values::<T>();
        let crossed = special.iter().flat_map(|&x| special.iter().map(move |&y| (x, y)));
        let random = (0..count).map(|index| {
            let (x, y) = match index % 2 {
                0 => (any::<T>(&mut rng), any::<T>(&mut rng)),
                _ => self.pair::<T>(&mut rng),
            };
            (T::nearest(x), T::nearest(y))
        });
        crossed.chain(random).unzip()
    }

    fn pair<T: Float>(self, rng: &mut Rng) -> (f64, f64) {
        let reach = -(T::FORMAT.min_positive * T::FORMAT.epsilon).ln() + 2.0;
        match (self, rng.u8(..4)) {
            (Inputs::Within(size), _) => (within(rng, size), within(rng, size)),
            (Inputs::Exponents, 0 | 1) => (within(rng, reach / LN_2), 0.0),
            (Inputs::Exponents, _) => (within(rng, 3.0), 0.0),
            (Inputs::Angles, 0 | 1) => (within(rng, 100.0), 0.0),
            (Inputs::Angles, 2) => (whole(rng) * FRAC_PI_2, 0.0),
            (Inputs::Angles, _) => (whole(rng) + rng.f64(), 0.0),
            (Inputs::Powers, 0) => (within(rng, 4.0), within(rng, 60.0).round()),
            (Inputs::Powers, 3) => {
                // On both sides of where the quick path ends.
                let (ln, exponent) = (within(rng, LN_2 / 2.0), within(rng, 2.0).round());
                (ln.exp() * exponent.exp2(), within(rng, 2.0) / ln.powi(3))
            }
            (Inputs::Powers, kind) => {
                let x = if kind == 1 { any::<T>(rng).abs() } else { 1.1 + within(rng, 0.45) };
                (x, within(rng, reach) / x.ln())
            }
            (Inputs::Multiples, kind) => {
                let y = T::nearest(any::<T>(rng)).into();
                (y * (whole(rng) + if kind == 0 { rng.f64() } else { 0.0 }), y)
            }
        }
    }
}

fn within(rng: &mut Rng, size: f64) -> f64 {
    (rng.f64() * 2.0 - 1.0) * size
}

fn whole(rng: &mut Rng) -> f64 {
    (rng.f64() * 30.0).exp2().round()
}

/// Any bits, or a number of moderate size, or one that is close to 1 or -1.
fn any<T: Float>(rng: &mut Rng) -> f64 {
    match rng.u8(..4) {
        0 | 1 => T::with_bits(rng.u64(..)).into(),
        2 => within(rng, 1.0) * within(rng, 30.0).exp2(),
        _ => within(rng, 1.0).signum() + within(rng, 1.0) * T::FORMAT.epsilon.powf(rng.f64()),
    }
}

/// Limits, the ends of intervals, and the floats nearest to a multiple of pi/2, with their neighbours.
fn special_values<T: Float>() -> Vec<T> {
    let (max, normal) = (T::FORMAT.max, T::FORMAT.min_positive);
    let least = normal * T::FORMAT.epsilon;
    let limits = [0.0, least, normal, max.sqrt(), max / 2.0, max, f64::INFINITY, f64::NAN];
    let thresholds = [max.ln(), max.ln() + LN_2, max.log2(), least.ln() - LN_2, least.log2()];
    let ends =
        [0.5, 0.75, 1.0, SQRT_2, 1.5, 2.0, 3.0, 32768.0, 67108864.0, 1.0 / T::FORMAT.epsilon];
    let angles = [FRAC_PI_2, 16367173.0 * 2f64.powi(72), 6381956970095103.0 * 2f64.powi(797)];
    let centres = limits.into_iter().chain(thresholds).chain(ends).chain(angles);
    let near = centres
        .flat_map(|x| [-1, 0, 1].map(|step| T::nearest(x).bits().saturating_add_signed(step)));
    let signed = near.flat_map(|bits| [1.0, -1.0].map(|sign| sign * T::with_bits(bits).into()));
    signed.map(T::nearest).collect()
}
