//! The first step: the user's item, with what makes it visible to kernels.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::visit_mut::VisitMut;
use syn::{Attribute as SynAttribute, Block, FnArg, ImplItem, Item, Pat, Signature, parse_quote};

use super::export::Exported;
use super::gather::Carriers;
use super::report::plain_token;
use super::{host, members};
use crate::front::syntax::{
    Attribute, attribute_kind, default_tag, generic_idents, is_conditional, item_header, may_apply,
    name_of, parse_options, prepare,
};

/// `id` names the unit.
pub fn expand(
    kind: Attribute,
    id: &Ident,
    options: TokenStream,
    tokens: TokenStream,
) -> syn::Result<TokenStream> {
    if kind != Attribute::Kernel && !options.is_empty() {
        return Err(syn::Error::new_spanned(options, "only `#[spmd::kernel]` takes options"));
    }
    let mut item: Item = syn::parse2(prepare(tokens)?)?;
    require_fitting(kind, &item)?;
    if let (Attribute::Kernel, Item::Fn(function)) = (kind, &mut item) {
        let options = prepare(options)?;
        function.attrs.push(parse_quote!(#[spmd::kernel(#options)]));
    }
    let Item::Mod(syn::ItemMod { content: Some((_, items)), .. }) = &mut item else {
        let mut items = [item];
        let (support, [item]) = (mark(kind, id, &mut items), items);
        return Ok(quote!(#support #item));
    };
    let support = mark(kind, id, items);
    items.insert(0, Item::Verbatim(support));
    Ok(item.into_token_stream())
}

fn require_fitting(kind: Attribute, item: &Item) -> syn::Result<()> {
    let problem = match (kind, item) {
        (Attribute::Kernel | Attribute::Function, Item::Fn(function))
            if function.sig.receiver().is_some() =>
        {
            "a method cannot be marked by itself\nhelp: put its type and its `impl` in a `#[spmd::module]`"
        }
        (Attribute::Kernel | Attribute::Function, Item::Fn(_))
        | (
            Attribute::Data,
            Item::Struct(_) | Item::Enum(_) | Item::Const(_) | Item::Static(_) | Item::Type(_),
        )
        | (Attribute::Module, Item::Mod(syn::ItemMod { content: Some(_), .. })) => return Ok(()),
        (Attribute::Module, _) => "`#[spmd::module]` goes on a module with its items in braces",
        (_, Item::Impl(_) | Item::Trait(_)) => {
            "this cannot be marked by itself\nhelp: put it in a `#[spmd::module]`"
        }
        (Attribute::Data, _) => {
            "`#[spmd::data]` goes on a `struct`, `enum`, `const`, `static` or `type`"
        }
        _ => "this attribute goes on a function",
    };
    Err(syn::Error::new(Span::call_site(), problem))
}

/// Rewrites the items of one unit, and gives what has to go ahead of them.
fn mark(kind: Attribute, id: &Ident, items: &mut [Item]) -> TokenStream {
    let carriers = (!host::is_editor()).then(|| Carriers::new(kind, id, carried(items), items));
    let (mut errors, mut count) = (TokenStream::new(), 0_usize);
    each_kernel(items, &mut |kernel| {
        match kernel.validate() {
            Ok(()) => carriers.iter().for_each(|carriers| {
                wrap(&carriers.own_path(), count, kernel.signature, kernel.body)
            }),
            Err(error) => errors.extend(error.into_compile_error()),
        }
        count += 1;
    });
    items
        .iter_mut()
        .filter(|item| !item_header(item).1.iter().any(is_conditional))
        .for_each(|item| finish(item, carriers.as_ref()));
    quote!(#errors #carriers)
}

/// A kernel among the items of a unit.
pub struct Marked<'i> {
    pub options: TokenStream,
    pub attributes: &'i [SynAttribute],
    pub signature: &'i mut Signature,
    pub body: &'i mut Block,
    /// The generics and the type of its `impl`.
    pub parent: Option<(&'i syn::Generics, &'i syn::Type)>,
}

impl Marked<'_> {
    /// The type and const parameters, those of the `impl` first.
    pub fn generic_params(&self) -> Vec<syn::GenericParam> {
        let generics =
            self.parent.iter().map(|(generics, _)| *generics).chain([&self.signature.generics]);
        generics
            .flat_map(|generics| &generics.params)
            .filter(|param| !matches!(param, syn::GenericParam::Lifetime(_)))
            .cloned()
            .collect()
    }

    pub fn generic_names(&self) -> Vec<Ident> {
        self.parent
            .iter()
            .flat_map(|(generics, _)| generic_idents(generics))
            .chain(generic_idents(&self.signature.generics))
            .collect()
    }

    /// The name of a method's type, without its path and its arguments.
    pub fn parent_name(&self) -> Option<String> {
        Some(match self.parent?.1 {
            syn::Type::Path(ty) => name_of(&ty.path.segments.last()?.ident).to_string(),
            ty => ty.to_token_stream().to_string().replace(' ', ""),
        })
    }

    fn validate(&self) -> syn::Result<()> {
        Exported::of(self)?;
        parse_options(self.options.clone())?.instances(&self.generic_names())?;
        if let Some(found) = self.attributes.iter().find(|found| may_apply(found, "track_caller")) {
            let message = "a kernel cannot track its caller\nhelp: check its arguments in a plain function that calls it";
            return Err(syn::Error::new_spanned(found, message));
        }
        let problem = match (&self.signature.constness, &self.signature.asyncness) {
            (Some(token), _) => syn::Error::new(
                token.span,
                "a kernel cannot be `const`\nhelp: move its work into a `const` `#[spmd::function]`",
            ),
            (_, Some(token)) => syn::Error::new(
                token.span,
                "a kernel cannot be `async`\nhelp: call it from the `async` code instead",
            ),
            _ => return Ok(()),
        };
        Err(problem)
    }
}

/// Visits the kernels in an order that every step agrees on. One under `#[cfg]` is left to its own attribute.
pub fn each_kernel(items: &mut [Item], visit: &mut impl FnMut(Marked<'_>)) {
    let options = |attributes: &[SynAttribute]| {
        let (_, options) = attributes
            .iter()
            .filter_map(attribute_kind)
            .find(|(kind, _)| *kind == Attribute::Kernel)?;
        (!attributes.iter().any(is_conditional)).then_some(options)
    };
    for item in items {
        match item {
            Item::Fn(syn::ItemFn { attrs, sig, block, .. }) => {
                options(attrs).into_iter().for_each(|options| {
                    visit(Marked {
                        options,
                        attributes: attrs,
                        signature: sig,
                        body: block,
                        parent: None,
                    })
                });
            }
            Item::Impl(syn::ItemImpl { attrs, generics, self_ty, items, .. })
                if !attrs.iter().any(is_conditional) =>
            {
                for member in items {
                    let ImplItem::Fn(syn::ImplItemFn { attrs, sig, block, .. }) = member else {
                        continue;
                    };
                    let Some(options) = options(attrs) else { continue };
                    visit(Marked {
                        options,
                        attributes: attrs,
                        signature: sig,
                        body: block,
                        parent: Some((generics, self_ty)),
                    });
                }
            }
            _ => {}
        }
    }
}

/// Puts the dispatch ahead of a kernel's body, which stays as the scalar form.
fn wrap(carrier: &TokenStream, position: usize, signature: &mut Signature, body: &mut Block) {
    let mut patterns = TokenStream::new();
    let arguments = signature.inputs.iter_mut().enumerate().map(|(at, input)| match input {
        FnArg::Receiver(receiver) => receiver.self_token.to_token_stream(),
        FnArg::Typed(typed) => match &mut *typed.pat {
            Pat::Ident(syn::PatIdent { ident, by_ref: None, subpat: None, .. }) => {
                ident.to_token_stream()
            }
            pattern => {
                let name = format_ident!("argument_{at}", span = Span::mixed_site());
                patterns.extend(quote!(let #pattern = #name;));
                *pattern = parse_quote!(#name);
                name.into_token_stream()
            }
        },
    });
    let arguments: TokenStream = arguments.collect();
    // The name anchors panics. If a macro gave the name and its caller the body, a panic with the
    // name's hygiene would be reported at the macro's call, and not at its own line.
    let (mut name, output) = (signature.ident.clone(), &signature.output);
    let anchor = plain_token(quote!(#signature #body)).unwrap_or(name.span());
    name.set_span(name.span().resolved_at(anchor));
    let request = |debug| quote!(#carrier! { [::spmd::__with_platform] kernel #debug #position #name [#arguments] });
    let (debug, release) = (request(true), request(false));
    let mut scalar = body.clone();
    scalar
        .stmts
        .splice(..0, (!patterns.is_empty()).then_some(syn::Stmt::Item(Item::Verbatim(patterns))));
    let wrapped = quote! {
        #[cfg(debug_assertions)] { #debug }
        #[cfg(not(debug_assertions))] { #release }
        ::spmd::__private::scalar(move || #output #scalar)
    };
    body.stmts = vec![syn::Stmt::Expr(syn::Expr::Verbatim(wrapped), None)];
}

/// Takes our attributes off an item, and adds what it needs.
fn finish(item: &mut Item, carriers: Option<&Carriers>) {
    let strip = |attributes: &mut Vec<SynAttribute>| {
        attributes.retain(|attribute| attribute_kind(attribute).is_none())
    };
    match item {
        Item::Enum(item) => {
            let tag = default_tag(item).map(|tag| format_ident!("{}", tag.name()));
            item.attrs.extend(tag.map(|tag| parse_quote!(#[repr(#tag)])));
            strip(&mut item.attrs);
        }
        Item::Impl(item) => item.items.iter_mut().for_each(|member| match member {
            ImplItem::Fn(function) if !function.attrs.iter().any(is_conditional) => {
                strip(&mut function.attrs)
            }
            _ => {}
        }),
        Item::Trait(item) => {
            carriers.into_iter().for_each(|carriers| members::add_marker(item, &carriers.id))
        }
        Item::Mod(item) if item.content.is_some() => {
            strip(&mut item.attrs);
            item.attrs.insert(0, parse_quote!(#[::spmd::module]));
        }
        Item::Fn(syn::ItemFn { attrs, .. })
        | Item::Struct(syn::ItemStruct { attrs, .. })
        | Item::Const(syn::ItemConst { attrs, .. })
        | Item::Static(syn::ItemStatic { attrs, .. })
        | Item::Type(syn::ItemType { attrs, .. }) => strip(attrs),
        _ => {}
    }
}

/// The items as a carrier holds them: without what the front end does not read.
fn carried(items: &[Item]) -> TokenStream {
    struct Trim;
    impl VisitMut for Trim {
        fn visit_attributes_mut(&mut self, attributes: &mut Vec<SynAttribute>) {
            // A header repeats the documentation of an exported kernel.
            let mut options = attributes.iter().filter_map(attribute_kind);
            let is_exported = options
                .any(|(_, options)| parse_options(options).is_ok_and(|it| it.export.is_some()));
            attributes.retain(|attribute| is_exported || !attribute.path().is_ident("doc"));
        }

        fn visit_block_mut(&mut self, _: &mut Block) {}
    }

    let wanted =
        items.iter().filter(|item| !matches!(item, Item::Mod(_) | Item::Macro(_))).cloned();
    without_dollars(
        wanted
            .map(|mut item| {
                Trim.visit_item_mut(&mut item);
                item.into_token_stream()
            })
            .collect(),
    )
}

/// A `$` would mean something to the carrier. It can only be in a macro, which we refuse anyway.
fn without_dollars(tokens: TokenStream) -> TokenStream {
    let kept = tokens.into_iter().filter_map(|token| match &token {
        TokenTree::Punct(punct) if punct.as_char() == '$' => None,
        TokenTree::Group(group) => {
            let mut copy = Group::new(group.delimiter(), without_dollars(group.stream()));
            copy.set_span(group.span());
            Some(copy.into())
        }
        _ => Some(token),
    });
    kept.collect()
}
