//! From typed trees to scalar IR.
//!
//! Each instance of one of the user's functions or closures becomes a function. The library's are
//! expanded where they are called, with the span of that call, so their panics point at it.
//!
//! A value is a list of IR values: the scalars of its [`Layout`], or for a type that stays in
//! memory, the address of a copy that nothing else uses.

mod call;
mod control;
mod entry;
mod expr;
mod function;
mod guard;
mod intrinsic;
mod iterate;
mod lanes;
mod memory;
mod message;
mod operator;
mod pattern;
mod place;
mod region;
mod statement;

use std::rc::Rc;

pub use entry::{Kernel, lower_constant, lower_kernel};
pub use message::{Channel, Message, Shown};
use oxc_index::IndexVec;
use place::Place;
use region::Join;
use rustc_hash::{FxHashMap, FxHashSet};

use super::ast::{self, Local};
use super::error::Errors;
use super::infer::Typed;
use super::layout::Layout;
use super::limits::MAX_KERNEL_SIZE;
use super::program::DefId;
use super::session::Session;
use super::types::{Head, Ty};
use crate::ir::{
    Builder, FloatMode, FuncId, Function, Inst, Jump, Label, Names, Scalar, Site, Table, TableId,
    Value, Variability,
};
use crate::source::Span;

/// Why the rest of a block is not lowered.
enum Stop {
    /// Control leaves, and this ends the block.
    Jump(Jump),
    Error(Errors),
}

impl From<Errors> for Stop {
    fn from(errors: Errors) -> Stop {
        Stop::Error(errors)
    }
}

type Flow<T> = Result<T, Stop>;

/// What one function of the IR is made from.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Instance {
    /// A function or closure, with its generic arguments.
    callee: Ty,
    float: FloatMode,
    /// Under `#[track_caller]`, the call that its panics point at.
    caller: Option<Span>,
}

/// What the functions of one module share.
#[derive(Default)]
struct Output {
    /// The entry function is the first, and has no instance.
    functions: IndexVec<FuncId, Option<Function>>,
    instances: FxHashMap<Instance, FuncId>,
    queue: Vec<(Instance, FuncId)>,
    tables: IndexVec<TableId, Table>,
    table_ids: FxHashMap<Rc<Table>, TableId>,
    messages: IndexVec<Site, Message>,
    /// The expressions so far, and the values of the functions that are finished.
    size: usize,
    /// Whether the module is that of a constant, which has no gang.
    is_constant: bool,
    errors: Option<Errors>,
}

/// One body on its way into a function.
struct Frame<'a> {
    owner: DefId,
    typed: Rc<Typed<'a>>,
    args: Vec<Ty>,
    places: FxHashMap<Local, Place>,
    /// In a closure, each place from outside it, as written and as held.
    captured: Vec<(&'a ast::Expr, Place)>,
    declared: FxHashMap<Local, Variability>,
    /// The variables that are declared without a value and without `mut`.
    assigned_once: FxHashSet<Local>,
    /// Whether the expression at hand is a statement's own. See [`statement`].
    in_statement: bool,
    /// Where `break` goes, and where `continue` does.
    breaks: FxHashMap<ast::Label, Join>,
    continues: FxHashMap<ast::Label, Label>,
    returns: Option<Join>,
    /// For the library's code, the user's call.
    call_site: Option<Span>,
}

impl<'a> Frame<'a> {
    /// The frame of a function, or that of the function that holds a closure.
    fn of(session: &Session<'a>, callee: &Ty) -> Result<Frame<'a>, Errors> {
        let (owner, args) = match callee.head {
            Head::Closure(owner, _) => (owner, &callee.args[2..]),
            Head::Item(id) => (id, &callee.args[..]),
            _ => return Err(Errors::doubt(Span::KERNEL, "expected a function")),
        };
        Ok(Frame::new(owner, session.check_item(owner, args)?, args))
    }

    fn new(owner: DefId, typed: Rc<Typed<'a>>, args: &[Ty]) -> Frame<'a> {
        Frame {
            owner,
            typed,
            args: args.to_vec(),
            places: FxHashMap::default(),
            captured: Vec::new(),
            declared: FxHashMap::default(),
            assigned_once: FxHashSet::default(),
            in_statement: false,
            breaks: FxHashMap::default(),
            continues: FxHashMap::default(),
            returns: None,
            call_site: None,
        }
    }
}

/// Builds one function.
struct Lowerer<'s, 'a> {
    session: &'s Session<'a>,
    output: &'s mut Output,
    b: Builder,
    frame: Frame<'a>,
    /// The mode of the user's code. The builder's is strict while it is in the library's.
    float: FloatMode,
    /// That of the [`Instance`].
    caller: Option<Span>,
    /// The temporaries of the statement, which will go ahead of it.
    temporaries: Vec<Inst>,
    /// What will go ahead of the whole function.
    prologue: Vec<Inst>,
    /// The values that are known to be constants.
    known: FxHashMap<Value, u64>,
    /// Whether this is the expression of a constant, where every temporary lives for ever.
    in_constant: bool,
    /// Whether the function's result could hold the address of something in `prologue`.
    returns_pointers: bool,
    /// How many bodies of the library are being expanded.
    depth: usize,
}

impl<'s, 'a> Lowerer<'s, 'a> {
    fn new(
        session: &'s Session<'a>,
        output: &'s mut Output,
        frame: Frame<'a>,
        float: FloatMode,
        span: Span,
    ) -> Self {
        let mut b = Builder::new(Names::default(), span);
        b.float = float;
        Lowerer {
            session,
            output,
            b,
            frame,
            float,
            caller: None,
            temporaries: Vec::new(),
            prologue: Vec::new(),
            known: FxHashMap::default(),
            in_constant: false,
            returns_pointers: false,
            depth: 0,
        }
    }

    /// Points what follows at `span`, or in the library's code at the user's call.
    fn at(&mut self, span: Span) {
        self.b.span = self.frame.call_site.unwrap_or(span);
    }

    /// Where a panic at this point is reported.
    fn panic_span(&self) -> Span {
        self.caller.unwrap_or(self.b.span)
    }

    /// A type of the body, for this instance.
    fn concrete(&self, ty: &Ty) -> Flow<Ty> {
        Ok(self.session.normalise(&ty.substitute(&self.frame.args), self.b.span)?)
    }

    /// The type of an expression or pattern.
    fn ty(&self, span: Span) -> Flow<Ty> {
        self.concrete(&self.frame.typed.types[&span])
    }

    fn target(&self, span: Span) -> Flow<Option<Ty>> {
        self.frame.typed.targets.get(&span).map(|target| self.concrete(target)).transpose()
    }

    fn layout(&self, ty: &Ty) -> Flow<Rc<Layout>> {
        Ok(self.session.layout(ty, self.b.span)?)
    }

    fn layout_at(&self, span: Span) -> Flow<Rc<Layout>> {
        self.layout(&self.ty(span)?)
    }

    fn usize(&self) -> Scalar {
        self.session.settings.usize
    }

    fn constant(&mut self, scalar: Scalar, bits: u64) -> Value {
        let value = self.b.constant(scalar, bits);
        self.known.insert(value, bits & scalar.ones());
        value
    }

    fn known(&self, value: Value) -> Option<u64> {
        self.known.get(&value).copied()
    }

    fn is_too_large(&self) -> bool {
        self.output.size + self.b.names.values.len() > MAX_KERNEL_SIZE
    }

    /// Counts one more expression against the limit.
    fn spend(&mut self) -> Result<(), Errors> {
        self.output.size += 1;
        if !self.is_too_large() {
            return Ok(());
        }
        let message = "this kernel is too large, with all the instances of its generic code";
        Err(Errors::refusal(Span::KERNEL, message, "split it into several kernels"))
    }

    fn refuse(&self, message: impl Into<String>, help: impl Into<String>) -> Stop {
        Errors::refusal(self.b.span, message, help).into()
    }

    /// For something that rustc rejects, and that inference left to it.
    fn invalid(&self, message: &str) -> Stop {
        Errors::doubt(self.b.span, message).into()
    }

    /// The value of something whose type has to be one scalar.
    fn single(&self, values: &[Value]) -> Flow<Value> {
        if let [value] = values {
            Ok(*value)
        } else {
            Err(self.invalid("expected a primitive type"))
        }
    }
}
