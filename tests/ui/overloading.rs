//! Which of the user's methods would run is not certain.

#[spmd::module]
mod wrappers {
    use std::ops::{Deref, DerefMut};

    pub struct Wrapper<T>(T);

    pub fn wrap<T>(value: T) -> Wrapper<T> {
        Wrapper(value)
    }

    impl<T> Deref for Wrapper<T> {
        type Target = T;

        fn deref(&self) -> &T {
            &self.0
        }
    }

    impl<T> DerefMut for Wrapper<T> {
        fn deref_mut(&mut self) -> &mut T {
            &mut self.0
        }
    }

    /// Nothing that this module names meets the bound.
    pub struct Bounded<T: Deref>(T);

    pub fn bound<T: Deref>(value: T) -> Bounded<T> {
        Bounded(value)
    }

    impl<T: Deref> Deref for Bounded<T> {
        type Target = T;

        fn deref(&self) -> &T {
            &self.0
        }
    }

    pub struct Sevens;

    impl Iterator for Sevens {
        type Item = u32;

        fn next(&mut self) -> Option<u32> {
            Some(7)
        }

        fn nth(&mut self, _: usize) -> Option<u32> {
            None
        }
    }

    #[cfg_attr(debug_assertions, track_caller)]
    pub fn tracks_at_times() {}
}

use wrappers::{Sevens, Wrapper, wrap};

impl std::ops::Index<usize> for Wrapper<[u8; 2]> {
    type Output = u8;

    fn index(&self, _: usize) -> &u8 {
        &0
    }
}

#[spmd::kernel]
fn index_outside_the_module(at: usize) -> u8 {
    wrap([1_u8, 2])[at]
}

#[spmd::kernel]
fn private_field(x: u8) {
    println!("{:?}", wrap((x,)).0);
}

#[spmd::kernel]
fn private_field_of_a_bounded_type(x: &(u8,)) -> u8 {
    wrappers::bound(x).0
}

#[spmd::kernel]
fn reborrowed(x: &mut u8) {
    std::mem::take(*wrap(x));
}

#[spmd::kernel]
fn overridden() -> Option<u32> {
    Sevens.enumerate().nth(1).map(|(_, item)| item)
}

#[spmd::kernel]
fn conditional_tracking() {
    wrappers::tracks_at_times();
}

#[spmd::data]
const ONE: u8 = 1;

#[spmd::kernel]
#[allow(unreachable_patterns)]
fn guard_on_equal_cases(x: Option<u8>, tries: &mut u8) -> bool {
    matches!(x, Some(ONE | 1) if std::mem::replace(tries, 1) == 1)
}

fn main() {}
