//! `unmasked`, and kernels of a fixed width.

use spmd::{Target, with_target};

use super::*;

modelled! {
    #[given(masks(), all_of([77; 3]), filled(64))]
    fn all_lanes_are_on_and_then_as_before(on: &[bool], out: &mut [[u64; 3]], seen: &mut [u8]) {
        for i in foreach(0..on.len()) {
            if on[i] {
                let inside = unmasked(|| {
                    seen[lane_index()] = 1;
                    [lane_mask(), reduce_add(lane_index() as u64)]
                });
                out[i] = [inside[0], inside[1], lane_mask().count_ones().into()];
            }
        }
    }
    model(width) {
        for (i, gang) in members(width, on) {
            out[i] = [u64::MAX >> (64 - width), (0..width as u64).sum(), gang.len() as u64];
            seen[..width].fill(1);
        }
    }

    #[given(masks(), numbers(1..99), blank(1))]
    fn a_variable_is_set_in_every_lane(on: &[bool], xs: &[u32], out: &mut [u32]) {
        for i in foreach(0..on.len()) {
            let mut x = xs[i];
            if on[i] {
                let own = x;
                unmasked(|| x = 1000);
                x += own;
            }
            out[i] = x;
        }
    }
    model(width) {
        out.copy_from_slice(xs);
        for gang in gangs(width, on) {
            let first = gang[0] - gang[0] % width;
            out[first..xs.len().min(first + width)].fill(1000);
            gang.iter().for_each(|&i| out[i] += xs[i]);
        }
    }

    #[given(numbers(0..99))]
    fn a_foreach_may_start_under_it(xs: &[u32]) -> u32 {
        let mut total = 0;
        if lane_index() == 0 {
            let sum = unmasked(|| {
                let mut sum = 0;
                for &x in foreach(xs) {
                    sum += x;
                }
                sum
            });
            total += reduce_max(sum);
        }
        total
    }
    model(_width) {
        xs.iter().sum()
    }
}

/// The lanes that are off would read past the end, if what holds for the others were assumed.
#[test]
fn checks_are_made_again_for_lanes_that_were_off() {
    let forms = forms!(
        fn read(table: &[u32], way: u8) -> (usize, u32) {
            let (mut sum, lane) = (0, lane_index());
            let mut moved = lane;
            if lane < table.len() {
                let own = table[lane];
                let other = match way {
                    1 => unmasked(|| table[lane]),
                    2 => unmasked(|| table[lane_index()]),
                    _ => unmasked(|| {
                        moved += 0;
                        table[moved]
                    }),
                };
                sum += reduce_add(own + other);
            }
            (lane_count(), sum)
        }
    );
    forms.each(|kernel, form| {
        let (width, _) = kernel(&[], 1);
        for way in 1..=3 {
            assert_eq!(kernel(&filled(width), way).1, 2 * 77 * width as u32, "{form}");
            let outcome = catch(|| kernel(&filled(1), way)).map_err(|panic| panic.message);
            let message = "index out of bounds: the len is 1 but the index is 1".to_owned();
            assert_eq!(outcome, if width == 1 { Ok((1, 2 * 77)) } else { Err(message) }, "{form}");
        }
    });
}

#[test]
fn a_fixed_width_holds_on_every_target() {
    #[spmd::kernel(width = 32, targets = "avx2")]
    fn reversed(out: &mut [usize; 32]) {
        out[lane_index()] = shuffle(lane_index() * 2, 31 - lane_index());
    }

    for &target in Target::available() {
        let mut out = [0; 32];
        with_target(target, || reversed(&mut out));
        assert_eq!(out, std::array::from_fn(|lane| 62 - 2 * lane), "on {target}");
    }
}
