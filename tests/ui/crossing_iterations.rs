use spmd::prelude::*;
use std::sync::atomic::{AtomicU32, Ordering};

#[spmd::kernel]
fn recurrence(out: &mut [u32]) {
    let mut state = 1;
    for i in foreach(0..out.len()) {
        state = state * 5 + 1;
        out[i] = state;
    }
}

#[spmd::kernel]
fn scans_that_feed_each_other(out: &mut [u32]) {
    let (mut a, mut b) = (0, 1);
    for i in foreach(0..out.len()) {
        (a, b) = (b, a + b);
        out[i] = a;
    }
}

#[spmd::kernel]
fn neighbours(a: &mut [u32]) {
    for i in foreach(1..a.len()) {
        a[i] = a[i - 1] + 1;
    }
}

#[spmd::function]
fn mark(seen: &mut [u8], at: usize) {
    if at > 0 {
        seen[at] += 1;
        mark(seen, at / 2);
    }
}

#[spmd::kernel]
fn recursive_writes(seen: &mut [u8]) {
    for i in foreach(0..seen.len()) {
        mark(seen, i);
    }
}

#[spmd::kernel]
fn count_follows_links_that_it_writes(links: &mut [usize]) {
    let mut n = 0;
    for i in foreach(0..links.len()) {
        links[n] = 0;
        let mut at = i;
        while links[at] != 0 {
            at = links[at];
        }
        n += at % 2;
    }
}

#[spmd::function]
fn noisy_depth(x: u32) -> u32 {
    println!("{x}");
    if x == 0 { 0 } else { 1 + noisy_depth(x / 2) }
}

#[spmd::kernel]
fn printing_search(xs: &[u32]) {
    for &x in foreach(xs) {
        if noisy_depth(x) == 9 {
            break;
        }
    }
}

#[spmd::function]
fn unchecked_depth(parents: &[usize], at: usize) -> u32 {
    if at == 0 { 0 } else { 1 + unchecked_depth(parents, unsafe { *parents.get_unchecked(at) }) }
}

#[spmd::kernel]
fn unchecked_recursive_search(parents: &[usize]) {
    for i in foreach(0..usize::MAX) {
        if unchecked_depth(parents, i) == 9 {
            break;
        }
    }
}

#[spmd::kernel]
fn unchecked_search(text: &[u8]) -> usize {
    for i in foreach(0..usize::MAX) {
        if unsafe { *text.get_unchecked(i) } == 0 {
            return i;
        }
    }
    0
}

#[spmd::kernel]
fn atomic_search(next: &AtomicU32) {
    for _ in foreach(0..100) {
        if next.fetch_add(1, Ordering::Relaxed) == 9 {
            break;
        }
    }
}

#[spmd::function]
fn halve(xs: &mut [u32]) {
    for x in foreach(xs.iter_mut()) {
        *x /= 2;
    }
    if let [_, rest @ ..] = xs {
        halve(rest);
    }
}

#[spmd::kernel]
fn recursive_foreach(xs: &mut [u32]) {
    halve(xs);
}

#[spmd::kernel]
fn large_lanes(xs: &mut [usize]) {
    for x in foreach(xs) {
        let mut table = [0; 10_000];
        table[*x] = 1;
        *x = table[*x / 2];
    }
}

#[spmd::kernel]
fn unchecked_right_side(n: usize, xs: &[u8]) -> bool {
    let mut found = false;
    for i in foreach(0..n) {
        found = found || unsafe { *xs.get_unchecked(i) } == 0;
    }
    found
}

#[spmd::kernel]
fn sum_of_halves(xs: &[half::f16]) -> half::f16 {
    let mut sum = half::f16::ZERO;
    for &x in foreach(xs) {
        sum += x;
    }
    sum
}

#[spmd::kernel]
fn best_that_is_cleared(xs: &[f32]) -> Option<f32> {
    let mut best = None;
    for &x in foreach(xs) {
        best = if best.is_none_or(|least| x < least) { Some(x) } else { None };
    }
    best
}

fn main() {}
