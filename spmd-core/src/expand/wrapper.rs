//! The code at the start of a kernel's body, which calls the best compiled form and returns.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{FnArg, GenericArgument, GenericParam, ReceiverKind, Type, parse_quote};

use super::attribute::Marked;
use super::check::with_stand_ins;
use super::message;
use super::passing::{Pieces, rust_type};
use super::report::Reporter;
use crate::convention::Results;
use crate::front::boundary::Passing;
use crate::front::lower::Kernel;
use crate::link::{Entry, Linkage};
use crate::options::Target;
use crate::source::Span;

/// A kernel's signature, in types that an item inside its body can name.
pub struct Declaration {
    generics: Vec<GenericParam>,
    /// The parameters, and then the result.
    pub types: Vec<Type>,
}

impl Declaration {
    pub fn new(kernel: &Marked<'_>) -> Declaration {
        let params = kernel.signature.inputs.iter().map(|input| match input {
            FnArg::Typed(typed) => (*typed.ty).clone(),
            FnArg::Receiver(receiver) => match &receiver.kind {
                ReceiverKind::Reference(_, _, mutability) => {
                    syn::parse_quote_spanned!(receiver.span()=> &#mutability Self)
                }
                ReceiverKind::Typed(_, ty) => (**ty).clone(),
                _ => syn::parse_quote_spanned!(receiver.span()=> Self),
            },
        });
        let result = if let syn::ReturnType::Type(_, ty) = &kernel.signature.output {
            (**ty).clone()
        } else {
            parse_quote!(())
        };
        let mut types: Vec<_> = params.chain([result]).collect();
        types
            .iter_mut()
            .for_each(|ty| Detach(kernel.parent.map(|(_, subject)| subject)).visit_type_mut(ty));
        Declaration { generics: kernel.generic_params(), types }
    }
}

/// Takes the lifetimes out of a type, and spells out `Self`.
struct Detach<'t>(Option<&'t Type>);

impl VisitMut for Detach<'_> {
    fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
        lifetime.ident = syn::Ident::new("_", lifetime.ident.span());
    }

    fn visit_type_mut(&mut self, ty: &mut Type) {
        if let (Type::Path(path), Some(subject)) = (&*ty, self.0)
            && path.path.is_ident("Self")
        {
            *ty = subject.clone();
        }
        visit_mut::visit_type_mut(self, ty);
    }
}

pub struct Wrapper<'w> {
    pub declaration: Declaration,
    /// The names of the parameters.
    pub arguments: Vec<TokenTree>,
    pub reporter: &'w Reporter<'w>,
    /// Whether to confirm layouts though no code is linked, so that `cargo check` finds a mistake.
    pub always_checks_layouts: bool,
    /// Whether rustc may give a panic at this span another place, as it does in another crate.
    pub is_foreign: &'w dyn Fn(Span) -> bool,
}

impl Wrapper<'_> {
    pub fn dispatch(
        &self,
        instances: &[Vec<GenericArgument>],
        compiled: &[(Kernel, Linkage)],
    ) -> TokenStream {
        let each = instances.iter().zip(compiled).map(|(instance, (kernel, linkage))| {
            let is_checked =
                self.always_checks_layouts || matches!(linkage, Linkage::Library { .. });
            let (aliases, layouts) =
                (self.aliases(instance), is_checked.then(|| self.layout_checks(kernel)));
            let call = match linkage {
                Linkage::Library { name, entries, results } => {
                    self.call(kernel, name, entries, *results)
                }
                Linkage::Panic(text) => {
                    quote_spanned!(self.reporter.anchor=> ::spmd::__private::refuse(#text);)
                }
                Linkage::Scalar | Linkage::Unavailable(_) => TokenStream::new(),
            };
            quote!({ #aliases #layouts #call })
        });
        if self.declaration.generics.is_empty() {
            return quote!(#(#each)*);
        }
        let tests = instances.iter().map(|instance| {
            self.instance_test(
                instance,
                |ty, argument| quote!(::spmd::__private::same_type::<#ty, #argument>()),
            )
        });
        let same_size = |ty: &syn::Ident, argument: &GenericArgument| {
            let size_of = quote!(::core::mem::size_of);
            quote!(#size_of::<#ty>() == #size_of::<#argument>())
        };
        let early = instances.iter().map(|instance| self.instance_test(instance, same_size));
        // Sizes are all that a constant can compare, so some mistakes are left for run time.
        let message = "this instance of the kernel is not listed in its `instantiate(..)`";
        let panic = quote_spanned!(self.reporter.anchor=> ::core::panic!(#message));
        quote! {
            const { if !(#(#early)||*) { #panic } }
            #(if #tests #each else)* { #panic }
        }
    }

    /// Whether the generic parameters are those of an instance.
    fn instance_test(
        &self,
        instance: &[GenericArgument],
        same: fn(&syn::Ident, &GenericArgument) -> TokenStream,
    ) -> TokenStream {
        let tests =
            self.declaration.generics.iter().zip(instance).map(|(param, argument)| match param {
                GenericParam::Type(param) => same(&param.ident, argument),
                GenericParam::Const(syn::ConstParam { ident, .. }) => quote!(#ident == (#argument)),
                GenericParam::Lifetime(_) => quote!(true),
            });
        quote!((#(#tests)&&*))
    }

    /// Items that stand for the generic parameters, in one instance.
    fn aliases(&self, instance: &[GenericArgument]) -> TokenStream {
        let aliases =
            self.declaration.generics.iter().zip(instance).map(|(param, argument)| match param {
                GenericParam::Type(syn::TypeParam { ident, .. }) => {
                    quote!(#[allow(dead_code)] type #ident = #argument;)
                }
                GenericParam::Const(syn::ConstParam { ident, ty, .. }) => {
                    quote!(#[allow(dead_code, unused_braces)] const #ident: #ty = #argument;)
                }
                GenericParam::Lifetime(_) => TokenStream::new(),
            });
        aliases.collect()
    }

    fn layout_checks(&self, kernel: &Kernel) -> TokenStream {
        let crossings = kernel.params.iter().chain([&kernel.result]).zip(&self.declaration.types);
        let is_unit =
            |passing: &Passing| matches!(passing, Passing::Tuple(parts) if parts.is_empty());
        let checks = crossings.filter(|(crossing, _)| !is_unit(&crossing.passing)).map(|(crossing, ty)| {
            let (digest, at, ty) = (crossing.digest, self.reporter.place(ty.span()), with_stand_ins(ty));
            let message = "spmd did not predict how rustc lays this type out\n\
                           help: add `#[repr(C)]` to the types in it, and use structs for tuples";
            let panic = quote_spanned!(at=> ::core::panic!(#message));
            let (niches, definition) = niches(&crossing.niches);
            quote!(const _: () = { #definition if <#ty as ::spmd::__private::Layout<#niches>>::BY_VALUE != #digest { #panic } };)
        });
        checks.collect()
    }

    /// The `unsafe` here is sound because `Target::active` runs on this CPU, the layouts are
    /// checked above, and the compiled code does only what the safe body does.
    fn call(
        &self,
        kernel: &Kernel,
        library: &str,
        entries: &[Entry],
        results: Results,
    ) -> TokenStream {
        let Some(least) = entries.last().map(target) else { return TokenStream::new() };
        let (mut pieces, is_generic) = (Pieces::default(), !self.declaration.generics.is_empty());
        for (at, ((argument, ty), param)) in
            self.arguments.iter().zip(&self.declaration.types).zip(&kernel.params).enumerate()
        {
            let name = format_ident!("argument_{at}");
            let value = if is_generic {
                quote!(::spmd::__private::identical::<_, #ty>(#argument))
            } else {
                quote!(#argument)
            };
            pieces.statements.extend(quote!(let mut #name = #value;));
            pieces.split(&param.passing, &quote!(#name));
        }
        let mut result = pieces.result(&kernel.result.passing);
        if let Some(ty) = self.declaration.types.last().filter(|_| is_generic) {
            result = quote!(::spmd::__private::identical::<#ty, _>(#result));
        }
        let Pieces { statements, values, .. } = pieces;
        let handlers = message::handlers(kernel, self.reporter, self.is_foreign);
        let host = kernel.module.needs_host();
        let host = host.then(|| quote!(&const { ::spmd::__private::Host::new(__spmd_print) },));
        let entry = match entries {
            [only] => symbol(only).into_token_stream(),
            _ => {
                quote!(__SPMD_ENTRIES[active as ::core::primitive::usize - #least as ::core::primitive::usize])
            }
        };
        let arguments = quote!(#(#values,)* __spmd_fail, #host);
        let call = match results {
            Results::InMemory(count) => quote! {
                let mut results = [::spmd::__private::Cell::uninit(); #count];
                #entry(#arguments &raw mut results);
            },
            _ => quote!(let results = #entry(#arguments);),
        };
        let declarations = declarations(kernel, library, entries, results);
        quote! {
            #declarations
            #handlers
            let active = ::spmd::Target::active();
            if active >= #least {
                unsafe {
                    #statements
                    #call
                    let cells = (&raw const results).cast::<::core::primitive::u64>();
                    return #result;
                }
            }
        }
    }
}

/// A type that implements `Niches`, and its definition. rustc works out a digest anew for each.
fn niches(all: &[[u64; 3]]) -> (TokenStream, TokenStream) {
    if all.is_empty() {
        return (quote!(()), TokenStream::new());
    }
    let all = all.iter().map(|niche| quote!([#(#niche),*]));
    let definition = quote! {
        struct SpmdNiches;
        impl ::spmd::__private::Niches for SpmdNiches {
            const ALL: &[[::core::primitive::u64; 3]] = &[#(#all),*];
        }
    };
    (quote!(SpmdNiches), definition)
}

fn target(entry: &Entry) -> TokenStream {
    let variant = format_ident!("{}", format!("{:?}", entry.target));
    quote!(::spmd::Target::#variant)
}

fn symbol(entry: &Entry) -> syn::Ident {
    format_ident!("{}", entry.symbol)
}

/// Declares the entries. If there is a choice, a table has the one to call under each cap, from the
/// least target up.
fn declarations(
    Kernel { module, .. }: &Kernel,
    library: &str,
    entries: &[Entry],
    results: Results,
) -> TokenStream {
    let function = &module.functions[module.entry];
    let types =
        function.body.params.iter().map(|&param| rust_type(function.names.values[param].scalar));
    let host = module.needs_host().then(|| quote!(_: &::spmd::__private::Host,));
    let params = quote!(#(_: #types,)* _: ::spmd::__private::Fail, #host);
    let signature = match results {
        Results::Float(float) => {
            let float = rust_type(float);
            quote!((#params) -> #float)
        }
        Results::InRegisters(0) => quote!((#params)),
        Results::InRegisters(1) => quote!((#params) -> ::spmd::__private::Cell),
        Results::InRegisters(_) => quote!((#params) -> ::spmd::__private::TwoCells),
        Results::InMemory(count) => quote!((#params _: *mut [::spmd::__private::Cell; #count])),
    };
    let symbols = entries.iter().map(symbol);
    let best = |&cap: &Target| entries.iter().find(|entry| entry.target <= cap);
    let table: Vec<_> = Target::ALL.iter().filter_map(best).map(symbol).collect();
    let (count, ty) = (table.len(), quote!(unsafe extern "C-unwind" fn #signature));
    let table =
        (entries.len() > 1).then(|| quote!(static __SPMD_ENTRIES: [#ty; #count] = [#(#table),*];));
    quote! {
        #[link(name = #library, kind = "static")]
        unsafe extern "C-unwind" { #(fn #symbols #signature;)* }
        #table
    }
}
