//! Memory that lies against a page which cannot be touched.

use std::ops::Range;
use std::{ptr, slice};

/// What fills the rest of the pages, where a stray write would not fault.
const FILLER: u8 = 0xa5;

#[derive(Clone, Copy, Debug)]
pub enum Side {
    Start,
    End,
}

/// Some bytes in whole pages, with a fence page before those and another after.
pub struct Fenced {
    mapping: *mut u8,
    page: usize,
    /// The size of what lies between the fences.
    open: usize,
    /// Counted from the first fence's end.
    used: Range<usize>,
}

impl Fenced {
    /// The bytes touch the fence on the given side.
    pub fn new(bytes: usize, side: Side) -> Fenced {
        // SAFETY: `sysconf` has no preconditions.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let open = bytes.max(1).next_multiple_of(page);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: the mapping is fresh, and only its inner pages are opened and filled.
        let mapping = unsafe {
            let mapping =
                libc::mmap(ptr::null_mut(), open + 2 * page, libc::PROT_NONE, flags, -1, 0);
            assert_ne!(mapping, libc::MAP_FAILED);
            let inner = mapping.byte_add(page);
            assert_eq!(libc::mprotect(inner, open, libc::PROT_READ | libc::PROT_WRITE), 0);
            inner.cast::<u8>().write_bytes(FILLER, open);
            mapping.cast()
        };
        let used = match side {
            Side::Start => 0..bytes,
            Side::End => open - bytes..open,
        };
        Fenced { mapping, page, open, used }
    }

    pub fn start(&self) -> *mut u8 {
        self.mapping.wrapping_add(self.page + self.used.start)
    }

    pub fn has_stray_write(&self) -> bool {
        [0..self.used.start, self.used.end..self.open].into_iter().any(|spare| {
            let start = self.mapping.wrapping_add(self.page + spare.start);
            // SAFETY: these bytes are open and filled, and are lent to nobody.
            let bytes = unsafe { slice::from_raw_parts(start, spare.len()) };
            bytes != vec![FILLER; spare.len()]
        })
    }
}

impl Drop for Fenced {
    fn drop(&mut self) {
        // SAFETY: this is the whole of the mapping that `new` made.
        unsafe { libc::munmap(self.mapping.cast(), self.open + 2 * self.page) };
    }
}
