//! Ways to visit and rewrite the tree.

use std::mem;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Block, Builder, Edge, Function, Inst, Jump, Label, Op, Value};
use crate::source::Span;

impl Block {
    /// Visits every instruction, each region before what it holds.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Inst)) {
        for inst in &self.insts {
            visit(inst);
            inst.blocks.iter().for_each(|block| block.walk(visit));
        }
    }

    /// As [`Self::walk`], with the label of the region around each. `home` is that of this block.
    pub fn walk_within<'a>(&'a self, home: Label, visit: &mut impl FnMut(&'a Inst, Label)) {
        for inst in &self.insts {
            visit(inst, home);
            inst.blocks.iter().for_each(|block| block.walk_within(inst.label(), visit));
        }
    }

    pub fn walk_mut(&mut self, visit: &mut impl FnMut(&mut Inst)) {
        for inst in &mut self.insts {
            visit(inst);
            inst.blocks.iter_mut().for_each(|block| block.walk_mut(visit));
        }
    }

    /// Visits every block, in the order in which they end.
    pub fn walk_blocks<'a>(&'a self, visit: &mut impl FnMut(&'a Block)) {
        self.insts.iter().flat_map(|inst| &inst.blocks).for_each(|block| block.walk_blocks(visit));
        visit(self);
    }

    pub fn walk_blocks_mut(&mut self, visit: &mut impl FnMut(&mut Block)) {
        let inner = self.insts.iter_mut().flat_map(|inst| &mut inst.blocks);
        inner.for_each(|block| block.walk_blocks_mut(visit));
        visit(self);
    }

    /// Visits every use of a value, by an instruction or a jump.
    pub fn walk_uses(&self, visit: &mut impl FnMut(Value)) {
        self.walk_blocks(&mut |block| {
            let args = block.insts.iter().flat_map(|inst| &inst.args).chain(&block.end.args);
            args.for_each(|&arg| visit(arg));
        });
    }

    /// Visits every definition of a value, as a parameter or a result.
    pub fn walk_definitions(&self, visit: &mut impl FnMut(Value)) {
        self.walk_blocks(&mut |block| {
            let values =
                block.params.iter().chain(block.insts.iter().flat_map(|inst| &inst.results));
            values.for_each(|&value| visit(value));
        });
    }

    /// Whether `test` holds for some instruction, at any depth.
    pub fn any(&self, test: &mut impl FnMut(&Inst) -> bool) -> bool {
        self.insts.iter().any(|inst| test(inst) || inst.blocks.iter().any(|block| block.any(test)))
    }

    /// The values that it defines, at any depth.
    pub fn definitions(&self) -> FxHashSet<Value> {
        let mut values = FxHashSet::default();
        self.walk_definitions(&mut |value| _ = values.insert(value));
        values
    }

    /// How often it uses each value, at any depth.
    pub fn use_counts(&self) -> FxHashMap<Value, usize> {
        let mut counts = FxHashMap::default();
        self.walk_uses(&mut |value| *counts.entry(value).or_default() += 1);
        counts
    }

    /// The number of instructions, at any depth.
    pub fn size(&self) -> usize {
        let mut size = 0;
        self.walk(&mut |_| size += 1);
        size
    }

    /// Sends every jump along `from` along `to` instead.
    pub fn redirect(&mut self, from: Edge, to: Edge) {
        self.walk_blocks_mut(&mut |block| {
            if block.end.to == Some(from) {
                block.end.to = Some(to);
            }
        });
    }

    pub fn map_spans(&mut self, mut map: impl FnMut(Span) -> Span) {
        self.walk_blocks_mut(&mut |block| {
            let spans = block.insts.iter_mut().map(|inst| &mut inst.span);
            spans.chain([&mut block.end.span]).for_each(|span| *span = map(*span));
        });
    }

    /// Drops every claim that memory is one task's own, for code that is no longer that task.
    pub fn disown(&mut self) {
        self.walk_mut(&mut |inst| inst.op = if inst.op == Op::Own { Op::Copy } else { inst.op });
    }

    /// Hands each instruction to `replace`, which appends what takes its place. A region comes
    /// after what it holds.
    pub fn rewrite(&mut self, b: &mut Builder, replace: &mut impl FnMut(&mut Builder, Inst)) {
        let span = b.span;
        b.open();
        for mut inst in mem::take(&mut self.insts) {
            inst.blocks.iter_mut().for_each(|block| block.rewrite(b, replace));
            (b.span, b.float) = (inst.span, inst.float);
            replace(b, inst);
        }
        (self.insts, b.span) = (b.take(), span);
    }
}

impl Inst {
    /// The value that a load gives, or that a store writes.
    pub fn accessed(&self) -> Value {
        *self.results.first().unwrap_or(&self.args[self.args.len() - 1])
    }

    /// The label of an instruction that is known to be a region.
    pub fn label(&self) -> Label {
        self.op.label().expect("a region has a label")
    }

    /// The arguments of a region that decide what it runs: its condition, or its counts.
    pub fn controls(&self) -> &[Value] {
        &self.args[..if let Op::If(_) = self.op { 1 } else { self.op.dims() }]
    }

    /// The values that a loop carries: its block's parameters, less the counters.
    pub fn carried(&self) -> &[Value] {
        &self.blocks[0].params[self.op.dims()..]
    }

    /// Whether control may fail to get past it, other than by a failed check or an endless loop.
    pub fn may_escape(&self) -> bool {
        !self.escapes().is_empty()
    }

    /// Whether control may fail to get past it for any reason.
    pub fn may_stop_short(&self) -> bool {
        let may_stop = |inst: &Inst| {
            matches!(inst.op, Op::Check(_) | Op::Stop | Op::Call(_) | Op::TryCall(_) | Op::Loop(_))
        };
        may_stop(self)
            || self.may_escape()
            || self.blocks.iter().any(|block| block.any(&mut |inst| may_stop(inst)))
    }

    /// The jumps from inside this region to regions around it.
    pub fn escapes(&self) -> Vec<&Jump> {
        let mut inner: FxHashSet<Label> = self.op.label().into_iter().collect();
        let mut escapes = Vec::new();
        for block in &self.blocks {
            block.walk(&mut |inst| inner.extend(inst.op.label()));
            block.walk_blocks(&mut |block| {
                if block.end.to.is_some_and(|edge| !inner.contains(&edge.label())) {
                    escapes.push(&block.end);
                }
            });
        }
        escapes
    }
}

impl Function {
    /// Lends `edit` the body, and a builder that makes names in this function.
    pub fn edit<R>(&mut self, edit: impl FnOnce(&mut Builder, &mut Block) -> R) -> R {
        let mut builder = Builder::new(mem::take(&mut self.names), self.span);
        let result = edit(&mut builder, &mut self.body);
        self.names = builder.names;
        result
    }

    /// See [`Block::rewrite`].
    pub fn rewrite(&mut self, mut replace: impl FnMut(&mut Builder, Inst)) {
        self.edit(|b, body| body.rewrite(b, &mut replace));
    }
}
