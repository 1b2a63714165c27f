//! The names that items and `use` declarations bring into a scope.

use rustc_hash::FxHashMap;
use syn::UseTree;

use super::header::{is_conditional, item_header};
use super::scope::Meaning;
use super::{Converter, name_of};
use crate::front::ast::Name;

#[derive(Default)]
struct Declared {
    names: FxHashMap<Name, Meaning>,
    /// What is imported by name, in order.
    paths: Vec<Vec<syn::Ident>>,
    globs: Vec<Vec<syn::Ident>>,
}

impl Converter<'_> {
    /// Opens a scope with the names that these items define. `suffix` makes them unique, and is
    /// empty only for the unit's own scope.
    pub(super) fn declare_items<'i>(
        &mut self,
        items: impl Iterator<Item = &'i syn::Item> + Clone,
        suffix: &str,
    ) {
        let mut declared = Declared::default();
        for item in items.clone() {
            match (item, item_header(item)) {
                (syn::Item::Use(item), (_, attributes))
                    if !attributes.iter().any(is_conditional) =>
                {
                    declared.add_use(&item.tree, Vec::new());
                }
                (syn::Item::Use(item), _) if !suffix.is_empty() => {
                    self.refuse_conditional(&item.attrs)
                }
                (_, (Some(ident), _)) => {
                    declared.names.insert(
                        name_of(ident),
                        Meaning::Own(format!("{}{suffix}", name_of(ident)).into()),
                    );
                }
                _ => {}
            }
        }
        self.scopes.items.push(declared.names);
        // A function names a trait this way in order to bring its methods along.
        for path in declared.paths.iter().filter(|_| !suffix.is_empty()) {
            self.mention(path);
        }
        for glob in declared.globs {
            let own = items.clone().find_map(|item| match item {
                syn::Item::Enum(item) if glob == [item.ident.clone()] => Some(item),
                _ => None,
            });
            match own {
                Some(own) => self.declare_variants(own),
                None => self.outside_glob(glob, !suffix.is_empty()),
            }
        }
    }

    /// Counts a path among those that the unit uses.
    fn mention(&mut self, path: &[syn::Ident]) {
        let segments = path.iter().cloned().map(syn::PathSegment::from).collect();
        self.path(None, &mut syn::Path { leading_colon: None, segments });
    }

    fn declare_variants(&mut self, own: &syn::ItemEnum) {
        let Some(scope) = self.scopes.items.last_mut() else { return };
        for variant in &own.variants {
            scope
                .entry(name_of(&variant.ident))
                .or_insert(Meaning::Alias(vec![own.ident.clone(), variant.ident.clone()]));
        }
    }

    /// What such a glob brings in is left to rustc, which has to be told of one inside a function.
    fn outside_glob(&mut self, mut glob: Vec<syn::Ident>, in_function: bool) {
        let Some(last) = glob.last().cloned() else { return };
        if name_of(&last).starts_with(char::is_uppercase) && last != "Self" {
            // Naming an enum makes its variants visible.
            self.mention(&glob);
        }
        if !in_function {
            return;
        }
        self.expand_aliases(&mut glob);
        if self.scopes.items[1..]
            .iter()
            .any(|scope| matches!(scope.get(&name_of(&glob[0])), Some(Meaning::Own(_))))
        {
            let span = self.spans.token(last.span());
            return self.refuse(
                span,
                "this `use ..::*` here",
                "put it beside the enum, or import each name",
            );
        }
        self.externals.globs.push(glob);
        self.externals.outer_names =
            self.scopes.items[0].keys().filter(|name| &***name != "_").cloned().collect();
        self.externals.outer_names.sort();
    }
}

impl Declared {
    fn add_use(&mut self, tree: &UseTree, mut path: Vec<syn::Ident>) {
        let (ident, rename) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.clone());
                return self.add_use(&step.tree, path);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_use(tree, path.clone()));
            }
            UseTree::Glob(_) => return self.globs.push(path),
            UseTree::Name(name) => (&name.ident, None),
            UseTree::Rename(rename) => (&rename.ident, Some(&rename.rename)),
        };
        path.extend((ident != "self").then(|| ident.clone()));
        if let Some(last) = path.last() {
            self.names.insert(name_of(rename.unwrap_or(last)), Meaning::Alias(path.clone()));
            self.paths.extend((path.len() > 1 && ident != "self").then_some(path));
        }
    }
}
