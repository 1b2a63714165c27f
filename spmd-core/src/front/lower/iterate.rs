//! `for` loops.
//!
//! Wherever the number of items is known up front, the loop counts, and works item `k` out from `k`.

use super::place::Place;
use super::{Flow, Lowerer};
use crate::front::ast::{Expr, Label, Pattern};
use crate::front::library::schedule_of;
use crate::front::primitive::Primitive;
use crate::front::types::{Head, Ty};
use crate::ir::{Binary, Compare, Edge, Op, Scalar, Schedule, Value};

/// One dimension of a counted loop.
struct Axis {
    count: Value,
    items: Items,
}

enum Items {
    /// The numbers from this one up.
    From(Value),
    /// Those of a `Counted` iterator of this type, at this address.
    Counted(Ty, Value),
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn for_loop(
        &mut self,
        expr: &Expr,
        label: Label,
        pattern: &'a Pattern,
        domain: &'a Expr,
        body: &'a Expr,
    ) -> Flow<Vec<Value>> {
        let values = self.value(domain)?;
        self.at(domain.span);
        let mut source = Place::of_value(&*self.layout_at(domain.span)?, values);
        if self.session.library_type(&source.ty) == "ForeachUnique" {
            let values = self.read(&source)?;
            return self.unique_loop(label, self.single(&values)?, pattern, body);
        }
        let schedule =
            schedule_of(self.session.library_type(&source.ty)).unwrap_or(Schedule::Serial);
        if schedule != Schedule::Serial {
            source = self.field(&source, 0, 0)?;
        }
        let axes = if source.ty.head == Head::Tuple {
            self.grid(&source, schedule)?
        } else {
            let iterator = self.iterator(&source)?;
            match self.axis(&iterator)? {
                Some(axis) => vec![axis],
                None if schedule == Schedule::Serial => {
                    return self.uncounted_loop(expr, label, pattern, &iterator, body);
                }
                None => return Err(self.not_a_domain(schedule)),
            }
        };
        self.at(expr.span);
        self.counted_loop(label, schedule, &axes, pattern, body)
    }

    fn not_a_domain(&self, schedule: Schedule) -> super::Stop {
        let help = "use a range, a tuple of two or three `a..b` ranges, or slice iterators, and move the rest into the body";
        let name = if schedule == Schedule::Tasks { "launch" } else { "foreach" };
        self.refuse(format!("`{name}` has to know how many items there are before it starts"), help)
    }

    fn grid(&mut self, ranges: &Place, schedule: Schedule) -> Flow<Vec<Axis>> {
        if !matches!(ranges.ty.args.len(), 2 | 3) {
            return Err(self.invalid("expected two or three ranges"));
        }
        let axes = (0..ranges.ty.args.len()).map(|position| {
            let range = self.field(ranges, 0, position)?;
            if self.session.library_type(&range.ty) != "Range" {
                let help =
                    "write `a..b + 1` for `a..=b`, and `xs.iter().zip(ys)` to run over two slices";
                return Err(self.refuse(
                    "a tuple is a domain only if it holds `a..b` ranges".to_owned(),
                    help,
                ));
            }
            self.axis(&range)?.ok_or_else(|| self.not_a_domain(schedule))
        });
        axes.collect()
    }

    /// Calls a method of one of the library's traits.
    pub(super) fn call_library(
        &mut self,
        (of_trait, method): (&str, &str),
        subject: &Ty,
        arguments: Vec<Vec<Value>>,
    ) -> Flow<Place> {
        let callee = Ty::new(
            Head::Item(self.session.program.known_member(of_trait, method)),
            vec![subject.clone()],
        );
        let (values, (_, result)) = (self.call(&callee, arguments)?, self.call_types(&callee)?);
        Ok(Place::of_value(&*self.layout(&result)?, values))
    }

    fn iterator(&mut self, source: &Place) -> Flow<Place> {
        if self.session.library_type(&source.ty) == "Range" {
            return Ok(source.clone());
        }
        let values = self.read(source)?;
        self.call_library(("IntoIterator", "into_iter"), &source.ty, vec![values])
    }

    /// `None` for an iterator that cannot be counted.
    fn axis(&mut self, iterator: &Place) -> Flow<Option<Axis>> {
        let number =
            iterator.ty.args.first().and_then(Ty::primitive).filter(|number| number.is_int());
        if let ("Range", Some(number)) = (self.session.library_type(&iterator.ty), number) {
            let ends = self.read(iterator)?;
            return Ok(Some(Axis {
                count: self.distance(number, ends[0], ends[1]),
                items: Items::From(ends[0]),
            }));
        }
        if !self.session.implements(&iterator.ty, "Counted", self.b.span)? {
            return Ok(None);
        }
        let address = self.address(iterator)?;
        let count =
            self.call_library(("Counted", "__count"), &iterator.ty, vec![address.clone()])?;
        Ok(Some(Axis {
            count: self.read(&count)?[0],
            items: Items::Counted(iterator.ty.clone(), address[0]),
        }))
    }

    /// How many numbers `start..end` holds, to be read as unsigned.
    fn distance(&mut self, number: Primitive, start: Value, end: Value) -> Value {
        match (self.known(start), number.is_signed()) {
            (Some(0), false) => end,
            (Some(0), true) => self.b.binary(Binary::SMax, end, start),
            (_, is_signed) => {
                let is_forward =
                    self.b.compare(if is_signed { Compare::SLt } else { Compare::ULt }, start, end);
                let (difference, zero) =
                    (self.b.binary(Binary::Sub, end, start), self.b.constant(self.b.ty(end), 0));
                self.b.select(is_forward, difference, zero)
            }
        }
    }

    fn counted_loop(
        &mut self,
        label: Label,
        schedule: Schedule,
        axes: &[Axis],
        pattern: &'a Pattern,
        body: &'a Expr,
    ) -> Flow<Vec<Value>> {
        let (exit, repeat, span) = (self.unit_join()?, self.b.names.label(), self.b.span);
        self.frame.breaks.insert(label, exit.clone());
        self.frame.continues.insert(label, repeat);
        let counters: Vec<_> =
            axes.iter().map(|axis| self.b.names.value(self.b.ty(axis.count))).collect();
        self.scope(&exit, |this| {
            let block = this.block(counters.clone(), |this| {
                this.statement(|this| {
                    let items = axes
                        .iter()
                        .zip(counters)
                        .map(|(axis, counter)| this.item(axis, counter, schedule));
                    let item = items.collect::<Flow<Vec<_>>>()?.concat();
                    this.bind_value(pattern, item)?;
                    this.value(body)
                })?;
                this.b.span = span;
                Err(this.jump(Some(Edge::Repeat(repeat)), Vec::new()))
            });
            let op = Op::For { label: repeat, dims: axes.len() as u8, schedule };
            Ok(this.b.region(op, axes.iter().map(|axis| axis.count).collect(), vec![block], &[]))
        })
    }

    fn item(&mut self, axis: &Axis, counter: Value, schedule: Schedule) -> Flow<Vec<Value>> {
        match &axis.items {
            Items::From(start) if self.known(*start) == Some(0) => Ok(vec![counter]),
            Items::From(start) => Ok(vec![self.b.binary(Binary::Add, *start, counter)]),
            Items::Counted(ty, address) => {
                let item = self.call_library(
                    ("Counted", "__item"),
                    ty,
                    vec![vec![*address], vec![counter]],
                )?;
                if schedule == Schedule::Tasks { self.hand_over(&item) } else { self.read(&item) }
            }
        }
    }

    /// Reads the item of a task. rustc has shown that no other task writes what its references lead
    /// to, or reads it if this one may write. It shows nothing of the kind for raw pointers.
    fn hand_over(&mut self, item: &Place) -> Flow<Vec<Value>> {
        let mut values = self.read(item)?;
        if self.layout(&item.ty)?.scalars.is_some()
            && !self.session.leads_to_raw_pointer(&item.ty, self.b.span)?
        {
            for value in &mut values {
                if self.b.ty(*value).scalar == Scalar::Ptr {
                    *value = self.b.value(Op::Own, &[*value], Scalar::Ptr);
                }
            }
        }
        Ok(values)
    }

    fn uncounted_loop(
        &mut self,
        expr: &Expr,
        label: Label,
        pattern: &'a Pattern,
        iterator: &Place,
        body: &'a Expr,
    ) -> Flow<Vec<Value>> {
        let (address, exit) = (self.address(iterator)?, self.unit_join()?);
        self.at(expr.span);
        self.repeat_until(label, &exit, |this| {
            let next = this.call_library(("Iterator", "next"), &iterator.ty, vec![address])?;
            let is_some = this.is_variant(&next, 1)?;
            this.leave_unless(is_some, &exit);
            let item = this.field(&next, 1, 0).and_then(|item| this.read(&item))?;
            this.bind_value(pattern, item)?;
            this.value(body).map(drop)
        })
    }
}
