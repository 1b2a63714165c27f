//! Lane-aware code, as it runs in a gang of one lane.

use core::iter::{Once, once};

/// The widest gang. Every width is a power of two.
pub const MAX_LANES: usize = 64;

mod sealed {
    pub trait Sealed: Copy + Default + PartialEq {}
}

/// What lanes can exchange: an integer, a float or a `bool`.
#[diagnostic::on_unimplemented(
    message = "lanes cannot exchange a `{Self}`",
    note = "this takes integers, floats and `bool`; pass the fields one at a time"
)]
pub trait Lane: sealed::Sealed {}

/// An integer or a float.
pub trait LaneNumber: Lane {}

/// An integer or a `bool`.
pub trait LaneBits: Lane + core::ops::Not<Output = Self> {}

macro_rules! lanes {
    ($($ty:ty: $($kind:ident)*;)*) => {$(
        impl sealed::Sealed for $ty {}
        impl Lane for $ty {}
        $(impl $kind for $ty {})*
    )*};
}
lanes! {
    i8: LaneNumber LaneBits; i16: LaneNumber LaneBits; i32: LaneNumber LaneBits; i64: LaneNumber LaneBits; isize: LaneNumber LaneBits;
    u8: LaneNumber LaneBits; u16: LaneNumber LaneBits; u32: LaneNumber LaneBits; u64: LaneNumber LaneBits; usize: LaneNumber LaneBits;
    f32: LaneNumber; f64: LaneNumber; bool: LaneBits;
}

/// The number of this lane, from 0 up to [`lane_count`].
///
/// ```
/// use spmd::prelude::*;
///
/// #[spmd::kernel(width = 4)]
/// fn number(out: &mut [(usize, usize, u64)]) {
///     for item in foreach(out) {
///         *item = (lane_index(), lane_count(), lane_mask());
///     }
/// }
///
/// // The second gang has only two lanes on.
/// let mut out = [(0, 0, 0); 6];
/// number(&mut out);
/// assert_eq!(out[3..], [(3, 4, 0b1111), (0, 4, 0b11), (1, 4, 0b11)]);
/// ```
#[inline]
pub fn lane_index() -> usize {
    0
}

/// The width of the gang, which is uniform. [`lane_index`] has an example.
#[inline]
pub fn lane_count() -> usize {
    1
}

/// The active lanes: bit `l` is set if lane `l` is on. [`lane_index`] has an example.
#[inline]
pub fn lane_mask() -> u64 {
    1
}

/// Whether the condition holds in some active lane. The answer is uniform.
#[inline]
pub fn any(condition: bool) -> bool {
    condition
}

/// Whether the condition holds in every active lane. The answer is uniform.
#[inline]
pub fn all(condition: bool) -> bool {
    condition
}

/// Whether the condition holds in no active lane. The answer is uniform.
#[inline]
pub fn none(condition: bool) -> bool {
    !condition
}

macro_rules! reductions {
    ($($name:ident: $kind:ident, $what:literal;)*) => {$(
        #[doc = concat!("The ", $what, " of the active lanes, which is uniform.")]
        ///
        /// [`exclusive_scan_add`] has an example of a reduction.
        #[inline]
        pub fn $name<T: $kind>(x: T) -> T {
            x
        }
    )*};
}
reductions! {
    reduce_add: LaneNumber, "sum, wrapping,";
    reduce_mul: LaneNumber, "product, wrapping,";
    reduce_min: LaneNumber, "minimum, skipping NaN,";
    reduce_max: LaneNumber, "maximum, skipping NaN,";
    reduce_and: LaneBits, "bitwise and";
    reduce_or: LaneBits, "bitwise or";
}

/// The value of the active lanes, if they are all equal by `==`.
#[inline]
pub fn reduce_equal<T: Lane>(x: T) -> Option<T> {
    x.eq(&x).then_some(x)
}

/// The sum, wrapping, of the active lanes below this one.
///
/// A sum over a whole loop needs neither this nor [`reduce_add`]: write `total += x`.
///
/// ```
/// use spmd::prelude::*;
///
/// #[spmd::kernel(width = 4)]
/// fn sums_in_each_gang(xs: &[u32], out: &mut [(u32, u32)]) {
///     for (&x, sums) in foreach(xs.iter().zip(out)) {
///         *sums = (exclusive_scan_add(x), reduce_add(x));
///     }
/// }
///
/// let mut out = [(0, 0); 5];
/// sums_in_each_gang(&[1, 2, 3, 4, 5], &mut out);
/// assert_eq!(out, [(0, 10), (1, 10), (3, 10), (6, 10), (0, 5)]);
/// ```
#[inline]
pub fn exclusive_scan_add<T: LaneNumber>(_x: T) -> T {
    T::default()
}

/// The bitwise and of the active lanes below this one.
#[inline]
pub fn exclusive_scan_and<T: LaneBits>(_x: T) -> T {
    !T::default()
}

/// The bitwise or of the active lanes below this one.
#[inline]
pub fn exclusive_scan_or<T: LaneBits>(_x: T) -> T {
    T::default()
}

/// The `x` of one lane, in every lane. The lane is uniform, and taken modulo the width.
///
/// [`shuffle`] has an example.
#[inline]
pub fn broadcast<T: Lane>(x: T, _lane: usize) -> T {
    x
}

/// The `x` of one lane, which is uniform. So is the lane, which is taken modulo the width.
#[inline]
pub fn extract<T: Lane>(x: T, _lane: usize) -> T {
    x
}

/// `value` in one lane, taken modulo the width, and `x` in the others.
#[inline]
pub fn insert<T: Lane>(_x: T, _lane: usize, value: T) -> T {
    value
}

/// The `x` of the lane `from`, taken modulo the width. A lane that is off holds some number.
///
/// ```
/// use spmd::prelude::*;
///
/// #[spmd::kernel(width = 4)]
/// fn exchange(xs: &[u8], out: &mut [[u8; 4]]) {
///     for (&x, got) in foreach(xs.iter().zip(out)) {
///         *got = [shuffle(x, lane_index() ^ 1), broadcast(x, 2), rotate(x, 1), shift(x, 1)];
///     }
/// }
///
/// let mut out = [[0; 4]; 4];
/// exchange(&[10, 11, 12, 13], &mut out);
/// assert_eq!(out[0], [11, 12, 11, 11]);
/// assert_eq!(out[3], [12, 12, 10, 0]);
/// ```
#[inline]
pub fn shuffle<T: Lane>(x: T, _from: usize) -> T {
    x
}

/// As [`shuffle`], where `from` counts through the lanes of `a` and then those of `b`.
#[inline]
pub fn shuffle2<T: Lane>(a: T, b: T, from: usize) -> T {
    if from.is_multiple_of(2) { a } else { b }
}

/// In lane `l`, the `x` of lane `l + by`, taken modulo the width. [`shuffle`] has an example.
#[inline]
pub fn rotate<T: Lane>(x: T, _by: isize) -> T {
    x
}

/// In lane `l`, the `x` of lane `l + by`, or zero if there is none. [`shuffle`] has an example.
#[inline]
pub fn shift<T: Lane>(x: T, by: isize) -> T {
    if by == 0 { x } else { T::default() }
}

/// Stores the active lanes at the start of `out`, with no gaps. Gives their number, which is uniform.
///
/// It is the reverse of [`packed_load_active`]. A plain `out[n] = x; n += 1;` does as well.
///
/// # Panics
///
/// If `out` is too short for them.
#[inline]
#[track_caller]
pub fn packed_store_active<T: Lane>(out: &mut [T], x: T) -> usize {
    require_room(out.len());
    out[0] = x;
    1
}

/// Loads the active lanes from the start of `input`. Gives their number, which is uniform.
///
/// ```
/// use spmd::prelude::*;
///
/// #[spmd::kernel]
/// fn fill_zeros(spares: &[u32], xs: &mut [u32]) {
///     let mut used = 0;
///     for x in foreach(xs) {
///         if *x == 0 {
///             used += packed_load_active(&spares[used..], x);
///         }
///     }
/// }
///
/// let mut xs = [1, 0, 2, 0];
/// fill_zeros(&[7, 8], &mut xs);
/// assert_eq!(xs, [1, 7, 2, 8]);
/// ```
///
/// # Panics
///
/// If `input` is too short for them.
#[inline]
#[track_caller]
pub fn packed_load_active<T: Lane>(input: &[T], x: &mut T) -> usize {
    require_room(input.len());
    *x = input[0];
    1
}

#[inline]
#[track_caller]
fn require_room(length: usize) {
    assert!(length >= 1, "too short for the active lanes: the len is {length} but the count is 1");
}

/// In a `for`, runs the body once for each active lane, in order, with only that lane on.
#[inline]
pub fn foreach_active() -> Once<usize> {
    once(0)
}

/// In a `for`, runs the body once for each distinct value of `x`, with only its lanes on.
///
/// The value is uniform. Floats are told apart by their bits.
///
/// ```
/// use spmd::prelude::*;
///
/// #[spmd::kernel]
/// fn count(keys: &[u8], bins: &mut [u32; 256]) {
///     for &key in foreach(keys) {
///         for key in foreach_unique(key) {
///             bins[key as usize] += lane_mask().count_ones();
///         }
///     }
/// }
///
/// let mut bins = [0; 256];
/// count(b"banana", &mut bins);
/// assert_eq!(bins[b'a' as usize], 3);
/// ```
#[inline]
pub fn foreach_unique<T: Lane>(x: T) -> Once<T> {
    once(x)
}

/// Runs `work` with all lanes on. It may capture numbers, `bool`s and uniform values.
///
/// ```
/// use spmd::prelude::*;
///
/// #[spmd::kernel(width = 4)]
/// fn count_lanes(out: &mut [(u32, u32)]) {
///     for counts in foreach(out) {
///         *counts = (reduce_add(1), unmasked(|| reduce_add(1)));
///     }
/// }
///
/// let mut out = [(0, 0); 3];
/// count_lanes(&mut out);
/// assert_eq!(out[0], (3, 4));
/// ```
#[inline]
pub fn unmasked<R>(work: impl FnOnce() -> R) -> R {
    work()
}
