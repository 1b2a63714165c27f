//! What is in scope while a unit is converted.

use rustc_hash::FxHashMap;

use crate::front::ast::{Label, Local, Name};

/// What a name stands for among items.
#[derive(Clone)]
pub enum Meaning {
    /// An item of the unit, by its unique name.
    Own(Name),
    /// A `use`.
    Alias(Vec<syn::Ident>),
}

#[derive(Default)]
pub struct Scopes {
    /// The unit's items, and then those of each enclosing block.
    pub items: Vec<FxHashMap<Name, Meaning>>,
    /// The generic parameters, by number.
    pub generics: Vec<Name>,
    pub body: BodyScope,
    label_count: u32,
}

/// What an item inside a function does not inherit.
#[derive(Default)]
pub struct BodyScope {
    variables: FxHashMap<Name, Vec<(proc_macro2::Span, Local)>>,
    /// The names in `variables`, in order of declaration.
    declared: Vec<Name>,
    pub labels: Vec<LabelScope>,
}

pub struct LabelScope {
    pub name: Option<syn::Lifetime>,
    pub label: Label,
    pub is_loop: bool,
}

impl Scopes {
    pub fn item(&self, name: &str) -> Option<&Meaning> {
        self.items.iter().rev().find_map(|scope| scope.get(name))
    }

    pub fn declare(&mut self, name: Name, token: proc_macro2::Span, local: Local) {
        self.body.variables.entry(name.clone()).or_default().push((token, local));
        self.body.declared.push(name);
    }

    /// A mark to [`unwind`](Self::unwind) to at the end of a scope.
    pub fn mark(&self) -> usize {
        self.body.declared.len()
    }

    pub fn unwind(&mut self, mark: usize) {
        for name in self.body.declared.drain(mark..) {
            self.body.variables.get_mut(&name).and_then(Vec::pop);
        }
    }

    /// The variable that a token names, and whether their hygiene differs.
    pub fn variable(&self, name: &str, token: proc_macro2::Span) -> Option<(Local, bool)> {
        let candidates = self.body.variables.get(name)?;
        let exact = candidates.iter().rev().find(|(binding, _)| same_hygiene(*binding, token));
        exact.or(candidates.last()).map(|&(_, local)| (local, exact.is_none()))
    }

    pub fn push_label(&mut self, name: Option<&syn::Label>, is_loop: bool) -> Label {
        self.label_count += 1;
        let (name, label) = (name.map(|label| label.name.clone()), Label(self.label_count));
        self.body.labels.push(LabelScope { name, label, is_loop });
        label
    }

    /// The target of a `break` or `continue`.
    pub fn label(&self, wanted: Option<&syn::Lifetime>) -> Option<Label> {
        let mut scopes = self.body.labels.iter().rev();
        let Some(wanted) = wanted else {
            return scopes.find(|scope| scope.is_loop).map(|scope| scope.label);
        };
        let mut named = scopes
            .filter_map(|scope| Some((scope.name.as_ref()?, scope.label)))
            .filter(|(name, _)| name.ident == wanted.ident);
        let exact =
            named.clone().find(|(name, _)| same_hygiene(name.ident.span(), wanted.ident.span()));
        exact.or_else(|| named.next()).map(|(_, label)| label)
    }
}

/// Whether two tokens come from one macro expansion. Stable Rust cannot compare spans, but can give
/// one token the other's hygiene, and prints what it has.
pub fn same_hygiene(first: proc_macro2::Span, second: proc_macro2::Span) -> bool {
    format!("{first:?}") == format!("{:?}", first.resolved_at(second))
}
