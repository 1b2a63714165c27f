//! How parameters and results pass between a wrapper and a compiled kernel.

use spmd_runtime::layout::{digest, name_digest};

use super::ast::Mutability;
use super::error::{Errors, Result};
use super::layout::{Kind, Layout};
use super::limits::MAX_CROSSING_TYPES;
use super::primitive::Primitive;
use super::program::DefId;
use super::session::Session;
use super::types::{Head, Ty};
use crate::ir::{Borrow, Scalar};
use crate::source::Span;

/// The pieces that a value is passed in.
#[derive(Clone, Debug)]
pub enum Passing {
    Primitive(Primitive),
    /// An address, and for a slice a length.
    Pointer {
        kind: PointerKind,
        is_slice: bool,
        borrow: Borrow,
    },
    /// A `Vec` or a `Box<[T]>`, or with `is_borrowed` a reference to one, as its contents.
    Owner {
        is_borrowed: bool,
        is_mutable: bool,
        borrow: Borrow,
    },
    Tuple(Vec<Passing>),
    /// `Option` or `Result`: whether it is the second variant, and then the field of each that has one.
    Either {
        names: [&'static str; 2],
        fields: [Option<Box<Passing>>; 2],
    },
    /// The scalars at these offsets, so that each pointer in a struct is known by itself.
    Scalars(Vec<(u64, Scalar, Borrow)>),
    /// The address of its bytes.
    Memory(Borrow),
}

#[derive(Clone, Copy, Debug)]
pub enum PointerKind {
    Reference(Mutability),
    Raw(Mutability),
}

/// A parameter or result.
#[derive(Clone, Debug)]
pub struct Crossing {
    pub passing: Passing,
    /// What `spmd_runtime::layout::Layout::BY_VALUE` has to be.
    pub digest: u64,
    /// What that needs as `spmd_runtime::layout::Niches::ALL`.
    pub niches: Vec<[u64; 3]>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    In,
    Out,
}

impl Session<'_> {
    pub fn crossing(&self, ty: &Ty, direction: Direction, span: Span) -> Result<Crossing> {
        if ty.size as usize > MAX_CROSSING_TYPES {
            return Err(super::resolve::too_large(span));
        }
        Ok(Crossing {
            digest: self.digest_by_value(ty, span)?,
            passing: self.passing(ty, direction, span)?,
            niches: self.niches(ty, span)?,
        })
    }

    /// Has the `Option`s in the memory of a parameter or result laid out as rustc's are. It has to
    /// come before their layouts are asked for, or else they are refused as unpredictable.
    pub fn share(&self, ty: &Ty, span: Span) -> Result<()> {
        let options = self.options_in_memory(ty, span)?;
        self.shared_options.borrow_mut().extend(options);
        Ok(())
    }

    fn options_in_memory(&self, ty: &Ty, span: Span) -> Result<Vec<Ty>> {
        if self.is_passed_in_pieces(ty) {
            let parts = ty.args.iter().map(|part| self.options_in_memory(part, span));
            return Ok(parts.collect::<Result<Vec<_>>>()?.concat());
        }
        let types = self.reached_from(ty, span)?.into_iter().flatten();
        Ok(types.filter(|ty| self.library_type(ty) == "Option").collect())
    }

    fn is_passed_in_pieces(&self, ty: &Ty) -> bool {
        ty.head == Head::Tuple || matches!(self.library_type(ty), "Option" | "Result")
    }

    fn niches(&self, ty: &Ty, span: Span) -> Result<Vec<[u64; 3]>> {
        let mut niches = Vec::new();
        for option in self.options_in_memory(ty, span)? {
            if let Some(tag) = self.layout(&option, span)?.hidden_tag {
                niches.push([self.digest_in_memory(&option.args[0], span)?, tag.offset, tag.size]);
            }
        }
        Ok(niches)
    }

    fn passing(&self, ty: &Ty, direction: Direction, span: Span) -> Result<Passing> {
        let (layout, borrow) = (self.layout(ty, span)?, self.borrow_of(ty, span)?);
        let inner = |position: usize| {
            self.passing(&ty.args[position], direction, span).map(|passing| Some(Box::new(passing)))
        };
        let is_owner = |ty: &Ty| {
            matches!(self.library_type(ty), "Vec" | "Box")
                && self.pointee(ty).is_some_and(|contents| contents.head == Head::Slice)
        };
        let pointer =
            |kind| Passing::Pointer { kind, is_slice: ty.args[0].head == Head::Slice, borrow };
        Ok(match (ty.head, self.library_type(ty)) {
            _ if direction == Direction::Out && (layout.owns_heap || is_owner(ty.peeled())) => {
                return Err(Errors::refusal(
                    span,
                    "a kernel cannot return a `Vec` or a `Box`",
                    "write into a `&mut [T]` parameter, or return a slice",
                ));
            }
            _ if layout.has_atomics => {
                return Err(Errors::refusal(
                    span,
                    "a kernel cannot take or return an atomic by value",
                    "pass a reference to it",
                ));
            }
            (Head::Primitive(primitive), _) => Passing::Primitive(primitive),
            (Head::Reference(mutability), _) if is_owner(&ty.args[0]) => Passing::Owner {
                is_borrowed: true,
                is_mutable: mutability == Mutability::Mutable,
                borrow,
            },
            (Head::Reference(mutability), _) => pointer(PointerKind::Reference(mutability)),
            (Head::Pointer(mutability), _) => pointer(PointerKind::Raw(mutability)),
            (Head::Tuple, _) => Passing::Tuple(
                ty.args
                    .iter()
                    .map(|part| self.passing(part, direction, span))
                    .collect::<Result<_>>()?,
            ),
            (_, "Option") => Passing::Either { names: ["None", "Some"], fields: [None, inner(0)?] },
            (_, "Result") => {
                Passing::Either { names: ["Ok", "Err"], fields: [inner(0)?, inner(1)?] }
            }
            _ if is_owner(ty) => Passing::Owner { is_borrowed: false, is_mutable: true, borrow },
            _ => {
                let mut scalars = Vec::new();
                let is_split =
                    direction == Direction::In && layout.has_pointers && layout.scalars.is_some();
                if is_split && self.split(&layout, 0, span, &mut scalars)? {
                    Passing::Scalars(scalars)
                } else {
                    Passing::Memory(borrow)
                }
            }
        })
    }

    /// Lists the scalars of a value, and tells whether they are all sure to be initialised.
    fn split(
        &self,
        layout: &Layout,
        at: u64,
        span: Span,
        scalars: &mut Vec<(u64, Scalar, Borrow)>,
    ) -> Result<bool> {
        match layout.kind {
            Kind::Scalar(scalar) => scalars.push((at, scalar, self.borrow_of(&layout.ty, span)?)),
            Kind::Enum { .. } if layout.scalar_count() > 1 => return Ok(false),
            _ => {}
        }
        layout.parts().iter().try_fold(true, |so_far, part| {
            Ok(so_far && self.split(&part.layout, at + part.offset, span, scalars)?)
        })
    }

    /// What holds for all the memory that a value leads to.
    fn borrow_of(&self, ty: &Ty, span: Span) -> Result<Borrow> {
        self.query(&self.borrows, ty.clone(), span, || self.combined_borrow(ty, span))
    }

    fn combined_borrow(&self, ty: &Ty, span: Span) -> Result<Borrow> {
        let inner = self
            .components(ty, span)?
            .iter()
            .map(|part| self.borrow_of(part, span))
            .collect::<Result<Vec<_>>>()?;
        Ok(match (ty.head, self.library_type(ty)) {
            (Head::Pointer(_), _) | (_, "Atomic" | "AtomicBool") => Borrow::Raw,
            _ if inner.contains(&Borrow::Raw) => Borrow::Raw,
            (Head::Reference(Mutability::Shared), _) => Borrow::Shared,
            (Head::Reference(Mutability::Mutable), _) | (_, "Vec" | "Box") => Borrow::Unique,
            _ if inner.contains(&Borrow::Unique) => Borrow::Unique,
            _ => Borrow::Shared,
        })
    }

    /// Whether a type holds a raw pointer, or a reference to something that does.
    pub fn leads_to_raw_pointer(&self, ty: &Ty, span: Span) -> Result<bool> {
        let is_raw = |ty: &Ty| matches!(ty.head, Head::Pointer(_));
        Ok(self.reached_from(ty, span)?.is_none_or(|types| types.iter().any(is_raw)))
    }

    /// A type, and all that it holds or points to, unless those are too many.
    fn reached_from(&self, ty: &Ty, span: Span) -> Result<Option<Vec<Ty>>> {
        let (mut types, mut next) = (vec![ty.clone()], 0);
        while let Some(ty) = types.get(next) {
            // A type that points to ever larger instances of itself has no end to search to.
            if types.len() > MAX_CROSSING_TYPES {
                return Ok(None);
            }
            for part in self.components(ty, span)? {
                types.extend((!types.contains(&part)).then_some(part));
            }
            next += 1;
        }
        Ok(Some(types))
    }

    /// The types that a type holds or points to.
    fn components(&self, ty: &Ty, span: Span) -> Result<Vec<Ty>> {
        match ty.head {
            Head::Adt(id) if !self.program.is_library(id) => {
                let variants = (0..self.program.adt(id).variants.len())
                    .map(|variant| self.fields(ty, variant));
                variants
                    .collect::<Result<Vec<_>>>()?
                    .concat()
                    .iter()
                    .map(|field| self.normalise(field, span))
                    .collect()
            }
            _ => Ok(ty
                .args
                .iter()
                .filter(|arg| !matches!(arg.head, Head::Const(_)))
                .cloned()
                .collect()),
        }
    }

    /// Whether the expansion can implement `Layout` for one of the user's types.
    pub fn is_describable(&self, id: DefId) -> bool {
        self.describable(
            &Ty::new(Head::Adt(id), self.identity(id)),
            &mut Vec::new(),
            &mut Vec::new(),
        )
    }

    /// `open` is the types that this one is inside, and `done` those that are known to pass.
    fn describable(&self, ty: &Ty, open: &mut Vec<DefId>, done: &mut Vec<DefId>) -> bool {
        let has_impl = match ty.head {
            Head::Adt(id) if self.program.is_library(id) => {
                matches!(
                    self.library_type(ty),
                    "Option"
                        | "Result"
                        | "Vec"
                        | "Box"
                        | "PhantomData"
                        | "Range"
                        | "f16"
                        | "bf16"
                        | "Atomic"
                        | "AtomicBool"
                )
            }
            Head::Adt(id) if !done.contains(&id) && !open.contains(&id) => {
                open.push(id);
                let own = Ty::new(ty.head, self.identity(id));
                let mut variants = (0..self.program.adt(id).variants.len())
                    .map(|variant| self.fields(&own, variant));
                let passes = variants.all(|fields| {
                    fields.is_ok_and(|fields| {
                        fields.iter().all(|field| self.describable(field, open, done))
                    })
                });
                open.pop();
                done.extend(passes.then_some(id));
                passes
            }
            Head::Adt(id) => done.contains(&id),
            Head::Tuple => ty.args.len() <= spmd_runtime::layout::MAX_TUPLE,
            Head::Primitive(_)
            | Head::Array
            | Head::Slice
            | Head::Reference(_)
            | Head::Pointer(_)
            | Head::Param(_)
            | Head::Const(_) => true,
            _ => false,
        };
        has_impl && ty.args.iter().all(|arg| self.describable(arg, open, done))
    }

    fn digest_by_value(&self, ty: &Ty, span: Span) -> Result<u64> {
        if !self.describable(ty, &mut Vec::new(), &mut Vec::new()) {
            let message = format!(
                "a `{}` cannot pass between a kernel and its caller",
                self.describe(ty, None)
            );
            return Err(Errors::refusal(
                span,
                message,
                "pass numbers, slices, and types without strings or cycles that are made of those",
            ));
        }
        if !self.is_passed_in_pieces(ty) {
            return self.digest_in_memory(ty, span);
        }
        Ok(digest(
            &ty.args
                .iter()
                .map(|part| self.digest_by_value(part, span))
                .collect::<Result<Vec<_>>>()?,
        ))
    }

    /// What `spmd_runtime::layout::Layout::IN_MEMORY` is if our layout is rustc's.
    fn digest_in_memory(&self, ty: &Ty, span: Span) -> Result<u64> {
        self.query(&self.digests, ty.clone(), span, || {
            let inner = self
                .components(ty, span)?
                .iter()
                .map(|part| self.digest_in_memory(part, span))
                .collect::<Result<Vec<_>>>()?;
            if ty.head == Head::Slice {
                return Ok(digest(&inner));
            }
            let layout = self.layout(ty, span)?;
            self.require_predictable(&layout, span)?;
            let offsets = match (ty.head, &layout.kind) {
                (Head::Primitive(primitive), _) => return Ok(name_digest(primitive.name())),
                _ if matches!(self.library_type(ty), "f16" | "bf16") => {
                    return Ok(name_digest("u16"));
                }
                _ if self.library_type(ty) == "AtomicBool" => return Ok(name_digest("flag")),
                (Head::Reference(_) | Head::Pointer(_), _) => Vec::new(),
                (_, Kind::Fields(fields))
                    if !matches!(self.library_type(ty), "Vec" | "Box" | "Atomic") =>
                {
                    fields.iter().map(|field| field.offset).collect()
                }
                _ => layout.hidden_tag.iter().flat_map(|tag| [tag.offset, tag.none]).collect(),
            };
            Ok(digest(&[&[layout.size, layout.align], &offsets[..], &inner[..]].concat()))
        })
    }

    /// Fails unless our layout of a type is meant to be rustc's.
    pub fn require_predictable(&self, layout: &Layout, span: Span) -> Result<()> {
        if !layout.is_private {
            return Ok(());
        }
        let message = format!(
            "kernels cannot confirm how `{}` lies in memory",
            self.describe(&layout.ty, None)
        );
        Err(Errors::refusal(span, message, "use an enum of your own, which gets a fixed layout"))
    }
}
