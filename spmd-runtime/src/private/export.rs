//! For the C entry point of a kernel, which trusts nothing that it can check.

use core::alloc::Layout;
use core::ffi::c_void;
use core::ops::Range;
use core::ptr::{dangling_mut, slice_from_raw_parts_mut};

/// What an entry point returns. Programs in C have these numbers compiled in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum Status {
    Ok = 0,
    Panic = 1,
    Null = 2,
    Misaligned = 3,
    Overlap = 4,
    TooLong = 5,
}

/// Elements that a slice could have, as far as their address and their number tell.
pub struct Buffer<T> {
    elements: *mut [T],
    bytes: Range<usize>,
}

impl<T> Buffer<T> {
    #[inline(always)]
    pub fn new(pointer: *mut c_void, length: usize) -> Result<Buffer<T>, Status> {
        let (pointer, start) = (pointer.cast::<T>(), pointer.addr());
        if length == 0 {
            // C has no rule for the pointer to no elements, and Rust has.
            core::hint::cold_path();
            return Ok(Buffer {
                elements: slice_from_raw_parts_mut(dangling_mut(), 0),
                bytes: 0..0,
            });
        }
        require(!pointer.is_null(), Status::Null)?;
        require(pointer.is_aligned(), Status::Misaligned)?;
        require(Layout::array::<T>(length).is_ok(), Status::TooLong)?;
        let (end, wraps) = start.overflowing_add(length * size_of::<T>());
        require(!wraps, Status::TooLong)?;
        Ok(Buffer { elements: slice_from_raw_parts_mut(pointer, length), bytes: start..end })
    }

    #[inline(always)]
    pub fn require_apart<U>(&self, other: &Buffer<U>) -> Result<(), Status> {
        let (own, other) = (&self.bytes, &other.bytes);
        require(own.end <= other.start || other.end <= own.start, Status::Overlap)
    }

    #[inline(always)]
    pub fn elements(&self) -> *mut [T] {
        self.elements
    }

    #[inline(always)]
    pub fn first(&self) -> *mut T {
        self.elements.cast()
    }
}

#[inline(always)]
fn require(is_so: bool, otherwise: Status) -> Result<(), Status> {
    if is_so {
        return Ok(());
    }
    core::hint::cold_path();
    Err(otherwise)
}

/// Runs the body of an entry point.
#[inline(always)]
pub fn guard(body: impl FnOnce() -> Result<(), Status>) -> Status {
    let status = || body().err().unwrap_or(Status::Ok);
    cfg_select! {
        // The caller is told, and its buffers hold nothing but numbers, which have no invariants.
        has_std => std::panic::catch_unwind(core::panic::AssertUnwindSafe(status)).unwrap_or(Status::Panic),
        // Nothing can catch a panic here. If it unwinds, `extern "C"` ends the program.
        _ => status(),
    }
}
