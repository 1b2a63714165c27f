//! Bounds the time that a program runs for. Loops, recursion and calls of known helpers multiply, so
//! a bound on its size does not do that.

use std::collections::HashMap;

use super::Generator;

/// The expressions that one point of a domain may evaluate, if it takes every branch and every trip.
const MAX_STEPS: u64 = 30_000;

/// Room for one more node: it may repeat its holes, which have to be filled whatever they cost.
const NODE_STEPS: u64 = 32;

#[derive(Default)]
pub struct Work {
    steps: u64,
    /// What one call takes, for all that can be called a second time.
    calls: HashMap<String, u64>,
}

impl Generator {
    pub(super) fn count_step(&mut self) {
        self.work.steps += self.scope.runs;
    }

    fn has_time_for(&self, steps: u64) -> bool {
        self.work.steps + self.scope.runs * steps <= MAX_STEPS
    }

    pub(super) fn has_time_for_node(&self) -> bool {
        self.has_time_for(NODE_STEPS)
    }

    /// Makes the body of something that can be called, and counts its first call.
    pub(super) fn callable<T>(&mut self, name: &str, make: impl FnOnce(&mut Self) -> T) -> T {
        let (before, made) = (self.work.steps, make(self));
        self.work.calls.insert(name.to_owned(), (self.work.steps - before) / self.scope.runs);
        made
    }

    /// Counts a further call, if there is time for it.
    pub(super) fn call_again(&mut self, name: &str) -> Option<()> {
        let steps = self.work.calls[name];
        self.has_time_for(steps).then(|| self.work.steps += self.scope.runs * steps)
    }
}
