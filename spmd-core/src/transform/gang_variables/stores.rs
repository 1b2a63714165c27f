//! Decides which stores the gang makes as a whole.

use rustc_hash::FxHashSet;

use crate::analysis::{Defs, Facts, Root, Roots};
use crate::ir::{Block, Edge, Function, Mode, Module, Op, Turns, Value};

/// Makes `store_once`s of the stores in statements and in the bodies of `foreach_unique`, and scopes
/// of those regions. Calls in them have to be inlined. Gives whether there were any.
pub fn mark_gang_stores(function: &mut Function) -> bool {
    let has_regions = function.body.any(&mut |inst| {
        matches!(inst.op, Op::Within(_, Mode::Once | Mode::Statement | Mode::Apart))
    });
    if has_regions {
        let roots = Roots::new(&Defs::new(function));
        mark(&mut function.body, &roots, Around::default());
    }
    has_regions
}

/// What the innermost regions that bear on a store define. Their own locals are not updated once.
#[derive(Clone, Copy, Default)]
struct Around<'a> {
    statement: Option<&'a FxHashSet<Value>>,
    body: Option<&'a FxHashSet<Value>>,
}

fn mark(block: &mut Block, roots: &Roots, around: Around) {
    for inst in &mut block.insts {
        let mut regions = [around.statement, around.body].into_iter().flatten();
        let defined = match inst.op {
            Op::Within(_, Mode::Once | Mode::Statement) => inst.blocks[0].definitions(),
            _ => FxHashSet::default(),
        };
        let inner = match inst.op {
            Op::Within(_, Mode::Once) => Around { statement: None, body: Some(&defined) },
            Op::Within(_, Mode::Statement) => Around { statement: Some(&defined), ..around },
            Op::Within(_, Mode::Apart | Mode::Unmasked) => Around { statement: None, ..around },
            op if op.is_foreach() || op.is_launch() => Around::default(),
            _ => around,
        };
        let is_outside = |defined: &FxHashSet<Value>| {
            let is_own =
                |root: &Root| matches!(root, Root::Local(local) if defined.contains(local));
            !roots.of(inst.args[0]).iter().any(is_own)
        };
        inst.op = match inst.op {
            Op::Store if regions.any(is_outside) => Op::StoreOnce,
            Op::Atomic(op, order, _) if regions.next().is_some() => {
                Op::Atomic(op, order, Turns::Once)
            }
            Op::Within(label, Mode::Once | Mode::Statement | Mode::Apart) => Op::Scope(label),
            op => op,
        };
        inst.blocks.iter_mut().for_each(|block| mark(block, roots, inner));
    }
}

/// Makes plain stores of the `store_once`s that are not uniform, or if there are none, of those
/// that mean the same as plain ones. Gives whether there were any, and so whether more may follow.
pub fn demote_stores(module: &mut Module) -> bool {
    if !module.has(|op| op == Op::StoreOnce) {
        return false;
    }
    let facts = Facts::new(module);
    let mut verdicts = varying_stores(&facts);
    if !verdicts.contains(&true) {
        verdicts.clear();
        Needless { facts: &facts, dividers: Vec::new(), verdicts: &mut verdicts }
            .block(&facts.defs.function.body);
    }
    let mut each = verdicts.iter();
    module.functions[module.entry].body.walk_mut(&mut |inst| {
        if inst.op == Op::StoreOnce && each.next() == Some(&true) {
            inst.op = Op::Store;
        }
    });
    verdicts.contains(&true)
}

/// For each `store_once`, whether its place or its value varies.
fn varying_stores(facts: &Facts) -> Vec<bool> {
    let mut verdicts = Vec::new();
    facts.defs.function.body.walk(&mut |inst| {
        if inst.op == Op::StoreOnce {
            verdicts.push(inst.args.iter().any(|&arg| !facts.shapes().is_uniform(arg)));
        }
    });
    verdicts
}

/// Finds the `store_once`s that all the lanes which can see their place make together.
struct Needless<'a> {
    facts: &'a Facts<'a>,
    /// What the regions around the block define, of those that only some lanes or gangs run.
    dividers: Vec<FxHashSet<Value>>,
    verdicts: &'a mut Vec<bool>,
}

impl Needless<'_> {
    fn block(&mut self, block: &Block) {
        for inst in &block.insts {
            if inst.op == Op::StoreOnce {
                let is_undivided = |root: &Root| match (self.dividers.last(), root) {
                    (Some(defined), Root::Local(local)) => defined.contains(local),
                    (divider, _) => divider.is_none(),
                };
                self.verdicts.push(self.facts.roots.of(inst.args[0]).iter().all(is_undivided));
            }
            let Some(label) = inst.op.label() else { continue };
            let edges = [Edge::Leave(label), Edge::Repeat(label)];
            let divides = inst.op.is_foreach()
                || edges.into_iter().any(|edge| self.facts.shapes().divides(edge));
            for inner in &inst.blocks {
                let depth = self.dividers.len();
                self.dividers.extend(divides.then(|| inner.definitions()));
                self.block(inner);
                self.dividers.truncate(depth);
            }
        }
    }
}
