//! From types and bounds as written to [`Ty`]s and [`Goal`]s.

use super::ast::{
    Arguments, Expr, ExprKind, ItemKind, Literal, Path, Root, Segment, Type, TypeKind,
};
use super::error::{Errors, Result};
use super::infer::Table;
use super::library::Library;
use super::limits::{MAX_DEPENDENCY_DEPTH, MAX_TYPE_SIZE};
use super::primitive::Primitive;
use super::program::DefId;
use super::session::Session;
use super::signature::all;
use super::types::{Goal, Head, Ty};
use crate::source::Span;

/// Resolves what is written inside one item, in terms of that item's generic parameters.
pub struct Resolver<'s, 'a> {
    session: &'s Session<'a>,
    owner: DefId,
    /// In a body, where types may be left out.
    table: Option<&'s mut Table>,
    /// The bounds of each `impl Trait` that was met.
    pub opaque_bounds: Vec<Goal>,
    depth: usize,
}

impl<'s, 'a> Resolver<'s, 'a> {
    pub fn new(session: &'s Session<'a>, owner: DefId) -> Self {
        Resolver { session, owner, table: None, opaque_bounds: Vec::new(), depth: 0 }
    }

    pub fn in_body(session: &'s Session<'a>, owner: DefId, table: &'s mut Table) -> Self {
        Resolver { table: Some(table), ..Resolver::new(session, owner) }
    }

    fn fresh(&mut self, span: Span) -> Result<Ty> {
        self.table
            .as_mut()
            .map(|table| table.fresh())
            .ok_or_else(|| Errors::doubt(span, "a type is missing here"))
    }

    pub fn ty(&mut self, ty: &'a Type) -> Result<Ty> {
        let (head, args) = match &ty.kind {
            TypeKind::Path(path) => return self.path_type(path, &path.rest, false),
            TypeKind::Infer => return self.fresh(ty.span),
            TypeKind::Const(_) => return self.const_argument(ty, Primitive::Usize.into()),
            TypeKind::Opaque(bounds) => return self.opaque(bounds, ty.span),
            TypeKind::Tuple(parts) => (Head::Tuple, all(parts.iter().map(|part| self.ty(part)))?),
            TypeKind::Array(element, length) => {
                (Head::Array, vec![self.ty(element)?, self.ty(length)?])
            }
            TypeKind::Slice(element) => (Head::Slice, vec![self.ty(element)?]),
            TypeKind::Reference(mutability, inner) => {
                (Head::Reference(*mutability), vec![self.ty(inner)?])
            }
            TypeKind::Pointer(mutability, inner) => {
                (Head::Pointer(*mutability), vec![self.ty(inner)?])
            }
            TypeKind::Str => (Head::Str, Vec::new()),
            TypeKind::Never => (Head::Never, Vec::new()),
            TypeKind::Unsupported => {
                return Err(self.session.require_supported(self.owner).err().unwrap_or_default());
            }
        };
        Ok(Ty::new(head, args))
    }

    fn opaque(&mut self, bounds: &'a [Path], span: Span) -> Result<Ty> {
        let hidden = self.fresh(span)?;
        for bound in bounds {
            let goals = self.bound(bound, hidden.clone())?;
            self.opaque_bounds.extend(goals);
        }
        Ok(hidden)
    }

    /// An array's length or a const argument, whose value has the type `of_value`.
    fn const_argument(&mut self, written: &'a Type, of_value: Ty) -> Result<Ty> {
        let bits = match &written.kind {
            TypeKind::Const(value) => match &unwrapped(value).kind {
                ExprKind::Literal(Literal::Int(bits, _)) => *bits,
                ExprKind::Path(path) if matches!(path.root, Root::Param(_)) => {
                    return self.path_type(path, &path.rest, false);
                }
                _ => self.session.evaluate(self.owner, value, of_value, &[])?.bits(),
            },
            TypeKind::Path(path) if !matches!(path.root, Root::Param(_)) => self
                .session
                .item_constant(&Ty::leaf(Head::Item(self.item(path)?)), path.span)?
                .bits(),
            _ => return self.ty(written),
        };
        Ok(Ty::leaf(Head::Const(bits)))
    }

    /// The item that a path starts with.
    pub fn item(&self, path: &Path) -> Result<DefId> {
        self.find_item(path).ok_or_else(|| self.session.unknown_item(path))
    }

    fn find_item(&self, path: &Path) -> Option<DefId> {
        let (program, unit) = (&self.session.program, self.session.program.defs[self.owner].unit);
        let id = program.root(unit, &path.root)?;
        if let Root::Import(written) = &path.root
            && program.marked_import(unit, written).is_none()
        {
            self.session.assume(unit, written, Library::get().complete(written)?);
        }
        Some(id)
    }

    /// The type that a path's root and `segments` name. In a value's path, arguments may be left out.
    pub fn path_type(
        &mut self,
        path: &'a Path,
        segments: &'a [Segment],
        in_value: bool,
    ) -> Result<Ty> {
        let (mut ty, segments) = match (&path.root, segments) {
            (Root::Primitive(primitive), _) => ((*primitive).into(), segments),
            (Root::Param(index), _) => (Ty::leaf(Head::Param(*index)), segments),
            (Root::SelfType, _) => (self.self_type(path.span)?, segments),
            (Root::Qualified(ty, Some(of_trait)), [first, rest @ ..]) => {
                let subject = self.ty(ty)?;
                let trait_ref = self
                    .trait_ref(of_trait, subject)?
                    .ok_or_else(|| self.session.unknown_item(of_trait))?;
                (self.assoc_of(&trait_ref, &first.name)?.ok_or_else(|| no_such_type(first))?, rest)
            }
            (Root::Qualified(ty, _), _) => (self.ty(ty)?, segments),
            _ => (self.item_type(path, in_value)?, segments),
        };
        for segment in segments {
            ty = self.assoc_type(&ty, matches!(path.root, Root::SelfType), segment)?;
        }
        if ty.size > MAX_TYPE_SIZE { Err(too_large(path.span)) } else { Ok(ty) }
    }

    fn self_type(&self, span: Span) -> Result<Ty> {
        let holder = self.session.program.defs[self.owner].parent.unwrap_or(self.owner);
        match &self.session.program.item(holder).kind {
            ItemKind::Impl { self_type, .. } => self.session.declared(holder, self_type),
            ItemKind::Adt(_) => Ok(Ty::new(Head::Adt(holder), self.session.identity(holder))),
            _ => Err(Errors::doubt(span, "there is no `Self` here")),
        }
    }

    fn item_type(&mut self, path: &'a Path, in_value: bool) -> Result<Ty> {
        let id = self.item(path)?;
        self.session.require_supported(id)?;
        let args = self.arguments(id, Vec::new(), &path.arguments, in_value, path.span)?;
        match &self.session.program.item(id).kind {
            ItemKind::Adt(_) => Ok(Ty::new(Head::Adt(id), args)),
            ItemKind::Alias(Some(ty), _) => Ok(self.session.declared(id, ty)?.substitute(&args)),
            _ => Err(Errors::doubt(path.span, "expected a type")),
        }
    }

    /// All the generic arguments of an item: those `known` already, those written, and then
    /// variables if `infer` is set, or else defaults.
    pub fn arguments(
        &mut self,
        id: DefId,
        mut known: Vec<Ty>,
        written: &'a Arguments,
        infer: bool,
        span: Span,
    ) -> Result<Vec<Ty>> {
        let mut written = written.types.iter();
        while let Some(param) = self.session.program.param(id, known.len()) {
            let argument = match (written.next(), &param.const_type, &param.default) {
                (Some(ty), Some(of_value), _) => {
                    self.const_argument(ty, self.session.declared(id, of_value)?)?
                }
                (Some(ty), None, _) => self.ty(ty)?,
                (None, _, Some(default)) if !infer => {
                    self.session.declared(id, default)?.substitute(&known)
                }
                (None, ..) => self.fresh(span)?,
            };
            known.push(argument);
        }
        Ok(known)
    }

    /// `None` for a trait that we cannot see.
    pub fn trait_ref(&mut self, path: &'a Path, subject: Ty) -> Result<Option<Ty>> {
        let is_trait =
            |&id: &DefId| matches!(self.session.program.item(id).kind, ItemKind::Trait(_));
        let Some(id) = self.find_item(path).filter(is_trait) else { return Ok(None) };
        Ok(Some(Ty::new(
            Head::Trait(id),
            self.arguments(id, vec![subject], &path.arguments, false, path.span)?,
        )))
    }

    /// What `subject: bound` says.
    pub fn bound(&mut self, bound: &'a Path, subject: Ty) -> Result<Vec<Goal>> {
        let Some(trait_ref) = self.trait_ref(bound, subject)? else { return Ok(Vec::new()) };
        let mut goals = vec![Goal { subject: trait_ref.clone(), equals: None }];
        for (name, ty) in &bound.arguments.bindings {
            if let Some(subject) = self.assoc_of(&trait_ref, name)? {
                goals.push(Goal { subject, equals: Some(self.ty(ty)?) });
            }
        }
        Ok(goals)
    }

    /// The associated type of a trait or one of its supertraits.
    fn assoc_of(&mut self, trait_ref: &Ty, name: &str) -> Result<Option<Ty>> {
        let Head::Trait(id) = trait_ref.head else { return Ok(None) };
        let program = &self.session.program;
        if let Some(assoc) = program
            .member(id, name)
            .filter(|&member| matches!(program.item(member).kind, ItemKind::Alias(..)))
        {
            self.session.require_supported(assoc)?;
            return Ok(Some(Ty::new(Head::Assoc(assoc), trait_ref.args.clone())));
        }
        let mut inside = Resolver { depth: self.depth + 1, ..Resolver::new(self.session, id) };
        Ok(inside.assoc_from_bounds(0, name)?.map(|assoc| assoc.substitute(&trait_ref.args)))
    }

    /// `Param::name`. Only bounds that can have it are resolved, since the others may mention it.
    fn assoc_from_bounds(&mut self, param: u32, name: &str) -> Result<Option<Ty>> {
        let program = &self.session.program;
        let bounds = program.lineage(self.owner).flat_map(|id| &program.item(id).generics.bounds);
        for (_, bound) in bounds.filter(|(subject, _)| is_param(subject, param)) {
            if self.depth < MAX_DEPENDENCY_DEPTH
                && self.find_item(bound).is_some_and(|id| self.can_have(id, name))
            {
                self.depth += 1;
                let trait_ref = self.trait_ref(bound, Ty::leaf(Head::Param(param)));
                let assoc = trait_ref?.map(|trait_ref| self.assoc_of(&trait_ref, name)).transpose();
                self.depth -= 1;
                return Ok(assoc?.flatten());
            }
        }
        Ok(None)
    }

    /// Whether a trait or one of its supertraits declares `name`.
    fn can_have(&self, of_trait: DefId, name: &str) -> bool {
        let traits = self.session.with_supertraits(vec![Some(of_trait)]);
        traits.into_iter().flatten().any(|id| self.session.program.member(id, name).is_some())
    }

    fn assoc_type(&mut self, base: &Ty, is_self: bool, segment: &Segment) -> Result<Ty> {
        let holder = self.session.program.defs[self.owner].parent.unwrap_or(self.owner);
        let in_trait = matches!(self.session.program.item(holder).kind, ItemKind::Trait(_));
        let mut found = None;
        if is_self || in_trait && base.head == Head::Param(0) {
            found = self.assoc_of(&self.session.header(holder)?, &segment.name)?;
        }
        if let (None, Head::Param(index)) = (&found, base.head) {
            found = self.assoc_from_bounds(index, &segment.name)?;
        }
        found.ok_or_else(|| no_such_type(segment))
    }
}

impl Session<'_> {
    /// The traits of some bounds inside `owner`. `None` is one that we cannot see, and that may have members.
    pub fn traits<'p>(
        &self,
        owner: DefId,
        bounds: impl Iterator<Item = &'p Path>,
    ) -> Vec<Option<DefId>> {
        let is_marker = |bound: &&Path| matches!(&bound.root, Root::Library(path) if matches!(&**path, "marker::Send" | "marker::Sized" | "marker::Sync"));
        let unit = self.program.defs[owner].unit;
        bounds
            .filter(|bound| !is_marker(bound))
            .map(|bound| self.program.root(unit, &bound.root))
            .collect()
    }

    /// The same, of the bounds that are written on a generic parameter.
    pub fn traits_of_param(&self, owner: DefId, param: u32) -> Vec<Option<DefId>> {
        let bounds =
            self.program.lineage(owner).flat_map(|id| &self.program.item(id).generics.bounds);
        self.traits(
            owner,
            bounds.filter(|(subject, _)| is_param(subject, param)).map(|(_, bound)| bound),
        )
    }

    pub fn with_supertraits(&self, mut traits: Vec<Option<DefId>>) -> Vec<Option<DefId>> {
        let mut next = 0;
        while let Some(&of_trait) = traits.get(next) {
            for found in of_trait.into_iter().flat_map(|id| self.traits_of_param(id, 0)) {
                traits.extend((!traits.contains(&found)).then_some(found));
            }
            next += 1;
        }
        traits
    }

    /// Records that we took an import for the library's `path`, so that rustc can confirm it.
    pub fn assume(&self, unit: super::program::UnitId, written: &super::ast::Name, path: &str) {
        let assumption = (unit, written.clone(), path.to_owned());
        if !self.assumptions.borrow().contains(&assumption) {
            self.assumptions.borrow_mut().push(assumption);
        }
    }
}

fn is_param(ty: &Type, param: u32) -> bool {
    let TypeKind::Path(path) = &ty.kind else { return false };
    path.rest.is_empty() && matches!(path.root, Root::Param(index) if index == param)
}

/// The expression inside any plain braces.
fn unwrapped(expr: &Expr) -> &Expr {
    match &expr.kind {
        ExprKind::Block(statements, Some(tail)) if statements.is_empty() => unwrapped(tail),
        _ => expr,
    }
}

fn no_such_type(segment: &Segment) -> Errors {
    let message = format!("kernels cannot see an associated type `{}` here", segment.name);
    Errors::doubt_with_help(segment.span, message, "declare its trait in a `#[spmd::module]`")
}

pub fn too_large(span: Span) -> Errors {
    Errors::refusal(
        span,
        "this type is too complex for a kernel",
        "nest fewer types, or use a struct or an array",
    )
}
