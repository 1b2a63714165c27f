//! Which target a call runs on.
//!
//! Invariant: [`Target::active`] only returns a target that this CPU runs. The wrappers of kernels
//! rest their `unsafe` calls on that.

use core::cell::Cell;
use std::sync::OnceLock;

use crate::target::{Target, list};

thread_local! {
    /// `None` until the thread's first call, so that every later call costs one load.
    static ACTIVE: Cell<Option<Target>> = const { Cell::new(None) };
}

impl Target {
    /// The targets that this CPU runs, from `generic-1` up to the best.
    pub fn available() -> &'static [Target] {
        let count = Target::ALL.iter().take_while(|target| target.has_added_features()).count();
        &Target::ALL[..count]
    }

    /// The best target that a kernel called now, on this thread, may use.
    ///
    /// That is the innermost [`with_target`]'s, or else `SPMD_TARGET`'s, or else the CPU's best.
    ///
    /// # Panics
    ///
    /// If `SPMD_TARGET` names no target, or one that this CPU cannot run.
    #[inline]
    pub fn active() -> Target {
        ACTIVE.get().unwrap_or_else(activate_default)
    }

    fn require_available(self) -> Result<Target, String> {
        let available = Target::available();
        if available.contains(&self) {
            return Ok(self);
        }
        Err(format!("this CPU cannot run the target `{self}`; it runs {}", list(available)))
    }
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
        "" => Ok(*Target::available().last().unwrap_or(&Target::Generic1)),
        name => name.parse::<Target>().map_err(|error| error.to_string())?.require_available(),
    }
}

/// Runs `work` with this thread's kernels held to `target` at most.
///
/// A kernel that was compiled for no target at or below it runs as `generic-1`. The earlier cap
/// comes back when `work` returns or unwinds.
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

    if let Err(problem) = target.require_available() {
        panic!("{problem}");
    }
    let _restore = Restore(ACTIVE.replace(Some(target)));
    work()
}
