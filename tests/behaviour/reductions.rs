//! Variables that only cross iterations one way: reductions, last values and arg-min.

use spmd::vector::Vec2;

use crate::harness::*;

fn full_bytes() -> Buffer<u8> {
    let count = if len() == 1000 { 70_001 } else { len() };
    (0..count).map(|_| u8::MAX).collect()
}

/// Few enough values that ties are common, with those that comparisons treat specially.
fn tricky_floats() -> Buffer<f32> {
    let values = [f32::NAN, 0.0, -0.0, 0.0, -0.0, 1.0, 2.0, f32::INFINITY];
    let sign = if fastrand::bool() { 1.0 } else { -1.0 };
    each(|_| sign * values[fastrand::usize(..values.len())])
}

fn least_past_u16() -> Buffer<u8> {
    let count = if len() == 1 { 70_000 } else { 0 };
    (0..count).map(|i| if i > 66_000 { 8 } else { 9 }).collect()
}

agree!(
    #[given(numbers(-99..99))]
    fn sums_in_each_spelling(xs: &[i32]) -> (i32, i64, u8, f32, f64) {
        let (mut a, mut b, mut c, mut d, mut e) = (5, -7, 200u8, 0.5, 1.0);
        for i in foreach(0..xs.len()) {
            a += xs[i];
            b -= xs[i] as i64;
            c = c.wrapping_add(xs[i] as u8);
            d = xs[i] as f32 + d + 1.0;
            e = (xs[i] as f64).mul_add(3.0, e);
        }
        (a, b, c, d, e)
    }

    #[given(each(|_| -0.0))]
    fn a_sum_of_negative_zeros_is_negative(xs: &[f32]) -> (f32, f32) {
        let (mut added, mut untouched) = (-0.0, -0.0);
        for i in foreach(0..xs.len()) {
            added += xs[i];
            if xs[i] > 0.0 {
                untouched += xs[i];
            }
        }
        (added, untouched)
    }

    #[given(numbers(0..50))]
    fn products(xs: &[u32]) -> (u32, u8, f64) {
        let (mut wide, mut narrow, mut float) = (3u32, 5u8, 1.5);
        for i in foreach(0..xs.len()) {
            wide = wide.wrapping_mul(xs[i] | 1);
            narrow = (xs[i] as u8 | 1).wrapping_mul(narrow);
            float *= if xs[i] < 25 { 0.5 } else { -2.0 };
        }
        (wide, narrow, float)
    }

    #[given(numbers(0..64))]
    fn bits_and_truths(xs: &[u32]) -> (u64, u64, u16, bool, bool, bool) {
        let (mut seen, mut unseen, mut mixed) = (0, u64::MAX - 1, 9);
        let (mut any, mut all, mut parity) = (false, true, true);
        for i in foreach(0..xs.len()) {
            seen |= 1 << xs[i];
            unseen &= !(1 << xs[i]);
            mixed ^= xs[i] as u16 * 999;
            any = any || xs[i] == 7;
            all &= xs[i] != 8;
            parity ^= xs[i] > 30;
        }
        (seen, unseen, mixed, any, all, parity)
    }

    #[given(numbers(-30_000..30_000))]
    fn least_and_greatest_integers(xs: &[i16]) -> (i16, u16, i64, u8) {
        let (mut a, mut b, mut c, mut d) = (20_000, 5, i64::MIN, 250);
        for i in foreach(0..xs.len()) {
            a = a.min(xs[i]);
            b = (xs[i] as u16).max(b);
            if xs[i] as i64 > c {
                c = xs[i] as i64;
            }
            d = if d < xs[i] as u8 { d } else { xs[i] as u8 };
        }
        (a, b, c, d)
    }

    /// Adding zero hides the sign of a zero, which `min` and `max` leave open.
    #[given(tricky_floats())]
    fn min_and_max_skip_nan(xs: &[f32]) -> (f32, f32) {
        let (mut least, mut greatest) = (f32::NAN, f32::NEG_INFINITY);
        for i in foreach(0..xs.len()) {
            least = least.min(xs[i]);
            greatest = xs[i].max(greatest);
        }
        (least + 0.0, greatest + 0.0)
    }

    #[given(tricky_floats(), [5.0, -5.0, f32::NAN, -0.0][number::<usize>(0..4)])]
    fn a_comparison_keeps_the_first_or_last_zero(xs: &[f32], start: f32) -> (f32, f32) {
        let (mut first, mut last) = (start, start);
        for i in foreach(0..xs.len()) {
            if xs[i] < first {
                first = xs[i];
            }
            if xs[i] >= last {
                last = xs[i];
            }
        }
        (first, last)
    }

    #[given(numbers(0..9))]
    fn under_conditions_in_inner_loops_and_through_helpers(xs: &[u32]) -> (u32, u32) {
        let mut totals = (1, 2);
        for i in foreach(0..xs.len()) {
            for k in 0..xs[i] {
                if k == 6 {
                    break;
                }
                totals.0 += k;
            }
            if xs[i] == 3 {
                continue;
            }
            add_to(&mut totals.1, xs[i]);
        }
        totals
    }

    #[given(numbers(0..99))]
    fn on_fields_through_operators(xs: &[f32]) -> (Vec2, Vec2) {
        let (mut sum, mut least) = (Vec2::ONE, Vec2::splat(50.0));
        for &x in foreach(xs) {
            sum += Vec2::new(x, 1.0);
            least = least.min(Vec2::new(x + 1.0, 99.0 - x));
        }
        (sum, least)
    }

    #[given(numbers(0..9))]
    fn in_an_option_and_up_to_an_overflow(xs: &[u8]) -> Option<(Option<u8>, u8)> {
        let (mut least, mut sum) = (None, 0u8);
        for &x in foreach(xs) {
            least = Some(least.map_or(x, |least: u8| least.min(x)));
            sum = sum.checked_add(x)?;
        }
        Some((least, sum))
    }

    #[given(len(), numbers(0..9), filled(3))]
    #[allow(clippy::needless_range_loop)]
    fn one_sum_for_each_row(n: usize, xs: &[f32], sums: &mut [f32]) {
        for row in 0..3 {
            for i in foreach(0..n) {
                sums[row] += xs[i] * row as f32;
            }
        }
    }

    #[given(numbers(0..40))]
    fn the_latest_assignment_wins(xs: &[u8]) -> (bool, usize, f32, u8) {
        let (mut found, mut at, mut either, mut last) = (false, usize::MAX, -1.0, 99);
        for i in foreach(0..xs.len()) {
            if xs[i] == 0 {
                (found, at) = (true, i);
            }
            if xs[i] < 3 {
                either = i as f32;
            } else if xs[i] > 37 {
                either = -0.0;
            }
            last = xs[i];
        }
        (found, at, either, last)
    }

    #[given(numbers(0..9))]
    fn the_latest_assignment_in_an_inner_loop_wins(xs: &[u32]) -> (usize, u32) {
        let mut latest = (0, 0);
        for i in foreach(0..xs.len()) {
            for k in 4..xs[i] {
                latest = (i, k);
            }
        }
        latest
    }

    #[given(numbers(0..30))]
    fn a_sum_that_some_iterations_reset(xs: &[u32]) -> u32 {
        let mut sum = 1000;
        for i in foreach(0..xs.len()) {
            if xs[i] == 0 {
                sum = i as u32;
            } else {
                sum += xs[i];
            }
        }
        sum
    }

    #[given(numbers(0..6))]
    fn arg_min_and_arg_max_break_ties_in_order(xs: &[i32]) -> (usize, usize, usize, usize) {
        let (mut a, mut b, mut c, mut d) = ((3, 9999), (3, 9999), (3, 9999), (3, 9999));
        for i in foreach(0..xs.len()) {
            if xs[i] < a.0 {
                a = (xs[i], i);
            }
            if xs[i] <= b.0 {
                b = (xs[i], i);
            }
            if c.0 < xs[i] {
                c = (xs[i], i);
            }
            if xs[i] >= d.0 {
                d = (xs[i], i);
            }
        }
        (a.1, b.1, c.1, d.1)
    }

    #[given(tricky_floats(), [f32::INFINITY, f32::NEG_INFINITY, f32::NAN, 0.0][number::<usize>(0..4)])]
    fn arg_min_among_nans_and_zeros(xs: &[f32], start: f32) -> ((f32, i32), (f32, i32)) {
        let (mut first, mut last) = ((start, -1), (start, -1));
        for i in foreach(0..xs.len()) {
            if xs[i] < first.0 {
                first = (xs[i], i as i32);
            }
            if xs[i] >= last.0 {
                last = (xs[i], i as i32);
            }
        }
        (first, last)
    }

    #[given(len() / 5, numbers(0..20))]
    fn arg_min_over_a_grid_under_a_condition(columns: usize, xs: &[f64]) -> (f64, (usize, usize)) {
        let (mut best, mut at) = (f64::MAX, (9, 9));
        for (y, x) in foreach((0..5, 0..columns)) {
            let d = xs[y * columns + x];
            if x != y && d < best {
                best = d;
                at = (y, x);
            }
        }
        (best, at)
    }

    #[given(numbers(0..20))]
    fn arg_min_in_an_inner_loop(xs: &[u32]) -> (u32, usize, u32) {
        let (mut best, mut at, mut step) = (u32::MAX, 0, 0);
        for i in foreach(0..xs.len()) {
            for k in 0..xs[i] % 5 {
                let cost = (xs[i] * 7 + k * 3) % 13;
                if cost < best {
                    (best, at, step) = (cost, i, k);
                }
            }
        }
        (best, at, step)
    }

    /// Lanes keep these in 16 and 32 bits, and every iteration adds the most that it can.
    #[given(full_bytes())]
    fn tallies_past_their_narrow_types(xs: &[u8]) -> (usize, u32, u64) {
        let (mut count, mut steps, mut sum) = (u32::MAX as usize / 2, 0, 0);
        for &x in foreach(xs) {
            if x > 7 {
                count += 1;
                steps += 15;
            }
            sum += (x as u64) << 12;
        }
        (count, steps, sum)
    }

    /// The position of the least is far past what the narrow type of the values can count.
    #[given(least_past_u16())]
    fn arg_min_of_many_bytes(xs: &[u8]) -> usize {
        let (mut best, mut at) = (u8::MAX, 0);
        for i in foreach(0..xs.len()) {
            if xs[i] < best {
                (best, at) = (xs[i], i);
            }
        }
        at
    }
);

#[spmd::function]
fn add_to(total: &mut u32, amount: u32) {
    *total += amount;
}
