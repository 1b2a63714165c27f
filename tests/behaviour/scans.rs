//! Accumulators that the loop also reads: scans, and the compactions that they index.

use crate::harness::*;

fn csv() -> Buffer<u8> {
    each(|_| b"abcde,,\"\n"[fastrand::usize(..9)])
}

agree!(
    #[given(numbers(-99..99), blank(1), blank(1))]
    fn exclusive_and_inclusive(xs: &[i32], before: &mut [i32], after: &mut [i32]) -> i32 {
        let mut total = 10;
        for i in foreach(0..xs.len()) {
            before[i] = total;
            total += xs[i];
            after[i] = total;
        }
        total
    }

    #[given(numbers(-99..99))]
    fn floats_in_place(xs: &mut [f32]) {
        let mut total = 0.0;
        for i in foreach(0..xs.len()) {
            total -= xs[i];
            xs[i] = total;
        }
    }

    #[given(numbers(0..250), blank(1))]
    fn other_operations(xs: &[u8], out: &mut [u64]) {
        let (mut greatest, mut mixed, mut product) = (3u8, 1u8, 1u16);
        for i in foreach(0..xs.len()) {
            greatest = greatest.max(xs[i]);
            mixed ^= xs[i];
            product = product.wrapping_mul(xs[i] as u16 | 1);
            out[i] = (product as u64) << 16 | (mixed as u64) << 8 | greatest as u64;
        }
    }

    #[given(numbers(0..6), blank(1))]
    fn under_a_condition_and_in_an_inner_loop(xs: &[u32], out: &mut [u64]) -> u64 {
        let mut total = 0;
        for i in foreach(0..xs.len()) {
            if xs[i] > 1 {
                out[i] = total;
                for k in 0..xs[i] {
                    total += k as u64;
                }
            }
        }
        total
    }

    #[given(numbers(0..12), blank(1))]
    fn segments_start_again(xs: &[i32], out: &mut [i32]) {
        let mut run = 5;
        for i in foreach(0..xs.len()) {
            if xs[i] == 0 {
                run = 0;
            }
            run += xs[i];
            out[i] = run;
        }
    }

    #[given(numbers(-20..3), blank(1))]
    fn the_latest_value_fills_the_gaps(xs: &[f32], out: &mut [f32]) {
        let mut latest = -1.0;
        for i in foreach(0..xs.len()) {
            if xs[i] >= 0.0 {
                latest = xs[i];
            }
            out[i] = latest;
        }
    }

    #[given(numbers(-9..9), blank(1))]
    fn one_scan_feeds_another_and_an_arg_max(xs: &[i64], out: &mut [i64]) -> (i64, usize) {
        let (mut speed, mut position, mut fastest, mut at) = (0, 0, 0, 0);
        for i in foreach(0..xs.len()) {
            speed += xs[i];
            position += speed;
            out[i] = position;
            if speed > fastest {
                (fastest, at) = (speed, i);
            }
        }
        (fastest, at)
    }

    #[given(len() / 3, numbers(0..9), blank(1))]
    fn over_a_grid(columns: usize, xs: &[u16], out: &mut [u16]) {
        let mut total = 0;
        for (y, x) in foreach((0..3, 0..columns)) {
            total += xs[y * columns + x];
            out[y * columns + x] = total;
        }
    }

    #[given(numbers(0..9), number(-1..10), blank(1))]
    fn filter_that_keeps_none_some_or_all(xs: &[f32], least: f32, out: &mut [f32]) -> usize {
        let mut n = 0;
        for i in foreach(0..xs.len()) {
            if xs[i] >= least {
                out[n] = xs[i];
                n += 1;
            }
        }
        n
    }

    /// The outputs have room for what is kept and no more.
    #[given(len(), filled(len().div_ceil(3)), filled(len().div_ceil(3)), filled(len().div_ceil(3)))]
    fn several_outputs_of_several_sizes(
        count: usize,
        a: &mut [u8],
        b: &mut [i16],
        c: &mut [f64],
    ) -> u32 {
        let mut n = 0u32;
        for i in foreach(0..count) {
            if i % 3 == 0 {
                a[n as usize] = i as u8;
                b[n as usize] = -(i as i16);
                c[n as usize] = i as f64;
                n += 1;
            }
        }
        n
    }

    #[given(numbers(0..9))]
    fn in_place(xs: &mut [u32]) -> usize {
        let mut n = 0;
        for i in foreach(0..xs.len()) {
            if xs[i] > 1 {
                xs[n] = xs[i] * 10;
                n += 1;
            }
        }
        n
    }

    /// The stores run ahead of the loads, so later iterations read what earlier ones wrote.
    #[given(numbers(0..9), number(1..6))]
    fn in_place_from_ahead(xs: &mut [u32], start: usize) -> usize {
        let mut n = start;
        for i in foreach(0..xs.len().saturating_sub(start)) {
            xs[n] = xs[i] + 1;
            n += 1;
        }
        n
    }

    #[given(numbers(-9..9), blank(1))]
    fn partition_from_both_ends(xs: &[i32], out: &mut [i32]) -> (usize, usize) {
        let (mut low, mut high) = (0, xs.len());
        for i in foreach(0..xs.len()) {
            if xs[i] < 0 {
                out[low] = xs[i];
                low += 1;
            } else {
                high -= 1;
                out[high] = xs[i];
            }
        }
        (low, high)
    }

    #[given(numbers(0..9), blank(1))]
    fn store_always_and_count_sometimes(xs: &[u16], out: &mut [u16]) -> usize {
        let mut n = 0;
        for i in foreach(0..xs.len()) {
            out[n] = xs[i];
            n += (xs[i] > 4) as usize;
        }
        n
    }

    #[given(numbers(0..4), blank(3))]
    fn runs_expand(counts: &[u8], out: &mut [u32]) -> usize {
        let mut n = 0;
        for i in foreach(0..counts.len()) {
            for _ in 0..counts[i] {
                out[n] = i as u32;
                n += 1;
            }
        }
        n
    }

    #[given(numbers(0..2), each(|i| i as f32), blank(1))]
    fn a_count_indexes_loads(flags: &[u8], packed: &[f32], out: &mut [f32]) {
        let mut n = 0;
        for i in foreach(0..flags.len()) {
            if flags[i] == 1 {
                out[i] = packed[n];
                n += 1;
            }
        }
    }

    #[given(csv(), blank(1))]
    fn csv_commas_outside_quotes(text: &[u8], commas: &mut [u32]) -> (usize, u32, bool) {
        let (mut n, mut lines, mut quoted) = (0, 0, false);
        for i in foreach(0..text.len()) {
            if text[i] == b'"' {
                quoted = !quoted;
            } else if !quoted && text[i] == b',' {
                commas[n] = i as u32;
                n += 1;
            } else if !quoted && text[i] == b'\n' {
                lines += 1;
            }
        }
        (n, lines, quoted)
    }

    /// The value from ahead of a gang says nothing of the lanes after one that starts afresh.
    #[given(numbers(0..9), each(|_| fastrand::u8(..9) == 0), blank(1))]
    fn a_short_circuit_that_restarts(keys: &[u8], flags: &[bool], out: &mut [u8]) -> bool {
        let mut found = true;
        for i in foreach(0..keys.len()) {
            found = if keys[i] == 0 { false } else { found || flags[keys.len() - 1 - i] };
            out[i] = found as u8;
        }
        found
    }

    #[given(numbers(0..40), each(|_| fastrand::bool()), blank(1))]
    fn a_guarded_minimum_that_restarts(xs: &[u32], allowed: &[bool], out: &mut [u32]) {
        let mut least = 3;
        for i in foreach(0..xs.len()) {
            if xs[i] > 35 {
                least = 30;
            } else if xs[i] < least && allowed[xs.len() - 1 - i] {
                least = xs[i];
            }
            out[i] = least;
        }
    }

    /// Most of the indices are far outside the slice, and only its length keeps them from a load.
    #[given(each(|i| [0, number(0..20), 1 << 40, 1 << 33][i % 7 % 4]), numbers(0..2))]
    fn a_shrinking_slice_that_restarts(ks: &[u64], table: &[u8]) -> usize {
        let (mut rest, mut total) = (&table[..table.len() / 2], 0);
        for &k in foreach(ks) {
            let k = k as usize;
            if k == 0 {
                rest = table;
            } else if k < rest.len() && rest[k] > 0 {
                rest = &rest[..k];
            }
            total += rest.len();
        }
        total
    }
);

agree!(
    #[given(numbers(0..12), blank(1))]
    fn a_flag_is_set_and_cleared(text: &[u8], out: &mut [u8]) -> (bool, usize) {
        let (mut in_tag, mut n) = (false, 0);
        for &byte in foreach(text) {
            if byte == 1 {
                in_tag = true;
            } else if byte == 2 {
                in_tag = false;
            } else if !in_tag {
                out[n] = byte;
                n += 1;
            }
        }
        (in_tag, n)
    }
);
