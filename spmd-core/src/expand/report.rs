//! Diagnostics as tokens that make rustc print them.

use proc_macro2::{Delimiter, Group, Ident, Literal, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use crate::diagnostic::Diagnostic;
use crate::front::syntax::{Spans, same_hygiene};
use crate::link::Goal;
use crate::source;

pub struct Reporter<'s> {
    pub spans: &'s Spans,
    /// A token that has not been through a carrier.
    pub anchor: Span,
}

impl Reporter<'_> {
    /// A token's place, without the trail of macros that brought it here.
    pub fn place(&self, token: Span) -> Span {
        token.resolved_at(self.anchor)
    }

    /// Stable Rust gives a macro's error one place, so each note is an error of its own.
    pub fn errors(&self, diagnostics: &[Diagnostic]) -> TokenStream {
        let each = diagnostics.iter().flat_map(|diagnostic| {
            let notes = diagnostic
                .notes
                .iter()
                .map(|(span, note)| self.error(*span, &format!("note: {note}")));
            [self.error(diagnostic.span, &text(diagnostic))].into_iter().chain(notes)
        });
        each.collect()
    }

    fn error(&self, span: source::Span, text: &str) -> TokenStream {
        let mut braces =
            Group::new(Delimiter::Brace, TokenTree::from(Literal::string(text)).into());
        braces.set_span(self.place(self.spans.last(span)));
        quote_spanned!(self.place(self.spans.first(span))=> ::core::compile_error! #braces)
    }

    /// Statements that are errors only if rustc finds none of its own, since it then runs no late
    /// lints and makes no code. A constant can word its own error, but only a build evaluates it.
    pub fn doubts(&self, diagnostics: &[Diagnostic], goal: Goal) -> TokenStream {
        let each = diagnostics.iter().map(|diagnostic| {
            let (text, at) = (text(diagnostic), self.place(self.spans.first(diagnostic.span)));
            let panic = quote_spanned!(at=> ::core::panic!("{}", #text));
            // In a tuple, it draws no suggestion to ignore it.
            let refusal = quote_spanned!(at=> (SpmdCannotCompileThis::new::<()>(),););
            let lint = (goal == Goal::Check).then(|| quote!(#[must_use = #text]));
            quote! {
                #[deny(unused_must_use)]
                {
                    #lint
                    struct SpmdCannotCompileThis;
                    impl SpmdCannotCompileThis {
                        fn new<T>() -> Self { const { #panic } }
                    }
                    #refusal
                }
            }
        });
        each.collect()
    }

    /// Cargo hides what a dependency's build script prints, but using a deprecated item warns.
    pub fn warning(&self, text: &str) -> TokenStream {
        deprecation("RUNS_AS_SCALAR_CODE", text, self.anchor)
    }

    /// A warning at the diagnostic's place. Its notes give theirs in words.
    pub fn lint(&self, name: &str, diagnostic: &Diagnostic) -> TokenStream {
        let notes = diagnostic.notes.iter().map(|&(span, ref note)| {
            let source::Location { file, line, column } = self.spans.location(span);
            format!("\nnote: {note}: {file}:{line}:{column}")
        });
        let message = diagnostic.message.clone() + &notes.collect::<String>();
        let text = text(&Diagnostic { message, ..diagnostic.clone() });
        deprecation(&name.to_uppercase(), &text, self.place(self.spans.first(diagnostic.span)))
    }
}

fn deprecation(name: &str, text: &str, at: Span) -> TokenStream {
    let (constant, usage) = (Ident::new(name, Span::call_site()), Ident::new(name, at));
    quote!({ #[deprecated(note = #text)] const #constant: () = (); let () = #usage; })
}

fn text(diagnostic: &Diagnostic) -> String {
    let help = diagnostic.help.as_ref().map(|help| format!("\nhelp: {help}"));
    format!("{}{}", diagnostic.message, help.unwrap_or_default())
}

/// A token that comes from no macro, if there is one. rustc reports a panic in a macro's tokens at
/// the macro's call, so only such a token makes a perfect anchor.
pub fn plain_token(tokens: TokenStream) -> Option<Span> {
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Group(group) => plain_token(group.stream()),
        _ => Some(token.span()).filter(|&span| is_plain(span)),
    })
}

/// Stable Rust tells a token's hygiene only by printing it.
pub fn is_plain(token: Span) -> bool {
    format!("{token:?}").starts_with("#0 ")
}

/// Fails if spans no longer print their hygiene. Two variables of one name would then be confused.
pub fn require_readable_hygiene(at: Span) -> syn::Result<()> {
    let (outer, inner) = (Span::call_site(), Span::mixed_site());
    if same_hygiene(outer, at.resolved_at(outer)) && !same_hygiene(outer, at.resolved_at(inner)) {
        return Ok(());
    }
    let message = "spmd cannot tell the variables of macros apart with this version of Rust\n\
                   help: update spmd, or build with an earlier Rust";
    Err(syn::Error::new(at, message))
}
