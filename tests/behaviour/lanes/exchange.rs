//! Values that move between lanes. One from a lane that is off is only some number, so it is dropped.

use super::*;

#[spmd::function]
fn if_on<T>(lane: usize, value: T, otherwise: T) -> T {
    if lane_mask() >> (lane % lane_count()) & 1 == 1 { value } else { otherwise }
}

#[spmd::function]
fn picks<T: Lane>(x: T, other: T, lane: usize, from: usize, by: isize) -> [T; 7] {
    let to = lane_index().wrapping_add_signed(by);
    let shifted = shift(x, by);
    [
        if_on(lane, broadcast(x, lane), x),
        if_on(3, extract(x, 3), x),
        insert(x, lane, other),
        if_on(from, shuffle(x, from), x),
        if_on(from, shuffle2(x, other, from), x),
        if_on(to, rotate(x, by), x),
        [shifted, if_on(to, shifted, x)][(to < lane_count()) as usize],
    ]
}

fn model_picks<T: Copy + Default>(
    (width, i, gang): (usize, usize, &[usize]),
    (x, other): (impl Fn(usize) -> T, impl Fn(usize) -> T),
    (lane, from, by): (usize, usize, isize),
) -> [T; 7] {
    let source = |lane: usize| Some(i - i % width + lane % width).filter(|j| gang.contains(j));
    let pick = |lane| x(source(lane).unwrap_or(i));
    let to = (i % width).wrapping_add_signed(by);
    [
        pick(lane),
        pick(3),
        if lane % width == i % width { other(i) } else { x(i) },
        pick(from),
        source(from).filter(|_| from % (2 * width) >= width).map_or(pick(from), other),
        pick(to),
        if to < width { pick(to) } else { T::default() },
    ]
}

fn distance() -> isize {
    [0, 1, -1, 3, -5, 64, -70, isize::MIN, isize::MAX][fastrand::usize(..9)]
}

macro_rules! picks_of {
    ($($name:ident: $type:ty = $values:expr;)*) => {modelled! {$(
        #[given(masks(), $values, $values, number(0..200), numbers(-200..200), distance(), all_of(Default::default()))]
        fn $name(on: &[bool], xs: &[$type], ys: &[$type], lane: usize, from: &[usize], by: isize, out: &mut [[$type; 7]]) {
            for i in foreach(0..on.len()) {
                if on[i] {
                    out[i] = picks(xs[i], ys[i], lane, from[i], by);
                }
            }
        }
        model(width) {
            for (i, gang) in members(width, on) {
                out[i] = model_picks((width, i, &gang), (|j| xs[j], |j| ys[j]), (lane, from[i], by));
            }
        }
    )*}};
}

picks_of! {
    floats_move: f32 = numbers(1..999);
    bytes_move: u8 = numbers(1..256);
    wide_integers_move: i64 = numbers(i64::MIN..i64::MAX);
    truths_move: bool = each(|_| fastrand::bool());
}

modelled! {
    #[given(masks(), numbers(1..999), blank(1), blank(1))]
    fn active_lanes_are_packed(on: &[bool], xs: &[u32], words: &mut [u32], bytes: &mut [u8]) -> (usize, usize) {
        let (mut n, mut m) = (0, 0);
        for i in foreach(0..on.len()) {
            if on[i] {
                n += packed_store_active(&mut words[n..], xs[i]);
                if xs[i] & 1 == 0 {
                    m += packed_store_active(&mut bytes[m..], xs[i] as u8)
                }
            }
        }
        (n, m)
    }
    model(_width) {
        let kept: Vec<u32> = (0..on.len()).filter(|&i| on[i]).map(|i| xs[i]).collect();
        let even: Vec<u8> = kept.iter().filter(|&x| x & 1 == 0).map(|&x| x as u8).collect();
        words[..kept.len()].copy_from_slice(&kept);
        bytes[..even.len()].copy_from_slice(&even);
        (kept.len(), even.len())
    }

    #[given(masks(), numbers(1..999), blank(1))]
    fn active_lanes_are_unpacked(on: &[bool], xs: &[f64], out: &mut [f64]) -> usize {
        let mut n = 0;
        for i in foreach(0..on.len()) {
            let mut x = -1.0;
            if on[i] {
                n += packed_load_active(&xs[n..], &mut x);
            }
            out[i] = x;
        }
        n
    }
    model(_width) {
        let mut rest = xs.iter();
        for (&is_on, x) in on.iter().zip(out) {
            *x = if is_on { *rest.next().unwrap() } else { -1.0 };
        }
        xs.len() - rest.len()
    }

    #[given(filled(64))]
    fn lanes_share_a_uniform_array(out: &mut [usize]) {
        let mut board: Uniform<[usize; MAX_LANES]> = [0; MAX_LANES];
        board[lane_count() - 1 - lane_index()] = lane_index() * 10;
        out[lane_index()] = board[lane_index()];
    }
    model(width) {
        (0..width).for_each(|lane| out[lane] = (width - 1 - lane) * 10);
    }

    #[given(masks(), numbers(0..5), filled(5), blank(1))]
    fn memory_runs_in_lockstep(on: &[bool], keys: &[usize], claims: &mut [usize], winners: &mut [usize]) {
        for i in foreach(0..on.len()) {
            if on[i] {
                claims[keys[i]] = lane_index();
                winners[i] = claims[keys[i]];
            }
        }
    }
    model(width) {
        for gang in gangs(width, on) {
            gang.iter().for_each(|&i| claims[keys[i]] = i % width);
            gang.iter().for_each(|&i| winners[i] = claims[keys[i]]);
        }
    }
}

#[test]
fn a_slice_that_is_too_short_for_the_lanes_panics() {
    let forms = forms!(
        fn pack(count: usize, out: &mut [u32]) {
            let mut n = 0;
            for i in foreach(0..count) {
                n += packed_store_active(&mut out[n..], i as u32);
            }
        }
    );
    let line = line!() - 4;
    forms.each(|kernel, form| {
        kernel(70, &mut filled(70));
        let panic = catch(|| kernel(70, &mut filled(69))).expect_err(form);
        assert!(panic.message.starts_with("too short for the active lanes"), "{form}: {panic:?}");
        assert_eq!(panic.line, line, "{form}");
    });
}
