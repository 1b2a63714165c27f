//! Zeroed bytes between unreadable pages.

use std::{io, ptr};

/// A multiple of every system's page size.
const GUARD_BYTES: usize = 64 << 10;

pub struct Memory {
    mapping: *mut libc::c_void,
    mapped_bytes: usize,
}

impl Memory {
    /// Also gives the start of the bytes. They touch the page before them, or else the one after.
    pub fn new(bytes: usize, guards_start: bool) -> (Memory, *mut u8) {
        let open_bytes = bytes.next_multiple_of(GUARD_BYTES).max(GUARD_BYTES);
        let mapped_bytes = open_bytes + 2 * GUARD_BYTES;
        let slack = if guards_start { 0 } else { open_bytes - bytes };
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: the mapping is new, and every offset lies within it.
        unsafe {
            let mapping = libc::mmap(ptr::null_mut(), mapped_bytes, libc::PROT_NONE, flags, -1, 0);
            assert!(mapping != libc::MAP_FAILED, "mmap: {}", io::Error::last_os_error());
            let open = mapping.byte_add(GUARD_BYTES);
            assert_eq!(libc::mprotect(open, open_bytes, libc::PROT_READ | libc::PROT_WRITE), 0);
            (Memory { mapping, mapped_bytes }, open.byte_add(slack).cast())
        }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `new` made, and nothing borrows it any more.
        unsafe { libc::munmap(self.mapping, self.mapped_bytes) };
    }
}
