//! Appends instructions to a stack of open blocks.

use super::{
    Binary, Block, Cast, Combine, Compare, Copier, Edge, FloatMode, Function, Inst, Jump, Label,
    Names, Op, Scalar, Schedule, Type, Unary, Value, Var,
};
use crate::decision::Decision;
use crate::source::Span;

/// Builds the code of one function.
///
/// To make a region, [`open`](Self::open) and [`close`](Self::close) each of its blocks, and then
/// pass them to [`region`](Self::region).
#[derive(Debug)]
pub struct Builder {
    pub names: Names,
    /// The span that new instructions get.
    pub span: Span,
    /// The float mode that new instructions get.
    pub float: FloatMode,
    open: Vec<Vec<Inst>>,
}

/// A loop whose body is being built.
#[derive(Clone, Copy, Debug)]
pub struct BitLoop {
    pub bit: Value,
    label: Label,
    bits: Value,
    waiting: Value,
}

impl Builder {
    /// A builder with no open block.
    pub fn new(names: Names, span: Span) -> Builder {
        Builder { names, span, float: FloatMode::Strict, open: Vec::new() }
    }

    /// Wraps up `body`, which returns by leaving `label`.
    pub fn finish(
        self,
        name: String,
        span: Span,
        label: Label,
        results: Vec<Type>,
        body: Block,
    ) -> Function {
        Function {
            name,
            span,
            label,
            results,
            is_cold: false,
            shares_memory: false,
            coherent: Vec::new(),
            body,
            names: self.names,
        }
    }

    pub fn ty(&self, value: Value) -> Type {
        self.names.values[value]
    }

    pub fn open(&mut self) {
        self.open.push(Vec::new());
    }

    /// The instructions of the innermost open block so far.
    pub fn appended(&self) -> &[Inst] {
        self.open.last().expect("a block is open")
    }

    pub fn decide(&mut self, span: Span, decision: Decision) {
        self.names.decisions.push((span, decision));
    }

    /// Ends the innermost open block, and gives its instructions.
    pub fn take(&mut self) -> Vec<Inst> {
        self.open.pop().expect("a block is open")
    }

    /// Ends the innermost open block with a jump.
    pub fn close(&mut self, params: Vec<Value>, to: Option<Edge>, args: Vec<Value>) -> Block {
        Block { params, insts: self.take(), end: Jump { to, args, span: self.span } }
    }

    pub fn push(&mut self, inst: Inst) {
        self.open.last_mut().expect("a block is open").push(inst);
    }

    /// As [`Self::push`], and gives the instruction's results.
    pub fn append(&mut self, inst: Inst) -> Vec<Value> {
        let results = inst.results.clone();
        self.push(inst);
        results
    }

    /// Appends any instruction, and gives its results.
    pub fn region(
        &mut self,
        op: Op,
        args: Vec<Value>,
        blocks: Vec<Block>,
        results: &[Type],
    ) -> Vec<Value> {
        let results: Vec<Value> = results.iter().map(|&ty| self.names.value(ty)).collect();
        let (span, float) = (self.span, self.float);
        self.push(Inst { op, args, results: results.clone(), blocks, span, float });
        results
    }

    /// Appends an instruction with one result.
    pub fn value(&mut self, op: Op, args: &[Value], ty: impl Into<Type>) -> Value {
        self.region(op, args.to_vec(), Vec::new(), &[ty.into()])[0]
    }

    /// Appends an instruction with no result.
    pub fn effect(&mut self, op: Op, args: &[Value]) {
        self.region(op, args.to_vec(), Vec::new(), &[]);
    }

    /// Defines `result`, which some removed instruction used to define, as `value`.
    pub fn redefine(&mut self, result: Value, value: Value) {
        let (span, float) = (self.span, self.float);
        self.push(Inst {
            op: Op::Copy,
            args: vec![value],
            results: vec![result],
            blocks: Vec::new(),
            span,
            float,
        });
    }

    pub fn redefine_all(&mut self, results: &[Value], values: &[Value]) {
        results.iter().zip(values).for_each(|(&result, &value)| self.redefine(result, value));
    }

    pub fn types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.ty(value)).collect()
    }

    /// New values of the same types as `values`.
    pub fn fresh(&mut self, values: &[Value]) -> Vec<Value> {
        values.iter().map(|&value| self.names.value(self.ty(value))).collect()
    }

    /// A constant. Bits that the type has no room for are dropped.
    pub fn constant(&mut self, ty: impl Into<Type>, bits: u64) -> Value {
        let ty = ty.into();
        self.value(Op::Const(bits & ty.scalar.ones()), &[], ty)
    }

    pub fn unary(&mut self, op: Unary, x: Value) -> Value {
        self.value(Op::Unary(op), &[x], self.ty(x))
    }

    pub fn binary(&mut self, op: Binary, x: Value, y: Value) -> Value {
        self.value(Op::Binary(op), &[x, y], self.ty(x))
    }

    /// A binary operation whose second argument is a constant.
    pub fn binary_const(&mut self, op: Binary, x: Value, bits: u64) -> Value {
        let y = self.constant(self.ty(x), bits);
        self.binary(op, x, y)
    }

    pub fn compare(&mut self, op: Compare, x: Value, y: Value) -> Value {
        self.value(Op::Compare(op), &[x, y], self.ty(x).with(Scalar::Bool))
    }

    /// A comparison whose second argument is a constant.
    pub fn compare_const(&mut self, op: Compare, x: Value, bits: u64) -> Value {
        let y = self.constant(self.ty(x), bits);
        self.compare(op, x, y)
    }

    pub fn cast(&mut self, op: Cast, x: Value, to: Scalar) -> Value {
        self.value(Op::Cast(op), &[x], self.ty(x).with(to))
    }

    /// Brings an integer to any size, by `extend` if it has to grow.
    pub fn resize(&mut self, extend: Cast, x: Value, to: Scalar) -> Value {
        match to.bits().cmp(&self.ty(x).scalar.bits()) {
            std::cmp::Ordering::Less => self.cast(Cast::Truncate, x, to),
            std::cmp::Ordering::Equal => x,
            std::cmp::Ordering::Greater => self.cast(extend, x, to),
        }
    }

    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.value(Op::Select, &[condition, if_true, if_false], self.ty(if_true))
    }

    /// What a running value becomes with a new one.
    pub fn combine(&mut self, combine: Combine, running: Value, new: Value) -> Value {
        match combine {
            Combine::Op(op) => self.binary(op, running, new),
            Combine::Ignore => running,
            Combine::Keep(keep) => {
                let op = if keep.is_strict() { Compare::FLt } else { Compare::FLe };
                let (x, y) = if keep.seeks_least() { (new, running) } else { (running, new) };
                let is_better = self.compare(op, x, y);
                self.select(is_better, new, running)
            }
        }
    }

    pub fn offset(&mut self, pointer: Value, index: Value, stride: i64) -> Value {
        let lanes = self.ty(pointer).lanes.or(self.ty(index).lanes);
        self.value(Op::Offset { stride }, &[pointer, index], Type { scalar: Scalar::Ptr, lanes })
    }

    pub fn splat(&mut self, x: Value, lanes: u16) -> Value {
        self.value(Op::Splat, &[x], self.ty(x).scalar.vector(lanes))
    }

    pub fn reduce(&mut self, op: Binary, vector: Value) -> Value {
        self.value(Op::Reduce(op), &[vector], self.ty(vector).scalar)
    }

    pub fn mask_bits(&mut self, mask: Value) -> Value {
        self.value(Op::MaskBits, &[mask], Scalar::I64)
    }

    /// The number of the lowest lane of a mask, or of some lane if it is empty.
    pub fn first_lane(&mut self, mask: Value) -> Value {
        let bits = self.mask_bits(mask);
        let lane = self.unary(Unary::TrailingZeros, bits);
        let lane =
            self.binary_const(Binary::And, lane, u64::from(self.ty(mask).lanes.unwrap_or(1)) - 1);
        self.cast(Cast::Truncate, lane, Scalar::I32)
    }

    pub fn shuffle(&mut self, vectors: &[Value], picks: impl IntoIterator<Item = u16>) -> Value {
        let picks: Vec<u16> = picks.into_iter().collect();
        let ty = self.ty(vectors[0]).scalar.vector(picks.len() as u16);
        let pattern = self.names.pattern(picks);
        self.value(Op::Shuffle(pattern), vectors, ty)
    }

    /// A pointer that is a constant number of bytes further.
    pub fn offset_const(&mut self, pointer: Value, bytes: i64, usize: Scalar) -> Value {
        let bytes = self.constant(usize, bytes.cast_unsigned());
        self.offset(pointer, bytes, 1)
    }

    /// The address of one lane of an [`Op::Gather`] or an [`Op::Scatter`].
    pub fn indexed(&mut self, base: Value, index: Value, scale: u8, usize: Scalar) -> Value {
        let (start, index) = match self.ty(index).scalar {
            Scalar::Ptr => (index, self.cast(Cast::Address, base, usize)),
            _ => (base, self.resize(Cast::SignExtend, index, usize)),
        };
        self.offset(start, index, scale.into())
    }

    /// Ends the innermost open block as a scope with no results.
    pub fn close_scope(&mut self, label: Label, end: Option<Edge>) {
        let block = self.close(Vec::new(), end, Vec::new());
        self.region(Op::Scope(label), Vec::new(), vec![block], &[]);
    }

    /// A new variable, which holds an arbitrary value until it is set.
    pub fn var(&mut self, ty: impl Into<Type>) -> Var {
        self.names.vars.push(ty.into())
    }

    pub fn get(&mut self, var: Var) -> Value {
        self.value(Op::Get(var), &[], self.names.vars[var])
    }

    pub fn set(&mut self, var: Var, value: Value) {
        self.effect(Op::Set(var), &[value]);
    }

    /// An `if` whose arms run to their ends. `arm` builds each, and gives its results.
    pub fn branch(
        &mut self,
        condition: Value,
        mut arm: impl FnMut(&mut Builder, bool) -> Vec<Value>,
    ) -> Vec<Value> {
        let label = self.names.label();
        let blocks = [true, false].map(|truth| {
            self.open();
            let results = arm(self, truth);
            self.close(Vec::new(), Some(Edge::Leave(label)), results)
        });
        let types = self.types(&blocks[0].end.args);
        self.region(Op::If(label), vec![condition], blocks.into(), &types)
    }

    /// An `if` with no results, and nothing in its second arm.
    pub fn when(&mut self, condition: Value, mut then: impl FnMut(&mut Builder)) {
        self.branch(condition, |b, holds| {
            if holds {
                then(b);
            }
            Vec::new()
        });
    }

    /// A loop over the numbers of the bits that are set in an `i64`, from the lowest up.
    pub fn for_each_bit(&mut self, bits: Value, body: impl FnOnce(&mut Builder, Value)) {
        let open = self.open_bit_loop(bits);
        body(self, open.bit);
        self.close_bit_loop(open);
    }

    /// [`Self::for_each_bit`] in two halves, for a body that needs more than the builder.
    pub fn open_bit_loop(&mut self, bits: Value) -> BitLoop {
        let (label, waiting) = (self.names.label(), self.names.value(Scalar::I64.into()));
        self.open();
        let any = self.compare_const(Compare::Ne, waiting, 0);
        self.jump_unless(any, Edge::Leave(label), Vec::new());
        BitLoop { bit: self.unary(Unary::TrailingZeros, waiting), label, bits, waiting }
    }

    pub fn close_bit_loop(&mut self, BitLoop { label, bits, waiting, .. }: BitLoop) {
        let below = self.binary_const(Binary::Sub, waiting, 1);
        let rest = self.binary(Binary::And, waiting, below);
        let body = self.close(vec![waiting], Some(Edge::Repeat(label)), vec![rest]);
        self.region(Op::Loop(label), vec![bits], vec![body], &[]);
    }

    /// An `if` with one result, whose arms run to their ends.
    pub fn choose(
        &mut self,
        condition: Value,
        if_true: impl FnOnce(&mut Builder) -> Value,
        if_false: impl FnOnce(&mut Builder) -> Value,
    ) -> Value {
        let (mut if_true, mut if_false) = (Some(if_true), Some(if_false));
        self.branch(condition, |b, truth| {
            let result = if truth {
                if_true.take().map(|arm| arm(b))
            } else {
                if_false.take().map(|arm| arm(b))
            };
            result.into_iter().collect()
        })[0]
    }

    /// A one-dimensional `for`. `body` gets the counter and the carried values, and gives the next ones.
    pub fn count_to(
        &mut self,
        schedule: Schedule,
        count: Value,
        starts: &[Value],
        body: impl FnOnce(&mut Builder, Value, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let (label, args) = (self.names.label(), [&[count], starts].concat());
        let params = self.fresh(&args);
        self.open();
        let nexts = body(self, params[0], &params[1..]);
        let block = self.close(params, Some(Edge::Repeat(label)), nexts);
        self.region(Op::For { label, dims: 1, schedule }, args, vec![block], &self.types(starts))
    }

    /// Runs `block` with `args` for its parameters. Gives what it passes along `end`, whose label
    /// no other region may have.
    pub fn enter(
        &mut self,
        mut block: Block,
        args: &[Value],
        end: Edge,
        results: &[Type],
    ) -> Vec<Value> {
        self.redefine_all(&std::mem::take(&mut block.params), args);
        if let Edge::Repeat(label) = end {
            block.redirect(end, Edge::Leave(label));
        }
        self.region(Op::Scope(end.label()), Vec::new(), vec![block], results)
    }

    /// Runs a copy of `body`, which is that of the `for` with this label, for one iteration.
    pub fn iterate(
        &mut self,
        label: Label,
        body: &Block,
        args: &[Value],
        results: &[Type],
    ) -> Vec<Value> {
        let mut copier = Copier::within(&mut self.names);
        let label = copier.rename(label);
        let body = copier.block(body);
        self.enter(body, args, Edge::Repeat(label), results)
    }

    /// Takes the edge `to` unless `condition` holds.
    pub fn jump_unless(&mut self, condition: Value, to: Edge, args: Vec<Value>) {
        let label = self.names.label();
        let blocks = [(Edge::Leave(label), Vec::new()), (to, args)].map(|(to, args)| {
            self.open();
            self.close(Vec::new(), Some(to), args)
        });
        self.region(Op::If(label), vec![condition], blocks.into(), &[]);
    }
}
