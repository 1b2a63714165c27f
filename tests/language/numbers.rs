//! The methods of the primitive types.

use half::{bf16, f16};
use spmd::prelude::*;

use crate::harness::agree;

/// Makes a test of a list of expressions of one type, over every pair of some values.
macro_rules! for_pairs {
    ($name:ident, $values:expr, |$x:ident, $y:ident: $ty:ty| -> [$result:ty; $count:literal] $body:block) => {
        #[test]
        fn $name() {
            #[spmd::kernel]
            fn kernel(xs: &[$ty], ys: &[$ty], out: &mut [[$result; $count]]) {
                for i in foreach(0..xs.len()) {
                    let ($x, $y) = (xs[i], ys[i]);
                    out[i] = $body;
                }
            }

            let values: Vec<$ty> = $values.into_iter().collect();
            let (xs, ys): (Vec<_>, Vec<_>) =
                values.iter().flat_map(|&x| values.iter().map(move |&y| (x, y))).unzip();
            agree(|| {
                let mut out = vec![[<$result>::default(); $count]; xs.len()];
                kernel(&xs, &ys, &mut out);
                let cases = xs.iter().zip(&ys).zip(out);
                cases
                    .flat_map(|(case, row)| {
                        row.into_iter().enumerate().map(move |cell| (case, cell))
                    })
                    .collect()
            });
        }
    };
}

macro_rules! edges {
    ($ty:ident) => {
        [
            0,
            1,
            2,
            3,
            7,
            10,
            64,
            100,
            $ty::MAX / 2,
            $ty::MAX / 2 + 1,
            $ty::MAX - 1,
            $ty::MAX,
            $ty::MAX.isqrt() + 1,
        ]
        .into_iter()
        .flat_map(|n| [n, !n])
    };
}

/// A flag is folded into the number before it, so that one list can hold both.
macro_rules! integers {
    ($name:ident, $ty:ident) => {
        for_pairs!($name, edges!($ty), |x, y: $ty| -> [$ty; 31] {
            let (n, divisor) = (y as u32 % 70, if y == 0 { 5 } else { y });
            let flagged = |(value, flag): ($ty, bool)| if flag { !value } else { value };
            [
                (x.count_ones() + 3 * x.leading_zeros() + 5 * x.trailing_zeros()) as $ty,
                (x.count_zeros() + 3 * x.leading_ones() + 5 * x.trailing_ones()) as $ty,
                x.rotate_left(n) ^ y.rotate_right(n),
                x.swap_bytes() ^ y.reverse_bits(),
                $ty::from_be_bytes(x.to_le_bytes()),
                x.wrapping_div(divisor),
                x.wrapping_rem_euclid(divisor),
                flagged(x.overflowing_div_euclid(divisor)),
                flagged(x.overflowing_add(y)),
                flagged(x.overflowing_sub(y)),
                flagged(x.overflowing_mul(y)),
                flagged(x.overflowing_neg()),
                flagged(x.overflowing_shr(n)),
                flagged(x.overflowing_pow(n)),
                x.checked_rem(y).unwrap_or(9),
                x.checked_shl(n).unwrap_or(9),
                x.checked_ilog(y).unwrap_or(99) as $ty,
                x.checked_ilog2().zip(x.checked_ilog10()).map_or(99, |(two, ten)| two + 3 * ten)
                    as $ty,
                x.unbounded_shl(n) ^ x.unbounded_shr(n),
                x.saturating_add(y),
                x.saturating_sub(y),
                x.saturating_mul(y),
                x.saturating_div(divisor),
                x.saturating_pow(n),
                x.wrapping_pow(n),
                x.abs_diff(y) as $ty,
                x.midpoint(y),
                x.max(0).isqrt(),
                x.clamp(y.min(3), y.max(3)),
                x.cmp(&y).then(y.cmp(&3)).reverse() as $ty,
                u8::try_from(x).map_or(9, |byte| byte as $ty),
            ]
        });
    };
}

macro_rules! signed {
    ($name:ident, $ty:ident) => {
        for_pairs!($name, edges!($ty), |x, y: $ty| -> [$ty; 10] {
            [
                x.wrapping_abs(),
                x.unsigned_abs() as $ty,
                x.checked_abs().unwrap_or(9),
                x.saturating_abs(),
                x.saturating_neg(),
                x.signum(),
                $ty::from(x.is_positive()) - $ty::from(y.is_negative()),
                x.checked_isqrt().unwrap_or(-1),
                x.checked_add_unsigned(y.cast_unsigned()).unwrap_or(9),
                x.saturating_sub_unsigned(y.cast_unsigned()),
            ]
        });
    };
}

macro_rules! unsigned {
    ($name:ident, $ty:ident) => {
        for_pairs!($name, edges!($ty), |x, y: $ty| -> [$ty; 12] {
            [
                x.is_power_of_two().into(),
                x.checked_next_power_of_two().unwrap_or(9),
                x.div_ceil(y.max(1)),
                (x / 2).next_multiple_of(y / 2 + 1),
                x.checked_next_multiple_of(y).unwrap_or(9),
                x.is_multiple_of(y).into(),
                x.checked_add_signed(y.cast_signed()).unwrap_or(9),
                x.saturating_add_signed(y.cast_signed()),
                x.saturating_sub_signed(y.cast_signed()),
                x.carrying_add(y, x & 1 == 1).1.into(),
                x.borrowing_sub(y, x & 1 == 1).1.into(),
                x.carrying_mul(y, x).1,
            ]
        });
    };
}

macro_rules! floats {
    ($name:ident, $ty:ident) => {
        for_pairs!(
            $name,
            [
                0.0,
                0.5,
                0.5 - $ty::EPSILON / 4.0,
                1.0,
                1.5,
                2.5,
                0.1,
                7.3,
                1.0 / $ty::EPSILON + 1.0,
                $ty::MIN_POSITIVE / 3.0,
                $ty::from_bits(1),
                $ty::MAX,
                $ty::INFINITY,
                $ty::NAN
            ]
            .into_iter()
            .flat_map(|x| [x, -x]),
            |x, y: $ty| -> [$ty; 26] {
                let truths = [
                    x.is_nan(),
                    x.is_finite(),
                    x.is_infinite(),
                    x.is_normal(),
                    x.is_subnormal(),
                    x.is_sign_negative(),
                ];
                [
                    truths.iter().fold(0.0, |bits, &truth| bits * 2.0 + $ty::from(truth)),
                    x.round(),
                    x.round_ties_even(),
                    x.floor(),
                    x.ceil(),
                    x.trunc(),
                    x.fract(),
                    x.signum(),
                    x.abs().copysign(y),
                    x.clamp(-1.0, 2.0),
                    x.min(y) + 0.0,
                    x.max(y) + 0.0,
                    x.sqrt().recip(),
                    x.mul_add(y, 0.1),
                    x.to_degrees(),
                    x.to_radians(),
                    x.rem_euclid(y),
                    x.div_euclid(y),
                    x.midpoint(y),
                    x.next_up(),
                    x.next_down(),
                    x.powi(2),
                    x.powi(y.clamp(-9.0, 9.0) as i32),
                    (x.total_cmp(&y) as i8).into(),
                    x.partial_cmp(&y).map_or(9, |order| order as i8).into(),
                    $ty::from_le_bytes(x.to_be_bytes()),
                ]
            }
        );
    };
}

integers!(methods_of_i8, i8);
integers!(methods_of_u16, u16);
integers!(methods_of_i32, i32);
integers!(methods_of_i64, i64);
integers!(methods_of_usize, usize);
signed!(signed_methods_of_i16, i16);
signed!(signed_methods_of_i64, i64);
unsigned!(unsigned_methods_of_u8, u8);
unsigned!(unsigned_methods_of_u64, u64);
floats!(methods_of_f32, f32);
floats!(methods_of_f64, f64);

for_pairs!(
    methods_of_char,
    "\0\t\x0b 09:@AFZ`afgz~\x7fé\u{800}\u{10000}".chars(),
    |x, y: char| -> [u32; 7] {
        let (mut lower, mut upper) = (x, y as u8);
        lower.make_ascii_lowercase();
        upper.make_ascii_uppercase();
        let classes = [
            x.is_ascii(),
            x.is_ascii_alphabetic(),
            x.is_ascii_hexdigit(),
            x.is_ascii_punctuation(),
            x.is_ascii_control(),
            x.is_ascii_whitespace(),
        ];
        [
            classes.iter().fold(0, |bits, &class| bits << 1 | u32::from(class)),
            x.to_digit(2 + y as u32 % 35).unwrap_or(99),
            char::from_digit(x as u32 % 40, y as u32 % 37).map_or(0, u32::from),
            char::from_u32(x as u32 * 17 + 0xd780).map_or(0, u32::from),
            x.to_ascii_lowercase().max(y.to_ascii_uppercase()).into(),
            x.len_utf8() as u32 + 10 * u32::from(x.eq_ignore_ascii_case(&y)),
            u32::from(lower) << 8 | u32::from(upper),
        ]
    }
);

macro_rules! halves {
    ($conversions:ident, $arithmetic:ident, $ty:ident) => {
        #[test]
        fn $conversions() {
            #[spmd::kernel]
            fn kernel(halves: &[$ty], out: &mut [(f32, [$ty; 3])]) {
                for (half, out) in foreach(halves.iter().zip(out)) {
                    let (x, next) = (half.to_f32(), $ty::from_bits(half.to_bits().wrapping_add(1)));
                    let middle = x.midpoint(next.into());
                    *out = (
                        x,
                        [middle.next_down(), middle, middle.next_up() * 1.01].map($ty::from_f32),
                    );
                }
            }

            let halves: Vec<_> = (0..=u16::MAX)
                .step_by(7)
                .chain([$ty::MAX, $ty::INFINITY].map($ty::to_bits))
                .map($ty::from_bits)
                .collect();
            agree(|| {
                let mut out = vec![Default::default(); halves.len()];
                kernel(&halves, &mut out);
                out
            });
        }

        for_pairs!(
            $arithmetic,
            [0.0, 1.0, -0.3, 1e-6, 300.0, -6e4, f32::INFINITY, f32::NAN].map($ty::from_f32),
            |x, y: $ty| -> [$ty; 7] {
                [
                    x + y,
                    x - y,
                    x * -y,
                    x / y,
                    x.max(y),
                    x.min(y),
                    if x <= y {
                        $ty::EPSILON
                    } else if x.is_finite() {
                        $ty::MIN
                    } else {
                        $ty::NEG_ONE
                    },
                ]
            }
        );
    };
}

halves!(f16_converts, f16_computes, f16);
halves!(bf16_converts, bf16_computes, bf16);

in_lanes! {
    fn wrapping_numbers(x: u32) -> [i16; 3] {
        use std::num::Wrapping;

        let (mut a, mut b) = (Wrapping(x as i16), Wrapping((x >> 5) as i16));
        let mixed = (-(a * b) + (!a >> (x as usize % 40)) - (b << 17)) ^ (a & b | Wrapping(3));
        a *= b;
        a -= 9;
        a <<= x as usize;
        b |= 0x100;
        b &= a.max(mixed);
        [mixed.0, a.0, b.0]
    }
}
