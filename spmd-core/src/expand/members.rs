//! Has rustc confirm that each method and associated item is the one that the front end chose.
//!
//! A body may use a type or a trait to which it has no path. So a unit enters its types in
//! `spmd::__private::Marked`, by number, and gives each trait a marker method.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{GenericParam, Ident, ImplItem, Item, parse_quote};

use super::bundle::{Record, Root};
use super::check::real_path;
use super::facts::{Facts, Key};
use super::gather::importable;
use super::report::Reporter;
use crate::front::infer::{Claim, Named, StandIn};
use crate::front::program::DefId;
use crate::front::syntax::{NodeKind, name_of};

/// The entries of a type: with its arguments left open, and with its stand-ins.
#[derive(Clone, Copy, Debug)]
enum Entry {
    Open,
    Closed,
    /// That of the unit itself, which has a constant as private as each inherent member.
    Gate,
}

fn entry(unit: &str, name: &str, kind: Entry) -> TokenStream {
    let number = xxhash_rust::xxh3::xxh3_64(format!("{unit} {name} {kind:?}").as_bytes());
    quote!(::spmd::__private::Marked<#number>)
}

fn enter(entry: &TokenStream, ty: &TokenStream, generics: &syn::Generics) -> TokenStream {
    let (params, _, bounds) = generics.split_for_impl();
    quote!(#[doc(hidden)] impl #params ::spmd::__private::Holds<#ty> for #entry #bounds { type Type = #ty; })
}

fn look_up(entry: &TokenStream) -> TokenStream {
    quote!(<#entry as ::spmd::__private::Holds<_>>::Type)
}

/// rustc's error for a marker that it cannot find shows this name, and offers the import.
fn marker(unit: &impl std::fmt::Display, of_trait: &str, span: Span) -> Ident {
    format_ident!("import_the_trait_{of_trait}{}", unit.to_string(), span = span)
}

pub fn add_marker(item: &mut syn::ItemTrait, unit: &Ident) {
    let marker = marker(unit, &name_of(&item.ident), Span::call_site());
    item.items.push(
        parse_quote!(#[doc(hidden)] #[allow(dead_code, non_snake_case)] fn #marker(&self) {}),
    );
}

pub struct Members<'m> {
    pub records: &'m [Record],
    pub facts: &'m Facts,
    pub reporter: &'m Reporter<'m>,
}

impl Members<'_> {
    /// What lets any body make claims about this unit's items.
    pub fn entries(&self, root: &Root) -> TokenStream {
        let types = root.items.iter().filter_map(|item| match item {
            Item::Struct(syn::ItemStruct { ident, generics, .. })
            | Item::Enum(syn::ItemEnum { ident, generics, .. }) => {
                self.type_entries(ident, generics, root)
            }
            _ => None,
        });
        types.chain(self.gate(root)).collect()
    }

    fn type_entries(
        &self,
        ident: &Ident,
        generics: &syn::Generics,
        root: &Root,
    ) -> Option<TokenStream> {
        let (unit, name) = (&self.records[0].id, name_of(ident));
        let mut stand_ins = self.facts.types.get(&name)?.stand_ins.as_ref()?.iter();
        let closed = generics.params.iter().map(|param| match param {
            GenericParam::Lifetime(_) => Some(quote!('static)),
            _ => Some(stand_in(stand_ins.next()?, param, root)),
        });
        let (closed, open) = (closed.collect::<Option<Vec<_>>>()?, generics.split_for_impl().1);
        let open = enter(&entry(unit, &name, Entry::Open), &quote!(#ident #open), generics);
        let closed = enter(
            &entry(unit, &name, Entry::Closed),
            &quote!(#ident<#(#closed),*>),
            &Default::default(),
        );
        Some(quote!(#open #closed))
    }

    fn gate(&self, root: &Root) -> Option<TokenStream> {
        let members = root
            .items
            .iter()
            .flat_map(|item| if let Item::Impl(item) = item { &item.items[..] } else { &[] });
        let constants = members.filter_map(|member| {
            let (visibility, span) = match member {
                ImplItem::Fn(member) => {
                    (&member.vis, root.nodes.get(NodeKind::Signature, &member.sig)?)
                }
                ImplItem::Const(member) => {
                    (&member.vis, root.nodes.get(NodeKind::Constant, &member.ty)?)
                }
                _ => return None,
            };
            let name = gate_name(self.key(*self.facts.restricted.get(&span)?), Span::call_site());
            Some(quote!(#visibility const #name: () = ();))
        });
        let constants: TokenStream = constants.collect();
        let entry = enter(
            &entry(&self.records[0].id, "", Entry::Gate),
            &quote!(SpmdGate),
            &Default::default(),
        );
        (!constants.is_empty()).then(
            || quote!(const _: () = { pub struct SpmdGate; impl SpmdGate { #constants } #entry };),
        )
    }

    fn key(&self, id: DefId) -> &Key {
        &self.facts.keys[&id]
    }

    fn named(&self, named: &Named, kind: Entry) -> TokenStream {
        match named {
            Named::Marked(id) => {
                let key = self.key(*id);
                look_up(&entry(&self.records[key.source].id, &key.name, kind))
            }
            Named::Standard(text) => text.parse().expect("the front end writes whole types"),
        }
    }

    fn marker(&self, of_trait: DefId, span: Span) -> Ident {
        let key = self.key(of_trait);
        marker(&self.records[key.source].id, &key.name, span)
    }

    /// The marker that the receiver of a method call has to have.
    pub fn marker_for(&self, call: crate::source::Span, span: Span) -> Option<Ident> {
        self.facts.marked_calls.get(&call).map(|&of_trait| self.marker(of_trait, span))
    }

    /// The imports that go around the copies of the bodies, and the checks that stand by themselves.
    pub fn checks(&self, root: &Root) -> (TokenStream, TokenStream) {
        let (mut imports, mut checks) = (TokenStream::new(), TokenStream::new());
        for (span, claim) in &self.facts.claims {
            let at = self.reporter.place(self.reporter.spans.first(*span));
            match claim {
                Claim::NotInherent(owner, name) => {
                    checks.extend(self.not_inherent(owner, name, at))
                }
                Claim::Accessible(id) => {
                    let key = self.key(*id);
                    let gate = look_up(&entry(&self.records[key.source].id, "", Entry::Gate));
                    let name = gate_name(key, at);
                    checks.extend(quote_spanned!(at=> const _: () = <#gate>::#name;));
                }
                Claim::FieldAccessible(id, name) => {
                    // At the field's own token, rustc's error is one with that for the user's code.
                    let at = self.reporter.place(self.reporter.spans.last(*span));
                    let field = match name.parse() {
                        Ok(index) => syn::Member::Unnamed(syn::Index { index, span: at }),
                        Err(_) => syn::Member::Named(Ident::new_raw(name, at)),
                    };
                    let subject = self.named(&Named::Marked(*id), Entry::Closed);
                    checks.extend(quote!(
                        const _: () = _ = ::core::mem::offset_of!(#subject, #field);
                    ));
                }
                Claim::InScopeOn(of_trait, subject) => {
                    let (subject, marker) =
                        (self.named(subject, Entry::Closed), self.marker(*of_trait, at));
                    checks.extend(quote_spanned!(at=> const _: () = _ = <#subject>::#marker;));
                }
                Claim::Unrivalled(written) => {
                    let path = import_path(written, root);
                    imports.extend(quote!(use #path as _;));
                }
                Claim::UnrivalledInLibrary(path) => {
                    let path = real_path(path);
                    imports.extend(quote!(use #path as _;));
                }
                Claim::InScopeFor(..) => {}
            }
        }
        (imports, checks)
    }

    /// Where no other trait is in scope, only an inherent member wins over one that every type has.
    /// The arguments are open during the search, so that an `impl` for any of them is found.
    fn not_inherent(&self, owner: &Named, name: &str, at: Span) -> TokenStream {
        let [open, closed] = [Entry::Open, Entry::Closed].map(|kind| self.named(owner, kind));
        let (member, fix) = match owner {
            Named::Marked(_) => {
                (Ident::new_raw(name, at), "MoveTheImplOfThisMemberIntoTheSpmdModule")
            }
            Named::Standard(_) => (Ident::new_raw(name, at), "RenameThisMemberWhichStdHasToo"),
        };
        let fix = Ident::new(fix, at);
        let probe = placed(quote!(<#open>::#member), at);
        quote! {
            const _: () = {
                #[no_implicit_prelude]
                mod members {
                    struct #fix<T: ?::core::marker::Sized>(::core::marker::PhantomData<T>);
                    trait Everything { const #member: #fix<Self> = #fix(::core::marker::PhantomData); }
                    impl<T: ?::core::marker::Sized> Everything for T {}
                    fn probe() { let _: #fix<#closed> = #probe; }
                }
            };
        }
    }
}

fn placed(tokens: TokenStream, at: Span) -> TokenStream {
    let each = tokens.into_iter().map(|mut token| {
        token.set_span(token.span().located_at(at));
        token
    });
    each.collect()
}

fn gate_name(key: &Key, span: Span) -> Ident {
    format_ident!("{}_{}", &*key.name, key.position, span = span)
}

/// The path to one of a unit's imports, or else to its own item.
fn import_path(written: &str, root: &Root) -> TokenStream {
    match root.externals.imports.iter().find(|(known, _)| **known == *written) {
        Some((_, path)) => importable(path),
        None => Ident::new_raw(written, Span::call_site()).into_token_stream(),
    }
}

fn stand_in(stand_in: &StandIn, param: &GenericParam, root: &Root) -> TokenStream {
    match (stand_in, param) {
        (StandIn::Primitive(primitive), _) => {
            format_ident!("{}", primitive.name()).into_token_stream()
        }
        (StandIn::Item(written), _) => import_path(written, root),
        (_, GenericParam::Const(param)) if param.ty.to_token_stream().to_string() == "bool" => {
            quote!(true)
        }
        _ => quote!({ 1_u8 as _ }),
    }
}
