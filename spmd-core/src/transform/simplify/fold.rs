//! Identities of arithmetic. Each holds bit for bit, for every input.

use super::Simplifier;
use crate::ir::{Binary, Cast, Compare, Op, Pattern, Scalar, Type, Unary, Value, evaluate};

impl Simplifier<'_> {
    /// Puts the arguments of an operation that commutes in one order, with any constant last.
    pub(super) fn order_arguments(&self, op: Op, args: &mut [Value]) {
        let commutes = match op {
            Op::Binary(op) => op.commutes(),
            _ => matches!(op, Op::Compare(Compare::Eq | Compare::Ne | Compare::FEq | Compare::FNe)),
        };
        if commutes {
            args.sort_by_key(|&arg| (self.constant_of(arg).is_some(), arg));
        }
    }

    /// A simpler value than the operation's own, if there is one.
    pub(super) fn fold(&mut self, op: Op, args: &[Value], ty: Type) -> Option<Value> {
        let &first = args.first()?;
        let constants: Option<Vec<u64>> = args.iter().map(|&arg| self.constant_of(arg)).collect();
        if let Some(bits) =
            constants.and_then(|bits| evaluate(op, self.b.ty(first).scalar, ty.scalar, &bits))
        {
            return Some(self.constant(ty, bits));
        }
        match (op, args) {
            (Op::Copy, _) => Some(first),
            (Op::Unary(Unary::Not), _) => self.fold_not(first, ty),
            (Op::Binary(op), &[x, y]) if !op.takes_floats() => match self.constant_of(y) {
                Some(bits) => self.fold_with_constant(op, x, bits, ty),
                None => self.fold_binary(op, x, y, ty),
            },
            // Rust leaves a NaN's payload open, so these hold for NaN too.
            (Op::Binary(op @ (Binary::FAdd | Binary::FMul)), &[x, y]) => {
                (self.constant_of(y) == op.identity(ty.scalar)).then_some(x)
            }
            (Op::Compare(op), &[x, y]) if !op.takes_floats() => self.fold_compare(op, x, y, ty),
            (Op::Cast(op), _) => self.fold_cast(op, first, ty),
            (Op::Select, &[condition, x, y]) => self.fold_select(condition, x, y, ty),
            (Op::Offset { stride }, &[pointer, index]) => {
                self.fold_offset(pointer, index, stride, ty)
            }
            (Op::MaskBits, _) => {
                let all = u64::MAX >> (64 - self.b.ty(first).lanes?);
                Some(self.constant(ty, self.constant_of(first)? * all))
            }
            (Op::Shuffle(pattern), _) if self.whole_vector(pattern, args).is_some() => {
                self.whole_vector(pattern, args)
            }
            (Op::Shuffle(_), _) if args.iter().all(|&arg| arg == first) => {
                match self.definition(first)? {
                    (op @ (Op::Const(_) | Op::Splat), args) => {
                        Some(self.compute_as(op, args.to_vec(), ty, None))
                    }
                    _ => None,
                }
            }
            (Op::Splat | Op::Extract | Op::Reduce(Binary::And | Binary::Or), _) => {
                match self.definition(first)? {
                    (op @ (Op::Const(_) | Op::Arbitrary), _) => Some(self.compute(op, &[], ty)),
                    (Op::Splat, &[scalar]) => Some(scalar),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    /// If a shuffle picks just one of its vectors as it is, that one.
    fn whole_vector(&self, pattern: Pattern, vectors: &[Value]) -> Option<Value> {
        let (picks, width) = (&self.b.names.patterns[pattern], self.b.ty(vectors[0]).lanes?);
        let which = picks[0] / width;
        picks
            .iter()
            .copied()
            .eq(which * width..(which + 1) * width)
            .then(|| vectors[usize::from(which)])
    }

    pub(super) fn not(&mut self, x: Value) -> Value {
        self.compute(Op::Unary(Unary::Not), &[x], self.b.ty(x))
    }

    fn binary(&mut self, op: Binary, x: Value, y: Value) -> Value {
        self.compute(Op::Binary(op), &[x, y], self.b.ty(x))
    }

    fn binary_const(&mut self, op: Binary, x: Value, bits: u64) -> Value {
        let y = self.constant(self.b.ty(x), bits);
        self.binary(op, x, y)
    }

    fn fold_not(&mut self, x: Value, ty: Type) -> Option<Value> {
        match self.definition(x)? {
            (Op::Unary(Unary::Not), &[inner]) => Some(inner),
            (Op::Compare(op), &[a, b]) => {
                Some(self.compute(Op::Compare(op.negated_and_swapped()?), &[b, a], ty))
            }
            _ => None,
        }
    }

    fn fold_with_constant(&mut self, op: Binary, x: Value, bits: u64, ty: Type) -> Option<Value> {
        use Binary::*;
        let (ones, width) = (ty.scalar.ones(), u64::from(ty.scalar.bits()));
        Some(match (op, bits) {
            _ if op.identity(ty.scalar) == Some(bits) => x,
            (Shl | LShr | AShr | RotateLeft | USubSat | SAddSat | SSubSat, 0)
            | (UDiv | SDiv, 1) => x,
            (Shl | LShr | AShr | RotateLeft, _) if bits >= width => {
                self.binary_const(op, x, bits % width)
            }
            (Mul | And | UMin | UMulHigh | SMulHigh, 0) | (UMulHigh | SRem, 1) => {
                self.constant(ty, 0)
            }
            (Or | UMax, _) if bits == ones => self.constant(ty, ones),
            (Xor, _) if bits == ones => self.not(x),
            (Sub, _) => self.binary_const(Add, x, bits.wrapping_neg()),
            (UDiv, _) if bits.is_power_of_two() => self.binary_const(LShr, x, bits.ilog2().into()),
            (URem, _) if bits.is_power_of_two() => self.binary_const(And, x, bits - 1),
            _ => {
                op.identity(ty.scalar)?;
                let (inner_op, &[inner, earlier]) = self.definition(x)? else { return None };
                let earlier = self.constant_of(earlier).filter(|_| inner_op == Op::Binary(op))?;
                self.binary_const(
                    op,
                    inner,
                    evaluate(inner_op, ty.scalar, ty.scalar, &[earlier, bits])?,
                )
            }
        })
    }

    fn fold_binary(&mut self, op: Binary, x: Value, y: Value, ty: Type) -> Option<Value> {
        use Binary::*;
        let undoes = |this: &Self, a: Value, b: Value| match (op, this.definition(a)?) {
            (Add, (Op::Binary(Sub), &[p, q])) if q == b => Some(p),
            (Sub, (Op::Binary(Add), &[p, q])) if p == b || q == b => {
                Some(if p == b { q } else { p })
            }
            _ => None,
        };
        match op {
            And | Or | UMin | UMax | SMin | SMax if x == y => Some(x),
            Sub | Xor | USubSat | SSubSat if x == y => Some(self.constant(ty, 0)),
            Add => undoes(self, x, y).or_else(|| undoes(self, y, x)),
            Sub => undoes(self, x, y),
            _ => None,
        }
    }

    fn fold_compare(&mut self, op: Compare, x: Value, y: Value, ty: Type) -> Option<Value> {
        use Compare::*;
        let scalar = self.b.ty(x).scalar;
        let outcome = match (op, self.constant_of(x), self.constant_of(y)) {
            _ if x == y => matches!(op, Eq | ULe | SLe),
            (ULt, _, Some(0)) => false,
            (ULe, Some(0), _) => true,
            (Eq | Ne, ..) if scalar == Scalar::Bool => {
                let differ = self.binary(Binary::Xor, x, y);
                return Some(if op == Ne { differ } else { self.not(differ) });
            }
            (Eq | Ne, _, Some(bits)) => return self.fold_equality(op, x, y, bits, ty),
            _ => return None,
        };
        Some(self.constant(ty, outcome.into()))
    }

    /// Sees through the tags of enums, which are constants that were selected or extended.
    fn fold_equality(
        &mut self,
        op: Compare,
        x: Value,
        y: Value,
        bits: u64,
        ty: Type,
    ) -> Option<Value> {
        match self.definition(x)? {
            (Op::Select, &[condition, a, b])
                if self.constant_of(a).or(self.constant_of(b)).is_some() =>
            {
                let [a, b] = [a, b].map(|arm| self.compute(Op::Compare(op), &[arm, y], ty));
                Some(self.compute(Op::Select, &[condition, a, b], ty))
            }
            (Op::Cast(Cast::ZeroExtend), &[narrow]) => {
                Some(if bits > self.b.ty(narrow).scalar.ones() {
                    self.constant(ty, (op == Compare::Ne).into())
                } else {
                    let y = self.constant(self.b.ty(narrow), bits);
                    self.compute(Op::Compare(op), &[narrow, y], ty)
                })
            }
            _ => None,
        }
    }

    fn fold_cast(&mut self, op: Cast, x: Value, ty: Type) -> Option<Value> {
        use Cast::*;
        if self.is_arbitrary(x) && op == Truncate {
            return Some(self.compute(Op::Arbitrary, &[], ty));
        }
        let (Op::Cast(inner), &[source]) = self.definition(x)? else { return None };
        let from = self.b.ty(source).scalar;
        let combined = match (op, inner) {
            (Truncate, ZeroExtend | SignExtend) | (Bits, Bits) if from == ty.scalar => {
                return Some(source);
            }
            (Truncate, ZeroExtend | SignExtend) if from.bits() < ty.scalar.bits() => inner,
            (Truncate, ZeroExtend | SignExtend | Truncate) => Truncate,
            (ZeroExtend | SignExtend, ZeroExtend) | (SignExtend, SignExtend) => inner,
            _ => return None,
        };
        Some(self.compute(Op::Cast(combined), &[source], ty))
    }

    fn fold_select(&mut self, condition: Value, x: Value, y: Value, ty: Type) -> Option<Value> {
        if let Some(truth) = self.constant_of(condition) {
            return Some(if truth == 1 { x } else { y });
        }
        if x == y || self.is_arbitrary(y) {
            return Some(x);
        }
        if self.is_arbitrary(x) {
            return Some(y);
        }
        if ty == self.b.ty(condition)
            && let Some(logic) = self.fold_logical_select(condition, x, y)
        {
            return Some(logic);
        }
        if let Some((Op::Select, &[inner, value, otherwise])) = self.definition(x)
            && otherwise == y
            && self.b.ty(inner) == self.b.ty(condition)
        {
            let both = self.binary(Binary::And, condition, inner);
            return Some(self.compute(Op::Select, &[both, value, y], ty));
        }
        match self.definition(condition)? {
            (Op::Compare(Compare::ULt), &[start, end])
                if self.constant_of(y) == Some(0) && self.is_difference(x, end, start) =>
            {
                Some(self.binary(Binary::USubSat, end, start))
            }
            (Op::Unary(Unary::Not), &[opposite]) => {
                Some(self.compute(Op::Select, &[opposite, y, x], ty))
            }
            (Op::Compare(op), &[a, b])
                if ty.scalar.is_int() && ([a, b] == [x, y] || [a, b] == [y, x]) =>
            {
                let (least, greatest) = match op {
                    Compare::ULt | Compare::ULe => (Binary::UMin, Binary::UMax),
                    Compare::SLt | Compare::SLe => (Binary::SMin, Binary::SMax),
                    _ => return None,
                };
                Some(self.binary(if a == x { least } else { greatest }, x, y))
            }
            _ => None,
        }
    }

    /// Whether `value` is `x - y`, in any of the forms that folding leaves.
    fn is_difference(&self, value: Value, x: Value, y: Value) -> bool {
        let negated =
            self.constant_of(y).map(|bits| bits.wrapping_neg() & self.b.ty(y).scalar.ones());
        match self.definition(value) {
            Some((Op::Binary(Binary::Sub), args)) => args == [x, y],
            Some((Op::Binary(Binary::Add), &[a, b])) => {
                a == x && negated.is_some() && self.constant_of(b) == negated
            }
            _ => false,
        }
    }

    fn fold_logical_select(&mut self, condition: Value, x: Value, y: Value) -> Option<Value> {
        let (op, condition, other) = match (self.constant_of(x), self.constant_of(y)) {
            (_, Some(0)) => (Binary::And, condition, x),
            (Some(1), _) => (Binary::Or, condition, y),
            (Some(_), _) => (Binary::And, self.not(condition), y),
            (_, Some(_)) => (Binary::Or, self.not(condition), x),
            _ => return None,
        };
        Some(self.binary(op, condition, other))
    }

    /// Brings constant offsets to one form: a single offset, with a stride of one byte.
    fn fold_offset(
        &mut self,
        pointer: Value,
        index: Value,
        stride: i64,
        ty: Type,
    ) -> Option<Value> {
        if self.b.ty(pointer) != ty {
            return None;
        }
        let bytes = if stride == 0 {
            0
        } else {
            self.constant_of(index)?.wrapping_mul(stride.cast_unsigned())
        };
        let earlier = match self.definition(pointer) {
            Some((Op::Offset { stride: 1 }, &[base, index])) if self.b.ty(base) == ty => {
                self.constant_of(index).map(|earlier| (base, earlier))
            }
            _ => None,
        };
        let (base, bytes) = match earlier {
            _ if bytes == 0 => return Some(pointer),
            Some((base, earlier)) => (base, earlier.wrapping_add(bytes)),
            None if stride == 1 => return None,
            None => (pointer, bytes),
        };
        let bytes = self.constant(self.b.ty(index), bytes);
        Some(self.compute(Op::Offset { stride: 1 }, &[base, bytes], ty))
    }
}
