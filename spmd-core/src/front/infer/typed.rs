//! What inference concludes about one body.

use rustc_hash::FxHashMap;

use super::Claim;
use super::table::Table;
use crate::front::ast::{Closure, Expr, Local, Mutability, Name};
use crate::front::types::Ty;
use crate::source::Span;

/// Facts about expressions and patterns, by their spans.
pub struct Typed<'a> {
    pub result: Ty,
    /// An expression's type before its adjustment, and a pattern's after it.
    pub types: FxHashMap<Span, Ty>,
    /// The function, constant, const parameter or variant that something names or calls.
    pub targets: FxHashMap<Span, Ty>,
    pub adjustments: FxHashMap<Span, Adjustment>,
    pub variables: FxHashMap<Local, Variable>,
    /// The bindings that take a reference to what they match.
    pub by_reference: FxHashMap<Span, Mutability>,
    pub closures: FxHashMap<Span, ClosureInfo<'a>>,
    /// For each method call, the receivers that rustc must not find a method for.
    pub skipped_receivers: FxHashMap<Span, Vec<Receiver>>,
    /// Each indexing with a number of `*`s after which rustc must not find an `Index`.
    pub unindexed: Vec<(Span, usize)>,
    /// What rustc has to confirm of members, each with the name that it is for.
    pub claims: Vec<(Span, Claim)>,
    /// The literals whose type comes from the cast around them.
    pub cast_literals: Vec<Span>,
    /// The imports that we took for float constants or memory orderings, with their paths in the library.
    pub guesses: Vec<(Name, String)>,
    /// The imports that we took for variants, each with the path to its enum.
    pub variants: Vec<(Name, Name)>,
}

/// The implicit steps from an expression to the value that is used, in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Adjustment {
    pub derefs: usize,
    /// From an array to a slice.
    pub unsize: bool,
    pub borrow: Option<Mutability>,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub ty: Ty,
    /// Whether it needs an address.
    pub addressed: bool,
    /// How many closures enclose its declaration.
    pub depth: usize,
}

pub struct ClosureInfo<'a> {
    pub closure: &'a Closure,
    pub captures: Vec<Capture<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Capture<'a> {
    /// A variable, or a field of one with no pointer between.
    pub place: &'a Expr,
    /// Whether the closure writes or borrows the place itself. If not, a copy will do.
    pub addressed: bool,
    /// Whether the closure may move a value out of it.
    pub moved: bool,
    /// Whether the closure takes it apart, so that Rust may capture less of it.
    pub split: bool,
}

/// A step of method lookup: the receiver after some `*`, up to and including one kind of borrow.
#[derive(Clone, Copy, Debug)]
pub struct Receiver {
    pub derefs: usize,
    /// Whether it is an array, taken as a slice.
    pub unsize: bool,
    /// Which kind of reference it is after those, if any.
    pub reference: Option<Mutability>,
    pub borrow: Option<Mutability>,
    pub may_be_unsized: bool,
}

impl Typed<'_> {
    pub(super) fn new() -> Self {
        Typed {
            result: Ty::unit(),
            types: FxHashMap::default(),
            targets: FxHashMap::default(),
            adjustments: FxHashMap::default(),
            variables: FxHashMap::default(),
            by_reference: FxHashMap::default(),
            closures: FxHashMap::default(),
            skipped_receivers: FxHashMap::default(),
            unindexed: Vec::new(),
            claims: Vec::new(),
            cast_literals: Vec::new(),
            guesses: Vec::new(),
            variants: Vec::new(),
        }
    }

    pub fn adjustment(&self, span: Span) -> Adjustment {
        self.adjustments.get(&span).copied().unwrap_or_default()
    }

    /// Replaces every variable with its value, and gives the first place where one has none.
    pub(super) fn resolve(&mut self, table: &Table) -> Option<Span> {
        self.result = table.resolve(&self.result);
        let variables = self.variables.iter_mut().map(|(span, variable)| (span, &mut variable.ty));
        let unknown = self.types.iter_mut().chain(&mut self.targets).chain(variables).filter_map(
            |(span, ty)| {
                if ty.has_vars && !table.overflowed.get() {
                    *ty = table.resolve(ty);
                }
                ty.has_vars.then_some(*span)
            },
        );
        unknown.min().or(self.result.has_vars.then_some(Span::KERNEL))
    }
}
