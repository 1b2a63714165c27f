//! The prelude of a kernel's plain form. It shares no code with spmd, so it is a second opinion.

mod lanes;

use std::ops::Range;

pub use self::lanes::*;
pub use self::{foreach as foreach_tiled, foreach as foreach_independent, foreach as launch};

pub type Uniform<T> = T;
pub type Varying<T> = T;

pub fn prefetch<T>(_: &T) {}

pub fn store_streaming<T>(place: &mut T, value: T) {
    *place = value;
}

pub trait Domain<const DIMENSIONS: usize> {
    type Point;

    fn points(self) -> Vec<Self::Point>;
}

pub fn foreach<const DIMENSIONS: usize, D: Domain<DIMENSIONS>>(domain: D) -> Vec<D::Point> {
    domain.points()
}

impl<I: IntoIterator> Domain<1> for I {
    type Point = I::Item;

    fn points(self) -> Vec<I::Item> {
        self.into_iter().collect()
    }
}

impl<T: Copy> Domain<2> for (Range<T>, Range<T>)
where
    Range<T>: Iterator<Item = T>,
{
    type Point = (T, T);

    fn points(self) -> Vec<(T, T)> {
        self.0.flat_map(|y| self.1.clone().map(move |x| (y, x))).collect()
    }
}

impl<T: Copy> Domain<3> for (Range<T>, Range<T>, Range<T>)
where
    Range<T>: Iterator<Item = T>,
{
    type Point = (T, T, T);

    fn points(self) -> Vec<(T, T, T)> {
        let rows = Domain::<2>::points((self.0, self.1)).into_iter();
        rows.flat_map(|(z, y)| self.2.clone().map(move |x| (z, y, x))).collect()
    }
}
