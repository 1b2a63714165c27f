//! The tokens behind each [`Span`].

use index_vec::IndexVec;
use quote::ToTokens;

use crate::source::{Location, SourceMap, Span};

/// The first and last token of each span. Stable Rust cannot join two spans into one.
pub struct Spans(IndexVec<Span, (proc_macro2::Span, proc_macro2::Span)>);

impl Spans {
    /// Starts with [`Span::KERNEL`].
    pub fn new(kernel: proc_macro2::Span) -> Spans {
        Spans(IndexVec::from_vec(vec![(kernel, kernel)]))
    }

    pub fn token(&mut self, span: proc_macro2::Span) -> Span {
        self.0.push((span, span))
    }

    /// The span of a node. This prints the node, so it is for small ones and for errors.
    pub fn of(&mut self, node: &impl ToTokens) -> Span {
        let mut tokens = node.to_token_stream().into_iter().map(|token| token.span());
        let first = tokens.next().unwrap_or(self.0[Span::KERNEL].0);
        self.0.push((first, tokens.last().unwrap_or(first)))
    }

    pub fn between(&mut self, first: proc_macro2::Span, last: proc_macro2::Span) -> Span {
        self.0.push((first, last))
    }

    pub fn join(&mut self, first: Span, last: Span) -> Span {
        self.between(self.first(first), self.last(last))
    }

    pub fn first(&self, span: Span) -> proc_macro2::Span {
        self.0[span].0
    }

    pub fn last(&self, span: Span) -> proc_macro2::Span {
        self.0[span].1
    }

    /// The span that the next call will make.
    pub fn next(&self) -> Span {
        self.0.next_idx()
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
        let mut map = SourceMap::from_vec(vec![self.location(Span::KERNEL); self.0.len()]);
        for span in wanted {
            map[span] = self.location(span);
        }
        map
    }
}
