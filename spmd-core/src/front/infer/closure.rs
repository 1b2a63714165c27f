//! Closures, and their signatures.

use super::{Checker, ClosureInfo, Expect};
use crate::front::ast::Closure;
use crate::front::error::Result;
use crate::front::types::{Goal, Head, Ty};
use crate::source::Span;

impl<'a> Checker<'_, 'a> {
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
        let earlier = self.mentions.len();
        self.closure_depth += 1;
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
        self.typed.closures.insert(span, ClosureInfo { closure, captures: self.captures(earlier) });
        self.closure_depth -= 1;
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
}
