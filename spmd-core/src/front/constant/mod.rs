//! Constants, which are lowered like any other code and then interpreted.

mod machine;

use std::rc::Rc;

use machine::{Machine, Stop};

use super::ast::{Expr, ItemKind};
use super::error::{Errors, Result};
use super::infer::Typed;
use super::layout::{Kind, Layout};
use super::lower::lower_constant;
use super::program::DefId;
use super::session::Session;
use super::types::{Head, Ty};
use crate::ir::{Scalar, Table};
use crate::source::Span;

/// A value as bytes.
#[derive(Debug)]
pub struct Constant {
    /// Zero wherever there is a pointer.
    pub table: Rc<Table>,
    pub pointers: Vec<Pointer>,
}

/// A pointer inside a constant, which leads into a table that has none.
#[derive(Debug)]
pub struct Pointer {
    pub at: u64,
    pub target: Rc<Table>,
    pub offset: u64,
}

impl Constant {
    /// The value of a constant that is one scalar.
    pub fn bits(&self) -> u64 {
        self.read(0, self.table.bytes.len().min(8) as u64)
    }

    pub fn read(&self, offset: u64, size: u64) -> u64 {
        little_endian(&self.table.bytes[offset as usize..][..size as usize])
    }
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte))
}

impl<'a> Session<'a> {
    /// The value of a `const`, a `static` or an associated constant.
    pub fn item_constant(&self, item: &Ty, span: Span) -> Result<Rc<Constant>> {
        let item = self.definition(item, span)?;
        let Head::Item(id) = item.head else {
            return Err(Errors::doubt(span, "expected a constant"));
        };
        let ItemKind::Const(ty, Some(value)) = &self.program.item(id).kind else {
            return self.require_supported(id).and(Err(Errors::doubt(span, "expected a constant")));
        };
        self.evaluate(id, value, self.declared(id, ty)?, &item.args)
    }

    /// The value of a constant expression inside `owner`.
    pub fn evaluate(
        &self,
        owner: DefId,
        value: &'a Expr,
        ty: Ty,
        args: &[Ty],
    ) -> Result<Rc<Constant>> {
        let typed = self.check_constant(owner, value, ty, args)?;
        self.evaluate_checked(owner, typed, value, args, true)
    }

    /// With `adjusted`, the value is that after the expression's coercion.
    pub fn evaluate_checked(
        &self,
        owner: DefId,
        typed: Rc<Typed<'a>>,
        value: &'a Expr,
        args: &[Ty],
        adjusted: bool,
    ) -> Result<Rc<Constant>> {
        self.query(
            &self.constants,
            (owner, value.span, args.to_vec(), adjusted),
            value.span,
            || {
                let (module, layout) = lower_constant(self, owner, typed, value, args, adjusted)?;
                let mut machine = Machine::new(&module);
                let address = machine.evaluate(layout.size).map_err(|stop| match stop {
                    Stop::Failed => Errors::doubt(value.span, "evaluating this constant fails"),
                    Stop::TooLong => Errors::refusal(
                        value.span,
                        "this constant takes too long to evaluate",
                        "compute it outside, and pass it in",
                    ),
                })?;
                let mut constant = Extraction {
                    machine: &machine,
                    address,
                    bytes: machine.bytes(address, layout.size).to_vec(),
                    pointers: Vec::new(),
                };
                constant.find_pointers(&layout, 0).ok_or_else(|| {
                    let message = "kernels cannot use a constant that refers to further references";
                    Errors::refusal(
                        value.span,
                        message,
                        "use nested arrays, or offsets into one flat table",
                    )
                })?;
                let table = Rc::new(Table { bytes: constant.bytes, align: layout.align as u32 });
                Ok(Rc::new(Constant { table, pointers: constant.pointers }))
            },
        )
    }
}

/// A result on its way out of the machine's memory.
struct Extraction<'m> {
    machine: &'m Machine<'m>,
    address: u64,
    bytes: Vec<u8>,
    pointers: Vec<Pointer>,
}

impl Extraction<'_> {
    /// `None` if a pointer leads anywhere but into a table.
    fn find_pointers(&mut self, layout: &Layout, at: u64) -> Option<()> {
        let scalar = |size| little_endian(self.machine.bytes(self.address + at, size));
        let fields = match &layout.kind {
            _ if !layout.has_pointers => return Some(()),
            Kind::Scalar(Scalar::Ptr) => {
                let (target, offset) = self.machine.table_at(scalar(layout.size))?;
                self.pointers.push(Pointer { at, target: Rc::new(target.clone()), offset });
                self.bytes[at as usize..][..layout.size as usize].fill(0);
                return Some(());
            }
            Kind::Array(element, length) => {
                return (0..*length)
                    .try_for_each(|index| self.find_pointers(element, at + index * element.size));
            }
            Kind::Enum { .. } if layout.hidden_tag.is_some() => {
                let hidden = layout.hidden_tag?;
                let bits = little_endian(
                    self.machine.bytes(self.address + at + hidden.offset, hidden.size),
                );
                layout.fields((bits != hidden.none).into())
            }
            Kind::Enum { tag, variants, .. } => {
                &variants
                    .iter()
                    .find(|variant| variant.discriminant == scalar(tag.layout.size))?
                    .fields
            }
            _ => layout.fields(0),
        };
        fields.iter().try_for_each(|field| self.find_pointers(&field.layout, at + field.offset))
    }
}
