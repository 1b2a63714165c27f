fn helper(x: u32) -> u32 {
    x
}

const LIMIT: u32 = 3;

struct Point(u32);

#[spmd::kernel]
fn kernel(x: u32) -> u32 {
    let first = helper(x);
    let second = Point(x).0;
    match x {
        LIMIT => first,
        _ => second,
    }
}

#[spmd::function]
fn reported_once(x: u32) -> u32 {
    helper(x)
}

#[spmd::kernel]
fn user(x: u32) -> u32 {
    reported_once(x)
}

fn main() {}
