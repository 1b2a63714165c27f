//! The operations on scalars, as templates. `$T` is the type of the result.

use crate::program::Scalar;

/// Templates that are equally likely, and the weight of the whole group.
pub type Group = (u32, &'static [&'static str]);

/// In these `$U` is any integer type.
pub fn on_integers(scalar: Scalar) -> Vec<Group> {
    let mut groups = vec![
        (10, ARITHMETIC),
        (6, WITH_LITERAL),
        (4, METHODS),
        (2, DIVISIONS),
        (5, TO_INTEGER),
        (1, UNTYPED),
        (1, THROUGH_OTHER_TYPES),
        (1, THROUGH_CHARS),
    ];
    groups.push((1, if scalar.is_signed() { SIGNED } else { UNSIGNED }));
    match scalar {
        Scalar::U32 => {
            groups.push((1, &["{ let x = #f32; if x.is_nan() { 1 } else { x.to_bits() } }"]))
        }
        Scalar::U64 => {
            groups.push((1, &["{ let x = #f64; if x.is_nan() { 1 } else { x.to_bits() } }"]))
        }
        _ => {}
    }
    groups
}

pub fn on_floats(scalar: Scalar) -> Vec<Group> {
    let from_bits: &[&str] = match scalar {
        Scalar::F32 => &["{ let x = f32::from_bits(#u32); if x.is_nan() { f32::NAN } else { x } }"],
        _ => &[
            "{ let x = f64::from_bits(#u64); if x.is_nan() { f64::NAN } else { x } }",
            "f64::from(#f32)",
        ],
    };
    vec![
        (12, FLOAT_ARITHMETIC),
        (8, FLOAT_METHODS),
        (7, TO_FLOAT),
        (1, from_bits),
        (1, THROUGH_OTHER_TYPES),
        (1, THROUGH_HALVES),
    ]
}

/// In these `$T` is the number type that is tested.
pub fn on_booleans(tested: Scalar) -> Vec<Group> {
    vec![
        (8, COMPARISONS),
        (4, LOGIC),
        (3, if tested.is_float() { FLOAT_TESTS } else { INTEGER_TESTS }),
    ]
}

/// These panic for some values.
pub const RISKY: &[&str] = &["#T / #T", "#T % #T", "#T.rem_euclid(#T)", "#T / (#T | 1)"];

const ARITHMETIC: &[&str] = &[
    "#T + #T",
    "#T + #T",
    "#T - #T",
    "#T * #T",
    "#T & #T",
    "#T | #T",
    "#T ^ #T",
    "#T << #int",
    "#T >> #int",
    "!#T",
    "#T.min(#T)",
    "#T.max(#T)",
];

/// Most of these have a narrow range, on which the compiler then relies.
const WITH_LITERAL: &[&str] = &[
    "#T + #literal",
    "#T - #literal",
    "#literal - #T",
    "#T * #literal",
    "#T * #small",
    "#T & #literal",
    "#T | #literal",
    "#T ^ #literal",
    "#T << #small",
    "#T >> #small",
    "#T / #nonzero",
    "#T % #nonzero",
    "#T % #small",
    "#T.min(#literal)",
    "#T.max(#literal)",
    "#T.clamp(#small, 100)",
];

const METHODS: &[&str] = &[
    "#T.wrapping_add(#T)",
    "#T.wrapping_sub(#T)",
    "#T.wrapping_mul(#T)",
    "#T.wrapping_neg()",
    "#T.wrapping_shl(#u32)",
    "#T.wrapping_shr(#u32)",
    "#T.saturating_add(#T)",
    "#T.saturating_sub(#T)",
    "#T.saturating_mul(#T)",
    "#T.rotate_left(#u32)",
    "#T.rotate_right(#u32)",
    "#T.swap_bytes()",
    "#T.reverse_bits()",
    "#T.count_ones() as $T",
    "#T.count_zeros() as $T",
    "#T.leading_zeros() as $T",
    "#T.trailing_zeros() as $T",
    "#T.leading_ones() as $T",
    "#T.trailing_ones() as $T",
    "#T.isolate_lowest_one()",
    "#T.isolate_highest_one()",
    "#T.highest_one().map_or(#T, |bit| bit as $T)",
    "#T.abs_diff(#T) as $T",
    "#T.wrapping_pow(#u32 % 9)",
    "#T.pow(#small)",
    "#T.midpoint(#T)",
    "#T.overflowing_add(#T).0",
    "#T.checked_add(#T).unwrap_or(#T)",
    "#T.checked_sub(#T).unwrap_or(#T)",
    "#T.checked_mul(#T).unwrap_or(#T)",
    "#T.checked_shl(#u32).unwrap_or(#T)",
    "std::cmp::min(#T, #T)",
    "std::cmp::max(#T, #T)",
];

const DIVISIONS: &[&str] = &[
    "{ let (x, d) = (#T, #T); if d > 0 { x / d } else { x } }",
    "{ let (x, d) = (#T, #T); if d != 0 && (x != $T::MIN || d != !0) { x % d } else { d } }",
    "{ let d = #T; if d == 0 { #T } else { #T.wrapping_div(d) } }",
    "{ let d = #T; if d != 0 { #T.wrapping_rem(d) } else { #T } }",
    "#T / #T.max(1)",
    "#T % ((#T & 63) + 1)",
    "#T.checked_div(#T).unwrap_or(#T)",
    "#T.rem_euclid(#nonzero)",
    "#T.div_euclid(#nonzero)",
];

const SIGNED: &[&str] = &[
    "-#T",
    "#T.abs()",
    "#T.signum()",
    "#T.wrapping_abs()",
    "#T.unsigned_abs() as $T",
    "#T.saturating_neg()",
];

const UNSIGNED: &[&str] =
    &["#T.div_ceil(#nonzero)", "(#T | 1).ilog2() as $T", "#T.isqrt()", "$T::from(#u8)"];

const TO_INTEGER: &[&str] = &[
    "#number as $T",
    "#number as $T",
    "#int as $T",
    "#int as $U as $T",
    "#bool as $T",
    "$T::from(#bool)",
    "#number as u8 as $T",
    "#number as i16 as $T",
    "(#u8 as $T + #u8 as $T) >> 1",
    "(#i16 as i32 * #i16 as i32 + #int as i16 as i32 * #small) as $T",
    "((#u32 as u64 * #u32 as u64) >> 32) as $T",
];

/// Only inference tells the types of these literals.
const UNTYPED: &[&str] = &[
    "{ let x = 100; ((x + x + x) / 7) as $T }",
    "{ let x = 100; let y: $U = x; ((x + x + x) / 7) as $T }",
    "{ let mut x = 1; x <<= #int; if #bool { x = #U; } x as $T }",
    "((1 << #u32) >> #small) as $T",
    "(if #bool { 2000000000 } else { 0 - 7 } * 3 / 2) as $T",
    "(16777216.0 + 1.0) as $T",
    "{ let x = 16777216.0; let y = x * #f32; (x + 1.0) as $T }",
];

/// Values that pass through a `Result` or a constant table.
const THROUGH_OTHER_TYPES: &[&str] = &[
    "{ let r: Result<$T, u8> = if #bool { Ok(#T) } else { Err(#u8) }; match r { Ok(x) => x, Err(e @ 0..=99) => e as $T, Err(_) => #T } }",
    "{ let f = |r: Result<$T, i8>| -> Result<$T, i8> { let x = r?; if x > (3 as $T) { Err(-7) } else { Ok(x) } }; f(#bool.then_some(#T).ok_or(#i8)).unwrap_or_else(|e| e as $T) }",
    "{ const TABLE: [$T; 5] = [#literal, #literal, #literal, #literal, #literal]; TABLE[#usize % 5] }",
    "{ static GRID: [[u8; 3]; 2] = [[#small, 40, #small], [99, #small, 0]]; GRID[#usize % 2][#usize % 3] as $T }",
    "{ const SQUARES: [u8; 12] = { let (mut t, mut k) = ([0; 12], 0); while k < 12 { t[k] = (k * k) as u8; k += 1; } t }; SQUARES[#usize % 12] as $T }",
];

/// Of a slice `t` of five, a `usize` `k` below that, and a `$T` `y`.
pub const ITERATIONS: &[&str] = &[
    "t[..k].iter().map(|&x| x ^ y).sum::<$T>()",
    "t.iter().take(k).fold(y, |held, &x| held.rotate_left(#small) ^ x)",
    "(t[k..].iter().any(|&x| x < y) ^ t[..k].iter().all(|&x| x != y)) as $T",
    "t.iter().position(|&x| x >= y).unwrap_or(k) as $T",
    "t.iter().copied().filter(|&x| x > y).min().unwrap_or(y)",
    "t.windows(2).skip(k).map(|pair| pair[1] - pair[0]).max().unwrap_or(y)",
    "std::array::from_fn::<$T, 5, _>(|j| t[j] + y)[k]",
    "let (mut rest, mut sum) = (&t[k..], y); while let [x, more @ ..] = rest { (sum, rest) = (sum * 3 + *x, more); } sum",
    // The first iterator never outlasts the second, as Rust leaves open how often it is asked then.
    "let (mut calls, mut sum) = (y, 0 as $T); for (a, b) in t[..k].iter().map(|&x| { calls += 1; x ^ calls }).zip(t) { sum += a * *b; } sum ^ calls",
    "let mut stack = ([y; 4], 0usize); for &x in t { if x < y { stack.0[stack.1 % 4] = x; stack.1 += 1; } } stack.0[k % 4] + stack.1 as $T",
];

pub const OTHER_CRATE: &[&str] = &[
    "spmd::random::Rng::new(#u64, #u64).next_u32() as $T",
    "{ let mut rng = spmd::random::Rng::new(#small, #u64); if #bool { rng.next_u32(); } (rng.next_f32() * 100.0) as $T }",
    "spmd::vector::vec3(#f32, #f32, 1.0).cross(spmd::vector::Vec3::ONE * #f32).length() as $T",
    "{ use spmd::vector::Vec2 as Pair; let mut pair = Pair::new(#f32, #f32); if #bool { pair -= Pair::X; } pair.perp().dot(pair / 3.0 + 0.5) as $T }",
    "(spmd::vector::Quat::from_xyzw(#f32, 0.5, #f32, 1.0) * spmd::vector::Vec3::splat(#f32)).to_array()[#usize % 3] as $T",
];

pub const UNCHECKED: &[&str] = &[
    "{ let (t, k) = ([#T, #T, #T], #usize % 3); unsafe { *t.get_unchecked(k) } }",
    "{ let (mut t, k, x) = ([#T, #T], #usize % 2, #T); unsafe { t.as_mut_ptr().add(k).write(x); t.as_ptr().add(1).read() } }",
];

const THROUGH_CHARS: &[&str] = &[
    "char::from_u32(#u32 >> 11).map_or(0, |c| c.len_utf8()) as $T",
    "(#u8 as char).to_digit(16).unwrap_or(#u32) as $T",
    "match (#T, #T) { (x, _) | (_, x) if let Some(y) = x.checked_sub(#T) && #bool => y, (x, y) if let 0..9 = x ^ y => x, _ => #T }",
    "match #u8 as char { 'a'..='z' | '_' => #T, c if c.is_ascii_digit() => c as $T, _ => #T }",
];

/// Only `f32` holds every half exactly, so each ends in one.
const THROUGH_HALVES: &[&str] = &[
    "half::f16::from_f32(#f32).to_f32() as $T",
    "half::bf16::from_f32(#f32).to_f32() as $T",
    "(half::f16::from_bits(#u16) * half::f16::from_f32(#f32)).to_f32() as $T",
    "(half::bf16::from_bits(#u16) + half::bf16::from_f32(#f32)).to_f32() as $T",
];

const FLOAT_ARITHMETIC: &[&str] = &[
    "#T + #T",
    "#T - #T",
    "#T * #T",
    "#T / #T",
    "#T * #T + #T",
    "-#T",
    "#T + #literal",
    "#T * #literal",
    "#T / #literal",
    "#literal - #T",
    "#T - #literal",
];

/// Adding zero hides the sign of a zero, and the tests for NaN hide that of a NaN.
const FLOAT_METHODS: &[&str] = &[
    "#T.abs()",
    "#T.sqrt()",
    "#T.floor()",
    "#T.ceil()",
    "#T.trunc()",
    "#T.round()",
    "#T.round_ties_even()",
    "#T.fract()",
    "#T.signum()",
    "#T.recip()",
    "#T.mul_add(#T, #T)",
    "#T % #T",
    "#T.min(#T) + 0.0",
    "#T.max(#T) + 0.0",
    "#T.min(#literal).max(#int as $T) + 0.0",
    "#T.clamp(-1.5, 100.0)",
    "#T.rem_euclid(#T)",
    "#T.div_euclid(#T)",
    "{ let x = #T; if x.is_nan() { x } else { #T.copysign(x) } }",
    "{ let (x, y) = (#T, #T); if x < y { x } else { y } }",
];

const TO_FLOAT: &[&str] = &[
    "#number as $T",
    "#number as $T",
    "#int as $T",
    "#int as $T",
    "#u64 as $T",
    "#f64 as $T",
    "#f32 as $T",
    "$T::from(#i16)",
    "(0.1 + 0.2) as $T",
    "{ let x = 0.1; (x * 3.0 + if #bool { x } else { 1e-9 }) as $T }",
];

const COMPARISONS: &[&str] = &[
    "#T < #T",
    "#T <= #T",
    "#T > #T",
    "#T >= #T",
    "#T == #T",
    "#T != #T",
    "#T < #literal",
    "#T >= #literal",
    "#T > #literal",
    "#T != #literal",
];

const LOGIC: &[&str] = &[
    "#bool && #bool",
    "#bool && #bool",
    "#bool || #bool",
    "#bool || #bool",
    "!#bool",
    "!#bool",
    "#bool & #bool",
    "#bool | #bool",
    "#bool ^ #bool",
    "#bool == #bool",
    "#bool < #bool",
    "coherent(#bool)",
];

const INTEGER_TESTS: &[&str] = &[
    "#T & 1 == 0",
    "#T & #small != 0",
    "#T % 3 == 1",
    "#T % #small == 0",
    "#T.overflowing_add(#T).1",
    "#T.overflowing_sub(#T).1",
    "#T.overflowing_mul(#T).1",
    "{ let d = #T; d > 0 && #T / d > 1 }",
];

const FLOAT_TESTS: &[&str] = &[
    "#T.is_nan()",
    "#T.is_finite()",
    "#T.is_infinite()",
    "#T.is_normal()",
    "!(#T < #T)",
    "{ let x = #T; x == x && x.is_sign_negative() }",
];

/// `$0` is a place of type `$T`.
pub fn compound_assignments(scalar: Scalar) -> &'static [&'static str] {
    match scalar {
        Scalar::Bool => &["$0 &= #T;", "$0 |= #T;", "$0 ^= #T;"],
        Scalar::F32 | Scalar::F64 => &["$0 += #T;", "$0 -= #T;", "$0 *= #T;", "$0 /= #T;"],
        _ => &[
            "$0 += #T;",
            "$0 += 1;",
            "$0 += #small;",
            "$0 -= #T;",
            "$0 -= 1;",
            "$0 *= #T;",
            "$0 ^= #T;",
            "$0 |= #T;",
            "$0 &= #T;",
            "$0 <<= #int;",
            "$0 >>= #small;",
            "$0 /= #nonzero;",
            "$0 %= #nonzero;",
        ],
    }
}
