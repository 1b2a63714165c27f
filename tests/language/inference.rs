//! Places where a type that is inferred otherwise than by rustc would change the result.

in_lanes!(
    #[allow(overflowing_literals, clippy::unnecessary_cast)]
    fn a_cast_steers_a_literal(x: u32) -> (u8, u64, u64, i64, char) {
        let unsteered = 3_000_000_000;
        (300 as u8, 3_000_000_000 as u64, unsteered as u64, (1 << (x % 32)) as i64, 65 as char)
    }

    #[allow(clippy::excessive_precision)]
    fn a_single_is_not_rounded_twice(x: u32) -> (f32, f32) {
        // Just above the middle of two singles, and nearest to that middle among doubles.
        let (single, double) =
            (1.000_000_059_604_644_775_390_625_000_1, 1.000_000_059_604_644_775_390_625_000_1);
        (if x > 3 { single } else { 0.0 }, double as f32)
    }

    fn a_later_use_types_a_literal(x: u32) -> (u8, f32) {
        let (mut bits, mut sum) = (!0, 0.1);
        if x > 4 {
            bits >>= x % 8;
            sum += 0.2;
        }
        (bits, sum)
    }

    fn unconstrained_literals_fall_back(x: u32) -> (u32, bool) {
        let (top, tenth) = (1 << 31, 0.1);
        ((top >> (x % 32)) as u32, tenth + 0.2 == 0.3)
    }

    fn a_result_chooses_the_impl(x: u32) -> (f64, u64, i32) {
        let bytes = x.to_le_bytes();
        let total =
            bytes.iter().map(|&byte| byte.into()).fold(0, |sum: u64, byte: u64| sum * 3 + byte);
        (bytes[0].into(), total, i8::try_from(x).map_or(Default::default(), From::from))
    }

    #[allow(clippy::op_ref)]
    fn operators_see_through_references(x: u32) -> (u32, bool) {
        let (small, mut sum) = (&(x % 50), 1);
        sum += small;
        sum <<= &2_u8;
        (small * 2 + &sum - !!small, small < &20)
    }

    #[allow(unused_assignments)]
    fn operands_are_evaluated_in_order(x: u32) -> (u32, [u32; 2]) {
        let (mut n, mut pair) = (x % 9, [0, 0]);
        n += {
            n = 100;
            1
        };
        pair[{
            n += 1;
            n as usize % 2
        }] = n;
        (n, pair)
    }
);

macro_rules! scaled {
    ($name:ident, |$x:ident| $value:expr) => {
        #[spmd::function]
        fn $name($x: u32) -> u32 {
            let x = 1000;
            $value * 2 + x
        }
    };
}

scaled!(hygienic, |x| x % 7 + 1);

in_lanes!(
    fn a_macro_keeps_hygiene_and_precedence(x: u32) -> (u32, bool) {
        (hygienic(x), hygienic(x) == (x % 7 + 1) * 2 + 1000)
    }
);
