//! Inner loops whose trips are uneven, so that lanes take new iterations at different times.

use crate::harness::*;

/// Mostly short trips and a few long ones, in a row long enough for ordinary gangs to come between.
fn trips() -> Buffer<u32> {
    let is_even = |i: usize| (600..5000).contains(&i);
    let trip = |i| if is_even(i) { 3 } else { fastrand::u32(0..4).pow(fastrand::u32(0..5)) };
    (0..len() * if len() == 1000 { 7 } else { 1 }).map(trip).collect()
}

fn table() -> Buffer<u32> {
    (0..64).map(|_| number(0..64)).collect()
}

agree!(
    #[given(trips())]
    fn in_place(xs: &mut [u32]) {
        for x in foreach(xs) {
            let (mut left, mut sum) = (*x, 1u32);
            while left > 0 {
                sum = sum.wrapping_mul(31) ^ left;
                left -= 1;
            }
            *x = sum;
        }
    }

    #[given(trips(), table())]
    fn with_accumulators(trips: &[u32], table: &[u32]) -> (u32, u32, usize, usize, u32) {
        let (mut before, mut inside, mut last, mut at, mut most) = (0, 0, 0, 0, 0);
        for i in foreach(0..trips.len()) {
            before += trips[i];
            let mut node = i as u32 % 64;
            for _ in 0..trips[i] {
                node = table[node as usize];
                inside ^= node;
                if node == 7 {
                    break;
                }
            }
            if node.is_multiple_of(3) {
                last = i;
            }
            if node > most {
                (most, at) = (node, i);
            }
        }
        (before, inside, last, at, most)
    }

    #[given(trips(), table(), 5)]
    fn with_a_stack(xs: &mut [u32], table: &[u32], skipped: usize) {
        for i in foreach(skipped..xs.len()) {
            let (mut stack, mut depth, mut fuel, own) =
                ([i as u32 % 64; 8], 1, xs[i], table[i % 64]);
            while depth > 0 && fuel > 0 {
                fuel -= 1;
                let node = table[stack[depth - 1] as usize];
                if node.is_multiple_of(4) {
                    depth -= 1;
                    continue;
                }
                if depth < 8 {
                    stack[depth] = (node + own) % 64;
                    depth += 1;
                }
            }
            xs[i] = stack[own as usize % 8] + 64 * depth as u32 + table[0];
        }
    }
);

panic_alike!(
    #[given(trips(), planted(numbers(0..64), 64), table())]
    fn a_check_that_fails_in_a_round(trips: &[u32], starts: &[u32], table: &[u32]) -> u32 {
        let mut total = 0;
        for (&trip, &start) in foreach(trips.iter().zip(starts)) {
            let mut node = start;
            for _ in 0..trip + 1 {
                node = table[node as usize];
            }
            total += node;
        }
        total
    }
);
