//! How tasks use threads.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use rayon::prelude::*;
use spmd::{Target, with_target};

use crate::harness::*;

/// Only a test that has failed already waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

fn in_pool<R: Send>(threads: usize, target: Target, work: impl FnOnce() -> R + Send) -> R {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| with_target(target, work))
}

/// Returns once two tasks have got here, which one thread cannot bring about.
#[spmd::function]
fn meet(arrivals: &AtomicU32) {
    arrivals.fetch_add(1, SeqCst);
    while arrivals.load(SeqCst) < 2 {}
}

/// Runs `work`, whose tasks [`meet`], on each compiled target. Fails if they run one after another.
fn on_two_threads(name: &str, work: impl Fn(&AtomicU32) + Sync) {
    for &target in &Target::available()[1..] {
        let (arrivals, (finished, finish)) = (AtomicU32::new(0), mpsc::channel());
        thread::scope(|scope| {
            let (work, arrivals) = (&work, &arrivals);
            scope.spawn(move || {
                in_pool(2, target, || work(arrivals));
                finished.send(())
            });
            let outcome = finish.recv_timeout(PATIENCE);
            arrivals.fetch_add(2, SeqCst);
            assert!(outcome.is_ok(), "{name} on {target}: no two tasks ran at once, or one failed");
        });
    }
}

#[test]
fn every_kind_of_domain_runs_on_several_threads() {
    #[spmd::kernel]
    fn raise(kind: usize, height: usize, width: usize, arrivals: &AtomicU32, out: &mut [u32]) {
        match kind {
            0 => {
                for i in launch(0..height * width) {
                    meet(arrivals);
                    out[i] += 1;
                }
            }
            1 => {
                for y in launch(0..height) {
                    meet(arrivals);
                    for x in foreach(0..width) {
                        out[y * width + x] += 1;
                    }
                }
            }
            2 => {
                for (y, x) in launch((0..height, 0..width)) {
                    meet(arrivals);
                    out[y * width + x] += 1;
                }
            }
            3 => {
                let rows = height as u32 / 3;
                for (z, y, x) in launch((0..3, 0..rows, 0..width as u32)) {
                    meet(arrivals);
                    out[((z * rows + y) * width as u32 + x) as usize] += 1;
                }
            }
            4 => {
                for chunk in launch(out.chunks_mut(width + 1)) {
                    meet(arrivals);
                    for x in foreach(chunk) {
                        *x += 1;
                    }
                }
            }
            5 => {
                for task in launch(0..out.len().div_ceil(width + 1)) {
                    meet(arrivals);
                    let start = task * (width + 1);
                    for i in foreach(start..out.len().min(start + width + 1)) {
                        out[i] += 1;
                    }
                }
            }
            _ => {
                for (row, column) in launch((0..height.div_ceil(4), 0..width.div_ceil(8))) {
                    meet(arrivals);
                    let (top, left) = (row * 4, column * 8);
                    let tile = (top..height.min(top + 4), left..width.min(left + 8));
                    for (y, x) in foreach(tile) {
                        out[y * width + x] += 1;
                    }
                }
            }
        }
    }

    let kinds = ["a range", "rows", "a grid", "a volume", "chunks", "ragged runs", "tiles"];
    for (kind, name) in kinds.into_iter().enumerate() {
        for (height, width) in [(12, 16), (9, 21), (3, 13), (81, 5)] {
            on_two_threads(&format!("{name} of {height} by {width}"), |arrivals| {
                let mut out = vec![0; height * width];
                raise(kind, height, width, arrivals, &mut out);
                assert_eq!(out, vec![1; height * width]);
            });
        }
    }
}

#[test]
fn a_panic_arrives_after_all_tasks_have_stopped() {
    const STEPS: u32 = 300_000;

    #[spmd::kernel]
    fn fail_one(failing: u32, steps: u32, arrivals: &AtomicU32, progress: &AtomicU32) {
        for task in launch(0..2) {
            meet(arrivals);
            assert!(task != failing, "task {task} fails");
            for _ in 0..steps {
                progress.fetch_add(1, SeqCst);
            }
        }
    }

    for failing in [0, 1] {
        on_two_threads("a failing launch", |arrivals| {
            let progress = AtomicU32::new(0);
            let panic = catch(|| fail_one(failing, STEPS, arrivals, &progress)).unwrap_err();
            assert_eq!(progress.load(SeqCst), STEPS);
            assert_eq!(panic.message, format!("task {failing} fails"));
        });
    }
}

/// The sum, and the first place of the least.
#[spmd::kernel]
fn summarise(xs: &[f32]) -> (f32, usize) {
    let (mut sum, mut least, mut at) = (0.0, f32::INFINITY, 0);
    for (task, chunk) in launch(xs.chunks(37).enumerate()) {
        for (i, &x) in foreach(chunk.iter().enumerate()) {
            sum += x;
            if x < least {
                (least, at) = (x, task * 37 + i);
            }
        }
    }
    (sum, at)
}

/// Their sum depends on its order, and the least of them is there many times.
fn awkward_floats(count: usize) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(count as u64);
    (0..count).map(|_| (random.f32() * 1e4 - 10.0).max(0.1)).collect()
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let xs = awkward_floats(200_000);
    let exact: f64 = xs.iter().map(|&x| f64::from(x)).sum();
    for &target in Target::available() {
        let [alone, others @ ..] = [1, 2, 3, 8].map(|n| in_pool(n, target, || summarise(&xs)));
        assert_eq!(others, [alone; 3], "on {target}");
        assert!((f64::from(alone.0) / exact - 1.0).abs() < 1e-4, "on {target}");
        assert_eq!(Some(alone.1), xs.iter().position(|&x| x == 0.1), "on {target}");
    }
}

#[test]
fn kernels_may_be_called_from_a_pool_and_from_many_threads() {
    let inputs: Vec<Vec<f32>> = (0..32).map(|n| awkward_floats(n * 999)).collect();
    let expected: Vec<_> = inputs.iter().map(|xs| summarise(xs)).collect();
    for threads in [1, 4] {
        let each = || inputs.par_iter().map(|xs| summarise(xs)).collect::<Vec<_>>();
        assert_eq!(in_pool(threads, Target::active(), each), expected);
    }
    thread::scope(|scope| {
        let calls: Vec<_> = inputs.iter().map(|xs| scope.spawn(|| summarise(xs))).collect();
        let results: Vec<_> = calls.into_iter().map(|call| call.join().unwrap()).collect();
        assert_eq!(results, expected);
    });
}

#[test]
fn tasks_keep_to_the_cap_of_their_caller() {
    #[spmd::kernel(
        targets = "sse2-i32x2, sse4-i32x4, avx2-i32x8, avx512skx-i32x16, avx512icl-i32x32,
                   neon-i32x2, neon-dot-i32x4"
    )]
    fn masks(out: &mut [u64]) {
        for mask in launch(out) {
            *mask = lane_mask();
        }
    }

    for &target in Target::available() {
        let lanes = match target {
            Target::Sse2 | Target::Neon => 2,
            Target::Sse4 | Target::Avx1 | Target::NeonDot => 4,
            Target::Avx2 | Target::Avx512Knl => 8,
            Target::Avx512Skx => 16,
            Target::Avx512Icl => 32,
            _ => 1,
        };
        let mut out = [0; 500];
        with_target(target, || masks(&mut out));
        assert_eq!(out, [(1 << lanes) - 1; 500], "on {target}");
    }
}
