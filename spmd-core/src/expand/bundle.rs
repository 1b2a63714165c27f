//! What carriers hold: units, each once, with where their imports lead.

use std::ops::Range;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Item, LitBool, LitStr, braced, bracketed, parenthesized};

use crate::front::program::Source;
use crate::front::syntax::{Author, Externals, Nodes, Spans, convert};
use crate::source::Span;

/// One unit.
#[derive(Clone)]
pub struct Record {
    pub id: String,
    pub crate_name: String,
    /// The item that the unit is, unless it is a module.
    pub sole_item: String,
    /// Whether its errors were reported where it is defined.
    pub has_reported: bool,
    pub imports: Vec<Import>,
    pub items: TokenStream,
}

#[derive(Clone)]
pub struct Import {
    pub written: String,
    pub unit: String,
    pub item: String,
}

/// What one carrier gave: its own unit first, and then those that it uses. Nothing, for a name
/// that has no carrier.
pub struct Bundle {
    pub records: Vec<Record>,
    item: Option<String>,
}

impl Bundle {
    /// Where a name that gave this bundle leads.
    pub fn import(&self, written: &str) -> Option<Import> {
        let root = self.records.first()?;
        let item = self.item.clone().unwrap_or_else(|| root.sole_item.clone());
        Some(Import { written: written.to_owned(), unit: root.id.clone(), item })
    }

    /// The tokens of a bundle inside its carrier.
    pub fn template(records: &[Record]) -> TokenStream {
        quote!((#(#records)* $($name)?))
    }
}

fn text(input: ParseStream<'_>) -> syn::Result<String> {
    input.parse::<LitStr>().map(|text| text.value())
}

/// The tokens of the next group, which are not looked at.
pub fn group(input: ParseStream<'_>) -> syn::Result<TokenStream> {
    input.parse::<proc_macro2::Group>().map(|group| group.stream())
}

pub fn many<T: Parse>(input: ParseStream<'_>) -> syn::Result<Vec<T>> {
    std::iter::from_fn(|| (!input.is_empty()).then(|| input.parse())).collect()
}

impl Parse for Bundle {
    fn parse(input: ParseStream<'_>) -> syn::Result<Bundle> {
        let (content, mut records);
        parenthesized!(content in input);
        records = Vec::new();
        while content.peek(syn::token::Brace) {
            records.push(content.parse()?);
        }
        Ok(Bundle { records, item: content.parse::<Option<LitStr>>()?.map(|item| item.value()) })
    }
}

impl Parse for Record {
    fn parse(input: ParseStream<'_>) -> syn::Result<Record> {
        let (content, imports);
        braced!(content in input);
        let (id, crate_name, sole_item) = (text(&content)?, text(&content)?, text(&content)?);
        let has_reported = content.parse::<LitBool>()?.value;
        bracketed!(imports in content);
        Ok(Record {
            id,
            crate_name,
            sole_item,
            has_reported,
            imports: many(&imports)?,
            items: group(&content)?,
        })
    }
}

impl Parse for Import {
    fn parse(input: ParseStream<'_>) -> syn::Result<Import> {
        Ok(Import { written: text(input)?, unit: text(input)?, item: text(input)? })
    }
}

impl ToTokens for Record {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Record { id, crate_name, sole_item, has_reported, imports, items } = self;
        let imports =
            imports.iter().map(|Import { written, unit, item }| quote!(#written #unit #item));
        tokens
            .extend(quote!({ #id #crate_name #sole_item #has_reported [#(#imports)*] { #items } }));
    }
}

/// The first unit of a bundle, as syn has it once its macros are expanded.
pub struct Root {
    pub items: Vec<Item>,
    pub nodes: Nodes,
    pub externals: Externals,
}

/// Units on their way into the front end.
pub struct Loaded {
    pub spans: Spans,
    pub sources: Vec<Source>,
    /// The spans of each source.
    ranges: Vec<Range<Span>>,
}

impl Loaded {
    pub fn new(anchor: proc_macro2::Span) -> Loaded {
        Loaded { spans: Spans::new(anchor), sources: Vec::new(), ranges: Vec::new() }
    }

    /// Adds a unit, whose imports lead nowhere until [`link`](Self::link).
    pub fn add(&mut self, tokens: TokenStream) -> syn::Result<Root> {
        let (mut items, first) = (syn::parse2::<syn::File>(tokens)?.items, self.spans.next());
        let converted = convert(&mut items, Author::User, &mut self.spans);
        self.sources.push(Source { unit: converted.unit, imports: Default::default() });
        self.ranges.push(first..self.spans.next());
        Ok(Root { items, nodes: converted.nodes, externals: converted.externals })
    }

    /// Adds the records after the first, which has been added, and resolves the imports of all.
    pub fn link(&mut self, records: &[Record]) -> syn::Result<()> {
        records[1..].iter().try_for_each(|record| self.add(record.items.clone()).map(drop))?;
        for (source, record) in self.sources.iter_mut().zip(records) {
            source.imports.extend(record.imports.iter().filter_map(|import| {
                let position = records.iter().position(|record| record.id == import.unit)?;
                Some((import.written.as_str().into(), (position, import.item.as_str().into())))
            }));
        }
        Ok(())
    }

    /// The position of the source that holds a span.
    pub fn source_of(&self, span: Span) -> usize {
        self.ranges.iter().position(|range| range.contains(&span)).unwrap_or_default()
    }
}
