//! Each pattern of addresses that the compiler has a memory operation for, with and without masks.

use crate::harness::*;

/// Exactly as many elements as an access with this stride and this last offset reaches.
fn reached<T: Number>(stride: usize, offset: usize) -> Buffer<T> {
    let count = len().checked_sub(1).map_or(0, |last| last * stride + offset + 1);
    (0..count).map(|_| number(0..100)).collect()
}

macro_rules! strides {
    ($($name:ident: $t:ty, $stride:literal;)*) => {$(
        agree!(
            #[given(numbers(0..3), reached($stride, 1), reached($stride, 0), reached($stride, 1))]
            fn $name(flags: &[u8], from: &[$t], sparse: &mut [$t], pairs: &mut [$t]) {
                for i in foreach(0..flags.len()) {
                    let at = i * $stride;
                    sparse[at] = from[at + 1];
                    if flags[i] != 0 {
                        (pairs[at + 1], pairs[at]) = (from[at], sparse[at] + pairs[at + 1]);
                    }
                }
            }
        );
    )*};
}

strides! {
    bytes_by_twos: u8, 2;
    bytes_by_threes: u8, 3;
    bytes_by_eights: u8, 8;
    halves_by_fours: i16, 4;
    halves_by_sevens: u16, 7;
    floats_by_twos: f32, 2;
    words_by_fives: u32, 5;
    words_by_nines: i32, 9;
    doubles_by_threes: f64, 3;
}

macro_rules! reversals {
    ($($name:ident: $t:ty;)*) => {$(
        agree!(
            #[given(numbers(0..9), reached(2, 0), blank(1))]
            fn $name(xs: &[$t], spaced: &[$t], out: &mut [$t]) {
                for i in foreach(0..xs.len()) {
                    let back = xs.len() - 1 - i;
                    if xs[i] > xs[back] {
                        out[back] += xs[i] + spaced[2 * back];
                    }
                }
            }
        );
    )*};
}

reversals! {
    bytes_backwards: u8;
    floats_backwards: f32;
    longs_backwards: i64;
}

/// Indices from `0..count`, with the last of them somewhere.
fn up_to(count: i64) -> Buffer<u32> {
    planted(numbers(0..count), count as u32 - 1)
}

fn table<T: Number>(count: usize) -> Buffer<T> {
    (0..count).map(|_| number(-100..100)).collect()
}

#[spmd::data]
const SMALL: [i32; 13] = [3, -1, 4, 1, -5, 9, 2, 6, 127, -128, 5, 8, 0];

#[spmd::data]
static WIDE: [f32; 20] = [
    0.5, -1.0, 2.0, 1e9, -0.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5,
    7.5, 8.5,
];

agree!(
    #[given(up_to(30), table(30), table(30), table(30), blank(1))]
    fn gathers_of_each_size(at: &[u32], a: &[i8], b: &[u16], c: &[f64], out: &mut [f64]) {
        for i in foreach(0..at.len()) {
            let k = at[i] as usize;
            out[i] = a[k] as f64 * 1e9 + b[k] as f64 * 1e3 + c[k];
        }
    }

    #[given(up_to(30), table(32), table(31), blank(1))]
    fn gathers_of_neighbours(at: &[u32], floats: &[f32], bytes: &[u8], out: &mut [f32]) {
        for i in foreach(0..at.len()) {
            let k = at[i] as usize;
            let mut sum = floats[k] - floats[k + 1] * 3.0 + floats[k + 2] * 7.0;
            if k != 4 {
                sum += bytes[k] as f32 - bytes[k + 1] as f32 * 5.0;
            }
            out[i] = sum;
        }
    }

    /// The second read is there in some lanes only, so the two cannot be one wider read.
    #[given(up_to(30), table(30), blank(1))]
    fn a_neighbour_behind_a_guard(at: &[u32], xs: &[i32], out: &mut [i32]) {
        for i in foreach(0..at.len()) {
            let k = at[i] as usize;
            out[i] = xs[k] * 1000 + if k + 1 < xs.len() { xs[k + 1] } else { 0 };
        }
    }

    #[given(up_to(30), table(31), blank(1))]
    fn a_store_between_neighbouring_gathers(at: &[u32], xs: &mut [i32], out: &mut [i32]) {
        for i in foreach(0..at.len()) {
            let k = at[i] as usize;
            let first = xs[k];
            xs[k + 1] = i as i32;
            out[i] = first * 1000 + xs[k + 1];
        }
    }

    #[given(numbers(0..25), blank(1))]
    fn constant_tables(at: &[usize], out: &mut [f32]) {
        for i in foreach(0..at.len()) {
            out[i] = SMALL[at[i] % 13] as f32;
            if at[i] < WIDE.len() {
                out[i] *= WIDE[at[i]];
            }
        }
    }

    #[given(numbers(0..256), numbers(0..256), numbers(0..256))]
    fn bytes_that_the_source_widens(alphas: &[u8], over: &[u8], under: &mut [u8]) {
        for i in foreach(0..alphas.len()) {
            let (alpha, a, b) = (alphas[i] as u32, over[i] as u32, under[i] as u32);
            let blended = (a * alpha + b * (255 - alpha) + 127) / 255;
            let contrast = (a as i32 - b as i32) * 130 / 64;
            under[i] = (blended as i32 + contrast).clamp(0, 255) as u8;
        }
    }

    #[given(number(0..11), len().min(70), table(10 * 70), filled(10 * 70))]
    fn a_divergent_loop_over_a_grid(rows: usize, columns: usize, xs: &[i32], out: &mut [i32]) {
        for (y, x) in foreach((0..rows, 0..columns)) {
            let (mut left, mut steps) = (xs[y * columns + x] + xs[y], 0);
            while left > x as i32 {
                (left, steps) = (left - 7, steps + 1);
            }
            out[y * columns + x] += steps * 1000 + left;
        }
    }

    #[given(numbers(0..9), numbers(0..100))]
    fn fields_on_both_sides_of_an_indexed_array(counts: &[usize], xs: &[u32]) -> u32 {
        let mut total = 0;
        for i in foreach(0..counts.len()) {
            let mut stack = (7, [1u32; 9], 0, [2u8; 3]);
            for k in 0..counts[i] {
                stack.1[stack.2] += xs[i] + stack.0;
                stack.3[k % 3] ^= stack.1[0] as u8;
                (stack.0, stack.2) = (stack.0 + stack.1[8], stack.2 + (xs[i] >> k & 1) as usize);
            }
            total ^= (stack.0 * stack.1[stack.2] + stack.3[2] as u32) << (i % 13);
        }
        total
    }

    #[given(len().min(50), table(4 * 50), table(4 * 50), table(2 * 50))]
    fn parts_of_words(count: usize, over: &[u8], pixels: &mut [u8], frames: &mut [i16]) {
        for i in foreach(0..count) {
            let alpha = over[4 * i + 3] as u32;
            for c in [2, 0, 3, 1] {
                let sum = over[4 * i + c] as u32 * alpha + pixels[4 * i + c] as u32;
                pixels[4 * i + c] = (sum >> c) as u8;
            }
            if alpha % 3 != 1 {
                let (left, right) = (frames[2 * i], frames[2 * i + 1]);
                frames[2 * i + 1] = (left as i32 * 3 / 4) as i16;
                frames[2 * i] = right.saturating_sub(left);
            }
        }
    }
);
