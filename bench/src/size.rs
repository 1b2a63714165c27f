//! How much work a race is given. Each race states its own figures, and the size picks among them.

/// So many elements of four bytes are four times the last cache of the machine in the docs.
pub const PAST_THE_CACHE: usize = 32_000_001;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Size {
    /// About this many iterations.
    Small(usize),
    Usual,
    /// Odd counts, past the cache unless the race is bound by arithmetic at any size.
    Large,
}

impl Size {
    pub fn count(self, usual: usize, large: usize) -> usize {
        self.grid([usual], [large])[0]
    }

    /// The extents of a grid, with that of a row first. A small grid is one row.
    pub fn grid<const N: usize>(self, usual: [usize; N], large: [usize; N]) -> [usize; N] {
        match self {
            Size::Small(count) => std::array::from_fn(|axis| if axis == 0 { count } else { 1 }),
            Size::Usual => usual,
            Size::Large => large,
        }
    }

    /// The side of a square.
    pub fn side(self, usual: usize, large: usize) -> usize {
        match self {
            Size::Small(count) => count.isqrt(),
            _ => self.count(usual, large),
        }
    }
}
