//! What stands ahead of an item's contents: its attributes, visibility, name and generics.

use proc_macro2::{TokenStream, TokenTree};
use syn::Token;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;

use crate::front::ast::Repr;
use crate::front::primitive::Primitive;

/// Our attributes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attribute {
    Kernel,
    Function,
    Data,
    Module,
}

/// Which of our attributes this is, and its options.
pub fn attribute_kind(attribute: &syn::Attribute) -> Option<(Attribute, TokenStream)> {
    let names: Vec<_> =
        attribute.path().segments.iter().map(|segment| segment.ident.to_string()).collect();
    let name = match &names[..] {
        [name] => name,
        [first, name] if first == "spmd" => name,
        _ => return None,
    };
    let kind = match name.as_str() {
        "kernel" => Attribute::Kernel,
        "function" => Attribute::Function,
        "data" => Attribute::Data,
        "module" => Attribute::Module,
        _ => return None,
    };
    Some((kind, attribute.meta.require_list().map_or_default(|list| list.tokens.clone())))
}

pub fn is_conditional(attribute: &syn::Attribute) -> bool {
    may_apply(attribute, "cfg")
}

/// Whether an attribute is `name`, or a `cfg_attr` that may come to it.
pub fn may_apply(attribute: &syn::Attribute, name: &str) -> bool {
    applied(&attribute.meta).iter().any(|path| path.is_ident(name))
}

/// The attributes that one may come to, through `cfg_attr`.
fn applied(meta: &syn::Meta) -> Vec<syn::Path> {
    let Some(list) = meta.require_list().ok().filter(|list| list.path.is_ident("cfg_attr")) else {
        return vec![meta.path().clone()];
    };
    let after_condition = |input: ParseStream<'_>| {
        while input.parse::<Option<Token![,]>>()?.is_none() {
            input.parse::<TokenTree>()?;
        }
        Punctuated::<syn::Meta, Token![,]>::parse_terminated(input)
    };
    list.parse_args_with(after_condition).iter().flatten().flat_map(applied).collect()
}

/// Whether an attribute on code may be a macro, whose output only rustc sees.
pub fn may_rewrite(attribute: &syn::Attribute) -> bool {
    const INERT: &str = "allow automatically_derived cfg clippy cold deny deprecated diagnostic doc expect \
        export_name forbid ignore inline link_section must_use no_mangle rust_analyzer rustfmt \
        should_panic spmd target_feature test track_caller unsafe warn";
    let is_inert = |path: &syn::Path| INERT.split(' ').any(|name| path.segments[0].ident == name);
    attribute_kind(attribute).is_none() && !applied(&attribute.meta).iter().all(is_inert)
}

/// The `repr` that we give an enum with fields that has none, so that its layout is known.
pub fn default_tag(item: &syn::ItemEnum) -> Option<Primitive> {
    let repr = parse_repr(&item.attrs);
    let has_fields = item.variants.iter().any(|variant| !variant.fields.is_empty());
    let tag = if item.variants.len() > 256 { Primitive::U32 } else { Primitive::U8 };
    // rustc would store no tag for a single variant.
    let is_open = has_fields || item.variants.len() == 1;
    (is_open && !repr.transparent && repr.tag.is_none() && !repr.c).then_some(tag)
}

/// What rustc would reject is ignored here.
pub fn parse_repr(attributes: &[syn::Attribute]) -> Repr {
    let mut repr = Repr::default();
    for attribute in attributes.iter().filter(|attribute| attribute.path().is_ident("repr")) {
        _ = attribute.parse_nested_meta(|meta| {
            let mut bytes = None;
            if meta.input.peek(syn::token::Paren) {
                let content;
                syn::parenthesized!(content in meta.input);
                bytes = Some(content.parse::<syn::LitInt>()?.base10_parse::<u32>()?);
            }
            let bytes = bytes.filter(|bytes| bytes.is_power_of_two()).map(u64::from);
            match meta.path.require_ident()?.to_string().as_str() {
                "C" => repr.c = true,
                "transparent" => repr.transparent = true,
                "align" => repr.align = repr.align.max(bytes),
                "packed" => repr.packed = bytes.or(Some(1)),
                other => {
                    repr.tag = Primitive::from_name(other).filter(|tag| tag.is_int()).or(repr.tag)
                }
            }
            Ok(())
        });
    }
    repr
}

/// The visibility of an item that kernels can name.
pub fn visibility(item: &syn::Item) -> Option<&syn::Visibility> {
    use syn::Item::{Const, Enum, Fn, Static, Struct, Trait, Type};
    match item {
        Fn(item) => Some(&item.vis),
        Struct(item) => Some(&item.vis),
        Enum(item) => Some(&item.vis),
        Const(item) => Some(&item.vis),
        Static(item) => Some(&item.vis),
        Type(item) => Some(&item.vis),
        Trait(item) => Some(&item.vis),
        _ => None,
    }
}

/// The name and attributes of an item.
pub fn item_header(item: &syn::Item) -> (Option<&syn::Ident>, &[syn::Attribute]) {
    match item {
        syn::Item::Fn(item) => (Some(&item.sig.ident), &item.attrs),
        syn::Item::Struct(item) => (Some(&item.ident), &item.attrs),
        syn::Item::Enum(item) => (Some(&item.ident), &item.attrs),
        syn::Item::Union(item) => (Some(&item.ident), &item.attrs),
        syn::Item::Const(item) => (Some(&item.ident).filter(|ident| *ident != "_"), &item.attrs),
        syn::Item::Static(item) => (Some(&item.ident), &item.attrs),
        syn::Item::Type(item) => (Some(&item.ident), &item.attrs),
        syn::Item::Trait(item) => (Some(&item.ident), &item.attrs),
        syn::Item::Impl(item) => (None, &item.attrs),
        syn::Item::Use(item) => (None, &item.attrs),
        _ => (None, &[]),
    }
}

/// The type and const parameters.
pub fn generic_idents(generics: &syn::Generics) -> Vec<syn::Ident> {
    let idents = generics.params.iter().filter_map(|param| match param {
        syn::GenericParam::Type(param) => Some(param.ident.clone()),
        syn::GenericParam::Const(param) => Some(param.ident.clone()),
        syn::GenericParam::Lifetime(_) => None,
    });
    idents.collect()
}
