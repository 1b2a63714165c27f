//! `foreach` over ranges and tuples of ranges visits each point once, and no other.

use crate::harness::*;

agree!(
    #[given(numbers(-99..99), blank(1))]
    fn whole_slice(xs: &[i32], out: &mut [i32]) {
        for i in foreach(0..xs.len()) {
            out[i] += xs[i] * 3;
        }
    }

    #[given(number(0..20), len().saturating_sub(number(0..20)), blank(1))]
    fn part_that_may_be_empty_or_backwards(start: usize, end: usize, out: &mut [u16]) {
        for i in foreach(start..end) {
            out[i] += i as u16;
        }
    }

    #[given(len() as i32 / 2, filled(len() + 1))]
    fn inclusive_through_zero(reach: i32, out: &mut [i32]) {
        for k in foreach(-reach..=reach) {
            out[(k + reach) as usize] += k;
        }
    }

    #[given(number(0..256), filled(256))]
    fn up_to_the_greatest_u8(start: u8, out: &mut [u32]) {
        for k in foreach(start..=u8::MAX) {
            out[k as usize] += k as u32;
        }
    }

    #[given(filled(256))]
    fn every_i8(out: &mut [i8]) -> u32 {
        let mut visits = 0;
        for k in foreach(i8::MIN..=i8::MAX) {
            out[k as u8 as usize] = k;
            visits += 1;
        }
        visits
    }

    #[given(number(-128..0), number(0..128))]
    fn longer_than_the_greatest_i8(start: i8, end: i8) -> (i32, u32) {
        let (mut sum, mut visits) = (0, 0);
        for k in foreach(start..end) {
            sum += k as i32;
            visits += 1;
        }
        (sum, visits)
    }

    #[given(blank(1))]
    fn at_the_top_of_u64(out: &mut [u64]) {
        for k in foreach(u64::MAX - out.len() as u64..u64::MAX) {
            out[(u64::MAX - 1 - k) as usize] = k;
        }
    }

    #[given(len() % 7, len() / 3, blank(2))]
    fn grid(rows: usize, columns: usize, out: &mut [u32]) {
        for (y, x) in foreach((0..rows, 0..columns)) {
            out[y * columns + x] += (y * 1000 + x) as u32;
        }
    }

    #[given(len() as i32, blank(6))]
    fn grid_of_mixed_types_and_origins(rows: i32, out: &mut [i32]) {
        for (y, x) in foreach((-1..rows - 1, 250u8..255)) {
            out[(y + 1) as usize * 6 + (x - 250) as usize] += y * x as i32;
        }
    }

    #[given(number(0..4), number(0..4), len(), blank(9))]
    fn volume(depth: usize, rows: usize, columns: usize, out: &mut [u32]) {
        for (z, y, x) in foreach((0..depth, 0..rows, 0..columns)) {
            out[(z * rows + y) * columns + x] += (z * 100_000 + y * 10_000 + x) as u32;
        }
    }

    #[given(len(), numbers(0..9), blank(3))]
    fn inside_a_plain_loop_and_one_after_another(n: usize, xs: &[f32], out: &mut [f32]) {
        for row in 0..3 {
            for i in foreach(0..n) {
                out[row * n + i] = xs[i] + row as f32;
            }
        }
        for i in foreach(0..n) {
            out[i] += out[3 * n - 1 - i];
        }
    }

    #[given(numbers(0..9), blank(1))]
    fn inside_another_it_is_a_plain_loop(counts: &[u32], out: &mut [u32]) {
        for i in foreach(0..counts.len()) {
            let mut state = 1;
            for k in foreach(0..counts[i]) {
                state = state * 5 + k;
            }
            out[i] = state;
        }
    }
);
