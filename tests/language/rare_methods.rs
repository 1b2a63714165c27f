//! The methods that the compiler reads only for the kernels that name them.

use std::assert_matches;
use std::num::FpCategory;
use std::sync::atomic::{AtomicU8, Ordering};

use half::{bf16, f16};
use spmd::Target;
use spmd::prelude::*;

use crate::harness::{agree, panic_on};

in_lanes! {
    fn strict_and_unchecked_integers(x: u32) -> ([i32; 10], [u8; 7]) {
        let (n, y, count) = (i32::from(x as i8), i32::from((x >> 3) as i8 | 1), x % 4);
        let signed = [
            n.strict_add(y).strict_mul(y).strict_sub(n),
            n.strict_div(y).strict_neg(),
            n.strict_rem(y).strict_abs(),
            n.strict_div_euclid(y),
            n.strict_rem_euclid(y).strict_shl(count),
            n.strict_pow(count).strict_shr(count),
            n.strict_add_unsigned(x / 4).strict_sub_unsigned(x / 3),
            (x / 2 + 128).strict_add_signed(n).checked_signed_diff(!x).unwrap_or(9),
            (x % 99 + 128).strict_sub_signed(n).cast_signed(),
            // SAFETY: the numbers have 8 bits, and the count is below 4.
            unsafe { n.unchecked_neg().unchecked_shl(count).unchecked_mul(y).unchecked_shr(1) },
        ];
        let [a, b, c, d] = (!x).to_le_bytes();
        let (low, high) = a.carrying_mul_add(b, c, d);
        let difference = a.checked_signed_diff(b).map_or(9, i8::cast_unsigned);
        #[allow(deprecated, clippy::legacy_numeric_constants)]
        let (least, most) = (i8::min_value().cast_unsigned(), u8::max_value());
        (signed, [low, high, difference, least, most, char::MAX_LEN_UTF8 as u8, char::MAX_LEN_UTF16 as u8])
    }

    fn single_bits_are_found(x: u32) -> ([u32; 3], [i8; 2], [Option<u32>; 4]) {
        let (byte, wide) = (x as i8, u64::from(x) << (x % 33));
        (
            [x.isolate_lowest_one(), x.isolate_highest_one(), wide.bit_width()],
            [byte.isolate_lowest_one(), byte.isolate_highest_one()],
            [byte.lowest_one(), byte.highest_one(), wide.lowest_one(), wide.highest_one()],
        )
    }

    // Small whole numbers, so that no rearrangement changes the result.
    fn algebraic_operations(x: u32) -> f32 {
        let (a, b) = (f32::from(x as u8), (x % 7 + 1) as f32);
        a.algebraic_add(b).algebraic_mul(a).algebraic_sub(a.algebraic_rem(b)).algebraic_div(4.0)
    }

    fn flags_and_defaults(x: u32) -> ([Option<u32>; 2], [u32; 3]) {
        let (mut flag, mut calls) = (x & 1 == 0, 0);
        if x & 6 == 2 {
            std::hint::cold_path();
            flag.toggle();
        }
        let lazy = flag.ok_or_else(|| {
            calls += 1;
            x / 2
        });
        let mapped = x.checked_sub(9).map_or_default(|n| n / 3);
        ([(x & 8 == 0).ok_or(x).err(), lazy.err()], [calls, mapped, lazy.map_or_default(|()| 5)])
    }

    fn slices_lose_their_ends(x: u32) -> [usize; 3] {
        let bits = [0, 1, 2, 3].map(|at| x >> at & 1);
        let part = &bits[..x as usize % 5];
        let inside = part.strip_circumfix(&[1], &[1]).map_or(9, |rest| rest.len());
        [part.trim_prefix(&[1, 0]).len(), part.trim_suffix(&[1]).len(), inside]
    }

    #[allow(deprecated)]
    fn floats_are_classified(x: u32) -> (u8, u8, bool, f32, i16) {
        let single = f32::from_bits(x.rotate_right(9));
        let double = [0.0, -1e-310, 1.0, f64::NAN, f64::NEG_INFINITY][x as usize % 5];
        let small = f32::from(x as i8) * std::f32::consts::EULER_GAMMA;
        // SAFETY: it is finite, and below 128 in size.
        let whole = unsafe { small.to_int_unchecked() };
        let is_tiny = double.classify() == FpCategory::Subnormal;
        (single.classify() as u8, double.classify() as u8, is_tiny, single.abs_sub(small), whole)
    }

    #[allow(clippy::option_map_unit_fn)]
    fn slices_lend_arrays(x: u32) -> ([u8; 7], [usize; 3]) {
        let mut items = [x as u8, 1, 2, 3, 4, 5, 6];
        let part = &mut items[..x as usize % 8];
        part.first_chunk_mut::<2>().map(|pair| pair.reverse());
        part.last_chunk_mut::<3>().map(|[first, ..]| *first ^= 8);
        part.as_mut_array::<4>().map(|[.., last]| *last ^= 16);
        if let Some((head, rest)) = part.split_first_chunk_mut::<2>()
            && let Some((_, tail)) = rest.split_last_chunk_mut::<2>()
        {
            head.swap_with_slice(tail);
        }
        part.as_rchunks_mut::<3>().1.iter_mut().for_each(|[_, middle, _]| *middle ^= 32);
        part.split_at_mut_checked(5).map(|(_, rest)| rest.fill(9));
        // SAFETY: half of the length is in bounds.
        let (front, back) = unsafe { part.split_at_mut_unchecked(part.len() / 2) };
        let sizes = [
            front.len() + 8 * back.as_rchunks::<2>().0.len(),
            back.last().map_or(0, |&last| last.into()),
            part.array_windows().filter(|[a, _, c]| a < c).count(),
        ];
        let [first, .., last] = items.each_mut();
        std::mem::swap(first, last);
        (items, sizes)
    }

    fn slices_and_iterators_are_tested(x: u32) -> ([bool; 7], [u8; 4], u32) {
        let (mut bytes, mut calls) = (x.to_be_bytes(), 0);
        let part = &bytes[..x as usize % 5];
        let truths = [
            part.is_sorted(),
            [1.0, f32::from_bits(x), 2.0].is_sorted(),
            part.is_sorted_by(|a, b| a > b),
            part.is_sorted_by_key(|byte| byte % 4),
            part.iter().inspect(|_| calls += 1).is_sorted(),
            part.is_ascii(),
            bytes[3..].eq_ignore_ascii_case(b"a"),
        ];
        bytes[..2].make_ascii_lowercase();
        bytes[2..].make_ascii_uppercase();
        (truths, bytes, calls)
    }

    fn iterators_are_taken_from_the_back(x: u32) -> ([Option<usize>; 5], [u32; 3]) {
        let (items, mut calls) = ([x, 1, x / 2, 3, x / 4, 6], 0);
        let mut range = x as usize % 5..=3;
        let mut doubled = items.iter().copied().enumerate().map(|(at, n)| at as u32 ^ n);
        let found = [
            range.next_back(),
            range.next_back(),
            (0..x as usize % 9).rfind(|n| n % 3 == 1),
            doubled.rposition(|n| n > 5),
            items.windows(2).rposition(|pair| pair[0] > pair[1]),
        ];
        let mut gappy = items.iter().map_while(|n| n.checked_sub(2)).fuse();
        let after_gap = (0..5).filter_map(|_| gappy.next()).inspect(|n| calls ^= n).count();
        (found, [(range.count() + 8 * doubled.len()) as u32, after_gap as u32, calls])
    }

    #[allow(clippy::option_map_unit_fn, clippy::needless_option_as_deref, clippy::map_flatten)]
    fn options_and_results(x: u32) -> ([Option<u32>; 6], u32) {
        let (mut maybe, mut seen) = (x.checked_sub(9), 0);
        let either = if x & 1 == 0 { Ok(maybe) } else { Err(x) };
        let turned = either.inspect(|_| seen += 1).inspect_err(|_| seen += 2).transpose();
        let taken = maybe.inspect(|_| seen += 4).take_if(|n| *n & 2 == 0);
        maybe.iter_mut().for_each(|n| *n /= 2);
        maybe.as_mut().as_deref_mut().map(|n| *n ^= 1);
        let (first, second) = maybe.zip(taken).unzip();
        *maybe.get_or_insert_default() ^= 5;
        let nested = either.map(|inner| inner.ok_or(7)).flatten();
        ([taken, first, second, maybe, turned.transpose().unwrap_or(Some(1)), nested.err()], seen)
    }
}

#[spmd::module]
mod tallied {
    use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

    pub struct Tallied<'a>(pub bool, pub &'a AtomicU8);

    impl PartialEq for Tallied<'_> {
        fn eq(&self, other: &Self) -> bool {
            self.0 == other.0
        }
    }

    impl PartialOrd for Tallied<'_> {
        fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
            self.1.fetch_add(1, Relaxed);
            self.0.partial_cmp(&other.0)
        }
    }
}

#[test]
fn is_sorted_compares_as_often_as_in_plain_rust() {
    #[spmd::kernel]
    fn kernel(items: &[tallied::Tallied<'_>]) -> bool {
        items.is_sorted()
    }

    let run = |length, high| {
        let count = AtomicU8::new(0);
        let items: Vec<_> = (0..length).map(|at| tallied::Tallied(at == high, &count)).collect();
        (kernel(&items), count.into_inner())
    };
    let lengths = [0, 1, 32, 33, 34, 65, 66, 70];
    agree(|| {
        lengths.iter().flat_map(|&length| (0..70).map(move |high| run(length, high))).collect()
    });
}

#[test]
fn each_space_and_control_is_known() {
    #[spmd::kernel]
    fn kernel(out: &mut [[bool; 2]]) {
        for (code, out) in foreach(out.iter_mut().enumerate()) {
            // SAFETY: the codes end before the surrogates.
            let symbol = unsafe { char::from_u32_unchecked(code as u32) };
            *out = [symbol.is_whitespace(), symbol.is_control()];
        }
    }

    const END: char = '\u{3100}';
    assert!(!(END..=char::MAX).any(|symbol| symbol.is_whitespace() || symbol.is_control()));
    agree(|| {
        let mut out = vec![[false; 2]; END as usize];
        kernel(&mut out);
        out
    });
}

#[test]
fn panics_have_the_message_of_plain_rust() {
    #[spmd::kernel]
    fn kernel(case: usize, least: i8, flag: &AtomicU8) {
        let order = [Ordering::Release, Ordering::Acquire, Ordering::AcqRel][case % 3];
        match case {
            0 | 2 => _ = flag.load(order),
            1 | 5 => flag.store(1, order),
            3 | 8 => _ = flag.compare_exchange(0, 1, Ordering::Relaxed, order),
            4 => _ = least.strict_abs(),
            6 => _ = least.strict_pow(2),
            7 => _ = least.strict_shl(8),
            9 => _ = least.strict_shr(8),
            10 => _ = least.strict_div(-1),
            11 => _ = least.strict_rem_euclid(-1),
            12 => _ = least.strict_sub_unsigned(1),
            13 => _ = least.cast_unsigned().strict_neg(),
            14 => _ = 0_u8.strict_add_signed(least),
            15 => std::assert_matches!(Some(least), None | Some(0)),
            16 => assert_matches!((least, case), (n, _) if n > 0, "case {case}"),
            _ => [least].swap_with_slice(&mut []),
        }
    }

    for case in 0..18 {
        let message = |target| panic_on(target, || kernel(case, i8::MIN, &0.into())).message;
        for &target in Target::available() {
            assert_eq!(message(target), message(Target::Generic1), "case {case} on {target}");
        }
    }
}

macro_rules! halves {
    ($name:ident, $ty:ident, $from_f64:ident) => {
        #[test]
        fn $name() {
            #[spmd::kernel]
            fn kernel(xs: &[f64], out: &mut [([$ty; 5], [i32; 4])]) {
                #[rustfmt::skip]
                const HALVES: [$ty; 20] = [
                    $ty::PI, $ty::E, $ty::SQRT_2, $ty::LN_2, $ty::LN_10, $ty::LOG2_E, $ty::LOG2_10,
                    $ty::LOG10_E, $ty::LOG10_2, $ty::FRAC_1_PI, $ty::FRAC_2_PI, $ty::FRAC_2_SQRT_PI,
                    $ty::FRAC_1_SQRT_2, $ty::FRAC_PI_2, $ty::FRAC_PI_3, $ty::FRAC_PI_4, $ty::FRAC_PI_6,
                    $ty::FRAC_PI_8, $ty::MAX_SUBNORMAL, $ty::MIN_POSITIVE_SUBNORMAL,
                ];
                #[rustfmt::skip]
                const SIZES: [i32; 7] = [
                    $ty::RADIX as i32, $ty::DIGITS as i32, $ty::MANTISSA_DIGITS as i32, $ty::MIN_EXP,
                    $ty::MAX_EXP, $ty::MIN_10_EXP, $ty::MAX_10_EXP,
                ];
                for i in foreach(0..xs.len()) {
                    let (x, constant) = ($ty::$from_f64(xs[i]), HALVES[i % 20]);
                    let swapped = $ty::from_be_bytes(constant.to_le_bytes());
                    let order = x.total_cmp(&-constant) as i32;
                    out[i] = (
                        [x, constant, swapped, x.signum(), x.clamp(-constant, constant)],
                        [SIZES[i % 7], x.classify() as i32, x.is_normal().into(), order],
                    );
                }
            }

            // Around the ties of both types, at each exponent where they or `f32` run out.
            let exponents = [-1023, -150, -134, -133, -132, -127, -25, -24, -15, 0, 15, 16, 127, 128, 1024];
            let ties = [0, 1 << 41, 3 << 41, 1 << 44, 3 << 44, 1 << 51, 0x7ff << 41, 0xff << 44];
            let xs: Vec<_> = exponents
                .iter()
                .flat_map(|exponent| ties.map(|tie| (((exponent + 1023) as u64) << 52) + tie))
                .flat_map(|bits| [0, 1, 1 << 32, 1 << 63, -1, -1 << 32].map(|by| bits.wrapping_add_signed(by)))
                .map(f64::from_bits)
                .collect();
            agree(|| {
                let mut out = vec![Default::default(); xs.len()];
                kernel(&xs, &mut out);
                out
            });
        }
    };
}

halves!(members_of_f16, f16, from_f64_const);
halves!(members_of_bf16, bf16, from_f64);
