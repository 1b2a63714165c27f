//! Calls, and their arguments.

use super::capture::Use;
use super::{Checker, Expect};
use crate::front::ast::{Expr, ExprKind};
use crate::front::error::{Errors, Result};
use crate::front::signature::all;
use crate::front::types::{Goal, Head, Ty};
use crate::source::Span;

impl<'a> Checker<'_, 'a> {
    pub(super) fn call(
        &mut self,
        callee: &'a Expr,
        arguments: &'a [Expr],
        span: Span,
        expected: &Expect,
    ) -> Result<Ty> {
        let ty = self.place(callee, &Expect::Nothing).inspect_err(|_| self.salvage(arguments))?;
        let mut ty = self.known(&ty, callee.span)?;
        let is_direct = !matches!(ty.head, Head::Reference(_));
        while let Head::Reference(_) = ty.head {
            ty = self.known(&ty.args[0], callee.span)?;
        }
        let (params, result) = match self.call_types(&ty, span)? {
            Some(types) => types,
            None => {
                // A closure is called through its address.
                if is_direct {
                    self.note_use(callee, Use::Borrow);
                }
                self.closure_types(&ty, arguments.len(), span)?
            }
        };
        self.arguments(arguments, &params, &result, span, expected)?;
        Ok(result)
    }

    /// Looks for refusals in the arguments of a call that is itself an error.
    pub(super) fn salvage(&mut self, arguments: &'a [Expr]) {
        for argument in arguments {
            let outcome = self.expr(argument, &Expect::Nothing).map(drop);
            self.recover(outcome.map_err(|errors| errors.refusals.into()));
        }
    }

    pub(super) fn call_types(&mut self, callee: &Ty, span: Span) -> Result<Option<(Vec<Ty>, Ty)>> {
        let Some((params, result)) = self.session.call_types(callee)? else { return Ok(None) };
        let params = params.iter().map(|param| self.solver.normalise(param, span)).collect();
        Ok(Some((params, self.solver.normalise(&result, span))))
    }

    fn closure_types(&mut self, callee: &Ty, count: usize, span: Span) -> Result<(Vec<Ty>, Ty)> {
        let (params, result) = (self.solver.table.fresh_list(count), self.fresh());
        let output = Head::Assoc(self.session.program.known_member("FnOnce", "Output"));
        let subject = Ty::new(output, vec![callee.clone(), Ty::new(Head::Tuple, params.clone())]);
        self.require(&Goal { subject, equals: Some(result.clone()) }, span)?;
        Ok((params, result))
    }

    /// Checks closures last, so that the other arguments can tell their signatures.
    pub(super) fn arguments(
        &mut self,
        arguments: &'a [Expr],
        params: &[Ty],
        result: &Ty,
        span: Span,
        expected: &Expect,
    ) -> Result<()> {
        if arguments.len() != params.len() {
            return Err(Errors::doubt(span, format!("expected {} arguments", params.len())));
        }
        let hints = self.argument_hints(params, result, expected);
        let is_closure = |&at: &usize| matches!(arguments[at].kind, ExprKind::Closure(_));
        let (closures, others): (Vec<_>, Vec<_>) = (0..params.len()).partition(is_closure);
        all(others.into_iter().map(|at| self.argument(&arguments[at], &params[at], &hints[at])))?;
        closures.into_iter().try_for_each(|at| {
            self.advance()?;
            self.coerced(&arguments[at], &params[at])
        })
    }

    /// What the parameters would be if the result were the expected type.
    pub(super) fn argument_hints(
        &mut self,
        params: &[Ty],
        result: &Ty,
        expected: &Expect,
    ) -> Vec<Ty> {
        let Expect::Type(expected) = expected else { return params.to_vec() };
        self.solver.probe(|solver| {
            solver.table.unify(result, expected);
            params.iter().map(|param| solver.table.resolve(param)).collect()
        })
    }

    pub(super) fn argument(&mut self, argument: &'a Expr, param: &Ty, hint: &Ty) -> Result<()> {
        let found = self.expr(argument, &Expect::Type(hint.clone()))?;
        // The hint may call for a coercion that the parameter, being generic, does not.
        let is_never = self.shallow(&found).head == Head::Never;
        let coerced =
            if !is_never && self.try_coerce(argument.span, &found, hint)? { hint } else { &found };
        if is_never || self.solver.table.unify(coerced, param) {
            return Ok(());
        }
        self.typed.adjustments.remove(&argument.span);
        self.coerce(argument.span, &found, param)
    }
}
