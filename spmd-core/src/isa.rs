//! What the compiler needs to know of each instruction set.

use crate::ir::{Feature, Scalar};
use crate::options::{Optimisation, Optimisations, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Isa {
    pub target: Target,
    pub optimisations: Optimisations,
    pub vector_bits: u32,
    pub registers: usize,
    /// Whether masks have registers of their own. If not, they are vectors of all-ones and zeros.
    pub has_mask_registers: bool,
    /// Whether it has instructions for `floor` and its kin.
    pub rounds: bool,
    /// Whether it converts between floats and 64-bit lanes.
    pub converts_wide: bool,
    /// Whether it has a shuffle of bytes by any pattern.
    pub shuffles_bytes: bool,
    /// Whether it rotates each lane by its own count.
    pub rotates: bool,
    /// How many registers of a constant table it can search faster than it gathers.
    pub table_registers: u32,
    /// Whether its gathers beat a load for each lane. They do not on AMD's CPUs with AVX2.
    has_fast_gathers: bool,
    /// The narrowest elements that it loads and stores under a mask, if any.
    masked_access_bits: Option<u32>,
    /// The narrowest elements that it packs within a register, if any.
    packing_bits: Option<u32>,
}

impl Isa {
    /// `None` for `generic-1`, which is rustc's to compile.
    pub fn of(target: Target) -> Option<Isa> {
        let sse2 = Isa {
            target,
            vector_bits: 128,
            registers: 16,
            optimisations: Optimisations::default(),
            has_mask_registers: false,
            rounds: false,
            shuffles_bytes: false,
            rotates: false,
            table_registers: 0,
            has_fast_gathers: false,
            converts_wide: false,
            masked_access_bits: None,
            packing_bits: None,
        };
        let sse4 = Isa { rounds: true, shuffles_bytes: true, ..sse2 };
        let avx2 = Isa {
            vector_bits: 256,
            table_registers: 8,
            masked_access_bits: Some(32),
            packing_bits: Some(32),
            ..sse4
        };
        let skx = Isa {
            vector_bits: 512,
            registers: 32,
            has_mask_registers: true,
            rotates: true,
            has_fast_gathers: true,
            converts_wide: true,
            masked_access_bits: Some(8),
            ..avx2
        };
        match target {
            Target::Sse2 => Some(sse2),
            Target::Sse4 => Some(sse4),
            Target::Avx2 => Some(avx2),
            Target::Avx512Skx => Some(skx),
            Target::Avx512Icl => Some(Isa { packing_bits: Some(8), ..skx }),
            _ => None,
        }
    }

    /// What every CPU of the architecture has, for a gang that may not shrink to one lane.
    pub fn baseline() -> Isa {
        let least = Isa::of(Target::Sse2).expect("it is a vector target");
        Isa { target: Target::Generic1, ..least }
    }

    #[must_use]
    pub fn with(self, optimisations: Optimisations) -> Isa {
        Isa { optimisations, ..self }
    }

    pub fn uses(self, optimisation: Optimisation) -> bool {
        self.optimisations.has(optimisation)
    }

    pub fn scatters(self, element: Scalar) -> bool {
        self.has_mask_registers && element.bits() >= 32
    }

    pub fn has(self, feature: Feature) -> bool {
        let needed = match feature {
            Feature::Fma => "fma",
            Feature::FloatParts => "avx512vl",
            Feature::Halves => "f16c",
        };
        self.features().any(|name| name == needed)
    }

    pub fn masks_accesses_to(self, element: Scalar) -> bool {
        self.masked_access_bits.is_some_and(|bits| element.bits() >= bits)
    }

    pub fn gathers(self, element: Scalar) -> bool {
        self.has_fast_gathers && element.bits() >= 32
    }

    pub fn packs(self, element: Scalar, lanes: u16) -> bool {
        let bits = element.bits() * u32::from(lanes);
        (128..=self.vector_bits).contains(&bits)
            && self.packing_bits.is_some_and(|bits| element.bits() >= bits)
            && element != Scalar::Ptr
            && self.uses(Optimisation::Packing)
    }

    /// The CPU features that its code may use, which are those that dispatch tests for.
    pub fn features(self) -> impl Iterator<Item = &'static str> {
        let included = Target::ALL.iter().filter(move |&&other| other <= self.target);
        included.flat_map(|target| target.added_features()).copied()
    }
}
