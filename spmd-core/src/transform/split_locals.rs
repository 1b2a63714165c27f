//! Turns each local that is only loaded and stored at constant offsets into variables.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Defs;
use crate::ir::{Builder, Demand, Function, Inst, Mode, Op, Scalar, Type, Value, Var, Variability};
use crate::source::Span;

/// A constant number of bytes into a local.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Place {
    local: Value,
    offset: i64,
}

/// The part of a local that is accessed as one type.
type Piece = (Place, Type);

/// Gives whether any local was split.
///
/// What lanes that are off would see in a variable is not part of scalar IR's meaning. So locals
/// that lane-aware code may reach across masks stay in memory, and are split in vector IR.
pub fn split_locals(function: &mut Function) -> bool {
    let mut places = splittable_places(function);
    let mut pieces: FxHashMap<Value, Vec<Piece>> = FxHashMap::default();
    let mut seen = FxHashSet::default();
    function.body.walk(&mut |inst| {
        let piece = piece_of(inst, &places, |value| function.names.values[value]);
        if let Some(piece) = piece.filter(|&piece| seen.insert(piece)) {
            pieces.entry(piece.0.local).or_default().push(piece);
        }
    });
    pieces.retain(|_, pieces| !mixes_lanes(pieces));
    places.retain(|_, place| pieces.contains_key(&place.local));
    if pieces.is_empty() {
        return false;
    }

    let (mut vars, mut uniform) =
        (FxHashMap::<Piece, Var>::default(), FxHashMap::<Value, Span>::default());
    function.rewrite(|b, inst| {
        if let Op::Local { declared, .. } = inst.op {
            uniform
                .extend((declared == Variability::Uniform).then_some((inst.results[0], inst.span)));
            for &piece in pieces.get(&inst.results[0]).into_iter().flatten() {
                let (var, unset) = (b.var(piece.1), b.value(Op::Arbitrary, &[], piece.1));
                b.set(var, unset);
                vars.insert(piece, var);
            }
        }
        match piece_of(&inst, &places, |value| b.ty(value)) {
            Some(piece) => {
                let value = access_variable(b, &inst, vars[&piece]);
                if let Some(&declaration) = uniform.get(&piece.0.local) {
                    b.span = declaration;
                    b.effect(Op::RequireUniform(Demand::Declared), &[value]);
                }
            }
            None if matches!(inst.op, Op::Note(_)) && places.contains_key(&inst.args[0]) => {}
            None => b.push(inst),
        }
    });
    true
}

fn piece_of(
    inst: &Inst,
    places: &FxHashMap<Value, Place>,
    ty: impl Fn(Value) -> Type,
) -> Option<Piece> {
    let value = match inst.op {
        Op::Load | Op::MaskedLoad => inst.results[0],
        Op::Store | Op::MaskedStore => inst.args[1],
        _ => return None,
    };
    Some((*places.get(&inst.args[0])?, ty(value)))
}

/// Does to a variable what `access` does to memory. Gives the value that it loads or stores.
fn access_variable(b: &mut Builder, access: &Inst, var: Var) -> Value {
    let value = match (access.op, access.args.as_slice()) {
        (Op::Store, &[_, value]) => value,
        (Op::MaskedStore, &[_, value, mask]) => {
            let old = b.get(var);
            b.select(mask, value, old)
        }
        _ => {
            let value = b.get(var);
            b.redefine(access.results[0], value);
            return value;
        }
    };
    b.set(var, value);
    value
}

/// Whether a vector overlaps another piece. Only scalars are sure not to be read as another type.
fn mixes_lanes(pieces: &[Piece]) -> bool {
    let end = |(place, ty): &Piece| {
        place.offset.saturating_add(
            i64::from(ty.scalar.bytes(Scalar::I64)) * i64::from(ty.lanes.unwrap_or(1)),
        )
    };
    let overlap = |a: &Piece, b: &Piece| a != b && a.0.offset < end(b) && b.0.offset < end(a);
    pieces
        .iter()
        .filter(|(_, ty)| ty.is_vector())
        .any(|vector| pieces.iter().any(|other| overlap(vector, other)))
}

/// The pointers into locals that are used for nothing but constant offsets, loads and stores.
fn splittable_places(function: &Function) -> FxHashMap<Value, Place> {
    let defs = Defs::new(function);
    let mut places: FxHashMap<Value, Place> = FxHashMap::default();
    let mut escaping: Vec<Value> = Vec::new();
    function.body.walk(&mut |inst| match (inst.op, inst.args.as_slice()) {
        (Op::Local { declared: Variability::Varying, .. }, _) => {}
        (Op::Local { .. }, _) => {
            _ = places.insert(inst.results[0], Place { local: inst.results[0], offset: 0 })
        }
        (Op::Offset { stride }, &[base, index]) => {
            match (places.get(&base), defs.signed_constant(index)) {
                (Some(&base), Some(index))
                    if !function.names.values[inst.results[0]].is_vector() =>
                {
                    places.insert(
                        inst.results[0],
                        Place {
                            offset: base.offset.wrapping_add(index.wrapping_mul(stride)),
                            ..base
                        },
                    );
                }
                _ => escaping.push(base),
            }
        }
        (Op::Load | Op::MaskedLoad | Op::Store | Op::MaskedStore | Op::Note(_), [_, rest @ ..]) => {
            escaping.extend(rest)
        }
        (Op::Within(_, mode @ (Mode::Unmasked | Mode::Once | Mode::Statement)), _) => {
            inst.blocks[0].walk(&mut |inner| {
                if inner.op == Op::Store
                    || inner.op == Op::StoreOnce
                    || inner.op == Op::Load && mode == Mode::Unmasked
                {
                    // Those that the region makes itself have no place yet.
                    let (base, _) = defs.offsets(inner.args[0]);
                    escaping.extend(places.contains_key(&base).then_some(base));
                }
            })
        }
        (_, args) => escaping.extend(args),
    });
    function.body.walk_blocks(&mut |block| escaping.extend(&block.end.args));
    let kept: FxHashSet<Value> =
        escaping.iter().filter_map(|value| places.get(value)).map(|place| place.local).collect();
    places.retain(|_, place| !kept.contains(&place.local));
    places
}
