//! Lane-aware declarations, whose values do not depend on the width. So they equal the plain form's.
//!
//! They are never inside an expression: an update in the same statement could become the gang's.

use super::scope::Access;
use super::template::{code, typed_code};
use super::{Feature, Generator};
use crate::program::{ItemKind, Node, Role, Ty};

/// Of two `$T`s `x` and `y`, and a `bool` `c`. What passes through a lane that is off does so unmasked.
const OF_ANY_TYPE: &[&str] = &[
    "if any(c) { if c { x } else { y } } else { y }",
    "if all(c) { x } else if none(c) { y } else if c { x } else { y }",
    "if c { if all(c) && !any(!c) { x } else { y } } else { x }",
    "if (lane_mask() >> lane_index() & 1 == 1) == c { x } else { y }",
    "if reduce_add(1u32) == lane_mask().count_ones() { x } else { y }",
    "if exclusive_scan_add(1u32) == (lane_mask() & !(!0 << lane_index())).count_ones() { x } else { y }",
    "shuffle(x, lane_index() + #small * lane_count())",
    "shuffle2(x, y, lane_index() + c as usize * lane_count())",
    "let lane = lane_mask().trailing_zeros() as usize; insert(x, lane, broadcast(x, lane))",
    "let by: isize = #small - 4; unmasked(|| rotate(rotate(x, by), -by))",
    "let from = #small; unmasked(|| shuffle(shuffle(x, lane_index() ^ from), lane_index() ^ from))",
    "unmasked(|| shuffle(shuffle(x, !lane_index()), lane_count() - 1 - lane_index()))",
    "let by: usize = #small; let z = unmasked(|| shift(shift(x, -(by as isize)), by as isize)); if lane_index() + by < lane_count() { z } else { x }",
    "unmasked(|| if c || x < y { x } else { y })",
    "let mut z: Varying<$T> = y; for lane in foreach_active() { if c { z = extract(x, lane); } } z",
    "let mut z: Varying<$T> = y; for value in foreach_unique(x) { let same: Uniform<$T> = value; if !c { continue; } z = same; } z",
    "let mut all_lanes: Uniform<[$T; MAX_LANES]> = [<$T>::default(); MAX_LANES]; let mut z: Varying<$T> = y; if c { packed_store_active(&mut all_lanes, x); packed_load_active(&all_lanes, &mut z); } z",
];

const OF_INTEGERS: &[&str] = &[
    "reduce_equal(x).unwrap_or(x)",
    "x.max(reduce_min(x)).min(reduce_max(x))",
    "(x | reduce_and(x)) & reduce_or(x)",
    "x | exclusive_scan_or(y) & !reduce_or(y) | !exclusive_scan_and(y) & reduce_and(y)",
];

impl Generator {
    pub(super) fn lane_declaration(&mut self) -> Option<Node> {
        self.scope.shows_lanes.then_some(())?;
        let ty = Ty::from(self.any_scalar());
        let value = self.sealed(|g| match g.one_in(6) {
            true => g.for_each_distinct_value(&ty),
            false => g.through_lanes(&ty),
        });
        Some(code!(
            self,
            Role::Statement,
            "let mut @0 = $1;",
            self.bind(&ty, Access::Mutable),
            value
        ))
    }

    fn through_lanes(&mut self, ty: &Ty) -> Node {
        let is_integer = ty.scalar().is_some_and(|scalar| scalar.is_integer());
        let templates = if is_integer && self.one_in(4) { OF_INTEGERS } else { OF_ANY_TYPE };
        let (types, template) = ([ty.clone()], self.pick(templates));
        let work = typed_code!(self, Role::Fixed, types.clone(), template);
        if !(self.has(Feature::Helpers) && self.rng.bool()) {
            return typed_code!(
                self,
                Role::Fixed,
                types,
                "{ let (x, y, c) = (#T, #T, #bool); $0 }",
                work
            );
        }
        let (name, definition) = (self.name("lanes"), "fn $0(x: $T, y: $T, c: bool) -> $T { $1 }");
        let definition = typed_code!(self, Role::Fixed, types.clone(), definition, &name, work);
        self.define(&name, ItemKind::Function, definition);
        typed_code!(self, Role::Fixed, types, "$0(#T, #T, #bool)", name)
    }

    /// Any code, which runs for each value of a key with only its lanes on.
    fn for_each_distinct_value(&mut self, ty: &Ty) -> Node {
        let key_type = Ty::from(self.any_scalar());
        let key = self.expression(&key_type);
        let template = "{ let mut z: Varying<$T> = $0; for @1 in foreach_unique($2) { let value = #T; z = value; } z }";
        let (start, name) = (self.literal(ty), self.bind(&key_type, Access::Constant));
        typed_code!(self, Role::Fixed, [ty.clone()], template, start, name, key)
    }

    /// A `let` with `Uniform` or `Varying`.
    pub(super) fn declared_variability(&mut self) -> Option<Node> {
        self.needs(Feature::Lanes)?;
        let ty = Ty::from(self.any_scalar());
        let (template, value, access) = if self.scope.is_uniform {
            ("let mut @0: Uniform<$T> = $1;", self.expression(&ty), Access::Mutable)
        } else if self.scope.shows_lanes && self.rng.bool() {
            ("let mut @0: Varying<$T> = $1;", self.expression(&ty), Access::Mutable)
        } else {
            ("let @0: Uniform<$T> = $1;", self.read_parameter(&ty)?, Access::Constant)
        };
        Some(typed_code!(
            self,
            Role::Statement,
            [ty.clone()],
            template,
            self.bind(&ty, access),
            value
        ))
    }
}
