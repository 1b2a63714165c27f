//! Spheres and a floor of three materials. It keeps to exactly rounded arithmetic.

use crate::harness::agree;

#[spmd::module]
mod vec3 {
    use std::fmt;
    use std::iter::Sum;
    use std::ops::{Add, AddAssign, Deref, Div, Index, Mul, MulAssign, Neg, Sub};

    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Vec3 {
        e: [f32; 3],
    }

    pub type Point3 = Vec3;

    impl Vec3 {
        pub const ZERO: Self = Self::splat(0.0);
        pub const ONE: Self = Self::splat(1.0);

        #[inline]
        pub const fn new(x: f32, y: f32, z: f32) -> Self {
            Self { e: [x, y, z] }
        }

        pub const fn splat(v: f32) -> Self {
            Self { e: [v; 3] }
        }

        pub fn dot(&self, rhs: &Self) -> f32 {
            self.e.iter().zip(rhs.e.iter()).map(|(a, b)| a * b).sum()
        }

        #[must_use]
        pub fn normalized(self) -> Self {
            self / self.dot(&self).sqrt()
        }

        pub fn near_zero(&self) -> bool {
            const EPS: f32 = 1e-8;
            self.e.iter().all(|c| c.abs() < EPS)
        }

        pub fn max_component(&self) -> f32 {
            self.e.iter().copied().fold(f32::NEG_INFINITY, f32::max)
        }

        pub fn reflect(self, n: Self) -> Self {
            self - 2.0 * self.dot(&n) * n
        }

        fn zip_with(self, rhs: Self, f: impl Fn(f32, f32) -> f32) -> Self {
            Self { e: std::array::from_fn(|i| f(self[i], rhs[i])) }
        }
    }

    impl From<(f32, f32, f32)> for Vec3 {
        fn from(v: (f32, f32, f32)) -> Self {
            Self { e: v.into() }
        }
    }

    impl AsRef<[f32]> for Vec3 {
        fn as_ref(&self) -> &[f32] {
            self.e.as_ref()
        }
    }

    impl Index<usize> for Vec3 {
        type Output = f32;
        fn index(&self, i: usize) -> &Self::Output {
            &self.e[i]
        }
    }

    impl Add for Vec3 {
        type Output = Self;
        fn add(self, rhs: Self) -> Self::Output {
            self.zip_with(rhs, Add::add)
        }
    }

    impl Sub for Vec3 {
        type Output = Self;
        fn sub(self, rhs: Self) -> Self::Output {
            self + -rhs
        }
    }

    impl Neg for Vec3 {
        type Output = Self;
        fn neg(self) -> Self {
            Self { e: self.e.map(Neg::neg) }
        }
    }

    impl<T: Into<f64>> Mul<T> for Vec3 {
        type Output = Self;
        fn mul(self, rhs: T) -> Self {
            self.zip_with(Self::splat(rhs.into() as f32), |a, b| a * b)
        }
    }

    impl Mul<Vec3> for f32 {
        type Output = Vec3;
        fn mul(self, rhs: Vec3) -> Vec3 {
            rhs * self
        }
    }

    impl Div<f32> for Vec3 {
        type Output = Self;
        fn div(self, rhs: f32) -> Self {
            Self { e: self.e.map(|c| c / rhs) }
        }
    }

    impl AddAssign for Vec3 {
        fn add_assign(&mut self, rhs: Self) {
            *self = *self + rhs;
        }
    }

    impl MulAssign<&Vec3> for Vec3 {
        fn mul_assign(&mut self, rhs: &Vec3) {
            self.e.iter_mut().zip(&rhs.e).for_each(|(a, b)| *a *= b);
        }
    }

    impl Sum for Vec3 {
        fn sum<I: Iterator<Item = Self>>(iter: I) -> Self {
            iter.fold(Self::ZERO, |a, b| a + b)
        }
    }

    impl fmt::Display for Vec3 {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "{} {} {}", self[0], self[1], self[2])
        }
    }

    #[derive(Clone, Copy, Debug)]
    pub struct Color(pub Vec3);

    impl Deref for Color {
        type Target = Vec3;
        fn deref(&self) -> &Vec3 {
            &self.0
        }
    }
}

#[spmd::module]
mod scene {
    use std::cmp::Ordering;
    use std::num::Wrapping;
    use std::ops::RangeInclusive;

    use super::vec3::*;

    pub struct Rng(Wrapping<u32>);

    impl Rng {
        pub fn new(seed: usize) -> Self {
            Rng((Wrapping(seed as u32) * Wrapping(0x9e37_79b9)) | Wrapping(1))
        }

        pub fn next_f32(&mut self) -> f32 {
            self.0 ^= self.0 << 13;
            self.0 ^= self.0 >> 17;
            self.0 += 12345;
            f32::from_bits(self.0.0 >> 9 | 0x3f80_0000) - 1.0
        }

        fn in_unit_sphere(&mut self) -> Vec3 {
            std::iter::repeat_with(|| {
                Vec3::new(self.next_f32(), self.next_f32(), self.next_f32()) * 2 - Vec3::ONE
            })
            .find(|p| p.dot(p) < 1.0)
            .unwrap()
        }
    }

    #[derive(Clone, Copy)]
    pub struct Ray {
        pub origin: Point3,
        pub dir: Vec3,
    }

    #[derive(Clone, Copy)]
    pub enum Material {
        Diffuse { albedo: Color },
        Metal(Color, f32),
        Light(Color),
    }

    pub struct Hit<'a> {
        t: f32,
        normal: Vec3,
        material: &'a Material,
    }

    pub trait Hittable {
        fn hit(&self, ray: &Ray, range: RangeInclusive<f32>) -> Option<Hit<'_>>;
    }

    pub enum Shape {
        Sphere { center: Point3, radius: f32, material: Material },
        Floor(f32, Material),
    }

    impl Hittable for Shape {
        fn hit(&self, ray: &Ray, range: RangeInclusive<f32>) -> Option<Hit<'_>> {
            match self {
                Self::Sphere { center, radius, material } => {
                    let oc = ray.origin - *center;
                    let (a, h) = (ray.dir.dot(&ray.dir), oc.dot(&ray.dir));
                    let disc = h.powi(2) - a * (oc.dot(&oc) - radius * radius);
                    let root = (disc >= 0.).then(|| disc.sqrt())?;
                    let t = [-h - root, -h + root]
                        .into_iter()
                        .map(|t| t / a)
                        .find(|t| range.contains(t))?;
                    Some(Hit { t, normal: (oc + t * ray.dir) / *radius, material })
                }
                &Self::Floor(y, ref material) => Some((y - ray.origin[1]) / ray.dir[1])
                    .filter(|t| (range.start()..=range.end()).contains(&t))
                    .map(|t| Hit { t, normal: (0., 1., 0.).into(), material }),
            }
        }
    }

    impl<H: Hittable> Hittable for [H] {
        fn hit(&self, ray: &Ray, range: RangeInclusive<f32>) -> Option<Hit<'_>> {
            self.iter()
                .flat_map(|shape| shape.hit(ray, range.clone()))
                .min_by(|a, b| a.t.partial_cmp(&b.t).unwrap_or(Ordering::Equal))
        }
    }

    pub struct World {
        pub shapes: Vec<Shape>,
        pub sky: Option<Color>,
    }

    pub fn trace(mut ray: Ray, world: &World, rng: &mut Rng) -> Vec3 {
        use Material::*;

        let mut throughput = Vec3::ONE;
        for depth in 0.. {
            let Some(Hit { t, normal, material }) = world.shapes.hit(&ray, 1e-3..=f32::MAX) else {
                throughput *= world.sky.as_deref().unwrap_or(&Vec3::ZERO);
                return throughput;
            };
            let (color, dir) = match *material {
                Diffuse { albedo } => match normal + rng.in_unit_sphere().normalized() {
                    dir if dir.near_zero() => (albedo, normal),
                    dir => (albedo, dir),
                },
                Metal(color, fuzz) => {
                    (color, ray.dir.reflect(normal) + fuzz * rng.in_unit_sphere())
                }
                Light(color) => return throughput * color.max_component() * color[0],
            };
            throughput *= &color;
            if depth > 3 && rng.next_f32() > throughput.max_component().min(0.7) {
                break;
            }
            ray = Ray { origin: ray.origin + t * ray.dir, dir };
        }
        Default::default()
    }
}

use scene::{Material, Ray, Rng, Shape, World, trace};
use spmd::prelude::*;
use vec3::{Color, Vec3};

#[spmd::kernel]
fn render(world: &World, width: usize, samples: u32, image: &mut [[u8; 3]]) {
    for (i, pixel) in foreach(image.iter_mut().enumerate()) {
        let mut rng = Rng::new(i);
        let color = (0..samples)
            .map(|_| {
                let [u, v] =
                    [i % width, i / width].map(|c| (c as f32 + rng.next_f32()) / width as f32);
                let dir = Vec3::new(u - 0.5, 0.4 - v, -1.0);
                trace(Ray { origin: Vec3::ZERO, dir }, world, &mut rng)
            })
            .sum::<Vec3>()
            / samples as f32;
        for (out, c) in pixel.iter_mut().zip(color.as_ref()) {
            *out = (256.0 * c.sqrt().clamp(0.0, 0.999)) as u8;
        }
    }
}

#[test]
fn every_target_draws_the_same_picture() {
    let color = |r, g, b| Color(Vec3::new(r, g, b));
    let sphere =
        |x, material| Shape::Sphere { center: Vec3::new(x, 0.0, -3.0), radius: 0.5, material };
    let shapes = vec![
        sphere(-1.0, Material::Metal(color(0.8, 0.6, 0.2), 0.1)),
        sphere(0.0, Material::Diffuse { albedo: color(0.2, 0.3, 0.7) }),
        sphere(1.0, Material::Light(color(1.0, 0.5, 0.5))),
        Shape::Floor(-0.5, Material::Diffuse { albedo: color(0.5, 0.5, 0.5) }),
    ];
    let world = World { shapes, sky: Some(color(0.5, 0.7, 1.0)) };
    agree(|| {
        let mut image = vec![[0; 3]; 23 * 17];
        render(&world, 23, 3, &mut image);
        image
    });
}
