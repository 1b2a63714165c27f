//! Keeps the regions of those statements that are lane-aware, and puts what they update in memory.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Effects;
use crate::ir::{Block, Builder, Edge, Function, Inst, Mode, Module, Op, Scalar, Value, Var};
use crate::ir::{Jump, Variability};

/// Runs on what the front end made.
pub fn choose_statements(module: &mut Module) {
    let effects = module.has(Op::is_lane_aware).then(|| Effects::new(module));
    let is_lane_aware =
        |inst: &Inst| effects.as_ref().is_some_and(|effects| effects.of(inst).is_lane_aware);
    for function in &mut module.functions {
        function.shares_memory = function.body.any(&mut |inst| is_lane_aware(inst));
        function.edit(|b, body| choose(b, body, &is_lane_aware, false));
        if effects.is_some() {
            take_in_temporaries(function);
            move_to_memory(function, module.usize);
        }
    }
}

fn choose(
    b: &mut Builder,
    block: &mut Block,
    is_lane_aware: &impl Fn(&Inst) -> bool,
    in_statement: bool,
) {
    b.open();
    for mut inst in std::mem::take(&mut block.insts) {
        (b.span, b.float) = (inst.span, inst.float);
        let (stays, is_inside) = match inst.op {
            Op::Within(_, Mode::Statement) => {
                let is_live = inst.blocks[0].any(&mut |inner| is_lane_aware(inner));
                (is_live, is_live)
            }
            Op::Within(_, Mode::Apart) => (in_statement, false),
            _ => (true, in_statement),
        };
        inst.blocks.iter_mut().for_each(|inner| choose(b, inner, is_lane_aware, is_inside));
        match inst.op {
            _ if !stays => dissolve(b, inst),
            // A lane-aware helper has statements of its own.
            Op::Call(_) if in_statement && is_lane_aware(&inst) => set_apart(b, inst),
            _ => b.push(inst),
        }
    }
    block.insts = b.take();
}

/// The front end leaves these regions only at their end, if at all.
fn dissolve(b: &mut Builder, mut region: Inst) {
    let label = region.label();
    if region.blocks[0].end.to != Some(Edge::Leave(label)) {
        return b.push(Inst { op: Op::Scope(label), ..region });
    }
    let body = region.blocks.remove(0);
    body.insts.into_iter().for_each(|inst| b.push(inst));
    b.redefine_all(&region.results, &body.end.args);
}

fn set_apart(b: &mut Builder, mut inst: Inst) {
    let (label, args, span) = (b.names.label(), b.fresh(&inst.results), inst.span);
    let results = std::mem::replace(&mut inst.results, args.clone());
    let end = Jump { to: Some(Edge::Leave(label)), args, span };
    let blocks = vec![Block { params: Vec::new(), insts: vec![inst], end }];
    let op = Op::Within(label, Mode::Apart);
    b.push(Inst { op, args: Vec::new(), results, blocks, span, float: b.float });
}

/// The front end puts temporaries ahead of their statement, where they would pass for variables.
fn take_in_temporaries(function: &mut Function) {
    let (uses, mut locals) = (function.body.use_counts(), FxHashMap::default());
    function.body.walk(&mut |inst| {
        if let Op::Local { .. } = inst.op {
            locals.insert(inst.results[0], inst.clone());
        }
    });
    // Regions are visited from the outside in, so each local ends up in the innermost.
    let mut homes = FxHashMap::default();
    function.body.walk(&mut |region| {
        if let Op::Within(label, Mode::Statement) = region.op {
            let counts = region.blocks[0].use_counts();
            let defined = region.blocks[0].definitions();
            let own = counts.into_iter().filter(|(value, count)| {
                locals.contains_key(value) && uses[value] == *count && !defined.contains(value)
            });
            homes.extend(own.map(|(local, _)| (local, label)));
        }
    });
    function.rewrite(|b, mut inst| {
        if let Op::Within(label, Mode::Statement) = inst.op {
            let mut own: Vec<Value> =
                homes.keys().copied().filter(|local| homes[local] == label).collect();
            own.sort_unstable();
            inst.blocks[0].insts.splice(..0, own.iter().map(|local| locals[local].clone()));
        }
        if !inst.results.first().is_some_and(|result| homes.contains_key(result)) {
            b.push(inst);
        }
    });
}

/// Makes a local of each variable that a statement or a `foreach_unique` sets, but does not declare.
/// A variable is declared where it is first set.
fn move_to_memory(function: &mut Function, usize: Scalar) {
    let (mut declared, mut updated) = (FxHashSet::default(), FxHashSet::default());
    function.body.walk(&mut |inst| match inst.op {
        Op::Set(var) => _ = declared.insert(var),
        Op::Within(_, Mode::Statement | Mode::Once) => inst.blocks[0].walk(&mut |inner| {
            if let Op::Set(var) = inner.op {
                updated.extend(declared.get(&var).copied());
            }
        }),
        _ => {}
    });
    let mut locals: FxHashMap<Var, Value> = FxHashMap::default();
    function.rewrite(|b, inst| match inst.op {
        Op::Set(var) if updated.contains(&var) => {
            let bytes = b.names.vars[var].scalar.bytes(usize);
            let op =
                Op::Local { size: bytes.into(), align: bytes, declared: Variability::Inferred };
            let local = *locals.entry(var).or_insert_with(|| b.value(op, &[], Scalar::Ptr));
            b.effect(Op::Store, &[local, inst.args[0]]);
        }
        Op::Get(var) if updated.contains(&var) => {
            b.push(Inst { op: Op::Load, args: vec![locals[&var]], ..inst })
        }
        _ => b.push(inst),
    });
}
