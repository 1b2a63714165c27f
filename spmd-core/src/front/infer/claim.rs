//! What has to be true of the code that we cannot see, for a member to be the one that we chose.
//!
//! rustc would choose another if the type had an inherent member of that name, if the trait were
//! not imported, or if the member were private. The expansion has it rule out each.

use super::Checker;
use super::method::Subject;
use super::solver::Solver;
use crate::front::ast::{ItemKind, Name, Segment};
use crate::front::error::{Errors, Result};
use crate::front::library::Library;
use crate::front::primitive::Primitive;
use crate::front::program::DefId;
use crate::front::session::Session;
use crate::front::types::{Head, Ty};
use crate::source::Span;

/// A member that was found by its name alone.
pub struct Choice<'a> {
    pub name: &'a Segment,
    /// The member, with its generic arguments.
    pub callee: Ty,
    /// The type whose inherent members come first.
    pub owner: Ty,
    /// The method call, unless it is a path.
    pub call: Option<Span>,
}

#[derive(Clone, PartialEq)]
pub enum Claim {
    /// The type has no inherent member of this name.
    NotInherent(Named, Name),
    /// This inherent member is not private to the body.
    Accessible(DefId),
    /// The same, of a field of this struct.
    FieldAccessible(DefId, Name),
    /// This trait is in scope, as its marker on the receiver of a call shows.
    InScopeFor(DefId, Span),
    /// This trait is in scope, as its marker on a type shows.
    InScopeOn(DefId, Named),
    /// No other trait in scope has the member, as importing ours by this path shows.
    Unrivalled(Name),
    /// The same, by a path in the library.
    UnrivalledInLibrary(String),
}

/// A type that the expansion can name anywhere.
#[derive(Clone, PartialEq)]
pub enum Named {
    Marked(DefId),
    /// By its text.
    Standard(String),
}

/// A generic argument that meets its bounds.
pub enum StandIn {
    Primitive(Primitive),
    /// By its path in the unit.
    Item(Name),
    Constant,
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn note_choice(&mut self, mut choice: Choice<'a>) {
        // A literal of unknown type has no inherent members, whatever it becomes.
        choice.owner = self.solver.table.resolve(&choice.owner);
        if !self.session.program.is_library(self.owner) {
            self.choices.push(choice);
        }
    }

    /// Runs once all types are known.
    pub(super) fn make_claims(&mut self) -> Result<()> {
        for choice in std::mem::take(&mut self.choices) {
            let (program, callee) =
                (&self.session.program, self.solver.table.resolve(&choice.callee));
            let Head::Item(id) = callee.head else { continue };
            let mut claims = Vec::from_iter(self.not_veiled(id, &choice)?);
            if let Some(of_trait) = program.declaring_trait(id) {
                claims.extend(self.not_inherent(id, of_trait, &choice)?);
                claims.extend(self.in_scope(id, &callee.args[0], &choice)?);
            } else {
                claims.extend(self.may_be_private(id).then_some(Claim::Accessible(id)));
            }
            self.typed.claims.extend(claims.into_iter().map(|claim| (choice.name.span, claim)));
        }
        Ok(())
    }

    fn not_inherent(
        &mut self,
        member: DefId,
        of_trait: DefId,
        choice: &Choice<'_>,
    ) -> Result<Vec<Claim>> {
        let (session, name) = (self.session, choice.name);
        let owner = choice.owner.map_args(|arg| self.solver.table.resolve(arg));
        let named = match owner.head {
            // Nothing outside a function can give a type inside it an `impl`.
            Head::Adt(id) if session.program.item(id).name.contains('#') => return Ok(Vec::new()),
            Head::Adt(id) if !session.program.is_library(id) => vec![Named::Marked(id)],
            // The library has its members where the standard library does.
            _ if session.program.is_library(of_trait) => return Ok(Vec::new()),
            _ => session.standard_texts(&owner).into_iter().map(Named::Standard).collect(),
        };
        let has_inherent = self.has_inherent(&owner, name);
        match named[..] {
            // Another instance may have a member that we cannot see, and no probe tells the two apart.
            [Named::Marked(id)]
                if has_inherent && !owner.args.is_empty() || session.stand_ins(id).is_none() =>
            {
                Err(unconfirmed(session, member, name))
            }
            _ if has_inherent => Ok(Vec::new()),
            _ => {
                Ok(named.into_iter().map(|ty| Claim::NotInherent(ty, name.name.clone())).collect())
            }
        }
    }

    /// Whether we see an inherent member of this name, for any arguments of a user's type.
    fn has_inherent(&mut self, owner: &Ty, name: &Segment) -> bool {
        let program = &self.session.program;
        let owner = match owner.head {
            Head::Adt(id) if !program.is_library(id) => {
                owner.map_args(|_| self.solver.table.fresh())
            }
            _ => owner.clone(),
        };
        let mut members = program.associated(&name.name).iter();
        members.any(|&id| {
            program.declaring_trait(id).is_none()
                && program.sees(self.owner, id)
                && self.fits(id, Subject::Owner(&owner), name.span)
        })
    }

    fn in_scope(&self, id: DefId, subject: &Ty, choice: &Choice<'_>) -> Result<Option<Claim>> {
        let program = &self.session.program;
        let Some(of_trait) =
            program.declaring_trait(id).filter(|_| !self.is_surely_in_scope(id, subject))
        else {
            return Ok(None);
        };
        if let Some(path) = Library::get().complete(program.library_name(of_trait)) {
            return Ok(Some(Claim::UnrivalledInLibrary(path.to_owned())));
        }
        let reachable = program.reachable(program.defs[self.owner].unit);
        let by_path = reachable.into_iter().find(|&(_, found)| found == of_trait);
        let claim = self
            .by_marker(of_trait, subject, choice.call)
            .or(by_path.map(|(path, _)| Claim::Unrivalled(path)));
        claim.map(Some).ok_or_else(|| {
            let of_trait = program.item(of_trait).written_name();
            let message = format!("kernels cannot confirm that `{of_trait}` is in scope here");
            Errors::refusal(
                choice.name.span,
                message,
                format!("import `{of_trait}` by a `use` inside this function"),
            )
        })
    }

    /// A marker takes only `&self`, from which rustc has to infer all of the trait's arguments.
    fn by_marker(&self, of_trait: DefId, subject: &Ty, call: Option<Span>) -> Option<Claim> {
        let program = &self.session.program;
        let is_open = program.param_count(of_trait) > 1 && program.impls(of_trait).len() > 1;
        match (subject.head, call) {
            _ if is_open || program.is_library(of_trait) => None,
            (Head::Reference(_), _) => None,
            (_, Some(call)) => Some(Claim::InScopeFor(of_trait, call)),
            (Head::Primitive(primitive), None) => {
                Some(Claim::InScopeOn(of_trait, Named::Standard(primitive.name().to_owned())))
            }
            (Head::Adt(id), None) if subject.args.is_empty() && !program.is_library(id) => {
                Some(Claim::InScopeOn(of_trait, Named::Marked(id)))
            }
            _ => None,
        }
    }
}

/// The error for a `member` that rustc may not take `name` for.
pub(super) fn unconfirmed(session: &Session<'_>, member: DefId, name: &Segment) -> Errors {
    let (program, written) = (&session.program, &name.name);
    let (owner, path) = match program.declaring_trait(member) {
        Some(id) => (
            format!("that of `{}`", program.item(id).written_name()),
            program.item(id).written_name(),
        ),
        None => ("the type's own".to_owned(), "Trait"),
    };
    Errors::refusal(
        name.span,
        format!("kernels cannot confirm that this `{written}` is {owner}"),
        format!("call it by its path, as `{path}::{written}(..)`"),
    )
}

impl Session<'_> {
    /// Types of the standard library that between them have the inherent members of `ty`.
    fn standard_texts(&self, ty: &Ty) -> Vec<String> {
        let text = |arg| self.standard_texts(arg).pop().unwrap_or("u8".to_owned());
        let args: Vec<_> = ty.args.iter().map(text).collect();
        vec![match (ty.head, self.library_type(ty)) {
            (Head::Primitive(primitive), _) => primitive.name().to_owned(),
            (Head::Str, _) => return vec!["str".to_owned(), "&'static str".to_owned()],
            (Head::Array, _) => format!("[{}; 1]", args[0]),
            (Head::Slice, _) => format!("[{}]", args[0]),
            (Head::Reference(kind), _) => {
                format!("&'static {} {}", kind.choose("", "mut"), args[0])
            }
            (Head::Pointer(kind), _) => format!("*{} {}", kind.choose("const", "mut"), args[0]),
            (_, "") => return Vec::new(),
            (_, name) => return Library::get().standard_types(name, &args),
        }]
    }

    /// Arguments for which a marked type is well formed, if its unit can name any.
    pub fn stand_ins(&self, adt: DefId) -> Option<Vec<StandIn>> {
        let (program, mut solver) = (&self.program, Solver::new(self, Vec::new()).seen_from(adt));
        let (goals, args) =
            (self.all_predicates(adt).ok()?, solver.table.fresh_list(program.param_count(adt)));
        let params = program.item(adt).generics.params.iter().zip(&args);
        let chosen = params.map(|(param, arg)| {
            if param.const_type.is_some() {
                return Some(StandIn::Constant);
            }
            let (stand_in, ty) = self.plain_types(adt).find(|(_, ty)| {
                solver.probe(|solver| {
                    solver.table.unify(arg, ty)
                        && goals.iter().all(|goal| {
                            solver.require(&goal.substitute(&args), Span::KERNEL)
                                || ty.primitive().is_some_and(Primitive::is_int)
                                    && solver.is_left_to_rustc(goal)
                        })
                })
            })?;
            solver.table.unify(arg, &ty).then_some(stand_in)
        });
        chosen.collect()
    }

    /// The types with no arguments that are as widely visible as `adt`. The first two meet most of
    /// the bounds that we cannot see.
    fn plain_types(&self, adt: DefId) -> impl Iterator<Item = (StandIn, Ty)> {
        let program = &self.program;
        let primitives = [Primitive::F32, Primitive::U32].into_iter().chain(Primitive::all());
        let items =
            program.reachable(program.defs[adt].unit).into_iter().filter(move |&(_, id)| {
                matches!(program.item(id).kind, ItemKind::Adt(_))
                    && program.param_count(id) == 0
                    && (!program.item(id).is_restricted || program.item(adt).is_restricted)
            });
        primitives
            .map(|primitive| (StandIn::Primitive(primitive), primitive.into()))
            .chain(items.map(|(path, id)| (StandIn::Item(path), Ty::leaf(Head::Adt(id)))))
    }
}
