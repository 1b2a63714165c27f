//! A particle update on slices of glam vectors, which a kernel takes with no copy.

use anyhow::{Result, ensure};
use bytemuck::cast_slice_mut;
use clap::Parser;
use spmd::prelude::*;
use spmd::vector::Vec3;
use spmd_examples::beside_scalar;

/// Lets a cloud of particles fall towards a point, and bounce off the floor.
#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value_t = 20_000)]
    count: usize,
    #[arg(long, default_value_t = 500)]
    steps: u32,
}

/// Gives the number of bounces.
#[spmd::kernel]
fn advance(dt: f32, magnet: Vec3, positions: &mut [Vec3], velocities: &mut [Vec3]) -> usize {
    let mut bounces = 0;
    for (position, velocity) in foreach(positions.iter_mut().zip(velocities)) {
        let towards = magnet - *position;
        let pull = towards * (towards.length_squared() + 0.1).sqrt().powi(-3);
        *velocity += (pull + Vec3::new(0.0, -9.8, 0.0)) * dt;
        *position += *velocity * dt;
        if position.y < 0.0 {
            position.y = -position.y;
            velocity.y *= -0.8;
            bounces += 1;
        }
    }
    bounces
}

fn main() -> Result<()> {
    let (Arguments { count, steps }, mut rng) = (Arguments::parse(), fastrand::Rng::with_seed(1));
    let magnet = glam::vec3(0.5, 2.0, 0.5);
    let start: Vec<glam::Vec3> =
        (0..count).map(|_| glam::vec3(rng.f32(), 1.0 + rng.f32(), rng.f32())).collect();

    let [scalar, vector] = beside_scalar(|| {
        let (mut positions, mut velocities) = (start.clone(), vec![glam::Vec3::ZERO; count]);
        let step = |_| {
            let (at, speeds) = (cast_slice_mut(&mut positions), cast_slice_mut(&mut velocities));
            advance(0.005, bytemuck::cast(magnet), at, speeds)
        };
        ((0..steps).map(step).sum::<usize>(), positions)
    });
    ensure!(vector == scalar, "the two clouds differ");
    let (bounces, positions) = vector;
    let lowest = positions.iter().map(|position| position.y).fold(f32::INFINITY, f32::min);
    println!("{bounces} bounces, and the lowest particle is at {lowest:.4}");
    Ok(())
}
