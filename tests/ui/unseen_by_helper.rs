//! A helper cannot rely on an `impl` that only its caller sees, since rustc has not confirmed that.

#[spmd::data]
pub struct Meters(f32);

#[spmd::module]
mod arithmetic {
    pub const ONE: f32 = 1.0;

    impl std::ops::Neg for crate::Meters {
        type Output = f32;

        fn neg(self) -> f32 {
            -self.0
        }
    }
}

#[spmd::function]
fn helper(x: f32) -> f32 {
    -Meters(x)
}

#[spmd::kernel]
fn kernel() -> f32 {
    helper(arithmetic::ONE)
}

fn main() {}
