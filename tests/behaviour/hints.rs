//! What changes the instructions but not the result: dot products, prefetches and streaming stores.

use crate::harness::*;

agree!(
    #[given(planted(numbers(-32768..32768), i16::MIN), planted(numbers(-32768..-32766), 1))]
    fn dot_products_of_words(xs: &[i16], ys: &[i16]) -> (i32, i32) {
        let (mut total, mut positive) = (7i32, 0i32);
        for (&x, &y) in foreach(xs.iter().zip(ys)) {
            total = total.wrapping_add(x as i32 * y as i32).wrapping_add(y as i32 * y as i32);
            if x > 0 {
                positive = positive.wrapping_add(x as i32 * 3);
            }
        }
        (total, positive)
    }

    #[given(numbers(0..256), numbers(-128..128))]
    fn dot_products_of_bytes(xs: &[u8], ys: &[i8]) -> (i32, i32, u32) {
        let (mut mixed, mut signed, mut unsigned) = (0, 0, 0);
        for i in foreach(0..xs.len()) {
            mixed += ys[i] as i32 * xs[i] as i32;
            signed += ys[i] as i32 * ys[i] as i32;
            unsigned += xs[i] as u32 * xs[i] as u32;
        }
        (mixed, signed, unsigned)
    }

    #[given(numbers(-99..99), blank(1))]
    fn products_that_are_also_seen(xs: &[i16], out: &mut [i32]) -> (i32, i32) {
        let (mut total, mut running) = (0, 0);
        for (&x, out) in foreach(xs.iter().zip(out)) {
            let square = x as i32 * x as i32;
            total += square;
            running += x as i32 * 5;
            *out = square + running;
        }
        (total, running)
    }

    #[given(numbers(-99..99))]
    fn a_dot_product_that_stops(xs: &[i16]) -> i32 {
        let mut total = 0;
        for &x in foreach(xs) {
            if x == 0 {
                break;
            }
            total += x as i32 * x as i32;
        }
        total
    }

    #[given(numbers(0..100), blank(1), blank(1), number(0..5))]
    fn streaming_stores_at_any_alignment(
        xs: &[u8],
        bytes: &mut [u8],
        floats: &mut [f32],
        skipped: usize,
    ) {
        for i in foreach(skipped..xs.len()) {
            store_streaming(&mut floats[i], xs[i] as f32);
            store_streaming(&mut bytes[i], xs[i]);
            if xs[i] > 50 {
                store_streaming(&mut bytes[i], 200);
            }
        }
    }

    #[given(numbers(0..1000), blank(1))]
    fn prefetches_of_each_shape(xs: &[u32], out: &mut [u32]) {
        for i in foreach(0..xs.len()) {
            let own = [xs[i], 1];
            prefetch(xs);
            prefetch(&xs[i]);
            prefetch(&xs[xs[i] as usize % xs.len()]);
            prefetch(&own[i % 2]);
            out[i] = own[i % 2];
        }
    }
);
