//! Parameters, which come into being when code wants one, and reads of slices.

use std::fmt::Display;

use super::template::{code, of, typed_code};
use super::{Feature, Generator};
use crate::program::{Home, Node, Parameter, Passing, Role, Scalar, Ty};

/// A slice that nothing writes while it can be read.
#[derive(Clone, Debug)]
pub struct Input {
    pub name: String,
    pub element: Ty,
    pub length: Length,
}

/// Slices have no spare elements, so that an access beyond the last one faults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Length {
    Fixed(usize),
    /// For a domain of `n` points, `times * n + plus`.
    PerPoint {
        times: usize,
        plus: usize,
    },
}

impl Length {
    pub const POINTS: Length = Length::times(1);
    pub const TABLE: Length = Length::Fixed(16);

    pub const fn times(times: usize) -> Length {
        Length::PerPoint { times, plus: 0 }
    }

    pub const fn plus(plus: usize) -> Length {
        Length::PerPoint { times: 1, plus }
    }

    pub fn source(self) -> String {
        match self {
            Length::Fixed(len) => len.to_string(),
            Length::PerPoint { times, plus } => format!("{times} * t.n + {plus}"),
        }
    }
}

/// Indices below 16, each known to be so for a reason of its own.
const TABLE_INDICES: &[&str] = &[
    "#int as usize % 16",
    "(#int & 15) as usize",
    "(#int as usize).min(15)",
    "(#u8 >> 4) as usize",
    "(#number as i32).clamp(0, 15) as usize",
    "(#i8 / 16 + 8) as usize",
    "(#int as i16 % 8 + 7) as usize",
    "#small",
    "(#u8 as u16).count_ones() as usize",
    "15 - #bool as usize",
];

/// These are out of bounds now and then, where a careless range would say that they are not.
const RISKY_INDICES: &[&str] = &[
    "#int as usize % 17",
    "(#int as usize).min(16)",
    "(#int as i8 % 16) as usize",
    "#int as usize",
];

/// Indices below 256 that wrap. `$0` is the position.
const WRAPPING_INDICES: &[&str] = &[
    "$0 as u8 as usize",
    "($0 as u8 + #u8) as usize",
    "($0 as u8 * #small + 200) as usize",
    "(($0 as i8 + 100) as isize + 128) as usize",
    "(#small - $0 as u8) as usize",
    "($0 as u32).wrapping_sub(#small) as usize % 256",
    "($0 as u16 * 4096) as usize / 256",
];

/// `$0` is a slice of `$T`.
const GUARDED_READS: &[&str] = &[
    "{ let k = #int as usize; if k < $0.len() { $0[k] } else { #T } }",
    "{ let k = #int as i64; if k >= 0 && k < $0.len() as i64 { $0[k as usize] } else { #T } }",
    "{ let k = #int as u32; if k as usize >= $0.len() { #T } else { $0[k as usize] } }",
    "$0[#int as usize % $0.len()]",
    "$0[(#int as usize).min($0.len() - 1)]",
];

const SLICE_METHODS: &[&str] = &[
    "$0.get(#int as usize).copied().unwrap_or(#T)",
    "match $0.get(#int as usize) { Some(&x) => x, None => #T }",
    "$0[#int as usize % $0.len()..][0]",
    "*$0.split_at(#int as usize % $0.len()).1.last().unwrap()",
    "$0[..#int as usize % $0.len()].last().copied().unwrap_or(#T)",
];

/// The sizes of the domain. `n` is `rows * width`, and `rows` is `depth * height`.
pub fn extents() -> Vec<Parameter> {
    let draws = [
        ("n", "t.n"),
        ("depth", "t.depth"),
        ("height", "t.height"),
        ("rows", "t.depth * t.height"),
        ("width", "t.width"),
    ];
    let parameter = |(name, draw): (&str, &str)| Parameter {
        name: name.to_owned(),
        element: Scalar::Usize.to_string(),
        passing: Passing::Value,
        home: Home::Direct,
        draw: draw.to_owned(),
    };
    draws.map(parameter).into()
}

/// Source that draws any value of the type.
pub fn any_value(ty: &Ty) -> String {
    ty.spell(&|scalar| format!("s.any::<{scalar}>()"), Some("s.any()"))
}

impl Generator {
    pub(super) fn parameter(
        &mut self,
        element: impl Display,
        passing: Passing,
        draw: &str,
    ) -> String {
        let name = self.name(match passing {
            Passing::Value => "p",
            Passing::Slice(_) => "a",
            Passing::Mutable | Passing::MutableSlice(_) | Passing::Atomics(_) => "o",
        });
        self.parameters.push(Parameter {
            name: name.clone(),
            element: element.to_string(),
            passing,
            home: Home::Direct,
            draw: draw.to_owned(),
        });
        name
    }

    /// A parameter with values of some use, such as small ones.
    pub(super) fn drawn_parameter(&mut self, scalar: Scalar, draw: &str) -> String {
        self.parameter(scalar, Passing::Value, draw)
    }

    /// A slice with one such value for each point.
    pub(super) fn drawn_slice(&mut self, scalar: Scalar, draw: &str) -> String {
        self.parameter(scalar, Passing::Slice(Length::POINTS.source()), draw)
    }

    pub(super) fn output(&mut self, element: &Ty, length: Length) -> String {
        self.parameter(element, Passing::MutableSlice(length.source()), &any_value(element))
    }

    pub(super) fn read_parameter(&mut self, ty: &Ty) -> Option<Node> {
        self.scope.is_in_kernel().then_some(())?;
        let fit = self
            .parameters
            .iter()
            .filter(|p| matches!(p.passing, Passing::Value) && p.element == ty.to_string());
        let known =
            self.rng.choice(fit.map(|parameter| parameter.name.clone()).collect::<Vec<_>>());
        let name = known.filter(|_| !self.one_in(3));
        Some(Node::text(
            of(ty),
            name.unwrap_or_else(|| self.parameter(ty, Passing::Value, &any_value(ty))),
        ))
    }

    /// In a helper, a new one becomes a parameter of the helper, and has to be a table.
    pub(super) fn input(&mut self, element: &Ty, length: Length) -> Input {
        let fit =
            self.inputs.iter().filter(|input| input.element == *element && input.length == length);
        if let Some(known) =
            self.rng.choice(fit.cloned().collect::<Vec<_>>()).filter(|_| !self.one_in(6))
        {
            return known;
        }
        let name = match self.scope.is_in_kernel() {
            true => self.parameter(element, Passing::Slice(length.source()), &any_value(element)),
            false => self.name("a"),
        };
        self.inputs.push(Input { name: name.clone(), element: element.clone(), length });
        Input { name, element: element.clone(), length }
    }

    pub(super) fn table(&mut self, element: &Ty) -> Input {
        self.input(element, Length::TABLE)
    }

    pub(super) fn table_element(&mut self, role: Role, ty: &Ty) -> Node {
        let element = self.element_holding(ty);
        let mut index = self.sealed(|g| code!(g, Role::Fixed, g.pick(TABLE_INDICES)));
        if self.has(Feature::Panics) && self.one_in(6) {
            let risky = self.sealed(|g| code!(g, Role::Fixed, g.pick(RISKY_INDICES)));
            index = self.sealed(|g| {
                code!(g, Role::Fixed, "if $0 { $1 } else { $2 }", g.rare(), risky, index)
            });
        }
        let place = code!(self, Role::Fixed, "$0[$1]", self.table(&element).name, index);
        self.project(role, place.into(), &element, ty)
    }

    /// A read at an index that comes from the position of the iteration.
    pub(super) fn read_own_element(&mut self, ty: &Ty) -> Option<Node> {
        let (position, element) = (self.position()?, self.element_holding(ty));
        let (stride, reach) = (self.rng.usize(2..=5), self.rng.usize(1..=2));
        let (length, index) = match self.rng.u32(..14) {
            0 => (Length::POINTS, "n - 1 - $0".to_owned()),
            1 => (Length::times(stride), format!("{stride} * $0 + {}", self.rng.usize(..stride))),
            2 => (
                Length::times(stride),
                format!("(n - $0) * {stride} - {}", self.rng.usize(1..=stride)),
            ),
            3 => (Length::plus(reach), format!("$0 + {}", self.rng.usize(..=reach))),
            4 => (Length::Fixed(256), self.pick(WRAPPING_INDICES).to_owned()),
            5 => (
                Length::POINTS,
                self.pick(&[
                    "$0 / 2",
                    "$0 & !1",
                    "$0.saturating_sub(1)",
                    "($0 + 1).min(n - 1)",
                    "($0 + 3) % n",
                    "$0 as i32 as usize",
                ])
                .to_owned(),
            ),
            6 | 7 if !self.scope.counters.is_empty() => self.matrix_read(),
            _ => (Length::POINTS, "$0".to_owned()),
        };
        let index = self.sealed(|g| code!(g, Role::Fixed, index, position));
        let place = code!(self, Role::Fixed, "$0[$1]", self.input(&element, length).name, index);
        Some(self.project(of(ty), place.into(), &element, ty))
    }

    fn matrix_read(&mut self) -> (Length, String) {
        let (counter, trips) = (self.pick(&self.scope.counters.clone()), super::loops::MAX_TRIPS);
        self.pick(&[
            (Length::times(trips), format!("{counter} * n + $0")),
            (Length::times(trips), format!("$0 * {trips} + {counter}")),
            (Length::plus(trips - 1), format!("$0 + {counter}")),
            (Length::Fixed(trips), counter.clone()),
        ])
    }

    /// A read at an index that comes from data.
    pub(super) fn gather(&mut self, ty: &Ty) -> Option<Node> {
        if self.rng.bool() {
            return Some(self.table_element(of(ty), ty));
        }
        let length = if self.position().is_some() && self.rng.bool() {
            Length::POINTS
        } else {
            Length::TABLE
        };
        let uses_method = self.has(Feature::Iterators) && self.rng.bool();
        let template = self.pick(if uses_method { SLICE_METHODS } else { GUARDED_READS });
        Some(typed_code!(self, of(ty), [ty.clone()], template, self.input(ty, length).name))
    }

    /// The type itself, or one with a part of that type.
    fn element_holding(&mut self, ty: &Ty) -> Ty {
        Some(self.any_type()).filter(|whole| whole.contains(ty)).unwrap_or_else(|| ty.clone())
    }
}
