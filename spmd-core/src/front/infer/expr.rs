//! Expressions: literals, aggregates and places.

use super::capture::Use;
use super::table::Sort;
use super::{Checker, Expect};
use crate::front::ast::{Expr, ExprKind, Literal, Mutability, Name, Path, Root, Type};
use crate::front::error::{Errors, Result};
use crate::front::primitive::Primitive;
use crate::front::types::{Head, Ty};
use crate::source::Span;

impl<'a> Checker<'_, 'a> {
    /// Checks an expression whose value is used.
    pub(super) fn expr(&mut self, expr: &'a Expr, expected: &Expect) -> Result<Ty> {
        let ty = self.place(expr, expected).map_err(|errors| match &expr.kind {
            // More likely than an unmarked function, this is a misspelled variable.
            ExprKind::Path(path) if is_lone_lower_case(path) => errors.into_doubts(),
            _ => errors,
        })?;
        if self.closure_depth > 0 && !self.solver.table.is_primitive(&ty) {
            self.note_use(expr, Use::Move);
        }
        Ok(ty)
    }

    /// Checks an expression that may be only borrowed or written.
    pub(super) fn place(&mut self, expr: &'a Expr, expected: &Expect) -> Result<Ty> {
        let ty = self.expr_kind(expr, expected)?;
        self.note_mention(expr);
        self.diverges |= self.shallow(&ty).head == Head::Never;
        self.record(expr.span, ty)
    }

    fn expr_kind(&mut self, expr: &'a Expr, expected: &Expect) -> Result<Ty> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Literal(literal) => Ok(self.literal(literal, span, expected)),
            ExprKind::Local { local, mixed_hygiene } => self.local(*local, *mixed_hygiene, span),
            ExprKind::Path(path) => self.value_path(path, span),
            ExprKind::Tuple(parts) => self.tuple(parts, expected),
            ExprKind::Array(elements) => self.array(elements, expected),
            ExprKind::Repeat(element, length) => self.repeat(element, length, expected),
            ExprKind::Struct { path, fields, base } => {
                self.record_expr(span, path, fields, base.as_deref(), expected)
            }
            ExprKind::Field(base, name) => self.field(base, name, span),
            ExprKind::Index(base, index) => self.index(base, index, span),
            ExprKind::Deref(pointer) => self.deref(pointer),
            ExprKind::Borrow(mutability, place) => self.borrow(*mutability, place, expected),
            ExprKind::Unary(operator, operand) => self.unary(*operator, operand, span, expected),
            ExprKind::Binary(operator, left, right) => {
                self.binary(*operator, left, right, span, false)
            }
            ExprKind::AssignOp(operator, left, right) => {
                self.binary(*operator, left, right, span, true)
            }
            ExprKind::And(left, right) | ExprKind::Or(left, right) => self.logical(left, right),
            ExprKind::Cast(value, ty) => self.cast(value, ty),
            ExprKind::Assign(place, value) => self.assign(place, value),
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, span, expected),
            ExprKind::Method(method, operands) => {
                self.method_call(method, operands, span, expected)
            }
            ExprKind::Closure(closure) => self.closure(closure, span, expected),
            ExprKind::DebugAssertions => Ok(Primitive::Bool.into()),
            ExprKind::Unsupported => Err(Errors::default()),
            _ => self.control(expr, expected),
        }
    }

    fn literal(&mut self, literal: &Literal, span: Span, expected: &Expect) -> Ty {
        let sort = match literal {
            Literal::Bool(_) => return Primitive::Bool.into(),
            Literal::Char(_) => return Primitive::Char.into(),
            Literal::Str(_) => return Ty::leaf(Head::Str),
            Literal::Bytes(bytes) => {
                return Ty::from(Primitive::U8)
                    .array(bytes.len() as u64)
                    .borrowed(Mutability::Shared);
            }
            Literal::Int(_, Some(suffix)) | Literal::Float(_, Some(suffix)) => {
                return (*suffix).into();
            }
            Literal::Int(..) => Sort::Int,
            Literal::Float(..) => Sort::Float,
        };
        let steered = match expected {
            Expect::Nothing => None,
            Expect::Type(ty) => self.shallow(ty).primitive(),
            Expect::Cast(ty) => {
                self.typed.cast_literals.push(span);
                self.shallow(ty)
                    .primitive()
                    .map(|target| if target == Primitive::Char { Primitive::U8 } else { target })
            }
        };
        steered
            .filter(|&primitive| sort.admits(primitive))
            .map_or_else(|| self.solver.table.fresh_of(sort), Ty::from)
    }

    /// The arguments of the expected type, if it has this head.
    fn expected_args(&self, expected: &Expect, head: Head) -> Vec<Ty> {
        let Expect::Type(ty) = expected else { return Vec::new() };
        Some(self.shallow(ty)).filter(|ty| ty.head == head).map_or_default(|ty| ty.args.clone())
    }

    fn tuple(&mut self, parts: &'a [Expr], expected: &Expect) -> Result<Ty> {
        let mut wanted = self.expected_args(expected, Head::Tuple).into_iter();
        let types = parts.iter().map(|part| match wanted.next() {
            Some(ty) => self.coerced(part, &ty).map(|()| ty),
            None => self.expr(part, &Expect::Nothing),
        });
        Ok(Ty::new(Head::Tuple, types.collect::<Result<_>>()?))
    }

    fn expected_element(&self, expected: &Expect) -> Expect {
        self.expected_args(expected, Head::Array)
            .into_iter()
            .next()
            .map_or(Expect::Nothing, Expect::Type)
    }

    fn array(&mut self, elements: &'a [Expr], expected: &Expect) -> Result<Ty> {
        if elements.is_empty() {
            return Ok(self.fresh().array(0));
        }
        let mut join = self.join(&self.expected_element(expected));
        elements.iter().try_for_each(|element| self.branch(&mut join, element))?;
        Ok(join.finish().array(elements.len() as u64))
    }

    fn repeat(&mut self, element: &'a Expr, length: &'a Type, expected: &Expect) -> Result<Ty> {
        let mut join = self.join(&self.expected_element(expected));
        self.branch(&mut join, element)?;
        Ok(Ty::new(Head::Array, vec![join.finish(), self.written_type(length)?]))
    }

    fn record_expr(
        &mut self,
        span: Span,
        path: &'a Path,
        fields: &'a [(Name, Expr)],
        base: Option<&'a Expr>,
        expected: &Expect,
    ) -> Result<Ty> {
        let (ty, variant) = self.variant_path(path, span)?;
        let formal = self.field_types(&ty, variant, span)?;
        let hints = self.argument_hints(&formal, &ty, expected);
        for (name, value) in fields {
            let position = self
                .session
                .field_position(&ty, variant, name)
                .ok_or_else(|| self.no_field(&ty, name, span))?;
            self.argument(value, &formal[position], &hints[position])?;
        }
        if let Some(base) = base {
            self.coerced(base, &ty)?;
            self.note_use(base, Use::Split);
        }
        Ok(ty)
    }

    pub(super) fn field_types(&mut self, ty: &Ty, variant: usize, span: Span) -> Result<Vec<Ty>> {
        Ok(self
            .session
            .fields(ty, variant)?
            .iter()
            .map(|field| self.solver.normalise(field, span))
            .collect())
    }

    fn borrow(&mut self, mutability: Mutability, place: &'a Expr, expected: &Expect) -> Result<Ty> {
        let pointee = self
            .expected_args(expected, Head::Reference(mutability))
            .pop()
            .map(|ty| self.shallow(&ty));
        let expected = match (pointee, &place.kind) {
            (Some(ty), ExprKind::Array(_) | ExprKind::Repeat(..))
                if matches!(ty.head, Head::Slice | Head::Array) =>
            {
                Expect::Type(Ty::new(Head::Array, vec![ty.args[0].clone(), self.fresh()]))
            }
            (
                Some(ty),
                ExprKind::Tuple(_)
                | ExprKind::Struct { .. }
                | ExprKind::Call(..)
                | ExprKind::Closure(_),
            ) => Expect::Type(ty),
            _ => Expect::Nothing,
        };
        let ty = self.place(place, &expected)?;
        self.note_use(place, Use::Borrow);
        Ok(ty.borrowed(mutability))
    }

    fn assign(&mut self, place: &'a Expr, value: &'a Expr) -> Result<Ty> {
        let ty = self.place(place, &Expect::Nothing)?;
        self.note_use(place, Use::Write);
        self.coerced(value, &ty)?;
        Ok(Ty::unit())
    }

    /// Whether the cast is one that Rust has is decided once the types are known.
    fn cast(&mut self, value: &'a Expr, written: &'a Type) -> Result<Ty> {
        let target = self.written_type(written)?;
        let found = self.expr(value, &Expect::Cast(target.clone()))?;
        let (found, target) = (self.settled(&found)?, self.shallow(&target));
        match (found.head, target.head) {
            (_, Head::Primitive(_) | Head::Var(_)) => {}
            (Head::Pointer(_) | Head::Reference(_), Head::Pointer(_)) => {
                _ = self.solver.table.unify(&found.args[0], &target.args[0])
            }
            (_, Head::Pointer(_)) => {}
            _ => self.coerce(value.span, &found, &target)?,
        }
        Ok(target)
    }
}

fn is_lone_lower_case(path: &Path) -> bool {
    matches!(&path.root, Root::Import(name) if !name.contains(|symbol: char| symbol == ':' || symbol.is_uppercase()))
}
