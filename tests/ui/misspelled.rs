//! rustc reports each name once. A name that may be an item's also draws the advice to mark it.

#[spmd::function]
fn helper(x: u32) -> u32 {
    x
}

#[spmd::data]
const LIMIT: u32 = 3;

#[spmd::data]
type Count = u32;

#[spmd::kernel]
fn variable(x: u32) -> u32 {
    let total = helper(x);
    helper(totl)
}

#[spmd::kernel]
fn items(x: u32) -> u32 {
    let first = helpr(x);
    let second: Cuont = x;
    LIMT
}

fn main() {}
