//! Atomics, by operations whose final result does not depend on their order.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI16, AtomicU32, AtomicUsize, Ordering};

use spmd::prelude::*;

use crate::harness::{agree, numbers};

#[spmd::data]
#[derive(Debug, Default)]
struct Summary {
    least: AtomicI16,
    is_seen: AtomicBool,
    count: AtomicUsize,
    parity: AtomicU32,
    greatest: AtomicU32,
}

#[test]
fn atomics_are_updated_by_active_lanes() {
    #[spmd::kernel]
    fn kernel(xs: &[u32], summaries: &[Summary], firsts: &AtomicU32) {
        for &x in foreach(xs) {
            let summary = &summaries[x as usize % summaries.len()];
            if x & 8 == 0 {
                summary.least.fetch_min(x as i16, Ordering::AcqRel);
                summary.count.fetch_add(2, Relaxed);
                summary.parity.fetch_xor(x, std::sync::atomic::Ordering::SeqCst);
            } else if summary.is_seen.compare_exchange(false, true, Relaxed, Relaxed).is_ok() {
                firsts.fetch_sub(1, Relaxed);
            }
            _ = summary.greatest.try_update(Relaxed, Relaxed, |old| (x > old).then_some(x));
            summary.parity.update(Relaxed, Relaxed, |old| old ^ x >> 3);
            #[allow(deprecated)]
            let _ = summary.count.fetch_update(Relaxed, Relaxed, |old| Some(old + 1));
        }
        firsts.store(firsts.load(Ordering::Acquire) / 2, Ordering::Release);
    }

    agree(|| {
        let (summaries, firsts): ([Summary; 5], _) = (Default::default(), AtomicU32::new(100));
        kernel(&numbers(), &summaries, &firsts);
        vec![(summaries, firsts)]
    });
}
