//! A member that only a bound or the standard library has would win over the one in sight.

trait Unmarked: Sized {
    fn size(self) -> u32 {
        2
    }

    fn weight(&self) -> u32 {
        2
    }
}

impl Unmarked for shapes::Square {}

#[spmd::module]
mod shapes {
    use super::Unmarked;

    pub struct Square;

    pub trait Size {
        fn size(&self) -> u32 {
            1
        }
    }

    impl Size for Square {}

    pub trait Weight {
        fn weight(&self) -> u32 {
            1
        }
    }

    impl<T> Weight for T {}

    pub trait Corners {
        fn corners(&self) -> u32 {
            1
        }
    }

    impl Corners for Square {}

    impl Square {
        fn corners(&self) -> u32 {
            4
        }
    }

    fn by_value<T: Size + Unmarked>(shape: T) -> u32 {
        shape.size()
    }

    fn past_a_blanket<T: Unmarked>(shape: T) -> u32 {
        shape.weight()
    }

    fn cornered() -> impl Corners {
        Square
    }

    #[spmd::kernel]
    fn through_bounds() -> u32 {
        by_value(Square) + past_a_blanket(Square)
    }

    #[spmd::kernel]
    fn behind_an_opaque_result() -> u32 {
        cornered().corners()
    }
}

#[spmd::module]
mod standard {
    use std::sync::atomic::AtomicBool;

    trait Extra: Sized {
        fn size_hint(&self) -> (usize, Option<usize>) {
            (0, None)
        }

        fn fetch_nand(&self, _: bool, _: impl Copy) -> bool {
            true
        }
    }

    impl<T> Extra for T {}

    fn of_any_iterator(items: impl Iterator<Item = u32>) -> bool {
        items.size_hint().0 == 0
    }

    fn of_an_atomic(flag: &AtomicBool) -> bool {
        flag.fetch_nand(true, std::sync::atomic::Ordering::SeqCst)
    }
}

fn main() {}
