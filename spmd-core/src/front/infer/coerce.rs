//! Coercions, and the type of an expression that has several branches.

use super::{Adjustment, Checker, Expect};
use crate::front::ast::{Expr, Mutability};
use crate::front::error::Result;
use crate::front::limits::MAX_DEPENDENCY_DEPTH;
use crate::front::types::{Head, Ty};
use crate::source::Span;

/// The branches so far of something that has one type.
pub struct Join {
    ty: Ty,
    /// Those that give a value.
    branches: Vec<Span>,
}

impl Join {
    pub(super) fn expectation(&self) -> Expect {
        Expect::Type(self.ty.clone())
    }

    pub fn finish(self) -> Ty {
        if self.branches.is_empty() { Ty::leaf(Head::Never) } else { self.ty }
    }
}

impl<'a> Checker<'_, 'a> {
    /// Checks an expression where a value of type `target` is wanted.
    pub(super) fn coerced(&mut self, expr: &'a Expr, target: &Ty) -> Result<()> {
        let found = self.expr(expr, &Expect::Type(target.clone()))?;
        self.coerce(expr.span, &found, target)
    }

    pub(super) fn coerce(&mut self, span: Span, found: &Ty, target: &Ty) -> Result<()> {
        if self.try_coerce(span, found, target)? {
            Ok(())
        } else {
            Err(self.mismatch(found, target, span))
        }
    }

    pub(super) fn try_coerce(&mut self, span: Span, found: &Ty, target: &Ty) -> Result<bool> {
        let found = self.settled(found)?;
        let target = if matches!(found.head, Head::Reference(_)) {
            self.settled(target)?
        } else {
            self.shallow(target)
        };
        let weakens = |from, to| from == Mutability::Mutable || to == Mutability::Shared;
        Ok(match (found.head, target.head) {
            (Head::Never, _) => true,
            (Head::Reference(from), Head::Reference(to) | Head::Pointer(to))
                if weakens(from, to) =>
            {
                self.coerce_pointee(span, &found.args[0], &target.args[0], to)?
            }
            (Head::Pointer(from), Head::Pointer(to)) if weakens(from, to) => {
                self.solver.table.unify(&found.args[0], &target.args[0])
            }
            _ => self.solver.table.unify(&found, &target),
        })
    }

    /// Finds the `*`s and the unsizing that turn a reference to `found` into one to `target`.
    fn coerce_pointee(
        &mut self,
        span: Span,
        found: &Ty,
        target: &Ty,
        borrow: Mutability,
    ) -> Result<bool> {
        let (mut found, target) = (self.settled(found)?, self.shallow(target));
        for derefs in 1..MAX_DEPENDENCY_DEPTH {
            let unsize = derefs == 1 && (found.head, target.head) == (Head::Array, Head::Slice);
            if self
                .solver
                .table
                .unify(&if unsize { found.args[0].slice() } else { found.clone() }, &target)
            {
                if unsize || derefs > 1 {
                    self.typed
                        .adjustments
                        .insert(span, Adjustment { derefs, unsize, borrow: Some(borrow) });
                }
                return Ok(true);
            }
            let Some(inner) = self.autoderef(&found, span) else { break };
            found = self.shallow(&inner);
        }
        Ok(false)
    }

    pub(super) fn join(&mut self, expected: &Expect) -> Join {
        let ty = match expected {
            Expect::Type(ty) if self.solver.table.sort(ty).is_none() => ty.clone(),
            _ => self.fresh(),
        };
        Join { ty, branches: Vec::new() }
    }

    pub(super) fn branch(&mut self, join: &mut Join, expr: &'a Expr) -> Result<()> {
        // Only the first branch may be held to a type that the others have yet to agree on.
        let is_reference = matches!(self.shallow(&join.ty).head, Head::Reference(_));
        let expected = if is_reference && !join.branches.is_empty() {
            Expect::Nothing
        } else {
            join.expectation()
        };
        let found = self.expr(expr, &expected)?;
        self.add_branch(join, expr.span, &found)
    }

    /// Coerces the new branch to the earlier ones, or failing that, those to the new one.
    pub(super) fn add_branch(&mut self, join: &mut Join, span: Span, found: &Ty) -> Result<()> {
        if self.shallow(found).head == Head::Never {
            return Ok(());
        }
        if !self.try_coerce(span, found, &join.ty)? {
            let earlier = std::mem::replace(&mut join.ty, found.clone());
            if join.branches.is_empty() {
                return Err(self.mismatch(found, &earlier, span));
            }
            for &branch in &join.branches {
                if self.typed.adjustments.contains_key(&branch)
                    || !self.try_coerce(branch, &earlier, found)?
                {
                    return Err(self.mismatch(found, &earlier, span));
                }
            }
        }
        join.branches.push(span);
        Ok(())
    }
}
