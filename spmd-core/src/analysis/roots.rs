//! Which objects each pointer may point into.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Def, Defs};
use crate::ir::{Block, Borrow, Inst, Op, Scalar, Value};

/// An object in memory. Constant tables are left out, as nothing writes them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Root {
    /// All that can be reached through this parameter of the function.
    Param(Value),
    /// All that can be reached through the reference at this offset of what a `&mut` parameter of
    /// the entry points to. The borrow rules keep a write there from the other fields' memory.
    Field(Value, i64),
    Local(Value),
    /// All that can be reached through a reference that a `launch` gave to one task.
    Own(Value),
}

pub type RootSet = BTreeSet<Root>;

#[derive(Debug, Default)]
pub struct Roots {
    pointers: FxHashMap<Value, RootSet>,
    /// Where the pointers that are stored in each object may point.
    contents: FxHashMap<Root, RootSet>,
    /// Those of the contents that the function itself may have stored.
    stored: FxHashMap<Root, RootSet>,
    read_only: RootSet,
    /// The parameters whose fields are told apart.
    unique: Vec<Value>,
    changed: bool,
}

impl Roots {
    pub fn new(defs: &Defs) -> Roots {
        Roots::of_entry(defs, &[])
    }

    /// Knows as well that no call can store a pointer behind a shared parameter.
    pub fn of_entry(defs: &Defs, borrows: &[(Value, Borrow)]) -> Roots {
        let shared = borrows.iter().filter(|(_, borrow)| *borrow == Borrow::Shared);
        let read_only = shared.map(|&(param, _)| Root::Param(param)).collect();
        let unique =
            borrows.iter().filter(|(_, borrow)| matches!(borrow, Borrow::Unique | Borrow::Sized));
        let unique = unique.map(|&(param, _)| param).collect();
        let mut roots = Roots { read_only, unique, ..Roots::default() };
        let body = &defs.function.body;
        for &param in body.params.iter().filter(|&&param| defs.scalar(param) == Scalar::Ptr) {
            roots.pointers.insert(param, [Root::Param(param)].into());
            roots.contents.insert(Root::Param(param), [Root::Param(param)].into());
        }
        body.walk(&mut |inst| roots.note_field(defs, inst));
        roots.follow(defs, body);
        roots
    }

    /// Goes in the program's order, so that outside loops no load sees a pointer that is stored later.
    fn follow(&mut self, defs: &Defs, block: &Block) {
        for inst in &block.insts {
            self.visit(defs, inst);
            if inst.op.is_loop() {
                self.changed = true;
                while std::mem::take(&mut self.changed) {
                    inst.blocks[0].walk(&mut |inner| self.visit(defs, inner));
                    self.visit(defs, inst);
                }
            } else if !inst.blocks.is_empty() {
                inst.blocks.iter().for_each(|inner| self.follow(defs, inner));
                self.visit(defs, inst);
            }
        }
    }

    pub fn of(&self, pointer: Value) -> RootSet {
        self.of_all(&[pointer])
    }

    /// The objects that an instruction may read or write.
    pub fn touched_by(&self, inst: &Inst) -> RootSet {
        match inst.op {
            Op::Call(_) | Op::TryCall(_) => self.reachable(&inst.args),
            Op::Atomic(..) => RootSet::new(),
            op if op == Op::Load || op.writes() => self.of(inst.args[0]),
            _ => RootSet::new(),
        }
    }

    fn of_all(&self, values: &[Value]) -> RootSet {
        values.iter().filter_map(|value| self.pointers.get(value)).flatten().copied().collect()
    }

    fn behind(&self, roots: &RootSet) -> RootSet {
        roots.iter().filter_map(|root| self.contents.get(root)).flatten().copied().collect()
    }

    fn reachable(&self, values: &[Value]) -> RootSet {
        let mut reached = self.of_all(values);
        loop {
            let behind = self.behind(&reached);
            if !grow(&mut reached, behind) {
                return reached;
            }
        }
    }

    /// The parameter whose field is at `address`, and what that field leads to.
    fn field_at(&self, defs: &Defs, address: Value) -> Option<(Root, Root)> {
        let (param, offset) = defs.constant_offset(address)?;
        self.unique.contains(&param).then_some((Root::Param(param), Root::Field(param, offset)))
    }

    /// A pointer that is loaded from an unknown offset may be any field, also one that is named later.
    fn note_field(&mut self, defs: &Defs, inst: &Inst) {
        if inst.op == Op::Load
            && defs.scalar(inst.results[0]) == Scalar::Ptr
            && let Some((whole, field)) = self.field_at(defs, inst.args[0])
        {
            for holder in [whole, field] {
                self.contents.entry(holder).or_default().insert(field);
            }
        }
    }

    /// Where the pointer at `address` may point.
    fn loaded_from(&self, defs: &Defs, address: Value) -> RootSet {
        let Some((whole, field)) = self.field_at(defs, address) else {
            return self.behind(&self.of(address));
        };
        self.stored.get(&whole).into_iter().flatten().copied().chain([field]).collect()
    }

    fn visit(&mut self, defs: &Defs, inst: &Inst) {
        let stored = match inst.op {
            Op::Store | Op::StoreOnce => self.of(inst.args[1]),
            Op::Call(_) | Op::TryCall(_) => self.reachable(&inst.args),
            _ => RootSet::new(),
        };
        if !stored.is_empty() {
            for &root in self.touched_by(inst).difference(&self.read_only) {
                self.changed |= grow(self.contents.entry(root).or_default(), stored.clone());
                self.changed |= grow(self.stored.entry(root).or_default(), stored.clone());
            }
        }
        let params = inst.blocks.iter().flat_map(|block| &block.params);
        for &value in
            params.chain(&inst.results).filter(|&&value| defs.scalar(value) == Scalar::Ptr)
        {
            let found = match (defs.def(value), inst.op) {
                (Def::Inst(_), Op::Local { .. }) => [Root::Local(value)].into(),
                (Def::Inst(_), Op::Own) => [Root::Own(value)].into(),
                (Def::Inst(_), Op::Load) => self.loaded_from(defs, inst.args[0]),
                (Def::Inst(_), Op::Call(_) | Op::TryCall(_)) => self.reachable(&inst.args),
                (Def::Inst(_), _) => self.of_all(&inst.args),
                _ => self.of_all(&defs.sources(value)),
            };
            if inst.op == Op::Own {
                let own = Root::Own(value);
                self.changed |= grow(self.contents.entry(own).or_default(), [own].into());
            }
            self.changed |= grow(self.pointers.entry(value).or_default(), found);
        }
    }
}

/// Gives whether the set grew.
fn grow(set: &mut RootSet, more: RootSet) -> bool {
    let before = set.len();
    set.extend(more);
    set.len() > before
}
