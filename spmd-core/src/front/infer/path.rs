//! Paths to values and to variants.

use super::Checker;
use super::claim::Choice;
use super::method::Subject;
use crate::front::ast::{Arguments, ItemKind, Path, Root, Segment};
use crate::front::error::{Errors, Result};
use crate::front::primitive::Primitive;
use crate::front::program::DefId;
use crate::front::signature::is_opaque;
use crate::front::types::{Head, Ty};
use crate::source::Span;

impl<'a> Checker<'_, 'a> {
    /// The type of a path as an expression.
    pub(super) fn value_path(&mut self, path: &'a Path, span: Span) -> Result<Ty> {
        let target = self.value_target(path)?;
        self.typed.targets.insert(span, target.clone());
        let program = &self.session.program;
        match (target.head, &path.root) {
            (Head::Variant(id, variant), _) if !program.adt(id).variants[variant].is_tuple => {
                Ok(Ty::new(Head::Adt(id), target.args.clone()))
            }
            (Head::Item(id), _) => match &program.item(id).kind {
                ItemKind::Const(ty, _) => Ok(self
                    .solver
                    .normalise(&self.session.declared(id, ty)?.substitute(&target.args), span)),
                _ => Ok(target),
            },
            (_, Root::Param(index)) if path.rest.is_empty() => {
                let param = program
                    .param(self.owner, *index as usize)
                    .and_then(|param| param.const_type.as_ref());
                self.written_type(param.ok_or_else(|| Errors::doubt(span, "expected a value"))?)
            }
            _ => Ok(target),
        }
    }

    fn value_target(&mut self, path: &'a Path) -> Result<Ty> {
        if let Some(standard) = self.float_constant(path)?.or_else(|| self.memory_ordering(path)) {
            return Ok(standard);
        }
        let Some((last, before)) = path.rest.split_last() else {
            return self.imported_variant(path).map_or_else(|| self.lone_value(path), Ok);
        };
        if let Some(trait_ref) = self.trait_prefix(path, before)? {
            return self.trait_member(&trait_ref, last);
        }
        let ty = self.type_prefix(path, before)?;
        if let Some(variant) = self.enum_variant(&ty, last)? {
            return Ok(variant);
        }
        let found = self.choose(last, Subject::Owner(&ty))?;
        if found.is_none_or(|id| !self.session.program.is_library(id)) {
            self.require_not_standard(&ty, last)?;
        }
        let id = found.ok_or_else(|| self.no_such_member(&ty, last))?;
        let callee = self.instantiate_member(id, Subject::Owner(&ty), last)?;
        self.note_choice(Choice { name: last, callee: callee.clone(), owner: ty, call: None });
        Ok(callee)
    }

    /// `f32::consts::PI`, or a `PI` that was imported from there or from `f64::consts`.
    fn float_constant(&mut self, path: &Path) -> Result<Option<Ty>> {
        let program = &self.session.program;
        let (float, name) = match &path.root {
            Root::Library(written) => match written.split_once("::consts::") {
                Some((float, name)) => (Primitive::from_name(float), name),
                None => return Ok(None),
            },
            Root::Import(written)
                if program.marked_import(program.defs[self.owner].unit, written).is_none() =>
            {
                (None, written.strip_prefix("consts::").unwrap_or(written))
            }
            _ => return Ok(None),
        };
        let is_of_consts = |id: &&DefId| {
            program.defs[**id].parent.is_some_and(|parent| {
                self.session
                    .header(parent)
                    .is_ok_and(|ty| self.session.library_type(&ty) == "Consts")
            })
        };
        let Some(&id) = program.associated(name).iter().find(is_of_consts) else { return Ok(None) };
        if let Root::Import(written) = &path.root {
            self.has_guessed = true;
            self.typed
                .guesses
                .push((written.clone(), format!("{}::consts::{name}", self.float_guess.name())));
        }
        Ok(Some(Ty::new(Head::Item(id), vec![float.unwrap_or(self.float_guess).into()])))
    }

    /// `Ordering::Relaxed` or `Relaxed`, since `Ordering` alone is taken for that of `cmp`.
    fn memory_ordering(&mut self, path: &Path) -> Option<Ty> {
        let (program, Root::Import(written) | Root::Library(written)) =
            (&self.session.program, &path.root)
        else {
            return None;
        };
        let (name, real) = match &path.rest[..] {
            [] => (written, format!("sync::atomic::Ordering::{written}")),
            [variant] if written.ends_with("Ordering") => {
                (&variant.name, "sync::atomic::Ordering".to_owned())
            }
            _ => return None,
        };
        let id = program.known("MemoryOrdering");
        let variant = program.adt(id).variants.iter().position(|variant| variant.name == *name)?;
        if let Root::Import(_) = path.root {
            program.marked_import(program.defs[self.owner].unit, written).is_none().then_some(())?;
            self.typed.guesses.push((written.clone(), real));
        }
        Some(Ty::leaf(Head::Variant(id, variant)))
    }

    /// A lone name with no carrier, such as `Circle` after `use Shape::*`, if the unit names its enum.
    fn imported_variant(&mut self, path: &Path) -> Option<Ty> {
        let (program, Root::Import(name)) = (&self.session.program, &path.root) else {
            return None;
        };
        let unit = program.defs[self.owner].unit;
        if program.marked_import(unit, name).is_some() || !path.arguments.types.is_empty() {
            return None;
        }
        let (of_enum, id, variant) =
            program.reachable(unit).into_iter().find_map(|(of_enum, id)| {
                let ItemKind::Adt(adt) = &program.item(id).kind else { return None };
                Some((
                    of_enum,
                    id,
                    adt.variants.iter().position(|variant| adt.is_enum && variant.name == *name)?,
                ))
            })?;
        self.typed.variants.push((name.clone(), of_enum));
        Some(Ty::new(
            Head::Variant(id, variant),
            self.solver.table.fresh_list(program.param_count(id)),
        ))
    }

    fn lone_value(&mut self, path: &'a Path) -> Result<Ty> {
        match path.root {
            Root::Param(index) => return Ok(Ty::leaf(Head::Param(index)).substitute(&self.args)),
            Root::Own(_) | Root::Library(_) | Root::Import(_) => {
                let id = self.resolver().item(path)?;
                if let ItemKind::Unsupported = self.session.program.item(id).kind {
                    self.session.require_supported(id)?;
                }
                if let ItemKind::Function(_) | ItemKind::Const(..) =
                    self.session.program.item(id).kind
                {
                    return self.instantiate_item(id, Vec::new(), &path.arguments, path.span);
                }
            }
            _ => {}
        }
        self.struct_variant(path, &[])
    }

    fn struct_variant(&mut self, path: &'a Path, segments: &'a [Segment]) -> Result<Ty> {
        let ty = self.type_prefix(path, segments)?;
        match ty.head {
            Head::Adt(id) if !self.session.program.adt(id).is_enum => {
                Ok(Ty::new(Head::Variant(id, 0), ty.args.clone()))
            }
            _ => Err(Errors::doubt(path.span, "expected a struct or a variant")),
        }
    }

    /// An item with its generic arguments, whose bounds are now required.
    pub(super) fn instantiate_item(
        &mut self,
        id: DefId,
        inherited: Vec<Ty>,
        written: &'a Arguments,
        span: Span,
    ) -> Result<Ty> {
        let args = self.written_arguments(id, inherited, written, span)?;
        for goal in self.session.all_predicates(id)? {
            self.require(&goal.substitute(&args), span)?;
        }
        let item = Ty::new(Head::Item(id), args);
        if self
            .session
            .program
            .item(id)
            .function()
            .is_some_and(|function| is_opaque(&function.result))
        {
            self.opaque_calls.push(item.clone());
        }
        Ok(item)
    }

    fn written_arguments(
        &mut self,
        id: DefId,
        mut known: Vec<Ty>,
        written: &'a Arguments,
        span: Span,
    ) -> Result<Vec<Ty>> {
        let all = self.resolver().arguments(id, known.clone(), written, true, span)?;
        let own: Vec<_> =
            all[known.len()..].iter().map(|arg| self.instantiate(arg, span)).collect();
        known.extend(own);
        Ok(known)
    }

    fn type_prefix(&mut self, path: &'a Path, segments: &'a [Segment]) -> Result<Ty> {
        let ty = self.resolver().path_type(path, segments, true)?;
        let ty = self.instantiate(&ty, path.span);
        self.settled(&ty)
    }

    /// The trait of `Trait::name` or `<T as Trait>::name`.
    fn trait_prefix(&mut self, path: &'a Path, segments: &[Segment]) -> Result<Option<Ty>> {
        let (of_trait, subject) = match &path.root {
            _ if !segments.is_empty() => return Ok(None),
            Root::Qualified(ty, Some(of_trait)) => (&**of_trait, self.written_type(ty)?),
            Root::Own(_) | Root::Library(_) | Root::Import(_) => (path, self.fresh()),
            _ => return Ok(None),
        };
        let id = self.resolver().item(of_trait)?;
        if !matches!(self.session.program.item(id).kind, ItemKind::Trait(_)) {
            return Ok(None);
        }
        if let Root::Qualified(..) = path.root {
            // Here an argument that is left out takes its default.
            let placeholder = self.fresh();
            let trait_ref = self
                .resolver()
                .trait_ref(of_trait, placeholder.clone())?
                .ok_or_else(Errors::default)?;
            self.unify(&placeholder, &subject, path.span)?;
            return Ok(Some(self.instantiate(&trait_ref, path.span)));
        }
        Ok(Some(Ty::new(
            Head::Trait(id),
            self.written_arguments(id, vec![subject], &of_trait.arguments, path.span)?,
        )))
    }

    fn trait_member(&mut self, trait_ref: &Ty, member: &'a Segment) -> Result<Ty> {
        let id = if let Head::Trait(id) = trait_ref.head {
            self.session.program.member(id, &member.name)
        } else {
            None
        };
        let id = id.ok_or_else(|| self.no_such_member(trait_ref, member))?;
        self.instantiate_item(id, trait_ref.args.clone(), &member.arguments, member.span)
    }

    fn enum_variant(&mut self, ty: &Ty, name: &'a Segment) -> Result<Option<Ty>> {
        let Head::Adt(id) = ty.head else { return Ok(None) };
        let adt = self.session.program.adt(id);
        let Some(variant) =
            adt.variants.iter().position(|variant| adt.is_enum && variant.name == name.name)
        else {
            return Ok(None);
        };
        if !name.arguments.types.is_empty() {
            let args = self.written_arguments(id, Vec::new(), &name.arguments, name.span)?;
            self.unify(&Ty::new(ty.head, args), ty, name.span)?;
        }
        Ok(Some(Ty::new(Head::Variant(id, variant), ty.args.clone())))
    }

    /// The type and variant that a struct expression or pattern at `span` names.
    pub(super) fn variant_path(&mut self, path: &'a Path, span: Span) -> Result<(Ty, usize)> {
        let of_enum = match path.rest.split_last() {
            Some((last, before)) if !matches!(path.root, Root::Qualified(_, Some(_))) => {
                let ty = self.type_prefix(path, before)?;
                self.enum_variant(&ty, last)?
            }
            _ => self.imported_variant(path),
        };
        let target = of_enum.map_or_else(|| self.struct_variant(path, &path.rest), Ok)?;
        let Head::Variant(id, variant) = target.head else { return Err(Errors::default()) };
        self.typed.targets.insert(span, target.clone());
        Ok((Ty::new(Head::Adt(id), target.args.clone()), variant))
    }
}
