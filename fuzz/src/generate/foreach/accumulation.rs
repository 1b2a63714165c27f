//! Reductions, scans and extrema.

use super::plan::Plan;
use crate::generate::input::Length;
use crate::generate::template::{code, typed_code};
use crate::generate::{Feature, Generator};
use crate::program::{ItemKind, Node, Part, Passing, Role, Scalar, Ty};

/// One associative operation on one type.
#[derive(Clone, Copy)]
pub struct Operation {
    pub scalar: Scalar,
    /// Ways to write that `$1` goes into the place `$0`.
    spellings: &'static [&'static str],
    /// Templates for what goes in, and for the first value.
    operands: &'static [&'static str],
    /// Source for a first value in the caller's memory.
    pub draw: &'static str,
}

const SUMS: &[&str] = &[
    "$0 += $1;",
    "$0 += $1;",
    "$0 -= $1;",
    "$0 = $1 + $0;",
    "$0 = $0 - $1;",
    "$0 = $0 + $1 + $1;",
    "$0 = if #bool { $0 + $1 } else { $0 };",
];
const PRODUCTS: &[&str] = &["$0 *= $1;", "$0 = $1 * $0;"];
const MINIMA: &[&str] = &["$0 = $0.min($1);", "$0 = $1.min($0);"];
const MAXIMA: &[&str] = &["$0 = $0.max($1);", "$0 = $1.max($0);"];

const ON_INTEGERS: &[&[&str]] = &[
    SUMS,
    SUMS,
    &["$0 += 1;", "$0 += #small;", "$0 = $0.wrapping_add($1);", "$0 = $0.wrapping_sub($1);"],
    &["$0 *= $1 | 1;", "$0 = ($1 | 1).wrapping_mul($0);"],
    &["$0 &= $1 | !1 << #int;", "$0 = $0 & $1;"],
    &["$0 |= $1 & 1 << #int;", "$0 = $1 | $0;"],
    &["$0 ^= $1;", "$0 = $1 ^ $0;"],
    &[
        "$0 = $0.min($1);",
        "{ let x = $1; if x < $0 { $0 = x; } }",
        "{ let x = $1; $0 = if $0 <= x { $0 } else { x }; }",
    ],
    &[
        "$0 = $1.max($0);",
        "{ let x = $1; if x > $0 { $0 = x; } }",
        "{ let x = $1; if $0 <= x { $0 = x; } }",
    ],
];

/// Sums of products of narrow integers, of which only some fit the instructions for that.
const DOT_PRODUCT: Operation = Operation {
    scalar: Scalar::I32,
    spellings: &["$0 += $1;", "$0 = $1 + $0;"],
    operands: &[
        "(#u8 as i32 * #i8 as i32)",
        "(#i8 as i32 * #u8 as i32)",
        "(#i16 as i32 * #i16 as i32)",
        "(#u8 as i32 * #u8 as i32 + #i8 as i32 * #i8 as i32)",
        "(#int as i32 * #i16 as i32)",
    ],
    draw: "s.any()",
};

/// The variable decides whether the right side runs.
const SHORT_CIRCUITS: &[&[&str]] = &[&["$0 = $0 || $1;"], &["$0 = $0 && $1;"]];

const ON_BOOLEANS: &[&[&str]] = &[
    &["$0 |= $1;", "{ let x = $1; $0 = $0 || x; }", "$0 = $1 || $0;"],
    &["$0 &= $1;", "{ let x = $1; $0 = $0 && x; }"],
    &["$0 ^= $1;", "$0 = !$0;", "$0 = $0 != $1;"],
];

/// The sums are of small integers and the products of powers of two, so every order gives the same
/// bits. `min` and `max` never meet a negative zero.
const ON_FLOATS: &[(&[&str], &[&str], &str)] = &[
    (SUMS, &["(#number as i8 % 8) as $T", "(#int as u8 % 4) as $T * 0.5"], "s.below(9) as _"),
    (
        &["$0 = $1.mul_add($1, $0);", "$0 += $1 * $1;"],
        &["(#number as i8 % 4) as $T"],
        "s.below(9) as _",
    ),
    (
        PRODUCTS,
        &["(if #bool { 1.0 as $T } else if #bool { -1.0 } else { 2.0 })"],
        "(1 << s.below(3)) as _",
    ),
    (MINIMA, &["(#T + 0.0)"], "s.any::<f32>().abs() as _"),
    (MAXIMA, &["(#T + 0.0)"], "s.any::<f32>().abs() as _"),
    (&["{ let x = $1; if x < $0 { $0 = x; } }"], &["(#T)"], "s.any()"),
    (&["{ let x = $1; if x >= $0 { $0 = x; } }"], &["(#T)"], "s.any()"),
];

/// `$0` tests `x` against the best so far, `$1`. `$2` sets the followers from what `$3` declares.
/// The last two run further code only on an improvement.
const IMPROVEMENTS: &[&str] = &[
    "{ let x = #T; $3 if $0 { $1 = x; $2 } }",
    "{ let x = #T; $3 if $0 { $2 $1 = x; } }",
    "{ let x = #T; $3 if #bool && $0 { $1 = x; $2 } }",
    "{ let x = #T; $3 if $0 && #bool { $1 = x; $2 } }",
    "{ let x = #T; $3 if $0 { if #bool { $1 = x; $2 } } }",
];

#[derive(Clone)]
pub struct Accumulator {
    place: String,
    operation: Operation,
    pub is_in_memory: bool,
    /// For a scan, the lowest level that may read it.
    pub rank: Option<u8>,
    /// Whether its value decides if other code runs.
    pub steers: bool,
    /// Whether it is also overwritten, as in a sum for each segment.
    restarts: bool,
}

#[derive(Clone)]
pub struct Extremum {
    best: String,
    scalar: Scalar,
    /// Spellings of the one test, in which `x` is the candidate.
    tests: [String; 2],
    followers: Vec<(String, Ty)>,
    /// Whether code that may panic runs only on an improvement.
    steers: bool,
}

impl Generator {
    pub(super) fn any_operation(&mut self) -> Operation {
        let scalar = self.any_scalar();
        let (spellings, operands, draw) = match scalar {
            Scalar::Bool => (self.pick(ON_BOOLEANS), &["(#T)"][..], "s.any()"),
            _ if scalar.is_float() => self.pick(ON_FLOATS),
            _ => (self.pick(ON_INTEGERS), &["(#T)"][..], "s.any()"),
        };
        Operation { scalar, spellings, operands, draw }
    }

    pub(super) fn plan_accumulator(&mut self, plan: &mut Plan, is_scan: bool) -> Accumulator {
        let mut operation = if self.one_in(5) { DOT_PRODUCT } else { self.any_operation() };
        let steers = operation.scalar == Scalar::Bool && self.steers(plan);
        if steers {
            operation.spellings = self.pick(SHORT_CIRCUITS);
        }
        let (ty, start) = (Ty::from(operation.scalar), self.pick(operation.operands));
        // Tasks may not write the same memory, even to add to it.
        let first_home = if plan.shares_memory() { 0 } else { 2 };
        let place = match self.rng.u32(first_home..8) {
            0 => format!("(*{})", self.parameter(&ty, Passing::Mutable, operation.draw)),
            1 => {
                let slice = self.parameter(
                    &ty,
                    Passing::MutableSlice(Length::Fixed(4).source()),
                    operation.draw,
                );
                format!("{slice}[{}]", self.drawn_parameter(Scalar::Usize, "s.below(4)"))
            }
            2 => {
                let start = start.replace("#T", &format!("#{ty}")).replace("$T", &ty.to_string());
                let pair = Ty::Tuple(vec![Scalar::U8.into(), ty]);
                format!("{}.1", self.carry(plan, &pair, &format!("(#u8, {start})")))
            }
            _ => self.carry(plan, &ty, start),
        };
        Accumulator {
            is_in_memory: !place.starts_with('v'),
            rank: is_scan.then(|| plan.scan(&place, operation.scalar)),
            steers,
            restarts: is_scan && self.one_in(4),
            place,
            operation,
        }
    }

    /// Whether to let a carried variable decide if code runs that may panic. Lane-aware code has no
    /// plain loop to hand such a gang to.
    fn steers(&mut self, plan: &Plan) -> bool {
        !plan.is_lane_aware && self.rng.bool()
    }

    pub(super) fn plan_running_extremum(&mut self, plan: &mut Plan) -> Accumulator {
        let (scalar, spellings) = (self.any_integer(), self.pick(&[MINIMA, MAXIMA]));
        let operation = Operation { scalar, spellings, operands: &["(#T)"], draw: "s.any()" };
        let place = self.carry(plan, &scalar.into(), "#T");
        let rank = Some(plan.scan(&place, scalar));
        Accumulator { place, operation, is_in_memory: false, rank, steers: false, restarts: false }
    }

    pub(super) fn accumulate(&mut self, accumulator: &Accumulator) -> Node {
        let Accumulator { place, operation, .. } = accumulator;
        let update = self.combine(place.into(), *operation);
        if !(accumulator.restarts && self.rng.bool()) {
            return update;
        }
        let fresh = self.operand(*operation);
        code!(
            self,
            Role::Statement,
            "if $0 { $1 = $2; } else { $3 }",
            self.rare(),
            place,
            fresh,
            update
        )
    }

    fn operand(&mut self, operation: Operation) -> Node {
        let operand =
            typed_code!(self, Role::Fixed, [operation.scalar], self.pick(operation.operands));
        code!(self, Role::Fixed, "($0)", operand)
    }

    /// One step of the operation, in place or through a helper.
    pub(super) fn combine(&mut self, place: Part, operation: Operation) -> Node {
        let (spelling, operand) = (self.pick(operation.spellings), self.operand(operation));
        let types = [operation.scalar];
        if spelling.contains('#') || !(self.has(Feature::Helpers) && self.one_in(3)) {
            return typed_code!(self, Role::Statement, types, spelling, place, operand);
        }
        let name = self.name("combine");
        let (definition, held, call) = match self.has(Feature::References) {
            true => (
                "fn $0(held: &mut $T, new: $T) { $1 }",
                "(*held)",
                "{ let x = $2; $0(&mut $1, x); }",
            ),
            false => ("fn $0(mut held: $T, new: $T) -> $T { $1 held }", "held", "$1 = $0($1, $2);"),
        };
        let step = code!(self, Role::Fixed, spelling, held, "new");
        let code = typed_code!(self, Role::Fixed, types, definition, &name, step);
        self.define(&name, ItemKind::Function, code);
        code!(self, Role::Statement, call, name, place, operand)
    }

    pub(super) fn plan_extremum(&mut self, plan: &mut Plan) -> Extremum {
        let scalar = self.any_number();
        let start = self.pick(&["#T", "$T::MAX", "$T::MIN"]);
        let best = self.carry(plan, &scalar.into(), start);
        let (sign, flipped) = self.pick(&[("<", ">"), ("<=", ">="), (">", "<"), (">=", "<=")]);
        let followers = self.repeat(1..=2, |g| {
            let ty = match g.rng.bool() {
                true => Scalar::Usize.into(),
                false if plan.is_lane_aware => g.carried_type(plan),
                false => g.any_type(),
            };
            (g.carry(plan, &ty, "#T"), ty)
        });
        Extremum {
            tests: [format!("x {sign} {best}"), format!("{best} {flipped} x")],
            best,
            scalar,
            followers,
            steers: self.steers(plan),
        }
    }

    pub(super) fn improve(&mut self, extremum: &Extremum) -> Node {
        let (mut ahead, mut under) = (Vec::new(), Vec::new());
        for (name, ty) in &extremum.followers {
            let value = match self.position() {
                Some(position) if *ty == Scalar::Usize.into() => Node::text(Role::Fixed, position),
                _ => self.expression(ty),
            };
            let (ready, template) =
                (self.name("new"), if extremum.steers { "$0 = $1;" } else { "$0 = $2;" });
            under.push(code!(self, Role::Statement, template, name, value.clone(), &ready));
            ahead.extend(
                (!extremum.steers)
                    .then(|| code!(self, Role::Statement, "let @0 = $1;", ready, value)),
            );
        }
        let template =
            self.pick(&IMPROVEMENTS[..if extremum.steers { IMPROVEMENTS.len() } else { 3 }]);
        let [ahead, under] =
            [ahead, under].map(|statements| Node::join(Role::Fixed, statements, " "));
        let test = self.pick(&extremum.tests);
        typed_code!(
            self,
            Role::Statement,
            [extremum.scalar],
            template,
            test,
            &extremum.best,
            under,
            ahead
        )
    }
}
