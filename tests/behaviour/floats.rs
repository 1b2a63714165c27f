//! The operators, casts, constants and exactly rounded methods of the float types, on edge values.
//!
//! Each kernel writes one row of its output for each operation.

use crate::harness::*;

macro_rules! float_tests {
    ($($t:ident)*) => {$(
        mod $t {
            use crate::harness::*;

            agree!(
                /// Adding zero hides the sign of a zero, which `min` and `max` leave open.
                #[given(operands(0), operands(1), operands(2), blank(23))]
                fn arithmetic(xs: &[$t], ys: &[$t], zs: &[$t], out: &mut [$t]) {
                    for row in 0..23 {
                        for i in foreach(0..xs.len()) {
                            let (x, y, z) = (xs[i], ys[i], zs[i]);
                            out[row * xs.len() + i] = match row {
                                0 => x + y,
                                1 => -x - y,
                                2 => x * y,
                                3 => x / y,
                                4 => x % y,
                                5 => x * y + z,
                                6 => x.mul_add(y, z),
                                7 => x.mul_add(y, -(x * y)),
                                8 => x.min(y) + 0.0,
                                9 => x.max(y) + 0.0,
                                10 => x.clamp(-1.0, 255.5),
                                11 => x.abs().sqrt() + y.sqrt(),
                                12 => x.copysign(y),
                                13 => x.signum() * y.recip(),
                                14 => x.floor(),
                                15 => x.ceil(),
                                16 => x.trunc(),
                                17 => x.round(),
                                18 => x.round_ties_even(),
                                19 => x.fract(),
                                20 => x / 3.0 + x * 0.0,
                                21 => $t::from_bits(x.to_bits() >> 1),
                                _ => if x < y { x } else { y },
                            };
                        }
                    }
                }

                #[given(operands(0), operands(1), blank(1))]
                fn comparisons(xs: &[$t], ys: &[$t], out: &mut [u16]) {
                    for i in foreach(0..xs.len()) {
                        let (x, y) = (xs[i], ys[i]);
                        let order = bits(x < y, x <= y, x > y, x >= y);
                        let equality = bits(x == y, x != y, x < 0.0, x.is_sign_negative());
                        let class = bits(x.is_nan(), x.is_finite(), x.is_normal(), x.is_infinite());
                        out[i] = order as u16 | (equality as u16) << 4 | (class as u16) << 8;
                    }
                }

                /// Some of these are decided at build time, and the rest only look alike.
                #[given(operands(0), operands(1), blank(1))]
                fn comparisons_with_a_lower_bound(xs: &[$t], ys: &[$t], out: &mut [u8]) {
                    for i in foreach(0..xs.len()) {
                        let (x, y) = (xs[i], ys[i]);
                        let (sum, root) = (x * x + y.abs() + 0.5, y.sqrt());
                        let never = bits(sum < 0.5, root < 0.0, x.max(2.0) < 2.0, sum * root < 0.0);
                        let may = bits(sum < 0.6, x * y < 0.0, x.max(root) < 0.0, sum / root < 0.0);
                        out[i] = never | may << 4;
                    }
                }

                #[given(operands(0), blank(8), blank(1), blank(1))]
                fn casts(xs: &[$t], out: &mut [i64], singles: &mut [f32], doubles: &mut [f64]) {
                    let n = xs.len();
                    for i in foreach(0..n) {
                        let x = xs[i];
                        (out[i], out[n + i]) = (x as i8 as i64, x as u8 as i64);
                        (out[2 * n + i], out[3 * n + i]) = (x as i16 as i64, x as u16 as i64);
                        (out[4 * n + i], out[5 * n + i]) = (x as i32 as i64, x as u32 as i64);
                        (out[6 * n + i], out[7 * n + i]) = (x as i64, x as u64 as i64);
                        (singles[i], doubles[i]) = (x as f32, x as f64);
                    }
                }

                #[given(blank(1))]
                fn constants(out: &mut [$t]) {
                    for i in foreach(0..out.len()) {
                        out[i] = match i {
                            0 => $t::MAX,
                            1 => $t::MIN,
                            2 => $t::MIN_POSITIVE,
                            3 => $t::EPSILON,
                            4 => $t::NEG_INFINITY,
                            5 => $t::NAN.min(1.0),
                            6 => std::$t::consts::PI,
                            7 => core::$t::consts::FRAC_1_SQRT_2,
                            8 => 0.1 + 0.2,
                            9 => (1e30 as i32 + $t::sqrt(-1.0) as i32) as $t,
                            _ => -0.0,
                        };
                    }
                }
            );
        }
    )*};
}

float_tests!(f32 f64);

agree!(
    /// Each product is just off half of the last place of `z`, by less than an `f64` of the sum holds.
    #[given(numbers(1..200), numbers(0..1 << 23), numbers(0..8), blank(1))]
    fn mul_add_does_not_round_twice(steps: &[i32], tails: &[u32], kinds: &[u8], out: &mut [f32]) {
        for i in foreach(0..out.len()) {
            let step = steps[i] as f32 * f32::EPSILON;
            let x = if kinds[i] & 1 == 0 { 1.0 + step } else { -1.0 - step };
            let scale = if kinds[i] & 2 == 0 { 1.0 } else { f32::MIN_POSITIVE };
            let z = f32::from_bits(0x4b80_0000 | tails[i]) * scale;
            out[i] = x.mul_add((1.0 - step) * scale, if kinds[i] & 4 == 0 { z } else { -z });
        }
    }
);
