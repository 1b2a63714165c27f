//! Patterns: first whether one matches, and then apart from that, what it binds.

use super::place::{Place, Storage};
use super::{Flow, Lowerer};
use crate::front::ast::{
    BinaryOp, Expr, Local, Mutability, Pattern, PatternKind, Sequence, Type, TypeKind,
};
use crate::front::layout::{Kind, Layout};
use crate::front::primitive::Primitive;
use crate::front::types::{Head, Ty};
use crate::ir::{Binary, Scalar, Value, Variability};

impl<'a> Lowerer<'_, 'a> {
    /// The type that a pattern is matched against, with the references that it sees through.
    pub(super) fn matched_type(&self, pattern: &Pattern) -> Flow<Ty> {
        let derefs = self.frame.typed.adjustment(pattern.span).derefs;
        Ok((0..derefs).fold(self.ty(pattern.span)?, |ty, _| ty.borrowed(Mutability::Shared)))
    }

    fn matched_place(&mut self, pattern: &Pattern, place: &Place) -> Flow<Place> {
        self.at(pattern.span);
        (0..self.frame.typed.adjustment(pattern.span).derefs)
            .try_fold(place.clone(), |place, _| self.deref(&place))
    }

    /// The patterns inside one, each with its place. A slice has to be long enough for them.
    fn parts(&mut self, pattern: &'a Pattern, place: &Place) -> Flow<Vec<(&'a Pattern, Place)>> {
        let variant = self.variant_at(pattern.span);
        match &pattern.kind {
            PatternKind::Bind { inner: Some(inner), .. } => Ok(vec![(inner, place.clone())]),
            PatternKind::Reference(inner) => Ok(vec![(inner, self.deref(place)?)]),
            PatternKind::Tuple(_, parts) => {
                let count = self.layout(&place.ty)?.fields(variant).len();
                parts
                    .positions(count)
                    .map(|(position, part)| Ok((part, self.field(place, variant, position)?)))
                    .collect()
            }
            PatternKind::Struct(_, fields) => fields
                .iter()
                .map(|(name, part)| {
                    let position = self
                        .session
                        .field_position(&place.ty, variant, name)
                        .ok_or_else(|| self.invalid("no such field"))?;
                    Ok((part, self.field(place, variant, position)?))
                })
                .collect(),
            PatternKind::Slice(parts) => self.elements(parts, place),
            _ => Ok(Vec::new()),
        }
    }

    fn elements(&mut self, parts: &'a Sequence, place: &Place) -> Flow<Vec<(&'a Pattern, Place)>> {
        let (element, before) = (self.layout(&place.ty.args[0])?, parts.before.len() as u64);
        let nth = |this: &mut Self, place: &Place, index: u64| {
            this.project(place, &Layout::element(&element, index))
        };
        let mut found: Vec<_> = parts
            .before
            .iter()
            .zip(0..)
            .map(|(part, index)| (part, nth(self, place, index)))
            .collect();
        let Some(rest) = parts.rest.as_deref() else { return Ok(found) };
        let (middle, tail, skipped) = if let Storage::Slice(address, length) = place.storage {
            let (fixed, start) = (
                self.constant(self.usize(), parts.fixed() as u64),
                self.offset_by(address, before * element.size),
            );
            let count = self.b.binary(Binary::Sub, length, fixed);
            let tail = Storage::Memory(self.element_at(start, count, &element));
            (
                Place { storage: Storage::Slice(start, count), ..place.clone() },
                Place { storage: tail, ..place.clone() },
                0,
            )
        } else {
            let count = place.ty.length().unwrap_or_default() - parts.fixed() as u64;
            let layout = self.layout(&element.ty.array(count))?;
            (
                self.project(
                    place,
                    &crate::front::layout::Field { layout, ..Layout::element(&element, before) },
                ),
                place.clone(),
                before + count,
            )
        };
        found.push((rest, middle));
        found.extend(
            parts.after.iter().zip(skipped..).map(|(part, index)| (part, nth(self, &tail, index))),
        );
        Ok(found)
    }

    pub(super) fn test(&mut self, pattern: &'a Pattern, place: &Place) -> Flow<Value> {
        if !self.can_fail(pattern) {
            return Ok(self.constant(Scalar::Bool, 1));
        }
        let place = self.matched_place(pattern, place)?;
        let outer = match (&pattern.kind, &place.storage) {
            (PatternKind::Value(value), _) => return self.test_value(value, &place),
            (PatternKind::Range { low, high, inclusive }, _) => {
                let ends = [
                    (low, BinaryOp::Ge),
                    (high, if *inclusive { BinaryOp::Le } else { BinaryOp::Lt }),
                ];
                let tests = ends.iter().filter_map(|(end, operator)| {
                    Some(self.test_end(end.as_deref()?, *operator, &place))
                });
                return tests.collect::<Flow<_>>().map(|tests| self.combine(Binary::And, tests));
            }
            (PatternKind::Or(cases), _) => {
                return cases
                    .iter()
                    .map(|case| self.test(case, &place))
                    .collect::<Flow<_>>()
                    .map(|tests| self.combine(Binary::Or, tests));
            }
            (PatternKind::Slice(parts), &Storage::Slice(_, length)) => {
                let fixed = self.constant(self.usize(), parts.fixed() as u64);
                self.compare(
                    if parts.rest.is_some() { BinaryOp::Ge } else { BinaryOp::Eq },
                    Primitive::Usize,
                    length,
                    fixed,
                )
            }
            (PatternKind::Tuple(..) | PatternKind::Struct(..), _) => {
                self.is_variant(&place, self.variant_at(pattern.span))?
            }
            _ => self.constant(Scalar::Bool, 1),
        };
        self.test_parts(pattern, &place, outer)
    }

    /// Adds the tests of a pattern's parts to the `outer` one.
    fn test_parts(&mut self, pattern: &'a Pattern, place: &Place, outer: Value) -> Flow<Value> {
        if !pattern.any(&mut |part| part.span != pattern.span && self.fails_itself(part)) {
            return Ok(outer);
        }
        let inner = |this: &mut Self| {
            let tests = this
                .parts(pattern, place)?
                .into_iter()
                .map(|(part, place)| this.test(part, &place));
            tests.collect::<Flow<_>>().map(|tests| this.combine(Binary::And, tests))
        };
        // Elements past a slice's end, and pointers of another variant, must not be followed.
        if place.ty.head == Head::Slice || self.layout(&place.ty)?.has_pointers {
            return self.and_then(outer, inner);
        }
        let inner = inner(self)?;
        Ok(self.combine(Binary::And, vec![outer, inner]))
    }

    fn can_fail(&self, pattern: &Pattern) -> bool {
        pattern.any(&mut |part| self.fails_itself(part))
    }

    fn fails_itself(&self, pattern: &Pattern) -> bool {
        // The `..` of a tuple has no type.
        let Some(ty) = self.frame.typed.types.get(&pattern.span) else { return false };
        match (&pattern.kind, ty.head) {
            (PatternKind::Value(_) | PatternKind::Range { .. }, _)
            | (PatternKind::Slice(_), Head::Slice) => true,
            (PatternKind::Tuple(..) | PatternKind::Struct(..), Head::Adt(id)) => {
                self.session.program.adt(id).is_enum
            }
            _ => false,
        }
    }

    /// `And` or `Or` of any number of tests.
    fn combine(&mut self, op: Binary, mut tests: Vec<Value>) -> Value {
        let neutral = u64::from(op == Binary::And);
        tests.retain(|&test| self.known(test) != Some(neutral));
        tests
            .into_iter()
            .reduce(|x, y| self.b.binary(op, x, y))
            .unwrap_or_else(|| self.constant(Scalar::Bool, neutral))
    }

    pub(super) fn tag(&mut self, place: &Place) -> Flow<Option<Value>> {
        let layout = self.layout(&place.ty)?;
        let Kind::Enum { tag, .. } = &layout.kind else { return Ok(None) };
        Ok(Some(match (layout.hidden_tag, &place.storage) {
            (Some(hidden), Storage::Memory(address)) => self.load_hidden_tag(hidden, *address),
            (Some(hidden), Storage::Constant(constant, at)) => {
                let bits = self.constant_scalar(constant, hidden.scalar(), at + hidden.offset);
                self.reveal(hidden, bits)
            }
            _ => {
                let tag = self.project(place, tag);
                self.read(&tag)?[0]
            }
        }))
    }

    pub(super) fn is_variant(&mut self, place: &Place, variant: usize) -> Flow<Value> {
        let layout = self.layout(&place.ty)?;
        let (Some(tag), Kind::Enum { variants, .. }) = (self.tag(place)?, &layout.kind) else {
            return Ok(self.constant(Scalar::Bool, 1));
        };
        let discriminant = self.constant(self.b.ty(tag).scalar, variants[variant].discriminant);
        Ok(self.compare(BinaryOp::Eq, Primitive::U64, tag, discriminant))
    }

    fn test_end(&mut self, end: &'a Expr, operator: BinaryOp, place: &Place) -> Flow<Value> {
        let ty = place.ty.primitive().ok_or_else(|| self.invalid("expected a number"))?;
        let (value, end) = (self.read(place)?[0], self.scalar(end)?);
        Ok(self.compare(operator, ty, value, end))
    }

    fn test_value(&mut self, value: &'a Expr, place: &Place) -> Flow<Value> {
        if let Some(Head::Variant(_, variant)) = self.target(value.span)?.map(|target| target.head)
        {
            return self.is_variant(place, variant);
        }
        if place.ty.primitive().is_some() {
            return self.test_end(value, BinaryOp::Eq, place);
        }
        // rustc allows only constants whose `PartialEq` is derived.
        let constant = self.place(value, Mutability::Shared)?;
        let equal = Head::Item(self.session.program.known_member("PartialEq", "eq"));
        let arguments = vec![self.address(place)?, self.address(&constant)?];
        Ok(self.call(&Ty::new(equal, vec![place.ty.clone(); 2]), arguments)?[0])
    }

    /// Binds a pattern to a value that nothing else has.
    pub(super) fn bind_value(&mut self, pattern: &'a Pattern, values: Vec<Value>) -> Flow<()> {
        self.at(pattern.span);
        let layout = self.layout(&self.matched_type(pattern)?)?;
        match pattern.kind {
            PatternKind::Bind { local, mutable, by_ref: None, inner: None } => {
                self.define(local, mutable, &layout, values)
            }
            _ => self.bind(pattern, &Place::of_value(&layout, values)),
        }
    }

    /// Binds the variables of a pattern that matches.
    pub(super) fn bind(&mut self, pattern: &'a Pattern, place: &Place) -> Flow<()> {
        self.bind_to(pattern, place, false)
    }

    /// With `declared`, the variables exist already.
    fn bind_to(&mut self, pattern: &'a Pattern, place: &Place, declared: bool) -> Flow<()> {
        if !pattern.binds() {
            return Ok(());
        }
        let place = self.matched_place(pattern, place)?;
        match &pattern.kind {
            PatternKind::Bind { local, mutable, .. } => {
                let values = match self.frame.typed.by_reference.get(&pattern.span) {
                    Some(&mutability) => self.borrow(&place, mutability)?,
                    None => self.read(&place)?,
                };
                if declared {
                    self.write(&self.variable(*local)?, &values)?;
                } else {
                    self.define(*local, *mutable, &*self.variable_layout(*local)?, values)?;
                }
            }
            PatternKind::Or(cases) => {
                if !declared {
                    self.declare_all(&cases[0])?;
                }
                return self.bind_first_match(cases, &place).map(drop);
            }
            _ => {}
        }
        self.parts(pattern, &place)?
            .into_iter()
            .try_for_each(|(part, place)| self.bind_to(part, &place, declared))
    }

    fn bind_first_match(&mut self, cases: &'a [Pattern], place: &Place) -> Flow<Vec<Value>> {
        let take = |this: &mut Self| this.bind_to(&cases[0], place, true).map(|()| Vec::new());
        if cases.len() == 1 {
            return take(self);
        }
        let matches = self.test(&cases[0], place)?;
        self.fork(matches, self.layout(&Ty::unit())?, take, |this| {
            this.bind_first_match(&cases[1..], place)
        })
    }

    fn variable_layout(&self, local: Local) -> Flow<std::rc::Rc<Layout>> {
        self.layout(&self.concrete(&self.frame.typed.variables[&local].ty)?)
    }

    /// Makes the variables of a pattern, to be given values later.
    pub(super) fn declare_all(&mut self, pattern: &Pattern) -> Flow<()> {
        pattern.any(&mut |part| {
            if let PatternKind::Bind { local, mutable: false, .. } = part.kind {
                self.frame.assigned_once.insert(local);
            }
            false
        });
        for local in locals(pattern) {
            self.at(local);
            let layout = self.variable_layout(local)?;
            let place = self.declare(local, &layout);
            // Otherwise it would seem to carry a value from one iteration of a loop to the next.
            if let Storage::Vars(_) = place.storage {
                let nothing = self.arbitrary(&layout);
                self.write(&place, &nothing)?;
            }
        }
        Ok(())
    }

    /// Notes which variables of a pattern are declared `Uniform` or `Varying`.
    pub(super) fn note_declarations(&mut self, pattern: &Pattern, ty: &Type) {
        match (&pattern.kind, &ty.kind, ty.declared) {
            (PatternKind::Tuple(None, parts), TypeKind::Tuple(types), Variability::Inferred) => {
                parts
                    .positions(types.len())
                    .filter_map(|(at, part)| Some((part, types.get(at)?)))
                    .for_each(|(part, ty)| self.note_declarations(part, ty));
            }
            (_, TypeKind::Array(element, _), Variability::Inferred) => {
                self.note_declarations(pattern, element)
            }
            (_, _, Variability::Inferred) => {}
            (_, _, declared) => self
                .frame
                .declared
                .extend(locals(pattern).into_iter().map(|local| (local, declared))),
        }
    }
}

fn locals(pattern: &Pattern) -> Vec<Local> {
    let mut locals = Vec::new();
    pattern.any(&mut |part| {
        if let PatternKind::Bind { local, .. } = part.kind {
            locals.push(local);
        }
        false
    });
    locals
}
