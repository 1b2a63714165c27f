//! The optimisations, each of which `SPMD_DEBUG=no-NAME` turns off. None changes what is correct.

use crate::ir::named_enum;

named_enum! {
    pub enum Optimisation {
        /// One test ahead of a `foreach` takes the place of its bounds checks.
        HoistChecks = "hoist-checks",
        /// Very few iterations, or the last few, run one by one.
        ShortLoops = "short-loops",
        /// A gang takes a compact tile of a grid.
        Tiles = "tiles",
        /// Lanes that have finished an inner loop take new iterations.
        Refill = "refill",
        /// The fields of an element are loaded together.
        GroupLoads = "group-loads",
        /// A `min` or `max` with an argument that is no NaN is one instruction.
        Extremes = "extremes",
        /// What the last step of an inner loop loaded is not loaded again.
        CarryLoads = "carry-loads",
        /// A long loop asks for the memory that it is about to reach.
        Prefetch = "prefetch",
        /// An inner loop loads ahead what is the same in each of its steps.
        InnerInvariants = "inner-invariants",
        /// An element that is changed in steps is loaded once and stored once.
        HoldFields = "hold-fields",
        /// A store with gaps is a blend and a plain store, where the gaps are safe to write.
        Blends = "blends",
        /// A search goes straight to the lane that found something.
        Pinpoint = "pinpoint",
        /// The ranges of numbers decide comparisons.
        Ranges = "ranges",
        /// Integers are computed in the narrowest type that holds them.
        Narrow = "narrow",
        /// The channels of a pixel are loaded and stored as one word.
        MergeWords = "merge-words",
        /// Two channels of a pixel are computed at once.
        PairChannels = "pair-channels",
        /// Sums of narrow products use the instructions for them.
        DotProducts = "dot-products",
        /// A gang is several registers wide.
        InFlight = "in-flight",
        /// The last gang goes back over some iterations, and so needs no mask.
        Overlap = "overlap",
        /// Accesses a few elements apart are whole vectors and shuffles.
        Strides = "strides",
        /// An index that is clamped or wrapped is contiguous, away from its edge.
        Edges = "edges",
        /// A compaction packs in a register.
        Packing = "packing",
        /// Small tables are looked up in registers.
        Tables = "tables",
        /// Each lane loads its neighbouring elements at once.
        MergeGathers = "merge-gathers",
        /// A uniform divisor becomes a multiplier.
        Reciprocals = "reciprocals",
        /// Costly code is skipped when no lane is active.
        Skips = "skips",
    }
}

/// The optimisations that are on. By default that is all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Optimisations {
    /// A bit for each that is off.
    off: u32,
}

impl Optimisations {
    #[must_use]
    pub fn without(self, optimisation: Optimisation) -> Optimisations {
        Optimisations { off: self.off | 1 << optimisation as u32 }
    }

    pub fn has(self, optimisation: Optimisation) -> bool {
        self.without(optimisation) != self
    }
}
