//! Methods, operators, traits and generics.

use algebra::*;
use spmd::prelude::*;

use crate::harness::{agree, numbers};

#[spmd::module]
mod algebra {
    use std::iter::Sum;
    use std::ops::{Add, AddAssign, Index, IndexMut, Mul, Neg};

    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Vector<T, const N: usize>(pub [T; N]);

    pub type Vec3 = Vector<f32, 3>;

    impl<T: Copy + Default, const N: usize> Default for Vector<T, N> {
        fn default() -> Self {
            Self([T::default(); N])
        }
    }

    impl Vec3 {
        pub const UP: Self = Self([0.0, 1.0, 0.0]);

        pub fn of(x: u32) -> Vec3 {
            Vector([(x & 15) as f32, (x >> 4 & 15) as f32, -0.5])
        }
    }

    impl<T: Real, const N: usize> Vector<T, N> {
        pub fn dot(&self, other: &Self) -> T {
            self.0.iter().zip(&other.0).fold(T::ZERO, |sum, (&a, &b)| sum + a * b)
        }
    }

    impl<T: Real, const N: usize> Add for Vector<T, N> {
        type Output = Self;
        fn add(self, other: Self) -> Self::Output {
            Vector(std::array::from_fn(|i| self[i] + other[i]))
        }
    }

    impl Add<&Vec3> for &Vec3 {
        type Output = Vec3;
        fn add(self, other: &Vec3) -> Vec3 {
            *self + *other
        }
    }

    impl<T: Real, const N: usize> AddAssign for Vector<T, N> {
        fn add_assign(&mut self, other: Self) {
            *self = *self + other;
        }
    }

    impl<T: Real, const N: usize> Mul<T> for Vector<T, N> {
        type Output = Self;
        fn mul(self, factor: T) -> Self {
            Vector(self.0.map(|x| x * factor))
        }
    }

    impl Mul<Vec3> for f32 {
        type Output = Vec3;
        fn mul(self, vector: Vec3) -> Vec3 {
            vector * self
        }
    }

    impl Neg for Vec3 {
        type Output = Vec3;
        fn neg(self) -> Vec3 {
            -1.0 * self
        }
    }

    impl<T, const N: usize> Index<usize> for Vector<T, N> {
        type Output = T;
        fn index(&self, axis: usize) -> &T {
            &self.0[axis]
        }
    }

    impl<T, const N: usize> IndexMut<usize> for Vector<T, N> {
        fn index_mut(&mut self, axis: usize) -> &mut Self::Output {
            &mut self.0[axis]
        }
    }

    impl From<f32> for Vec3 {
        fn from(x: f32) -> Vec3 {
            Vector([x; 3])
        }
    }

    impl Sum for Vec3 {
        fn sum<I: Iterator<Item = Vec3>>(vectors: I) -> Vec3 {
            vectors.fold(Vec3::default(), Add::add)
        }
    }

    /// No kernel uses this, so it may hold what kernels cannot.
    impl std::fmt::Display for Vec3 {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            write!(f, "{}", String::from("vector"))
        }
    }

    pub trait Real: Copy + PartialOrd + Add<Output = Self> + Mul<Output = Self> {
        const ZERO: Self;
        type Wide: Real;

        fn widen(self) -> Self::Wide;
        fn abs(self) -> Self;
        fn square(self) -> Self {
            self * self
        }
    }

    impl Real for f32 {
        const ZERO: f32 = 0.0;
        type Wide = f64;

        fn widen(self) -> f64 {
            self.into()
        }
        /// Not the inherent method's result, so that a test can tell them apart.
        fn abs(self) -> f32 {
            f32::abs(self) + 1.0
        }
    }

    impl Real for f64 {
        const ZERO: f64 = 0.0;
        type Wide = f64;

        fn widen(self) -> f64 {
            self
        }
        fn abs(self) -> f64 {
            self
        }
        fn square(self) -> f64 {
            -self
        }
    }

    pub fn measure<T>(x: T) -> (T, T::Wide)
    where
        T: Real,
    {
        (if x < T::ZERO { x.abs() } else { x.square() }, x.widen().square())
    }

    /// Counts its own clones.
    #[derive(Debug, Default)]
    pub struct Copies(pub u32);

    impl Clone for Copies {
        fn clone(&self) -> Copies {
            Copies(self.0 + 1)
        }
    }

    #[derive(Clone, Debug, Default)]
    pub struct Holder<T>(pub T, pub Option<u8>);

    pub struct Digits(pub u32);

    impl Iterator for Digits {
        type Item = u32;
        fn next(&mut self) -> Option<u32> {
            let digit = (self.0 > 0).then_some(self.0 % 10);
            self.0 /= 10;
            digit
        }
    }

    pub fn is_even(n: u32) -> bool {
        n == 0 || is_odd(n - 1)
    }

    fn is_odd(n: u32) -> bool {
        n != 0 && is_even(n - 1)
    }

    pub struct Scale<T> {
        pub by: T,
    }

    impl<T: Real> Scale<T> {
        #[spmd::kernel(instantiate(T = [f32, f64]))]
        pub fn apply(&self, xs: &mut [T]) -> T {
            for x in spmd::prelude::foreach(xs) {
                if *x > T::ZERO {
                    *x = x.square() * self.by;
                }
            }
            self.by
        }
    }
}

#[spmd::function]
fn collatz_steps(n: u32) -> u32 {
    match n {
        0 | 1 => 0,
        _ if n & 1 == 0 => 1 + collatz_steps(n / 2),
        _ => 1 + collatz_steps(3 * n + 1),
    }
}

#[spmd::function]
fn fibonacci(n: u32, calls: &mut u32) -> u32 {
    *calls += 1;
    if n < 2 { n } else { fibonacci(n - 1, calls) + fibonacci(n - 2, calls) }
}

in_lanes!(
    #[allow(clippy::op_ref)]
    fn operators_are_overloaded(x: u32) -> Vec3 {
        let mut v = Vec3::of(x);
        if x & 1 == 0 {
            v += 2.0 * -v + Vec3::UP * 0.5;
        }
        v[x as usize % 3] *= v.dot(&0.25.into());
        if v != Vec3::of(x) { &v + &v } else { (0..x % 4).map(Vec3::of).sum() }
    }

    fn a_bound_hides_the_inherent_method(x: u32) -> ((f32, f64), (f64, f64), f32) {
        let real = (x % 32) as f32 - 16.0;
        (
            measure(real),
            measure(f64::from(real)),
            real.abs() + Real::abs(real) + <f32 as Real>::ZERO,
        )
    }

    fn a_derived_clone_calls_a_written_one(x: u32) -> (Holder<Copies>, [Copies; 3]) {
        let holder = Holder(Copies(x % 9), Some(1));
        let mut copies: [Copies; 3] = Default::default();
        copies[..x as usize % 4].fill(Copies(5));
        (if x & 1 == 0 { holder.clone() } else { holder }, copies.clone())
    }

    fn a_written_iterator_has_the_adaptors(x: u32) -> (u32, usize) {
        let mut digits = Digits(x);
        let has_seven = digits.any(|digit| digit == 7);
        let mut weighted = u32::from(has_seven);
        for (place, digit) in Digits(x).enumerate().skip(1) {
            weighted += place as u32 * digit;
        }
        (weighted, digits.count())
    }

    fn helpers_call_themselves(x: u32) -> (u32, u32, u32, bool) {
        let mut calls = 0;
        (collatz_steps(x % 26), fibonacci(x % 9, &mut calls), calls, is_even(x % 13))
    }
);

#[test]
fn a_generic_kernel_is_a_method() {
    agree(|| {
        let mut singles: Vec<_> = numbers().into_iter().map(|x| x as i32 as f32).collect();
        let mut doubles: Vec<_> = singles.iter().map(|&x| f64::from(x)).collect();
        let results =
            (Scale { by: 2.0 }.apply(&mut singles), Scale { by: 3.0 }.apply(&mut doubles));
        singles.into_iter().zip(doubles).chain([results]).collect()
    });
}

#[test]
fn a_kernel_is_generic_over_a_constant() {
    #[spmd::kernel(instantiate(N = [1, 3], NEGATE = [false, true]))]
    fn kernel<const N: usize, const NEGATE: bool>(rows: &[[u32; N]], out: &mut [u32]) {
        for i in foreach(0..rows.len()) {
            let mixed = rows[i].iter().fold(N as u32, |mixed, x| mixed.rotate_left(1) ^ x);
            out[i] = if NEGATE { !mixed } else { mixed };
        }
    }

    agree(|| {
        let (inputs, mut first, mut second) = (numbers(), numbers(), numbers());
        kernel::<1, true>(inputs.as_chunks().0, &mut first);
        kernel::<3, false>(inputs.as_chunks().0, &mut second);
        [first, second].concat()
    });
}

#[test]
#[should_panic(expected = "not listed in its `instantiate(..)`")]
fn an_instance_that_is_not_listed_does_not_run_slowly_in_silence() {
    #[spmd::kernel(instantiate(T = [f32]))]
    fn first<T: Copy>(xs: &[T]) -> T {
        xs[0]
    }

    assert_eq!(first(&[1.5_f32]), 1.5);
    first(&[1_u32]);
}

#[spmd::module]
mod lopsided {
    pub struct Residue(pub u32);

    #[allow(clippy::partialeq_ne_impl)]
    impl PartialEq for Residue {
        fn eq(&self, other: &Residue) -> bool {
            self.0 % 4 == other.0 % 4
        }

        fn ne(&self, other: &Residue) -> bool {
            self.0 != other.0
        }
    }
}

in_lanes!(
    fn containers_call_the_comparison_that_std_does(x: u32) -> [bool; 4] {
        use lopsided::Residue as R;
        [(R(x), 1) != (R(4), 1), (R(x), 1) == (R(4), 1), [R(x)] == [R(4)], Some(R(x)) != Some(R(4))]
    }
);
