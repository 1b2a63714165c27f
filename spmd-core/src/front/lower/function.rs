//! Whole functions, and the module that holds them.

use super::region::{Ended, Join};
use super::{Flow, Frame, Instance, Lowerer, Output};
use crate::front::ast::{self, Expr, Pattern, TypeKind};
use crate::front::error::Result;
use crate::front::layout::Layout;
use crate::front::session::Session;
use crate::front::types::{Head, Ty};
use crate::ir::{Demand, FuncId, Function, Label, Module, Op, Scalar, Type, Value, Variability};
use crate::source::SourceMap;

/// The parameters and results of a function that is being built.
pub struct Interface {
    pub label: Label,
    pub params: Vec<Value>,
    pub results: Vec<Type>,
}

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn function(
        mut self,
        name: String,
        body: impl FnOnce(&mut Self, &mut Interface) -> Ended,
    ) -> Function {
        let (span, mut interface) = (
            self.b.span,
            Interface { label: self.b.names.label(), params: Vec::new(), results: Vec::new() },
        );
        let mut block =
            self.block(Vec::new(), |this| this.statement(|this| body(this, &mut interface)));
        if let Err(errors) = self.spend() {
            self.output.errors.get_or_insert_default().add(errors);
        }
        self.output.size += self.b.names.values.len();
        block.params = interface.params;
        block.insts.splice(..0, self.prologue);
        self.b.finish(name, span, interface.label, interface.results, block)
    }

    pub(super) fn param(&mut self, interface: &mut Interface, scalar: Scalar) -> Value {
        let value = self.b.names.value(scalar.into());
        interface.params.push(value);
        value
    }

    /// Binds the parameters of a function or closure, and gives the value of its body.
    pub(super) fn body(
        &mut self,
        params: &'a [(Pattern, ast::Type)],
        arguments: Vec<Vec<Value>>,
        written: &ast::Type,
        result: &Ty,
        body: &'a Expr,
    ) -> Flow<Vec<Value>> {
        for ((pattern, ty), values) in params.iter().zip(arguments) {
            let values = self.as_declared(ty, &*self.layout(&self.matched_type(pattern)?)?, values);
            // A variable that is never written is what its first value is.
            if !matches!(pattern.kind, ast::PatternKind::Bind { mutable: false, .. }) {
                self.note_declarations(pattern, ty);
            }
            self.bind_value(pattern, values)?;
        }
        let join = self.join(self.layout(&self.concrete(result)?)?);
        self.frame.returns = Some(join.clone());
        let values = self.scope(&join, |this| this.value(body))?;
        Ok(self.as_declared(written, &join.layout, values))
    }

    /// Applies the `Uniform` and `Varying` in the type of a parameter or result.
    fn as_declared(
        &mut self,
        ty: &ast::Type,
        layout: &Layout,
        mut values: Vec<Value>,
    ) -> Vec<Value> {
        let declared = match &ty.kind {
            TypeKind::Array(element, _) if ty.declared == Variability::Inferred => element.declared,
            _ => ty.declared,
        };
        if declared != Variability::Inferred {
            self.at(ty.span);
        }
        match (declared, &ty.kind) {
            (Variability::Inferred, TypeKind::Tuple(parts)) if layout.scalars.is_some() => {
                let parts = parts.iter().zip(layout.fields(0)).map(|(part, field)| {
                    self.as_declared(
                        part,
                        &field.layout,
                        values[field.first..][..field.layout.scalar_count()].to_vec(),
                    )
                });
                values = parts.flatten().collect();
            }
            (Variability::Inferred, _) => {}
            _ if layout.scalars.is_none() => {
                let copy = self.allocate(layout, declared);
                self.store(layout, copy, &values);
                values = vec![copy];
            }
            (Variability::Uniform, _) => self.require_uniform(Demand::Declared, &values),
            _ => values.iter_mut().for_each(|value| {
                *value = self.b.value(Op::MakeVarying, &[*value], self.b.ty(*value))
            }),
        }
        values
    }

    fn instance_body(&mut self, callee: &Ty, interface: &mut Interface) -> Ended {
        let (params, result) = self.call_types(callee)?;
        let mut arguments = Vec::new();
        for param in &params {
            let scalars = self.layout(param)?.scalars.clone().unwrap_or(vec![Scalar::Ptr]);
            arguments.push(
                scalars.into_iter().map(|scalar| self.param(interface, scalar)).collect::<Vec<_>>(),
            );
        }
        let result = self.layout(&result)?;
        self.returns_pointers = result.has_pointers;
        let destination = result.scalars.is_none().then(|| self.param(interface, Scalar::Ptr));
        let join = Join::new(interface.label, result, destination);
        interface.results = join.types();
        let values = self.callee_body(callee, arguments)?;
        Err(self.leave(&join, values))
    }
}

impl Output {
    /// Holds a place for the entry function.
    pub(super) fn new() -> Output {
        let mut output = Output::default();
        output.functions.push(None);
        output
    }

    fn lower_instance(
        &mut self,
        session: &Session<'_>,
        Instance { callee, float, caller }: &Instance,
    ) -> Result<Function> {
        let (frame, is_cold) = (Frame::of(session, callee)?, session.is_cold(callee));
        let owner = session.program.item(frame.owner);
        let (name, span) = match callee.head {
            Head::Closure(_, span) => (format!("{}::closure", owner.written_name()), span),
            _ => (owner.written_name().to_owned(), owner.span),
        };
        // The library's spans mean nothing to the user, and all calls share this one copy.
        let call_site = is_cold.then_some(crate::source::Span::KERNEL);
        let frame = Frame { call_site, ..frame };
        let lowerer = Lowerer::new(session, self, frame, *float, call_site.unwrap_or(span));
        let function = Lowerer { caller: *caller, ..lowerer }
            .function(name, |this, interface| this.instance_body(callee, interface));
        Ok(Function { is_cold, ..function })
    }

    /// Lowers everything that the entry function calls. The module has no source map yet, and knows
    /// nothing of its parameters.
    pub(super) fn finish(&mut self, session: &Session<'_>, entry: Function) -> Result<Module> {
        self.functions[FuncId::new(0)] = Some(entry);
        while let Some((instance, id)) = self.queue.pop() {
            match self.lower_instance(session, &instance) {
                Ok(function) => self.functions[id] = Some(function),
                Err(errors) => self.errors.get_or_insert_default().add(errors),
            }
        }
        self.errors.take().map_or(Ok(()), Err)?;
        Ok(Module {
            functions: std::mem::take(&mut self.functions).into_iter().flatten().collect(),
            entry: FuncId::new(0),
            borrows: Vec::new(),
            slices: Vec::new(),
            tables: std::mem::take(&mut self.tables),
            usize: session.settings.usize,
            sources: SourceMap::default(),
        })
    }
}
