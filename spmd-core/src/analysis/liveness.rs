//! Which values and regions some chosen instructions need.

use oxc_index::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Def, Defs};
use crate::ir::{Block, Inst, Label, Op, Value};

enum Need {
    Value(Value),
    Region(Label),
}

/// Starts with nothing live. The search stays within one block, and stops at its parameters.
pub struct Liveness<'a> {
    defs: &'a Defs<'a>,
    values: IndexVec<Value, bool>,
    regions: FxHashSet<Label>,
    /// Each region, and the region around it.
    parents: FxHashMap<Label, (&'a Inst, Label)>,
    /// The region that defines each value.
    homes: IndexVec<Value, Option<Label>>,
    /// For each region, the regions that jump to it.
    sources: FxHashMap<Label, Vec<Label>>,
    work: Vec<Need>,
}

/// What is live, with no tie to the code.
#[derive(Debug)]
pub struct Live {
    pub values: IndexVec<Value, bool>,
    pub regions: FxHashSet<Label>,
}

impl<'a> Liveness<'a> {
    /// `block` is the body of the region or function with this label.
    pub fn new(defs: &'a Defs<'a>, block: &'a Block, label: Label) -> Self {
        let count = defs.function.names.values.len();
        let mut liveness = Liveness {
            defs,
            values: index_vec![false; count],
            regions: FxHashSet::default(),
            parents: FxHashMap::default(),
            homes: index_vec![None; count],
            sources: FxHashMap::default(),
            work: Vec::new(),
        };
        liveness.survey(block, label);
        block.params.iter().for_each(|&param| liveness.homes[param] = None);
        liveness.need_region(label);
        liveness
    }

    fn survey(&mut self, block: &'a Block, home: Label) {
        block.params.iter().for_each(|&param| self.homes[param] = Some(home));
        for inst in &block.insts {
            inst.results.iter().for_each(|&result| self.homes[result] = Some(home));
            if let Some(label) = inst.op.label() {
                self.parents.insert(label, (inst, home));
                inst.blocks.iter().for_each(|inner| self.survey(inner, label));
            }
        }
        if let Some(edge) = block.end.to {
            self.sources.entry(edge.label()).or_default().push(home);
        }
    }

    pub fn has(&self, value: Value) -> bool {
        self.values[value]
    }

    pub fn has_region(&self, label: Label) -> bool {
        self.regions.contains(&label)
    }

    pub fn need(&mut self, values: &[Value]) {
        self.work.extend(values.iter().copied().map(Need::Value));
        self.settle();
    }

    /// Needs control to reach the region as it does now.
    pub fn need_region(&mut self, label: Label) {
        self.work.push(Need::Region(label));
        self.settle();
    }

    pub fn finish(self) -> Live {
        Live { values: self.values, regions: self.regions }
    }

    fn settle(&mut self) {
        while let Some(need) = self.work.pop() {
            match need {
                Need::Value(value) if !self.values[value] => self.mark_value(value),
                Need::Region(label) if self.regions.insert(label) => self.mark_region(label),
                _ => {}
            }
        }
    }

    fn mark_value(&mut self, value: Value) {
        self.values[value] = true;
        let Some(home) = self.homes[value] else { return };
        self.work.push(Need::Region(home));
        let mut needed = self.defs.sources(value);
        match self.defs.def(value) {
            Def::Inst(inst) => needed.extend(inst.args.iter().chain(&inst.results)),
            Def::Result(inst, index) => {
                self.work.push(Need::Region(inst.label()));
                // A `for` carries exactly its results.
                if let Op::For { .. } = inst.op {
                    needed.push(inst.blocks[0].params[inst.op.dims() + index]);
                }
            }
            Def::Carried(inst @ Inst { op: Op::For { .. }, .. }, index) => {
                needed.push(inst.results[index])
            }
            Def::Carried(..) | Def::Counter(..) | Def::Param => {}
        }
        self.work.extend(needed.into_iter().map(Need::Value));
    }

    fn mark_region(&mut self, label: Label) {
        self.work.extend(self.sources.remove(&label).into_iter().flatten().map(Need::Region));
        let Some(&(inst, around)) = self.parents.get(&label) else { return };
        self.work.push(Need::Region(around));
        self.work.extend(inst.controls().iter().copied().map(Need::Value));
    }
}
