//! How each variable is used, and so what each closure captures.
//!
//! As in Rust, a closure captures only the fields that it names. That shows in a result: a closure
//! that writes `p.count` and reads `*p.data` does not notice when `p.data` is pointed elsewhere.

use super::{Capture, Checker};
use crate::front::ast::{Expr, ExprKind, Local};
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
    /// Taken apart by a pattern, or by the `..` of a struct expression.
    Split,
}

/// One use, inside a closure, of a variable from outside it.
pub struct Mention<'a> {
    /// That of the variable's name.
    span: Span,
    /// How many closures enclose the variable's declaration.
    depth: usize,
    capture: Capture<'a>,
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
        Ok(variable.ty)
    }

    /// Starts a mention at a variable, and extends it through each field that follows.
    pub(super) fn note_mention(&mut self, place: &'a Expr) {
        match &place.kind {
            ExprKind::Local { local, .. } => {
                let depth = self.typed.variables[local].depth;
                let capture = Capture { place, addressed: false, moved: false, split: false };
                let mention = Mention { span: place.span, depth, capture };
                self.mentions.extend((depth < self.closure_depth).then_some(mention));
            }
            ExprKind::Field(base, _) if self.typed.adjustment(base.span).derefs == 0 => {
                if let Some(Mention { capture, .. }) = self.mentions.last_mut()
                    && capture.place.span == base.span
                {
                    capture.place = place;
                }
            }
            _ => {}
        }
    }

    /// The variable that a place is part of, and the span of its name, unless a pointer lies between.
    fn root(&self, place: &Expr) -> Option<(Local, Span)> {
        match &place.kind {
            ExprKind::Local { local, .. } => Some((*local, place.span)),
            ExprKind::Field(base, _) | ExprKind::Index(base, _)
                if self.typed.adjustment(base.span).derefs == 0 =>
            {
                self.root(base)
            }
            _ => None,
        }
    }

    pub(super) fn note_use(&mut self, place: &Expr, how: Use) {
        let Some((local, span)) = self.root(place) else { return };
        let Some(variable) = self.typed.variables.get_mut(&local) else { return };
        let is_captured = variable.depth < self.closure_depth;
        variable.addressed |=
            matches!(how, Use::Borrow | Use::Index) || how == Use::Write && is_captured;
        if is_captured
            && let Some(Mention { capture, .. }) =
                self.mentions.iter_mut().rfind(|mention| mention.span == span)
        {
            capture.addressed |= matches!(how, Use::Borrow | Use::Write);
            capture.moved |= how == Use::Move;
            capture.split |= how == Use::Split && capture.place.span == place.span;
        }
    }

    /// Those of the innermost closure, whose mentions come after the `earlier` ones. No two overlap.
    pub(super) fn captures(&self, earlier: usize) -> Vec<Capture<'a>> {
        let mut captures: Vec<Capture<'a>> = Vec::new();
        let mentions = self.mentions[earlier..].iter();
        for &Mention { mut capture, .. } in mentions.filter(|it| it.depth < self.closure_depth) {
            let place = capture.place;
            if let Some(whole) = captures.iter_mut().find(|whole| place.lies_in(whole.place)) {
                whole.absorb(capture);
                continue;
            }
            for part in captures.extract_if(.., |part| part.place.lies_in(place)) {
                capture.absorb(part);
            }
            captures.push(capture);
        }
        captures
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
            let ty = self.typed.types[&capture.place.span].clone();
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

impl Capture<'_> {
    fn absorb(&mut self, part: Capture<'_>) {
        self.addressed |= part.addressed;
        self.moved |= part.moved;
    }
}
