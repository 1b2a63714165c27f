//! Filters pixels as amounts of light, each weighted by its alpha. To average sRGB values as they
//! are would darken fine detail, and let the colour of clear pixels bleed.

use spmd::prelude::*;

/// Red, green, blue and alpha, from 0 to 1.
#[spmd::data]
pub type Pixel = [f32; 4];

/// Output `i` is a weighted sum of `taps` inputs, from `starts[i]` on.
#[spmd::data]
pub struct Filter {
    pub taps: usize,
    pub starts: Vec<u32>,
    /// The first tap's weight for each output, then the second's, and so on.
    pub weights: Vec<f32>,
}

#[spmd::kernel]
pub fn to_light(pixels: &mut [Pixel]) {
    let decode = |x: f32| if x <= 0.04045 { x / 12.92 } else { ((x + 0.055) / 1.055).powf(2.4) };
    for chunk in launch(pixels.chunks_mut(4096)) {
        for pixel in foreach(chunk) {
            let [red, green, blue, alpha] = *pixel;
            *pixel = [decode(red) * alpha, decode(green) * alpha, decode(blue) * alpha, alpha];
        }
    }
}

#[spmd::kernel]
pub fn to_srgb(pixels: &mut [Pixel]) {
    let encode =
        |x: f32| if x <= 0.0031308 { x * 12.92 } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 };
    for chunk in launch(pixels.chunks_mut(4096)) {
        for pixel in foreach(chunk) {
            let [red, green, blue, alpha] = *pixel;
            let scale = if alpha > 0.0 { 1.0 / alpha } else { 0.0 };
            *pixel = [encode(red * scale), encode(green * scale), encode(blue * scale), alpha];
        }
    }
}

/// Filters each column. A row is `row_length` numbers, whatever their channel.
#[spmd::kernel(float = "contract")]
pub fn filter_down(filter: &Filter, row_length: usize, from: &[f32], to: &mut [f32]) {
    for (y, row) in launch(to.chunks_mut(row_length).enumerate()) {
        let first = filter.starts[y] as usize;
        for (x, out) in foreach(row.iter_mut().enumerate()) {
            let mut sum = 0.0;
            for tap in 0..filter.taps {
                let weight = filter.weights[tap * filter.starts.len() + y];
                sum += weight * from[(first + tap) * row_length + x];
            }
            *out = sum;
        }
    }
}

/// Filters each row.
#[spmd::kernel(float = "contract")]
pub fn filter_across(filter: &Filter, old_width: usize, from: &[Pixel], to: &mut [Pixel]) {
    let width = filter.starts.len();
    for (old_row, row) in launch(from.chunks(old_width).zip(to.chunks_mut(width))) {
        for (x, out) in foreach(row.iter_mut().enumerate()) {
            let (first, mut sum) = (filter.starts[x] as usize, [0.0; 4]);
            for tap in 0..filter.taps {
                let (weight, pixel) = (filter.weights[tap * width + x], old_row[first + tap]);
                sum = std::array::from_fn(|channel| sum[channel] + weight * pixel[channel]);
            }
            *out = sum;
        }
    }
}
