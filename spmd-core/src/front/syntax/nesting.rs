//! Makes tokens safe to parse and to emit again.

use proc_macro2::{Delimiter, Group, Spacing, TokenStream, TokenTree};

use crate::front::limits::{MAX_CHAIN, MAX_NESTING};

/// Refuses tokens that would take a recursive parser too deep. Also gives parentheses to the
/// expressions that `macro_rules!` substituted, which otherwise lose their precedence on the way
/// back to rustc.
pub fn prepare(tokens: TokenStream) -> syn::Result<TokenStream> {
    prepare_group(tokens, Depth::default())
}

/// Upper bounds on how deep a token lies in the syntax tree.
#[derive(Clone, Copy, Default)]
struct Depth {
    /// Counts what the parser recurses on: brackets, prefixes and operators that group rightwards.
    nesting: usize,
    /// Counts every operator.
    chain: usize,
}

fn prepare_group(tokens: TokenStream, outer: Depth) -> syn::Result<TokenStream> {
    let mut counter = Counter { outer, depth: outer, ..Counter::default() };
    let prepared = tokens.into_iter().map(|token| {
        counter.count(&token);
        let depth = Depth { nesting: counter.depth.nesting + counter.prefixes, ..counter.depth };
        if depth.nesting > MAX_NESTING || depth.chain > MAX_CHAIN {
            let message = "this is nested too deeply for a kernel\n\
                           help: move part of it into a `let` or a `#[spmd::function]`";
            return Err(syn::Error::new(token.span(), message));
        }
        let TokenTree::Group(group) = &token else { return Ok(token) };
        counter.prefixes = 0;
        let inner = prepare_group(group.stream(), Depth { nesting: depth.nesting + 1, ..depth })?;
        let loose = group.delimiter() == Delimiter::None && needs_parentheses(&inner);
        let mut copy =
            Group::new(if loose { Delimiter::Parenthesis } else { group.delimiter() }, inner);
        copy.set_span(group.span());
        Ok(copy.into())
    });
    prepared.collect()
}

#[derive(Default)]
struct Counter {
    outer: Depth,
    depth: Depth,
    /// The length of the run of prefix operators that ends here.
    prefixes: usize,
    /// The `<` that may be open. A comma inside those does not end an expression.
    angles: usize,
    /// Whether a `|` may have opened a closure's parameters, which commas do not end either.
    in_bars: bool,
    after_operand: bool,
    after_braces: bool,
    /// The character that this token is joined to.
    joined: Option<char>,
}

impl Counter {
    fn count(&mut self, token: &TokenTree) {
        let (after_braces, joined) = (std::mem::take(&mut self.after_braces), self.joined.take());
        match token {
            TokenTree::Punct(punct) => {
                self.punctuation(punct.as_char(), joined);
                self.joined = (punct.spacing() == Spacing::Joint).then_some(punct.as_char());
                self.after_operand = punct.as_char() == '?';
            }
            TokenTree::Ident(ident) => self.word(&ident.to_string(), after_braces),
            TokenTree::Literal(_) => self.word("", after_braces),
            TokenTree::Group(group) => {
                self.after_braces = group.delimiter() == Delimiter::Brace;
                self.depth.chain += usize::from(!(after_braces && self.after_braces));
                self.after_operand = true;
            }
        }
    }

    fn word(&mut self, word: &str, after_braces: bool) {
        if after_braces && !matches!(word, "else" | "as" | "in") {
            self.restart();
        }
        let opens = matches!(
            word,
            "return"
                | "break"
                | "yield"
                | "become"
                | "match"
                | "while"
                | "for"
                | "impl"
                | "dyn"
                | "fn"
                | "let"
        );
        let follows_else = word == "if" && self.after_operand;
        self.depth.nesting += usize::from(opens || word == "if" && !follows_else);
        self.depth.chain += usize::from(matches!(word, "as" | "else"));
        if !matches!(word, "mut" | "const" | "raw" | "move") {
            self.depth.nesting += usize::from(self.prefixes > 4) * self.prefixes;
            self.prefixes = 0;
            self.after_operand = !opens && word != "if";
        }
    }

    fn punctuation(&mut self, symbol: char, joined: Option<char>) {
        self.depth.chain += usize::from(joined.is_none());
        match (joined, symbol) {
            (_, ';') | (Some('='), '>') => self.restart(),
            (_, ',') if self.angles == 0 && !self.in_bars => self.restart(),
            (_, ',') => self.depth.chain = self.outer.chain,
            (_, '#') => self.depth.chain = self.depth.chain.saturating_sub(2).max(self.outer.chain),
            (Some('<'), '=') | (None | Some(_), '>') if self.angles > 0 && joined != Some('-') => {
                self.angles -= 1;
                self.depth.nesting -= 1;
            }
            (_, '<') => {
                self.angles += 1;
                self.depth.nesting += 1;
            }
            (_, '|') if self.in_bars => self.in_bars = false,
            (_, '|') if !self.after_operand && joined != Some('|') => {
                self.in_bars = true;
                self.depth.nesting += 1;
            }
            (None, '=' | '@') | (Some('.'), '.') => self.depth.nesting += 1,
            (Some(_), '=') if joined != Some('=') => self.depth.nesting += 1,
            (_, '-' | '!' | '*' | '&' | '|') if !self.after_operand => self.prefixes += 1,
            _ => {}
        }
    }

    /// Starts on the next statement, item or list element.
    fn restart(&mut self) {
        *self = Counter { outer: self.outer, depth: self.outer, ..Counter::default() };
    }
}

/// Whether an operator beside these tokens could bind to a part of them.
fn needs_parentheses(tokens: &TokenStream) -> bool {
    use syn::Expr::{Binary, Cast, Closure, Range, Reference, Unary};
    let is_pattern_or_type = syn::parse2::<syn::Type>(tokens.clone()).is_ok();
    !is_pattern_or_type
        && matches!(
            syn::parse2(tokens.clone()),
            Ok(Binary(_) | Cast(_) | Closure(_) | Range(_) | Reference(_) | Unary(_))
        )
}
