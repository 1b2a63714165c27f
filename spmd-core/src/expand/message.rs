//! The functions that turn a site and its values into a panic or a print.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use rustc_hash::FxHashMap;

use super::passing::cell;
use super::report::Reporter;
use crate::front::lower::{Channel, Kernel, Message, Shown};
use crate::front::primitive::Primitive;
use crate::source::Span;

/// Defines `__spmd_fail` and `__spmd_print`. Their `cells` have to hold the values of the site.
pub fn handlers(
    kernel: &Kernel,
    reporter: &Reporter<'_>,
    is_foreign: &dyn Fn(Span) -> bool,
) -> TokenStream {
    let (mut panics, mut prints) = (TokenStream::new(), TokenStream::new());
    // rustc takes long over a `panic!`, so the sites that have one message share one.
    let (mut raisers, mut known) = (TokenStream::new(), FxHashMap::default());
    for (site, Message { channel, span, text, arguments }) in kernel.messages.iter_enumerated() {
        let (site, mut next) = (site.raw(), 0);
        let arguments: Vec<_> =
            arguments.iter().map(|argument| shown(argument, &mut next)).collect();
        let mut text = text.to_string();
        if *channel == Channel::Panic && is_foreign(*span) {
            let place = reporter.spans.location(*span);
            text += &format!(" (at {}:{})", place.file, place.line)
                .replace('{', "{{")
                .replace('}', "}}");
        }
        let at = reporter.place(reporter.spans.first(*span));
        match channel {
            Channel::Panic => {
                let (panic, count) = (quote!(::core::panic!(#text #(, #arguments)*)), known.len());
                let number = *known.entry(panic.to_string()).or_insert(count);
                let (mut raiser, cells) = (format_ident!("__spmd_raise_{number}"), quote!(cells));
                raisers.extend((number == count).then(|| {
                    quote! {
                        #[track_caller]
                        unsafe fn #raiser(cells: *const ::core::primitive::u64) -> ! { unsafe { #panic } }
                    }
                }));
                raiser.set_span(at);
                let call = quote_spanned!(at=> #raiser(#cells));
                panics.extend(quote!(#site => #call,));
            }
            Channel::Print => {
                prints.extend(quote!(#site => ::std::print!(#text #(, #arguments)*),))
            }
            Channel::ErrorPrint => {
                prints.extend(quote!(#site => ::std::eprint!(#text #(, #arguments)*),))
            }
        }
    }
    let (strings, params) = (
        kernel.strings.iter().map(|text| &**text),
        quote!(site: ::core::primitive::u32, cells: *const ::core::primitive::u64),
    );
    let print = kernel.module.needs_host().then(|| {
        quote! {
            unsafe extern "C-unwind" fn __spmd_print(#params) -> ::core::primitive::u32 {
                unsafe { match site { #prints _ => {} } }
                0
            }
        }
    });
    quote! {
        const __SPMD_STRINGS: &[&str] = &[#(#strings),*];
        #raisers
        #[cold]
        unsafe extern "C-unwind" fn __spmd_fail(#params) -> ! {
            unsafe { match site { #panics _ => ::spmd::__private::unknown_site(site) } }
        }
        #print
    }
}

/// An expression that formats as the original did. `next` is the first cell that is not taken.
fn shown(shape: &Shown, next: &mut usize) -> TokenStream {
    let mut take = |primitive| {
        *next += 1;
        cell(primitive, *next - 1)
    };
    match shape {
        Shown::Primitive(primitive) => take(*primitive),
        Shown::Str => {
            let position = take(Primitive::U32);
            quote!(::spmd::__private::string(__SPMD_STRINGS, #position))
        }
        Shown::Tuple(parts) => {
            let parts = parts.iter().map(|part| shown(part, next));
            quote!((#(#parts,)*))
        }
        Shown::List(parts) => {
            let parts = parts.iter().map(|part| shown(part, next));
            quote!(::spmd::__private::List(&[#(&#parts),*]))
        }
        Shown::Record(name, fields) => {
            let (name, names, values) = (
                &**name,
                fields.iter().map(|(name, _)| &**name),
                fields.iter().map(|(_, field)| shown(field, next)),
            );
            quote!(::spmd::__private::Record(#name, &[#((#names, &#values)),*]))
        }
        Shown::Enum(tag, variants) => {
            let (tag, discriminants) =
                (take(*tag), variants.iter().map(|(discriminant, _)| discriminant));
            let records = variants.iter().map(|(_, record)| shown(record, next));
            quote!(::spmd::__private::Variants(#tag.into(), &[#((#discriminants, #records)),*]))
        }
    }
}
