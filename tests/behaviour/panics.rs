//! A failure in an active lane is the panic of plain Rust, with its message and its line.
//!
//! Any failing iteration may be the one reported, so in each case here at most one fails, or all
//! fail alike.

use crate::harness::*;

panic_alike!(
    #[given(numbers(0..9), filled(len().saturating_sub(number(0..2))))]
    fn contiguous_store_one_too_far(xs: &[i32], out: &mut [i32]) {
        for i in foreach(0..xs.len()) {
            out[i] = xs[i];
        }
    }

    #[given(numbers(0..9), blank(1))]
    fn neighbour_past_the_end(xs: &[f32], out: &mut [f32]) {
        for i in foreach(0..xs.len()) {
            let here = xs[i];
            out[i] = xs[i + 1] - here;
        }
    }

    #[given(numbers(0..9), blank(1))]
    fn neighbour_before_the_start(xs: &[u8], out: &mut [u8]) {
        for i in foreach(0..xs.len()) {
            out[i] = xs[i.wrapping_sub(1)];
        }
    }

    #[given(planted(numbers(0..10), 10), filled(10), blank(1))]
    fn gather(at: &[u32], table: &[f32], out: &mut [f32]) {
        for i in foreach(0..at.len()) {
            out[i] = table[at[i] as usize];
        }
    }

    /// Cut to 32 bits, the bad index would be in bounds.
    #[given(planted(numbers(0..10), (1 << (usize::BITS / 2)) + 3), filled(10), blank(1))]
    fn gather_beyond_32_bits(at: &[usize], table: &[u32], out: &mut [u32]) {
        for i in foreach(0..at.len()) {
            out[i] = table[at[i]];
        }
    }

    #[given(planted(numbers(0..10), -1), filled(10))]
    fn scatter_at_a_negative_index(at: &[i32], out: &mut [i32]) {
        for i in foreach(0..at.len()) {
            out[at[i] as usize] = 1;
        }
    }

    #[given(planted(numbers(0..16), 16), filled(16))]
    fn update_past_the_last_bin(keys: &[u8], bins: &mut [u32]) {
        for i in foreach(0..keys.len()) {
            bins[keys[i] as usize] += 1;
        }
    }

    #[given(planted(numbers(0..9), -1), 5, filled(5), blank(1))]
    fn uniform_index_that_one_lane_reaches(xs: &[i32], at: usize, table: &[i32], out: &mut [i32]) {
        for i in foreach(0..xs.len()) {
            if xs[i] < 0 {
                out[i] = table[at];
            }
        }
    }

    #[given(len(), filled((3 * len()).saturating_sub(number(0..2))))]
    fn last_point_of_a_grid(columns: usize, out: &mut [u32]) {
        for (y, x) in foreach((0..3, 0..columns)) {
            out[y * columns + x] = 1;
        }
    }

    #[given(each(|i| i as i32 % 2), filled((len() / 2).saturating_sub(number(0..2))))]
    fn compaction_into_too_little_room(xs: &[i32], out: &mut [i32]) -> usize {
        let mut n = 0;
        for i in foreach(0..xs.len()) {
            if xs[i] > 0 {
                out[n] = xs[i];
                n += 1;
            }
        }
        n
    }

    #[given(planted(numbers(1..9), 0))]
    fn search_that_runs_off_the_end(text: &[u8]) -> usize {
        for i in foreach(0..text.len() + 100) {
            if text[i] == 0 {
                return i;
            }
        }
        0
    }

    #[given(planted(numbers(1..9), 0), blank(1))]
    fn division_by_zero(ds: &[i32], out: &mut [i32]) {
        for i in foreach(0..ds.len()) {
            out[i] = 100 / ds[i];
        }
    }

    #[given(numbers(0..99), number(0..2), blank(1))]
    fn remainder_by_a_uniform_zero(xs: &[u64], d: u64, out: &mut [u64]) {
        for i in foreach(0..xs.len()) {
            out[i] = xs[i] % d;
        }
    }

    #[given(planted(numbers(-99..99), i16::MIN), -1, blank(1))]
    fn quotient_that_overflows(xs: &[i16], d: i16, out: &mut [i16]) {
        for i in foreach(0..xs.len()) {
            out[i] = xs[i] / d;
        }
    }

    #[given(planted(numbers(0..9), f32::NAN))]
    fn assertion(xs: &[f32]) {
        for i in foreach(0..xs.len()) {
            assert!(xs[i] >= 0.0);
        }
    }

    #[given(planted(numbers(0..9), -3), blank(1))]
    fn assertion_in_a_divergent_loop(xs: &[i32], out: &mut [i32]) {
        for i in foreach(0..xs.len()) {
            let mut left = xs[i];
            while left != 0 {
                assert!(left > -6, "element {i} has come to {left}");
                left -= 1;
                out[i] += 1;
            }
        }
    }

    #[given(numbers(0..9), number(0..2))]
    fn assertion_outside_any_loop(xs: &[i32], least: usize) -> i32 {
        assert!(xs.len() > least);
        xs[least]
    }

    #[given(planted(numbers(0..10), 12), filled(10), blank(1))]
    fn in_a_helper(at: &[usize], table: &[i64], out: &mut [i64]) {
        for i in foreach(0..at.len()) {
            out[i] = look_up(table, at[i]);
        }
    }
);

#[spmd::function]
fn look_up(table: &[i64], at: usize) -> i64 {
    table[at]
}

#[test]
fn debug_assertions_follow_the_profile() {
    let forms = forms!(
        fn all_positive(xs: &[i32]) {
            for i in foreach(0..xs.len()) {
                debug_assert!(xs[i] > 0);
            }
        }
    );
    forms.each(|kernel, form| {
        assert_eq!(catch(|| kernel(&[1, 2, 0, 4])).is_err(), cfg!(debug_assertions), "{form}");
    });
}
