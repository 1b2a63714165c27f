//! Atomics that lanes and tasks contend for.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Relaxed};
use std::sync::atomic::{AtomicBool, AtomicI8, AtomicU32, AtomicU64, AtomicUsize};

use crate::harness::*;

#[spmd::data]
#[derive(Debug, Default)]
struct Summary {
    bins: [AtomicU32; 5],
    least: AtomicI8,
    seen: AtomicU64,
    product: AtomicU64,
    is_claimed: AtomicBool,
    claims: AtomicUsize,
    tasks: AtomicUsize,
}

agree!(
    #[given(numbers(-60..60), Box::<Summary>::default())]
    fn no_update_is_lost(xs: &[i8], summary: &Summary) {
        for chunk in launch(xs.chunks(41)) {
            summary.tasks.fetch_add(1, Relaxed);
            for &x in foreach(chunk) {
                if x % 3 == 0 {
                    continue;
                }
                summary.bins[x.rem_euclid(5) as usize].fetch_sub(2, Relaxed);
                summary.least.fetch_min(x, AcqRel);
                summary.seen.fetch_or(1 << (x & 63), Relaxed);
                let multiply = |old: u64| Some((old | 1).wrapping_mul(x as u64 | 1));
                _ = summary.product.try_update(AcqRel, Acquire, multiply);
                if !summary.is_claimed.swap(true, AcqRel) {
                    summary.claims.fetch_add(1, Relaxed);
                }
            }
        }
    }

    /// No atomic of an iteration after the one that leaves is made.
    #[given(planted(numbers(1..9), 0), Box::<AtomicU32>::default())]
    fn a_search_leaves_no_trace_in_an_atomic(xs: &[u32], sum: &AtomicU32) {
        for &x in foreach(xs) {
            sum.fetch_add(x + 1, Relaxed);
            if x == 0 {
                break;
            }
        }
    }
);

#[test]
fn each_lane_of_each_task_gets_its_own_ticket() {
    let forms = forms!(
        fn take(next: &AtomicU32, tickets: &mut [u32]) {
            for chunk in launch(tickets.chunks_mut(77)) {
                for ticket in foreach(chunk) {
                    if *ticket != 0 {
                        *ticket = next.fetch_add(1, Relaxed);
                    }
                }
            }
        }
    );
    forms.each(|kernel, form| {
        let mut tickets: Vec<u32> = (0..30_000).map(|i| i % 3).collect();
        kernel(&AtomicU32::new(1), &mut tickets);
        tickets.sort_unstable();
        assert!(tickets.into_iter().eq([0; 10_000].into_iter().chain(1..=20_000)), "{form}");
    });
}
