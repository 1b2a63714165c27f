//! The accesses of a `foreach` to memory that its iterations share.

use rustc_hash::FxHashMap;

use crate::analysis::{Affinity, Facts, Root, RootSet};
use crate::ir::{Block, Borrow, Inst, Label, Op, Value};

#[derive(Clone, Debug)]
pub struct Access<'a> {
    pub inst: &'a Inst,
    /// Its place among the accesses, in program order.
    pub position: usize,
    /// The pointer and the number of bytes. A call has none.
    pub place: Option<(Value, i64)>,
    /// The position of the first access to the same place that is sure to have come before it, or
    /// else its own.
    pub forerunner: usize,
    pub writes: bool,
    /// Those of its roots that iterations share. All that may overlap count as one.
    pub roots: RootSet,
    /// The region that holds it.
    pub home: Label,
    /// The outermost loop around it, within the `foreach`.
    pub inner_loop: Option<Label>,
    /// Whether every iteration that does not panic makes it.
    pub is_certain: bool,
}

impl Access<'_> {
    pub fn may_alias(&self, other: &Access) -> bool {
        !self.roots.is_disjoint(&other.roots)
    }

    pub fn shares_loop(&self, other: &Access) -> bool {
        self.inner_loop.is_some() && self.inner_loop == other.inner_loop
    }

    /// Whether, in one iteration, it may come before `other`.
    pub fn may_precede(&self, other: &Access) -> bool {
        self.position < other.position || self.shares_loop(other)
    }
}

pub fn shared_accesses<'a>(
    facts: &Facts,
    affinity: &Affinity,
    foreach: &'a Inst,
) -> Vec<Access<'a>> {
    find(facts, affinity, foreach, false)
}

/// The shared accesses, and those to the parts that a `launch` gives its tasks.
pub fn outer_accesses<'a>(
    facts: &Facts,
    affinity: &Affinity,
    the_loop: &'a Inst,
) -> Vec<Access<'a>> {
    find(facts, affinity, the_loop, true)
}

fn find<'a>(
    facts: &Facts,
    affinity: &Affinity,
    the_loop: &'a Inst,
    with_own: bool,
) -> Vec<Access<'a>> {
    let mut finder =
        Finder { facts, affinity, with_own, accesses: Vec::new(), made: FxHashMap::default() };
    finder.block(&the_loop.blocks[0], the_loop.label(), None, true);
    finder.accesses
}

struct Finder<'a, 'f> {
    facts: &'f Facts<'f>,
    affinity: &'f Affinity<'f>,
    with_own: bool,
    accesses: Vec<Access<'a>>,
    /// The position of the first access to each place, in the blocks around here.
    made: FxHashMap<(Value, i64), usize>,
}

impl<'a> Finder<'a, '_> {
    fn block(
        &mut self,
        block: &'a Block,
        home: Label,
        inner_loop: Option<Label>,
        mut is_certain: bool,
    ) {
        let mut made_here = Vec::new();
        for inst in &block.insts {
            let roots: RootSet = self
                .facts
                .roots
                .touched_by(inst)
                .into_iter()
                .filter_map(|root| self.shared(root))
                .collect();
            if !roots.is_empty() {
                let value = match inst.op {
                    Op::Call(_) => None,
                    _ => inst.results.first().or(inst.args.get(1)),
                };
                let size =
                    |&value| self.facts.defs.scalar(value).bytes(self.facts.module.usize).into();
                let place = value.map(|value| (inst.args[0], size(value)));
                let written = self.facts.effects.written_by(inst, &self.facts.roots);
                let (position, writes) = (
                    self.accesses.len(),
                    written.into_iter().any(|root| self.shared(root).is_some()),
                );
                let forerunner = place.map_or(position, |place| {
                    *self.made.entry(place).or_insert_with(|| {
                        made_here.push(place);
                        position
                    })
                });
                self.accesses.push(Access {
                    forerunner,
                    inst,
                    position,
                    place,
                    writes,
                    roots,
                    home,
                    inner_loop,
                    is_certain,
                });
            }
            for inner in &inst.blocks {
                let inner_loop = inner_loop.or(inst.op.is_loop().then(|| inst.label()));
                self.block(
                    inner,
                    inst.label(),
                    inner_loop,
                    is_certain && matches!(inst.op, Op::Scope(_)),
                );
            }
            is_certain = is_certain && !inst.may_escape();
        }
        made_here.iter().for_each(|place| _ = self.made.remove(place));
    }

    /// The root that stands for `root`, unless it is read-only or each iteration has its own.
    fn shared(&self, root: Root) -> Option<Root> {
        let borrows = &self.facts.module.borrows;
        match root {
            Root::Own(_) if self.with_own => Some(root),
            Root::Local(local) | Root::Own(local) => self.affinity.is_fixed(local).then_some(root),
            Root::Field(..) => Some(root),
            Root::Param(param) => match borrows.iter().find(|(other, _)| *other == param) {
                Some((_, Borrow::Shared)) => None,
                Some((_, Borrow::Raw)) => borrows
                    .iter()
                    .find(|(_, borrow)| *borrow == Borrow::Raw)
                    .map(|&(first, _)| Root::Param(first)),
                _ => Some(root),
            },
        }
    }
}
