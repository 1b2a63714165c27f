//! rustc would call another method than the one that the compiler can see.

#[spmd::module]
mod shapes {
    pub struct Square(pub f32);

    pub trait Area {
        fn area(&self) -> f32;
    }

    impl Area for Square {
        fn area(&self) -> f32 {
            self.0 * self.0
        }
    }
}

impl shapes::Square {
    fn area(&self) -> f32 {
        0.0
    }
}

trait Length {
    fn len(&self) -> usize;
}

impl Length for [f32; 4] {
    fn len(&self) -> usize {
        0
    }
}

#[spmd::kernel]
fn kernel(xs: [f32; 4]) -> f32 {
    shapes::Square(xs[0]).area() * xs.len() as f32
}

fn main() {}
