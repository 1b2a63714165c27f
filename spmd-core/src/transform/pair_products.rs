//! Finds the products of 16-bit integers that are added in 32 bits, as in a filter or a mixer. x86
//! makes two of them and their sum in one instruction.

use rustc_hash::FxHashSet;

use crate::analysis::{Facts, Range};
use crate::ir::{Binary, Builder, Cast, Inst, Op, Scalar, Value};

const ADD: Op = Op::Binary(Binary::Add);

/// Runs after `narrow`, which has taken the sums that fit 16 bits.
pub fn pair_products(facts: &Facts, b: &mut Builder, mut foreach: Inst) {
    let sums = Sums { facts };
    let mut added: FxHashSet<Value> = FxHashSet::default();
    foreach.blocks[0].walk(&mut |inst| added.extend(inst.args.iter().filter(|_| inst.op == ADD)));
    foreach.blocks[0].rewrite(b, &mut |b, inst| {
        let is_whole = |sum: &Value| !(added.contains(sum) && sums.is_used_once(*sum));
        let Some(&sum) = inst.results.first().filter(|sum| inst.op == ADD && is_whole(sum)) else {
            return b.push(inst);
        };
        let (mut products, mut terms) = (Vec::new(), Vec::new());
        for term in sums.terms(&inst.args) {
            match sums.factors(term) {
                Some(factors) => products.push((term, factors)),
                None => terms.push(term),
            }
        }
        let (pairs @ [_, ..], odd) = products.as_chunks() else { return b.push(inst) };
        terms.extend(odd.iter().map(|&(term, _)| term));
        for [(_, first), (_, second)] in pairs {
            let factors = [first[0], first[1], second[0], second[1]];
            let factors = factors.map(|factor| b.cast(Cast::Truncate, factor, Scalar::I16));
            terms.push(b.value(Op::MulPairs, &factors, Scalar::I32));
        }
        let total = terms.into_iter().reduce(|x, y| b.binary(Binary::Add, x, y));
        b.redefine(sum, total.expect("there is a pair"));
    });
    b.push(foreach);
}

struct Sums<'a> {
    facts: &'a Facts<'a>,
}

impl Sums<'_> {
    fn is_used_once(&self, value: Value) -> bool {
        self.facts.uses().get(&value) == Some(&1)
    }

    fn terms(&self, args: &[Value]) -> Vec<Value> {
        let (mut waiting, mut terms) = (args.to_vec(), Vec::new());
        while let Some(value) = waiting.pop() {
            match self.facts.defs.expression(value) {
                Some((ADD, args)) if self.is_used_once(value) => waiting.extend(args),
                _ => terms.push(value),
            }
        }
        terms
    }

    /// Those of a varying product, if each is uniform or at hand in 16 bits.
    fn factors(&self, product: Value) -> Option<[Value; 2]> {
        let (defs, ranges, shapes) = (&self.facts.defs, self.facts.ranges(), self.facts.shapes());
        let (Op::Binary(Binary::Mul), &[x, y]) = defs.expression(product)? else { return None };
        let is_narrow = |(index, factor)| {
            let is_extended = matches!(
                defs.expression(factor),
                Some((Op::Cast(Cast::ZeroExtend | Cast::SignExtend), _))
            );
            ranges.of_argument(product, index).signed.within(Range::full(Scalar::I16).signed)
                && (is_extended || shapes.is_uniform(factor))
        };
        let is_fit = defs.scalar(product) == Scalar::I32
            && self.is_used_once(product)
            && !shapes.is_uniform(product);
        (is_fit && [(0, x), (1, y)].into_iter().all(is_narrow)).then_some([x, y])
    }
}
