//! A `foreach`: its domain, what crosses its iterations, and its body.
//!
//! The effects are planned first, and the body then uses them wherever its random control flow
//! leads. It has two halves. The first stores nothing, and so may leave the loop. The second stores.

mod accumulation;
mod domain;
mod effect;
mod memory;
mod plan;
mod script;

use std::cell::Cell;
use std::rc::Rc;

use self::domain::Domain;
use self::effect::Effect;
use self::plan::{Liberty, Plan, Schedule};
use super::Generator;
use super::input::any_value;
use super::scope::{Access, Jump, Label, Level};
use super::template::code;
use crate::program::{Node, Passing, Role, Scalar, Ty};

/// What the body of a `foreach` knows of the loop.
pub struct Gang {
    /// A `usize` variable below `n`, which differs in every iteration.
    position: String,
    /// The labels up to and including the loop's own.
    pub label_count: usize,
    /// Each with whether the body has it yet.
    effects: Vec<(Effect, Cell<bool>)>,
    /// The levels above `Free` that statements may have.
    levels: Vec<Level>,
    /// Whether the compiler may have to look ahead at what the iterations will do.
    looks_ahead: bool,
    is_lane_aware: bool,
    liberty: Option<Liberty>,
    schedule: Schedule,
}

/// Lanes look ahead for exits and collisions, which they cannot do through an unchecked access.
const UNCHECKED_ERROR: &str = "this access has to be checked";

impl Gang {
    pub fn seen_from_closure(&self) -> Rc<Gang> {
        let (position, levels) = (self.position.clone(), self.levels.clone());
        Rc::new(Gang {
            position,
            label_count: 0,
            effects: Vec::new(),
            levels,
            liberty: None,
            ..*self
        })
    }
}

impl Generator {
    /// The declarations, the loop, and the statements that hand its variables to the caller.
    pub(super) fn foreach(&mut self) -> Vec<Node> {
        let mut plan = self.sealed(|g| {
            let budget = std::mem::replace(&mut g.budget, 2);
            let plan = g.plan();
            g.budget = budget;
            plan
        });
        let mut inside =
            |g: &mut Self| Node::join(Role::Block, [g.scoped(|g| g.gang_loop(&plan))], "");
        let whole = match self.rng.u32(..10) {
            0 => {
                self.plain_loop(&mut inside).expect("no loop is around the kernel's own statements")
            }
            1 => code!(self, Role::Statement, "if !$0 { $1 }", self.rare(), inside(self)),
            _ => inside(self),
        };
        let mut statements = std::mem::take(&mut plan.before);
        statements.push(whole);
        statements.append(&mut plan.after);
        for (name, ty) in plan.carried {
            statements.push(self.hand_over(&name, &ty));
            self.scope.declare(&name, ty, Access::Mutable);
        }
        self.inputs.extend(plan.written);
        statements
    }

    fn hand_over(&mut self, name: &str, ty: &Ty) -> Node {
        let output = self.parameter(ty, Passing::Mutable, &any_value(ty));
        code!(self, Role::Statement, "*$0 = $1;", output, name)
    }

    fn gang_loop(&mut self, plan: &Plan) -> Node {
        self.scope.freeze();
        self.scope.counters.clear();
        if plan.schedule == Schedule::ByHand {
            // They may hold a `foreach`.
            self.scope.closures.clear();
        }
        self.scope.variables.extend(plan.visible.iter().cloned());
        let Domain { around, header, prologue, position, is_dense, mut effects } =
            self.domain(plan);
        effects.extend(plan.effects.iter().cloned());
        let searches =
            effects.iter().any(Effect::leaves) || plan.liberty == Some(Liberty::LateExit);
        let looks_ahead = plan.liberty.is_some() || effects.iter().any(Effect::needs_check);
        let levels = (1..=plan.scans).map(Level::Scan).collect();

        let label = self.name("l");
        let (exits, continues) = (
            if searches { Jump::up_to(Level::HIGHEST) } else { Jump::NEVER },
            Jump::up_to(Level::Free),
        );
        self.scope.limit_exits(exits);
        self.scope.labels.push(Label {
            name: label.clone(),
            is_loop: true,
            value: None,
            breaks: exits,
            continues,
        });
        let effects = effects.into_iter().map(|effect| (effect, Cell::new(false))).collect();
        let label_count = self.scope.labels.len();
        let Plan { liberty, schedule, is_lane_aware, .. } = *plan;
        self.scope.gang = Some(Rc::new(Gang {
            position,
            label_count,
            effects,
            levels,
            looks_ahead,
            is_lane_aware,
            liberty,
            schedule,
        }));
        (self.scope.shows_lanes, self.scope.is_uniform) = (plan.is_lane_aware, false);
        (self.scope.has_effects, self.scope.depth) = (true, 0);

        let mut body =
            Vec::from_iter((searches && is_dense && self.rng.bool()).then(|| self.doomed_search()));
        body.extend(self.repeat(0..=2, Self::declaration));
        body.extend(self.half());
        self.scope.stores = true;
        if plan.liberty != Some(Liberty::LateExit) {
            self.scope.limit_exits(Jump::NEVER);
            self.scope.labels[label_count - 1].continues = continues;
        }
        body.extend(self.half());
        let body = Node::join(Role::Block, body, "\n");
        code!(
            self,
            Role::Statement,
            "$0 { '@1: $2 { $3\n$4 } }",
            around,
            label,
            header,
            prologue,
            body
        )
    }

    /// Random statements, and then each effect that has to be in this half and is not yet.
    fn half(&mut self) -> Vec<Node> {
        let kept = if self.scope.stores { 0 } else { self.budget / 2 };
        self.budget -= kept;
        let mut statements = self.repeat(0..=3, Self::statement);
        let gang = self.scope.gang.clone().expect("this is the body of a loop");
        for (effect, is_used) in &gang.effects {
            if effect.leaves() != self.scope.stores && (!is_used.get() || self.one_in(4)) {
                self.budget = self.budget.max(6);
                statements.push(self.placed(effect));
            }
        }
        self.budget += kept;
        statements
    }

    /// The effect, perhaps inside conditions and loops, and at a level that allows it.
    fn placed(&mut self, effect: &Effect) -> Node {
        self.scoped(|g| {
            let outer = g.scope.level;
            g.scope.level =
                Some(g.raised_level()).filter(|&level| level <= effect.ceiling()).unwrap_or(outer);
            let mut inside = |g: &mut Self| {
                g.scoped(|g| Node::join(Role::Block, [g.statements(0..=1), g.placed(effect)], "\n"))
            };
            match g.rng.u32(..7) {
                _ if g.scope.depth > 4 => None,
                0 | 1 => Some(g.branch(&mut inside)),
                2 if g.scope.loops < effect.max_loops() => g.plain_loop(&mut inside),
                _ => None,
            }
            .unwrap_or_else(|| g.emit(effect))
        })
    }

    /// A search that ends just before the iterations that would panic or fault.
    fn doomed_search(&mut self) -> Node {
        let (position, ty) =
            (self.position().expect("this is the body of a loop"), self.any_type());
        let short = self.parameter(&ty, Passing::Slice("t.n / 2 + 1".to_owned()), &any_value(&ty));
        let (ty, template) = self.pick(&[
            (ty, "let @0 = $1[$2]; if $2 == n / 2 { break; }"),
            (Scalar::Usize.into(), "let @0 = 1000 / (n / 2 + 1 - $2); if $0 == 1000 { break; }"),
            (Scalar::Usize.into(), "let @0 = $2; assert!($2 <= n / 2); if $2 == n / 2 { break; }"),
        ]);
        code!(self, Role::Statement, template, self.bind(&ty, Access::Constant), short, position)
    }

    pub(super) fn position(&self) -> Option<String> {
        self.scope.gang.as_ref().map(|gang| gang.position.clone())
    }

    pub(super) fn is_in_foreach(&self) -> bool {
        let schedule = self.scope.gang.as_ref().map(|gang| gang.schedule);
        !matches!(schedule, None | Some(Schedule::Tasks | Schedule::ByHand))
    }

    /// Whether a `foreach` here either has all lanes on, or is inside another.
    pub(super) fn allows_foreach(&self) -> bool {
        self.scope.gang.as_ref().is_none_or(|gang| gang.schedule != Schedule::ByHand)
    }

    /// Where lanes look ahead, one is a liberty, and so is seldom taken.
    pub(super) fn allows_unchecked(&mut self) -> bool {
        let Some(looks_ahead) = self.scope.gang.as_ref().map(|gang| gang.looks_ahead) else {
            return false;
        };
        let takes_liberty = looks_ahead && self.one_in(8);
        self.excuses.extend(takes_liberty.then_some(UNCHECKED_ERROR));
        takes_liberty || !looks_ahead
    }

    /// Whether code here may read a slice that the loop writes at levels up to `ceiling`. A scan
    /// may not feed itself through memory, and lane-aware code cannot look ahead past a store.
    fn may_reread(&self, ceiling: Level) -> bool {
        let Some(gang) = self.scope.gang.as_ref().filter(|_| self.scope.stores) else {
            return true;
        };
        let highest = gang.levels.last().copied().unwrap_or(Level::Free);
        self.scope.level >= ceiling.min(highest) && !(gang.is_lane_aware && gang.looks_ahead)
    }

    /// A level for a statement here: that of its surroundings, or a higher one.
    pub(super) fn raised_level(&mut self) -> Level {
        let raised =
            self.scope.gang.as_ref().and_then(|gang| self.rng.choice(&gang.levels)).copied();
        raised.filter(|_| self.one_in(3)).unwrap_or(Level::Free).max(self.scope.level)
    }
}
