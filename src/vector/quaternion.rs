//! `Quat`.

pub use items::Quat;

#[spmd::module]
mod items {
    use core::ops::{Mul, Neg};

    #[allow(unused_imports, reason = "it has the methods of floats where `std` is missing")]
    use spmd::prelude::*;

    use crate::vector::{Vec3, Vec4};

    /// A quaternion. One of length one is a rotation.
    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    pub struct Quat {
        /// The part along i.
        pub x: f32,
        /// The part along j.
        pub y: f32,
        /// The part along k.
        pub z: f32,
        /// The real part.
        pub w: f32,
    }

    impl Quat {
        /// No rotation. It is the default.
        pub const IDENTITY: Quat = Quat::from_xyzw(0.0, 0.0, 0.0, 1.0);

        /// The quaternion with these parts, which it does not normalise.
        #[inline]
        pub const fn from_xyzw(x: f32, y: f32, z: f32, w: f32) -> Quat {
            Quat { x, y, z, w }
        }
        /// As [`from_xyzw`](Self::from_xyzw), from the elements of a vector.
        #[inline]
        pub const fn from_vec4(v: Vec4) -> Quat {
            Quat::from_xyzw(v.x, v.y, v.z, v.w)
        }

        /// The rotation by `angle` radians about `axis`, which has to be of length one.
        #[inline]
        pub fn from_axis_angle(axis: Vec3, angle: f32) -> Quat {
            let (sine, cosine) = (angle * 0.5).sin_cos();
            Quat::from_vec4((axis * sine).extend(cosine))
        }

        /// The imaginary part.
        #[inline]
        pub const fn xyz(self) -> Vec3 {
            Vec3::new(self.x, self.y, self.z)
        }
        #[inline]
        const fn elements(self) -> Vec4 {
            self.xyz().extend(self.w)
        }
        /// The quaternion with the imaginary part negated.
        #[inline]
        pub fn conjugate(self) -> Quat {
            Quat::from_vec4((-self.xyz()).extend(self.w))
        }
        /// The opposite rotation. `self` has to be of length one.
        #[inline]
        pub fn inverse(self) -> Quat {
            self.conjugate()
        }
        /// The dot product of the four parts.
        #[inline]
        pub fn dot(self, rhs: Quat) -> f32 {
            self.elements().dot(rhs.elements())
        }
        /// The length.
        #[inline]
        pub fn length(self) -> f32 {
            self.elements().length()
        }
        /// The same quaternion, scaled to length one.
        #[inline]
        pub fn normalize(self) -> Quat {
            Quat::from_vec4(self.elements().normalize())
        }

        /// A rotation on the shorter way to `end`, at a speed that is not quite even.
        #[inline]
        pub fn lerp(self, end: Quat, share: f32) -> Quat {
            Quat::from_vec4(self.elements().lerp(self.nearer(end).elements(), share)).normalize()
        }

        /// A rotation on the shorter way to `end`, at an even speed.
        #[inline]
        pub fn slerp(self, end: Quat, share: f32) -> Quat {
            let cosine = self.dot(end).abs();
            if cosine > 1.0 - f32::EPSILON {
                return self.lerp(end, share);
            }
            let angle = cosine.acos();
            let (from, to) = (((1.0 - share) * angle).sin(), (share * angle).sin());
            Quat::from_vec4(
                (self.elements() * from + self.nearer(end).elements() * to) / angle.sin(),
            )
        }

        /// A quaternion and its negative are one rotation.
        #[inline]
        fn nearer(self, other: Quat) -> Quat {
            if self.dot(other) < 0.0 { -other } else { other }
        }

        /// Rotates a vector, as `self * rhs` does.
        #[inline]
        pub fn mul_vec3(self, rhs: Vec3) -> Vec3 {
            let twice = 2.0 * self.xyz().cross(rhs);
            rhs + self.w * twice + self.xyz().cross(twice)
        }

        /// The rotation by `rhs` and then by `self`.
        #[inline]
        pub fn mul_quat(self, rhs: Quat) -> Quat {
            let (left, right) = (self.xyz(), rhs.xyz());
            let imaginary = self.w * right + rhs.w * left + left.cross(right);
            Quat::from_vec4(imaginary.extend(self.w * rhs.w - left.dot(right)))
        }
    }

    impl Default for Quat {
        #[inline]
        fn default() -> Quat {
            Quat::IDENTITY
        }
    }

    impl Neg for Quat {
        type Output = Quat;
        #[inline]
        fn neg(self) -> Quat {
            Quat::from_vec4(-self.elements())
        }
    }

    impl Mul for Quat {
        type Output = Quat;
        #[inline]
        fn mul(self, rhs: Quat) -> Quat {
            self.mul_quat(rhs)
        }
    }

    impl Mul<Vec3> for Quat {
        type Output = Vec3;
        #[inline]
        fn mul(self, rhs: Vec3) -> Vec3 {
            self.mul_vec3(rhs)
        }
    }
}
