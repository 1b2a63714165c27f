//! The operations, and what each one means.

use super::named::named_enum;
use super::{Binary, Cast, Compare, FuncId, Label, Pattern, Scalar, Site, TableId, Unary, Var};

/// What an instruction does. Its arguments are given in brackets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// These bits, zero-extended, in every lane.
    Const(u64),
    /// A value that nothing depends on, such as a field of the variant that an enum does not hold.
    Arbitrary,
    /// `(x)`: the same value. It lets a pass redefine a result without finding its uses.
    Copy,
    /// `(x)`
    Unary(Unary),
    /// `(x, y)`, both of the result's type.
    Binary(Binary),
    /// `(x, y)`
    Compare(Compare),
    /// `(x)`, to the result's type.
    Cast(Cast),
    /// `(x, y, z)`: `x * y + z`, rounded once.
    MulAdd,
    /// Scalar IR only, `(x, y, z)`: `x * y + z`, rounded once if the target has [`Feature::Fma`].
    QuickMulAdd,
    /// Scalar IR only: whether the target has the feature.
    Has(Feature),
    /// `(x, y)`: the `i32` product of two `i8`s, or of two signed `i16`s. Lanes may pass parts of it
    /// to one another, so only the total over the gang is fixed.
    DotShare(Signs),
    /// `(a, b, c, d)`: `a * b + c * d`, of signed `i16`s and as an `i32`.
    MulPairs,
    /// `(x, y)`: the operation on each 16-bit half of two `i32`s. A divisor is a constant.
    InHalves(Binary),
    /// `(condition, if_true, if_false)`
    Select,

    /// The address of fresh memory, which lives to the end of this block and holds arbitrary bytes.
    ///
    /// What is stored as one type is only loaded as that type, or else the loaded value is
    /// arbitrary. So the variants of an enum may overlap, but bytes cannot be reinterpreted.
    Local {
        size: u64,
        align: u32,
        declared: Variability,
    },
    /// The address of constant data.
    Table(TableId),
    /// `(pointer, index)`: `index * stride` bytes further, wrapping. The index is a `usize`.
    Offset {
        stride: i64,
    },
    /// `(pointer)`, which need not be aligned.
    Load,
    /// `(pointer, value)`
    Store,
    /// `(pointer, value)`: a store by the gang as a whole, if any lane is active.
    StoreOnce,
    /// `(pointer, operands..)`: gives the value that was there.
    Atomic(Atomic, Ordering, Turns),
    /// `(pointer)`: says something of the accesses through it. It does nothing.
    Note(Note),
    /// `(pointer)`: the same pointer, to memory that only this task of a `launch` can reach.
    Own,
    /// `(pointer, value)`: combines the value into memory. No lane's update is lost.
    Update(Binary),
    Get(Var),
    /// `(value)`
    Set(Var),

    /// `(condition)`, with two blocks.
    If(Label),
    /// One block, which jumps can leave early.
    Scope(Label),
    /// A scope that bears on the gang. Nothing jumps out of one that is `Unmasked`.
    Within(Label, Mode),
    /// `(carried..)`, with one block whose parameters are the carried values.
    Loop(Label),
    /// `(counts.., carried..)`: a loop over a grid of `dims` dimensions, the last running fastest.
    ///
    /// The parameters of its block are a counter for each dimension, in `0..count` and of the
    /// count's type, and then the carried values. Those are also its results. It can be repeated
    /// but not left: `break` leaves a scope around it.
    For {
        label: Label,
        dims: u8,
        schedule: Schedule,
    },
    /// `(arguments..)`
    Call(FuncId),
    /// `(arguments..)`: a call in which a failed check only ends the callee. An extra, last result
    /// says whether none failed, in any lane. If one did, the other results are arbitrary.
    TryCall(FuncId),
    /// Scalar IR only, `(arguments..)`: a call to a rare path of the library. It has no effect and
    /// always returns, but is never inlined, nor made where the program does not ask for it.
    ColdCall(FuncId),

    /// `(ok, values..)`: unless `ok`, the kernel ends, and reports the site and the values.
    Check(Site),
    /// `(values..)`: hands the site and the values to the wrapper.
    Print(Site),
    /// `(ok)`: unless `ok` holds in every active lane, the lockstep `for` around it ends, with the
    /// values that it carried into this gang. Nothing before it in the iteration has an effect.
    Stop,
    /// `(value)`: a compile error unless the value is uniform.
    RequireUniform(Demand),
    /// `(number)`: the same number, for `Unmasked` code. Nothing that is known of it carries over.
    Reveal,
    /// `(value)`: the same value, of which each lane has its own copy.
    MakeVarying,
    /// The number of the lane, as any integer type.
    LaneIndex,
    /// The width of the gang, as any integer type.
    LaneCount,
    /// Scalar IR only: an operation on the active lanes of the gang.
    Across(Across),

    // Vector IR only. `Load` and `Store` of a vector are contiguous, with every lane on.
    /// `(scalar)`
    Splat,
    /// `(vector, lane)`. The lane is an `i32` below the width.
    Extract,
    /// `(vectors..)`: the pattern picks lanes, counting through all the vectors.
    Shuffle(Pattern),
    /// `(vector, lanes)`: each lane picks one, by an `i32` below the width.
    Permute,
    /// `(environment, count)`: calls the function with the environment and each index below the
    /// count, on any threads, and waits.
    Launch(FuncId),
    /// `(vector)`: its lanes combined, in an order that depends only on the width.
    Reduce(Binary),
    /// `(mask)`: an `i64` with bit `l` set if lane `l` is on.
    MaskBits,
    /// `(bits)`: the reverse of `MaskBits`. Bits past the width are ignored.
    MaskOf,
    /// `(pointer, mask)`. Lanes that are off touch no memory, and get arbitrary values.
    MaskedLoad,
    /// `(pointer)`: a `Load` of a vector that may reach past its object, but not past its page.
    Overread,
    /// `(pointer, vector, mask)`
    MaskedStore,
    /// `(pointer, vector)`: a `Store` that may go past the caches.
    StreamStore,
    /// `(pointer, vector, mask)`: stores the lanes that are on, with no gaps between them.
    PackedStore,
    /// `(pointer, indices)`: as a gather with all lanes on, of one neighbouring element for each result.
    LoadEach {
        scale: u8,
    },
    /// `(indices)`: the table's entry at each unsigned index, or an arbitrary one if there is none.
    /// Entries are of the indices' own type, which is `i8` or `i32`.
    Lookup(TableId),
    /// `(pointer, indices, mask, spare)`: each lane loads from `scale` bytes times its signed index
    /// on. Lanes that are off may load at the spare index.
    ///
    /// Where lanes point into different objects the indices are pointers, and `pointer` is an
    /// offset from null that is added to them.
    Gather {
        scale: u8,
    },
    /// `(pointer, indices, vector, mask)`. Where lanes collide, the highest wins.
    Scatter {
        scale: u8,
    },
}

/// An operation whose result depends on which lanes are active.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Across {
    /// `(x)`: the values of the active lanes combined, which is uniform.
    Reduce(Binary),
    /// `(x, condition)`: the `x` of the first active lane in which the condition holds.
    First,
    /// An `i64` with bit `l` set if lane `l` is active, which is uniform.
    Mask,
    /// `(x, lane)`: the `x` of any lane, taken modulo the width. It is uniform if the lane is.
    Pick,
    /// `(start, x, restarts)`: a running value that begins at the uniform `start`, into which each
    /// lane in turn combines its `x`, or which it replaces with `x` if it restarts. The results are
    /// the value that the lane finds, and the uniform one that the last lane leaves.
    Scan(Combine),
    /// `(start, end, later_start, later_end)`: whether the first span of some lane overlaps the
    /// second span of a later lane, which is uniform.
    Overlap,
}

named_enum! {
    /// What code for all targets picks its path by. An operation that needs one only runs behind a test of it.
    pub enum Feature {
        /// `MulAdd` is one instruction, and there is an `RsqrtEstimate` of a normal or infinite `f32`, to 11 bits.
        Fma = "fma",
        /// `Exponent`, `Mantissa` and `Scale`, and both estimates of any float, to 14 bits.
        FloatParts = "float_parts",
        /// The casts to and from `f16`.
        Halves = "halves",
        /// An access to lanes of any size costs no more under a mask.
        CheapMasks = "cheap_masks",
    }
}

named_enum! {
    /// How two factors are read.
    pub enum Signs {
        Signed = "signed",
        /// Only the second is signed.
        Mixed = "mixed",
        Unsigned = "unsigned",
    }
}

impl Signs {
    /// What widens each factor.
    pub fn extensions(self) -> [Cast; 2] {
        match self {
            Signs::Signed => [Cast::SignExtend; 2],
            Signs::Mixed => [Cast::ZeroExtend, Cast::SignExtend],
            Signs::Unsigned => [Cast::ZeroExtend; 2],
        }
    }
}

named_enum! {
    pub enum Mode {
        /// All lanes are on. Those that were off hold arbitrary numbers.
        Unmasked = "unmasked",
        /// A store of a uniform value to a uniform place is made once for the gang.
        Once = "once",
        /// As `Once`, but only if the code is lane-aware, and not for the parts that are `Apart`.
        Statement = "statement",
        /// Part of a statement that has statements of its own.
        Apart = "apart",
    }
}

named_enum! {
    /// Why a value has to be uniform.
    pub enum Demand {
        /// Its type says so.
        Declared = "declared",
        /// It is the lane that all lanes read.
        Lane = "lane",
        /// It is the slice in which lanes are packed.
        Packed = "packed",
        /// It is no number, and `unmasked` captures it.
        Capture = "capture",
    }
}

named_enum! {
    /// Who makes an atomic operation.
    pub enum Turns {
        /// Each active lane, one after another.
        Each = "each",
        /// The gang as a whole if the arguments are uniform, and else each lane.
        Once = "once",
    }
}

named_enum! {
    pub enum Note {
        /// Only the user's word keeps them in bounds.
        Unchecked = "unchecked",
        /// They store a value that would be invalid if it were made of parts of two.
        Whole = "whole",
        /// They come soon. Only this note reaches vector IR.
        Prefetch = "prefetch",
        /// Later iterations go on from them, in the same direction.
        Onward = "onward",
        /// What they store will not be read soon.
        Streaming = "streaming",
        /// Of a condition, and no pointer: lanes tend to agree on it.
        Coherent = "coherent",
        /// Of a condition too: the user's word that it is true.
        Promised = "promised",
        /// Likewise, once analyses may rely on that in the active lanes.
        Holds = "holds",
        /// Only for `report`, and of any value: the variable at its span holds it.
        Variable = "variable",
    }
}

named_enum! {
    /// All take one operand, except that `Load` takes none and `CompareExchange` the old and the new.
    pub enum Atomic {
        Load = "load", Swap = "swap", CompareExchange = "compare_exchange",
        /// This one has no result.
        Store = "store",
        Add = "add", Sub = "sub", And = "and", Nand = "nand", Or = "or", Xor = "xor",
        UMin = "umin", UMax = "umax", SMin = "smin", SMax = "smax",
    }
}

named_enum! {
    /// Rust's orderings between these two are all taken as the stronger.
    pub enum Ordering {
        Relaxed = "relaxed",
        Sequential = "sequential",
    }
}

/// How a new value changes a running one. Each way is associative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Combine {
    Op(Binary),
    /// A float replaces the running one if it compares with it like this.
    Keep(Keep),
    /// It does not.
    Ignore,
}

named_enum! {
    pub enum Keep {
        Less = "less", LessOrEqual = "less_or_equal",
        Greater = "greater", GreaterOrEqual = "greater_or_equal",
    }
}

impl Keep {
    pub fn seeks_least(self) -> bool {
        self <= Keep::LessOrEqual
    }

    /// Whether the earlier of two equal values stays.
    pub fn is_strict(self) -> bool {
        matches!(self, Keep::Less | Keep::Greater)
    }
}

impl Combine {
    /// The value that changes nothing.
    pub fn identity(self, scalar: Scalar) -> u64 {
        match self {
            Combine::Op(op) => op.identity(scalar).expect("the operation can reduce"),
            Combine::Keep(keep) if keep.seeks_least() => scalar.float_bits(f64::INFINITY),
            Combine::Keep(_) => scalar.float_bits(f64::NEG_INFINITY),
            Combine::Ignore => 0,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Combine::Op(op) => op.name(),
            Combine::Keep(keep) => keep.name(),
            Combine::Ignore => "ignore",
        }
    }

    pub fn from_name(name: &str) -> Option<Combine> {
        let named =
            Binary::from_name(name).map(Combine::Op).or(Keep::from_name(name).map(Combine::Keep));
        named.or((name == Combine::Ignore.name()).then_some(Combine::Ignore))
    }
}

named_enum! {
    /// What the user declared a variable to be.
    pub enum Variability {
        Inferred = "inferred",
        Uniform = "uniform",
        Varying = "varying",
        /// Not the user's word: the local has room for all lanes, whatever they store in it.
        Shared = "shared",
    }
}

named_enum! {
    /// How the iterations of a `for` run.
    pub enum Schedule {
        /// One after another.
        Serial = "serial",
        /// `foreach`: a gang at a time, to the effect of running in order.
        Gang = "gang",
        /// `foreach_tiled`: as `Gang`, with a wish that each gang take a compact tile.
        Tiled = "tiled",
        /// `foreach_independent`: as `Gang`, on the user's word that iterations share no memory.
        Independent = "independent",
        /// `launch`: as tasks on several threads, to the effect of running in order.
        Tasks = "tasks",
        /// As tasks, which carry nothing and share nothing that they write.
        Parallel = "parallel",
        /// As `Parallel`, but a failed check only ends its own task.
        Tentative = "tentative",
        /// A gang at a time, with no promise of order: each lane carries values of its own, and
        /// the lanes of a gang finish one instruction before any starts the next.
        Lockstep = "lockstep",
        /// As `Lockstep`, and a gang may start at iterations that have run already.
        Repeatable = "repeatable",
        /// As `Lockstep`, for just one gang with all its lanes on, whatever the count.
        Whole = "whole",
    }
}

impl Op {
    /// The label of a region.
    pub fn label(self) -> Option<Label> {
        match self {
            Op::If(label)
            | Op::Scope(label)
            | Op::Within(label, _)
            | Op::Loop(label)
            | Op::For { label, .. } => Some(label),
            _ => None,
        }
    }

    /// Whether it only computes a result from its arguments, and may run anywhere.
    pub fn is_pure(self) -> bool {
        match self {
            Op::Binary(op) => !op.divides(),
            Op::Const(_) | Op::Arbitrary | Op::Copy | Op::Table(_) | Op::Offset { .. } => true,
            Op::Unary(_) | Op::Compare(_) | Op::Cast(_) | Op::MulAdd | Op::Select => true,
            Op::QuickMulAdd | Op::Has(_) | Op::DotShare(_) | Op::MulPairs | Op::InHalves(_) => true,
            Op::LaneIndex
            | Op::LaneCount
            | Op::Permute
            | Op::Lookup(_)
            | Op::Splat
            | Op::Extract
            | Op::Shuffle(_)
            | Op::Reduce(_)
            | Op::MaskBits
            | Op::MaskOf => true,
            _ => false,
        }
    }

    /// As [`Self::is_pure`], or a division, which has to stay behind its check.
    pub fn only_computes(self) -> bool {
        self.is_pure() || matches!(self, Op::Binary(_))
    }

    /// Whether it may write memory.
    pub fn writes(self) -> bool {
        matches!(
            self,
            Op::Store
                | Op::StoreOnce
                | Op::Atomic(..)
                | Op::Launch(_)
                | Op::Update(_)
                | Op::MaskedStore
                | Op::StreamStore
                | Op::PackedStore
                | Op::Scatter { .. }
                | Op::Call(_)
                | Op::TryCall(_)
        )
    }

    /// Whether it has to run even if nothing uses its results. A `loop` does, as it may not end.
    pub fn has_effect(self) -> bool {
        self.writes()
            || matches!(
                self,
                Op::Set(_)
                    | Op::Loop(_)
                    | Op::Check(_)
                    | Op::Stop
                    | Op::Note(_)
                    | Op::Print(_)
                    | Op::RequireUniform(_)
            )
    }

    /// Whether it is a `for` that runs a gang at a time.
    pub fn is_foreach(self) -> bool {
        matches!(self, Op::For { schedule, .. } if schedule != Schedule::Serial)
            && !self.is_launch()
    }

    pub fn is_lockstep(self) -> bool {
        matches!(self, Op::For { schedule: Schedule::Lockstep | Schedule::Repeatable, .. })
    }

    pub fn is_launch(self) -> bool {
        matches!(
            self,
            Op::For { schedule: Schedule::Tasks | Schedule::Parallel | Schedule::Tentative, .. }
        )
    }

    /// Whether it shows that there is a gang, and so has no meaning for one iteration alone.
    pub fn is_lane_aware(self) -> bool {
        matches!(
            self,
            Op::LaneIndex
                | Op::LaneCount
                | Op::Across(_)
                | Op::Within(_, Mode::Unmasked | Mode::Once)
                | Op::StoreOnce
                | Op::Atomic(.., Turns::Once)
        )
    }

    pub fn is_loop(self) -> bool {
        matches!(self, Op::Loop(_) | Op::For { .. })
    }

    /// How many of a loop's arguments are counts, and of its block's parameters counters.
    pub fn dims(self) -> usize {
        if let Op::For { dims, .. } = self { dims.into() } else { 0 }
    }

    /// Whether the instruction's float mode bears on its result.
    pub fn obeys_float_mode(self) -> bool {
        matches!(self, Op::Binary(Binary::FAdd | Binary::FSub | Binary::FMul | Binary::FDiv))
    }
}
