//! Constants, tables and their evaluation.

use std::f32::consts::PI;
use std::f64::consts::{self, LN_2};

#[spmd::data]
const SIZE: usize = 1 << 3;

#[spmd::data]
const LIMIT: u32 = SIZE as u32 * 2 + 1;

#[spmd::data]
type Row = [i16; SIZE / 2];

#[spmd::data]
static ROWS: [Row; 2] = [[1, -2, 3, i16::MIN], [5; SIZE - 4]];

#[spmd::data]
const PRIMES: &[u8] = &[2, 3, 5, 7, 11];

#[spmd::function]
const fn crc_table() -> [u32; 256] {
    let (mut table, mut byte) = ([0; 256], 0);
    while byte < table.len() {
        let (mut remainder, mut bit) = (byte as u32, 0);
        while bit < 8 {
            remainder = remainder >> 1 ^ if remainder & 1 == 1 { 0xedb8_8320 } else { 0 };
            bit += 1;
        }
        table[byte] = remainder;
        byte += 1;
    }
    table
}

#[spmd::data]
const CRC: [u32; 256] = crc_table();

#[spmd::data]
#[derive(Clone, Copy, PartialEq)]
struct Filter {
    gain: Option<f32>,
    taps: &'static [u8],
}

#[spmd::data]
const FILTERS: [Filter; 2] =
    [Filter { gain: Some(PI / 2.0), taps: PRIMES }, Filter { gain: None, taps: b"ab" }];

#[spmd::data]
const ORIGIN: (u8, bool) = (0, true);

/// Not the standard library's.
#[spmd::data]
const E: f32 = 5.0;

in_lanes!(
    fn tables_take_varying_indices(x: u32) -> (i16, u8, u32) {
        let i = x as usize;
        (ROWS[i & 1][i / 2 % ROWS[0].len()], PRIMES[i % PRIMES.len()], CRC[i & 255])
    }

    fn constants_are_patterns(x: u32) -> u32 {
        const LOW: u32 = LIMIT - 10;
        match (x, (x as u8 % 4, x > 40)) {
            (LIMIT, _) => 1,
            (LOW..LIMIT | u32::MAX, _) => 2,
            (_, ORIGIN) => 3,
            (other, _) => other,
        }
    }

    fn a_table_of_options_is_filled_in_a_loop(x: u32) -> Option<u32> {
        const ROOTS: [Option<u32>; 50] = {
            let (mut roots, mut root) = ([None; 50], 0);
            while root < 8 {
                roots[root * root] = Some(root as u32);
                root += 1;
            }
            roots
        };
        ROOTS[x as usize % 50]
    }

    fn a_constant_holds_references(x: u32) -> f32 {
        let filter = FILTERS[x as usize & 1];
        filter.gain.unwrap_or(E) * f32::from(filter.taps[x as usize / 2 % filter.taps.len()])
    }

    fn an_imported_constant_is_single(x: u32) -> f32 {
        (PI * x as f32).sqrt() + std::f32::consts::FRAC_1_SQRT_2
    }

    fn an_imported_constant_is_double(x: u32) -> f64 {
        LN_2 * f64::from(x) + consts::TAU
    }

    fn primitives_have_their_constants(x: u32) -> (f32, f64, i64) {
        let singles =
            [f32::MAX, f32::MIN, f32::EPSILON, f32::MIN_POSITIVE, f32::NEG_INFINITY, f32::NAN];
        let doubles = [
            f64::MAX,
            f64::EPSILON,
            f64::MIN_POSITIVE,
            f64::MIN_EXP.into(),
            f64::DIGITS.into(),
            f32::MIN_10_EXP.into(),
        ];
        let integers = [
            i64::MIN,
            i8::MAX.into(),
            u16::MAX.into(),
            usize::BITS.into(),
            char::MAX as i64,
            size_of::<Row>() as i64,
        ];
        (singles[x as usize % 6], doubles[x as usize % 6], integers[x as usize % 6])
    }
);
