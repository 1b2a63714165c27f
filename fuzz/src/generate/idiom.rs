//! Small loops of the shapes that the compiler's optimisations look for, around a random formula.
//!
//! A random body almost never has such a shape: one stray branch or access is enough to spoil it.

use super::Generator;
use super::input::{Length, any_value};
use super::template::{of, typed_code};
use crate::program::Scalar::{self, *};
use crate::program::{Node, Passing, Role, Ty};

/// One seed in this many has an idiom.
const PERIOD: u64 = 3;

struct Idiom {
    /// The types that `$T`, the elements, and `$U`, the formula, may have. With no `$U` it is `$T`.
    elements: &'static [Scalar],
    arithmetic: &'static [Scalar],
    /// How many elements each slice has for each point, which is `$6`.
    strides: &'static [usize],
    /// `$0` is the formula of `x`, `y` and a uniform `k`. `$1` and `$2` are slices to read, `$3` one
    /// to write, and `$4` a `&mut $U`. `$5` is a slice of bytes below 48, and `$7` a second one to write.
    template: &'static str,
}

const INTEGERS: &[Scalar] = &[U8, I8, I16, U16, I32, U32, I64, U64];
const NUMBERS: &[Scalar] = &[U8, I16, I32, U32, I64, F32, F32, F64];
/// Every target with masked loads has them for these.
const WORDS: &[Scalar] = &[I32, U32, F32, I64, F64];

const fn idiom(elements: &'static [Scalar], template: &'static str) -> Idiom {
    Idiom { elements, arithmetic: &[], strides: &[1], template }
}

const IDIOMS: &[Idiom] = &[
    // An exchange whose load, store and blend share one mask.
    idiom(
        WORDS,
        "for ((element, out), &dice) in foreach($3.iter_mut().zip($7.iter_mut()).zip($5)) { let mut x = k; if dice < 20 { x += k; } else { (*element, x) = (x, *element); } *out = x; }",
    ),
    // The channels of pixels.
    Idiom {
        elements: &[U8],
        arithmetic: &[U16, I16, U32, I32],
        strides: &[4],
        template: "for (old, new) in foreach($3.chunks_exact_mut(4).zip($1.chunks_exact(4))) { let k = new[3] as $U; for j in 0..4 { let (x, y) = (old[j] as $U, new[j] as $U); old[j] = ($0) as u8; } }",
    },
    Idiom {
        elements: &[U8],
        arithmetic: &[U16],
        strides: &[4],
        template: "for ((old, new), &dice) in foreach($3.chunks_exact_mut(4).zip($1.chunks_exact(4)).zip($5)) { let k = dice as $U * 5; for j in 0..4 { let (x, y) = (old[j] as $U, new[j] as $U); old[j] = (x * k + y * (255 - k) + ($0) >> 8) as u8; } }",
    },
    // An insertion sort down each column.
    Idiom {
        strides: &[3, 5],
        ..idiom(
            WORDS,
            "for i in foreach(0..n) { for row in 1..$3.len() / n { let mut v = $3[row * n + i]; for above in 0..row { let at = above * n + i; if v < $3[at] { ($3[at], v) = (v, $3[at]); } } $3[row * n + i] = v; } }",
        )
    },
    // Totals of gangs across tasks, and an array that lanes share.
    idiom(
        INTEGERS,
        "let mut total: $U = 1; for row in launch(0..rows) { for i in foreach(row * width..row * width + width) { let (x, y) = ($1[i], $2[i]); if x != y { total += reduce_add($0); } } } *$4 = total;",
    ),
    idiom(
        INTEGERS,
        "let mut bins: Uniform<[$U; 8]> = [k; 8]; for i in foreach(0..n) { let (x, y) = ($1[i], $2[i]); for key in foreach_unique($5[i] as usize % 8) { bins[key] += reduce_add(($0) ^ $5[i] as $U); } } *$4 = bins[n % 8];",
    ),
    // Stencils.
    Idiom {
        strides: &[2],
        ..idiom(
            NUMBERS,
            "for i in foreach(1..n) { let (x, y, k) = ($1[i - 1], $1[i], $1[i + 1]); $3[i] = ($0) + x + y + k; }",
        )
    },
    Idiom {
        strides: &[5],
        ..idiom(
            NUMBERS,
            "for i in foreach(0..n) { let mut sum = k; for j in 0..width % 5 { let (x, y) = ($1[i + j], $1[i + j + 1]); sum += ($0) + x * y; } $3[i] = sum; }",
        )
    },
    // Structs in an array.
    Idiom {
        strides: &[2, 3, 4, 5, 8],
        ..idiom(
            NUMBERS,
            "for i in foreach(0..n) { for j in 0..$6 { let (x, y) = ($1[i * $6 + j], $1[i * $6 + (j + 1) % $6]); $3[i * $6 + j] = $0; } }",
        )
    },
    // Trips that differ much.
    idiom(
        INTEGERS,
        "let mut total: $U = 0; for i in foreach(0..n) { let (mut x, y, mut trips) = ($1[i], $2[i], $5[i]); while trips > 0 && x != y { x = ($0) + 1; trips -= 1; } $3[i] = x; total += trips as $U; } *$4 = total;",
    ),
    idiom(
        NUMBERS,
        "for (row, column) in foreach((0..rows, 0..width)) { let (mut x, y, mut trips) = (row as $U, column as $U, 0); while trips < (row * 7 ^ column) % 23 { x = $0; trips += 1; } $3[row * width + column] = x; }",
    ),
    // A dot product, and a filter.
    Idiom {
        arithmetic: &[I32, U32],
        ..idiom(
            &[U8, I8, I16, U16],
            "let mut total: $U = 0; for (&x, &y) in foreach($1.iter().zip($2)) { total += x as $U * (y as i8) as $U; } *$4 = total;",
        )
    },
    Idiom {
        arithmetic: &[I32],
        ..idiom(
            &[I16, I16, U8, U16],
            "for i in foreach(0..n) { let (x, y) = ($1[i] as $U * (k as i16) as $U + $2[i] as $U * -#small, $3[i] as $U); $3[i] = ($0).clamp($T::MIN as $U, $T::MAX as $U) as $T; }",
        )
    },
    // A compaction, and a search that only looks.
    idiom(
        WORDS,
        "let mut count = 0; for (&x, &y) in foreach($1.iter().zip($2)) { if x < y { $3[count] = $0; count += 1; } } *$4 = count as $U;",
    ),
    idiom(
        NUMBERS,
        "for (i, (&x, &y)) in foreach($1.iter().zip($2).enumerate()) { if $5[i] < 2 && ($0) >= k { *$4 = i as $U; break; } }",
    ),
    // Neighbours at an index from data.
    Idiom {
        strides: &[2, 3, 4],
        ..idiom(
            NUMBERS,
            "for i in foreach(0..n) { let group = &$1[$5[i] as usize % n * $6..][..$6]; let (x, y) = (group[0], group[1]); $3[i] = $0; }",
        )
    },
    // The fields of an element, changed in steps.
    Idiom {
        strides: &[2, 3],
        ..idiom(
            NUMBERS,
            "for point in foreach($3.as_chunks_mut::<$6>().0) { let (x, y) = (point[0], point[1]); point[0] = $0; if point[0] > k { point[1] = x; point[0] += y; } }",
        )
    },
    // An inner loop that reads the same element in each step, and halved indices.
    idiom(
        INTEGERS,
        "for (y, out) in foreach($1.iter().zip($3.iter_mut())) { let mut sum = k; for j in 0..width as u32 % 7 { let (x, y) = (j as $U, *y); sum += ($0) ^ y; } *out = sum; }",
    ),
    idiom(
        NUMBERS,
        "for i in foreach(width % 3..n) { let (x, y) = ($1[i / 2], $2[i >> 2]); $3[i] = ($0) + x; }",
    ),
    // A best that starts as `None`.
    idiom(
        NUMBERS,
        "let mut best: Option<($U, usize)> = None; for i in foreach(0..n) { let (x, y) = ($1[i], $2[i]); let x = $0; if $5[i] < 9 && best.is_none_or(|(least, _)| x < least) { best = Some((x, i)); } } *$4 = best.map_or(k, |(_, i)| i as $U);",
    ),
    idiom(
        NUMBERS,
        "let mut best: Option<($U, usize)> = None; for row in launch(0..rows) { for i in foreach(row * width..row * width + width) { let (x, y) = ($1[i], $2[i]); let x = $0; match best { Some((most, _)) if !(x >= most) => {} _ => best = Some((x, i)) } } } *$4 = best.map_or(k, |(_, i)| i as $U);",
    ),
    // A reference and a length that are only valid if their iteration gets past its guards.
    idiom(
        NUMBERS,
        "let mut previous = &k; for i in foreach(0..n) { let (x, y) = (*previous, $2[i]); if x == y && $5[i] == 0 { break; } let Some(next) = $1.get(i + $5[i] as usize / 47 * 999_999) else { break }; $3[i] = $0; previous = next; }",
    ),
    idiom(
        NUMBERS,
        "let mut end = n / 2; for i in foreach(0..n / 2) { let Some(&x) = $1[..end].get(i + $5[i] as usize / 47 * 999_999) else { break }; let y = $2[i]; if ($0) > k { end += 1; } } *$4 = end as $U;",
    ),
    // A right side that fails only after the flag is likely set, in lane-aware code, and a hint.
    idiom(
        NUMBERS,
        "let mut found = false; for i in foreach(0..n) { let (x, y) = ($1[i], $2[i]); found = found || $5[i + i / 9 * 999_999] < 30; if coherent(all(i < n) && x < y) { $3[i] = $0; } } *$4 = found as u8 as $U;",
    ),
    // An index from data, on the user's word.
    idiom(
        NUMBERS,
        "for i in foreach(0..n) { let at = ($5[i] as usize * 7919) % $1.len(); let (x, y) = (unsafe { *$1.get_unchecked(at) }, $2[i]); $3[i] = $0; }",
    ),
    // Bytes through tables, and a number that is only sometimes replaced.
    idiom(
        &[U8],
        "const TABLE: [u8; 256] = { let (mut all, mut at) = ([0; 256], 0); while at < 256 { all[at] = (at * at / 3 + at) as u8; at += 1; } all }; for ((&x, &y), out) in foreach($1.iter().zip($2).zip($3.iter_mut())) { *out = TABLE[($0) as usize] ^ TABLE[(x >> #small) as usize]; }",
    ),
    idiom(
        NUMBERS,
        "for (element, &y) in foreach($3.iter_mut().zip($2)) { let x = *element; if x < y { *element = $0; } }",
    ),
    // One field of each element, and a sum of bytes.
    Idiom {
        strides: &[1, 2, 3, 4],
        ..idiom(
            NUMBERS,
            "for i in foreach(0..n) { let (x, y) = ($1[i], $2[i]); $7[i * $6] = x; if $5[i] < 30 { $3[i * $6 + $6 / 2] = $0; } }",
        )
    },
    Idiom {
        arithmetic: &[I32, U32, U64],
        ..idiom(
            &[U8],
            "let mut total: $U = 0; for (&a, &b) in foreach($1.iter().zip($2)) { let (x, y) = (a as $U, b as $U); total += a.abs_diff(b) as $U + (($0) & 255); } *$4 = total;",
        )
    },
    // Neighbours that are clamped or wrapped at the edges.
    idiom(
        NUMBERS,
        "for i in foreach(0..n) { let near = (i as i32 - #small as i32).clamp(0, n as i32 - 1) as usize; let (x, y) = ($1[near] + $1[(i + width) % n], $2[i.saturating_sub(rows)] + $2[(i + 1).min(n - 1) & [63, 127, 95][rows % 3]]); $3[i] = $0; }",
    ),
    // Floats that are never below some number.
    idiom(
        &[F32, F64],
        "for i in foreach(0..n) { let (x, y) = ($1[i], $2[i]); let z = $0; $3[i] = if x * x + z.abs() * y.sqrt() + 0.25 < 0.25 || z.max(1.0) + y < 1.0 { x } else { y }; }",
    ),
];

/// `$0` and `$1` are smaller formulas.
const OF_INTEGERS: &[&str] = &[
    "$0 + $1",
    "$0 - $1",
    "$0 * $1",
    "$0 ^ $1",
    "$0 & $1",
    "$0 >> #small",
    "$0 << #small",
    "$0.min($1)",
    "$0.max($1)",
    "$0.saturating_sub($1)",
    "$0 / #nonzero",
    "$0 / k.max(1) + $1",
    "($0 * k + $1 * (127 - k + 127 + 1) + 127) >> 7 >> 1",
    "($0 + $1 + 1) / 2",
];

const OF_FLOATS: &[&str] = &[
    "$0 + $1",
    "$0 - $1",
    "$0 * $1",
    "$0 / $1",
    "$0.min(#literal) + 0.0",
    "$0.abs().max($1) + 0.0",
];

impl Generator {
    /// The seeds take the idioms in turn, so that a short run has them all.
    pub(super) fn idiom(&mut self, seed: u64) -> Option<Node> {
        seed.is_multiple_of(PERIOD).then_some(())?;
        let idiom = &IDIOMS[(seed / PERIOD) as usize % IDIOMS.len()];
        let element = self.pick(idiom.elements);
        let arithmetic = self.rng.choice(idiom.arithmetic).copied().unwrap_or(element);
        let (stride, ty) = (self.pick(idiom.strides), Ty::from(element));
        let (length, number) = (Length::times(stride), any_value(&arithmetic.into()));
        let uniform = self.drawn_parameter(arithmetic, &number);
        Some(typed_code!(
            self,
            Role::Statement,
            [element, arithmetic],
            format!("{{ let k = {uniform}; {} }}", idiom.template),
            self.formula(arithmetic, 2),
            self.input(&ty, length).name,
            self.parameter(&ty, Passing::Slice(length.source()), &any_value(&ty)),
            self.output(&ty, length),
            self.parameter(arithmetic, Passing::Mutable, &number),
            self.drawn_slice(U8, "s.below(48) as u8"),
            format!("{stride}usize"),
            self.output(&ty, length),
        ))
    }

    fn formula(&mut self, scalar: Scalar, depth: u32) -> Node {
        if depth == 0 {
            return Node::text(of(&scalar), self.pick(&["x", "x", "y", "y", "k"]));
        }
        let template = self.pick(if scalar.is_float() { OF_FLOATS } else { OF_INTEGERS });
        let depths = [depth - 1, self.rng.u32(..depth)];
        let [first, second] = depths.map(|depth| self.formula(scalar, depth));
        typed_code!(self, of(&scalar), [scalar], template, first, second)
    }
}
