//! Accesses whose lanes are a few elements apart, as whole vectors and shuffles.

use rustc_hash::FxHashMap;

use super::Vectoriser;
use super::control::Status;
use crate::analysis::{Affinity, Defs, Shape, Shapes};
use crate::ir::{Block, Inst, Op, Scalar, Value};

/// The widest stride, in elements, for which whole vectors beat a gather or a scatter.
pub const MAX_STRIDE: i64 = 8;

/// What becomes of a store that is one of several to the fields of the same elements.
#[derive(Clone)]
pub enum Grouped {
    /// A later store does its work.
    Deferred,
    /// It stores all of these values, each some elements after its own pointer.
    Last(Vec<(i64, Value)>),
}

/// Finds the groups of stores, by the pointer and the value of each. `unaliased` are parameters.
pub fn group_stores(
    affinity: &Affinity,
    shapes: &Shapes,
    usize: Scalar,
    unaliased: &[Value],
) -> FxHashMap<[Value; 2], Grouped> {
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
        groups: FxHashMap::default(),
        seen: FxHashMap::default(),
    };
    defs.function.body.walk(&mut |inst| {
        if inst.op == Op::Store {
            *grouper.seen.entry([inst.args[0], inst.args[1]]).or_default() += 1;
        }
    });
    defs.function.body.walk_blocks(&mut |block| grouper.block(block));
    grouper.groups
}

struct Grouper<'a> {
    defs: &'a Defs<'a>,
    affinity: &'a Affinity<'a>,
    shapes: &'a Shapes,
    usize: Scalar,
    /// Whether a pointer is the start of an object that no other such pointer reaches.
    is_object: &'a dyn Fn(Value) -> bool,
    groups: FxHashMap<[Value; 2], Grouped>,
    /// How many stores have each pointer and value. Only those that are alone in it are grouped.
    seen: FxHashMap<[Value; 2], usize>,
}

impl Grouper<'_> {
    fn block(&mut self, block: &Block) {
        let mut open: Vec<&Inst> = Vec::new();
        for inst in block.insts.iter().filter(|inst| !inst.op.is_pure()) {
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
        self.groups.extend(
            open.drain(..).map(|store| ([store.args[0], store.args[1]], Grouped::Deferred)),
        );
        self.groups.insert([last.args[0], last.args[1]], Grouped::Last(members));
    }
}

impl Vectoriser<'_> {
    /// Whether whole vectors can do a strided access, given whether it is to every element.
    pub(super) fn can_stride(&self, element: Scalar, stride: i64, is_dense: bool) -> bool {
        let needs_no_mask = is_dense && self.status == Status::AllOn;
        (2..=MAX_STRIDE.min(self.gang.lanes.into())).contains(&stride)
            && (needs_no_mask || self.isa.masks_accesses_to(element))
    }

    /// The mask for one vector of memory: the elements at `phases` of the lanes that are on.
    fn block_mask(&mut self, block: u16, stride: u16, phases: &[u16]) -> Value {
        let (width, mask) = (self.gang.lanes, self.mask());
        let none = self.b.constant(self.mask_type(), 0);
        let pick = |element: u16| {
            if phases.contains(&(element % stride)) { element / stride } else { width }
        };
        self.b.shuffle(&[mask, none], (block * width..(block + 1) * width).map(pick))
    }

    pub(super) fn load_strided(&mut self, first: Value, stride: u16, element: Scalar) -> Value {
        let (width, ty) = (self.gang.lanes, element.vector(self.gang.lanes));
        // With no mask, the last load ends at the last lane's element, as no more may be there.
        let overhang = if self.status == Status::AllOn { stride - 1 } else { 0 };
        let load = |block: u16| {
            let start = self.step(
                first,
                (block * width - if block == stride - 1 { overhang } else { 0 }).into(),
                element,
            );
            if self.status == Status::AllOn {
                return self.b.value(Op::Load, &[start], ty);
            }
            let mask = self.block_mask(block, stride, &[0]);
            self.b.value(Op::MaskedLoad, &[start, mask], ty)
        };
        let blocks: Vec<Value> = (0..stride).map(load).collect();
        let pick =
            |element: u16| element + if element >= (stride - 1) * width { overhang } else { 0 };
        self.b.shuffle(&blocks, (0..width).map(|lane| pick(lane * stride)))
    }

    /// Stores each vector some elements after `pointer`. Those distances span less than the stride.
    pub(super) fn store_strided(&mut self, pointer: Value, stride: u16, members: &[(i64, Value)]) {
        let (width, element) = (self.gang.lanes, self.b.ty(members[0].1).scalar);
        let lowest = members.iter().map(|&(distance, _)| distance).min().unwrap_or(0);
        let (phases, vectors): (Vec<u16>, Vec<Value>) =
            members.iter().map(|&(distance, vector)| ((distance - lowest) as u16, vector)).unzip();
        for block in 0..stride {
            let source = |element: u16| {
                phases.iter().position(|&phase| phase == element % stride).unwrap_or(0) as u16
            };
            let picks = (block * width..(block + 1) * width)
                .map(|element| source(element) * width + element / stride);
            let (start, vector) = (
                self.step(pointer, lowest + i64::from(block * width), element),
                self.b.shuffle(&vectors, picks),
            );
            if self.status == Status::AllOn && phases.len() == usize::from(stride) {
                self.b.effect(Op::Store, &[start, vector]);
            } else {
                let mask = self.block_mask(block, stride, &phases);
                self.b.effect(Op::MaskedStore, &[start, vector, mask]);
            }
        }
    }
}
