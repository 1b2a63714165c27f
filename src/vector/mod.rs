//! Small vectors, matrices and quaternions of `f32`, for kernels and for plain Rust.
//!
//! They have the names, the conventions and the order of fields that glam's have, and are
//! [`bytemuck::Pod`]. So `bytemuck::cast_slice` lends a kernel a slice of glam's values with no copy.
//!
//! ```
//! use spmd::prelude::*;
//! use spmd::vector::{Quat, Vec3};
//!
//! #[spmd::kernel]
//! fn turn(rotation: Quat, points: &mut [Vec3]) {
//!     for point in foreach(points) {
//!         *point = rotation * *point;
//!     }
//! }
//!
//! let mut points = [[1.0f32, 2.0, 3.0]];
//! turn(Quat::from_xyzw(0.0, 0.0, 1.0, 0.0), bytemuck::cast_slice_mut(&mut points));
//! assert_eq!(points, [[-1.0, -2.0, 3.0]]);
//! ```

mod matrix;
mod quaternion;
mod vec;

pub use matrix::{Mat3, Mat4};
pub use quaternion::Quat;
pub use vec::{Vec2, Vec3, Vec4, vec2, vec3, vec4};

macro_rules! plain_data {
    ($($ty:ty)*) => {$(
        // SAFETY: it is `repr(C)` and holds only `f32`s, so it has no padding and any bits are valid.
        unsafe impl bytemuck::Zeroable for $ty {}
        // SAFETY: likewise.
        unsafe impl bytemuck::Pod for $ty {}
    )*};
}
plain_data!(Vec2 Vec3 Vec4 Mat3 Mat4 Quat);
