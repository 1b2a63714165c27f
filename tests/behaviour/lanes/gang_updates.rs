//! Updates that run once for the gang, and the loops over lanes and over distinct values.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use super::*;

#[spmd::module]
mod tally {
    use spmd::prelude::*;

    #[derive(Clone, Copy, Debug, Default)]
    pub struct Tally {
        pub sum: u32,
        pub gangs: u32,
    }

    impl std::ops::AddAssign<u32> for Tally {
        fn add_assign(&mut self, sum: u32) {
            self.sum += sum;
            self.gangs += 1;
        }
    }

    /// Its own variable is set under a varying condition, and stays each lane's.
    pub fn grade(x: u32) -> u32 {
        let mut grades = [1; 40];
        if x > 50 {
            grades[7] = 2;
        }
        grades[x as usize % 8]
    }

    pub fn count(lanes: &mut u32, iterations: &mut u32) -> u32 {
        *lanes += reduce_add(1);
        *iterations += 1;
        1
    }
}
use tally::{Tally, count, grade};

/// The distinct keys of a gang, in the order of their first lanes.
fn distinct(gang: &[usize], keys: &[u32]) -> Vec<u32> {
    let is_first = |&&i: &&usize| gang.iter().all(|&j| j >= i || keys[j] != keys[i]);
    gang.iter().filter(is_first).map(|&i| keys[i]).collect()
}

modelled! {
    #[given(masks(), numbers(0..99), filled(2))]
    fn an_update_runs_once_if_any_lane_is_on(on: &[bool], xs: &[u32], out: &mut [u32]) -> [u32; 5] {
        let (mut sum, mut steps, mut iterations, mut most, mut never) = (0, 0, 0, 0, 0);
        for i in foreach(0..on.len()) {
            if on[i] {
                sum += reduce_add(xs[i]);
                out[1] += reduce_add(xs[i]);
                (steps, most) = (steps + lane_count() as u32, most.max(reduce_max(xs[i])));
                if any(xs[i] > 50) {
                    iterations += 1;
                }
            }
            if xs[i] > 100 {
                never += 1 + reduce_add(xs[i]);
                out[xs.len() + 9] = reduce_add(xs[i]);
            }
        }
        [sum, steps, iterations, most, never]
    }
    model(width) {
        let gangs = gangs(width, on);
        let values = || gangs.iter().flatten().map(|&i| xs[i]);
        let with_large = gangs.iter().filter(|gang| gang.iter().any(|&i| xs[i] > 50));
        out[1] += values().sum::<u32>();
        [values().sum(), (gangs.len() * width) as u32, with_large.flatten().count() as u32, values().max().unwrap_or(0), 0]
    }

    #[given(masks(), numbers(0..99))]
    fn helpers_and_operators_take_part(on: &[bool], xs: &[u32]) -> (Tally, [u32; 4]) {
        let (mut tally, mut lanes, mut iterations, mut calls, mut inner) = (Tally::default(), 0, 0, 0, 0);
        for i in foreach(0..on.len()) {
            if on[i] {
                tally += reduce_add(grade(xs[i]));
                calls += count(&mut lanes, &mut iterations) + {
                    inner += 1;
                    2
                };
            }
        }
        (tally, [lanes, iterations, calls, inner])
    }
    model(width) {
        let gangs = gangs(width, on);
        let sum = gangs.iter().flatten().map(|&i| grade(xs[i])).sum();
        let lanes = gangs.iter().flatten().count() as u32;
        (Tally { sum, gangs: gangs.len() as u32 }, [lanes, lanes, 3 * gangs.len() as u32, lanes])
    }

    #[given(masks(), all_of([77; 3]))]
    fn a_variable_is_the_gangs_unless_it_says_otherwise(on: &[bool], out: &mut [[u32; 3]]) {
        for i in foreach(0..on.len()) {
            let mut shared = 0;
            let mut own: Varying<u32> = 0;
            let given;
            if on[i] {
                shared += reduce_add(1);
                own += reduce_add(1);
                given = reduce_add(1);
            } else {
                given = reduce_add(100);
            }
            out[i] = [shared, own, given];
        }
    }
    model(width) {
        for (i, gang) in members(width, &vec![true; on.len()]) {
            let count = gang.iter().filter(|&&j| on[j]).count() as u32;
            out[i] = if on[i] { [count; 3] } else { [count, 0, 100 * (gang.len() as u32 - count)] };
        }
    }

    #[given(numbers(0..99), blank(1))]
    fn a_loop_steps_by_the_width(xs: &[u32], out: &mut [u32]) -> usize {
        let (mut base, mut n) = (0, 0);
        while base < xs.len() {
            let i = base + lane_index();
            if i < xs.len() && xs[i] > 40 {
                n += packed_store_active(&mut out[n..], xs[i]);
            }
            base += lane_count();
        }
        n
    }
    model(_width) {
        xs.iter().filter(|&&x| x > 40).zip(out).map(|(&x, place)| *place = x).count()
    }

    #[given(masks(), numbers(0..99))]
    fn the_gang_may_start_a_count_again(on: &[bool], xs: &[u32]) -> u32 {
        let mut run = 0;
        for i in foreach(0..on.len()) {
            if on[i] {
                run += reduce_add(xs[i]);
                if run > 3000 {
                    run = 0;
                }
            }
        }
        run
    }
    model(width) {
        let add = |run: u32, gang: &Vec<usize>| run + gang.iter().map(|&i| xs[i]).sum::<u32>();
        gangs(width, on).iter().fold(0, |run, gang| Some(add(run, gang)).filter(|&run| run <= 3000).unwrap_or(0))
    }

    #[given(masks(), blank(2))]
    fn a_later_loop_may_scan_what_the_gang_counted(on: &[bool], out: &mut [usize]) -> usize {
        let mut n = 0;
        for i in foreach(0..on.len()) {
            if on[i] {
                n += reduce_add(1);
            }
        }
        for i in foreach(0..on.len()) {
            if on[i] {
                out[n] = lane_index();
                n += 1;
            }
        }
        n
    }
    model(width) {
        let members = members(width, on);
        members.iter().zip(&mut out[members.len()..]).for_each(|((i, _), place)| *place = i % width);
        2 * members.len()
    }

    #[given(masks(), numbers(0..99), all_of([77; 3]))]
    fn each_active_lane_runs_alone(on: &[bool], xs: &[u32], log: &mut [[u64; 3]]) -> usize {
        let mut n = 0;
        for i in foreach(0..on.len()) {
            if on[i] {
                for lane in foreach_active() {
                    let lane: Uniform<usize> = lane;
                    log[n] = [lane as u64, lane_mask(), extract(xs[i], lane) as u64];
                    n += 1;
                }
            }
        }
        n
    }
    model(width) {
        let entry = |i: usize| [(i % width) as u64, 1 << (i % width), xs[i] as u64];
        members(width, on).into_iter().zip(log).map(|((i, _), place)| *place = entry(i)).count()
    }

    #[given(masks(), numbers(0..6), filled(6), all_of([77; 3]))]
    fn each_distinct_value_runs_once(on: &[bool], keys: &[u32], visits: &mut [u32], out: &mut [[u32; 3]]) -> u32 {
        let mut order = 0u32;
        for i in foreach(0..on.len()) {
            if on[i] {
                let (mut count, mut own): (u32, Varying<u32>) = (0, 9);
                for key in foreach_unique(keys[i]) {
                    visits[key as usize] += 1;
                    order = order.wrapping_mul(7).wrapping_add(key);
                    count += 1;
                    out[i][0] = lane_mask().count_ones();
                    match key {
                        1 => continue,
                        2 => break,
                        _ => own = key * 10,
                    }
                }
                (out[i][1], out[i][2]) = (count, own);
            }
        }
        order
    }
    model(width) {
        for (i, gang) in members(width, on) {
            let alike = gang.iter().filter(|&&j| keys[j] == keys[i]).count() as u32;
            out[i] = [alike, distinct(&gang, keys).len() as u32, if matches!(keys[i], 1 | 2) { 9 } else { keys[i] * 10 }];
        }
        let all: Vec<u32> = gangs(width, on).iter().flat_map(|gang| distinct(gang, keys)).collect();
        all.iter().for_each(|&key| visits[key as usize] += 1);
        all.iter().fold(0, |order, &key| order.wrapping_mul(7).wrapping_add(key))
    }

    #[given(masks(), each(|_| [0.0, -0.0, f32::NAN, 1.0][fastrand::usize(..4)]))]
    fn floats_are_distinct_by_their_bits(on: &[bool], xs: &[f32]) -> usize {
        let mut count = 0;
        for i in foreach(0..on.len()) {
            if on[i] {
                for _ in foreach_unique(xs[i]) {
                    count += 1;
                }
            }
        }
        count
    }
    model(width) {
        let keys: Vec<u32> = xs.iter().map(|x| x.to_bits()).collect();
        gangs(width, on).iter().map(|gang| distinct(gang, &keys).len()).sum()
    }

    #[given(numbers(0..99), number(1..100))]
    fn gangs_add_up_across_tasks(xs: &[u32], size: usize) -> (u32, u32, u32) {
        let (mut after, mut inside, mut most) = (1, 2, 3);
        for chunk in launch(xs.chunks(size)) {
            let mut sum: Varying<u32> = 0;
            for &x in foreach(chunk) {
                sum += x;
                if x > 50 {
                    inside += reduce_add(x);
                    most = most.max(reduce_max(x));
                }
            }
            after += reduce_add(sum);
        }
        (after, inside, most)
    }
    model(_width) {
        let large = || xs.chunks(size).flatten().copied().filter(|&x| x > 50);
        (1 + xs.iter().sum::<u32>(), 2 + large().sum::<u32>(), large().fold(3, u32::max))
    }
}

#[spmd::function]
fn triangle(n: u32) -> u32 {
    let own: Varying<u32> = n;
    if n == 0 { own } else { triangle(n - 1) + own }
}

modelled! {
    #[given(number(0..9))]
    fn a_call_with_uniform_arguments_declares_a_varying(n: u32) -> u32 {
        reduce_add(triangle(n))
    }
    model(width) {
        n * (n + 1) / 2 * width as u32
    }

    #[given(masks(), numbers(0..9), blank(1))]
    fn a_scan_reads_what_its_iteration_may_have_stored(on: &[bool], a: &mut [u32], out: &mut [u32]) {
        let mut total = 0;
        for i in foreach(0..on.len()) {
            if on[i] {
                a[i] = lane_index() as u32;
            }
            total += a[i];
            out[i] = total;
        }
    }
    model(width) {
        let mut total = 0;
        for i in 0..on.len() {
            a[i] = if on[i] { (i % width) as u32 } else { a[i] };
            total += a[i];
            out[i] = total;
        }
    }
}

#[test]
fn an_atomic_runs_once_for_the_gang() {
    let forms = forms!(
        fn claim(on: &[bool], next: &AtomicU32, slots: &mut [u32]) {
            for i in foreach(0..on.len()) {
                if on[i] {
                    let first: Uniform<u32> = next.fetch_add(reduce_add(1), Relaxed);
                    slots[i] = first + exclusive_scan_add(1);
                }
            }
        }
    );
    for case in Case::all() {
        let on = case.run(masks);
        let claimed = |end: usize| on[..end].iter().filter(|&&is_on| is_on).count() as u32;
        let expected: Vec<u32> =
            (0..on.len()).map(|i| if on[i] { claimed(i) } else { 0 }).collect();
        forms.each(|kernel, form| {
            let (next, mut slots) = (AtomicU32::new(0), vec![0; on.len()]);
            kernel(&on, &next, &mut slots);
            assert_eq!((next.into_inner(), &slots), (claimed(on.len()), &expected), "{form}");
        });
    }
}
