//! Each way in which a compiled kernel hands over its results, and a failure that comes before them.

use std::fmt::Debug;
use std::panic::{UnwindSafe, catch_unwind};

use spmd::{Target, with_target};

/// `kernel` gives `expected` for the index 1, and fails for 5.
fn check<T: PartialEq + Debug + UnwindSafe>(kernel: fn(&'static [i8], usize) -> T, expected: T) {
    const BYTES: &[i8] = &[7, -3, 9];
    for &target in Target::available() {
        assert_eq!(with_target(target, || kernel(BYTES, 1)), expected, "on {target}");
        let panic = catch_unwind(|| with_target(target, || kernel(BYTES, 5))).unwrap_err();
        let message = "index out of bounds: the len is 3 but the index is 5";
        assert_eq!(panic.downcast_ref::<String>().map(String::as_str), Some(message));
    }
}

macro_rules! results {
    ($($name:ident($xs:ident, $x:ident) -> $ty:ty = $value:expr, $expected:expr;)*) => {$(
        #[test]
        fn $name() {
            #[spmd::kernel(targets = "sse2, avx2")]
            fn kernel($xs: &'static [i8], at: usize) -> $ty {
                let $x = $xs[at];
                $value
            }
            check(kernel, $expected);
        }
    )*};
}

results! {
    a_byte(xs, x) -> i8 = x, -3;
    a_truth(xs, x) -> bool = x < 0, true;
    a_single(xs, x) -> f32 = x as f32 / 2.0, -1.5;
    a_double(xs, x) -> f64 = x as f64 / 2.0, -1.5;
    two_floats(xs, x) -> (f32, f64) = (x as f32, x as f64 / 2.0), (-3.0, -1.5);
    two_narrow_values(xs, x) -> (bool, i16) = (x > 0, x as i16), (false, -3);
    some(xs, x) -> Option<f32> = (x < 0).then_some(x as f32), Some(-3.0);
    none(xs, x) -> Option<usize> = (x > 0).then_some(1), None;
    a_slice(xs, x) -> &'static [i8] = &xs[(x + 4) as usize..], &[-3, 9];
    more_than_fit(xs, x) -> (i8, f32, bool, u64) = (x, 0.5, true, x as u64), (-3, 0.5, true, !2);
}
