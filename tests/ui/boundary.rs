#[spmd::data]
struct Node<'a> {
    children: &'a [Node<'a>],
}

#[spmd::kernel]
fn kernel(_results: &[Result<u8, u8>], _text: &str, _tree: &Node<'_>) {}

#[spmd::kernel]
fn returns_a_vec(xs: &Vec<u8>) -> &Vec<u8> {
    xs
}

#[spmd::kernel]
fn owns_an_atomic(_: std::sync::atomic::AtomicU8) {}

#[spmd::data]
enum Slot {
    Full(Vec<u8>),
    Count(u8),
}

#[spmd::kernel]
fn frees_a_vec(slot: &mut Slot) {
    *slot = Slot::Count(1);
}

fn main() {}
