//! Finds the updates that lane-aware code makes once for the gang: `total += reduce_add(x)`.
//!
//! Every store in such a statement starts out as a `store_once`, which keeps its variable in memory
//! that the lanes share. One that turns out to have a varying value or place becomes a plain store.
//!
//! [`statements`] runs before inlining, while it still shows which helpers are lane-aware.
//! [`stores`] runs after it, when it shows where pointers lead.

mod statements;
mod stores;

use rustc_hash::FxHashSet;
pub use statements::choose_statements;
pub use stores::{demote_stores, mark_gang_stores};

use crate::analysis::{Def, Defs, Facts};
use crate::diagnostic::Diagnostic;
use crate::ir::{Block, Inst, Module, Op, Value, Variability};

/// In lane-aware code, an array that is declared `Uniform` is one that the lanes share.
pub fn share_uniform_arrays(module: &mut Module) {
    if !module.has(Op::is_lane_aware) {
        return;
    }
    for function in &mut module.functions {
        let defs = Defs::new(function);
        let mut indexed = FxHashSet::default();
        function.body.walk(&mut |inst| {
            if matches!(inst.op, Op::Offset { .. }) && defs.constant(inst.args[1]).is_none() {
                indexed.insert(defs.offsets(inst.args[0]).0);
            }
        });
        function.body.walk_mut(&mut |inst| {
            if let Op::Local { declared: declared @ Variability::Uniform, .. } = &mut inst.op
                && indexed.contains(&inst.results[0])
            {
                *declared = Variability::Shared;
            }
        });
    }
}

/// Refuses a variable that a `foreach` updates both once for the gang and once for each iteration.
pub fn check_gang_variables(module: &Module) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    if module.has(|op| op == Op::StoreOnce) {
        let facts = Facts::new(module);
        facts.defs.function.body.walk(&mut |foreach| {
            if foreach.op.is_foreach() {
                errors.extend(mixed_updates(&facts, &foreach.blocks[0]));
            }
        });
    }
    errors
}

fn mixed_updates(facts: &Facts, body: &Block) -> Option<Diagnostic> {
    let (defs, inside) = (&facts.defs, body.definitions());
    let is_outer_variable = |pointer| {
        let (base, offsets) = defs.offsets(pointer);
        let is_whole = offsets.iter().all(|offset| defs.constant(offset.index).is_some());
        is_whole
            && !inside.contains(&base)
            && matches!(defs.def(base), Def::Inst(Inst { op: Op::Local { .. }, .. }))
    };
    let mut accesses = Vec::<&Inst>::new();
    body.walk(&mut |inst| {
        if matches!(inst.op, Op::Load | Op::Store | Op::StoreOnce)
            && is_outer_variable(inst.args[0])
        {
            accesses.push(inst);
        }
    });
    let to = |op: Op, pointer: Value| {
        accesses.iter().filter(move |access| access.op == op && access.args[0] == pointer)
    };
    // To overwrite it with one value comes to the same, however many iterations do.
    let is_each_lanes_own = |store: &&&Inst| {
        let (pointer, value) = (store.args[0], store.args[1]);
        let olds = to(Op::Load, pointer).map(|load| load.results[0]);
        !facts.shapes().is_uniform(value) || facts.influence().reach(olds).has(value)
    };
    let (each, once) = accesses
        .iter()
        .filter(|once| once.op == Op::StoreOnce)
        .find_map(|once| Some((to(Op::Store, once.args[0]).find(is_each_lanes_own)?, once)))?;
    let error = Diagnostic::new(
        each.span,
        "this updates a variable once for each iteration, but the gang shares it",
    );
    let help = "keep the two in separate variables, or make this one the gang's too, with `reduce_add` for instance";
    Some(error.note(once.span, "it is updated once for the gang here").help(help))
}
