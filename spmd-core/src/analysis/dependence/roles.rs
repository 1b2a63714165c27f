//! Who reads each carried variable, and so what lanes or tasks need to know of it.
//!
//! A lane's own copy of an extremum is never better than the value that running in order would
//! have. So code under its comparison runs whenever it should, and sometimes when it should not.
//! That does no harm if the code only computes and loads.

use rustc_hash::FxHashSet;

use super::carried::{Chain, Role, Step, choices};
use super::update::{Contest, Literal, Update, literals, passing_truth};
use crate::analysis::{Def, Defs};
use crate::ir::{Binary, Block, Combine, Edge, Inst, Keep, Label, Note, Op, Scalar, Value};
use crate::source::Span;

/// What may be done about a check under a variable's comparison, which could fail in error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EarlyChecks {
    /// A probe can stop the gang ahead of it.
    Stop,
    /// Nothing: the variable has to be exact.
    Avoid,
}

pub fn assign_roles(defs: &Defs, the_loop: &Inst, chains: &mut [Chain], early: EarlyChecks) {
    let mut is_unread = Vec::new();
    for chain in chains.iter_mut() {
        let mut survey =
            Survey { defs, chain, is_read: false, steered: Vec::new(), checks: Vec::new() };
        survey.block(&the_loop.blocks[0], the_loop.label(), Steering::None);
        let Survey { is_read, steered, checks, .. } = survey;
        let is_read = is_read || early == EarlyChecks::Avoid && !checks.is_empty();
        is_unread.push(!is_read && chain.role == Role::Scan);
        (chain.steered, chain.checks) = (steered, checks);
    }
    let dependents: Vec<Vec<usize>> = chains
        .iter()
        .map(|chain| {
            let others = chains.iter().filter(|other| other.index != chain.index);
            others.filter(|other| chain.reach.has(other.next)).map(|other| other.index).collect()
        })
        .collect();
    let is_alone = |index: usize| is_unread[index] && dependents[index].is_empty();
    for chain in chains.iter_mut().filter(|chain| is_alone(chain.index)) {
        chain.role = match (chain.combine, chain.restarts) {
            (Combine::Op(_), false) => Role::Reduction,
            (Combine::Keep(keep), false) => Role::Extremum(keep),
            (Combine::Ignore, _) => Role::Latest,
            _ => Role::Scan,
        };
    }
    for (leader, group) in dependents.iter().enumerate() {
        let is_free = |&follower: &usize| is_alone(follower) && chains[follower].steered.is_empty();
        if !is_unread[leader] || chains[leader].restarts || !group.iter().all(is_free) {
            continue;
        }
        let mut mirror =
            Mirror { defs, leader: &chains[leader], keep: None, seen: FxHashSet::default() };
        if group.iter().all(|&follower| mirror.is_followed_by(&chains[follower]))
            && let Some(keep) = mirror.keep
        {
            chains[leader].role = Role::Extremum(keep);
            group.iter().for_each(|&follower| chains[follower].role = Role::Follower(leader));
        }
    }
}

/// How a variable bears on whether some code runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Steering {
    None,
    /// The code only runs if a candidate beats the variable.
    ByTests,
    Otherwise,
}

/// Finds the effects that depend on one variable.
struct Survey<'a> {
    defs: &'a Defs<'a>,
    chain: &'a Chain,
    is_read: bool,
    steered: Vec<Span>,
    checks: Vec<(Value, Label)>,
}

impl Survey<'_> {
    fn block(&mut self, block: &Block, home: Label, mut steering: Steering) {
        let reach = &self.chain.reach;
        for inst in &block.insts {
            let is_steered = steering != Steering::None;
            self.steered.extend((is_steered && !inst.op.is_pure()).then_some(inst.span));
            if !inst.blocks.is_empty() {
                steering = self.region(inst, steering);
                continue;
            }
            let matters = (inst.op.has_effect() || inst.op.is_lane_aware())
                && inst.op != Op::Note(Note::Whole);
            match inst.op {
                _ if !matters => {}
                _ if reach.has_any(&inst.args) => self.is_read = true,
                Op::Check(_) if is_steered => {
                    self.checks.push((inst.args[0], home));
                    self.is_read |= steering == Steering::Otherwise;
                }
                _ => self.is_read |= is_steered,
            }
        }
    }

    /// Gives the steering of what follows the region.
    fn region(&mut self, inst: &Inst, steering: Steering) -> Steering {
        let (reach, label) = (&self.chain.reach, inst.label());
        let escapes = inst.escapes();
        let leaks = escapes.iter().any(|jump| jump.to.is_some_and(|edge| reach.has_edge(edge)));
        let is_cut_short = inst.op.is_loop() && (leaks || reach.has_edge(Edge::Leave(label)));
        // It might never end.
        self.is_read |=
            is_cut_short || matches!(inst.op, Op::Loop(_)) && steering != Steering::None;
        self.is_read |= inst.op.is_lane_aware() && steering != Steering::None;
        for (arm, truth) in inst.blocks.iter().zip([true, false]) {
            let is_branch = matches!(inst.op, Op::If(_));
            let inner = if is_branch { self.under(inst.args[0], truth) } else { Steering::None };
            self.block(arm, label, steering.max(inner));
        }
        match passing_truth(inst) {
            _ if !leaks => steering,
            Some(truth) => steering.max(self.under(inst.args[0], truth)),
            None => Steering::Otherwise,
        }
    }

    fn under(&self, condition: Value, truth: bool) -> Steering {
        let steering = |literal: Literal| match self.chain.reach.has(literal.0) {
            false => Steering::None,
            true if self.chain.is_test(self.defs, literal) => Steering::ByTests,
            true => Steering::Otherwise,
        };
        if !self.chain.reach.has(condition) {
            return Steering::None;
        }
        let parts = literals(self.defs, condition, truth).into_iter().map(steering);
        parts.max().unwrap_or(Steering::Otherwise)
    }
}

/// Compares the chain of an extremum with that of a variable that may follow it.
struct Mirror<'a> {
    defs: &'a Defs<'a>,
    leader: &'a Chain,
    keep: Option<Keep>,
    seen: FxHashSet<(Value, Value)>,
}

impl Mirror<'_> {
    fn is_followed_by(&mut self, follower: &Chain) -> bool {
        // Simplifying makes logic of a `bool` that is set to a constant.
        let is_only_set = follower.combine == Combine::Ignore
            || self.defs.scalar(follower.param) == Scalar::Bool
                && matches!(follower.combine, Combine::Op(Binary::And | Binary::Or));
        is_only_set && self.matches(follower, self.leader.next, follower.next)
    }

    /// Whether `own` has been overwritten on just the paths on which `lead` has been improved.
    fn matches(&mut self, follower: &Chain, lead: Value, own: Value) -> bool {
        if !self.seen.insert((lead, own)) {
            return true;
        }
        if let Some((contest, kept)) = self.set_together(follower, lead, own) {
            return *self.keep.get_or_insert(contest.keep) == contest.keep
                && self.matches(follower, contest.holder, kept);
        }
        match (self.leader.steps.get(&lead), follower.steps.get(&own)) {
            (None, None) => lead == self.leader.param && own == follower.param,
            (Some(Step::Chooses), Some(Step::Chooses)) => {
                let is_same_choice = match (self.defs.def(lead), self.defs.def(own)) {
                    (Def::Inst(x), Def::Inst(y)) => x.args[0] == y.args[0],
                    (Def::Result(x, _), Def::Result(y, _))
                    | (Def::Carried(x, _), Def::Carried(y, _)) => x.op == y.op,
                    _ => false,
                };
                let mut pairs = choices(self.defs, lead).into_iter().zip(choices(self.defs, own));
                is_same_choice && pairs.all(|(lead, own)| self.matches(follower, lead, own))
            }
            _ => false,
        }
    }

    /// If `own` takes a new value just when `lead` wins a contest, that and the value that it keeps if not.
    fn set_together(&self, follower: &Chain, lead: Value, own: Value) -> Option<(Contest, Value)> {
        let reach = &self.leader.reach;
        let is_fresh = |new: Value| !follower.reach.has(new) && !reach.has(new);
        let mut updates = Update::readings(self.defs, own);
        updates.retain(|update| follower.holds(update.old) && update.new.is_none_or(is_fresh));
        let mut leads = Update::readings(self.defs, lead);
        // An integer's `min` has its comparison inside.
        if let Some(&Step::Combines(before)) = self.leader.steps.get(&lead) {
            let (conditions, parts) = (Vec::new(), Vec::new());
            leads.push(Update { conditions, new: Some(lead), old: before, parts });
        }
        let mut pairs = updates.iter().flat_map(|own| leads.iter().map(move |lead| (lead, own)));
        pairs.find_map(|(lead, own)| {
            let (others, tests) = own.split(reach);
            let &[test] = tests.as_slice() else { return None };
            let contest = Contest::of(self.defs, test, lead.old)?;
            let (lead_others, lead_tests) = lead.split(reach);
            let takes_it = match self.defs.expression(lead.new?) {
                _ if lead.new == Some(contest.candidate) => lead_tests == tests,
                Some((Op::Binary(op), &[x, y])) => {
                    Combine::Op(op) == contest.combine
                        && [[x, y], [y, x]].contains(&[contest.candidate, lead.old])
                        && lead_tests.iter().all(|&other| other == test)
                }
                _ => false,
            };
            let agrees = contest.combine == self.leader.combine && lead_others == others;
            (takes_it && agrees && self.leader.holds(lead.old)).then_some((contest, own.old))
        })
    }
}
