//! `launch`: its results are those of the plain loop, however many threads there are.

mod atomics;
#[cfg(feature = "rayon")]
mod pool;

use crate::harness::*;

agree!(
    #[given(numbers(-99..99), blank(1))]
    fn one_dimension(xs: &[i32], out: &mut [i32]) {
        for i in launch(0..xs.len()) {
            out[i] = xs[i] * 3;
        }
    }

    #[given(len() / 7, blank(1))]
    fn rows_of_gangs(height: usize, out: &mut [u32]) {
        let width = out.len() / height.max(1);
        for y in launch(0..height) {
            for x in foreach(0..width) {
                out[y * width + x] += (y * 1000 + x) as u32;
            }
        }
    }

    #[given(len() % 5, len() / 5, blank(1))]
    fn two_dimensions(height: usize, width: usize, out: &mut [u32]) {
        for (y, x) in launch((0..height, 0..width)) {
            out[y * width + x] += (y * 1000 + x) as u32;
        }
    }

    #[given(len() as u32 % 4, len() as u32 % 3 + 1, len() as u32 / 9, blank(1))]
    fn three_dimensions(depth: u32, height: u32, width: u32, out: &mut [u32]) {
        for (z, y, x) in launch((0..depth, 0..height, 0..width)) {
            out[((z * height + y) * width + x) as usize] += z << 20 | y << 10 | x;
        }
    }

    #[given(numbers(-99..99), blank(1), number(1..40))]
    fn ragged_chunks(xs: &[f32], out: &mut [f32], size: usize) {
        for (k, (from, to)) in launch(xs.chunks(size).zip(out.chunks_mut(size)).enumerate()) {
            for (x, y) in foreach(from.iter().zip(to)) {
                *y += x * k as f32;
            }
        }
    }

    #[given(numbers(-99..99), blank(3))]
    fn stepped_ranges_and_windows(xs: &[i32], out: &mut [i32]) {
        for i in launch((1..=out.len()).rev().step_by(3)) {
            out[i - 1] = i as i32;
        }
        for (pair, sum) in launch(xs.windows(2).zip(out.iter_mut())) {
            *sum += pair[0] + pair[1];
        }
    }

    #[given(len() % 23, len() / 22, blank(1))]
    fn ragged_tiles(height: usize, width: usize, out: &mut [u32]) {
        for (row, column) in launch((0..height.div_ceil(4), 0..width.div_ceil(8))) {
            let (top, left) = (row * 4, column * 8);
            for (y, x) in foreach((top..height.min(top + 4), left..width.min(left + 8))) {
                out[y * width + x] += (y * 1000 + x) as u32;
            }
        }
    }

    #[given(numbers(-9..9))]
    fn reductions_across_tasks(xs: &[i32]) -> (i64, f32, bool, usize) {
        let (mut total, mut least, mut found, mut last) = (5, 3.0f32, false, 0);
        for (k, chunk) in launch(xs.chunks(19).enumerate()) {
            for &x in foreach(chunk) {
                total += x as i64;
                least = least.min(x as f32);
                found |= x == 8;
                if x == 0 {
                    last = k;
                }
            }
        }
        (total, least, found, last)
    }

    #[given(numbers(-9..9))]
    fn extrema_keep_the_order_of_ties(xs: &[f32]) -> (f32, usize, i32, usize) {
        let (mut least, mut first, mut most, mut last) = (f32::INFINITY, 0, -5, 0);
        for task in launch(0..xs.len().div_ceil(13)) {
            for i in foreach(task * 13..xs.len().min(task * 13 + 13)) {
                if xs[i] < least {
                    (least, first) = (xs[i], i);
                }
                if xs[i] as i32 >= most {
                    (most, last) = (xs[i] as i32, i);
                }
            }
        }
        (least, first, most, last)
    }

    #[given(numbers(-99..99), Box::new((3, 0)))]
    fn a_place_behind_a_reference_is_reduced(xs: &[i32], out: &mut (i32, usize)) {
        for (i, &x) in launch(xs.iter().enumerate()) {
            out.0 += x;
            out.1 = i;
        }
    }

    #[given(numbers(0..99), blank(1))]
    fn nested_loops_run_in_order(xs: &[u32], out: &mut [u32]) {
        for (row, sums) in launch(xs.chunks(30).zip(out.chunks_mut(30))) {
            for (part, sums) in launch(row.chunks(7).zip(sums.chunks_mut(7))) {
                for (&x, sum) in foreach(part.iter().zip(sums)) {
                    let mut digits = [x, x + 1, x + 2];
                    for digit in launch(digits.iter_mut()) {
                        *digit %= 10;
                    }
                    *sum = digits[x as usize % 3];
                }
            }
        }
    }

    /// The rows overlap, which only shows at run time.
    #[given(len(), 200, filled(256))]
    fn an_index_that_wraps_onto_itself(columns: usize, w: u8, out: &mut [u32]) {
        for y in launch(0..3u8) {
            for x in foreach(0..columns.min(w as usize) as u8) {
                let at = y.wrapping_mul(w).wrapping_add(x) as usize;
                out[at] = out[at] * 7 + y as u32;
            }
        }
    }

    #[given(len() / 10, number(0..12), blank(2))]
    fn rows_that_may_overlap(height: usize, pitch: usize, out: &mut [u32]) {
        for y in launch(0..height) {
            for x in foreach(0..8) {
                out[y * pitch + x] = out[y * pitch + x].wrapping_mul(7).wrapping_add(y as u32);
            }
        }
    }
);

panic_alike!(
    #[given(planted(numbers(0..9), 12), filled(9), blank(1))]
    fn a_task_panics_at_its_own_line(keys: &[usize], table: &[u32], out: &mut [u32]) {
        for (keys, out) in launch(keys.chunks(20).zip(out.chunks_mut(20))) {
            for i in foreach(0..keys.len()) {
                out[i] = table[keys[i]];
            }
        }
    }
);
