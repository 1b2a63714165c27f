//! Random inputs that lean towards the values on which compilers slip.

use fastrand::Rng;

/// Gives the elements of one argument.
pub struct Source {
    rng: Rng,
    /// With one style throughout, lanes tie and agree. With none, each element picks its own.
    style: Option<Style>,
}

#[derive(Clone, Copy)]
enum Style {
    Tiny,
    Moderate,
    Extreme,
    AnyBits,
}

const STYLES: [Style; 4] = [Style::Tiny, Style::Moderate, Style::Extreme, Style::AnyBits];

impl Source {
    pub(crate) fn new(mut rng: Rng) -> Source {
        Source { style: STYLES.get(rng.usize(..2 * STYLES.len())).copied(), rng }
    }

    pub fn any<T: Draw>(&mut self) -> T {
        T::draw(self)
    }

    /// A number below `limit`, or 0 if there is none.
    pub fn below(&mut self, limit: usize) -> usize {
        self.rng.usize(..limit.max(1))
    }

    fn style(&mut self) -> Style {
        self.style.unwrap_or_else(|| self.pick(&STYLES))
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

pub trait Draw {
    fn draw(source: &mut Source) -> Self;
}

impl Draw for bool {
    fn draw(source: &mut Source) -> bool {
        match source.style() {
            Style::Tiny => source.below(16) == 0,
            Style::Extreme => source.below(16) != 0,
            Style::Moderate | Style::AnyBits => source.rng.bool(),
        }
    }
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Draw for $ty {
            fn draw(source: &mut Source) -> $ty {
                match source.style() {
                    Style::Tiny => source.below(4) as $ty,
                    Style::Moderate => source.rng.i32(if <$ty>::MIN == 0 { 0 } else { -100 }..128) as $ty,
                    Style::Extreme => {
                        let power = (1 as $ty) << source.rng.u32(..<$ty>::BITS);
                        let edge = source.pick(&[0, <$ty>::MIN, <$ty>::MAX, power]);
                        edge.wrapping_add(source.pick(&[0, 0, 1, !0]))
                    }
                    Style::AnyBits => source.rng.u64(..) as $ty,
                }
            }
        }
    )*};
}
integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

macro_rules! floats {
    ($($ty:ident)*) => {$(
        impl Draw for $ty {
            fn draw(source: &mut Source) -> $ty {
                let magnitude = match source.style() {
                    Style::Tiny => source.below(4) as $ty,
                    Style::Moderate => source.below(1200) as $ty / source.pick(&[4.0, 10.0]),
                    Style::Extreme => {
                        // Rounding and casts change their ways at these powers of two.
                        let power = (1u128 << source.pick(&[7, 8, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64])) as $ty;
                        let (least, half) = ($ty::from_bits(1), 0.5 as $ty);
                        source.pick(&[
                            0.0, $ty::NAN, $ty::INFINITY, $ty::MAX, $ty::MIN_POSITIVE, least,
                            half.next_down(), power, power.next_down(), power.next_up(),
                        ])
                    }
                    // Rust leaves open what a signalling NaN does.
                    Style::AnyBits => Some($ty::from_bits(source.rng.u64(..) as _))
                        .filter(|number| !number.is_nan())
                        .unwrap_or($ty::NAN),
                };
                if source.rng.bool() { -magnitude } else { magnitude }
            }
        }
    )*};
}
floats!(f32 f64);
