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

#[spmd::kernel]
fn frees_a_vec(xs: &mut Option<Vec<u8>>) {
    *xs = None;
}

fn main() {}
