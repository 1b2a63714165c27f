//! Every control construct, with lanes that disagree.

use crate::harness::*;

agree!(
    #[given(numbers(-9..9), number(-3..3), blank(1))]
    fn varying_and_uniform_branches_nest(xs: &[i32], mode: i32, out: &mut [i32]) {
        for i in foreach(0..xs.len()) {
            let x = xs[i];
            if x > 3 {
                out[i] = if mode > 0 { x * 2 } else { -x };
            } else if mode == 0 {
                if x % 2 == 0 {
                    out[i] += 1;
                }
            } else if x < -5 {
                out[i] = mode;
            }
        }
    }

    #[given(numbers(1..200), blank(1))]
    fn while_with_a_branch(starts: &[u32], out: &mut [u8]) {
        for i in foreach(0..starts.len()) {
            let (mut x, mut steps) = (starts[i] as u64, 0);
            while x != 1 {
                x = if x & 1 == 0 { x / 2 } else { 3 * x + 1 };
                steps += 1;
            }
            out[i] = steps;
        }
    }

    /// `k` is the same in all lanes while they run, and not once they have left.
    #[given(numbers(0..150), blank(2))]
    fn a_counter_keeps_the_value_that_it_had_at_the_break(xs: &[u32], out: &mut [u32]) {
        for i in foreach(0..xs.len()) {
            let mut k = 0;
            let excess = loop {
                if k * k >= xs[i] {
                    break k * k - xs[i];
                }
                k += 1;
            };
            (out[2 * i], out[2 * i + 1]) = (k, excess);
        }
    }

    #[given(numbers(-5..5), numbers(-5..12), blank(1))]
    fn for_with_varying_bounds(starts: &[i8], ends: &[i8], out: &mut [f64]) {
        for i in foreach(0..starts.len()) {
            let mut x = 1.0;
            for k in starts[i]..ends[i] {
                x = x * 0.3 + k as f64;
            }
            for k in 120..=ends[i].saturating_add(120) {
                x -= k as f64;
            }
            out[i] = x;
        }
    }

    #[given(numbers(0..4096), blank(1))]
    fn continue_and_break_in_an_inner_loop(bits: &[u32], out: &mut [u32]) {
        for i in foreach(0..bits.len()) {
            for k in 0..12 {
                if bits[i] >> k & 1 == 0 {
                    continue;
                }
                out[i] = out[i] * 3 + k;
                if out[i] % 5 == 1 {
                    break;
                }
                out[i] += 1;
            }
        }
    }

    #[given(numbers(0..60), blank(1))]
    fn labels_reach_through_two_loops(xs: &[u32], out: &mut [u32]) {
        'elements: for i in foreach(0..xs.len()) {
            let mut trace = 0u32;
            'rows: for a in 1..8 {
                let mut b = 0;
                while b < 8 {
                    b += 1;
                    trace = trace.wrapping_mul(7) ^ b;
                    if a * b == xs[i] {
                        break 'rows;
                    }
                    if a + b == xs[i] % 11 {
                        continue 'rows;
                    }
                    if a * 9 + b == xs[i] {
                        continue 'elements;
                    }
                }
                trace ^= a;
            }
            out[i] = trace;
        }
    }

    #[given(numbers(-9..9), blank(1))]
    fn labelled_block_with_a_value(xs: &[i16], out: &mut [i16]) {
        for i in foreach(0..xs.len()) {
            let value = 'choice: {
                if xs[i] < -4 {
                    break 'choice -1;
                }
                out[i] += 1;
                if xs[i] > 4 {
                    break 'choice xs[i] * 2;
                }
                5
            };
            out[i] += value;
        }
    }

    #[given(numbers(0..4), blank(1))]
    fn and_and_or_skip_their_right_side(xs: &[u8], out: &mut [u8]) {
        for i in foreach(0..xs.len()) {
            let mut calls = 0;
            let either = xs[i] == 0 || count_and_test(&mut calls, xs[i] == 1);
            let both = xs[i] > 1 && count_and_test(&mut calls, xs[i] == 3);
            out[i] = calls * 4 + either as u8 * 2 + both as u8;
        }
    }

    /// Both arms assign constants, so only control flow makes the index vary.
    #[given(numbers(0..2), each(|i| i as f32), blank(1))]
    fn constants_chosen_by_a_branch_vary(xs: &[u8], table: &[f32], out: &mut [f32]) {
        for i in foreach(0..xs.len()) {
            let mut at = 0;
            if xs[i] == 1 {
                at = table.len() - 1;
            }
            out[i] = table[at];
        }
    }

    #[given(numbers(0..9), blank(1))]
    fn variables_rotate_in_a_divergent_loop(counts: &[u32], out: &mut [u32]) {
        for i in foreach(0..counts.len()) {
            let (mut a, mut b, mut c) = (1, 2, i as u32);
            for _ in 0..counts[i] {
                (a, b, c) = (b, c, a);
            }
            out[i] = a * 1_000_000 + b * 1000 + c;
        }
    }

    #[given(numbers(0..5), number(0..4), blank(1))]
    fn return_outside_the_foreach(xs: &[i32], rounds: u32, out: &mut [i32]) -> u32 {
        if xs.len() < 3 {
            return 99;
        }
        let mut round = 0;
        loop {
            if round == rounds {
                return round;
            }
            for i in foreach(0..xs.len()) {
                out[i] = out[i] * 2 - xs[i];
            }
            round += 1;
        }
    }

    #[given(numbers(-3..100), blank(1))]
    fn a_helper_returns_from_inside_its_loops(xs: &[i32], out: &mut [i32]) {
        for i in foreach(0..xs.len()) {
            if xs[i] != 50 {
                out[i] = least_factor(xs[i]) + least_factor(xs.len() as i32);
            }
        }
    }

    #[given(numbers(0..9), blank(1))]
    fn a_helper_stores_under_its_callers_mask(xs: &[u32], out: &mut [u32]) {
        for i in foreach(0..xs.len()) {
            if xs[i] > 2 {
                store_if_odd(out, i, xs[i]);
            }
        }
    }
);

#[spmd::function]
fn count_and_test(calls: &mut u8, answer: bool) -> bool {
    *calls += 1;
    answer
}

#[spmd::function]
fn least_factor(n: i32) -> i32 {
    if n < 2 {
        return -1;
    }
    for a in 2..n {
        for b in a..n {
            if a * b == n {
                return a;
            }
            if a * b > n {
                break;
            }
        }
    }
    n
}

#[spmd::function]
fn store_if_odd(out: &mut [u32], at: usize, value: u32) {
    if value & 1 == 0 {
        return;
    }
    out[at] = value;
}
