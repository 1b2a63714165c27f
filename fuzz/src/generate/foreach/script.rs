//! The effects that are one template each: atomics, printing, and the updates of lane-aware code.
//!
//! What each leaves depends neither on the order in which iterations overlap nor on the width.

use super::memory::COMPACTION_ROOM;
use super::plan::{Plan, Schedule};
use crate::generate::Generator;
use crate::generate::input::{Length, any_value};
use crate::generate::template::typed_code;
use crate::program::{Node, Part, Passing, Role, Scalar, Ty};

#[derive(Clone)]
pub struct Script {
    /// In it, `$0` is the position and the arguments follow.
    template: &'static str,
    ty: Ty,
    arguments: Vec<String>,
    pub happens_once: bool,
}

/// `$1` is four atomics that all iterations share, `$2` has one for each, and `$3` is an ordering.
const ON_ATOMIC_INTEGERS: &[&str] = &[
    "$1[#usize % 4].fetch_add(#T, $3);",
    "if #bool { $1[1].fetch_add(1, $3); } else { $1[1].fetch_sub(#T, $3); }",
    "$1[#usize % 4].fetch_and(#T | !1 << #int, $3);",
    "$1[$0 % 4].fetch_or(#T & 1 << #int, $3);",
    "$1[#usize % 4].fetch_xor(#T, $3);",
    "{ $1[#usize % 2].fetch_min(#T, $3); $1[2].fetch_max(#T, $3); }",
    "{ let x = #T | 1; $1[#usize % 4].try_update($3, $3, |old| Some(old * x)).unwrap(); }",
    "{ let ticket = $1[0].fetch_add(1, $3); $1[1].fetch_add(ticket * ticket, $3); }",
    "$1[0].fetch_add($2[$0].swap(#T, $3), $3);",
    "{ let old = $2[$0].fetch_nand(#T, $3); if old < #T { $2[$0].store(old + $2[$0].load($3), $3); } }",
    "if $2[$0].compare_exchange(#T & 3, #T, $3, $3).is_ok() { $1[0].fetch_add(1, $3); }",
];

const ON_ATOMIC_BOOLEANS: &[&str] = &[
    "$1[#usize % 4].fetch_xor(#T, $3);",
    "{ $1[0].fetch_or(#T && #T, $3); $1[1].fetch_and(#T || #T, $3); }",
    "$1[0].fetch_xor($2[$0].swap(#T, $3), $3);",
];

const PRINTS: &[&str] = &[
    "if #bool { println!(\"{}: {:?}\", $0, #T); }",
    "{ let x = #T; if #bool { println!(\"{x:?} and {:>6}\", #number); } }",
    "if #bool { println!(\"here\"); }",
];

/// Updates of an integer `$1` once for the gang. `$2[$0]` is sure to vary: a sum over the lanes of
/// a uniform value that an earlier loop has reduced is an error.
const TOTALS: &[&str] = &[
    "$1 += reduce_add(#T ^ $2[$0]);",
    "{ let x = #T + $2[$0]; $1 = $1 - reduce_add(x); }",
    "$1 += reduce_add(#small as $T);",
    "$1 += lane_mask().count_ones() as $T;",
    "$1 *= reduce_mul((#T ^ $2[$0]) | 1);",
    "$1 = $1.min(reduce_min(#T));",
    "$1 = reduce_max(#T).max($1);",
    "$1 &= reduce_and(#T | !1 << #int);",
    "$1 |= reduce_or(#T & 1 << #int);",
];

/// As the reductions of plain code, these are exact in any order.
const FLOAT_TOTALS: &[&str] = &[
    "$1 += reduce_add(((#number as i8 ^ $2[$0] as i8) % 8) as $T);",
    "$1 = $1.min(reduce_min(#T + 0.0));",
    "$1 = $1.max(reduce_max(#T + 0.0));",
];

/// `$3` is a slice to write. The last needs a `foreach`, outside which lanes that collide lose counts.
const HISTOGRAMS: &[&str] = &[
    "for key in foreach_unique(#usize % 4) { $3[key] += reduce_add(1 as $T); }",
    "{ let x = #T ^ $2[$0]; for key in foreach_unique(#u8 % 4) { $3[key as usize] += reduce_add(x); } }",
    "{ let (k, x) = (#usize % 4, #T); $3[k] += x; }",
];

/// These follow the order of the lanes. `$4` is a count, and `$5` a slice to read.
const IN_ORDER: &[&str] = &[
    "if #bool { $4 += packed_store_active(&mut $3[$4..], #T); }",
    "if #bool { let mut x: Varying<$T> = 0; $4 += packed_load_active(&$5[$4..], &mut x); $3[$0] = x; }",
    "{ let x = #T ^ $2[$0]; $3[$0] = $1 + exclusive_scan_add(x); $1 += reduce_add(x); }",
    "{ let x = #T & 1 << #int; $3[$0] = $1 | exclusive_scan_or(x); $1 |= reduce_or(x); }",
    "if #bool { let x = #T; $3[$4 + exclusive_scan_add(1)] = x; $4 += reduce_add(1); }",
    "{ let x = #T; for lane in foreach_active() { $1 = $1 * 5 + extract(x, lane); } }",
    "{ let (k, x) = (#usize % 4, #T); $3[k] = x; }",
];

/// The first value of a `Varying` variable `$1`, a step, and the function that combines the lanes.
const OF_EACH_LANE: &[(&str, &str, &str)] = &[
    ("0", "$1 += #T;", "reduce_add"),
    ("0", "$1 -= #small;", "reduce_add"),
    ("1", "$1 *= #T | 1;", "reduce_mul"),
    ("$T::MAX", "{ let x = #T; if x < $1 { $1 = x; } }", "reduce_min"),
    ("#small", "$1 = $1.max(#T);", "reduce_max"),
    ("0", "$1 |= #T & 1 << #int;", "reduce_or"),
];

impl Generator {
    pub(super) fn play(&mut self, script: &Script) -> Node {
        let arguments = self.position().into_iter().chain(script.arguments.iter().cloned());
        let arguments: Vec<Part> = arguments.map(Part::from).collect();
        self.fill(Role::Statement, script.template, std::slice::from_ref(&script.ty), &arguments)
    }

    pub(super) fn plan_atomics(&mut self) -> Script {
        let scalar = self.scalar_where(|scalar| !scalar.is_float());
        let atomic = format!("std::sync::atomic::Atomic{scalar:?}");
        let draw = format!("{atomic}::new({})", any_value(&scalar.into()));
        let [shared, own] = [Length::Fixed(4), Length::POINTS]
            .map(|length| self.parameter(&atomic, Passing::Atomics(length.source()), &draw));
        let ordering =
            format!("std::sync::atomic::Ordering::{}", self.pick(&["Relaxed", "SeqCst"]));
        let template =
            self.pick(if scalar.is_integer() { ON_ATOMIC_INTEGERS } else { ON_ATOMIC_BOOLEANS });
        Script {
            template,
            ty: scalar.into(),
            arguments: vec![shared, own, ordering],
            happens_once: false,
        }
    }

    pub(super) fn plan_printing(&mut self) -> Script {
        Script {
            template: self.pick(PRINTS),
            ty: self.any_type(),
            arguments: Vec::new(),
            happens_once: false,
        }
    }

    pub(super) fn plan_lane_script(&mut self, plan: &mut Plan) -> Script {
        let scalar = self.any_number();
        let (templates, happens_once) = match self.rng.u32(..7) {
            _ if scalar.is_float() => (FLOAT_TOTALS, false),
            _ if plan.schedule == Schedule::TasksOfGangs => (TOTALS, false),
            0 => return self.plan_varying_variable(plan, scalar),
            1 if plan.schedule == Schedule::ByHand => (&HISTOGRAMS[..2], false),
            1 => (HISTOGRAMS, false),
            2 | 3 => (TOTALS, false),
            _ => (IN_ORDER, true),
        };
        let (template, ty) = (self.pick(templates), Ty::from(scalar));
        let mut variable = |marker: &str, ty: &Ty, start: &str| match template.contains(marker) {
            true => self.carry(plan, ty, start),
            false => String::new(),
        };
        let (total, count) =
            (variable("$1", &ty, "#small as $T"), variable("$4", &Scalar::Usize.into(), "0"));
        let arguments = vec![
            total,
            self.drawn_slice(scalar, "s.any()"),
            self.output(&ty, COMPACTION_ROOM),
            count,
            self.input(&ty, COMPACTION_ROOM).name,
        ];
        Script { template, ty, arguments, happens_once }
    }

    fn plan_varying_variable(&mut self, plan: &mut Plan, scalar: Scalar) -> Script {
        let ((start, template, combine), own, whole) =
            (self.pick(OF_EACH_LANE), self.name("v"), self.name("v"));
        let declaration = format!("let mut @0: Varying<$T> = {start};");
        plan.before.push(typed_code!(self, Role::Statement, [scalar], declaration, &own));
        plan.after.push(typed_code!(
            self,
            Role::Statement,
            [scalar],
            "let mut @0 = $1($2);",
            &whole,
            combine,
            &own
        ));
        plan.carried.push((whole, scalar.into()));
        Script { template, ty: scalar.into(), arguments: vec![own], happens_once: false }
    }
}
