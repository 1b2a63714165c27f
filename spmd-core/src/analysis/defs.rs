//! Where each value comes from.

use oxc_index::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::ir::{Edge, Function, Inst, Jump, Op, Scalar, Value};
use crate::source::Span;

#[derive(Clone, Copy, Debug)]
pub enum Def<'f> {
    /// A parameter of the function.
    Param,
    /// A result of an instruction that is no region.
    Inst(&'f Inst),
    /// The result of a region, by position.
    Result(&'f Inst, usize),
    /// The counter of a `for`, by dimension.
    Counter(&'f Inst, usize),
    /// A value that a loop carries, by position among those.
    Carried(&'f Inst, usize),
}

#[derive(Debug)]
pub struct Defs<'f> {
    pub function: &'f Function,
    defs: IndexVec<Value, Def<'f>>,
    jumps: FxHashMap<Edge, Vec<&'f Jump>>,
}

impl<'f> Defs<'f> {
    pub fn new(function: &'f Function) -> Self {
        let mut defs = index_vec![Def::Param; function.names.values.len()];
        function.body.walk(&mut |inst| {
            for (index, &result) in inst.results.iter().enumerate() {
                defs[result] =
                    if inst.blocks.is_empty() { Def::Inst(inst) } else { Def::Result(inst, index) };
            }
            for (index, &param) in inst.blocks.iter().flat_map(|block| &block.params).enumerate() {
                defs[param] = match index.checked_sub(inst.op.dims()) {
                    Some(index) => Def::Carried(inst, index),
                    None => Def::Counter(inst, index),
                };
            }
        });
        let mut jumps: FxHashMap<Edge, Vec<&Jump>> = FxHashMap::default();
        function.body.walk_blocks(&mut |block| {
            if let Some(edge) = block.end.to {
                jumps.entry(edge).or_default().push(&block.end);
            }
        });
        Defs { function, defs, jumps }
    }

    pub fn def(&self, value: Value) -> Def<'f> {
        self.defs[value]
    }

    pub fn scalar(&self, value: Value) -> Scalar {
        self.function.names.values[value].scalar
    }

    pub fn span(&self, value: Value) -> Span {
        match self.defs[value] {
            Def::Param => self.function.span,
            Def::Inst(inst)
            | Def::Result(inst, _)
            | Def::Counter(inst, _)
            | Def::Carried(inst, _) => inst.span,
        }
    }

    /// The operation and arguments that give `value`, unless a region or the caller gives it.
    pub fn expression(&self, value: Value) -> Option<(Op, &'f [Value])> {
        if let Def::Inst(inst) = self.defs[value] { Some((inst.op, &inst.args)) } else { None }
    }

    pub fn constant(&self, value: Value) -> Option<u64> {
        if let (Op::Const(bits), _) = self.expression(value)? { Some(bits) } else { None }
    }

    pub fn signed_constant(&self, value: Value) -> Option<i64> {
        self.constant(value).map(|bits| self.scalar(value).signed(bits))
    }

    pub fn is_arbitrary(&self, value: Value) -> bool {
        matches!(self.expression(value), Some((Op::Arbitrary, _)))
    }

    /// Whether two values are worked out from the same ones in the same few steps. Simplifying
    /// leaves both where the first is in a block that has ended.
    pub fn are_alike(&self, x: Value, y: Value) -> bool {
        const MAX_DEPTH: usize = 6;
        self.are_alike_within(x, y, MAX_DEPTH)
    }

    fn are_alike_within(&self, x: Value, y: Value, depth: usize) -> bool {
        let steps = self.expression(x).zip(self.expression(y)).filter(|_| x != y && depth > 0);
        let Some(((op, xs), (other, ys))) = steps else { return x == y };
        op == other
            && op.is_pure()
            && op != Op::Arbitrary
            && self.scalar(x) == self.scalar(y)
            && !self.scalar(x).is_float()
            && xs.iter().zip(ys).all(|(&x, &y)| self.are_alike_within(x, y, depth - 1))
    }

    pub fn jumps(&self, edge: Edge) -> &[&'f Jump] {
        self.jumps.get(&edge).map_or(&[], Vec::as_slice)
    }

    /// For a result of a region or a carried value, the values that it may be a copy of.
    pub fn sources(&self, value: Value) -> Vec<Value> {
        let (Def::Result(inst, index) | Def::Carried(inst, index)) = self.defs[value] else {
            return Vec::new();
        };
        let passed = |edge| self.jumps(edge).iter().map(|jump| jump.args[index]);
        if matches!(self.defs[value], Def::Result(..)) && !matches!(inst.op, Op::For { .. }) {
            return passed(Edge::Leave(inst.label())).collect();
        }
        std::iter::once(inst.args[inst.op.dims() + index])
            .chain(passed(Edge::Repeat(inst.label())))
            .collect()
    }

    /// Follows `offset`s back from a pointer. Gives where they start, and then each of them.
    pub fn offsets(&self, mut pointer: Value) -> (Value, Vec<Offset>) {
        let mut offsets = Vec::new();
        while let Some((Op::Offset { stride }, &[base, index])) = self.expression(pointer) {
            offsets.push(Offset { result: pointer, index, stride });
            pointer = base;
        }
        offsets.reverse();
        (pointer, offsets)
    }

    /// The start of a pointer and the bytes from there, if they are constant.
    pub fn constant_offset(&self, pointer: Value) -> Option<(Value, i64)> {
        let (base, offsets) = self.offsets(pointer);
        let add = |bytes: i64, offset: &Offset| {
            bytes.checked_add(self.signed_constant(offset.index)?.checked_mul(offset.stride)?)
        };
        Some((base, offsets.iter().try_fold(0, add)?))
    }

    /// The starts of pointers that are used for more than loads, stores and further offsets.
    pub fn escaped_roots(&self) -> FxHashSet<Value> {
        let mut escaped = FxHashSet::default();
        self.function.body.walk_blocks(&mut |block| {
            let used = block.insts.iter().flat_map(|inst| {
                &inst.args
                    [usize::from(matches!(inst.op, Op::Load | Op::Store | Op::Offset { .. }))..]
            });
            escaped.extend(used.chain(&block.end.args).map(|&value| self.offsets(value).0));
        });
        escaped
    }
}

/// One step from a pointer to another.
#[derive(Clone, Copy, Debug)]
pub struct Offset {
    pub result: Value,
    pub index: Value,
    pub stride: i64,
}
