//! The standard derives, as the `impl`s that they stand for.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::punctuated::Punctuated;
use syn::{Fields, Token};

use crate::front::primitive::Primitive;

/// The names of the derives that may be the standard library's.
pub fn derives(attributes: &[syn::Attribute]) -> Vec<String> {
    let lists = attributes.iter().filter(|attribute| attribute.path().is_ident("derive"));
    let paths = lists.flat_map(|list| {
        list.parse_args_with(Punctuated::<syn::Path, Token![,]>::parse_terminated)
    });
    let is_standard = |path: &syn::Path| {
        path.segments.len() == 1
            || path
                .segments
                .first()
                .is_some_and(|first| first.ident == "std" || first.ident == "core")
    };
    paths
        .flatten()
        .filter(is_standard)
        .filter_map(|path| Some(path.segments.last()?.ident.to_string()))
        .collect()
}

/// A struct, or one variant of an enum.
struct Case<'i> {
    path: TokenStream,
    fields: &'i Fields,
    is_default: bool,
}

pub fn derived_impls(item: &syn::Item) -> Vec<syn::Item> {
    let (attributes, ident, generics, cases) = match item {
        syn::Item::Struct(item) => {
            let case = Case { path: quote!(Self), fields: &item.fields, is_default: true };
            (&item.attrs, &item.ident, &item.generics, vec![case])
        }
        syn::Item::Enum(item) => {
            let cases =
                item.variants.iter().map(|syn::Variant { ident, fields, attrs, .. }| {
                    let is_default =
                        attrs.iter().any(|attribute| attribute.path().is_ident("default"));
                    Case { path: quote!(Self::#ident), fields, is_default }
                });
            (&item.attrs, &item.ident, &item.generics, cases.collect())
        }
        _ => return Vec::new(),
    };
    let derived = attributes.chunks(1).enumerate().flat_map(|(at, attribute)| {
        derives(attribute).into_iter().map(move |name| (name, &attributes[..=at]))
    });
    let impls = derived.filter_map(|(name, so_far)| {
        // rustc writes one trait in terms of another, but does not look at later attributes for it.
        let defers_to = |other: &str| {
            generics.type_params().next().is_none() && derives(so_far).iter().any(|it| it == other)
        };
        let (path, body) = match name.as_str() {
            "Copy" => (quote!(core::marker::Copy), TokenStream::new()),
            "Eq" => (quote!(core::cmp::Eq), TokenStream::new()),
            "Clone" if defers_to("Copy") => (
                quote!(core::clone::Clone),
                quote!(
                    fn clone(&self) -> Self {
                        *self
                    }
                ),
            ),
            "Clone" => (quote!(core::clone::Clone), clone(&cases)),
            "Default" => (
                quote!(core::default::Default),
                default(cases.iter().find(|case| case.is_default)?),
            ),
            "PartialEq" => (quote!(core::cmp::PartialEq), equal(&cases)),
            "PartialOrd" if defers_to("Ord") => (
                quote!(core::cmp::PartialOrd),
                quote!(
                    fn partial_cmp(
                        &self,
                        other: &Self,
                    ) -> core::option::Option<core::cmp::Ordering> {
                        core::option::Option::Some(core::cmp::Ord::cmp(self, other))
                    }
                ),
            ),
            "PartialOrd" => (quote!(core::cmp::PartialOrd), order(&cases, true)),
            "Ord" => (quote!(core::cmp::Ord), order(&cases, false)),
            _ => return None,
        };
        let mut generics = generics.clone();
        generics.type_params_mut().for_each(|param| param.bounds.push(syn::parse_quote!(#path)));
        let (params, arguments, bounds) = generics.split_for_impl();
        syn::parse2(quote!(impl #params #path for #ident #arguments #bounds { #body })).ok()
    });
    impls.collect()
}

impl Case<'_> {
    /// A pattern that binds each field, and the names that it binds.
    fn pattern(&self, prefix: &str) -> (TokenStream, Vec<syn::Ident>) {
        let names: Vec<_> =
            (0..self.fields.len()).map(|at| format_ident!("{prefix}{at}")).collect();
        let (path, members) = (&self.path, self.fields.members());
        (quote!(#path { #(#members: #names),* }), names)
    }
}

fn clone(cases: &[Case<'_>]) -> TokenStream {
    let arms = cases.iter().map(|case| {
        let ((pattern, names), path, members) =
            (case.pattern("field"), &case.path, case.fields.members());
        quote!(#pattern => #path { #(#members: core::clone::Clone::clone(#names)),* })
    });
    quote!(fn clone(&self) -> Self { match self { #(#arms,)* } })
}

fn default(Case { path, fields, .. }: &Case<'_>) -> TokenStream {
    let members = fields.members();
    quote!(fn default() -> Self { #path { #(#members: core::default::Default::default()),* } })
}

fn equal(cases: &[Case<'_>]) -> TokenStream {
    let arms = cases.iter().filter(|case| !case.fields.is_empty()).map(|case| {
        let ((left, lefts), (right, rights)) = (case.pattern("left"), case.pattern("right"));
        let mut pairs: Vec<_> = case.fields.iter().zip(lefts.iter().zip(&rights)).collect();
        pairs.sort_by_key(|(field, _)| !looks_primitive(&field.ty));
        let tests = pairs.iter().map(|(_, (left, right))| quote!(*#left == *#right));
        quote!((#left, #right) => #(#tests)&&*)
    });
    quote! {
        fn eq(&self, other: &Self) -> bool {
            match (self, other) { #(#arms,)* _ => core::intrinsics::same_variant(self, other) }
        }
    }
}

/// rustc's `PartialEq` compares such fields first, which shows if another's `eq` can panic.
fn looks_primitive(ty: &syn::Type) -> bool {
    match ty {
        syn::Type::Reference(reference) => looks_primitive(&reference.elem),
        syn::Type::Group(group) => looks_primitive(&group.elem),
        syn::Type::Path(path) => path
            .path
            .get_ident()
            .is_some_and(|name| Primitive::from_name(&name.to_string()).is_some()),
        _ => false,
    }
}

/// Variants go by their discriminants, and then fields in turn.
fn order(cases: &[Case<'_>], is_partial: bool) -> TokenStream {
    let (of_trait, method) = if is_partial {
        (quote!(PartialOrd), quote!(partial_cmp))
    } else {
        (quote!(Ord), quote!(cmp))
    };
    let wrap = |inner| if is_partial { quote!(core::option::Option::Some(#inner)) } else { inner };
    let (ordering, equal) = (quote!(core::cmp::Ordering), wrap(quote!(core::cmp::Ordering::Equal)));
    let arms = cases.iter().filter(|case| !case.fields.is_empty()).map(|case| {
        let ((left, lefts), (right, rights)) = (case.pattern("left"), case.pattern("right"));
        quote!((#left, #right) => {
            #(match core::cmp::#of_trait::#method(#lefts, #rights) { #equal => {} unequal => return unequal })*
            #equal
        })
    });
    let by_variant = wrap(quote!(core::intrinsics::variant_order(self, other)));
    let result = if is_partial { quote!(core::option::Option<#ordering>) } else { ordering };
    quote!(fn #method(&self, other: &Self) -> #result { match (self, other) { #(#arms,)* _ => #by_variant } })
}
