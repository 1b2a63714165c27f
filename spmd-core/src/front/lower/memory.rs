//! Values in and out of memory, and aggregates out of their parts.

use std::rc::Rc;

use super::Lowerer;
use crate::front::constant::Constant;
use crate::front::layout::{Field, Kind, Layout, Variant};
use crate::front::niche::HiddenTag;
use crate::ir::{Cast, Compare, Op, Scalar, Table, Value};

impl Lowerer<'_, '_> {
    pub(super) fn offset_by(&mut self, address: Value, bytes: u64) -> Value {
        if bytes == 0 {
            return address;
        }
        let bytes = self.constant(self.usize(), bytes);
        self.b.offset(address, bytes, 1)
    }

    pub(super) fn element_at(&mut self, address: Value, index: Value, element: &Layout) -> Value {
        self.b.offset(address, index, element.size.cast_signed())
    }

    pub(super) fn load(&mut self, layout: &Layout, address: Value) -> Vec<Value> {
        if layout.scalars.is_none() {
            let copy = self.temporary(layout);
            self.copy(layout, address, copy);
            return vec![copy];
        }
        self.gather(layout, 0, &mut |this, scalar, offset| {
            this.load_scalar(address, scalar, offset)
        })
    }

    fn load_scalar(&mut self, address: Value, scalar: Scalar, offset: u64) -> Value {
        let address = self.offset_by(address, offset);
        self.b.value(Op::Load, &[address], scalar)
    }

    /// The tag of an `Option` at an address.
    pub(super) fn load_hidden_tag(&mut self, hidden: HiddenTag, address: Value) -> Value {
        let bits = self.load_scalar(address, hidden.scalar(), hidden.offset);
        self.reveal(hidden, bits)
    }

    /// The tag of an `Option` whose niche holds `bits`.
    pub(super) fn reveal(&mut self, hidden: HiddenTag, bits: Value) -> Value {
        let is_some = self.b.compare_const(Compare::Ne, bits, hidden.none);
        self.b.cast(Cast::ZeroExtend, is_some, Scalar::I8)
    }

    /// This goes before the fields. That of `Some` overwrites a hidden tag, but maybe as another
    /// type, and the IR lets a load see only the stores of its own type.
    fn store_tag(&mut self, layout: &Layout, address: Value, tag: Value) {
        let Some(hidden) = layout.hidden_tag else {
            return self.b.effect(Op::Store, &[address, tag]);
        };
        let [some, none] =
            [hidden.some, hidden.none].map(|bits| self.constant(hidden.scalar(), bits));
        let is_some = self.b.compare_const(Compare::Ne, tag, 0);
        let (address, bits) =
            (self.offset_by(address, hidden.offset), self.b.select(is_some, some, none));
        self.b.effect(Op::Store, &[address, bits]);
    }

    /// Makes each scalar of a value from its type and its offset, in every variant.
    fn gather(
        &mut self,
        layout: &Layout,
        at: u64,
        make: &mut impl FnMut(&mut Self, Scalar, u64) -> Value,
    ) -> Vec<Value> {
        match (&layout.kind, layout.hidden_tag) {
            (Kind::Scalar(scalar), _) => vec![make(self, *scalar, at)],
            (_, Some(hidden)) => {
                let bits = make(self, hidden.scalar(), at + hidden.offset);
                [
                    vec![self.reveal(hidden, bits)],
                    self.gather(&layout.fields(1)[0].layout, at, make),
                ]
                .concat()
            }
            _ => layout
                .parts()
                .iter()
                .flat_map(|part| self.gather(&part.layout, at + part.offset, make))
                .collect(),
        }
    }

    pub(super) fn store(&mut self, layout: &Layout, address: Value, values: &[Value]) {
        match &layout.kind {
            _ if layout.scalars.is_none() => self.copy(layout, values[0], address),
            Kind::Scalar(_) => self.b.effect(Op::Store, &[address, values[0]]),
            Kind::Enum { variants, overlap: true, .. } => {
                self.store_tag(layout, address, values[0]);
                self.for_active_variant(values[0], variants, |this, field| {
                    this.store_field(field, address, values)
                });
            }
            _ => layout.parts().iter().for_each(|part| self.store_field(part, address, values)),
        }
    }

    /// Stores one field out of the scalars of the whole.
    fn store_field(&mut self, field: &Field, address: Value, whole: &[Value]) {
        let address = self.offset_by(address, field.offset);
        self.store(&field.layout, address, &whole[field.first..]);
    }

    fn for_active_variant(
        &mut self,
        tag: Value,
        variants: &[Variant],
        mut each: impl FnMut(&mut Self, &Field),
    ) {
        for variant in variants.iter().filter(|variant| !variant.fields.is_empty()) {
            let mut all =
                |this: &mut Self| variant.fields.iter().for_each(|field| each(this, field));
            match self.known(tag) {
                Some(known) if known == variant.discriminant => all(self),
                Some(_) => {}
                None => {
                    let is_active = self.b.compare_const(Compare::Eq, tag, variant.discriminant);
                    self.when(is_active, all);
                }
            }
        }
    }

    fn copy(&mut self, layout: &Layout, from: Value, to: Value) {
        let copy_field = |this: &mut Self, field: &Field| {
            let (from, to) = (this.offset_by(from, field.offset), this.offset_by(to, field.offset));
            this.copy(&field.layout, from, to);
        };
        match &layout.kind {
            // The function is refused when it ends.
            _ if self.is_too_large() => {}
            _ if layout.scalars.is_some() => {
                let values = self.load(layout, from);
                self.store(layout, to, &values);
            }
            Kind::Array(element, length) => self.for_each_index(*length, |this, index| {
                let (from, to) =
                    (this.element_at(from, index, element), this.element_at(to, index, element));
                this.copy(element, from, to);
            }),
            Kind::Enum { tag, variants, .. } => {
                let tag = match layout.hidden_tag {
                    Some(hidden) => self.load_hidden_tag(hidden, from),
                    None => self.load(&tag.layout, from)[0],
                };
                self.store_tag(layout, to, tag);
                self.for_active_variant(tag, variants, copy_field);
            }
            _ => layout.fields(0).iter().for_each(|field| copy_field(self, field)),
        }
    }

    /// The value of a variant, or of anything else with fields or elements, from those in order.
    pub(super) fn assemble(
        &mut self,
        layout: &Layout,
        variant: usize,
        values: Vec<Vec<Value>>,
    ) -> Vec<Value> {
        let (mut fields, mut values) = (layout.fields(variant).to_vec(), values);
        match &layout.kind {
            Kind::Array(element, _) => {
                fields =
                    (0..values.len() as u64).map(|index| Layout::element(element, index)).collect()
            }
            Kind::Enum { tag, variants, .. } => {
                let scalar = tag.layout.scalars.as_ref().map_or(Scalar::I8, |scalars| scalars[0]);
                fields.push(tag.clone());
                values.push(vec![self.constant(scalar, variants[variant].discriminant)]);
            }
            _ => {}
        }
        let Some(scalars) = &layout.scalars else {
            let whole = self.temporary(layout);
            if let Kind::Enum { .. } = layout.kind
                && let Some(tag) = values.pop()
            {
                self.store_tag(layout, whole, tag[0]);
            }
            for (field, values) in fields.iter().zip(values) {
                let address = self.offset_by(whole, field.offset);
                self.store(&field.layout, address, &values);
            }
            return vec![whole];
        };
        let mut whole = vec![None; scalars.len()];
        for (field, values) in fields.iter().zip(values) {
            whole[field.first..]
                .iter_mut()
                .zip(values)
                .for_each(|(slot, value)| *slot = Some(value));
        }
        whole
            .into_iter()
            .zip(scalars)
            .map(|(value, &scalar)| {
                value.unwrap_or_else(|| self.b.value(Op::Arbitrary, &[], scalar))
            })
            .collect()
    }

    /// A value that nothing may depend on.
    pub(super) fn arbitrary(&mut self, layout: &Layout) -> Vec<Value> {
        let Some(scalars) = &layout.scalars else { return vec![self.temporary(layout)] };
        scalars.iter().map(|&scalar| self.b.value(Op::Arbitrary, &[], scalar)).collect()
    }

    pub(super) fn table(&mut self, table: &Rc<Table>, offset: u64) -> Value {
        let tables = &mut self.output.tables;
        let id = *self
            .output
            .table_ids
            .entry(table.clone())
            .or_insert_with(|| tables.push(Table::clone(table)));
        self.note_lookup();
        let start = self.b.value(Op::Table(id), &[], Scalar::Ptr);
        self.offset_by(start, offset)
    }

    /// The part of a constant at `at`, which has to be a list of scalars.
    pub(super) fn materialise(
        &mut self,
        layout: &Layout,
        constant: &Constant,
        at: u64,
    ) -> Vec<Value> {
        self.gather(layout, at, &mut |this, scalar, at| this.constant_scalar(constant, scalar, at))
    }

    pub(super) fn constant_scalar(
        &mut self,
        constant: &Constant,
        scalar: Scalar,
        at: u64,
    ) -> Value {
        match (scalar, constant.pointers.iter().find(|pointer| pointer.at == at)) {
            (Scalar::Ptr, Some(pointer)) => self.table(&pointer.target, pointer.offset),
            (Scalar::Ptr, None) => self.b.value(Op::Arbitrary, &[], scalar),
            // A pointer is read as an integer to find a hidden tag, which only needs it not to be null.
            (_, Some(_)) => self.constant(scalar, u64::MAX),
            _ => self.constant(scalar, constant.read(at, scalar.bytes(self.usize()).into())),
        }
    }
}
