//! Hints about branches and the caches. They change no result, and plain Rust ignores them.

/// A hint that the lanes tend to agree on a condition. It does not make a kernel lane-aware.
#[inline]
pub fn coherent(condition: bool) -> bool {
    condition
}

/// Asks for `place` to be brought into the caches, ahead of its use. [`store_streaming`] has an example.
#[inline]
pub fn prefetch<T: ?Sized>(_place: &T) {}

/// `*place = value`, for output that will not be read soon: where it can, it goes past the caches.
///
/// That is where whole gangs store neighbouring numbers, from an address that is a multiple of 16.
/// Other threads see these stores as they would any other.
///
/// ```
/// use spmd::prelude::*;
///
/// #[spmd::kernel]
/// fn look_up(table: &[f32], keys: &[usize], out: &mut [f32]) {
///     for i in foreach(0..keys.len()) {
///         if let Some(&later) = keys.get(i + 64) {
///             prefetch(&table[later]);
///         }
///         store_streaming(&mut out[i], table[keys[i]]);
///     }
/// }
///
/// let mut out = [0.0; 2];
/// look_up(&[0.5, 1.5], &[1, 0], &mut out);
/// assert_eq!(out, [1.5, 0.5]);
/// ```
#[inline]
pub fn store_streaming<T: Copy>(place: &mut T, value: T) {
    *place = value;
}
