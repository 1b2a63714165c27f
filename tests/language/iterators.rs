//! Iterators, in plain loops and as the domains of `foreach`.

use spmd::prelude::*;

use crate::harness::{agree, numbers};

/// A number that depends on the items and on their order.
#[spmd::function]
fn digest(items: impl IntoIterator<Item = u32>) -> u32 {
    items.into_iter().fold(1, |digest, item| digest.wrapping_mul(31).wrapping_add(item))
}

/// The same, with every item taken by `next`.
#[spmd::function]
fn digest_by_next(mut items: impl Iterator<Item = u32>) -> u32 {
    digest(items.by_ref())
}

in_lanes!(
    fn sorting_integers(x: u32) -> ([i8; 5], u32) {
        let mut short = [x as i8, 3, (x >> 3) as i8, -7, 3];
        let mut long: [u32; 50] =
            std::array::from_fn(|i| x.wrapping_mul(i as u32 * 0x0101_f00d) >> 9);
        short.sort();
        long[x as usize % 8..].sort_unstable();
        (short, long.iter().fold(0, |hash, &n| hash.rotate_left(3) ^ n))
    }

    fn ranges_step_and_reverse(x: u32) -> [u32; 6] {
        let (low, high, step) = (x as i8, (x >> 2) as i8, x as usize % 5 + 1);
        [
            digest((low..high).rev().map(|n| n as u32)),
            digest((low..=i8::MAX).step_by(step).map(|n| n as u32)),
            digest((0..=x as u8).rev().step_by(step).map(u32::from)),
            digest((x % 9..20).step_by(step).rev()),
            digest((0..=u64::MAX).step_by(usize::MAX / (x as usize % 3 * 2 + 1)).map(|n| n as u32)),
            digest((x / 2..).skip(2).take(step)),
        ]
    }

    fn adaptors_with_state(x: u32) -> [u32; 8] {
        let items = [x, 1, x / 2, 3, x / 4, 6];
        let small = items.map(|n| (n < 9).then_some(n));
        let sums = |sum: &mut u32, n| {
            *sum = sum.checked_add(n)?;
            Some(*sum)
        };
        let mut ahead = items.into_iter().peekable();
        let first = ahead.next_if_eq(&5).or(ahead.peek().map(|n| n / 2));
        [
            digest(items.into_iter().scan(0, sums)),
            digest(items.into_iter().skip_while(|&n| n != 3))
                ^ digest_by_next((0..9).skip_while(|&n| n < x)),
            digest(items.iter().map_while(|n| n.checked_sub(1))),
            digest(small.into_iter().flatten().chain(first).chain(ahead)),
            digest(std::iter::successors(Some(x), |&n| (n > 0).then_some(n / 7))),
            digest(std::iter::once(x).chain(std::iter::repeat_n(3, x as usize % 3))),
            items
                .iter()
                .try_for_each(|&n| if n == 7 { Err(n) } else { Ok(()) })
                .map_or_else(|n| n, |()| 0),
            items.iter().rposition(|&n| n > 6).map_or(9, |at| at as u32),
        ]
    }

    fn parts_of_byte_strings(x: u32) -> ([u32; 4], Option<[u8; 2]>) {
        let mut bytes = [b' ', x as u8, (x >> 8) as u8, b'\n'];
        *bytes.iter_mut().max().unwrap() /= 2;
        let (mut first, mut last) = (bytes.get(x as usize % 8).copied(), Ok::<_, ()>(1));
        *last.as_mut().unwrap() += *first.get_or_insert_with(|| bytes[1]) as u32;
        let part = &bytes[..x as usize % 5];
        let trimmed = part.strip_suffix(b"\n").unwrap_or(part).trim_ascii();
        (
            [
                trimmed.len() as u32,
                last.unwrap(),
                u32::from([b' ', 2] == part),
                part.cmp(b" 0") as u32,
            ],
            part.split_first_chunk().map(|(&head, _)| head),
        )
    }

    fn searches_of_sorted_slices(x: u32) -> [Option<(bool, usize)>; 2] {
        let items = &[1, 3, 3, 3, 8, 8, 20][..x as usize % 8];
        [items.binary_search(&(x / 8 % 10)), items.binary_search_by_key(&(x % 3), |n| n / 4)]
            .map(|found| Some((found.is_ok(), found.unwrap_or_else(|at| at))))
    }

    fn adaptors_give_the_same_by_next(x: u32) -> [u32; 4] {
        let (items, size) = ([x, 1, x / 2, 3, x / 4, 5, 6], x as usize % 4 + 1);
        [
            digest_by_next((0..=x % 9).rev().step_by(size).skip(1)),
            digest_by_next(items.iter().copied().zip(1..).map(|(a, b)| a / b).take(size)),
            digest_by_next(items.rchunks(size).chain(items.windows(size)).map(|part| part[0])),
            digest_by_next(items.into_iter().filter(|n| n & 1 == 0).take_while(|&n| n != 6)),
        ]
    }

    fn slices_are_cut_into_pieces(x: u32) -> [u32; 5] {
        let (items, size) = ([x, 1, x / 2, 3, x / 4, 5, 6], x as usize % 8 + 1);
        let whole = |part: &[u32]| digest(part.iter().cloned());
        [
            digest(items.chunks(size).map(whole)),
            digest(items.rchunks(size).rev().map(whole)),
            digest(items.chunks_exact(size).map(whole))
                ^ whole(items.chunks_exact(size).remainder()),
            digest(items.rchunks_exact(size).map(whole)),
            digest(items.windows(size).enumerate().rev().map(|(at, part)| at as u32 ^ whole(part))),
        ]
    }

    fn iterators_are_consumed(x: u32) -> (f32, [u32; 6], Option<u8>) {
        let all = x.to_le_bytes();
        let bytes = &all[..x as usize % 5];
        let numbers = [
            bytes.iter().map(|&byte| u32::from(byte % 9)).product(),
            u32::from(bytes.iter().any(|&byte| byte > 99))
                + 2 * u32::from(bytes.iter().all(|byte| byte & 1 == 0)),
            bytes.iter().position(|&byte| byte < 9).unwrap_or(7) as u32,
            bytes.iter().filter_map(|byte| byte.checked_sub(50)).count() as u32,
            bytes.iter().enumerate().max_by(|a, b| a.1.cmp(b.1)).map_or(9, |(at, _)| at as u32),
            bytes.iter().last().map_or(0, |&byte| byte.into()),
        ];
        (
            bytes.iter().map(|&byte| f32::from(byte) / 3.0).sum(),
            numbers,
            bytes.iter().copied().min(),
        )
    }

    fn iterators_are_flattened_and_ranked(x: u32) -> (u32, Option<u32>, Option<(u8, u32)>) {
        let distance = |n: &u32| (n * 5).abs_diff(x % 23) / 4;
        let nested = (0..x % 5).flat_map(|row| row..x % 4).chain([[x, 2]].into_iter().flatten());
        let pairs = x.to_le_bytes().into_iter().zip(0..x % 5);
        (
            digest(nested),
            (0..x % 7).min_by_key(distance),
            pairs.max_by_key(|&(byte, at)| (byte / 64, at / 2)),
        )
    }

    fn skipped_items_are_still_mapped(x: u32) -> (u32, u32) {
        let mut calls = 0;
        let counted = (0..x % 11).map(|n| {
            calls += 1;
            n * 2
        });
        (digest(counted.step_by(3)), calls)
    }

    fn a_loop_writes_through_an_iterator(x: u32) -> [u32; 5] {
        let mut items = [x; 5];
        for (at, item) in items.iter_mut().enumerate() {
            if at as u32 == x % 7 {
                break;
            }
            *item >>= at;
        }
        for pair in items.chunks_exact_mut(2) {
            pair.swap(0, 1);
        }
        items
    }
);

/// Makes a test of each kernel, at lengths around each width.
macro_rules! over_slices {
    ($(fn $name:ident($xs:ident: &[u32], $out:ident: &mut [u32]) $body:block)*) => {$(
        #[test]
        fn $name() {
            #[spmd::kernel]
            fn kernel($xs: &[u32], $out: &mut [u32]) $body

            let inputs = numbers();
            agree(|| {
                let lengths = [0, 1, 2, 3, 7, 8, 9, 31, 32, 33, 64, 65, 200];
                lengths.map(|length| {
                    let mut out = vec![7; length];
                    kernel(&inputs[70..][..length], &mut out);
                    out
                }).into()
            });
        }
    )*};
}

over_slices!(
    fn foreach_takes_zipped_slices(xs: &[u32], out: &mut [u32]) {
        for (at, (x, out)) in foreach(xs.iter().copied().zip(out.iter_mut()).enumerate()) {
            if x & 1 == 1 {
                *out = x ^ at as u32;
            }
        }
    }

    fn foreach_takes_windows(xs: &[u32], out: &mut [u32]) {
        for (window, out) in foreach(xs.windows(3).zip(out)) {
            *out = if window[0] > window[2] { window[1] } else { window[2] };
        }
    }

    fn foreach_takes_chunks_as_arrays(xs: &[u32], out: &mut [u32]) {
        for (&[a, b, c], to) in foreach(xs.as_chunks().0.iter().zip(out.as_chunks_mut().0)) {
            if b & 1 == 0 {
                *to = [a ^ c, b];
            }
        }
    }

    fn foreach_takes_exact_chunks(xs: &[u32], out: &mut [u32]) {
        for (from, to) in foreach(xs.chunks_exact(3).zip(out.chunks_exact_mut(2))) {
            to[0] = from[0] ^ from[2];
            if from[1] & 1 == 0 {
                to[1] = from[1];
            }
        }
    }

    fn foreach_takes_ragged_chunks(xs: &[u32], out: &mut [u32]) {
        for (from, to) in foreach(xs.rchunks(5).zip(out.chunks_mut(3))) {
            to.fill(digest(from.iter().copied()));
        }
    }

    fn foreach_steps_and_reverses(xs: &[u32], out: &mut [u32]) {
        for i in foreach((1..xs.len()).step_by(3)) {
            out[i] = xs[i - 1];
        }
        for (x, out) in foreach(xs.iter().rev().zip(&mut *out)) {
            *out ^= x / 2;
        }
        for i in foreach((0..xs.len() / 2).rev()) {
            out[2 * i] /= 3;
        }
    }

    fn foreach_takes_tiles(xs: &[u32], out: &mut [u32]) {
        for (y, x) in foreach_tiled((0..xs.len() / 5, 1..5)) {
            out[y * 5 + x] = xs[y * 5 + x - 1] ^ y as u32;
        }
    }

    fn zip_maps_no_item_that_it_has_no_partner_for(xs: &[u32], out: &mut [u32]) {
        for i in foreach(0..xs.len()) {
            let (table, mut calls) = ([xs[i], 3, 5], [0; 2]);
            let length = xs[i] as usize % 4;
            for (a, b) in (0..9).map(|k| table[k]).zip(&table[..length]) {
                out[i] ^= a.wrapping_mul(*b);
            }
            for _ in table.iter().skip(1).map(|_| calls[0] += 1).enumerate().zip(0..length) {}
            for _ in table.iter().map(|_| calls[1] += 1).zip((0..length).filter(|&k| k != 1)) {}
            out[i] ^= calls[0] + 16 * calls[1];
        }
    }
);
