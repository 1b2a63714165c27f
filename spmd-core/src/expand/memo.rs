//! Keeps each expansion in the cache, so that a request that has not changed is not even parsed.
//!
//! An expansion follows from the request's tokens, their places and hygiene, and how rustc was
//! started. All that makes the key. Its only other effect is on files of the cache, so a memo lists
//! those and holds only while they are as it left them.
//!
//! A span means nothing to another run of rustc. But each one in an expansion has the place of some
//! token of the request and the hygiene of some token, so a memo names it by their two positions.
//!
//! This is all that an unchanged kernel runs, and cargo does not optimise it. Hence rustc's own
//! tokens and plain loops.

extern crate proc_macro;

use std::fmt::Write;

use proc_macro::{Delimiter, Group, Ident, Literal, Punct, Spacing, Span, TokenStream, TokenTree};

use rustc_hash::FxHashMap;

use super::host;
use crate::cache::{self, Cache, Reader, Stamp, Stored, Writer};

/// A memo has a kind for each token: one of these, or the position of its delimiter.
const DELIMITERS: [Delimiter; 4] =
    [Delimiter::Parenthesis, Delimiter::Bracket, Delimiter::Brace, Delimiter::None];
const IDENT: u64 = 4;
const RAW_IDENT: u64 = 5;
const DOLLAR_CRATE: u64 = 6;
const LONE_PUNCT: u64 = 7;
const JOINT_PUNCT: u64 = 8;
const LITERAL: u64 = 9;
/// In the place of a kind, after the last token of a group.
const END: u64 = 10;

pub enum Expansion {
    /// The same request will always give this.
    Lasting(proc_macro2::TokenStream),
    /// It has errors or warnings, which may depend on more.
    Passing(proc_macro2::TokenStream),
}

/// Gives what `expand` gives, or gave in an earlier build.
pub fn memoised(
    request: proc_macro2::TokenStream,
    cache: &Cache,
    expand: impl FnOnce() -> Expansion,
) -> proc_macro2::TokenStream {
    let request = Request::new(request.into());
    let file = cache::name_for(request.key.as_bytes()) + ".memo";
    if let Some(tokens) = request.recall(&file, cache) {
        return tokens.into();
    }
    cache.take_used();
    let tokens = match expand() {
        Expansion::Lasting(tokens) => tokens,
        Expansion::Passing(tokens) => return tokens,
    };
    let Some(memo) = request.record(tokens.clone().into(), cache.take_used()) else {
        return tokens;
    };
    // With no memo, the next build is only slower.
    _ = cache.write(&file, &memo);
    // rustc keeps more of a token than a macro can see. This way the first build makes the same
    // bytes as the later ones.
    let mut reader = Reader::new(&memo);
    Vec::<Stamp>::read(&mut reader);
    request.replay(&mut reader).map_or(tokens, Into::into)
}

struct Request {
    key: String,
    /// That of the last span. The key has it only where it changes.
    file: String,
    /// Those of the macro's call, and then of each token.
    spans: Vec<Span>,
    /// Each kind of hygiene as it prints, with the position of its first span.
    contexts: Vec<(String, usize)>,
    /// A `$crate`, if there is one. No macro can make that name.
    dollar_crate: Option<Ident>,
}

/// Stable Rust tells spans apart only by printing them, as `#HYGIENE bytes(START..END)`.
fn hygiene_and_place(printed: &str) -> (&str, &str) {
    let (bytes, mut at) = (printed.as_bytes(), 0);
    while at < bytes.len() && bytes[at] != b' ' {
        at += 1;
    }
    printed.split_at(at)
}

impl Request {
    fn new(tokens: TokenStream) -> Request {
        let mut request = Request {
            key: host::settings(),
            file: String::new(),
            spans: Vec::new(),
            contexts: Vec::new(),
            dollar_crate: None,
        };
        request.add_span(Span::call_site());
        request.add_span(Span::mixed_site());
        request.add_tokens(tokens);
        request
    }

    fn add_tokens(&mut self, tokens: TokenStream) {
        for token in tokens {
            self.add_span(token.span());
            _ = match token {
                TokenTree::Group(group) => {
                    self.add_span(group.span_open());
                    self.key.push('(');
                    self.add_tokens(group.stream());
                    self.add_span(group.span_close());
                    let end = group.span().end();
                    write!(self.key, "){} {} {}", group.delimiter() as u8, end.line(), end.column())
                }
                TokenTree::Ident(ident) => {
                    let name = ident.to_string();
                    if name == "$crate" {
                        self.dollar_crate = Some(ident);
                    }
                    self.key.write_str(&name)
                }
                TokenTree::Punct(punct) => {
                    write!(self.key, "{}{}", punct.as_char(), punct.spacing() as u8)
                }
                TokenTree::Literal(literal) => write!(self.key, "{literal}"),
            };
        }
    }

    fn add_span(&mut self, span: Span) {
        let printed = format!("{span:?}");
        let hygiene = hygiene_and_place(&printed).0;
        let context = self.context(hygiene).unwrap_or_else(|| {
            // The numbers differ from run to run, but for that of tokens which come from no macro.
            self.key.push(if hygiene == "#0" { '0' } else { '#' });
            self.contexts.push((hygiene.to_owned(), self.spans.len()));
            self.spans.len()
        });
        let file = span.file();
        if file != self.file {
            _ = write!(self.key, "\n{file:?}");
            self.file = file;
        }
        _ = write!(self.key, "\n{context} {} {} ", span.line(), span.column());
        self.spans.push(span);
    }

    fn context(&self, hygiene: &str) -> Option<usize> {
        let mut at = self.contexts.len();
        while at > 0 {
            at -= 1;
            if self.contexts[at].0 == hygiene {
                return Some(self.contexts[at].1);
            }
        }
        None
    }
}

/// Writes the tokens of an expansion.
struct Recorder<'r> {
    request: &'r Request,
    writer: Writer,
    /// Each place as it prints, with the position of a span of the request that has it.
    places: FxHashMap<String, usize>,
    /// That of the last token.
    place: usize,
}

impl Request {
    /// `None` if the expansion has a span that the request does not account for.
    fn record(&self, tokens: TokenStream, used: Vec<Stamp>) -> Option<Vec<u8>> {
        let mut recorder = Recorder {
            request: self,
            writer: Writer::default(),
            places: FxHashMap::default(),
            place: 0,
        };
        for (position, span) in self.spans.iter().enumerate() {
            let printed = format!("{span:?}");
            let (hygiene, place) = hygiene_and_place(&printed);
            if !(hygiene.starts_with('#') && place.starts_with(" bytes(")) {
                return None;
            }
            recorder.places.insert(place.to_owned(), position);
        }
        used.write(&mut recorder.writer);
        recorder.tokens(tokens)?;
        Some(recorder.writer.bytes)
    }

    fn recall(&self, file: &str, cache: &Cache) -> Option<TokenStream> {
        let memo = cache.read(file)?;
        let mut reader = Reader::new(&memo);
        let is_whole = Vec::<Stamp>::read(&mut reader).iter().all(|stamp| cache.holds(stamp));
        if is_whole { self.replay(&mut reader) } else { None }
    }

    fn replay(&self, reader: &mut Reader<'_>) -> Option<TokenStream> {
        let (spans, mut tokens) = (self.spans.as_slice(), Vec::new());
        loop {
            let kind = reader.number();
            if kind == END {
                return Some(TokenStream::from_iter(tokens));
            }
            let (hygiene, place) = (reader.number() as usize, reader.number() as usize);
            let span = spans[hygiene].located_at(spans[place]);
            let mut token = match kind {
                IDENT => TokenTree::Ident(Ident::new(reader.text(), span)),
                RAW_IDENT => TokenTree::Ident(Ident::new_raw(reader.text(), span)),
                DOLLAR_CRATE => TokenTree::Ident(self.dollar_crate.clone()?),
                LONE_PUNCT => TokenTree::Punct(Punct::new(char::read(reader), Spacing::Alone)),
                JOINT_PUNCT => TokenTree::Punct(Punct::new(char::read(reader), Spacing::Joint)),
                LITERAL => TokenTree::Literal(reader.text().parse::<Literal>().ok()?),
                _ => TokenTree::Group(Group::new(DELIMITERS[kind as usize], self.replay(reader)?)),
            };
            token.set_span(span);
            tokens.push(token);
        }
    }
}

impl Recorder<'_> {
    fn tokens(&mut self, tokens: TokenStream) -> Option<()> {
        for token in tokens {
            let span = token.span();
            match token {
                TokenTree::Group(group) => {
                    let kind = DELIMITERS.iter().position(|&known| known == group.delimiter())?;
                    self.start(kind as u64, span)?;
                    self.tokens(group.stream())?;
                }
                TokenTree::Ident(ident) => match ident.to_string().as_str() {
                    "$crate" => self.start(DOLLAR_CRATE, span)?,
                    name => {
                        let raw = name.strip_prefix("r#");
                        self.start(if raw.is_some() { RAW_IDENT } else { IDENT }, span)?;
                        self.writer.text(raw.unwrap_or(name));
                    }
                },
                TokenTree::Punct(punct) => {
                    let is_joint = punct.spacing() == Spacing::Joint;
                    self.start(if is_joint { JOINT_PUNCT } else { LONE_PUNCT }, span)?;
                    punct.as_char().write(&mut self.writer);
                }
                TokenTree::Literal(literal) => {
                    self.start(LITERAL, span)?;
                    self.writer.text(&literal.to_string());
                }
            }
        }
        self.writer.number(END);
        Some(())
    }

    fn start(&mut self, kind: u64, span: Span) -> Option<()> {
        let printed = format!("{span:?}");
        let (hygiene, place) = hygiene_and_place(&printed);
        self.place = match self.places.get(place) {
            Some(&known) => known,
            // rustc gives each character of `::` a byte of its span, whatever that is the span of.
            None if matches!(kind, JOINT_PUNCT | LONE_PUNCT) => {
                let start = place.split_inclusive('.').next()?;
                let wholes = self.places.iter().filter(|(whole, _)| whole.starts_with(start));
                wholes.map(|(_, &position)| position).max().unwrap_or(self.place)
            }
            None => return None,
        };
        self.writer.number(kind);
        self.writer.number(self.request.context(hygiene)? as u64);
        self.writer.number(self.place as u64);
        Some(())
    }
}
