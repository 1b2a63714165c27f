//! What the programs in `src/bin` share: timing a piece of work beside scalar Rust.

use std::time::{Duration, Instant};

use spmd::{Target, with_target};

/// The result of some work, and the shortest time of a few runs.
pub fn time<R>(mut work: impl FnMut() -> R) -> (R, Duration) {
    let run = |_| {
        let start = Instant::now();
        (work(), start.elapsed())
    };
    (0..3).map(run).min_by_key(|&(_, time)| time).expect("there are runs")
}

/// Does the work with its kernels as scalar Rust on one thread, and then as they usually run.
/// Prints both times, and gives both results in that order.
pub fn beside_scalar<R>(mut work: impl FnMut() -> R) -> [R; 2] {
    let (scalar, scalar_time) = with_target(Target::Generic1, || time(&mut work));
    let (vector, vector_time) = time(work);
    let ratio = scalar_time.div_duration_f64(vector_time);
    print_time("scalar Rust", scalar_time);
    print_time(&format!("spmd on {}", Target::active()), vector_time);
    println!("spmd is {ratio:.1}x as fast as scalar Rust");
    [scalar, vector]
}

pub fn print_time(name: &str, time: Duration) {
    println!("{name:<20} {time:>9.2?}");
}
