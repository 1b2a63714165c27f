//! An encoder of 4 by 4 blocks, to two colours and two bits a pixel.

use crate::harness::{agree, numbers};

#[spmd::module]
mod codec {
    use core::cmp::Reverse;
    use core::ops::{Deref, DerefMut};
    use core::{iter, mem};

    pub const DIM: usize = 4;
    const PIXELS: usize = DIM * DIM;
    const WEIGHTS: [i32; 3] = [3, 6, 1];

    static EXPAND5: [u8; 32] = {
        let mut table = [0; 32];
        let mut i = 0;
        while i < table.len() {
            table[i] = (i << 3 | i >> 2) as u8;
            i += 1;
        }
        table
    };

    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
    #[repr(transparent)]
    pub struct Rgb(pub [u8; 3]);

    impl Deref for Rgb {
        type Target = [u8; 3];
        fn deref(&self) -> &Self::Target {
            &self.0
        }
    }

    impl DerefMut for Rgb {
        fn deref_mut(&mut self) -> &mut Self::Target {
            &mut self.0
        }
    }

    impl Rgb {
        fn pack(self) -> u16 {
            self.iter().rev().fold(0, |bits, &c| bits << 5 | u16::from(c >> 3))
        }

        fn unpack(bits: u16) -> Self {
            let mut color = Self::default();
            for (c, shift) in color.iter_mut().zip((0..).step_by(5)) {
                *c = EXPAND5[usize::from(bits >> shift & 31)];
            }
            color
        }

        fn distance(&self, other: &Self) -> u32 {
            iter::zip(**self, **other)
                .zip(WEIGHTS)
                .map(|((a, b), w)| (i32::from(a) - i32::from(b)).pow(2) * w)
                .sum::<i32>()
                .try_into()
                .expect("a distance is not negative")
        }

        fn mix(mut self, other: Self) -> Self {
            for c in 0..self.len() {
                self[c] = ((2 * self[c] as u16 + other[c] as u16) / 3) as _;
            }
            self
        }
    }

    #[derive(Clone, Copy, PartialEq, Eq)]
    pub enum Quality {
        Fast,
        Best = 4,
    }

    pub struct Image<'a> {
        pub data: &'a [u8],
        pub width: usize,
    }

    impl Image<'_> {
        fn block(&self, index: usize) -> [Rgb; PIXELS] {
            let (across, mut block) = (self.width.div_ceil(DIM), [Rgb([0; 3]); PIXELS]);
            for (y, row) in block.chunks_exact_mut(DIM).enumerate() {
                let line =
                    &self.data[(index / across * DIM + y) * self.width * 3..][..self.width * 3];
                let pixels = line.chunks_exact(3).skip(index % across * DIM);
                let edge = line.last_chunk::<3>().unwrap().as_slice();
                for (to, from) in row.iter_mut().zip(pixels.chain(iter::repeat(edge))) {
                    to.copy_from_slice(from);
                }
            }
            block
        }
    }

    fn fit(block: &[Rgb], ends: (u16, u16)) -> (u32, u32) {
        let [a, b] = <[u16; 2]>::from(ends).map(Rgb::unpack);
        let palette = [a, b, a.mix(b), b.mix(a)];
        block.iter().rev().fold((0, 0), |(error, bits), pixel| {
            let (index, distance) = palette
                .iter()
                .map(|entry| entry.distance(pixel))
                .enumerate()
                .min_by_key(|&(i, d)| (d, Reverse(i)))
                .unwrap();
            (error + distance, bits << 2 | index as u32)
        })
    }

    #[spmd::kernel]
    pub fn encode(image: &Image<'_>, quality: Quality, out: &mut [u8]) {
        for (index, out) in spmd::prelude::foreach(out.chunks_exact_mut(8).enumerate()) {
            let block = image.block(index);
            let (mut low, mut high) =
                (block.iter().min().unwrap().pack(), block.iter().max().unwrap().pack());
            if low > high {
                mem::swap(&mut low, &mut high);
            }
            let tries = (1..=quality as u16).map(|step| (high.saturating_sub(step), low + step));
            let ((_, bits), ends) = iter::once((high, low))
                .chain(tries)
                .map(|ends| (fit(&block, ends), ends))
                .min()
                .unwrap();
            let (head, tail) = out.split_at_mut(size_of::<u32>());
            head[..2].clone_from_slice(&ends.0.to_le_bytes());
            head[2..].copy_from_slice(&ends.1.to_le_bytes());
            *<&mut [u8; 4]>::try_from(tail).unwrap() = bits.to_le_bytes();
        }
    }
}

#[test]
fn every_target_writes_the_same_blocks() {
    use codec::{DIM, Image, Quality, encode};

    let (width, height) = (26, 5 * DIM);
    let bytes = numbers().into_iter().flat_map(u32::to_be_bytes);
    let data: Vec<_> = bytes.cycle().take(width * height * 3).collect();
    for quality in [Quality::Fast, Quality::Best] {
        agree(|| {
            let mut blocks = vec![0; 7 * 5 * 8];
            encode(&Image { data: &data, width }, quality, &mut blocks);
            blocks
        });
    }
}
