//! Invoking the carriers of the names that a unit uses, and defining its own.
//!
//! A name may have no carrier, such as `PI` or a helper that lacks its attribute. So each name is
//! imported in a block, over a default from the block around it. What is defined in a block can get
//! out only by `#[macro_export]`, and a crate can reach a macro that it exported in an expansion only
//! through a glob. Hence a module that holds `use crate::*`, and an invocation that keeps the
//! module open until the macro is there.

use std::collections::HashMap;
use std::sync::Mutex;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::{Ident, Item, Visibility};

use super::host;
use crate::front::syntax::{
    Attribute, Author, Externals, Namespace, Spans, convert, is_conditional, item_header, name_of,
    visibility,
};

/// Each carrier that is invoked takes up to two of rustc's 128 levels of macro recursion.
const GROUP: usize = 24;

/// A helper with one of these names is reached through `self::`, or it would be ambiguous.
const STANDARD_MACROS: &str = "assert assert_eq assert_ne cfg column concat dbg env eprint eprintln file format \
    include line matches module_path panic print println stringify todo unreachable vec write writeln \
    bench derive test";

/// These are ambiguous even beside the helper's own definition.
const BUILT_IN_ATTRIBUTES: &str = "allow cold coverage deny deprecated doc expect feature forbid fundamental ignore \
    inline lang link linkage marker naked optimize path repr sanitize stable unstable used warn";

/// What makes one unit visible.
pub struct Carriers {
    pub id: Ident,
    kind: Attribute,
    tokens: TokenStream,
    imports: Vec<Vec<Ident>>,
    /// The globs inside its functions, through which its imports may come.
    globs: TokenStream,
    /// See [`decoy`].
    decoys: TokenStream,
    /// The items that other units can name.
    exports: Vec<(Ident, Visibility)>,
}

impl Carriers {
    pub fn new(kind: Attribute, id: &Ident, tokens: TokenStream, items: &[Item]) -> Carriers {
        let mut copy = syn::parse2::<syn::File>(tokens.clone()).map_or_default(|file| file.items);
        let externals =
            convert(&mut copy, Author::User, &mut Spans::new(Span::call_site())).externals;
        let globs = inner_globs(&externals);
        let decoys = externals
            .imports
            .iter()
            .map(|(name, path)| decoy(&externals, name, &path[0]))
            .collect();
        let imports = externals.imports.into_iter().map(|(_, path)| path).collect();
        Carriers { id: id.clone(), kind, tokens, imports, globs, decoys, exports: exports(items) }
    }

    /// How the unit's own kernels invoke its carrier.
    pub fn own_path(&self) -> TokenStream {
        self.path_to(&self.id)
    }

    fn path_to(&self, carrier: &Ident) -> TokenStream {
        let module = &self.id;
        if self.imports.is_empty() { quote!(#carrier) } else { quote!(#module::#carrier) }
    }

    fn definition(&self) -> TokenStream {
        let Carriers { id, kind, tokens, imports, globs, decoys, exports } = self;
        let is_public =
            exports.iter().any(|(_, visibility)| matches!(visibility, Visibility::Public(_)));
        let (kind, exported) = (
            format_ident!("{kind:?}"),
            is_public || *kind == Attribute::Module || !imports.is_empty(),
        );
        let request = quote!(define #kind #id #exported { #tokens });
        if imports.is_empty() {
            return quote!(::spmd::__with_platform! { #request });
        }
        let scope = &quote!(#globs #decoys);
        let stashed = (imports.len() - 1) / GROUP * GROUP;
        let stashes: Vec<_> =
            (0..stashed / GROUP).map(|group| format_ident!("{id}_group_{group}")).collect();
        let groups = stashes
            .iter()
            .zip(imports.chunks(GROUP))
            .map(|(name, paths)| invoke(name, &[], scope, paths, &quote!(stash #name)));
        let last = invoke(id, &stashes, scope, &imports[stashed..], &request);
        quote!(#(#groups)* #last)
    }
}

impl ToTokens for Carriers {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        tokens.extend(self.definition());
        for (position, (name, visibility)) in self.exports.iter().enumerate() {
            let carrier = self.path_to(&item_carrier(&self.id, self.kind, position));
            let (twin, mut name) = (twin(&self.id, &name_of(name)), name.clone());
            name.set_span(Span::call_site().located_at(name.span()));
            let start = is_among(&name, BUILT_IN_ATTRIBUTES).then(|| quote!(self::));
            tokens.extend(quote! {
                #[doc(hidden)]
                #[allow(unused_imports)]
                #visibility use {#carrier as #name, #start #name as #twin};
            });
        }
    }
}

/// The items that other units can name. One under `#[cfg]` might not be there.
pub fn exports(items: &[Item]) -> Vec<(Ident, Visibility)> {
    let named = items.iter().filter(|item| !item_header(item).1.iter().any(is_conditional));
    named
        .filter_map(|item| Some((item_header(item).0?.clone(), visibility(item)?.clone())))
        .collect()
}

/// The carrier of the item at a position among a unit's exports.
pub fn item_carrier(id: &Ident, kind: Attribute, position: usize) -> Ident {
    if kind == Attribute::Module { format_ident!("{id}_{position}") } else { id.clone() }
}

/// A second name for an item. Where a glob brings it in, it shows whether the first is shadowed,
/// and rustc's error then spells it out.
pub fn twin(id: &impl std::fmt::Display, item: &str) -> Ident {
    format_ident!("{item}_is_shadowed_by_an_item_that_is_not_marked{}", id.to_string())
}

/// A name that no other unit has, in this crate or another, and that each build gives it again.
pub fn unique_id(options: &TokenStream, item: &TokenStream) -> Ident {
    static USES: Mutex<Option<HashMap<u64, u64>>> = Mutex::new(None);
    let place = Span::call_site();
    let file = place.file().rsplit(['/', '\\']).next().map_or_default(str::to_owned);
    let text = format!("{} {file} {} {options} {item}", host::crate_name(), place.start().line);
    let hash = xxhash_rust::xxh3::xxh3_64(text.as_bytes());
    let mut uses = USES.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
    let count =
        uses.get_or_insert_default().entry(hash).and_modify(|count| *count += 1).or_default();
    format_ident!("__spmd_{:016x}", hash.wrapping_add(*count))
}

/// Passes `request` through the stashes and the carriers of `paths`. It has to export the macro `name`.
/// `scope` is the items that the paths are resolved among.
fn invoke(
    name: &Ident,
    stashes: &[Ident],
    scope: &TokenStream,
    paths: &[Vec<Ident>],
    request: &TokenStream,
) -> TokenStream {
    // An alias is what rustc names when it finds a cycle.
    let aliases = paths.iter().enumerate().map(|(at, path)| {
        format_ident!(
            "items_that_use_each_other_need_one_spmd_module_{at}",
            span = Span::call_site().located_at(path[0].span())
        )
    });
    let aliases: Vec<_> = aliases.collect();
    let paths = paths.iter().map(|path| importable(path));
    let mut steps = stashes
        .iter()
        .map(|stash| quote!(#stash::#stash))
        .chain(aliases.iter().map(ToTokens::to_token_stream));
    let (first, rest) = (steps.next(), steps.collect::<Vec<_>>());
    quote! {
        #[allow(unused_imports)]
        const _: () = {
            #scope
            #(use ::spmd::__no_carrier as #aliases;)*
            {
                #(use #paths as #aliases;)*
                { #first! { #([#rest])* [::spmd::__with_platform] #request } }
            }
        };
        #[doc(hidden)]
        #[allow(unused_imports)]
        mod #name {
            pub use crate::*;
            #name! {}
        }
    }
}

/// An item called `name`, in the namespace where the unit has no use for the import `written`.
///
/// An import succeeds if it finds its name in any namespace. So beside a decoy, a misspelt name is
/// left for rustc to report where the user wrote it.
pub fn decoy(externals: &Externals, written: &str, name: &Ident) -> TokenStream {
    let mut name = name.clone();
    name.set_span(Span::call_site());
    // The checks may name a type that the user only constructs, and a constant can stand where a type does.
    let is_type = written.starts_with(char::is_uppercase) && written.contains(char::is_lowercase);
    match externals.uses.get(written) {
        // A glob inside a function would be ambiguous with it.
        _ if !externals.globs.is_empty() => TokenStream::new(),
        Some(Namespace::Values) if !is_type => {
            quote!(#[allow(dead_code, nonstandard_style)] enum #name {})
        }
        Some(Namespace::Types) if is_type => {
            quote!(#[allow(dead_code, nonstandard_style)] fn #name() {})
        }
        _ => TokenStream::new(),
    }
}

/// The `use ..::*` declarations from inside a unit's functions.
pub fn inner_globs(externals: &Externals) -> TokenStream {
    externals.globs.iter().map(|glob| quote!(use #(#glob::)* *;)).collect()
}

/// A path as `use` can take it.
pub fn importable(path: &[Ident]) -> TokenStream {
    let clashes = |name| is_among(name, STANDARD_MACROS) || is_among(name, BUILT_IN_ATTRIBUTES);
    let start = matches!(path, [name] if clashes(name)).then(|| quote!(self::));
    quote!(#start #(#path)::*)
}

fn is_among(name: &Ident, names: &str) -> bool {
    names.split(' ').any(|listed| name == listed)
}

/// A macro that appends `contents` to a request, and passes it on to the next in line. `$name` is
/// there to use: it is what a module's item says that it is.
pub fn carrier(name: &Ident, exported: bool, contents: &TokenStream) -> TokenStream {
    let export = exported.then(|| quote!(#[macro_export] #[doc(hidden)]));
    quote! {
        #export
        #[allow(non_local_definitions, unused_macros, clippy::crate_in_macro_def)]
        macro_rules! #name {
            () => {};
            ($($name:literal)? [$($next:tt)*] $($request:tt)*) => { $($next)*! { $($request)* #contents } };
        }
    }
}

/// The carrier of one item of a module, which defers to the module's.
pub fn forwarding_carrier(name: &Ident, module: &Ident, item: &str) -> TokenStream {
    // With our own span, it would be the crate whose macro called us.
    let home = quote_spanned!(module.span()=> $crate);
    quote! {
        #[macro_export]
        #[doc(hidden)]
        #[allow(non_local_definitions)]
        macro_rules! #name {
            ($($request:tt)*) => {
                const _: () = {
                    mod __spmd_root { pub use #home::*; #module! {} }
                    __spmd_root::#module! { #item $($request)* }
                };
            };
        }
    }
}

/// Keeps what one group of carriers gave.
pub fn stash(input: ParseStream<'_>) -> syn::Result<TokenStream> {
    Ok(carrier(&input.parse()?, true, &input.parse()?))
}
