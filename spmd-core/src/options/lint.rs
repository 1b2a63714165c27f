//! The kinds of slow code that the compiler can warn of.

use crate::ir::named_enum;

named_enum! {
    /// Its name is the one that `deny(..)` and `allow(..)` take.
    pub enum Lint {
        Gather = "gather",
        Scatter = "scatter",
        LaneByLane = "lane_by_lane",
        DependenceCheck = "dependence_check",
        VaryingDivisor = "varying_divisor",
        NestedForeach = "nested_foreach",
    }
}

/// What a kernel's author says of a [`Lint`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Level {
    Allow,
    /// It is shown to those who ask.
    #[default]
    Warn,
    Deny,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Levels {
    /// That of the lints with none of their own.
    all: Option<Level>,
    own: [Option<Level>; Lint::ALL.len()],
}

impl Levels {
    pub fn of(&self, lint: Lint) -> Level {
        self.own[lint as usize].or(self.all).unwrap_or_default()
    }

    pub fn denies_any(&self) -> bool {
        Lint::ALL.iter().any(|&lint| self.of(lint) == Level::Deny)
    }

    /// Sets the level of the lint with this name, or with `all` of the others.
    pub fn set(&mut self, name: &str, level: Level) -> Result<(), String> {
        let slot = match Lint::from_name(name) {
            Some(lint) => &mut self.own[lint as usize],
            None if name == "all" => &mut self.all,
            None => {
                let names: Vec<_> = Lint::ALL.iter().map(|lint| lint.name()).collect();
                return Err(format!("unknown warning; they are {} and all", names.join(", ")));
            }
        };
        slot.replace(level).map_or(Ok(()), |_| Err(format!("`{name}` is given twice")))
    }
}
