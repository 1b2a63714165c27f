//! Shares tasks with rayon's pool.
//!
//! From outside the pool, rayon would put the caller to sleep until a worker had woken and done all
//! of the work, which takes microseconds however little there is. Here the caller starts on the
//! tasks at once, and only ever waits for a worker that has taken some.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, Thread};

use rayon::prelude::*;

/// Calls for help that no worker has picked up. They outlive their tasks, so they would pile up
/// without end in a pool that is busy with something else. Past the limit the caller works alone:
/// it must not wait for the pool, which may be waiting for it.
static UNANSWERED: AtomicUsize = AtomicUsize::new(0);
const MAX_UNANSWERED: usize = 1024;

/// A thread takes this fraction of its share of what is left, so that all finish at about one time.
const TURNS: usize = 4;
/// About as long as it takes to sleep and be woken.
const SPINS: usize = 200;

type Task<'a, E> = dyn Fn(usize) -> Option<E> + Sync + 'a;

/// Runs the tasks below `count`, and gives the failure of the earliest that has one. Tasks after
/// that one may not start. None is running when this returns or unwinds.
pub fn first_failure<E: Send + 'static>(
    count: usize,
    task: impl Fn(usize) -> Option<E> + Sync,
) -> Option<E> {
    if rayon::current_thread_index().is_some() {
        return (0..count).into_par_iter().find_map_first(&task);
    }
    let threads = rayon::current_num_threads();
    let job = Arc::new(Job {
        // SAFETY: only the pointer's lifetime changes, and `Job::task` says when it may be used.
        task: unsafe { std::mem::transmute::<*const Task<'_, E>, *const Task<'static, E>>(&task) },
        count,
        threads,
        next: AtomicUsize::new(0),
        unfinished: AtomicUsize::new(count),
        vacancies: AtomicUsize::new(threads.min(count).saturating_sub(1)),
        failure: Mutex::new(None),
        caller: thread::current(),
    });
    let mut has_called = false;
    job.work(|| has_called = has_called || job.call_for_help());
    job.wait();
    let (_, failure) = job.failure.lock().unwrap_or_else(PoisonError::into_inner).take()?;
    Some(failure.unwrap_or_else(|panic| resume_unwind(panic)))
}

struct Job<E> {
    /// Alive while `unfinished` is not zero, since the caller waits for that.
    task: *const Task<'static, E>,
    count: usize,
    threads: usize,
    /// The first task that no thread has taken.
    next: AtomicUsize,
    unfinished: AtomicUsize,
    /// How many more workers may be called. The caller takes the place of one.
    vacancies: AtomicUsize,
    /// The earliest task that has failed or unwound so far.
    failure: Mutex<Option<(usize, thread::Result<E>)>>,
    caller: Thread,
}

// SAFETY: the pointer is to a `Sync` closure, and all other fields are `Send`.
unsafe impl<E: Send> Send for Job<E> {}
// SAFETY: the pointer is to a `Sync` closure, and all other fields are `Sync`.
unsafe impl<E: Send> Sync for Job<E> {}

impl<E: Send + 'static> Job<E> {
    /// Gives whether it called a worker. Each one that comes in time calls two more.
    fn call_for_help(self: &Arc<Self>) -> bool {
        let is_wanted = self.next.load(Relaxed) < self.count
            && UNANSWERED.load(Relaxed) < MAX_UNANSWERED
            && self.vacancies.try_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok();
        if !is_wanted {
            return false;
        }
        UNANSWERED.fetch_add(1, Relaxed);
        let job = Arc::clone(self);
        rayon::spawn(move || {
            UNANSWERED.fetch_sub(1, Relaxed);
            job.call_for_help();
            job.call_for_help();
            if job.work(|| {}) {
                job.caller.unpark();
            }
        });
        true
    }

    /// Runs tasks until none is left to take. Gives whether this thread finished the last.
    fn work(&self, mut before_each_turn: impl FnMut()) -> bool {
        let mut done = 0;
        while let Some(indices) = self.take() {
            before_each_turn();
            done += indices.len();
            // SAFETY: these tasks count as unfinished until the end of this function.
            let (task, first) = (unsafe { &*self.task }, indices.start);
            let outcome = catch_unwind(AssertUnwindSafe(|| indices.into_iter().find_map(task)));
            if let Some(failure) = outcome.transpose() {
                // Tasks are taken in order, so those that are left are all later.
                done += self.count - self.next.swap(self.count, Relaxed);
                let mut earliest = self.failure.lock().unwrap_or_else(PoisonError::into_inner);
                if earliest.as_ref().is_none_or(|&(other, _)| first < other) {
                    *earliest = Some((first, failure));
                }
            }
        }
        done > 0 && self.unfinished.fetch_sub(done, Release) == done
    }

    fn take(&self) -> Option<Range<usize>> {
        let end = |first: usize| first + (self.count - first).div_ceil(TURNS * self.threads);
        let advance = |first| (first < self.count).then(|| end(first));
        let first = self.next.try_update(Relaxed, Relaxed, advance).ok()?;
        Some(first..end(first))
    }

    fn wait(&self) {
        let mut spins = 0..SPINS;
        while self.unfinished.load(Acquire) != 0 {
            spins.next().map_or_else(thread::park, |_| std::hint::spin_loop());
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::{Barrier, mpsc};
    use std::time::Duration;

    use super::*;

    /// Held by the tests that need a worker of the global pool, or that keep them all busy.
    static GLOBAL_POOL: Mutex<()> = Mutex::new(());

    #[test]
    fn each_task_runs_once() {
        for count in (0..300).chain([1024]) {
            let runs: Vec<_> = (0..count).map(|_| AtomicUsize::new(0)).collect();
            let run = |index: usize| (runs[index].fetch_add(1, Relaxed) > 0).then_some(index);
            assert_eq!(first_failure(count, run), None);
            assert!(runs.into_iter().all(|runs| runs.into_inner() == 1));
        }
    }

    #[test]
    fn the_earliest_failure_counts_though_it_comes_last() {
        let fail = || {
            first_failure(64, |index| {
                thread::sleep(Duration::from_millis(if index == 1 { 50 } else { 0 }));
                (index > 0).then_some(index)
            })
        };
        assert_eq!(fail(), Some(1));
        let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
        assert_eq!(pool.install(fail), Some(1));
    }

    #[test]
    fn a_worker_helps_and_the_caller_waits_for_it_even_to_unwind() {
        let _turn = GLOBAL_POOL.lock();
        let (caller, threads) = (thread::current().id(), rayon::current_num_threads().min(2));
        for caller_unwinds in [false, true] {
            let (meeting, finished) = (Barrier::new(threads), AtomicUsize::new(0));
            let task = |_| {
                meeting.wait();
                if threads == 1 || (thread::current().id() == caller) == caller_unwinds {
                    resume_unwind(Box::new(7));
                }
                thread::sleep(Duration::from_millis(20));
                finished.fetch_add(1, Relaxed);
                None::<()>
            };
            let panic = catch_unwind(AssertUnwindSafe(|| first_failure(threads, task)));
            assert_eq!(panic.unwrap_err().downcast_ref(), Some(&7));
            assert_eq!(finished.into_inner(), threads - 1);
        }
    }

    #[test]
    fn the_caller_never_waits_for_a_pool_that_waits_for_it() {
        let _turn = GLOBAL_POOL.lock();
        let meeting = Arc::new(Barrier::new(rayon::current_num_threads() + 1));
        let workers = Arc::clone(&meeting);
        rayon::spawn_broadcast(move |_| _ = (workers.wait(), workers.wait()));
        meeting.wait();

        let (finished, finish) = mpsc::channel();
        thread::spawn(move || {
            let failures =
                (0..2 * MAX_UNANSWERED).map(|_| first_failure(4, |at| (at > 2).then_some(at)));
            finished.send(failures.flatten().sum::<usize>())
        });
        let (outcome, backlog) =
            (finish.recv_timeout(Duration::from_secs(60)), UNANSWERED.load(Relaxed));
        meeting.wait();
        assert_eq!(outcome, Ok(3 * 2 * MAX_UNANSWERED));
        assert!(backlog < MAX_UNANSWERED * 3 / 2, "{backlog} calls for help have piled up");
    }
}
