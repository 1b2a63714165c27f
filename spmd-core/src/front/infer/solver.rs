//! Proves trait bounds, and works out associated types.

use super::table::Table;
use crate::front::ast::ItemKind;
use crate::front::error::{Errors, Result};
use crate::front::limits::{MAX_DEPENDENCY_DEPTH, MAX_TYPE_SIZE};
use crate::front::program::DefId;
use crate::front::resolve::too_large;
use crate::front::session::Session;
use crate::front::types::{Goal, Head, Ty};
use crate::source::Span;

/// The help for a trait that a type has, as far as we know, only outside kernels.
pub const MISSING_IMPL: &str = "write the `impl` out in the `#[spmd::module]` of its type, \
    or put `#[derive]` below `#[spmd::data]`";

/// The goals that may be tried for the sake of one.
const MAX_STEPS: u32 = 5_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// It holds, provided that what it added to the pending goals does.
    Holds,
    /// Too little is known so far.
    Stuck,
    Fails,
}

impl From<bool> for Outcome {
    fn from(holds: bool) -> Outcome {
        if holds { Outcome::Holds } else { Outcome::Fails }
    }
}

enum Selection {
    /// An `impl`, with its generic arguments.
    Impl(DefId, Vec<Ty>),
    Other(Outcome),
}

pub struct Solver<'s, 'a> {
    pub session: &'s Session<'a>,
    pub table: Table,
    /// The bounds that are in scope, with all that they imply.
    pub assumed: Vec<Goal>,
    pub pending: Vec<(Goal, Span)>,
    /// The item whose view of the `impl`s this takes. With none, it sees all.
    viewer: Option<DefId>,
    /// The place that new goals are for.
    pub span: Span,
    depth: usize,
    steps: u32,
}

impl<'s, 'a> Solver<'s, 'a> {
    pub fn new(session: &'s Session<'a>, assumed: Vec<Goal>) -> Self {
        Solver {
            session,
            table: Table::default(),
            assumed,
            pending: Vec::new(),
            viewer: None,
            span: Span::KERNEL,
            depth: 0,
            steps: 0,
        }
    }

    #[must_use]
    pub fn seen_from(self, viewer: DefId) -> Self {
        Solver { viewer: Some(viewer), ..self }
    }

    /// Runs `attempt`, and undoes what it inferred.
    pub fn probe<T>(&mut self, attempt: impl FnOnce(&mut Self) -> T) -> T {
        let (snapshot, pending) = (self.table.snapshot(), self.pending.len());
        let answer = attempt(self);
        self.table.roll_back(snapshot);
        self.pending.truncate(pending);
        answer
    }

    /// Takes on a goal, and tells whether it may hold.
    pub fn require(&mut self, goal: &Goal, span: Span) -> bool {
        self.span = span;
        let subject = goal.subject.map_args(|arg| self.normalise(arg, span));
        let goal =
            Goal { subject, equals: goal.equals.as_ref().map(|ty| self.normalise(ty, span)) };
        self.attempt(goal, span)
    }

    fn attempt(&mut self, goal: Goal, span: Span) -> bool {
        self.steps = if self.depth == 0 { 0 } else { self.steps + 1 };
        if self.depth > MAX_DEPENDENCY_DEPTH
            || self.steps > MAX_STEPS
            || goal.subject.size > MAX_TYPE_SIZE
        {
            self.table.overflowed.set(true);
            return false;
        }
        self.span = span;
        self.depth += 1;
        let outcome = self.solve(&goal);
        self.depth -= 1;
        if outcome == Outcome::Stuck {
            self.pending.push((goal, span));
        }
        outcome != Outcome::Fails
    }

    /// Replaces each associated type with its value, or with a variable that will get it.
    pub fn normalise(&mut self, ty: &Ty, span: Span) -> Ty {
        if !ty.has_assoc {
            return ty.clone();
        }
        let subject = ty.map_args(|arg| self.normalise(arg, span));
        if !matches!(ty.head, Head::Assoc(_)) {
            return subject;
        }
        let value = self.table.fresh();
        let goal = Goal { subject, equals: Some(value.clone()) };
        if !self.attempt(goal.clone(), span) {
            // It fails again, and is reported, when the pending goals are next tried.
            self.pending.push((goal, span));
        }
        value
    }

    /// Tries the pending goals until none makes progress. Gives the first that fails.
    pub fn advance(&mut self) -> Option<(Goal, Span)> {
        let mut failed = None;
        loop {
            let before = self.table.snapshot();
            for (goal, span) in std::mem::take(&mut self.pending) {
                if !self.attempt(goal.clone(), span) && !self.is_left_to_rustc(&goal) {
                    failed.get_or_insert((goal, span));
                }
            }
            if self.table.snapshot() == before || self.pending.is_empty() {
                return failed;
            }
        }
    }

    /// Whether a goal brings no code with it. We do not see every derive, so it may hold after all.
    pub fn is_left_to_rustc(&self, goal: &Goal) -> bool {
        matches!(goal.subject.head, Head::Trait(id) if matches!(self.session.program.library_name(id), "Copy" | "Eq"))
    }

    fn solve(&mut self, goal: &Goal) -> Outcome {
        let args: Vec<_> = goal.subject.args.iter().map(|arg| self.table.resolve(arg)).collect();
        let (of_trait, assoc) = match goal.subject.head {
            Head::Assoc(id) => (self.session.program.declaring_trait(id), Some(id)),
            Head::Trait(id) => (Some(id), None),
            _ => (None, None),
        };
        let Some(of_trait) = of_trait else { return Outcome::Fails };
        if self.table.is_unknown(&args[0]) {
            return Outcome::Stuck;
        }
        let (trait_ref, wanted) =
            (Ty::new(Head::Trait(of_trait), args), assoc.zip(goal.equals.as_ref()));
        if let Some(outcome) = self
            .by_assumption(&trait_ref, wanted)
            .or_else(|| self.built_in(of_trait, &trait_ref.args, wanted))
        {
            return outcome;
        }
        match (self.select(of_trait, &trait_ref), wanted) {
            (Selection::Impl(id, args), Some((assoc, value))) => {
                self.assoc_in_impl(id, &args, assoc, value).into()
            }
            (Selection::Impl(..), None) => Outcome::Holds,
            (Selection::Other(outcome), _) => outcome,
        }
    }

    /// The bounds in scope, and those that a trait declares on `subject` if it is an associated type.
    pub fn assumptions_about(&self, subject: &Ty) -> Vec<Goal> {
        let mut goals = self.assumed.clone();
        if let Head::Assoc(id) = subject.head {
            let declared = self.session.own_predicates(id).unwrap_or_default();
            let declared = declared.iter().map(|goal| goal.substitute(&subject.args)).collect();
            goals.extend(self.session.elaborate(declared).unwrap_or_default());
        }
        goals
    }

    fn by_assumption(&mut self, trait_ref: &Ty, wanted: Option<(DefId, &Ty)>) -> Option<Outcome> {
        let assumed = self.assumptions_about(&trait_ref.args[0]);
        let mut fitting = assumed
            .iter()
            .filter(|goal| self.probe(|this| this.table.unify(&goal.subject, trait_ref)));
        let chosen = fitting.next()?;
        if fitting.any(|other| other != chosen) {
            return Some(Outcome::Stuck);
        }
        self.table.unify(&chosen.subject, trait_ref);
        let Some((assoc, value)) = wanted else { return Some(Outcome::Holds) };
        let subject = Ty::new(Head::Assoc(assoc), chosen.subject.args.clone());
        let stated = assumed
            .iter()
            .find(|goal| goal.subject == subject)
            .and_then(|goal| goal.equals.as_ref());
        let known = stated.map_or(subject, |stated| self.normalise(stated, self.span));
        Some(self.table.unify(&known, value).into())
    }

    /// The library is checked for its actual types, so it needs all their `impl`s.
    fn is_seen(&self, viewer: DefId, id: DefId) -> bool {
        self.session.program.is_library(viewer) || self.session.program.sees(viewer, id)
    }

    fn select(&mut self, of_trait: DefId, trait_ref: &Ty) -> Selection {
        let session = self.session;
        let subject = trait_ref.args[0].head;
        let mut candidates: Vec<_> = session.program.impls(of_trait).to_vec();
        candidates.retain(|&id| self.viewer.is_none_or(|viewer| self.is_seen(viewer, id)));
        candidates.retain(|&id| {
            let head = session.header(id).map(|header| header.args[0].head);
            head.is_ok_and(|head| {
                head == subject
                    || matches!(
                        (head, subject),
                        (Head::Param(_), _) | (Head::Primitive(_), Head::Var(_))
                    )
            })
        });
        if candidates.len() > 1 {
            candidates.retain(|&id| self.probe(|this| this.apply(id, trait_ref).is_some()));
        }
        match candidates[..] {
            [] => Selection::Other(Outcome::Fails),
            [id] => self
                .apply(id, trait_ref)
                .map_or(Selection::Other(Outcome::Fails), |args| Selection::Impl(id, args)),
            _ => Selection::Other(Outcome::Stuck),
        }
    }

    /// Commits to an `impl`, and gives its generic arguments.
    fn apply(&mut self, id: DefId, trait_ref: &Ty) -> Option<Vec<Ty>> {
        let (args, span) = (self.table.fresh_list(self.session.program.param_count(id)), self.span);
        let header = self.normalise(&self.session.header(id).ok()?.substitute(&args), span);
        let predicates = self.session.own_predicates(id).ok()?;
        let holds = |this: &mut Self, goal: &Goal| {
            this.require(&goal.substitute(&args), span)
                || this.is_left_to_rustc(goal) && this.may_derive(&goal.substitute(&args))
        };
        (self.table.unify(&header, trait_ref) && predicates.iter().all(|goal| holds(self, goal)))
            .then_some(args)
    }

    /// Whether a goal is about one of the user's types, which may have a derive that we do not see.
    fn may_derive(&self, goal: &Goal) -> bool {
        let subject = self.table.shallow(&goal.subject.args[0]);
        !matches!(subject.head, Head::Reference(_) | Head::Slice | Head::Param(_))
    }

    fn assoc_in_impl(&mut self, id: DefId, args: &[Ty], assoc: DefId, value: &Ty) -> bool {
        let program = &self.session.program;
        let Some(member) = program.member(id, &program.item(assoc).name) else { return false };
        let ItemKind::Alias(Some(written), _) = &program.item(member).kind else { return false };
        let Ok(declared) = self.session.declared(member, written) else { return false };
        let declared = self.normalise(&declared.substitute(args), self.span);
        self.table.unify(&declared, value)
    }

    pub fn unproved(&self, goal: &Goal, span: Span, owner: Option<DefId>) -> Errors {
        let program = &self.session.program;
        let head = match goal.subject.head {
            Head::Assoc(id) => program.declaring_trait(id).map_or(Head::Never, Head::Trait),
            head => head,
        };
        let bound = self.table.resolve(&Ty::new(head, goal.subject.args.clone()));
        if head == Head::Trait(program.known("Counted")) {
            let message =
                "kernels can only reverse an iterator whose items they can count up front";
            return Errors::refusal(span, message, "move `rev` ahead of the other adaptors");
        }
        let message =
            format!("kernels cannot see an `impl` for `{}`", self.session.describe(&bound, owner));
        Errors::doubt_with_help(span, message, MISSING_IMPL)
    }
}

/// Questions about types in which nothing is generic or unknown.
impl Session<'_> {
    pub fn normalise(&self, ty: &Ty, span: Span) -> Result<Ty> {
        if ty.size > MAX_TYPE_SIZE {
            return Err(too_large(span));
        }
        if !ty.has_assoc {
            return Ok(ty.clone());
        }
        self.query(&self.normalised, ty.clone(), span, || {
            let mut solver = Solver::new(self, Vec::new());
            let value = solver.normalise(ty, span);
            match solver.advance().or(solver.pending.pop()) {
                Some((goal, span)) => Err(solver.unproved(&goal, span, None)),
                None => Some(solver.table.resolve(&value))
                    .filter(|ty| !ty.has_vars)
                    .ok_or_else(|| too_large(span)),
            }
        })
    }

    /// The `impl` for a trait with its arguments, as an item with its own.
    pub fn implementation(&self, of_trait: DefId, args: &[Ty], span: Span) -> Result<Option<Ty>> {
        let trait_ref = Ty::new(Head::Trait(of_trait), args.to_vec());
        self.query(&self.implementations, trait_ref.clone(), span, || {
            let mut solver = Solver::new(self, Vec::new());
            let Selection::Impl(id, args) = solver.select(of_trait, &trait_ref) else {
                return Ok(None);
            };
            let holds = solver.advance().is_none();
            let found = solver.table.resolve(&Ty::new(Head::Item(id), args));
            if solver.table.overflowed.get() {
                Err(too_large(span))
            } else {
                Ok((holds && !found.has_vars).then_some(found))
            }
        })
    }

    /// Whether a type implements a trait of the library that has no parameters.
    pub fn implements(&self, ty: &Ty, of_trait: &str, span: Span) -> Result<bool> {
        let goal = Goal::holds(self.program.known(of_trait), vec![ty.clone()]);
        let mut solver = Solver::new(self, Vec::new());
        let holds = solver.require(&goal, span) && solver.advance().is_none();
        if solver.table.overflowed.get() { Err(too_large(span)) } else { Ok(holds) }
    }

    /// The code behind a function or constant. For a trait's, that is the `impl`'s or the default.
    pub fn definition(&self, item: &Ty, span: Span) -> Result<Ty> {
        let Head::Item(id) = item.head else { return Ok(item.clone()) };
        let Some(of_trait) = self.program.declaring_trait(id) else { return Ok(item.clone()) };
        let (trait_args, own_args) = item.args.split_at(self.program.inherited_params(id));
        let found = self.implementation(of_trait, trait_args, span)?;
        let Some((Head::Item(of_impl), impl_args)) =
            found.as_ref().map(|found| (found.head, &found.args))
        else {
            return Err(Solver::new(self, Vec::new()).unproved(
                &Goal::holds(of_trait, trait_args.to_vec()),
                span,
                None,
            ));
        };
        self.require_supported(of_impl)?;
        Ok(match self.program.member(of_impl, &self.program.item(id).name) {
            Some(member) => Ty::new(Head::Item(member), [impl_args, own_args].concat()),
            None => item.clone(),
        })
    }
}
