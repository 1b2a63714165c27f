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

    /// That of a tag at offset 0: the longest run of patterns that are none of `values`.
    pub fn between(size: u64, values: &[i128]) -> Option<Niche> {
        let mut values = values.to_vec();
        values.sort_unstable();
        let inner = values.array_windows().map(|&[low, high]| (high, low));
        let outer = values.first().copied().zip(values.last().copied());
        let niches = inner.chain(outer);
        niches
            .filter_map(|(first, last)| Niche::new(0, size, first as u64, last as u64))
            .max_by_key(|niche| niche.spare())
    }

    pub fn spare(self) -> u64 {
        self.first.wrapping_sub(self.last).wrapping_sub(1) & ones(self.size)
    }

    #[must_use]
    pub fn moved_by(self, bytes: u64) -> Niche {
        Niche { offset: self.offset + bytes, ..self }
    }

    /// The pattern that rustc takes for `None`, and what is left. It is the neighbour of the
    /// range that is nearest to zero, except that 2 follows 0 and 1.
    pub fn take(self) -> (HiddenTag, Option<Niche>) {
        let Niche { offset, size, first, last } = self;
        let [below, above] = [first.wrapping_sub(1), last.wrapping_add(1)].map(|n| n & ones(size));
        let magnitude = |n: u64| n.min(n.wrapping_neg() & ones(size));
        let grows_down = (first, last) != (0, 1) && magnitude(below) <= magnitude(above);
        let none = if grows_down { below } else { above };
        let hidden = HiddenTag { offset, size, none, some: first };
        let (first, last) = if grows_down { (none, last) } else { (first, none) };
        (hidden, Niche::new(offset, size, first, last))
    }
}

fn ones(size: u64) -> u64 {
    u64::MAX >> (64 - 8 * size)
}
