//! Scans, exits and compared addresses that hang on a recursive helper, or on memory that the loop writes.

use crate::harness::*;

/// Indices into a slice of the case's length, of which a few are their own position.
fn links() -> Buffer<usize> {
    each(|i| if fastrand::u8(..40) == 0 { i } else { fastrand::usize(..len()) })
}

#[spmd::function]
fn digit_sum(x: u32, table: &[u32]) -> u32 {
    if x == 0 { 0 } else { table[x as usize % 10] + digit_sum(x / 10, table) }
}

#[spmd::function]
fn count_digits(x: u32, count: &mut u32) {
    if x > 0 {
        *count += 1;
        count_digits(x / 10, count);
    }
}

#[spmd::function]
fn require_even(x: u32, levels: u32) {
    assert!(x & 1 == 0);
    if levels > 0 {
        require_even(x, levels - 1);
    }
}

/// Digits below 9 only.
fn octal(i: usize) -> u32 {
    format!("{i:o}").parse().unwrap()
}

agree!(
    #[given(numbers(0..5000), (0..10).collect::<Buffer<u32>>(), blank(1))]
    fn recursion_decides_a_filter(xs: &[u32], table: &[u32], out: &mut [u32]) -> usize {
        let mut n = 0;
        for &x in foreach(xs) {
            if digit_sum(x, table).is_multiple_of(3) {
                out[n] = x;
                n += 1;
            }
        }
        n
    }

    /// The helper would index out of bounds in each iteration after the one that leaves.
    #[given(each(|i| if i > len() / 2 { 9 } else { octal(i) }), (0..9).collect::<Buffer<u32>>(), octal(len() / 2))]
    fn recursion_decides_an_exit(xs: &[u32], table: &[u32], last: u32) -> usize {
        for i in foreach(0..xs.len()) {
            if digit_sum(xs[i], table) + xs[i] * 100 >= digit_sum(last, table) + last * 100 {
                return i;
            }
        }
        usize::MAX
    }

    #[given(numbers(0..5000), (0..10).collect::<Buffer<u32>>(), filled(40))]
    fn recursion_decides_an_address(xs: &[u32], table: &[u32], bins: &mut [u32]) {
        for &x in foreach(xs) {
            let k = digit_sum(x, table) as usize;
            bins[k] = bins[k].wrapping_mul(3).wrapping_add(x);
        }
    }

    #[given(numbers(0..5000), blank(1))]
    fn recursion_writes_a_local_that_a_scan_adds(xs: &[u32], out: &mut [u32]) {
        let mut total = 0;
        for i in foreach(0..xs.len()) {
            let mut count = 0;
            count_digits(xs[i], &mut count);
            total += count;
            out[i] = total;
        }
    }

    #[given(numbers(0..9), numbers(0..9), blank(1))]
    fn a_scan_reads_what_it_may_have_stored(xs: &[u32], a: &mut [u32], out: &mut [u32]) {
        let mut total = 0;
        for i in foreach(0..xs.len()) {
            if xs[i] > 5 {
                a[i] = xs[i] * 2;
            }
            total += a[i];
            out[i] = total;
        }
    }

    #[given(numbers(0..4), blank(3), blank(1))]
    fn rereads_in_an_inner_loop(xs: &[usize], a: &mut [u32], out: &mut [u32]) {
        let mut total = 0;
        for i in foreach(0..xs.len()) {
            for j in 0..xs[i] + 1 {
                let place = &mut a[j / 2 * xs.len() + i];
                if j != 1 && (i + j) % 3 == 0 {
                    *place = j as u32;
                }
                total += *place;
            }
            out[i] = total;
        }
    }

    #[given(links(), numbers(0..90))]
    fn an_exit_follows_a_scatter(keys: &[usize], a: &mut [u32]) -> usize {
        for i in foreach(0..keys.len()) {
            a[keys[i]] += 1;
            if a[i] == 89 {
                return i;
            }
        }
        usize::MAX
    }

    #[given(numbers(0..30), filled(len() + 1))]
    fn an_exit_reads_what_the_lane_before_stores(xs: &[u32], a: &mut [u32]) -> usize {
        for i in foreach(0..xs.len()) {
            if xs[i] == 0 {
                a[i + 1] = 0;
            }
            if a[i] == 0 {
                return i;
            }
        }
        usize::MAX
    }

    #[given(numbers(0..9), blank(1))]
    fn two_compactions_in_place(a: &mut [u32], out: &mut [u32]) -> (usize, usize) {
        let (mut n, mut m) = (0, 0);
        for i in foreach(0..a.len()) {
            if a[i] > 1 {
                a[n] = a[i] - 1;
                n += 1;
            }
            if a[i].is_multiple_of(2) {
                out[m] = a[i];
                m += 1;
            }
        }
        (n, m)
    }

    #[given(numbers(0..9), links(), blank(2))]
    fn a_count_reads_where_it_may_have_stored(xs: &[u32], keys: &[usize], a: &mut [u32]) -> usize {
        let mut n = 0;
        for i in foreach(0..xs.len()) {
            a[n] = xs[i];
            if a[keys[i]] % 2 == 1 {
                n += 1;
            }
        }
        n
    }

    #[given(numbers(0..9), blank(1), blank(1))]
    fn a_store_goes_to_a_local_or_a_slice(xs: &[u32], a: &mut [u32], out: &mut [u32]) {
        let mut total = 0;
        for i in foreach(0..xs.len()) {
            let mut own = 1;
            if xs[i] < 2 {
                *if xs[i] == 0 { &mut own } else { &mut a[i] } = 5;
            }
            total += own;
            out[i] = total;
        }
    }
);

panic_alike!(
    #[given(planted(each(octal), 9), (0..9).collect::<Buffer<u32>>(), blank(1))]
    fn recursion_that_decides_a_scan_panics(xs: &[u32], table: &[u32], out: &mut [u32]) {
        let mut total = 0;
        for i in foreach(0..xs.len()) {
            out[i] = total;
            total += digit_sum(xs[i], table);
        }
    }

    #[given(planted(each(|i| i as u64 % 9 * 2), 1), blank(1))]
    fn a_call_that_panics_guards_an_endless_loop(xs: &[u64], out: &mut [u64]) {
        let mut total = 0;
        for i in foreach(0..xs.len()) {
            let mut x = xs[i];
            require_even(x as u32, 2);
            while x != 0 {
                x = x.wrapping_sub(2);
                total += x % 3;
            }
            out[i] = total;
        }
    }
);
