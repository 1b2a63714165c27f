//! Stands in for `memory` where there is no `mmap`. It notices stray writes, but not stray reads.

/// Longer than any gang's vector, and aligned as any element is.
const GUARD: [u128; 32] = [u128::MAX / 3; 32];

pub struct Memory {
    words: Vec<u128>,
    bytes: usize,
}

impl Memory {
    /// Also gives the start of the bytes, which are zeroed.
    pub fn new(bytes: usize, _guards_start: bool) -> (Memory, *mut u8) {
        let mut words = vec![GUARD[0]; bytes.div_ceil(size_of::<u128>()) + 2 * GUARD.len()];
        let start = words[GUARD.len()..].as_mut_ptr().cast::<u8>();
        // SAFETY: the vector has room for the bytes after its first guard.
        unsafe { start.write_bytes(0, bytes) };
        (Memory { words, bytes }, start)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let (all, guard): (&[u8], &[u8]) =
            (bytemuck::cast_slice(&self.words), bytemuck::cast_slice(&GUARD));
        let is_whole = all.starts_with(guard) && all[guard.len() + self.bytes..].starts_with(guard);
        assert!(is_whole, "there was a write beside a slice");
    }
}
