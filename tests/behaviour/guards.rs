//! Lanes run ahead of the checks and exits of earlier iterations, and of those that need a scan's
//! value. They must not rely on what such a guard would have shown.

use crate::harness::*;

/// Indices below 4, but for one that is far outside any slice.
fn keys() -> Buffer<usize> {
    planted(numbers(0..4), FAR)
}

agree!(
    #[given(keys(), filled(4))]
    fn a_reference_from_an_iteration_that_leaves(keys: &[usize], table: &[u32]) -> usize {
        let mut previous = &table[0];
        for i in foreach(0..keys.len()) {
            if *previous == 0 {
                return 0;
            }
            let Some(next) = table.get(keys[i]) else { return i };
            previous = next;
        }
        usize::MAX
    }

    #[given(keys(), filled(len() + 5))]
    fn an_exit_is_the_only_bound_of_an_index(keys: &[usize], table: &[u32]) -> usize {
        let mut n = 4;
        for &key in foreach(keys) {
            let Some(&x) = table[..n].get(key) else { break };
            if x > 0 {
                n += 1;
            }
        }
        n
    }

    #[given(keys(), filled(2 * len() + 9))]
    fn an_exit_bounds_a_part_of_a_slice(keys: &[usize], table: &[u32]) -> usize {
        let mut n = 8;
        for &key in foreach(keys) {
            let Some(part) = table[..n].get(key..) else { break };
            let [_, second, ..] = *part else { break };
            if second > 0 {
                n += 2;
            }
        }
        n
    }

    /// For a step of 1, nothing else ends the inner loop.
    #[given(planted(numbers(2..9), 1), 20 * len() as u32)]
    fn an_exit_on_the_scan_ends_an_inner_loop(steps: &[u32], limit: u32) -> u32 {
        let mut total = 0;
        for &step in foreach(steps) {
            let mut left = 9;
            while left > 0 {
                total += step;
                if total > limit {
                    return total;
                }
                left /= step;
            }
        }
        total
    }

    #[given(len(), filled(0))]
    fn an_exit_says_that_a_slice_is_empty(count: usize, table: &[u32]) -> usize {
        let mut n = 0;
        for i in foreach(0..count) {
            let [first, ..] = table[..n] else { break };
            n += (first as usize + i) % 2;
        }
        n
    }
);

panic_alike!(
    #[given(keys(), filled(4), blank(1))]
    fn a_reference_from_an_iteration_that_fails(keys: &[usize], table: &[u32], out: &mut [u32]) {
        let mut previous = &table[0];
        for i in foreach(0..keys.len()) {
            out[i] = *previous;
            previous = &table[keys[i]];
        }
    }

    #[given(planted(numbers(4..5), FAR), filled(4), blank(1))]
    fn a_length_from_an_iteration_that_fails(ends: &[usize], table: &[u32], out: &mut [u32]) {
        let mut part = table;
        for i in foreach(0..ends.len()) {
            out[i] = part[part.len() - 1];
            part = &table[..ends[i]];
        }
    }

    #[given(planted(numbers(0..1), FAR), filled(4), blank(1))]
    fn a_length_whose_check_needs_the_scan(steps: &[usize], table: &[u32], out: &mut [u32]) {
        let mut part = table;
        for i in foreach(0..steps.len()) {
            out[i] = part[part.len() - 1];
            part = &part[..part.len() + steps[i]];
        }
    }

    /// The check that the load comes with passes, against a length that is itself invalid.
    #[given(planted(numbers(2..4), FAR), filled(len() + 5))]
    fn a_length_that_only_the_scan_bounds(ends: &[usize], table: &[u32]) -> usize {
        let mut n = 4;
        for &end in foreach(ends) {
            if table[..n][..end][end / 2] > 0 {
                n += 1;
            }
        }
        n
    }

    #[given(keys(), filled(len() + 5))]
    fn a_length_that_grows_after_its_use(keys: &[usize], table: &[u32]) -> usize {
        let mut part = &table[..4];
        for &key in foreach(keys) {
            let step = (part[key] > 0) as usize;
            part = &table[..part.len() + step];
        }
        part.len()
    }

    #[given(keys(), filled(9))]
    fn a_length_that_is_a_maximum(keys: &[usize], table: &[u32]) -> usize {
        let mut part = &table[..4];
        for &key in foreach(keys) {
            let end = part[key] as usize % 9;
            part = &table[..part.len().max(end)];
        }
        part.len()
    }

    #[given(planted(numbers(4..5), FAR), filled(4))]
    fn a_length_that_a_branch_checks(ends: &[usize], table: &[u32]) -> usize {
        for i in foreach(0..ends.len()) {
            let end = ends[i];
            let part = if end > 3 { &table[..end] } else { table };
            if part[part.len() - 1] == 0 {
                return i;
            }
        }
        usize::MAX
    }
);

agree!(
    /// Both the minimum and the overwrite go through `either`.
    #[given(numbers(0..99))]
    fn a_part_of_a_contest_also_overwrites(xs: &[u32]) -> u32 {
        let mut least = 50;
        for &x in foreach(xs) {
            let either = if x % 2 == 0 { least } else { x };
            if x < least {
                least = either;
            }
            if x % 7 == 0 {
                least = either;
            }
        }
        least
    }

    #[given(numbers(1..9), blank(1))]
    fn a_scan_decides_an_option_that_is_unwrapped(xs: &[u32], out: &mut [u32]) {
        let (mut total, mut count) = (0, 0);
        for i in foreach(0..xs.len()) {
            count += xs[i] as usize;
            let x = if count > i { xs.get(xs.len() - 1 - i).copied() } else { None };
            total += x.unwrap();
            out[i] = total;
        }
    }
);

#[spmd::data]
#[derive(Clone, Copy)]
#[repr(u8)]
#[allow(dead_code, reason = "the test reads its bytes")]
enum Reading {
    Raw(u8),
    Flag(bool),
}

#[test]
fn a_panic_leaves_an_enum_whole() {
    let forms = forms!(
        fn keep_last(xs: &[u8], last: &mut Reading) {
            for &x in foreach(xs) {
                assert!(x > 0);
                *last = if x == 1 { Reading::Flag(true) } else { Reading::Raw(x) };
            }
        }
    );
    let xs: Vec<u8> = (0..200).rev().map(|i| if i == 0 { 0 } else { 7 }).collect();
    forms.each(|kernel, form| {
        let mut last = Reading::Flag(false);
        catch(|| kernel(&xs, &mut last)).expect_err(form);
        // SAFETY: both variants are a tag and a byte, which is read as a number in case it is no `bool`.
        let bytes = unsafe { (&raw const last).cast::<[u8; 2]>().read() };
        assert!([[1, 0], [0, 7]].contains(&bytes), "{form}: {bytes:?}");
    });
}
