//! The syntax tree in the cache, from which the library is read many times faster than it is parsed.

use crate::cache::{stored, stored_as_number};
use crate::diagnostic::Diagnostic;
use crate::front::ast::*;
use crate::front::primitive::Primitive;
use crate::ir::{FloatMode, Variability};
use crate::source::Span;

stored_as_number! {
    Span: |span| span.index() as u64, |number| Span::new(number as usize);
    FloatMode: |mode| mode as u64, |number| FloatMode::ALL[number as usize];
    Variability: |declared| declared as u64, |number| Variability::ALL[number as usize];
}

stored! {
    struct Unit { items, extras }
    struct Item { name, span, generics, kind, is_restricted, problems }
    struct Diagnostic { span, message, notes, help }
    enum ItemKind {
        Function(a), Adt(a), Const(a, b), Alias(a, b), Trait(a), Impl { of_trait, self_type, items },
        Unsupported,
    }
    struct Generics { params, bounds }
    struct GenericParam { name, default, const_type }
    struct Function { has_self, params, result, body, float, is_cold, tracks_caller, instances }
    struct Adt { is_enum, variants, repr, derives_debug }
    struct Repr { c, transparent, tag, align, packed }
    struct Variant { name, fields, restricted, is_tuple, discriminant }

    enum Primitive { Bool, Char, I8, I16, I32, I64, Isize, U8, U16, U32, U64, Usize, F32, F64 }
    enum Mutability { Shared, Mutable }
    struct Type { span, kind, declared }
    enum TypeKind {
        Path(a), Tuple(a), Array(a, b), Slice(a), Reference(a, b), Pointer(a, b), Str, Never, Infer,
        Opaque(a), Const(a), Unsupported,
    }
    struct Path { span, root, arguments, rest }
    enum Root { Primitive(a), Param(a), SelfType, Qualified(a, b), Own(a), Library(a), Import(a) }
    struct Segment { name, span, arguments }
    struct Arguments { types, bindings }

    struct Expr { span, kind }
    enum ExprKind {
        Literal(a), Local { local, mixed_hygiene }, Path(a), Tuple(a), Array(a), Repeat(a, b),
        Struct { path, fields, base }, Field(a, b), Index(a, b), Deref(a), Borrow(a, b), Unary(a, b),
        Binary(a, b, c), And(a, b), Or(a, b), Cast(a, b), Assign(a, b), AssignOp(a, b, c), Call(a, b),
        Method(a, b), Closure(a), Block(a, b), Labelled(a, b), If(a, b, c), Let(a, b), Match(a, b),
        Loop(a, b, c), For(a, b, c, d), Break(a, b), Continue(a), Return(a), DebugAssertions,
        Unsupported,
    }
    struct Label(a)
    enum Literal { Bool(a), Char(a), Int(a, b), Float(a, b), Str(a), Bytes(a) }
    enum UnaryOp { Neg, Not }
    enum BinaryOp { Add, Sub, Mul, Div, Rem, BitAnd, BitOr, BitXor, Shl, Shr, Eq, Ne, Lt, Le, Gt, Ge }
    struct Closure { is_move, params, result, body }
    struct Arm { pattern, guard, body }
    enum Stmt { Let(a), Expr(a) }
    struct Let { pattern, ty, value, otherwise, is_assignment }

    struct Pattern { span, kind }
    enum PatternKind {
        Wild, Bind { local, mutable, by_ref, inner }, Value(a), Range { low, high, inclusive },
        Reference(a), Tuple(a, b), Struct(a, b), Slice(a), Or(a),
    }
    struct Sequence { before, rest, after }
}

#[test]
fn the_library_reads_back_as_it_was_parsed() {
    let folder = tempfile::TempDir::new().unwrap();
    let cache = crate::cache::Cache::new(folder.path().into());
    let extras = super::extras::PARTS.map(|part| part.sources);
    for (at, sources) in extras.into_iter().chain([super::SOURCES]).enumerate() {
        let parsed = cache.get_or_make(&at.to_string(), || super::parse(sources));
        let read: super::Parsed = cache.get_or_make(&at.to_string(), || unreachable!());
        assert!(format!("{parsed:?}") == format!("{read:?}"));
    }
}
