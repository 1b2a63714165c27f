//! The user's `Deref` and `DerefMut`.

use std::ops::{Deref, DerefMut};

use spmd::prelude::*;
use wrappers::{Counting, Point, Reversed, Samples};

use crate::harness::{agree, numbers};

#[spmd::module]
mod wrappers {
    use std::ops::{Deref, DerefMut, Index};

    /// Counts how often its value is borrowed mutably.
    pub struct Counting<T> {
        pub value: T,
        pub writes: u32,
    }

    impl<T> Counting<T> {
        pub fn new(value: T) -> Self {
            Counting { value, writes: 0 }
        }
    }

    impl<T> Deref for Counting<T> {
        type Target = T;

        fn deref(&self) -> &T {
            &self.value
        }
    }

    impl<T> DerefMut for Counting<T> {
        fn deref_mut(&mut self) -> &mut T {
            self.writes += 1;
            &mut self.value
        }
    }

    #[derive(Clone, Copy)]
    pub struct Point {
        pub x: u32,
        pub writes: u32,
    }

    impl Point {
        pub fn halve(&mut self) {
            self.x /= 2;
        }

        pub fn twice(self) -> u32 {
            self.x << 1
        }
    }

    pub struct Reversed(pub [u32; 3]);

    impl Deref for Reversed {
        type Target = [u32];

        fn deref(&self) -> &[u32] {
            &self.0[1..]
        }
    }

    impl Index<usize> for Reversed {
        type Output = u32;

        fn index(&self, at: usize) -> &u32 {
            &self.0[2 - at]
        }
    }

    pub struct Samples(pub Vec<u32>);

    impl Deref for Samples {
        type Target = Vec<u32>;

        fn deref(&self) -> &Vec<u32> {
            &self.0
        }
    }
}

#[spmd::function]
fn first(items: &[u32]) -> u32 {
    items[0]
}

#[spmd::function]
fn invert<P: DerefMut<Target = u32>>(mut pointer: P) -> u32 {
    *pointer = !*pointer;
    pointer.count_ones()
}

in_lanes! {
    fn fields_and_methods_are_found_behind_it(x: u32) -> [u32; 4] {
        let mut point = Counting::new(Counting::new(Point { x, writes: 7 }));
        if x & 1 == 0 {
            point.halve();
        }
        if point.x > 9 {
            point.x ^= 5;
        }
        [point.twice(), point.writes, (*point).writes, point.deref().deref().writes]
    }

    fn indexing_and_coercions_go_through_it(x: u32) -> [u32; 5] {
        let (mut items, at) = (Counting::new([x, 1, 2]), x as usize % 3);
        items[at] /= 3;
        items[at..].reverse();
        let mut raise = || items[0] |= 8;
        if x > 20 {
            raise();
        }
        let reversed = Counting::new(Reversed(*items));
        [first(&*items), items.writes, reversed[at], first(&reversed), reversed.len() as u32]
    }

    fn it_is_a_bound(x: u32) -> [u32; 3] {
        let mut y = x;
        [invert(Counting::new(x / 3)), invert(&mut y), y]
    }
}

#[test]
fn a_wrapper_around_a_vec_is_a_slice() {
    #[spmd::kernel]
    fn kernel(samples: &Samples, out: &mut [u32]) {
        for i in foreach(0..samples.len()) {
            if samples[i] > 9 {
                out[i] = samples[i / 2] ^ first(samples);
            }
        }
    }

    let samples = Samples(numbers());
    agree(|| {
        let mut out = vec![0; samples.len()];
        kernel(&samples, &mut out);
        out
    });
}
