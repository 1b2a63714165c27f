//! Type inference, by rustc's rules.
//!
//! The user's generic code is checked once, against its bounds. The library's is checked for each
//! set of arguments, so that one body serves every primitive type. Mistakes that cannot mislead us
//! are left to rustc.

mod built_in;
mod call;
mod capture;
mod claim;
mod closure;
mod coerce;
mod control;
mod expr;
mod method;
mod operator;
mod path;
mod pattern;
mod place;
mod solver;
mod table;
mod typed;
mod veil;

use std::rc::Rc;

pub use built_in::Operator;
use claim::Choice;
pub use claim::{Claim, Named, StandIn};
use coerce::Join;
use rustc_hash::FxHashMap;
use solver::Solver;
use table::Sort;
pub use table::Table;
pub use typed::{Adjustment, Capture, ClosureInfo, Receiver, Typed, Variable};

use super::ast::{Expr, Function, ItemKind, Label, Type};
use super::error::{Errors, Result};
use super::limits::MAX_TYPE_SIZE;
use super::primitive::Primitive;
use super::program::DefId;
use super::resolve::{Resolver, too_large};
use super::session::Session;
use super::signature::all;
use super::types::{Goal, Head, Ty};
use crate::source::Span;

/// What the surroundings of an expression want of it.
#[derive(Clone, Default)]
enum Expect {
    #[default]
    Nothing,
    Type(Ty),
    /// It is cast to this, which only steers a literal.
    Cast(Ty),
}

struct Checker<'s, 'a> {
    session: &'s Session<'a>,
    solver: Solver<'s, 'a>,
    owner: DefId,
    /// What the owner's generic parameters stand for.
    args: Vec<Ty>,
    typed: Typed<'a>,
    /// How many closures enclose this point.
    closure_depth: usize,
    mentions: Vec<capture::Mention<'a>>,
    /// What `break` gives each enclosing loop and labelled block.
    exits: FxHashMap<Label, Join>,
    returns: Ty,
    /// Whether control cannot get here.
    diverges: bool,
    /// The type to try for constants such as `PI`, when their import is out of our sight.
    float_guess: Primitive,
    has_guessed: bool,
    choices: Vec<Choice<'a>>,
    /// The functions with `impl Trait` in their results that the body names.
    opaque_calls: Vec<Ty>,
    errors: Option<Errors>,
}

impl<'a> Session<'a> {
    /// Checks a function or constant.
    pub fn check_item(&self, id: DefId, args: &[Ty]) -> Result<Rc<Typed<'a>>> {
        let item = self.program.item(id);
        match &item.kind {
            ItemKind::Function(function @ Function { body: Some(body), .. }) => {
                self.check(id, body, args, |checker| checker.function(function, body))
            }
            ItemKind::Const(ty, Some(value)) => {
                self.check_constant(id, value, self.declared(id, ty)?, args)
            }
            _ => Err(Errors::doubt(item.span, "this has no definition")),
        }
    }

    /// Checks a constant expression inside `owner`.
    pub fn check_constant(
        &self,
        owner: DefId,
        value: &'a Expr,
        ty: Ty,
        args: &[Ty],
    ) -> Result<Rc<Typed<'a>>> {
        self.check(owner, value, args, |checker| {
            checker.returns = checker.instantiate(&ty, value.span);
            checker.coerced(value, &checker.returns.clone())
        })
    }

    fn check(
        &self,
        owner: DefId,
        body: &Expr,
        args: &[Ty],
        work: impl Fn(&mut Checker<'_, 'a>) -> Result<()>,
    ) -> Result<Rc<Typed<'a>>> {
        let is_library = self.program.is_library(owner);
        let args = if is_library { args.to_vec() } else { self.identity(owner) };
        self.query(&self.bodies, (owner, body.span, args.clone()), body.span, || {
            // A bound may hold an array's length, which must not need the bounds.
            let has_bounds = !is_library && !args.is_empty() && self.is_whole_body(owner, body);
            let assumed =
                if has_bounds { self.elaborate(self.all_predicates(owner)?)? } else { Vec::new() };
            let attempt = |float_guess| {
                let mut checker = Checker::new(
                    Solver::new(self, assumed.clone()).seen_from(owner),
                    owner,
                    args.clone(),
                    float_guess,
                );
                let outcome = work(&mut checker);
                checker.recover(outcome);
                (checker.has_guessed, checker.finish(body.span))
            };
            let typed = match attempt(Primitive::F32) {
                (true, Err(errors)) => attempt(Primitive::F64).1.map_err(|_| errors),
                (_, typed) => typed,
            };
            let problems =
                self.require_supported(owner).err().filter(|_| self.is_whole_body(owner, body));
            let Some(mut errors) = problems else { return typed.map(Rc::new) };
            errors.add(typed.err().unwrap_or_default().refusals.into());
            Err(errors)
        })
    }

    fn is_whole_body(&self, owner: DefId, body: &Expr) -> bool {
        match &self.program.item(owner).kind {
            ItemKind::Function(Function { body: Some(whole), .. })
            | ItemKind::Const(_, Some(whole)) => whole.span == body.span,
            _ => false,
        }
    }
}

impl<'s, 'a> Checker<'s, 'a> {
    fn new(solver: Solver<'s, 'a>, owner: DefId, args: Vec<Ty>, float_guess: Primitive) -> Self {
        Checker {
            session: solver.session,
            solver,
            owner,
            args,
            typed: Typed::new(),
            closure_depth: 0,
            mentions: Vec::new(),
            exits: FxHashMap::default(),
            returns: Ty::unit(),
            diverges: false,
            float_guess,
            has_guessed: false,
            choices: Vec::new(),
            opaque_calls: Vec::new(),
            errors: None,
        }
    }

    fn function(&mut self, function: &'a Function, body: &'a Expr) -> Result<()> {
        let params = all(function.params.iter().map(|(pattern, ty)| {
            let ty = self.written_type(ty)?;
            self.pattern(pattern, &ty)
        }));
        params.map(drop).unwrap_or_else(|errors| self.recover(Err(errors)));
        self.returns = self.written_type(&function.result)?;
        self.coerced(body, &self.returns.clone())
    }

    /// Notes an error, so that checking can go on and find more.
    fn recover(&mut self, outcome: Result<()>) {
        if let Err(errors) = outcome {
            self.errors.get_or_insert_default().add(errors);
        }
    }

    fn finish(mut self, span: Span) -> Result<Typed<'a>> {
        let outcome = self.advance().and_then(|()| {
            self.solver.table.fall_back();
            self.advance()
        });
        self.recover(outcome);
        self.typed.result = self.returns.clone();
        let unknown = self.typed.resolve(&self.solver.table);
        match (self.errors.take(), unknown) {
            _ if self.solver.table.overflowed.get() => Err(too_large(span)),
            (Some(errors), _) => Err(errors),
            (None, Some(span)) => Err(Errors::doubt(span, "cannot infer the type of this")),
            (None, None) => {
                self.check_closures().and_then(|()| self.make_claims()).map(|()| self.typed)
            }
        }
    }

    fn advance(&mut self) -> Result<()> {
        self.solver
            .advance()
            .map_or(Ok(()), |(goal, span)| Err(self.solver.unproved(&goal, span, Some(self.owner))))
    }

    fn require(&mut self, goal: &Goal, span: Span) -> Result<()> {
        if self.solver.require(goal, span) || self.solver.is_left_to_rustc(goal) {
            return Ok(());
        }
        Err(self.solver.unproved(goal, span, Some(self.owner)))
    }

    fn resolver(&mut self) -> Resolver<'_, 'a> {
        Resolver::in_body(self.session, self.owner, &mut self.solver.table)
    }

    /// Brings a type that was written in the owner into the terms of this check.
    fn instantiate(&mut self, ty: &Ty, span: Span) -> Ty {
        self.solver.normalise(&ty.substitute(&self.args), span)
    }

    fn written_type(&mut self, written: &'a Type) -> Result<Ty> {
        let mut resolver = self.resolver();
        let (ty, bounds) = (resolver.ty(written)?, resolver.opaque_bounds);
        bounds.iter().try_for_each(|goal| self.require(goal, written.span))?;
        Ok(self.instantiate(&ty, written.span))
    }

    fn fresh(&mut self) -> Ty {
        self.solver.table.fresh()
    }

    fn shallow(&self, ty: &Ty) -> Ty {
        self.solver.table.shallow(ty)
    }

    /// A type with its head resolved as far as the pending goals allow.
    fn settled(&mut self, ty: &Ty) -> Result<Ty> {
        if self.solver.table.is_unknown(ty) {
            self.advance()?;
        }
        Ok(self.shallow(ty))
    }

    /// A type that has to be known by now.
    fn known(&mut self, ty: &Ty, span: Span) -> Result<Ty> {
        let ty = self.settled(ty)?;
        if self.solver.table.is_unknown(&ty) {
            Err(Errors::doubt(span, "the type of this has to be known here"))
        } else {
            Ok(ty)
        }
    }

    fn unify(&mut self, found: &Ty, expected: &Ty, span: Span) -> Result<()> {
        if self.solver.table.unify(found, expected) {
            Ok(())
        } else {
            Err(self.mismatch(found, expected, span))
        }
    }

    fn mismatch(&self, found: &Ty, expected: &Ty, span: Span) -> Errors {
        let is_function =
            |ty: &Ty| matches!(self.shallow(ty).head, Head::Item(_) | Head::Closure(..));
        if is_function(found) && is_function(expected) {
            let help = "choose between the calls, not between the functions";
            return Errors::doubt_with_help(span, "kernels cannot use function pointers", help);
        }
        Errors::doubt(
            span,
            format!("expected `{}`, found `{}`", self.describe(expected), self.describe(found)),
        )
    }

    fn describe(&self, ty: &Ty) -> String {
        match self.solver.table.sort(ty) {
            Some(Sort::Int) => "{integer}".to_owned(),
            Some(Sort::Float) => "{float}".to_owned(),
            _ => self.session.describe(&self.solver.table.resolve(ty), Some(self.owner)),
        }
    }

    /// Gives an expression or pattern its type.
    fn record(&mut self, span: Span, ty: Ty) -> Result<Ty> {
        if ty.size > MAX_TYPE_SIZE || self.solver.table.overflowed.get() {
            return Err(too_large(span));
        }
        self.typed.types.insert(span, ty.clone());
        Ok(ty)
    }
}
