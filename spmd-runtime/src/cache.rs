//! Hints about the caches. They change no result, and plain Rust ignores them.

/// Asks for `place` to be brought into the caches, ahead of its use.
#[inline]
pub fn prefetch<T: ?Sized>(_place: &T) {}

/// `*place = value`, for output that will not be read soon: where it can, it goes past the caches.
///
/// That is where whole gangs store neighbouring numbers, from an address that is a multiple of 16.
/// Other threads see these stores as they would any other.
#[inline]
pub fn store_streaming<T: Copy>(place: &mut T, value: T) {
    *place = value;
}
