//! The standard macros, as the expressions that they stand for.

use std::ops::Range;

use proc_macro2::{Delimiter, LineColumn, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote_spanned};
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Expr, Pat, Token};

use super::Converter;
use super::format::Format;

impl Converter<'_> {
    /// The expansion of a macro that we know. Any other is refused.
    pub(super) fn expand_macro(&mut self, call: &syn::Macro) -> Option<Expr> {
        let name = match &call.path.segments.iter().collect::<Vec<_>>()[..] {
            [name] => Some(&name.ident),
            [first, name] if first.ident == "std" || first.ident == "core" => Some(&name.ident),
            _ => None,
        };
        let expand = |name: &syn::Ident| {
            let parser = |input: ParseStream<'_>| expansion(&name.to_string(), name.span(), input);
            parser
                .parse2(call.tokens.clone())
                .ok()
                .flatten()
                .and_then(|tokens| syn::parse2(tokens).ok())
        };
        let expanded = name.and_then(expand);
        match (&expanded, call.path.get_ident()) {
            (Some(_), Some(name)) if !self.externals.macros.contains(name) => {
                self.externals.macros.push(name.clone())
            }
            (Some(_), _) => {}
            (None, _) => self.refuse_macro(call, &name.map_or_default(ToString::to_string)),
        }
        expanded
    }

    fn refuse_macro(&mut self, call: &syn::Macro, name: &str) {
        let span = self.spans.of(&call.path);
        let written = call.path.to_token_stream().to_string().replace(' ', "");
        let help = match name {
            "vec" | "format" => {
                "kernels do not allocate: use an array, or take a slice as a parameter"
            }
            "dbg" => "print with `eprintln!`",
            "cfg" => "only `cfg!(debug_assertions)` is known here: pass others in as a `bool`",
            "panic" | "print" | "println" | "eprint" | "eprintln" | "unreachable" | "todo"
            | "unimplemented" => "start the message with a string literal",
            _ if name.contains("assert") => {
                "give it its usual arguments, and a string literal for any message"
            }
            _ => {
                "a macro is not expanded inside a marked item: write a `#[spmd::function]`, \
                 or have the macro make the whole item"
            }
        };
        self.refuse(span, &format!("this call of `{written}!`"), help);
    }
}

fn expansion(name: &str, span: Span, input: ParseStream<'_>) -> syn::Result<Option<TokenStream>> {
    let panic = |plain: &str| -> syn::Result<TokenStream> {
        let format = match message(input)? {
            Some(format) if name == "panic" => format,
            Some(format) => Format { text: format!("{plain}: {}", format.text), ..format },
            None => Format::verbatim(plain),
        };
        Ok(send("panic", span, &format))
    };
    Ok(Some(match name {
        "panic" => panic("explicit panic")?,
        "unreachable" => panic("internal error: entered unreachable code")?,
        "todo" => panic("not yet implemented")?,
        "unimplemented" => panic("not implemented")?,
        "print" | "eprint" => send(name, span, &input.parse()?),
        "println" | "eprintln" => {
            let format = message(input)?.unwrap_or_default();
            send(
                name.trim_end_matches("ln"),
                span,
                &Format { text: format.text.clone() + "\n", ..format },
            )
        }
        "assert" => assertion(span, input)?,
        "assert_eq" => comparison(span, quote_spanned!(span=> ==), input)?,
        "assert_ne" => comparison(span, quote_spanned!(span=> !=), input)?,
        "assert_matches" => match_assertion(span, input)?,
        "debug_assert" | "debug_assert_eq" | "debug_assert_ne" | "debug_assert_matches" => {
            let check = expansion(name.trim_start_matches("debug_"), span, input)?;
            quote_spanned!(span=> if ::core::cfg!(debug_assertions) { #check })
        }
        "matches" => matches(span, input)?,
        _ => return Ok(None),
    }))
}

fn message(input: ParseStream<'_>) -> syn::Result<Option<Format>> {
    if input.is_empty() { Ok(None) } else { Format::parse(input).map(Some) }
}

/// The message after an assertion's operands.
fn trailing_message(input: ParseStream<'_>) -> syn::Result<Option<Format>> {
    input.parse::<Option<Token![,]>>()?;
    message(input)
}

/// A call of the library's `panic`, `print` or `eprint`.
fn send(function: &str, span: Span, Format { text, arguments }: &Format) -> TokenStream {
    let function = syn::Ident::new(function, span);
    quote_spanned!(span=> ::spmd::__private::#function(#text, (#(&(#arguments),)*)))
}

fn assertion(span: Span, input: ParseStream<'_>) -> syn::Result<TokenStream> {
    let condition: Expr = input.parse()?;
    let plain = || Format::verbatim(&format!("assertion failed: {}", written(&condition)));
    let panic = send("panic", span, &trailing_message(input)?.unwrap_or_else(plain));
    Ok(quote_spanned!(span=> if !(#condition) { #panic }))
}

/// Code as the user wrote it, on one line.
fn written(code: &impl ToTokens) -> String {
    let mut pieces = Vec::new();
    flatten(code.to_token_stream(), &mut pieces);
    // Printing tokens spaces them in its own way, but their places show where the user put spaces.
    let (mut text, mut end) = (String::new(), None);
    for (piece, place) in pieces {
        if end.replace(place.end).is_some_and(|end| end != place.start) {
            text.push(' ');
        }
        text += &piece;
    }
    text
}

fn flatten(tokens: TokenStream, pieces: &mut Vec<(String, Range<LineColumn>)>) {
    for token in tokens {
        let (start, end) = (token.span().start(), token.span().end());
        let TokenTree::Group(group) = &token else {
            pieces.push((token.to_string(), start..end));
            continue;
        };
        let delimiters = match group.delimiter() {
            Delimiter::Parenthesis => Some(("(", ")")),
            Delimiter::Bracket => Some(("[", "]")),
            Delimiter::Brace => Some(("{", "}")),
            Delimiter::None => None,
        };
        let inner_start = LineColumn { column: start.column + 1, ..start };
        let inner_end = LineColumn { column: end.column.saturating_sub(1), ..end };
        pieces.extend(delimiters.map(|(open, _)| (open.to_owned(), start..inner_start)));
        flatten(group.stream(), pieces);
        pieces.extend(delimiters.map(|(_, close)| (close.to_owned(), inner_end..end)));
    }
}

fn comparison(
    span: Span,
    operator: TokenStream,
    input: ParseStream<'_>,
) -> syn::Result<TokenStream> {
    let (left, _, right): (Expr, Token![,], Expr) =
        (input.parse()?, input.parse()?, input.parse()?);
    let right_side = (":?", syn::parse_quote_spanned!(span=> __right));
    let panic = failed_comparison(span, &operator.to_string(), right_side, input)?;
    Ok(quote_spanned! {span=>
        match (&(#left), &(#right)) { (__left, __right) => if !(*__left #operator *__right) { #panic } }
    })
}

/// The panic that shows `__left`, and a right side in the given format.
fn failed_comparison(
    span: Span,
    relation: &str,
    (format, right): (&str, Expr),
    input: ParseStream<'_>,
) -> syn::Result<TokenStream> {
    let custom = trailing_message(input)?;
    let text = custom.as_ref().map_or_default(|custom| format!(": {}", custom.text));
    let mut arguments = custom.unwrap_or_default().arguments;
    let (first, second) = (arguments.len(), arguments.len() + 1);
    let text = format!(
        "assertion `left {relation} right` failed{text}\n  left: {{{first}:?}}\n right: {{{second}{format}}}"
    );
    arguments.extend([syn::parse_quote_spanned!(span=> __left), right]);
    Ok(send("panic", span, &Format { text, arguments }))
}

fn match_assertion(span: Span, input: ParseStream<'_>) -> syn::Result<TokenStream> {
    let (value, pattern) = value_and_pattern(input)?;
    let text = syn::LitStr::new(&written(&pattern), span);
    let panic = failed_comparison(span, "matches", ("", syn::parse_quote!(#text)), input)?;
    Ok(quote_spanned!(span=> match (#value) { #pattern => {} ref __left => #panic }))
}

fn matches(span: Span, input: ParseStream<'_>) -> syn::Result<TokenStream> {
    let (value, pattern) = value_and_pattern(input)?;
    input.parse::<Option<Token![,]>>()?;
    Ok(quote_spanned!(span=> match (#value) { #pattern => true, _ => false }))
}

/// The pattern comes with its guard.
fn value_and_pattern(input: ParseStream<'_>) -> syn::Result<(Expr, TokenStream)> {
    let (value, _): (Expr, Token![,]) = (input.parse()?, input.parse()?);
    let mut pattern = Pat::parse_multi_with_leading_vert(input)?.into_token_stream();
    if let Some(keyword) = input.parse::<Option<Token![if]>>()? {
        keyword.to_tokens(&mut pattern);
        input.parse::<Expr>()?.to_tokens(&mut pattern);
    }
    Ok((value, pattern))
}
