use spmd::prelude::*;

#[spmd::kernel]
fn kernel(xs: &mut [u32], text: u8) {
    let _ = (text as char).is_alphabetic();
    let _ = xs.to_vec();
    xs.sort_unstable_by_key(|x| x % 2);
    let _ = xs.iter().cycle();
    let _ = xs.iter().filter(|x| **x > 1).rev();
    let _ = foreach(0..9).count();
    let _ = String::new();
    let _ = std::cell::Cell::new(text);
    let _ = std::sync::atomic::AtomicU8::new(text);
    let _ = std::hint::black_box(text);
    let _ = matches!("text", "other");
    let _ = "text".bytes();
}

fn main() {}
