//! What tests pass to kernels.
//!
//! A test runs once for each case, which is a length and a seed. The functions here read the current
//! case, so every form of a kernel gets the same inputs.

use std::cell::Cell;
use std::ops::Range;

use super::buffer::Buffer;

/// Nothing, one, and either side of each width and of several gangs.
const LENGTHS: [usize; 26] = [
    0, 1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65, 70, 127, 128, 129, 255, 256,
    257, 1000,
];
const SEEDS: u64 = 3;

/// An index far past any slice, whose lower half is zero.
pub const FAR: usize = 1 << (usize::BITS / 8 * 5);

#[derive(Clone, Copy, Debug)]
pub struct Case {
    len: usize,
    seed: u64,
}

thread_local! {
    static CURRENT: Cell<Case> = const { Cell::new(Case { len: 0, seed: 0 }) };
}

impl Case {
    pub fn all() -> impl Iterator<Item = Case> {
        LENGTHS.into_iter().flat_map(|len| (0..SEEDS).map(move |seed| Case { len, seed }))
    }

    pub fn current() -> Case {
        CURRENT.get()
    }

    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        CURRENT.set(self);
        fastrand::seed(self.len as u64 * SEEDS + self.seed);
        work()
    }

    pub fn is_systematic(self) -> bool {
        self.seed == 0
    }

    /// Whether buffers begin at an unreadable page, and do not end at one.
    pub fn guards_start(self) -> bool {
        self.seed == 1
    }
}

pub fn len() -> usize {
    Case::current().len
}

/// A buffer of the case's length, with each element made from its index.
pub fn each<T: Copy>(element: impl FnMut(usize) -> T) -> Buffer<T> {
    (0..len()).map(element).collect()
}

/// An output with `per_element` places for each element of an input.
pub fn blank<T: Number>(per_element: usize) -> Buffer<T> {
    filled(len() * per_element)
}

/// An output of a fixed length. It does not start as zero, which is what a stray store often writes.
pub fn filled<T: Number>(count: usize) -> Buffer<T> {
    (0..count).map(|_| T::whole(77)).collect()
}

/// A random whole number. Floats hold small ones exactly, so their sums do not depend on the order.
pub fn number<T: Number>(range: Range<i64>) -> T {
    T::whole(fastrand::i64(range))
}

pub fn numbers<T: Number>(range: Range<i64>) -> Buffer<T> {
    each(|_| number(range.clone()))
}

/// Puts `odd` at one random place, but in a third of the cases nowhere.
pub fn planted<T>(mut buffer: Buffer<T>, odd: T) -> Buffer<T> {
    if Case::current().seed != 2 && !buffer.is_empty() {
        let place = fastrand::usize(..buffer.len());
        buffer[place] = odd;
    }
    buffer
}

pub trait Number: Copy {
    fn whole(number: i64) -> Self;
}

macro_rules! numbers {
    ($($type:ty)*) => {$(
        impl Number for $type {
            fn whole(number: i64) -> Self {
                number as $type
            }
        }
    )*};
}

numbers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize f32 f64);
