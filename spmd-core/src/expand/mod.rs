//! What the attributes expand to.
//!
//! An attribute sees one item, and a kernel needs all that it uses. So each marked item also
//! defines a macro of its own name, its *carrier*, which holds its tokens and those of everything
//! that it uses. `use`, renames, globs and other crates then work by Rust's own rules.
//!
//! 1. [`attribute`] emits the user's item, and invokes the carriers of the names in it (`gather`).
//! 2. They call back [`compile`] with a `define` request. That defines the item's carrier, and has
//!    rustc confirm what the front end concludes about the item (`define`, `check`).
//! 3. A kernel's body invokes its own carrier, which calls back with a `kernel` request. That
//!    compiles it, and expands to the dispatch (`kernel`, `wrapper`).
//!
//! Each step that an earlier build has taken is answered from the cache (`memo`). A kernel may
//! also have to warn of slow code (`lints`), or to answer `cargo spmd` (`inspect`).

mod attribute;
mod bundle;
mod check;
mod copy;
mod debug_info;
mod define;
mod export;
mod facts;
mod gather;
mod host;
mod inspect;
mod kernel;
mod lints;
mod members;
mod memo;
mod message;
mod passing;
mod report;
mod wrapper;

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::{ParseStream, Parser};
use syn::{Ident, LitStr};

use self::memo::{Expansion, memoised};
pub use crate::front::syntax::Attribute;
use crate::options::Platform;

/// Expands one of the attributes. On an error the item is still emitted, so that editors go on working.
pub fn attribute(kind: Attribute, options: TokenStream, item: TokenStream) -> TokenStream {
    let id = gather::unique_id(&options, &item);
    let expand = || match attribute::expand(kind, &id, options.clone(), item.clone()) {
        Ok(tokens) => Expansion::Lasting(tokens),
        Err(error) => {
            // rustc has parsed the item already, so this does not repeat an error of its own.
            let error = error.into_compile_error();
            Expansion::Passing(quote!(#error #item))
        }
    };
    let Some(cache) = host::cache() else { return expand().into_tokens() };
    let kind = format!("{kind:?}");
    memoised(quote!(#kind #id (#options) #item), cache, expand)
}

/// Serves a request from a carrier, which comes after the settings of the build.
pub fn compile(input: TokenStream) -> TokenStream {
    // Parsing indexes all the tokens, and a request that has a memo needs none of that.
    let mut tokens = input.clone().into_iter();
    let platform = match platform.parse2(tokens.by_ref().take(Platform::SETTINGS).collect()) {
        Ok(platform) => platform,
        Err(error) => return error.into_compile_error(),
    };
    let inquiry = inspect::Request::from_env()
        .filter(|_| tokens.clone().next().is_some_and(|request| request.to_string() == "kernel"));
    let serve = |input: ParseStream<'_>| {
        let request: Ident = input.parse()?;
        match request.to_string().as_str() {
            "define" => define::expand(&platform, input),
            "stash" => gather::stash(input).map(Expansion::Lasting),
            _ => kernel::expand(&platform, inquiry.as_ref(), input),
        }
    };
    let expand = || {
        let expansion = serve.parse2(tokens.collect());
        expansion.unwrap_or_else(|error| Expansion::Passing(error.into_compile_error()))
    };
    if let Some(inquiry) = &inquiry {
        return inquiry.answer(input, &platform, expand);
    }
    // The files that this leaves are not the cache's, so no memo could vouch for them.
    if platform.debug.dump {
        return expand().into_tokens();
    }
    memoised(input, &platform.cache, expand)
}

fn platform(input: ParseStream<'_>) -> syn::Result<Platform> {
    let text = || input.parse::<LitStr>().map(|text| text.value());
    let platform = Platform::new(&text()?, &text()?, &text()?, &text()?, &text()?);
    let platform = platform.map(|it| Platform { source_folder: host::source_folder(), ..it });
    platform.map_err(|problem| syn::Error::new(proc_macro2::Span::call_site(), problem))
}
