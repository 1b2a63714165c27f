//! Times contestants on a noisy machine: they take turns at short runs, and each keeps its fastest.

use std::time::{Duration, Instant};

/// Long enough that reading the clock does not count, and short enough to miss most interruptions.
const SHORTEST_RUN: Duration = Duration::from_micros(100);
const FEWEST_ROUNDS: usize = 5;

/// The seconds that one call of each contestant takes. `run(n, calls)` calls the `n`th so many times.
pub fn fastest(contestants: usize, budget: Duration, mut run: impl FnMut(usize, u32)) -> Vec<f64> {
    let mut time = |contestant, calls| {
        let start = Instant::now();
        run(contestant, calls);
        start.elapsed()
    };
    let (mut calls, mut best) = (vec![1; contestants], vec![f64::INFINITY; contestants]);
    let mut order: Vec<usize> = (0..contestants).collect();
    let (start, mut rounds) = (Instant::now(), 0);
    while rounds < FEWEST_ROUNDS || start.elapsed() < budget {
        // Nobody always inherits the caches and the clock speed of the same rival.
        fastrand::shuffle(&mut order);
        for &n in &order {
            let mut elapsed = time(n, calls[n]);
            while elapsed < SHORTEST_RUN {
                calls[n] *= 2;
                elapsed = time(n, calls[n]);
            }
            best[n] = best[n].min(elapsed.as_secs_f64() / f64::from(calls[n]));
        }
        rounds += 1;
    }
    best
}
