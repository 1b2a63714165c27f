//! Patterns.

use super::{Adjustment, Checker, Expect, Variable};
use crate::front::ast::{
    Expr, ExprKind, Literal, Local, Mutability, Name, Path, Pattern, PatternKind, Sequence,
};
use crate::front::error::{Errors, Result};
use crate::front::types::{Head, Ty};
use crate::source::Span;

/// How a binding with no `ref` takes its value: `None` to copy it.
type Mode = Option<Mutability>;

impl<'a> Checker<'_, 'a> {
    pub(super) fn pattern(&mut self, pattern: &'a Pattern, ty: &Ty) -> Result<()> {
        self.part(pattern, ty, None)
    }

    fn part(&mut self, pattern: &'a Pattern, ty: &Ty, mode: Mode) -> Result<()> {
        let span = pattern.span;
        let (ty, mode) = match pattern.kind {
            PatternKind::Wild
            | PatternKind::Bind { .. }
            | PatternKind::Reference(_)
            | PatternKind::Or(_) => (ty.clone(), mode),
            _ => self.see_through_references(span, ty, mode)?,
        };
        self.record(span, ty.clone())?;
        match &pattern.kind {
            PatternKind::Wild => Ok(()),
            PatternKind::Bind { local, mutable, by_ref, inner } => {
                self.bind(*local, span, &ty, by_ref.or(mode.filter(|_| !mutable)))?;
                inner.iter().try_for_each(|inner| self.part(inner, &ty, mode))
            }
            PatternKind::Value(value) => self.pattern_value(value, &ty),
            PatternKind::Range { low, high, .. } => {
                low.iter().chain(high).try_for_each(|end| self.pattern_value(end, &ty))
            }
            PatternKind::Reference(inner) => self.reference_pattern(inner, &ty, span),
            PatternKind::Tuple(path, parts) => {
                self.tuple_pattern(path.as_deref(), parts, &ty, mode, span)
            }
            PatternKind::Struct(path, fields) => self.struct_pattern(path, fields, &ty, mode, span),
            PatternKind::Slice(parts) => self.slice_pattern(parts, &ty, mode, span),
            PatternKind::Or(cases) => cases.iter().try_for_each(|case| self.part(case, &ty, mode)),
        }
    }

    fn see_through_references(
        &mut self,
        span: Span,
        ty: &Ty,
        mut mode: Mode,
    ) -> Result<(Ty, Mode)> {
        let (mut ty, mut derefs) = (self.settled(ty)?, 0);
        while let Head::Reference(mutability) = ty.head {
            mode = Some(if mode == Some(Mutability::Shared) {
                Mutability::Shared
            } else {
                mutability
            });
            (ty, derefs) = (self.settled(&ty.args[0])?, derefs + 1);
        }
        if derefs > 0 {
            self.typed.adjustments.insert(span, Adjustment { derefs, ..Adjustment::default() });
        }
        Ok((ty, mode))
    }

    fn bind(&mut self, local: Local, span: Span, matched: &Ty, mode: Mode) -> Result<()> {
        let ty = mode.map_or_else(|| matched.clone(), |mutability| matched.borrowed(mutability));
        self.typed.by_reference.extend(mode.map(|mutability| (span, mutability)));
        let variable = Variable { ty: ty.clone(), addressed: false, depth: self.closure_depth };
        let first = self.typed.variables.entry(local).or_insert(variable).ty.clone();
        self.unify(&ty, &first, span)
    }

    fn pattern_value(&mut self, value: &'a Expr, ty: &Ty) -> Result<()> {
        if let ExprKind::Literal(Literal::Str(_)) = value.kind {
            return Err(Errors::refusal(
                value.span,
                "kernels cannot match strings",
                "match an enum, or a byte string such as `b\"ab\"`",
            ));
        }
        let found = self.expr(value, &Expect::Type(ty.clone()))?;
        self.unify(&found, ty, value.span)
    }

    fn reference_pattern(&mut self, inner: &'a Pattern, ty: &Ty, span: Span) -> Result<()> {
        let (ty, pointee) = (self.settled(ty)?, self.fresh());
        let mutability =
            if let Head::Reference(mutability) = ty.head { mutability } else { Mutability::Shared };
        self.unify(&pointee.borrowed(mutability), &ty, span)?;
        self.part(inner, &pointee, None)
    }

    fn tuple_pattern(
        &mut self,
        path: Option<&'a Path>,
        parts: &'a Sequence,
        ty: &Ty,
        mode: Mode,
        span: Span,
    ) -> Result<()> {
        let (own, variant) = match path {
            Some(path) => self.variant_path(path, span)?,
            None if ty.head == Head::Tuple => (ty.clone(), 0),
            None => (Ty::new(Head::Tuple, self.solver.table.fresh_list(parts.fixed())), 0),
        };
        self.unify(&own, ty, span)?;
        let fields = self.field_types(&own, variant, span)?;
        require_length(parts, fields.len() as u64, span)?;
        parts.positions(fields.len()).try_for_each(|(at, part)| self.part(part, &fields[at], mode))
    }

    fn struct_pattern(
        &mut self,
        path: &'a Path,
        fields: &'a [(Name, Pattern)],
        ty: &Ty,
        mode: Mode,
        span: Span,
    ) -> Result<()> {
        let (own, variant) = self.variant_path(path, span)?;
        self.unify(&own, ty, span)?;
        let types = self.field_types(&own, variant, span)?;
        fields.iter().try_for_each(|(name, field)| {
            let position = self
                .session
                .field_position(&own, variant, name)
                .ok_or_else(|| self.no_field(&own, name, span))?;
            self.part(field, &types[position], mode)
        })
    }

    fn slice_pattern(
        &mut self,
        parts: &'a Sequence,
        ty: &Ty,
        mode: Mode,
        span: Span,
    ) -> Result<()> {
        let fixed = parts.fixed() as u64;
        if ty.head != Head::Slice && parts.rest.is_none() {
            let array = self.fresh().array(fixed);
            self.unify(&array, ty, span)?;
        }
        let ty = self.solver.table.resolve(ty);
        let rest = match (ty.head, ty.length()) {
            (Head::Slice, _) => ty.clone(),
            (_, Some(length)) => {
                require_length(parts, length, span).map(|()| ty.args[0].array(length - fixed))?
            }
            _ => return Err(Errors::doubt(span, "expected a slice, or an array of known length")),
        };
        parts
            .before
            .iter()
            .chain(&parts.after)
            .try_for_each(|part| self.part(part, &ty.args[0], mode))?;
        parts.rest.iter().try_for_each(|part| self.part(part, &rest, mode))
    }
}

fn require_length(parts: &Sequence, length: u64, span: Span) -> Result<()> {
    let fixed = parts.fixed() as u64;
    if fixed == length || fixed < length && parts.rest.is_some() {
        return Ok(());
    }
    Err(Errors::doubt(span, format!("expected a pattern of {length} parts")))
}
