//! Bit patterns that are no value, and the `Option`s that rustc hides in them.

use crate::ir::Scalar;

/// An integer inside a value that holds only `first..=last`, a range that may wrap around.
#[derive(Clone, Copy, Debug)]
pub struct Niche {
    pub offset: u64,
    pub size: u64,
    first: u64,
    last: u64,
}

/// An `Option` with no tag of its own: it is `None` if the integer at `offset` is `none`.
#[derive(Clone, Copy, Debug)]
pub struct HiddenTag {
    pub offset: u64,
    pub size: u64,
    pub none: u64,
    /// What it is for one of the other values.
    pub some: u64,
}

impl HiddenTag {
    pub fn scalar(self) -> Scalar {
        Scalar::int(8 * self.size as u32)
    }
}

impl Niche {
    /// `None` if every pattern is a value.
    pub fn new(offset: u64, size: u64, first: u64, last: u64) -> Option<Niche> {
        let ones = ones(size);
        let niche = Niche { offset, size, first: first & ones, last: last & ones };
        (niche.spare() > 0).then_some(niche)
    }

    pub fn spare(self) -> u64 {
        self.first.wrapping_sub(self.last).wrapping_sub(1) & ones(self.size)
    }

    #[must_use]
    pub fn moved_by(self, bytes: u64) -> Niche {
        Niche { offset: self.offset + bytes, ..self }
    }

    /// The pattern that rustc takes for `None`, and what is left. It grows the range towards zero.
    pub fn take(self) -> (HiddenTag, Option<Niche>) {
        let Niche { offset, size, first, last } = self;
        let grows_down = (1..=last).contains(&first) && first <= ones(size) - last;
        let none = if grows_down { first - 1 } else { last.wrapping_add(1) & ones(size) };
        let hidden = HiddenTag { offset, size, none, some: first };
        let (first, last) = if grows_down { (none, last) } else { (first, none) };
        (hidden, Niche::new(offset, size, first, last))
    }
}

fn ones(size: u64) -> u64 {
    u64::MAX >> (64 - 8 * size)
}
