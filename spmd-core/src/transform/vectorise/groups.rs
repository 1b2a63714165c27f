//! Finds the strided accesses that are to the fields of the same elements, and so share vectors.

use rustc_hash::FxHashMap;

use crate::analysis::{Affinity, Defs, MAX_STRIDE, Polynomial, Shape, Shapes};
use crate::ir::{Block, Inst, Op, Scalar, Value};

#[derive(Default)]
pub struct Groups {
    /// By the pointer and the value of a store.
    pub stores: FxHashMap<[Value; 2], Grouped>,
    /// By the result of a load.
    pub loads: FxHashMap<Value, Neighbours>,
}

/// How many elements before and after a load's own are sure to be loaded too.
#[derive(Clone, Copy)]
pub struct Neighbours {
    pub before: u16,
    pub after: u16,
    /// The result of the first of them, which names them all.
    pub first: Value,
}

/// What becomes of a store that is one of several to the fields of the same elements.
#[derive(Clone)]
pub enum Grouped {
    /// A later store does its work.
    Deferred,
    /// It stores all of these values, each some elements after its own pointer.
    Last(Vec<(i64, Value)>),
}

/// `unaliased` are parameters.
pub fn find_groups(
    affinity: &Affinity,
    shapes: &Shapes,
    usize: Scalar,
    unaliased: &[Value],
) -> Groups {
    let defs = affinity.defs;
    let is_object = |base| {
        unaliased.contains(&base)
            || matches!(defs.expression(base), Some((Op::Local { .. } | Op::Table(_), _)))
    };
    let mut grouper = Grouper {
        defs,
        affinity,
        shapes,
        usize,
        is_object: &is_object,
        groups: Groups::default(),
        seen: FxHashMap::default(),
    };
    defs.function.body.walk(&mut |inst| {
        if inst.op == Op::Store {
            *grouper.seen.entry([inst.args[0], inst.args[1]]).or_default() += 1;
        }
    });
    defs.function.body.walk_blocks(&mut |block| {
        grouper.stores(block);
        block
            .insts
            .split(|inst| inst.op.has_effect() || !inst.blocks.is_empty())
            .for_each(|run| grouper.loads(run));
    });
    grouper.groups
}

struct Grouper<'a> {
    defs: &'a Defs<'a>,
    affinity: &'a Affinity<'a>,
    shapes: &'a Shapes,
    usize: Scalar,
    /// Whether a pointer is the start of an object that no other such pointer reaches.
    is_object: &'a dyn Fn(Value) -> bool,
    groups: Groups,
    /// How many stores have each pointer and value. Only those that are alone in it are grouped.
    seen: FxHashMap<[Value; 2], usize>,
}

impl Grouper<'_> {
    /// Every lane that makes one load of `run` makes them all.
    fn loads(&mut self, run: &[Inst]) {
        let mut rows: FxHashMap<_, Vec<(i64, Value)>> = FxHashMap::default();
        for load in run.iter().filter(|inst| inst.op == Op::Load) {
            let form = &self.affinity.form(load.args[0]).fixed;
            let bytes = form.constant_term();
            if let Some((stride, position)) = self.stride(load).zip(self.in_elements(load, bytes)) {
                let row = (form.minus(&Polynomial::constant(bytes)), self.element(load), stride);
                rows.entry(row).or_default().push((position, load.results[0]));
            }
        }
        for ((.., stride), mut loads) in rows {
            loads.sort_unstable();
            let mut rest = &loads[..];
            while let Some(&(first, _)) = rest.first() {
                let group;
                (group, rest) = rest.split_at(rest.partition_point(|(position, _)| {
                    position.abs_diff(first) < stride.unsigned_abs()
                }));
                let last = group[group.len() - 1].0;
                self.groups.loads.extend(group.iter().map(|&(position, result)| {
                    (
                        result,
                        Neighbours {
                            before: (position - first) as u16,
                            after: (last - position) as u16,
                            first: group[0].1,
                        },
                    )
                }));
            }
        }
    }

    fn stores(&mut self, block: &Block) {
        let mut open: Vec<&Inst> = Vec::new();
        for inst in block.insts.iter().filter(|inst| !inst.op.only_computes()) {
            if open.first().is_some_and(|&first| !self.is_other_field(first, &open, inst)) {
                self.close(&mut open);
            }
            if inst.op == Op::Store
                && self.stride(inst).is_some()
                && self.seen[&[inst.args[0], inst.args[1]]] == 1
            {
                open.push(inst);
            } else if inst.op != Op::Load {
                self.close(&mut open);
            }
        }
        self.close(&mut open);
    }

    fn element(&self, access: &Inst) -> Scalar {
        self.defs.scalar(access.accessed())
    }

    fn in_elements(&self, access: &Inst, bytes: i64) -> Option<i64> {
        let size = i64::from(self.element(access).bytes(self.usize));
        (bytes % size == 0).then_some(bytes / size)
    }

    fn stride(&self, access: &Inst) -> Option<i64> {
        let Shape::Linear(bytes) = self.shapes.of(access.args[0]) else { return None };
        self.in_elements(access, bytes).filter(|stride| (2..=MAX_STRIDE).contains(stride))
    }

    /// How many elements `to` lies after `from`.
    fn distance(&self, from: &Inst, to: &Inst) -> Option<i64> {
        let gap = self.affinity.form(to.args[0]).minus(&self.affinity.form(from.args[0]));
        self.in_elements(from, gap.fixed.as_constant()?)
            .filter(|_| self.element(from) == self.element(to))
    }

    /// Whether the open stores can wait until after `inst`.
    fn is_other_field(&self, first: &Inst, open: &[&Inst], inst: &Inst) -> bool {
        let base = |access: &Inst| self.defs.offsets(access.args[0]).0;
        let is_near = |store: &&Inst| {
            self.distance(store, inst)
                .zip(self.stride(first))
                .is_some_and(|(gap, stride)| gap != 0 && gap.abs() < stride)
        };
        match inst.op {
            Op::Load
                if base(inst) != base(first)
                    && [inst, first].iter().all(|access| (self.is_object)(base(access))) =>
            {
                true
            }
            Op::Load | Op::Store => {
                self.stride(inst) == self.stride(first) && open.iter().all(is_near)
            }
            _ => false,
        }
    }

    fn close(&mut self, open: &mut Vec<&Inst>) {
        let Some(&last) = open.last() else { return };
        let members = open
            .iter()
            .filter_map(|store| Some((self.distance(last, store)?, store.args[1])))
            .collect();
        self.groups.stores.extend(
            open.drain(..).map(|store| ([store.args[0], store.args[1]], Grouped::Deferred)),
        );
        self.groups.stores.insert([last.args[0], last.args[1]], Grouped::Last(members));
    }
}
