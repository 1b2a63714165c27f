//! The values of each number type at which operations go wrong.

use super::buffer::Buffer;
use super::inputs::{Case, each};

pub trait Edges: Copy {
    /// At most 31, so that the longest case holds every pair.
    fn edges() -> Vec<Self>;
    fn random() -> Self;
}

/// The operand at `position` of some operation. In a third of the cases, operands 0 and 1 run through
/// the pairs of edge values. In the rest, each element is an edge value or any value.
pub fn operands<T: Edges>(position: u32) -> Buffer<T> {
    let edges = T::edges();
    each(|i| match Case::current().is_systematic() {
        true if position < 2 => edges[i / edges.len().pow(position) % edges.len()],
        _ if fastrand::u8(..3) == 0 => edges[fastrand::usize(..edges.len())],
        _ => T::random(),
    })
}

macro_rules! integers {
    ($($type:ty)*) => {$(
        impl Edges for $type {
            fn edges() -> Vec<Self> {
                let (min, max, bits) = (Self::MIN as i128, Self::MAX as i128, i128::from(Self::BITS));
                let limits = [min, min + 1, max - 1, max, max / 2, max / 2 + 1];
                let shifts = [bits - 1, bits, bits + 1, 1 << (bits / 2), (1 << (bits / 2)) - 1];
                let small = [0, 1, 2, 3, 7, 12, 100, -1, -2, -13];
                // Each is at or just past a tie when it becomes a float.
                let ties = [(1 << 24) + 1, (1 << 24) + 3, (1 << 53) + 1, (1 << 60) + (1 << 36) + 1];
                [&limits[..], &shifts, &small, &ties].concat().iter().map(|&n| n as Self).collect()
            }

            fn random() -> Self {
                fastrand::u64(..) as Self >> fastrand::u32(..Self::BITS)
            }
        }
    )*};
}

integers!(i8 i16 i32 i64 isize u8 u16 u32 u64 usize);

macro_rules! floats {
    ($($type:ident)*) => {$(
        impl Edges for $type {
            fn edges() -> Vec<Self> {
                let (power, whole) = (|exponent| Self::powi(2.0, exponent), 1.0 / Self::EPSILON);
                let special = [0.0, -0.0, Self::NAN, Self::INFINITY, Self::NEG_INFINITY];
                let extreme = [Self::MIN, Self::MAX, Self::MIN_POSITIVE, -Self::from_bits(1), 1e30];
                let halves = [0.5, -0.5, 1.5, 2.5, -2.5, Self::next_down(0.5), whole - 0.5];
                let ordinary = [1.0, -1.0, 1.0 + Self::EPSILON, whole + 1.0];
                let narrow = [127.9, -128.9, 255.5, 65536.0, power(31).next_down()];
                let wide = [power(31), -power(31), power(32), power(63), power(64)];
                [&special[..], &extreme, &halves, &ordinary, &narrow, &wide].concat()
            }

            fn random() -> Self {
                let any = Self::from_bits(fastrand::u64(..) as _);
                match any.is_nan() || fastrand::bool() {
                    true => (fastrand::$type() - 0.5) * Self::powi(2.0, fastrand::i32(-2..68)),
                    false => any,
                }
            }
        }
    )*};
}

floats!(f32 f64);
