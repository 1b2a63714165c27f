//! A second variable that is overwritten wherever a carried one is.

use rustc_hash::FxHashMap;

use crate::analysis::dependence::carried::{Chain, Step};
use crate::ir::{Binary, Block, Builder, Edge, Inst, Label, Op, Value, Var};

/// Adds to `body` a variable that starts as `old`, and becomes `new` where the chain's variable is
/// overwritten, or takes a better candidate if `on_improvement`. It is passed on last at the end.
pub fn mirror(
    b: &mut Builder,
    body: &mut Block,
    chain: &Chain,
    [old, new]: [Value; 2],
    on_improvement: bool,
) {
    let mut holders: Vec<Value> = chain.steps.keys().copied().collect();
    holders.sort_unstable();
    let vars = holders.into_iter().map(|holder| (holder, b.var(b.ty(old)))).collect();
    let mut mirror =
        Mirror { chain, vars, old, new, on_improvement, receivers: FxHashMap::default() };
    mirror.block(b, body);
    b.open();
    body.end.args.push(mirror.read(b, chain.next));
    body.insts.extend(b.take());
}

struct Mirror<'a> {
    chain: &'a Chain,
    vars: FxHashMap<Value, Var>,
    old: Value,
    new: Value,
    on_improvement: bool,
    receivers: FxHashMap<Edge, Vec<Value>>,
}

impl Mirror<'_> {
    fn read(&self, b: &mut Builder, value: Value) -> Value {
        match self.vars.get(&value) {
            Some(&var) => b.get(var),
            None if value == self.chain.param => self.old,
            None => self.new,
        }
    }

    fn pass(&self, b: &mut Builder, from: &[Value], to: &[Value]) {
        let moves = from.iter().zip(to).filter_map(|(&from, to)| Some((*self.vars.get(to)?, from)));
        let values: Vec<(Var, Value)> =
            moves.map(|(var, from)| (var, self.read(b, from))).collect();
        values.into_iter().for_each(|(var, value)| b.set(var, value));
    }

    fn block(&mut self, b: &mut Builder, block: &mut Block) {
        b.open();
        for mut inst in std::mem::take(&mut block.insts) {
            if let Some(label) = inst.op.label() {
                self.enter(b, &inst, label);
                inst.blocks.iter_mut().for_each(|inner| self.block(b, inner));
            }
            let (op, args, results) = (inst.op, inst.args.clone(), inst.results.clone());
            b.push(inst);
            for result in results {
                let value = match self.chain.steps.get(&result) {
                    Some(&Step::Combines(before)) if !self.on_improvement => self.read(b, before),
                    Some(&(Step::Combines(before) | Step::Sets(before)))
                        if matches!(op, Op::Binary(Binary::And | Binary::Or)) =>
                    {
                        let (other, kept) =
                            (args[usize::from(args[0] == before)], self.read(b, before));
                        let is_or = op == Op::Binary(Binary::Or);
                        let [x, y] = if is_or { [self.new, kept] } else { [kept, self.new] };
                        b.select(other, x, y)
                    }
                    Some(_) if op == Op::Select => {
                        let [x, y] = [1, 2].map(|arm| self.read(b, args[arm]));
                        b.select(args[0], x, y)
                    }
                    _ => continue,
                };
                b.set(self.vars[&result], value);
            }
        }
        if let Some(receivers) = block.end.to.and_then(|edge| self.receivers.get(&edge)) {
            self.pass(b, &block.end.args.repeat(2), receivers);
        }
        block.insts = b.take();
    }

    fn enter(&mut self, b: &mut Builder, region: &Inst, label: Label) {
        // What a `for` carries is also its result.
        let extra = if let Op::For { .. } = region.op { &region.results[..] } else { &[] };
        let carried = [region.carried(), extra].concat();
        self.pass(b, &region.args[region.controls().len()..].repeat(2), &carried);
        self.receivers.insert(Edge::Repeat(label), carried);
        self.receivers.insert(Edge::Leave(label), region.results.clone());
    }
}
