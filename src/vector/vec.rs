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
                pub struct $Vec { $(pub $field: f32),* }

                #[inline]
                pub const fn $make($($field: f32),*) -> $Vec { $Vec { $($field),* } }

                impl $Vec {
                    pub const ZERO: $Vec = $Vec::splat(0.0);
                    pub const ONE: $Vec = $Vec::splat(1.0);
                    $(pub const $AXIS: $Vec = $Vec::from_array($axis);)*

                    #[inline]
                    pub const fn new($($field: f32),*) -> $Vec { $Vec { $($field),* } }
                    #[inline]
                    pub const fn splat(value: f32) -> $Vec { $Vec { $($field: value),* } }
                    #[inline]
                    pub const fn from_array([$($field),*]: [f32; $count]) -> $Vec { $Vec { $($field),* } }
                    #[inline]
                    pub const fn to_array(self) -> [f32; $count] { [$(self.$field),*] }

                    #[inline]
                    pub fn abs(self) -> $Vec { $Vec { $($field: self.$field.abs()),* } }
                    #[inline]
                    pub fn floor(self) -> $Vec { $Vec { $($field: self.$field.floor()),* } }
                    #[inline]
                    pub fn ceil(self) -> $Vec { $Vec { $($field: self.$field.ceil()),* } }
                    #[inline]
                    pub fn recip(self) -> $Vec { 1.0 / self }
                    #[inline]
                    pub fn min(self, rhs: $Vec) -> $Vec { self.pairwise(rhs, |x, y| x.min(y)) }
                    #[inline]
                    pub fn max(self, rhs: $Vec) -> $Vec { self.pairwise(rhs, |x, y| x.max(y)) }
                    #[inline]
                    pub fn clamp(self, min: $Vec, max: $Vec) -> $Vec { self.max(min).min(max) }
                    #[inline]
                    pub fn lerp(self, rhs: $Vec, share: f32) -> $Vec { self * (1.0 - share) + rhs * share }
                    #[inline]
                    fn pairwise(self, rhs: $Vec, combine: impl Fn(f32, f32) -> f32) -> $Vec {
                        $Vec { $($field: combine(self.$field, rhs.$field)),* }
                    }

                    #[inline]
                    pub fn min_element(self) -> f32 { self.fold(|least, next| least.min(next)) }
                    #[inline]
                    pub fn max_element(self) -> f32 { self.fold(|most, next| most.max(next)) }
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

                    #[inline]
                    pub fn dot(self, rhs: $Vec) -> f32 { (self * rhs).element_sum() }
                    #[inline]
                    pub fn length_squared(self) -> f32 { self.dot(self) }
                    #[inline]
                    pub fn length(self) -> f32 { self.length_squared().sqrt() }
                    #[inline]
                    pub fn length_recip(self) -> f32 { self.length().recip() }
                    #[inline]
                    pub fn distance(self, rhs: $Vec) -> f32 { (self - rhs).length() }
                    #[inline]
                    pub fn distance_squared(self, rhs: $Vec) -> f32 { (self - rhs).length_squared() }
                    /// For the zero vector this is NaN.
                    #[inline]
                    pub fn normalize(self) -> $Vec { self * self.length_recip() }
                    #[inline]
                    pub fn normalize_or_zero(self) -> $Vec {
                        let scale = self.length_recip();
                        if scale.is_finite() && scale > 0.0 { self * scale } else { $Vec::ZERO }
                    }
                    /// `normal` has to be of length one.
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
            #[inline]
            pub const fn extend(self, z: f32) -> Vec3 { vec3(self.x, self.y, z) }
            /// A quarter turn anticlockwise.
            #[inline]
            pub fn perp(self) -> Vec2 { vec2(-self.y, self.x) }
            #[inline]
            pub fn perp_dot(self, rhs: Vec2) -> f32 { self.perp().dot(rhs) }
        }

        impl Vec3 {
            #[inline]
            pub const fn extend(self, w: f32) -> Vec4 { vec4(self.x, self.y, self.z, w) }
            #[inline]
            pub const fn truncate(self) -> Vec2 { vec2(self.x, self.y) }
            #[inline]
            pub fn cross(self, rhs: Vec3) -> Vec3 {
                vec3(self.y * rhs.z - self.z * rhs.y, self.z * rhs.x - self.x * rhs.z, self.x * rhs.y - self.y * rhs.x)
            }
        }

        impl Vec4 {
            #[inline]
            pub const fn truncate(self) -> Vec3 { vec3(self.x, self.y, self.z) }
        }
    }
}
