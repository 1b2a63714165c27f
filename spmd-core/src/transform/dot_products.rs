//! Finds the products of narrow integers that only go into the total of a `foreach`. x86 multiplies
//! and adds neighbouring lanes in one instruction, which is right only where lanes do not matter.
//!
//! In a loop over bytes, a term that fits one is taken as its product with 1.

use rustc_hash::FxHashMap;

use crate::analysis::{Defs, Range, Ranges};
use crate::ir::{Across, Binary, Cast, Edge, Function, Inst, Op, Scalar, Signs, Value};

pub fn form_dot_products(function: &mut Function) {
    let (products, of_bytes) = summed_terms(function);
    if products.is_empty() && of_bytes.is_empty() {
        return;
    }
    let ranges = Ranges::new(&Defs::new(function));
    function.rewrite(|b, mut inst| {
        let &[result] = &inst.results[..] else { return b.push(inst) };
        let product = products.contains(&result).then(|| narrowest(&ranges, result)).flatten();
        let (signs, factors) = if let Some((scalar, signs, order)) = product {
            (signs, order.map(|index| b.cast(Cast::Truncate, inst.args[index], scalar)))
        } else if of_bytes.contains(&result) && ranges.of(result).unsigned.max <= u8::MAX.into() {
            inst.results = b.fresh(&[result]);
            let term = b.append(inst)[0];
            (Signs::Unsigned, [b.cast(Cast::Truncate, term, Scalar::I8), b.constant(Scalar::I8, 1)])
        } else {
            return b.push(inst);
        };
        let share = b.value(Op::DotShare(signs), &factors, Scalar::I32);
        b.redefine(result, share);
    });
}

/// The type that holds the factors of a product, how they are read, and the order that they go in.
fn narrowest(ranges: &Ranges, product: Value) -> Option<(Scalar, Signs, [usize; 2])> {
    let bytes = Signs::ALL
        .iter()
        .flat_map(|&signs| [(Scalar::I8, signs, [0, 1]), (Scalar::I8, signs, [1, 0])]);
    bytes.chain([(Scalar::I16, Signs::Signed, [0, 1])]).find(|&(scalar, signs, order)| {
        order.into_iter().zip(signs.extensions()).all(|(index, extension)| {
            ranges
                .of_argument(product, index)
                .signed
                .within(Range::cast(extension, Scalar::I32, Range::full(scalar)).signed)
        })
    })
}

/// The terms of totals that are products, and those in loops that load nothing but bytes.
fn summed_terms(function: &Function) -> (Vec<Value>, Vec<Value>) {
    let (defs, uses) = (Defs::new(function), function.body.use_counts());
    let (mut totalled, mut loops) = (Vec::new(), Vec::new());
    function.body.walk(&mut |inst| match inst.op {
        Op::Across(Across::Reduce(Binary::Add)) => totalled.push(inst.args[0]),
        op if op.is_foreach() && defs.jumps(Edge::Repeat(inst.label())).len() == 1 => {
            loops.push(inst)
        }
        _ => {}
    });
    let is_total = |result: Value| {
        defs.scalar(result) == Scalar::I32
            && uses.get(&result) == Some(&1)
            && totalled.contains(&result)
    };
    let (mut products, mut of_bytes) = (Vec::new(), Vec::new());
    for foreach in loops {
        let mut widest = None;
        foreach.blocks[0].walk(&mut |inst| {
            widest = widest.max((inst.op == Op::Load).then(|| defs.scalar(inst.results[0])))
        });
        let nexts = foreach.carried().iter().zip(&foreach.blocks[0].end.args);
        for ((param, &next), _) in
            nexts.zip(&foreach.results).filter(|&(_, &result)| is_total(result))
        {
            let terms = terms(foreach, &uses, next);
            if terms.contains(param) {
                let is_product = |&term: &Value| {
                    matches!(top_level(foreach, term), Some((Op::Binary(Binary::Mul), _)))
                };
                let is_of_bytes = |&term: &Value| {
                    widest == Some(Scalar::I8)
                        && top_level(foreach, term).is_some_and(|(op, _)| op.is_pure())
                };
                products.extend(terms.iter().copied().filter(is_product));
                of_bytes.extend(terms.into_iter().filter(is_of_bytes));
            }
        }
    }
    (products, of_bytes)
}

/// What a sum is made of, as far as nothing else uses it.
fn terms(foreach: &Inst, uses: &FxHashMap<Value, usize>, sum: Value) -> Vec<Value> {
    match top_level(foreach, sum) {
        _ if uses.get(&sum) != Some(&1) => Vec::new(),
        Some((Op::Binary(Binary::Add), args)) => {
            args.iter().flat_map(|&arg| terms(foreach, uses, arg)).collect()
        }
        _ => vec![sum],
    }
}

/// The operation that makes a value, if every lane of every gang runs it.
fn top_level(foreach: &Inst, value: Value) -> Option<(Op, &[Value])> {
    let inst = foreach.blocks[0].insts.iter().find(|inst| inst.results == [value])?;
    Some((inst.op, &inst.args))
}
