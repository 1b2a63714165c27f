//! Reads a value as "this new one if these conditions all hold, and else that old one", whether it
//! is spelled with selects, `if`s, guards or logic.

use crate::analysis::{Def, Defs, Reach};
use crate::ir::{Binary, Combine, Compare, Edge, Inst, Keep, Op, Scalar, Unary, Value};

/// A `bool`, and the truth that it has to have.
pub type Literal = (Value, bool);

#[derive(Debug)]
pub struct Update {
    /// Sorted, with no repeats.
    pub conditions: Vec<Literal>,
    /// `None` for a `bool` that logic sets to a constant.
    pub new: Option<Value>,
    pub old: Value,
    /// The values on the way to it that are updates of `old` too.
    pub parts: Vec<Value>,
}

/// A comparison by which a candidate beats the value that a variable holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Contest {
    pub candidate: Value,
    pub holder: Value,
    pub keep: Keep,
    pub combine: Combine,
}

impl Update {
    /// The ways to read `value`.
    pub fn readings(defs: &Defs, value: Value) -> Vec<Update> {
        let mut readings = outer_readings(defs, value);
        for update in &mut readings {
            while let Some(part) = update.new
                && let Some(inner) =
                    outer_readings(defs, part).into_iter().find(|inner| inner.old == update.old)
            {
                update.conditions.extend(inner.conditions);
                update.parts.push(part);
                update.new = inner.new;
            }
            update.conditions.sort_unstable();
            update.conditions.dedup();
        }
        readings
    }

    /// The conditions that `reach` does not have, and those that it does.
    pub fn split(&self, reach: &Reach) -> (Vec<Literal>, Vec<Literal>) {
        self.conditions.iter().partition(|&&(value, _)| !reach.has(value))
    }
}

fn outer_readings(defs: &Defs, value: Value) -> Vec<Update> {
    let update = |(condition, truth), new, old| Update {
        conditions: literals(defs, condition, truth),
        new,
        old,
        parts: Vec::new(),
    };
    if let Some((condition, x, y)) = two_way_choice(defs, value) {
        return vec![update((condition, true), Some(x), y), update((condition, false), Some(y), x)];
    }
    match defs.def(value) {
        Def::Inst(Inst { op: Op::Binary(op @ (Binary::And | Binary::Or)), args, .. })
            if defs.scalar(value) == Scalar::Bool =>
        {
            let truth = *op == Binary::Or;
            vec![update((args[0], truth), None, args[1]), update((args[1], truth), None, args[0])]
        }
        Def::Result(region, index) => past_guards(defs, region, index).into_iter().collect(),
        _ => Vec::new(),
    }
}

/// The result of a scope that guards leave with the old value, as `continue` does.
fn past_guards(defs: &Defs, scope: &Inst, index: usize) -> Option<Update> {
    let (leave, body) = (Edge::Leave(scope.label()), &scope.blocks[0]);
    if !matches!(scope.op, Op::Scope(_)) || body.end.to != Some(leave) {
        return None;
    }
    let guards = body.insts.iter().filter_map(|inst| {
        let away = &inst.blocks[usize::from(passing_truth(inst)?)].end;
        (away.to == Some(leave)).then(|| (inst, away.args[index]))
    });
    let guards: Vec<(&Inst, Value)> = guards.collect();
    let old = guards.first()?.1;
    let is_whole =
        guards.len() + 1 == defs.jumps(leave).len() && guards.iter().all(|&(_, kept)| kept == old);
    let passes = |&(guard, _): &(&Inst, Value)| {
        literals(defs, guard.args[0], passing_truth(guard) == Some(true))
    };
    is_whole.then(|| Update {
        conditions: guards.iter().flat_map(passes).collect(),
        new: Some(body.end.args[index]),
        old,
        parts: Vec::new(),
    })
}

/// For an `if` that does nothing in one arm and jumps away in the other, the truth that gets past it.
pub fn passing_truth(inst: &Inst) -> Option<bool> {
    let Op::If(label) = inst.op else { return None };
    let leave = Some(Edge::Leave(label));
    let stays = inst.blocks.iter().position(|arm| arm.insts.is_empty() && arm.end.to == leave)?;
    let away = &inst.blocks[1 - stays];
    let is_plain = away.end.to != leave && away.insts.iter().all(|inner| inner.blocks.is_empty());
    is_plain.then_some(stays == 0)
}

/// The result of a select, an `if` or a `match` that has just two ways, as a select's arguments.
pub fn two_way_choice(defs: &Defs, value: Value) -> Option<(Value, Value, Value)> {
    match defs.def(value) {
        Def::Inst(Inst { op: Op::Select, args, .. }) => Some((args[0], args[1], args[2])),
        Def::Result(inst @ Inst { op: Op::If(label), .. }, index) => {
            let leave = Edge::Leave(*label);
            let is_plain = defs.jumps(leave).len() == 2
                && inst.blocks.iter().all(|arm| arm.end.to == Some(leave));
            is_plain.then(|| {
                (inst.args[0], inst.blocks[0].end.args[index], inst.blocks[1].end.args[index])
            })
        }
        Def::Result(scope @ Inst { op: Op::Scope(_), .. }, index) => {
            guarded_arm(defs, scope, index)
        }
        _ => None,
    }
}

/// A `match` arm with a guard is a scope, which that guard leaves for the next arm.
fn guarded_arm(defs: &Defs, scope: &Inst, index: usize) -> Option<(Value, Value, Value)> {
    let (leave, body) = (Edge::Leave(scope.label()), &scope.blocks[0]);
    let is_arm = |it: &&Inst| matches!(it.op, Op::Scope(_)) && it.blocks[0].end.to == Some(leave);
    let arm = body.insts.iter().find(is_arm)?;
    let to_next = Edge::Leave(arm.label());
    let (condition, truth) = arm.blocks[0].insts.iter().find_map(|guard| {
        let truth = passing_truth(guard)?;
        (guard.blocks[usize::from(truth)].end.to == Some(to_next)).then(|| (guard.args[0], truth))
    })?;
    let is_plain = body.end.to == Some(leave)
        && defs.jumps(leave).len() == 2
        && defs.jumps(to_next).len() == 1;
    is_plain.then(|| {
        let (taken, other) = (arm.blocks[0].end.args[index], body.end.args[index]);
        if truth { (condition, taken, other) } else { (condition, other, taken) }
    })
}

/// The parts that all hold just when `condition` is `truth`.
pub fn literals(defs: &Defs, condition: Value, truth: bool) -> Vec<Literal> {
    let (mut found, mut seen, mut work) = (Vec::new(), Vec::new(), vec![(condition, truth)]);
    while let Some(literal @ (value, truth)) = work.pop() {
        if seen.contains(&literal) {
            continue;
        }
        seen.push(literal);
        let rules_out = |arm| defs.constant(arm) == Some((!truth).into());
        match (defs.expression(value), two_way_choice(defs, value)) {
            (Some((Op::Unary(Unary::Not), &[x])), _) => work.push((x, !truth)),
            (Some((Op::Binary(op @ (Binary::And | Binary::Or)), &[x, y])), _)
                if truth == (op == Binary::And) =>
            {
                work.extend([(x, truth), (y, truth)])
            }
            // `&&` and `||`, where the right side was too much for a select.
            (_, Some((first, x, y))) if rules_out(y) => work.extend([(first, true), (x, truth)]),
            (_, Some((first, x, y))) if rules_out(x) => work.extend([(first, false), (y, truth)]),
            _ => found.push(literal),
        }
    }
    found
}

impl Contest {
    /// Reads a condition as a comparison of `holder` with something else.
    pub fn of(defs: &Defs, (condition, truth): Literal, holder: Value) -> Option<Contest> {
        let (Op::Compare(op), &[x, y]) = defs.expression(condition)? else { return None };
        let (op, x, y) = if truth { (op, x, y) } else { (op.negated_and_swapped()?, y, x) };
        let seeks_least = y == holder;
        let candidate = if seeks_least { x } else { (x == holder).then_some(y)? };
        let (strict, loose, signed, unsigned) = match seeks_least {
            true => (Keep::Less, Keep::LessOrEqual, Binary::SMin, Binary::UMin),
            false => (Keep::Greater, Keep::GreaterOrEqual, Binary::SMax, Binary::UMax),
        };
        let (keep, combine) = match op {
            Compare::FLt => (strict, Combine::Keep(strict)),
            Compare::FLe => (loose, Combine::Keep(loose)),
            Compare::SLt => (strict, Combine::Op(signed)),
            Compare::SLe => (loose, Combine::Op(signed)),
            Compare::ULt => (strict, Combine::Op(unsigned)),
            Compare::ULe => (loose, Combine::Op(unsigned)),
            _ => return None,
        };
        // Nothing reduces or scans pointers and `bool`s by their order.
        let scalar = defs.scalar(holder);
        (scalar.is_int() || scalar.is_float()).then_some(Contest {
            candidate,
            holder,
            keep,
            combine,
        })
    }
}
