//! Finds the updates that lane-aware code makes once for the gang: `total += reduce_add(x)`.
//!
//! Every store in such a statement starts out as a `store_once`, which keeps its variable in memory
//! that the lanes share. One that turns out to have a varying value or place becomes a plain store.

use rustc_hash::FxHashSet;

use crate::analysis::{Def, Defs, Facts, Root};
use crate::diagnostic::Diagnostic;
use crate::ir::{Block, Function, Inst, Mode, Module, Op, Value, Variability};

/// Replaces each `once` region with a scope whose stores are `store_once`s. Calls have to be inlined.
pub fn mark_gang_stores(function: &mut Function) {
    function.body.walk_mut(&mut |region| {
        let Op::Within(label, Mode::Once) = region.op else { return };
        region.op = Op::Scope(label);
        let mut own = FxHashSet::default();
        region.blocks[0].walk_mut(&mut |inst| match inst.op {
            Op::Local { .. } => _ = own.insert(inst.results[0]),
            Op::Offset { .. } | Op::Copy if own.contains(&inst.args[0]) => {
                _ = own.insert(inst.results[0])
            }
            Op::Store if !own.contains(&inst.args[0]) => inst.op = Op::StoreOnce,
            _ => {}
        });
    });
}

/// Makes plain stores of the `store_once`s that are not uniform. Gives whether there were any, and
/// so whether others may have ceased to be.
pub fn demote_varying_stores(module: &mut Module) -> bool {
    if !module.has(|op| op == Op::StoreOnce) {
        return false;
    }
    let facts = Facts::new(module);
    let mut varying: FxHashSet<Vec<Value>> = FxHashSet::default();
    let mut locals: FxHashSet<Root> = FxHashSet::default();
    facts.defs.function.body.walk(&mut |inst| {
        if inst.op == Op::StoreOnce && inst.args.iter().any(|&arg| !facts.shapes().is_uniform(arg))
        {
            varying.insert(inst.args.clone());
            locals.extend(
                facts
                    .roots
                    .of(inst.args[0])
                    .into_iter()
                    .filter(|&root| is_inferred(&facts.defs, root)),
            );
        }
    });
    let roots = facts.roots;
    let mut demoted = false;
    module.functions[module.entry].body.walk_mut(&mut |inst| {
        if inst.op == Op::StoreOnce
            && (varying.contains(&inst.args)
                || roots.of(inst.args[0]).iter().any(|root| locals.contains(root)))
        {
            (inst.op, demoted) = (Op::Store, true);
        }
    });
    demoted
}

fn is_inferred(defs: &Defs, root: Root) -> bool {
    matches!(root, Root::Local(local) if matches!(defs.expression(local), Some((Op::Local { declared: Variability::Inferred, .. }, _))))
}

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
        let defs = Defs::new(&module.functions[module.entry]);
        defs.function.body.walk(&mut |foreach| {
            if foreach.op.is_foreach() {
                errors.extend(mixed_updates(&defs, &foreach.blocks[0]));
            }
        });
    }
    errors
}

fn mixed_updates(defs: &Defs, body: &Block) -> Option<Diagnostic> {
    let (inside, mut stores) = (body.definitions(), Vec::<&Inst>::new());
    let is_outer_variable = |pointer| {
        let (base, offsets) = defs.offsets(pointer);
        let is_whole = offsets.iter().all(|offset| defs.constant(offset.index).is_some());
        is_whole
            && !inside.contains(&base)
            && matches!(defs.def(base), Def::Inst(Inst { op: Op::Local { .. }, .. }))
    };
    body.walk(&mut |inst| {
        stores.extend(
            (matches!(inst.op, Op::Store | Op::StoreOnce) && is_outer_variable(inst.args[0]))
                .then_some(inst),
        )
    });
    let mut pairs = stores.iter().flat_map(|each| stores.iter().map(move |once| (each, once)));
    let (each, once) = pairs.find(|(each, once)| {
        (each.op, once.op) == (Op::Store, Op::StoreOnce) && each.args[0] == once.args[0]
    })?;
    let error = Diagnostic::new(
        each.span,
        "this updates a variable once for each iteration, but the gang shares it",
    );
    Some(
        error
            .note(once.span, "it is updated once for the gang here")
            .help("keep the two in separate variables"),
    )
}
