//! Something that the compiler cannot see gives a member's name another meaning.

#[spmd::module]
mod shapes {
    pub struct Pair<T: Copy, const N: usize>(pub [T; N]);
    pub struct Square(pub f32);

    pub trait Size {
        const CORNERS: u32 = 4;

        fn size(&self) -> f32 {
            1.0
        }
    }

    impl<T: Copy, const N: usize> Size for Pair<T, N> {}
    impl Size for Square {}

    pub trait Scale<By> {
        fn scale(&self, _: By) -> f32 {
            1.0
        }
    }

    impl Scale<u8> for Square {}
    impl Scale<f32> for Square {}

    impl Square {
        #[allow(dead_code)]
        fn side(&self) -> f32 {
            self.0
        }
    }

    impl std::ops::Neg for Square {
        type Output = f32;

        fn neg(self) -> f32 {
            -self.0
        }
    }
}

mod inherent_to_one_instance {
    use crate::shapes::{Pair, Size};

    impl Pair<u8, 2> {
        fn size(&self) -> f32 {
            2.0
        }
    }

    #[spmd::kernel]
    fn kernel() -> f32 {
        Pair([1_u8, 2]).size()
    }
}

mod another_trait_is_imported {
    use crate::shapes::Square;

    trait Other: Sized {
        const CORNERS: u32 = 5;

        fn size(&self) -> f32 {
            2.0
        }

        fn side(&self) -> f32 {
            2.0
        }

        fn scale(&self, _: u8) -> f32 {
            2.0
        }

        fn neg(self) -> f32 {
            2.0
        }
    }

    impl Other for Square {}

    #[spmd::kernel]
    fn method() -> f32 {
        Square(1.0).size()
    }

    #[spmd::kernel]
    fn constant() -> u32 {
        Square::CORNERS
    }

    #[spmd::kernel]
    fn private_method() -> f32 {
        Square(1.0).side()
    }

    #[spmd::kernel]
    fn generic_trait() -> f32 {
        Square(1.0).scale(1_u8)
    }

    #[spmd::kernel]
    fn standard_trait() -> f32 {
        Square(1.0).neg()
    }
}

#[spmd::module]
mod inherent_in_std {
    trait Trim {
        fn escape_ascii(&self) -> &[u8];
    }

    impl Trim for [u8] {
        fn escape_ascii(&self) -> &[u8] {
            self
        }
    }

    #[spmd::kernel]
    fn kernel(text: &[u8]) {
        text.escape_ascii();
    }
}

mod trait_on_a_vec {
    trait First {
        fn first(&self) -> Option<&u8> {
            None
        }
    }

    impl First for Vec<u8> {}

    #[spmd::kernel]
    fn kernel(xs: &Vec<u8>) -> bool {
        xs.first().is_some()
    }
}

#[spmd::data]
#[derive(Default)]
struct Derived<T>(T);

impl Derived<u8> {
    fn default() -> Self {
        Derived(1)
    }
}

#[spmd::kernel]
fn shadows_a_derive() -> u8 {
    Derived::default().0
}

#[spmd::module]
mod one_instance_has_its_own {
    #[derive(Clone)]
    struct Cell<T>(T);

    impl Cell<u8> {
        fn clone(&self) -> u8 {
            self.0
        }
    }

    #[spmd::kernel]
    fn kernel(x: f32) -> f32 {
        Cell(x).clone().0
    }
}

fn main() {}
