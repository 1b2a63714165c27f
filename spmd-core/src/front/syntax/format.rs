//! The arguments of `panic!` and `println!`.

use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Ident, LitStr, Token};

/// A format string in which every argument is named by its position.
#[derive(Default)]
pub struct Format {
    pub text: String,
    pub arguments: Vec<Expr>,
}

impl Format {
    /// Text that is printed as it stands.
    pub fn verbatim(text: &str) -> Format {
        Format { text: text.replace('{', "{{").replace('}', "}}"), arguments: Vec::new() }
    }

    /// The position of the argument that `word` names, which may capture a variable.
    fn position(
        &mut self,
        word: &str,
        names: &mut Vec<(String, usize)>,
        literal: &LitStr,
    ) -> String {
        let Ok(mut ident) = syn::parse::Parser::parse_str(Ident::parse_any, word) else {
            return word.to_owned();
        };
        if let Some((_, position)) = names.iter().find(|(name, _)| name == word) {
            return position.to_string();
        }
        ident.set_span(literal.span());
        names.push((word.to_owned(), self.arguments.len()));
        self.arguments.push(Expr::Path(syn::ExprPath {
            attrs: Vec::new(),
            qself: None,
            path: ident.into(),
        }));
        (self.arguments.len() - 1).to_string()
    }

    /// Rewrites what stands between one pair of braces.
    fn placeholder(
        &mut self,
        inner: &str,
        names: &mut Vec<(String, usize)>,
        literal: &LitStr,
    ) -> String {
        let (argument, style) = inner.split_once(':').unwrap_or((inner, ""));
        let is_word = |symbol: char| symbol.is_alphanumeric() || symbol == '_';
        let mut rewritten = String::from("{");
        if argument.trim().chars().all(is_word) {
            rewritten += &self.position(argument.trim(), names, literal);
        }
        rewritten.push(':');
        for piece in style.split_inclusive('$') {
            let Some(before) = piece.strip_suffix('$') else {
                rewritten += piece;
                continue;
            };
            let word = before[before.trim_end_matches(is_word).len()..]
                .trim_start_matches(|symbol: char| symbol.is_ascii_digit());
            rewritten += &before[..before.len() - word.len()];
            rewritten += &self.position(word, names, literal);
            rewritten.push('$');
        }
        rewritten + "}"
    }
}

impl Parse for Format {
    fn parse(input: ParseStream<'_>) -> syn::Result<Format> {
        let literal: LitStr = input.parse()?;
        let (mut format, mut names) = (Format::default(), Vec::new());
        while !input.is_empty() && input.parse::<Token![,]>().map(|_| !input.is_empty())? {
            if input.peek(Ident::peek_any) && input.peek2(Token![=]) && !input.peek2(Token![==]) {
                names.push((Ident::parse_any(input)?.unraw().to_string(), format.arguments.len()));
                input.parse::<Token![=]>()?;
            }
            format.arguments.push(input.parse()?);
        }
        let written = literal.value();
        let mut rest = written.as_str();
        while let Some((before, after)) = rest.split_once('{') {
            format.text += before;
            if let Some(after) = after.strip_prefix('{') {
                format.text += "{{";
                rest = after;
                continue;
            }
            let (inner, after) = after
                .split_once('}')
                .ok_or_else(|| syn::Error::new(literal.span(), "unclosed `{`"))?;
            let placeholder = format.placeholder(inner, &mut names, &literal);
            format.text += &placeholder;
            rest = after;
        }
        format.text += rest;
        Ok(format)
    }
}
