//! The generator gives the same numbers everywhere, and they pass simple tests of randomness.

use spmd::prelude::*;
use spmd::random::Rng;

use crate::on_each_target;

/// Lanes draw different amounts, so they run out of words at different times.
#[spmd::function]
fn draw(seed: u64, stream: usize) -> f64 {
    let mut rng = Rng::new(seed, stream as u64);
    let mut sum = rng.next_f64();
    for _ in 0..rng.next_below(7) {
        sum += rng.next_f32() as f64;
    }
    sum
}

#[spmd::kernel]
fn in_lanes(seed: u64, out: &mut [f64]) {
    for (stream, out) in foreach(out.iter_mut().enumerate()) {
        *out = draw(seed, stream);
    }
}

#[spmd::kernel(width = 2)]
fn in_tasks(seed: u64, out: &mut [f64]) {
    for (task, chunk) in launch(out.chunks_mut(50).enumerate()) {
        for (index, out) in foreach(chunk.iter_mut().enumerate()) {
            *out = draw(seed, task * 50 + index);
        }
    }
}

#[test]
fn lanes_and_threads_do_not_change_the_numbers() {
    let seed = 0x1234_5678_9abc;
    let expected: Vec<f64> = (0..333).map(|stream| draw(seed, stream)).collect();
    on_each_target(|| {
        for kernel in [in_lanes, in_tasks] {
            let mut out = vec![0.0; expected.len()];
            kernel(seed, &mut out);
            assert_eq!(out, expected);
        }
    });
}

fn first_block(seed: u64, stream: u64) -> u128 {
    let mut rng = Rng::new(seed, stream);
    u128::from(rng.next_u64()) << 64 | u128::from(rng.next_u64())
}

#[test]
fn each_bit_of_the_seed_and_stream_flips_each_output_half_the_time() {
    const TRIALS: u64 = 400;
    for bit in (0..128).map(|position| 1u128 << position) {
        let flips =
            |trial| first_block(1, trial) ^ first_block(1 ^ (bit >> 64) as u64, trial ^ bit as u64);
        // These streams differ in more than one bit, so no pair comes twice.
        let flips: Vec<u128> = (0..TRIALS).map(|trial| flips(trial * 0x1_0001)).collect();
        for output in 0..128 {
            let count = flips.iter().filter(|&&flips| flips >> output & 1 == 1).count();
            // Five standard deviations.
            assert!((150..=250).contains(&count), "{bit:#x} flips bit {output} {count} times");
        }
    }
}

#[test]
fn pairs_are_even_along_a_stream_and_across_streams() {
    let mut one = Rng::new(0, 0);
    let along: Vec<u32> = (0..51_200).map(|_| one.next_below(16)).collect();
    let across: Vec<u32> =
        (0..51_200).map(|stream| (Rng::new(0, stream).next_f32() * 16.0) as u32).collect();
    for numbers in [along, across] {
        let mut counts = [0.0f64; 256];
        numbers.chunks(2).for_each(|pair| counts[(pair[0] * 16 + pair[1]) as usize] += 1.0);
        let chi_squared: f64 = counts.iter().map(|count| (count - 100.0).powi(2) / 100.0).sum();
        // Four standard deviations either side of 255.
        assert!((165.0..345.0).contains(&chi_squared), "{chi_squared}");
    }
}
