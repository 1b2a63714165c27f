//! Expressions. Each one has its type with no help from its context, so it can go in any hole.

use super::scope::{Access, Variable};
use super::template::{code, of, typed_code};
use super::{Feature, Generator, Maker, operations};
use crate::program::{Node, Role, Scalar, Ty};

const MAX_DEPTH: u32 = 14;

const LEAVES: &[Maker<Ty>] = &[
    (12, Generator::read_variable),
    (8, Generator::read_own_element),
    (3, Generator::read_effect),
    (2, Generator::cast_variable),
    (2, Generator::read_parameter),
    (1, |g, ty| Some(g.literal(ty))),
];

const BRANCHES: &[Maker<Ty>] = &[
    (30, Generator::operation),
    (8, |g, ty| ty.scalar().is_none().then(|| g.construct(ty))),
    (4, Generator::conditional),
    (5, Generator::gather),
    (1, Generator::block_expression),
    (1, Generator::labelled_block),
    (1, Generator::loop_expression),
    (1, Generator::risky_operation),
    (1, Generator::unchecked_access),
    (2, Generator::match_expression),
    (3, Generator::use_aggregate),
    (5, Generator::call_helper),
    (2, Generator::call_recursive),
    (4, Generator::call_closure),
    (2, Generator::call_generic),
    (2, Generator::call_method),
    (1, Generator::call_trait),
    (2, Generator::iterate),
    (1, Generator::call_kernel),
    (1, Generator::use_other_crate),
    (8, Generator::use_type_parameter),
];

impl Generator {
    pub(super) fn expression(&mut self, ty: &Ty) -> Node {
        // A `bool` leaf is seldom more than an input, so those grow more often.
        let leaf_odds = if *ty == Scalar::Bool.into() { 2 } else { 5 };
        let grows = self.rng.u32(..10) >= leaf_odds && self.can_grow(MAX_DEPTH);
        self.count_step();
        self.scoped(|g| {
            // In a statement with lane-aware code anywhere in it, an update may be the whole gang's.
            if g.scope.shows_lanes {
                g.scope.seal();
            }
            g.make(if grows { BRANCHES } else { LEAVES }, ty)
        })
    }

    fn operation(&mut self, ty: &Ty) -> Option<Node> {
        let scalar = ty.scalar()?;
        let subject = if scalar == Scalar::Bool { self.any_number() } else { scalar };
        let groups = match scalar {
            Scalar::Bool => operations::on_booleans(subject),
            _ if scalar.is_float() => operations::on_floats(scalar),
            _ => operations::on_integers(scalar),
        };
        let tickets: Vec<_> =
            groups.iter().flat_map(|&(weight, group)| vec![group; weight as usize]).collect();
        let group = self.pick(&tickets);
        Some(typed_code!(self, of(ty), [subject, self.any_integer()], self.pick(group)))
    }

    fn iterate(&mut self, ty: &Ty) -> Option<Node> {
        self.needs(Feature::Iterators)?;
        let scalar = ty.scalar().filter(|scalar| scalar.is_integer())?;
        let (template, table) = (self.pick(operations::ITERATIONS), self.table(ty).name);
        let template = format!("{{ let (t, k, y) = (&$0[..5], #usize % 5, #T); {template} }}");
        Some(typed_code!(self, of(ty), [scalar], template, table))
    }

    fn use_other_crate(&mut self, ty: &Ty) -> Option<Node> {
        self.needs(Feature::Crates)?;
        let scalar = ty.scalar().filter(|&scalar| scalar != Scalar::Bool)?;
        Some(typed_code!(self, of(ty), [scalar], self.pick(operations::OTHER_CRATE)))
    }

    fn unchecked_access(&mut self, ty: &Ty) -> Option<Node> {
        let scalar = ty.scalar().filter(|_| self.allows_unchecked())?;
        Some(typed_code!(self, of(ty), [scalar], self.pick(operations::UNCHECKED)))
    }

    fn risky_operation(&mut self, ty: &Ty) -> Option<Node> {
        self.needs(Feature::Panics)?;
        let scalar = ty.scalar().filter(|scalar| scalar.is_integer())?;
        let risky = typed_code!(self, of(ty), [scalar], self.pick(operations::RISKY));
        Some(typed_code!(self, of(ty), [scalar], "if $0 { $1 } else { #T }", self.rare(), risky))
    }

    fn conditional(&mut self, ty: &Ty) -> Option<Node> {
        let template = self.pick(&[
            "if #bool { #T } else { #T }",
            "if #bool { #T } else { #T }",
            "if #bool { #T } else if #bool { #T } else { #T }",
        ]);
        // Between constants, the value looks uniform and is not.
        Some(match self.one_in(4) {
            true => code!(
                self,
                of(ty),
                "if #bool { $0 } else { $1 }",
                self.literal(ty),
                self.literal(ty)
            ),
            false => typed_code!(self, of(ty), [ty.clone()], template),
        })
    }

    fn block_expression(&mut self, ty: &Ty) -> Option<Node> {
        Some(self.body(ty))
    }

    /// Statements and then a value, in braces.
    pub(super) fn body(&mut self, ty: &Ty) -> Node {
        self.scoped(|g| typed_code!(g, of(ty), [ty.clone()], "{ $0\n#T }", g.statements(0..=3)))
    }

    /// Of two variables that fit, the newer is taken.
    fn read_variable(&mut self, ty: &Ty) -> Option<Node> {
        let fit: Vec<Variable> =
            self.scope.readable().filter(|v| v.ty.contains(ty)).cloned().collect();
        let position = self.rng.choice(0..fit.len()).max(self.rng.choice(0..fit.len()))?;
        let Variable { place, ty: whole, .. } = &fit[position];
        Some(self.project(of(ty), place.into(), whole, ty))
    }

    fn cast_variable(&mut self, ty: &Ty) -> Option<Node> {
        let scalar = ty.scalar()?;
        let is_number = |ty: &Ty| ty.scalar().is_some_and(|scalar| scalar != Scalar::Bool);
        let numbers: Vec<Ty> =
            self.scope.readable().map(|v| v.ty.clone()).filter(is_number).collect();
        let from = self.rng.choice(numbers)?;
        let template =
            if scalar == Scalar::Bool { "($0 as u8) % 4 < #small % 4" } else { "$0 as $T" };
        Some(typed_code!(self, of(ty), [scalar], template, self.read_variable(&from)?))
    }

    /// A place of the type that may be assigned, and the variable that it is part of.
    pub(super) fn writable_place(&mut self, ty: &Ty) -> Option<(Node, Variable)> {
        let fit: Vec<&Variable> = self.scope.writable().filter(|v| v.ty.contains(ty)).collect();
        let variable = self.rng.choice(fit)?.clone();
        Some((self.project(Role::Fixed, (&variable.place).into(), &variable.ty, ty), variable))
    }

    /// The type of some place that may be assigned.
    pub(super) fn writable_type(&mut self) -> Option<Ty> {
        let whole = self.rng.choice(self.scope.writable().collect::<Vec<_>>())?.ty.clone();
        Some(self.any_part(&whole))
    }

    /// Declares a new variable, and gives its name.
    pub(super) fn bind(&mut self, ty: &Ty, access: Access) -> String {
        let name = self.name("v");
        self.scope.declare(&name, ty.clone(), access);
        name
    }

    /// A condition that seldom holds, so that a whole gang often passes it by.
    pub(super) fn rare(&mut self) -> Node {
        let role = of(&Scalar::Bool);
        match self.position().filter(|_| !self.one_in(8)) {
            Some(position) if self.rng.bool() => {
                let chosen = self.drawn_parameter(Scalar::Usize, "s.below(2 * t.n + 2)");
                code!(self, role, "$0 == $1", position, chosen)
            }
            Some(position) => {
                let dice = self.drawn_slice(Scalar::U8, "s.below(48) as u8");
                code!(self, role, "$0[$1] == 0 && #bool", dice, position)
            }
            None => code!(self, role, "#int as u8 == 77"),
        }
    }
}
