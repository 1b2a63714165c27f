//! A kernel so long that it is compiled in pieces, which exits, panics and arrays have to cross.

use spmd::{Target, with_target};

use crate::harness::*;

/// Defines the kernel and its plain twin, with the steps doubled once for each `+`.
macro_rules! long {
    ($parameters:tt, $loop:tt, [+ $($more:tt)*], $($steps:tt)*) => {
        long!($parameters, $loop, [$($more)*], $($steps)* $($steps)*);
    };
    ($parameters:tt, ($xs:ident, $i:ident, $x:ident, $seen:ident), [], $($steps:tt)*) => {
        long!(@define [fn plain $parameters], $xs, $i, $x, $seen, $($steps)*);
        long!(@define [#[spmd::kernel(targets = "sse4, avx512skx")] fn kernel $parameters], $xs, $i, $x, $seen, $($steps)*);
    };
    (@define [$($header:tt)*], $xs:ident, $i:ident, $x:ident, $seen:ident, $($steps:tt)*) => {
        $($header)* -> usize {
            for $i in foreach(0..$xs.len()) {
                let (mut $x, mut $seen) = ($xs[$i], [1u32; 4]);
                $($steps)*
                $xs[$i] = $x;
            }
            usize::MAX
        }
    };
}

long!(
    (xs: &mut [u32], table: &[u32], wanted: u32),
    (xs, i, x, seen),
    [+ + + + + + +],
    x = x.wrapping_mul(x | 3).wrapping_add(seen[x as usize % 4]).rotate_left(7);
    seen[x as usize >> 30] ^= table[x as usize % 9];
    if x % 5000 == wanted {
        return i;
    }
    if x % 300 == 0 {
        continue;
    }
);

#[test]
fn a_long_kernel_has_the_result_of_plain_rust() {
    let mut kinds = std::collections::BTreeSet::new();
    for (case, number) in Case::all().zip(0..) {
        let table: Vec<u32> = (1..if number % 7 == 0 { 9 } else { 10 }).collect();
        let run = |function: fn(&mut [u32], &[u32], u32) -> usize| {
            let mut xs = case.run(|| numbers::<u32>(0..1 << 32)).to_vec();
            catch(|| (function(&mut xs, &table, number), xs)).map_err(|panic| panic.message)
        };
        let expected = run(plain);
        kinds.insert(expected.as_ref().ok().map(|&(at, _)| at == usize::MAX));
        for &target in Target::available() {
            assert_eq!(with_target(target, || run(kernel)), expected, "on {target}, {case:?}");
        }
    }
    assert_eq!(kinds.len(), 3, "the cases panic, leave early and run to the end");
}
