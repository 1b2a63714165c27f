//! rustc does not agree with what the compiler concluded.

#[allow(non_camel_case_types)]
type u16 = u64;

#[spmd::data]
struct Padded(u8, u16);

#[spmd::kernel]
fn mispredicts_a_layout(items: &[Padded]) -> u8 {
    items[0].0
}

#[spmd::module]
mod meters {
    pub struct Meters(pub f64);

    impl From<u8> for Meters {
        fn from(count: u8) -> Meters {
            Meters(count.into())
        }
    }
}

impl From<i32> for meters::Meters {
    fn from(_: i32) -> Self {
        meters::Meters(0.0)
    }
}

#[spmd::kernel]
fn misinfers_a_literal() -> f64 {
    meters::Meters::from(3).0
}

fn main() {}
