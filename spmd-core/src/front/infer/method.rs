//! Finding the method or associated item that a name means.

use super::capture::Use;
use super::claim::Choice;
use super::solver::MISSING_IMPL;
use super::{Adjustment, Checker, Expect, Receiver};
use crate::front::ast::{Expr, ExprKind, Mutability, Segment};
use crate::front::error::{Errors, Result};
use crate::front::library::{self, is_in_prelude};
use crate::front::program::DefId;
use crate::front::types::{Head, Ty};
use crate::source::Span;

/// What an associated item is matched against.
#[derive(Clone, Copy)]
pub enum Subject<'t> {
    /// The type of `self`.
    Receiver(&'t Ty),
    /// The `T` of `T::name`.
    Owner(&'t Ty),
}

/// One receiver that a method call tries.
struct Step {
    adjustment: Adjustment,
    /// After the `*`s, and before the borrow.
    place: Ty,
}

impl Step {
    fn receiver(&self) -> Ty {
        self.adjustment
            .borrow
            .map_or_else(|| self.place.clone(), |mutability| self.place.borrowed(mutability))
    }
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn method_call(
        &mut self,
        method: &'a Segment,
        operands: &'a [Expr],
        span: Span,
        expected: &Expect,
    ) -> Result<Ty> {
        let (receiver, arguments) = (&operands[0], &operands[1..]);
        let ty = self.place(receiver, &Expect::Nothing)?;
        if self.solver.table.sort(&ty).is_some() {
            self.advance()?;
        }
        let steps = self.steps(&ty, receiver.span)?;
        let (id, found_at) =
            self.find_method(method, &steps).inspect_err(|_| self.salvage(arguments))?;
        self.typed.skipped_receivers.insert(span, self.skipped(&steps[..found_at], id));
        let Step { mut adjustment, place } =
            steps.into_iter().nth(found_at).expect("it was found there");
        // Rust's own take `&mut self`. Ours consume the iterator, which lets them count their loops.
        let is_place = adjustment.derefs > 0
            || matches!(
                receiver.kind,
                ExprKind::Local { .. }
                    | ExprKind::Field(..)
                    | ExprKind::Index(..)
                    | ExprKind::Deref(_)
            );
        if is_place && library::SHORT_CIRCUITING.contains(&self.session.program.library_name(id)) {
            adjustment.borrow = Some(Mutability::Mutable);
        }
        self.adjust(receiver, adjustment);
        if adjustment == Adjustment::default() && !self.solver.table.is_primitive(&ty) {
            self.note_use(receiver, Use::Move);
        }
        let owner = self.solver.table.resolve(&place).peeled().clone();
        let callee = self.instantiate_member(
            id,
            Subject::Receiver(&Step { adjustment, place }.receiver()),
            method,
        )?;
        self.typed.targets.insert(span, callee.clone());
        self.note_choice(Choice { name: method, callee: callee.clone(), owner, call: Some(span) });
        let (params, result) = self.call_types(&callee, span)?.ok_or_else(Errors::default)?;
        self.arguments(arguments, &params[1..], &result, span, expected)?;
        Ok(result)
    }

    /// The receivers to try, in rustc's order.
    fn steps(&mut self, ty: &Ty, span: Span) -> Result<Vec<Step>> {
        let places = self.autoderefs(ty, span)?;
        let last = places.len() - 1;
        let slice =
            (places[last].head == Head::Array).then(|| (last, true, places[last].args[0].slice()));
        let places = places
            .into_iter()
            .enumerate()
            .map(|(derefs, place)| (derefs, false, place))
            .chain(slice);
        let borrows = [None, Some(Mutability::Shared), Some(Mutability::Mutable)];
        let steps = places.flat_map(|(derefs, unsize, place)| {
            borrows.map(|borrow| Step {
                adjustment: Adjustment { derefs, unsize, borrow },
                place: place.clone(),
            })
        });
        Ok(steps.collect())
    }

    /// The method, and the position of the step that it is found at.
    fn find_method(&mut self, method: &Segment, steps: &[Step]) -> Result<(DefId, usize)> {
        let places: Vec<_> = steps.iter().step_by(3).map(|step| step.place.clone()).collect();
        for (at, step) in steps.iter().enumerate() {
            let Some(id) = self.choose(method, Subject::Receiver(&step.receiver()))? else {
                continue;
            };
            if !self.session.program.is_library(id) {
                places.iter().try_for_each(|place| self.require_not_standard(place, method))?;
            }
            if !self.is_surely_in_scope(id, &step.place) {
                for later in &steps[at + 1..] {
                    if self
                        .choose(method, Subject::Receiver(&later.receiver()))?
                        .is_some_and(|other| other != id)
                    {
                        return Err(ambiguous(method));
                    }
                }
            }
            return Ok((id, at));
        }
        places.iter().try_for_each(|place| self.require_not_standard(place, method))?;
        Err(self.no_such_member(&places[places.len() - 1], method))
    }

    /// Refuses a name that the standard library has for this type, and ours lacks.
    pub(super) fn require_not_standard(&self, ty: &Ty, member: &Segment) -> Result<()> {
        let primitive = self.solver.table.primitives(ty).first().copied();
        match library::missing_member(
            ty.head,
            primitive,
            self.session.library_type(ty),
            &member.name,
        ) {
            Some(help) => Err(Errors::refusal(
                member.span,
                format!("kernels cannot use `{}` of `{}`", member.name, self.describe(ty)),
                help,
            )),
            None => Ok(()),
        }
    }

    pub(super) fn no_such_member(&self, ty: &Ty, member: &Segment) -> Errors {
        let message = format!("kernels cannot see `{}` for `{}`", member.name, self.describe(ty));
        let help = match (ty.head, &*member.name) {
            (Head::Adt(_), "clone" | "default" | "eq" | "cmp" | "partial_cmp") => MISSING_IMPL,
            _ => {
                "put its `impl` in a `#[spmd::module]`, and name an item of that module \
                 in this function, if only by a `use`"
            }
        };
        Errors::doubt_with_help(member.span, message, help)
    }

    /// We see every trait that came with the items in use, but rustc only those that are imported.
    pub(super) fn is_surely_in_scope(&self, id: DefId, place: &Ty) -> bool {
        let program = &self.session.program;
        program.declaring_trait(id).is_none_or(|of_trait| {
            program.defs[of_trait].unit == program.defs[self.owner].unit
                || is_in_prelude(program.library_name(of_trait))
                || self.is_bound(of_trait, place)
        })
    }

    /// Whether a bound in scope gives `subject` a trait.
    pub(super) fn is_bound(&self, of_trait: DefId, subject: &Ty) -> bool {
        let subject = self.solver.table.resolve(subject);
        let assumed = self.solver.assumptions_about(subject.peeled());
        assumed.iter().any(|goal| {
            goal.subject.head == Head::Trait(of_trait)
                && goal.subject.args[0].peeled() == subject.peeled()
        })
    }

    /// The item of this name that fits: an inherent one, or one from a bound, or one of any trait.
    pub(super) fn choose(
        &mut self,
        member: &Segment,
        subject: Subject<'_>,
    ) -> Result<Option<DefId>> {
        let (program, Subject::Receiver(ty) | Subject::Owner(ty)) =
            (&self.session.program, subject);
        let mut fitting = program.associated(&member.name).to_vec();
        let is_conditional = |id: &&DefId| {
            matches!(program.item(**id).kind, crate::front::ast::ItemKind::Unsupported)
        };
        fitting
            .iter()
            .filter(is_conditional)
            .try_for_each(|&id| self.session.require_supported(id))?;
        fitting.retain(|&id| program.sees(self.owner, id));
        fitting.retain(|&id| self.fits(id, subject, member.span));
        let rank = |id: DefId| match program.declaring_trait(id) {
            None => 0,
            Some(of_trait) if self.is_bound(of_trait, ty) => 1,
            Some(_) if self.is_surely_in_scope(id, ty) => 2,
            Some(_) => 3,
        };
        let Some(best) = fitting.iter().copied().min_by_key(|&id| rank(id)) else {
            return Ok(None);
        };
        let may_be_hidden = self.may_be_private(best);
        if fitting
            .iter()
            .any(|&other| other != best && (may_be_hidden || rank(other) == rank(best)))
        {
            return Err(ambiguous(member));
        }
        Ok(Some(best))
    }

    /// Whether rustc may pass over an inherent member, as one that this body has no access to.
    pub(super) fn may_be_private(&self, id: DefId) -> bool {
        let program = &self.session.program;
        program.item(id).is_restricted
            && program.defs[id].unit != program.defs[self.owner].unit
            && !program.is_library(id)
    }

    pub(super) fn fits(&mut self, id: DefId, subject: Subject<'_>, span: Span) -> bool {
        let session = self.session;
        let (Some(declared), Ok(predicates)) =
            (self.declared_subject(id, subject), session.inherited_predicates(id))
        else {
            return false;
        };
        let (Subject::Receiver(ty) | Subject::Owner(ty)) = subject;
        if matches!(subject, Subject::Receiver(_)) && ty.head == Head::Slice {
            return false;
        }
        // A literal of unknown type has no inherent methods yet.
        let is_inherent = session.program.declaring_trait(id).is_none();
        if is_inherent
            && declared.peeled().args.is_empty()
            && self.solver.table.sort(self.solver.table.resolve(ty).peeled()).is_some()
        {
            return false;
        }
        self.solver.probe(|solver| {
            let args = solver.table.fresh_list(session.program.param_count(id));
            solver.table.unify(&declared.substitute(&args), ty)
                && predicates.iter().all(|goal| solver.require(&goal.substitute(&args), span))
        })
    }

    /// The type that `subject` has to match, in terms of the item's parameters.
    fn declared_subject(&self, id: DefId, subject: Subject<'_>) -> Option<Ty> {
        let (program, item) = (&self.session.program, self.session.program.item(id));
        match subject {
            Subject::Receiver(_) => {
                let (_, ty) =
                    item.function().filter(|function| function.has_self)?.params.first()?;
                self.session.declared(id, ty).ok()
            }
            Subject::Owner(_) if program.declaring_trait(id).is_some() => {
                Some(Ty::leaf(Head::Param(0)))
            }
            Subject::Owner(_) => self.session.header(program.defs[id].parent?).ok(),
        }
    }

    /// The chosen item with its generic arguments.
    pub(super) fn instantiate_member(
        &mut self,
        id: DefId,
        subject: Subject<'_>,
        member: &'a Segment,
    ) -> Result<Ty> {
        let inherited = self.solver.table.fresh_list(self.session.program.inherited_params(id));
        let declared = self.declared_subject(id, subject).ok_or_else(Errors::default)?;
        let (Subject::Receiver(ty) | Subject::Owner(ty)) = subject;
        self.unify(ty, &declared.substitute(&inherited), member.span)?;
        self.instantiate_item(id, inherited, &member.arguments, member.span)
    }

    /// The last of `steps` at each depth, which stands for those before it at that depth.
    fn skipped(&self, steps: &[Step], found: DefId) -> Vec<Receiver> {
        let is_owner = |step: &Step| {
            let place = self.solver.table.resolve(&step.place);
            matches!(self.session.library_type(place.peeled()), "Vec" | "Box")
        };
        let is_shared =
            library::SHARED_WITH_VEC.contains(&self.session.program.library_name(found));
        let steps = &steps
            [..steps.iter().position(|step| is_shared && is_owner(step)).unwrap_or(steps.len())];
        // No method can take a slice by value.
        let can_probe =
            |step: &&Step| step.place.head != Head::Slice || step.adjustment.borrow.is_some();
        let receivers = steps.chunks(3).filter_map(<[Step]>::last).filter(can_probe).map(
            |Step { adjustment, place }| {
                let reference = if let Head::Reference(mutability) = place.head {
                    Some(mutability)
                } else {
                    None
                };
                let Adjustment { derefs, unsize, borrow } = *adjustment;
                let may_be_unsized = matches!(place.head, Head::Param(_) | Head::Assoc(_));
                Receiver { derefs, unsize, reference, borrow, may_be_unsized }
            },
        );
        receivers.collect()
    }
}

fn ambiguous(member: &Segment) -> Errors {
    let message = format!(
        "which `{}` this means depends on what is in scope, which kernels cannot see",
        member.name
    );
    Errors::doubt_with_help(
        member.span,
        message,
        format!("call it by its path, as `Trait::{}(..)`, or rename one of them", member.name),
    )
}
