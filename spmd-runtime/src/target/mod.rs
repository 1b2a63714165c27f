//! The instruction sets that kernels are compiled for.
//!
//! One table says all that is particular to each. The compiler works out what a target can do from
//! the features that dispatch tests for, so the two cannot drift apart.

#[macro_use]
mod detect;
mod name;

pub use name::UnknownTarget;

/// The processors that a target is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Any, in the instructions that the build guarantees.
    Generic,
    /// x86 and x86-64.
    X86,
    /// AArch64 and ARMv7.
    Arm,
    /// WebAssembly.
    Wasm,
}

/// A row of the table.
#[derive(Clone, Copy, Debug)]
pub struct Description {
    /// What it prints as.
    pub name: &'static str,
    /// ISPC's other names for it, and for its own targets that are nearest to it.
    pub aliases: &'static [&'static str],
    /// The processors that it is for.
    pub family: Family,
    /// The CPU features that it adds to the target before it in its family, by rustc's names.
    pub added_features: &'static [&'static str],
    /// The size of a vector register.
    pub vector_bits: u32,
    /// The width of its gangs, if its name says that.
    pub lanes: Option<u16>,
    /// Whether a kernel that names no targets has it. Each one that does adds to every build.
    pub is_default: bool,
    /// How many registers of a constant table it can search faster than it gathers.
    pub table_registers: u32,
    /// Whether its gathers beat a load for each lane. They do not on AMD's CPUs with AVX2.
    pub has_fast_gathers: bool,
    /// How many bytes ahead a long loop asks for memory. Measured: Zen 5 is slower with much under
    /// 4 KB than with no prefetch, and Zen 3 with over 512 bytes.
    pub prefetch_bytes: u32,
}

/// What a row holds unless it says otherwise.
const USUAL: Description = Description {
    name: "",
    aliases: &[],
    family: Family::Generic,
    added_features: &[],
    vector_bits: 128,
    lanes: None,
    is_default: false,
    table_registers: 0,
    has_fast_gathers: false,
    prefetch_bytes: 384,
};

macro_rules! targets {
    ($(
        $(#[$doc:meta])*
        $target:ident $name:literal, $family:ident [$($feature:tt)*] $(, $field:ident: $value:expr)*;
    )*) => {
        /// An instruction set. Of those that one CPU runs, each includes all that compare less.
        ///
        /// It prints as its name, and parses from that or from one of ISPC's spellings.
        ///
        /// ```
        /// use spmd::Target;
        ///
        /// assert_eq!("avx2-i32x16".parse(), Ok(Target::Avx2));
        /// assert_eq!(Target::Avx512Skx.to_string(), "avx512skx");
        /// assert_eq!(Target::available()[0], Target::Generic1);
        /// ```
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Target {
            $(#[doc = concat!("`", $name, "`:")] $(#[$doc])* $target),*
        }

        impl Target {
            /// Every target of every architecture, each one's from the least capable to the most.
            pub const ALL: &[Target] = &[$(Target::$target),*];

            #[doc(hidden)]
            pub const fn description(self) -> &'static Description {
                match self {
                    $(Target::$target => &Description {
                        name: $name,
                        family: Family::$family,
                        added_features: &[$($feature),*],
                        $($field: $value,)*
                        ..USUAL
                    }),*
                }
            }

            /// Whether both the CPU and the operating system support the added features.
            #[inline]
            pub(crate) fn has_added_features(self) -> bool {
                match self { $(Target::$target => true $(&& supports!($family $feature))*),* }
            }
        }
    };
}

targets! {
    /// the kernel as plain scalar Rust, compiled by rustc.
    Generic1 "generic-1", Generic [], lanes: Some(1);
    /// gangs of 4, in the instructions that every CPU of the platform has.
    Generic4 "generic-4", Generic [], lanes: Some(4);
    /// likewise, in gangs of 8.
    Generic8 "generic-8", Generic [], lanes: Some(8);
    /// likewise, in gangs of 16.
    Generic16 "generic-16", Generic [], lanes: Some(16);
    /// likewise, in gangs of 32.
    Generic32 "generic-32", Generic [], lanes: Some(32);
    /// likewise, in gangs of 64.
    Generic64 "generic-64", Generic [], lanes: Some(64);

    /// every x86-64 CPU.
    Sse2 "sse2", X86 ["sse2"], is_default: true;
    /// SSE4.2 and POPCNT.
    Sse4 "sse4", X86 ["sse3" "ssse3" "sse4.1" "sse4.2" "popcnt"],
        aliases: &["sse4.1", "sse4.2"], is_default: true;
    /// AVX, whose wide registers hold only floats.
    Avx1 "avx1", X86 ["avx"], aliases: &["avx", "avx1.1"], vector_bits: 256;
    /// AVX2, FMA, F16C and BMI2.
    Avx2 "avx2", X86 ["avx2" "fma" "f16c" "bmi1" "bmi2" "lzcnt"],
        aliases: &["avx2vnni"], vector_bits: 256, is_default: true, table_registers: 4;
    /// AVX-512 F and CD.
    Avx512Knl "avx512knl", X86 ["avx512f" "avx512cd"],
        vector_bits: 512, table_registers: 8, has_fast_gathers: true,
        prefetch_bytes: 4096;
    /// AVX-512 F, CD, BW, DQ and VL.
    Avx512Skx "avx512skx", X86 ["avx512bw" "avx512dq" "avx512vl"],
        vector_bits: 512, is_default: true, table_registers: 8, has_fast_gathers: true,
        prefetch_bytes: 4096;
    /// `avx512skx` with VBMI, VBMI2, VNNI, BITALG, VPOPCNTDQ and GFNI.
    Avx512Icl "avx512icl",
        X86 ["avx512vbmi" "avx512vbmi2" "avx512vnni" "avx512bitalg" "avx512vpopcntdq" "gfni"],
        aliases: &["avx512spr", "avx512gnr"],
        vector_bits: 512, is_default: true, table_registers: 8, has_fast_gathers: true,
        prefetch_bytes: 4096;

    /// every AArch64 CPU, and most with ARMv7.
    Neon "neon", Arm ["neon"], is_default: true, table_registers: 8;
    /// AArch64's NEON with dot products and `f16` arithmetic.
    NeonDot "neon-dot", Arm ["dotprod" "fp16"], is_default: true, table_registers: 8;

    /// WebAssembly's 128-bit SIMD.
    Simd128 "simd128", Wasm ["simd128"], aliases: &["wasm"], is_default: true;
}

impl Target {
    /// The name, as the `targets` option and `SPMD_TARGET` spell it.
    pub const fn name(self) -> &'static str {
        self.description().name
    }

    #[doc(hidden)]
    pub const fn family(self) -> Family {
        self.description().family
    }

    /// The CPU features that its code may use.
    #[doc(hidden)]
    pub fn features(self) -> impl Iterator<Item = &'static str> {
        let is_included = move |other: &&Target| other.family() == self.family() && **other <= self;
        let included = Target::ALL.iter().filter(is_included);
        included.flat_map(|target| target.description().added_features).copied()
    }
}
