//! `Mat3` and `Mat4`.

pub use items::{Mat3, Mat4};

/// A module attribute does not look into macros, so the whole module comes out of one.
macro_rules! matrices {
    ($([$Mat:ident $Vec:ident $mul_vec:ident $mul_mat:ident $($column:ident $row:ident $AXIS:ident),*])* more { $($more:tt)* }) => {
        #[spmd::module]
        mod items {
            use core::ops::{Add, Mul, Sub};

            use crate::vector::{Quat, Vec3, Vec4};

            $(
                /// A square matrix, as its columns.
                #[derive(Clone, Copy, Debug, PartialEq)]
                #[repr(C)]
                pub struct $Mat {
                    $(
                        #[doc = concat!("The column that multiplies a vector's `", stringify!($row), "`.")]
                        pub $column: $Vec
                    ),*
                }

                impl $Mat {
                    /// All zeros.
                    pub const ZERO: $Mat = $Mat { $($column: $Vec::ZERO),* };
                    /// The matrix that changes no vector. It is the default.
                    pub const IDENTITY: $Mat = $Mat { $($column: $Vec::$AXIS),* };

                    /// The matrix with these columns.
                    #[inline]
                    pub const fn from_cols($($column: $Vec),*) -> $Mat { $Mat { $($column),* } }
                    /// The matrix with this diagonal, and zeros elsewhere.
                    #[inline]
                    pub fn from_diagonal(diagonal: $Vec) -> $Mat {
                        $Mat { $($column: $Vec { $row: diagonal.$row, ..$Vec::ZERO }),* }
                    }

                    /// The matrix whose columns are the rows of this one.
                    #[inline]
                    pub fn transpose(&self) -> $Mat { $Mat { $($column: self.row_of(|column| column.$row)),* } }
                    #[inline]
                    fn row_of(&self, pick: impl Fn($Vec) -> f32) -> $Vec { $Vec::new($(pick(self.$column)),*) }

                    /// `self * rhs`, with `rhs` as a column.
                    #[inline]
                    pub fn $mul_vec(&self, rhs: $Vec) -> $Vec { $Vec::splat(-0.0) $(+ self.$column * rhs.$row)* }
                    /// `self * rhs`, which transforms by `rhs` and then by `self`.
                    #[inline]
                    pub fn $mul_mat(&self, rhs: &$Mat) -> $Mat { $Mat { $($column: self.$mul_vec(rhs.$column)),* } }
                }

                impl Default for $Mat {
                    #[inline]
                    fn default() -> $Mat { $Mat::IDENTITY }
                }
                impl Add for $Mat {
                    type Output = $Mat;
                    #[inline]
                    fn add(self, rhs: $Mat) -> $Mat { $Mat { $($column: self.$column + rhs.$column),* } }
                }
                impl Sub for $Mat {
                    type Output = $Mat;
                    #[inline]
                    fn sub(self, rhs: $Mat) -> $Mat { $Mat { $($column: self.$column - rhs.$column),* } }
                }
                impl Mul for $Mat {
                    type Output = $Mat;
                    #[inline]
                    fn mul(self, rhs: $Mat) -> $Mat { self.$mul_mat(&rhs) }
                }
                impl Mul<$Vec> for $Mat {
                    type Output = $Vec;
                    #[inline]
                    fn mul(self, rhs: $Vec) -> $Vec { self.$mul_vec(rhs) }
                }
                impl Mul<f32> for $Mat {
                    type Output = $Mat;
                    #[inline]
                    fn mul(self, rhs: f32) -> $Mat { $Mat { $($column: self.$column * rhs),* } }
                }
            )*
            $($more)*
        }
    };
}

matrices! {
    [Mat3 Vec3 mul_vec3 mul_mat3 x_axis x X, y_axis y Y, z_axis z Z]
    [Mat4 Vec4 mul_vec4 mul_mat4 x_axis x X, y_axis y Y, z_axis z Z, w_axis w W]
    more {
        impl Mat3 {
            /// The matrix of a rotation, which has to be of length one.
            #[inline]
            pub fn from_quat(rotation: Quat) -> Mat3 {
                Mat3::from_cols(rotation * Vec3::X, rotation * Vec3::Y, rotation * Vec3::Z)
            }
            /// The upper left corner.
            #[inline]
            pub fn from_mat4(m: Mat4) -> Mat3 {
                Mat3::from_cols(m.x_axis.truncate(), m.y_axis.truncate(), m.z_axis.truncate())
            }
            /// The determinant.
            #[inline]
            pub fn determinant(&self) -> f32 { self.x_axis.cross(self.y_axis).dot(self.z_axis) }
            /// The inverse. It is not finite if the determinant is zero.
            #[inline]
            pub fn inverse(&self) -> Mat3 {
                let (a, b, c) = (self.x_axis, self.y_axis, self.z_axis);
                Mat3::from_cols(b.cross(c), c.cross(a), a.cross(b)).transpose() * self.determinant().recip()
            }
        }

        impl Mat4 {
            /// The transform with `m` in its upper left corner, and no translation.
            #[inline]
            pub fn from_mat3(m: Mat3) -> Mat4 {
                Mat4::from_cols(m.x_axis.extend(0.0), m.y_axis.extend(0.0), m.z_axis.extend(0.0), Vec4::W)
            }
            /// The matrix of a rotation, which has to be of length one.
            #[inline]
            pub fn from_quat(rotation: Quat) -> Mat4 { Mat4::from_mat3(Mat3::from_quat(rotation)) }
            /// The transform that scales along each axis.
            #[inline]
            pub fn from_scale(scale: Vec3) -> Mat4 { Mat4::from_diagonal(scale.extend(1.0)) }
            /// The transform that moves each point.
            #[inline]
            pub fn from_translation(by: Vec3) -> Mat4 { Mat4 { w_axis: by.extend(1.0), ..Mat4::IDENTITY } }

            /// Transforms a point. The last row is taken to be (0, 0, 0, 1).
            #[inline]
            pub fn transform_point3(&self, point: Vec3) -> Vec3 { self.transform_vector3(point) + self.w_axis.truncate() }
            /// Transforms a direction, which the translation does not move. The last row is ignored.
            #[inline]
            pub fn transform_vector3(&self, vector: Vec3) -> Vec3 { Mat3::from_mat4(*self) * vector }
            /// Transforms a point, and divides the result by its `w`.
            #[inline]
            pub fn project_point3(&self, point: Vec3) -> Vec3 {
                let projected = self.mul_vec4(point.extend(1.0));
                projected.truncate() / projected.w
            }

            /// The determinant.
            #[inline]
            pub fn determinant(&self) -> f32 { orthogonal(self.y_axis, self.z_axis, self.w_axis).dot(self.x_axis) }
            /// The inverse. It is not finite if the determinant is zero.
            #[inline]
            pub fn inverse(&self) -> Mat4 {
                let (a, b, c, d) = (self.x_axis, self.y_axis, self.z_axis, self.w_axis);
                let cofactors =
                    Mat4::from_cols(orthogonal(b, c, d), -orthogonal(a, c, d), orthogonal(d, a, b), -orthogonal(c, a, b));
                cofactors.transpose() * self.determinant().recip()
            }
        }

        /// The vector whose dot product with any `a` is the determinant of the columns `a`, `b`, `c`, `d`.
        #[inline]
        fn orthogonal(b: Vec4, c: Vec4, d: Vec4) -> Vec4 {
            let (normal, weighted) = (c.truncate().cross(d.truncate()), c.truncate() * d.w - d.truncate() * c.w);
            (b.truncate().cross(weighted) + normal * b.w).extend(-b.truncate().dot(normal))
        }
    }
}
