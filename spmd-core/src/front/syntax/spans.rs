//! The tokens behind each [`Span`].

use quote::ToTokens;

use crate::source::{Location, SourceMap, Span};

type Token = proc_macro2::Span;

/// The first and last token of each span. Stable Rust cannot join two spans into one.
pub struct Spans {
    /// The number of the first.
    start: usize,
    ends: Vec<(Token, Token)>,
    /// The variables that the front end made up, though they have a token of the user's.
    pub(super) temporaries: Vec<Span>,
}

impl Spans {
    /// Starts with [`Span::KERNEL`].
    pub fn new(kernel: Token) -> Spans {
        Spans { start: 0, ends: vec![(kernel, kernel)], temporaries: Vec::new() }
    }

    /// Numbers its spans apart from any user's, to whose table they are all the kernel's.
    pub fn for_library() -> Spans {
        Spans { start: 1 << 31, ..Spans::new(Token::call_site()) }
    }

    pub fn token(&mut self, span: Token) -> Span {
        self.between(span, span)
    }

    /// The span of a node. This prints the node, so it is for small ones and for errors.
    pub fn of(&mut self, node: &impl ToTokens) -> Span {
        let mut tokens = node.to_token_stream().into_iter().map(|token| token.span());
        let first = tokens.next().unwrap_or(self.ends[0].0);
        self.between(first, tokens.last().unwrap_or(first))
    }

    pub fn between(&mut self, first: Token, last: Token) -> Span {
        let span = self.next();
        self.ends.push((first, last));
        span
    }

    pub fn join(&mut self, first: Span, last: Span) -> Span {
        self.between(self.first(first), self.last(last))
    }

    /// Points every span from `first` on at the tokens of `place`.
    pub fn move_all(&mut self, first: Span, place: Span) {
        let ends = self.ends(place);
        self.ends[first.index() - self.start..].fill(ends);
    }

    fn ends(&self, span: Span) -> (Token, Token) {
        *self.ends.get(span.index().wrapping_sub(self.start)).unwrap_or(&self.ends[0])
    }

    pub fn first(&self, span: Span) -> Token {
        self.ends(span).0
    }

    pub fn last(&self, span: Span) -> Token {
        self.ends(span).1
    }

    pub fn is_temporary(&self, variable: Span) -> bool {
        self.temporaries.contains(&variable)
    }

    /// The span that the next call will make.
    pub fn next(&self) -> Span {
        Span::new(self.start + self.ends.len())
    }

    pub fn location(&self, span: Span) -> Location {
        let (token, number) = (self.first(span), |n| u32::try_from(n).unwrap_or(u32::MAX));
        let start = token.start();
        Location {
            file: token.file().into(),
            line: number(start.line),
            column: number(start.column + 1),
        }
    }

    /// Locates the spans in `wanted`. Asking rustc is slow, so the others get the kernel's place.
    pub fn source_map(&self, wanted: impl IntoIterator<Item = Span>) -> SourceMap {
        let mut map = vec![self.location(Span::KERNEL); self.ends.len()];
        for span in wanted {
            map[span.index()] = self.location(span);
        }
        SourceMap::new(map)
    }
}
