//! The traits that the compiler implements, since the library would need hundreds of `impl`s.

use super::solver::{Outcome, Solver};
use crate::front::ast::{BinaryOp, Mutability, UnaryOp};
use crate::front::primitive::Primitive;
use crate::front::program::DefId;
use crate::front::types::{Goal, Head, Ty};
use crate::source::Span;

/// What an operator's trait stands for.
#[derive(Clone, Copy)]
pub enum Operator {
    Unary(UnaryOp),
    Binary(BinaryOp),
    Assign(BinaryOp),
}

impl Operator {
    pub fn of_trait(name: &str) -> Option<Operator> {
        use BinaryOp::*;
        let (stem, assigns) =
            name.strip_suffix("Assign").map_or((name, false), |stem| (stem, true));
        let operator = match stem {
            "Neg" => return Some(Operator::Unary(UnaryOp::Neg)),
            "Not" => return Some(Operator::Unary(UnaryOp::Not)),
            "Add" => Add,
            "Sub" => Sub,
            "Mul" => Mul,
            "Div" => Div,
            "Rem" => Rem,
            "BitAnd" => BitAnd,
            "BitOr" => BitOr,
            "BitXor" => BitXor,
            "Shl" => Shl,
            "Shr" => Shr,
            _ => return None,
        };
        Some(if assigns { Operator::Assign(operator) } else { Operator::Binary(operator) })
    }

    /// Whether it is defined on a primitive type.
    pub fn takes(self, operand: Primitive) -> bool {
        use BinaryOp::*;
        match self {
            Operator::Unary(UnaryOp::Neg) => operand.is_signed() || operand.is_float(),
            Operator::Unary(UnaryOp::Not) => operand.is_int() || operand == Primitive::Bool,
            Operator::Binary(operator) | Operator::Assign(operator) => match operator {
                Add | Sub | Mul | Div | Rem => operand.is_int() || operand.is_float(),
                BitAnd | BitOr | BitXor => operand.is_int() || operand == Primitive::Bool,
                Shl | Shr => operand.is_int(),
                Eq | Ne | Lt | Le | Gt | Ge => true,
            },
        }
    }
}

impl Solver<'_, '_> {
    /// `None` where only an `impl` can tell.
    pub(super) fn built_in(
        &mut self,
        of_trait: DefId,
        args: &[Ty],
        wanted: Option<(DefId, &Ty)>,
    ) -> Option<Outcome> {
        let name = self.session.program.library_name(of_trait);
        let value = wanted.map(|(_, value)| value);
        let class = |test: fn(Primitive) -> bool| {
            Some(verdict(self.table.primitives(&args[0]).into_iter().map(test)))
        };
        match name {
            "Primitive" => Some(self.primitive_trait(&args[0], wanted)),
            "Int" => class(Primitive::is_int),
            "Signed" => class(Primitive::is_signed),
            "Unsigned" => class(Primitive::is_unsigned),
            "Float" => class(Primitive::is_float),
            "Number" => class(|primitive| primitive.is_int() || primitive.is_float()),
            "Widens" if self.table.is_unknown(&args[1]) => Some(Outcome::Stuck),
            "Widens" => Some(self.widens(&args[0], &args[1])),
            "Fn" | "FnMut" | "FnOnce" => self.callable(of_trait, args, wanted),
            "Copy" | "Clone" if matches!(args[0].head, Head::Item(_) | Head::Variant(..)) => {
                Some(Outcome::Holds)
            }
            "Copy" => self.copies(of_trait, &args[0]),
            _ => self.operator(Operator::of_trait(name)?, args, value),
        }
    }

    /// Whether a type that cannot derive `Copy` has it.
    fn copies(&mut self, copy: DefId, ty: &Ty) -> Option<Outcome> {
        let parts = match (ty.head, self.session.library_type(ty)) {
            (Head::Tuple, _) | (_, "Option" | "Result") => &ty.args[..],
            (Head::Array, _) => &ty.args[..1],
            (Head::Reference(Mutability::Shared) | Head::Pointer(_) | Head::Str, _) => &[],
            _ if self.table.is_primitive(ty) => &[],
            _ => return None,
        };
        let holds = |part: &Ty| self.require(&Goal::holds(copy, vec![part.clone()]), self.span);
        Some(parts.iter().all(holds).into())
    }

    fn primitive_trait(&mut self, ty: &Ty, wanted: Option<(DefId, &Ty)>) -> Outcome {
        match (wanted, ty.primitive()) {
            (None, _) | (_, None) if !self.table.is_primitive(ty) => Outcome::Fails,
            (None, _) => Outcome::Holds,
            (Some(_), None) => Outcome::Stuck,
            (Some((assoc, value)), Some(primitive)) => {
                let (unsigned, signed) = primitive.same_size();
                let bits = primitive.scalar(self.session.settings.usize).bits();
                let answer = match self.session.program.library_name(assoc) {
                    "Unsigned" => unsigned.into(),
                    "Signed" => signed.into(),
                    "Counter" => if bits < 32 { Primitive::U32 } else { Primitive::U64 }.into(),
                    _ => Ty::from(Primitive::U8).array((bits / 8).into()),
                };
                self.table.unify(value, &answer).into()
            }
        }
    }

    /// Holds once it is sure to, and settles a literal's type where only one would do.
    fn widens(&mut self, from: &Ty, to: &Ty) -> Outcome {
        let (sources, targets) = (self.table.primitives(from), self.table.primitives(to));
        let pairs =
            sources.iter().flat_map(|&source| targets.iter().map(move |&target| (source, target)));
        match pairs.filter(|(source, target)| source.widens_to(*target)).collect::<Vec<_>>()[..] {
            [] => Outcome::Fails,
            [(source, target)] => (self.table.unify(from, &source.into())
                && self.table.unify(to, &target.into()))
            .into(),
            _ => Outcome::Stuck,
        }
    }

    fn callable(
        &mut self,
        of_trait: DefId,
        args: &[Ty],
        wanted: Option<(DefId, &Ty)>,
    ) -> Option<Outcome> {
        let (callee, span) = (&args[0], Span::KERNEL);
        let (params, result) = match callee.head {
            Head::Closure(..) => (callee.args[0].clone(), callee.args[1].clone()),
            Head::Reference(_) => {
                let head = wanted.map_or(Head::Trait(of_trait), |(assoc, _)| Head::Assoc(assoc));
                let subject = Ty::new(head, vec![callee.args[0].clone(), args[1].clone()]);
                return Some(
                    self.require(
                        &Goal { subject, equals: wanted.map(|(_, value)| value.clone()) },
                        span,
                    )
                    .into(),
                );
            }
            _ => {
                let (params, result) = self.session.call_types(callee).ok()??;
                (self.normalise(&Ty::new(Head::Tuple, params), span), self.normalise(&result, span))
            }
        };
        Some(
            (self.table.unify(&params, &args[1])
                && wanted.is_none_or(|(_, value)| self.table.unify(&result, value)))
            .into(),
        )
    }

    /// What an operand is once the one reference that operators see through is taken off.
    pub(super) fn operand(&self, ty: &Ty) -> Ty {
        let ty = self.table.shallow(ty);
        if ty.head == Head::Reference(Mutability::Shared) {
            self.table.shallow(&ty.args[0])
        } else {
            ty
        }
    }

    fn operator(&mut self, operator: Operator, args: &[Ty], value: Option<&Ty>) -> Option<Outcome> {
        let left = if let Operator::Assign(_) = operator {
            args[0].clone()
        } else {
            self.operand(&args[0])
        };
        if !self.table.primitives(&left).into_iter().any(|primitive| operator.takes(primitive)) {
            return self.table.is_unknown(&left).then_some(Outcome::Stuck);
        }
        if let Operator::Binary(binary) | Operator::Assign(binary) = operator {
            let right = self.operand(&args[1]);
            if !self.table.is_primitive(&right) {
                return self.table.is_unknown(&right).then_some(Outcome::Stuck);
            }
            if !binary.shifts() && !self.table.unify(&left, &right) {
                return Some(Outcome::Fails);
            }
        }
        Some(value.is_none_or(|value| self.table.unify(value, &left)).into())
    }
}

/// The outcome, given whether it holds for each type that is still possible.
fn verdict(cases: impl Iterator<Item = bool> + Clone) -> Outcome {
    match (cases.clone().any(|holds| holds), cases.into_iter().all(|holds| holds)) {
        (false, _) => Outcome::Fails,
        (true, true) => Outcome::Holds,
        (true, false) => Outcome::Stuck,
    }
}
