//! Random numbers that depend only on a seed, a stream and a position in it.
//!
//! Give each iteration its index as the stream. It then draws the same numbers at every gang width,
//! with any number of threads, and in plain Rust.
//!
//! ```
//! use spmd::prelude::*;
//! use spmd::random::Rng;
//!
//! #[spmd::kernel]
//! fn darts_in_circle(seed: u64, darts: u32) -> u32 {
//!     let mut hits = 0;
//!     for dart in foreach(0..darts) {
//!         let mut rng = Rng::new(seed, dart as u64);
//!         let (x, y) = (rng.next_f32(), rng.next_f32());
//!         hits += (x * x + y * y < 1.0) as u32;
//!     }
//!     hits
//! }
//!
//! let pi = 4.0 * darts_in_circle(1, 100_000) as f32 / 100_000.0;
//! assert!((pi - 3.14).abs() < 0.02);
//! ```

pub use generator::Rng;

#[spmd::module]
mod generator {
    /// The first bits of the fractions of the square roots of 15 and 23, and of 2 and 11.
    const MULTIPLIERS: [u32; 2] = [0xdf7b_d629, 0xcbbb_9d5d];
    const KEY_STEPS: [u32; 2] = [0x6a09_e667, 0x510e_527f];
    const ROUNDS: u32 = 10;

    /// A counter-based generator, which is not for cryptography.
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub struct Rng {
        seed: u64,
        stream: u64,
        /// How many blocks of four words it has made.
        blocks: u64,
        words: [u32; 4],
        /// How many of the words, from the first on, are still to be drawn.
        unused: u32,
    }

    impl Rng {
        /// The start of one of a seed's streams.
        #[inline]
        pub fn new(seed: u64, stream: u64) -> Rng {
            Rng { seed, stream, blocks: 0, words: [0; 4], unused: 0 }
        }

        /// 32 random bits.
        #[inline]
        pub fn next_u32(&mut self) -> u32 {
            if self.unused == 0 {
                self.words = scramble(self.seed, self.stream, self.blocks);
                (self.blocks, self.unused) = (self.blocks.wrapping_add(1), 4);
            }
            let [first, second, third, fourth] = self.words;
            (self.words, self.unused) = ([second, third, fourth, 0], self.unused - 1);
            first
        }

        /// 64 random bits.
        #[inline]
        pub fn next_u64(&mut self) -> u64 {
            self.next_u32() as u64 | (self.next_u32() as u64) << 32
        }

        /// A multiple of 2^-24 in `0.0..1.0`.
        #[inline]
        pub fn next_f32(&mut self) -> f32 {
            (self.next_u32() >> 8) as f32 * (f32::EPSILON / 2.0)
        }

        /// A multiple of 2^-52 in `0.0..1.0`.
        #[inline]
        pub fn next_f64(&mut self) -> f64 {
            f64::from_bits(1f64.to_bits() | self.next_u64() >> 12) - 1.0
        }

        /// A number in `0..limit`, or 0 if that is empty. Their chances differ by one part in 2^32 at most.
        #[inline]
        pub fn next_below(&mut self, limit: u32) -> u32 {
            let low = self.next_u32() as u64 * limit as u64;
            let high = self.next_u32() as u64 * limit as u64;
            ((high + (low >> 32)) >> 32) as u32
        }
    }

    /// A permutation of 128 bits for each seed. It has the structure of Philox, by Salmon and others.
    #[inline]
    fn scramble(seed: u64, stream: u64, block: u64) -> [u32; 4] {
        let mut words = [stream as u32, (stream >> 32) as u32, block as u32, (block >> 32) as u32];
        let mut key = [seed as u32, (seed >> 32) as u32];
        for _ in 0..ROUNDS {
            let first = words[0] as u64 * MULTIPLIERS[0] as u64;
            let second = words[2] as u64 * MULTIPLIERS[1] as u64;
            words = [
                (second >> 32) as u32 ^ words[1] ^ key[0],
                second as u32,
                (first >> 32) as u32 ^ words[3] ^ key[1],
                first as u32,
            ];
            key = [key[0].wrapping_add(KEY_STEPS[0]), key[1].wrapping_add(KEY_STEPS[1])];
        }
        words
    }
}
