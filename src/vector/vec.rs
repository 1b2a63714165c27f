//! `Vec2`, `Vec3` and `Vec4`.

pub use items::{Vec2, Vec3, Vec4, vec2, vec3, vec4};

/// A module attribute does not look into macros, so the whole module comes out of one.
macro_rules! vectors {
    (operators $operators:tt $([$($vector:tt)*])* more { $($more:tt)* }) => {
        vectors! { @each $([$($vector)* $operators])* { $($more)* } }
    };
    (
        @each $([
            $Vec:ident $make:ident $count:literal [$($field:ident)*] [$($AXIS:ident $axis:tt)*]
            [$($Trait:ident $method:ident $Assign:ident $assign:ident $sign:tt,)*]
        ])*
        { $($more:tt)* }
    ) => {
        #[spmd::module]
        mod items {
            use core::ops::{Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Sub, SubAssign};

            #[allow(unused_imports, reason = "it has the methods of floats where `std` is missing")]
            use spmd::prelude::*;

            $(
                /// A vector. Its operators work on each element.
                #[derive(Clone, Copy, Debug, Default, PartialEq)]
                #[repr(C)]
                pub struct $Vec {
                    $(
                        #[doc = concat!("The element along the ", stringify!($field), " axis.")]
                        pub $field: f32
                    ),*
                }

                #[doc = concat!("Short for [`", stringify!($Vec), "::new`].")]
                #[inline]
                pub const fn $make($($field: f32),*) -> $Vec { $Vec { $($field),* } }

                impl $Vec {
                    /// All zeros. It is the default.
                    pub const ZERO: $Vec = $Vec::splat(0.0);
                    /// All ones.
                    pub const ONE: $Vec = $Vec::splat(1.0);
                    $(
                        /// The vector of length one along this axis.
                        pub const $AXIS: $Vec = $Vec::from_array($axis);
                    )*

                    /// The vector with these elements.
                    #[inline]
                    pub const fn new($($field: f32),*) -> $Vec { $Vec { $($field),* } }
                    /// The vector with `value` in each element.
                    #[inline]
                    pub const fn splat(value: f32) -> $Vec { $Vec { $($field: value),* } }
                    /// The vector with these elements, in order.
                    #[inline]
                    pub const fn from_array([$($field),*]: [f32; $count]) -> $Vec { $Vec { $($field),* } }
                    /// The elements, in order.
                    #[inline]
                    pub const fn to_array(self) -> [f32; $count] { [$(self.$field),*] }

                    /// The magnitude of each element.
                    #[inline]
                    pub fn abs(self) -> $Vec { $Vec { $($field: self.$field.abs()),* } }
                    /// Each element rounded down.
                    #[inline]
                    pub fn floor(self) -> $Vec { $Vec { $($field: self.$field.floor()),* } }
                    /// Each element rounded up.
                    #[inline]
                    pub fn ceil(self) -> $Vec { $Vec { $($field: self.$field.ceil()),* } }
                    /// One over each element.
                    #[inline]
                    pub fn recip(self) -> $Vec { 1.0 / self }
                    /// The lesser of each pair of elements, skipping NaN.
                    #[inline]
                    pub fn min(self, rhs: $Vec) -> $Vec { self.pairwise(rhs, |x, y| x.min(y)) }
                    /// The greater of each pair of elements, skipping NaN.
                    #[inline]
                    pub fn max(self, rhs: $Vec) -> $Vec { self.pairwise(rhs, |x, y| x.max(y)) }
                    /// Each element held between those of `min` and `max`.
                    #[inline]
                    pub fn clamp(self, min: $Vec, max: $Vec) -> $Vec { self.max(min).min(max) }
                    /// The point that is `share` of the way to `rhs`.
                    #[inline]
                    pub fn lerp(self, rhs: $Vec, share: f32) -> $Vec { self * (1.0 - share) + rhs * share }
                    #[inline]
                    fn pairwise(self, rhs: $Vec, combine: impl Fn(f32, f32) -> f32) -> $Vec {
                        $Vec { $($field: combine(self.$field, rhs.$field)),* }
                    }

                    /// The least element, skipping NaN.
                    #[inline]
                    pub fn min_element(self) -> f32 { self.fold(|least, next| least.min(next)) }
                    /// The greatest element, skipping NaN.
                    #[inline]
                    pub fn max_element(self) -> f32 { self.fold(|most, next| most.max(next)) }
                    /// The sum of the elements, in order.
                    #[inline]
                    pub fn element_sum(self) -> f32 { self.fold(|sum, next| sum + next) }
                    #[inline]
                    fn fold(self, combine: impl Fn(f32, f32) -> f32) -> f32 {
                        let [mut so_far, rest @ ..] = self.to_array();
                        for next in rest {
                            so_far = combine(so_far, next);
                        }
                        so_far
                    }

                    /// The dot product.
                    #[inline]
                    pub fn dot(self, rhs: $Vec) -> f32 { (self * rhs).element_sum() }
                    /// The square of the length, which needs no root.
                    #[inline]
                    pub fn length_squared(self) -> f32 { self.dot(self) }
                    /// The length.
                    #[inline]
                    pub fn length(self) -> f32 { self.length_squared().sqrt() }
                    /// One over the length.
                    #[inline]
                    pub fn length_recip(self) -> f32 { self.length().recip() }
                    /// The distance between two points.
                    #[inline]
                    pub fn distance(self, rhs: $Vec) -> f32 { (self - rhs).length() }
                    /// The square of the distance, which needs no root.
                    #[inline]
                    pub fn distance_squared(self, rhs: $Vec) -> f32 { (self - rhs).length_squared() }
                    /// The vector of length one in this direction. For the zero vector it is NaN.
                    #[inline]
                    pub fn normalize(self) -> $Vec { self * self.length_recip() }
                    /// As [`normalize`](Self::normalize), but zero if the length is zero or not finite.
                    #[inline]
                    pub fn normalize_or_zero(self) -> $Vec {
                        let scale = self.length_recip();
                        if scale.is_finite() && scale > 0.0 { self * scale } else { $Vec::ZERO }
                    }
                    /// The direction after a bounce off a surface. `normal` has to be of length one.
                    #[inline]
                    pub fn reflect(self, normal: $Vec) -> $Vec { self - 2.0 * self.dot(normal) * normal }
                }

                impl Neg for $Vec {
                    type Output = $Vec;
                    #[inline]
                    fn neg(self) -> $Vec { $Vec { $($field: -self.$field),* } }
                }

                $(
                    impl $Trait for $Vec {
                        type Output = $Vec;
                        #[inline]
                        fn $method(self, rhs: $Vec) -> $Vec { self.pairwise(rhs, |x, y| x $sign y) }
                    }
                    impl $Trait<f32> for $Vec {
                        type Output = $Vec;
                        #[inline]
                        fn $method(self, rhs: f32) -> $Vec { self $sign $Vec::splat(rhs) }
                    }
                    impl $Trait<$Vec> for f32 {
                        type Output = $Vec;
                        #[inline]
                        fn $method(self, rhs: $Vec) -> $Vec { $Vec::splat(self) $sign rhs }
                    }
                    impl $Assign for $Vec {
                        #[inline]
                        fn $assign(&mut self, rhs: $Vec) { *self = *self $sign rhs; }
                    }
                    impl $Assign<f32> for $Vec {
                        #[inline]
                        fn $assign(&mut self, rhs: f32) { *self = *self $sign rhs; }
                    }
                )*
            )*
            $($more)*
        }
    };
}

vectors! {
    operators [
        Add add AddAssign add_assign +,
        Sub sub SubAssign sub_assign -,
        Mul mul MulAssign mul_assign *,
        Div div DivAssign div_assign /,
    ]
    [Vec2 vec2 2 [x y] [X [1.0, 0.0] Y [0.0, 1.0]]]
    [Vec3 vec3 3 [x y z] [X [1.0, 0.0, 0.0] Y [0.0, 1.0, 0.0] Z [0.0, 0.0, 1.0]]]
    [Vec4 vec4 4 [x y z w] [
        X [1.0, 0.0, 0.0, 0.0] Y [0.0, 1.0, 0.0, 0.0] Z [0.0, 0.0, 1.0, 0.0] W [0.0, 0.0, 0.0, 1.0]
    ]]
    more {
        impl Vec2 {
            /// The vector with one more element.
            #[inline]
            pub const fn extend(self, z: f32) -> Vec3 { vec3(self.x, self.y, z) }
            /// A quarter turn anticlockwise.
            #[inline]
            pub fn perp(self) -> Vec2 { vec2(-self.y, self.x) }
            /// The signed area of the parallelogram that the two span.
            #[inline]
            pub fn perp_dot(self, rhs: Vec2) -> f32 { self.perp().dot(rhs) }
        }

        impl Vec3 {
            /// The vector with one more element.
            #[inline]
            pub const fn extend(self, w: f32) -> Vec4 { vec4(self.x, self.y, self.z, w) }
            /// The vector without its last element.
            #[inline]
            pub const fn truncate(self) -> Vec2 { vec2(self.x, self.y) }
            /// The cross product.
            #[inline]
            pub fn cross(self, rhs: Vec3) -> Vec3 {
                vec3(self.y * rhs.z - self.z * rhs.y, self.z * rhs.x - self.x * rhs.z, self.x * rhs.y - self.y * rhs.x)
            }
        }

        impl Vec4 {
            /// The vector without its last element.
            #[inline]
            pub const fn truncate(self) -> Vec3 { vec3(self.x, self.y, self.z) }
        }
    }
}
