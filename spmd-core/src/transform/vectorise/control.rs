//! Control flow under masks.
//!
//! An edge that divides the gang is not jumped along. The lanes that take it leave their values and
//! their part of the mask at its [`Landing`], and wait there while the other lanes run. So values
//! are blended only where lanes join, and never for lanes that are just inactive.

use super::Vectoriser;
use super::lanes::Lanes;
use crate::analysis::Shape;
use crate::ir::{Binary, Block, Edge, Inst, Jump, Label, Op, Scalar, Unary, Value, Var};
use crate::options::Optimisation;

/// Code that costs more than this many instructions is skipped if no lane is active.
const SKIP_COST: usize = 24;

/// What is known of the mask, from the least to the most. Code in which all lanes are known to be
/// off is never made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Unknown,
    /// At least one lane is on.
    Mixed,
    AllOn,
}

/// Where the jumps along an edge arrive.
#[derive(Clone)]
pub struct Landing {
    receivers: Vec<(Var, Shape)>,
    way: Way,
}

#[derive(Clone, Copy)]
enum Way {
    /// All active lanes jump together, by leaving this scope. The status is the least so far.
    Together(Label, Status),
    /// This holds the lanes that have arrived.
    Apart(Var),
}

impl Vectoriser<'_> {
    pub(super) fn mask(&mut self) -> Value {
        if self.status == Status::AllOn {
            self.b.constant(self.mask_type(), 1)
        } else {
            self.b.get(self.mask)
        }
    }

    pub(super) fn set_mask(&mut self, mask: Value, status: Status) {
        self.b.set(self.mask, mask);
        self.status = status;
    }

    pub(super) fn turn_all_on(&mut self) {
        self.status = Status::AllOn;
        let all = self.mask();
        self.set_mask(all, Status::AllOn);
    }

    /// Makes sure that what follows only runs with a lane on, as uniform loads and effects have to.
    pub(super) fn require_live_lane(&mut self) {
        if self.status == Status::Unknown {
            let mask = self.mask();
            let any = self.b.reduce(Binary::Or, mask);
            let skip = *self.skips.last().expect("lanes that are off wait somewhere");
            self.b.jump_unless(any, Edge::Leave(skip), Vec::new());
            self.status = Status::Mixed;
        }
    }

    /// Appends a block's code, and gives the edge that it really ends with.
    pub(super) fn block(&mut self, block: &Block) -> Option<Edge> {
        let (outer, loaded) = (std::mem::take(&mut self.shared), self.loaded_whole.len());
        for (position, inst) in block.insts.iter().enumerate() {
            if self.status == Status::Unknown
                && self.isa.uses(Optimisation::Skips)
                && is_worth_skipping(&block.insts[position..], &block.end)
            {
                self.require_live_lane();
            }
            self.inst(inst);
            // After a guard, the rest of the block is its other arm.
            if self.is_coherent(inst) {
                self.require_live_lane();
            }
        }
        self.shared = outer;
        self.loaded_whole.truncate(loaded);
        self.b.span = block.end.span;
        self.jump(&block.end)
    }

    /// Whether it is a branch whose arms the user expects to be often empty of lanes.
    fn is_coherent(&self, inst: &Inst) -> bool {
        matches!(inst.op, Op::If(_))
            && self.isa.uses(Optimisation::Skips)
            && self.defs.function.coherent.contains(&inst.span)
    }

    fn jump(&mut self, jump: &Jump) -> Option<Edge> {
        let Some(edge) = jump.to else {
            self.require_live_lane();
            return None;
        };
        let Landing { receivers, way } = self.landings[&edge].clone();
        let mask = self.mask();
        let blend = self.blend.take().unwrap_or(mask);
        for (&arg, (var, shape)) in
            jump.args.iter().zip(receivers).filter(|(arg, _)| !self.defs.is_arbitrary(**arg))
        {
            let mut value = self.store_as(self.lanes(arg), shape);
            if let (Way::Apart(_), Shape::Varying) = (way, shape) {
                let others = self.b.get(var);
                value = self.b.select(blend, value, others);
            }
            self.b.set(var, value);
        }
        match way {
            Way::Together(label, least) => {
                self.landings.entry(edge).and_modify(|landing| {
                    landing.way = Way::Together(label, least.min(self.status))
                });
                Some(Edge::Leave(label))
            }
            Way::Apart(arrived) => {
                let earlier = self.b.get(arrived);
                let now = self.b.binary(Binary::Or, earlier, mask);
                self.b.set(arrived, now);
                self.skips.last().copied().map(Edge::Leave)
            }
        }
    }

    /// Runs `body` until every lane has taken `edge`, or else, if it `leaks`, some edge further out.
    /// Gives the values that the lanes passed along it.
    pub(super) fn run_to(
        &mut self,
        edge: Edge,
        receivers: &[(Scalar, Shape)],
        leaks: bool,
        body: impl FnOnce(&mut Self) -> Option<Edge>,
    ) -> Vec<Lanes> {
        let (entry_mask, entry_status) = (self.mask(), self.status);
        let label = self.b.names.label();
        let receivers: Vec<_> = receivers
            .iter()
            .map(|&(scalar, shape)| (self.unset_var(scalar, shape), shape))
            .collect();
        let way = if self.shapes.divides(edge) {
            let (arrived, none) =
                (self.b.var(self.mask_type()), self.b.constant(self.mask_type(), 0));
            self.b.set(arrived, none);
            self.skips.push(label);
            Way::Apart(arrived)
        } else {
            Way::Together(label, Status::AllOn)
        };
        self.landings.insert(edge, Landing { receivers, way });
        self.b.open();
        let end = body(self);
        self.b.close_scope(label, end);

        let Landing { receivers, way } =
            self.landings.remove(&edge).expect("the landing was just made");
        self.skips.pop_if(|skip| *skip == label);
        match way {
            _ if !leaks => self.set_mask(entry_mask, entry_status),
            Way::Together(_, least) => self.status = least,
            Way::Apart(arrived) => {
                let arrived = self.b.get(arrived);
                self.set_mask(arrived, Status::Unknown);
            }
        }
        receivers.into_iter().map(|(var, shape)| Lanes::stored(self.b.get(var), shape)).collect()
    }

    pub(super) fn unset_var(&mut self, scalar: Scalar, shape: Shape) -> Var {
        let ty = self.stored_type(scalar, shape);
        let (var, unset) = (self.b.var(ty), self.b.value(Op::Arbitrary, &[], ty));
        self.b.set(var, unset);
        var
    }

    fn receivers(&self, values: &[Value]) -> Vec<(Scalar, Shape)> {
        values.iter().map(|&value| (self.defs.scalar(value), self.shapes.of(value))).collect()
    }

    pub(super) fn region(&mut self, inst: &Inst) -> Vec<Lanes> {
        let leave = Edge::Leave(inst.label());
        let leaks =
            inst.escapes().iter().any(|jump| jump.to.is_some_and(|edge| self.shapes.divides(edge)));
        if let Op::Loop(_) = inst.op {
            self.require_live_lane();
        }
        self.run_to(leave, &self.receivers(&inst.results), leaks, |this| match inst.op {
            Op::If(_) => this.fork(inst),
            Op::Loop(_) => this.repeat(inst, leaks || this.shapes.divides(leave)),
            _ => this.block(&inst.blocks[0]),
        })
    }

    pub(super) fn unmasked(&mut self, inst: &Inst) -> Vec<Lanes> {
        self.require_live_lane();
        self.run_to(Edge::Leave(inst.label()), &self.receivers(&inst.results), false, |this| {
            this.turn_all_on();
            this.block(&inst.blocks[0])
        })
    }

    /// The tasks of a `launch`, which stay a loop until they are outlined.
    pub(super) fn parallel(&mut self, inst: &Inst) {
        let Op::For { schedule, .. } = inst.op else { unreachable!("a `launch` is a `for`") };
        let count = self.lanes(inst.args[0]).uniform().expect("the domain is uniform");
        let (label, task) = (self.b.names.label(), self.b.names.value(Scalar::I64.into()));
        self.values[inst.blocks[0].params[0]] = Some(Lanes::Uniform(task));
        self.b.open();
        self.iteration(inst, &[], false);
        let body = self.b.close(vec![task], Some(Edge::Repeat(label)), Vec::new());
        self.b.region(Op::For { label, dims: 1, schedule }, vec![count], vec![body], &[]);
        self.turn_all_on();
    }

    fn fork(&mut self, inst: &Inst) -> Option<Edge> {
        let status = self.status;
        if let Some(condition) = self.lanes(inst.args[0]).uniform() {
            let arms = inst.blocks.iter().map(|arm| {
                self.status = status;
                self.b.open();
                let end = self.block(arm);
                self.b.close(Vec::new(), end, Vec::new())
            });
            let (arms, label) = (arms.collect(), self.b.names.label());
            self.b.region(Op::If(label), vec![condition], arms, &[]);
            return None;
        }
        let condition = self.take_uniform_part(inst);
        let (mask, condition) = (self.mask(), self.vector(condition));
        let is_straight = inst.blocks[0].end.to != inst.blocks[1].end.to
            && !inst.blocks.iter().any(|arm| arm.any(&mut |inner| !inner.blocks.is_empty()));
        let sides = [condition, self.b.unary(Unary::Not, condition)];
        for (arm, side) in inst.blocks.iter().zip(sides) {
            let (label, arm_mask) = (self.b.names.label(), self.b.binary(Binary::And, mask, side));
            self.skips.push(label);
            self.b.open();
            self.set_mask(arm_mask, Status::Unknown);
            if self.is_coherent(inst) && !arm.insts.is_empty() {
                self.require_live_lane();
            }
            // Lanes that stay will pass their own values later, so they may take these meanwhile.
            self.blend =
                (is_straight && arm.end.to != Some(Edge::Leave(inst.label()))).then_some(mask);
            let end = self.block(arm);
            self.b.close_scope(label, end);
            self.skips.pop();
            self.blend = None;
        }
        self.skips.last().copied().map(Edge::Leave)
    }

    /// In a guard such as `n < limit && ..`, branches on the uniform half. Gives the rest of the condition.
    fn take_uniform_part(&mut self, guard: &Inst) -> Value {
        let (condition, away) = (guard.args[0], &guard.blocks[1]);
        let Some((Op::Binary(Binary::And), &[x, y])) = self.defs.expression(condition) else {
            return condition;
        };
        let (uniform, rest) = if self.shapes.is_uniform(x) { (x, y) } else { (y, x) };
        let only_jumps = away.insts.is_empty()
            && away.end.to.is_some_and(|edge| edge != Edge::Leave(guard.label()));
        let Some(uniform) = self.lanes(uniform).uniform().filter(|_| only_jumps) else {
            return condition;
        };
        let label = self.b.names.label();
        let arms = [true, false].map(|holds| {
            self.b.open();
            let end = if holds { Some(Edge::Leave(label)) } else { self.jump(&away.end) };
            self.b.close(Vec::new(), end, Vec::new())
        });
        self.b.region(Op::If(label), vec![uniform], arms.into(), &[]);
        rest
    }

    /// A `loop`, which `loses_lanes` if some may leave it before others.
    fn repeat(&mut self, inst: &Inst, loses_lanes: bool) -> Option<Edge> {
        let state = self.start_carrying(inst);
        if loses_lanes {
            self.status = Status::Mixed;
        }
        self.real_loop(|this, _| {
            let nexts = this.iteration(inst, &state, loses_lanes);
            this.require_live_lane();
            state.iter().zip(nexts).for_each(|(&var, next)| this.b.set(var, next));
        });
        None
    }

    /// Repeats `body`, which gets the edge that ends the loop.
    pub(super) fn real_loop(&mut self, body: impl FnOnce(&mut Self, Edge)) {
        let label = self.b.names.label();
        self.b.open();
        body(self, Edge::Leave(label));
        let block = self.b.close(Vec::new(), Some(Edge::Repeat(label)), Vec::new());
        self.b.region(Op::Loop(label), Vec::new(), vec![block], &[]);
    }

    /// Makes a variable for each value that a loop carries.
    pub(super) fn start_carrying(&mut self, inst: &Inst) -> Vec<Var> {
        let carry = |(&param, &start): (&Value, &Value)| {
            let start = self.store_as(self.lanes(start), self.shapes.of(param));
            let var = self.b.var(self.b.ty(start));
            self.b.set(var, start);
            var
        };
        inst.carried().iter().zip(&inst.args[inst.op.dims()..]).map(carry).collect()
    }

    pub(super) fn carried_now(&mut self, inst: &Inst, state: &[Var]) -> Vec<Lanes> {
        state
            .iter()
            .zip(inst.carried())
            .map(|(&var, &param)| Lanes::stored(self.b.get(var), self.shapes.of(param)))
            .collect()
    }

    /// Runs the body of a loop once. Gives the next value for each variable of `state`.
    pub(super) fn iteration(&mut self, inst: &Inst, state: &[Var], leaks: bool) -> Vec<Value> {
        for (&param, lanes) in inst.carried().iter().zip(self.carried_now(inst, state)) {
            self.values[param] = Some(lanes);
        }
        let receivers = self.receivers(inst.carried());
        let nexts = self.run_to(Edge::Repeat(inst.label()), &receivers, leaks, |this| {
            this.block(&inst.blocks[0])
        });
        nexts
            .into_iter()
            .zip(receivers)
            .map(|(next, (_, shape))| self.store_as(next, shape))
            .collect()
    }
}

/// Whether to test for an empty mask now, with this much of a block left.
fn is_worth_skipping(rest: &[Inst], end: &Jump) -> bool {
    let is_costly = |inst: &Inst| match inst.op {
        Op::Binary(op) => op.divides(),
        op => op.is_loop() || matches!(op, Op::Call(_) | Op::TryCall(_) | Op::ColdCall(_)),
    };
    // A loop has to test before it repeats anyway.
    let mut cost = if matches!(end.to, Some(Edge::Repeat(_))) { SKIP_COST } else { 0 };
    let mut adds_up = |inst: &Inst| {
        cost += if inst.op == Op::Load || inst.op.writes() { 4 } else { 1 };
        is_costly(inst) || cost > SKIP_COST
    };
    rest.iter().any(|inst| adds_up(inst) || inst.blocks.iter().any(|block| block.any(&mut adds_up)))
}
