//! Type variables, and unification that can be undone.

use std::cell::Cell;

use oxc_index::IndexVec;

use crate::front::limits::MAX_TYPE_SIZE;
use crate::front::primitive::Primitive;
use crate::front::types::{Head, Ty, TypeVar};

/// What a variable may become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Any,
    /// The type of an integer literal.
    Int,
    Float,
}

impl Sort {
    pub fn admits(self, primitive: Primitive) -> bool {
        match self {
            Sort::Any => true,
            Sort::Int => primitive.is_int(),
            Sort::Float => primitive.is_float(),
        }
    }
}

#[derive(Default)]
pub struct Table {
    vars: IndexVec<TypeVar, (Sort, Option<Ty>)>,
    /// The variables that have values, in the order that they got them.
    bound: Vec<TypeVar>,
    /// The steps left to the walk in progress. Types that share variables can be exponentially large.
    steps: Cell<u32>,
    /// Whether some walk was cut short, after which no answer can be trusted.
    pub overflowed: Cell<bool>,
}

impl Table {
    pub fn fresh(&mut self) -> Ty {
        self.fresh_of(Sort::Any)
    }

    pub fn fresh_of(&mut self, sort: Sort) -> Ty {
        Ty::leaf(Head::Var(self.vars.push((sort, None))))
    }

    pub fn fresh_list(&mut self, count: usize) -> Vec<Ty> {
        (0..count).map(|_| self.fresh()).collect()
    }

    /// The type with its head resolved.
    pub fn shallow(&self, ty: &Ty) -> Ty {
        let mut ty = ty;
        while let Head::Var(var) = ty.head
            && let Some(value) = &self.vars[var].1
        {
            ty = value;
        }
        ty.clone()
    }

    /// What a type may still become, if it is a variable with no value.
    pub fn sort(&self, ty: &Ty) -> Option<Sort> {
        if let Head::Var(var) = self.shallow(ty).head { Some(self.vars[var].0) } else { None }
    }

    pub fn is_unknown(&self, ty: &Ty) -> bool {
        self.sort(ty) == Some(Sort::Any)
    }

    /// The primitive types that a type may turn out to be. None, while it could be anything.
    pub fn primitives(&self, ty: &Ty) -> Vec<Primitive> {
        match self.sort(ty) {
            Some(Sort::Any) => Vec::new(),
            Some(sort) => Primitive::all().filter(|&primitive| sort.admits(primitive)).collect(),
            None => self.shallow(ty).primitive().into_iter().collect(),
        }
    }

    /// Whether a type is sure to be primitive.
    pub fn is_primitive(&self, ty: &Ty) -> bool {
        self.sort(ty)
            .map_or_else(|| self.shallow(ty).primitive().is_some(), |sort| sort != Sort::Any)
    }

    /// The type with every variable that has a value replaced.
    pub fn resolve(&self, ty: &Ty) -> Ty {
        self.steps.set(4 * MAX_TYPE_SIZE);
        self.resolve_within_limit(ty)
    }

    fn resolve_within_limit(&self, ty: &Ty) -> Ty {
        let ty = self.shallow(ty);
        if ty.has_vars && !ty.args.is_empty() && self.step() {
            ty.map_args(|arg| self.resolve_within_limit(arg))
        } else {
            ty
        }
    }

    fn step(&self) -> bool {
        let left = self.steps.get().checked_sub(1);
        self.steps.set(left.unwrap_or(0));
        self.overflowed.set(self.overflowed.get() || left.is_none());
        left.is_some()
    }

    /// Makes two types equal, or changes nothing.
    pub fn unify(&mut self, first: &Ty, second: &Ty) -> bool {
        let snapshot = self.snapshot();
        self.steps.set(4 * MAX_TYPE_SIZE);
        let unified = self.unify_parts(first, second);
        if !unified {
            self.roll_back(snapshot);
        }
        unified
    }

    fn unify_parts(&mut self, first: &Ty, second: &Ty) -> bool {
        let (first, second) = (self.shallow(first), self.shallow(second));
        match (first.head, second.head) {
            (Head::Var(one), Head::Var(other)) if one == other => true,
            // Binding the younger to the older keeps chains short.
            (Head::Var(one), Head::Var(other)) if one < other => {
                self.bind(other, &first) || self.bind(one, &second)
            }
            (Head::Var(one), Head::Var(other)) => {
                self.bind(one, &second) || self.bind(other, &first)
            }
            (Head::Var(var), _) => self.bind(var, &second),
            (_, Head::Var(var)) => self.bind(var, &first),
            (one, other) => {
                let mut pairs = first.args.iter().zip(&second.args);
                one == other
                    && first.args.len() == second.args.len()
                    && self.step()
                    && pairs.all(|(one, other)| self.unify_parts(one, other))
            }
        }
    }

    fn bind(&mut self, var: TypeVar, value: &Ty) -> bool {
        let fits = match self.vars[var].0 {
            Sort::Any => !self.occurs(var, value),
            sort => {
                self.sort(value) == Some(sort)
                    || value.primitive().is_some_and(|primitive| sort.admits(primitive))
            }
        };
        if fits {
            self.vars[var].1 = Some(value.clone());
            self.bound.push(var);
        }
        fits
    }

    fn occurs(&self, var: TypeVar, ty: &Ty) -> bool {
        let ty = self.shallow(ty);
        ty.has_vars
            && (ty.head == Head::Var(var)
                || !self.step()
                || ty.args.iter().any(|arg| self.occurs(var, arg)))
    }

    /// Also a measure of progress: it grows whenever a variable gets a value.
    pub fn snapshot(&self) -> usize {
        self.bound.len()
    }

    pub fn roll_back(&mut self, snapshot: usize) {
        for var in self.bound.drain(snapshot..) {
            self.vars[var].1 = None;
        }
    }

    /// Gives the literals that nothing constrains the types `i32` and `f64`.
    pub fn fall_back(&mut self) {
        for var in self.vars.indices() {
            match self.vars[var] {
                (Sort::Int, None) => self.bind(var, &Primitive::I32.into()),
                (Sort::Float, None) => self.bind(var, &Primitive::F64.into()),
                _ => continue,
            };
        }
    }
}
