//! Calls.

use super::place::{Place, Storage, pointed_at};
use super::{Flow, Frame, Instance, Lowerer, Stop};
use crate::front::ast::{Expr, Item, Mutability, Segment};
use crate::front::error::Errors;
use crate::front::infer::Operator;
use crate::front::limits::{MAX_CHAIN, MAX_INSTANCES};
use crate::front::program::DefId;
use crate::front::types::{Head, Ty};
use crate::ir::{Demand, FloatMode, Op, Type, Value, Variability};
use crate::source::Span;

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn call_expr(
        &mut self,
        expr: &Expr,
        callee: &'a Expr,
        arguments: &'a [Expr],
    ) -> Flow<Vec<Value>> {
        if let Some(channel) = self.channel(callee) {
            return self.message(channel, arguments);
        }
        let place = self.place(callee, Mutability::Shared)?;
        let values = self.values(arguments)?;
        self.require_declared(&place.ty, arguments, &values)?;
        self.at(expr.span);
        self.call_place(place, values)
    }

    /// Calls the function or closure that is in a place, or that references there lead to.
    pub(super) fn call_place(
        &mut self,
        mut place: Place,
        mut values: Vec<Vec<Value>>,
    ) -> Flow<Vec<Value>> {
        while let Head::Reference(_) = place.ty.head {
            place = self.deref(&place)?;
        }
        if let Head::Closure(..) = place.ty.head {
            values.insert(0, self.address(&place)?);
        }
        self.call(&place.ty, values)
    }

    /// A panic inside a method is reported at its name, as `#[track_caller]` has it.
    pub(super) fn method_call(
        &mut self,
        expr: &Expr,
        method: &Segment,
        operands: &'a [Expr],
    ) -> Flow<Vec<Value>> {
        let callee = self.target(expr.span)?.ok_or_else(|| self.invalid("no such method"))?;
        let values = self.values(operands)?;
        self.require_declared(&callee, operands, &values)?;
        self.at(method.span);
        self.call(&callee, values)
    }

    /// Checks a helper's `Uniform` parameters at the call too, so that the error is at the argument.
    fn require_declared(
        &mut self,
        callee: &Ty,
        arguments: &[Expr],
        values: &[Vec<Value>],
    ) -> Flow<()> {
        let program = &self.session.program;
        let Head::Item(id) = callee.head else { return Ok(()) };
        let Some(function) = program.item(id).function() else { return Ok(()) };
        if program.is_library(id) || program.declaring_trait(id).is_some() {
            return Ok(());
        }
        for (at, (_, written)) in function.params.iter().enumerate() {
            if written.declared == Variability::Uniform
                && self.layout(&self.call_types(callee)?.0[at])?.scalars.is_some()
            {
                self.at(arguments[at].span);
                self.require_uniform(Demand::Declared, &values[at]);
            }
        }
        Ok(())
    }

    pub(super) fn call_types(&self, callee: &Ty) -> Flow<(Vec<Ty>, Ty)> {
        if let Head::Closure(..) = callee.head {
            return Ok((
                [&[callee.borrowed(Mutability::Mutable)], &callee.args[0].args[..]].concat(),
                callee.args[1].clone(),
            ));
        }
        let (params, result) =
            self.session.call_types(callee)?.ok_or_else(|| self.invalid("expected a function"))?;
        let normalise = |ty: &Ty| self.session.normalise(ty, self.b.span);
        Ok((params.iter().map(normalise).collect::<Result<_, _>>()?, normalise(&result)?))
    }

    /// Calls a function, a tuple variant or a closure, which takes its own address first.
    pub(super) fn call(&mut self, callee: &Ty, arguments: Vec<Vec<Value>>) -> Flow<Vec<Value>> {
        let (program, span) = (&self.session.program, self.b.span);
        let id = match callee.head {
            Head::Item(id) => id,
            Head::Variant(id, variant) => {
                return Ok(self.assemble(
                    &*self.layout(&Ty::new(Head::Adt(id), callee.args.clone()))?,
                    variant,
                    arguments,
                ));
            }
            Head::Closure(owner, _) if program.is_library(owner) => {
                let values = self.expand(callee, arguments);
                self.b.span = span;
                return values;
            }
            _ => return self.call_instance(callee, self.float, None, arguments),
        };
        if let Some(values) = self.built_in_method(id, callee, &arguments)? {
            return Ok(values);
        }
        let definition = self.session.definition(callee, span)?;
        let is_declared_to_track =
            program.item(id).function().is_some_and(|declared| declared.tracks_caller);
        let Head::Item(id) = definition.head else {
            return Err(self.invalid("expected a function"));
        };
        let Some(function) = program.item(id).function() else {
            return Err(self
                .session
                .require_supported(id)
                .map_or_else(Stop::Error, |()| self.invalid("expected a function")));
        };
        let values = match (program.is_library(id), &function.body) {
            (true, None) => self.intrinsic(program.library_name(id), &definition, &arguments),
            _ if function.is_cold => {
                self.call_instance(&definition, FloatMode::Strict, None, arguments)
            }
            (true, Some(_)) => self.expand(&definition, arguments),
            (false, _) => {
                self.require_plain_iterator(id)?;
                let caller =
                    (is_declared_to_track || function.tracks_caller).then(|| self.panic_span());
                self.call_instance(
                    &definition,
                    function.float.unwrap_or(self.float),
                    caller,
                    arguments,
                )
            }
        };
        self.b.span = span;
        values
    }

    /// The standard library does not say which methods of an iterator it calls for another.
    fn require_plain_iterator(&self, method: DefId) -> Flow<()> {
        let program = &self.session.program;
        let Some(parent) = program.defs[method].parent.filter(|_| self.frame.call_site.is_some())
        else {
            return Ok(());
        };
        let is_provided = |member: &&Item| !matches!(&*member.name, "Item" | "next" | "size_hint");
        match program.item(parent).members().iter().find(is_provided) {
            Some(Item { name, .. })
                if program.impls(program.known("Iterator")).contains(&parent) =>
            {
                Err(self.refuse(
                    format!(
                        "kernels cannot tell whether Rust calls this iterator's own `{name}` here"
                    ),
                    format!("remove `{name}` from its `impl Iterator`, or write a `for` loop"),
                ))
            }
            _ => Ok(()),
        }
    }

    /// The methods of traits that the compiler implements.
    fn built_in_method(
        &mut self,
        id: DefId,
        callee: &Ty,
        arguments: &[Vec<Value>],
    ) -> Flow<Option<Vec<Value>>> {
        let program = &self.session.program;
        let of_trait =
            program.declaring_trait(id).map_or("", |of_trait| program.library_name(of_trait));
        match (Operator::of_trait(of_trait), of_trait) {
            (Some(operator), _) => self.operator_method(operator, &callee.args, arguments),
            (_, "Clone") if matches!(callee.args[0].head, Head::Item(_) | Head::Variant(..)) => {
                Ok(Some(Vec::new()))
            }
            _ => Ok(None),
        }
    }

    /// Lowers the body of one of the library's functions or closures in place.
    fn expand(&mut self, callee: &Ty, arguments: Vec<Vec<Value>>) -> Flow<Vec<Value>> {
        let span = self.b.span;
        if self.depth > MAX_CHAIN {
            return Err(crate::front::resolve::too_large(span).into());
        }
        let frame = Frame::of(self.session, callee).map_err(|errors| errors.at(span))?;
        let frame = Frame { call_site: Some(span), ..frame };
        let outer = (std::mem::replace(&mut self.frame, frame), self.b.float, self.in_constant);
        (self.b.float, self.in_constant, self.depth) = (FloatMode::Strict, false, self.depth + 1);
        let values = self.callee_body(callee, arguments);
        (self.frame, self.b.float, self.in_constant) = outer;
        self.depth -= 1;
        values.map_err(
            |stop| if let Stop::Error(errors) = stop { errors.at(span).into() } else { stop },
        )
    }

    /// The value of the frame's function, or of one of its closures, for these arguments.
    pub(super) fn callee_body(
        &mut self,
        callee: &Ty,
        mut arguments: Vec<Vec<Value>>,
    ) -> Flow<Vec<Value>> {
        let Head::Closure(_, span) = callee.head else { return self.inline_body(arguments) };
        let closure = self.frame.typed.closures[&span].closure;
        self.open_environment(callee, arguments.remove(0)[0])?;
        self.body(&closure.params, arguments, &closure.result, &callee.args[1], &closure.body)
    }

    /// The value of the frame's function, for these arguments.
    pub(super) fn inline_body(&mut self, arguments: Vec<Vec<Value>>) -> Flow<Vec<Value>> {
        let function = self.session.program.item(self.frame.owner).function();
        let Some((function, Some(body))) = function.map(|function| (function, &function.body))
        else {
            return Err(self.invalid("expected a function"));
        };
        self.body(
            &function.params,
            arguments,
            &function.result,
            &self.frame.typed.result.clone(),
            body,
        )
    }

    fn call_instance(
        &mut self,
        callee: &Ty,
        float: FloatMode,
        caller: Option<Span>,
        arguments: Vec<Vec<Value>>,
    ) -> Flow<Vec<Value>> {
        let result = self.layout(&self.call_types(callee)?.1)?;
        let instance = Instance { callee: callee.clone(), float, caller };
        let id = match self.output.instances.get(&instance) {
            Some(&id) => id,
            None if self.output.functions.len() > MAX_INSTANCES => {
                let message = "this kernel needs too many instances of generic functions";
                return Err(Errors::refusal(
                    Span::KERNEL,
                    message,
                    "split it into several kernels",
                )
                .into());
            }
            None => {
                let id = self.output.functions.push(None);
                self.output.instances.insert(instance.clone(), id);
                self.output.queue.push((instance, id));
                id
            }
        };
        let destination = result.scalars.is_none().then(|| self.temporary(&result));
        let types: Vec<Type> =
            result.scalars.iter().flatten().map(|&scalar| scalar.into()).collect();
        let results = self.b.region(
            if self.session.is_cold(callee) { Op::ColdCall(id) } else { Op::Call(id) },
            arguments.concat().into_iter().chain(destination).collect(),
            Vec::new(),
            &types,
        );
        if result.ty.head == Head::Never {
            return Err(self.jump(None, Vec::new()));
        }
        Ok(destination.map_or(results, |destination| vec![destination]))
    }

    /// Gives a closure's body the places that it captured.
    fn open_environment(&mut self, closure: &Ty, address: Value) -> Flow<()> {
        let environment = Place { ty: closure.clone(), storage: Storage::Memory(address) };
        for (position, held) in
            self.session.environment(closure, self.b.span)?.into_iter().enumerate()
        {
            let mut place = self.field(&environment, 0, position)?;
            if held.is_address {
                place = pointed_at(held.place_type, &self.read(&place)?);
            }
            self.frame.captured.push((held.place, place));
        }
        Ok(())
    }
}
