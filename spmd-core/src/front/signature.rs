//! What items declare: signatures, fields, bounds and the headers of `impl`s.

use std::rc::Rc;

use super::ast::{ItemKind, Path, Type, TypeKind};
use super::error::{Errors, Result};
use super::limits::MAX_TYPE_SIZE;
use super::program::DefId;
use super::resolve::Resolver;
use super::session::Session;
use super::types::{Goal, Head, Ty};

pub struct Signature {
    pub params: Vec<Ty>,
    /// `None` where it holds an `impl Trait`, so that only the body tells it.
    pub result: Option<Ty>,
}

impl<'a> Session<'a> {
    /// A type that is written in an item, outside any body.
    pub fn declared(&self, owner: DefId, ty: &'a Type) -> Result<Ty> {
        self.query(&self.declared_types, (owner, ty.span), ty.span, || {
            Resolver::new(self, owner).ty(ty)
        })
    }

    pub fn signature(&self, id: DefId) -> Result<Rc<Signature>> {
        let item = self.program.item(id);
        self.query(&self.signatures, id, item.span, || {
            let function =
                item.function().ok_or_else(|| Errors::doubt(item.span, "expected a function"))?;
            let params = function.params.iter().map(|(_, ty)| self.declared(id, ty));
            let params = all(params)?;
            let result =
                (!is_opaque(&function.result)).then(|| self.declared(id, &function.result));
            Ok(Rc::new(Signature { params, result: result.transpose()? }))
        })
    }

    /// The parameter and result types of a function or a tuple variant.
    pub fn call_types(&self, callee: &Ty) -> Result<Option<(Vec<Ty>, Ty)>> {
        let (params, result) = match callee.head {
            Head::Variant(id, variant) => {
                let adt = Ty::new(Head::Adt(id), callee.args.clone());
                return Ok(Some((self.fields(&adt, variant)?, adt)));
            }
            Head::Item(id) => {
                let signature = self.signature(id)?;
                let result =
                    signature.result.clone().map_or_else(|| self.revealed_result(id), Ok)?;
                (signature, result)
            }
            _ => return Ok(None),
        };
        let params = params.params.iter().map(|param| param.substitute(&callee.args)).collect();
        Ok(Some((params, result.substitute(&callee.args))))
    }

    fn revealed_result(&self, id: DefId) -> Result<Ty> {
        if self.program.declaring_trait(id).is_some() {
            let message = "kernels cannot use `impl Trait` as the result of a trait's method";
            return Err(Errors::refusal(
                self.program.item(id).span,
                message,
                "use an associated type",
            ));
        }
        Ok(self.check_item(id, &self.identity(id))?.result.clone())
    }

    /// The field types of a tuple, or of one variant. They may hold associated types.
    pub fn fields(&self, ty: &Ty, variant: usize) -> Result<Vec<Ty>> {
        let Head::Adt(id) = ty.head else { return Ok(ty.args.clone()) };
        self.require_supported(id)?;
        let fields = &self.program.adt(id).variants[variant].fields;
        all(fields.iter().map(|(_, field)| Ok(self.declared(id, field)?.substitute(&ty.args))))
    }

    /// The position of a field of a tuple or a variant.
    pub fn field_position(&self, ty: &Ty, variant: usize, name: &str) -> Option<usize> {
        match ty.head {
            Head::Tuple => name.parse().ok().filter(|&position| position < ty.args.len()),
            Head::Adt(id) => self
                .program
                .adt(id)
                .variants
                .get(variant)?
                .fields
                .iter()
                .position(|(field, _)| &**field == name),
            _ => None,
        }
    }

    /// What an `impl` is of: a type, or a trait with its arguments. A trait is its own header.
    pub fn header(&self, id: DefId) -> Result<Ty> {
        let item = self.program.item(id);
        self.query(&self.headers, id, item.span, || match &item.kind {
            ItemKind::Impl { of_trait: None, self_type, .. } => self.declared(id, self_type),
            ItemKind::Impl { of_trait: Some(path), self_type, .. } => {
                let header =
                    Resolver::new(self, id).trait_ref(path, self.declared(id, self_type)?)?;
                header.ok_or_else(|| self.unknown_item(path))
            }
            _ => Ok(Ty::new(Head::Trait(id), self.identity(id))),
        })
    }

    /// The bounds that are written on an item itself. Those of traits that we cannot see are left
    /// to rustc.
    pub fn own_predicates(&self, id: DefId) -> Result<Rc<Vec<Goal>>> {
        let item = self.program.item(id);
        self.query(&self.predicates, id, item.span, || {
            let (mut resolver, mut goals) = (Resolver::new(self, id), Vec::new());
            for (subject, bound) in &item.generics.bounds {
                let subject = resolver.ty(subject)?;
                goals.extend(resolver.bound(bound, subject)?);
            }
            if let ItemKind::Alias(None, bounds) = &item.kind {
                for bound in bounds {
                    goals.extend(
                        resolver.bound(bound, Ty::new(Head::Assoc(id), self.identity(id)))?,
                    );
                }
            }
            Ok(Rc::new(goals))
        })
    }

    /// What the parent of an item requires: the bounds of an `impl`, or that a trait is implemented.
    pub fn inherited_predicates(&self, id: DefId) -> Result<Vec<Goal>> {
        match (self.program.declaring_trait(id), self.program.defs[id].parent) {
            (Some(of_trait), _) => Ok(vec![Goal::holds(of_trait, self.identity(of_trait))]),
            (None, Some(parent)) => Ok(self.own_predicates(parent)?.to_vec()),
            (None, None) => Ok(Vec::new()),
        }
    }

    /// Everything that a use of an item requires, and that its body may assume.
    pub fn all_predicates(&self, id: DefId) -> Result<Vec<Goal>> {
        Ok([self.inherited_predicates(id)?, self.own_predicates(id)?.to_vec()].concat())
    }

    /// Adds what the goals imply through supertraits.
    pub fn elaborate(&self, mut goals: Vec<Goal>) -> Result<Vec<Goal>> {
        let mut next = 0;
        while let Some(Goal { subject, .. }) =
            goals.get(next).filter(|_| next < MAX_TYPE_SIZE as usize).cloned()
        {
            next += 1;
            let Head::Trait(id) = subject.head else { continue };
            for implied in self
                .own_predicates(id)?
                .iter()
                .filter(|goal| goal.subject.args[0].head == Head::Param(0))
            {
                let implied = implied.substitute(&subject.args);
                if implied.subject.size < MAX_TYPE_SIZE && !goals.contains(&implied) {
                    goals.push(implied);
                }
            }
        }
        Ok(goals)
    }

    pub fn unknown_item(&self, path: &Path) -> Errors {
        super::library::unknown_item(path)
    }
}

/// Collects every error, not only the first.
pub fn all<T>(results: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let (mut values, mut errors) = (Vec::new(), None::<Errors>);
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(more) => errors.get_or_insert_default().add(more),
        }
    }
    errors.map_or(Ok(values), Err)
}

/// Whether a type holds an `impl Trait`.
pub fn is_opaque(ty: &Type) -> bool {
    matches!(ty.kind, TypeKind::Opaque(_)) || ty.parts().iter().any(is_opaque)
}
