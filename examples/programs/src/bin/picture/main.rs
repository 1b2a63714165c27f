//! An image tool on the `image` crate's buffers: resizing and blurring, both gamma-correct.

mod kernels;

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use image::{ColorType, DynamicImage, ImageDecoder, ImageFormat, ImageReader, Rgba32FImage};
use kernels::{Filter, filter_across, filter_down, to_light, to_srgb};
use spmd_examples::beside_scalar;

/// Resizes or blurs a PNG or a JPEG, which it takes to be in sRGB.
#[derive(Parser)]
struct Arguments {
    input: PathBuf,
    output: PathBuf,
    /// The new width. The height keeps in proportion.
    #[arg(long)]
    width: Option<NonZeroU16>,
    /// The standard deviation of a Gaussian blur, in pixels of the output
    #[arg(long)]
    blur: Option<f32>,
}

fn main() -> Result<()> {
    let Arguments { input, output, width, blur } = Arguments::parse();
    ensure!(blur.is_none_or(|blur| blur >= 0.5), "a blur has to be 0.5 pixels or more");
    let format = ImageFormat::from_path(&output).context("name the output .png or .jpg")?;
    let original = read(&input).with_context(|| format!("cannot read {}", input.display()))?;
    let width = width.map_or(original.width(), |width| width.get().into());
    let scale = f64::from(width) / f64::from(original.width());
    let height = (f64::from(original.height()) * scale).round().max(1.0) as u32;

    let [across, down] =
        [(original.width(), width), (original.height(), height)].map(|sizes| match blur {
            Some(blur) => filter(sizes, 3.0 * blur, |x| (-0.5 * (x / blur).powi(2)).exp()),
            None => filter(sizes, 3.0, |x| sinc(x) * sinc(x / 3.0)),
        });
    let pixels = original.to_rgba32f();
    let [_, result] = beside_scalar(|| apply(&across, &down, pixels.clone()));

    let result = DynamicImage::from(result);
    let result: DynamicImage = match (format, original.color()) {
        (ImageFormat::Jpeg, _) | (_, ColorType::L8 | ColorType::Rgb8) => result.to_rgb8().into(),
        (_, ColorType::La8 | ColorType::Rgba8) => result.to_rgba8().into(),
        _ => result.to_rgba16().into(),
    };
    result.save(&output).with_context(|| format!("cannot write {}", output.display()))?;
    println!("wrote {}, {width} by {height}", output.display());
    Ok(())
}

/// Turns the picture the way that its camera was held.
fn read(path: &Path) -> Result<DynamicImage> {
    let mut decoder = ImageReader::open(path)?.with_guessed_format()?.into_decoder()?;
    let orientation = decoder.orientation()?;
    let mut picture = DynamicImage::from_decoder(decoder)?;
    picture.apply_orientation(orientation);
    Ok(picture)
}

fn apply(across: &Filter, down: &Filter, mut pixels: Rgba32FImage) -> Rgba32FImage {
    let (old_width, height) = (pixels.width(), down.starts.len() as u32);
    let mut between = Rgba32FImage::new(old_width, height);
    let mut result = Rgba32FImage::new(across.starts.len() as u32, height);
    to_light(pixels.as_chunks_mut().0);
    filter_down(down, 4 * old_width as usize, &pixels, &mut between);
    filter_across(across, old_width as usize, between.as_chunks().0, result.as_chunks_mut().0);
    to_srgb(result.as_chunks_mut().0);
    result
}

/// Samples a `shape` that is zero past `radius`, both in pixels of the coarser of the two sizes.
fn filter((old, new): (u32, u32), radius: f32, shape: impl Fn(f32) -> f32) -> Filter {
    let step = old as f32 / new as f32;
    let (stretch, count) = (step.max(1.0), new as usize);
    let taps = ((2.0 * radius * stretch).ceil() as u32).saturating_add(1).min(old);
    let (mut starts, mut weights) = (Vec::new(), vec![0.0; taps as usize * count]);
    for i in 0..count {
        let centre = (i as f32 + 0.5) * step - 0.5;
        let start = ((centre - radius * stretch).ceil() as u32).min(old - taps);
        let distances = (start..start + taps).map(|at| (at as f32 - centre) / stretch);
        let raw = distances.map(|x| if x.abs() < radius { shape(x) } else { 0.0 });
        let total: f32 = raw.clone().sum();
        raw.enumerate().for_each(|(tap, weight)| weights[tap * count + i] = weight / total);
        starts.push(start);
    }
    Filter { taps: taps as usize, starts, weights }
}

fn sinc(x: f32) -> f32 {
    let angle = std::f32::consts::PI * x;
    if x == 0.0 { 1.0 } else { angle.sin() / angle }
}
