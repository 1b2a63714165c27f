//! Removes the instructions, results and carried values that nothing with an effect needs.

use rustc_hash::FxHashMap;

use crate::analysis::{Defs, Live, Liveness};
use crate::ir::{Block, Edge, Function, Inst, Label, Value};

pub fn remove_dead_code(function: &mut Function) {
    let defs = Defs::new(function);
    let mut liveness = Liveness::new(&defs, &function.body, function.label);
    function.body.walk_within(function.label, &mut |inst, home| {
        if inst.op.has_effect() {
            liveness.need_region(inst.op.label().unwrap_or(home));
            liveness.need(if inst.blocks.is_empty() { &inst.args } else { &[] });
        }
    });
    defs.jumps(Edge::Leave(function.label)).iter().for_each(|jump| liveness.need(&jump.args));
    let live = liveness.finish();
    sweep(&mut function.body, &live);
}

/// Removes what is not live, except instructions with effects in regions that are.
pub(super) fn sweep(block: &mut Block, live: &Live) {
    Sweeper { live, kept: FxHashMap::default() }.block(block);
}

struct Sweeper<'a> {
    live: &'a Live,
    /// For each edge that is in reach, which of its arguments stay.
    kept: FxHashMap<Edge, Vec<bool>>,
}

impl Sweeper<'_> {
    fn block(&mut self, block: &mut Block) {
        block.insts.retain_mut(|inst| match inst.op.label() {
            Some(label) if self.live.regions.contains(&label) => {
                self.region(inst, label);
                true
            }
            Some(_) => false,
            None => {
                inst.op.has_effect() || inst.results.iter().any(|&result| self.live.values[result])
            }
        });
        if let Some(keep) = block.end.to.and_then(|edge| self.kept.get(&edge)) {
            retain(&mut block.end.args, 0, keep);
        }
    }

    fn region(&mut self, inst: &mut Inst, label: Label) {
        let liveness = |values: &[Value]| {
            values.iter().map(|&value| self.live.values[value]).collect::<Vec<_>>()
        };
        let keep = liveness(&inst.results);
        retain(&mut inst.results, 0, &keep);
        self.kept.insert(Edge::Leave(label), keep);
        if inst.op.is_loop() {
            let dims = inst.op.dims();
            let keep = liveness(&inst.blocks[0].params[dims..]);
            retain(&mut inst.args, dims, &keep);
            retain(&mut inst.blocks[0].params, dims, &keep);
            self.kept.insert(Edge::Repeat(label), keep);
        }
        inst.blocks.iter_mut().for_each(|block| self.block(block));
    }
}

/// Keeps the first `fixed` values, and of the others those that `keep` marks.
fn retain(values: &mut Vec<Value>, fixed: usize, keep: &[bool]) {
    let mut marks = std::iter::repeat_n(&true, fixed).chain(keep);
    values.retain(|_| marks.next() == Some(&true));
}
