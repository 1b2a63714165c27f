//! Tuples, arrays, structs and enums: their definitions, values, parts and patterns.

use std::sync::Arc;

use super::scope::Access;
use super::template::{code, of, typed_code};
use super::{Feature, Generator};
use crate::program::{Choice, ItemKind, Node, Part, Record, Role, Scalar, Ty, list};

const DERIVE: &str = "#[derive(Clone, Copy, Debug, PartialEq)]";

impl Generator {
    /// Each may hold those before it.
    pub(super) fn define_aggregates(&mut self) {
        let kinds = [Feature::Tuples, Feature::Arrays, Feature::Structs, Feature::Enums];
        for _ in 0..4 {
            let kind = Some(self.pick(&kinds)).filter(|&kind| self.has(kind));
            let aggregate = match kind {
                None => continue,
                Some(Feature::Tuples) => Ty::Tuple(self.repeat(1..=3, Self::field_type)),
                Some(Feature::Arrays) => {
                    Ty::Array(Box::new(self.field_type()), self.rng.usize(1..=5))
                }
                Some(Feature::Structs) => self.define_struct(),
                Some(_) if self.rng.bool() => Ty::Option(Box::new(self.field_type())),
                Some(_) => self.define_enum(),
            };
            self.aggregates.push(aggregate);
        }
    }

    /// Values are spelled out scalar by scalar, so large types stay at the top.
    fn field_type(&mut self) -> Ty {
        let ty = self.any_type();
        let scalars = ty.spell(&|_| "#".to_owned(), Some("")).matches('#').count();
        if scalars <= 3 { ty } else { self.any_scalar().into() }
    }

    fn define_struct(&mut self) -> Ty {
        let record =
            Record { name: self.name("Struct"), fields: self.repeat(1..=4, Self::field_type) };
        let fields =
            record.fields.iter().enumerate().map(|(index, ty)| format!("pub f{index}: {ty}"));
        let repr = self.pick(&["", "", "#[repr(C)]", "#[repr(C, align(16))]"]);
        self.excuses.extend(repr.contains("align").then_some("cannot confirm how `Option<"));
        let source = format!("{DERIVE} {repr} pub struct {} {{ {} }}", record.name, list(fields));
        self.define(&record.name, ItemKind::Data, Node::text(Role::Fixed, source));
        Ty::Struct(Arc::new(record))
    }

    fn define_enum(&mut self) -> Ty {
        let variants = self.repeat(1..=4, |g| g.repeat(0..=2, Self::field_type));
        let choice = Choice { name: self.name("Enum"), variants };
        let variants = choice
            .variants
            .iter()
            .enumerate()
            .map(|(index, fields)| format!("V{index}({})", list(fields)));
        let repr = self.pick(&["", "", "#[repr(u8)]", "#[repr(i32)]"]);
        let source = format!("{DERIVE} {repr} pub enum {} {{ {} }}", choice.name, list(variants));
        self.define(&choice.name, ItemKind::Data, Node::text(Role::Fixed, source));
        Ty::Enum(Arc::new(choice))
    }

    pub(super) fn construct(&mut self, ty: &Ty) -> Node {
        match ty {
            Ty::Scalar(_) => self.literal(ty),
            Ty::Array(element, len) if self.one_in(3) => {
                typed_code!(self, of(ty), [(**element).clone()], "[#T; $0]", len)
            }
            Ty::Option(inner) if self.rng.bool() => {
                let template =
                    self.pick(&["if #bool { Some(#T) } else { None }", "#bool.then_some(#T)"]);
                typed_code!(self, of(ty), [(**inner).clone()], template)
            }
            _ => {
                let variant = self.rng.usize(..variant_count(ty));
                self.compose(of(ty), ty, variant, |g, field| g.expression(field).into())
            }
        }
    }

    /// A value or a pattern of one variant, with what `field` gives for each of its fields.
    fn compose(
        &mut self,
        role: Role,
        ty: &Ty,
        variant: usize,
        mut field: impl FnMut(&mut Self, &Ty) -> Part,
    ) -> Node {
        let (open, fields, close) = match ty {
            Ty::Scalar(_) => return Node { role, parts: vec![field(self, ty)] },
            Ty::Tuple(fields) => ("(".to_owned(), fields.clone(), ")"),
            Ty::Array(element, len) => ("[".to_owned(), vec![(**element).clone(); *len], "]"),
            Ty::Option(inner) if variant == 0 => ("Some(".to_owned(), vec![(**inner).clone()], ")"),
            Ty::Option(inner) => (format!("None::<{inner}>"), Vec::new(), ""),
            Ty::Struct(record) => (format!("{} {{ ", record.name), record.fields.clone(), "}"),
            Ty::Enum(choice) => {
                (format!("{}::V{variant}(", choice.name), choice.variants[variant].clone(), ")")
            }
        };
        let mut parts = vec![open.into()];
        for (index, field_type) in fields.iter().enumerate() {
            parts.extend(matches!(ty, Ty::Struct(_)).then(|| format!("f{index}: ").into()));
            parts.extend([field(self, field_type), ", ".into()]);
        }
        parts.push(close.into());
        Node { role, parts }
    }

    /// A part of type `wanted`, of a place whose type contains that.
    pub(super) fn project(&mut self, role: Role, place: Part, mut whole: &Ty, wanted: &Ty) -> Node {
        let mut parts = vec![place];
        while whole != wanted {
            let fit = whole.parts().iter().enumerate().filter(|(_, part)| part.contains(wanted));
            let (index, part) = self.pick(&fit.collect::<Vec<_>>());
            parts.push(match whole {
                Ty::Array(_, len) if self.rng.bool() && self.can_grow(u32::MAX) => {
                    self.sealed(|g| code!(g, Role::Fixed, "[#int as usize % $0]", len)).into()
                }
                Ty::Array(_, len) => format!("[{}]", self.rng.usize(..*len)).into(),
                Ty::Struct(_) => format!(".f{index}").into(),
                _ => format!(".{index}").into(),
            });
            whole = part;
        }
        Node { role, parts }
    }

    /// The type itself, or that of a part at any depth.
    pub(super) fn any_part(&mut self, whole: &Ty) -> Ty {
        match self.rng.choice(whole.parts()) {
            Some(part) if !self.one_in(3) => self.any_part(part),
            _ => whole.clone(),
        }
    }

    /// A pattern for one variant, whose bindings it declares.
    fn pattern(&mut self, ty: &Ty, variant: usize) -> Node {
        self.compose(Role::Fixed, ty, variant, |g, field| match g.rng.u32(..6) {
            0 => "_".into(),
            1 if !field.parts().is_empty() => g.pattern(field, 0).into(),
            2 => code!(g, Role::Fixed, "mut @0", g.bind(field, Access::Mutable)).into(),
            _ => Part::Declares(g.bind(field, Access::Constant)),
        })
    }

    fn integer_pattern(&mut self, scalar: Scalar) -> Node {
        let (one, other) = (self.integer(scalar), self.integer(scalar));
        let (low, high) = (one.min(other), one.max(other));
        let template = self.pick(&["$0", "$0 | $1", "$0..=$1", "..=$0", "$1..", "@2 @ $0..=$1"]);
        let name = if template.contains('@') {
            self.bind(&scalar.into(), Access::Constant)
        } else {
            String::new()
        };
        code!(self, Role::Fixed, template, low, high, name)
    }

    /// A `match` whose arms `arm` makes.
    fn any_match(&mut self, role: Role, arm: impl Fn(&mut Self) -> Node) -> Option<Node> {
        self.needs(Feature::Enums)?;
        let ty = self.any_aggregate(|ty| variant_count(ty) > 1).filter(|_| !self.one_in(4));
        let ty = ty.unwrap_or_else(|| self.any_integer().into());
        let tested = self.expression(&ty);
        let arms = self.repeat(1..=3, |g| {
            g.scoped(|g| {
                let variant = g.rng.usize(..variant_count(&ty));
                let pattern = match ty.scalar() {
                    Some(scalar) => g.integer_pattern(scalar),
                    None => g.pattern(&ty, variant),
                };
                let guard = g.sealed(|g| code!(g, Role::Fixed, g.pick(&["", "", "if #bool"])));
                code!(g, Role::Statement, "$0 $1 => $2,", pattern, guard, arm(g))
            })
        });
        Some(code!(
            self,
            role,
            "match $0 { $1\n_ => $2, }",
            tested,
            Node::join(Role::Fixed, arms, "\n"),
            arm(self)
        ))
    }

    pub(super) fn match_expression(&mut self, ty: &Ty) -> Option<Node> {
        self.any_match(of(ty), |g| g.expression(ty))
    }

    pub(super) fn match_statement(&mut self) -> Option<Node> {
        self.any_match(Role::Statement, |g| code!(g, Role::Fixed, "{ $0 }", g.block()))
    }

    /// A `let`, `let else` or `if let`.
    pub(super) fn destructure(&mut self) -> Option<Node> {
        let ty = self.any_aggregate(|_| true)?;
        let (value, variant) = (self.expression(&ty), self.rng.usize(..variant_count(&ty)));
        if !ty.parts().is_empty() {
            return Some(code!(self, Role::Statement, "let $0 = $1;", self.pattern(&ty, 0), value));
        }
        Some(match self.jump().filter(|(_, ends_much)| !ends_much) {
            Some((jump, _)) => code!(
                self,
                Role::Statement,
                "let $0 = $1 else { $2 };",
                self.pattern(&ty, variant),
                value,
                jump
            ),
            None => self.scoped(|g| {
                code!(
                    g,
                    Role::Statement,
                    "if let $0 = $1 { $2 }",
                    g.pattern(&ty, variant),
                    value,
                    g.block()
                )
            }),
        })
    }

    /// A value that comes out of an aggregate, or from comparing two.
    pub(super) fn use_aggregate(&mut self, ty: &Ty) -> Option<Node> {
        let whole = self.any_aggregate(|_| true)?;
        let may_return_none = matches!(&self.scope.returns, Some((Ty::Option(_), jump)) if jump.is_open_at(self.scope.level));
        let template = match &whole {
            Ty::Option(inner)
                if **inner == *ty && may_return_none && !self.scope.is_in_kernel() =>
            {
                "#U?"
            }
            Ty::Option(inner) if **inner == *ty => {
                self.pick(&["#U.unwrap_or(#T)", "#U.or(#U).unwrap_or(#T)"])
            }
            Ty::Option(_) if *ty == Scalar::Bool.into() => {
                self.pick(&["#U.is_some()", "matches!(#U, None)"])
            }
            Ty::Array(element, _) if **element == *ty && self.has(Feature::Iterators) => {
                "{ let x = #U; x.get(#int as usize).copied().unwrap_or(x[0]) }"
            }
            _ if *ty == Scalar::Bool.into() && self.rng.bool() => {
                "{ let (x, y) = (#U, #U); x == y }"
            }
            _ if whole != *ty && whole.contains(ty) => {
                let value = self.sealed(|g| g.expression(&whole));
                return Some(self.project(of(ty), value.into(), &whole, ty));
            }
            _ => return None,
        };
        Some(typed_code!(self, of(ty), [ty.clone(), whole], template))
    }

    pub(super) fn change_array(&mut self) -> Option<Node> {
        let ty = self.writable_type()?;
        let Ty::Array(element, len) = &ty else { return None };
        let template = self.pick(&[
            "$0.swap(#int as usize % $1, #int as usize % $1);",
            "$0.fill(#T);",
            "$0[#int as usize % $1..].fill(#T);",
            "{ let x = #U; $0.copy_from_slice(&x); }",
            "for x in $0.iter_mut() { if #bool { *x = #T; } }",
        ]);
        let (place, variable) = self.writable_place(&ty)?;
        Some(self.sealed(|g| {
            g.scope.hide(&variable.place);
            g.scope.repeat(*len);
            typed_code!(g, Role::Statement, [(**element).clone(), ty.clone()], template, place, len)
        }))
    }

    pub(super) fn any_aggregate(&mut self, is_fit: impl Fn(&Ty) -> bool) -> Option<Ty> {
        self.rng.choice(self.aggregates.iter().filter(|ty| is_fit(ty)).collect::<Vec<_>>()).cloned()
    }
}

fn variant_count(ty: &Ty) -> usize {
    match ty {
        Ty::Option(_) => 2,
        Ty::Enum(choice) => choice.variants.len(),
        _ => 1,
    }
}
