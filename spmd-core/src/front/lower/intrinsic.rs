//! The functions that the library declares with `#[intrinsic]`.
//!
//! One that has the name of a unary or binary operation of the IR is that operation.

use super::place::pointed_at;
use super::{Flow, Lowerer};
use crate::front::types::Ty;
use crate::ir::{Binary, Cast, Compare, Op, Scalar, Unary, Value};

impl Lowerer<'_, '_> {
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        callee: &Ty,
        arguments: &[Vec<Value>],
    ) -> Flow<Vec<Value>> {
        let (args, usize) = (arguments.concat(), self.usize());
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
            ("is_primitive", _) => {
                self.constant(Scalar::Bool, callee.args[0].primitive().is_some().into())
            }
            ("address_of", &[address, _]) => address,
            ("length_of", &[_, length]) => length,
            ("advance", &[address, index]) => self.element_at(address, index, &*subject(self)?),
            ("same_address", &[x, y]) => self.b.compare(Compare::Eq, x, y),
            ("same_variant", &[x, y]) => match [x, y]
                .map(|address| self.tag(&pointed_at(callee.args[0].clone(), &[address])))
            {
                [Ok(Some(x)), Ok(Some(y))] => self.b.compare(Compare::Eq, x, y),
                [x, y] => x.and(y).map(|_| self.constant(Scalar::Bool, 1))?,
            },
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
            _ => match (Unary::from_name(name), Binary::from_name(name), &args[..]) {
                (Some(op), _, &[x]) => self.b.unary(op, x),
                (_, Some(op), &[x, y]) => self.b.binary(op, x, y),
                _ => return Err(self.invalid("this cannot be called here")),
            },
        };
        Ok(vec![value])
    }
}
