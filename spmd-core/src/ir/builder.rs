//! Appends instructions to a stack of open blocks.

use super::{
    Binary, Block, Cast, Compare, Edge, FloatMode, Function, Inst, Jump, Label, Names, Op, Scalar,
    Type, Unary, Value, Var,
};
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
        Function { name, span, label, results, body, names: self.names }
    }

    pub fn ty(&self, value: Value) -> Type {
        self.names.values[value]
    }

    pub fn open(&mut self) {
        self.open.push(Vec::new());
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

    pub fn offset(&mut self, pointer: Value, index: Value, stride: i64) -> Value {
        let lanes = self.ty(pointer).lanes.or(self.ty(index).lanes);
        self.value(Op::Offset { stride }, &[pointer, index], Type { scalar: Scalar::Ptr, lanes })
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

    /// An `if` with one result, whose arms run to their ends.
    pub fn choose(
        &mut self,
        condition: Value,
        if_true: impl FnOnce(&mut Builder) -> Value,
        if_false: impl FnOnce(&mut Builder) -> Value,
    ) -> Value {
        let label = self.names.label();
        self.open();
        let first = if_true(self);
        let then = self.close(Vec::new(), Some(Edge::Leave(label)), vec![first]);
        self.open();
        let second = if_false(self);
        let otherwise = self.close(Vec::new(), Some(Edge::Leave(label)), vec![second]);
        self.region(Op::If(label), vec![condition], vec![then, otherwise], &[self.ty(first)])[0]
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
