//! References, slices and raw pointers.

use std::mem::swap;

use spmd::prelude::*;

use crate::harness::{agree, numbers};

#[spmd::data]
#[derive(Clone, Copy, Debug, Default)]
struct Pair {
    left: u32,
    right: u32,
}

#[spmd::function]
fn smaller(pair: &mut Pair) -> &mut u32 {
    if pair.left < pair.right { &mut pair.left } else { &mut pair.right }
}

#[spmd::function]
fn weights(odd: bool) -> &'static [u32] {
    if odd { &[1, 2 + 3, 7] } else { &[4, 9] }
}

in_lanes!(
    fn a_reference_may_lead_to_either_variable(x: u32) -> (u32, u32, Pair) {
        let (mut a, mut b, mut pair) = (1, 2, Pair { left: x, right: 40 });
        let chosen = if x & 1 == 0 { &mut a } else { &mut b };
        *chosen ^= x;
        *smaller(&mut pair) /= 2;
        if x & 2 == 0 {
            swap(&mut a, &mut pair.left);
        }
        (a, std::mem::replace(&mut b, 0) ^ b, pair)
    }

    fn the_free_functions_of_mem_and_cmp(x: u32) -> [u32; 4] {
        let mut n = x;
        let taken = std::mem::take(&mut n);
        [n, std::cmp::min(taken, 9), std::cmp::max(taken, 9), align_of::<Pair>() as u32]
    }

    fn patterns_borrow_what_they_match(x: u32) -> (Option<u32>, Pair) {
        let (mut maybe, mut pair) = (x.checked_sub(9), Pair::default());
        if let Some(n) = &mut maybe {
            *n /= 2;
        }
        let Pair { ref mut left, right } = pair;
        *left = right + x % 9;
        let &(a, &b) = &(x, &pair.left);
        pair.right = a ^ b;
        (maybe, pair)
    }

    fn a_borrowed_constant_outlives_its_function(x: u32) -> u32 {
        let extended = if x & 2 == 0 { &[x, 1] } else { &[2, x] };
        let weights = weights(x & 1 == 1);
        weights[x as usize % weights.len()] ^ extended[1]
    }

    fn slices_of_a_local_array_are_cut_and_changed(x: u32) -> [u32; 8] {
        let mut items: [u32; 8] = std::array::from_fn(|i| x >> i);
        let (front, back) = items.split_at_mut(x as usize % 5);
        back[..front.len()].copy_from_slice(front);
        front.fill(7);
        back[1..=2].reverse();
        if let Some(item) = items.get_mut(x as usize % 11) {
            *item = 99;
        }
        items[0] = items.get(x as usize % 9..6).and_then(<[u32]>::last).map_or(0, |last| *last);
        items[1] = u32::from(items.contains(&7)) + u32::from(items[2..4] == [7, 7]);
        items
    }

    fn a_slice_is_rotated_and_searched(x: u32) -> ([u32; 6], usize) {
        let (mut items, i) = ([1, 4, 4, 9, 30, 200], x as usize);
        let position = items[..i % 7].partition_point(|&item| item < x / 7);
        items.rotate_left(i % 7);
        items[1..].rotate_right(i % 5);
        items.copy_within(i % 3..4, i / 3 % 3);
        (items, position)
    }

    fn hints_change_nothing(x: u32) -> [u32; 2] {
        let mut pair = [1, 2];
        prefetch(&pair[1]);
        store_streaming(&mut pair[x as usize & 1], x);
        pair
    }

    fn a_slice_becomes_an_array(x: u32) -> u16 {
        let (bytes, start) = (x.to_be_bytes(), x as usize % 3);
        u16::from_le_bytes(bytes[start..start + 2].try_into().unwrap())
    }
);

#[test]
fn raw_pointers_read_and_write() {
    #[spmd::kernel]
    unsafe fn kernel(table: &[u32], from: *const u32, to: *mut u32, count: usize) {
        for i in foreach(0..count) {
            // SAFETY: both pointers have `count` elements, and the table has 16.
            unsafe {
                let x = *from.add(i);
                if x & 1 == 1 {
                    to.add(i).write(
                        *table.get_unchecked(x as usize % 16) ^ table.as_ptr().offset(1).read(),
                    );
                }
            }
        }
    }

    agree(|| {
        let (inputs, mut outputs) = (numbers(), numbers());
        // SAFETY: the lengths are as the kernel says.
        unsafe { kernel(&inputs[80..96], inputs.as_ptr(), outputs.as_mut_ptr(), inputs.len()) };
        outputs
    });
}

#[test]
fn a_reference_may_lead_into_either_slice() {
    #[spmd::kernel]
    fn kernel(xs: &[u32], evens: &[Pair], odds: &[Pair], out: &mut [u32]) {
        for i in foreach(0..xs.len()) {
            let row = if xs[i] & 1 == 0 { &evens[1..] } else { odds };
            let pair = &row[xs[i] as usize % row.len()];
            out[i] = pair.left + pair.right;
        }
    }

    let pairs: Vec<_> = (0..20).map(|n| Pair { left: n, right: n * 100 }).collect();
    agree(|| {
        let mut out = numbers();
        kernel(&numbers(), &pairs[..7], &pairs[7..], &mut out);
        out
    });
}

#[test]
fn a_recursive_helper_reads_what_lanes_share_and_writes_what_they_own() {
    #[spmd::data]
    struct Scene<'a> {
        table: &'a [u32],
        salts: [u32; 4],
    }

    #[spmd::function]
    fn bounce(scene: &Scene<'_>, state: &mut u32, depth: u32) -> u32 {
        *state = state.wrapping_mul(5).wrapping_add(1);
        if depth == 0 {
            return 0;
        }
        let own = scene.table[*state as usize % scene.table.len()] ^ scene.salts[depth as usize];
        own.wrapping_add(bounce(scene, state, depth - 1))
    }

    #[spmd::kernel]
    fn kernel(table: &[u32], out: &mut [u32]) {
        let scene = Scene { table, salts: [1, 2, 3, 4] };
        for i in foreach(0..out.len()) {
            let mut state = i as u32;
            out[i] = bounce(&scene, &mut state, table[i] % 4) ^ state;
        }
    }

    agree(|| {
        let mut outputs = numbers();
        kernel(&numbers(), &mut outputs);
        outputs
    });
}
