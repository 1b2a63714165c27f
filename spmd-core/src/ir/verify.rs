//! Checks the invariants that every pass may assume and has to keep:
//!
//! - Each value is defined once, and used only after that, within the block that defines it.
//! - Each label belongs to one region. A jump names an enclosing region, by an edge that the region
//!   has, and passes values of the types that the edge takes.
//! - Each instruction has the arguments, results and blocks that its operation takes.
//! - A condition that branches is a scalar `bool`.

use oxc_index::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Across, Atomic, Binary, Block, Cast, Compare, Edge, Function, Inst, Label, Module, Note, Op,
    Scalar, Type, Unary, Value,
};

/// Gives a description of the first broken invariant.
pub fn verify(module: &Module) -> Result<(), String> {
    module.functions.iter().try_for_each(|function| {
        let mut verifier = Verifier {
            module,
            function,
            states: index_vec![State::Undefined; function.names.values.len()],
            edges: FxHashMap::from_iter([(Edge::Leave(function.label), function.results.clone())]),
            labels: FxHashSet::from_iter([function.label]),
        };
        verifier
            .block(&function.body)
            .map_err(|problem| format!("in `{}`: {problem}", function.name))
    })
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Undefined,
    Visible,
    OutOfScope,
}

struct Verifier<'a> {
    module: &'a Module,
    function: &'a Function,
    states: IndexVec<Value, State>,
    /// The edges that can be taken from here, and the types that they take.
    edges: FxHashMap<Edge, Vec<Type>>,
    labels: FxHashSet<Label>,
}

impl Verifier<'_> {
    fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.function.names.values[value]).collect()
    }

    fn define(&mut self, values: &[Value]) -> Result<(), String> {
        values.iter().try_for_each(|&value| match self.states.get_mut(value) {
            Some(state @ State::Undefined) => {
                *state = State::Visible;
                Ok(())
            }
            _ => Err(format!("{value} is defined twice, or has no type")),
        })
    }

    fn require_visible(&self, values: &[Value]) -> Result<(), String> {
        let hidden = values.iter().find(|&&value| self.states.get(value) != Some(&State::Visible));
        hidden.map_or(Ok(()), |value| Err(format!("{value} is used where it is not defined")))
    }

    fn block(&mut self, block: &Block) -> Result<(), String> {
        self.define(&block.params)?;
        block.insts.iter().try_for_each(|inst| self.inst(inst))?;
        self.require_visible(&block.end.args)?;
        if let Some(edge) = block.end.to
            && self.edges.get(&edge) != Some(&self.types(&block.end.args))
        {
            return Err(format!("{edge:?} cannot be taken here with {:?}", block.end.args));
        }
        for &value in block.params.iter().chain(block.insts.iter().flat_map(|inst| &inst.results)) {
            self.states[value] = State::OutOfScope;
        }
        Ok(())
    }

    fn inst(&mut self, inst: &Inst) -> Result<(), String> {
        self.require_visible(&inst.args)?;
        let (args, results) = (self.types(&inst.args), self.types(&inst.results));
        let well_formed = match inst.op.label() {
            Some(label) => self.region(inst, label, &args, &results)?,
            None => inst.blocks.is_empty() && self.well_typed(inst.op, &args, &results),
        };
        if !well_formed {
            return Err(format!(
                "`{:?} = {} {:?}` is ill-formed",
                inst.results, inst.op, inst.args
            ));
        }
        self.define(&inst.results)
    }

    fn region(
        &mut self,
        inst: &Inst,
        label: Label,
        args: &[Type],
        results: &[Type],
    ) -> Result<bool, String> {
        if label.index() >= self.function.names.label_count || !self.labels.insert(label) {
            return Err(format!("{label} is defined twice, or was never made"));
        }
        let params: Vec<_> = inst.blocks.iter().map(|block| self.types(&block.params)).collect();
        let (leave, repeat) = (Edge::Leave(label), Edge::Repeat(label));
        let (well_formed, edges) = match inst.op {
            Op::If(_) => {
                (args == [Scalar::Bool.into()] && params == [[], []], vec![(leave, results)])
            }
            Op::Loop(_) => (params == [args], vec![(leave, results), (repeat, args)]),
            Op::For { dims, .. } => {
                let split = args.split_at_checked(dims.into());
                let fits = split.is_some_and(|(counts, carried)| {
                    counts.iter().all(|count| count.scalar.is_int()) && carried == results
                });
                (dims > 0 && fits && params == [args], vec![(repeat, results)])
            }
            _ => (args.is_empty() && params == [[]], vec![(leave, results)]),
        };
        self.edges.extend(edges.into_iter().map(|(edge, types)| (edge, types.to_vec())));
        inst.blocks.iter().try_for_each(|block| self.block(block))?;
        self.edges.remove(&leave);
        self.edges.remove(&repeat);
        Ok(well_formed)
    }

    fn well_typed(&self, op: Op, args: &[Type], results: &[Type]) -> bool {
        let (pointer, truth) = (Type::from(Scalar::Ptr), Type::from(Scalar::Bool));
        let var_type = |var| self.function.names.vars.get(var);
        match (op, args, results) {
            (Op::Const(bits), [], [r]) => bits <= r.scalar.ones(),
            (Op::Arbitrary, [], [_]) | (Op::RequireUniform(_), [_], []) | (Op::Print(_), _, []) => {
                true
            }
            (Op::Unary(op), [x], [r]) => x == r && unary_takes(op, r.scalar),
            (Op::Binary(op), [x, y], [r]) => x == r && y == r && binary_takes(op, r.scalar),
            (Op::Compare(op), [x, y], [r]) => {
                x == y && *r == x.with(Scalar::Bool) && compare_takes(op, x.scalar)
            }
            (Op::Cast(op), [x], [r]) => x.lanes == r.lanes && self.casts(op, x.scalar, r.scalar),
            (Op::MulAdd | Op::QuickMulAdd, [x, y, z], [r]) => {
                [x, y, z] == [r; 3] && r.scalar.is_float()
            }
            (Op::DotShare(signs), [x, y], [r]) => {
                x == y
                    && matches!(
                        (x.scalar, signs),
                        (Scalar::I8, _) | (Scalar::I16, super::Signs::Signed)
                    )
                    && *r == x.with(Scalar::I32)
            }
            (Op::MulPairs, [_, _, _, _], [r]) => {
                r.scalar == Scalar::I32 && args == [r.with(Scalar::I16); 4]
            }
            (Op::InHalves(op), [x, y], [r]) => {
                [x, y] == [r; 2] && r.scalar == Scalar::I32 && !op.takes_floats()
            }
            (Op::Has(_), [], [r]) => *r == truth,
            (Op::Select, [c, x, y], [r]) => {
                x == r && y == r && [truth, r.with(Scalar::Bool)].contains(c)
            }
            (Op::Local { align, .. }, [], [r]) => *r == pointer && align.is_power_of_two(),
            (Op::Table(table), [], [r]) => *r == pointer && self.module.tables.get(table).is_some(),
            (Op::Offset { .. }, [p, i], [r]) => {
                (p.scalar, i.scalar, r.scalar) == (Scalar::Ptr, self.module.usize, Scalar::Ptr)
                    && r.lanes == p.lanes.or(i.lanes)
            }
            (Op::Note(Note::Coherent | Note::Promised | Note::Holds), [condition], []) => {
                condition.scalar == Scalar::Bool
            }
            (Op::Load, [p], [_])
            | (Op::Store | Op::StoreOnce, [p, _], [])
            | (Op::Note(_), [p], []) => *p == pointer,
            (Op::Atomic(op, ..), [p, operands @ ..], _) => {
                let counts = match op {
                    Atomic::Load => (0, 1),
                    Atomic::Store => (1, 0),
                    Atomic::CompareExchange => (2, 1),
                    _ => (1, 1),
                };
                let values = [operands, results].concat();
                *p == pointer
                    && (operands.len(), results.len()) == counts
                    && values.iter().all(|ty| *ty == values[0] && ty.scalar.is_int())
            }
            (Op::Launch(task), _, []) => {
                args == [pointer, Scalar::I64.into()] && self.module.functions.get(task).is_some()
            }
            (Op::Get(var), [], [x]) | (Op::Set(var), [x], []) => var_type(var) == Some(x),
            (Op::Call(id) | Op::ColdCall(id), ..) => {
                self.module.functions.get(id).is_some_and(|callee| {
                    let params =
                        callee.body.params.iter().map(|&param| &callee.names.values[param]);
                    params.eq(args) && callee.results == results
                })
            }
            (Op::TryCall(id), _, [results @ .., ok]) => {
                *ok == truth && self.well_typed(Op::Call(id), args, results)
            }
            (Op::Check(_), [ok, ..], []) | (Op::Stop, [ok], []) => *ok == truth,
            (Op::Copy | Op::Own | Op::Reveal | Op::MakeVarying, [x], [r]) => x == r,
            (Op::LaneIndex | Op::LaneCount, [], [r]) => r.scalar.is_int(),
            (Op::Across(Across::Mask), [], [r]) => *r == Scalar::I64.into(),
            (Op::Across(Across::Pick), [x, lane], [r]) => x == r && lane.scalar.is_int(),
            (Op::Across(Across::Reduce(op)), [x], [r]) => x == r && reduces(op, r.scalar),
            (Op::Across(Across::First), [x, c], [r]) => x == r && *c == truth,
            (Op::Across(Across::Scan(_)), [start, x, restarts], [found, left]) => {
                [x, found, left] == [start; 3] && *restarts == truth
            }
            (Op::Across(Across::Overlap), _, [r]) => {
                args == [self.module.usize.into(); 4] && *r == truth
            }
            (Op::Update(op), [p, x], []) => *p == pointer && reduces(op, x.scalar),
            _ => self.well_typed_vector(op, args, results),
        }
    }

    fn well_typed_vector(&self, op: Op, args: &[Type], results: &[Type]) -> bool {
        let pointer = Type::from(Scalar::Ptr);
        let lane_of = |v: &Type, x: &Type| v.is_vector() && *x == v.scalar.into();
        let indexes = |i: &Type| i.scalar.is_int() || i.scalar == Scalar::Ptr;
        let masks = |m: &Type, v: &Type| v.is_vector() && *m == v.with(Scalar::Bool);
        match (op, args, results) {
            (Op::Splat, [x], [v]) => lane_of(v, x),
            (Op::Extract, [v, lane], [x]) => lane_of(v, x) && *lane == Scalar::I32.into(),
            (Op::Shuffle(pattern), [v, rest @ ..], [r]) => {
                let available = usize::from(v.lanes.unwrap_or(0)) * args.len();
                rest.iter().all(|other| other == v)
                    && self.function.names.patterns.get(pattern).is_some_and(|picks| {
                        *r == v.scalar.vector(picks.len() as u16)
                            && picks.iter().all(|&pick| usize::from(pick) < available)
                    })
            }
            (Op::Permute, [v, lanes], [r]) => v == r && *lanes == v.with(Scalar::I32),
            (Op::Reduce(op), [v], [x]) => lane_of(v, x) && reduces(op, x.scalar),
            (Op::StreamStore, [p, v], []) | (Op::Overread, [p], [v]) => {
                *p == pointer && v.is_vector()
            }
            (Op::MaskBits, [m], [r]) | (Op::MaskOf, [r], [m]) => {
                masks(m, m) && *r == Scalar::I64.into()
            }
            (Op::MaskedLoad, [p, m], [v]) | (Op::MaskedStore | Op::PackedStore, [p, v, m], []) => {
                *p == pointer && masks(m, v)
            }
            (Op::LoadEach { .. }, [p, i], [v, ..]) => {
                *p == pointer
                    && indexes(i)
                    && i.lanes == v.lanes
                    && results.iter().all(|r| r == v)
                    && results.len().is_power_of_two()
            }
            (Op::Lookup(table), [i], [v]) => {
                i == v
                    && [Scalar::I8, Scalar::I32].iter().any(|&entry| lane_of(v, &entry.into()))
                    && self.module.tables.get(table).is_some()
            }
            (Op::Gather { .. }, [p, i, m, _], [v]) | (Op::Scatter { .. }, [p, i, v, m], []) => {
                *p == pointer && indexes(i) && masks(m, i) && masks(m, v)
            }
            _ => false,
        }
    }

    fn casts(&self, op: Cast, from: Scalar, to: Scalar) -> bool {
        match op {
            Cast::Truncate => from.is_int() && to.is_int() && to.bits() < from.bits(),
            Cast::ZeroExtend | Cast::SignExtend => {
                (from.is_int() || from == Scalar::Bool) && to.is_int() && to.bits() > from.bits()
            }
            Cast::FloatToUnsigned
            | Cast::FloatToSigned
            | Cast::FittingToUnsigned
            | Cast::FittingToSigned => from.is_float() && to.is_int(),
            Cast::UnsignedToFloat | Cast::SignedToFloat => from.is_int() && to.is_float(),
            Cast::FloatResize => from.is_float() && to.is_float() && from != to,
            Cast::FromHalf => (from, to) == (Scalar::I16, Scalar::F32),
            Cast::ToHalf => (from, to) == (Scalar::F32, Scalar::I16),
            Cast::Bits => {
                from.bits() == to.bits()
                    && (from.is_float() && to.is_int() || from.is_int() && to.is_float())
            }
            Cast::Address => from == Scalar::Ptr && to == self.module.usize,
        }
    }
}

fn reduces(op: Binary, scalar: Scalar) -> bool {
    binary_takes(op, scalar) && op.identity(scalar).is_some()
}

fn unary_takes(op: Unary, scalar: Scalar) -> bool {
    match scalar {
        Scalar::Bool => op == Unary::Not,
        Scalar::Ptr => false,
        _ => op.takes_floats() == scalar.is_float(),
    }
}

fn binary_takes(op: Binary, scalar: Scalar) -> bool {
    match scalar {
        Scalar::Bool => matches!(op, Binary::And | Binary::Or | Binary::Xor),
        Scalar::Ptr => false,
        _ => op.takes_floats() == scalar.is_float(),
    }
}

fn compare_takes(op: Compare, scalar: Scalar) -> bool {
    match scalar {
        Scalar::Bool | Scalar::Ptr => op <= Compare::ULe,
        _ => op.takes_floats() == scalar.is_float(),
    }
}
