//! Types and generics.

use syn::punctuated::Punctuated;
use syn::{Token, TypeParamBound};

use super::{Converter, name_of};
use crate::front::ast::{
    Arguments, GenericParam, Generics, Mutability, Name, Path, Root, Type, TypeKind,
};
use crate::ir::Variability;
use crate::source::Span;

impl TypeKind {
    pub(super) fn at(self, span: Span) -> Type {
        Type { span, kind: self, declared: Variability::Inferred }
    }
}

pub(super) fn mutability(is_mutable: bool) -> Mutability {
    if is_mutable { Mutability::Mutable } else { Mutability::Shared }
}

fn is_str(ty: &syn::Type) -> bool {
    matches!(ty, syn::Type::Path(path) if path.path.is_ident("str"))
}

/// The type that is a path's root alone.
pub(super) fn root_type(span: Span, root: Root) -> Type {
    TypeKind::Path(Box::new(Path { span, root, arguments: Arguments::default(), rest: Vec::new() }))
        .at(span)
}

impl Converter<'_> {
    pub(super) fn ty(&mut self, ty: &mut syn::Type) -> Type {
        let (first, kind) = match ty {
            syn::Type::Group(group) => return self.ty(&mut group.elem),
            syn::Type::Paren(paren) => return self.ty(&mut paren.elem),
            syn::Type::Path(path) => return self.path_type(path),
            syn::Type::Tuple(tuple) => {
                let parts = tuple.elems.iter_mut().map(|part| self.ty(part)).collect();
                (tuple.paren_token.span.join(), TypeKind::Tuple(parts))
            }
            syn::Type::Array(array) => {
                let (element, length) =
                    (self.ty(&mut array.elem), self.const_argument(&mut array.len));
                (
                    array.bracket_token.span.join(),
                    TypeKind::Array(Box::new(element), Box::new(length)),
                )
            }
            syn::Type::Slice(slice) => (
                slice.bracket_token.span.join(),
                TypeKind::Slice(Box::new(self.ty(&mut slice.elem))),
            ),
            syn::Type::Reference(reference) if is_str(&reference.elem) => {
                return TypeKind::Str.at(self.spans.of(reference));
            }
            syn::Type::Reference(reference) => {
                (reference.and_token.span, self.reference(reference))
            }
            syn::Type::Ptr(pointer) => {
                let is_mutable = matches!(pointer.mutability, syn::PointerMutability::Mut(_));
                let pointee = Box::new(self.ty(&mut pointer.elem));
                (pointer.star_token.span, TypeKind::Pointer(mutability(is_mutable), pointee))
            }
            syn::Type::Never(never) => (never.bang_token.span, TypeKind::Never),
            syn::Type::Infer(infer) => (infer.underscore_token.span, TypeKind::Infer),
            syn::Type::ImplTrait(opaque) => {
                (opaque.impl_token.span, TypeKind::Opaque(self.bounds(&mut opaque.bounds)))
            }
            _ => return self.unsupported_type(ty),
        };
        let last = match &kind {
            TypeKind::Reference(_, inner) | TypeKind::Pointer(_, inner) => {
                self.spans.last(inner.span)
            }
            _ => first,
        };
        kind.at(self.spans.between(first, last))
    }

    fn reference(&mut self, reference: &mut syn::TypeReference) -> TypeKind {
        TypeKind::Reference(
            mutability(reference.mutability.is_some()),
            Box::new(self.ty(&mut reference.elem)),
        )
    }

    fn unsupported_type(&mut self, ty: &syn::Type) -> Type {
        let (what, help) = match ty {
            syn::Type::TraitObject(_) => ("`dyn`", "use a generic parameter, or an enum"),
            syn::Type::FnPtr(_) => {
                ("function pointers", "take an `impl Fn(..)`, or `match` on an enum")
            }
            _ => ("this kind of type", "write the type out"),
        };
        let span = self.spans.of(ty);
        self.refuse(span, what, help);
        TypeKind::Unsupported.at(span)
    }

    fn path_type(&mut self, ty: &mut syn::TypePath) -> Type {
        let mut path = self.path(ty.qself.as_mut(), &mut ty.path);
        let declared = match &path.root {
            Root::Library(name) if &**name == "spmd::Uniform" => Some(Variability::Uniform),
            Root::Library(name) if &**name == "spmd::Varying" => Some(Variability::Varying),
            _ => None,
        };
        let span = path.span;
        match declared.and_then(|declared| Some((declared, path.arguments.types.pop()?))) {
            Some((declared, inner)) => Type { span, declared, ..inner },
            None => TypeKind::Path(Box::new(path)).at(span),
        }
    }

    pub(super) fn result_type(
        &mut self,
        output: &mut syn::ReturnType,
        default: TypeKind,
        span: Span,
    ) -> Type {
        match output {
            syn::ReturnType::Default => default.at(span),
            syn::ReturnType::Type(_, ty) => self.ty(ty),
        }
    }

    pub(super) fn const_argument(&mut self, value: &mut syn::Expr) -> Type {
        if let syn::Expr::Infer(infer) = value {
            return TypeKind::Infer.at(self.spans.token(infer.underscore_token.span));
        }
        let outer = std::mem::take(&mut self.scopes.body);
        let value = self.expr(value);
        self.scopes.body = outer;
        let span = value.span;
        TypeKind::Const(Box::new(value)).at(span)
    }

    pub(super) fn bounds(
        &mut self,
        bounds: &mut Punctuated<TypeParamBound, Token![+]>,
    ) -> Vec<Path> {
        let traits = bounds.iter_mut().filter_map(|bound| match bound {
            TypeParamBound::Trait(bound) if bound.maybe.is_none() => Some(&mut bound.path),
            _ => None,
        });
        traits.map(|path| self.path(None, path)).collect()
    }

    /// Brings the parameters into scope, where they stay.
    pub(super) fn generics(&mut self, written: &mut syn::Generics) -> Generics {
        let first = self.scopes.generics.len();
        self.scopes.generics.extend(written.params.iter().filter_map(|param| match param {
            syn::GenericParam::Type(param) => Some(name_of(&param.ident)),
            syn::GenericParam::Const(param) => Some(name_of(&param.ident)),
            syn::GenericParam::Lifetime(_) => None,
        }));
        let mut generics = Generics::default();
        for param in &mut written.params {
            let (ident, default, const_type) = match param {
                syn::GenericParam::Lifetime(_) => continue,
                syn::GenericParam::Type(param) => {
                    let bounds = self.bounds(&mut param.bounds);
                    generics.bound_param(first + generics.params.len(), bounds);
                    (&param.ident, param.default.as_mut().map(|(_, ty)| self.ty(ty)), None)
                }
                syn::GenericParam::Const(param) => {
                    let default =
                        param.default.as_mut().map(|(_, value)| self.const_argument(value));
                    (&param.ident, default, Some(self.ty(&mut param.ty)))
                }
            };
            generics.params.push(GenericParam { name: name_of(ident), default, const_type });
        }
        for predicate in written.where_clause.iter_mut().flat_map(|clause| &mut clause.predicates) {
            if let syn::WherePredicate::Type(predicate) = predicate {
                for bound in self.bounds(&mut predicate.bounds) {
                    generics.bounds.push((self.ty(&mut predicate.bounded_ty), bound));
                }
            }
        }
        generics
    }

    /// Adds a parameter that is not written in angle brackets, and gives it as a type.
    pub(super) fn implicit_param(
        &mut self,
        generics: &mut Generics,
        name: Name,
        bounds: Vec<Path>,
        span: Span,
    ) -> Type {
        let index = self.scopes.generics.len();
        self.scopes.generics.push(name.clone());
        generics.params.push(GenericParam { name, default: None, const_type: None });
        generics.bound_param(index, bounds);
        root_type(span, Root::Param(index as u32))
    }

    /// Turns each `impl Trait` in a parameter's type into a generic parameter.
    pub(super) fn name_opaque_types(&mut self, ty: &mut Type, generics: &mut Generics) {
        match &mut ty.kind {
            TypeKind::Opaque(bounds) => {
                let bounds = std::mem::take(bounds);
                ty.kind = self.implicit_param(generics, "impl ..".into(), bounds, ty.span).kind;
            }
            TypeKind::Reference(_, inner) | TypeKind::Slice(inner) | TypeKind::Array(inner, _) => {
                self.name_opaque_types(inner, generics);
            }
            TypeKind::Tuple(parts) => {
                parts.iter_mut().for_each(|part| self.name_opaque_types(part, generics))
            }
            TypeKind::Path(path) => {
                path.arguments
                    .types
                    .iter_mut()
                    .for_each(|part| self.name_opaque_types(part, generics));
            }
            _ => {}
        }
    }
}

impl Generics {
    pub(super) fn bound_param(&mut self, index: usize, bounds: Vec<Path>) {
        let subject = |bound: &Path| root_type(bound.span, Root::Param(index as u32));
        self.bounds.extend(bounds.into_iter().map(|bound| (subject(&bound), bound)));
    }
}
