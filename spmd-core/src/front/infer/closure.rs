//! Closures, and how each variable is used.

use super::{Capture, Checker, ClosureInfo, Expect};
use crate::front::ast::{Closure, Expr, ExprKind, Local};
use crate::front::error::{Errors, Result};
use crate::front::types::{Goal, Head, Ty};
use crate::source::Span;

/// What is done to a place, beyond reading a copy of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Move,
    Write,
    /// Indexed by a value that is not a literal.
    Index,
    Borrow,
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn local(&mut self, local: Local, mixed_hygiene: bool, span: Span) -> Result<Ty> {
        // A variable is missing only if its declaration was an error.
        let variable = self.typed.variables.get(&local).ok_or_else(Errors::default)?.clone();
        if mixed_hygiene
            && matches!(
                self.shallow(variable.ty.peeled()).head,
                Head::Closure(..) | Head::Item(_) | Head::Param(_)
            )
        {
            let message = "this name and a variable from another macro expansion are spelled alike";
            return Err(Errors::refusal(span, message, "rename one of them"));
        }
        for closure in self.closures.iter().skip(variable.depth) {
            let captures =
                &mut self.typed.closures.get_mut(closure).expect("it is being checked").captures;
            if !captures.iter().any(|capture| capture.local == local) {
                captures.push(Capture { local, addressed: false, moved: false });
            }
        }
        Ok(variable.ty)
    }

    /// The variable that a place is part of, unless a pointer lies between.
    fn root(&self, place: &Expr) -> Option<Local> {
        match &place.kind {
            ExprKind::Local { local, .. } => Some(*local),
            ExprKind::Field(base, _) | ExprKind::Index(base, _)
                if self.typed.adjustment(base.span).derefs == 0 =>
            {
                self.root(base)
            }
            _ => None,
        }
    }

    pub(super) fn note_use(&mut self, place: &Expr, how: Use) {
        let Some(local) = self.root(place) else { return };
        let Some(variable) = self.typed.variables.get_mut(&local) else { return };
        let is_captured = self.closures.len() > variable.depth;
        variable.addressed |=
            matches!(how, Use::Borrow | Use::Index) || how == Use::Write && is_captured;
        for closure in self.closures.iter().skip(variable.depth) {
            let captures = self
                .typed
                .closures
                .get_mut(closure)
                .into_iter()
                .flat_map(|info| &mut info.captures);
            for capture in captures.filter(|capture| capture.local == local) {
                capture.addressed |= matches!(how, Use::Borrow | Use::Write);
                capture.moved |= how == Use::Move;
            }
        }
    }

    pub(super) fn closure(
        &mut self,
        closure: &'a Closure,
        span: Span,
        expected: &Expect,
    ) -> Result<Ty> {
        let params = closure
            .params
            .iter()
            .map(|(_, ty)| self.written_type(ty))
            .collect::<Result<Vec<_>>>()?;
        let (params, result) = (Ty::new(Head::Tuple, params), self.written_type(&closure.result)?);
        if let Some((wanted_params, wanted_result)) = self.expected_signature(expected) {
            self.solver.table.unify(&params, &wanted_params);
            self.solver.table.unify(&result, &wanted_result);
        }
        self.typed.closures.insert(span, ClosureInfo { closure, captures: Vec::new() });
        self.closures.push(span);
        let outer = (
            std::mem::replace(&mut self.returns, result.clone()),
            std::mem::take(&mut self.diverges),
        );
        let mut patterns = closure.params.iter().zip(&params.args);
        let outcome = patterns.try_for_each(|((pattern, _), ty)| self.pattern(pattern, ty));
        let outcome = outcome.and_then(|()| self.coerced(&closure.body, &result));
        if self.diverges
            && self.solver.table.is_unknown(&result)
            && matches!(expected, Expect::Nothing)
        {
            self.solver.table.unify(&result, &Ty::unit());
        }
        (self.returns, self.diverges) = outer;
        self.closures.pop();
        outcome?;
        Ok(Ty::new(Head::Closure(self.owner, span), [&[params, result], &self.args[..]].concat()))
    }

    /// The parameters and result that a pending `Fn` bound wants of the expected type.
    fn expected_signature(&self, expected: &Expect) -> Option<(Ty, Ty)> {
        let Expect::Type(expected) = expected else { return None };
        let (expected, output) =
            (self.shallow(expected), self.session.program.known_member("FnOnce", "Output"));
        self.solver.pending.iter().find_map(|(Goal { subject, equals }, _)| {
            let is_about_it =
                subject.head == Head::Assoc(output) && self.shallow(&subject.args[0]) == expected;
            Some((subject.args.get(1).filter(|_| is_about_it)?.clone(), equals.clone()?))
        })
    }

    /// Refuses a closure that would hold the address of a variable that Rust moves into it, since
    /// such a closure may outlive the variable.
    pub(super) fn check_closures(&mut self) -> Result<()> {
        let borrowing = self.typed.closures.iter().filter(|(_, info)| !info.closure.is_move);
        let captures = borrowing
            .flat_map(|(span, info)| info.captures.iter().map(move |capture| (*span, *capture)));
        let mut suspects: Vec<_> =
            captures.filter(|(_, capture)| capture.addressed && capture.moved).collect();
        suspects.sort_by_key(|(span, _)| *span);
        for (span, capture) in suspects {
            let ty = self.typed.variables[&capture.local].ty.clone();
            if self.is_owned(&ty, span) {
                let message =
                    "this closure may both borrow and consume a variable that is not `Copy`";
                return Err(Errors::refusal(
                    span,
                    message,
                    "write `move` before it, or derive `Copy` for the type",
                ));
            }
        }
        Ok(())
    }

    fn is_owned(&mut self, ty: &Ty, span: Span) -> bool {
        let goal = Goal::holds(self.session.program.known("Copy"), vec![ty.clone()]);
        match ty.head {
            Head::Tuple | Head::Array => ty.args.iter().any(|part| self.is_owned(part, span)),
            Head::Adt(_) | Head::Param(_) => {
                !self.solver.probe(|solver| solver.require(&goal, span))
            }
            _ => false,
        }
    }
}
