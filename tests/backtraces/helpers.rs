//! Helpers in another file than the kernels.

#[spmd::function]
pub fn inner(table: &[u32], at: usize) -> u32 {
    table[at] // inner
}

#[spmd::function]
pub fn outer(table: &[u32], at: u32) -> u32 {
    let doubled = 2 * at as usize;
    inner(table, doubled) + 1 // outer
}
