//! Whether a contestant's output is that of scalar Rust.

use anyhow::{Result, bail};

/// How far an output may stray. ISPC and spmd both fuse multiplies and adds, and scalar Rust does not.
#[derive(Clone, Copy)]
pub enum Agreement {
    Exact,
    /// Each element is within this of the reference's, relative to its size where that is above one.
    Within(f64),
    /// As `Within`, but for one element in a hundred, where a rounding may have decided a branch.
    MostlyWithin(f64),
}

impl Agreement {
    pub fn check<T: Copy + Into<f64>>(self, expected: &[T], actual: &[T]) -> Result<()> {
        let (tolerance, allowed) = match self {
            Agreement::Exact => (0.0, 0),
            Agreement::Within(tolerance) => (tolerance, 0),
            Agreement::MostlyWithin(tolerance) => (tolerance, expected.len() / 100),
        };
        let is_close = |a: f64, b: f64| a == b || (a - b).abs() / a.abs().max(1.0) <= tolerance;
        let pairs = expected.iter().zip(actual).map(|(&a, &b)| (a.into(), b.into()));
        match pairs.enumerate().filter(|&(_, (a, b))| !is_close(a, b)).nth(allowed) {
            Some((index, (a, b))) => bail!("element {index} is {b}, and scalar Rust gives {a}"),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Agreement::*;

    #[test]
    fn tolerance_is_relative_and_never_covers_nan_or_infinity() {
        assert!(Exact.check(&[1, 2], &[1, 2]).is_ok());
        assert!(Exact.check(&[1, 2], &[1, 3]).is_err());
        assert!(Within(0.01).check(&[1000.0], &[1009.0]).is_ok());
        assert!(Within(0.01).check(&[1000.0], &[1011.0]).is_err());
        assert!(Within(0.01).check(&[1.0], &[f32::NAN]).is_err());
        assert!(Within(0.01).check(&[f32::INFINITY], &[1.0]).is_err());
    }

    #[test]
    fn one_element_in_a_hundred_may_stray() {
        let with_strays = |count| (0..200).map(|i| i32::from(i < count)).collect::<Vec<_>>();
        assert!(MostlyWithin(0.0).check(&with_strays(0), &with_strays(2)).is_ok());
        assert!(MostlyWithin(0.0).check(&with_strays(0), &with_strays(3)).is_err());
    }
}
