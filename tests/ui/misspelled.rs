#[spmd::function]
fn helper(x: u32) -> u32 {
    x
}

#[spmd::kernel]
fn kernel(x: u32) -> u32 {
    let total = helper(x);
    helpr(totl)
}

fn main() {}
