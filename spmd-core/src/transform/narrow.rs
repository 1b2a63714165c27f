//! Computes varying integers in the narrowest type that their ranges allow, so that more lanes fit
//! a register: `usize` indices in 32 bits, and widened pixels in 16.
//!
//! Each operation becomes `extend(op(truncate(x), truncate(y)))`, and folding removes the casts
//! between neighbours.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::{Facts, Range, Shape};
use crate::ir::{Binary, Block, Builder, Cast, Compare, Edge, Inst, Module, Op, Scalar, Value};

pub fn narrow(module: &mut Module) {
    let snapshot = module.clone();
    let facts = &Facts::new(&snapshot);
    let mut narrower =
        Narrower { facts, natural: FxHashMap::default(), used_in_32_bits: used_in_32_bits(facts) };
    module.functions[module.entry].rewrite(|b, inst| narrower.inst(b, inst));
}

/// The operands of the arithmetic whose results need all of 32 bits.
fn used_in_32_bits(facts: &Facts) -> FxHashSet<Value> {
    let (defs, ranges) = (&facts.defs, facts.ranges());
    let mut operands = FxHashSet::default();
    defs.function.body.walk(&mut |inst| {
        if let (Op::Binary(_), &[result]) = (inst.op, inst.results.as_slice())
            && defs.scalar(result) == Scalar::I32
            && fit(&[ranges.of(result)], Scalar::I16, Scalar::I32, EITHER).is_none()
        {
            operands.extend(&inst.args);
        }
    });
    operands
}

/// A narrower type, and the cast that gets the value back from it.
#[derive(Clone, Copy)]
struct Fit {
    scalar: Scalar,
    extend: Cast,
}

struct Narrower<'a> {
    facts: &'a Facts<'a>,
    /// The type in which a value is at hand, if that is narrower than its own.
    natural: FxHashMap<Value, Scalar>,
    used_in_32_bits: FxHashSet<Value>,
}

const UNSIGNED: &[Cast] = &[Cast::ZeroExtend];
const SIGNED: &[Cast] = &[Cast::SignExtend];
const EITHER: &[Cast] = &[Cast::ZeroExtend, Cast::SignExtend];

/// The narrowest type from `least` up, and below `own`, that holds all of these ranges.
fn fit(ranges: &[Range], least: Scalar, own: Scalar, extensions: &[Cast]) -> Option<Fit> {
    let scalars = [Scalar::I8, Scalar::I16, Scalar::I32]
        .into_iter()
        .filter(|&scalar| (least..own).contains(&scalar));
    let mut fits =
        scalars.flat_map(|scalar| extensions.iter().map(move |&extend| Fit { scalar, extend }));
    fits.find(|fit| {
        let full = Range::full(fit.scalar);
        ranges.iter().all(|range| match fit.extend {
            Cast::ZeroExtend => range.unsigned.within(full.unsigned),
            _ => range.signed.within(full.signed),
        })
    })
}

impl Narrower<'_> {
    fn varies(&self, value: Value) -> bool {
        self.facts.shapes().of(value) == Shape::Varying
    }

    fn inst(&mut self, b: &mut Builder, mut inst: Inst) {
        if !inst.blocks.is_empty() {
            return self.region(b, inst);
        }
        let Some(&result) = inst.results.first().filter(|&&result| self.varies(result)) else {
            return b.push(inst);
        };
        if let (Op::Cast(Cast::ZeroExtend | Cast::SignExtend), &[x]) =
            (inst.op, inst.args.as_slice())
        {
            // What was only just cut down is at hand in the type that it had.
            let source = match self.facts.defs.expression(x) {
                Some((Op::Cast(Cast::Truncate), &[whole]))
                    if b.ty(whole) == b.ty(result) && b.ty(whole).scalar == Scalar::I32 =>
                {
                    whole
                }
                _ => x,
            };
            let own = b.ty(source).scalar.max(Scalar::I8);
            self.natural.insert(result, self.natural.get(&source).copied().unwrap_or(own));
        }
        let chosen = self.choose(&inst, result).filter(|fit| !self.is_detour(&inst, *fit));
        let Some(fit) = chosen else { return b.push(inst) };
        for arg in &mut inst.args[usize::from(inst.op == Op::Select)..] {
            *arg = b.cast(Cast::Truncate, *arg, fit.scalar);
        }
        if let Op::Compare(_) = inst.op {
            return b.push(inst);
        }
        let narrow = b.value(inst.op, &inst.args, fit.scalar);
        let wide = b.cast(fit.extend, narrow, b.ty(result).scalar);
        b.redefine(result, wide);
        self.natural.insert(result, fit.scalar);
    }

    /// Whether bytes would be widened to 16 bits for one operation, and then again to 32.
    fn is_detour(&self, inst: &Inst, fit: Fit) -> bool {
        let mut varying = inst.args.iter().filter(|&&arg| self.varies(arg));
        fit.scalar == Scalar::I16
            && self.used_in_32_bits.contains(&inst.results[0])
            && varying.all(|arg| self.natural.get(arg) == Some(&Scalar::I8))
    }

    fn choose(&self, inst: &Inst, result: Value) -> Option<Fit> {
        use Binary::*;
        let (defs, ranges) = (&self.facts.defs, self.facts.ranges());
        let &[.., x, y] = inst.args.as_slice() else { return None };
        let own = Some(defs.scalar(y)).filter(|scalar| scalar.is_int())?;
        // Truncating costs an instruction, which only halving 64-bit lanes is sure to repay.
        let at_hand = |value: Value| {
            self.natural.get(&value).copied().unwrap_or(if own == Scalar::I64 {
                Scalar::I32
            } else {
                own
            })
        };
        let least = [x, y]
            .into_iter()
            .filter(|&value| self.varies(value))
            .map(at_hand)
            .max()
            .unwrap_or(Scalar::I32);
        // No instruction set multiplies or shifts bytes.
        let at_least_words = least.max(Scalar::I16);
        let operands = || [ranges.of_argument(result, 0), ranges.of_argument(result, 1)];
        let shifts_within = |fit: &Fit| operands()[1].unsigned.max < fit.scalar.bits().into();
        match inst.op {
            Op::Select | Op::Binary(Add | Sub | And | Or | Xor) => {
                fit(&[ranges.of(result)], least, own, EITHER)
            }
            Op::Binary(Mul) => fit(&[ranges.of(result)], at_least_words, own, EITHER),
            Op::Binary(Shl) => {
                fit(&[ranges.of(result)], at_least_words, own, EITHER).filter(shifts_within)
            }
            Op::Binary(LShr) => {
                fit(&operands(), at_least_words, own, UNSIGNED).filter(shifts_within)
            }
            Op::Binary(AShr) => fit(&operands(), at_least_words, own, SIGNED).filter(shifts_within),
            Op::Binary(UDiv | URem) => fit(&operands(), at_least_words, own, UNSIGNED),
            Op::Binary(USubSat) => fit(&operands(), least, own, UNSIGNED),
            Op::Binary(SMin | SMax) | Op::Compare(Compare::SLt | Compare::SLe) => {
                fit(&operands(), least, own, SIGNED)
            }
            // Extending by the sign keeps unsigned order too.
            Op::Binary(UMin | UMax) | Op::Compare(_) => fit(&operands(), least, own, EITHER),
            _ => None,
        }
    }

    /// Narrows the 64-bit values that a region gives and carries.
    fn region(&mut self, b: &mut Builder, mut inst: Inst) {
        if let Op::For { .. } = inst.op {
            return b.push(inst);
        }
        let label = inst.label();
        let carried = self.fits(inst.carried());
        for &(index, fit) in &carried {
            inst.args[index] = b.cast(Cast::Truncate, inst.args[index], fit.scalar);
        }
        let Block { params, insts, .. } = &mut inst.blocks[0];
        insts.splice(0..0, retype(b, params, &carried));
        let results = self.fits(&inst.results);
        let extensions = retype(b, &mut inst.results, &results);
        for (edge, fits) in [(Edge::Repeat(label), carried), (Edge::Leave(label), results)] {
            let blocks = inst.blocks.iter_mut().filter(|_| !fits.is_empty());
            blocks.for_each(|block| {
                block.walk_blocks_mut(&mut |block| truncate_jump(b, block, edge, &fits))
            });
        }
        b.push(inst);
        extensions.into_iter().for_each(|extension| b.push(extension));
    }

    fn fits(&self, values: &[Value]) -> Vec<(usize, Fit)> {
        let is_wide =
            |value: Value| self.varies(value) && self.facts.defs.scalar(value) == Scalar::I64;
        let wide = values.iter().enumerate().filter(|(_, value)| is_wide(**value));
        wide.filter_map(|(index, &value)| {
            Some((index, fit(&[self.facts.ranges().of(value)], Scalar::I32, Scalar::I64, EITHER)?))
        })
        .collect()
    }
}

/// Swaps some definitions for narrow ones. Gives the instructions that define the old ones again.
fn retype(b: &mut Builder, values: &mut [Value], fits: &[(usize, Fit)]) -> Vec<Inst> {
    b.open();
    for &(index, fit) in fits {
        let narrow = b.names.value(fit.scalar.into());
        let wide = b.cast(fit.extend, narrow, Scalar::I64);
        b.redefine(std::mem::replace(&mut values[index], narrow), wide);
    }
    b.take()
}

fn truncate_jump(b: &mut Builder, block: &mut Block, edge: Edge, fits: &[(usize, Fit)]) {
    if block.end.to == Some(edge) {
        b.open();
        fits.iter().for_each(|&(index, fit)| {
            block.end.args[index] = b.cast(Cast::Truncate, block.end.args[index], fit.scalar)
        });
        block.insts.extend(b.take());
    }
}
