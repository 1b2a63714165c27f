//! Structs, enums, arrays and patterns.

#[spmd::data]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Mixed {
    small: u8,
    wide: u32,
    pair: (u16, u8),
    flag: bool,
    floats: [f32; 4],
}

#[spmd::data]
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
enum Shape {
    #[default]
    Empty,
    Circle(f32),
    Box {
        width: u8,
        height: u64,
    },
}

#[spmd::data]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Low = -3,
    #[default]
    Middle,
    High = 1 << 9,
}

#[spmd::data]
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, packed)]
struct Packed(u8, u32, u16);

#[spmd::data]
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[expect(dead_code, reason = "only `Debug` reads the fields")]
enum Tagged {
    #[default]
    None,
    Byte(u8),
    Long(u64, u8),
}

#[spmd::data]
#[derive(Clone, Copy)]
struct Stack {
    items: [u32; 40],
    depth: usize,
}

#[spmd::function]
fn shape(x: u32) -> Shape {
    match x % 5 {
        0 => Shape::Empty,
        1 | 3 => Shape::Circle(x as f32),
        _ => Shape::Box { height: u64::from(x) << 8, width: x as u8 },
    }
}

#[spmd::function]
fn half(x: u32) -> Option<u32> {
    x.is_multiple_of(2).then_some(x / 2)
}

#[spmd::function]
fn narrow(x: u32) -> Result<u8, u16> {
    if x < 200 { Ok(x as u8) } else { Err(x as u16) }
}

#[spmd::function]
fn pushed(mut stack: Stack, item: u32) -> Stack {
    stack.items[stack.depth] = item;
    stack.depth += 1;
    stack
}

in_lanes!(
    fn a_struct_is_built_and_updated(x: u32) -> Mixed {
        let mut mixed = Mixed { wide: x, flag: x > 9, ..Default::default() };
        if x & 1 == 0 {
            mixed.pair.1 = x as u8;
            mixed.floats[x as usize / 2 % 4] = 1.5;
        } else if x & 2 == 0 {
            mixed = Mixed { small: 3, pair: (x as u16, 1), ..mixed };
        }
        mixed
    }

    fn a_packed_struct_is_stored(x: u32) -> Packed {
        if x > 20 { Packed(x as u8, !x, 7) } else { Packed(1, x, 2) }
    }

    fn enums_are_stored_with_their_fields(x: u32) -> (Shape, Level, Tagged) {
        let level = [Level::Low, Level::Middle, Level::High][x as usize % 3];
        let tagged = if x < 9 {
            Tagged::None
        } else if x & 1 == 0 {
            Tagged::Byte(x as u8)
        } else {
            Tagged::Long(x.into(), 5)
        };
        (shape(x), level, tagged)
    }

    fn enums_are_matched_and_compared(x: u32) -> (f32, bool, i32) {
        let area = match shape(x) {
            Shape::Circle(radius) if radius > 40.0 => radius,
            Shape::Box { width: width @ 1..=99, .. } => f32::from(width),
            Shape::Box { width: 0, height } | Shape::Box { width: 200.., height } => height as f32,
            Shape::Empty | Shape::Circle(_) => -1.0,
            _ => -2.0,
        };
        let level = if x > 30 {
            Level::High
        } else if x > 3 {
            Level::Middle
        } else {
            Level::Low
        };
        (area, shape(x) == shape(x / 2 * 2), level as i32)
    }

    fn a_glob_brings_in_variants_and_constants(x: u32) -> f64 {
        use Shape::*;
        use std::f64::consts::*;
        match if x > 99 { Circle(2.0) } else { shape(x) } {
            Circle(radius) => PI * f64::from(radius),
            Empty => E,
            Shape::Box { .. } => 0.0,
        }
    }

    fn orders_are_derived(x: u32) -> (bool, bool, Level) {
        let level = |n: u32| [Level::High, Level::Low, Level::Middle][n as usize % 3];
        (shape(x) < shape(x ^ 5), half(x) >= half(x ^ 6), level(x).max(level(x / 3)))
    }

    fn a_guard_is_tried_for_each_case(x: u32) -> u32 {
        match (x % 8, x / 8 % 8) {
            (n, _) | (_, n) if n > 5 => n,
            (a, b) if a == b => 10,
            _ => 20,
        }
    }

    fn a_guard_binds_names(x: u32) -> (u32, u32) {
        let (mut tries, m) = (0, 100);
        let mut less = |n: u32| {
            tries += 1;
            n.checked_sub(3)
        };
        let found = match (x % 8, x / 8 % 8) {
            (n, _) | (_, n) if let Some(m) = n.checked_sub(6) => m,
            (0 | 1, n)
                if let Some(k) = less(n)
                    && k > 0
                    && let [m, 0] = [k, k % 2] =>
            {
                m + k
            }
            (_, 4) | (2, _) if let Some(0) = less(x % 5) => m,
            _ => m + 1,
        };
        (found, tries)
    }

    fn never_stands_for_no_error(x: u32) -> u32 {
        fn halve(x: u32) -> Result<u32, !> {
            Ok(x / 2)
        }
        let Ok(half) = halve(x);
        half + halve(half).unwrap_or_else(|never| never)
    }

    fn a_long_match_picks_one_arm(x: u32) -> char {
        #[rustfmt::skip]
        let letter = match x % 23 {
            0 => 'a', 1 => 'é', 2 => 'c', 3 => 'd', 4 => 'e', 5 => 'f', 6 => 'g', 7 => '中', 8 => 'i',
            9 => 'j', 10 => 'k', 11 => 'l', 12 => 'm', 13 => 'n', 14 => 'o', 15 => 'p', 16 => 'q',
            17..20 => return '?',
            _ => (x as u8) as char,
        };
        if matches!(letter, 'a'..='f' | 'k') { letter.to_ascii_uppercase() } else { letter }
    }

    fn question_marks_return_early(x: u32) -> (Option<u32>, u32) {
        fn twice(x: u32) -> Result<u8, u32> {
            Ok(narrow(x)? / 2 + narrow(x.wrapping_mul(3))? / 2)
        }
        let eighth = || half(half(half(x)?)?);
        (eighth(), twice(x).map_or_else(|error| error, u32::from))
    }

    fn let_else_and_let_chains_bind(x: u32) -> u32 {
        let Some(mut n) = half(x) else { return 1 };
        if let Some(quarter) = half(n)
            && quarter > 3
            && let Ok(small) = narrow(quarter)
        {
            return small.into();
        }
        while let Some(next @ 1..) = half(n) {
            n = next;
        }
        n
    }

    fn options_have_their_usual_methods(x: u32) -> [u32; 7] {
        let (first, mut second) = (half(x), half(x / 3));
        let sum = first.zip(second).map(|(a, b)| a + b);
        let taken = if x & 4 == 0 { second.take() } else { second.replace(9) };
        [
            sum.unwrap_or(1),
            first.and_then(half).or(taken).unwrap_or_default(),
            first.filter(|n| *n > 9).xor(second).map_or(2, |n| n / 2),
            first.is_some_and(|n| n > 5) as u32 + first.is_none() as u32,
            *second.get_or_insert(4),
            first.ok_or(x).unwrap_or_else(|error| error / 2),
            narrow(x).ok().as_ref().copied().unwrap_or(3).into(),
        ]
    }

    fn a_lane_has_its_own_stack(x: u32) -> u32 {
        let (mut stack, mut rest) = (Stack { items: [0; 40], depth: 0 }, x);
        while rest != 0 {
            stack = if rest & 1 == 0 { stack } else { pushed(stack, rest) };
            rest >>= 1;
        }
        let mut hash = 0_u32;
        while stack.depth > 0 {
            stack.depth -= 1;
            hash = hash.rotate_left(3) ^ stack.items[stack.depth];
        }
        hash
    }

    fn nested_arrays_take_varying_indices(x: u32) -> [[u8; 3]; 2] {
        let mut grid = [[1, 2, 3], [4, 5, 6]];
        grid[x as usize & 1][x as usize % 3] = x as u8;
        if x & 4 != 0 {
            grid.swap(0, 1);
            grid[1] = grid[0].map(|n| n / 2);
        }
        grid
    }

    fn array_and_slice_patterns_match(x: u32) -> (u8, u8, usize) {
        let bytes = x.to_le_bytes();
        let [low, middle @ .., _] = bytes;
        match &bytes[..x as usize % 5] {
            [] => (low, middle[1], 9),
            [only] => (*only, 0, 0),
            [0..=9, .., last] => (1, *last, 0),
            [first, rest @ ..] => (*first, rest[0], rest.len()),
        }
    }

    fn assignment_takes_things_apart(x: u32) -> (u32, u32, u8) {
        let (mut a, mut b, mut c);
        (a, b, c) = (x, 1, 2);
        if x > 5 {
            [a, b] = [b, a];
            Mixed { small: c, .. } = Mixed { small: x as u8, ..Mixed::default() };
        }
        (a, b, c)
    }

    #[allow(unused_parens, clippy::double_parens)]
    fn assignment_sees_through_parentheses(x: u32) -> (u32, u32, u32) {
        let (mut large, mut other, mut small) = ([x; 40], [1; 40], 2);
        let before = small;
        (((large, other), small)) = ((other, large), x / 3);
        (large[3], other[4], small + before)
    }

    fn a_labelled_block_gives_a_struct(x: u32) -> Shape {
        'found: {
            for step in 1..4 {
                if x % (step + 2) == 1 {
                    break 'found shape(x / step);
                }
            }
            Shape::Circle(0.5)
        }
    }
);

in_lanes!(
    fn a_guard_runs_for_each_case_that_matches(x: u32) -> (u32, bool) {
        let mut tries = 0;
        let mut gives_up = || {
            tries += 1;
            tries == 2
        };
        let taken = matches!((x % 2, x % 3, x % 5), (0, ..) | (_, 0, _) | (.., 0) if gives_up());
        (tries, taken)
    }
);
