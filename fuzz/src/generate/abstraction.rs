//! Closures, generic helpers, methods, operators and traits.

use super::scope::{Access, Closure, Jump};
use super::template::{code, of, typed_code};
use super::{Feature, Generator};
use crate::program::{ItemKind, Node, Role, Scalar, Ty};

/// A generic helper named `$0`, and a call of it that gives a `$T`. `$1` is a closure from `$T` to `$T`.
const GENERICS: &[(&str, &str)] = &[
    ("fn $0<T: Copy>(c: bool, a: T, b: T) -> T { if c { return a; } b }", "$0(#bool, #T, #T)"),
    (
        "fn $0<T: Copy, const N: usize>(items: [T; N], k: usize) -> T { items[k % N] }",
        "$0([#T, #T, #T], #usize)",
    ),
    ("fn $0<A: Copy, B: Copy>(pair: (A, B)) -> (B, A) { (pair.1, pair.0) }", "$0((#U, #T)).0"),
    (
        "fn $0<T: Copy + PartialEq>(a: T, b: T, c: T) -> T { if a == b { c } else { a } }",
        "$0::<$T>(#T, #T, #T)",
    ),
    (
        "fn $0<T: Copy>(mut a: T, mut b: T, k: u8) -> T { for _ in 0..k % 4 { std::mem::swap(&mut a, &mut b); } a }",
        "$0(#T, #T, #u8)",
    ),
    (
        "fn $0<T, F: Fn(T) -> T>(k: u8, mut x: T, f: F) -> T { for _ in 0..k % 3 { x = f(x); } x }",
        "$0(#u8, #T, $1)",
    ),
    (
        "fn $0<T: Copy>(c: bool, x: T, f: impl Fn(T) -> T) -> T { if c { f(f(x)) } else { x } }",
        "$0(#bool, #T, $1)",
    ),
];

/// Calls of the library that give a `$T`. `$0` is a closure from `$U` to `$T`.
const CLOSURE_TAKERS: &[&str] = &[
    "[#U, #U].map($0)[#usize % 2]",
    "#bool.then_some(#U).map($0).unwrap_or(#T)",
    "[#U, #U, #U].iter().copied().map($0).fold(#T, |x, y| if x == y { x } else { y })",
];

/// How often a template may call a closure or a method.
const MAX_CLOSURE_CALLS: usize = 3;

const OPERATORS: &[(&str, &str, &str)] =
    &[("Add", "add", "+"), ("Sub", "sub", "-"), ("Mul", "mul", "*"), ("BitXor", "bitxor", "^")];

impl Generator {
    /// It captures only what never changes, so the borrow checker lets it live anywhere.
    fn closure(&mut self, parameter: &Ty, result: &Ty) -> Node {
        self.sealed(|g| {
            g.scope.variables.retain(|variable| variable.access == Access::Constant);
            g.scope.labels.clear();
            g.scope.is_uniform = false;
            g.scope.repeat(MAX_CLOSURE_CALLS);
            g.scope.returns = Some((result.clone(), Jump::up_to(g.scope.level)));
            g.scope.gang = g.scope.gang.as_ref().map(|gang| gang.seen_from_closure());
            let name = g.bind(parameter, Access::Constant);
            let types = [parameter.clone(), result.clone()];
            typed_code!(g, Role::Fixed, types, "|@0: $T| -> $U { $1 }", name, g.body(result))
        })
    }

    pub(super) fn define_closure(&mut self) -> Option<Node> {
        self.needs(Feature::Closures)?;
        let (name, parameter, result) = (self.name("c"), self.any_type(), self.any_type());
        let code = self.callable(&name, |g| g.closure(&parameter, &result));
        self.scope.closures.push(Closure {
            name: name.clone(),
            parameter,
            result,
            level: self.scope.level,
        });
        Some(code!(self, Role::Statement, "let @0 = $1;", name, code))
    }

    pub(super) fn call_closure(&mut self, ty: &Ty) -> Option<Node> {
        self.needs(Feature::Closures)?;
        let fit =
            self.scope.closures.iter().filter(|c| c.result == *ty && c.level <= self.scope.level);
        if let Some(Closure { name, parameter, .. }) =
            self.rng.choice(fit.cloned().collect::<Vec<_>>())
        {
            self.call_again(&name)?;
            return Some(typed_code!(self, of(ty), [parameter], "$0(#T)", name));
        }
        self.one_in(3).then_some(())?;
        let parameter = self.any_type();
        let closure = self.closure(&parameter, ty);
        Some(typed_code!(self, of(ty), [ty.clone(), parameter], self.pick(CLOSURE_TAKERS), closure))
    }

    /// A closure that changes a variable, called under two masks.
    pub(super) fn mutating_closure(&mut self) -> Option<Node> {
        self.needs(Feature::Closures)?;
        let ty = self.writable_type()?;
        let (place, variable) = self.writable_place(&ty)?;
        let template =
            "{ let mut f = |x: $T| { if #bool { $0 = x; } }; f(#T); if #bool { f(#T); } }";
        Some(self.sealed(|g| {
            g.scope.hide(&variable.place);
            g.scope.repeat(MAX_CLOSURE_CALLS);
            typed_code!(g, Role::Statement, [ty], template, place)
        }))
    }

    pub(super) fn call_generic(&mut self, ty: &Ty) -> Option<Node> {
        self.needs(Feature::Generics)?;
        let number = self.rng.usize(..GENERICS.len());
        let ((definition, call), name) = (GENERICS[number], format!("generic{number}"));
        let closure = match call.contains("$1") {
            true => self.needs(Feature::Closures).map(|()| self.closure(ty, ty))?,
            false => Node::text(Role::Fixed, ""),
        };
        if !self.is_defined(&name) {
            let code = code!(self, Role::Fixed, definition, &name);
            self.define(&name, ItemKind::Function, code);
        }
        Some(typed_code!(self, of(ty), [ty.clone(), self.any_type()], call, name, closure))
    }

    fn is_defined(&self, name: &str) -> bool {
        self.items.iter().any(|item| item.name == name)
    }

    /// A method or an operator of a struct or an enum.
    pub(super) fn call_method(&mut self, ty: &Ty) -> Option<Node> {
        self.can_call(Feature::Traits)?;
        let owner = self.any_aggregate(|ty| matches!(ty, Ty::Struct(_) | Ty::Enum(_)))?;
        if owner == *ty && self.rng.bool() {
            return self.call_operator(ty);
        }
        let changed = self.writable_place(&owner).filter(|_| self.rng.bool());
        let (receiver, place, access) = match changed {
            Some(_) => ("&mut self", "(*self)", Access::Mutable),
            None => self.pick(&[
                ("self", "self", Access::Constant),
                ("&self", "(*self)", Access::Constant),
            ]),
        };
        let (name, parameter) = (self.name("method"), self.any_type());
        let ((argument, body), tables) = self.in_function(ty, |g| {
            g.scope.declare(place, owner.clone(), access);
            (g.bind(&parameter, Access::Constant), g.body(ty))
        });
        let signature = format!(
            "fn {name}({receiver}, {argument}: {parameter}{}) -> {ty}",
            tables.declarations()
        );
        let code = code!(self, Role::Fixed, "impl $0 { $1 { $2 } }", &owner, signature, body);
        self.define(&name, ItemKind::Trait, code);
        let tables = self.table_arguments(&tables.elements());
        let receiver =
            changed.map_or_else(|| self.sealed(|g| g.expression(&owner)), |(place, _)| place);
        Some(typed_code!(
            self,
            of(ty),
            [parameter],
            "{ let x = #T; $0.$1(x$2) }",
            receiver,
            name,
            tables
        ))
    }

    fn call_operator(&mut self, ty: &Ty) -> Option<Node> {
        let (operator, method, sign) = self.pick(OPERATORS);
        let header = format!("impl std::ops::{operator} for {ty}");
        let is_defined = |g: &Self| g.items.iter().any(|item| item.code.starts_with(&header));
        if is_defined(self) {
            self.call_again(&header)?;
        } else {
            let (other, body) = self.callable(&header, |g| g.self_contained_body(ty, ty, ty))?;
            let template = "$0 { type Output = $T; fn $1(self, $2: $T) -> $T { $3 } }";
            let code = typed_code!(
                self,
                Role::Fixed,
                [ty.clone()],
                template,
                &header,
                method,
                other,
                body
            );
            // Its body may have used the operator, and so defined it.
            if !is_defined(self) {
                self.define(&ty.to_string(), ItemKind::Trait, code);
            }
        }
        Some(typed_code!(self, of(ty), [ty.clone()], "#T $0 #T", sign))
    }

    /// The parameter and the body of a method whose signature is fixed, unless it wants tables.
    fn self_contained_body(
        &mut self,
        owner: &Ty,
        parameter: &Ty,
        result: &Ty,
    ) -> Option<(String, Node)> {
        let (made, tables) = self.in_function(result, |g| {
            g.scope.declare("self", owner.clone(), Access::Constant);
            g.scope.repeat(MAX_CLOSURE_CALLS);
            (g.bind(parameter, Access::Constant), g.body(result))
        });
        tables.elements().is_empty().then_some(made)
    }

    /// A trait with a provided method, which a generic helper reaches for one of two types.
    pub(super) fn call_trait(&mut self, ty: &Ty) -> Option<Node> {
        self.can_call(Feature::Traits)?;
        let other = Some(self.any_type()).filter(|other| other != ty)?;
        let (name, helper) = (self.name("Trait"), self.name("through"));
        for implementor in [ty, &other] {
            let (parameter, body) =
                self.self_contained_body(implementor, &Scalar::U8.into(), implementor)?;
            let template =
                "impl $0 for $T { const SALT: u8 = #small; fn step$0(self, $1: u8) -> $T { $2 } }";
            let code = typed_code!(
                self,
                Role::Fixed,
                [implementor.clone()],
                template,
                &name,
                parameter,
                body
            );
            self.define(&name, ItemKind::Trait, code);
        }
        let template = "trait $0: Copy { const SALT: u8; fn step$0(self, k: u8) -> Self;\n\
            fn steps$0(self, k: u8) -> Self { if k & 1 == 0 { self } else { self.step$0(k).step$0(Self::SALT) } } }\n\
            fn $1<A: $0, B: $0>(a: A, b: B, k: u8) -> (A, B) { (a.steps$0(k), B::step$0(b, k >> 1)) }";
        let code = code!(self, Role::Fixed, template, &name, &helper);
        self.define(&helper, ItemKind::Trait, code);
        let template = self.pick(&["$0(#T, #U, #u8).0", "$0(#U, #T, #u8).1"]);
        Some(typed_code!(self, of(ty), [ty.clone(), other], template, helper))
    }
}
