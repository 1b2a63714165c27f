//! A copy of each body, which never runs, with assertions of what the front end inferred.
//!
//! The copy is unreachable, so rustc checks its types but not its borrows, and reports a mistake
//! in those only once.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, FnArg, Ident, ImplItem, Item, Pat, Signature, TraitItem, parse_quote};

use super::check::no_drop;
use super::facts::Facts;
use super::members::Members;
use crate::front::ast::Mutability;
use crate::front::primitive::Primitive;
use crate::front::syntax::{NodeKind, Nodes};
use crate::source::Span;

pub fn copies(items: &mut [Item], nodes: &Nodes, members: &Members<'_>) -> TokenStream {
    let mut copier = Copier { nodes, facts: members.facts, members, count: 0, probes: Vec::new() };
    let copies: TokenStream = items.iter_mut().map(|item| copier.item(item)).collect();
    let probes =
        copier.probes.iter().enumerate().map(|(position, probe)| probe.definition(position));
    quote!(#(#probes)* #copies)
}

struct Copier<'c> {
    nodes: &'c Nodes,
    facts: &'c Facts,
    members: &'c Members<'c>,
    count: usize,
    probes: Vec<Probe>,
}

/// The signature of a copy, and its body.
type Copied = (Signature, TokenStream);

impl Copier<'_> {
    fn item(&mut self, item: &mut Item) -> TokenStream {
        let free = |copy: Option<Copied>| {
            copy.map_or_default(|(signature, body)| quote!(#signature #body))
        };
        match item {
            Item::Fn(item) => free(self.function(&mut item.sig, &mut item.block)),
            Item::Const(syn::ItemConst { ty, expr, .. })
            | Item::Static(syn::ItemStatic { ty, expr, .. }) => free(self.constant(ty, expr)),
            Item::Impl(item) => self.impl_item(item),
            Item::Trait(item) => {
                let copies = item.items.iter_mut().filter_map(|member| match member {
                    TraitItem::Fn(syn::TraitItemFn { sig, default: Some(body), .. }) => {
                        self.function(sig, body)
                    }
                    TraitItem::Const(syn::TraitItemConst {
                        ty, default: Some((_, value)), ..
                    }) => self.constant(ty, value),
                    _ => None,
                });
                let (signatures, bodies): (Vec<_>, Vec<_>) = copies.unzip();
                let (name, ident, (params, arguments, bounds)) =
                    (self.fresh_name(), &item.ident, item.generics.split_for_impl());
                quote!(trait #name #params: #ident #arguments #bounds { #(#signatures #bodies)* })
            }
            _ => TokenStream::new(),
        }
    }

    /// The copies of a trait's methods go in a subtrait, where `Self::Output` means the same.
    fn impl_item(&mut self, item: &mut syn::ItemImpl) -> TokenStream {
        let copies = item.items.iter_mut().filter_map(|member| match member {
            ImplItem::Fn(member) => self.function(&mut member.sig, &mut member.block),
            ImplItem::Const(member) => self.constant(&member.ty, &mut member.expr),
            _ => None,
        });
        let (signatures, bodies): (Vec<_>, Vec<_>) = copies.unzip();
        if signatures.is_empty() {
            return TokenStream::new();
        }
        let mut lifetimes = NameLifetimes(&mut item.generics);
        item.trait_.iter_mut().for_each(|(path, _)| lifetimes.visit_path_mut(path));
        let (subject, (params, arguments, bounds)) =
            (&item.self_ty, item.generics.split_for_impl());
        let Some((of_trait, _)) = &item.trait_ else {
            return quote!(impl #params #subject #bounds { #(#[doc(hidden)] #signatures #bodies)* });
        };
        let (name, declarations) = (self.fresh_name(), signatures.iter().map(declaration));
        let sized =
            (!matches!(**subject, syn::Type::Slice(_))).then(|| quote!(+ ::core::marker::Sized));
        quote! {
            trait #name #params: #of_trait #sized #bounds { #(#declarations;)* }
            impl #params #name #arguments for #subject #bounds { #(#signatures #bodies)* }
        }
    }

    fn fresh_name(&mut self) -> Ident {
        self.count += 1;
        format_ident!("{}_copy_{}", self.members.records[0].id, self.count)
    }

    fn function(&mut self, signature: &mut Signature, body: &mut Block) -> Option<Copied> {
        self.nodes
            .get(NodeKind::Signature, signature)
            .filter(|name| self.facts.checked.contains(name))?;
        self.visit_signature_mut(signature);
        self.visit_block_mut(body);
        Some((
            Signature { ident: self.fresh_name(), constness: None, abi: None, ..signature.clone() },
            quote!({ loop {} #body }),
        ))
    }

    fn constant(&mut self, ty: &syn::Type, value: &mut Expr) -> Option<Copied> {
        self.nodes.get(NodeKind::Constant, ty).filter(|name| self.facts.checked.contains(name))?;
        self.visit_expr_mut(value);
        let name = self.fresh_name();
        Some((parse_quote!(fn #name()), quote!({ loop {} let _: #ty = #value; })))
    }

    /// Makes a method call fail to compile if rustc finds the method at a receiver that we passed
    /// over, or if the trait that we took it from is not in scope.
    fn probe(&mut self, call: &mut syn::ExprMethodCall, span: Span) {
        let skipped = self.facts.skipped_receivers.get(&span).map_or(&[][..], Vec::as_slice);
        let marker = self.members.marker_for(span, call.method.span());
        if skipped.is_empty() && marker.is_none() {
            return;
        }
        let (method, value) = (&call.method, receiver_name());
        let tests = skipped.iter().map(|receiver| {
            let probe = Probe {
                method: method.clone(),
                reference: receiver.reference,
                borrow: receiver.borrow,
            };
            let position =
                self.probes.iter().position(|known| *known == probe).unwrap_or(self.probes.len());
            self.probes.extend((position == self.probes.len()).then_some(probe));
            let (module, stars) = (format_ident!("__spmd_probe_{position}"), stars(receiver.derefs));
            let whole = receiver.unsize.then(|| quote!([..]));
            let mut place = quote_spanned!(method.span()=> (#stars #value) #whole);
            if receiver.may_be_unsized && receiver.borrow.is_none() {
                place = quote_spanned!(method.span()=> ::spmd::__private::type_of(&#place).spmd_sized_value());
            }
            quote_spanned!(method.span()=> {
                use #module::*;
                let _: ::spmd::__private::NoMethodThatSpmdCannotSee = #place.#method();
            })
        });
        // If the call as a whole is not at the user's token, rustc's error has no place at all.
        let in_scope = marker.map(|marker| quote_spanned!(marker.span()=> (#value).#marker();));
        let tests = tests.chain(in_scope).collect();
        test_receiver(&mut call.receiver, &tests);
    }

    /// Makes indexing fail to compile if a type whose `Deref` we followed has an `Index` of its own.
    fn probe_index(&self, index: &mut syn::ExprIndex, span: Span) {
        let passed = self.facts.unindexed.iter().filter(|(at, _)| *at == span);
        let tests = passed.map(|&(_, derefs)| {
            let (stars, value) = (stars(derefs), receiver_name());
            quote_spanned!(index.bracket_token.span.join()=> {
                use ::spmd::__private::Unindexed as _;
                let _: ::spmd::__private::NoMethodThatSpmdCannotSee =
                    ::spmd::__private::indexed(&#stars #value).spmd_index();
            })
        });
        let tests: TokenStream = tests.collect();
        if !tests.is_empty() {
            test_receiver(&mut index.expr, &tests);
        }
    }
}

fn receiver_name() -> Ident {
    format_ident!("receiver", span = proc_macro2::Span::mixed_site())
}

/// Puts `tests` where [`receiver_name`] is a reference to the receiver.
fn test_receiver(receiver: &mut Expr, tests: &TokenStream) {
    let value = receiver_name();
    *receiver = Expr::Verbatim(quote!((*{ let #value = &(#receiver); #tests #value })));
}

/// What leads from that reference to the receiver after `derefs` implicit `*`s.
fn stars(derefs: usize) -> TokenStream {
    (0..=derefs).map(|_| quote!(*)).collect()
}

impl VisitMut for Copier<'_> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let span = self.nodes.get(NodeKind::Expr, expr);
        visit_mut::visit_expr_mut(self, expr);
        let Some(span) = span else { return };
        let at = match expr {
            Expr::Lit(syn::ExprLit {
                lit: literal @ (syn::Lit::Int(_) | syn::Lit::Float(_)),
                ..
            }) if literal.suffix().is_empty() => literal.span(),
            Expr::Call(call) => call.paren_token.span.join(),
            Expr::MethodCall(call) => {
                self.probe(call, span);
                call.method.span()
            }
            Expr::Index(index) => return self.probe_index(index, span),
            _ => return,
        };
        if let Some(primitive) = self.facts.primitives.get(&span) {
            let ty = Ident::new(primitive.name(), at);
            *expr = Expr::Verbatim(
                quote_spanned!(at=> ::spmd::__private::spmd_inferred::<::core::primitive::#ty, _>(#expr)),
            );
        }
    }

    /// A literal count of a shift has no type until the end of the body, and rustc takes quadratic
    /// time over many such. Its type does not matter, so it is given ours.
    fn visit_expr_binary_mut(&mut self, binary: &mut syn::ExprBinary) {
        use syn::BinOp::{Shl, ShlAssign, Shr, ShrAssign};
        let ty = self
            .nodes
            .get(NodeKind::Expr, &*binary.right)
            .and_then(|span| self.facts.primitives.get(&span));
        if let (Shl(_) | Shr(_) | ShlAssign(_) | ShrAssign(_), Expr::Lit(_), Some(Primitive::I32)) =
            (binary.op, &*binary.right, ty)
        {
            *binary.right = Expr::Verbatim(quote!(0_i32));
        }
        visit_mut::visit_expr_binary_mut(self, binary);
    }

    /// A closure's borrows are checked by themselves, so its body has to be unreachable too.
    fn visit_expr_closure_mut(&mut self, closure: &mut syn::ExprClosure) {
        visit_mut::visit_expr_closure_mut(self, closure);
        let body = &closure.body;
        *closure.body = Expr::Verbatim(quote!({ loop {}; (#body) }));
    }

    /// A type inside a body has no checks of its own.
    fn visit_item_mut(&mut self, item: &mut Item) {
        visit_mut::visit_item_mut(self, item);
        if let Item::Struct(syn::ItemStruct { ident, generics, .. })
        | Item::Enum(syn::ItemEnum { ident, generics, .. }) = &*item
        {
            let check = no_drop(ident, generics);
            *item = Item::Verbatim(quote!(#item #check));
        }
    }

    fn visit_item_fn_mut(&mut self, function: &mut syn::ItemFn) {
        visit_mut::visit_item_fn_mut(self, function);
        function.block.stmts.insert(0, parse_quote!(loop {};));
    }

    /// `name @ _` is an error if `name` is a constant, which we would have taken for a variable.
    fn visit_pat_ident_mut(&mut self, pattern: &mut syn::PatIdent) {
        visit_mut::visit_pat_ident_mut(self, pattern);
        if self.nodes.get(NodeKind::Pattern, pattern).is_some() && pattern.subpat.is_none() {
            pattern.subpat = Some((Default::default(), Box::new(Pat::Verbatim(quote!(_)))));
        }
    }

    fn visit_field_pat_mut(&mut self, field: &mut syn::FieldPat) {
        field.colon_token.get_or_insert_default();
        visit_mut::visit_field_pat_mut(self, field);
    }

    /// An assertion cannot stand at the end of a range pattern.
    fn visit_pat_mut(&mut self, pattern: &mut Pat) {
        if !matches!(pattern, Pat::Range(_)) {
            visit_mut::visit_pat_mut(self, pattern);
        }
    }

    /// Marked items inside a body have checks of their own.
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<syn::Attribute>) {
        attributes.retain(|attribute| {
            crate::front::syntax::attribute_kind(attribute).is_none()
                && !attribute.path().is_ident("expect")
        });
    }
}

/// A trait's declaration of a method cannot have patterns.
fn declaration(signature: &Signature) -> TokenStream {
    let mut signature = signature.clone();
    for input in &mut signature.inputs {
        match input {
            FnArg::Receiver(receiver) => receiver.mutability = None,
            FnArg::Typed(typed) => *typed.pat = Pat::Verbatim(quote!(_)),
        }
    }
    signature.into_token_stream()
}

/// Makes each lifetime that is left out a parameter, since a supertrait cannot leave one out.
struct NameLifetimes<'g>(&'g mut syn::Generics);

impl VisitMut for NameLifetimes<'_> {
    fn visit_type_reference_mut(&mut self, reference: &mut syn::TypeReference) {
        reference.lifetime.get_or_insert_with(|| parse_quote!('_));
        visit_mut::visit_type_reference_mut(self, reference);
    }

    fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
        if lifetime.ident == "_" {
            lifetime.ident = format_ident!("__spmd_{}", self.0.params.len());
            self.0.params.insert(0, parse_quote!(#lifetime));
        }
    }
}

/// A trait whose method rustc finds at just the receiver that we passed over last, unless it finds
/// another of that name there or sooner.
#[derive(PartialEq)]
struct Probe {
    method: Ident,
    reference: Option<Mutability>,
    borrow: Option<Mutability>,
}

impl Probe {
    fn definition(&self, position: usize) -> TokenStream {
        let prefix = |mutability| match mutability {
            None => quote!(),
            Some(Mutability::Shared) => quote!(&),
            Some(Mutability::Mutable) => quote!(&mut),
        };
        let (module, method) = (format_ident!("__spmd_probe_{position}"), &self.method);
        let (reference, borrow) = (prefix(self.reference), prefix(self.borrow));
        let sized = self.borrow.is_none().then(|| quote!(where Self: Sized));
        quote! {
            mod #module {
                pub trait MoveTheOtherTraitIntoAnSpmdModule {
                    fn #method(#borrow self) -> ::spmd::__private::NoMethodThatSpmdCannotSee #sized { loop {} }
                }
                impl<T: ?Sized> MoveTheOtherTraitIntoAnSpmdModule for #reference T {}
            }
        }
    }
}
