mod marked {
    #[spmd::function]
    pub fn scale(x: u32) -> u32 {
        x * 2
    }
}

use marked::*;

fn scale(x: u32) -> u32 {
    x * 3
}

fn min(x: u32, _: u32) -> u32 {
    x
}

fn foreach(range: std::ops::Range<u32>) -> std::ops::Range<u32> {
    range.start..range.start
}

#[spmd::kernel]
fn kernel(x: u32) -> u32 {
    for _ in foreach(0..x) {}
    min(scale(x), 9)
}

macro_rules! panic {
    () => {};
}

#[spmd::kernel]
fn carries_on(x: u32) {
    if x > 9 {
        panic!();
    }
}

fn main() {}
