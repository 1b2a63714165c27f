//! Something that the compiler cannot see changes what the code means.

#[spmd::data]
struct Guard(u32);

impl Drop for Guard {
    fn drop(&mut self) {}
}

#[allow(non_upper_case_globals)]
const limit: u32 = 3;

#[spmd::kernel]
fn kernel(x: u32) -> u32 {
    match Guard(x).0 {
        limit => 1,
        _ => 2,
    }
}

fn main() {}
