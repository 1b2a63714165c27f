//! The vector type of the graphics races.

pub use vector::Vec3;

#[spmd::module]
mod vector {
    use std::ops::{Add, Mul, Sub};

    #[derive(Clone, Copy, Default)]
    #[repr(C)]
    pub struct Vec3 {
        pub x: f32,
        pub y: f32,
        pub z: f32,
    }

    impl Vec3 {
        #[inline]
        pub fn new(x: f32, y: f32, z: f32) -> Vec3 {
            Vec3 { x, y, z }
        }

        #[inline]
        pub fn to_array(self) -> [f32; 3] {
            [self.x, self.y, self.z]
        }

        /// Applies `f` to each pair of components.
        #[inline]
        pub fn zip(self, other: Vec3, f: impl Fn(f32, f32) -> f32) -> Vec3 {
            Vec3::new(f(self.x, other.x), f(self.y, other.y), f(self.z, other.z))
        }

        #[inline]
        pub fn dot(self, other: Vec3) -> f32 {
            self.x * other.x + self.y * other.y + self.z * other.z
        }

        #[inline]
        pub fn cross(self, other: Vec3) -> Vec3 {
            Vec3::new(
                self.y * other.z - self.z * other.y,
                self.z * other.x - self.x * other.z,
                self.x * other.y - self.y * other.x,
            )
        }

        #[inline]
        pub fn normalised(self) -> Vec3 {
            self * (1.0 / self.dot(self).sqrt())
        }
    }

    impl Add for Vec3 {
        type Output = Vec3;

        #[inline]
        fn add(self, other: Vec3) -> Vec3 {
            self.zip(other, |a, b| a + b)
        }
    }

    impl Sub for Vec3 {
        type Output = Vec3;

        #[inline]
        fn sub(self, other: Vec3) -> Vec3 {
            self.zip(other, |a, b| a - b)
        }
    }

    impl Mul<f32> for Vec3 {
        type Output = Vec3;

        #[inline]
        fn mul(self, factor: f32) -> Vec3 {
            Vec3::new(self.x * factor, self.y * factor, self.z * factor)
        }
    }
}
