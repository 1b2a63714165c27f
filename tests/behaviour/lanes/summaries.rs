//! What the gang as a whole knows: its lanes, and reductions and scans over those that are on.

use super::*;

fn with_nans() -> Buffer<f32> {
    each(|_| if fastrand::u8(..4) == 0 { f32::NAN } else { number(1..3) })
}

/// How many lanes take each step of halving `x` that this one does, in all.
#[spmd::function]
fn company(x: u32) -> u32 {
    if x == 0 { 0 } else { reduce_add(1) + company(x / 2) }
}

modelled! {
    #[given(masks(), all_of([77; 3]))]
    fn lanes_know_their_place(on: &[bool], out: &mut [[u64; 3]]) {
        for i in foreach(0..on.len()) {
            if coherent(on[i]) {
                out[i] = [lane_index() as u64, lane_count() as u64, lane_mask()];
            }
        }
    }
    model(width) {
        for (i, gang) in members(width, on) {
            out[i] = [(i % width) as u64, width as u64, gang.iter().map(|j| 1 << (j % width)).sum()];
        }
    }

    #[given(masks(), numbers(0..20), blank(1))]
    fn votes(on: &[bool], xs: &[u32], out: &mut [u8]) {
        for i in foreach(0..on.len()) {
            if on[i] {
                out[i] = bits(any(xs[i] == 0), all(xs[i] > 1), none(xs[i] == 5), all(on[i]));
            }
        }
    }
    model(width) {
        for (i, gang) in members(width, on) {
            let has = |test: fn(u32) -> bool| gang.iter().any(|&j| test(xs[j]));
            out[i] = bits(has(|x| x == 0), !has(|x| x <= 1), !has(|x| x == 5), true);
        }
    }

    #[given(masks(), numbers(-128..128), all_of([77; 6]), all_of([77; 6]))]
    fn integers_reduce_in_their_own_type(on: &[bool], xs: &[i8], small: &mut [[i8; 6]], large: &mut [[u64; 6]]) {
        for i in foreach(0..on.len()) {
            if on[i] {
                let (x, y) = (xs[i], xs[i] as u64);
                small[i] = [reduce_add(x), reduce_mul(x | 1), reduce_min(x), reduce_max(x), reduce_and(x), reduce_or(x)];
                large[i] = [reduce_add(y), reduce_mul(y | 1), reduce_min(y), reduce_max(y), reduce_and(y), reduce_or(y)];
            }
        }
    }
    model(width) {
        macro_rules! reductions {
            ($type:ty, $gang:expr) => {{
                let values = || $gang.iter().map(|&j| xs[j] as $type);
                [
                    values().fold(0, <$type>::wrapping_add),
                    values().map(|x| x | 1).fold(1, <$type>::wrapping_mul),
                    values().min().unwrap(),
                    values().max().unwrap(),
                    values().fold(!0, |a, b| a & b),
                    values().fold(0, |a, b| a | b),
                ]
            }};
        }
        for (i, gang) in members(width, on) {
            (small[i], large[i]) = (reductions!(i8, gang), reductions!(u64, gang));
        }
    }

    #[given(masks(), with_nans(), all_of([77.0; 4]))]
    fn extrema_of_floats_skip_nan(on: &[bool], xs: &[f32], out: &mut [[f64; 4]]) {
        for i in foreach(0..on.len()) {
            if on[i] {
                let whole = xs[i].max(1.0) as f64;
                out[i] = [reduce_add(whole), reduce_mul(whole), reduce_min(xs[i]) as f64, reduce_max(-xs[i]) as f64];
            }
        }
    }
    model(width) {
        for (i, gang) in members(width, on) {
            let wholes = || gang.iter().map(|&j| xs[j].max(1.0) as f64);
            let least = gang.iter().map(|&j| xs[j]).fold(f32::NAN, f32::min) as f64;
            out[i] = [wholes().sum(), wholes().product(), least, -least];
        }
    }

    #[given(masks(), with_nans(), all_of((Some(7.0), Some(7))), blank(1))]
    fn equal_lanes_give_their_value(on: &[bool], xs: &[f32], out: &mut [(Option<f32>, Option<u16>)], truths: &mut [u8]) {
        for i in foreach(0..on.len()) {
            if on[i] {
                out[i] = (reduce_equal(xs[i]), reduce_equal((i / 12) as u16));
                truths[i] = reduce_equal(i % 24 < 12).map_or(2, u8::from);
            }
        }
    }
    model(width) {
        fn common<T: PartialEq>(gang: &[usize], of: impl Fn(usize) -> T) -> Option<T> {
            gang.iter().all(|&j| of(j) == of(gang[0])).then(|| of(gang[0]))
        }
        for (i, gang) in members(width, on) {
            out[i] = (common(&gang, |j| xs[j]), common(&gang, |j| (j / 12) as u16));
            truths[i] = common(&gang, |j| j % 24 < 12).map_or(2, u8::from);
        }
    }

    #[given(masks(), numbers(0..256), all_of([77; 5]), blank(1))]
    fn scans_take_the_active_lanes_below(on: &[bool], xs: &[u8], out: &mut [[u8; 5]], sums: &mut [f32]) {
        for i in foreach(0..on.len()) {
            if on[i] {
                let x = xs[i];
                let truths = bits(exclusive_scan_and(x > 9), exclusive_scan_or(x < 9), false, false);
                out[i] = [exclusive_scan_add(x), exclusive_scan_and(x), exclusive_scan_or(x), exclusive_scan_add(1), truths];
                sums[i] = exclusive_scan_add(x as f32);
            }
        }
    }
    model(width) {
        for (i, gang) in members(width, on) {
            let below = || gang.iter().filter(|&&j| j < i).map(|&j| xs[j]);
            out[i] = [
                below().fold(0, u8::wrapping_add),
                below().fold(!0, |a, b| a & b),
                below().fold(0, |a, b| a | b),
                below().count() as u8,
                bits(below().all(|x| x > 9), below().any(|x| x < 9), false, false),
            ];
            sums[i] = below().map(u32::from).sum::<u32>() as f32;
        }
    }

    /// These are two faults that other compilers have had.
    #[given(filled(64))]
    fn lanes_that_are_off_have_no_say(out: &mut [u8]) -> i8 {
        if lane_index() < 4 {
            out[lane_index()] = all(lane_index() < 4) as u8;
        }
        reduce_add(if lane_index() < 8 { lane_index() as i8 - 3 } else { 0 })
    }
    model(width) {
        out[..width.min(4)].fill(1);
        (-3..=4).take(width).sum()
    }

    #[given(numbers(0..9), blank(1))]
    fn lanes_leave_an_inner_loop_one_by_one(counts: &[u32], out: &mut [u32]) {
        for i in foreach(0..counts.len()) {
            let mut company = 0;
            for _ in 0..counts[i] {
                let lanes = lane_mask().count_ones();
                company += lanes;
            }
            out[i] = company * 100 + reduce_add(1);
        }
    }
    model(width) {
        for (i, gang) in members(width, &vec![true; counts.len()]) {
            out[i] = gang.iter().map(|&j| counts[j].min(counts[i])).sum::<u32>() * 100 + gang.len() as u32;
        }
    }

    #[given(masks(), numbers(-99..99), blank(1), filled(5))]
    fn what_crosses_iterations_keeps_its_meaning(on: &[bool], xs: &[i32], out: &mut [i32], bins: &mut [u32]) -> (i32, usize) {
        let (mut total, mut least, mut at) = (0, 0, 0);
        for i in foreach(0..on.len()) {
            if on[i] {
                let x = xs[i] + reduce_max(xs[i]);
                out[i] = total;
                total += x;
                bins[x.rem_euclid(5) as usize] += 1;
                if x < least {
                    (least, at) = (x, i);
                }
            }
        }
        (total, at)
    }
    model(width) {
        let (mut total, mut least, mut at) = (0, 0, 0);
        for (i, gang) in members(width, on) {
            let x = xs[i] + gang.iter().map(|&j| xs[j]).max().unwrap();
            out[i] = total;
            total += x;
            bins[x.rem_euclid(5) as usize] += 1;
            if x < least {
                (least, at) = (x, i);
            }
        }
        (total, at)
    }

    #[given(masks(), numbers(-99..99), filled(64))]
    fn varying_variables_live_across_iterations(on: &[bool], xs: &[i32], out: &mut [i32]) -> i32 {
        let mut sum: Varying<i32> = 1;
        for i in foreach(0..on.len()) {
            if on[i] {
                sum = sum * 3 % 1000 + xs[i];
            }
        }
        out[lane_index()] = sum;
        reduce_add(sum)
    }
    model(width) {
        out[..width].fill(1);
        for (i, _) in members(width, on) {
            out[i % width] = out[i % width] * 3 % 1000 + xs[i];
        }
        out[..width].iter().sum()
    }

    #[given(masks(), numbers(0..99), blank(1))]
    fn a_recursive_helper_sees_the_lanes_of_each_call(on: &[bool], xs: &[u32], out: &mut [u32]) {
        for i in foreach(0..on.len()) {
            if on[i] {
                out[i] = company(xs[i]);
            }
        }
    }
    model(width) {
        let depth = |i: usize| u32::BITS - xs[i].leading_zeros();
        for (i, gang) in members(width, on) {
            out[i] = gang.iter().map(|&j| depth(j).min(depth(i))).sum();
        }
    }

    #[given(planted(numbers(1..99), 0), blank(1))]
    fn the_gang_leaves_together(xs: &[u32], out: &mut [u32]) -> Option<usize> {
        for i in foreach(0..xs.len()) {
            out[i] = 1;
            if any(xs[i] == 0) {
                return Some(reduce_max(i));
            }
            out[i] = 2;
        }
        None
    }
    model(width) {
        for gang in gangs(width, &vec![true; xs.len()]) {
            let leaves = gang.iter().any(|&i| xs[i] == 0);
            gang.iter().for_each(|&i| out[i] = if leaves { 1 } else { 2 });
            if leaves {
                return gang.last().copied();
            }
        }
        None
    }
}
