//! Has rustc confirm what the front end concluded about a unit's names and types.
//!
//! The front end repeats a little of rustc's work, and a disagreement would be a silent miscompile.
//! Where rustc's error cannot carry a message of ours, a name in it spells the fix.

use proc_macro2::{Literal, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Ident, Item, parse_quote};

use super::bundle::{Record, Root};
use super::copy::copies;
use super::facts::Facts;
use super::gather::{decoy, importable, inner_globs, twin};
use super::members::Members;
use crate::front::syntax::{Externals, name_of};

pub fn checks(mut root: Root, members: &Members<'_>) -> TokenStream {
    let (record, facts) = (&members.records[0], members.facts);
    let (entries, (traits, claims)) = (members.entries(&root), members.checks(&root));
    let globs = inner_globs(&root.externals);
    let names = name_checks(&root.externals, record, facts);
    let items: TokenStream = root.items.iter().map(|item| item_checks(item, facts)).collect();
    let copies = copies(&mut root.items, &root.nodes, members);
    quote! {
        #[allow(warnings, unused, nonstandard_style, non_local_definitions, drop_bounds, overflowing_literals)]
        #[allow(clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction)]
        const _: () = { #names #items #entries { #globs #claims } { #traits #copies } };
    }
}

/// A name that a glob brings into a block is ambiguous if the scope around it has another item of
/// that name. That compares items of any kind, generic ones too.
fn name_checks(externals: &Externals, record: &Record, facts: &Facts) -> TokenStream {
    let path_of = |written: &str| {
        externals.imports.iter().find(|(known, _)| **known == *written).map(|(_, path)| path)
    };
    // A second decoy keeps the import's own out of the comparison.
    let compare = |written: &str, name: &Ident| {
        let decoy = decoy(externals, written, name);
        quote!({ #decoy use #name as _; })
    };
    // rustc lets `std`'s `panic!` stand for `core`'s where it is invoked, but crashes on an import of it.
    let (panic, macros): (Vec<_>, Vec<_>) =
        externals.macros.iter().partition(|name| *name == "panic");
    let prelude = externals.prelude.iter().map(|(name, _)| name).chain(macros);
    let marked = record.imports.iter().filter_map(|import| {
        let (written, mut twin) = (path_of(&import.written)?, twin(&import.unit, &import.item));
        let (path, module) = (importable(written), &written[..written.len() - 1]);
        twin.set_span(written[0].span());
        let module = if module.is_empty() { quote!(self) } else { quote!(#(#module)::*) };
        let compared = compare(&import.written, &twin);
        Some(quote!({ use #path as #twin; { use #module::*; #compared } }))
    });
    let standard = facts.assumptions.iter().filter_map(|(name, real)| {
        let written = path_of(name)?;
        let alias = format_ident!(
            "mark_this_item_for_spmd_or_write_its_whole_path_in_std",
            span = written[0].span()
        );
        let (path, real, compared) = (importable(written), real_path(real), compare(name, &alias));
        Some(quote!({
            use #path as #alias;
            { mod standard { pub use #real as #alias; } use standard::*; #compared }
        }))
    });
    let variants = facts.variants.iter().filter_map(|(name, of_enum)| {
        let (compared, own) = (
            compare(name, &path_of(name)?[0]),
            [Ident::new_raw(of_enum.rsplit("::").next()?, Span::call_site())],
        );
        let of_enum = path_of(of_enum).map_or(&own[..], Vec::as_slice);
        Some(quote!({ use #(#of_enum::)* *; #compared }))
    });
    let (globs, outer) = (
        inner_globs(externals),
        externals.outer_names.iter().map(|name| Ident::new_raw(name, Span::call_site())),
    );
    quote!({
        #globs
        { #(use #outer as _;)* }
        { use ::spmd::__private::prelude::*; #(use #prelude as _;)* #(fn invoke() { #panic!(); })* }
        #(#marked)* #(#standard)* #(#variants)*
    })
}

/// Where an item of the library is to rustc.
pub fn real_path(path: &str) -> TokenStream {
    let segments: Vec<_> = path.split("::").map(|segment| format_ident!("{segment}")).collect();
    match &segments[..] {
        [first, rest @ ..] if first == "spmd" => quote!(::spmd::prelude #(::#rest)*),
        [first, ..] if first == "half" => quote!(#(::#segments)*),
        _ => quote!(::spmd::__private::std #(::#segments)*),
    }
}

fn item_checks(item: &Item, facts: &Facts) -> TokenStream {
    let (ident, generics, fields): (_, _, Vec<_>) = match item {
        Item::Struct(item) => (&item.ident, &item.generics, item.fields.iter().collect()),
        Item::Enum(item) => (
            &item.ident,
            &item.generics,
            item.variants.iter().flat_map(|variant| &variant.fields).collect(),
        ),
        Item::Const(syn::ItemConst { ident, .. }) | Item::Static(syn::ItemStatic { ident, .. }) => {
            return value_check(ident, facts);
        }
        _ => return TokenStream::new(),
    };
    let Some(facts) = facts.types.get(&name_of(ident)) else { return TokenStream::new() };
    let no_drop = no_drop(ident, generics);
    let layout = facts.is_describable.then(|| layout_impl(item, ident, generics, &fields));
    let discriminants = match item {
        Item::Enum(item) if has_only_unit_variants(item) && generics.params.is_empty() => item
            .variants
            .iter()
            .zip(&facts.discriminants)
            .map(|(syn::Variant { ident: variant, .. }, value)| {
                let message = "spmd computed another discriminant than rustc";
                quote!(
                    const _: () = ::core::assert!(#ident::#variant as i128 == #value, #message);
                )
            })
            .collect(),
        _ => TokenStream::new(),
    };
    quote!(#no_drop #layout #discriminants)
}

pub fn no_drop(ident: &Ident, generics: &syn::Generics) -> TokenStream {
    let (params, arguments, bounds) = generics.split_for_impl();
    let marker = Ident::new("ATypeThatKernelsUseCannotImplementDrop", ident.span());
    let own = quote_spanned!(ident.span()=> impl #params #marker for #ident #arguments #bounds {});
    quote!(const _: () = { trait #marker {} impl<T: ::core::ops::Drop> #marker for T {} #own };)
}

/// `V()` has no fields either, but it names a function, which `as` would take the address of.
fn has_only_unit_variants(item: &syn::ItemEnum) -> bool {
    item.variants.iter().all(|variant| matches!(variant.fields, syn::Fields::Unit))
}

fn value_check(ident: &Ident, facts: &Facts) -> TokenStream {
    let Some(bytes) = facts.constants.get(&name_of(ident)) else { return TokenStream::new() };
    let (bytes, message) = (
        Literal::byte_string(bytes),
        format!("spmd computed another value for `{ident}` than rustc"),
    );
    // SAFETY, of the expansion: only numbers and arrays of them are compared, and they have no padding.
    quote!(
        const _: () =
            ::core::assert!(unsafe { ::spmd::__private::has_bytes(&#ident, #bytes) }, #message);
    )
}

/// Mirrors `Session::digest_in_memory`.
fn layout_impl(
    item: &Item,
    ident: &Ident,
    generics: &syn::Generics,
    fields: &[&syn::Field],
) -> TokenStream {
    let (mut extended, layout) = (generics.clone(), quote!(::spmd::__private::Layout<SpmdNiches>));
    extended.type_params_mut().for_each(|param| param.bounds.push(parse_quote!(#layout)));
    extended.params.push(parse_quote!(SpmdNiches: ::spmd::__private::Niches));
    let ((params, _, bounds), (_, arguments, _)) =
        (extended.split_for_impl(), generics.split_for_impl());
    let members: Vec<_> =
        if let Item::Struct(item) = item { item.fields.members().collect() } else { Vec::new() };
    let types = fields.iter().map(|field| with_stand_ins(&field.ty));
    quote! {
        #[doc(hidden)]
        impl #params #layout for #ident #arguments #bounds {
            const IN_MEMORY: ::core::primitive::u64 = ::spmd::__private::digest(&[
                ::core::mem::size_of::<Self>() as _,
                ::core::mem::align_of::<Self>() as _,
                #(::core::mem::offset_of!(Self, #members) as _,)*
                #(<#types as #layout>::IN_MEMORY,)*
            ]);
        }
    }
}

/// A type with `u16` for the types of `half`, which our users need not depend on.
pub fn with_stand_ins(ty: &syn::Type) -> syn::Type {
    struct Replace;
    impl VisitMut for Replace {
        fn visit_type_path_mut(&mut self, ty: &mut syn::TypePath) {
            if ty
                .path
                .segments
                .last()
                .is_some_and(|last| last.ident == "f16" || last.ident == "bf16")
            {
                ty.path = syn::parse_quote_spanned!(Span::call_site()=> ::core::primitive::u16);
            }
            syn::visit_mut::visit_type_path_mut(self, ty);
        }
    }

    let mut ty = ty.clone();
    Replace.visit_type_mut(&mut ty);
    ty
}
