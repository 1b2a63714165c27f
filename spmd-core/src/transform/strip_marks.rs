//! Removes what the front end left in the IR for checks, once those are made.

use crate::analysis::{Defs, Effects, Root, Roots};
use crate::ir::{Function, Module, Note, Op, Variability};

/// Removes `Uniform<T>`, and `Varying<T>` too if no result can depend on whether lanes share a value.
pub fn strip_variability(module: &mut Module) {
    let shows_lanes =
        module.has(Op::is_lane_aware) || carries_varying(&module.functions[module.entry]);
    let (effects, entry) = (Effects::new(module), module.entry);
    for (id, function) in module.functions.iter_mut_enumerated() {
        // Any other helper runs once for the gang if its arguments are uniform.
        let is_lane_aware = function.body.any(&mut |inst| effects.of(inst).is_lane_aware);
        let shows_lanes = shows_lanes && (id == entry || is_lane_aware);
        function.rewrite(|b, mut inst| {
            match &mut inst.op {
                Op::RequireUniform(_) => return,
                Op::MakeVarying if !shows_lanes => inst.op = Op::Copy,
                Op::Local { declared, .. } if !shows_lanes => *declared = Variability::Inferred,
                _ => {}
            }
            b.push(inst);
        });
    }
}

/// Whether a `foreach` writes a `Varying<T>` variable from outside it.
fn carries_varying(function: &Function) -> bool {
    let defs = Defs::new(function);
    let roots = Roots::new(&defs);
    let is_varying = |local| {
        matches!(
            defs.expression(local),
            Some((Op::Local { declared: Variability::Varying, .. }, _))
        )
    };
    function.body.any(&mut |foreach| {
        foreach.op.is_foreach() && {
            let inside = foreach.blocks[0].definitions();
            let is_carried = |root: &Root| matches!(*root, Root::Local(local) if is_varying(local) && !inside.contains(&local));
            foreach.blocks[0].any(&mut |inst| inst.op.writes() && roots.touched_by(inst).iter().any(is_carried))
        }
    })
}

/// Only facts, and hints about the caller's memory, stay.
pub fn strip_notes(function: &mut Function) {
    let roots = Roots::new(&Defs::new(function));
    let is_callers = |pointer| {
        let roots = roots.of(pointer);
        !roots.is_empty() && roots.iter().all(|root| matches!(root, Root::Param(_) | Root::Own(_)))
    };
    function.rewrite(|b, inst| match inst.op {
        Op::Note(Note::Prefetch | Note::Streaming) if is_callers(inst.args[0]) => b.push(inst),
        Op::Note(Note::Holds) => b.push(inst),
        Op::Note(_) => {}
        _ => b.push(inst),
    });
}
