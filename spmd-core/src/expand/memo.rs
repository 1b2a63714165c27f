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
use std::ops::Range;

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

impl Expansion {
    pub fn into_tokens(self) -> proc_macro2::TokenStream {
        let (Expansion::Lasting(tokens) | Expansion::Passing(tokens)) = self;
        tokens
    }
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
    /// The bytes of the group whose source text is in the key, while its tokens are added.
    text: Range<usize>,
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

/// The numbers in a place as it prints.
fn bytes_of(place: &str) -> Range<usize> {
    let (digits, mut at, mut start, mut end) = (place.as_bytes(), 0, 0, 0);
    while at < digits.len() {
        match digits[at] {
            digit @ b'0'..=b'9' => end = 10 * end + (digit - b'0') as usize,
            b'.' if end > 0 => (start, end) = (end, 0),
            _ => {}
        }
        at += 1;
    }
    start..end
}

impl Request {
    fn new(tokens: TokenStream) -> Request {
        let mut request = Request {
            key: host::settings(),
            file: String::new(),
            text: 0..0,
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
            let unplaced = self.add_span(token.span());
            _ = match token {
                TokenTree::Group(group) => self.add_group(&group, unplaced),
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

    /// rustc is slow to find a line and a column, and a group's text gives those of all that is in it.
    fn add_group(&mut self, group: &Group, unplaced: Option<Range<usize>>) -> std::fmt::Result {
        let outer = self.text.clone();
        if let Some(bytes) = unplaced {
            let (end, text) = (group.span().end(), group.span().source_text().unwrap_or_default());
            write!(self.key, "{} {} {} {text}", end.line(), end.column(), text.len())?;
            if bytes.start + text.len() == bytes.end {
                self.text = bytes;
            }
        }
        self.add_span(group.span_open());
        self.key.push('(');
        self.add_tokens(group.stream());
        self.add_span(group.span_close());
        self.text = outer;
        write!(self.key, "){}", group.delimiter() as u8)
    }

    /// Gives the span's bytes, unless they are within the text that the key has.
    fn add_span(&mut self, span: Span) -> Option<Range<usize>> {
        let printed = format!("{span:?}");
        let (hygiene, place) = hygiene_and_place(&printed);
        let context = self.context(hygiene).unwrap_or_else(|| {
            // The numbers differ from run to run, but for that of tokens which come from no macro.
            self.key.push(if hygiene == "#0" { '0' } else { '#' });
            self.contexts.push((hygiene.to_owned(), self.spans.len()));
            self.spans.len()
        });
        self.spans.push(span);
        let (bytes, Range { start, end }) = (bytes_of(place), &self.text);
        if *start <= bytes.start && bytes.start < bytes.end && bytes.end <= *end {
            _ = write!(self.key, "\n{context}+{} {} ", bytes.start - start, bytes.end - start);
            return None;
        }
        let file = span.file();
        if file != self.file {
            _ = write!(self.key, "\n{file:?}");
            self.file = file;
        }
        _ = write!(self.key, "\n{context} {} {} ", span.line(), span.column());
        Some(bytes)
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
    /// The same, of each whole span.
    spans: FxHashMap<String, usize>,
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
            spans: FxHashMap::default(),
            place: 0,
        };
        for (position, span) in self.spans.iter().enumerate() {
            let printed = format!("{span:?}");
            let (hygiene, place) = hygiene_and_place(&printed);
            if !(hygiene.starts_with('#') && place.starts_with(" bytes(")) {
                return None;
            }
            recorder.places.insert(place.to_owned(), position);
            recorder.spans.insert(printed, position);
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
            let span = if hygiene == place {
                spans[place]
            } else {
                spans[hygiene].located_at(spans[place])
            };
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
        // Most tokens have both from one span, which is also the quickest to replay.
        let (hygiene, place) = match self.spans.get(&printed) {
            Some(&whole) => (whole, whole),
            None => self.find_apart(kind, &printed)?,
        };
        self.place = place;
        self.writer.number(kind);
        self.writer.number(hygiene as u64);
        self.writer.number(place as u64);
        Some(())
    }

    /// The positions of a span with this hygiene, and of one with this place.
    fn find_apart(&self, kind: u64, printed: &str) -> Option<(usize, usize)> {
        let (hygiene, place) = hygiene_and_place(printed);
        let place = match self.places.get(place) {
            Some(&known) => known,
            // rustc gives each character of `::` a byte of its span, whatever that is the span of.
            None if matches!(kind, JOINT_PUNCT | LONE_PUNCT) => {
                let start = place.split_inclusive('.').next()?;
                let wholes = self.places.iter().filter(|(whole, _)| whole.starts_with(start));
                wholes.map(|(_, &position)| position).max().unwrap_or(self.place)
            }
            None => return None,
        };
        Some((self.request.context(hygiene)?, place))
    }
}
