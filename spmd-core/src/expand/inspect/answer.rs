//! Hands the tool its records.
//!
//! `list` wants every kernel compiled, each time that it runs. So in a check, where rustc needs
//! nothing of the expansion, a kernel's records take the place of that in a memo.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, io, process};

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::LitStr;

use super::findings::Want;
use super::{Request, dependence, is_selected};
use crate::expand::host;
use crate::expand::memo::{Expansion, memoised};
use crate::link::Goal;
use crate::options::Platform;

impl Request {
    /// `expand` expands the kernel that `input` asks for, and serves this request as it does.
    pub fn answer(
        &self,
        input: TokenStream,
        platform: &Platform,
        expand: impl FnOnce() -> Expansion,
    ) -> TokenStream {
        let is_listed = self.want == Some(Want::Sizes) && is_selected();
        let (tokens, records) = if is_listed && host::goal() == Goal::Check && !platform.debug.dump
        {
            self.recall(input, platform, expand)
        } else {
            (expand().into_tokens(), self.records.take())
        };
        let Err(error) = records.iter().try_for_each(|record| self.write(record)) else {
            return tokens;
        };
        let message = format!(
            "cannot write to {}: {error}\nhelp: only `cargo spmd` should set SPMD_INSPECT",
            self.folder.display()
        );
        syn::Error::new(Span::call_site(), message).into_compile_error()
    }

    fn recall(
        &self,
        input: TokenStream,
        platform: &Platform,
        expand: impl FnOnce() -> Expansion,
    ) -> (TokenStream, Vec<String>) {
        // A record holds these, which no expansion depends on.
        let origin = format!("{:?} {:?}", env::var_os("CARGO_PKG_NAME"), env::current_dir());
        let mut complaints = None;
        let literals = memoised(quote!(#origin #input), &platform.cache, || {
            let (expansion, records) = (expand(), self.records.take());
            match expansion {
                Expansion::Lasting(_) => Expansion::Lasting(quote!(#(#records)*)),
                Expansion::Passing(tokens) => {
                    complaints = Some(tokens);
                    Expansion::Passing(quote!(#(#records)*))
                }
            }
        });
        let text =
            |literal| syn::parse2::<LitStr>(quote!(#literal)).expect("it is a string").value();
        (complaints.unwrap_or_else(dependence), literals.into_iter().map(text).collect())
    }

    fn write(&self, record: &str) -> io::Result<()> {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let name = format!("{}-{}.json", process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        fs::write(self.folder.join(name), record)
    }
}
