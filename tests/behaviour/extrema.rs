//! Code under the comparison of an extremum. Lanes and tasks do not know the best value so far,
//! and must still make just the checks and stores that the plain loop makes.

#![allow(
    clippy::collapsible_if,
    clippy::needless_range_loop,
    reason = "the spellings are under test"
)]

use crate::harness::*;

/// Makes each function a test under `foreach`, under `launch`, and under both with rows of 9.
macro_rules! in_each_loop {
    ($check:ident, $(
        $(#[doc = $doc:literal])*
        #[given $inputs:tt]
        fn $name:ident $parameters:tt -> $result:ty {
            let $variables:tt = $starts:expr;
            for $i:ident in $count:tt { $($body:tt)* }
            $end:expr
        }
    ),* $(,)?) => {$(
        mod $name {
            use super::*;

            $check!(
                #[given $inputs]
                fn lanes $parameters -> $result {
                    let $variables = $starts;
                    for $i in foreach(0..$count) { $($body)* }
                    $end
                }

                #[given $inputs]
                fn tasks $parameters -> $result {
                    let $variables = $starts;
                    for $i in launch(0..$count) { $($body)* }
                    $end
                }

                #[given $inputs]
                fn both $parameters -> $result {
                    let $variables = $starts;
                    for row in launch(0..$count.div_ceil(9)) {
                        for $i in foreach(row * 9..$count.min(row * 9 + 9)) { $($body)* }
                    }
                    $end
                }
            );
        }
    )*};
}

/// The first is the least, so the plain loop finds no better one.
fn least_first() -> Buffer<i32> {
    each(|i| if i == 0 { -100 } else { number(-99..99) })
}

fn zeros() -> Buffer<f32> {
    each(|i| if i > len() / 2 { 1.0 } else { [0.0, -0.0][number::<usize>(0..2)] })
}

#[spmd::function]
fn depth(parents: &[u32], at: usize) -> u32 {
    if at == 0 { 0 } else { 1 + depth(parents, parents[at] as usize) }
}

in_each_loop!(
    agree,
    #[given(len(), numbers(-99..99), numbers(0..999))]
    fn a_follower_is_looked_up(n: usize, ds: &[f32], ids: &[u32]) -> (f32, u32) {
        let (mut best, mut at) = (50.0, 7);
        for i in n {
            if ds[i] < best {
                best = ds[i];
                at = ids[i];
            }
        }
        (best, at)
    },
    #[given(len(), least_first(), filled(1))]
    fn a_lookup_that_the_plain_loop_never_makes(n: usize, ds: &[i32], ids: &[u32]) -> (i32, u32) {
        let (mut best, mut at) = (500, 7);
        for i in n {
            if ds[i] < best {
                best = ds[i];
                at = ids[i];
            }
        }
        (best, at)
    },
    #[given(len(), least_first(), filled(1))]
    fn a_further_test_that_it_never_makes(n: usize, ds: &[i32], ids: &[u32]) -> (i32, usize) {
        let (mut best, mut at) = (500, 7);
        for i in n {
            if ds[i] <= best && ids[i] > 0 {
                (best, at) = (ds[i], i);
            }
        }
        (best, at)
    },
    #[given(len(), each(|i| i < 3 || fastrand::bool()), Buffer::from_iter([0, 0, 1]))]
    fn a_right_side_that_it_never_reaches(n: usize, wanted: &[bool], xs: &[u8]) -> bool {
        let (mut found,) = (false,);
        for i in n {
            if wanted[i] {
                found = found || xs[i] == 1;
            }
        }
        found
    },
    #[given(len(), numbers(-9..9), numbers(0..3))]
    fn conditions_around_it_and_flags(n: usize, ds: &[i16], ks: &[u8]) -> (i16, usize, bool, bool) {
        let (mut best, mut at, mut found, mut missing) = (7, 0, false, true);
        for i in n {
            let (d, k) = (ds[i], ks[i]);
            if k != 0 {
                if d >= best {
                    (best, at, found, missing) = (d, i, true, false);
                }
            }
        }
        (best, at, found, missing)
    },
    #[given(len(), numbers(-9..9), numbers(0..999))]
    fn guards_skip_the_rest(n: usize, ds: &[i32], ids: &[u32]) -> (i32, u32) {
        let (mut best, mut at) = (5, 0);
        for i in n {
            if i % 3 == 0 {
                continue;
            }
            if ds[i] >= best {
                continue;
            }
            best = ds[i];
            at = ids[i];
        }
        (best, at)
    },
    #[given(len(), numbers(-99..99), filled(3))]
    fn a_guard_in_an_inner_loop(n: usize, ds: &[i32], ids: &[u32]) -> (i32, u32) {
        let (mut best, mut at) = (5, 0);
        for i in n {
            for j in 0..ids.len() {
                let d = ds[i] ^ j as i32;
                if d >= best {
                    continue;
                }
                (best, at) = (d, ids[j] + i as u32);
            }
        }
        (best, at)
    },
    #[given(len(), numbers(0..40))]
    fn a_flag_keeps_the_first(n: usize, xs: &[u8]) -> (bool, usize, bool) {
        let (mut found, mut at, mut all) = (false, 0, true);
        for i in n {
            if !found && xs[i] == 0 {
                (found, at) = (true, i);
            }
            if xs[i] == 1 && all {
                all = false;
            }
        }
        (found, at, all)
    },
    #[given(len(), numbers(-40..40), numbers(-40..40))]
    fn only_one_of_two_updates_has_a_follower(n: usize, xs: &[i8], ys: &[i8]) -> (i8, usize) {
        let (mut best, mut at) = (0, 0);
        for i in n {
            best = best.min(xs[i]);
            if ys[i] <= best {
                (best, at) = (ys[i], i);
            }
        }
        (best, at)
    },
    #[given(len(), numbers(-99..99), each(|i| i as u32 / 2))]
    fn calls_loops_and_counts_under_it(n: usize, ds: &[i32], parents: &[u32]) -> (i32, u32, u32) {
        let (mut best, mut last, mut records) = (0, 0, 0);
        for i in n {
            for d in [ds[i], -ds[i]] {
                if d > best {
                    best = d;
                    last = depth(parents, i);
                    records += 1;
                }
            }
        }
        (best, last, records)
    },
    #[given(len(), numbers(-99..99), numbers(0..999), blank(1))]
    fn the_candidate_was_just_stored(
        n: usize,
        ds: &mut [i32],
        ids: &[u32],
        out: &mut [i32],
    ) -> u32 {
        let (mut best, mut at) = (0, 0);
        for i in n {
            if ids[i].is_multiple_of(2) {
                ds[i] *= 2;
            }
            out[i] = 1;
            if ds[i] < best {
                (best, at) = (ds[i], ids[i]);
            }
        }
        at
    },
    #[given(len(), numbers(-99..99), number(0..3))]
    fn arrays_follow(n: usize, ds: &[i32], pick: usize) -> (i32, bool) {
        let (mut best, mut near, mut signs) = (0, [1, 2, 3], [true; 3]);
        for i in n {
            let d = ds[i];
            if d < best {
                (best, near, signs) = (d, [d, i as i32, -d], [i % 2 == 0, false, d < -90]);
            }
        }
        (near[pick], signs[pick])
    },
    #[given(len(), zeros(), [0.0, -0.0][number::<usize>(0..2)])]
    fn the_last_zero_keeps_its_sign(n: usize, xs: &[f32], start: f32) -> f32 {
        let (mut least,) = (start,);
        for i in n {
            if xs[i] <= least {
                least = xs[i];
            }
        }
        least
    },
    /// The comparison is all that keeps the index in bounds.
    #[given(len(), each(|_| [number(0..9), FAR][number::<usize>(0..2)]), filled(6))]
    fn a_slice_shrinks(n: usize, ks: &[usize], table: &[u32]) -> usize {
        let (mut rest,) = (table,);
        for i in n {
            let k = ks[i];
            if k < rest.len() && rest[k] > 0 {
                rest = &rest[..k];
            }
        }
        rest.len()
    }
);

in_each_loop!(
    panic_alike,
    #[given(len(), each(|i| if i == len() / 2 { -5 } else { (i > len() / 2) as i32 }), filled(len() / 2))]
    fn a_lookup_fails(n: usize, ds: &[i32], ids: &[u32]) -> (i32, u32) {
        let (mut best, mut at) = (500, 7);
        for i in n {
            if ds[i] < best {
                best = ds[i];
                at = ids[i];
            }
        }
        (best, at)
    },
    /// A lane or a task that has not seen the first value takes the other arm.
    #[given(len(), each(|i| if i == 0 { -100 } else { 0 }))]
    fn the_other_arm_fails(n: usize, ds: &[i32]) -> i32 {
        let (mut best,) = (500,);
        for i in n {
            if ds[i] <= best {
                best = ds[i];
            } else {
                assert!(i + 1 < n);
            }
        }
        best
    }
);

panic_alike!(
    #[given(planted(numbers(0..1), FAR), filled(len() + 1))]
    fn a_scan_is_the_only_bound_of_an_index(keys: &[usize], table: &[u32]) -> usize {
        let mut n = 1;
        for &key in foreach(keys) {
            if table[..n][key] > 0 {
                n += 1;
            }
        }
        n
    }
);

in_each_loop!(
    agree,
    /// The flags are only overwritten, in one place with a constant.
    #[given(len(), numbers(0..40))]
    fn flags_that_two_contests_set(n: usize, ds: &[i32]) -> (i32, bool, bool) {
        let (mut best, mut is_odd, mut is_late) = (30, false, false);
        for i in n {
            if ds[i] <= best {
                (best, is_odd) = (ds[i], ds[n - 1 - i] & 1 == 1);
            }
            if ds[i] / 2 + 3 <= best {
                (best, is_odd) = (ds[i] / 2 + 3, true);
            }
            if ds[i] == 7 {
                is_late = ds[n - 1 - i] > 20;
            }
            if ds[i] == 9 {
                is_late = true;
            }
        }
        (best, is_odd, is_late)
    },
);

/// Ties are common, and a NaN that comes first stays.
fn distances() -> Buffer<f32> {
    each(|_| if fastrand::u8(..9) == 0 { f32::NAN } else { number(0..20) })
}

// The best so far may be missing, so that the first candidate wins whatever it is.
in_each_loop!(
    agree,
    #[given(len(), distances(), number(0..len() as i64 + 2))]
    fn the_best_is_an_option(n: usize, ds: &[f32], first: usize) -> Option<(f32, usize)> {
        let (mut best,) = (None,);
        for i in n {
            let d = ds[i];
            if i >= first && best.is_none_or(|(least, _): (f32, usize)| d < least) {
                best = Some((d, i));
            }
        }
        best
    },
    #[given(len(), numbers(0..9), blank(1))]
    fn an_option_meets_several_candidates(
        n: usize,
        ds: &[u8],
        out: &mut [u8],
    ) -> Option<(u8, usize)> {
        let (mut best,) = (None,);
        for i in n {
            for k in 6..ds[i] {
                match best {
                    Some((most, _)) if k < most => {}
                    _ => best = Some((k, i)),
                }
            }
            out[i] += ds[i];
        }
        best
    },
    #[given(len(), distances())]
    fn flags_say_which_is_first(n: usize, ds: &[f32]) -> (f32, f32, bool) {
        let (mut least, mut is_first, mut most, mut has_most) = (-1.0, true, 99.0, false);
        for i in n {
            let d = ds[i];
            if is_first || d < least {
                least = d;
            }
            is_first = false;
            if i % 50 == 49 && (!has_most || d >= most) {
                (most, has_most) = (d, true);
            }
        }
        (least, most, has_most)
    },
);

in_each_loop!(
    agree,
    #[given(len(), numbers(0..40))]
    fn flags_that_are_set_and_cleared(n: usize, ds: &[i32]) -> (i32, bool, bool) {
        let (mut best, mut is_second, mut is_open) = (30, false, true);
        for i in n {
            if ds[i] < best {
                (best, is_second) = (ds[i], false);
            }
            if ds[i] / 2 + 3 < best {
                (best, is_second) = (ds[i] / 2 + 3, true);
            }
            if ds[i] == 7 {
                is_open = false;
            }
            if i == 5 || ds[i] == 9 {
                is_open = true;
            }
        }
        (best, is_second, is_open)
    },
);
