//! Members of the types of which rustc knows only the bounds: type parameters, and results that are
//! `impl Trait`. A member of a bound wins there, even if we cannot see the bound, and the members of
//! the type behind an `impl Trait` do not count, though we look at that type.

use super::Checker;
use super::claim::{Choice, Claim, Named, unconfirmed};
use super::method::Subject;
use crate::front::ast::{Type, TypeKind};
use crate::front::error::Result;
use crate::front::program::DefId;
use crate::front::types::{Head, Ty};

impl Checker<'_, '_> {
    /// Refuses the choice of `member` if a bound may overrule it, or gives what rules that out.
    pub(super) fn not_veiled(
        &mut self,
        member: DefId,
        choice: &Choice<'_>,
    ) -> Result<Option<Claim>> {
        let (session, owner) = (self.session, self.solver.table.resolve(&choice.owner));
        let of_trait = session.program.declaring_trait(member);
        for traits in self.opaque_bounds(&owner)? {
            let traits = session.with_supertraits(traits);
            if (of_trait.is_none() || !traits.contains(&of_trait))
                && (traits.contains(&None) || self.has_rival(member, &owner, choice))
            {
                return Err(unconfirmed(session, member, choice.name));
            }
        }
        let (Head::Param(param), Some(of_trait)) = (owner.head, of_trait) else { return Ok(None) };
        if self.is_bound(of_trait, &owner) {
            return Ok(None);
        }
        let traits = session.with_supertraits(session.traits_of_param(self.owner, param));
        if traits.contains(&None) {
            return Err(unconfirmed(session, member, choice.name));
        }
        // Of the library's traits, only this one lacks members that Rust's has.
        let iterates = traits.contains(&Some(session.program.known("Iterator")));
        Ok(iterates.then(|| {
            let any = Named::Standard("dyn ::core::iter::Iterator<Item = u8>".to_owned());
            Claim::NotInherent(any, choice.name.name.clone())
        }))
    }

    /// The traits of each `impl Trait` that the body meets, and that has `hidden` behind it.
    fn opaque_bounds(&self, hidden: &Ty) -> Result<Vec<Vec<Option<DefId>>>> {
        let mut found = Vec::new();
        for callee in &self.opaque_calls {
            let callee = self.solver.table.resolve(callee);
            let (Head::Item(id), Some((_, result))) =
                (callee.head, self.session.call_types(&callee)?)
            else {
                continue;
            };
            let written = self.session.program.item(id).function().map(|function| &function.result);
            let mut open: Vec<(&Type, &Ty)> = written.into_iter().zip([&result]).collect();
            while let Some((written, ty)) = open.pop() {
                match &written.kind {
                    TypeKind::Opaque(bounds) if ty == hidden => {
                        found.push(self.session.traits(id, bounds.iter()));
                    }
                    _ => open.extend(written.parts().iter().zip(&ty.args)),
                }
            }
        }
        Ok(found)
    }

    /// Whether a trait gives `owner` another member of the same name.
    fn has_rival(&mut self, member: DefId, owner: &Ty, choice: &Choice<'_>) -> bool {
        let program = &self.session.program;
        program.associated(&choice.name.name).iter().any(|&other| {
            other != member
                && program.declaring_trait(other).is_some()
                && self.fits(other, Subject::Owner(owner), choice.name.span)
        })
    }
}
