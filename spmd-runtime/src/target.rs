//! The instruction sets that kernels are compiled for.

use core::fmt;
use core::str::FromStr;

/// An instruction set. Each one includes all that compare less than it.
///
/// It prints and parses as its name: `"avx2".parse() == Ok(Target::Avx2)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Target {
    /// `generic-1`: the kernel as plain scalar Rust, compiled by rustc.
    Generic1,
    /// `sse2`: every x86-64 CPU.
    Sse2,
    /// `sse4`: SSE4.2 and POPCNT.
    Sse4,
    /// `avx2`: AVX2, FMA, F16C and BMI2.
    Avx2,
    /// `avx512skx`: AVX-512 F, CD, BW, DQ and VL.
    Avx512Skx,
    /// `avx512icl`: `avx512skx` with VBMI, VBMI2, VNNI, BITALG, VPOPCNTDQ and GFNI.
    Avx512Icl,
}

/// Defines what each target needs from one list, so that the features that the compiler uses
/// and those that dispatch tests cannot drift apart.
macro_rules! features {
    ($($target:ident $name:literal: [$($feature:tt)*];)*) => {
        impl Target {
            /// Every target, from the least capable to the most.
            pub const ALL: &[Target] = &[$(Target::$target),*];

            /// The name, as the `targets` option and `SPMD_TARGET` spell it.
            pub const fn name(self) -> &'static str {
                match self { $(Target::$target => $name),* }
            }

            /// The CPU features that this target adds to the one below it.
            #[doc(hidden)]
            pub const fn added_features(self) -> &'static [&'static str] {
                match self { $(Target::$target => &[$($feature),*]),* }
            }

            /// Whether both the CPU and the operating system support the added features.
            #[cfg(target_arch = "x86_64")]
            pub(crate) fn has_added_features(self) -> bool {
                match self { $(Target::$target => true $(&& std::is_x86_feature_detected!($feature))*),* }
            }

            #[cfg(not(target_arch = "x86_64"))]
            pub(crate) fn has_added_features(self) -> bool {
                self == Target::Generic1
            }
        }
    };
}

features! {
    Generic1 "generic-1": [];
    Sse2 "sse2": ["sse2"];
    Sse4 "sse4": ["sse3" "ssse3" "sse4.1" "sse4.2" "popcnt"];
    Avx2 "avx2": ["avx" "avx2" "fma" "f16c" "bmi1" "bmi2" "lzcnt"];
    Avx512Skx "avx512skx": ["avx512f" "avx512cd" "avx512bw" "avx512dq" "avx512vl"];
    Avx512Icl "avx512icl": ["avx512vbmi" "avx512vbmi2" "avx512vnni" "avx512bitalg" "avx512vpopcntdq" "gfni"];
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Target {
    type Err = UnknownTarget;

    fn from_str(name: &str) -> Result<Self, UnknownTarget> {
        let found = Target::ALL.iter().find(|target| target.name() == name);
        found.copied().ok_or_else(|| UnknownTarget(name.to_owned()))
    }
}

/// The error from parsing a name that is no [`Target`]'s.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownTarget(String);

impl fmt::Display for UnknownTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown target `{}`; the targets are {}", self.0, list(Target::ALL))
    }
}

impl core::error::Error for UnknownTarget {}

pub(crate) fn list(targets: &[Target]) -> String {
    targets.iter().map(|target| target.name()).collect::<Vec<_>>().join(", ")
}
