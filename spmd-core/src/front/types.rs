//! Types. Lifetimes are left to rustc.

use std::rc::Rc;

use super::ast::Mutability;
use super::primitive::Primitive;
use super::program::DefId;
use crate::source::Span;

oxc_index::define_index_type! {
    /// A type that is yet to be inferred.
    pub struct TypeVar = u32;
}

/// What is applied to a type's arguments. Some heads make things that are not types to Rust, but
/// are substituted and unified as types are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    Primitive(Primitive),
    Never,
    /// `&str`, which is always a literal.
    Str,
    Tuple,
    /// `(element, length)`
    Array,
    Slice,
    Reference(Mutability),
    Pointer(Mutability),
    Adt(DefId),
    /// A function or a constant, with the generic arguments of its parent and then its own.
    Item(DefId),
    /// A variant, or a struct as its variant 0, with the arguments of its type.
    Variant(DefId, usize),
    /// `(parameters, result, generic arguments of the owner..)`
    Closure(DefId, Span),
    /// The bits of a const argument.
    Const(u64),
    /// `(Self, arguments..)`
    Trait(DefId),
    /// An associated type, with the arguments of its trait.
    Assoc(DefId),
    Param(u32),
    Var(TypeVar),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Ty(Rc<TyData>);

#[derive(Debug, PartialEq, Eq, Hash)]
pub struct TyData {
    pub head: Head,
    pub args: Vec<Ty>,
    /// How many heads it has in all.
    pub size: u32,
    pub has_vars: bool,
    pub has_params: bool,
    pub has_assoc: bool,
}

impl std::ops::Deref for Ty {
    type Target = TyData;

    fn deref(&self) -> &TyData {
        &self.0
    }
}

impl From<Primitive> for Ty {
    fn from(primitive: Primitive) -> Ty {
        Ty::leaf(Head::Primitive(primitive))
    }
}

impl Ty {
    pub fn new(head: Head, args: Vec<Ty>) -> Ty {
        let mut data = TyData {
            head,
            args: Vec::new(),
            size: 1,
            has_vars: matches!(head, Head::Var(_)),
            has_params: matches!(head, Head::Param(_)),
            has_assoc: matches!(head, Head::Assoc(_)),
        };
        for arg in &args {
            data.size = data.size.saturating_add(arg.size);
            data.has_vars |= arg.has_vars;
            data.has_params |= arg.has_params;
            data.has_assoc |= arg.has_assoc;
        }
        Ty(Rc::new(TyData { args, ..data }))
    }

    pub fn leaf(head: Head) -> Ty {
        Ty::new(head, Vec::new())
    }

    pub fn unit() -> Ty {
        Ty::leaf(Head::Tuple)
    }

    pub fn array(&self, length: u64) -> Ty {
        Ty::new(Head::Array, vec![self.clone(), Ty::leaf(Head::Const(length))])
    }

    pub fn slice(&self) -> Ty {
        Ty::new(Head::Slice, vec![self.clone()])
    }

    pub fn borrowed(&self, mutability: Mutability) -> Ty {
        Ty::new(Head::Reference(mutability), vec![self.clone()])
    }

    pub fn primitive(&self) -> Option<Primitive> {
        if let Head::Primitive(primitive) = self.head { Some(primitive) } else { None }
    }

    /// The length of an array whose type is fully known.
    pub fn length(&self) -> Option<u64> {
        match (self.head, self.args.get(1).map(|length| length.head)) {
            (Head::Array, Some(Head::Const(length))) => Some(length),
            _ => None,
        }
    }

    /// What is left when every outer reference is taken off.
    pub fn peeled(&self) -> &Ty {
        if let Head::Reference(_) = self.head { self.args[0].peeled() } else { self }
    }

    /// Whether `test` holds for this type or one inside it.
    pub fn any(&self, test: &impl Fn(&Ty) -> bool) -> bool {
        test(self) || self.args.iter().any(|arg| arg.any(test))
    }

    pub fn map_args(&self, map: impl FnMut(&Ty) -> Ty) -> Ty {
        Ty::new(self.head, self.args.iter().map(map).collect())
    }

    pub fn substitute(&self, args: &[Ty]) -> Ty {
        match self.head {
            Head::Param(index) => args.get(index as usize).unwrap_or(self).clone(),
            _ if self.has_params => self.map_args(|arg| arg.substitute(args)),
            _ => self.clone(),
        }
    }
}

/// A trait bound, or with `equals` the value of an associated type.
#[derive(Clone, Debug, PartialEq)]
pub struct Goal {
    pub subject: Ty,
    pub equals: Option<Ty>,
}

impl Goal {
    pub fn holds(of_trait: DefId, args: Vec<Ty>) -> Goal {
        Goal { subject: Ty::new(Head::Trait(of_trait), args), equals: None }
    }

    pub fn substitute(&self, args: &[Ty]) -> Goal {
        Goal {
            subject: self.subject.substitute(args),
            equals: self.equals.as_ref().map(|ty| ty.substitute(args)),
        }
    }
}
