//! Accesses that are made fewer or cheaper: an element's fields, halved indices, and inner loops.

use crate::harness::*;

fn triples() -> Buffer<[i32; 3]> {
    each(|_| [(); 3].map(|()| number(-50..50)))
}

fn few(count: usize) -> Buffer<u32> {
    (0..count).map(|_| number(0..100)).collect()
}

#[spmd::data]
static SCRAMBLED: [u8; 256] = {
    let (mut all, mut at) = ([0; 256], 0);
    while at < 256 {
        all[at] = (at * at / 3 + at) as u8;
        at += 1;
    }
    all
};

agree!(
    #[given(numbers(0..256), blank(1), blank(1))]
    fn bytes_through_tables(xs: &[u8], whole: &mut [u8], parts: &mut [u8]) {
        for (i, &x) in foreach(xs.iter().enumerate()) {
            whole[i] = SCRAMBLED[x as usize];
            parts[i] = SCRAMBLED[x as usize % 8]
                ^ SCRAMBLED[x.min(40) as usize]
                ^ SCRAMBLED[x as usize / 2]
                ^ SCRAMBLED[x.min(128) as usize];
        }
    }

    #[given(numbers(0..1000), numbers(0..1000), blank(1))]
    fn unchecked_indices_of_data(keys: &[usize], table: &[u32], out: &mut [u32]) {
        for i in foreach(0..keys.len()) {
            if keys[i] + 1 < table.len() {
                // SAFETY: both are below the length.
                out[i] = unsafe { table.get_unchecked(keys[i]) * table.get_unchecked(keys[i] + 1) };
            }
        }
    }

    #[given(numbers(0..256), triples(), each(|_| [(); 4].map(|()| number(0..256))), numbers(0..1000))]
    fn stores_with_gaps(
        dice: &[u8],
        points: &mut [[i32; 3]],
        pixels: &mut [[u8; 4]],
        words: &mut [u16],
    ) {
        for i in foreach(0..dice.len()) {
            (points[i][0], points[i][2]) = (dice[i] as i32, 7);
            if dice[i] > 100 {
                pixels[i][3] = dice[i];
            }
        }
        // The lanes that are off reach past both ends.
        for i in foreach(0..dice.len() + 200) {
            if i >= 70 && i - 70 < dice.len() && dice[i - 70] > 50 {
                words[i - 70] = i as u16;
            }
        }
    }

    #[given(numbers(0..256), numbers(0..256))]
    fn sums_of_bytes(xs: &[u8], ys: &[u8]) -> (u32, i32) {
        let (mut apart, mut both) = (5, -5);
        for (&x, &y) in foreach(xs.iter().zip(ys)) {
            apart += x.abs_diff(y) as u32;
            both += x as i32 + (y as i32 - 100).abs() + (y as i32 - 1);
        }
        (apart, both)
    }

    #[given(numbers(0..1000), number(0..70), number(0..300), blank(4))]
    fn indices_with_an_edge(xs: &[u32], shift: usize, mask: usize, out: &mut [u32]) {
        let n = xs.len();
        for i in foreach(0..n) {
            let near = (i as i32 - shift as i32).clamp(0, n as i32 - 1) as usize;
            out[i] = xs[near] + 3 * xs[(i + shift).min(n - 1)] + 5 * xs[i.saturating_sub(shift)];
            out[n + i] = xs[(i + shift) % n] + 3 * xs[2 * i % n] + 5 * xs[i.max(n / 2)];
            out[2 * n + i] = xs[i & mask] + 3 * xs[i & (mask.next_power_of_two() - 1)];
            // These counters wrap in their own types.
            let (unsigned, signed) = ((i as u8).wrapping_add(230), (i as i8).wrapping_add(100));
            out[3 * n + i] = xs[(unsigned.min(250) as usize).min(n - 1)]
                + 3 * xs[(signed.max(3) as usize).min(n - 1)];
        }
    }

    #[given(numbers(0..256), numbers(0..1000))]
    fn numbers_that_are_sometimes_replaced(bytes: &mut [u8], words: &mut [u32]) {
        for i in foreach(0..bytes.len()) {
            let (byte, word) = (bytes[i], words[i]);
            if byte > 250 {
                bytes[i] = 7;
            } else if word < 500 {
                words[i] = byte as u32;
            }
        }
    }

    #[given(triples())]
    fn fields_changed_in_steps(points: &mut [[i32; 3]]) {
        for point in foreach(points) {
            point[0] += point[1] * point[2];
            if point[0] < 0 {
                point[1] = -point[1];
                point[0] = 0;
            }
        }
    }

    #[given(triples())]
    fn fields_left_by_a_continue(points: &mut [[i32; 3]]) {
        for point in foreach(points) {
            point[0] += point[2];
            if point[0] < 0 {
                continue;
            }
            point[2] = point[0] * 2;
        }
    }

    #[given(numbers(0..256), numbers(0..1000), number(0..4), blank(1))]
    fn halved_indices(bytes: &[u8], words: &[u32], start: usize, out: &mut [u32]) {
        for i in foreach(start..out.len()) {
            out[i] = bytes[i / 2] as u32 + 3 * words[i >> 2] + words[(i - start) / 3];
        }
    }

    #[given(few(len() % 5), triples(), blank(1))]
    fn the_nearest_of_a_few(centres: &[u32], points: &[[i32; 3]], out: &mut [usize]) {
        for (point, label) in foreach(points.iter().zip(out)) {
            let (mut least, mut nearest) = (u32::MAX, usize::MAX);
            for (k, &centre) in centres.iter().enumerate() {
                let distance = point[0].abs_diff(centre as i32) + point[2].unsigned_abs();
                if distance < least {
                    (least, nearest) = (distance, k);
                }
            }
            *label = nearest;
        }
    }

    /// A range may run backwards, or end at the last `u32`.
    #[given(each(|_| [0, 1].map(|_| u32::MAX - number::<u32>(0..6))), blank(1))]
    fn counters_within_narrow_ranges(ranges: &[[u32; 2]], out: &mut [usize]) {
        for (&[start, end], sum) in foreach(ranges.iter().zip(out)) {
            for k in start as usize..end as usize {
                *sum = sum.wrapping_add(k.wrapping_add(2));
            }
        }
    }

    /// One case is long enough for its loop to prefetch, up to an unreadable page and past it.
    #[given(few(if len() == 70 { 300_000 } else { len() }))]
    fn a_long_stream(xs: &[u32]) -> u32 {
        let mut sum = 0;
        for &x in foreach(xs) {
            sum += x;
        }
        sum
    }
);

panic_alike!(
    #[given(few(len() / 2), blank(1))]
    fn a_halved_index_past_the_end(xs: &[u32], out: &mut [u32]) {
        for i in foreach(0..out.len()) {
            out[i] = xs[i / 2];
        }
    }

    #[given(triples())]
    fn a_panic_between_fields(points: &mut [[i32; 3]]) {
        for point in foreach(points) {
            point[0] += 1;
            point[1] = point[0] / point[2];
        }
    }
);
