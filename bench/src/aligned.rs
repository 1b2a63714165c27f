//! Starts every buffer on a cache line, so that times do not depend on where the allocator put it.

use std::alloc::{GlobalAlloc, Layout, System};

const CACHE_LINE: usize = 64;

struct CacheAligned;

#[global_allocator]
static ALLOCATOR: CacheAligned = CacheAligned;

fn widen(layout: Layout) -> Layout {
    layout.align_to(CACHE_LINE).unwrap_or(layout)
}

// SAFETY: this is the system's allocator, asked for at least the alignment that the caller needs.
unsafe impl GlobalAlloc for CacheAligned {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the size is the caller's, which is not zero.
        unsafe { System.alloc(widen(layout)) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        // SAFETY: `alloc` widened the same layout in the same way.
        unsafe { System.dealloc(pointer, widen(layout)) }
    }
}
