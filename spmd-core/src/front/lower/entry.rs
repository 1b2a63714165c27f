//! The entry function of a kernel or a constant.

use std::rc::Rc;

use oxc_index::IndexVec;

use super::function::Interface;
use super::place::Place;
use super::region::Ended;
use super::{Flow, Frame, Lowerer, Message, Output};
use crate::front::ast::{Expr, Name};
use crate::front::boundary::{Crossing, Direction, Passing};
use crate::front::error::{Errors, Result};
use crate::front::infer::Typed;
use crate::front::layout::Layout;
use crate::front::program::DefId;
use crate::front::session::Session;
use crate::front::signature::all;
use crate::front::types::{Head, Ty};
use crate::ir::{Borrow, Edge, FloatMode, Module, Scalar, Site, SliceParam, Value};
use crate::source::Span;

/// One instance of a kernel, and what its wrapper has to know.
pub struct Kernel {
    /// Its parameters are the pieces of `params`, and then an address for each part of the result
    /// that passes as [`Passing::Memory`]. Its results are the other pieces of `result`.
    pub module: Module,
    pub params: Vec<Crossing>,
    pub result: Crossing,
    pub messages: IndexVec<Site, Message>,
    pub strings: Vec<Name>,
}

pub fn lower_kernel(session: &Session<'_>, id: DefId, args: &[Ty]) -> Result<Kernel> {
    let item = session.program.item(id);
    let function = item.function().ok_or_else(Errors::default)?;
    let typed = session.check_item(id, args)?;
    let (params, result) =
        session.call_types(&Ty::new(Head::Item(id), args.to_vec()))?.ok_or_else(Errors::default)?;
    let inputs = params
        .iter()
        .zip(&function.params)
        .map(|(ty, (_, written))| (ty, Direction::In, written.span));
    let sides = all(inputs.chain([(&result, Direction::Out, function.result.span)]).map(
        |(ty, direction, span)| {
            let ty = session.normalise(ty, span)?;
            session.share(&ty, span).map(|()| (ty, direction, span))
        },
    ))?;
    let mut crossings = all(sides.iter().map(|(ty, direction, span)| {
        Ok((session.crossing(ty, *direction, *span)?, session.layout(ty, *span)?))
    }))?;
    let result = crossings.pop().ok_or_else(Errors::default)?;

    let (mut output, mut borrows, mut slices) = (Output::new(), Vec::new(), Vec::new());
    let lowerer = Lowerer::new(
        session,
        &mut output,
        Frame::new(id, typed, args),
        function.float.unwrap_or_default(),
        Span::KERNEL,
    );
    let entry = lowerer.function(item.written_name().to_owned(), |this, interface| {
        let mut boundary = Boundary { interface, borrows: &mut borrows, slices: &mut slices };
        this.kernel_body(&mut boundary, &crossings, &result)
    });
    Ok(Kernel {
        module: Module { borrows, slices, ..output.finish(session, entry)? },
        params: crossings.into_iter().map(|(crossing, _)| crossing).collect(),
        result: result.0,
        messages: output.messages,
        strings: session.strings.borrow().clone(),
    })
}

/// A module whose entry stores the value of an expression through its one parameter.
pub fn lower_constant<'a>(
    session: &Session<'a>,
    owner: DefId,
    typed: Rc<Typed<'a>>,
    value: &'a Expr,
    args: &[Ty],
    adjusted: bool,
) -> Result<(Module, Rc<Layout>)> {
    let ty = if adjusted { &typed.result } else { &typed.types[&value.span] };
    let layout =
        session.layout(&session.normalise(&ty.substitute(args), value.span)?, value.span)?;
    let mut output = Output { is_constant: true, ..Output::new() };
    let mut lowerer = Lowerer::new(
        session,
        &mut output,
        Frame::new(owner, typed, args),
        FloatMode::Strict,
        value.span,
    );
    lowerer.in_constant = true;
    let entry = lowerer.function("constant".to_owned(), |this, interface| {
        let destination = this.param(interface, Scalar::Ptr);
        let values = if adjusted { this.value(value)? } else { this.unadjusted_value(value)? };
        this.store(&layout, destination, &values);
        Err(this.jump(Some(Edge::Leave(interface.label)), Vec::new()))
    });
    Ok((output.finish(session, entry)?, layout))
}

struct Boundary<'b> {
    interface: &'b mut Interface,
    borrows: &'b mut Vec<(Value, Borrow)>,
    slices: &'b mut Vec<SliceParam>,
}

impl Lowerer<'_, '_> {
    fn kernel_body(
        &mut self,
        boundary: &mut Boundary<'_>,
        params: &[(Crossing, Rc<Layout>)],
        (result, layout): &(Crossing, Rc<Layout>),
    ) -> Ended {
        self.returns_pointers = layout.has_pointers;
        let arguments =
            params.iter().map(|(param, layout)| self.receive(boundary, &param.passing, layout));
        let arguments = arguments.collect::<Flow<_>>()?;
        let mut destinations = Vec::new();
        self.plan_result(boundary, &result.passing, &mut destinations);
        let values = self.inline_body(arguments)?;
        self.at(Span::KERNEL);
        let mut results = Vec::new();
        self.send(
            &result.passing,
            &Place::of_value(layout, values),
            &mut destinations.into_iter(),
            &mut results,
        )?;
        Err(self.jump(Some(Edge::Leave(boundary.interface.label)), results))
    }

    fn piece(&mut self, boundary: &mut Boundary<'_>, scalar: Scalar, borrow: Borrow) -> Value {
        let value = self.param(boundary.interface, scalar);
        boundary.borrows.extend((scalar == Scalar::Ptr).then_some((value, borrow)));
        value
    }

    /// Adds the pieces of a value to the parameters, and puts the value together.
    fn receive(
        &mut self,
        boundary: &mut Boundary<'_>,
        passing: &Passing,
        layout: &Rc<Layout>,
    ) -> Flow<Vec<Value>> {
        let mut pieces = |this: &mut Self, layout: &Layout, borrow| -> Vec<Value> {
            layout
                .scalars
                .iter()
                .flatten()
                .map(|&scalar| this.piece(boundary, scalar, borrow))
                .collect()
        };
        Ok(match passing {
            Passing::Primitive(_) => pieces(self, layout, Borrow::Shared),
            Passing::Pointer { is_slice: false, borrow: Borrow::Unique, .. } => {
                pieces(self, layout, Borrow::Sized)
            }
            Passing::Pointer { is_slice: true, borrow, .. } => {
                let parts = pieces(self, layout, *borrow);
                let stride = self.layout(&layout.ty.args[0].args[0])?.size;
                boundary.slices.push(SliceParam { address: parts[0], length: parts[1], stride });
                parts
            }
            Passing::Pointer { borrow, .. } | Passing::Owner { is_borrowed: false, borrow, .. } => {
                pieces(self, layout, *borrow)
            }
            Passing::Owner { borrow, .. } => {
                let owner = self.layout(&layout.ty.args[0])?;
                let copy = Place::of_value(&owner, pieces(self, &owner, *borrow));
                self.address(&copy)?
            }
            Passing::Scalars(scalars) => scalars
                .iter()
                .map(|&(_, scalar, borrow)| self.piece(boundary, scalar, borrow))
                .collect(),
            Passing::Memory(borrow) => {
                let address = self.piece(boundary, Scalar::Ptr, *borrow);
                self.load(layout, address)
            }
            Passing::Tuple(parts) => {
                let values = parts
                    .iter()
                    .zip(layout.fields(0))
                    .map(|(part, field)| self.receive(boundary, part, &field.layout));
                let values = values.collect::<Flow<_>>()?;
                self.assemble(layout, 0, values)
            }
            Passing::Either { fields, .. } => self.receive_either(boundary, fields, layout)?,
        })
    }

    /// Only the pieces of the variant that is there may be followed.
    fn receive_either(
        &mut self,
        boundary: &mut Boundary<'_>,
        fields: &[Option<Box<Passing>>; 2],
        layout: &Rc<Layout>,
    ) -> Flow<Vec<Value>> {
        let (is_second, join) =
            (self.piece(boundary, Scalar::Bool, Borrow::Shared), self.join(layout.clone()));
        let earlier = boundary.borrows.len();
        let [first, second] = [0, 1].map(|variant| {
            self.branch(&join, |this| {
                let values = fields[variant]
                    .iter()
                    .map(|field| this.receive(boundary, field, &layout.fields(variant)[0].layout));
                values.collect::<Flow<_>>().map(|values| this.assemble(layout, variant, values))
            })
        });
        // If its variant is not there, a reference points nowhere.
        for (_, borrow) in &mut boundary.borrows[earlier..] {
            if *borrow == Borrow::Sized {
                *borrow = Borrow::Unique;
            }
        }
        self.close(&join, crate::ir::Op::If, &[is_second], vec![second, first])
    }

    /// Adds the pieces of the result to the function's results, and its addresses to the parameters.
    fn plan_result(
        &mut self,
        boundary: &mut Boundary<'_>,
        passing: &Passing,
        destinations: &mut Vec<Value>,
    ) {
        let results = &mut boundary.interface.results;
        match passing {
            Passing::Primitive(primitive) => results.push(primitive.scalar(self.usize()).into()),
            Passing::Pointer { is_slice, .. } => {
                results.push(Scalar::Ptr.into());
                results.extend(is_slice.then_some(crate::ir::Type::from(self.usize())));
            }
            Passing::Tuple(parts) => {
                parts.iter().for_each(|part| self.plan_result(boundary, part, destinations))
            }
            Passing::Either { fields, .. } => {
                results.push(Scalar::Bool.into());
                fields
                    .iter()
                    .flatten()
                    .for_each(|field| self.plan_result(boundary, field, destinations));
            }
            _ => destinations.push(self.piece(boundary, Scalar::Ptr, Borrow::Unique)),
        }
    }

    fn send(
        &mut self,
        passing: &Passing,
        place: &Place,
        destinations: &mut std::vec::IntoIter<Value>,
        results: &mut Vec<Value>,
    ) -> Flow<()> {
        let parts: Vec<_> = match passing {
            Passing::Primitive(_) | Passing::Pointer { .. } => {
                return self.read(place).map(|values| results.extend(values));
            }
            Passing::Tuple(parts) => {
                parts.iter().enumerate().map(|(position, part)| (part, 0, position)).collect()
            }
            Passing::Either { fields, .. } => {
                results.push(self.is_variant(place, 1)?);
                fields
                    .iter()
                    .enumerate()
                    .filter_map(|(variant, field)| Some((field.as_deref()?, variant, 0)))
                    .collect()
            }
            _ => {
                let (layout, values) = (self.layout(&place.ty)?, self.read(place)?);
                destinations
                    .next()
                    .into_iter()
                    .for_each(|destination| self.store(&layout, destination, &values));
                return Ok(());
            }
        };
        parts.into_iter().try_for_each(|(part, variant, position)| {
            let field = self.field(place, variant, position)?;
            self.send(part, &field, destinations, results)
        })
    }
}
