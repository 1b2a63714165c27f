//! Which kernels C can call, and what their signatures are there.
//!
//! C can hand over any bits, so all that crosses in memory has to be valid whatever its bits are.

use super::ast::Mutability;
use super::error::{Errors, Result};
use super::primitive::Primitive;
use super::session::Session;
use super::signature::all;
use super::types::{Head, Ty};
use crate::c::{Function, Param, Struct, Type, Way};
use crate::source::Span;

impl Session<'_> {
    /// Of the kernel whose name is at `span`, which is not generic.
    pub fn c_function(&self, span: Span) -> Result<Function> {
        let (id, kernel) = self.kernel_at(span)?;
        let types = self.call_types(&Ty::leaf(Head::Item(id)))?;
        let (params, result) = types.ok_or_else(Errors::default)?;
        let mut exporter = Exporter { session: self, structs: Vec::new(), span };
        let params = all(params.iter().zip(&kernel.params).map(|(ty, (_, written))| {
            exporter.span = written.span;
            exporter.param(&self.normalise(ty, written.span)?)
        }));
        exporter.span = kernel.result.span;
        let result = self.normalise(&result, exporter.span)?;
        let returns_tuple = result.head == Head::Tuple;
        let parts = if returns_tuple { &result.args[..] } else { std::slice::from_ref(&result) };
        let results = all(parts.iter().map(|part| exporter.value(part)));
        let structs = exporter.structs.into_iter().map(|(_, found)| found).collect();
        match (params, results) {
            (Ok(params), Ok(results)) => Ok(Function { params, results, returns_tuple, structs }),
            (params, results) => {
                let mut errors = params.err().unwrap_or_default();
                errors.add(results.err().unwrap_or_default());
                Err(errors)
            }
        }
    }
}

struct Exporter<'s, 'a> {
    session: &'s Session<'a>,
    structs: Vec<(Ty, Struct)>,
    /// The type in the signature that is at hand.
    span: Span,
}

impl Exporter<'_, '_> {
    fn param(&mut self, ty: &Ty) -> Result<Param> {
        let (way, ty) = match ty.head {
            Head::Reference(mutability) => {
                let (is_mutable, pointee) = (mutability == Mutability::Mutable, &ty.args[0]);
                match pointee.head {
                    Head::Slice => (Way::Slice { is_mutable }, self.data(&pointee.args[0], "")?),
                    _ => (Way::Reference { is_mutable }, self.data(pointee, "")?),
                }
            }
            _ => match self.value(ty)? {
                ty if matches!(ty, Type::Array(..)) || self.is_aligned(&ty) => (Way::Copied, ty),
                ty => (Way::Value, ty),
            },
        };
        Ok(Param { way, ty })
    }

    /// Whether `repr(align)` is anywhere in a type.
    fn is_aligned(&self, ty: &Type) -> bool {
        match ty {
            Type::Number(_) => false,
            Type::Array(element, _) => self.is_aligned(element),
            Type::Struct(position) => {
                let (_, Struct { fields, align, .. }) = &self.structs[*position];
                align.is_some() || fields.iter().any(|(_, field)| self.is_aligned(field))
            }
        }
    }

    /// A `bool` by itself is converted on its way in, and is ours on its way out.
    fn value(&mut self, ty: &Ty) -> Result<Type> {
        match ty.primitive() {
            Some(Primitive::Bool) => Ok(Type::Number(Primitive::Bool)),
            _ => self.data(ty, ""),
        }
    }

    /// `place` tells the field that holds it, for errors.
    fn data(&mut self, ty: &Ty, place: &str) -> Result<Type> {
        const FLATTEN: &str = "use a `#[repr(C)]` struct, or a parameter for each part";
        const BORROW: &str = "pass it as a parameter of its own: `&T`, `&[T]` or their `mut` forms";
        let session = self.session;
        let (reason, help) = match (ty.head, session.library_type(ty)) {
            (Head::Primitive(Primitive::Bool), _) => {
                ("C could store a byte there that is neither 0 nor 1", "use `u8`")
            }
            (Head::Primitive(Primitive::Char), _) => {
                ("C could pass a number that is no character", "use `u32`")
            }
            (Head::Primitive(number), _) => return Ok(Type::Number(number)),
            (_, "f16" | "bf16") => return Ok(Type::Number(Primitive::U16)),
            (Head::Reference(_) | Head::Pointer(_), _) | (_, "Vec" | "Box") => {
                ("only the buffers that are parameters can be checked", BORROW)
            }
            (_, "Atomic" | "AtomicBool") => {
                ("C and C++ do not share a type for atomics", "use plain numbers")
            }
            _ if session.layout(ty, self.span)?.size == 0 => {
                ("C has no type of size zero", "leave it out")
            }
            (Head::Array, _) => {
                let element = Box::new(self.data(&ty.args[0], place)?);
                return Ok(Type::Array(element, ty.length().unwrap_or_default()));
            }
            (_, "Option" | "Result") => (
                "its layout is Rust's own",
                "use a `bool` and a value, which a result can hold as a tuple",
            ),
            (Head::Adt(id), _) if session.program.adt(id).is_enum => {
                ("not every number is a variant of an enum", "use an integer")
            }
            (Head::Adt(id), "") => match session.program.adt(id).repr {
                repr if repr.packed.is_some() => {
                    ("standard C cannot pack a struct", "remove `packed`")
                }
                repr if repr.c || repr.transparent => return self.record(ty),
                _ => ("Rust may reorder its fields", "add `#[repr(C)]` to it"),
            },
            _ => ("its layout is Rust's own", FLATTEN),
        };
        let message = format!(
            "`{}`{place} cannot pass between C and an exported kernel: {reason}",
            session.describe(ty, None)
        );
        Err(Errors::refusal(self.span, message, help))
    }

    /// A struct with `repr(C)` or `repr(transparent)`.
    fn record(&mut self, ty: &Ty) -> Result<Type> {
        if let Some(position) = self.structs.iter().position(|(known, _)| known == ty) {
            return Ok(Type::Struct(position));
        }
        let Head::Adt(id) = ty.head else { unreachable!("it is a struct") };
        let (adt, layout) = (self.session.program.adt(id), self.session.layout(ty, self.span)?);
        let (name, mut fields) = (self.session.describe(ty, None), Vec::new());
        for ((field, _), held) in adt.variants[0].fields.iter().zip(layout.fields(0)) {
            // A marker changes nothing, unless it is aligned.
            if (held.layout.size, held.layout.align) != (0, 1) {
                let place = format!(", in the field `{field}` of `{name}`,");
                fields.push((field.to_string(), self.data(&held.layout.ty, &place)?));
            }
        }
        if let (true, [(_, only)]) = (adt.repr.transparent, &fields[..]) {
            return Ok(only.clone());
        }
        let align = adt.repr.align.map(|_| layout.align);
        self.structs.push((ty.clone(), Struct { name, fields, align }));
        Ok(Type::Struct(self.structs.len() - 1))
    }
}
