//! What is decided about a loop ahead of its body: how it runs, and what crosses its iterations.

use super::effect::Effect;
use crate::generate::input::Input;
use crate::generate::scope::{Access, Level, Variable};
use crate::generate::template::typed_code;
use crate::generate::{Feature, Generator};
use crate::program::{Node, Role, Scalar, Ty};

/// Something that the compiler may refuse, and has to get right if it does not.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Liberty {
    /// A variable that crosses iterations is read and assigned like any other.
    FreeVariable,
    /// Accesses to one slice are a constant apart.
    ConstantDistance,
    /// The loop is left after a store.
    LateExit,
    /// Effects happen at any level.
    AnyFlow,
}

/// Words of the errors by which the compiler may answer a [`Liberty`].
const DEPENDENCE_ERRORS: [&str; 5] = [
    "from the iteration before",
    "this writes an element that",
    "whether it follows a write",
    "cannot decide",
    "this recursive call touches memory",
];

/// How the iterations run.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Schedule {
    #[default]
    Gangs,
    /// The program gives its word that no two iterations touch one element.
    Independent,
    /// `launch` takes the place of `foreach`.
    Tasks,
    /// A `launch` over rows or tiles holds a `foreach` over each.
    TasksOfGangs,
    /// A plain loop steps by the width, and each lane works out its own position.
    ByHand,
}

#[derive(Default)]
pub struct Plan {
    pub schedule: Schedule,
    pub is_lane_aware: bool,
    pub effects: Vec<Effect>,
    /// The declarations ahead of the loop.
    pub before: Vec<Node>,
    /// Those after it, which combine what each lane has.
    pub after: Vec<Node>,
    /// The variables that the loop leaves, which go to the caller.
    pub carried: Vec<(String, Ty)>,
    /// The variables that the body sees, besides those of the domain.
    pub visible: Vec<Variable>,
    /// The slices that later code may read.
    pub written: Vec<Input>,
    pub scans: u8,
    pub liberty: Option<Liberty>,
}

impl Plan {
    /// Whether iterations may meet in memory, for the compiler to put them in order.
    pub fn shares_memory(&self) -> bool {
        self.schedule == Schedule::Gangs && !self.is_lane_aware
    }

    /// Makes a scan readable above its own updates, and gives its rank.
    pub fn scan(&mut self, place: &str, scalar: Scalar) -> u8 {
        self.scans += 1;
        let (place, level) = (place.to_owned(), Level::Scan(self.scans));
        self.visible.push(Variable { place, ty: scalar.into(), access: Access::Watched, level });
        self.scans
    }
}

impl Generator {
    pub(super) fn plan(&mut self) -> Plan {
        use Liberty::*;
        use Schedule::*;
        let liberty = self
            .one_in(10)
            .then(|| self.pick(&[FreeVariable, ConstantDistance, LateExit, AnyFlow]));
        self.excuses.extend(liberty.iter().flat_map(|_| DEPENDENCE_ERRORS));
        let is_lane_aware = liberty.is_none() && self.has(Feature::Lanes) && self.one_in(3);
        let schedule = match is_lane_aware {
            true => self.pick(&[Gangs, Gangs, Gangs, Gangs, TasksOfGangs, ByHand]),
            false if liberty.is_some() || !self.one_in(5) => Gangs,
            false => self.pick(&[Independent, Tasks, Tasks, TasksOfGangs, TasksOfGangs]),
        };
        let mut plan = Plan { schedule, is_lane_aware, liberty, ..Plan::default() };
        if liberty == Some(FreeVariable) {
            let ty = Ty::from(self.any_integer());
            let place = self.carry(&mut plan, &ty, "#T");
            plan.visible.push(Variable { place, ty, access: Access::Mutable, level: Level::Free });
        }
        self.plan_effects(&mut plan);
        plan
    }

    /// A type for a variable that crosses iterations. An array that is indexed lives in memory.
    pub(super) fn carried_type(&mut self, plan: &Plan) -> Ty {
        let ty = Some(self.any_type()).filter(|ty| plan.shares_memory() || !ty.has_array());
        ty.unwrap_or_else(|| self.any_scalar().into())
    }

    /// A type for a slice that the loop writes. Lane-aware code must not tear an enum.
    pub(super) fn written_type(&mut self, plan: &Plan) -> Ty {
        let ty = Some(self.any_type()).filter(|ty| !(plan.is_lane_aware && ty.has_variants()));
        ty.unwrap_or_else(|| self.any_scalar().into())
    }

    /// Declares a variable that crosses iterations, and gives its name.
    pub(super) fn carry(&mut self, plan: &mut Plan, ty: &Ty, start: &str) -> String {
        let (name, start) = (self.name("v"), typed_code!(self, Role::Fixed, [ty.clone()], start));
        plan.before.push(typed_code!(
            self,
            Role::Statement,
            [ty.clone()],
            "let mut @0: $T = $1;",
            &name,
            start
        ));
        plan.carried.push((name.clone(), ty.clone()));
        name
    }
}
