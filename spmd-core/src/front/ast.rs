//! The syntax tree: plain data that can leave the macro's thread.
//!
//! Macros are expanded, and local variables, labels and generic parameters are resolved. Every
//! expression and pattern has a [`Span`] of its own, which also identifies it.

use std::sync::Arc;

use super::library::Extras;
use super::primitive::Primitive;
use crate::diagnostic::Diagnostic;
use crate::ir::{FloatMode, Variability};
use crate::source::Span;

pub type Name = Arc<str>;

/// A variable, known by the pattern that first binds it.
pub type Local = Span;

/// The items under one attribute.
#[derive(Debug, Default)]
pub struct Unit {
    pub items: Vec<Item>,
    /// The further parts of the library that its paths and method calls may need.
    pub extras: Extras,
}

#[derive(Debug)]
pub struct Item {
    /// Empty for an `impl`. An item from inside a function has a suffix that makes it unique.
    pub name: Name,
    pub span: Span,
    pub generics: Generics,
    pub kind: ItemKind,
    /// Whether it is a type or in an inherent `impl`, and not plainly `pub`.
    pub is_restricted: bool,
    /// What the language lacks. They are errors only once the item is used.
    pub problems: Vec<Diagnostic>,
}

#[derive(Debug)]
pub enum ItemKind {
    Function(Function),
    Adt(Adt),
    /// A `const` or `static`. In a trait it may have no value.
    Const(Type, Option<Expr>),
    /// A `type`. In a trait it has bounds and no value.
    Alias(Option<Type>, Vec<Path>),
    Trait(Vec<Item>),
    Impl {
        of_trait: Option<Path>,
        self_type: Type,
        items: Vec<Item>,
    },
    /// Something that has only a name, and problems.
    Unsupported,
}

/// Parameters are numbered after those of the enclosing item. A trait's first is `Self`.
#[derive(Debug, Default)]
pub struct Generics {
    pub params: Vec<GenericParam>,
    pub bounds: Vec<(Type, Path)>,
}

#[derive(Debug)]
pub struct GenericParam {
    pub name: Name,
    pub default: Option<Type>,
    /// The type of a const parameter.
    pub const_type: Option<Type>,
}

#[derive(Debug)]
pub struct Function {
    pub has_self: bool,
    pub params: Vec<(Pattern, Type)>,
    pub result: Type,
    /// A trait's method may have none, and an intrinsic of the library has none.
    pub body: Option<Expr>,
    /// The float mode of a kernel. A helper takes its caller's.
    pub float: Option<FloatMode>,
    /// Whether it is the library's and marked `#[cold]`, so that it is called and not expanded.
    pub is_cold: bool,
    pub tracks_caller: bool,
    /// The generic arguments of each instance of a kernel. One that is not generic has one.
    pub instances: Vec<Arguments>,
}

/// A struct, which has one variant, or an enum.
#[derive(Debug)]
pub struct Adt {
    pub is_enum: bool,
    pub variants: Vec<Variant>,
    pub repr: Repr,
    pub derives_debug: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Repr {
    pub c: bool,
    pub transparent: bool,
    pub tag: Option<Primitive>,
    pub align: Option<u64>,
    pub packed: Option<u64>,
}

#[derive(Debug)]
pub struct Variant {
    pub name: Name,
    /// The fields of a tuple variant are named by number.
    pub fields: Vec<(Name, Type)>,
    /// The fields that are not plainly `pub`.
    pub restricted: Vec<Name>,
    pub is_tuple: bool,
    pub discriminant: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mutability {
    Shared,
    Mutable,
}

#[derive(Debug)]
pub struct Type {
    pub span: Span,
    pub kind: TypeKind,
    /// Whether it was written inside `Uniform<..>` or `Varying<..>`.
    pub declared: Variability,
}

#[derive(Debug)]
pub enum TypeKind {
    Path(Box<Path>),
    Tuple(Vec<Type>),
    Array(Box<Type>, Box<Type>),
    Slice(Box<Type>),
    Reference(Mutability, Box<Type>),
    Pointer(Mutability, Box<Type>),
    Str,
    Never,
    Infer,
    /// `impl Trait` as a result.
    Opaque(Vec<Path>),
    /// An array's length or a const argument.
    Const(Box<Expr>),
    /// Stands for something that is among the item's problems.
    Unsupported,
}

/// `root::<arguments>::rest`
#[derive(Debug)]
pub struct Path {
    pub span: Span,
    pub root: Root,
    pub arguments: Arguments,
    pub rest: Vec<Segment>,
}

#[derive(Debug)]
pub enum Root {
    Primitive(Primitive),
    Param(u32),
    /// `Self` in an `impl` or a type.
    SelfType,
    /// `<T>` or `<T as Trait>`
    Qualified(Box<Type>, Option<Box<Path>>),
    /// An item of this unit.
    Own(Name),
    /// An item of the library, by a path such as `mem::swap`.
    Library(Name),
    /// An item from outside the unit, by its path as written.
    Import(Name),
}

#[derive(Debug)]
pub struct Segment {
    pub name: Name,
    pub span: Span,
    pub arguments: Arguments,
}

/// `Fn(A) -> R` is held as `Fn<(A,), Output = R>`.
#[derive(Debug, Default)]
pub struct Arguments {
    pub types: Vec<Type>,
    pub bindings: Vec<(Name, Type)>,
}

#[derive(Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Debug)]
pub enum ExprKind {
    Literal(Literal),
    /// `mixed_hygiene`: only the name ties this use to the variable, so it may mean a function.
    Local {
        local: Local,
        mixed_hygiene: bool,
    },
    Path(Box<Path>),
    Tuple(Vec<Expr>),
    Array(Vec<Expr>),
    Repeat(Box<Expr>, Box<Type>),
    Struct {
        path: Box<Path>,
        fields: Vec<(Name, Expr)>,
        base: Option<Box<Expr>>,
    },
    Field(Box<Expr>, Name),
    Index(Box<Expr>, Box<Expr>),
    Deref(Box<Expr>),
    Borrow(Mutability, Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    And(Box<Expr>, Box<Expr>),
    Or(Box<Expr>, Box<Expr>),
    Cast(Box<Expr>, Box<Type>),
    Assign(Box<Expr>, Box<Expr>),
    AssignOp(BinaryOp, Box<Expr>, Box<Expr>),
    Call(Box<Expr>, Vec<Expr>),
    /// The first argument is the receiver.
    Method(Box<Segment>, Vec<Expr>),
    Closure(Box<Closure>),
    Block(Vec<Stmt>, Option<Box<Expr>>),
    /// A block that `break` can leave.
    Labelled(Label, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Option<Box<Expr>>),
    /// Only in a condition.
    Let(Box<Pattern>, Box<Expr>),
    Match(Box<Expr>, Vec<Arm>),
    /// `loop`, or with a condition `while`.
    Loop(Label, Option<Box<Expr>>, Box<Expr>),
    For(Label, Box<Pattern>, Box<Expr>, Box<Expr>),
    Break(Label, Option<Box<Expr>>),
    Continue(Label),
    Return(Option<Box<Expr>>),
    /// `cfg!(debug_assertions)`
    DebugAssertions,
    /// Stands for something that is among the item's problems.
    Unsupported,
}

/// A loop or labelled block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(pub u32);

#[derive(Clone, Debug)]
pub enum Literal {
    Bool(bool),
    Char(char),
    Int(u64, Option<Primitive>),
    /// The digits are kept, since rounding to `f64` and then `f32` is not rounding to `f32`.
    Float(Name, Option<Primitive>),
    Str(Name),
    Bytes(Vec<u8>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Neg,
    Not,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum BinaryOp {
    Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr,
    Eq, Ne, Lt, Le, Gt, Ge,
}

#[derive(Debug)]
pub struct Closure {
    pub is_move: bool,
    pub params: Vec<(Pattern, Type)>,
    pub result: Type,
    pub body: Expr,
}

#[derive(Debug)]
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub body: Expr,
}

#[derive(Debug)]
pub enum Stmt {
    Let(Box<Let>),
    Expr(Expr),
}

#[derive(Debug)]
pub struct Let {
    pub pattern: Pattern,
    pub ty: Type,
    pub value: Option<Expr>,
    pub otherwise: Option<Expr>,
    /// Whether it starts the block that stands for a destructuring assignment.
    pub is_assignment: bool,
}

#[derive(Debug)]
pub struct Pattern {
    pub span: Span,
    pub kind: PatternKind,
}

#[derive(Debug)]
pub enum PatternKind {
    Wild,
    Bind {
        local: Local,
        mutable: bool,
        by_ref: Option<Mutability>,
        inner: Option<Box<Pattern>>,
    },
    /// A literal, a constant or a variant without fields.
    Value(Box<Expr>),
    Range {
        low: Option<Box<Expr>>,
        high: Option<Box<Expr>>,
        inclusive: bool,
    },
    Reference(Box<Pattern>),
    /// A tuple, or with a path a tuple struct or variant.
    Tuple(Option<Box<Path>>, Sequence),
    Struct(Box<Path>, Vec<(Name, Pattern)>),
    Slice(Sequence),
    Or(Vec<Pattern>),
}

/// `before.., rest @ .., after..`
#[derive(Debug, Default)]
pub struct Sequence {
    pub before: Vec<Pattern>,
    pub rest: Option<Box<Pattern>>,
    pub after: Vec<Pattern>,
}

impl BinaryOp {
    pub const ARITHMETIC: [BinaryOp; 10] = {
        use BinaryOp::*;
        [Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr]
    };

    pub fn compares(self) -> bool {
        !BinaryOp::ARITHMETIC.contains(&self)
    }

    pub fn shifts(self) -> bool {
        matches!(self, BinaryOp::Shl | BinaryOp::Shr)
    }

    /// The library's path to the method that overloads the operator, or its assigning form.
    pub fn method(self, assigns: bool) -> (String, String) {
        let name = format!("{self:?}");
        let method = name.to_lowercase();
        match self {
            BinaryOp::Eq | BinaryOp::Ne => ("cmp::PartialEq".to_owned(), method),
            _ if self.compares() => ("cmp::PartialOrd".to_owned(), method),
            _ if assigns => (format!("ops::{name}Assign"), format!("{method}_assign")),
            _ => (format!("ops::{name}"), method),
        }
    }
}

impl UnaryOp {
    /// The library's path to the method that overloads the operator.
    pub fn method(self) -> (&'static str, &'static str) {
        match self {
            UnaryOp::Neg => ("ops::Neg", "neg"),
            UnaryOp::Not => ("ops::Not", "not"),
        }
    }
}

impl Item {
    /// The items of a trait or an `impl`.
    pub fn members(&self) -> &[Item] {
        match &self.kind {
            ItemKind::Trait(items) | ItemKind::Impl { items, .. } => items,
            _ => &[],
        }
    }

    pub fn function(&self) -> Option<&Function> {
        if let ItemKind::Function(function) = &self.kind { Some(function) } else { None }
    }

    /// The name as the user wrote it.
    pub fn written_name(&self) -> &str {
        self.name.split('#').next().unwrap_or_default()
    }
}

impl Type {
    /// The types that are written inside this one, in the order of its arguments.
    pub fn parts(&self) -> &[Type] {
        match &self.kind {
            TypeKind::Tuple(parts) => parts,
            TypeKind::Path(path) => &path.arguments.types,
            TypeKind::Array(inner, _) | TypeKind::Slice(inner) | TypeKind::Reference(_, inner) => {
                std::slice::from_ref(inner)
            }
            _ => &[],
        }
    }
}

impl Expr {
    /// The operands of a chain of `&&`.
    pub fn conjuncts(&self) -> Vec<&Expr> {
        let ExprKind::And(left, right) = &self.kind else { return vec![self] };
        let mut all = left.conjuncts();
        all.extend(right.conjuncts());
        all
    }

    /// Whether a condition has a `let` among its conjuncts.
    pub fn has_let(&self) -> bool {
        match &self.kind {
            ExprKind::And(left, right) => left.has_let() || right.has_let(),
            kind => matches!(kind, ExprKind::Let(..)),
        }
    }

    /// Whether both name one variable, and then the same fields.
    pub fn is_same_place(&self, other: &Expr) -> bool {
        match (&self.kind, &other.kind) {
            (ExprKind::Local { local, .. }, ExprKind::Local { local: other, .. }) => local == other,
            (ExprKind::Field(base, name), ExprKind::Field(other_base, other_name)) => {
                name == other_name && base.is_same_place(other_base)
            }
            _ => false,
        }
    }

    /// Whether this is the same place as `whole`, or that with more fields.
    pub fn lies_in(&self, whole: &Expr) -> bool {
        self.is_same_place(whole)
            || matches!(&self.kind, ExprKind::Field(base, _) if base.lies_in(whole))
    }
}

impl Sequence {
    /// Adds the next pattern. rustc reports a second rest.
    pub fn push(&mut self, pattern: Pattern, is_rest: bool) {
        match &self.rest {
            None if is_rest => self.rest = Some(Box::new(pattern)),
            None => self.before.push(pattern),
            Some(_) => self.after.push(pattern),
        }
    }

    /// Each pattern but the rest, with its position among `length` things.
    pub fn positions(&self, length: usize) -> impl Iterator<Item = (usize, &Pattern)> {
        let after = length.saturating_sub(self.after.len())..;
        self.before.iter().enumerate().chain(after.zip(&self.after))
    }

    /// How many things the patterns other than the rest match.
    pub fn fixed(&self) -> usize {
        self.before.len() + self.after.len()
    }
}

impl Pattern {
    /// Whether `test` holds for this pattern or one inside it.
    pub fn any<'p>(&'p self, test: &mut impl FnMut(&'p Pattern) -> bool) -> bool {
        test(self)
            || match &self.kind {
                PatternKind::Wild | PatternKind::Value(_) | PatternKind::Range { .. } => false,
                PatternKind::Bind { inner, .. } => inner.iter().any(|inner| inner.any(test)),
                PatternKind::Reference(inner) => inner.any(test),
                PatternKind::Tuple(_, parts) | PatternKind::Slice(parts) => {
                    let all = parts.before.iter().chain(parts.rest.as_deref()).chain(&parts.after);
                    all.into_iter().any(|part| part.any(test))
                }
                PatternKind::Struct(_, fields) => fields.iter().any(|(_, field)| field.any(test)),
                PatternKind::Or(cases) => cases.iter().any(|case| case.any(test)),
            }
    }

    pub fn binds(&self) -> bool {
        self.any(&mut |part| matches!(part.kind, PatternKind::Bind { .. }))
    }

    /// The strongest `ref` binding inside.
    pub fn borrows(&self) -> Option<Mutability> {
        [Mutability::Mutable, Mutability::Shared].into_iter().find(|&mutability| {
            self.any(&mut |part| {
                matches!(part.kind, PatternKind::Bind { by_ref, .. } if by_ref == Some(mutability))
            })
        })
    }
}

impl Mutability {
    pub fn choose<T>(self, if_shared: T, if_mutable: T) -> T {
        if self == Mutability::Shared { if_shared } else { if_mutable }
    }
}
