//! The cap on targets: the process's own, and that of a thread. Both are ones that this CPU runs.

use core::cell::Cell;
use std::sync::OnceLock;

use crate::target::Target;

thread_local! {
    /// `None` until the thread's first call, so that every later call costs one load.
    static ACTIVE: Cell<Option<Target>> = const { Cell::new(None) };
}

#[inline]
pub fn current() -> Target {
    ACTIVE.get().unwrap_or_else(activate_default)
}

fn require_available(target: Target) -> Result<Target, String> {
    if target.runs_here() {
        return Ok(target);
    }
    let names: Vec<_> = Target::available().iter().map(|target| target.name()).collect();
    Err(format!("this CPU cannot run the target `{target}`; it runs {}", names.join(", ")))
}

#[cold]
fn activate_default() -> Target {
    static DEFAULT: OnceLock<Result<Target, String>> = OnceLock::new();
    match DEFAULT.get_or_init(default_target) {
        Ok(target) => {
            ACTIVE.set(Some(*target));
            *target
        }
        Err(problem) => panic!("SPMD_TARGET: {problem}"),
    }
}

fn default_target() -> Result<Target, String> {
    let name = std::env::var_os("SPMD_TARGET").unwrap_or_default();
    match name.to_string_lossy().trim() {
        "" => Ok(Target::best()),
        name => require_available(name.parse::<Target>().map_err(|error| error.to_string())?),
    }
}

/// Runs `work` with this thread's kernels, and their tasks, held to `target` at most.
///
/// A kernel that was compiled for no target at or below it runs as `generic-1`. The earlier cap
/// comes back when `work` returns or unwinds.
///
/// ```
/// use spmd::prelude::*;
/// use spmd::{Target, with_target};
///
/// #[spmd::kernel]
/// fn count_odd(xs: &[u8]) -> usize {
///     let mut count = 0;
///     for x in foreach(xs) {
///         count += usize::from(x & 1);
///     }
///     count
/// }
///
/// for &target in Target::available() {
///     assert_eq!(with_target(target, || count_odd(&[1, 2, 3])), 2, "on {target}");
/// }
/// ```
///
/// # Panics
///
/// If this CPU cannot run `target`.
#[track_caller]
pub fn with_target<R>(target: Target, work: impl FnOnce() -> R) -> R {
    struct Restore(Option<Target>);
    impl Drop for Restore {
        fn drop(&mut self) {
            ACTIVE.set(self.0);
        }
    }

    if let Err(problem) = require_available(target) {
        panic!("{problem}");
    }
    let _restore = Restore(ACTIVE.replace(Some(target)));
    work()
}
