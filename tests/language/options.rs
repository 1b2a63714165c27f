//! `Option`s in a caller's memory whose tags rustc hides in their fields.

use spmd::prelude::*;

use crate::harness::{agree, numbers};

#[spmd::data]
#[derive(Clone, Copy, Debug)]
enum Material {
    Matte(f32),
    Glass { index: f32, tint: u8 },
}

#[spmd::data]
#[derive(Clone, Copy, Debug)]
struct Plane {
    height: f32,
    material: Material,
}

#[spmd::data]
struct Scene<'a> {
    floor: Option<Plane>,
    radii: Vec<u32>,
    bias: Option<&'a u32>,
    table: Option<&'a [u32]>,
    extra: Option<Vec<u32>>,
    flip: Option<bool>,
}

#[spmd::data]
const NO_BIAS: [Option<&u32>; 2] = [None, Some(&5)];

#[test]
fn a_scene_behind_a_reference() {
    #[spmd::kernel]
    fn kernel(scene: &Scene<'_>, out: &mut [(u32, f32)]) {
        for (i, out) in foreach(out.iter_mut().enumerate()) {
            let mut n = scene.radii[i] ^ scene.bias.or(NO_BIAS[i % 2]).map_or(1, |bias| *bias);
            if let Some(extra) = &scene.extra {
                n ^= extra[i];
            }
            if n % 3 == 1 {
                n ^= scene.table.map_or(7, |table| table[i]);
            }
            let shade = match scene.floor {
                Some(Plane { height, material: Material::Matte(albedo) }) => height * albedo,
                Some(Plane { material: Material::Glass { index, tint }, .. }) => {
                    index + f32::from(tint)
                }
                None => -1.0,
            };
            *out = (if scene.flip == Some(true) { !n } else { n }, shade);
        }
    }

    let (table, materials) =
        (numbers(), [Material::Matte(0.5), Material::Glass { index: 1.5, tint: 3 }]);
    for case in 0..24 {
        let scene = Scene {
            floor: materials.get(case % 3).map(|&material| Plane { height: 3.0, material }),
            radii: numbers(),
            bias: (case & 1 == 0).then_some(&9),
            table: (case & 2 == 0).then_some(&table[..]),
            extra: (case & 4 == 0).then(|| table.iter().map(|n| n / 3).collect()),
            flip: [None, Some(false), Some(true)][case / 8],
        };
        agree(|| {
            let mut out = vec![(0, 0.0); table.len()];
            kernel(&scene, &mut out);
            out
        });
    }
}

/// Its `None` is below its values.
#[spmd::data]
#[derive(Clone, Copy, Debug, PartialEq)]
enum Level {
    Low = 1,
    High = 2,
}

#[spmd::data]
#[derive(Clone, Copy, Debug)]
enum Sign {
    Minus = -1,
    Plus = 1,
}

/// Its `None` is between its values.
#[spmd::data]
#[derive(Clone, Copy, Debug)]
enum Ends {
    First = 0,
    Last = 255,
}

#[spmd::data]
#[derive(Clone, Copy, Debug, Default)]
struct Flags {
    nested: Option<Option<bool>>,
    letter: Option<char>,
    level: Option<Level>,
    sign: Option<Sign>,
    ends: Option<Option<Ends>>,
    number: Option<Option<u16>>,
    pair: Option<(u32, bool)>,
    /// Too large to be held as scalars.
    large: Option<([u8; 40], bool)>,
}

#[spmd::function]
fn flags(x: u32) -> Flags {
    let bit = |at: u32| x >> at & 1 == 1;
    Flags {
        nested: bit(0).then_some(bit(1).then_some(bit(2))),
        letter: char::from_u32(x),
        level: bit(1).then_some(if bit(3) { Level::Low } else { Level::High }),
        sign: bit(2).then_some(if bit(0) { Sign::Minus } else { Sign::Plus }),
        ends: bit(0).then_some(bit(4).then_some(if bit(1) { Ends::First } else { Ends::Last })),
        number: bit(3).then_some(bit(4).then_some(x as u16)),
        pair: bit(4).then_some((x, bit(0))),
        large: bit(5).then_some(([x as u8; 40], bit(1))),
    }
}

#[test]
fn elements_that_lanes_read_and_write() {
    #[spmd::kernel]
    fn kernel(xs: &[u32], items: &mut [Flags]) {
        for (&x, item) in foreach(xs.iter().zip(items)) {
            let old = *item;
            if x % 5 != 0 {
                *item = flags(x);
                item.level = old.level.xor(item.level);
            }
            if let Some((_, flag)) = &mut item.large {
                *flag ^= old.nested.flatten().unwrap_or(old.large.is_some());
            }
        }
    }

    let xs = numbers();
    agree(|| {
        let mut items: Vec<_> = xs.iter().map(|x| flags(x / 3)).collect();
        kernel(&xs, &mut items);
        items
    });
}

#[test]
fn a_struct_by_value_in_and_out() {
    #[spmd::kernel]
    fn kernel(mut first: Flags, rest: [Option<bool>; 2]) -> Flags {
        first.nested = first.pair.take().map(|(_, flag)| rest[usize::from(flag)]);
        first
    }

    agree(|| numbers().into_iter().map(|x| kernel(flags(x), [None, Some(x > 30)])).collect());
}
