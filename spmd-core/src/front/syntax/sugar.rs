//! Expressions that stand for simpler ones: ranges, `?` and destructuring assignment.

use super::path::library_path;
use super::{Converter, member_name};
use crate::front::ast::{Arm, Expr, ExprKind, Let, Pattern, PatternKind, Sequence, Stmt, TypeKind};

type Token = proc_macro2::Span;

impl Converter<'_> {
    pub(super) fn range(&mut self, range: &mut syn::ExprRange) -> Expr {
        let (token, suffix) = match range.limits {
            syn::RangeLimits::HalfOpen(dots) => (dots.spans[0], ""),
            syn::RangeLimits::Closed(dots) => (dots.spans[0], "Inclusive"),
        };
        let start = range.start.as_mut().map(|start| ("start".into(), self.expr(start)));
        let end = range.end.as_mut().map(|end| ("end".into(), self.expr(end)));
        let (first, kind) = match (&start, &end) {
            (Some((_, start)), Some(_)) => (self.spans.first(start.span), ""),
            (Some((_, start)), None) => (self.spans.first(start.span), "From"),
            (None, Some(_)) => (token, "To"),
            (None, None) => (token, "Full"),
        };
        let last = end.as_ref().map_or(token, |(_, end)| self.spans.last(end.span));
        let mut fields: Vec<_> = start.into_iter().chain(end).collect();
        if (kind, suffix) == ("", "Inclusive") {
            let no = ExprKind::Literal(crate::front::ast::Literal::Bool(false));
            fields.push(("exhausted".into(), self.node(token, token, no)));
        }
        let path =
            library_path(self.spans.token(token), &format!("ops::Range{kind}{suffix}"), None);
        self.node(first, last, ExprKind::Struct { path, fields, base: None })
    }

    /// `match Try::branch(x) { Ok(value) => value, Err(rest) => return from_residual(rest) }`
    pub(super) fn question_mark(&mut self, attempt: &mut syn::ExprTry) -> Expr {
        let (value, token) = (self.expr(&mut attempt.expr), attempt.question_token.span);
        let first = self.spans.first(value.span);
        let branch = self.library_call(token, "ops::Try", "branch", value);
        let (success, output) = self.result_pattern(token, "Ok");
        let (failure, rest) = self.result_pattern(token, "Err");
        let converted = self.library_call(token, "ops::FromResidual", "from_residual", rest);
        let exit = self.node(token, token, ExprKind::Return(Some(Box::new(converted))));
        let arms = [(success, output), (failure, exit)].map(|(pattern, body)| Arm {
            pattern,
            guard: None,
            body,
        });
        self.node(first, token, ExprKind::Match(Box::new(branch), arms.into()))
    }

    fn library_call(&mut self, token: Token, item: &str, member: &str, argument: Expr) -> Expr {
        let span = self.spans.token(token);
        let callee = Expr { span, kind: ExprKind::Path(library_path(span, item, Some(member))) };
        self.node(token, token, ExprKind::Call(Box::new(callee), vec![argument]))
    }

    /// A pattern for one variant of `Result`, and the value that it binds.
    fn result_pattern(&mut self, token: Token, variant: &str) -> (Pattern, Expr) {
        let (binding, value) = self.temporary(token);
        let span = self.spans.token(token);
        let parts = Sequence { before: vec![binding], ..Sequence::default() };
        (
            Pattern {
                span,
                kind: PatternKind::Tuple(
                    Some(library_path(span, "result::Result", Some(variant))),
                    parts,
                ),
            },
            value,
        )
    }

    /// A pattern that binds a new variable, and a use of it.
    fn temporary(&mut self, token: Token) -> (Pattern, Expr) {
        let pattern = self.hidden_variable(token, false);
        self.spans.temporaries.push(pattern.span);
        let value =
            self.node(token, token, ExprKind::Local { local: pattern.span, mixed_hygiene: false });
        (pattern, value)
    }

    /// `(a, b) = value` is `{ let (first, second) = value; a = first; b = second; }`.
    pub(super) fn assign(&mut self, assign: &mut syn::ExprAssign) -> Expr {
        use syn::Expr::{Array, Call, Infer, Struct, Tuple};
        let (value, token) = (self.expr(&mut assign.right), assign.eq_token.span);
        if !matches!(
            unwrapped(&mut assign.left),
            Tuple(_) | Array(_) | Struct(_) | Call(_) | Infer(_)
        ) {
            let place = self.boxed(&mut assign.left);
            return Expr {
                span: self.spans.join(place.span, value.span),
                kind: ExprKind::Assign(place, Box::new(value)),
            };
        }
        let mut statements = Vec::new();
        let pattern = self.assignee(&mut assign.left, token, &mut statements);
        let ty = TypeKind::Infer.at(pattern.span);
        statements.insert(
            0,
            Stmt::Let(Box::new(Let {
                pattern,
                ty,
                value: Some(value),
                otherwise: None,
                is_assignment: true,
            })),
        );
        self.node(token, token, ExprKind::Block(statements, None))
    }

    fn assignee(
        &mut self,
        target: &mut syn::Expr,
        token: Token,
        assignments: &mut Vec<Stmt>,
    ) -> Pattern {
        let kind = match unwrapped(target) {
            syn::Expr::Infer(_) | syn::Expr::Range(_) => PatternKind::Wild,
            syn::Expr::Tuple(tuple) => {
                PatternKind::Tuple(None, self.assignees(tuple.elems.iter_mut(), token, assignments))
            }
            syn::Expr::Array(array) => {
                PatternKind::Slice(self.assignees(array.elems.iter_mut(), token, assignments))
            }
            syn::Expr::Call(syn::ExprCall { func, args, .. }) => {
                let path =
                    if let ExprKind::Path(path) = self.expr(func).kind { Some(path) } else { None };
                PatternKind::Tuple(path, self.assignees(args.iter_mut(), token, assignments))
            }
            syn::Expr::Struct(record) => {
                let path = Box::new(self.path(record.qself.as_mut(), &mut record.path));
                let fields = record.fields.iter_mut();
                let fields = fields.map(|field| {
                    (member_name(&field.member), self.assignee(&mut field.expr, token, assignments))
                });
                PatternKind::Struct(path, fields.collect())
            }
            place => {
                let place = self.boxed(place);
                let (pattern, value) = self.temporary(self.spans.first(place.span));
                let span = self.spans.join(place.span, place.span);
                assignments.push(Stmt::Expr(Expr {
                    span,
                    kind: ExprKind::Assign(place, Box::new(value)),
                }));
                return pattern;
            }
        };
        Pattern { span: self.spans.token(token), kind }
    }

    fn assignees<'e>(
        &mut self,
        targets: impl Iterator<Item = &'e mut syn::Expr>,
        token: Token,
        assignments: &mut Vec<Stmt>,
    ) -> Sequence {
        let mut sequence = Sequence::default();
        for target in targets {
            let is_rest = matches!(unwrapped(target), syn::Expr::Range(_));
            sequence.push(self.assignee(target, token, assignments), is_rest);
        }
        sequence
    }
}

/// The expression inside any parentheses, and those that a macro's fragment brings.
fn unwrapped(expr: &mut syn::Expr) -> &mut syn::Expr {
    match expr {
        syn::Expr::Paren(syn::ExprParen { expr, .. })
        | syn::Expr::Group(syn::ExprGroup { expr, .. }) => unwrapped(expr),
        expr => expr,
    }
}
