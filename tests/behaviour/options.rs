//! The options `targets`, `width` and `float`, and dispatch between targets.
//!
//! Only float sums and fused multiplies may differ between targets, so they show which code ran.

use spmd::{Target, with_target};

use crate::harness::*;

/// Adding one to this changes nothing, and adding two does.
const COARSE: f32 = 16_777_216.0;

/// Finds the lanes of a sum. Lanes accumulate apart, so only the lane that holds `COARSE` loses
/// the ones that it adds, and it takes every `lanes`th element.
fn lanes_of(sum: fn(&[f32]) -> f32) -> usize {
    let loses_ones_at = |&stride: &usize| {
        let mut xs = vec![0.0; 4096];
        xs.iter_mut().step_by(stride).take(5).for_each(|x| *x = 1.0);
        xs[0] = COARSE;
        sum(&xs) == COARSE
    };
    (0..10).map(|log| 1 << log).find(loses_ones_at).expect("some stride stays in one lane")
}

macro_rules! sums {
    ($($name:ident($($options:tt)*);)*) => {$(
        #[spmd::kernel($($options)*)]
        fn $name(xs: &[f32]) -> f32 {
            let mut sum = 0.0;
            for i in foreach(0..xs.len()) {
                sum += xs[i];
            }
            sum
        }
    )*};
}

sums! {
    default_sum();
    sum_of_width_2(width = 2);
    sum_of_width_32(width = 32);
    sum_for_two_targets(targets = "avx512skx-i32x32, sse4, neon-dot-i32x32", width = 2);
    sum_for_every_target(
        targets = "sse2-i32x2, sse4-i32x4, avx-i32x8, avx2-x2, avx512knl-x32, avx512skx-i8x64,
                   avx512icl-i32x2, neon-i32x2, neon-dot-i32x4, wasm-i32x2"
    );
    portable_sum(targets = "generic-x16");
    scalar_sum(targets = "generic-1");
}

fn on_each_target(check: impl Fn(Target)) {
    Target::available().iter().for_each(|&target| with_target(target, || check(target)));
}

/// What `sum_for_every_target` asks for.
fn own_lanes(target: Target) -> usize {
    use Target::*;
    match target {
        Sse2 | Avx512Icl | Neon | Simd128 => 2,
        Sse4 | NeonDot => 4,
        Avx1 => 8,
        Avx2 => 16,
        Avx512Knl => 32,
        Avx512Skx => 64,
        _ => 1,
    }
}

#[test]
fn each_target_runs_its_own_code() {
    on_each_target(|target| {
        assert_eq!(lanes_of(sum_for_every_target), own_lanes(target), "{target}");
        assert_eq!(lanes_of(default_sum) > 1, target != Target::Generic1, "{target}");
    });
}

#[test]
fn a_generic_target_runs_on_any_cpu() {
    let under = |cap| with_target(cap, || lanes_of(portable_sum));
    assert_eq!([Target::Generic8, Target::Generic16, Target::Generic64].map(under), [1, 16, 16]);
    assert_eq!(lanes_of(portable_sum), 16);
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn host_is_the_best_target_of_the_building_cpu() {
    sums!(sum_for_the_host(targets = "host", width = 8););
    let best = *Target::available().last().unwrap();
    on_each_target(|target| {
        assert_eq!(lanes_of(sum_for_the_host), if target == best { 8 } else { 1 }, "{target}");
    });
}

#[test]
fn width_fixes_the_lanes() {
    on_each_target(|target| {
        let expected = if target == Target::Generic1 { [1, 1] } else { [2, 32] };
        assert_eq!([lanes_of(sum_of_width_2), lanes_of(sum_of_width_32)], expected, "{target}");
    });
}

#[test]
fn the_best_listed_target_under_the_cap_runs() {
    on_each_target(|target| {
        let expected = match target {
            Target::Sse4 | Target::Avx1 | Target::Avx2 | Target::Avx512Knl => 2,
            Target::Avx512Skx | Target::Avx512Icl | Target::NeonDot => 32,
            _ => 1,
        };
        assert_eq!(lanes_of(sum_for_two_targets), expected, "{target}");
        assert_eq!(lanes_of(scalar_sum), 1, "{target}");
    });
}

#[test]
fn a_float_sum_does_not_depend_on_alignment() {
    let xs: Vec<f32> = (0..1000).map(|i| (i as f32).sqrt()).collect();
    on_each_target(|target| {
        for offset in 1..17 {
            let shifted = [&vec![0.0; offset], &xs[..]].concat();
            assert_eq!(default_sum(&shifted[offset..]), default_sum(&xs), "{target}, {offset}");
        }
    });
}

macro_rules! square_errors {
    ($($name:ident($($options:tt)*);)*) => {$(
        #[spmd::kernel($($options)*)]
        fn $name(xs: &[f32], squares: &[f32], out: &mut [f32]) {
            for i in foreach(0..xs.len()) {
                out[i] = xs[i] * xs[i] - squares[i];
            }
        }
    )*};
}

square_errors! {
    default_error();
    strict_error(float = "strict");
    contracted_error(float = "contract");
    fast_error(float = "fast");
}

#[spmd::function]
fn square_error(x: f32, square: f32) -> f32 {
    x * x - square
}

/// A helper takes the mode of its caller.
#[spmd::kernel(float = "contract")]
fn contracted_helper(x: f32, square: f32) -> f32 {
    square_error(x, square)
}

/// A kernel that another calls keeps its own.
#[spmd::kernel]
fn strict_caller(xs: &[f32], squares: &[f32], out: &mut [f32]) {
    for i in foreach(0..xs.len()) {
        out[i] = contracted_helper(xs[i], squares[i]);
    }
}

#[test]
fn only_contract_and_fast_fuse() {
    let x = 1.0 + f32::EPSILON;
    let error = |kernel: fn(&[f32], &[f32], &mut [f32])| {
        let mut out = [1.0; 70];
        kernel(&[x; 70], &[x * x; 70], &mut out);
        out
    };
    on_each_target(|target| {
        let lacks_fma = matches!(
            target,
            Target::Generic1 | Target::Sse2 | Target::Sse4 | Target::Avx1 | Target::Simd128
        );
        let has_fma = !lacks_fma && cfg!(not(target_arch = "arm"));
        let if_allowed = if has_fma { f32::EPSILON * f32::EPSILON } else { 0.0 };
        assert_eq!([default_error, strict_error].map(error), [[0.0; 70]; 2], "{target}");
        assert_eq!([contracted_error, fast_error].map(error), [[if_allowed; 70]; 2], "{target}");
        assert_eq!(error(strict_caller), [if_allowed; 70], "{target}");
    });
}

macro_rules! thirds {
    ($($name:ident($($options:tt)*);)*) => {$(
        #[spmd::kernel($($options)*)]
        fn $name(xs: &[f32], thirds: &mut [f32], restored: &mut [f32]) {
            for i in foreach(0..xs.len()) {
                thirds[i] = xs[i] / 3.0;
                restored[i] = xs[i] + 16_777_216.0 - 16_777_216.0;
            }
        }
    )*};
}

thirds! {
    contracted_thirds(float = "contract");
    fast_thirds(float = "fast");
}

#[test]
fn only_fast_reassociates_and_uses_reciprocals() {
    let run = |kernel: fn(&[f32], &mut [f32], &mut [f32])| {
        let (mut thirds, mut restored) = ([0.0; 70], [0.0; 70]);
        kernel(&[5.0; 70], &mut thirds, &mut restored);
        (thirds, restored)
    };
    let (exact, loose) = (([5.0 / 3.0; 70], [4.0; 70]), ([5.0 * (1.0 / 3.0); 70], [5.0; 70]));
    assert_ne!(exact.0, loose.0);
    on_each_target(|target| {
        assert_eq!(run(contracted_thirds), exact, "{target}");
        let expected = if target == Target::Generic1 { exact } else { loose };
        assert_eq!(run(fast_thirds), expected, "{target}");
    });
}

#[spmd::kernel(float = "fast")]
fn fast_look_up(xs: &[f32], table: &[u32], out: &mut [u32]) {
    for i in foreach(0..xs.len()) {
        let at = (xs[i] + f32::INFINITY) as usize;
        out[i] = if xs[i] * 2.0 < 5.0 { table[xs[i] as usize] } else { table[at] };
    }
}

#[test]
fn fast_keeps_its_bounds_checks_among_infinities() {
    let table: Buffer<u32> = (10..14).collect();
    on_each_target(|target| {
        let mut out = [0; 3];
        fast_look_up(&[2.0, 0.0, 1.0], &table, &mut out);
        assert_eq!(out, [12, 10, 11], "{target}");
        let panic = catch(|| fast_look_up(&[1.0, f32::INFINITY], &table, &mut out)).unwrap_err();
        assert!(panic.message.starts_with("index out of bounds"), "{target}: {panic:?}");
    });
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn available_targets_are_those_that_the_system_reports() {
    let needs = [
        (Target::Sse2, "sse2"),
        (Target::Sse4, "pni ssse3 sse4_1 sse4_2 popcnt"),
        (Target::Avx1, "avx"),
        (Target::Avx2, "avx2 fma f16c bmi1 bmi2 abm"),
        (Target::Avx512Knl, "avx512f avx512cd"),
        (Target::Avx512Skx, "avx512bw avx512dq avx512vl"),
        (
            Target::Avx512Icl,
            "avx512vbmi avx512_vbmi2 avx512_vnni avx512_bitalg avx512_vpopcntdq gfni",
        ),
    ];
    let report = std::fs::read_to_string("/proc/cpuinfo").unwrap();
    let has = |flag| report.split_whitespace().any(|word| word == flag);
    let runs = needs.iter().take_while(|(_, flags)| flags.split(' ').all(has));
    assert_eq!(Target::available()[1..], runs.map(|&(target, _)| target).collect::<Vec<_>>());
}

#[test]
#[cfg(not(target_arch = "wasm32"))]
fn a_cap_is_the_threads_own_and_ends_on_unwinding() {
    let (default, best) = (Target::active(), *Target::available().last().unwrap());
    with_target(Target::Generic1, || {
        assert_eq!(std::thread::spawn(Target::active).join().unwrap(), default);
        let panic = catch(|| with_target(best, || panic!("{}", Target::active()))).unwrap_err();
        assert_eq!(panic.message, best.name());
        assert_eq!(Target::active(), Target::Generic1);
    });
    assert_eq!(Target::active(), default);
}

#[test]
fn a_cap_needs_a_target_that_the_cpu_runs() {
    for &target in Target::ALL {
        let outcome = catch(|| with_target(target, Target::active)).map_err(|panic| panic.message);
        match Target::available().contains(&target) || target <= Target::Generic64 {
            true => assert_eq!(outcome, Ok(target)),
            false => {
                assert!(outcome.unwrap_err().contains(&format!("cannot run the target `{target}`")))
            }
        }
    }
}

/// `SPMD_TARGET` is read once in a process, so this test runs itself in others.
#[test]
#[cfg(not(target_arch = "wasm32"))]
fn spmd_target_sets_the_default() {
    const IS_CHILD: &str = "SPMD_TEST_CHILD";
    if std::env::var_os(IS_CHILD).is_some() {
        let lanes = lanes_of(sum_for_every_target);
        return eprintln!("{} has {lanes} lanes", Target::active());
    }
    let report = |name: &str| {
        // An emulator that runs this process has to run those too.
        let runner = std::env::var("SPMD_TEST_RUNNER").unwrap_or_default();
        let mut words = runner.split_whitespace().map(Into::into).chain(std::env::current_exe());
        let mut child = std::process::Command::new(words.next().unwrap());
        child.args(words);
        child.args(["--exact", "--nocapture", "options::spmd_target_sets_the_default"]);
        let output = child.env(IS_CHILD, "1").env("SPMD_TARGET", name).output().unwrap();
        String::from_utf8(output.stderr).unwrap()
    };
    for &target in Target::available() {
        assert_eq!(report(target.name()), format!("{target} has {} lanes\n", own_lanes(target)));
    }
    assert_eq!(report("host"), report(""));
    assert_eq!(report(""), report(Target::available().last().unwrap().name()));
    assert!(report("avx3").contains("SPMD_TARGET: unknown target `avx3`; did you mean `avx2`?"));
    let is_missing = |target: &&_| !Target::available().contains(target);
    for target in Target::ALL.iter().skip_while(|&&other| other < Target::Sse2).filter(is_missing) {
        assert!(report(target.name()).contains("SPMD_TARGET: this CPU cannot run the target"));
    }
}
