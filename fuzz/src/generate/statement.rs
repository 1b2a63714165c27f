//! Statements, but for loops.

use std::ops::RangeInclusive;

use super::scope::{Access, Label};
use super::template::{code, typed_code};
use super::{Feature, Generator, Maker, operations};
use crate::program::{Node, Part, Role, Scalar, Ty};

const MAX_DEPTH: u32 = 9;

const SIMPLE: &[Maker<()>] = &[
    (8, |g, ()| Some(g.declaration())),
    (10, |g, ()| g.assignment()),
    (14, |g, ()| g.any_effect()),
    (14, |g, ()| g.lane_declaration()),
    (1, |g, ()| g.declared_variability()),
];

const COMPOUND: &[Maker<()>] = &[
    (10, |g, ()| Some(g.branch(&mut Generator::block))),
    (8, |g, ()| g.plain_loop(&mut Generator::block)),
    (10, |g, ()| g.guarded_jump()),
    (1, |g, ()| g.assertion()),
    (1, |g, ()| g.parallel_assignment()),
    (3, |g, ()| g.match_statement()),
    (2, |g, ()| g.destructure()),
    (3, |g, ()| g.shared_reference()),
    (3, |g, ()| g.mutable_reference()),
    (3, |g, ()| g.define_closure()),
    (1, |g, ()| g.mutating_closure()),
    (1, |g, ()| g.change_array()),
];

/// Makes the statements inside some construct.
pub type Inside<'a> = &'a mut dyn FnMut(&mut Generator) -> Node;

impl Generator {
    /// What it declares stays in scope.
    pub(super) fn statement(&mut self) -> Node {
        let outer = self.scope.level;
        self.scope.level = self.raised_level();
        let grows = self.rng.bool() && self.can_grow(MAX_DEPTH);
        let statement = self.make(if grows { COMPOUND } else { SIMPLE }, &());
        self.scope.level = outer;
        statement
    }

    pub(super) fn statements(&mut self, count: RangeInclusive<u32>) -> Node {
        let count = if self.budget == 0 { *count.start()..=*count.start() } else { count };
        Node::join(Role::Block, self.repeat(count, Self::statement), "\n")
    }

    pub(super) fn block(&mut self) -> Node {
        self.scoped(|g| g.statements(1..=3))
    }

    pub(super) fn declaration(&mut self) -> Node {
        let ty = self.any_type();
        // Where it is assigned under a varying condition, a constant looks uniform and is not.
        let value = if self.one_in(4) { self.literal(&ty) } else { self.expression(&ty) };
        let (template, access) = self.pick(&[
            ("let @0 = $1;", Access::Constant),
            ("let mut @0 = $1;", Access::Mutable),
            ("let mut @0 = $1;", Access::Mutable),
            ("let mut @0: $T = $1;", Access::Mutable),
        ]);
        typed_code!(self, Role::Statement, [ty.clone()], template, self.bind(&ty, access), value)
    }

    fn assignment(&mut self) -> Option<Node> {
        let ty = self.writable_type()?;
        let (place, _) = self.writable_place(&ty)?;
        Some(self.assign(place.into(), &ty))
    }

    /// A plain or compound assignment.
    pub(super) fn assign(&mut self, place: Part, ty: &Ty) -> Node {
        let template = match ty.scalar() {
            Some(scalar) if self.rng.bool() => self.pick(operations::compound_assignments(scalar)),
            _ => "$0 = #T;",
        };
        typed_code!(self, Role::Statement, [ty.clone()], template, place)
    }

    fn parallel_assignment(&mut self) -> Option<Node> {
        let types = [self.writable_type()?, self.writable_type()?];
        let (first, second) =
            (self.writable_place(&types[0])?.0, self.writable_place(&types[1])?.0);
        Some(typed_code!(self, Role::Statement, types, "($0, $1) = (#T, #U);", first, second))
    }

    pub(super) fn branch(&mut self, inside: Inside) -> Node {
        let condition = if self.one_in(8) { self.rare() } else { self.condition() };
        let block = inside(self);
        match self.rng.u32(..5) {
            0 => code!(
                self,
                Role::Statement,
                "if $0 { $1 } else { $2 }",
                condition,
                block,
                self.block()
            ),
            1 => code!(
                self,
                Role::Statement,
                "if $0 { $2 } else { $1 }",
                condition,
                block,
                self.block()
            ),
            _ => code!(self, Role::Statement, "if $0 { $1 }", condition, block),
        }
    }

    pub(super) fn condition(&mut self) -> Node {
        self.expression(&Scalar::Bool.into())
    }

    fn guarded_jump(&mut self) -> Option<Node> {
        let (jump, ends_much) = self.jump()?;
        let condition = if ends_much || self.one_in(6) { self.rare() } else { self.condition() };
        let before = self.scoped(|g| g.statements(0..=1));
        Some(code!(self, Role::Statement, "if $0 { $1\n$2; }", condition, before, jump))
    }

    /// A `break`, `continue` or `return`, and whether it may cut a `foreach` short or skip it.
    pub(super) fn jump(&mut self) -> Option<(Node, bool)> {
        let level = self.scope.level;
        let position = self
            .rng
            .usize(..=self.scope.labels.len())
            .max(self.rng.usize(..=self.scope.labels.len()));
        let Some(label) = position.checked_sub(1).map(|index| self.scope.labels[index].clone())
        else {
            let (ty, _) = self.scope.returns.clone().filter(|(_, jump)| jump.is_open_at(level))?;
            return Some((
                typed_code!(self, Role::Fixed, [ty], "return #T"),
                self.scope.is_in_kernel(),
            ));
        };
        let Label { name, is_loop, value, breaks, continues } = label;
        let is_innermost = is_loop && position == self.scope.labels.len();
        let name = if is_innermost && self.rng.bool() { String::new() } else { format!("'{name}") };
        let gang_position = self.scope.gang.as_ref().map_or(0, |gang| gang.label_count);
        if continues.is_open_at(level) && self.rng.bool() {
            return Some((code!(self, Role::Fixed, "continue $0", name), position < gang_position));
        }
        let jump = match breaks.is_open_at(level).then_some(value)? {
            Some(ty) => typed_code!(self, Role::Fixed, [ty], "break $0 (#T)", name),
            None => code!(self, Role::Fixed, "break $0", name),
        };
        Some((jump, position <= gang_position))
    }

    fn assertion(&mut self) -> Option<Node> {
        self.needs(Feature::Panics)?;
        let template = self.pick(&[
            "assert!(!$0);",
            "assert!(!$0 || #bool, \"got {}\", #number);",
            "assert_eq!($0, false);",
            "if $0 { panic!(\"at {}\", #int); }",
            "if $0 { unreachable!(); }",
        ]);
        Some(self.sealed(|g| code!(g, Role::Statement, template, g.rare())))
    }

    fn shared_reference(&mut self) -> Option<Node> {
        self.needs(Feature::References)?;
        let ty = self.any_type();
        let (first, second) = (self.constant_place(&ty), self.constant_place(&ty));
        let (name, condition) = (self.name("r"), self.condition());
        self.scope.declare(&format!("(*{name})"), ty, Access::Constant);
        Some(code!(
            self,
            Role::Statement,
            "let @0 = if $1 { &$2 } else { &$3 };",
            name,
            condition,
            first,
            second
        ))
    }

    /// A place that no later statement changes.
    fn constant_place(&mut self, ty: &Ty) -> Node {
        let fit =
            self.scope.readable().filter(|v| v.access == Access::Constant && v.ty.contains(ty));
        match self.rng.choice(fit.cloned().collect::<Vec<_>>()) {
            Some(v) if !self.one_in(3) => self.project(Role::Fixed, v.place.into(), &v.ty, ty),
            _ => self.table_element(Role::Fixed, ty),
        }
    }

    /// A reference that points into one variable in some lanes, and into another in the rest.
    fn mutable_reference(&mut self) -> Option<Node> {
        self.needs(Feature::References)?;
        let ty = self.writable_type()?;
        let ((first, one), (second, other)) =
            (self.writable_place(&ty)?, self.writable_place(&ty)?);
        let (name, condition) = (self.name("r"), self.condition());
        let block = self.scoped(|g| {
            g.scope.hide(&one.place);
            g.scope.hide(&other.place);
            g.scope.declare(&format!("(*{name})"), ty.clone(), Access::Mutable);
            let assignment = g.assign(format!("*{name}").into(), &ty);
            Node::join(Role::Block, [g.statements(0..=2), assignment], "\n")
        });
        let template = "{ let @0 = if $1 { &mut $2 } else { &mut $3 };\n$4 }";
        Some(code!(self, Role::Statement, template, name, condition, first, second, block))
    }
}
