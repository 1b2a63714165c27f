//! Blocks, branches and uncounted loops.

use std::rc::Rc;

use super::place::{Place, Storage};
use super::region::Join;
use super::{Flow, Lowerer, Stop};
use crate::front::ast::{Arm, Expr, ExprKind, Label, Let, Mutability, Pattern, PatternKind, Stmt};
use crate::front::layout::Layout;
use crate::ir::{Edge, Op, Scalar, Value};

/// A `match` of more arms is a flat list of early exits, and not a nest of `if`s.
const MAX_NESTED_ARMS: usize = 16;

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn control(&mut self, expr: &'a Expr) -> Flow<Vec<Value>> {
        match &expr.kind {
            ExprKind::Block(statements, tail) => self.block_expr(statements, tail.as_deref()),
            ExprKind::And(left, right) => {
                let first = self.scalar(left)?;
                self.at(expr.span);
                Ok(vec![self.and_then(first, |this| this.statement(|this| this.scalar(right)))?])
            }
            ExprKind::Or(left, right) => {
                let first = self.scalar(left)?;
                self.at(expr.span);
                self.fork(
                    first,
                    self.layout_at(expr.span)?,
                    |this| Ok(vec![this.constant(Scalar::Bool, 1)]),
                    |this| this.conditional_value(right),
                )
            }
            ExprKind::Labelled(label, body) => {
                let join = self.join(self.layout_at(expr.span)?);
                self.frame.breaks.insert(*label, join.clone());
                self.scope(&join, |this| this.value(body))
            }
            ExprKind::If(condition, then, otherwise) => {
                self.if_expr(expr, condition, then, otherwise.as_deref())
            }
            ExprKind::Match(value, arms) => self.match_expr(expr, value, arms),
            ExprKind::Loop(label, condition, body) => {
                self.loop_expr(expr, *label, condition.as_deref(), body)
            }
            ExprKind::For(label, pattern, domain, body) => {
                self.for_loop(expr, *label, pattern, domain, body)
            }
            ExprKind::Break(label, value) => {
                Err(self.exit(expr, self.frame.breaks.get(label).cloned(), value.as_deref())?)
            }
            ExprKind::Return(value) => {
                Err(self.exit(expr, self.frame.returns.clone(), value.as_deref())?)
            }
            ExprKind::Continue(label) => Err(match self.frame.continues.get(label) {
                Some(&label) => self.jump(Some(Edge::Repeat(label)), Vec::new()),
                None => self.invalid("there is no loop here to continue"),
            }),
            _ => Err(self.invalid("this cannot stand here")),
        }
    }

    fn exit(&mut self, expr: &Expr, join: Option<Join>, value: Option<&'a Expr>) -> Flow<Stop> {
        let values = value.map_or(Ok(Vec::new()), |value| self.value(value))?;
        self.at(expr.span);
        let join = join.filter(|join| {
            join.destination.is_some() || join.layout.scalar_count() == values.len()
        });
        Ok(self.leave(&join.ok_or_else(|| self.invalid("there is nothing here to leave"))?, values))
    }

    fn block_expr(&mut self, statements: &'a [Stmt], tail: Option<&'a Expr>) -> Flow<Vec<Value>> {
        for statement in statements {
            self.statement(|this| match statement {
                Stmt::Let(declaration) => this.let_statement(declaration),
                Stmt::Expr(expr) => this.value(expr).map(drop),
            })?;
        }
        tail.map_or(Ok(Vec::new()), |tail| self.value(tail))
    }

    fn let_statement(&mut self, Let { pattern, ty, value, otherwise, .. }: &'a Let) -> Flow<()> {
        self.note_declarations(pattern, ty);
        let Some(value) = value else { return self.declare_all(pattern) };
        if let (PatternKind::Bind { by_ref: None, inner: None, .. }, None) =
            (&pattern.kind, otherwise)
        {
            let values = self.value(value)?;
            return self.bind_value(pattern, values);
        }
        let place = self.scrutinee(value, [pattern])?;
        if let Some(otherwise) = otherwise {
            let matches = self.test(pattern, &place)?;
            let fail = |this: &mut Self| {
                this.value(otherwise).and_then(|_| Err(this.invalid("this has to diverge")))
            };
            self.fork(
                matches,
                self.layout(&crate::front::types::Ty::unit())?,
                |_| Ok(Vec::new()),
                fail,
            )?;
        }
        self.bind(pattern, &place)
    }

    /// The place that patterns are matched against.
    fn scrutinee(
        &mut self,
        value: &'a Expr,
        patterns: impl IntoIterator<Item = &'a Pattern>,
    ) -> Flow<Place> {
        if let Some(borrow) = self.frame.typed.adjustment(value.span).borrow {
            let place = self.adjusted_place(value, borrow)?;
            return Ok(Place {
                ty: place.ty.borrowed(borrow),
                storage: Storage::Values(self.address(&place)?),
            });
        }
        let writes =
            patterns.into_iter().any(|pattern| pattern.borrows() == Some(Mutability::Mutable));
        let place =
            self.place(value, if writes { Mutability::Mutable } else { Mutability::Shared })?;
        if writes {
            self.borrow(&place, Mutability::Mutable)
                .map(|pointer| super::place::pointed_at(place.ty, &pointer))
        } else {
            Ok(place)
        }
    }

    fn if_expr(
        &mut self,
        expr: &Expr,
        condition: &'a Expr,
        then: &'a Expr,
        otherwise: Option<&'a Expr>,
    ) -> Flow<Vec<Value>> {
        if otherwise.is_none() && self.assertion(condition, then)? {
            return Ok(Vec::new());
        }
        let layout = self.layout_at(expr.span)?;
        let otherwise = |this: &mut Self| {
            otherwise.map_or(Ok(Vec::new()), |otherwise| this.conditional_value(otherwise))
        };
        if let ExprKind::Let(pattern, value) = &condition.kind {
            let place = self.scrutinee(value, [&**pattern])?;
            let matches = self.test(pattern, &place)?;
            self.at(expr.span);
            return self.fork(
                matches,
                layout,
                |this| this.bind(pattern, &place).and_then(|()| this.conditional_value(then)),
                otherwise,
            );
        }
        if condition.has_let() {
            let join = self.join(layout);
            return self.scope(&join, |this| {
                this.attempt(&join, |this, failed| {
                    this.require(condition, failed).and_then(|()| this.conditional_value(then))
                })?;
                otherwise(this)
            });
        }
        let holds = self.scalar(condition)?;
        self.at(expr.span);
        self.fork(holds, layout, |this| this.conditional_value(then), otherwise)
    }

    /// The value of an expression that runs under a condition. It keeps its temporaries, unless that
    /// value may lie in one or point to one. Outside, what they hold would depend on the condition.
    pub(super) fn conditional_value(&mut self, expr: &'a Expr) -> Flow<Vec<Value>> {
        let layout = self.layout_at(expr.span)?;
        if layout.scalars.is_none() || layout.has_pointers {
            return self.value(expr);
        }
        self.statement(|this| this.value(expr))
    }

    /// Gives `join` the value of `body`, unless that leaves by the join that it is handed.
    pub(super) fn attempt(
        &mut self,
        join: &Join,
        body: impl FnOnce(&mut Self, &Join) -> Flow<Vec<Value>>,
    ) -> Flow<()> {
        let failed = self.unit_join()?;
        let outcome = self.scope(&failed, |this| {
            let values = body(this, &failed)?;
            Err(this.leave(join, values))
        });
        outcome.map(drop)
    }

    /// Leaves by `failed` unless a condition holds, and binds the variables of its `let`s.
    pub(super) fn require(&mut self, condition: &'a Expr, failed: &Join) -> Flow<()> {
        for part in if condition.has_let() { condition.conjuncts() } else { vec![condition] } {
            if let ExprKind::Let(pattern, value) = &part.kind {
                let place = self.scrutinee(value, [&**pattern])?;
                self.require_match(pattern, &place, failed)?;
            } else {
                let holds = self.scalar(part)?;
                self.at(part.span);
                self.leave_unless(holds, failed);
            }
        }
        Ok(())
    }

    pub(super) fn require_match(
        &mut self,
        pattern: &'a Pattern,
        place: &Place,
        failed: &Join,
    ) -> Flow<()> {
        let matches = self.test(pattern, place)?;
        self.leave_unless(matches, failed);
        self.bind(pattern, place)
    }

    fn match_expr(&mut self, expr: &Expr, value: &'a Expr, arms: &'a [Arm]) -> Flow<Vec<Value>> {
        let (place, layout) = (
            self.scrutinee(value, arms.iter().map(|arm| &arm.pattern))?,
            self.layout_at(expr.span)?,
        );
        self.at(expr.span);
        if arms.len() <= MAX_NESTED_ARMS && arms.iter().all(|arm| arm.guard.is_none()) {
            return self.nested_arms(arms, &place, layout);
        }
        let join = self.join(layout.clone());
        self.scope(&join, |this| {
            let tested =
                arms.len() - usize::from(arms.last().is_some_and(|last| last.guard.is_none()));
            arms[..tested].iter().try_for_each(|arm| this.guarded_arm(arm, &place, &join))?;
            this.nested_arms(&arms[tested..], &place, layout)
        })
    }

    /// rustc has checked that some arm matches, so the last needs no test.
    fn nested_arms(
        &mut self,
        arms: &'a [Arm],
        place: &Place,
        layout: Rc<Layout>,
    ) -> Flow<Vec<Value>> {
        let Some((arm, rest)) = arms.split_first() else { return Err(self.jump(None, Vec::new())) };
        let take = |this: &mut Self| {
            this.bind(&arm.pattern, place).and_then(|()| this.conditional_value(&arm.body))
        };
        if rest.is_empty() {
            return take(self);
        }
        let matches = self.test(&arm.pattern, place)?;
        self.fork(matches, layout.clone(), take, |this| this.nested_arms(rest, place, layout))
    }

    fn loop_expr(
        &mut self,
        expr: &Expr,
        label: Label,
        condition: Option<&'a Expr>,
        body: &'a Expr,
    ) -> Flow<Vec<Value>> {
        let join = self.join(self.layout_at(expr.span)?);
        self.repeat_until(label, &join, |this| {
            condition.iter().try_for_each(|condition| this.require(condition, &join))?;
            this.value(body).map(drop)
        })
    }

    /// A loop that runs until something leaves by `join`.
    pub(super) fn repeat_until(
        &mut self,
        label: Label,
        join: &Join,
        body: impl FnOnce(&mut Self) -> Flow<()>,
    ) -> Flow<Vec<Value>> {
        self.frame.breaks.insert(label, join.clone());
        self.frame.continues.insert(label, join.label);
        let span = self.b.span;
        let block = self.block(Vec::new(), |this| {
            this.statement(body)?;
            this.b.span = span;
            Err(this.jump(Some(Edge::Repeat(join.label)), Vec::new()))
        });
        self.close(join, Op::Loop, &[], vec![block])
    }
}
