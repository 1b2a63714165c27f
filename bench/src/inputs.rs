//! Random inputs that are the same in every run.

use std::ops::Range;

use crate::geometry::Vec3;

pub struct Inputs(fastrand::Rng);

impl Inputs {
    pub fn new() -> Self {
        Inputs(fastrand::Rng::with_seed(1))
    }

    pub fn float(&mut self, range: Range<f32>) -> f32 {
        range.start + self.0.f32() * (range.end - range.start)
    }

    pub fn floats(&mut self, count: usize, range: Range<f32>) -> Vec<f32> {
        (0..count).map(|_| self.float(range.clone())).collect()
    }

    /// A point in the cube that reaches this far from the origin.
    pub fn point(&mut self, reach: f32) -> Vec3 {
        let [x, y, z] = [(); 3].map(|()| self.float(-reach..reach));
        Vec3::new(x, y, z)
    }

    pub fn integer(&mut self, range: Range<u32>) -> u32 {
        self.0.u32(range)
    }

    pub fn bytes(&mut self, count: usize) -> Vec<u8> {
        (0..count).map(|_| self.integer(0..256) as u8).collect()
    }

    pub fn integers(&mut self, count: usize, range: Range<u32>) -> Vec<u32> {
        (0..count).map(|_| self.integer(range.clone())).collect()
    }
}
