//! The intermediate representation: SSA values in structured control flow.
//!
//! A [`Function`] is a tree. A [`Block`] is a list of [`Inst`]ructions that ends in a [`Jump`], and
//! the instructions that are *regions* (`if`, `scope`, `loop`, `for`) hold further blocks. A jump
//! names an enclosing region by its [`Label`], and either leaves it with its results or repeats it.
//! A function is the outermost region, so leaving it returns. A value is visible from its
//! definition to the end of its block, and gets out of a region only as a result.
//!
//! The IR has two stages, which share this data structure, its text form and its verifier:
//!
//! - **Scalar** IR says what one lane does. It knows no gang width or instruction set. Aggregates
//!   do not exist in it: they are lists of scalars, or bytes behind a pointer.
//! - **Vector** IR, which `transform::vectorise` makes for one target, says what the gang does.
//!   Types have lanes, masks are ordinary `bool` vectors, and every branch is a real one.
//!
//! No operation gives poison: integers wrap, shifts mask their count and casts saturate.

mod arithmetic;
mod builder;
mod copy;
mod evaluate;
mod named;
mod op;
mod parse;
mod print;
mod types;
mod verify;
mod walk;

pub use arithmetic::{Binary, Cast, Compare, Unary};
pub use builder::Builder;
pub use copy::Copier;
pub use evaluate::evaluate;
pub(crate) use named::named_enum;
pub use op::{
    Across, Atomic, Combine, Demand, Feature, Keep, Mode, Note, Op, Ordering, Schedule, Signs,
    Turns, Variability,
};
use oxc_index::{IndexVec, define_index_type};
pub use parse::parse;
pub use types::{FloatMode, Scalar, Type};
pub use verify::verify;

use crate::decision::Decision;
use crate::source::{SourceMap, Span};

define_index_type! { pub struct Value = u32; DISPLAY_FORMAT = "%{}"; DEBUG_FORMAT = "%{}"; }
define_index_type! { pub struct Label = u32; DISPLAY_FORMAT = "^{}"; DEBUG_FORMAT = "^{}"; }
define_index_type! { pub struct FuncId = u32; DISPLAY_FORMAT = "@{}"; DEBUG_FORMAT = "@{}"; }
define_index_type! { pub struct TableId = u32; DISPLAY_FORMAT = "#{}"; DEBUG_FORMAT = "#{}"; }
define_index_type! {
    /// A mutable variable with no address. `transform::build_ssa` replaces them all with values.
    pub struct Var = u32; DISPLAY_FORMAT = "${}"; DEBUG_FORMAT = "${}";
}
define_index_type! {
    /// Which lane a shuffle picks for each lane of its result.
    pub struct Pattern = u32; DISPLAY_FORMAT = "~{}"; DEBUG_FORMAT = "~{}";
}
define_index_type! {
    /// A place that panics or prints. The front end keeps its message.
    pub struct Site = u32; DISPLAY_FORMAT = "!{}"; DEBUG_FORMAT = "!{}";
}

/// One kernel, with all that it calls.
#[derive(Clone, Debug)]
pub struct Module {
    pub functions: IndexVec<FuncId, Function>,
    pub entry: FuncId,
    /// What the caller promises about each parameter of the entry function that is a pointer.
    pub borrows: Vec<(Value, Borrow)>,
    /// Vector IR has no use for them, and lists none.
    pub slices: Vec<SliceParam>,
    pub tables: IndexVec<TableId, Table>,
    /// The integer type that `usize` is.
    pub usize: Scalar,
    pub sources: SourceMap,
}

/// What is known of the memory behind a pointer parameter, and behind pointers loaded from there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Borrow {
    /// `&T`: nothing writes it during the call.
    Shared,
    /// `&mut T`: nothing else reaches it during the call.
    Unique,
    /// As `Unique`, where `T` is no slice, so that its fields can be accessed with no check.
    Sized,
    /// A raw pointer or an atomic, or anything that holds one: it may overlap any other that is `Raw`.
    Raw,
}

/// Two parameters of the entry function that are a slice.
#[derive(Clone, Copy, Debug)]
pub struct SliceParam {
    pub address: Value,
    pub length: Value,
    /// The bytes of an element.
    pub stride: u64,
}

/// Constant data.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    /// Little-endian, with no pointers.
    pub bytes: Vec<u8>,
    pub align: u32,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub span: Span,
    /// Leaving this label returns.
    pub label: Label,
    pub results: Vec<Type>,
    /// Whether it is a rare path of the library, which [`Op::ColdCall`] calls.
    pub is_cold: bool,
    /// Whether it is lane-aware, so that a lane may load what another stored after it.
    pub shares_memory: bool,
    /// The spans of the branches on which lanes tend to agree. The text form leaves this out.
    pub coherent: Vec<Span>,
    /// Its parameters are the function's.
    pub body: Block,
    pub names: Names,
}

/// The values, variables and labels of a function. They are kept apart from its body, so that a
/// pass can make new ones while it holds the body.
#[derive(Clone, Debug, Default)]
pub struct Names {
    pub values: IndexVec<Value, Type>,
    pub vars: IndexVec<Var, Type>,
    pub patterns: IndexVec<Pattern, Vec<u16>>,
    pub label_count: usize,
    /// What has been decided of its code so far, and where. The text form leaves this out.
    pub decisions: Vec<(Span, Decision)>,
}

impl Names {
    pub fn value(&mut self, ty: Type) -> Value {
        self.values.push(ty)
    }

    pub fn pattern(&mut self, lanes: Vec<u16>) -> Pattern {
        let known = self.patterns.position(|pattern| *pattern == lanes);
        known.unwrap_or_else(|| self.patterns.push(lanes))
    }

    pub fn label(&mut self) -> Label {
        self.label_count += 1;
        Label::new(self.label_count - 1)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub params: Vec<Value>,
    pub insts: Vec<Inst>,
    pub end: Jump,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Inst {
    pub op: Op,
    pub args: Vec<Value>,
    pub results: Vec<Value>,
    /// Empty unless this is a region.
    pub blocks: Vec<Block>,
    pub span: Span,
    /// What float arithmetic may do. Other operations ignore it.
    pub float: FloatMode,
}

/// How a block ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Jump {
    /// `None` where control cannot arrive: after a check that always fails, or a region that is
    /// never left.
    pub to: Option<Edge>,
    pub args: Vec<Value>,
    pub span: Span,
}

/// Where a jump goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Edge {
    /// To just after the region. The jump's arguments become its results.
    Leave(Label),
    /// To the loop's next iteration. The jump's arguments become the values that it carries.
    Repeat(Label),
}

impl Edge {
    pub fn label(self) -> Label {
        let (Edge::Leave(label) | Edge::Repeat(label)) = self;
        label
    }
}

impl Module {
    /// Whether it calls back into Rust, to print or to run tasks.
    pub fn needs_host(&self) -> bool {
        self.has(|op| op.is_launch() || matches!(op, Op::Print(_) | Op::Launch(_)))
    }

    /// The parameters of the entry whose memory is not written through any other.
    pub fn unaliased(&self) -> Vec<Value> {
        let borrowed = self.borrows.iter().filter(|(_, borrow)| *borrow != Borrow::Raw);
        borrowed.map(|&(param, _)| param).collect()
    }

    /// The parameters of the entry that point to memory which nothing writes.
    pub fn read_only(&self) -> Vec<Value> {
        self.borrows
            .iter()
            .filter(|(_, borrow)| *borrow == Borrow::Shared)
            .map(|&(param, _)| param)
            .collect()
    }

    /// Every span that it holds, as often as it does.
    pub fn spans(&self) -> Vec<Span> {
        let mut spans = vec![Span::KERNEL];
        for function in &self.functions {
            spans.push(function.span);
            function.body.walk_blocks(&mut |block| {
                spans.extend(block.insts.iter().map(|inst| inst.span).chain([block.end.span]))
            });
        }
        spans
    }

    /// Whether any function has an operation for which `test` holds.
    pub fn has(&self, test: impl Fn(Op) -> bool) -> bool {
        self.functions.iter().any(|function| function.body.any(&mut |inst| test(inst.op)))
    }
}
