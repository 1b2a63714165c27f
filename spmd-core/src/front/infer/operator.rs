//! Unary and binary operators.

use super::capture::Use;
use super::{Checker, Expect};
use crate::front::ast::{BinaryOp, Expr, UnaryOp};
use crate::front::error::Result;
use crate::front::primitive::Primitive;
use crate::front::types::{Goal, Head, Ty};
use crate::source::Span;

impl<'a> Checker<'_, 'a> {
    pub(super) fn unary(
        &mut self,
        operator: UnaryOp,
        operand: &'a Expr,
        span: Span,
        expected: &Expect,
    ) -> Result<Ty> {
        let ty = self.expr(operand, expected)?;
        let ty = self.known(&ty, operand.span)?;
        if self.solver.table.is_primitive(&ty) || ty.head == Head::Never {
            return Ok(ty);
        }
        let (of_trait, method) = operator.method();
        self.overloaded(of_trait, method, vec![ty], span)
    }

    /// Calls an operator's method, and gives the trait's `Output`, or `()` if it has none.
    fn overloaded(
        &mut self,
        of_trait: &str,
        method: &str,
        args: Vec<Ty>,
        span: Span,
    ) -> Result<Ty> {
        let program = &self.session.program;
        self.require(&Goal::holds(program.known(of_trait), args.clone()), span)?;
        self.typed.targets.insert(
            span,
            Ty::new(Head::Item(program.known_member(of_trait, method)), args.clone()),
        );
        let output = program.member(program.known(of_trait), "Output");
        Ok(output.map_or_else(Ty::unit, |output| {
            self.solver.normalise(&Ty::new(Head::Assoc(output), args), span)
        }))
    }

    pub(super) fn logical(&mut self, left: &'a Expr, right: &'a Expr) -> Result<Ty> {
        let truth = Ty::from(Primitive::Bool);
        self.coerced(left, &truth)?;
        let diverges = self.diverges;
        self.coerced(right, &truth)?;
        self.diverges = diverges;
        Ok(truth)
    }

    pub(super) fn binary(
        &mut self,
        operator: BinaryOp,
        left: &'a Expr,
        right: &'a Expr,
        span: Span,
        assigns: bool,
    ) -> Result<Ty> {
        let check_left = if assigns || operator.compares() { Self::place } else { Self::expr };
        let first = check_left(self, left, &Expect::Nothing)?;
        let first = self.settled(&first)?;
        if assigns {
            self.note_use(left, Use::Write);
        }
        if first.head == Head::Never {
            return self.expr(right, &Expect::Nothing).map(|_| first);
        }
        let output = if self.solver.table.is_primitive(&first) {
            self.primitive_binary(operator, &first, right, span, assigns)?
        } else {
            self.overloaded_binary(operator, (left, &first), right, span, assigns)?
        };
        Ok(match (assigns, operator.compares()) {
            (true, _) => Ty::unit(),
            (_, true) => Primitive::Bool.into(),
            _ => output,
        })
    }

    /// An operator whose left operand is primitive.
    fn primitive_binary(
        &mut self,
        operator: BinaryOp,
        first: &Ty,
        right: &'a Expr,
        span: Span,
        assigns: bool,
    ) -> Result<Ty> {
        // Where only one `impl` fits, rustc knows the right operand's type before it checks it.
        let expected =
            if operator.compares() { Expect::Type(first.clone()) } else { Expect::Nothing };
        let second = self.expr(right, &expected)?;
        let second = self.settled(&second)?;
        let is_unknown = self.solver.table.is_unknown(&second);
        if second.head == Head::Never {
            return Ok(first.clone());
        }
        if self.solver.table.is_primitive(&second) || is_unknown && operator.compares() {
            if !operator.shifts() {
                self.unify(&second, first, right.span)?;
            }
            return Ok(first.clone());
        }
        let (of_trait, method) = operator.method(assigns);
        self.overloaded(&of_trait, &method, vec![first.clone(), second], span)
    }

    fn overloaded_binary(
        &mut self,
        operator: BinaryOp,
        (left, first): (&'a Expr, &Ty),
        right: &'a Expr,
        span: Span,
        assigns: bool,
    ) -> Result<Ty> {
        let ((of_trait, method), second) = (operator.method(assigns), self.fresh());
        let output =
            self.overloaded(&of_trait, &method, vec![first.clone(), second.clone()], span)?;
        let check_right = if operator.compares() { Self::place } else { Self::expr };
        let found = check_right(self, right, &Expect::Type(second.clone()))?;
        self.coerce(right.span, &found, &second)?;
        if assigns || operator.compares() {
            self.note_use(left, Use::Borrow);
        }
        if operator.compares() {
            self.note_use(right, Use::Borrow);
        }
        Ok(output)
    }
}
