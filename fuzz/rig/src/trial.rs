//! One set of inputs, and the outputs that a run on them leaves.

use std::cell::RefCell;
use std::fmt::{self, Debug, Display};
use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;

use crate::fenced::{Fenced, Side};
use crate::source::Source;

/// An argument depends only on the seed, the trial's number and its own name. So it stays as it
/// is when the shrinker drops others.
pub struct Trial {
    /// The points of the domain: `depth * height * width`.
    pub n: usize,
    pub depth: usize,
    pub height: usize,
    pub width: usize,
    seed: u64,
    number: u32,
    memory: RefCell<Vec<Fenced>>,
    outputs: RefCell<Vec<(&'static str, String)>>,
}

impl Trial {
    pub(crate) fn new(seed: u64, number: u32) -> Trial {
        let mut rng = stream(seed, number, "");
        let near_a_width = (1 << rng.u32(1..=7)) + rng.usize(0..3) - 1;
        let (depth, height, width) = match number {
            0 | 1 => (1, 1, number as usize),
            2 => (1, 0, 5),
            3 => (1, 3, rng.usize(87..100)),
            4 if seed.is_multiple_of(2) => (1, 2, rng.usize(2100..2400)),
            4 => (1, 1, rng.usize(256..600)),
            _ if number.is_multiple_of(3) => (1, 1, near_a_width),
            _ if number % 3 == 1 => (1, rng.usize(1..4), rng.usize(1..=70)),
            _ => (rng.usize(1..4), rng.usize(1..5), rng.usize(1..20)),
        };
        let (memory, outputs) = Default::default();
        Trial { n: depth * height * width, depth, height, width, seed, number, memory, outputs }
    }

    pub fn value<T>(&self, name: &str, draw: fn(&mut Source, &Trial) -> T) -> T {
        draw(&mut Source::new(stream(self.seed, self.number, name)), self)
    }

    /// A slice that starts or ends at a page which cannot be touched. In one trial of eight it may
    /// be an element short, which a bounds check has to notice.
    #[expect(clippy::mut_from_ref, reason = "each call maps memory of its own")]
    pub fn slice<T>(&self, name: &str, len: usize, draw: fn(&mut Source, &Trial) -> T) -> &mut [T] {
        let mut rng = stream(self.seed, self.number, name);
        let is_short = self.number % 8 == 7 && rng.u8(..4) == 0 && len > 1;
        let len = len - usize::from(is_short);
        let side = if rng.u8(..3) == 0 { Side::Start } else { Side::End };
        let fenced = Fenced::new(len * size_of::<T>(), side);
        let start = fenced.start().cast::<T>();
        self.memory.borrow_mut().push(fenced);
        let mut source = Source::new(rng);
        // SAFETY: the memory is fresh, has room for `len` elements and lives as long as `self`. It
        // is aligned, as it starts a whole number of elements from the edge of a page.
        unsafe {
            (0..len).for_each(|index| start.add(index).write(draw(&mut source, self)));
            std::slice::from_raw_parts_mut(start, len)
        }
    }

    /// Records an output. `Debug` tells all floats apart but for NaNs, whose bits Rust leaves open.
    pub fn show(&self, name: &'static str, output: &dyn Debug) {
        self.outputs.borrow_mut().push((name, format!("{output:?}")));
    }

    pub(crate) fn take_outputs(&self) -> Vec<(&'static str, String)> {
        self.outputs.take()
    }

    pub(crate) fn has_stray_write(&self) -> bool {
        self.memory.borrow().iter().any(Fenced::has_stray_write)
    }
}

impl Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "n = {} x {} x {}", self.depth, self.height, self.width)
    }
}

fn stream(seed: u64, number: u32, name: &str) -> Rng {
    let mut hasher = DefaultHasher::new();
    (seed, number, name).hash(&mut hasher);
    Rng::with_seed(hasher.finish())
}
