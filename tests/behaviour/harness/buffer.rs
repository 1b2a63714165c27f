//! Slices that touch an unreadable page, so that an access just out of bounds ends the test.

use std::ops::{Deref, DerefMut};
use std::{fmt, io, ptr, slice};

use super::inputs::Case;

/// A multiple of every system's page size.
const GUARD_BYTES: usize = 64 << 10;

/// A slice with an unreadable page straight after it or, in some cases, straight before it.
pub struct Buffer<T> {
    mapping: *mut u8,
    mapped_bytes: usize,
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
        let bytes = len * size_of::<T>();
        let open_bytes = bytes.next_multiple_of(GUARD_BYTES).max(GUARD_BYTES);
        let mapped_bytes = open_bytes + 2 * GUARD_BYTES;
        let slack = if Case::current().guards_start() { 0 } else { open_bytes - bytes };
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: the mapping is new, and every offset lies within it.
        unsafe {
            let mapping = libc::mmap(ptr::null_mut(), mapped_bytes, libc::PROT_NONE, flags, -1, 0);
            assert!(mapping != libc::MAP_FAILED, "mmap: {}", io::Error::last_os_error());
            let open = mapping.byte_add(GUARD_BYTES);
            assert_eq!(libc::mprotect(open, open_bytes, libc::PROT_READ | libc::PROT_WRITE), 0);
            Buffer {
                mapping: mapping.cast(),
                mapped_bytes,
                start: open.byte_add(slack).cast(),
                len,
            }
        }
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

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `zeroed` made, and nothing borrows it any more.
        unsafe { libc::munmap(self.mapping.cast(), self.mapped_bytes) };
    }
}

impl<T: fmt::Debug> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.deref().fmt(f)
    }
}
