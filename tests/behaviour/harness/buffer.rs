//! Slices that touch an unreadable page, so that an access just out of bounds ends the test.

use std::ops::{Deref, DerefMut};
use std::{fmt, ptr, slice};

use super::inputs::Case;
use super::memory::Memory;

/// A slice with an unreadable page straight after it or, in some cases, straight before it.
pub struct Buffer<T> {
    _memory: Memory,
    start: *mut T,
    len: usize,
}

impl<T: Copy> Buffer<T> {
    /// The system gives memory only to the pages that are written, so `len` may be huge.
    ///
    /// # Safety
    ///
    /// No element may be read before it is written, unless all zeros is a valid `T`.
    pub unsafe fn zeroed(len: usize) -> Self {
        let (_memory, start) = Memory::new(len * size_of::<T>(), Case::current().guards_start());
        Buffer { _memory, start: start.cast(), len }
    }
}

impl<T: Copy> FromIterator<T> for Buffer<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let items = Vec::from_iter(items);
        // SAFETY: the buffer has room for the items, and they fill it.
        unsafe {
            let buffer = Buffer::zeroed(items.len());
            ptr::copy_nonoverlapping(items.as_ptr(), buffer.start, items.len());
            buffer
        }
    }
}

impl<T> Deref for Buffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the buffer owns `len` elements at `start`, which is whole elements from a page's edge.
        unsafe { slice::from_raw_parts(self.start, self.len) }
    }
}

impl<T> DerefMut for Buffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`.
        unsafe { slice::from_raw_parts_mut(self.start, self.len) }
    }
}

impl<T: fmt::Debug> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(f)
    }
}
