//! The two float types, and errors in units of their last place.

use crate::reference::Exact;

#[spmd::data]
#[derive(Clone, Copy)]
pub struct Format {
    pub epsilon: f64,
    pub min_positive: f64,
    pub max: f64,
}

pub trait Float: Copy + Default + Into<f64> {
    const FORMAT: Format;
    fn nearest(number: f64) -> Self;
    /// The float that has the low bits of these.
    fn with_bits(bits: u64) -> Self;
    fn bits(self) -> u64;
}

macro_rules! floats {
    ($($ty:ident)*) => {$(
        impl Float for $ty {
            const FORMAT: Format = Format {
                epsilon: $ty::EPSILON as f64,
                min_positive: $ty::MIN_POSITIVE as f64,
                max: $ty::MAX as f64,
            };
            fn nearest(number: f64) -> $ty { number as $ty }
            fn with_bits(bits: u64) -> $ty { $ty::from_bits(bits as _) }
            fn bits(self) -> u64 { self.to_bits() as u64 }
        }
    )*};
}
floats!(f32 f64);

#[spmd::function]
pub fn last_place(number: f64, format: Format) -> f64 {
    let binade = f64::from_bits(number.to_bits() & f64::INFINITY.to_bits());
    binade.max(format.min_positive) * format.epsilon
}

/// How far `result` is from the exact answer, in ULP. That is infinite for a wrong sign, and where the
/// answer is zero, NaN or past the largest float, and the result is not.
pub fn error<T: Float>(result: T, Exact { nearest: exact, excess }: Exact) -> f64 {
    let (result, format): (f64, _) = (result.into(), T::FORMAT);
    let below = if excess < 0.0 { exact.abs().next_down() } else { exact.abs() };
    let unit = last_place(below, format);
    let steps = (result.abs().min(format.max) - exact.abs()) / unit;
    let overflow = if result.is_infinite() { 1.0 } else { 0.0 };
    let is_special = exact == 0.0 || exact.abs() - format.max >= unit.min(f64::MAX) / 2.0;
    if exact.is_nan() || result.is_nan() {
        if exact.is_nan() && result.is_nan() { 0.0 } else { f64::INFINITY }
    } else if result.is_sign_negative() != exact.is_sign_negative() {
        f64::INFINITY
    } else if is_special {
        let expected = if exact == 0.0 { 0.0 } else { f64::INFINITY };
        if result.abs() == expected { 0.0 } else { f64::INFINITY }
    } else {
        (steps + overflow - exact.abs() / unit * excess).abs()
    }
}

#[test]
fn errors_are_in_last_places() {
    let of = |result: f32, exact| error(result, Exact::of(exact));
    assert_eq!(of(1f32.next_up(), 1.0), 1.0);
    assert_eq!(of(1.0, 1.0 - 2f64.powi(-26)), 0.25);
    assert_eq!(of(0.0, 2f64.powi(-150)), 0.5);
    assert_eq!(of(f32::INFINITY, f32::MAX.into()), 1.0);
    assert_eq!(of(f32::INFINITY, 1e300), 0.0);
    for (result, exact) in [(0.0, -0.0), (f32::MAX, 1e300), (f32::NAN, 1.0), (1.0, f64::NAN)] {
        assert_eq!(of(result, exact), f64::INFINITY);
    }
    assert_eq!(error(1.0, Exact { nearest: 1.0, excess: -f64::EPSILON / 8.0 }), 0.25);
    assert_eq!(error(f64::MAX, Exact::of(f64::INFINITY)), f64::INFINITY);
}
