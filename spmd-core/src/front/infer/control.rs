//! Blocks, branches and loops.

use super::capture::Use;
use super::{Checker, Expect};
use crate::front::ast::{Arm, Expr, ExprKind, Label, Let, Pattern, PatternKind, Stmt};
use crate::front::error::{Errors, Result};
use crate::front::library::schedule_of;
use crate::front::primitive::Primitive;
use crate::front::types::{Goal, Head, Ty};
use crate::source::Span;

impl<'a> Checker<'_, 'a> {
    pub(super) fn control(&mut self, expr: &'a Expr, expected: &Expect) -> Result<Ty> {
        let never = || Ty::leaf(Head::Never);
        match &expr.kind {
            ExprKind::Block(statements, tail) => self.block(statements, tail.as_deref(), expected),
            ExprKind::Labelled(label, body) => self.labelled(*label, body, expected),
            ExprKind::If(condition, then, otherwise) => {
                self.if_expr(condition, then, otherwise.as_deref(), expected)
            }
            ExprKind::Let(pattern, value) => {
                let ty = self.scrutinee(value, [&**pattern])?;
                self.pattern(pattern, &ty).map(|()| Primitive::Bool.into())
            }
            ExprKind::Match(value, arms) => self.match_expr(value, arms, expected),
            ExprKind::Loop(label, None, body) => self.loop_body(*label, body, expected),
            ExprKind::Loop(label, Some(condition), body) => {
                self.while_loop(*label, condition, body)
            }
            ExprKind::For(label, pattern, domain, body) => {
                self.for_loop(*label, pattern, domain, body)
            }
            ExprKind::Break(label, value) => {
                self.break_expr(*label, value.as_deref(), expr.span).map(|()| never())
            }
            ExprKind::Return(Some(value)) => {
                self.coerced(value, &self.returns.clone()).map(|()| never())
            }
            ExprKind::Return(None) => {
                self.unify(&Ty::unit(), &self.returns.clone(), expr.span).map(|()| never())
            }
            _ => Ok(never()),
        }
    }

    fn block(
        &mut self,
        statements: &'a [Stmt],
        tail: Option<&'a Expr>,
        expected: &Expect,
    ) -> Result<Ty> {
        let (outer, mut is_sound) = (std::mem::take(&mut self.diverges), true);
        for statement in statements {
            let outcome = match statement {
                Stmt::Let(declaration) => self.let_statement(declaration),
                Stmt::Expr(expr) => self.expr(expr, &Expect::Nothing).map(drop),
            };
            is_sound &= outcome.is_ok();
            self.recover(outcome);
        }
        let ty = match (tail, expected) {
            (Some(tail), Expect::Type(wanted)) if self.solver.table.sort(wanted).is_none() => {
                let found = self.expr(tail, expected)?;
                let fits = self.shallow(&found).head != Head::Never
                    && self.try_coerce(tail.span, &found, wanted)?;
                if fits { wanted.clone() } else { found }
            }
            (Some(tail), _) => self.expr(tail, expected)?,
            (None, _) if !is_sound => return Err(Errors::default()),
            (None, _) => Ty::leaf(if self.diverges { Head::Never } else { Head::Tuple }),
        };
        self.diverges |= outer;
        Ok(ty)
    }

    fn let_statement(&mut self, Let { pattern, ty, value, otherwise, .. }: &'a Let) -> Result<()> {
        let ty = self.written_type(ty)?;
        if let Some(value) = value {
            let check = if pattern.borrows().is_some() { Self::place } else { Self::expr };
            let found = check(self, value, &Expect::Type(ty.clone()))?;
            self.note_match(value, pattern);
            if self.shallow(&found).head == Head::Never {
                self.solver.table.unify(&ty, &found);
            }
            self.coerce(value.span, &found, &ty)?;
        }
        if let Some(otherwise) = otherwise {
            let diverges = self.diverges;
            self.expr(otherwise, &Expect::Nothing)?;
            self.diverges = diverges;
        }
        self.pattern(pattern, &ty)
    }

    fn scrutinee(
        &mut self,
        value: &'a Expr,
        patterns: impl IntoIterator<Item = &'a Pattern>,
    ) -> Result<Ty> {
        let ty = self.expr(value, &Expect::Nothing)?;
        patterns.into_iter().for_each(|pattern| self.note_match(value, pattern));
        Ok(ty)
    }

    fn note_match(&mut self, value: &Expr, pattern: &Pattern) {
        if pattern.borrows().is_some() {
            self.note_use(value, Use::Borrow);
        }
        if !matches!(pattern.kind, PatternKind::Bind { .. }) {
            self.note_use(value, Use::Split);
        }
    }

    fn condition(&mut self, condition: &'a Expr) {
        let outcome = self.coerced(condition, &Primitive::Bool.into());
        self.recover(outcome);
    }

    fn if_expr(
        &mut self,
        condition: &'a Expr,
        then: &'a Expr,
        otherwise: Option<&'a Expr>,
        expected: &Expect,
    ) -> Result<Ty> {
        self.condition(condition);
        let before = std::mem::take(&mut self.diverges);
        let Some(otherwise) = otherwise else {
            self.coerced(then, &Ty::unit())?;
            self.diverges = before;
            return Ok(Ty::unit());
        };
        let mut join = self.join(expected);
        let first = self.branch(&mut join, then);
        let then_diverges = std::mem::take(&mut self.diverges);
        crate::front::signature::all([first, self.branch(&mut join, otherwise)].into_iter())?;
        self.diverges = before || then_diverges && self.diverges;
        Ok(join.finish())
    }

    fn match_expr(&mut self, value: &'a Expr, arms: &'a [Arm], expected: &Expect) -> Result<Ty> {
        let ty = self.scrutinee(value, arms.iter().map(|arm| &arm.pattern))?;
        arms.iter().try_for_each(|arm| self.pattern(&arm.pattern, &ty))?;
        let (before, mut all_diverge, mut join) = (self.diverges, true, self.join(expected));
        for arm in arms {
            arm.guard.iter().for_each(|guard| self.condition(guard));
            self.diverges = false;
            self.branch(&mut join, &arm.body)?;
            all_diverge &= self.diverges;
        }
        self.diverges = before || all_diverge;
        Ok(join.finish())
    }

    fn labelled(&mut self, label: Label, body: &'a Expr, expected: &Expect) -> Result<Ty> {
        let (join, diverges) = (self.join(expected), self.diverges);
        let expected = join.expectation();
        self.exits.insert(label, join);
        let found = self.expr(body, &expected)?;
        let mut join = self.exits.remove(&label).ok_or_else(Errors::default)?;
        self.add_branch(&mut join, body.span, &found)?;
        self.diverges = diverges;
        Ok(join.finish())
    }

    /// Gives the type of the loop's `break`s.
    fn loop_body(&mut self, label: Label, body: &'a Expr, expected: &Expect) -> Result<Ty> {
        let (join, diverges) = (self.join(expected), self.diverges);
        self.exits.entry(label).or_insert(join);
        self.coerced(body, &Ty::unit())?;
        self.diverges = diverges;
        Ok(self.exits.remove(&label).ok_or_else(Errors::default)?.finish())
    }

    fn while_loop(&mut self, label: Label, condition: &'a Expr, body: &'a Expr) -> Result<Ty> {
        let (join, diverges) = (self.join(&Expect::Nothing), self.diverges);
        self.exits.insert(label, join);
        self.condition(condition);
        self.diverges = diverges;
        self.loop_body(label, body, &Expect::Nothing).map(|_| Ty::unit())
    }

    fn break_expr(&mut self, label: Label, value: Option<&'a Expr>, span: Span) -> Result<()> {
        let expected = self.exits.get(&label).ok_or_else(Errors::default)?.expectation();
        let found = value.map_or(Ok(Ty::unit()), |value| self.expr(value, &expected))?;
        let mut join = self.exits.remove(&label).ok_or_else(Errors::default)?;
        let outcome = self.add_branch(&mut join, value.map_or(span, |value| value.span), &found);
        self.exits.insert(label, join);
        outcome
    }

    fn for_loop(
        &mut self,
        label: Label,
        pattern: &'a Pattern,
        domain: &'a Expr,
        body: &'a Expr,
    ) -> Result<Ty> {
        let header = self.expr(domain, &Expect::Nothing).and_then(|ty| {
            let item = self.item_of_domain(&ty, domain.span)?;
            self.pattern(pattern, &item)
        });
        self.recover(header);
        self.loop_body(label, body, &Expect::Nothing).map(|_| Ty::unit())
    }

    fn item_of_domain(&mut self, ty: &Ty, span: Span) -> Result<Ty> {
        let ty = self.known(ty, span)?;
        if self.session.library_type(&ty) == "ForeachUnique" {
            return Ok(ty.args[0].clone());
        }
        if schedule_of(self.session.library_type(&ty)).is_none() {
            return self.item_of(&ty, span);
        }
        let domain = self.known(&ty.args[0], span)?;
        if domain.head != Head::Tuple {
            return self.item_of(&domain, span);
        }
        let items = domain.args.iter().map(|range| self.item_of(range, span));
        Ok(Ty::new(Head::Tuple, items.collect::<Result<_>>()?))
    }

    fn item_of(&mut self, iterable: &Ty, span: Span) -> Result<Ty> {
        let (program, args) = (&self.session.program, vec![iterable.clone()]);
        self.require(&Goal::holds(program.known("IntoIterator"), args.clone()), span)?;
        Ok(self.solver.normalise(
            &Ty::new(Head::Assoc(program.known_member("IntoIterator", "Item")), args),
            span,
        ))
    }
}
