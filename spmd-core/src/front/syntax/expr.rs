//! Expressions.

use syn::{BinOp, Lit, UnOp};

use super::types::mutability;
use super::{Converter, Namespace, NodeKind, member_name, name_of};
use crate::diagnostic::Diagnostic;
use crate::front::ast::{BinaryOp, Expr, ExprKind, Literal, Segment, UnaryOp};
use crate::front::primitive::Primitive;
use crate::source::Span;

impl Converter<'_> {
    pub(super) fn expr(&mut self, expr: &mut syn::Expr) -> Expr {
        let converted = self.expr_kind(expr);
        use syn::Expr::{Call, Index, Lit, MethodCall};
        if matches!(expr, Lit(_) | MethodCall(_) | Call(_) | Index(_)) {
            self.nodes.insert(NodeKind::Expr, expr, converted.span);
        }
        converted
    }

    pub(super) fn boxed(&mut self, expr: &mut syn::Expr) -> Box<Expr> {
        Box::new(self.expr(expr))
    }

    /// A node that runs from one token to another.
    pub(super) fn node(
        &mut self,
        first: proc_macro2::Span,
        last: proc_macro2::Span,
        kind: ExprKind,
    ) -> Expr {
        Expr { span: self.spans.between(first, last), kind }
    }

    /// Each arm only dispatches, which keeps the frame of this recursive function small.
    fn expr_kind(&mut self, expr: &mut syn::Expr) -> Expr {
        use syn::Expr as Syn;
        match expr {
            Syn::Group(group) => self.expr(&mut group.expr),
            Syn::Paren(paren) => self.expr(&mut paren.expr),
            Syn::Lit(literal) => self.literal(&literal.lit),
            Syn::Path(path) => self.path_expr(path),
            Syn::Tuple(tuple) => {
                self.list(tuple.paren_token.span.join(), tuple.elems.iter_mut(), ExprKind::Tuple)
            }
            Syn::Array(array) => {
                self.list(array.bracket_token.span.join(), array.elems.iter_mut(), ExprKind::Array)
            }
            Syn::Repeat(repeat) => self.repeat(repeat),
            Syn::Struct(record) => self.record(record),
            Syn::Range(range) => self.range(range),
            Syn::Field(field) => self.field(field),
            Syn::Index(index) => self.index(index),
            Syn::Reference(borrow) => self.borrow(borrow),
            Syn::Unary(unary) => self.unary(unary),
            Syn::Binary(binary) => self.binary(binary),
            Syn::Cast(cast) => self.cast(cast),
            Syn::Assign(assign) => self.assign(assign),
            Syn::Call(call) => self.call(call),
            Syn::MethodCall(call) => self.method_call(call),
            Syn::Try(attempt) => self.question_mark(attempt),
            Syn::Macro(_) => self.macro_expr(expr),
            _ => self.control(expr),
        }
    }

    pub(super) fn unsupported(&mut self, expr: &syn::Expr) -> Expr {
        let (what, help) = match expr {
            syn::Expr::Async(_) | syn::Expr::Await(_) => {
                ("`async`", "call the kernel from the `async` code instead")
            }
            syn::Expr::RawAddr(_) => ("`&raw`", "take a reference, and cast it with `as`"),
            _ => ("this kind of expression", "compute it outside the kernel, and pass it in"),
        };
        let span = self.spans.of(expr);
        self.refuse(span, what, help);
        Expr { span, kind: ExprKind::Unsupported }
    }

    fn macro_expr(&mut self, expr: &mut syn::Expr) -> Expr {
        let syn::Expr::Macro(syn::ExprMacro { mac: call, attrs }) = expr else {
            return self.unsupported(expr);
        };
        self.refuse_conditional(attrs);
        let span = self.spans.of(&call.path);
        let is_cfg = call.path.segments.last().is_some_and(|last| last.ident == "cfg");
        if is_cfg && call.tokens.to_string() == "debug_assertions" {
            return Expr { span, kind: ExprKind::DebugAssertions };
        }
        let Some(expanded) = self.expand_macro(call) else {
            return Expr { span, kind: ExprKind::Unsupported };
        };
        // The parentheses also keep the expansion at an address of its own.
        let paren_token = syn::token::Paren(self.spans.first(span));
        *expr = syn::Expr::Paren(syn::ExprParen {
            attrs: Vec::new(),
            paren_token,
            expr: Box::new(expanded),
        });
        self.expr(expr)
    }

    pub(super) fn literal(&mut self, literal: &Lit) -> Expr {
        let span = self.spans.token(literal.span());
        let suffix = Primitive::from_name(literal.suffix());
        let digits = match literal {
            Lit::Int(number) => number.base10_digits(),
            Lit::Float(number) => number.base10_digits(),
            _ => "",
        };
        let (is_negative, digits) =
            digits.strip_prefix('-').map_or((false, digits), |digits| (true, digits));
        let value = match literal {
            _ if suffix.is_none() && !literal.suffix().is_empty() => None,
            Lit::Bool(truth) => Some(Literal::Bool(truth.value)),
            Lit::Char(symbol) => Some(Literal::Char(symbol.value())),
            Lit::Byte(byte) => Some(Literal::Int(byte.value().into(), Some(Primitive::U8))),
            Lit::Int(_) if suffix.is_none_or(Primitive::is_int) => {
                digits.parse().ok().map(|number| Literal::Int(number, suffix))
            }
            Lit::Int(_) | Lit::Float(_) if suffix.is_none_or(Primitive::is_float) => {
                Some(Literal::Float(digits.into(), suffix))
            }
            Lit::Str(text) => Some(Literal::Str(text.value().into())),
            Lit::ByteStr(bytes) => Some(Literal::Bytes(bytes.value())),
            _ => None,
        };
        let Some(value) = value else {
            let error = Diagnostic::new(span, "kernels cannot use this literal");
            self.problems.push(error.help("their numbers have at most 64 bits"));
            return Expr { span, kind: ExprKind::Unsupported };
        };
        let value = Expr { span, kind: ExprKind::Literal(value) };
        if !is_negative {
            return value;
        }
        Expr {
            span: self.spans.join(span, span),
            kind: ExprKind::Unary(UnaryOp::Neg, Box::new(value)),
        }
    }

    fn path_expr(&mut self, expr: &mut syn::ExprPath) -> Expr {
        if let Some(ident) = expr.path.get_ident().filter(|_| expr.qself.is_none())
            && let Some((local, mixed_hygiene)) =
                self.scopes.variable(&name_of(ident), ident.span())
        {
            let span = self.spans.token(ident.span());
            if self.scopes.items.len() > 1
                && self.scopes.items[1..].iter().any(|scope| scope.contains_key(&name_of(ident)))
            {
                self.refuse(
                    span,
                    "one name for a variable and an item of the same function",
                    "rename one of them",
                );
            }
            return Expr { span, kind: ExprKind::Local { local, mixed_hygiene } };
        }
        let path = self.path_in(Namespace::Values, expr.qself.as_mut(), &mut expr.path);
        Expr { span: path.span, kind: ExprKind::Path(Box::new(path)) }
    }

    fn list<'e>(
        &mut self,
        token: proc_macro2::Span,
        parts: impl Iterator<Item = &'e mut syn::Expr>,
        kind: fn(Vec<Expr>) -> ExprKind,
    ) -> Expr {
        let parts = self.operands(parts);
        self.node(token, token, kind(parts))
    }

    fn operands<'e>(&mut self, parts: impl Iterator<Item = &'e mut syn::Expr>) -> Vec<Expr> {
        let parts = parts.map(|part| {
            self.refuse_conditional(super::control::attributes(part));
            self.expr(part)
        });
        parts.collect()
    }

    fn repeat(&mut self, repeat: &mut syn::ExprRepeat) -> Expr {
        let kind = ExprKind::Repeat(
            self.boxed(&mut repeat.expr),
            Box::new(self.const_argument(&mut repeat.len)),
        );
        self.node(repeat.bracket_token.span.join(), repeat.bracket_token.span.join(), kind)
    }

    fn record(&mut self, record: &mut syn::ExprStruct) -> Expr {
        let path = Box::new(self.path(record.qself.as_mut(), &mut record.path));
        let fields = record.fields.iter_mut().map(|field| {
            self.refuse_conditional(&field.attrs);
            (member_name(&field.member), self.expr(&mut field.expr))
        });
        let fields = fields.collect();
        let base = record.rest.as_mut().map(|base| self.boxed(base));
        self.node(
            self.spans.first(path.span),
            record.brace_token.span.join(),
            ExprKind::Struct { path, fields, base },
        )
    }

    fn field(&mut self, field: &mut syn::ExprField) -> Expr {
        let base = self.boxed(&mut field.base);
        let last = match &field.member {
            syn::Member::Named(ident) => ident.span(),
            syn::Member::Unnamed(index) => index.span,
        };
        self.node(
            self.start(&field.base, base.span),
            last,
            ExprKind::Field(base, member_name(&field.member)),
        )
    }

    /// The first token of an operand, which may be a parenthesis that our tree has dropped.
    fn start(&self, written: &syn::Expr, span: Span) -> proc_macro2::Span {
        if let syn::Expr::Paren(paren) = written {
            paren.paren_token.span.join()
        } else {
            self.spans.first(span)
        }
    }

    fn index(&mut self, index: &mut syn::ExprIndex) -> Expr {
        let (base, position) = (self.boxed(&mut index.expr), self.boxed(&mut index.index));
        self.node(
            self.start(&index.expr, base.span),
            index.bracket_token.span.join(),
            ExprKind::Index(base, position),
        )
    }

    fn borrow(&mut self, borrow: &mut syn::ExprReference) -> Expr {
        let operand = self.boxed(&mut borrow.expr);
        let last = self.spans.last(operand.span);
        self.node(
            borrow.and_token.span,
            last,
            ExprKind::Borrow(mutability(borrow.mutability.is_some()), operand),
        )
    }

    fn unary(&mut self, unary: &mut syn::ExprUnary) -> Expr {
        let operand = self.boxed(&mut unary.expr);
        let (first, last) = (syn::spanned::Spanned::span(&unary.op), self.spans.last(operand.span));
        let kind = match unary.op {
            UnOp::Neg(_) => ExprKind::Unary(UnaryOp::Neg, operand),
            UnOp::Not(_) => ExprKind::Unary(UnaryOp::Not, operand),
            _ => ExprKind::Deref(operand),
        };
        self.node(first, last, kind)
    }

    fn binary(&mut self, binary: &mut syn::ExprBinary) -> Expr {
        let (left, right) = (self.boxed(&mut binary.left), self.boxed(&mut binary.right));
        let (first, last) = (self.start(&binary.left, left.span), self.spans.last(right.span));
        let kind = match (binary.op, operator(binary.op)) {
            (_, Some((operator, false))) => ExprKind::Binary(operator, left, right),
            (_, Some((operator, true))) => ExprKind::AssignOp(operator, left, right),
            (BinOp::And(_), None) => ExprKind::And(left, right),
            (_, None) => ExprKind::Or(left, right),
        };
        self.node(first, last, kind)
    }

    fn cast(&mut self, cast: &mut syn::ExprCast) -> Expr {
        let (value, ty) = (self.boxed(&mut cast.expr), Box::new(self.ty(&mut cast.ty)));
        self.node(
            self.start(&cast.expr, value.span),
            self.spans.last(ty.span),
            ExprKind::Cast(value, ty),
        )
    }

    fn call(&mut self, call: &mut syn::ExprCall) -> Expr {
        let (callee, arguments) = (self.boxed(&mut call.func), self.operands(call.args.iter_mut()));
        self.node(
            self.spans.first(callee.span),
            call.paren_token.span.join(),
            ExprKind::Call(callee, arguments),
        )
    }

    fn method_call(&mut self, call: &mut syn::ExprMethodCall) -> Expr {
        let mut operands = vec![self.expr(&mut call.receiver)];
        operands.extend(self.operands(call.args.iter_mut()));
        let arguments =
            call.turbofish.as_mut().map_or_default(|arguments| self.arguments(arguments));
        let method = Segment {
            name: self.used_name(&call.method),
            span: self.spans.token(call.method.span()),
            arguments,
        };
        let first = self.start(&call.receiver, operands[0].span);
        self.node(first, call.paren_token.span.join(), ExprKind::Method(Box::new(method), operands))
    }
}

/// An overloadable operator, and whether it assigns.
fn operator(written: BinOp) -> Option<(BinaryOp, bool)> {
    macro_rules! table {
        ($($plain:ident $(/ $assigning:ident)?),*) => {
            match written {
                $(BinOp::$plain(_) => Some((BinaryOp::$plain, false)),
                $(BinOp::$assigning(_) => Some((BinaryOp::$plain, true)),)?)*
                _ => None,
            }
        };
    }
    table! {
        Add / AddAssign, Sub / SubAssign, Mul / MulAssign, Div / DivAssign, Rem / RemAssign,
        BitAnd / BitAndAssign, BitOr / BitOrAssign, BitXor / BitXorAssign,
        Shl / ShlAssign, Shr / ShrAssign, Eq, Ne, Lt, Le, Gt, Ge
    }
}
