//! Plain loops and labelled blocks. A loop's own text bounds its trips, whatever its holes hold.

use super::scope::{Access, Jump, Label};
use super::statement::Inside;
use super::template::{code, of, typed_code};
use super::{Feature, Generator};
use crate::program::{Node, Role, Scalar, Ty};

/// With this many trips a loop and this many loops deep, float sums stay exact.
pub const MAX_TRIPS: usize = 5;
const MAX_LOOPS: u32 = 3;

/// Ranges of `$T` that may lie at either end of the type.
const RANGES: &[&str] = &[
    "0..(#T & 3)",
    "(#T & 1)..=(#T & 3)",
    "(0..(#T & 3) + 1).rev()",
    "((#T & 3)..(#T & 7) + 2).step_by(2)",
    "(1..=(#T & 7)).rev().step_by(3)",
    "$T::MAX - (#T & 3)..=$T::MAX",
    "($T::MIN..=$T::MIN + (#T & 3)).rev()",
    "($T::MAX - 9..$T::MAX - (#T & 3)).step_by(4)",
    "#T.clamp(0, 5)..4",
];

/// `@1` is a counter, `$2` a condition and `$3` the body.
const COUNTED: &[&str] = &[
    "{ let mut @1: $T = 0; '@0: while $1 < 4 && $2 { $1 += 1;\n$3 } }",
    "{ let mut @1: $T = $4 & 3; '@0: while $1 > 0 { $1 -= 1;\n$3 } }",
    "{ let mut @1: $T = $4 & 15; '@0: while $1 != 0 { $1 >>= 1;\n$3 } }",
    "{ let mut @1: $T = 0; '@0: loop { $1 += 1; if $1 > 4 { break; }\n$3\nif $2 { break; } } }",
];

impl Generator {
    pub(super) fn plain_loop(&mut self, inside: Inside) -> Option<Node> {
        (self.scope.loops < MAX_LOOPS).then_some(())?;
        Some(self.scoped(|g| match g.rng.u32(..8) {
            0 | 1 => g.counter_loop(inside),
            2 | 3 => g.range_loop(inside),
            4 if g.has(Feature::Iterators) => g.iterator_loop(inside),
            _ => g.counted_loop(inside),
        }))
    }

    /// Enters a loop or a block, and gives its label.
    fn enter(&mut self, is_loop: bool, value: Option<Ty>) -> String {
        let (name, breaks) = (self.name("l"), Jump::up_to(self.scope.level));
        let continues = if is_loop { breaks } else { Jump::NEVER };
        self.scope.loops += u32::from(is_loop);
        self.scope.repeat(if is_loop { MAX_TRIPS } else { 1 });
        self.scope.labels.push(Label { name: name.clone(), is_loop, value, breaks, continues });
        name
    }

    /// `body` gets the name of the item, which is a `ty`.
    fn for_loop(
        &mut self,
        ty: &Ty,
        items: Node,
        body: impl FnOnce(&mut Self, &str) -> Node,
    ) -> Node {
        let (label, item) = (self.enter(true, None), self.bind(ty, Access::Constant));
        let body = body(self, &item);
        code!(self, Role::Statement, "'@0: for @1 in $2 { $3 }", label, item, items, body)
    }

    /// A loop whose counter may index rows and columns.
    fn counter_loop(&mut self, inside: Inside) -> Node {
        let end = match self.rng.u32(..3) {
            0 if self.scope.is_in_kernel() => {
                let draw = format!("s.below({MAX_TRIPS} + 1)");
                Node::text(Role::Fixed, self.drawn_parameter(Scalar::Usize, &draw))
            }
            1 => code!(self, Role::Fixed, "#int as usize % ($0 + 1)", MAX_TRIPS),
            _ => Node::text(Role::Fixed, format!("{}usize", self.rng.usize(1..=MAX_TRIPS))),
        };
        let range = code!(self, Role::Fixed, "0..$0", end);
        self.for_loop(&Scalar::Usize.into(), range, |g, counter| {
            g.scope.counters.push(counter.to_owned());
            inside(g)
        })
    }

    fn range_loop(&mut self, inside: Inside) -> Node {
        let scalar = self.any_integer();
        let mut range = typed_code!(self, Role::Fixed, [scalar], self.pick(RANGES));
        if self.is_in_foreach() && self.one_in(4) {
            range = code!(self, Role::Fixed, self.pick(&["foreach($0)", "launch($0)"]), range);
        }
        self.for_loop(&scalar.into(), range, |g, _| inside(g))
    }

    fn iterator_loop(&mut self, inside: Inside) -> Node {
        let ty = self.any_type();
        let items = match self.rng.u32(..4) {
            0 => typed_code!(self, Role::Fixed, [ty.clone()], "[#T, #T, #T]"),
            _ => {
                let template = self.pick(&[
                    "$0[..#int as usize % 5].iter().copied()",
                    "$0[10 + #int as usize % 4..15].iter().rev().copied()",
                    "$0.iter().copied().skip(#small).take(#int as usize % 4)",
                ]);
                code!(self, Role::Fixed, template, self.table(&ty).name)
            }
        };
        self.for_loop(&ty, items, |g, _| inside(g))
    }

    fn counted_loop(&mut self, inside: Inside) -> Node {
        let ty = Ty::from(self.any_integer());
        let start = self.expression(&ty);
        let (label, counter) = (self.enter(true, None), self.bind(&ty, Access::Watched));
        let condition = self.sealed(Self::condition);
        typed_code!(
            self,
            Role::Statement,
            [ty],
            self.pick(COUNTED),
            label,
            counter,
            condition,
            inside(self),
            start
        )
    }

    /// Lanes leave it at different trips, each with the value that it has then.
    pub(super) fn loop_expression(&mut self, ty: &Ty) -> Option<Node> {
        (self.scope.loops < MAX_LOOPS).then_some(())?;
        let (label, counter) =
            (self.enter(true, Some(ty.clone())), self.bind(&Scalar::U32.into(), Access::Watched));
        let template =
            "{ let mut @1 = 0u32; '@0: loop { $1 += 1; if $1 > 3 || #bool { break (#T); }\n$2 } }";
        Some(typed_code!(self, of(ty), [ty.clone()], template, label, counter, self.block()))
    }

    pub(super) fn labelled_block(&mut self, ty: &Ty) -> Option<Node> {
        let label = self.enter(false, Some(ty.clone()));
        let template = "'@0: { $1\nif #bool { break '$0 (#T); }\n#T }";
        Some(typed_code!(self, of(ty), [ty.clone()], template, label, self.statements(0..=2)))
    }
}
