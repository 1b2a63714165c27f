//! Items.

use syn::{Fields, FnArg, ImplItem, ReceiverKind, TraitItem};

use super::derive::{derived_impls, derives};
use super::header::{
    Attribute, attribute_kind, default_tag, generic_idents, item_header, may_apply, parse_repr,
};
use super::scope::Meaning;
use super::types::{mutability, root_type};
use super::{Author, Converter, NodeKind, name_of, parse_options};
use crate::diagnostic::Diagnostic;
use crate::front::ast::{
    Adt, Arguments, Function, Generics, Item, ItemKind, Name, Pattern, Repr, Root, Type, TypeKind,
    Variant,
};
use crate::front::library::prelude_path;
use crate::front::primitive::Primitive;
use crate::source::Span;

impl Converter<'_> {
    /// Converts an item of the unit or of a block, and adds it to the unit.
    pub(super) fn item(&mut self, item: &mut syn::Item) {
        let outer =
            (std::mem::take(&mut self.scopes.generics), std::mem::take(&mut self.scopes.body));
        let outer_problems = std::mem::take(&mut self.problems);
        let (ident, attributes) = item_header(item);
        let name = match ident.and_then(|ident| self.scopes.item(&name_of(ident))) {
            Some(Meaning::Own(unique)) => unique.clone(),
            _ => "".into(),
        };
        let span = ident.map(|ident| self.spans.token(ident.span()));
        self.refuse_conditional(attributes);
        let converted = match self.problems[..] {
            [] => self.item_kind(item, span.unwrap_or(Span::KERNEL)),
            _ => span.map(|span| (span, Generics::default(), ItemKind::Unsupported)),
        };
        let problems = std::mem::replace(&mut self.problems, outer_problems);
        if let Some((span, generics, kind)) = converted {
            let is_restricted = matches!(kind, ItemKind::Adt(_))
                && !matches!(super::visibility(item), Some(syn::Visibility::Public(_)));
            self.items.push(Item { name, span, generics, kind, is_restricted, problems });
        }
        (self.scopes.generics, self.scopes.body) = outer;
        span.into_iter().for_each(|span| self.note_derives(item_header(item).1, span));
        let first = self.spans.next();
        derived_impls(item).iter_mut().for_each(|derived| self.derived(derived));
        self.spans.move_all(first, span.unwrap_or(Span::KERNEL));
    }

    /// Has rustc confirm that no other crate's macro stands under the name of a standard derive.
    fn note_derives(&mut self, attributes: &[syn::Attribute], span: Span) {
        for name in derives(attributes) {
            if let Some(path) = prelude_path(&name) {
                self.prelude_root(&syn::Ident::new(&name, self.spans.first(span)), path);
            }
        }
    }

    /// Converts code that we wrote, whose tree is about to be dropped.
    fn derived(&mut self, item: &mut syn::Item) {
        let nodes = std::mem::take(&mut self.nodes);
        self.item(item);
        self.nodes = nodes;
    }

    fn item_kind(
        &mut self,
        item: &mut syn::Item,
        span: Span,
    ) -> Option<(Span, Generics, ItemKind)> {
        if let syn::Item::Impl(syn::ItemImpl { attrs, .. })
        | syn::Item::Trait(syn::ItemTrait { attrs, .. }) = item
        {
            self.refuse_rewriting(attrs);
        }
        let tag = if let syn::Item::Enum(item) = item { default_tag(item) } else { None };
        let (generics, kind) = match item {
            syn::Item::Fn(item) => {
                let is_intrinsic =
                    item.attrs.iter().any(|attribute| attribute.path().is_ident("intrinsic"));
                let body =
                    (!is_intrinsic || self.author == Author::User).then_some(&mut *item.block);
                self.function(&item.attrs, &mut item.sig, body, span, &[])
            }
            syn::Item::Struct(item) => {
                let generics = self.generics(&mut item.generics);
                let variants = vec![self.variant(&item.ident, &mut item.fields, None)];
                (generics, adt(&item.attrs, variants, false, None))
            }
            syn::Item::Enum(item) => {
                let generics = self.generics(&mut item.generics);
                let variants = item.variants.iter_mut().map(|variant| {
                    self.refuse_conditional(&variant.attrs);
                    let discriminant = variant.discriminant.as_mut().map(|(_, value)| value);
                    self.variant(&variant.ident, &mut variant.fields, discriminant)
                });
                let variants = variants.collect();
                (
                    generics,
                    adt(&item.attrs, variants, true, tag.filter(|_| self.author == Author::User)),
                )
            }
            syn::Item::Const(item) if item.ident != "_" => {
                self.constant(&mut item.ty, Some(&mut item.expr), span)
            }
            syn::Item::Static(item) => {
                if matches!(item.mutability, syn::StaticMutability::Mut(_)) {
                    self.refuse(span, "a `static mut`", "pass a reference to it as a parameter");
                }
                self.constant(&mut item.ty, Some(&mut item.expr), span)
            }
            syn::Item::Type(item) => (
                self.generics(&mut item.generics),
                ItemKind::Alias(Some(self.ty(&mut item.ty)), Vec::new()),
            ),
            syn::Item::Trait(item) => self.trait_item(item, span),
            syn::Item::Impl(item) => return Some(self.impl_item(item)),
            syn::Item::Union(_) => {
                self.refuse(span, "unions", "use an enum, or `to_bits` and `from_bits`");
                (Generics::default(), ItemKind::Unsupported)
            }
            _ => return None,
        };
        Some((span, generics, kind))
    }

    fn constant(
        &mut self,
        ty: &mut syn::Type,
        value: Option<&mut syn::Expr>,
        span: Span,
    ) -> (Generics, ItemKind) {
        self.nodes.insert(NodeKind::Constant, ty, span);
        (Generics::default(), ItemKind::Const(self.ty(ty), value.map(|value| self.expr(value))))
    }

    fn variant(
        &mut self,
        ident: &syn::Ident,
        fields: &mut Fields,
        discriminant: Option<&mut syn::Expr>,
    ) -> Variant {
        let is_tuple = matches!(fields, Fields::Unnamed(_));
        let restricted = fields
            .iter()
            .zip(fields.members())
            .filter(|(field, _)| !matches!(field.vis, syn::Visibility::Public(_)))
            .map(|(_, member)| super::member_name(&member))
            .collect();
        let fields = fields.iter_mut().enumerate().map(|(position, field)| {
            self.refuse_conditional(&field.attrs);
            let name = field.ident.as_ref().map_or_else(|| position.to_string().into(), name_of);
            (name, self.ty(&mut field.ty))
        });
        let fields = fields.collect();
        Variant {
            name: name_of(ident),
            fields,
            restricted,
            is_tuple,
            discriminant: discriminant.map(|value| self.expr(value)),
        }
    }

    fn trait_item(&mut self, item: &mut syn::ItemTrait, span: Span) -> (Generics, ItemKind) {
        let mut generics = Generics::default();
        self.implicit_param(&mut generics, "Self".into(), Vec::new(), span);
        let written = self.generics(&mut item.generics);
        generics.params.extend(written.params);
        generics.bounds.extend(written.bounds);
        generics.bound_param(0, self.bounds(&mut item.supertraits));
        let members = item.items.iter_mut().filter_map(|member| match member {
            TraitItem::Fn(item) => {
                Some(self.member(&item.attrs, &item.sig.ident.clone(), |this, span| {
                    this.function(&item.attrs, &mut item.sig, item.default.as_mut(), span, &[])
                }))
            }
            TraitItem::Const(item) => Some(self.member(&item.attrs, &item.ident, |this, span| {
                this.constant(&mut item.ty, item.default.as_mut().map(|(_, value)| value), span)
            })),
            TraitItem::Type(item) => Some(self.member(&item.attrs, &item.ident, |this, span| {
                this.associated_type(&item.generics, span, |this| {
                    ItemKind::Alias(None, this.bounds(&mut item.bounds))
                })
            })),
            _ => None,
        });
        let members = members.collect();
        (generics, ItemKind::Trait(members))
    }

    fn impl_item(&mut self, item: &mut syn::ItemImpl) -> (Span, Generics, ItemKind) {
        let generics = self.generics(&mut item.generics);
        let outer = generic_idents(&item.generics);
        let of_trait = item.trait_.as_mut().map(|(path, _)| self.path(None, path));
        let self_type = self.ty(&mut item.self_ty);
        let items = item.items.iter_mut().filter_map(|member| match member {
            ImplItem::Fn(item) => {
                Some(self.member(&item.attrs, &item.sig.ident.clone(), |this, span| {
                    this.function(&item.attrs, &mut item.sig, Some(&mut item.block), span, &outer)
                }))
            }
            ImplItem::Const(item) => Some(self.member(&item.attrs, &item.ident, |this, span| {
                this.constant(&mut item.ty, Some(&mut item.expr), span)
            })),
            ImplItem::Type(item) => Some(self.member(&item.attrs, &item.ident, |this, span| {
                this.associated_type(&item.generics, span, |this| {
                    ItemKind::Alias(Some(this.ty(&mut item.ty)), Vec::new())
                })
            })),
            // It might override a trait's default, so nothing of the `impl` can be trusted.
            other => {
                let span = self.spans.of(other);
                self.refuse(span, "an `impl` that holds a macro", "write the items out");
                None
            }
        });
        let mut items: Vec<_> = items.collect();
        for (converted, written) in items.iter_mut().zip(&item.items).filter(|_| of_trait.is_none())
        {
            use syn::{ImplItemConst, ImplItemFn, Visibility::Public};
            converted.is_restricted = !matches!(
                written,
                ImplItem::Fn(ImplItemFn { vis: Public(_), .. })
                    | ImplItem::Const(ImplItemConst { vis: Public(_), .. })
            );
        }
        (self_type.span, generics, ItemKind::Impl { of_trait, self_type, items })
    }

    /// A generic one is not converted, since its parameters would be taken for imports.
    fn associated_type(
        &mut self,
        generics: &syn::Generics,
        span: Span,
        convert: impl FnOnce(&mut Self) -> ItemKind,
    ) -> (Generics, ItemKind) {
        if generic_idents(generics).is_empty() {
            return (Generics::default(), convert(self));
        }
        self.refuse(span, "generic associated types", "make the trait generic instead");
        (Generics::default(), ItemKind::Alias(None, Vec::new()))
    }

    fn member(
        &mut self,
        attributes: &[syn::Attribute],
        ident: &syn::Ident,
        convert: impl FnOnce(&mut Self, Span) -> (Generics, ItemKind),
    ) -> Item {
        let (outer_problems, outer_generics) =
            (std::mem::take(&mut self.problems), self.scopes.generics.len());
        let span = self.spans.token(ident.span());
        self.refuse_conditional(attributes);
        let (generics, kind) = if self.problems.is_empty() {
            convert(self, span)
        } else {
            (Generics::default(), ItemKind::Unsupported)
        };
        self.scopes.generics.truncate(outer_generics);
        let problems = std::mem::replace(&mut self.problems, outer_problems);
        Item { name: name_of(ident), span, generics, kind, is_restricted: false, problems }
    }

    /// `outer` is the generic parameters of the `impl`.
    fn function(
        &mut self,
        attributes: &[syn::Attribute],
        signature: &mut syn::Signature,
        body: Option<&mut syn::Block>,
        span: Span,
        outer: &[syn::Ident],
    ) -> (Generics, ItemKind) {
        self.nodes.insert(NodeKind::Signature, signature, span);
        self.refuse_rewriting(attributes);
        if signature.asyncness.is_some() {
            self.refuse(span, "`async`", "call the kernel from the `async` code instead");
        }
        let kernel = attributes
            .iter()
            .filter_map(attribute_kind)
            .find(|(kind, _)| *kind == Attribute::Kernel);
        let params = [outer, &generic_idents(&signature.generics)].concat();
        // The attribute itself reports mistakes in the options.
        let options = kernel.map(|(_, options)| parse_options(options).unwrap_or_default());
        let mut instances = options
            .iter()
            .flat_map(|options| options.instances(&params))
            .flatten()
            .collect::<Vec<_>>();
        let instances =
            instances.iter_mut().map(|arguments| self.instance(arguments, span)).collect();

        let mut generics = self.generics(&mut signature.generics);
        let mark = self.scopes.mark();
        let has_self = matches!(signature.inputs.first(), Some(FnArg::Receiver(_)));
        let params =
            signature.inputs.iter_mut().map(|input| self.param(input, &mut generics)).collect();
        let result = self.result_type(&mut signature.output, TypeKind::Tuple(Vec::new()), span);
        let body = body.map(|body| self.block(body));
        self.scopes.unwind(mark);
        let float = options.map(|options| options.float);
        let is_cold = self.author == super::Author::Library
            && attributes.iter().any(|attribute| attribute.path().is_ident("cold"));
        let tracks_caller = self.tracks_caller(attributes);
        let function =
            Function { has_self, params, result, body, float, is_cold, tracks_caller, instances };
        (generics, ItemKind::Function(function))
    }

    fn tracks_caller(&mut self, attributes: &[syn::Attribute]) -> bool {
        let found = attributes.iter().find(|attribute| may_apply(attribute, "track_caller"));
        if let Some(conditional) = found.filter(|found| !found.path().is_ident("track_caller")) {
            let span = self.spans.of(conditional);
            self.refuse(span, "`track_caller` under `cfg_attr` here", "write `#[track_caller]`");
        }
        found.is_some()
    }

    fn instance(&mut self, arguments: &mut [syn::GenericArgument], span: Span) -> Arguments {
        let nodes = std::mem::take(&mut self.nodes);
        let types = arguments.iter_mut().map(|argument| match argument {
            syn::GenericArgument::Type(ty) => self.ty(ty),
            syn::GenericArgument::Const(value) => self.const_argument(value),
            _ => {
                self.problems
                    .push(Diagnostic::new(span, "`instantiate` lists types and constants"));
                TypeKind::Never.at(span)
            }
        });
        let types = types.collect();
        self.nodes = nodes;
        Arguments { types, bindings: Vec::new() }
    }

    fn param(&mut self, input: &mut FnArg, generics: &mut Generics) -> (Pattern, Type) {
        let receiver = match input {
            FnArg::Receiver(receiver) => receiver,
            FnArg::Typed(typed) => {
                self.refuse_conditional(&typed.attrs);
                let mut ty = self.ty(&mut typed.ty);
                self.name_opaque_types(&mut ty, generics);
                return (self.irrefutable_pattern(&mut typed.pat), ty);
            }
        };
        let token = receiver.self_token.span;
        let pattern = self.variable(Name::from("self"), token, receiver.mutability.is_some());
        let in_trait = self.scopes.generics.first().is_some_and(|name| &**name == "Self");
        let self_type =
            root_type(pattern.span, if in_trait { Root::Param(0) } else { Root::SelfType });
        let ty = match &mut receiver.kind {
            ReceiverKind::Reference(_, _, is_mutable) => {
                TypeKind::Reference(mutability(is_mutable.is_some()), Box::new(self_type))
                    .at(pattern.span)
            }
            ReceiverKind::Typed(_, ty) => self.ty(ty),
            _ => self_type,
        };
        (pattern, ty)
    }
}

fn adt(
    attributes: &[syn::Attribute],
    variants: Vec<Variant>,
    is_enum: bool,
    tag: Option<Primitive>,
) -> ItemKind {
    let repr = parse_repr(attributes);
    let derives_debug = derives(attributes).iter().any(|name| name == "Debug");
    ItemKind::Adt(Adt {
        is_enum,
        variants,
        repr: Repr { tag: repr.tag.or(tag), ..repr },
        derives_debug,
    })
}
