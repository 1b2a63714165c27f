//! The arms of a `match` that have guards. Rust tries a guard once for each case of an or-pattern
//! that matches, with that case's bindings.

use super::region::Join;
use super::{Flow, Lowerer, Place};
use crate::front::ast::{Arm, Expr, ExprKind, Mutability, Pattern, PatternKind};
use crate::front::types::{Head, Ty};

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn guarded_arm(&mut self, arm: &'a Arm, place: &Place, join: &Join) -> Flow<()> {
        let has_effects = arm.guard.as_ref().is_some_and(|guard| !self.only_reads(guard));
        let cases = match &arm.pattern.kind {
            PatternKind::Or(cases) if has_effects || arm.guard.is_some() && arm.pattern.binds() => {
                cases
            }
            _ => std::slice::from_ref(&arm.pattern),
        };
        cases.iter().try_for_each(|case| {
            self.at(case.span);
            let has_choice = &mut |part: &'a Pattern| match &part.kind {
                PatternKind::Or(cases) => part.binds() || has_effects && !self.are_distinct(cases),
                _ => false,
            };
            if arm.guard.is_some() && case.any(has_choice) {
                return Err(self.refuse(
                    "kernels cannot try this guard for each case of a nested `|`",
                    "move the `|` to the top of the pattern",
                ));
            }
            self.attempt(join, |this, failed| {
                this.require_match(case, place, failed)?;
                arm.guard.iter().try_for_each(|guard| this.require(guard, failed))?;
                this.conditional_value(&arm.body)
            })
        })
    }

    /// Whether no value can match two of these.
    fn are_distinct(&self, cases: &'a [Pattern]) -> bool {
        let keys: Option<Vec<_>> = cases.iter().map(|case| self.key(case)).collect();
        keys.is_some_and(|mut keys| {
            keys.sort_unstable();
            keys.is_sorted_by(|x, y| x < y)
        })
    }

    /// A number for the one variant or primitive value that a pattern matches.
    fn key(&self, case: &'a Pattern) -> Option<u64> {
        let (PatternKind::Value(value), frame) = (&case.kind, &self.frame) else { return None };
        if let Some(Head::Variant(_, variant)) = self.target(value.span).ok()?.map(|ty| ty.head) {
            return Some(variant as u64);
        }
        let primitive = self.ty(value.span).ok()?.primitive()?;
        let constant = self.session.evaluate_checked(
            frame.owner,
            frame.typed.clone(),
            value,
            &frame.args,
            false,
        );
        let bits = constant.ok()?.bits();
        let is_minus_zero =
            primitive.is_float() && bits == primitive.scalar(self.usize()).sign_bit();
        Some(if is_minus_zero { 0 } else { bits })
    }

    /// Whether it surely makes no difference how often an expression is evaluated.
    fn only_reads(&self, expr: &Expr) -> bool {
        use ExprKind::*;
        let typed = &self.frame.typed;
        let is_library = |span| match typed.targets.get(&span).map(|target| target.head) {
            Some(Head::Item(id)) => self.session.program.is_library(id),
            head => matches!(head, Some(Head::Variant(..))),
        };
        let all = |parts: &[Expr]| parts.iter().all(|part| self.only_reads(part));
        let is_inert = typed.adjustment(expr.span).borrow != Some(Mutability::Mutable)
            && !self.is_overloaded_place(expr)
            && self.ty(expr.span).is_ok_and(|ty| self.is_inert(&ty));
        is_inert
            && match &expr.kind {
                Literal(_) | Local { .. } | Path(_) => true,
                Field(x, _) | Deref(x) if matches!(x.kind, Local { .. }) => true,
                Index(x, y) if matches!(x.kind, Local { .. }) => self.only_reads(y),
                Unary(..) | Binary(..) if self.may_run_users_code(expr) => false,
                Field(x, _) | Deref(x) | Borrow(_, x) | Unary(_, x) | Cast(x, _) => {
                    self.only_reads(x)
                }
                Index(x, y) | Binary(_, x, y) | And(x, y) | Or(x, y) => {
                    self.only_reads(x) && self.only_reads(y)
                }
                Tuple(parts) | Array(parts) => all(parts),
                Call(callee, arguments) => {
                    is_library(callee.span) && !self.may_run_users_code(callee) && all(arguments)
                }
                Method(_, operands) => {
                    is_library(expr.span) && !self.may_run_users_code(expr) && all(operands)
                }
                _ => false,
            }
    }

    /// Whether the function behind an expression is given one of the user's types, whose `impl`s
    /// it may call.
    fn may_run_users_code(&self, expr: &Expr) -> bool {
        let is_users =
            |ty: &Ty| matches!(ty.head, Head::Adt(id) if !self.session.program.is_library(id));
        let target = self.target(expr.span).ok().flatten();
        target.is_some_and(|target| matches!(target.head, Head::Item(_)) && target.any(&is_users))
    }

    /// Whether the library can do nothing with a value but read it.
    fn is_inert(&self, ty: &Ty) -> bool {
        !matches!(
            ty.head,
            Head::Reference(Mutability::Mutable)
                | Head::Pointer(_)
                | Head::Closure(..)
                | Head::Item(_)
        ) && !self.session.library_type(ty).starts_with("Atomic")
            && ty.args.iter().all(|arg| self.is_inert(arg))
    }
}
