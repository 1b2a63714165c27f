//! The arguments of `panic!` and `println!`.

use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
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
}

impl Parse for Format {
    fn parse(input: ParseStream<'_>) -> syn::Result<Format> {
        let literal: LitStr = input.parse()?;
        let mut rewriter =
            Rewriter { span: literal.span(), arguments: Vec::new(), names: Vec::new(), next: 0 };
        while !input.is_empty() && input.parse::<Token![,]>().map(|_| !input.is_empty())? {
            if input.peek(Ident::peek_any) && input.peek2(Token![=]) && !input.peek2(Token![==]) {
                rewriter
                    .names
                    .push((Ident::parse_any(input)?.unraw().to_string(), rewriter.arguments.len()));
                input.parse::<Token![=]>()?;
            }
            rewriter.arguments.push(input.parse()?);
        }
        let text = rewriter
            .text(&literal.value())
            .ok_or_else(|| syn::Error::new(literal.span(), "invalid format string"))?;
        Ok(Format { text, arguments: rewriter.arguments })
    }
}

/// Its methods give `None` for what rustc would reject.
struct Rewriter {
    /// That of the format string, whose hygiene captured variables have.
    span: proc_macro2::Span,
    arguments: Vec<Expr>,
    names: Vec<(String, usize)>,
    /// The argument that the next `{}` takes.
    next: usize,
}

impl Rewriter {
    fn text(&mut self, mut rest: &str) -> Option<String> {
        let mut text = String::new();
        while let Some((before, after)) = rest.split_once('{') {
            let (piece, after) = match after.strip_prefix('{') {
                Some(after) => ("{{".to_owned(), after),
                None => after
                    .split_once('}')
                    .and_then(|(inner, after)| Some((self.placeholder(inner)?, after)))?,
            };
            text.extend([before, &piece]);
            rest = after;
        }
        Some(text + rest)
    }

    /// Rewrites what stands between one pair of braces.
    fn placeholder(&mut self, inner: &str) -> Option<String> {
        let (argument, style) = inner.split_once(':').unwrap_or((inner, ""));
        let mut rewritten = String::new();
        for (at, piece) in style.split_inclusive(['$', '*']).enumerate() {
            // A fill may be either character, but then an alignment follows it.
            let is_fill = at == 0 && piece.len() == 1;
            let (before, word) =
                match (piece.strip_suffix('$').filter(|_| !is_fill), piece.strip_suffix(".*")) {
                    (Some(before), _) => before.split_at(start_of_count(before)),
                    (_, Some(_)) => (&piece[..piece.len() - 1], ""),
                    _ => {
                        rewritten += piece;
                        continue;
                    }
                };
            rewritten += &format!("{before}{}$", self.count(word)?);
        }
        Some(format!("{{{}:{rewritten}}}", self.position(argument.trim())?))
    }

    /// The position of a width or a precision, which rustc makes a `usize`.
    fn count(&mut self, word: &str) -> Option<usize> {
        let position = self.position(word)?;
        let count = &mut self.arguments[position];
        *count = syn::parse_quote_spanned!(self.span=> *::spmd::__private::count(&(#count)));
        Some(position)
    }

    /// The position of the argument that `word` names, which may capture a variable.
    fn position(&mut self, word: &str) -> Option<usize> {
        self.next += usize::from(word.is_empty());
        let known = self.names.iter().find(|(name, _)| name == word).map(|(_, position)| *position);
        if let Some(position) =
            known.or(word.parse().ok()).or(word.is_empty().then(|| self.next - 1))
        {
            return (position < self.arguments.len()).then_some(position);
        }
        let is_word = word.chars().all(|symbol| symbol.is_alphanumeric() || symbol == '_');
        let mut ident = Ident::parse_any.parse_str(is_word.then_some(word)?).ok()?;
        ident.set_span(self.span);
        self.names.push((word.to_owned(), self.arguments.len()));
        self.arguments.push(Expr::Path(syn::ExprPath {
            attrs: Vec::new(),
            qself: None,
            path: ident.into(),
        }));
        Some(self.arguments.len() - 1)
    }
}

/// Where the name or number starts that `style` ends with. A `0` ahead of it is a flag.
fn start_of_count(style: &str) -> usize {
    let start =
        style.trim_end_matches(|symbol: char| symbol.is_alphanumeric() || symbol == '_').len();
    start + usize::from(style[start..].starts_with('0') && style.len() > start + 1)
}
