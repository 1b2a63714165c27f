//! Marked items for the kernels of another crate. This one has the earlier edition, and strict lints.
//!
//! Marked items work inside a function too, as they are in a documentation test:
//!
//! ```
//! use geometry::space::Point;
//! use spmd::prelude::*;
//!
//! #[spmd::function]
//! fn reach(x: f32) -> f32 {
//!     Point::new(x, 4.0).length()
//! }
//!
//! #[spmd::kernel]
//! fn reaches(xs: &mut [f32]) {
//!     for x in foreach(xs) {
//!         *x = reach(*x);
//!     }
//! }
//!
//! let mut xs = [3.0, 0.0];
//! reaches(&mut xs);
//! assert_eq!(xs, [5.0, 4.0]);
//! ```

#![forbid(unsafe_code)]
#![deny(
    missing_docs,
    unused,
    unreachable_pub,
    unused_qualifications,
    rust_2018_idioms,
    trivial_casts
)]
#![warn(clippy::pedantic)]

#[spmd::data]
const STRETCH: u32 = 5;

/// Which of `count` buckets a number goes in.
#[spmd::function]
#[must_use]
pub fn bucket(x: u32, count: u32) -> u32 {
    x / STRETCH % count
}

/// `x * x - square`, with the product rounded whatever its caller's float mode is.
#[spmd::kernel]
#[must_use]
pub fn strict_residue(x: f32, square: f32) -> f32 {
    [x * x][bucket(0, 1) as usize] - square
}

/// Points and shapes.
#[spmd::module]
pub mod space {
    use std::f32::consts::PI;
    use std::ops::Sub;

    /// A place in the plane.
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Point {
        x: f32,
        y: f32,
    }

    impl Point {
        /// Where distances are measured from.
        pub const ORIGIN: Point = Point::new(0.5, -1.0);

        /// The point with these coordinates.
        #[must_use]
        pub const fn new(x: f32, y: f32) -> Point {
            Point { x, y }
        }

        /// The distance from zero.
        #[must_use]
        pub fn length(&self) -> f32 {
            (self.x * self.x + self.y * self.y).sqrt()
        }
    }

    impl Sub for Point {
        type Output = Point;

        fn sub(self, other: Point) -> Point {
            Point { x: self.x - other.x, y: self.y - other.y }
        }
    }

    /// Something with an area.
    pub trait Shape {
        /// How much it covers.
        fn area(&self) -> f32;
    }

    /// A disc about zero.
    pub struct Disc(f32);

    impl Disc {
        /// The one whose edge passes through a point.
        #[must_use]
        pub fn around(point: Point) -> Disc {
            Disc(point.length())
        }
    }

    impl Shape for Disc {
        fn area(&self) -> f32 {
            PI * self.0 * self.0
        }
    }
}

/// Defines a helper that tells which of `$count` buckets a number goes in.
#[macro_export]
macro_rules! bucket_of {
    ($name:ident, $count:expr) => {
        #[spmd::function]
        fn $name(x: u32) -> u32 {
            $crate::bucket(x, $count)
        }
    };
}
