#[spmd::kernel]
fn exit_with_no_loop() {
    break;
}

#[spmd::kernel]
fn unclosed_placeholder(x: u32) {
    println!("{x");
}

fn main() {}
