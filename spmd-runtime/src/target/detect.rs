//! `supports!(FAMILY "feature")`: whether the CPU and the operating system have a feature.
//!
//! Only the standard library can ask them. Without it, the answer is what the build guarantees.

cfg_select! {
    all(has_std, any(target_arch = "x86", target_arch = "x86_64")) => {
        macro_rules! supports {
            (X86 $feature:tt) => { std::is_x86_feature_detected!($feature) };
            ($family:ident $feature:tt) => { false };
        }
    }
    all(has_std, target_arch = "aarch64") => {
        macro_rules! supports {
            (Arm $feature:tt) => { std::arch::is_aarch64_feature_detected!($feature) };
            ($family:ident $feature:tt) => { false };
        }
    }
    target_arch = "arm" => {
        macro_rules! supports {
            (Arm "neon") => { detect::has_neon() };
            ($family:ident $feature:tt) => { false };
        }
    }
    // An engine without SIMD refuses a whole module that has any, so code that runs may use its own.
    target_arch = "wasm32" => {
        macro_rules! supports {
            ($family:ident $feature:tt) => { Family::$family == Family::Wasm };
        }
    }
    _ => {
        macro_rules! supports {
            ($family:ident $feature:tt) => { cfg!(target_feature = $feature) };
        }
    }
}

/// Stable Rust can neither detect the features of 32-bit ARM nor tell which of them a build has.
#[cfg(target_arch = "arm")]
pub fn has_neon() -> bool {
    #[cfg(all(has_std, any(target_os = "linux", target_os = "android")))]
    {
        use core::ffi::c_ulong;
        const AT_HWCAP: c_ulong = 16;
        const HWCAP_NEON: c_ulong = 1 << 12;
        // SAFETY: the C library declares it so, and it gives 0 for a key that it does not know.
        unsafe extern "C" {
            safe fn getauxval(key: c_ulong) -> c_ulong;
        }
        if getauxval(AT_HWCAP) & HWCAP_NEON != 0 {
            return true;
        }
    }
    cfg!(target_feature = "neon")
}
