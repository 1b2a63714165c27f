//! Panics and prints.

use std::process::Command;

use spmd::prelude::*;
use spmd::{Target, with_target};

use crate::harness::{panic_alike, panic_on};

#[spmd::data]
#[derive(Clone, Copy, Debug, PartialEq)]
enum Token {
    End,
    Pair(i8, char),
    Named { weights: [f32; 2] },
}

#[spmd::function]
#[allow(clippy::unnecessary_literal_unwrap)]
fn fail(case: usize, xs: &[u32]) -> u32 {
    let (x, width) = (xs[3], 7);
    match case {
        0 => panic!(),
        1 => panic!("{x:>width$} {0:#06x} {name:.*} {{}}", 2, name = 1.0 / x as f32),
        2 => assert!(x < 3 || xs.is_empty()),
        3 => assert!(x < 3, "{:?} is too much", (x, [true, false])),
        4 => assert_eq!(x, 4),
        5 => assert_ne!(Some(x), Some(3), "at {case}"),
        6 => assert_eq!(
            Token::Pair(-1, 'é'),
            if x > 1 { Token::Named { weights: [0.5, -0.0] } } else { Token::End }
        ),
        7 => unreachable!("{}", "never"),
        8 => todo!(),
        9 => return x.checked_sub(9).unwrap(),
        10 => return xs.get(99).copied().expect("a hundred items"),
        11 => return xs[2..99][0],
        12 => return xs[99..][0],
        13 => return xs[x as usize..2][0],
        14 => return xs.split_at(99).0[0],
        15 => [0, 0].copy_from_slice(xs),
        16 => return (x - 3).ilog2(),
        _ => return x.rem_euclid(x - 3),
    }
    0
}

#[test]
fn panics_have_the_message_and_line_of_plain_rust() {
    #[spmd::kernel]
    fn kernel(case: usize, xs: &[u32], out: &mut [u32]) {
        for i in foreach(0..out.len()) {
            if i == 13 {
                out[i] = fail(case + i - 13, xs);
            }
        }
    }

    let run = |case| kernel(case, &[0, 1, 2, 3, 4], &mut [0; 30]);
    (0..16).for_each(|case| panic_alike(|| run(case)));
    // For these, the standard library's own line may be the one reported.
    for (case, &target) in
        (16..18).flat_map(|case| Target::available().iter().map(move |target| (case, target)))
    {
        assert_eq!(
            panic_on(target, || run(case)).message,
            panic_on(Target::Generic1, || run(case)).message
        );
    }
}

#[spmd::module]
mod tracked {
    pub trait Pick {
        #[track_caller]
        fn pick(&self, at: usize) -> u32;
    }

    impl Pick for [u32] {
        fn pick(&self, at: usize) -> u32 {
            self[at]
        }
    }

    #[track_caller]
    pub fn check(case: usize, xs: &[u32]) -> u32 {
        let inner = || assert_ne!(case, 0);
        inner();
        match case {
            1 => panic!("case {case}"),
            2 => xs.get(9).copied().unwrap(),
            3 => 1 / xs[0],
            4 => untracked(xs),
            5 => xs.pick(9),
            _ => check(case - 5, xs),
        }
    }

    fn untracked(xs: &[u32]) -> u32 {
        xs.pick(8)
    }
}

#[test]
fn a_helper_that_tracks_its_caller_panics_there() {
    #[spmd::kernel]
    fn kernel(case: usize, xs: &[u32], out: &mut [u32]) {
        for i in foreach(0..out.len()) {
            if i == 13 && case < 4 {
                out[i] = tracked::check(case + i - 13, xs);
            } else if i == 14 && case >= 4 {
                out[i] = tracked::check(case, xs);
            }
        }
    }

    (0..8).for_each(|case| panic_alike(|| kernel(case, &[0, 1], &mut [0; 30])));
}

#[test]
fn debug_assertions_follow_the_profile() {
    #[spmd::kernel]
    fn kernel(xs: &[u32]) {
        for &x in foreach(xs) {
            debug_assert_ne!(x, 9);
        }
    }

    for &target in Target::available() {
        let outcome = std::panic::catch_unwind(|| with_target(target, || kernel(&[1, 9, 2])));
        assert_eq!(outcome.is_err(), cfg!(debug_assertions), "on {target}");
    }
}

#[test]
#[ignore = "`prints_come_from_active_lanes` runs this, and reads its output"]
fn print_some_lanes() {
    #[spmd::kernel]
    fn kernel(count: u32) {
        println!("> {count} in all");
        for n in foreach(0..count) {
            if n % 9 == 4 {
                println!("> {n:03} {:?}", (n > 9).then_some(n as f32 / 2.0));
            }
        }
        eprint!("> done");
    }

    println!();
    kernel(20);
}

#[test]
fn prints_come_from_active_lanes() {
    for target in Target::available() {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .args(["--ignored", "--nocapture", "print_some_lanes"])
            .env("SPMD_TARGET", target.name());
        let output = command.output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        let lines: Vec<_> = printed.lines().filter(|line| line.starts_with('>')).collect();
        assert_eq!(
            lines,
            ["> 20 in all", "> 004 None", "> 013 Some(6.5)", "> done"],
            "on {target}"
        );
    }
}
