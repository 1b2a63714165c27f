//! Parameters, results, tuples, and the `Uniform` and `Varying` aliases.

use crate::harness::*;

agree!(
    /// There are more of each kind than the calling convention has registers for.
    #[given(-3, 250, -300, 60_000, -5, u32::MAX, i64::MIN, u64::MAX, -9, len(), true, 0.5, -0.0)]
    #[allow(clippy::too_many_arguments, clippy::type_complexity)]
    fn every_scalar_goes_in_and_comes_out(
        a: i8,
        b: u8,
        c: i16,
        d: u16,
        e: i32,
        f: u32,
        g: i64,
        h: u64,
        i: isize,
        j: usize,
        k: bool,
        l: f32,
        m: f64,
    ) -> ((f64, f32, bool), (usize, isize, u64, i64), (u32, i32, u16, i16, u8, i8), i64) {
        let widened = a as i64 + b as i64 + c as i64 + d as i64 + k as i64;
        ((m, l, !k), (j, i, h, g), (f, e, d, c, b, a), widened)
    }

    #[given((number(0..9), (2.5, len() % 2 == 1)), numbers(0..9), blank(1))]
    fn tuple_parameter(settings: (u8, (f32, bool)), xs: &[f32], out: &mut [f32]) {
        let (offset, (scale, negate)) = settings;
        for i in foreach(0..xs.len()) {
            let y = xs[i] * scale + offset as f32;
            out[i] = if negate { -y } else { y };
        }
    }

    #[given(numbers(-9..9), Box::new(3), Box::new(100), Box::new(false))]
    fn references_to_scalars(xs: &[i32], scale: &i32, total: &mut i64, seen: &mut bool) {
        for i in foreach(0..xs.len()) {
            *total += (xs[i] * *scale) as i64;
            if xs[i] == 8 {
                *seen = true;
            }
        }
    }

    #[given(numbers(-9..9), Box::new((1, 5)))]
    fn reference_to_a_tuple(xs: &[i32], totals: &mut (i32, u64)) {
        for i in foreach(0..xs.len()) {
            totals.0 += xs[i];
            totals.1 += (xs[i] > 0) as u64;
        }
    }

    #[given(each(|_| (number(0..9), number(0..9), number(0..9))))]
    fn slice_of_tuples_that_rustc_reorders(items: &mut [(u8, u32, u8)]) {
        for i in foreach(0..items.len()) {
            let (a, b, c) = items[i];
            if a > 2 {
                items[i] = (c, b * 1000, a);
            } else {
                items[i].2 = 200;
            }
        }
    }

    #[given(each(|_| fastrand::bool()), each(|_| fastrand::bool()))]
    fn slices_of_bools(flags: &[bool], out: &mut [bool]) {
        for i in foreach(0..flags.len()) {
            if i % 3 != 1 {
                out[i] ^= flags[i];
            }
        }
    }

    #[given(numbers(-9..9), numbers(-9..9), blank(1))]
    fn tuples_pass_through_branches_and_helpers(xs: &[i32], ys: &[i32], out: &mut [i32]) {
        for i in foreach(0..xs.len()) {
            let mut state = ((xs[i], ys[i]), false);
            if xs[i] != 0 {
                state = in_order(state.0);
            } else {
                state.0.1 = 7;
            }
            let ((low, high), swapped) = state;
            out[i] = low * 1000 + high * 10 + swapped as i32;
        }
    }

    #[given(numbers(-9..9), 3.0, blank(1))]
    fn uniform_and_varying_may_be_stated(
        xs: &[f32],
        gain: Uniform<f32>,
        out: &mut [f32],
    ) -> Uniform<f32> {
        for i in foreach(0..xs.len()) {
            let twice: Uniform<f32> = gain * 2.0;
            let mut own: Varying<f32> = gain;
            if xs[i] > 0.0 {
                own = scaled(xs[i], twice);
            }
            out[i] = own;
        }
        gain
    }

    #[given(numbers(0..9), blank(1))]
    fn untyped_literals_are_i32_and_f64(xs: &[u8], out: &mut [f64]) {
        for i in foreach(0..xs.len()) {
            let (bit, tenth) = (1 << (xs[i] + 23), 0.1);
            out[i] = bit as f64 + (tenth * 3.0) as f32 as f64;
        }
    }
);

#[spmd::function]
fn in_order(pair: (i32, i32)) -> ((i32, i32), bool) {
    if pair.0 > pair.1 { ((pair.1, pair.0), true) } else { (pair, false) }
}

#[spmd::function]
fn scaled(x: Varying<f32>, gain: Uniform<f32>) -> Varying<f32> {
    x * gain
}
