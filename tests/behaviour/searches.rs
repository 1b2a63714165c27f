//! `break` and `return` in a `foreach`: the earliest iteration wins, and later ones leave no trace.

use crate::harness::*;

/// Text whose last byte, and no other, is zero.
fn terminated() -> Buffer<u8> {
    (0..len()).map(|_| number(1..256)).chain([0]).collect()
}

agree!(
    #[given(numbers(0..60))]
    fn first_match(xs: &[u8]) -> (usize, bool) {
        let mut at = usize::MAX;
        for i in foreach(0..xs.len()) {
            if xs[i] == 0 {
                at = i;
                break;
            }
        }
        (at, at == usize::MAX)
    }

    #[given(terminated(), [len(), len() + 1, len() + 200, usize::MAX][number::<usize>(0..4)])]
    fn strnlen_stops_at_the_terminator(text: &[u8], limit: usize) -> usize {
        for i in foreach(0..limit) {
            if text[i] == 0 {
                return i;
            }
        }
        limit
    }

    #[given(numbers(0..90))]
    fn several_exits(xs: &[i32]) -> (i32, usize) {
        let mut at = 0;
        for i in foreach(0..xs.len()) {
            if xs[i] == 1 {
                return (1, i);
            }
            if xs[i] == 2 {
                at = i;
                break;
            }
            for k in 3..xs[i] % 7 {
                if k * 18 == xs[i] - 5 {
                    return (k, i);
                }
            }
        }
        (0, at)
    }

    #[given(planted(numbers(1..9), 0), blank(1))]
    fn stores_after_the_exit_stop_there(xs: &[u16], out: &mut [u16]) {
        for i in foreach(0..xs.len()) {
            if xs[i] == 0 {
                break;
            }
            out[i] = xs[i];
        }
    }

    #[given(numbers(0..50), blank(1))]
    fn only_the_first_to_leave_runs_the_exit_path(xs: &[u32], out: &mut [u32]) {
        for i in foreach(0..xs.len()) {
            if xs[i] < 3 {
                out[i] = 1;
                return;
            }
        }
    }

    #[given(planted(numbers(1..99), -1))]
    fn reductions_stop_there(xs: &[i32]) -> (i32, i32, (i32, usize)) {
        let (mut before, mut after, mut least) = (0, 0, (i32::MAX, 0));
        for i in foreach(0..xs.len()) {
            before += xs[i];
            if xs[i] < 0 {
                break;
            }
            after += xs[i];
            if xs[i] < least.0 {
                least = (xs[i], i);
            }
        }
        (before, after, least)
    }

    #[given(numbers(0..9), number(0..600))]
    fn a_scan_decides_the_exit(weights: &[u32], limit: u32) -> (usize, u32) {
        let mut total = 0;
        for i in foreach(0..weights.len()) {
            total += weights[i];
            if total > limit {
                return (i, total);
            }
        }
        (weights.len(), total)
    }

    #[given(numbers(-9..9), filled(len() / 4))]
    fn a_filter_stops_when_its_output_is_full(xs: &[i32], out: &mut [i32]) -> usize {
        let mut n = 0;
        for i in foreach(0..xs.len()) {
            if xs[i] > 0 {
                if n == out.len() {
                    break;
                }
                out[n] = xs[i];
                n += 1;
            }
        }
        n
    }

    /// Every iteration after the one that leaves would divide by zero, and then index out of bounds.
    #[given(each(|i| (len() / 2 + 1).saturating_sub(i)), each(|i| i))]
    fn later_iterations_do_not_panic(ds: &[usize], table: &[usize]) -> usize {
        for i in foreach(0..ds.len()) {
            let share = ds.len() / ds[i];
            assert!(share < 5000);
            if table[ds[i].wrapping_sub(1)] + share == ds.len() {
                return i;
            }
        }
        usize::MAX
    }

    #[given(len() / 4, numbers(0..70))]
    fn out_of_a_grid(columns: usize, xs: &[f32]) -> (usize, usize) {
        for (y, x) in foreach((0..4, 0..columns)) {
            if xs[y * columns + x] == 0.0 {
                return (y, x);
            }
        }
        (9, 9)
    }

    #[given(numbers(0..40))]
    fn out_of_the_loop_around_it(xs: &[u32]) -> (u32, usize) {
        let (mut misses, mut positions) = (0, 0);
        'wanted: for wanted in 0..8 {
            for i in foreach(0..xs.len()) {
                if xs[i] == wanted {
                    positions += i;
                    continue 'wanted;
                }
                if xs[i] == 39 && wanted > 4 {
                    break 'wanted;
                }
            }
            misses += 1;
        }
        (misses, positions)
    }
);
