//! Literals and the constants of the primitive types.

use super::Generator;
use super::template::of;
use crate::program::{Node, Scalar, Ty};

const FLOATS: [&str; 18] = [
    "0.0",
    "-0.0",
    "1.0",
    "-1.0",
    "0.5",
    "2.0",
    "-2.5",
    "0.1",
    "3.0",
    "255.5",
    "-128.9",
    "1e-3",
    "16777217.0",
    "2147483648.0",
    "4294967296.0",
    "9.3e18",
    "1e30",
    "1e-40",
];
const FLOAT_CONSTANTS: [&str; 7] =
    ["NAN", "INFINITY", "NEG_INFINITY", "MAX", "MIN", "MIN_POSITIVE", "EPSILON"];

impl Generator {
    pub(super) fn literal(&mut self, ty: &Ty) -> Node {
        let Some(scalar) = ty.scalar() else { return self.construct(ty) };
        let text = match scalar {
            Scalar::Bool => self.rng.bool().to_string(),
            _ if !self.one_in(8) => format!("{}{scalar}", self.untyped_literal(scalar)),
            _ if scalar.is_float() => format!("{scalar}::{}", self.pick(&FLOAT_CONSTANTS)),
            _ => format!("{scalar}::{}", self.pick(&["MIN", "MAX"])),
        };
        Node::text(of(ty), text)
    }

    pub(super) fn untyped_literal(&mut self, scalar: Scalar) -> String {
        match scalar {
            Scalar::Bool => self.rng.bool().to_string(),
            _ if scalar.is_float() => self.pick(&FLOATS).to_owned(),
            _ => self.integer(scalar).to_string(),
        }
    }

    /// It is neither 0 nor -1, so dividing by it cannot panic.
    pub(super) fn divisor(&mut self, scalar: Scalar) -> i128 {
        Some(self.integer(scalar)).filter(|divisor| ![0, -1].contains(divisor)).unwrap_or(3)
    }

    pub(super) fn integer(&mut self, scalar: Scalar) -> i128 {
        let bits = scalar.bits() - u32::from(scalar.is_signed());
        let magnitude = match self.rng.u32(..8) {
            0..=3 => self.rng.i128(0..9),
            4 => self.rng.i128(0..128),
            5 | 6 => (1 << self.rng.u32(..=bits)) + self.rng.i128(-1..=1),
            _ => self.rng.i128(0..1 << bits),
        };
        let magnitude = magnitude.min((1 << bits) - 1);
        if scalar.is_signed() && self.one_in(4) { -magnitude } else { magnitude }
    }
}
