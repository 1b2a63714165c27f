//! Places: variables, their parts, and what pointers lead to.

use std::rc::Rc;

use super::{Flow, Lowerer};
use crate::decision::{Decision, Home};
use crate::front::ast::{Expr, ExprKind, Local, Mutability};
use crate::front::constant::Constant;
use crate::front::layout::{Field, Layout};
use crate::front::primitive::Primitive;
use crate::front::types::{Head, Ty};
use crate::ir::{Compare, Note, Op, Value, Var, Variability};

#[derive(Clone)]
pub struct Place {
    pub ty: Ty,
    pub storage: Storage,
}

#[derive(Clone)]
pub enum Storage {
    /// Something that is never written.
    Values(Vec<Value>),
    Vars(Vec<Var>),
    Memory(Value),
    /// An address and a length.
    Slice(Value, Value),
    /// The part of a constant at an offset.
    Constant(Rc<Constant>, u64),
}

impl Place {
    /// The place that a value is in.
    pub fn of_value(layout: &Layout, values: Vec<Value>) -> Place {
        let storage = if layout.scalars.is_some() {
            Storage::Values(values)
        } else {
            Storage::Memory(values[0])
        };
        Place { ty: layout.ty.clone(), storage }
    }
}

impl<'a> Lowerer<'_, 'a> {
    /// The place that an expression names, or a temporary with its value. `access` is what will be
    /// done with it, which chooses between `Index` and `IndexMut`.
    pub(super) fn place(&mut self, expr: &'a Expr, access: Mutability) -> Flow<Place> {
        self.at(expr.span);
        if let Some((_, held)) =
            self.frame.captured.iter().find(|(written, _)| expr.is_same_place(written))
        {
            return Ok(held.clone());
        }
        match &expr.kind {
            ExprKind::Local { local, .. } => self.variable(*local),
            ExprKind::Field(base, name) => {
                let base = self.adjusted_place(base, access)?;
                let position = self
                    .session
                    .field_position(&base.ty, 0, name)
                    .ok_or_else(|| self.invalid("no such field"))?;
                self.at(expr.span);
                self.field(&base, 0, position)
            }
            ExprKind::Index(base, index) => self.index(expr, base, index, access),
            ExprKind::Deref(pointer) => {
                let pointer = self.place(pointer, self.access_through(pointer, access))?;
                self.at(expr.span);
                self.follow(&pointer, access)
            }
            ExprKind::Path(_) => self.path(expr),
            _ => {
                let values = self.unadjusted_value(expr)?;
                Ok(Place::of_value(&*self.layout_at(expr.span)?, values))
            }
        }
    }

    pub(super) fn variable(&self, local: Local) -> Flow<Place> {
        self.frame
            .places
            .get(&local)
            .cloned()
            .ok_or_else(|| self.invalid("this variable has no value here"))
    }

    /// What is done with a pointer's own place, if `access` is done with what it leads to.
    fn access_through(&self, pointer: &Expr, access: Mutability) -> Mutability {
        let is_shared = matches!(
            self.frame.typed.types[&pointer.span].head,
            Head::Reference(Mutability::Shared) | Head::Pointer(_)
        );
        if is_shared { Mutability::Shared } else { access }
    }

    /// The place after the implicit `*`s and unsizing, but before any borrow.
    pub(super) fn adjusted_place(&mut self, expr: &'a Expr, access: Mutability) -> Flow<Place> {
        let adjustment = self.frame.typed.adjustment(expr.span);
        let mut place = match adjustment.derefs {
            0 if access == Mutability::Shared && matches!(expr.kind, ExprKind::Array(_)) => {
                self.promoted_place(expr)?
            }
            0 => self.place(expr, access)?,
            _ => self.place(expr, self.access_through(expr, access))?,
        };
        for _ in 0..adjustment.derefs {
            place = self.follow(&place, access)?;
        }
        if adjustment.unsize { self.unsize(&place) } else { Ok(place) }
    }

    pub(super) fn unsize(&mut self, place: &Place) -> Flow<Place> {
        let Some(length) = place.ty.length() else { return Ok(place.clone()) };
        let storage = Storage::Slice(self.address(place)?[0], self.constant(self.usize(), length));
        Ok(Place { ty: place.ty.args[0].slice(), storage })
    }

    /// What `*` makes of a place, by `Deref` or `DerefMut` if it holds no pointer.
    fn follow(&mut self, place: &Place, access: Mutability) -> Flow<Place> {
        if self.session.pointee(&place.ty).is_some() {
            return self.deref(place);
        }
        let method = access.choose(("Deref", "deref"), ("DerefMut", "deref_mut"));
        let address = self.borrow(place, access)?;
        let pointer = self.call_library(method, &place.ty, vec![address])?;
        self.deref(&pointer)
    }

    /// Whether finding a place runs the user's `Deref` or `Index`.
    pub(super) fn is_overloaded_place(&self, expr: &Expr) -> bool {
        let is_built_in = |base: &Expr, derefs| {
            let ty = (0..derefs)
                .try_fold(self.ty(base.span).ok()?, |ty, _| self.session.pointee(&ty))?;
            let is_indexed = matches!(expr.kind, ExprKind::Index(..));
            (!is_indexed || matches!(ty.head, Head::Array | Head::Slice)).then_some(())
        };
        let (base, derefs) = match &expr.kind {
            ExprKind::Deref(base) => (base, 1),
            ExprKind::Field(base, _) | ExprKind::Index(base, _) => {
                (base, self.frame.typed.adjustment(base.span).derefs)
            }
            _ => return false,
        };
        is_built_in(base, derefs).is_none() || self.is_overloaded_place(base)
    }

    pub(super) fn deref(&mut self, pointer: &Place) -> Flow<Place> {
        let ty =
            self.session.pointee(&pointer.ty).ok_or_else(|| self.invalid("expected a pointer"))?;
        let values = self.read_bits(pointer)?;
        // The library checks its own raw pointers, or says that it does not.
        if matches!(pointer.ty.head, Head::Pointer(_)) && self.frame.call_site.is_none() {
            self.b.effect(Op::Note(Note::Unchecked), &values[..1]);
        }
        Ok(pointed_at(ty, &values))
    }

    pub(super) fn field(&mut self, place: &Place, variant: usize, position: usize) -> Flow<Place> {
        let layout = self.layout(&place.ty)?;
        Ok(self.project(place, &layout.fields(variant)[position]))
    }

    pub(super) fn project(&mut self, place: &Place, field: &Field) -> Place {
        let range = field.first..field.first.saturating_add(field.layout.scalar_count());
        let storage = match &place.storage {
            Storage::Values(values) => Storage::Values(values[range].to_vec()),
            Storage::Vars(vars) => Storage::Vars(vars[range].to_vec()),
            Storage::Memory(address) | Storage::Slice(address, _) => {
                Storage::Memory(self.offset_by(*address, field.offset))
            }
            Storage::Constant(constant, at) => {
                Storage::Constant(constant.clone(), at + field.offset)
            }
        };
        Place { ty: field.layout.ty.clone(), storage }
    }

    fn index(
        &mut self,
        expr: &'a Expr,
        base: &'a Expr,
        index: &'a Expr,
        access: Mutability,
    ) -> Flow<Place> {
        let (sequence, position) = (self.adjusted_place(base, access)?, self.value(index)?);
        self.at(expr.span);
        if let Some(callee) = self.target(expr.span)? {
            let method = self.session.program.known_member("IndexMut", "index_mut");
            let callee = if access == Mutability::Mutable {
                Ty::new(Head::Item(method), callee.args.clone())
            } else {
                callee
            };
            let arguments = vec![self.address(&sequence)?, position];
            let pointer = self.call(&callee, arguments)?;
            return Ok(pointed_at(self.ty(expr.span)?, &pointer));
        }
        let (element, position) = (self.layout(&sequence.ty.args[0])?, self.single(&position)?);
        let fixed = self
            .known(position)
            .filter(|&fixed| sequence.ty.length().is_some_and(|length| fixed < length));
        if let Some(fixed) = fixed {
            return Ok(self.project(&sequence, &Layout::element(&element, fixed)));
        }
        let Storage::Slice(address, length) = self.unsize(&sequence)?.storage else {
            return Err(self.invalid("expected a slice"));
        };
        let (inside, numbers) = (
            self.b.compare(Compare::ULt, position, length),
            [position, length].map(|value| (Primitive::Usize, value)),
        );
        self.note_lookup();
        self.check(inside, "index out of bounds: the len is {1} but the index is {0}", &numbers);
        Ok(Place {
            ty: element.ty.clone(),
            storage: Storage::Memory(self.element_at(address, position, &element)),
        })
    }

    /// Reports leave out the library's own lookups, which the user can do nothing about.
    pub(super) fn note_lookup(&mut self) {
        if let Some(call) = self.frame.call_site {
            self.b.decide(call, Decision::LibraryLooksUp);
        }
    }

    /// A pointer to a place. What has no address is put in a temporary: inference has given one to
    /// every variable that could tell the difference.
    pub(super) fn address(&mut self, place: &Place) -> Flow<Vec<Value>> {
        Ok(match &place.storage {
            Storage::Memory(address) => vec![*address],
            Storage::Slice(address, length) => vec![*address, *length],
            Storage::Constant(constant, at) if !self.layout(&place.ty)?.has_pointers => {
                vec![self.table(&constant.table, *at)]
            }
            Storage::Constant(..) => vec![self.long_lived_copy(place)?],
            Storage::Values(_) | Storage::Vars(_) => {
                let (layout, values) = (self.layout(&place.ty)?, self.read_bits(place)?);
                let address = self.temporary(&layout);
                self.store(&layout, address, &values);
                vec![address]
            }
        })
    }

    /// The address of a constant that holds pointers, which a table cannot.
    fn long_lived_copy(&mut self, constant: &Place) -> Flow<Value> {
        let layout = self.layout(&constant.ty)?;
        if self.returns_pointers {
            let message = "a function that returns a reference cannot borrow a constant that holds references";
            return Err(self.refuse(message, "copy the constant into a variable, and borrow that"));
        }
        self.b.open();
        let address = self.allocate(&layout, Variability::Inferred);
        let stored = self.read(constant).map(|values| self.store(&layout, address, &values));
        self.prologue.extend(self.b.take());
        stored.map(|()| address)
    }

    /// A mutable pointer to a place. To borrow a constant so is to borrow a copy.
    pub(super) fn borrow(&mut self, place: &Place, mutability: Mutability) -> Flow<Vec<Value>> {
        if let (Storage::Constant(..), Mutability::Mutable) = (&place.storage, mutability) {
            let copy = Place::of_value(&*self.layout(&place.ty)?, self.read(place)?);
            return self.address(&copy);
        }
        self.address(place)
    }

    pub(super) fn read(&mut self, place: &Place) -> Flow<Vec<Value>> {
        let layout = self.layout(&place.ty)?;
        if layout.owns_heap || layout.has_atomics {
            let message = format!(
                "kernels cannot move a `{}`, since only their caller can own one",
                self.session.describe(&place.ty, None)
            );
            return Err(self.refuse(message, "borrow it with `&` or `&mut`"));
        }
        self.read_bits(place)
    }

    pub(super) fn read_bits(&mut self, place: &Place) -> Flow<Vec<Value>> {
        let layout = self.layout(&place.ty)?;
        match &place.storage {
            Storage::Values(values) => Ok(values.clone()),
            Storage::Vars(vars) => Ok(vars.iter().map(|&var| self.b.get(var)).collect()),
            Storage::Constant(constant, at) if layout.scalars.is_some() => {
                Ok(self.materialise(&layout, constant, *at))
            }
            Storage::Constant(..) if layout.has_pointers => Err(self.refuse(
                "kernels cannot use so large a constant that holds references",
                "use offsets into one flat table",
            )),
            _ => self.address(place).map(|address| self.load(&layout, address[0])),
        }
    }

    /// Writes over a value, which Rust would drop.
    pub(super) fn assign(&mut self, place: &Place, values: &[Value]) -> Flow<()> {
        if self.layout(&place.ty)?.owns_heap {
            let message = format!(
                "kernels cannot overwrite a `{}`, since that would free memory",
                self.session.describe(&place.ty, None)
            );
            return Err(self.refuse(message, "do this in the caller"));
        }
        self.write(place, values)
    }

    pub(super) fn write(&mut self, place: &Place, values: &[Value]) -> Flow<()> {
        let layout = self.layout(&place.ty)?;
        match &place.storage {
            Storage::Vars(vars) => {
                vars.iter().zip(values).for_each(|(&var, &value)| self.b.set(var, value))
            }
            Storage::Memory(address) => {
                if layout.has_pointers || layout.has_enums && layout.scalar_count() > 1 {
                    self.b.effect(Op::Note(Note::Whole), &[*address]);
                }
                self.store(&layout, *address, values);
            }
            _ => return Err(self.invalid("this cannot be assigned to")),
        }
        Ok(())
    }

    /// Makes a variable, with no value yet.
    pub(super) fn declare(&mut self, local: Local, layout: &Layout) -> Place {
        let declared = self.frame.declared.get(&local).copied();
        let storage = match &layout.scalars {
            Some(scalars)
                if declared.is_none() && !self.frame.typed.variables[&local].addressed =>
            {
                Storage::Vars(scalars.iter().map(|&scalar| self.b.var(scalar)).collect())
            }
            _ => Storage::Memory(self.allocate(layout, declared.unwrap_or(Variability::Inferred))),
        };
        let place = Place { ty: layout.ty.clone(), storage };
        self.house(local, layout, place.clone());
        place
    }

    /// Gives a variable its place, and records that if the variable is one of the user's numbers.
    fn house(&mut self, local: Local, layout: &Layout, place: Place) {
        let home = match &place.storage {
            _ if self.frame.call_site.is_some() || layout.has_pointers => None,
            Storage::Values(values) => Some(Home::Values(values.clone())),
            Storage::Vars(vars) => Some(Home::Vars(vars.clone())),
            Storage::Memory(address) => Some(Home::Memory(*address)),
            Storage::Slice(..) | Storage::Constant(..) => None,
        };
        home.into_iter().for_each(|home| self.b.decide(local, Decision::Variable(home)));
        self.frame.places.insert(local, place);
    }

    /// Makes a variable that starts with a value.
    pub(super) fn define(
        &mut self,
        local: Local,
        mutable: bool,
        layout: &Layout,
        values: Vec<Value>,
    ) -> Flow<()> {
        let stays =
            layout.scalars.is_none() || !mutable && !self.frame.typed.variables[&local].addressed;
        if stays && !self.frame.declared.contains_key(&local) {
            self.house(local, layout, Place::of_value(layout, values));
            return Ok(());
        }
        let place = self.declare(local, layout);
        self.write(&place, &values)
    }
}

/// The place behind a pointer.
pub fn pointed_at(ty: Ty, pointer: &[Value]) -> Place {
    let storage = if let [address, length] = *pointer {
        Storage::Slice(address, length)
    } else {
        Storage::Memory(pointer[0])
    };
    Place { ty, storage }
}
