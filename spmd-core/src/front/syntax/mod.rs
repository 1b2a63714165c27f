//! From syn's tree to ours.
//!
//! The conversion expands macros in syn's tree as it goes, so that what is left there is the code
//! that we compiled, ready to be shown to rustc.

mod control;
mod derive;
mod expr;
mod format;
mod header;
mod item;
mod macros;
mod nesting;
mod options;
mod path;
mod pattern;
mod scope;
mod spans;
mod sugar;
mod types;
mod uses;

pub use header::{
    Attribute, attribute_kind, default_tag, generic_idents, is_conditional, item_header, may_apply,
    visibility,
};
pub use nesting::prepare;
pub use options::parse_options;
use rustc_hash::FxHashMap;
use scope::Scopes;
pub use scope::same_hygiene;
pub use spans::Spans;
use syn::ext::IdentExt;

use super::ast::{Item, Name, Unit};
use super::library::Extras;
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// What a unit takes from outside itself, by its paths as written.
#[derive(Default)]
pub struct Externals {
    /// Paths that may name marked items, in order of first use.
    pub imports: Vec<(Name, Vec<syn::Ident>)>,
    /// How each name that starts a path is used.
    pub uses: FxHashMap<Name, Namespace>,
    /// Names from a prelude, each with its path in the library.
    pub prelude: Vec<(syn::Ident, &'static str)>,
    /// What each `use ..::*` inside a function is of.
    pub globs: Vec<Vec<syn::Ident>>,
    /// The names that such a glob might shadow: the unit's items and imports.
    pub outer_names: Vec<Name>,
    /// The standard macros that were expanded.
    pub macros: Vec<syn::Ident>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Namespace {
    /// That of types, traits and modules.
    Types,
    Values,
    Both,
}

/// Finds our node from syn's, for as long as syn's stays where it is.
#[derive(Default)]
pub struct Nodes(FxHashMap<(usize, NodeKind), Span>);

/// Tells a node from one of its fields at the same address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum NodeKind {
    Expr,
    Pattern,
    /// Leads to the name of a function.
    Signature,
    /// The type of a constant, which leads to its name.
    Constant,
}

impl Nodes {
    fn insert<T>(&mut self, kind: NodeKind, node: &T, span: Span) {
        self.0.insert((std::ptr::from_ref(node).addr(), kind), span);
    }

    pub fn get<T>(&self, kind: NodeKind, node: &T) -> Option<Span> {
        self.0.get(&(std::ptr::from_ref(node).addr(), kind)).copied()
    }
}

pub struct Converted {
    pub unit: Unit,
    pub externals: Externals,
    pub nodes: Nodes,
}

/// Whose code is being converted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    User,
    /// Every name is the library's own, and a function may lack a body.
    Library,
}

/// Converts the items of one unit.
pub fn convert(items: &mut [syn::Item], author: Author, spans: &mut Spans) -> Converted {
    let mut converter = Converter {
        author,
        spans,
        scopes: Scopes::default(),
        externals: Externals::default(),
        nodes: Nodes::default(),
        items: Vec::new(),
        problems: Vec::new(),
        extras: Extras::default(),
    };
    converter.declare_items(items.iter(), "");
    items.iter_mut().for_each(|item| converter.item(item));
    let Converter { items, externals, nodes, extras, .. } = converter;
    Converted { unit: Unit { items, extras }, externals, nodes }
}

struct Converter<'s> {
    author: Author,
    spans: &'s mut Spans,
    scopes: Scopes,
    externals: Externals,
    nodes: Nodes,
    items: Vec<Item>,
    /// Those of the item being converted.
    problems: Vec<Diagnostic>,
    extras: Extras,
}

impl Converter<'_> {
    /// The name of a method, or a part of a path.
    fn used_name(&mut self, ident: &syn::Ident) -> Name {
        let name = name_of(ident);
        self.extras.note(&name);
        name
    }

    /// Records that kernels cannot use `what`.
    fn refuse(&mut self, span: Span, what: &str, help: &str) {
        self.problems.push(Diagnostic::new(span, format!("kernels cannot use {what}")).help(help));
    }

    fn refuse_rewriting(&mut self, attributes: &[syn::Attribute]) {
        let found = attributes.iter().find(|attribute| header::may_rewrite(attribute));
        if let Some(attribute) = found.filter(|_| self.author == Author::User) {
            let span = self.spans.of(attribute);
            self.refuse(
                span,
                "code that another macro may rewrite",
                "put this attribute on a plain function that calls it",
            );
        }
    }

    fn refuse_conditional(&mut self, attributes: &[syn::Attribute]) {
        if let Some(attribute) = attributes.iter().find(|attribute| is_conditional(attribute)) {
            let span = self.spans.of(attribute);
            self.refuse(span, "`#[cfg]` inside a marked item", "put it on a whole marked item");
        }
    }
}

pub fn name_of(ident: &syn::Ident) -> Name {
    ident.unraw().to_string().into()
}

fn member_name(member: &syn::Member) -> Name {
    match member {
        syn::Member::Named(ident) => name_of(ident),
        syn::Member::Unnamed(index) => index.index.to_string().into(),
    }
}
