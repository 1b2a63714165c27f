//! Narrow arithmetic that shares an instruction: the channels of a pixel, and pairs of products.

use crate::harness::*;

/// Half of them are at an end of the type's range.
fn extreme<T: Number>(per_element: usize, least: i64, most: i64) -> Buffer<T> {
    let one = |_| {
        [least, most, fastrand::i64(least..=most), fastrand::i64(least..=most)]
            [fastrand::usize(..4)]
    };
    (0..per_element * len()).map(one).map(T::whole).collect()
}

macro_rules! dot_products {
    ($($name:ident: $x:ty, $y:ty;)*) => {$(
        agree!(
            #[given(extreme(1, <$x>::MIN.into(), <$x>::MAX.into()), extreme(1, <$y>::MIN.into(), <$y>::MAX.into()))]
            fn $name(xs: &[$x], ys: &[$y]) -> i32 {
                let mut total = 0i32;
                for (&x, &y) in foreach(xs.iter().zip(ys)) {
                    total = total.wrapping_add(x as i32 * y as i32);
                }
                total
            }
        );
    )*};
}

dot_products! {
    signed_bytes: i8, i8;
    unsigned_bytes: u8, u8;
    mixed_bytes: i8, u8;
}

agree!(
    #[given(extreme(4, 0, 255), extreme(4, 0, 255))]
    fn a_blend(top: &[u8], out: &mut [u8]) {
        for i in foreach(0..out.len() / 4) {
            let alpha = top[4 * i + 3] as u32;
            for c in 0..4 {
                let sum = top[4 * i + c] as u32 * alpha + out[4 * i + c] as u32 * (255 - alpha);
                out[4 * i + c] = ((sum + 127) / 255) as u8;
            }
        }
    }

    /// These sums pass 16 bits, and so cannot be shifted in halves.
    #[given(extreme(4, 0, 255), extreme(4, 0, 255))]
    fn a_sum_that_is_no_blend(top: &[u8], out: &mut [u8]) {
        for i in foreach(0..out.len() / 4) {
            let (alpha, other) = (top[4 * i + 3] as u32, top[4 * i] as u32);
            for c in 0..4 {
                let sum = top[4 * i + c] as u32 * alpha + out[4 * i + c] as u32 * (255 - other);
                out[4 * i + c] = (sum >> 9) as u8;
            }
        }
    }

    #[given(numbers(0..1 << 32), [3, 255, 0, 90])]
    fn channels_by_shifts(pixels: &mut [u32], gains: [u8; 4]) {
        for pixel in foreach(pixels) {
            let channel = |c: usize| {
                let lifted = ((*pixel >> (8 * c) & 255) * gains[c] as u32) >> 6;
                (lifted.wrapping_sub(9) & 511).min(255) << (8 * c)
            };
            *pixel = channel(0) | channel(1) | channel(2) | channel(3);
        }
    }

    #[given(extreme(1, -32768, 32767), [-32768, -32768, 32767], blank(1))]
    fn a_filter(xs: &[i16], taps: [i16; 3], out: &mut [i32]) {
        for i in foreach(2..xs.len()) {
            let term = |k: usize| xs[i - k] as i32 * taps[k] as i32;
            out[i] = term(0).wrapping_add(term(1)).wrapping_add(term(2)).wrapping_add(i as i32);
        }
    }

    #[given(extreme(3, 0, 255), extreme(5, -32768, 32767), blank(1))]
    fn all_fields_of_odd_elements(rgb: &[u8], five: &[i16], out: &mut [u8]) {
        for i in foreach(0..out.len()) {
            let some = (0..5).fold(0, |bits, k| bits ^ (five[5 * i + k] >> k) as u8);
            out[i] = rgb[3 * i] ^ rgb[3 * i + 1] >> 1 ^ rgb[3 * i + 2] >> 2 ^ some;
        }
    }

    #[given(extreme(1, 0, 255), 4, blank(1))]
    fn a_window_that_slides(xs: &[u8], steps: usize, out: &mut [u32]) {
        for i in foreach(0..xs.len()) {
            let mut row = [xs[i] as u32; 40];
            for last in (steps..39).rev() {
                for j in 0..last - steps {
                    row[j] = (row[j] * 3 + row[j + 1] + j as u32) % 1024;
                }
                // This store is to what the next step loads.
                for j in 0..last {
                    row[j + 1] ^= row[j] >> 1;
                }
            }
            out[i] = row[0] + row[7];
        }
    }
);
