//! What the code at one point may read, write and jump to.

use std::rc::Rc;

use super::Generator;
use super::foreach::Gang;
use crate::program::Ty;

/// How much of the other iterations' work a value may depend on.
///
/// The language bans some flows: a scan may not feed itself, say. So each variable and each
/// statement has a level. A statement reads only at its level or below, and changes nothing below
/// it, whether by assigning or by jumping.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Free,
    /// It may depend on the scans of this rank and below.
    Scan(u8),
}

impl Level {
    pub const HIGHEST: Level = Level::Scan(u8::MAX);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// It never changes, so a closure or a reference may hold on to it.
    Constant,
    Mutable,
    /// It may change, but not by a plain assignment here.
    Watched,
}

#[derive(Clone, Debug)]
pub struct Variable {
    /// Source for it, such as `v1` or `(*r2)`.
    pub place: String,
    pub ty: Ty,
    pub access: Access,
    pub level: Level,
}

/// The highest level from which a jump may be made, if any.
#[derive(Clone, Copy, Debug)]
pub struct Jump(Option<Level>);

impl Jump {
    pub const NEVER: Jump = Jump(None);

    pub fn up_to(level: Level) -> Jump {
        Jump(Some(level))
    }

    pub fn is_open_at(self, level: Level) -> bool {
        self.0 >= Some(level)
    }
}

#[derive(Clone, Debug)]
pub struct Label {
    pub name: String,
    pub is_loop: bool,
    /// What `break` has to give.
    pub value: Option<Ty>,
    pub breaks: Jump,
    pub continues: Jump,
}

#[derive(Clone, Debug)]
pub struct Closure {
    pub name: String,
    pub parameter: Ty,
    pub result: Ty,
    pub level: Level,
}

#[derive(Clone)]
pub struct Scope {
    pub variables: Vec<Variable>,
    pub closures: Vec<Closure>,
    /// The innermost is last.
    pub labels: Vec<Label>,
    pub returns: Option<(Ty, Jump)>,
    /// The `usize` counters of inner loops, which stay below [`super::loops::MAX_TRIPS`].
    pub counters: Vec<String>,
    pub level: Level,
    pub gang: Option<Rc<Gang>>,
    /// Whether the effects of the gang may happen here, and whether those that store may.
    pub has_effects: bool,
    pub stores: bool,
    /// Whether a statement here may be lane-aware.
    pub shows_lanes: bool,
    /// Whether every value here is uniform.
    pub is_uniform: bool,
    /// How often the code here may run for one point of the domain.
    pub runs: u64,
    /// The helpers between the kernel and here.
    pub calls: u32,
    /// The plain loops around here.
    pub loops: u32,
    /// The nodes around here.
    pub depth: u32,
}

impl Scope {
    pub fn of_kernel() -> Scope {
        Scope {
            variables: Vec::new(),
            closures: Vec::new(),
            labels: Vec::new(),
            returns: None,
            counters: Vec::new(),
            level: Level::Free,
            gang: None,
            has_effects: false,
            stores: false,
            shows_lanes: false,
            is_uniform: true,
            runs: 1,
            calls: 0,
            loops: 0,
            depth: 0,
        }
    }

    pub fn is_in_kernel(&self) -> bool {
        self.calls == 0
    }

    pub fn declare(&mut self, place: &str, ty: impl Into<Ty>, access: Access) {
        let (place, ty, level) = (place.to_owned(), ty.into(), self.level);
        self.variables.push(Variable { place, ty, access, level });
    }

    pub fn readable(&self) -> impl DoubleEndedIterator<Item = &Variable> {
        self.variables.iter().filter(|variable| variable.level <= self.level)
    }

    pub fn writable(&self) -> impl Iterator<Item = &Variable> {
        self.variables.iter().filter(|v| v.access == Access::Mutable && v.level == self.level)
    }

    pub fn hide(&mut self, place: &str) {
        self.variables.retain(|variable| variable.place != place);
    }

    /// Makes every variable so far read-only.
    pub fn freeze(&mut self) {
        for variable in self.variables.iter_mut().filter(|v| v.access == Access::Mutable) {
            variable.access = Access::Watched;
        }
    }

    /// From here on, code changes nothing that is outside, and does not jump there.
    pub fn seal(&mut self) {
        self.freeze();
        self.limit_exits(Jump::NEVER);
        (self.has_effects, self.shows_lanes) = (false, false);
    }

    /// The code from here on is in a loop with this many trips at most.
    pub fn repeat(&mut self, trips: usize) {
        self.runs *= trips as u64;
    }

    /// Sets the rule for every jump to what is around here.
    pub fn limit_exits(&mut self, jump: Jump) {
        for label in &mut self.labels {
            (label.breaks, label.continues) =
                (jump, if label.is_loop { jump } else { Jump::NEVER });
        }
        self.returns.iter_mut().for_each(|(_, returns)| *returns = jump);
    }
}

impl Generator {
    /// Runs `make` one node further in, and then forgets what it declared.
    pub(super) fn scoped<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        self.scope.depth += 1;
        let made = make(self);
        self.scope = outer;
        made
    }

    /// Makes code that changes nothing outside itself and does not jump out, though it may panic.
    pub(super) fn sealed<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> T {
        self.scoped(|g| {
            g.scope.seal();
            make(g)
        })
    }

    /// Whether a node with holes may go here. If so, it is paid for.
    pub(super) fn can_grow(&mut self, max_depth: u32) -> bool {
        let can_grow = self.budget > 0 && self.scope.depth < max_depth && self.has_time_for_node();
        self.budget -= u32::from(can_grow);
        can_grow
    }
}
