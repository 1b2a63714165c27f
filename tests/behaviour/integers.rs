//! The operators, casts, constants and methods of each integer type, on its edge values.
//!
//! Each kernel writes one row of its output for each operation.

macro_rules! integer_tests {
    ($($t:ident)*) => {$(
        mod $t {
            use crate::harness::*;

            agree!(
                #[given(operands(0), operands(1), blank(22))]
                fn arithmetic(xs: &[$t], ys: &[$t], out: &mut [$t]) {
                    for row in 0..22 {
                        for i in foreach(0..xs.len()) {
                            let (x, y) = (xs[i], ys[i]);
                            out[row * xs.len() + i] = match row {
                                0 => x.wrapping_add(y),
                                1 => x.wrapping_sub(y),
                                2 => x.wrapping_mul(y),
                                3 => (x & y) ^ (!x | 5),
                                4 => x.saturating_add(y),
                                5 => x.saturating_sub(y),
                                6 => x.saturating_mul(y),
                                7 => x.min(y),
                                8 => x.max(y).clamp($t::MIN + 3, $t::MAX - 3),
                                9 => x.abs_diff(y) as $t,
                                10 => x.midpoint(y),
                                11 => x.wrapping_shl(y as u32),
                                12 => x.wrapping_shr(y as u32),
                                13 => (x << 3) ^ (x >> ($t::BITS - 2)),
                                14 => x.rotate_left(y as u32) ^ x.rotate_right(3),
                                15 => x.swap_bytes() ^ y.reverse_bits(),
                                16 => (x.count_ones() + y.leading_zeros()) as $t,
                                17 => x.trailing_zeros() as $t,
                                18 => bits(x < y, x <= y, x == y, x > 7) as $t,
                                19 => x.overflowing_add(y).1 as $t,
                                20 => x.overflowing_sub(y).1 as $t,
                                _ => x.overflowing_mul(y).1 as $t,
                            };
                        }
                    }
                }

                /// A varying, a uniform and a constant divisor each take another path in the compiler.
                #[given(operands(0), operands(1), divisors(), blank(3), filled(len().min(40) * 25))]
                fn division(xs: &[$t], ys: &[$t], ds: &[$t], out: &mut [$t], by_uniform: &mut [$t]) {
                    let n = xs.len();
                    for i in foreach(0..n) {
                        let (x, y) = (xs[i], ys[i]);
                        if y != 0 && (x != $t::MIN || y != !0) {
                            (out[i], out[n + i]) = (x / y, x % y);
                        }
                        out[2 * n + i] = (x / 7) ^ (x % 8) ^ (x / 16) ^ x.rem_euclid(100);
                    }
                    for row in 0..ds.len() {
                        for i in foreach(0..n.min(40)) {
                            if xs[i] != $t::MIN || ds[row] != !0 {
                                by_uniform[row * n.min(40) + i] = xs[i] / ds[row];
                            }
                        }
                    }
                }

                #[given(operands(0), blank(5), blank(1), blank(1))]
                fn casts(xs: &[$t], out: &mut [i64], singles: &mut [f32], doubles: &mut [f64]) {
                    let n = xs.len();
                    for i in foreach(0..n) {
                        let x = xs[i];
                        out[i] = x as i8 as i64 * 1000 + x as u8 as i64;
                        out[n + i] = x as i16 as i64 * 100_000 + x as u16 as i64;
                        out[2 * n + i] = x as i32 as i64;
                        out[3 * n + i] = x as u32 as i64;
                        out[4 * n + i] = x as usize as i64;
                        (singles[i], doubles[i]) = (x as f32, x as f64);
                    }
                }
            );

            fn divisors() -> Buffer<$t> {
                operands::<$t>(0).iter().copied().take(25).filter(|&d| d != 0).collect()
            }
        }
    )*};
}

integer_tests!(i8 i16 i32 i64 u8 u16 u32 u64);

mod others {
    use crate::harness::*;

    agree!(
        /// These are compiled as other types are, so this only checks that they are the right ones.
        #[given(operands(0), operands(1), blank(1), blank(1))]
        fn pointer_sized(xs: &[isize], ys: &[usize], out: &mut [usize], floats: &mut [f64]) {
            for i in foreach(0..xs.len()) {
                let (x, y) = (xs[i], ys[i]);
                out[i] = (x >> 3).max(isize::MIN / 99) as usize ^ (y >> 3).min(usize::MAX / 99);
                floats[i] = x as f64 + y as f64 + usize::BITS as f64;
            }
        }

        #[given(operands(0), operands(0), blank(1))]
        fn signs(narrow: &[i8], wide: &[i64], out: &mut [i64]) {
            for i in foreach(0..narrow.len()) {
                let (x, y) = (narrow[i], wide[i]);
                let small =
                    x.wrapping_abs() as i64 * 1000 + x.unsigned_abs() as i64 + (-x.signum()) as i64;
                out[i] =
                    small ^ y.wrapping_neg() ^ y.saturating_abs() >> 1 ^ y.is_negative() as i64;
            }
        }

        #[given(numbers(-9..9), numbers(0..9), blank(1))]
        fn powers_roots_and_logarithms(xs: &[i32], exponents: &[u32], out: &mut [u32]) {
            for i in foreach(0..xs.len()) {
                let power = xs[i].pow(exponents[i]).unsigned_abs();
                out[i] = power.isqrt() * 100 + (power | 1).ilog2() + power.next_power_of_two();
            }
        }

        #[given(each(|i| i & 1 == 1), each(|i| i & 2 == 2), blank(1))]
        fn truths(ps: &[bool], qs: &[bool], out: &mut [i8]) {
            for i in foreach(0..ps.len()) {
                let (p, q) = (ps[i], qs[i]);
                out[i] = (bits(p & q, p | !q, p ^ q, p == q) * 2 + (p <= q) as u8) as i8;
            }
        }
    );

    #[test]
    fn overflow_wraps_on_compiled_targets_and_follows_the_profile_on_generic_1() {
        let forms = forms!(
            fn overflow(xs: &[i32], out: &mut [i32]) {
                for i in foreach(0..xs.len()) {
                    let x = xs[i];
                    out[i] = (x + x) ^ (x * 77) ^ (-x - 5) ^ (1 << x) ^ (x + 1 > x) as i32;
                }
            }
        );
        let xs = [i32::MAX, i32::MIN, 33, -1, 1 << 30];
        let wrapped = xs.map(|x| {
            let sums = x.wrapping_add(x) ^ x.wrapping_mul(77) ^ x.wrapping_neg().wrapping_sub(5);
            sums ^ 1i32.wrapping_shl(x as u32) ^ i32::from(x != i32::MAX)
        });
        let profile_checks = catch(|| (forms.plain)(&xs, &mut [0; 5])).is_err();
        forms.each(|kernel, form| {
            let mut out = [0; 5];
            let outcome = catch(|| kernel(&xs, &mut out)).map(|()| out);
            let panics = profile_checks && spmd::Target::active() == spmd::Target::Generic1;
            assert_eq!(outcome.ok(), (!panics).then_some(wrapped), "{form}");
        });
    }
}
