//! Replaces variables with SSA values, which regions pass on as results and carried values.

use std::mem;

use oxc_index::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use crate::ir::{Block, Builder, Edge, Function, Inst, Label, Op, Value, Var};

pub fn build_ssa(function: &mut Function) {
    if function.names.vars.is_empty() {
        return;
    }
    let passed = passed_vars(function);
    function.edit(|b, body| {
        b.open();
        let vars = mem::take(&mut b.names.vars);
        let current = vars.into_iter().map(|ty| b.value(Op::Arbitrary, &[], ty)).collect();
        let unset = b.take();
        Renamer { b, passed: &passed, current }.block(body);
        body.insts.splice(0..0, unset);
    });
}

/// For each region, the variables that it changes and that live outside it.
fn passed_vars(function: &Function) -> FxHashMap<Label, Vec<Var>> {
    let mut lives = Lives {
        lives: index_vec![Life::Unseen; function.names.vars.len()],
        open: Vec::new(),
        block_count: 0,
        changed: Vec::new(),
    };
    lives.block(&function.body);
    let outlives = |var: Var, first_block| !matches!(lives.lives[var], Life::Within(block) if block >= first_block);
    let passed = lives.changed.iter().map(|(label, first_block, vars)| {
        (*label, vars.iter().copied().filter(|&var| outlives(var, *first_block)).collect())
    });
    passed.collect()
}

#[derive(Clone, Copy)]
enum Life {
    Unseen,
    /// It is set in the block of this number before anything else happens to it, and only used there.
    Within(usize),
    Anywhere,
}

struct Lives {
    lives: IndexVec<Var, Life>,
    /// The numbers of the blocks that are being visited. They ascend.
    open: Vec<usize>,
    block_count: usize,
    /// Each region, the number of its first block, and the variables that it sets.
    changed: Vec<(Label, usize, Vec<Var>)>,
}

impl Lives {
    /// Gives the variables that the block sets.
    fn block(&mut self, block: &Block) -> Vec<Var> {
        let number = self.block_count;
        self.block_count += 1;
        self.open.push(number);
        let mut set = Vec::new();
        for inst in &block.insts {
            if let Op::Get(var) | Op::Set(var) = inst.op {
                let sets = matches!(inst.op, Op::Set(_));
                set.extend(sets.then_some(var));
                self.lives[var] = match self.lives[var] {
                    Life::Unseen if sets => Life::Within(number),
                    Life::Within(home) if self.open.binary_search(&home).is_ok() => {
                        Life::Within(home)
                    }
                    _ => Life::Anywhere,
                };
            } else if let Some(label) = inst.op.label() {
                let first_block = self.block_count;
                let mut inside: Vec<Var> =
                    inst.blocks.iter().flat_map(|block| self.block(block)).collect();
                inside.sort_unstable();
                inside.dedup();
                set.extend(&inside);
                self.changed.push((label, first_block, inside));
            }
        }
        self.open.pop();
        set
    }
}

struct Renamer<'a> {
    b: &'a mut Builder,
    passed: &'a FxHashMap<Label, Vec<Var>>,
    current: IndexVec<Var, Value>,
}

impl Renamer<'_> {
    fn read(&self, vars: &[Var]) -> Vec<Value> {
        vars.iter().map(|&var| self.current[var]).collect()
    }

    fn write(&mut self, vars: &[Var], values: &[Value]) {
        vars.iter().zip(values).for_each(|(&var, &value)| self.current[var] = value);
    }

    /// Gives each variable a new value, for the caller to define.
    fn renew(&mut self, vars: &[Var]) -> Vec<Value> {
        let values = self.b.fresh(&self.read(vars));
        self.write(vars, &values);
        values
    }

    fn block(&mut self, block: &mut Block) {
        block.insts.retain_mut(|inst| {
            match inst.op {
                Op::Get(var) => (inst.op, inst.args) = (Op::Copy, vec![self.current[var]]),
                Op::Set(var) => {
                    self.current[var] = inst.args[0];
                    return false;
                }
                _ => self.region(inst),
            }
            true
        });
        if let Some(vars) = block.end.to.map(Edge::label).and_then(|label| self.passed.get(&label))
        {
            block.end.args.extend(self.read(vars));
        }
    }

    fn region(&mut self, inst: &mut Inst) {
        let Some(label) = inst.op.label() else { return };
        let vars = &self.passed[&label];
        let before = self.read(vars);
        for block in &mut inst.blocks {
            self.write(vars, &before);
            if inst.op.is_loop() {
                inst.args.extend(&before);
                block.params.extend(self.renew(vars));
            }
            self.block(block);
        }
        inst.results.extend(self.renew(vars));
    }
}
