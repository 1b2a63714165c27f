//! The lane-aware functions, for a gang of one lane.

use std::ops::Not;

pub use std::convert::{
    identity as all, identity as any, identity as coherent, identity as reduce_add,
    identity as reduce_and, identity as reduce_max, identity as reduce_min, identity as reduce_mul,
    identity as reduce_or,
};
pub use std::iter::once as foreach_unique;

pub use self::{exclusive_scan_add as exclusive_scan_or, extract as broadcast, extract as shuffle};

pub const MAX_LANES: usize = 64;

pub fn lane_index() -> usize {
    0
}

pub fn lane_count() -> usize {
    1
}

pub fn lane_mask() -> u64 {
    1
}

pub fn none(condition: bool) -> bool {
    !condition
}

#[expect(clippy::eq_op, reason = "a NaN is not equal to itself")]
pub fn reduce_equal<T: PartialEq>(x: T) -> Option<T> {
    (x == x).then_some(x)
}

pub fn exclusive_scan_add<T: Default>(_: T) -> T {
    T::default()
}

pub fn exclusive_scan_and<T: Default + Not<Output = T>>(_: T) -> T {
    !T::default()
}

pub fn extract<T>(x: T, _lane: usize) -> T {
    x
}

pub fn insert<T>(_: T, _lane: usize, value: T) -> T {
    value
}

pub fn shuffle2<T>(a: T, b: T, from: usize) -> T {
    if from.is_multiple_of(2) { a } else { b }
}

pub fn rotate<T>(x: T, _by: isize) -> T {
    x
}

pub fn shift<T: Default>(x: T, by: isize) -> T {
    if by == 0 { x } else { T::default() }
}

pub fn packed_store_active<T>(out: &mut [T], x: T) -> usize {
    out[0] = x;
    1
}

pub fn packed_load_active<T: Copy>(input: &[T], x: &mut T) -> usize {
    *x = input[0];
    1
}

pub fn foreach_active() -> [usize; 1] {
    [0]
}

pub fn unmasked<R>(work: impl FnOnce() -> R) -> R {
    work()
}
