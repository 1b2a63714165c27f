//! What a `foreach` runs over. Every domain has at most `n` points.

use super::effect::Effect;
use super::memory::{Layout, Owned};
use super::plan::{Plan, Schedule};
use crate::generate::input::Length;
use crate::generate::scope::{Access, Level};
use crate::generate::template::{code, typed_code};
use crate::generate::{Feature, Generator};
use crate::program::{Node, Role, Scalar, Source, Ty};

pub struct Domain {
    /// The header of a loop around this one, if there is one.
    pub around: Node,
    /// From `for` up to the brace.
    pub header: Node,
    /// Declares the position, if the header does not.
    pub prologue: String,
    pub position: String,
    /// Whether the positions go up by one from 0.
    pub is_dense: bool,
    /// The elements that the domain lends out.
    pub effects: Vec<Effect>,
}

/// Ranges of positions. `$0` is a small parameter.
const SPARSE_RANGES: &[&str] = &[
    "$0..n",
    "0..n.saturating_sub($0)",
    "(0..n).rev()",
    "($0..n).rev()",
    "(0..n).step_by(#small)",
    "(1..n).step_by($0 + 1)",
    "(0..n).rev().step_by(#small)",
    "($0..n).step_by(3).rev()",
    "0..n.min(#small)",
];

/// Ranges of `$T` that stay within the type, each with its first value. `$0` is the count.
const TYPED_RANGES: &[(&str, &str)] = &[
    ("0..$0 as $T", "0"),
    ("1..=$0 as $T", "1"),
    ("$T::MIN..$T::MIN + $0 as $T", "$T::MIN"),
    ("$T::MAX - $0 as $T..$T::MAX", "$T::MAX - $0 as $T"),
];

/// Headers of grids, and positions in them. The coordinates `$0`, `$1` and `$2` are `$T`s.
const GRIDS: &[(&str, &str)] = &[
    (PLANES, BY_PLANES),
    (ROWS, BY_COLUMNS),
    (INTERIOR, BY_ROWS),
    (TILES, BY_ROWS),
    (ROWS, BY_ROWS),
    (PLANES, BY_PLANES),
    (ROWS, BY_ROWS),
];
const ROWS: &str = "for (@0, @1) in foreach((0..rows as $T, 0..width as $T))";
const INTERIOR: &str = "for (@0, @1) in foreach((1..rows as $T, 1..width as $T))";
const TILES: &str = "for (@0, @1) in foreach_tiled((0..rows as $T, 0..width as $T))";
const PLANES: &str =
    "for (@2, @0, @1) in foreach((0..depth as $T, 0..height as $T, 0..width as $T))";
const BY_ROWS: &str = "$0 * width as $T + $1";
const BY_COLUMNS: &str = "$1 * rows as $T + $0";
const BY_PLANES: &str = "($2 * height as $T + $0) * width as $T + $1";

/// The header of a `launch`, that of the `foreach` in it, and the position. `$0` and `$1` are
/// coordinates, `$2` is a slice to write and `$3` its element.
const PARTS_OF_TASKS: &[(&str, &str, &str)] = &[
    ("for @0 in launch(0..rows)", "for @1 in foreach(0..width)", "$0 * width + $1"),
    (
        "for (plane, @0) in launch((0..depth, 0..height))",
        "for @1 in foreach(0..width)",
        "(plane * height + $0) * width + $1",
    ),
    (
        "for (down, across) in launch((0..rows.div_ceil(2), 0..width.div_ceil(8)))",
        "for (@0, @1) in foreach((down * 2..rows.min(down * 2 + 2), across * 8..width.min(across * 8 + 8)))",
        "$0 * width + $1",
    ),
    (
        "for (@0, run) in launch($2.chunks_mut(24).enumerate())",
        "for (@1, @3) in foreach(run.iter_mut().enumerate())",
        "$0 * 24 + $1",
    ),
];

/// What may follow `enumerate`. Each leaves positions out or changes their order.
const ADAPTORS: &[&str] = &[
    ".rev()",
    ".skip(#small)",
    ".step_by(#small)",
    ".take(n / 2).rev()",
    ".map(|(at, item)| (n - 1 - at, item))",
];

/// Iterators over `$0`, each with the length that gives `n` items and the places in its item `$1`.
const READERS: &[(&str, Length, &[&str])] = &[
    ("$0.iter()", Length::POINTS, &["(*$1)"]),
    ("$0.iter().copied()", Length::POINTS, &["$1"]),
    ("$0.windows(3)", Length::plus(2), &["$1[0]", "$1[1]", "$1[2]"]),
    ("$0.chunks_exact(3)", Length::PerPoint { times: 3, plus: 2 }, &["$1[0]", "$1[2]"]),
    ("$0.chunks(2)", Length::times(2), &["$1[0]", "$1[$1.len() - 1]"]),
];

impl Generator {
    /// Declares the loop's variables.
    pub(super) fn domain(&mut self, plan: &Plan) -> Domain {
        let (schedule, usize) = (plan.schedule, Ty::from(Scalar::Usize));
        let position = self.bind(&usize, Access::Constant);
        let mut domain = Domain {
            around: Node::text(Role::Fixed, ""),
            header: code!(self, Role::Fixed, "for @0 in foreach(0..n)", &position),
            prologue: String::new(),
            position,
            is_dense: true,
            effects: Vec::new(),
        };
        match self.rng.u32(..12) {
            _ if schedule == Schedule::TasksOfGangs => self.part_of_task(plan, &mut domain),
            _ if schedule == Schedule::ByHand => self.steps_by_width(&mut domain),
            0 | 1 => self.sparse_range(&mut domain),
            // A task's writes have to be proved its own, which the language promises only of `usize`.
            2 | 3 if schedule != Schedule::Tasks => self.typed_range(&mut domain),
            2..=5 => self.grid(schedule, &mut domain),
            6..=8 if self.has(Feature::Iterators) => self.iterators(plan, &mut domain),
            _ => {}
        }
        match schedule {
            Schedule::Independent => domain.header.replace_text("foreach(", "foreach_independent("),
            Schedule::Tasks => domain.header.replace_text("foreach(", "launch("),
            Schedule::Gangs | Schedule::TasksOfGangs | Schedule::ByHand => {}
        }
        domain
    }

    fn part_of_task(&mut self, plan: &Plan, domain: &mut Domain) {
        let [y, x] = [(); 2].map(|()| self.bind(&Scalar::Usize.into(), Access::Constant));
        let (tasks, points, position) = self.pick(PARTS_OF_TASKS);
        let (mut slice, item) = (String::new(), self.name("v"));
        if tasks.contains("$2") {
            let element = self.written_type(plan);
            slice = self.output(&element, Length::POINTS);
            domain.effects.push(Effect::Own(Owned {
                slice: item.clone(),
                ceiling: Level::HIGHEST,
                element,
                layout: Layout::Lent,
            }));
        }
        let [around, header, position] = [tasks, points, position]
            .map(|template| code!(self, Role::Fixed, template, &y, &x, &slice, &item));
        domain.prologue = format!("let {} = {};", domain.position, Source(&position));
        (domain.around, domain.header) = (around, header);
    }

    fn steps_by_width(&mut self, domain: &mut Domain) {
        let (first, position) = (self.name("first"), &domain.position);
        domain.prologue =
            format!("let {position} = {first} + lane_index(); if {position} >= n {{ continue; }}");
        domain.header = code!(self, Role::Fixed, "for @0 in (0..n).step_by(lane_count())", first);
    }

    fn sparse_range(&mut self, domain: &mut Domain) {
        let small = self.drawn_parameter(Scalar::Usize, "s.below(5)");
        let range = code!(self, Role::Fixed, self.pick(SPARSE_RANGES), small);
        domain.header = code!(self, Role::Fixed, "for @0 in foreach($1)", &domain.position, range);
        domain.is_dense = false;
    }

    fn typed_range(&mut self, domain: &mut Domain) {
        let scalar = self.any_integer();
        let count = match scalar {
            Scalar::U8 => "n.min(255)",
            Scalar::I8 => "n.min(127)",
            _ => "n",
        };
        let counter = self.bind(&scalar.into(), Access::Constant);
        let (range, first) = self.pick(TYPED_RANGES);
        let spell =
            |template: &str| template.replace("$0", count).replace("$T", &scalar.to_string());
        domain.header = code!(self, Role::Fixed, "for @0 in foreach($1)", &counter, spell(range));
        domain.prologue =
            format!("let {} = ({counter} - ({})) as usize;", domain.position, spell(first));
    }

    fn grid(&mut self, schedule: Schedule, domain: &mut Domain) {
        let scalar = match schedule == Schedule::Tasks || self.rng.bool() {
            true => Scalar::Usize,
            false => self.pick(&[Scalar::U32, Scalar::I32, Scalar::U16]),
        };
        let [y, x] = [(); 2].map(|()| self.bind(&scalar.into(), Access::Constant));
        let (mut header, position) = GRIDS[self.rng.u32(..GRIDS.len() as u32) as usize];
        if schedule == Schedule::Tasks && header == TILES {
            header = ROWS;
        }
        let z = (header == PLANES).then(|| self.bind(&scalar.into(), Access::Constant));
        domain.is_dense = header != INTERIOR && position != BY_COLUMNS;
        let z = z.unwrap_or_default();
        let [header, position] = [header, position]
            .map(|template| typed_code!(self, Role::Fixed, [scalar], template, &y, &x, &z));
        domain.prologue = format!("let {} = ({}) as usize;", domain.position, Source(&position));
        domain.header = header;
    }

    fn iterators(&mut self, plan: &Plan, domain: &mut Domain) {
        let members = self.repeat(1..=3, |g| match g.one_in(3) {
            true => g.writer(plan, &mut domain.effects),
            false => g.reader(),
        });
        let zipped = members.into_iter().reduce(|(pattern, items), (name, more)| {
            (format!("({pattern}, {name})"), format!("{items}.zip({more})"))
        });
        let (pattern, items) = zipped.expect("there is at least one iterator");
        domain.is_dense = !self.one_in(4);
        let adaptor = if domain.is_dense { "" } else { self.pick(ADAPTORS) };
        domain.header = code!(
            self,
            Role::Fixed,
            format!("for (@0, $1) in foreach($2.enumerate(){adaptor})"),
            &domain.position,
            pattern,
            items
        );
    }

    /// Gives the name of the item, and the iterator.
    fn reader(&mut self) -> (String, String) {
        let ((iterator, length, places), ty) = (self.pick(READERS), self.any_type());
        let (item, slice) = (self.name("v"), self.input(&ty, length).name);
        for place in places {
            self.scope.declare(&place.replace("$1", &item), ty.clone(), Access::Constant);
        }
        (item, iterator.replace("$0", &slice))
    }

    fn writer(&mut self, plan: &Plan, effects: &mut Vec<Effect>) -> (String, String) {
        let (method, length, layout) = self.pick(&[
            ("iter_mut()", Length::POINTS, Layout::Lent),
            ("iter_mut()", Length::POINTS, Layout::Lent),
            ("chunks_exact_mut(3)", Length::times(3), Layout::Chunk(3)),
            ("chunks_mut(2)", Length::times(2), Layout::Chunk(2)),
        ]);
        let (item, element) = (self.name("v"), self.written_type(plan));
        let iterator = format!("{}.{method}", self.output(&element, length));
        effects.push(Effect::Own(Owned {
            slice: item.clone(),
            ceiling: Level::HIGHEST,
            element,
            layout,
        }));
        (item, iterator)
    }
}
