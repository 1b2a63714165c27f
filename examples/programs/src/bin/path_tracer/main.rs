//! A path tracer: structs, enums and `Option`s in a kernel, on all cores.

mod scene;

use std::num::NonZeroU16;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use image::RgbImage;
use indicatif::ProgressIterator;
use scene::{Material, Sphere, add_samples};
use spmd::vector::Vec3;
use spmd_examples::beside_scalar;

/// Draws spheres of glass, metal and paint.
#[derive(Parser)]
struct Arguments {
    #[arg(default_value = "spheres.png")]
    output: PathBuf,
    #[arg(long, default_value = "960")]
    width: NonZeroU16,
    /// Paths for each pixel
    #[arg(long, default_value = "256")]
    samples: NonZeroU16,
}

fn main() -> Result<()> {
    let Arguments { output, width, samples } = Arguments::parse();
    let (width, samples, spheres) = (usize::from(width.get()), samples.get(), spheres());
    let height = (width * 9).div_ceil(16);
    let mut sums = vec![Vec3::ZERO; width * height];

    println!("one path for each pixel:");
    beside_scalar(|| add_samples(&spheres, 0, width, &mut sums));
    sums.fill(Vec3::ZERO);
    for seed in (0..samples).progress() {
        add_samples(&spheres, seed.into(), width, &mut sums);
    }

    let encode = |sum: f32| ((sum / f32::from(samples)).powf(1.0 / 2.2) * 255.0).round() as u8;
    let bytes = sums.iter().flat_map(|sum| sum.to_array().map(encode)).collect();
    let picture = RgbImage::from_raw(width as u32, height as u32, bytes).expect("the sizes agree");
    picture.save(&output).with_context(|| format!("cannot write {}", output.display()))?;
    println!("wrote {}", output.display());
    Ok(())
}

fn spheres() -> Vec<Sphere> {
    let on_floor = |x, z, radius, colour: [f32; 3], material| Sphere {
        centre: Vec3::new(x, radius, z),
        radius,
        colour: Vec3::from_array(colour),
        material,
    };
    let floor = Sphere {
        centre: Vec3::new(0.0, -200.0, 0.0),
        ..on_floor(0.0, 0.0, 200.0, [0.5; 3], Material::Matte)
    };
    let mut spheres = vec![
        floor,
        on_floor(-2.0, -1.0, 1.0, [0.8, 0.15, 0.1], Material::Matte),
        on_floor(0.0, 0.0, 0.9, [1.0; 3], Material::Glass { index: 1.5 }),
        on_floor(2.0, -1.0, 1.0, [0.9, 0.75, 0.4], Material::Metal { fuzz: 0.05 }),
    ];
    spheres.extend((0..12).map(|k| {
        let (sin, cos) = (k as f32 * 0.23 - 1.265).sin_cos();
        let (colour, material) = match k % 3 {
            0 => ([6.0, 4.5, 2.5], Material::Lamp),
            1 => ([0.1, 0.35, 0.7], Material::Matte),
            _ => ([0.85; 3], Material::Metal { fuzz: 0.25 }),
        };
        on_floor(2.4 * sin, 2.2 * cos, 0.17, colour, material)
    }));
    spheres
}
