//! The values of expressions.

use super::place::{Place, Storage};
use super::{Flow, Lowerer};
use crate::front::ast::{Expr, ExprKind, ItemKind, Literal, Mutability, Name};
use crate::front::infer::Adjustment;
use crate::front::layout::Kind;
use crate::front::types::Head;
use crate::ir::{Scalar, Table, Value};

impl<'a> Lowerer<'_, 'a> {
    /// The value of an expression, after its coercion.
    pub(super) fn value(&mut self, expr: &'a Expr) -> Flow<Vec<Value>> {
        let adjustment = self.frame.typed.adjustment(expr.span);
        if adjustment == Adjustment::default() {
            return self.unadjusted_value(expr);
        }
        let Some(mutability) = adjustment.borrow else {
            let place = self.adjusted_place(expr, Mutability::Shared)?;
            return self.read(&place);
        };
        let mut place = match (adjustment.derefs, mutability) {
            (0, Mutability::Shared) => self.promoted_place(expr)?,
            (0, Mutability::Mutable) => self.place(expr, mutability)?,
            _ => self.adjusted_place(expr, mutability)?,
        };
        if adjustment.derefs == 0 && adjustment.unsize {
            place = super::place::pointed_at(place.ty.clone(), &self.borrow(&place, mutability)?);
            place = self.unsize(&place)?;
        }
        self.borrow(&place, mutability)
    }

    pub(super) fn scalar(&mut self, expr: &'a Expr) -> Flow<Value> {
        let values = self.value(expr)?;
        self.single(&values)
    }

    pub(super) fn values(&mut self, exprs: &'a [Expr]) -> Flow<Vec<Vec<Value>>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    pub(super) fn unadjusted_value(&mut self, expr: &'a Expr) -> Flow<Vec<Value>> {
        self.at(expr.span);
        if let Some(mode) = self.statement_mode(expr) {
            return self.marked_value(expr, mode);
        }
        self.spend()?;
        match &expr.kind {
            ExprKind::Local { .. }
            | ExprKind::Field(..)
            | ExprKind::Index(..)
            | ExprKind::Deref(_)
            | ExprKind::Path(_) => {
                // Rust reborrows it, and what it is then used for decides which method finds it.
                if self.ty(expr.span)?.head == Head::Reference(Mutability::Mutable)
                    && self.is_overloaded_place(expr)
                {
                    let message = "kernels cannot tell how this `&mut` is borrowed from behind an overloaded operator";
                    return Err(self.refuse(message, "write `&mut *` or `&*` before it"));
                }
                let place = self.place(expr, Mutability::Shared)?;
                self.read(&place)
            }
            ExprKind::Literal(literal) => self.literal(expr, literal).map(|value| vec![value]),
            ExprKind::Tuple(parts) | ExprKind::Array(parts) => self.aggregate(expr, parts),
            ExprKind::Repeat(element, _) => self.repeat(expr, element),
            ExprKind::Struct { fields, base, .. } => self.record(expr, fields, base.as_deref()),
            ExprKind::Borrow(mutability, operand) => {
                let place = if *mutability == Mutability::Shared {
                    self.promoted_place(operand)?
                } else {
                    self.place(operand, *mutability)?
                };
                self.borrow(&place, *mutability)
            }
            ExprKind::Unary(operator, operand) => self.unary(expr, *operator, operand),
            ExprKind::Binary(operator, left, right) => self.binary(expr, *operator, left, right),
            ExprKind::AssignOp(operator, left, right) => {
                self.compound_assignment(expr, *operator, left, right).map(|()| Vec::new())
            }
            ExprKind::Cast(operand, _) => self.cast(expr, operand),
            ExprKind::Assign(target, value) => {
                let (values, place) =
                    (self.value(value)?, self.place(target, Mutability::Mutable)?);
                self.at(expr.span);
                self.assign(&place, &values).map(|()| Vec::new())
            }
            ExprKind::Call(callee, arguments) => self.call_expr(expr, callee, arguments),
            ExprKind::Method(method, operands) => self.method_call(expr, method, operands),
            ExprKind::Closure(_) => self.closure(expr),
            ExprKind::DebugAssertions => {
                Ok(vec![self.constant(Scalar::Bool, self.session.settings.debug_assertions.into())])
            }
            _ => self.control(expr),
        }
    }

    fn literal(&mut self, expr: &Expr, literal: &Literal) -> Flow<Value> {
        let scalar = self
            .ty(expr.span)?
            .primitive()
            .map_or(Scalar::I32, |primitive| primitive.scalar(self.usize()));
        let bits = match literal {
            Literal::Bool(truth) => (*truth).into(),
            Literal::Char(symbol) => (*symbol).into(),
            Literal::Int(bits, _) => *bits,
            Literal::Float(digits, _) if scalar == Scalar::F32 => digits
                .parse::<f32>()
                .map_err(|_| self.invalid("expected a number"))?
                .to_bits()
                .into(),
            Literal::Float(digits, _) => {
                digits.parse::<f64>().map_err(|_| self.invalid("expected a number"))?.to_bits()
            }
            Literal::Bytes(bytes) => {
                return Ok(self.table(&Table { bytes: bytes.clone(), align: 1 }.into(), 0));
            }
            Literal::Str(text) => self.session.string_number(text),
        };
        Ok(self.constant(scalar, bits))
    }

    /// A constant, a const parameter, a variant without fields or a function.
    pub(super) fn path(&mut self, expr: &Expr) -> Flow<Place> {
        let (layout, target) = (self.layout_at(expr.span)?, self.target(expr.span)?);
        let values = match (target.as_ref().map(|target| (target.head, target)), &layout.kind) {
            (Some((Head::Item(id), item)), _)
                if matches!(self.session.program.item(id).kind, ItemKind::Const(..)) =>
            {
                let constant = self.session.item_constant(item, self.b.span)?;
                return Ok(Place {
                    ty: layout.ty.clone(),
                    storage: Storage::Constant(constant, 0),
                });
            }
            (Some((Head::Const(bits), _)), Kind::Scalar(scalar)) => {
                vec![self.constant(*scalar, bits)]
            }
            (Some((Head::Variant(_, variant), _)), Kind::Enum { variants, .. })
                if variants[variant].fields.is_empty() =>
            {
                self.assemble(&layout, variant, Vec::new())
            }
            _ if layout.scalar_count() == 0 => Vec::new(),
            _ => return Err(self.invalid("expected a value")),
        };
        Ok(Place::of_value(&layout, values))
    }

    /// A place to borrow. Rust makes a constant expression that is borrowed live for ever.
    pub(super) fn promoted_place(&mut self, expr: &'a Expr) -> Flow<Place> {
        let is_place =
            matches!(expr.kind, ExprKind::Path(_) | ExprKind::Local { .. } | ExprKind::Deref(_));
        if !is_place && (self.in_constant || self.is_promotable(expr)) {
            let frame = &self.frame;
            if let Ok(constant) = self.session.evaluate_checked(
                frame.owner,
                frame.typed.clone(),
                expr,
                &frame.args,
                false,
            ) {
                return Ok(Place {
                    ty: self.ty(expr.span)?,
                    storage: Storage::Constant(constant, 0),
                });
            }
        }
        self.place(expr, Mutability::Shared)
    }

    fn is_promotable(&self, expr: &Expr) -> bool {
        let all = |exprs: &[Expr]| exprs.iter().all(|expr| self.is_promotable(expr));
        let is_built_in = !self.frame.typed.targets.contains_key(&expr.span);
        match &expr.kind {
            ExprKind::Literal(_) | ExprKind::Path(_) => true,
            ExprKind::Tuple(parts) | ExprKind::Array(parts) => all(parts),
            ExprKind::Struct { fields, base, .. } => fields
                .iter()
                .map(|(_, field)| field)
                .chain(base.as_deref())
                .all(|part| self.is_promotable(part)),
            ExprKind::Call(callee, arguments) => {
                matches!(self.frame.typed.types[&callee.span].head, Head::Variant(..))
                    && self.is_promotable(callee)
                    && all(arguments)
            }
            ExprKind::Block(statements, Some(inner)) if statements.is_empty() => {
                self.is_promotable(inner)
            }
            ExprKind::Repeat(inner, _)
            | ExprKind::Cast(inner, _)
            | ExprKind::Field(inner, _)
            | ExprKind::Borrow(Mutability::Shared, inner) => self.is_promotable(inner),
            ExprKind::Unary(_, inner) => is_built_in && self.is_promotable(inner),
            ExprKind::Binary(_, left, right) | ExprKind::Index(left, right) => {
                is_built_in && self.is_promotable(right) && self.is_promotable(left)
            }
            _ => false,
        }
    }

    fn aggregate(&mut self, expr: &Expr, parts: &'a [Expr]) -> Flow<Vec<Value>> {
        let values = self.values(parts)?;
        self.at(expr.span);
        Ok(self.assemble(&*self.layout_at(expr.span)?, 0, values))
    }

    fn repeat(&mut self, expr: &Expr, element: &'a Expr) -> Flow<Vec<Value>> {
        let values = self.value(element)?;
        self.at(expr.span);
        let layout = self.layout_at(expr.span)?;
        let (None, Kind::Array(element, length)) = (&layout.scalars, &layout.kind) else {
            return Ok(values.into_iter().cycle().take(layout.scalar_count()).collect());
        };
        let array = self.temporary(&layout);
        self.for_each_index(*length, |this, index| {
            let address = this.element_at(array, index, element);
            this.store(element, address, &values);
        });
        Ok(vec![array])
    }

    fn record(
        &mut self,
        expr: &Expr,
        fields: &'a [(Name, Expr)],
        base: Option<&'a Expr>,
    ) -> Flow<Vec<Value>> {
        let layout = self.layout_at(expr.span)?;
        let variant = self.variant_at(expr.span);
        let mut values = vec![None; layout.fields(variant).len()];
        for (name, field) in fields {
            let position = self
                .session
                .field_position(&layout.ty, variant, name)
                .ok_or_else(|| self.invalid("no such field"))?;
            values[position] = Some(self.value(field)?);
        }
        let base = base.map(|base| self.place(base, Mutability::Shared)).transpose()?;
        self.at(expr.span);
        let values = values.into_iter().enumerate().map(|(position, given)| match (given, &base) {
            (Some(values), _) => Ok(values),
            (None, Some(base)) => {
                self.field(base, variant, position).and_then(|field| self.read(&field))
            }
            (None, None) => Err(self.invalid("a field is missing")),
        });
        let values = values.collect::<Flow<_>>()?;
        Ok(self.assemble(&layout, variant, values))
    }

    /// The variant that a struct expression or a pattern names.
    pub(super) fn variant_at(&self, span: crate::source::Span) -> usize {
        match self.frame.typed.targets.get(&span).map(|target| target.head) {
            Some(Head::Variant(_, variant)) => variant,
            _ => 0,
        }
    }

    fn closure(&mut self, expr: &Expr) -> Flow<Vec<Value>> {
        let layout = self.layout_at(expr.span)?;
        let captures = self.session.environment(&layout.ty, self.b.span)?.into_iter().map(|held| {
            let place = self.place(held.place, Mutability::Shared)?;
            self.at(expr.span);
            if held.is_address { self.address(&place) } else { self.read(&place) }
        });
        let captures = captures.collect::<Flow<_>>()?;
        Ok(self.assemble(&layout, 0, captures))
    }
}
