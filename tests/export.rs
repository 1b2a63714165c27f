//! The entry points for C, as a caller that knows only their symbols sees them.

use std::ptr::{null, null_mut};

use spmd::{Target, with_target};

const OK: i32 = 0;
const PANIC: i32 = 1;
const NULL: i32 = 2;
const MISALIGNED: i32 = 3;
const OVERLAP: i32 = 4;
const TOO_LONG: i32 = 5;

/// No Rust code calls these, and that draws no warning.
#[forbid(unsafe_code)]
#[deny(dead_code, unused)]
#[spmd::module]
mod kernels {
    use spmd::prelude::*;

    #[derive(Clone, Copy, Debug, PartialEq)]
    #[repr(C)]
    pub struct Range {
        pub low: f32,
        pub high: f64,
    }

    #[spmd::kernel(export, targets = "sse2, avx2")]
    fn add(xs: &[u32], ys: &[u32], out: &mut [u32]) -> usize {
        for i in foreach(0..xs.len()) {
            out[i] = xs[i] + ys[i];
        }
        xs.len()
    }

    #[spmd::kernel(export, targets = "sse2")]
    fn negate(negate: bool, x: i8) -> (i8, bool) {
        (x * (1 - 2 * negate as i8), !negate)
    }

    #[spmd::kernel(export, targets = "sse2")]
    fn widen(Range { low, high }: Range, by: [f32; 2], seen: &mut u16, factor: &f64) -> Range {
        *seen += 1;
        Range { low: low - by[0], high: (high + by[1] as f64) * factor }
    }

    #[spmd::kernel(export, targets = "sse2")]
    fn divide(xs: &mut [u32]) {
        for x in launch(xs) {
            *x = 60 / *x;
        }
    }
}

#[spmd::kernel(export = "the_answer", targets = "generic-1")]
fn answer() -> u8 {
    42
}

use kernels::Range;

unsafe extern "C" {
    fn export_add(
        xs: *const u32,
        xs_len: usize,
        ys: *const u32,
        ys_len: usize,
        out: *mut u32,
        out_len: usize,
        result: *mut usize,
    ) -> i32;
    safe fn export_negate(negate: u8, x: i8, result_0: &mut i8, result_1: &mut u8) -> i32;
    safe fn export_widen(
        range: Range,
        by: Option<&[f32; 2]>,
        seen: Option<&mut u16>,
        factor: Option<&f64>,
        result: Option<&mut Range>,
    ) -> i32;
    fn export_divide(xs: *mut u32, xs_len: usize) -> i32;
    safe fn the_answer(result: &mut u8) -> i32;
}

/// Sixteen numbers, with room for a result at each end.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C, align(8))]
struct Memory([u32; 16]);

const FRESH: Memory = Memory([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15]);
const NOWHERE: usize = usize::MAX;

/// Calls `add` with buffers at these byte offsets in a fresh memory, and of these lengths.
fn add([xs, ys, out]: [(usize, usize); 3], result: usize) -> (i32, Memory) {
    let mut memory = FRESH;
    let start = memory.0.as_mut_ptr();
    let at = |offset| if offset == NOWHERE { null_mut() } else { start.wrapping_byte_add(offset) };
    // SAFETY: a buffer that the memory does not hold is one that the entry point can refuse.
    let status =
        unsafe { export_add(at(xs.0), xs.1, at(ys.0), ys.1, at(out.0), out.1, at(result).cast()) };
    (status, memory)
}

#[test]
fn every_target_gives_the_result_or_tells_of_a_panic() {
    for &target in Target::available() {
        with_target(target, || {
            let (status, Memory(after)) = add([(8, 3), (20, 3), (32, 3)], 0);
            assert_eq!((status, after[0] + after[1], &after[8..12]), (OK, 3, &[7, 9, 11, 11][..]));
            let (status, Memory(after)) = add([(8, 3), (20, 2), (32, 3)], 0);
            assert_eq!((status, &after[..2]), (PANIC, &[0, 1][..]), "no result is written");

            let mut xs = [1, 2, 3, 0, 5];
            // SAFETY: both are within the array.
            let statuses = [3, 5].map(|length| unsafe { export_divide(xs.as_mut_ptr(), length) });
            assert_eq!(statuses, [OK, PANIC]);
        });
    }
}

#[test]
fn a_bad_buffer_is_refused_before_anything_is_written() {
    let good = [(8, 3), (20, 3), (32, 3)];
    let most = isize::MAX as usize / 4;
    for position in 0..3 {
        let (offset, length) = good[position];
        let cases = [
            ((NOWHERE, length), NULL),
            ((offset + 2, length), MISALIGNED),
            ((offset, most + 1), TOO_LONG),
            // The size in bytes of this one wraps round to 4.
            ((offset, 2 * most + 3), TOO_LONG),
            ((offset, usize::MAX), TOO_LONG),
        ];
        for (buffer, expected) in cases {
            let mut buffers = good;
            buffers[position] = buffer;
            assert_eq!(add(buffers, 0), (expected, FRESH), "{buffers:?}");
        }
    }
    assert_eq!(add(good, NOWHERE), (NULL, FRESH));
    assert_eq!(add(good, 57), (MISALIGNED, FRESH));
    // SAFETY: it runs past the last address, so it is refused.
    assert_eq!(unsafe { export_divide(null_mut::<u32>().wrapping_sub(2), 3) }, TOO_LONG);
}

#[test]
fn only_what_is_written_may_not_overlap() {
    for out in (8..=48).step_by(4) {
        let expected = if (16..=32).contains(&out) { OVERLAP } else { OK };
        assert_eq!(add([(24, 3), (24, 3), (out, 3)], 0).0, expected, "at {out}");
    }
    assert_eq!(add([(8, 2), (32, 2), (36, 2)], 0), (OVERLAP, FRESH));
    assert_eq!(add([(8, 2), (16, 2), (32, 2)], 16), (OVERLAP, FRESH));
    assert_eq!(add([(8, 2), (16, 2), (32, 2)], 32), (OVERLAP, FRESH));
}

#[test]
fn an_empty_slice_may_point_anywhere() {
    for offset in [NOWHERE, 1, 20] {
        assert_eq!(add([(offset, 0), (offset, 0), (16, 4)], 56).0, OK);
        assert_eq!(add([(offset, 0), (16, 4), (offset, 0)], 56).0, OK);
    }
    let mut count = 7;
    // SAFETY: there are no elements.
    let status = unsafe { export_add(null(), 0, null(), 0, null_mut(), 0, &mut count) };
    assert_eq!((status, count), (OK, 0));
}

#[test]
fn any_byte_but_zero_is_true() {
    for &target in Target::available() {
        for (byte, expected) in [(0, (5, 1)), (1, (-5, 0)), (2, (-5, 0)), (255, (-5, 0))] {
            let (mut x, mut kept) = (0, 9);
            assert_eq!(with_target(target, || export_negate(byte, 5, &mut x, &mut kept)), OK);
            assert_eq!((x, kept), expected);
        }
    }
}

#[test]
fn structs_arrays_and_references() {
    let (range, by, mut seen) = (Range { low: 1.0, high: 2.0 }, [0.5, 1.0], 6);
    let mut wider = range;
    assert_eq!(export_widen(range, Some(&by), Some(&mut seen), Some(&2.0), Some(&mut wider)), OK);
    assert_eq!(export_widen(range, None, Some(&mut seen), Some(&2.0), Some(&mut wider)), NULL);
    assert_eq!(export_widen(range, Some(&by), None, Some(&2.0), Some(&mut wider)), NULL);
    assert_eq!(export_widen(range, Some(&by), Some(&mut seen), None, Some(&mut wider)), NULL);
    assert_eq!((wider, seen), (Range { low: 0.5, high: 6.0 }, 7));
}

#[test]
fn a_chosen_name_and_the_kernel_for_rust() {
    let mut result = 0;
    assert_eq!((the_answer(&mut result), result, answer()), (OK, 42, 42));
}
