//! A few kernels that need nothing of the standard library, for programs that show what runs.

#![no_std]

use spmd::prelude::*;
use spmd::vector::{Vec3, vec3};

const LENGTH: usize = 100;

#[spmd::kernel]
fn lanes() -> usize {
    lane_count()
}

#[spmd::kernel]
fn floats(points: &[Vec3], out: &mut [f32]) {
    for (point, out) in foreach(points.iter().zip(out)) {
        let length = point.length();
        if length > 1e6 {
            panic!("{length} is too far");
        }
        *out = length.mul_add(2.0, 0.5).floor() + (point.x * 0.0).cos() + point.z.powi(2);
    }
}

#[spmd::kernel]
fn integers(bytes: &[u8], odd: &mut [u32]) -> (usize, i32) {
    let (mut count, mut squares) = (0, 0);
    for i in foreach(0..bytes.len()) {
        squares += bytes[i] as i32 * bytes[i] as i32;
        if bytes[i] % 2 == 1 {
            odd[count] = core::cmp::max(bytes[i] as u32, 1).leading_zeros();
            count += 1;
        }
    }
    (count, squares)
}

/// Checks the kernels' results, and gives the lanes that they ran with.
pub fn check() -> usize {
    let points: [Vec3; LENGTH] = core::array::from_fn(|i| vec3(3.0, 4.0, 0.0) * i as f32);
    let mut out = [0.0; LENGTH];
    floats(&points, &mut out);
    assert!((0..).zip(out).all(|(i, x): (u16, _)| x == f32::from(10 * i + 1)));

    let (bytes, mut odd) = (core::array::from_fn::<_, LENGTH, _>(|i| i as u8), [0; LENGTH]);
    assert_eq!(integers(&bytes, &mut odd), (50, 328_350));
    assert_eq!([odd[0], odd[49], odd[50]], [31, 25, 0]);
    lanes()
}
