//! Copies of code, with fresh names for all that it defines.

use rustc_hash::FxHashMap;

use super::{Block, Edge, Inst, Jump, Label, Names, Op, Value};

/// Values and labels that the code does not define keep their names, and so do all variables and
/// patterns: code that goes to another function has to be without those.
#[derive(Debug)]
pub struct Copier<'a> {
    /// The names of the function that the code comes from, if that is another.
    from: Option<&'a Names>,
    to: &'a mut Names,
    values: FxHashMap<Value, Value>,
    labels: FxHashMap<Label, Label>,
}

impl<'a> Copier<'a> {
    /// Copies within the function that has these names.
    pub fn within(names: &'a mut Names) -> Self {
        Copier { from: None, to: names, values: FxHashMap::default(), labels: FxHashMap::default() }
    }

    pub fn between(from: &'a Names, to: &'a mut Names) -> Self {
        Copier { from: Some(from), ..Copier::within(to) }
    }

    /// Gives `label` a new name in the copy.
    pub fn rename(&mut self, label: Label) -> Label {
        let renamed = self.to.label();
        self.labels.insert(label, renamed);
        renamed
    }

    pub fn block(&mut self, block: &Block) -> Block {
        let params = self.define(&block.params);
        let insts = block.insts.iter().map(|inst| self.inst(inst)).collect();
        let label = |label| self.labels.get(&label).copied().unwrap_or(label);
        let to = block.end.to.map(|edge| match edge {
            Edge::Leave(old) => Edge::Leave(label(old)),
            Edge::Repeat(old) => Edge::Repeat(label(old)),
        });
        Block {
            params,
            insts,
            end: Jump { to, args: self.uses(&block.end.args), span: block.end.span },
        }
    }

    pub fn inst(&mut self, inst: &Inst) -> Inst {
        let mut op = inst.op;
        if let Op::If(label)
        | Op::Scope(label)
        | Op::Within(label, _)
        | Op::Loop(label)
        | Op::For { label, .. } = &mut op
        {
            *label = self.rename(*label);
        }
        let args = self.uses(&inst.args);
        let blocks = inst.blocks.iter().map(|block| self.block(block)).collect();
        Inst { op, args, blocks, results: self.define(&inst.results), ..*inst }
    }

    fn define(&mut self, values: &[Value]) -> Vec<Value> {
        let define = |&old: &Value| {
            let new = self.to.value(self.from.unwrap_or(self.to).values[old]);
            self.values.insert(old, new);
            new
        };
        values.iter().map(define).collect()
    }

    fn uses(&self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|value| *self.values.get(value).unwrap_or(value)).collect()
    }
}
