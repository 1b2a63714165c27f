//! Turns each local that is only loaded and stored at constant offsets into variables.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Defs;
use crate::ir::{Builder, Function, Op, Type, Value, Var, Variability};
use crate::source::Span;

/// A constant number of bytes into a local.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    local: Value,
    offset: i64,
}

/// Gives whether any local was split.
pub fn split_locals(function: &mut Function) -> bool {
    let places = splittable_places(function);
    let mut vars: FxHashMap<(Place, Type), Var> = FxHashMap::default();
    let mut pieces: FxHashMap<Value, Vec<Var>> = FxHashMap::default();
    let names = &mut function.names;
    function.body.walk(&mut |inst| {
        let value = match inst.op {
            Op::Load => inst.results[0],
            Op::Store => inst.args[1],
            _ => return,
        };
        let (Some(&place), ty) = (places.get(&inst.args[0]), names.values[value]) else { return };
        vars.entry((place, ty)).or_insert_with(|| {
            pieces.entry(place.local).or_default().push(names.vars.next_idx());
            names.vars.push(ty)
        });
    });
    if vars.is_empty() {
        return false;
    }

    let mut declarations = FxHashMap::default();
    function.rewrite(|b, inst| {
        match (inst.op, inst.args.first().and_then(|arg| places.get(arg))) {
            (Op::Local { declared, .. }, _) => {
                declarations.insert(inst.results[0], (declared, inst.span));
                for &var in pieces.get(&inst.results[0]).into_iter().flatten() {
                    let unset = b.value(Op::Arbitrary, &[], b.names.vars[var]);
                    b.set(var, unset);
                }
                b.push(inst);
            }
            (Op::Load, Some(&place)) => {
                let value = b.get(vars[&(place, b.ty(inst.results[0]))]);
                let value = mark(b, declarations[&place.local], value);
                b.redefine(inst.results[0], value);
            }
            (Op::Store, Some(&place)) => {
                let value = mark(b, declarations[&place.local], inst.args[1]);
                b.set(vars[&(place, b.ty(value))], value);
            }
            _ => b.push(inst),
        }
    });
    true
}

/// Passes on to a value what was declared of its local.
fn mark(b: &mut Builder, (declared, span): (Variability, Span), value: Value) -> Value {
    b.span = span;
    match declared {
        Variability::Inferred | Variability::Shared => {}
        Variability::Uniform => b.effect(Op::RequireUniform, &[value]),
        Variability::Varying => return b.value(Op::MakeVarying, &[value], b.ty(value)),
    }
    value
}

/// The pointers into locals that can be split.
fn splittable_places(function: &Function) -> FxHashMap<Value, Place> {
    let defs = Defs::new(function);
    let mut places: FxHashMap<Value, Place> = FxHashMap::default();
    let mut kept = FxHashSet::default();
    function.body.walk(&mut |inst| {
        let base = inst.args.first().and_then(|arg| places.get(arg)).copied();
        let escaping = match (inst.op, base) {
            (Op::Local { .. }, _) => {
                places.insert(inst.results[0], Place { local: inst.results[0], offset: 0 });
                return;
            }
            (Op::Offset { stride }, Some(base)) => match defs.signed_constant(inst.args[1]) {
                Some(index) => {
                    let offset = base.offset.wrapping_add(index.wrapping_mul(stride));
                    places.insert(inst.results[0], Place { offset, ..base });
                    return;
                }
                None => &inst.args[..],
            },
            (Op::Load | Op::Store, _) => &inst.args[1..],
            _ => &inst.args[..],
        };
        kept.extend(escaping.iter().filter_map(|arg| places.get(arg)).map(|place| place.local));
    });
    function.body.walk_blocks(&mut |block| {
        kept.extend(
            block.end.args.iter().filter_map(|arg| places.get(arg)).map(|place| place.local),
        );
    });
    places.retain(|_, place| !kept.contains(&place.local));
    places
}
