//! Makes tokens safe to parse and to emit again.

use proc_macro2::{Delimiter, Group, Punct, Spacing, TokenStream, TokenTree};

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
        let depth = counter.count(&token);
        if depth.nesting > MAX_NESTING || depth.chain > MAX_CHAIN {
            let message = "this is nested too deeply for a kernel\n\
                           help: move part of it into a `let` or a `#[spmd::function]`";
            return Err(syn::Error::new(token.span(), message));
        }
        let TokenTree::Group(group) = &token else { return Ok(token) };
        let inner = prepare_group(group.stream(), Depth { nesting: depth.nesting + 1, ..depth })?;
        let loose = group.delimiter() == Delimiter::None && needs_parentheses(&inner);
        let mut copy =
            Group::new(if loose { Delimiter::Parenthesis } else { group.delimiter() }, inner);
        copy.set_span(group.span());
        Ok(copy.into())
    });
    prepared.collect()
}

/// Follows the tokens of one group. It errs on the side of depth.
#[derive(Default)]
struct Counter {
    outer: Depth,
    /// Without `prefixes` and `angles`.
    depth: Depth,
    /// The length of the run of prefix operators that ends here.
    prefixes: usize,
    /// The `<` that may have opened generic arguments, which a comma does not end.
    angles: usize,
    /// Whether a `|` may have opened a closure's parameters, which a comma does not end either.
    in_bars: bool,
    previous: Previous,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Previous {
    /// An operator, a keyword or nothing: an operand comes next.
    #[default]
    Operator,
    /// A character of an operator that goes on.
    Joined(char),
    /// `<<`
    Shift,
    Name,
    Braces,
    OtherOperand,
}

impl Counter {
    /// Gives the depth of the token.
    fn count(&mut self, token: &TokenTree) -> Depth {
        let previous = self.previous;
        self.previous = match token {
            TokenTree::Punct(punct) => self.punctuation(punct, previous),
            TokenTree::Ident(ident) => self.word(&ident.to_string(), previous),
            TokenTree::Literal(_) => {
                // Generic arguments cannot start with `<` and a literal.
                self.angles *= usize::from(previous != Previous::Shift);
                self.word("", previous);
                Previous::OtherOperand
            }
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                self.angles *= usize::from(!previous.is_operand());
                self.depth.chain += usize::from(previous != Previous::Braces);
                Previous::Braces
            }
            TokenTree::Group(_) => {
                self.depth.chain += 1;
                Previous::OtherOperand
            }
        };
        let depth =
            Depth { nesting: self.depth.nesting + self.prefixes + self.angles, ..self.depth };
        self.prefixes *= usize::from(!matches!(token, TokenTree::Group(_)));
        depth
    }

    fn word(&mut self, word: &str, previous: Previous) -> Previous {
        if previous == Previous::Braces && !matches!(word, "else" | "as" | "in") {
            self.restart();
        }
        match word {
            "mut" | "const" | "raw" | "move" => return previous,
            "return" | "break" | "yield" | "become" | "match" | "while" | "for" | "impl"
            | "dyn" | "fn" => self.depth.nesting += 1,
            // After `else`, the parser loops.
            "if" => self.depth.nesting += usize::from(previous != Previous::Name),
            "as" | "else" => self.depth.chain += 1,
            _ => {}
        }
        // Prefixes of a path still enclose its generic arguments.
        self.depth.nesting += if self.angles > 0 { self.prefixes } else { 0 };
        self.prefixes = 0;
        if matches!(word, "return" | "break" | "match" | "while" | "if" | "in") {
            Previous::Operator
        } else {
            Previous::Name
        }
    }

    fn punctuation(&mut self, punct: &Punct, previous: Previous) -> Previous {
        let (symbol, goes_on) = (punct.as_char(), punct.spacing() == Spacing::Joint);
        self.depth.chain += usize::from(!matches!(previous, Previous::Joined(_)));
        match (previous, symbol) {
            (_, ';') | (Previous::Joined('='), '>') => self.restart(),
            // After braces, an attribute or a label starts another item or statement.
            (Previous::Braces, '#' | '\'') => self.restart(),
            (_, ',') if self.angles == 0 && !self.in_bars => self.restart(),
            (_, ',') => self.depth.chain = self.outer.chain,
            (_, '#') => self.depth.chain = self.depth.chain.saturating_sub(2).max(self.outer.chain),
            (Previous::Joined('-'), '>') => self.depth.nesting += 1,
            (Previous::Joined('<'), '=') | (_, '>') => self.angles = self.angles.saturating_sub(1),
            // Only a name takes generic arguments, so after another operand this compares or shifts.
            (Previous::OtherOperand, '<') => return Previous::OtherOperand,
            (_, '<') => self.angles += 1,
            (_, '|') if self.in_bars => self.in_bars = false,
            (Previous::Operator | Previous::Joined('=' | '>'), '|') => {
                self.in_bars = true;
                self.depth.nesting += 1;
                return Previous::Operator;
            }
            // No type has these between two operands.
            (_, '&' | '|' | '^' | '.' | '%' | '/' | '*') if previous.is_operand() => {
                self.angles = 0
            }
            (Previous::Joined('=' | '!'), '=') => self.angles = 0,
            // This may start `==`. If it does not, what follows is a prefix or a closure, and counts.
            (_, '=') if goes_on && previous.is_operand() => {}
            (Previous::Joined('='), '-' | '!' | '*' | '&') => self.depth.nesting += 1,
            (_, '=' | '@') | (Previous::Joined('.'), '.') => self.depth.nesting += 1,
            (_, '-' | '!' | '*' | '&' | '|') if !previous.is_operand() => self.prefixes += 1,
            _ => {}
        }
        match symbol {
            '?' => Previous::OtherOperand,
            '<' if previous == Previous::Joined('<') && !goes_on => Previous::Shift,
            _ if goes_on => Previous::Joined(symbol),
            _ => Previous::Operator,
        }
    }

    /// Starts on the next statement, item or list element.
    fn restart(&mut self) {
        *self = Counter { outer: self.outer, depth: self.outer, ..Counter::default() };
    }
}

impl Previous {
    fn is_operand(self) -> bool {
        matches!(self, Previous::Name | Previous::Braces | Previous::OtherOperand)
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
