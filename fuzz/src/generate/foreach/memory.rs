//! The effects that store to slices.

use super::accumulation::Operation;
use super::plan::{Liberty, Plan, Schedule};
use crate::generate::input::{Input, Length};
use crate::generate::loops::MAX_TRIPS;
use crate::generate::scope::Level;
use crate::generate::template::{code, of, typed_code};
use crate::generate::{Feature, Generator};
use crate::program::{Node, Passing, Role, Scalar, Ty};

#[derive(Clone)]
pub struct Owned {
    pub slice: String,
    pub element: Ty,
    pub layout: Layout,
    /// The highest level of a store.
    pub ceiling: Level,
}

/// Where the elements of one iteration lie.
#[derive(Clone)]
pub enum Layout {
    /// At one index, which this template makes from the position `$0`.
    Single(String),
    /// This many in a row.
    Row(usize),
    /// This many in a row, which fill 32 bits and are stored together.
    Word(usize),
    /// One in each row of a matrix.
    Column,
    /// The domain gives a reference to one element.
    Lent,
    /// The domain gives a slice of this many.
    Chunk(usize),
}

#[derive(Clone)]
pub struct Compaction {
    count: String,
    pub rank: u8,
    outputs: Vec<(String, Ty)>,
    /// Whether the first output is also read at the position.
    is_in_place: bool,
}

#[derive(Clone)]
pub struct Bins {
    slice: String,
    operation: Operation,
}

#[derive(Clone)]
pub struct Scatter {
    slice: String,
    element: Ty,
}

#[derive(Clone)]
pub struct Tangle {
    slice: String,
    scalar: Scalar,
    /// Templates that make an index from the position `$0`.
    indices: Vec<String>,
    pub ceiling: Level,
}

/// Room for what one iteration adds to a compaction, in all but rare programs.
pub const COMPACTION_ROOM: Length = Length::PerPoint { times: 12, plus: 4 };

/// Indices into `$0` on which lanes collide. `$1` is the position.
const COLLIDING_INDICES: &[&str] = &[
    "#int as usize % $0.len()",
    "#int as usize % $0.len()",
    "$1 / #small % $0.len()",
    "(#int as usize).min($0.len() - 1)",
    "($1 as u8 * 64) as usize % $0.len()",
];

impl Generator {
    fn planned_output(&mut self, plan: &mut Plan, element: &Ty, length: Length) -> String {
        let name = self.output(element, length);
        plan.written.push(Input { name: name.clone(), element: element.clone(), length });
        name
    }

    pub(super) fn plan_owned(&mut self, plan: &mut Plan) -> Owned {
        let ceiling = self.pick(&[Level::Free, Level::HIGHEST]);
        if self.one_in(10) {
            let (scalar, len) = self.pick(&[(Scalar::U8, 4), (Scalar::I8, 4), (Scalar::I16, 2)]);
            let slice = self.planned_output(plan, &scalar.into(), Length::times(len));
            return Owned { slice, element: scalar.into(), layout: Layout::Word(len), ceiling };
        }
        let (element, stride) = (self.written_type(plan), self.rng.usize(2..=MAX_TRIPS));
        let single = |index: &str| Layout::Single(index.to_owned());
        let (layout, length) = match self.rng.u32(..12) {
            0 => (single("n - 1 - $0"), Length::POINTS),
            1 => (
                single(&format!("$0 + {}", self.drawn_parameter(Scalar::Usize, "s.below(4)"))),
                Length::plus(3),
            ),
            2 if plan.schedule == Schedule::Gangs => {
                (single("($0 as u32 * 2 + 1) as usize"), Length::times(2))
            }
            3 | 4 => (Layout::Row(stride), Length::times(stride)),
            5 | 6 => (Layout::Column, Length::times(MAX_TRIPS)),
            _ => (single("$0"), Length::POINTS),
        };
        Owned { slice: self.planned_output(plan, &element, length), element, layout, ceiling }
    }

    /// Source for a number below `limit`: the counter of an inner loop if there is one.
    fn inner_index(&mut self, limit: usize) -> String {
        match self.rng.choice(&self.scope.counters).cloned().filter(|_| !self.one_in(5)) {
            Some(counter) if limit >= MAX_TRIPS => counter,
            _ => self.rng.usize(..limit).to_string(),
        }
    }

    /// Source for one of the iteration's elements, or for a part of it.
    fn owned_place(&mut self, owned: &Owned, role: Role, part: &Ty) -> Node {
        let (Owned { slice, element, layout, .. }, position) =
            (owned, self.position().unwrap_or_default());
        let place = match *layout {
            Layout::Single(ref index) => format!("{slice}[{}]", index.replace("$0", &position)),
            Layout::Row(len) => format!("{slice}[{position} * {len} + {}]", self.inner_index(len)),
            Layout::Word(len) => format!("{slice}[{position} * {len} + {}]", self.rng.usize(..len)),
            Layout::Column => format!("{slice}[{} * n + {position}]", self.inner_index(MAX_TRIPS)),
            Layout::Lent => format!("(*{slice})"),
            Layout::Chunk(len) => format!("{slice}[{}]", self.inner_index(len)),
        };
        self.project(role, place.into(), element, part)
    }

    pub(super) fn read_owned(&mut self, owned: &Owned, ty: &Ty) -> Option<Node> {
        owned.element.contains(ty).then(|| self.owned_place(owned, of(ty), ty))
    }

    pub(super) fn store_owned(&mut self, owned: &Owned) -> Node {
        if let Layout::Word(len) = owned.layout {
            let (slice, position) = (owned.slice.clone(), self.position().unwrap_or_default());
            let template = self.pick(&[
                "for j in 0..$2 { $0[$1 * $2 + j] ^= #T; }",
                "{ let x = #T; for j in (0..$2).rev() { $0[$1 * $2 + j] = $0[$1 * $2 + j / 2] / 3 ^ x; } }",
            ]);
            let (types, len) = ([owned.element.clone()], format!("{len}usize"));
            return self.sealed(|g| {
                g.scope.repeat(MAX_TRIPS);
                typed_code!(g, Role::Statement, types, template, slice, position, len)
            });
        }
        let part = self.any_part(&owned.element);
        let is_matrix = matches!(owned.layout, Layout::Column | Layout::Row(MAX_TRIPS));
        let sweep = (is_matrix && self.scope.counters.is_empty()).then(|| self.name("j"));
        self.scope.counters.extend(sweep.clone());
        self.scope.repeat(if sweep.is_some() { MAX_TRIPS } else { 1 });
        let place = self.owned_place(owned, Role::Fixed, &part);
        let store = match self.rng.u32(..12) {
            0 => {
                let template = "{ let x = #T; prefetch(&$0); store_streaming(&mut $0, x); }";
                typed_code!(self, Role::Statement, [part], template, place)
            }
            _ => self.assign(place.into(), &part),
        };
        match sweep {
            Some(counter) => code!(
                self,
                Role::Statement,
                "for @0 in 0..$1 { $2 }",
                counter,
                format!("{MAX_TRIPS}usize"),
                store
            ),
            None => store,
        }
    }

    /// Now and then, the step of an insertion sort: a variable and an element change places.
    pub(super) fn exchange(&mut self, owned: &Owned) -> Option<Node> {
        let ty = self.any_part(&owned.element);
        (self.may_reread(owned.ceiling) && self.one_in(3)).then_some(())?;
        let (variable, _) = self.writable_place(&ty)?;
        let is_checked = self
            .scope
            .gang
            .as_ref()
            .is_some_and(|gang| gang.looks_ahead && gang.schedule == Schedule::Gangs);
        let template = match self.rng.u32(..4) {
            3 if is_checked => {
                "{ let x = #T; let r = if #bool { &mut $0 } else { &mut $1 }; *r = x; }"
            }
            0 if self.has(Feature::References) => {
                "{ let mut y = $0; std::mem::swap(&mut $1, &mut y); $0 = y; }"
            }
            _ if ty.scalar().is_some() && self.rng.bool() => {
                "if $0 < $1 { let x = $1; $1 = $0; $0 = x; }"
            }
            _ => "if #bool { let x = $1; $1 = $0; $0 = x; }",
        };
        Some(self.sealed(|g| {
            let element = g.owned_place(owned, Role::Fixed, &ty);
            typed_code!(g, Role::Statement, [ty], template, variable, element)
        }))
    }

    /// An element changes places with a value under a mask, and what comes out is stored too.
    pub(super) fn displace(&mut self, owned: &Owned) -> Node {
        let ty = self.any_part(&owned.element);
        let (place, displaced) =
            (self.owned_place(owned, Role::Fixed, &ty), self.output(&ty, Length::POINTS));
        let (position, dice) =
            (self.position().unwrap_or_default(), self.input(&Scalar::Bool.into(), Length::POINTS));
        // Only the last arm's value is blended by the very mask of its load, which LLVM mishandles.
        let template = match self.one_in(4) {
            true => "{ let mut y = #T; if $3[$2] { let x = $0; $0 = y; y = x; } $1[$2] = y; }",
            false => {
                "{ let (mut y, z, c) = (#T, #T, $3[$2]); let r = &mut $0; if c { y = z; } else { (*r, y) = (y, *r); } $1[$2] = y; }"
            }
        };
        typed_code!(self, Role::Statement, [ty], template, place, displaced, position, dice.name)
    }

    pub(super) fn plan_compaction(&mut self, plan: &mut Plan) -> Compaction {
        let scalar =
            self.pick(&[Scalar::Usize, Scalar::Usize, Scalar::Usize, Scalar::U32, Scalar::I32]);
        let count = match self.rng.u32(..6) {
            0 => format!("(*{})", self.parameter(scalar, Passing::Mutable, "s.below(3) as _")),
            1 => self.carry(plan, &scalar.into(), "#T & 3"),
            _ => self.carry(plan, &scalar.into(), "0"),
        };
        let outputs = self.repeat(1..=2, |g| {
            let element = g.any_type();
            (g.planned_output(plan, &element, COMPACTION_ROOM), element)
        });
        Compaction { rank: plan.scan(&count, scalar), count, outputs, is_in_place: self.one_in(3) }
    }

    pub(super) fn read_compacted(&mut self, compaction: &Compaction, ty: &Ty) -> Option<Node> {
        let (slice, element) = &compaction.outputs[0];
        let place = format!("{slice}[{}]", self.position()?);
        let is_fit = compaction.is_in_place && element.contains(ty);
        is_fit.then(|| self.project(of(ty), place.into(), element, ty))
    }

    pub(super) fn compact(&mut self, compaction: &Compaction) -> Node {
        let Compaction { count, outputs, is_in_place, .. } = compaction;
        let position = self.position().unwrap_or_default();
        let (index, template) = self.pick(&[
            ("$1 as usize", "if #bool { $0 $1 += 1; }"),
            ("$1 as usize", "if #bool { $0 $1 += 1; }"),
            ("$1 as usize - 1", "if #bool { $1 += 1; $0 }"),
            ("$1 as usize", "{ $0 if #bool { $1 += 1; } }"),
            ("$1 as usize + 1", "if #bool { $0 $1 += 2; }"),
        ]);
        let stores = outputs.iter().enumerate().map(|(number, (slice, ty))| {
            let value = if *is_in_place && number == 0 { "$0[$2]" } else { "#T" };
            typed_code!(
                self,
                Role::Statement,
                [ty.clone()],
                format!("$0[{index}] = {value};"),
                slice,
                count,
                &position
            )
        });
        let stores = Node::join(Role::Fixed, stores.collect::<Vec<_>>(), " ");
        code!(self, Role::Statement, template, stores, count)
    }

    fn colliding_index(&mut self, slice: &str) -> Node {
        code!(
            self,
            Role::Fixed,
            self.pick(COLLIDING_INDICES),
            slice,
            self.position().unwrap_or_default()
        )
    }

    pub(super) fn plan_bins(&mut self) -> Bins {
        let (operation, length) =
            (self.any_operation(), Length::Fixed(self.pick(&[1, 3, 16, 256])));
        Bins {
            slice: self.parameter(
                operation.scalar,
                Passing::MutableSlice(length.source()),
                operation.draw,
            ),
            operation,
        }
    }

    pub(super) fn update_bin(&mut self, Bins { slice, operation }: &Bins) -> Node {
        let (name, index) = (self.name("k"), self.colliding_index(slice));
        let update = self.combine(format!("{slice}[{name}]").into(), *operation);
        code!(self, Role::Statement, "{ let @0 = $1; $2 }", name, index, update)
    }

    pub(super) fn plan_scatter(&mut self, plan: &mut Plan) -> Scatter {
        let (element, length) =
            (self.any_type(), self.pick(&[Length::Fixed(3), Length::TABLE, Length::POINTS]));
        Scatter { slice: self.planned_output(plan, &element, length), element }
    }

    pub(super) fn scatter(&mut self, Scatter { slice, element }: &Scatter) -> Node {
        let (part, index) = (self.any_part(element), self.colliding_index(slice));
        let place = self.project(Role::Fixed, format!("{slice}[k]").into(), element, &part);
        typed_code!(self, Role::Statement, [part], "{ let k = $0; $1 = #T; }", index, place)
    }

    /// It holds no floats, as a float that only accumulates may do so in another order.
    pub(super) fn plan_tangle(&mut self, plan: &mut Plan) -> Tangle {
        let scalar = self.any_integer();
        let shift = self.drawn_parameter(Scalar::Usize, "[0, 1, 2, 7, 15, 16, 63, 64][s.below(8)]");
        let parents = self.drawn_slice(Scalar::U32, "s.below(t.n) as u32");
        let mut indices = vec!["$0".to_owned()];
        indices.extend(self.repeat(1..=2, |g| {
            match g.rng.u32(..8) {
                _ if plan.liberty == Some(Liberty::ConstantDistance) => {
                    format!("$0 + {}", g.pick(&[1, 2, 5, 63, 64]))
                }
                0 | 1 => format!("$0 + {shift}"),
                2 | 3 => format!("{parents}[$0] as usize"),
                4 => format!("$0 * {shift} % n"),
                5 => format!("($0 as u8 * 32 + {shift} as u8) as usize % n"),
                _ => g
                    .pick(&["n - 1 - $0", "$0 / 2", "$0 ^ 1", "$0 % 5", "$0.saturating_sub(3)"])
                    .to_owned(),
            }
        }));
        Tangle {
            slice: self.planned_output(plan, &scalar.into(), Length::plus(64)),
            scalar,
            indices,
            ceiling: self.pick(&[Level::Free, Level::HIGHEST]),
        }
    }

    fn tangled_index(&mut self, tangle: &Tangle) -> String {
        self.pick(&tangle.indices).replace("$0", &self.position().unwrap_or_default())
    }

    pub(super) fn read_tangle(&mut self, tangle: &Tangle, ty: &Ty) -> Option<Node> {
        let index = self.tangled_index(tangle);
        (*ty == tangle.scalar.into())
            .then(|| Node::text(of(ty), format!("{}[{index}]", tangle.slice)))
    }

    pub(super) fn store_tangled(&mut self, tangle: &Tangle) -> Node {
        let template = self.pick(&[
            "$0[$1] += $0[$2];",
            "$0[$1] = $0[$2] * 3 + #T;",
            "$0[$1] ^= #T;",
            "$0[$1] = #T;",
            "$0.swap($1, $2);",
            "{ let x = $0[$1]; $0[$2] = #T; $0[$1] += x; }",
        ]);
        let (first, second) = (self.tangled_index(tangle), self.tangled_index(tangle));
        typed_code!(self, Role::Statement, [tangle.scalar], template, &tangle.slice, first, second)
    }
}
