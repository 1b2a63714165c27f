//! The kernel, and the types that it shares with the program.

pub use self::tracer::{Material, Sphere, add_samples};

#[spmd::module]
mod tracer {
    use std::f32::consts::TAU;

    use spmd::prelude::*;
    use spmd::random::Rng;
    use spmd::vector::Vec3;

    const EYE: Vec3 = Vec3::new(0.0, 1.4, 6.5);
    const MAX_BOUNCES: u32 = 12;
    /// A ray that leaves a surface must not hit it again through rounding.
    const NEAREST: f32 = 2e-3;

    #[derive(Clone, Copy)]
    pub enum Material {
        Matte,
        Metal { fuzz: f32 },
        Glass { index: f32 },
        Lamp,
    }

    pub struct Sphere {
        pub centre: Vec3,
        pub radius: f32,
        pub colour: Vec3,
        pub material: Material,
    }

    struct Ray {
        origin: Vec3,
        /// Its length is 1.
        direction: Vec3,
    }

    impl Sphere {
        fn distance(&self, ray: &Ray) -> Option<f32> {
            let to_centre = self.centre - ray.origin;
            let along = to_centre.dot(ray.direction);
            let square = self.radius * self.radius + along * along - to_centre.length_squared();
            if square < 0.0 {
                return None;
            }
            [along - square.sqrt(), along + square.sqrt()].into_iter().find(|&at| at > NEAREST)
        }
    }

    impl Material {
        /// Where a ray goes on from a surface, if it does.
        fn scatter(self, incoming: Vec3, outward: Vec3, rng: &mut Rng) -> Option<Vec3> {
            let (random, chance) = (random_direction(rng), rng.next_f32());
            match self {
                Material::Matte => Some(outward + random),
                Material::Metal { fuzz } => Some(incoming.reflect(outward) + random * fuzz),
                Material::Glass { index } => Some(through_glass(incoming, outward, index, chance)),
                Material::Lamp => None,
            }
        }
    }

    fn random_direction(rng: &mut Rng) -> Vec3 {
        let (z, (sin, cos)) = (2.0 * rng.next_f32() - 1.0, (TAU * rng.next_f32()).sin_cos());
        let radius = (1.0 - z * z).sqrt();
        Vec3::new(radius * cos, radius * sin, z)
    }

    /// Snell's law, and Schlick's estimate of how much is reflected.
    fn through_glass(incoming: Vec3, outward: Vec3, index: f32, chance: f32) -> Vec3 {
        let enters = incoming.dot(outward) < 0.0;
        let (normal, ratio) = if enters { (outward, 1.0 / index) } else { (-outward, index) };
        let cos = -incoming.dot(normal);
        let square = 1.0 - ratio * ratio * (1.0 - cos * cos);
        let head_on = ((1.0 - ratio) / (1.0 + ratio)).powi(2);
        if square < 0.0 || chance < head_on + (1.0 - head_on) * (1.0 - cos).powi(5) {
            return incoming.reflect(normal);
        }
        incoming * ratio + normal * (ratio * cos - square.sqrt())
    }

    fn first_hit<'a>(spheres: &'a [Sphere], ray: &Ray) -> Option<(&'a Sphere, f32)> {
        let (mut first, mut least) = (None, f32::INFINITY);
        for (k, sphere) in spheres.iter().enumerate() {
            if let Some(distance) = sphere.distance(ray)
                && distance < least
            {
                (first, least) = (Some(k), distance);
            }
        }
        Some((&spheres[first?], least))
    }

    fn radiance(spheres: &[Sphere], mut ray: Ray, rng: &mut Rng) -> Vec3 {
        let mut tint = Vec3::ONE;
        for _ in 0..MAX_BOUNCES {
            let Some((sphere, distance)) = first_hit(spheres, &ray) else {
                let height = ray.direction.y.max(0.0).sqrt();
                return tint * Vec3::new(0.9, 0.7, 0.55).lerp(Vec3::new(0.15, 0.3, 0.7), height);
            };
            tint *= sphere.colour;
            let origin = ray.origin + ray.direction * distance;
            let outward = (origin - sphere.centre) / sphere.radius;
            let Some(onward) = sphere.material.scatter(ray.direction, outward, rng) else {
                return tint;
            };
            ray = Ray { origin, direction: onward.normalize_or_zero() };
        }
        Vec3::ZERO
    }

    /// Adds the light of one more path to each pixel.
    #[spmd::kernel(float = "contract")]
    pub fn add_samples(spheres: &[Sphere], seed: u64, width: usize, sums: &mut [Vec3]) {
        let height = sums.len() / width;
        for (y, row) in launch(sums.chunks_mut(width).enumerate()) {
            for (x, sum) in foreach(row.iter_mut().enumerate()) {
                let mut rng = Rng::new(seed, (y * width + x) as u64);
                let right = x as f32 + rng.next_f32() - width as f32 / 2.0;
                let up = height as f32 / 3.0 - y as f32 - rng.next_f32();
                let direction = Vec3::new(right, up, -0.95 * width as f32).normalize();
                *sum += radiance(spheres, Ray { origin: EYE, direction }, &mut rng);
            }
        }
    }
}
