//! Blocks and regions, and the values that leave them.

use std::cell::Cell;
use std::rc::Rc;

use super::{Flow, Lowerer, Stop};
use crate::front::layout::Layout;
use crate::front::types::Ty;
use crate::ir::{Block, Edge, Jump, Label, Op, Scalar, Schedule, Type, Value, Variability};

/// The end of a region, where a value arrives by one path or another.
#[derive(Clone)]
pub struct Join {
    pub label: Label,
    pub layout: Rc<Layout>,
    /// Where a value that stays in memory is put.
    pub destination: Option<Value>,
    is_reached: Rc<Cell<bool>>,
}

impl Join {
    pub fn new(label: Label, layout: Rc<Layout>, destination: Option<Value>) -> Join {
        Join { label, layout, destination, is_reached: Rc::default() }
    }

    pub fn types(&self) -> Vec<Type> {
        self.layout.scalars.iter().flatten().map(|&scalar| scalar.into()).collect()
    }
}

/// What lowering a block gives: only a stop can end it.
pub type Ended = Flow<std::convert::Infallible>;

impl Lowerer<'_, '_> {
    pub(super) fn jump(&self, to: Option<Edge>, args: Vec<Value>) -> Stop {
        Stop::Jump(Jump { to, args, span: self.b.span })
    }

    /// An error ends only its own block, so that those in other blocks are found too.
    pub(super) fn block(
        &mut self,
        params: Vec<Value>,
        body: impl FnOnce(&mut Self) -> Ended,
    ) -> Block {
        let span = self.b.span;
        self.b.open();
        let Err(stop) = body(self);
        let end = match stop {
            Stop::Jump(jump) => jump,
            Stop::Error(errors) => {
                let errors = if self.frame.call_site.is_some() { errors.at(span) } else { errors };
                self.output.errors.get_or_insert_default().add(errors);
                Jump { to: None, args: Vec::new(), span }
            }
        };
        self.b.span = span;
        Block { params, insts: self.b.take(), end }
    }

    /// Lowers something whose temporaries are its own: a statement, or the body of a loop.
    pub(super) fn statement<T>(&mut self, body: impl FnOnce(&mut Self) -> Flow<T>) -> Flow<T> {
        let outer = std::mem::take(&mut self.temporaries);
        self.b.open();
        let outcome = body(self);
        let insts = self.b.take();
        for inst in std::mem::replace(&mut self.temporaries, outer).into_iter().chain(insts) {
            self.b.push(inst);
        }
        outcome
    }

    /// Memory that lives to the end of the current block.
    pub(super) fn allocate(&mut self, layout: &Layout, declared: Variability) -> Value {
        self.b.value(
            Op::Local { size: layout.size, align: layout.align as u32, declared },
            &[],
            Scalar::Ptr,
        )
    }

    /// Memory that lives to the end of the block that holds the current statement. That is as long
    /// as Rust can extend a temporary's life.
    pub(super) fn temporary(&mut self, layout: &Layout) -> Value {
        self.b.open();
        let address = self.allocate(layout, Variability::Inferred);
        self.temporaries.extend(self.b.take());
        address
    }

    pub(super) fn join(&mut self, layout: Rc<Layout>) -> Join {
        let destination = layout.scalars.is_none().then(|| self.temporary(&layout));
        Join::new(self.b.names.label(), layout, destination)
    }

    pub(super) fn unit_join(&mut self) -> Flow<Join> {
        Ok(self.join(self.layout(&Ty::unit())?))
    }

    pub(super) fn leave(&mut self, join: &Join, mut values: Vec<Value>) -> Stop {
        join.is_reached.set(true);
        if let Some(destination) = join.destination {
            self.store(&join.layout, destination, &std::mem::take(&mut values));
        }
        self.jump(Some(Edge::Leave(join.label)), values)
    }

    /// A block that gives its value to `join`.
    pub(super) fn branch(
        &mut self,
        join: &Join,
        body: impl FnOnce(&mut Self) -> Flow<Vec<Value>>,
    ) -> Block {
        self.block(Vec::new(), |this| {
            let values = body(this)?;
            Err(this.leave(join, values))
        })
    }

    /// Appends the region that `join` ends, and gives its value.
    pub(super) fn close(
        &mut self,
        join: &Join,
        op: fn(Label) -> Op,
        args: &[Value],
        blocks: Vec<Block>,
    ) -> Flow<Vec<Value>> {
        let results = self.b.region(op(join.label), args.to_vec(), blocks, &join.types());
        if !join.is_reached.get() && self.output.errors.is_none() {
            return Err(self.jump(None, Vec::new()));
        }
        Ok(join.destination.map_or(results, |destination| vec![destination]))
    }

    /// Lowers a body that can give its value early. If it never does, no region is needed.
    pub(super) fn scope(
        &mut self,
        join: &Join,
        body: impl FnOnce(&mut Self) -> Flow<Vec<Value>>,
    ) -> Flow<Vec<Value>> {
        let span = self.b.span;
        self.b.open();
        let outcome = body(self);
        let insts = self.b.take();
        let replay = |this: &mut Self| {
            insts.into_iter().for_each(|inst| this.b.push(inst));
            outcome
        };
        if !join.is_reached.get() {
            return replay(self);
        }
        self.b.span = span;
        let block = self.branch(join, replay);
        self.close(join, Op::Scope, &[], vec![block])
    }

    /// Two branches. Only one is lowered if the condition is a constant.
    pub(super) fn fork(
        &mut self,
        condition: Value,
        layout: Rc<Layout>,
        then: impl FnOnce(&mut Self) -> Flow<Vec<Value>>,
        otherwise: impl FnOnce(&mut Self) -> Flow<Vec<Value>>,
    ) -> Flow<Vec<Value>> {
        match self.known(condition) {
            Some(0) => otherwise(self),
            Some(_) => then(self),
            None => {
                let join = self.join(layout);
                let blocks = vec![self.branch(&join, then), self.branch(&join, otherwise)];
                self.close(&join, Op::If, &[condition], blocks)
            }
        }
    }

    /// `first && second`, where `second` is safe to work out only if `first` holds.
    pub(super) fn and_then(
        &mut self,
        first: Value,
        second: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        let truth = self.layout(&crate::front::primitive::Primitive::Bool.into())?;
        let no = |this: &mut Self| Ok(vec![this.constant(Scalar::Bool, 0)]);
        Ok(self.fork(first, truth, |this| Ok(vec![second(this)?]), no)?[0])
    }

    /// Leaves a region that has no value, unless `condition` holds.
    pub(super) fn leave_unless(&mut self, condition: Value, join: &Join) {
        if self.known(condition) != Some(1) {
            join.is_reached.set(true);
            self.b.jump_unless(condition, Edge::Leave(join.label), Vec::new());
        }
    }

    /// Runs straight-line code if `condition` holds.
    pub(super) fn when(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        let label = self.b.names.label();
        self.b.open();
        body(self);
        let then = self.b.close(Vec::new(), Some(Edge::Leave(label)), Vec::new());
        self.b.open();
        let otherwise = self.b.close(Vec::new(), Some(Edge::Leave(label)), Vec::new());
        self.b.region(Op::If(label), vec![condition], vec![then, otherwise], &[]);
    }

    /// Runs straight-line code for each index of an array.
    pub(super) fn for_each_index(&mut self, length: u64, body: impl FnOnce(&mut Self, Value)) {
        let usize = self.usize();
        let (count, label, index) =
            (self.constant(usize, length), self.b.names.label(), self.b.names.value(usize.into()));
        self.b.open();
        body(self, index);
        let block = self.b.close(vec![index], Some(Edge::Repeat(label)), Vec::new());
        self.b.region(
            Op::For { label, dims: 1, schedule: Schedule::Serial },
            vec![count],
            vec![block],
            &[],
        );
    }
}
