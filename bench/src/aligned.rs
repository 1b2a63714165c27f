//! Places each buffer in its cache line, so that times do not depend on where the allocator put it.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

const CACHE_LINE: usize = 64;

thread_local! {
    /// How many elements into a cache line the next buffer starts.
    static SKEW: Cell<usize> = const { Cell::new(0) };
}

/// The buffers that `work` makes start at an odd element of a line, and not all at the same one.
pub fn unaligned<R>(work: impl FnOnce() -> R) -> R {
    SKEW.set(1);
    let result = work();
    SKEW.set(0);
    result
}

struct Placed;

#[global_allocator]
static ALLOCATOR: Placed = Placed;

/// Starts on a cache line, and has one to spare.
fn widen(layout: Layout) -> Layout {
    let wider = Layout::from_size_align(layout.size() + CACHE_LINE, layout.align().max(CACHE_LINE));
    wider.unwrap_or_else(|_| std::process::abort())
}

// SAFETY: each buffer lies inside a wider one of the system's, at a multiple of its own alignment.
unsafe impl GlobalAlloc for Placed {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let skew = SKEW.replace(SKEW.get() * 3 % CACHE_LINE);
        // SAFETY: the size is not zero.
        let line = unsafe { System.alloc(widen(layout)) };
        if line.is_null() { line } else { line.wrapping_add(skew * layout.align() % CACHE_LINE) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        let line = pointer.map_addr(|address| address - address % CACHE_LINE);
        // SAFETY: `alloc` got this line for the same layout.
        unsafe { System.dealloc(line, widen(layout)) }
    }
}

#[test]
fn buffers_start_on_a_line_unless_asked_not_to() {
    let offset = |buffer: Vec<u32>| std::hint::black_box(buffer.as_ptr()).addr() % CACHE_LINE;
    assert_eq!(unaligned(|| [vec![0; 100], vec![0; 100]]).map(offset), [4, 12]);
    assert_eq!(offset(vec![0; 100]), 0);
}
