//! Panics and prints. The kernel hands over scalars, and the wrapper formats them.

use super::place::Place;
use super::{Flow, Lowerer};
use crate::front::ast::{Expr, ExprKind, Literal, Mutability, Name, Stmt, UnaryOp};
use crate::front::layout::{Field, Kind, Layout};
use crate::front::limits::MAX_MESSAGE_VALUES;
use crate::front::primitive::Primitive;
use crate::front::types::Head;
use crate::ir::{Op, Scalar, Value};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Channel {
    Panic,
    Print,
    ErrorPrint,
}

/// What a site says.
#[derive(Clone, Debug)]
pub struct Message {
    pub channel: Channel,
    pub span: Span,
    /// A format string whose arguments are all positional.
    pub text: Name,
    /// They take the site's values in order.
    pub arguments: Vec<Shown>,
}

/// How to format some values.
#[derive(Clone, Debug)]
pub enum Shown {
    Primitive(Primitive),
    /// The position of a string literal.
    Str,
    Tuple(Vec<Shown>),
    List(Vec<Shown>),
    /// A struct or variant, as a derived `Debug` shows it. Fields without names have numbers.
    Record(Name, Vec<(Name, Shown)>),
    /// A tag, and then every variant with its discriminant.
    Enum(Primitive, Vec<(u64, Shown)>),
}

impl<'a> Lowerer<'_, 'a> {
    /// Panics unless `ok` holds.
    pub(super) fn check(&mut self, ok: Value, text: &str, numbers: &[(Primitive, Value)]) {
        let arguments = numbers.iter().map(|&(ty, _)| Shown::Primitive(ty)).collect();
        let site = self.output.messages.push(Message {
            channel: Channel::Panic,
            span: self.panic_span(),
            text: text.into(),
            arguments,
        });
        let values: Vec<_> =
            [ok].into_iter().chain(numbers.iter().map(|&(_, value)| value)).collect();
        self.b.effect(Op::Check(site), &values);
    }

    /// Where a call sends its message, if it is what `panic!` or `print!` expands to.
    pub(super) fn channel(&self, callee: &Expr) -> Option<Channel> {
        let Head::Item(id) = self.frame.typed.types[&callee.span].head else { return None };
        match self.session.program.library_name(id) {
            "panic" => Some(Channel::Panic),
            "print" => Some(Channel::Print),
            "eprint" => Some(Channel::ErrorPrint),
            _ => None,
        }
    }

    pub(super) fn message(&mut self, channel: Channel, arguments: &'a [Expr]) -> Flow<Vec<Value>> {
        let (site, mut values) = self.site(channel, arguments)?;
        if channel != Channel::Panic {
            self.b.effect(Op::Print(site), &values);
            return Ok(Vec::new());
        }
        values.insert(0, self.constant(Scalar::Bool, 0));
        self.b.effect(Op::Check(site), &values);
        Err(self.jump(None, Vec::new()))
    }

    /// Lowers `if condition { panic!(..) }` as one check, if its message is safe to prepare ahead.
    pub(super) fn assertion(&mut self, condition: &'a Expr, then: &'a Expr) -> Flow<bool> {
        let Some(Expr { span, kind: ExprKind::Call(callee, arguments) }) = only_expression(then)
        else {
            return Ok(false);
        };
        if condition.has_let()
            || self.channel(callee) != Some(Channel::Panic)
            || !arguments.iter().all(|argument| self.is_harmless(argument))
        {
            return Ok(false);
        }
        let (parts, negated) = match &condition.kind {
            ExprKind::Unary(UnaryOp::Not, inner) if self.ty(inner.span)?.primitive().is_some() => {
                (inner.conjuncts(), false)
            }
            _ => (vec![condition], true),
        };
        for part in parts {
            let holds = self.scalar(part)?;
            self.at(*span);
            let ok = if negated {
                self.primitive_unary(UnaryOp::Not, Primitive::Bool, holds)?
            } else {
                holds
            };
            if self.known(ok) != Some(1) {
                let (site, values) = self.site(Channel::Panic, arguments)?;
                self.b.effect(Op::Check(site), &[&[ok], &values[..]].concat());
            }
        }
        Ok(true)
    }

    /// Whether evaluating an expression can neither fail nor change anything.
    fn is_harmless(&self, expr: &Expr) -> bool {
        match &expr.kind {
            _ if self.is_overloaded_place(expr) => false,
            ExprKind::Literal(_) | ExprKind::Local { .. } | ExprKind::Path(_) => true,
            ExprKind::Borrow(_, inner) | ExprKind::Field(inner, _) => self.is_harmless(inner),
            ExprKind::Deref(inner) => {
                matches!(self.frame.typed.types[&inner.span].head, Head::Reference(_))
                    && self.is_harmless(inner)
            }
            ExprKind::Tuple(parts) => parts.iter().all(|part| self.is_harmless(part)),
            _ => false,
        }
    }

    fn site(
        &mut self,
        channel: Channel,
        arguments: &'a [Expr],
    ) -> Flow<(crate::ir::Site, Vec<Value>)> {
        let [
            Expr { kind: ExprKind::Literal(Literal::Str(text)), .. },
            Expr { kind: ExprKind::Tuple(borrows), .. },
        ] = arguments
        else {
            return Err(self.invalid("expected a format string"));
        };
        let (span, mut values, mut shown) = (self.b.span, Vec::new(), Vec::new());
        for borrow in borrows {
            let ExprKind::Borrow(_, argument) = &borrow.kind else {
                return Err(self.invalid("expected a reference"));
            };
            let mut place = self.place(argument, Mutability::Shared)?;
            while let Head::Reference(_) = place.ty.head {
                place = self.deref(&place)?;
            }
            shown.push(self.show(&place, false, &mut values)?);
        }
        self.b.span = span;
        Ok((
            self.output.messages.push(Message {
                channel,
                span: self.panic_span(),
                text: text.clone(),
                arguments: shown,
            }),
            values,
        ))
    }

    /// Adds the scalars of a place to `values`. In an enum, the place may be of an absent variant.
    fn show(&mut self, place: &Place, in_enum: bool, values: &mut Vec<Value>) -> Flow<Shown> {
        self.spend()?;
        let derives_debug = |id| self.session.program.adt(id).derives_debug;
        let shown = match place.ty.head {
            _ if values.len() > MAX_MESSAGE_VALUES => {
                return Err(
                    self.refuse("this is too large for a kernel to format", "format a part of it")
                );
            }
            Head::Primitive(primitive) => Shown::Primitive(primitive),
            Head::Str => Shown::Str,
            Head::Reference(_) if !in_enum => {
                return self.deref(place).and_then(|place| self.show(&place, false, values));
            }
            Head::Tuple | Head::Array => return self.show_aggregate(place, in_enum, values),
            Head::Adt(id) if derives_debug(id) => {
                return self.show_aggregate(place, in_enum, values);
            }
            _ => {
                let message =
                    format!("kernels cannot format a `{}`", self.session.describe(&place.ty, None));
                let help = "they format numbers, and arrays, tuples and types with a derived \
                            `Debug` that hold those";
                return Err(self.refuse(message, help));
            }
        };
        values.extend(self.read(place)?);
        Ok(shown)
    }

    fn show_aggregate(
        &mut self,
        place: &Place,
        in_enum: bool,
        values: &mut Vec<Value>,
    ) -> Flow<Shown> {
        let layout = self.layout(&place.ty)?;
        values.extend(self.tag(place)?);
        let in_enum = in_enum || matches!(layout.kind, Kind::Enum { .. });
        let mut show_all = |this: &mut Self, fields: &[Field]| {
            fields
                .iter()
                .map(|field| {
                    let part = this.project(place, field);
                    this.show(&part, in_enum, values)
                })
                .collect::<Flow<Vec<_>>>()
        };
        let id = match (place.ty.head, &layout.kind) {
            (Head::Adt(id), _) => id,
            (_, Kind::Array(element, length)) => {
                let elements: Vec<_> = (0..*length)
                    .take(2 * MAX_MESSAGE_VALUES)
                    .map(|index| Layout::element(element, index))
                    .collect();
                return show_all(self, &elements).map(Shown::List);
            }
            _ => return show_all(self, layout.fields(0)).map(Shown::Tuple),
        };
        let records =
            self.session.program.adt(id).variants.iter().enumerate().map(|(position, variant)| {
                let names = variant.fields.iter().map(|(name, _)| name.clone());
                Ok(Shown::Record(
                    variant.name.clone(),
                    names.zip(show_all(self, layout.fields(position))?).collect(),
                ))
            });
        let mut records = records.collect::<Flow<Vec<_>>>()?;
        let Kind::Enum { tag, variants, .. } = &layout.kind else { return Ok(records.remove(0)) };
        let unsigned = tag.layout.ty.primitive().unwrap_or(Primitive::U8).same_size().0;
        Ok(Shown::Enum(
            unsigned,
            variants.iter().map(|variant| variant.discriminant).zip(records).collect(),
        ))
    }
}

/// The one expression or statement in a block.
fn only_expression(block: &Expr) -> Option<&Expr> {
    match &block.kind {
        ExprKind::Block(statements, tail) => match (&statements[..], tail) {
            ([Stmt::Expr(only)], None) => Some(only),
            ([], Some(only)) => Some(only),
            _ => None,
        },
        _ => None,
    }
}
