//! What the compiler needs to know of each instruction set.
//!
//! It all follows from the target's row in the runtime's table, and from the architecture.

use crate::ir::{Feature, Scalar};
use crate::options::{Family, Optimisation, Optimisations, Target};
use crate::system::Arch;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa {
    pub target: Target,
    pub arch: Arch,
    pub optimisations: Optimisations,
    pub vector_bits: u32,
    pub registers: usize,
    /// Whether masks have registers of their own. If not, they are vectors of all-ones and zeros.
    pub has_mask_registers: bool,
    /// Whether it has instructions for `floor` and its kin.
    pub rounds: bool,
    /// Whether it converts between floats and 64-bit lanes.
    pub converts_wide: bool,
    /// Whether it has a shuffle of a register's bytes by any pattern.
    pub shuffles_bytes: bool,
    /// Whether it rotates each lane by its own count.
    pub rotates: bool,
    /// How many registers of a constant table it can search faster than it gathers.
    pub table_registers: u32,
}

/// Whose instructions a target's code may name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// None: only LLVM's own operations.
    Portable,
    X86,
    /// The NEON of 32-bit ARM.
    Arm,
    Aarch64,
    Wasm,
}

impl Isa {
    /// On the target's usual architecture. `None` for `generic-1`, which is rustc's to compile.
    pub fn of(target: Target) -> Option<Isa> {
        (target != Target::Generic1).then(|| Isa::on(target, Arch::usual_for(target)))
    }

    /// `generic-1` stands for a gang that may not shrink to one lane, on any CPU.
    pub fn on(target: Target, arch: Arch) -> Isa {
        let (row, has) = (target.description(), |name| target.features().any(|own| own == name));
        let is_aarch64 = has("neon") && arch == Arch::Aarch64;
        Isa {
            target,
            arch,
            optimisations: Optimisations::default(),
            vector_bits: row.vector_bits,
            registers: match arch {
                Arch::X86 => 8,
                Arch::X86_64 if has("avx512f") => 32,
                // An engine has those of its CPU, which may be x86-64.
                Arch::X86_64 | Arch::Arm | Arch::Wasm32 => 16,
                _ => 32,
            },
            has_mask_registers: has("avx512f"),
            rounds: has("sse4.1") || has("simd128") || is_aarch64,
            converts_wide: has("avx512dq") || is_aarch64,
            shuffles_bytes: has("ssse3") || has("simd128") || is_aarch64,
            rotates: has("avx512f"),
            // 32-bit ARM looks up only half a register at a time.
            table_registers: if arch == Arch::Arm { 0 } else { row.table_registers },
        }
    }

    #[must_use]
    pub fn with(self, optimisations: Optimisations) -> Isa {
        Isa { optimisations, ..self }
    }

    pub fn uses(self, optimisation: Optimisation) -> bool {
        self.optimisations.has(optimisation)
    }

    pub fn dialect(self) -> Dialect {
        match self.target.family() {
            Family::Generic => Dialect::Portable,
            Family::X86 => Dialect::X86,
            Family::Arm if self.arch == Arch::Arm => Dialect::Arm,
            Family::Arm => Dialect::Aarch64,
            Family::Wasm => Dialect::Wasm,
        }
    }

    /// Whether its code may use a CPU feature, by rustc's name. Dispatch tests for just these.
    pub fn enables(self, name: &str) -> bool {
        self.target.features().any(|own| own == name)
    }

    pub fn has(self, feature: Feature) -> bool {
        let is_aarch64 = self.dialect() == Dialect::Aarch64;
        match feature {
            Feature::Fma => self.enables("fma") || is_aarch64,
            Feature::FloatParts => self.enables("avx512f"),
            Feature::CheapMasks => self.masks_in_registers(Scalar::I8),
            Feature::Halves => self.enables("f16c") || is_aarch64,
        }
    }

    /// The widest register in which it works on such lanes.
    pub fn register_bits(self, element: Scalar) -> u32 {
        match element {
            Scalar::F32 | Scalar::F64 => self.vector_bits,
            _ if !self.enables("avx2") => 128,
            Scalar::I8 | Scalar::I16 if !self.enables("avx512bw") => 256,
            _ => self.vector_bits,
        }
    }

    /// Whether its mask registers have a bit for each such lane of a register.
    pub fn masks_in_registers(self, element: Scalar) -> bool {
        self.has_mask_registers && self.register_bits(element) == self.vector_bits
    }

    pub fn scatters(self, element: Scalar) -> bool {
        self.enables("avx512f") && element.bits() >= 32
    }

    pub fn masks_accesses_to(self, element: Scalar) -> bool {
        self.enables(if element.bits() >= 32 { "avx" } else { "avx512bw" })
    }

    pub fn gathers(self, element: Scalar) -> bool {
        self.target.description().has_fast_gathers && element.bits() >= 32
    }

    pub fn packs(self, element: Scalar, lanes: u16) -> bool {
        let bits = element.bits() * u32::from(lanes);
        (128..=self.vector_bits).contains(&bits)
            && self.enables(if element.bits() >= 32 { "avx2" } else { "avx512vbmi2" })
            && element != Scalar::Ptr
            && self.uses(Optimisation::Packing)
    }

    /// Whether its conversion of such vectors is just what `as` does.
    pub fn saturates(self, from: Scalar, to: Scalar) -> bool {
        match self.dialect() {
            Dialect::Aarch64 => from == Scalar::F32 || to == Scalar::I64,
            Dialect::Wasm => (from, to) == (Scalar::F32, Scalar::I32),
            _ => false,
        }
    }

    /// Whether `mul_add` would be a call to the C library for each lane.
    pub fn lacks_fma(self) -> bool {
        matches!(self.arch, Arch::X86 | Arch::X86_64 | Arch::Arm | Arch::Wasm32)
            && !self.has(Feature::Fma)
    }

    /// Whether it has a `min` and a `max` of floats that skip NaN.
    pub fn has_float_extremes(self) -> bool {
        self.dialect() == Dialect::Aarch64
    }

    /// Whether its vector arithmetic on `f32`s takes subnormals for zero, as its scalar one does not.
    pub fn flushes_subnormals(self) -> bool {
        self.arch == Arch::Arm
    }

    /// If one byte of an aligned block of this size can be read, all of it can. AArch64 has none
    /// worth knowing: with memory tagging, a read faults 16 bytes past its object.
    pub fn page_bytes(self) -> Option<u64> {
        matches!(self.dialect(), Dialect::X86 | Dialect::Arm | Dialect::Wasm).then_some(4096)
    }
}
