//! The functions that the library declares with `#[intrinsic]`.
//!
//! One that has the name of a unary or binary operation of the IR is that operation.

use super::place::pointed_at;
use super::{Flow, Lowerer};
use crate::front::ast::BinaryOp;
use crate::front::layout::Kind;
use crate::front::types::Ty;
use crate::ir::{
    Atomic, Binary, Builder, Cast, Compare, Feature, FloatMode, Note, Op, Ordering, Scalar, Turns,
    Unary, Value,
};

impl Lowerer<'_, '_> {
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        callee: &Ty,
        arguments: &[Vec<Value>],
    ) -> Flow<Vec<Value>> {
        let (args, usize) = (arguments.concat(), self.usize());
        if let Some(values) = self.lane_intrinsic(name, callee, &args)? {
            return Ok(values);
        }
        let subject = |this: &Self| this.layout(&callee.args[0]);
        let value = match (name, &args[..]) {
            ("select", _) => {
                return Ok(arguments[1]
                    .iter()
                    .zip(&arguments[2])
                    .map(|(&x, &y)| self.b.select(args[0], x, y))
                    .collect());
            }
            ("reinterpret" | "slice_at", _) => return Ok(args),
            ("atomic", _) => return self.atomic(callee, &args),
            ("note_prefetch" | "note_streaming", &[address, ..]) => {
                let note = if name == "note_prefetch" { Note::Prefetch } else { Note::Streaming };
                self.b.effect(Op::Note(note), &[address]);
                return Ok(Vec::new());
            }
            ("coherent", &[condition]) => {
                self.b.effect(Op::Note(Note::Coherent), &[condition]);
                condition
            }
            ("promise", &[condition]) => {
                self.b.effect(Op::Note(Note::Promised), &[condition]);
                return Ok(Vec::new());
            }
            ("unchecked", &[address, ..]) => {
                self.b.effect(Op::Note(Note::Unchecked), &[address]);
                return Ok(args);
            }
            ("arbitrary", _) => return Ok(self.arbitrary(&*subject(self)?)),
            ("size_of" | "align_of", _) => {
                let layout = subject(self)?;
                self.session.require_predictable(&layout, self.b.span)?;
                self.constant(usize, if name == "size_of" { layout.size } else { layout.align })
            }
            ("is_signed", _) => self.constant(
                Scalar::Bool,
                callee.args[0].primitive().is_some_and(|ty| ty.is_signed()).into(),
            ),
            ("is_float", _) => self.constant(
                Scalar::Bool,
                callee.args[0].primitive().is_some_and(|ty| ty.is_float()).into(),
            ),
            ("is_primitive", _) => {
                self.constant(Scalar::Bool, callee.args[0].primitive().is_some().into())
            }
            ("is_copy" | "is_counted", _) => {
                let of_trait = if name == "is_copy" { "Copy" } else { "Counted" };
                let holds = self.session.implements(&callee.args[0], of_trait, self.b.span)?;
                self.constant(Scalar::Bool, holds.into())
            }
            ("address_of", &[address, _]) => address,
            ("length_of", &[_, length]) => length,
            ("advance", &[address, index]) => self.element_at(address, index, &*subject(self)?),
            ("same_address", &[x, y]) => self.b.compare(Compare::Eq, x, y),
            ("same_variant", &[x, y]) => {
                self.compare_variants(BinaryOp::Eq, &callee.args[0], [x, y])?
            }
            ("earlier_variant", &[x, y]) => {
                self.compare_variants(BinaryOp::Lt, &callee.args[0], [x, y])?
            }
            ("same_bits", &[x]) => {
                let to =
                    callee.args[1].primitive().ok_or_else(|| self.invalid("expected a number"))?;
                if self.b.ty(x).scalar == to.scalar(usize) {
                    x
                } else {
                    self.b.cast(Cast::Bits, x, to.scalar(usize))
                }
            }
            ("fused", &[x, ..]) => self.b.value(Op::MulAdd, &args, self.b.ty(x)),
            ("mad", &[x, ..]) => self.b.value(Op::QuickMulAdd, &args, self.b.ty(x)),
            ("polynomial", &[x, ref coefficients @ ..]) => self.polynomial(x, coefficients),
            ("from_half", &[x]) => self.b.cast(Cast::FromHalf, x, Scalar::F32),
            ("to_half", &[x]) => self.b.cast(Cast::ToHalf, x, Scalar::I16),
            ("is_fast", _) => self.constant(Scalar::Bool, (self.float == FloatMode::Fast).into()),
            ("has_fma", _) => self.has(Feature::Fma),
            ("has_float_parts", _) => self.has(Feature::FloatParts),
            ("has_halves", _) => self.has(Feature::Halves),
            _ => match (Unary::from_name(name), Binary::from_name(name), &args[..]) {
                (Some(op), _, &[x]) => self.b.unary(op, x),
                (_, Some(op), &[x, y]) => self.b.binary(op, x, y),
                _ => return Err(self.invalid("this cannot be called here")),
            },
        };
        Ok(vec![value])
    }

    /// Compares the discriminants behind two pointers. All values of a struct have the same.
    fn compare_variants(
        &mut self,
        operator: BinaryOp,
        ty: &Ty,
        addresses: [Value; 2],
    ) -> Flow<Value> {
        let [x, y] = addresses.map(|address| self.tag(&pointed_at(ty.clone(), &[address])));
        let (Some(x), Some(y), Kind::Enum { tag, .. }) = (x?, y?, &self.layout(ty)?.kind) else {
            return Ok(self.constant(Scalar::Bool, (operator == BinaryOp::Eq).into()));
        };
        let tag = tag.layout.ty.primitive().ok_or_else(|| self.invalid("expected a tag"))?;
        Ok(self.compare(operator, tag, x, y))
    }

    /// What a constant string of the library's is the name of.
    pub(super) fn named<T>(&self, string: Value, parse: fn(&str) -> Option<T>) -> Flow<T> {
        let strings = self.session.strings.borrow();
        let name = self.known(string).and_then(|number| strings.get(number as usize));
        name.and_then(|name| parse(name)).ok_or_else(|| self.invalid("no such operation"))
    }

    /// The arguments are the operation's name, the ordering, the address and the operands.
    fn atomic(&mut self, callee: &Ty, args: &[Value]) -> Flow<Vec<Value>> {
        let op = self.named(args[0], Atomic::from_name)?;
        let ordering =
            if self.known(args[1]) == Some(0) { Ordering::Relaxed } else { Ordering::Sequential };
        let results: Vec<_> = self
            .layout(&callee.args[2])?
            .scalars
            .iter()
            .flatten()
            .map(|&scalar| scalar.into())
            .collect();
        Ok(self.b.region(
            Op::Atomic(op, ordering, Turns::Each),
            args[2..].to_vec(),
            Vec::new(),
            &results,
        ))
    }

    fn has(&mut self, feature: Feature) -> Value {
        self.b.value(Op::Has(feature), &[], Scalar::Bool)
    }

    /// Horner's rule rounds least, but is one long chain. So it only does the terms that count
    /// most, and the rest go in pairs, which halves their chain.
    fn polynomial(&mut self, x: Value, coefficients: &[Value]) -> Value {
        const LONGEST_CHAIN: usize = 8;
        const LEADING_TERMS: usize = 3;
        let ty = self.b.ty(x);
        let horner = |b: &mut Builder, x: Value, terms: &[Value]| {
            let step = |sum, term| b.value(Op::QuickMulAdd, &[sum, x, term], ty);
            terms.iter().copied().rev().reduce(step).expect("a polynomial has a term")
        };
        if coefficients.len() <= LONGEST_CHAIN {
            return horner(&mut self.b, x, coefficients);
        }
        let (leading, rest) = coefficients.split_at(LEADING_TERMS);
        let square = self.b.binary(Binary::FMul, x, x);
        let pairs: Vec<Value> = rest.chunks(2).map(|pair| horner(&mut self.b, x, pair)).collect();
        let rest = horner(&mut self.b, square, &pairs);
        horner(&mut self.b, x, &[leading, &[rest]].concat())
    }
}
