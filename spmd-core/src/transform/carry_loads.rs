//! Keeps what one step of an inner loop loads from `a[j + 1]`, for the next step's `a[j]`.

use crate::analysis::{Affinity, Facts, Root};
use crate::ir::{Block, Builder, Compare, Inst, Jump, Op, Schedule, Value};

/// Only the loads ahead of a step's first effect are looked at, and only in a step this short.
const MAX_STEP: usize = 64;

pub fn carry_loads(facts: &Facts, b: &mut Builder, mut foreach: Inst) {
    foreach.blocks[0].rewrite(b, &mut |b, mut inst| {
        let finder = Finder::new(facts, &inst);
        let pairs = finder.map_or_default(|finder| finder.pairs());
        if !pairs.is_empty() {
            carry(b, &mut inst, &pairs);
        }
        b.push(inst);
    });
    b.push(foreach);
}

/// Each pair is the result of a load, and that of the load which is one step ahead of it.
fn carry(b: &mut Builder, the_loop: &mut Inst, pairs: &[[Value; 2]]) {
    let (label, count, body) = (the_loop.label(), the_loop.args[0], &the_loop.blocks[0]);
    let loaded: Vec<Value> = pairs.iter().map(|pair| pair[0]).collect();
    let end = Jump { args: loaded.clone(), ..body.end.clone() };
    let opening = Block { params: body.params.clone(), insts: opening(body).to_vec(), end };
    let (types, runs) = (b.types(&loaded), b.compare_const(Compare::Ne, count, 0));
    let firsts = b.branch(runs, |b, runs| {
        if !runs {
            return types.iter().map(|&ty| b.value(Op::Arbitrary, &[], ty)).collect();
        }
        let args = [&[b.constant(b.ty(count), 0)], &the_loop.args[1..]].concat();
        b.iterate(label, &opening, &args, &types)
    });
    the_loop.args.extend(firsts);
    the_loop.results.extend(b.fresh(&loaded));
    let body = &mut the_loop.blocks[0];
    body.insts.retain(|inst| !inst.results.first().is_some_and(|result| loaded.contains(result)));
    body.params.extend(loaded);
    body.end.args.extend(pairs.iter().map(|pair| pair[1]));
}

/// What comes before the first effect.
fn opening(body: &Block) -> &[Inst] {
    &body.insts[..body.insts.iter().take_while(|inst| !inst.op.has_effect()).count()]
}

struct Finder<'a> {
    facts: &'a Facts<'a>,
    affinity: Affinity<'a>,
    body: &'a Block,
}

impl<'a> Finder<'a> {
    fn new(facts: &'a Facts, inst: &'a Inst) -> Option<Self> {
        let (Op::For { schedule: Schedule::Serial, .. }, [body]) = (inst.op, &inst.blocks[..])
        else {
            return None;
        };
        let is_straight = body.insts.len() <= MAX_STEP
            && body.end.to.is_some_and(|edge| edge.label() == inst.label())
            && body.insts.iter().all(|inst| inst.blocks.is_empty());
        is_straight.then(|| Finder { facts, affinity: facts.affinity(inst), body })
    }

    fn pairs(&self) -> Vec<[Value; 2]> {
        let varies =
            |load: &&Inst| load.op == Op::Load && !self.facts.shapes().is_uniform(load.args[0]);
        let pair = |load: &Inst| {
            let mut others = self.body.insts.iter().filter(varies);
            Some([load.results[0], others.find(|ahead| self.is_ahead(load, ahead))?.results[0]])
        };
        opening(self.body).iter().filter(varies).filter_map(pair).collect()
    }

    /// The bytes from one access to another, if those are the same in every step.
    fn gap(&self, from: &Inst, to: &Inst) -> Option<i64> {
        let gap = self.affinity.form(to.args[0]).minus(&self.affinity.form(from.args[0]));
        gap.fixed.as_constant().filter(|_| gap.terms.is_empty() && gap.extensions.is_empty())
    }

    fn is_ahead(&self, load: &Inst, ahead: &Inst) -> bool {
        let Facts { defs, roots, effects, module, .. } = self.facts;
        let form = self.affinity.form(load.args[0]);
        let step = form.terms.get(&self.body.params[0]).and_then(|step| step.as_constant());
        let size = |access: &Inst| i64::from(defs.scalar(access.accessed()).bytes(module.usize));
        // Objects of different roots may overlap if the caller's pointers are raw.
        let is_own =
            |root| !matches!(root, Root::Param(param) if !module.unaliased().contains(&param));
        let spares = |write: &Inst| {
            let is_beside = |gap: i64| gap >= size(ahead) || gap <= -size(write);
            write.op == Op::Store && self.gap(ahead, write).is_some_and(is_beside)
                || effects.written_by(write, roots).is_disjoint(&roots.of(ahead.args[0]))
        };
        form.terms.len() == 1
            && step.is_some()
            && step == self.gap(load, ahead)
            && defs.scalar(load.results[0]) == defs.scalar(ahead.results[0])
            && roots.of(ahead.args[0]).into_iter().all(is_own)
            && self.body.insts.iter().filter(|inst| inst.op.writes()).all(spares)
    }
}
