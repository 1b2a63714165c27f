//! Kinds of fault that users of other SPMD compilers and SIMD libraries have met.

use crate::harness::*;

agree!(
    /// LLVM 22 moves a masked load below the masked store that follows it, unless it is frozen.
    #[given(len(), (0..6 * len()).map(|_| number(0..99)).collect::<Buffer<_>>())]
    fn insertion_sort_across_rows(n: usize, a: &mut [i32]) {
        for i in foreach(0..n) {
            for row in 1..a.len() / n {
                let mut v = a[row * n + i];
                for above in 0..row {
                    let k = above * n + i;
                    if v < a[k] {
                        (a[k], v) = (v, a[k]);
                    }
                }
                a[row * n + i] = v;
            }
        }
    }

    #[given(numbers(0..9), blank(1))]
    fn inactive_lanes_keep_a_struct_that_a_helper_returns(xs: &[f32], out: &mut [f32]) {
        for i in foreach(0..xs.len()) {
            let mut point = Point { x: xs[i], y: i as f32 };
            if xs[i] > 4.0 {
                point = turned(point);
            }
            out[i] = point.x * 2000.0 + point.y;
        }
    }

    #[given(numbers(0..9))]
    fn a_counter_that_no_lane_raises(xs: &[i32]) -> u32 {
        let mut count = 0;
        for i in foreach(0..xs.len()) {
            if xs[i] < 0 {
                count += 1;
            }
        }
        count
    }

    #[given(each(|i| [i32::MIN, 7][i % 2]), numbers(-1..3), blank(1))]
    fn inactive_lanes_do_not_divide(ns: &[i32], ds: &[i32], out: &mut [i32]) {
        for i in foreach(0..ns.len()) {
            let (n, d) = (ns[i], ds[i]);
            if d != 0 && (n != i32::MIN || d != -1) {
                out[i] = (n / d) ^ (n % d);
            }
        }
    }

    #[given(numbers(0..9), 0, blank(1))]
    fn a_uniform_zero_that_no_lane_divides_by(xs: &[u64], d: u64, out: &mut [u64]) {
        for i in foreach(0..xs.len()) {
            if xs[i] > 99 {
                out[i] = xs[i] / d + 5 % d;
            }
        }
    }

    #[given(numbers(0..3), FAR, blank(1))]
    fn nothing_runs_after_every_lane_breaks(xs: &[i32], far: usize, out: &mut [i32]) {
        for i in foreach(0..xs.len()) {
            let mut k = 0;
            while k < 9 {
                if xs[i] < 5 {
                    break;
                }
                k += xs[far];
            }
            out[i] = k;
        }
    }

    #[given(numbers(0..2 * len() as i64 + 1), numbers(-9..9), blank(1))]
    fn a_guard_keeps_an_index_from_being_used(ks: &[usize], a: &[i32], out: &mut [u8]) {
        for i in foreach(0..ks.len()) {
            let (k, shifted) = (ks[i], i + 5);
            let gathered = k < a.len() && a[k] > 0;
            let contiguous = shifted < a.len() && a[shifted] > 0;
            out[i] = gathered as u8 * 2 + contiguous as u8;
        }
    }

    #[given(filled(12))]
    fn a_tiled_loop_visits_three_by_four_points(visits: &mut [u32]) -> u32 {
        let mut count = 0;
        for (y, x) in foreach_tiled((0..3, 0..4)) {
            visits[y * 4 + x] += 1;
            count += 1;
        }
        count
    }

    #[given(numbers(-14..14), each(|_| 12), blank(1))]
    fn division_rounds_towards_zero(ns: &[i32], ds: &[i32], out: &mut [i32]) {
        for i in foreach(0..ns.len()) {
            out[i] =
                ns[i] / ds[i] * 1_000_000 + ns[i] % ds[i] * 10_000 + ns[i] / 12 * 100 + ns[i] % 12;
        }
    }

    #[given((-3..=4).collect::<Buffer<_>>())]
    fn a_sum_of_signed_bytes(xs: &[i8]) -> i8 {
        let mut sum = 0;
        for i in foreach(0..xs.len()) {
            sum += xs[i];
        }
        sum
    }

    #[given(len(), 200, filled(256))]
    fn an_index_that_wraps_onto_itself(columns: usize, w: u8, out: &mut [u32]) {
        for (y, x) in foreach((0..3u8, 0..columns.min(w as usize) as u8)) {
            let at = y.wrapping_mul(w).wrapping_add(x) as usize;
            out[at] = out[at] * 7 + y as u32;
        }
    }

    #[given(len(), (0..256).map(|i| i as f32).collect::<Buffer<_>>(), blank(1))]
    fn an_index_that_wraps_within_a_gang(n: usize, table: &[f32], out: &mut [f32]) {
        for i in foreach(0..n) {
            out[i] = table[(i as u8).wrapping_add(250) as usize];
        }
    }
);

#[spmd::data]
#[derive(Clone, Copy)]
struct Point {
    x: f32,
    y: f32,
}

#[spmd::function]
fn turned(point: Point) -> Point {
    Point { x: -point.y, y: point.x }
}

macro_rules! at_the_edge_of_a_page {
    ($($name:ident: $type:ty),*) => {$(
        #[test]
        fn $name() {
            let forms = forms!(
                fn sums(xs: &[$type]) -> (u64, u64, u64) {
                    let (mut plain, mut reversed, mut by_threes) = (0, 0, 0);
                    for i in foreach(0..xs.len()) {
                        plain += xs[i] as u64 * i as u64;
                        reversed += xs[xs.len() - 1 - i] as u64 * i as u64;
                    }
                    for i in foreach(0..xs.len().div_ceil(3)) {
                        by_threes += xs[3 * i] as u64 * i as u64;
                    }
                    (plain, reversed, by_threes)
                }
            );
            for len in 1..=70 {
                let xs: Buffer<$type> = (1..=len).collect();
                forms.each(|kernel, form| assert_eq!(kernel(&xs), (forms.plain)(&xs), "{form}, {len}"));
            }
        }
    )*};
}

at_the_edge_of_a_page!(bytes_before_an_unreadable_page: u8, words_before_an_unreadable_page: u32);

#[test]
#[cfg(all(unix, target_pointer_width = "64"))]
#[cfg(target_pointer_width = "64")]
fn indices_past_what_32_bit_offsets_reach() {
    let forms = forms!(
        fn copy_within(from: &[u32], start: usize, huge: &mut [u32], out: &mut [u32]) {
            for i in foreach(0..from.len()) {
                huge[from[i] as usize + 1] = huge[from[i] as usize] + 1;
            }
            for i in foreach(0..from.len()) {
                out[i] = huge[from[i] as usize + 1] * 100 + huge[start + i];
            }
        }
    );
    let places: [u32; 5] = [538_200_000, 1 << 31, 10, (1 << 31) + 12_345, (1 << 30) + 7];
    // SAFETY: zero is a `u32`.
    let mut huge = unsafe { Buffer::<u32>::zeroed((1 << 31) + 20_000) };
    let from: Vec<u32> = places.into_iter().cycle().take(70).collect();
    forms.each(|kernel, form| {
        for (value, place) in (1..).zip(places) {
            huge[place as usize..][..2].copy_from_slice(&[value, 0]);
        }
        let mut out = [0; 70];
        kernel(&from, (1 << 31) - 3, &mut huge, &mut out);
        assert_eq!(out[..5], [200, 300, 400, 502, 603], "{form}");
        assert_eq!(out[65..], [200, 300, 400, 500, 600], "{form}");
    });
}

/// A masked store that was a load, a blend and a whole store would undo the other thread's work.
#[test]
#[cfg(not(target_arch = "wasm32"))]
fn threads_that_own_neighbouring_bytes_lose_none() {
    use std::sync::Barrier;
    use std::thread;

    const ROUNDS: usize = 20_001;
    let forms = forms!(
        fn raise_the_odd(bytes: &mut [u8]) {
            for i in foreach(0..bytes.len()) {
                if bytes[i] & 1 == 1 {
                    bytes[i] = bytes[i].wrapping_add(2);
                }
            }
        }
    );
    forms.each(|kernel, form| {
        let (target, start) = (spmd::Target::active(), Barrier::new(2));
        let mut bytes = [1u8; 14];
        thread::scope(|scope| {
            for own in bytes.chunks_mut(7) {
                scope.spawn(|| {
                    start.wait();
                    spmd::with_target(target, || (0..ROUNDS).for_each(|_| kernel(own)));
                });
            }
        });
        assert_eq!(bytes, [(1 + 2 * ROUNDS) as u8; 14], "{form}");
    });
}

#[test]
fn math_functions_hold_at_awkward_arguments() {
    let forms = forms!(
        fn both(xs: &[f32], exponent: f32, powers: &mut [f32], sines: &mut [f32]) {
            for i in foreach(0..xs.len()) {
                (powers[i], sines[i]) = (xs[i].powf(exponent), xs[i].sin());
            }
        }
    );
    forms.each(|kernel, form| {
        let (mut powers, mut sines) = ([0.0; 3], [0.0; 3]);
        kernel(&[-1.0, 1e9, -0.0], 2.0, &mut powers, &mut sines);
        assert_eq!(powers[0], 1.0, "{form}");
        assert!((sines[1] - 0.545_843_4).abs() < 2.0 * f32::EPSILON, "{form}: {}", sines[1]);
        assert_eq!(sines[2].to_bits(), (-0.0f32).to_bits(), "{form}");
    });
}
