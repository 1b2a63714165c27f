//! Members that are found by name alone, in code that rustc has to confirm without refusing it.

use std::ops::Neg;

use shapes::{Area as _, Moved, Row, Scale, Square, made};

#[spmd::module]
mod shapes {
    pub trait Area {
        const CORNERS: u32 = 4;

        fn area(&self) -> u32;
    }

    pub trait Scale<By> {
        fn scale(&self, by: By) -> u32;
    }

    struct Secret;

    #[derive(Clone)]
    pub struct Square(pub u32);

    /// No primitive meets its bound.
    pub struct Moved<'a, S: Area>(pub &'a S);

    #[derive(Clone)]
    pub struct Row<T, const N: usize>(pub [T; N]);

    impl<T: Copy, const N: usize> Row<T, N> {
        pub fn head(&self) -> T {
            self.0[0]
        }
    }

    impl Area for Secret {
        fn area(&self) -> u32 {
            1
        }
    }

    impl Area for Square {
        fn area(&self) -> u32 {
            self.0.wrapping_mul(self.0) ^ Secret.area()
        }
    }

    impl<S: Area> Area for Moved<'_, S> {
        fn area(&self) -> u32 {
            self.0.area() / 2
        }
    }

    impl<const N: usize> Area for Row<u32, N> {
        fn area(&self) -> u32 {
            self.0.area()
        }
    }

    impl Area for [u32] {
        fn area(&self) -> u32 {
            self[0] ^ self.len() as u32
        }
    }

    impl Scale<u8> for Square {
        fn scale(&self, by: u8) -> u32 {
            self.0.wrapping_mul(by.into())
        }
    }

    impl Scale<bool> for Square {
        fn scale(&self, by: bool) -> u32 {
            self.0 >> u32::from(by)
        }
    }

    impl std::ops::Neg for Square {
        type Output = u32;

        fn neg(self) -> u32 {
            self.0.wrapping_neg()
        }
    }

    impl Square {
        pub(crate) fn side(&self) -> u32 {
            self.0
        }
    }

    pub struct Unnamed(u32);

    impl Area for Unnamed {
        fn area(&self) -> u32 {
            self.0 % 7
        }
    }

    pub fn made(x: u32) -> Unnamed {
        Unnamed(x)
    }

    pub trait Digest: Sized {
        fn digest(self) -> u32;
    }

    impl<I: Iterator<Item = u32>> Digest for I {
        fn digest(self) -> u32 {
            self.fold(1, |digest, item| digest.rotate_left(5) ^ item)
        }
    }

    pub fn digests(items: impl Iterator<Item = u32> + Send, xs: &[u32]) -> [u32; 3] {
        [items.digest(), xs.iter().copied().digest(), (xs[0] / 2..).take(2).digest()]
    }

    pub fn hidden(x: u32) -> impl Area + Clone {
        Square(x)
    }

    pub fn areas<S: Area, U: Area + ?Sized>(sized: S, other: &mut U) -> u32 {
        sized.area() ^ other.area()
    }

    pub trait Doubled {
        fn doubled(&self) -> u32 {
            2
        }
    }

    impl<T> Doubled for T {}

    pub fn standard_types(xs: &[u32; 2]) -> [u32; 5] {
        let flat = xs.iter().flat_map(|&x| 0..x);
        [
            xs.iter().doubled(),
            xs.chunks(2).doubled(),
            xs.windows(2).doubled(),
            flat.doubled(),
            (..1).doubled(),
        ]
    }
}

in_lanes! {
    fn a_trait_imported_without_its_name(x: u32) -> u32 {
        Square(x).area() ^ Square::CORNERS ^ [x, 1].area()
    }

    fn a_type_that_the_body_has_no_path_to(x: u32) -> u32 {
        made(x).area()
    }

    fn generic_types(x: u32) -> u32 {
        Moved(&Square(x)).area() ^ Row([x, 2, 3]).clone().area()
    }

    fn a_method_for_types_that_are_copy(x: u32) -> (u32, Option<[u32; 1]>) {
        (Row([x]).head(), Row([(Some([x]), &x)]).head().0)
    }

    fn a_generic_trait_named_in_the_body(x: u32) -> u32 {
        Square(x).scale(3_u8) ^ Scale::scale(&Square(x), x > 9)
    }

    fn members_of_types_that_only_have_bounds(x: u32) -> ([u32; 3], u32, u32) {
        let areas = shapes::areas(Square(x), &mut [x][..]);
        (shapes::digests(0..x % 4, &[x]), shapes::hidden(x).clone().area(), areas)
    }

    fn a_trait_on_standard_iterators_and_ranges(x: u32) -> [u32; 5] {
        shapes::standard_types(&[x, 1])
    }

    fn restricted_and_standard_members(x: u32) -> u32 {
        (Square(x).side() / 3) ^ Square(x).neg()
    }
}
