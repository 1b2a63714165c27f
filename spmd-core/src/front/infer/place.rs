//! Fields, indexing and `*`, with the implicit `*`s that they look through.

use super::capture::Use;
use super::{Adjustment, Checker, Claim, Expect};
use crate::front::ast::{Expr, ExprKind};
use crate::front::error::{Errors, Result};
use crate::front::limits::MAX_DEPENDENCY_DEPTH;
use crate::front::primitive::Primitive;
use crate::front::program::DefId;
use crate::front::types::{Goal, Head, Ty};
use crate::source::Span;

const UNSEEN_DEREF: &str =
    "if it is reached by `Deref`, put that `impl` in the `#[spmd::module]` of its type";

impl<'a> Checker<'_, 'a> {
    /// What a type is implicitly dereferenced to.
    pub(super) fn autoderef(&mut self, ty: &Ty, span: Span) -> Option<Ty> {
        if let Some(pointee) = self.session.pointee(ty) {
            return (!matches!(ty.head, Head::Pointer(_))).then_some(pointee);
        }
        let target = Head::Assoc(self.session.program.known_member("Deref", "Target"));
        self.may_implement("Deref", ty, span)
            .then(|| self.solver.normalise(&Ty::new(target, vec![ty.clone()]), span))
    }

    /// A type, and then all that it is implicitly dereferenced to.
    pub(super) fn autoderefs(&mut self, ty: &Ty, span: Span) -> Result<Vec<Ty>> {
        let mut types = vec![self.known(ty, span)?];
        while types.len() < MAX_DEPENDENCY_DEPTH
            && let Some(inner) = self.autoderef(&types[types.len() - 1], span)
        {
            types.push(self.known(&inner, span)?);
        }
        Ok(types)
    }

    /// Whether a type has one of the library's traits, with any arguments.
    fn may_implement(&mut self, of_trait: &str, ty: &Ty, span: Span) -> bool {
        let program = &self.session.program;
        let id = program.known(of_trait);
        self.solver.probe(|solver| {
            let others = solver.table.fresh_list(program.param_count(id) - 1);
            solver.require(&Goal::holds(id, [vec![ty.clone()], others].concat()), span)
        })
    }

    /// Records the implicit steps after a place.
    pub(super) fn adjust(&mut self, expr: &Expr, adjustment: Adjustment) {
        let is_pointer =
            self.session.pointee(&self.shallow(&self.typed.types[&expr.span])).is_some();
        let is_borrowed =
            if adjustment.derefs == 0 { adjustment.borrow.is_some() } else { !is_pointer };
        if is_borrowed {
            self.note_use(expr, Use::Borrow);
        }
        if adjustment != Adjustment::default() {
            self.typed.adjustments.insert(expr.span, adjustment);
        }
    }

    pub(super) fn no_field(&self, ty: &Ty, name: &str, span: Span) -> Errors {
        let message = format!("kernels cannot see a field `{name}` in `{}`", self.describe(ty));
        Errors::doubt_with_help(span, message, UNSEEN_DEREF)
    }

    pub(super) fn field(&mut self, base: &'a Expr, name: &str, span: Span) -> Result<Ty> {
        let whole = self.place(base, &Expect::Nothing)?;
        let types = self.autoderefs(&whole, base.span)?;
        let mut found = types.iter().enumerate().filter_map(|(derefs, ty)| {
            Some((derefs, ty, self.session.field_position(ty, 0, name)?))
        });
        let (derefs, ty, position) =
            found.next().ok_or_else(|| self.no_field(&types[types.len() - 1], name, span))?;
        if let Some(adt) = self.restricting_type(ty, name) {
            if self.session.stand_ins(adt).is_some() {
                self.typed.claims.push((span, Claim::FieldAccessible(adt, name.into())));
            } else if found.next().is_some() {
                let message =
                    format!("kernels cannot tell whether the outer `{name}` is private here");
                return Err(Errors::refusal(span, message, "make it `pub`, or write the `*`s out"));
            }
        }
        self.adjust(base, Adjustment { derefs, ..Adjustment::default() });
        Ok(self.solver.normalise(&self.session.fields(ty, 0)?[position], span))
    }

    /// The struct, if this body may have no access to its field. rustc would then follow `Deref`.
    fn restricting_type(&self, ty: &Ty, name: &str) -> Option<DefId> {
        let (program, Head::Adt(id)) = (&self.session.program, ty.head) else { return None };
        let is_foreign =
            !program.is_library(id) && program.defs[id].unit != program.defs[self.owner].unit;
        (is_foreign && program.adt(id).variants[0].restricted.contains(&name.into())).then_some(id)
    }

    pub(super) fn index(&mut self, base: &'a Expr, index: &'a Expr, span: Span) -> Result<Ty> {
        let (whole, position) =
            (self.place(base, &Expect::Nothing)?, self.expr(index, &Expect::Nothing)?);
        let (types, position) = (self.autoderefs(&whole, base.span)?, self.settled(&position)?);
        let last = types.len() - 1;
        let derefs = (0..last).find(|&at| self.may_implement("Index", &types[at], span));
        let (derefs, ty) = (derefs.unwrap_or(last), types[derefs.unwrap_or(last)].clone());
        let passed = (0..derefs).filter(|&at| self.session.pointee(&types[at]).is_none());
        self.typed.unindexed.extend(passed.map(|at| (span, at)));

        let is_sequence = matches!(ty.head, Head::Array | Head::Slice);
        let is_number =
            self.solver.table.sort(&position).is_some() || position.primitive().is_some();
        if is_sequence && is_number && self.solver.table.unify(&position, &Primitive::Usize.into())
        {
            self.adjust(base, Adjustment { derefs, ..Adjustment::default() });
            if derefs == 0 && !matches!(index.kind, ExprKind::Literal(_)) {
                self.note_use(base, Use::Index);
            }
            return Ok(ty.args[0].clone());
        }
        let unsize = ty.head == Head::Array && !self.session.library_type(&position).is_empty();
        self.adjust(base, Adjustment { derefs, unsize, borrow: None });
        if derefs == 0 {
            self.note_use(base, Use::Borrow);
        }
        let (program, args) =
            (&self.session.program, vec![if unsize { ty.args[0].slice() } else { ty }, position]);
        self.require(&Goal::holds(program.known("Index"), args.clone()), span)?;
        self.typed.targets.insert(
            span,
            Ty::new(Head::Item(program.known_member("Index", "index")), args.clone()),
        );
        Ok(self
            .solver
            .normalise(&Ty::new(Head::Assoc(program.known_member("Index", "Output")), args), span))
    }

    pub(super) fn deref(&mut self, pointer: &'a Expr) -> Result<Ty> {
        let ty = self.place(pointer, &Expect::Nothing)?;
        let ty = self.known(&ty, pointer.span)?;
        if let Some(pointee) = self.session.pointee(&ty) {
            return Ok(pointee);
        }
        self.note_use(pointer, Use::Borrow);
        self.autoderef(&ty, pointer.span).ok_or_else(|| {
            let message = format!("kernels cannot dereference `{}`", self.describe(&ty));
            Errors::doubt_with_help(pointer.span, message, UNSEEN_DEREF)
        })
    }
}
