//! What the front end and the passes decide, where the IR that they leave does not show it.
//!
//! Each function keeps a list, which no pass reads. `report` puts it into words.

use crate::analysis::dependence::carried::Role;
use crate::ir::{Combine, Scalar, Value, Var};
use crate::source::Span;

#[derive(Clone, Debug, PartialEq)]
pub enum Decision {
    /// Of one of the user's variables. It only means something in what the front end made.
    Variable(Home),
    /// Of a call, likewise: the library indexes there, or reads a table of its own.
    LibraryLooksUp,

    /// Of a grid: each gang takes a tile.
    Tiles,
    /// Of a `foreach` or a `launch`.
    Carries(Carried),
    /// Of a `foreach`: lanes find out whether they leave it before they do anything else.
    Searches,
    /// Of a `foreach`: a test ahead of it shows that its iterations are apart.
    TestsAhead,
    /// Of a `foreach`: it stays a plain loop, as its accesses cannot be told apart.
    StaysPlain,
    /// Of an access: each gang compares its addresses with those of the `other`.
    Compares { other: Span, may_skip: bool },

    /// Of a load or a store, in the gangs of a main loop or in none.
    Access(Access),
    /// Of a check, likewise.
    Check(Testing),
    /// Of an integer division with a divisor for each lane.
    DividesByLanes(Scalar),
    /// Of an operation for which lanes take turns.
    TakesTurns(Turn),
}

/// Where a variable is kept.
#[derive(Clone, Debug, PartialEq)]
pub enum Home {
    Values(Vec<Value>),
    Vars(Vec<Var>),
    Memory(Value),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Carried {
    pub role: Role,
    pub combine: Combine,
    pub scalar: Scalar,
    /// Where it gets its value for the next iteration.
    pub update: Span,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Access {
    pub stores: bool,
    pub element: Scalar,
    pub form: Form,
    pub is_masked: bool,
    /// Whether a gather or a scatter stands by, for the gangs that do not have this form.
    pub is_guarded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// No gang makes it.
    Scalar,
    /// All lanes have one address.
    Uniform,
    Contiguous,
    Reversed,
    /// With this many elements from one lane to the next.
    Strided(i64),
    /// With this many lanes on each element.
    Repeated(u16),
    /// A later store to the same elements does its work.
    Deferred,
    Packed {
        in_register: bool,
    },
    Lookup,
    Scattered(Scattering),
}

/// Why each lane goes to memory by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scattering {
    /// Lanes are this many bytes apart.
    Stride(i64),
    /// The index is worked out from the counter, but takes no constant step.
    Formula,
    Data,
    /// The index is into an array of the kernel's own.
    Local,
    /// The index is into a constant that does not fit in registers.
    Table,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Testing {
    /// No gang makes it.
    Scalar,
    /// One scalar test does for the gang.
    Gang,
    Lanes,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Turn {
    Update,
    Atomic,
    Print,
    Prefetch,
    /// A call of the C library's `fma`.
    Fma,
}
