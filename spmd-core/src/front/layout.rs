//! How each type is held: as a list of scalars, and as bytes.
//!
//! The bytes are rustc's own wherever we can predict them, and the expansion has rustc confirm the
//! prediction for all memory that a caller shares with a kernel.

use std::rc::Rc;

use super::ast::{Adt, Mutability, Repr};
use super::error::{Errors, Result};
use super::field_order::{Placement, place_fields};
use super::limits::MAX_VALUE_BYTES;
use super::niche::{HiddenTag, Niche};
use super::primitive::Primitive;
use super::program::DefId;
use super::session::Session;
use super::types::{Head, Ty};
use crate::ir::Scalar;
use crate::source::Span;

/// A value of more scalars than this stays in memory, and is copied by loops.
const MAX_SCALARS: usize = 32;

#[derive(Debug)]
pub struct Layout {
    pub ty: Ty,
    pub size: u64,
    pub align: u64,
    pub kind: Kind,
    /// `None` for a type that stays in memory. An enum has its tag, and then each variant's fields.
    pub scalars: Option<Vec<Scalar>>,
    pub niche: Option<Niche>,
    /// If it has one, an enum's `tag` is among its scalars but not among its bytes.
    pub hidden_tag: Option<HiddenTag>,
    pub has_pointers: bool,
    pub has_enums: bool,
    pub has_atomics: bool,
    /// Whether it holds a `Vec` or a `Box`.
    pub owns_heap: bool,
    /// Whether these bytes are our own choice, and not a prediction of rustc's.
    pub is_private: bool,
}

#[derive(Debug)]
pub enum Kind {
    Scalar(Scalar),
    /// Also a pointer to a slice, and a `Vec`: both are an address and then a length.
    Fields(Vec<Field>),
    Array(Rc<Layout>, u64),
    /// The tag is at offset 0, and holds the discriminant.
    Enum {
        tag: Field,
        variants: Vec<Variant>,
        overlap: bool,
    },
}

#[derive(Clone, Debug)]
pub struct Field {
    pub layout: Rc<Layout>,
    pub offset: u64,
    /// Where its scalars start among those of the whole.
    pub first: usize,
}

#[derive(Debug)]
pub struct Variant {
    pub discriminant: u64,
    pub fields: Vec<Field>,
}

impl Layout {
    /// The fields of a variant, or of anything else that has fields.
    pub fn fields(&self, variant: usize) -> &[Field] {
        match &self.kind {
            Kind::Fields(fields) => fields,
            Kind::Enum { variants, .. } => &variants[variant].fields,
            Kind::Scalar(_) | Kind::Array(..) => &[],
        }
    }

    /// An array's element, as a field.
    pub fn element(element: &Rc<Layout>, index: u64) -> Field {
        let first = element.scalar_count().saturating_mul(index as usize);
        Field { layout: element.clone(), offset: element.size * index, first }
    }

    /// The parts of a list of scalars that have any, in its order.
    pub fn parts(&self) -> Vec<Field> {
        let mut parts = match &self.kind {
            _ if self.scalar_count() == 0 => Vec::new(),
            Kind::Scalar(_) => Vec::new(),
            Kind::Fields(fields) => fields.clone(),
            Kind::Array(element, length) => {
                (0..*length).map(|index| Layout::element(element, index)).collect()
            }
            Kind::Enum { tag, variants, .. } => [tag]
                .into_iter()
                .chain(variants.iter().flat_map(|variant| &variant.fields))
                .cloned()
                .collect(),
        };
        parts.retain(|part| part.layout.scalar_count() > 0);
        parts
    }

    pub fn scalar_count(&self) -> usize {
        self.scalars.as_ref().map_or(MAX_SCALARS + 1, Vec::len)
    }

    fn new(ty: &Ty, size: u64, align: u64, mut kind: Kind, niche: Option<Niche>) -> Layout {
        let mut scalars = Vec::new();
        let mut fields: Vec<&mut Field> = match &mut kind {
            Kind::Fields(fields) => fields.iter_mut().collect(),
            Kind::Enum { tag, variants, .. } => [tag]
                .into_iter()
                .chain(variants.iter_mut().flat_map(|variant| &mut variant.fields))
                .collect(),
            _ => Vec::new(),
        };
        let mut count = 0;
        for field in &mut fields {
            (field.first, count) = (count, count + field.layout.scalar_count());
            scalars.extend(field.layout.scalars.iter().flatten());
        }
        let mut parts: Vec<_> = fields.into_iter().map(|field| field.layout.clone()).collect();
        match &kind {
            Kind::Scalar(scalar) => scalars.push(*scalar),
            Kind::Array(element, length) => {
                count = element
                    .scalar_count()
                    .saturating_mul(usize::try_from(*length).unwrap_or(usize::MAX));
                scalars = element
                    .scalars
                    .iter()
                    .flatten()
                    .copied()
                    .cycle()
                    .take(count.min(MAX_SCALARS))
                    .collect();
                parts.push(element.clone());
            }
            _ => {}
        }
        Layout {
            ty: ty.clone(),
            size,
            align,
            has_pointers: scalars.contains(&Scalar::Ptr)
                || parts.iter().any(|part| part.has_pointers),
            has_enums: matches!(kind, Kind::Enum { .. }) || parts.iter().any(|part| part.has_enums),
            has_atomics: parts.iter().any(|part| part.has_atomics),
            owns_heap: parts.iter().any(|part| part.owns_heap),
            is_private: parts.iter().any(|part| part.is_private),
            scalars: (count <= MAX_SCALARS).then_some(scalars),
            kind,
            niche,
            hidden_tag: None,
        }
    }

    fn of_fields(ty: &Ty, layouts: Vec<Rc<Layout>>, placement: Placement) -> Layout {
        let Placement { offsets, size, align, niche } = placement;
        Layout::new(ty, size, align, Kind::Fields(fields_at(layouts, offsets)), niche)
    }
}

fn fields_at(layouts: Vec<Rc<Layout>>, offsets: impl IntoIterator<Item = u64>) -> Vec<Field> {
    layouts
        .into_iter()
        .zip(offsets)
        .map(|(layout, offset)| Field { layout, offset, first: 0 })
        .collect()
}

const IN_ORDER: Repr = Repr { c: true, transparent: false, tag: None, align: None, packed: None };

impl Session<'_> {
    /// `span` is for errors about the type as a whole.
    pub fn layout(&self, ty: &Ty, span: Span) -> Result<Rc<Layout>> {
        self.query(&self.layouts, ty.clone(), span, || {
            let layout = self.lay_out(ty, span)?;
            if layout.size > MAX_VALUE_BYTES {
                let message = format!("`{}` is too large for a kernel", self.describe(ty, None));
                return Err(Errors::refusal(
                    span,
                    message,
                    format!("the limit is {MAX_VALUE_BYTES} bytes: pass a slice instead"),
                ));
            }
            Ok(Rc::new(layout))
        })
    }

    fn layouts(&self, types: &[Ty], span: Span) -> Result<Vec<Rc<Layout>>> {
        types.iter().map(|ty| self.layout(&self.normalise(ty, span)?, span)).collect()
    }

    fn lay_out(&self, ty: &Ty, span: Span) -> Result<Layout> {
        let aggregate = |types: &[Ty], repr| {
            let layouts = self.layouts(types, span)?;
            let placement = place_fields(&layouts, repr, ty.head == Head::Tuple);
            Result::Ok(Layout::of_fields(ty, layouts, placement))
        };
        match ty.head {
            Head::Primitive(primitive) => Ok(self.primitive_layout(primitive)),
            Head::Str => Ok(Layout {
                ty: ty.clone(),
                is_private: true,
                ..self.primitive_layout(Primitive::U32)
            }),
            Head::Reference(_) | Head::Pointer(_) => self.pointer_layout(ty, span),
            Head::Tuple => aggregate(&ty.args, Repr::default()),
            Head::Never | Head::Item(_) | Head::Variant(..) => aggregate(&[], IN_ORDER),
            Head::Closure(..) => aggregate(
                &self.environment(ty, span)?.into_iter().map(|held| held.ty()).collect::<Vec<_>>(),
                IN_ORDER,
            ),
            Head::Array => {
                let (element, length) =
                    (self.layout(&ty.args[0], span)?, ty.length().unwrap_or(u64::MAX));
                let (size, align, niche) = (
                    element.size.saturating_mul(length),
                    element.align,
                    element.niche.filter(|_| length > 0),
                );
                Ok(Layout::new(ty, size, align, Kind::Array(element, length), niche))
            }
            Head::Adt(_) if matches!(self.library_type(ty), "Vec" | "Box") => {
                self.owner_layout(ty, span)
            }
            Head::Adt(_) if self.library_type(ty) == "Atomic" => {
                let plain = aggregate(&ty.args, IN_ORDER)?;
                Ok(Layout { has_atomics: true, align: plain.size, ..plain })
            }
            Head::Adt(id) if self.program.adt(id).is_enum => self.enum_layout(id, ty, span),
            Head::Adt(id) => aggregate(&self.fields(ty, 0)?, self.program.adt(id).repr),
            _ => Err(Errors::doubt(
                span,
                format!("the size of `{}` is not known", self.describe(ty, None)),
            )),
        }
    }

    fn primitive_layout(&self, primitive: Primitive) -> Layout {
        let scalar = primitive.scalar(self.settings.usize);
        let size = scalar.bytes(self.settings.usize).into();
        let last = match primitive {
            Primitive::Bool => 1,
            Primitive::Char => char::MAX.into(),
            _ => u64::MAX,
        };
        Layout::new(
            &primitive.into(),
            size,
            size.min(self.settings.wide_align),
            Kind::Scalar(scalar),
            Niche::new(0, size, 0, last),
        )
    }

    fn word(&self) -> u64 {
        self.settings.usize.bytes(self.settings.usize).into()
    }

    fn pointer_layout(&self, ty: &Ty, span: Span) -> Result<Layout> {
        let (word, pointee) = (self.word(), &ty.args[0]);
        let niche = Niche::new(0, word, matches!(ty.head, Head::Reference(_)).into(), u64::MAX);
        if pointee.head != Head::Slice {
            return Ok(Layout::new(ty, word, word, Kind::Scalar(Scalar::Ptr), niche));
        }
        let parts =
            self.layouts(&[Ty::new(ty.head, pointee.args.clone()), Primitive::Usize.into()], span)?;
        Ok(Layout::new(ty, 2 * word, word, Kind::Fields(fields_at(parts, [0, word])), niche))
    }

    fn owner_layout(&self, ty: &Ty, span: Span) -> Result<Layout> {
        let (word, contents) = (self.word(), self.pointee(ty).unwrap_or_else(Ty::unit));
        let mut layout = self.pointer_layout(&contents.borrowed(Mutability::Mutable), span)?;
        if let ("Vec", Kind::Fields(fields)) = (self.library_type(ty), &mut layout.kind) {
            let [address, length, capacity] =
                spmd_runtime::layout::vec_words().map(|position| position * word);
            (fields[0].offset, fields[1].offset) = (address, length);
            (layout.size, layout.niche) =
                (3 * word, Niche::new(capacity, word, 0, self.settings.usize.sign_bit() - 1));
        }
        Ok(Layout { ty: ty.clone(), owns_heap: true, ..layout })
    }

    /// The discriminant of each variant.
    pub fn discriminants(&self, id: DefId) -> Result<Vec<i128>> {
        let adt = self.program.adt(id);
        let (of_value, mut next) = (adt.repr.tag.unwrap_or(Primitive::Isize), 0);
        let values = adt.variants.iter().map(|variant| {
            if let Some(value) = &variant.discriminant {
                let bits = self.evaluate(id, value, of_value.into(), &[])?.bits();
                next = if of_value.is_signed() {
                    of_value.scalar(self.settings.usize).signed(bits).into()
                } else {
                    bits.into()
                };
            }
            next += 1;
            Ok(next - 1)
        });
        values.collect()
    }

    fn enum_layout(&self, id: DefId, ty: &Ty, span: Span) -> Result<Layout> {
        let (adt, discriminants) = (self.program.adt(id), self.discriminants(id)?);
        let payloads =
            (0..adt.variants.len()).map(|variant| self.layouts(&self.fields(ty, variant)?, span));
        let payloads = payloads.collect::<Result<Vec<_>>>()?;
        if self.shared_options.borrow().contains(ty)
            && let Some(niche) = payloads[1][0].niche
        {
            return self.packed_option(ty, &payloads[1][0], niche, span);
        }
        let (tag, is_private) = choose_tag(adt, self.library_type(ty), &discriminants, &payloads);
        let tag = self.layout(&tag.into(), span)?;
        let overlap =
            !is_private && payloads.iter().filter(|fields| !fields.is_empty()).count() > 1;
        let payload_align = payloads.iter().flatten().map(|field| field.align).max().unwrap_or(1);
        let start = if adt.repr.c { tag.size.next_multiple_of(payload_align) } else { tag.size };
        let (ones, mut size) = (u64::MAX >> (64 - 8 * tag.size), start);
        let variants = payloads.into_iter().zip(&discriminants).map(|(layouts, &discriminant)| {
            let mut end = if overlap { start } else { size };
            let offsets: Vec<_> = layouts
                .iter()
                .map(|field| {
                    end = end.next_multiple_of(field.align) + field.size;
                    end - field.size
                })
                .collect();
            size = size.max(end);
            Variant {
                discriminant: discriminant as u64 & ones,
                fields: fields_at(layouts, offsets),
            }
        });
        let variants = variants.collect();
        let (niche, align) = (
            Niche::between(tag.size, &discriminants),
            payload_align.max(tag.align).max(adt.repr.align.unwrap_or(1)),
        );
        let kind =
            Kind::Enum { tag: Field { layout: tag, offset: 0, first: 0 }, variants, overlap };
        let layout = Layout::new(ty, size.next_multiple_of(align), align, kind, niche);
        Ok(Layout { is_private: is_private || layout.is_private, ..layout })
    }

    /// An `Option` as rustc has it. This costs branches, so it is kept for those that a caller shares.
    fn packed_option(
        &self,
        ty: &Ty,
        some: &Rc<Layout>,
        niche: Niche,
        span: Span,
    ) -> Result<Layout> {
        let tag = Field { layout: self.layout(&Primitive::U8.into(), span)?, offset: 0, first: 0 };
        let variants = vec![
            Variant { discriminant: 0, fields: Vec::new() },
            Variant { discriminant: 1, fields: fields_at(vec![some.clone()], [0]) },
        ];
        let ((hidden, niche), kind) = (niche.take(), Kind::Enum { tag, variants, overlap: true });
        Ok(Layout {
            hidden_tag: Some(hidden),
            ..Layout::new(ty, some.size, some.align, kind, niche)
        })
    }
}

/// The type of an enum's tag, and whether rustc lays the enum out in some other way.
fn choose_tag(
    adt: &Adt,
    library_name: &str,
    discriminants: &[i128],
    payloads: &[Vec<Rc<Layout>>],
) -> (Primitive, bool) {
    use Primitive::{I8, I16, I32, I64, U8, U16, U32, U64};
    let is_signed = discriminants.iter().any(|&value| value < 0);
    let fits = |bits: u32| {
        discriminants.iter().all(|value| matches!(value >> (bits - u32::from(is_signed)), 0 | -1))
    };
    let sizes = [(8, U8, I8), (16, U16, I16), (32, U32, I32), (64, U64, I64)];
    let of_at_least = |least: u64| {
        let found = sizes.into_iter().find(|&(bits, ..)| u64::from(bits) >= least && fits(bits));
        found.map_or(I64, |(_, unsigned, signed)| if is_signed { signed } else { unsigned })
    };
    match (adt.repr.tag, library_name, payloads) {
        (Some(tag), ..) => (tag, false),
        _ if adt.repr.c => (of_at_least(32), false),
        (_, "Option", [_, some]) if some[0].niche.is_none() && some[0].align <= 8 => {
            (of_at_least(8 * some[0].align), false)
        }
        _ => {
            (of_at_least(8), payloads.len() < 2 || payloads.iter().any(|fields| !fields.is_empty()))
        }
    }
}
