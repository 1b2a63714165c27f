//! Operators and casts.

use super::{Flow, Lowerer};
use crate::front::ast::{BinaryOp, Expr, Mutability, UnaryOp};
use crate::front::infer::Operator;
use crate::front::layout::Kind;
use crate::front::primitive::Primitive;
use crate::front::types::{Head, Ty};
use crate::ir::{Binary, Cast, Compare, Unary, Value};

impl<'a> Lowerer<'_, 'a> {
    pub(super) fn unary(
        &mut self,
        expr: &Expr,
        operator: UnaryOp,
        operand: &'a Expr,
    ) -> Flow<Vec<Value>> {
        let values = self.value(operand)?;
        self.at(expr.span);
        if let Some(callee) = self.target(expr.span)? {
            return self.call(&callee, vec![values]);
        }
        Ok(vec![self.primitive_unary(operator, self.primitive_at(operand)?, values[0])?])
    }

    fn primitive_at(&self, expr: &Expr) -> Flow<Primitive> {
        self.ty(expr.span)?.primitive().ok_or_else(|| self.invalid("expected a primitive type"))
    }

    pub(super) fn primitive_unary(
        &mut self,
        operator: UnaryOp,
        ty: Primitive,
        x: Value,
    ) -> Flow<Value> {
        let scalar = ty.scalar(self.usize());
        Ok(match (operator, self.known(x)) {
            (UnaryOp::Not, _) if !Operator::Unary(operator).takes(ty) => {
                return Err(self.invalid("`!` does not take this type"));
            }
            (UnaryOp::Neg, _) if ty == Primitive::Bool => {
                return Err(self.invalid("`-` does not take this type"));
            }
            (UnaryOp::Not, Some(bits)) => self.constant(scalar, !bits),
            (UnaryOp::Not, None) => self.b.unary(Unary::Not, x),
            (UnaryOp::Neg, Some(bits)) => self.constant(
                scalar,
                if ty.is_float() { bits ^ scalar.sign_bit() } else { bits.wrapping_neg() },
            ),
            (UnaryOp::Neg, None) if ty.is_float() => self.b.unary(Unary::FNeg, x),
            (UnaryOp::Neg, None) => {
                let zero = self.constant(scalar, 0);
                self.b.binary(Binary::Sub, zero, x)
            }
        })
    }

    pub(super) fn binary(
        &mut self,
        expr: &Expr,
        operator: BinaryOp,
        left: &'a Expr,
        right: &'a Expr,
    ) -> Flow<Vec<Value>> {
        let callee = self.target(expr.span)?;
        let Some(callee) =
            callee.filter(|callee| !callee.args.iter().all(|ty| ty.primitive().is_some()))
        else {
            let (x, y) = (self.scalar(left)?, self.scalar(right)?);
            self.at(expr.span);
            return Ok(vec![self.primitive_binary(operator, self.primitive_at(left)?, x, y)?]);
        };
        let arguments = if operator.compares() {
            vec![self.compared(left)?, self.compared(right)?]
        } else {
            vec![self.value(left)?, self.value(right)?]
        };
        self.at(expr.span);
        self.call(&callee, arguments)
    }

    /// A comparison borrows its operands.
    fn compared(&mut self, operand: &'a Expr) -> Flow<Vec<Value>> {
        if !self.frame.typed.adjustments.contains_key(&operand.span) {
            return self.place(operand, Mutability::Shared).and_then(|place| self.address(&place));
        }
        let place = self.adjusted_place(operand, Mutability::Shared)?;
        let pointer = super::place::Storage::Values(self.address(&place)?);
        self.address(&super::place::Place {
            ty: place.ty.borrowed(Mutability::Shared),
            storage: pointer,
        })
    }

    /// Between primitive types the right side is evaluated first, and otherwise the left.
    pub(super) fn compound_assignment(
        &mut self,
        expr: &Expr,
        operator: BinaryOp,
        left: &'a Expr,
        right: &'a Expr,
    ) -> Flow<()> {
        let is_primitive =
            |operand: &Expr| self.frame.typed.types[&operand.span].primitive().is_some();
        let (place, values) = if is_primitive(left) && is_primitive(right) {
            let values = self.value(right)?;
            (self.place(left, Mutability::Mutable)?, values)
        } else {
            (self.place(left, Mutability::Mutable)?, self.value(right)?)
        };
        self.at(expr.span);
        let (Some(ty), Some(_)) = (place.ty.primitive(), self.ty(right.span)?.primitive()) else {
            return self.overloaded_assignment(expr, &place, values);
        };
        let old = self.read(&place)?[0];
        let new = self.primitive_binary(operator, ty, old, values[0])?;
        self.write(&place, &[new])
    }

    fn overloaded_assignment(
        &mut self,
        expr: &Expr,
        place: &super::Place,
        values: Vec<Value>,
    ) -> Flow<()> {
        let callee = self.target(expr.span)?.ok_or_else(|| self.invalid("no such operator"))?;
        let address = self.borrow(place, Mutability::Mutable)?;
        self.call(&callee, vec![address.clone(), values])?;
        // A primitive variable has no address of its own here, so the call changed a copy.
        if let super::place::Storage::Vars(_) = place.storage {
            let changed = self.load(&*self.layout(&place.ty)?, address[0]);
            self.write(place, &changed)?;
        }
        Ok(())
    }

    /// An operator's method on primitive types, or on references to them. `None` on other types.
    pub(super) fn operator_method(
        &mut self,
        operator: Operator,
        types: &[Ty],
        arguments: &[Vec<Value>],
    ) -> Flow<Option<Vec<Value>>> {
        let operand = |ty: &Ty| {
            if ty.head == Head::Reference(Mutability::Shared) {
                ty.args[0].primitive()
            } else {
                ty.primitive()
            }
        };
        let Some(primitives) = types.iter().map(operand).collect::<Option<Vec<_>>>() else {
            return Ok(None);
        };
        let mut operands = Vec::new();
        for (position, (ty, values)) in types.iter().zip(arguments).enumerate() {
            let is_pointer = ty.primitive().is_none()
                || position == 0 && matches!(operator, Operator::Assign(_));
            operands.push(if is_pointer {
                self.load(&*self.layout(ty.peeled())?, values[0])[0]
            } else {
                values[0]
            });
        }
        // The library is strict, but where it calls these, as `sum` does, the arithmetic is the user's.
        let outer = std::mem::replace(&mut self.b.float, self.float);
        let result = match operator {
            Operator::Unary(unary) => self.primitive_unary(unary, primitives[0], operands[0]),
            Operator::Binary(binary) | Operator::Assign(binary) => {
                self.primitive_binary(binary, primitives[0], operands[0], operands[1])
            }
        };
        self.b.float = outer;
        let result = result?;
        let Operator::Assign(_) = operator else { return Ok(Some(vec![result])) };
        self.store(&*self.layout(&primitives[0].into())?, arguments[0][0], &[result]);
        Ok(Some(Vec::new()))
    }

    pub(super) fn primitive_binary(
        &mut self,
        operator: BinaryOp,
        ty: Primitive,
        x: Value,
        mut y: Value,
    ) -> Flow<Value> {
        if !Operator::Binary(operator).takes(ty)
            || operator.shifts() && !self.b.ty(y).scalar.is_int()
        {
            return Err(self.invalid("the operator does not take this type"));
        }
        if operator.compares() {
            return Ok(self.compare(operator, ty, x, y));
        }
        if operator == BinaryOp::Rem && ty.is_float() {
            let remainder = Head::Item(self.session.program.known("float_remainder"));
            return Ok(self.call(&Ty::new(remainder, vec![ty.into()]), vec![vec![x], vec![y]])?[0]);
        }
        let op = match operator {
            BinaryOp::Add => by_kind(ty, Binary::Add, Binary::Add, Binary::FAdd),
            BinaryOp::Sub => by_kind(ty, Binary::Sub, Binary::Sub, Binary::FSub),
            BinaryOp::Mul => by_kind(ty, Binary::Mul, Binary::Mul, Binary::FMul),
            BinaryOp::Div => by_kind(ty, Binary::UDiv, Binary::SDiv, Binary::FDiv),
            BinaryOp::Rem => {
                if ty.is_signed() {
                    Binary::SRem
                } else {
                    Binary::URem
                }
            }
            BinaryOp::BitAnd => Binary::And,
            BinaryOp::BitOr => Binary::Or,
            BinaryOp::BitXor => Binary::Xor,
            BinaryOp::Shl => Binary::Shl,
            _ => by_kind(ty, Binary::LShr, Binary::AShr, Binary::LShr),
        };
        if operator.shifts() {
            y = self.resize(Cast::ZeroExtend, y, ty);
        } else if ty.is_int() && matches!(operator, BinaryOp::Div | BinaryOp::Rem) {
            self.check_division(operator == BinaryOp::Div, ty, x, y);
        }
        Ok(self.b.binary(op, x, y))
    }

    pub(super) fn compare(
        &mut self,
        operator: BinaryOp,
        ty: Primitive,
        x: Value,
        y: Value,
    ) -> Value {
        let op = match operator {
            BinaryOp::Eq => by_kind(ty, Compare::Eq, Compare::Eq, Compare::FEq),
            BinaryOp::Ne => by_kind(ty, Compare::Ne, Compare::Ne, Compare::FNe),
            BinaryOp::Lt | BinaryOp::Gt => by_kind(ty, Compare::ULt, Compare::SLt, Compare::FLt),
            _ => by_kind(ty, Compare::ULe, Compare::SLe, Compare::FLe),
        };
        if let (Compare::Eq | Compare::Ne, Some(x), Some(y)) = (op, self.known(x), self.known(y)) {
            return self
                .constant(crate::ir::Scalar::Bool, ((x == y) == (op == Compare::Eq)).into());
        }
        if matches!(operator, BinaryOp::Gt | BinaryOp::Ge) {
            self.b.compare(op, y, x)
        } else {
            self.b.compare(op, x, y)
        }
    }

    fn check_division(&mut self, is_quotient: bool, ty: Primitive, x: Value, y: Value) {
        let (scalar, divisor) = (ty.scalar(self.usize()), self.known(y));
        if divisor.is_none_or(|divisor| divisor == 0) {
            let ok = self.b.compare_const(Compare::Ne, y, 0);
            let text = if is_quotient {
                "attempt to divide by zero"
            } else {
                "attempt to calculate the remainder with a divisor of zero"
            };
            self.check(ok, text, &[]);
        }
        if ty.is_signed() && divisor.is_none_or(|divisor| divisor == scalar.ones()) {
            let (not_least, not_minus_one) = (
                self.b.compare_const(Compare::Ne, x, scalar.sign_bit()),
                self.b.compare_const(Compare::Ne, y, scalar.ones()),
            );
            let ok = self.b.binary(Binary::Or, not_least, not_minus_one);
            self.check(
                ok,
                if is_quotient {
                    "attempt to divide with overflow"
                } else {
                    "attempt to calculate the remainder with overflow"
                },
                &[],
            );
        }
    }

    fn resize(&mut self, extend: Cast, x: Value, to: Primitive) -> Value {
        let (from, to) = (self.b.ty(x).scalar, to.scalar(self.usize()));
        match self.known(x) {
            Some(bits) => self.constant(
                to,
                if extend == Cast::SignExtend { from.signed(bits).cast_unsigned() } else { bits },
            ),
            None => self.b.resize(extend, x, to),
        }
    }

    pub(super) fn cast(&mut self, expr: &Expr, operand: &'a Expr) -> Flow<Vec<Value>> {
        let (values, from, to) =
            (self.value(operand)?, self.layout_at(operand.span)?, self.ty(expr.span)?);
        self.at(expr.span);
        let value = match (from.ty.head, &from.kind, to.head) {
            (Head::Primitive(source), _, Head::Primitive(target)) => {
                self.convert(values[0], source, target)?
            }
            (Head::Adt(_), Kind::Enum { tag, .. }, Head::Primitive(target))
                if from.scalar_count() == 1 =>
            {
                self.convert(values[0], tag.layout.ty.primitive().unwrap_or(Primitive::U8), target)?
            }
            (Head::Pointer(_), _, Head::Primitive(target)) => {
                let address = self.b.cast(Cast::Address, values[0], self.usize());
                self.convert(address, Primitive::Usize, target)?
            }
            (Head::Pointer(_) | Head::Reference(_), _, Head::Pointer(_)) => {
                return self.cast_pointer(values, &from.ty.args[0], &to.args[0]);
            }
            (_, _, Head::Pointer(_)) => {
                return Err(self.refuse(
                    "kernels cannot make a pointer out of a number",
                    "offset another pointer with `add`",
                ));
            }
            _ if from.ty == to || matches!(to.head, Head::Reference(_)) => return Ok(values),
            _ => return Err(self.invalid("there is no such cast")),
        };
        Ok(vec![value])
    }

    fn cast_pointer(&mut self, values: Vec<Value>, from: &Ty, to: &Ty) -> Flow<Vec<Value>> {
        let mut inner = from;
        while inner != to && matches!(inner.head, Head::Array | Head::Slice) {
            inner = &inner.args[0];
        }
        match from.length() {
            Some(length) if *to == from.args[0].slice() => {
                Ok(vec![values[0], self.constant(self.usize(), length)])
            }
            _ if from == to => Ok(values),
            _ if inner == to => Ok(vec![values[0]]),
            _ => Err(self.refuse(
                "kernels cannot read memory as another type",
                "cast outside the kernel, or use `from_bits` or `from_le_bytes`",
            )),
        }
    }

    fn convert(&mut self, x: Value, from: Primitive, to: Primitive) -> Flow<Value> {
        let pick = |ty: Primitive, unsigned, signed| if ty.is_signed() { signed } else { unsigned };
        let op = match (from.is_float(), to.is_float()) {
            _ if from == to => return Ok(x),
            _ if to == Primitive::Bool || from == Primitive::Bool && to.is_float() => {
                return Err(self.invalid("there is no such cast"));
            }
            (false, false) => {
                return Ok(self.resize(pick(from, Cast::ZeroExtend, Cast::SignExtend), x, to));
            }
            (true, true) => Cast::FloatResize,
            (true, false) => pick(to, Cast::FloatToUnsigned, Cast::FloatToSigned),
            (false, true) => pick(from, Cast::UnsignedToFloat, Cast::SignedToFloat),
        };
        Ok(self.b.cast(op, x, to.scalar(self.usize())))
    }
}

/// The one of three operations that suits a type.
fn by_kind<T>(ty: Primitive, unsigned: T, signed: T, float: T) -> T {
    if ty.is_float() {
        float
    } else if ty.is_signed() {
        signed
    } else {
        unsigned
    }
}
