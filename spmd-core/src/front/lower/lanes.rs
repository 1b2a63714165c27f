//! The parts of lane-aware code that the library cannot write for itself.

use super::place::Place;
use super::{Flow, Lowerer};
use crate::front::ast::{Expr, Label, Pattern};
use crate::front::primitive::Primitive;
use crate::front::types::{Head, Ty};
use crate::ir::{Across, Binary, Cast, Combine, Compare, Demand, Edge, Mode, Op, Scalar, Value};

impl<'a> Lowerer<'_, 'a> {
    /// `None` if no intrinsic of lane-aware code has this name.
    pub(super) fn lane_intrinsic(
        &mut self,
        name: &str,
        callee: &Ty,
        args: &[Value],
    ) -> Flow<Option<Vec<Value>>> {
        let usize = self.usize();
        let value = match (name, args) {
            ("lane_index", _) => self.b.value(Op::LaneIndex, &[], usize),
            ("lane_count", _) => self.b.value(Op::LaneCount, &[], usize),
            ("lane_mask", _) => self.b.value(Op::Across(Across::Mask), &[], Scalar::I64),
            ("across_first", &[x]) => self.first_active(x),
            ("across_pick", &[x, _]) => self.b.value(Op::Across(Across::Pick), args, self.b.ty(x)),
            ("across_reduce", &[name, x]) => {
                let op = Across::Reduce(self.named(name, Binary::from_name)?);
                self.b.value(Op::Across(op), &[x], self.b.ty(x))
            }
            ("across_scan", &[name, start, x]) => {
                let op = Op::Across(Across::Scan(self.named(name, Combine::from_name)?));
                let args = vec![start, x, self.constant(Scalar::Bool, 0)];
                return Ok(Some(self.b.region(op, args, Vec::new(), &[self.b.ty(x); 2])));
            }
            ("require_uniform", &[name, ref values @ ..]) => {
                self.require_uniform(self.named(name, Demand::from_name)?, values);
                return Ok(Some(Vec::new()));
            }
            ("unmasked", _) => return self.unmasked(&callee.args[1], args).map(Some),
            _ => return Ok(None),
        };
        Ok(Some(vec![value]))
    }

    pub(super) fn require_uniform(&mut self, demand: Demand, values: &[Value]) {
        values.iter().for_each(|&value| self.b.effect(Op::RequireUniform(demand), &[value]));
    }

    fn first_active(&mut self, x: Value) -> Value {
        let always = self.constant(Scalar::Bool, 1);
        self.b.value(Op::Across(Across::First), &[x, always], self.b.ty(x))
    }

    /// `for pattern in foreach_unique(x)`. Each lane runs the body once, so for the lanes that take
    /// them, `break` and `continue` both end the loop.
    pub(super) fn unique_loop(
        &mut self,
        label: Label,
        x: Value,
        pattern: &'a Pattern,
        body: &'a Expr,
    ) -> Flow<Vec<Value>> {
        let (exit, done, span) = (self.unit_join()?, self.unit_join()?, self.b.span);
        self.repeat_until(label, &exit, |this| {
            let first = this.first_active(x);
            let [own, wanted] = [x, first].map(|value| this.bits_of(value));
            let is_chosen = this.b.compare(Compare::Eq, own, wanted);
            this.b.jump_unless(is_chosen, Edge::Repeat(exit.label), Vec::new());
            let mut block = this.branch(&done, |this| {
                this.statement(|this| {
                    this.bind_value(pattern, vec![first])?;
                    this.value(body)
                })
            });
            block.redirect(Edge::Repeat(exit.label), Edge::Leave(exit.label));
            this.b.span = span;
            this.b.region(Op::Within(done.label, Mode::Once), Vec::new(), vec![block], &[]);
            Err(this.leave(&exit, Vec::new()))
        })
    }

    fn bits_of(&mut self, x: Value) -> Value {
        let scalar = self.b.ty(x).scalar;
        if scalar.is_float() { self.b.cast(Cast::Bits, x, Scalar::int(scalar.bits())) } else { x }
    }

    /// Calls `work`, whose value is `values`, with all lanes on.
    fn unmasked(&mut self, work: &Ty, values: &[Value]) -> Flow<Vec<Value>> {
        let work = Place::of_value(&*self.layout(work)?, values.to_vec());
        let join = self.join(self.layout(&self.call_types(work.ty.peeled())?.1)?);
        let captures = self.captured_values(&work)?;
        let block = self.branch(&join, |this| {
            this.statement(|this| {
                let work = match captures {
                    Some(captures) => this.revealed_closure(&work.ty, captures)?,
                    None => {
                        this.require_uniform(Demand::Capture, values);
                        work
                    }
                };
                let values = this.call_place(work, Vec::new())?;
                Err(this.leave(&join, values))
            })
        });
        self.close(&join, |label| Op::Within(label, Mode::Unmasked), &[], vec![block])
    }

    /// What each capture holds. `None` for anything but a closure.
    fn captured_values(&mut self, work: &Place) -> Flow<Option<Vec<Vec<Value>>>> {
        let Head::Closure(..) = work.ty.head else { return Ok(None) };
        let count = self.layout(&work.ty)?.fields(0).len();
        let read = |position| self.field(work, 0, position).and_then(|field| self.read(&field));
        (0..count).map(read).collect::<Flow<_>>().map(Some)
    }

    /// A closure for the lanes that were off, too. Any bits are a valid number, so those may vary.
    fn revealed_closure(&mut self, closure: &Ty, mut values: Vec<Vec<Value>>) -> Flow<Place> {
        let environment = self.session.environment(closure, self.b.span)?;
        for (held, values) in environment.into_iter().zip(&mut values) {
            match (held.place_type.primitive(), held.is_address) {
                (None | Some(Primitive::Char), _) => self.require_uniform(Demand::Capture, values),
                (_, false) => values[0] = self.b.value(Op::Reveal, values, self.b.ty(values[0])),
                // The variable stays in memory, of which nothing is assumed.
                (_, true) => {}
            }
        }
        let layout = self.layout(closure)?;
        Ok(Place::of_value(&layout, self.assemble(&layout, 0, values)))
    }
}
