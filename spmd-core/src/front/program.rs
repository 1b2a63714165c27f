//! The items that a kernel can see, and what the roots of paths name.

use std::cell::OnceCell;

use oxc_index::{IndexVec, define_index_type, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ast::{Adt, Item, ItemKind, Name, Root, Unit};
use super::library::Library;

define_index_type! { pub struct DefId = u32; }
define_index_type! { pub struct UnitId = u32; }

/// The library is always the first unit.
pub const LIBRARY: UnitId = UnitId::from_raw_unchecked(0);

/// A unit of the user's, and where its imports lead.
pub struct Source {
    pub unit: Unit,
    /// From a path as written to the position of a source and the name of an item there.
    pub imports: FxHashMap<Name, (usize, Name)>,
}

pub struct Def<'a> {
    pub item: &'a Item,
    pub unit: UnitId,
    /// The trait or `impl` that holds it.
    pub parent: Option<DefId>,
    pub members: Vec<DefId>,
}

pub struct Program<'a> {
    library: &'static Library,
    sources: &'a [Source],
    pub defs: IndexVec<DefId, Def<'a>>,
    names: IndexVec<UnitId, FxHashMap<&'a str, DefId>>,
    /// The functions and constants of traits and inherent `impl`s, by name.
    associated: FxHashMap<&'a str, Vec<DefId>>,
    impls: FxHashMap<DefId, Vec<DefId>>,
    /// For each unit, those that its imports lead to, directly or not.
    views: IndexVec<UnitId, OnceCell<FxHashSet<UnitId>>>,
}

impl<'a> Program<'a> {
    /// `extras` is the further parts of the library.
    pub fn new(
        library: &'static Library,
        extras: &[&'static Unit],
        sources: &'a [Source],
    ) -> Program<'a> {
        let mut program = Program {
            library,
            sources,
            defs: IndexVec::new(),
            names: IndexVec::new(),
            associated: FxHashMap::default(),
            impls: FxHashMap::default(),
            views: index_vec![OnceCell::new(); sources.len() + 1],
        };
        let users = sources.iter().map(|source| (&source.unit, &[][..]));
        for (unit, extras) in std::iter::once((&library.unit, extras)).chain(users) {
            let items =
                std::iter::once(unit).chain(extras.iter().copied()).flat_map(|unit| &unit.items);
            let id = program.names.next_idx();
            let names = items.map(|item| (&*item.name, program.add(item, id, None))).collect();
            program.names.push(names);
        }
        for id in program.defs.indices() {
            let Def { item, unit, .. } = program.defs[id];
            if let ItemKind::Impl { of_trait: Some(path), .. } = &item.kind
                && let Some(of_trait) = program.root(unit, &path.root)
            {
                program.impls.entry(of_trait).or_default().push(id);
            }
        }
        program
    }

    fn add(&mut self, item: &'a Item, unit: UnitId, parent: Option<DefId>) -> DefId {
        let id = self.defs.push(Def { item, unit, parent, members: Vec::new() });
        for member in item.members() {
            let member_id = self.add(member, unit, Some(id));
            self.defs[id].members.push(member_id);
            let is_trait_impl = matches!(item.kind, ItemKind::Impl { of_trait: Some(_), .. });
            if !is_trait_impl && !matches!(member.kind, ItemKind::Alias(..)) {
                self.associated.entry(&member.name).or_default().push(member_id);
            }
        }
        id
    }

    /// The unit that the source at `position` became.
    pub fn unit(position: usize) -> UnitId {
        UnitId::new(position + 1)
    }

    pub fn root(&self, from: UnitId, root: &Root) -> Option<DefId> {
        match root {
            Root::Own(name) => self.named(from, name),
            Root::Library(path) => self.library_item(path),
            Root::Import(path) => match self.marked_import(from, path) {
                Some((position, name)) => self.named(Program::unit(*position), name),
                None => self.library_item(self.library.complete(path)?),
            },
            _ => None,
        }
    }

    /// Whether `item` is at hand where `viewer` is defined. A body has to mean the same in every
    /// kernel as it does there, since that is where rustc confirms it.
    pub fn sees(&self, viewer: DefId, item: DefId) -> bool {
        let from = self.defs[viewer].unit;
        self.views[from].get_or_init(|| self.view(from)).contains(&self.defs[item].unit)
    }

    fn view(&self, from: UnitId) -> FxHashSet<UnitId> {
        let (mut seen, mut open) = (FxHashSet::from_iter([LIBRARY]), vec![from]);
        while let Some(unit) = open.pop() {
            if seen.insert(unit) {
                let imports = self.sources[unit.index() - 1].imports.values();
                open.extend(imports.map(|&(position, _)| Program::unit(position)));
            }
        }
        seen
    }

    /// Where an import leads, if it is to a marked item.
    pub fn marked_import(&self, from: UnitId, path: &str) -> Option<&'a (usize, Name)> {
        self.sources.get(from.index().checked_sub(1)?)?.imports.get(path)
    }

    /// The items that a unit names or defines at its top, each with its path there.
    pub fn reachable(&self, unit: UnitId) -> Vec<(Name, DefId)> {
        let Some(source) =
            unit.index().checked_sub(1).and_then(|position| self.sources.get(position))
        else {
            return Vec::new();
        };
        let imported = source
            .imports
            .keys()
            .filter_map(|path| Some((path.clone(), self.root(unit, &Root::Import(path.clone()))?)));
        let own = self.names[unit]
            .iter()
            .filter(|(name, _)| !name.contains('#'))
            .map(|(&name, &id)| (name.into(), id));
        let mut items: Vec<_> = imported.chain(own).collect();
        items.sort();
        items
    }

    pub fn named(&self, unit: UnitId, name: &str) -> Option<DefId> {
        self.names.get(unit)?.get(name).copied()
    }

    fn library_item(&self, path: &str) -> Option<DefId> {
        self.named(LIBRARY, self.library.exported(path)?)
    }

    /// An item of the library that the compiler relies on, by its own name or its path.
    pub fn known(&self, name: &str) -> DefId {
        let name = name.rsplit("::").next().unwrap_or(name);
        self.named(LIBRARY, name).unwrap_or_else(|| panic!("the library has `{name}`"))
    }

    /// A member of a trait of the library.
    pub fn known_member(&self, of_trait: &str, name: &str) -> DefId {
        self.member(self.known(of_trait), name)
            .unwrap_or_else(|| panic!("`{of_trait}` has `{name}`"))
    }

    /// The name of an item if it is the library's, or else nothing.
    pub fn library_name(&self, id: DefId) -> &'a str {
        if self.is_library(id) { &self.item(id).name } else { "" }
    }

    pub fn is_library(&self, id: DefId) -> bool {
        self.defs[id].unit == LIBRARY
    }

    pub fn item(&self, id: DefId) -> &'a Item {
        self.defs[id].item
    }

    /// # Panics
    ///
    /// Unless `id` is a struct or an enum, as the one in a type's head is.
    pub fn adt(&self, id: DefId) -> &'a Adt {
        let ItemKind::Adt(adt) = &self.item(id).kind else { panic!("a struct or an enum") };
        adt
    }

    pub fn member(&self, parent: DefId, name: &str) -> Option<DefId> {
        self.defs[parent].members.iter().copied().find(|&member| &*self.item(member).name == name)
    }

    /// The trait that declares an item.
    pub fn declaring_trait(&self, id: DefId) -> Option<DefId> {
        self.defs[id].parent.filter(|&parent| matches!(self.item(parent).kind, ItemKind::Trait(_)))
    }

    pub fn associated(&self, name: &str) -> &[DefId] {
        self.associated.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn impls(&self, of_trait: DefId) -> &[DefId] {
        self.impls.get(&of_trait).map_or(&[], Vec::as_slice)
    }

    /// How many generic parameters an item inherits.
    pub fn inherited_params(&self, id: DefId) -> usize {
        self.defs[id].parent.map_or(0, |parent| self.item(parent).generics.params.len())
    }

    pub fn param_count(&self, id: DefId) -> usize {
        self.inherited_params(id) + self.item(id).generics.params.len()
    }

    /// An item's parent, if any, and then the item.
    pub fn lineage(&self, id: DefId) -> impl Iterator<Item = DefId> + use<> {
        self.defs[id].parent.into_iter().chain([id])
    }

    pub fn param(&self, id: DefId, index: usize) -> Option<&'a super::ast::GenericParam> {
        self.lineage(id).flat_map(|owner| &self.item(owner).generics.params).nth(index)
    }
}
