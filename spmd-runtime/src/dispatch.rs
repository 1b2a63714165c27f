//! Which target a call runs on.
//!
//! Invariant: [`Target::active`] only returns a target that this CPU runs. The wrappers of kernels
//! rest their `unsafe` calls on that.

use crate::target::{Family, Target};

/// `generic-1`, and then the targets of the architecture that this is built for.
const LADDER: &[Target] = {
    const FAMILY: Family = if cfg!(any(target_arch = "x86", target_arch = "x86_64")) {
        Family::X86
    } else if cfg!(any(target_arch = "aarch64", target_arch = "arm")) {
        Family::Arm
    } else if cfg!(target_arch = "wasm32") {
        Family::Wasm
    } else {
        Family::Generic
    };
    const FOUND: &([Target; Target::ALL.len()], usize) = &{
        let (mut found, mut count, mut at) = ([Target::Generic1; Target::ALL.len()], 1, 1);
        while at < Target::ALL.len() {
            if Target::ALL[at].family() as u8 == FAMILY as u8 {
                found[count] = Target::ALL[at];
                count += 1;
            }
            at += 1;
        }
        (found, count)
    };
    FOUND.0.split_at(FOUND.1).0
};

impl Target {
    /// The targets that this CPU runs, from `generic-1` up to the best.
    ///
    /// Every CPU also runs `generic-4` to `generic-64`. They are listed only on an architecture
    /// that has no targets of its own.
    #[inline]
    pub fn available() -> &'static [Target] {
        let count = LADDER.iter().take_while(|target| target.has_added_features()).count();
        // Miri cannot call machine code.
        &LADDER[..if cfg!(miri) { 1 } else { count }]
    }

    /// Whether this CPU runs it, which it may do though it is not listed as available.
    #[doc(hidden)]
    pub fn runs_here(self) -> bool {
        self.family() == Family::Generic || Target::available().contains(&self)
    }

    /// The best target that a kernel called now, on this thread, may use.
    ///
    /// That is the innermost `with_target`'s, or else `SPMD_TARGET`'s, or else the CPU's best.
    /// Without the standard library it is the best that the build guarantees.
    ///
    /// # Panics
    ///
    /// If `SPMD_TARGET` names no target, or one that this CPU cannot run.
    #[inline]
    pub fn active() -> Target {
        cfg_select! {
            has_std => crate::cap::current(),
            _ => Target::best(),
        }
    }

    #[inline]
    pub(crate) fn best() -> Target {
        *Target::available().last().unwrap_or(&Target::Generic1)
    }
}
